//! Inline caches: the hit paths that the interpreter inlines, and the updates after a miss.

use std::cell::Cell;
use std::hint::{cold_path, unreachable_unchecked};

use super::Lookup;
use crate::heap::{Field, Gc, Mark, Marker, mark_fields};
use crate::object::{Attributes, Object, PropertyCell, Shape};
use crate::value::{Key, Value};
use crate::vm::{Code, Vm};

const MAX_UPDATES_PER_256_MISSES: u8 = 8;

/// The cache of a property load, a property store or a global name. The verifier checks that all the
/// instructions that share a cache are of one of these three kinds.
#[repr(C, align(64))]
pub struct InlineCache {
    entries: [Field<Entry>; 2],
    /// `Key::NONE` until the first miss.
    pub key: Field<Key>,
    /// Whether the cache is among the `Dependents` of `key`.
    is_registered: Cell<bool>,
    miss_count: Cell<u8>,
}

const _: () = assert!(size_of::<InlineCache>() == 64, "an inline cache must fill one CPU cache line");

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The receiver's shape if `handler` accesses a slot, and otherwise `None`.
    shape: Option<Gc<Shape>>,
    handler: Handler,
}

/// What a hit does. `index` is a slot index.
#[derive(Clone, Copy, Default)]
enum Handler {
    #[default]
    Empty,
    /// Loads or overwrites a slot of the receiver.
    OwnSlot { index: u32 },
    /// Loads a slot of `holder`.
    InheritedSlot { index: u32, holder: Object },
    /// Stores a new property, which gives the receiver `next_shape`.
    Transition { index: u32, next_shape: Gc<Shape> },
    /// Loads the length of a typed array with `shape`, which inherits the built-in `length` getter.
    TypedArrayLength { shape: Gc<Shape> },
    /// Loads or stores a global or module binding.
    Global { cell: Gc<PropertyCell> },
}

mark_fields!(InlineCache: entries, key; plain: is_registered, miss_count);
mark_fields!(Entry: shape, handler);

// SAFETY: the match is exhaustive, and `index` is the only field that is not marked.
unsafe impl Mark for Handler {
    fn mark(&self, marker: &mut Marker) {
        match self {
            Self::Empty | Self::OwnSlot { index: _ } => {}
            Self::InheritedSlot { index: _, holder } => holder.mark(marker),
            Self::Transition { index: _, next_shape: shape } | Self::TypedArrayLength { shape } => {
                shape.mark(marker)
            }
            Self::Global { cell } => cell.mark(marker),
        }
    }
}

impl Entry {
    /// Compares addresses, which needs no separate test for `None`.
    #[inline(always)]
    fn matches(self, receiver: Object) -> bool {
        self.shape.map_or(0, |shape| shape.cell().addr().get()) == receiver.shape().cell().addr().get()
    }

    fn get_receiver_shape(self) -> Option<Gc<Shape>> {
        match self.handler {
            Handler::TypedArrayLength { shape } => Some(shape),
            _ => self.shape,
        }
    }

    /// # Safety
    /// The entry is in the cache of a load, and `receiver` has `self.shape`.
    #[inline(always)]
    unsafe fn load(self, receiver: Object) -> Value {
        // SAFETY: `cache_load` writes only these two handlers, with a slot of the holder's shape, and
        // `invalidate_key` clears the entry before that slot moves.
        unsafe {
            let (holder, index) = match self.handler {
                Handler::OwnSlot { index } => (receiver, index),
                Handler::InheritedSlot { index, holder } => (holder, index),
                _ => unreachable_unchecked(),
            };
            holder.get_slot_unchecked(index).get()
        }
    }

    /// Returns `false` if `receiver` is not extensible or has no capacity for a new slot.
    ///
    /// # Safety
    /// The entry is in the cache of a store, and `receiver` has `self.shape`.
    #[inline(always)]
    unsafe fn store(self, receiver: Object, value: Value) -> bool {
        // SAFETY: `cache_store` and `cache_transition` write only these two handlers, with a slot of
        // `self.shape` or the slot that its child `next_shape` adds.
        unsafe {
            match self.handler {
                Handler::OwnSlot { index } => {
                    receiver.get_slot_unchecked(index).set(receiver, value);
                    true
                }
                Handler::Transition { index, next_shape } => {
                    receiver.try_transition(next_shape, index, value)
                }
                _ => unreachable_unchecked(),
            }
        }
    }
}

impl Default for InlineCache {
    fn default() -> Self {
        Self {
            entries: Default::default(),
            key: Field::new(Key::NONE),
            is_registered: Cell::new(false),
            miss_count: Cell::new(0),
        }
    }
}

impl InlineCache {
    /// The value of the data property on a hit. Only for the cache of a load.
    #[inline(always)]
    pub(crate) fn try_load(&self, receiver: Object) -> Option<Value> {
        let entry = self.entries.iter().map(Field::get).find(|entry| entry.matches(receiver))?;
        // SAFETY: the shape matches, and the verifier checked that only loads use this cache.
        Some(unsafe { entry.load(receiver) })
    }

    /// [`InlineCache::try_load`], optimised for a hit in the first entry on a property that is inherited
    /// if `is_method`, and own otherwise.
    #[inline(always)]
    pub(crate) fn try_load_likely(&self, receiver: Object, is_method: bool) -> Option<Value> {
        // Reading the entry twice keeps the handler's fields from being loaded before the shape is compared.
        if self.entries[0].get().matches(receiver) {
            let first = self.entries[0].get();
            if matches!(
                (first.handler, is_method),
                (Handler::OwnSlot { .. }, false) | (Handler::InheritedSlot { .. }, true)
            ) {
                // SAFETY: the shape matches, and the verifier checked that only loads use this cache.
                return Some(unsafe { first.load(receiver) });
            }
        }
        cold_path();
        self.try_load(receiver)
    }

    /// Overwrites or adds the data property and returns `true` on a hit. Only for the cache of a store.
    #[inline(always)]
    pub(crate) fn try_store(&self, receiver: Object, value: Value) -> bool {
        let try_entry = |entry: &Field<Entry>| {
            // SAFETY: the shape matches, and the verifier checked that only stores use this cache.
            entry.get().matches(receiver).then(|| unsafe { entry.get().store(receiver, value) })
        };
        if let Some(is_stored) = try_entry(&self.entries[0]) {
            return is_stored;
        }
        cold_path();
        try_entry(&self.entries[1]).unwrap_or(false)
    }

    /// Whether the typed array `receiver` is known to inherit the built-in `length` getter.
    #[inline(always)]
    pub fn has_builtin_length(&self, receiver: Object) -> bool {
        self.entries.iter().any(
            |entry| matches!(entry.get().handler, Handler::TypedArrayLength { shape } if shape == receiver.shape()),
        )
    }

    /// The cell of the cached global. Its value is a hole in the TDZ, and after the binding was removed.
    #[inline(always)]
    pub fn get_global_cell(&self) -> Option<Gc<PropertyCell>> {
        match self.entries[0].get().handler {
            Handler::Global { cell } => Some(cell),
            _ => None,
        }
    }

    /// Counts a miss. Limiting the updates leaves a megamorphic instruction to the megamorphic cache.
    #[inline(always)]
    pub fn should_update_cache(&self) -> bool {
        self.miss_count.set(self.miss_count.get().wrapping_add(1));
        self.miss_count.get() <= MAX_UPDATES_PER_256_MISSES
    }

    /// Writes `entry` to `entries[0]` if that is empty or has the same shape; otherwise replaces `entries[1]`.
    #[inline]
    fn insert(&self, owner: Gc<Code>, entry: Entry) {
        let first_shape = self.entries[0].get().get_receiver_shape();
        let is_first_occupied = first_shape.is_some() && first_shape != entry.get_receiver_shape();
        self.entries[usize::from(is_first_occupied)].set(owner, entry);
    }

    pub(super) fn clear(&self, owner: Gc<Code>) {
        self.entries.iter().for_each(|entry| entry.set(owner, Entry::default()));
        self.is_registered.set(false);
        self.miss_count.set(0);
    }
}

/// These update inline cache `cache_index` of `code`. `lookup` is the result of
/// [`Vm::look_up_for_inline_cache`] for `receiver` and the cache's key.
impl Vm {
    /// Does nothing for an accessor or a property cell.
    #[inline]
    pub(crate) fn cache_load(&mut self, code: Gc<Code>, cache_index: u32, receiver: Object, lookup: Lookup) {
        if lookup.is_direct() {
            let index = lookup.slot().index;
            let handler = lookup
                .holder
                .map_or(Handler::OwnSlot { index }, |holder| Handler::InheritedSlot { index, holder });
            let entry = Entry { shape: Some(receiver.shape()), handler };
            self.insert_dependent_entry(code, cache_index, receiver, lookup, entry);
        }
    }

    /// `lookup` must have found the built-in `length` getter on a prototype of the typed array `receiver`.
    pub(crate) fn cache_typed_array_length(
        &mut self,
        code: Gc<Code>,
        cache_index: u32,
        receiver: Object,
        lookup: Lookup,
    ) {
        let entry = Entry { shape: None, handler: Handler::TypedArrayLength { shape: receiver.shape() } };
        self.insert_dependent_entry(code, cache_index, receiver, lookup, entry);
    }

    /// Must be called before the assignment, which may change the shape of `receiver`.
    pub(crate) fn cache_store(&mut self, code: Gc<Code>, cache_index: u32, receiver: Object, lookup: Lookup) {
        if !lookup.slot().attributes.has(Attributes::WRITABLE) {
            return;
        }
        if lookup.is_own() {
            // `OwnSlot` serves loads and stores alike.
            self.cache_load(code, cache_index, receiver, lookup);
        } else if let Some(entry) = self.create_transition_entry(code, cache_index, receiver) {
            self.insert_dependent_entry(code, cache_index, receiver, lookup, entry);
        }
    }

    /// Caches the definition of a property that `receiver` lacks, which does not depend on its prototypes.
    pub(crate) fn cache_transition(&mut self, code: Gc<Code>, cache_index: u32, receiver: Object) {
        if let Some(entry) = self.create_transition_entry(code, cache_index, receiver) {
            self.insert_entry(code, cache_index, entry);
        }
    }

    pub(crate) fn cache_global(&mut self, code: Gc<Code>, cache_index: u32, cell: Gc<PropertyCell>) {
        self.insert_entry(code, cache_index, Entry { shape: None, handler: Handler::Global { cell } });
    }

    /// `None` if the shape of `receiver` is not shared, or would not be after adding the key.
    fn create_transition_entry(
        &mut self,
        code: Gc<Code>,
        cache_index: u32,
        receiver: Object,
    ) -> Option<Entry> {
        let shape = Some(receiver.shape()).filter(|it| !it.is_dictionary() && !it.is_lazy)?;
        let next_shape =
            self.heap.try_add_key(shape, code.inline_caches()[cache_index as usize].key.get())?;
        let handler = Handler::Transition { index: shape.slot_count() as u32, next_shape };
        Some(Entry { shape: Some(shape), handler })
    }

    /// Inserts `entry`, and registers the cache for invalidation if `lookup` depends on a dictionary.
    #[inline]
    fn insert_dependent_entry(
        &mut self,
        code: Gc<Code>,
        cache_index: u32,
        receiver: Object,
        lookup: Lookup,
        entry: Entry,
    ) {
        let cache = &code.inline_caches()[cache_index as usize];
        if lookup.depends_on_dictionary(receiver) {
            if !cache.is_registered.replace(true) {
                self.caches
                    .watch_prototype_chain(receiver, cache.key.get(), lookup)
                    .add_inline_cache(code, cache_index);
            } else if lookup.is_own() {
                // For any other `lookup`, `search_prototype_chain` has already watched the chain.
                receiver.shape().is_watched.set(true);
            }
        }
        self.insert_entry(code, cache_index, entry);
    }

    #[inline]
    fn insert_entry(&self, code: Gc<Code>, cache_index: u32, entry: Entry) {
        if self.caches.is_enabled {
            code.inline_caches()[cache_index as usize].insert(code, entry);
        }
    }
}
