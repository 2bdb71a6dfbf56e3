//! Property lookup caches: an [`InlineCache`] for each instruction, backed by one megamorphic cache.
//!
//! A hit compares only the receiver's shape. Shared shapes are immutable. An entry that depends on a
//! dictionary (every prototype is one) is registered under its key, and invalidated when a watched
//! dictionary adds, removes or redefines that key.

mod inline;
mod invalidation;
mod lookup;
mod megamorphic;

use rustc_hash::FxHashMap;

pub use inline::InlineCache;
pub use lookup::Lookup;

use super::{Attributes, Object, Shape};
use crate::heap::{Gc, Heap, Kind, Mark, Marker};
use crate::value::{Key, Value};

pub struct Caches {
    is_enabled: bool,
    megamorphic_cache: megamorphic::MegamorphicCache,
    dependents: FxHashMap<Key, invalidation::Dependents>,
    /// The holder of every absent property. Its only slot is `undefined`, so a load needs no special case.
    absent_holder: Object,
    /// Its transitions are the root shapes of objects whose prototype is `null`.
    pub(super) roots_without_prototype: Gc<Shape>,
    /// Whether some prototype may have an indexed property that intercepts or rejects a store.
    pub(super) prototypes_guard_elements: bool,
}

impl Caches {
    pub fn new(heap: &mut Heap, is_enabled: bool) -> Self {
        let root = heap.allocate_gc(Shape::new_root(None, Kind::Ordinary));
        let one_slot_shape = heap.get_or_add_transition(root, Key::NONE, Attributes::ALL);
        Self {
            is_enabled,
            megamorphic_cache: megamorphic::MegamorphicCache::new(),
            dependents: FxHashMap::default(),
            absent_holder: heap.new_object(Kind::Ordinary, one_slot_shape, &[Value::UNDEFINED], 0),
            roots_without_prototype: heap.allocate_gc(root.to_dictionary()),
            prototypes_guard_elements: !is_enabled,
        }
    }

    /// If `false`, no lookup result may be stored for reuse. Check it where a cache is filled, so that
    /// hit paths pay nothing.
    #[inline]
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    pub fn mark_roots(&self, marker: &mut Marker) {
        self.absent_holder.mark(marker);
        self.roots_without_prototype.mark(marker);
    }

    /// Drops every reference that marking did not visit. Must run before freed addresses are reused.
    pub fn clear_dead_entries(&mut self, marker: &Marker) {
        self.megamorphic_cache.clear();
        self.dependents.retain(|_, dependents| dependents.retain_live(marker));
    }
}
