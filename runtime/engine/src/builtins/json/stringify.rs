//! The JSON serializer. #sec-json.stringify

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{CodeUnit, ESCAPES, RawJson, new_root_holder};
use crate::builtins::prelude::*;
use crate::object::unwrap_primitive;
use crate::value::{number, with_units};
use crate::vm::Throw;

pub const CIRCULAR_MESSAGE: &str = "Converting circular structure to JSON";
const MAX_GAP: usize = 10;
/// Cycle detection scans this many ancestors linearly and keeps deeper ones in a hash set.
const MAX_SCANNED_ANCESTORS: usize = 32;

pub fn stringify(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (value, replacer) = (args.get(0), args.get(1).as_callable());
    let allowed_keys = match args.get(1).as_object() {
        Some(list) if replacer.is_none() && vm.is_array(list.into())? => Some(to_key_list(vm, list)?),
        _ => None,
    };
    let mut serializer = Serializer {
        gap: to_gap(vm, args.get(2))?,
        replacer,
        allowed_keys: allowed_keys.as_deref(),
        output: StringBuilder::with_capacity(128),
        ancestors: Vec::new(),
        deep_ancestors: FxHashSet::default(),
        pending_members: Vec::new(),
    };
    let holder = if replacer.is_some() { new_root_holder(vm, value).into() } else { Value::UNDEFINED };
    if !serializer.write_property(vm, holder, vm.name(Name::Empty), value)? {
        return Ok(Value::UNDEFINED);
    }
    Ok(serializer.output.finish(vm)?.into())
}

fn to_key_list(vm: &mut Vm, list: Object) -> Completion<Vec<Key>> {
    let (mut keys, rooted_keys) = (IndexSet::<Key, FxBuildHasher>::default(), vm.new_array(&[]));
    let length = vm.length_of_array_like(list)?;
    vm.for_each(0..length, |vm, index| {
        let item = vm.get(list, index)?;
        if matches!(unwrap_primitive(item).unpack(), Unpacked::String(_) | Unpacked::Number(_)) {
            let name = vm.to_string(item)?;
            let key = vm.key(name);
            if keys.insert(key) {
                vm.array_push(rooted_keys, key)?;
            }
        }
        Ok(())
    })?;
    Ok(keys.into_iter().collect())
}

fn to_gap(vm: &mut Vm, space: Value) -> Completion<Str> {
    Ok(match unwrap_primitive(space).unpack() {
        Unpacked::Number(_) => {
            let width = (vm.to_integer_or_infinity(space)? as usize).min(MAX_GAP);
            vm.new_string_from(Units::Latin1(&[b' '; MAX_GAP][..width]))
        }
        Unpacked::String(_) => {
            let text = vm.to_string(space)?;
            vm.substring(text, 0..text.len().min(MAX_GAP))
        }
        _ => vm.get_empty_string(),
    })
}

struct Serializer<'a> {
    gap: Str,
    replacer: Option<Object>,
    allowed_keys: Option<&'a [Key]>,
    output: StringBuilder,
    /// The objects being written, outermost first, each with the key that led to it.
    ancestors: Vec<(Key, Object)>,
    deep_ancestors: FxHashSet<Object>,
    /// A stack of the keys to serialize, each with its slot index if it is a plain data property.
    pending_members: Vec<(Key, Option<u32>)>,
}

impl Serializer<'_> {
    /// Returns `false`, writing nothing, if `value` has no JSON representation. #sec-serializejsonproperty
    fn write_property(&mut self, vm: &mut Vm, holder: Value, key: Key, mut value: Value) -> Completion<bool> {
        if may_have_to_json(vm, value)
            && let Some(to_json) = vm.get_v(value, Name::ToJson)?.as_callable()
        {
            let name = vm.key_to_value(key);
            value = vm.call(to_json, value, &[name])?;
        }
        if let Some(replacer) = self.replacer {
            let name = vm.key_to_value(key);
            value = vm.call(replacer, holder, &[name, value])?;
        }
        if value.as_object().is_some_and(Object::has_vtable) {
            if let Some(raw) = value.data::<RawJson>() {
                self.output.push(raw.0.units());
                return Ok(true);
            }
            value = unbox_primitive(vm, value)?;
        }
        match value.unpack() {
            Unpacked::String(string) => self.write_quoted(vm.flatten(string)?.units())?,
            Unpacked::Number(it) if it.is_finite() => {
                number::with_decimal_string(it, |text| self.write_ascii(text))
            }
            Unpacked::Number(_) | Unpacked::Null => self.write_ascii("null"),
            Unpacked::Boolean(it) => self.write_ascii(if it { "true" } else { "false" }),
            Unpacked::BigInt(_) => return Err(vm.throw_type_error("Do not know how to serialize a BigInt")),
            Unpacked::Object(it) if !it.is_callable() => {
                vm.with_stack_check(|vm| self.write_container(vm, key, it))?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn write_container(&mut self, vm: &mut Vm, key: Key, object: Object) -> Completion<()> {
        let is_array = vm.is_array(object.into())?;
        let is_deep = self.ancestors.len() >= MAX_SCANNED_ANCESTORS;
        if self.ancestors.iter().take(MAX_SCANNED_ANCESTORS).any(|it| it.1 == object)
            || (is_deep && !self.deep_ancestors.insert(object))
        {
            return Err(self.throw_circular_error(vm, key, object));
        }
        self.ancestors.push((key, object));
        self.write_byte(if is_array { b'[' } else { b'{' });
        let start = self.output.len();
        if is_array { self.write_elements(vm, object) } else { self.write_members(vm, object) }?;
        self.ancestors.pop();
        if is_deep {
            self.deep_ancestors.remove(&object);
        }
        if self.output.len() > start {
            self.write_indent();
        }
        self.write_byte(if is_array { b']' } else { b'}' });
        Ok(())
    }

    /// #sec-serializejsonarray
    fn write_elements(&mut self, vm: &mut Vm, array: Object) -> Completion<()> {
        let length = vm.length_of_array_like(array)?;
        vm.for_each(0..length, |vm, index| {
            if index > 0 {
                self.write_byte(b',');
            }
            self.write_indent();
            let key = vm.key(index);
            let value = vm.get(array, key)?;
            if !self.write_property(vm, array.into(), key, value)? {
                self.write_ascii("null");
            }
            self.output.check_status(vm)
        })
    }

    /// #sec-serializejsonobject
    fn write_members(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        let (base, start, shape) =
            (self.pending_members.len(), self.output.len(), vm.root_value(object.shape()));
        if let Some(keys) = self.allowed_keys {
            self.pending_members.extend(keys.iter().rev().map(|&key| (key, None)));
        } else if object.kind() == Kind::Ordinary && object.elements().is_empty() && !shape.is_dictionary() {
            let enumerable = shape
                .iter_entries_reversed()
                .filter(|(key, slot)| !key.is_symbol() && slot.attributes.has(Attributes::ENUMERABLE));
            self.pending_members.extend(
                enumerable.map(|(key, slot)| (key, slot.attributes.is_direct().then_some(slot.index))),
            );
        } else {
            self.pending_members
                .extend(vm.get_enumerable_own_keys(object)?.into_iter().rev().map(|key| (key, None)));
        }
        vm.for_each((base..self.pending_members.len()).rev(), |vm, index| {
            let (key, slot) = self.pending_members[index];
            self.pending_members.truncate(index);
            let value = match slot {
                Some(slot) if object.shape() == shape => vm.root_value(object.slots()[slot as usize].get()),
                _ => vm.get(object, key)?,
            };
            let member_start = self.output.len();
            if member_start > start {
                self.write_byte(b',');
            }
            self.write_key(key)?;
            if !self.write_property(vm, object.into(), key, value)? {
                self.output.truncate(member_start);
            }
            self.output.check_status(vm)
        })
    }

    #[inline]
    fn write_key(&mut self, key: Key) -> Result<(), Interrupted> {
        self.write_indent();
        match key.as_atom() {
            Some(name) => self.write_quoted(name.units()),
            None => self.write_quoted(Units::Latin1(
                itoa::Buffer::new().format(key.as_index().unwrap_or(0)).as_bytes(),
            )),
        }?;
        self.write_byte(b':');
        if !self.gap.is_empty() {
            self.write_byte(b' ');
        }
        Ok(())
    }

    #[inline]
    fn write_indent(&mut self) {
        if !self.gap.is_empty() {
            self.write_byte(b'\n');
            self.ancestors.iter().for_each(|_| self.output.push(self.gap.units()));
        }
    }

    /// #sec-quotejsonstring
    fn write_quoted(&mut self, text: Units) -> Result<(), Interrupted> {
        self.write_byte(b'"');
        with_units!(text, text => {
            let mut rest = text;
            loop {
                let plain;
                (plain, rest) = rest.split_at(CodeUnit::count_unescaped(rest)?);
                self.write_well_formed(CodeUnit::as_units(plain))?;
                let Some(&special) = rest.split_off_first() else { break };
                self.write_escape(special.into());
                interruptible::poll_if_long(text.len())?;
            }
        });
        self.write_byte(b'"');
        Ok(())
    }

    /// Escapes lone surrogates.
    #[inline(always)]
    fn write_well_formed(&mut self, text: Units) -> Result<(), Interrupted> {
        let Units::Wide(units) = text else {
            self.output.push(text);
            return Ok(());
        };
        let (mut written, mut index) = (0, 0);
        while let Some(distance) = units[index..]
            .iter()
            .interruptibly(|mut rest| rest.position(|unit| (0xD800..=0xDFFF).contains(unit)))?
        {
            interruptible::poll_if_long(units.len())?;
            let surrogate = index + distance;
            index = surrogate + text.code_point_at(surrogate).map_or(1, |(_, width)| width);
            if index == surrogate + 1 {
                self.output.push(text.slice(written..surrogate));
                self.write_escape(units[surrogate]);
                written = index;
            }
        }
        self.output.push(text.slice(written..text.len()));
        Ok(())
    }

    fn write_escape(&mut self, unit: u16) {
        self.write_byte(b'\\');
        match ESCAPES.iter().find(|(_, character)| unit == u16::from(*character)) {
            Some(&(letter, _)) => self.write_byte(letter),
            None => _ = write!(self.output, "u{unit:04x}"),
        }
    }

    #[inline]
    fn write_ascii(&mut self, ascii: &str) {
        self.output.push(Units::Latin1(ascii.as_bytes()));
    }

    #[inline(always)]
    fn write_byte(&mut self, byte: u8) {
        self.output.push_unit(byte.into());
    }

    /// Throws the TypeError for the cycle that `key` closes at `object`. Like V8's, it elides the middle of the
    /// path.
    #[cold]
    fn throw_circular_error(&self, vm: &mut Vm, key: Key, object: Object) -> Throw {
        let format_key = |holder: Object, key: Key| match key.as_index() {
            Some(index) if holder.kind() == Kind::Array => format!("index {index}"),
            _ if key.as_atom().is_some_and(Str::is_empty) => "<anonymous>".into(),
            _ => format!("property '{key}'"),
        };
        let mut format_object =
            |object| format!("object with constructor '{}'", vm.get_constructor_name(object));
        let mut message = format!("{CIRCULAR_MESSAGE}\n    --> starting at {}", format_object(object));
        let path: Vec<_> = self.ancestors.iter().skip_while(|it| it.1 != object).skip(1).collect();
        let mut holder = object;
        for (index, &&(key, ancestor)) in path.iter().enumerate() {
            if index < 2 || index + 1 == path.len() {
                message += &format!("\n    |     {} -> {}", format_key(holder, key), format_object(ancestor));
            } else if index == 2 {
                message += "\n    |     ...";
            }
            holder = ancestor;
        }
        vm.throw_type_error(format!("{message}\n    --- {} closes the circle", format_key(holder, key)))
    }
}

/// Looks up `toJSON` through the cache, which, unlike `get`, also records that a shape lacks the property.
#[inline]
fn may_have_to_json(vm: &mut Vm, value: Value) -> bool {
    let Some(object) = value.as_object() else { return value.as_bigint().is_some() };
    let entry = vm.look_up_constant_key(object, vm.name(Name::ToJson));
    entry.is_none_or(|entry| vm.get_found_property(object, entry).is_some())
}

/// Converts a Number, String, Boolean or BigInt wrapper to a primitive. Other values are returned unchanged.
fn unbox_primitive(vm: &mut Vm, value: Value) -> Completion<Value> {
    let primitive = unwrap_primitive(value);
    Ok(match primitive.unpack() {
        Unpacked::Number(_) => vm.to_number(value)?.into(),
        Unpacked::String(_) => vm.to_string(value)?.into(),
        Unpacked::Symbol(_) => value,
        _ => primitive,
    })
}
