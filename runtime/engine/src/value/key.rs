//! Property keys: array indices, interned strings ("atoms") and symbols.

use std::fmt;
use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{MAX_STRING_LENGTH, Rope, Str, Units, Value};
use crate::bytecode::Text;
use crate::heap::{Gc, Heap, Mark, Marker, mark_fields};
use crate::interruptible::CHUNK_LENGTH;
use crate::vm::Vm;

/// Equal keys have equal bits. A string that is an array index is always stored as the integer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Key(Value);

impl Key {
    /// Equal to no property's key.
    pub const NONE: Self = Self(Value::HOLE);

    /// `index` must not be `u32::MAX`, which is not an array index.
    #[inline(always)]
    pub fn index(index: u32) -> Self {
        debug_assert!(index != u32::MAX);
        Self(Value::int(index as i32))
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(|index| index as u32)
    }

    /// `None` for an array index or a symbol.
    #[inline]
    pub fn as_atom(self) -> Option<Str> {
        self.0.as_string().and_then(Rope::as_flat)
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.0.as_symbol()
    }

    pub fn is_symbol(self) -> bool {
        self.as_symbol().is_some()
    }

    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.kind == SymbolKind::Private)
    }

    /// The key for `value`, if that needs no conversion or intern table lookup.
    #[inline(always)]
    pub fn try_from_value(value: Value) -> Option<Self> {
        if let Some(string) = value.as_string() {
            string.get_cached_atom().filter(|atom| !atom.is_array_index()).map(|atom| Self(atom.into()))
        } else {
            (value.as_int().is_some_and(|index| index >= 0) || value.as_symbol().is_some())
                .then_some(Self(value))
        }
    }

    /// The inverse of `Value::from(key)`.
    #[inline(always)]
    pub fn from_stored(value: Value) -> Self {
        Self(value)
    }

    fn from_atom(atom: Str) -> Self {
        let index = atom.is_array_index().then(|| atom.units().to_array_index()).flatten();
        index.map_or(Self(atom.into()), Self::index)
    }
}

/// For rooting and storing a key. Use [`Vm::key_to_value`] for a value that script can observe.
impl From<Key> for Value {
    #[inline(always)]
    fn from(key: Key) -> Self {
        key.0
    }
}

impl From<Gc<Symbol>> for Key {
    fn from(symbol: Gc<Symbol>) -> Self {
        Self(symbol.into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_atom(), self.as_symbol()) {
            (Some(atom), _) => atom.fmt(f),
            (_, Some(symbol)) => symbol.fmt(f),
            _ => self.as_index().unwrap_or_default().fmt(f),
        }
    }
}

mark_fields!(Key: 0);

pub struct Symbol {
    pub description: Option<Str>,
    pub kind: SymbolKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Unique,
    /// Created by `Symbol.for`.
    Registered,
    /// A `#name` or an engine-internal key: never enumerated, inherited or passed to a proxy trap.
    Private,
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.description, self.kind) {
            (Some(name), SymbolKind::Private) => name.fmt(f),
            (Some(description), _) => write!(f, "Symbol({description})"),
            (None, _) => f.write_str("Symbol()"),
        }
    }
}

mark_fields!(Symbol: description; plain: kind);

macro_rules! names {
    ($($name:ident $text:literal)+) => {
        /// Keys that are interned at start-up. Any other name can be passed as a `&str`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::enum_variant_names, reason = "one of the keys is `name`")]
        pub enum Name { $($name),+ }

        const NAMES: &[&str] = &[$($text),+];
    };
}

names! {
    Empty "" Length "length" Name "name" Prototype "prototype" Constructor "constructor" Callee "callee"
    Value "value" Done "done" Next "next" Return "return" Throw "throw" Then "then" Resolve "resolve"
    ToString "toString" ValueOf "valueOf" ToJson "toJSON" Message "message" Stack "stack" Cause "cause"
    Get "get" Set "set" Has "has" Add "add" Join "join" Writable "writable" Enumerable "enumerable" Configurable "configurable"
    Index "index" Input "input" Groups "groups" LastIndex "lastIndex" Exec "exec" Flags "flags" Default "default"
    StackTraceLimit "stackTraceLimit"
    Apply "apply" DefineProperty "defineProperty" GetOwnPropertyDescriptor "getOwnPropertyDescriptor"
    Undefined "undefined" Object "object" Boolean "boolean" Number "number" String "string" Symbol "symbol"
    BigInt "bigint" Function "function" Null "null" True "true" False "false"

    SymbolAsyncDispose "Symbol.asyncDispose" SymbolAsyncIterator "Symbol.asyncIterator"
    SymbolDispose "Symbol.dispose" SymbolHasInstance "Symbol.hasInstance"
    SymbolIsConcatSpreadable "Symbol.isConcatSpreadable" SymbolIterator "Symbol.iterator"
    SymbolMatch "Symbol.match" SymbolMatchAll "Symbol.matchAll" SymbolReplace "Symbol.replace"
    SymbolSearch "Symbol.search" SymbolSpecies "Symbol.species" SymbolSplit "Symbol.split"
    SymbolToPrimitive "Symbol.toPrimitive" SymbolToStringTag "Symbol.toStringTag"
    SymbolUnscopables "Symbol.unscopables"

    SparseLength "#length" InstanceFields "#fields" OriginalSlots "#originalSlots"
}

/// The weak intern table, and the permanent atoms.
pub struct Atoms {
    table: HashTable<Str>,
    /// Randomly seeded, so that script cannot force hash collisions.
    hasher: DefaultHashBuilder,
    names: [Key; NAMES.len()],
    single_units: [Option<Str>; 256],
}

impl Atoms {
    pub fn new(heap: &mut Heap) -> Self {
        let mut atoms = Self {
            table: HashTable::with_capacity(400),
            hasher: DefaultHashBuilder::default(),
            names: [Key::NONE; _],
            single_units: [None; _],
        };
        for (index, text) in NAMES.iter().enumerate() {
            let atom = atoms.intern(heap, Units::Latin1(text.as_bytes()), None);
            let kind = if text.starts_with('#') { SymbolKind::Private } else { SymbolKind::Unique };
            atoms.names[index] = match text.contains(['.', '#']) {
                true => heap.allocate_gc(Symbol { description: Some(atom), kind }).into(),
                false => Key(atom.into()),
            };
        }
        atoms
    }

    /// If `units` is not interned yet, `original`, a string equal to it, becomes the atom if eligible.
    fn intern(&mut self, heap: &mut Heap, units: Units, original: Option<Str>) -> Str {
        let hash = hash_units(units, self.hasher.build_hasher());
        if let Some(&atom) = self.table.find(widen_hash(hash), |atom| atom.units() == units) {
            return atom;
        }
        let atom = original.filter(|it| it.can_become_atom()).unwrap_or_else(|| heap.copy_string(&[units]));
        atom.convert_to_atom(hash);
        self.table.insert_unique(widen_hash(hash), atom, |atom| widen_hash(atom.atom_hash()));
        atom
    }

    #[inline(always)]
    pub fn get_single_unit_atom(&self, unit: u16) -> Option<Str> {
        *self.single_units.get(usize::from(unit))?
    }

    pub fn mark_roots(&self, marker: &mut Marker) {
        self.names.mark(marker);
        self.single_units.mark(marker);
        marker.add_external_bytes(self.table.allocation_size());
    }

    pub fn remove_dead_atoms(&mut self, marker: &Marker) {
        self.table.retain(|atom| marker.is_live(*atom));
    }
}

fn hash_units(units: Units, mut hasher: impl Hasher) -> u32 {
    match units {
        Units::Latin1(bytes) => bytes.chunks(CHUNK_LENGTH).for_each(|chunk| hasher.write(chunk)),
        Units::Wide(wide) => {
            wide.chunks(CHUNK_LENGTH).for_each(|chunk| match Units::Wide(chunk).fits_latin1() {
                true => hasher.write(&chunk.iter().map(|&it| it as u8).collect::<Vec<_>>()),
                false => std::hash::Hash::hash_slice(chunk, &mut hasher),
            })
        }
    }
    hasher.finish() as u32
}

/// `HashTable` takes its tag from the high bits, so `hash` is repeated there.
fn widen_hash(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// A type that converts to a property key: a [`Key`], a [`Name`], a `&str`, a [`Str`], a symbol or an integer.
pub trait IntoKey {
    fn into_key(self, vm: &mut Vm) -> Key;
}

impl IntoKey for Key {
    #[inline(always)]
    fn into_key(self, _: &mut Vm) -> Key {
        self
    }
}

impl IntoKey for Name {
    #[inline(always)]
    fn into_key(self, vm: &mut Vm) -> Key {
        vm.name(self)
    }
}

impl IntoKey for Gc<Symbol> {
    fn into_key(self, _: &mut Vm) -> Key {
        self.into()
    }
}

impl IntoKey for Units<'_> {
    fn into_key(self, vm: &mut Vm) -> Key {
        Key::from_atom(vm.intern_units(self))
    }
}

impl IntoKey for &str {
    fn into_key(self, vm: &mut Vm) -> Key {
        if self.is_ascii() {
            return Units::Latin1(self.as_bytes()).into_key(vm);
        }
        Units::Wide(&Vec::from_iter(self.encode_utf16().take(MAX_STRING_LENGTH))).into_key(vm)
    }
}

impl IntoKey for &Text {
    fn into_key(self, vm: &mut Vm) -> Key {
        Key::from_atom(vm.intern_text(self))
    }
}

impl IntoKey for Str {
    #[inline]
    fn into_key(self, vm: &mut Vm) -> Key {
        Key::from_atom(vm.intern(self))
    }
}

impl IntoKey for u64 {
    #[inline]
    fn into_key(self, vm: &mut Vm) -> Key {
        if self < u64::from(u32::MAX) {
            Key::index(self as u32)
        } else {
            self.to_string().as_str().into_key(vm)
        }
    }
}

impl IntoKey for u32 {
    #[inline]
    fn into_key(self, vm: &mut Vm) -> Key {
        u64::from(self).into_key(vm)
    }
}

impl IntoKey for usize {
    #[inline]
    fn into_key(self, vm: &mut Vm) -> Key {
        (self as u64).into_key(vm)
    }
}

impl Vm {
    #[inline(always)]
    pub fn name(&self, name: Name) -> Key {
        self.atoms.names[name as usize]
    }

    #[inline(always)]
    pub fn key(&mut self, key: impl IntoKey) -> Key {
        key.into_key(self)
    }

    /// The well-known symbol with `description`, such as `Symbol.iterator`.
    pub fn find_well_known_symbol(&self, description: &str) -> Option<Key> {
        let symbols = NAMES.iter().zip(self.atoms.names).skip(Name::SymbolAsyncDispose as usize);
        symbols.into_iter().find(|(text, _)| **text == description).map(|(_, key)| key)
    }

    /// The atom equal to `string`. Atoms can be compared by their bits.
    #[inline]
    pub fn intern(&mut self, string: Str) -> Str {
        Rope::from(string).get_cached_atom().unwrap_or_else(|| {
            let atom = self.atoms.intern(&mut self.heap, string.units(), Some(string));
            if !Rope::from(string).is_atom() {
                string.cache_atom(atom);
            }
            atom
        })
    }

    pub fn intern_units(&mut self, units: Units) -> Str {
        let atom = self.atoms.intern(&mut self.heap, units, None);
        self.root_value(atom)
    }

    pub fn intern_text(&mut self, text: &Text) -> Str {
        match text.as_bytes() {
            ascii if ascii.is_ascii() => self.intern_units(Units::Latin1(ascii)),
            _ => self.intern_units(Units::Wide(&text.to_ill_formed_utf16().collect::<Vec<_>>())),
        }
    }

    pub fn get_empty_string(&self) -> Str {
        self.name(Name::Empty).as_atom().expect("the empty name is a string")
    }

    #[inline]
    pub fn get_unit_string(&mut self, unit: u16) -> Str {
        self.atoms.get_single_unit_atom(unit).unwrap_or_else(|| {
            let atom = self.intern_units(Units::Wide(&[unit]));
            if let Some(slot) = self.atoms.single_units.get_mut(usize::from(unit)) {
                *slot = Some(atom);
            }
            atom
        })
    }

    pub fn new_symbol(&mut self, description: Option<Str>, kind: SymbolKind) -> Gc<Symbol> {
        self.allocate_gc(Symbol { description, kind })
    }

    /// The string or symbol that script observes for `key`.
    #[inline]
    pub fn key_to_value(&mut self, key: impl IntoKey) -> Value {
        let key = self.key(key);
        key.as_index().map_or(key.0, |index| self.number_to_string(index.into()).into())
    }
}
