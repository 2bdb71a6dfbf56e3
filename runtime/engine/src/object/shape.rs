//! Shapes: which keys an object has, in which slots, and its prototype.
//!
//! Objects whose keys were added in the same order share a shape, a node in a tree of transitions.
//! Prototypes, large objects and objects with deleted keys own a mutable *dictionary* shape.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::enumeration_cache::EnumerationCache;
use super::key_table::KeyTable;
use super::{Attributes, Object};
use crate::heap::{Field, Gc, GcRefCell, Heap, Kind, Mark, Marker};
use crate::value::Key;

/// Up to this many keys, walking the parents is as fast as hashing.
const MAX_LINEAR_SEARCH: usize = 6;
/// Delays building a hash table, because intermediate shapes are rarely searched.
const SEARCHES_BEFORE_TABLE: u8 = 8;
const MAX_SIZE_HINT: usize = 32;

#[derive(Clone, Copy)]
pub struct Slot {
    pub index: u32,
    pub attributes: Attributes,
}

/// The key and attributes that a transition adds.
type TransitionKey = (Key, Attributes);

pub struct Shape {
    prototype: Field<Option<Object>>,
    slot_count: Cell<u32>,
    /// The kind of an array or exotic object, otherwise `Ordinary`. Different families never share a shape.
    pub(super) family: Kind,
    is_dictionary: bool,
    /// For functions whose `length`, `name` and `prototype` are not materialized yet.
    pub(super) is_lazy: bool,
    pub(super) is_prototype: Cell<bool>,
    pub(super) has_immutable_prototype: Cell<bool>,
    /// A cache depends on this dictionary's current keys.
    pub(super) is_watched: Cell<bool>,
    /// Mirrors [`KeyTable::has_index_keys`], so that the dispatch loop reads it without a call.
    pub(super) has_index_keys: Cell<bool>,
    search_count: Cell<u8>,
    /// In a root shape: the largest slot count among its descendants, up to `MAX_SIZE_HINT`.
    size_hint: Cell<u8>,
    parent: Option<Gc<Shape>>,
    transition_key: TransitionKey,
    table: GcRefCell<Option<Box<KeyTable>>>,
    pub(super) enumeration_cache: Field<Option<Gc<EnumerationCache>>>,
    /// Weak. A prototype's dictionary stores the root shapes of inheriting objects here, by family.
    first_child: Field<Option<(TransitionKey, Gc<Shape>)>>,
    other_children: GcRefCell<Option<Box<Children>>>,
}

type Children = FxHashMap<TransitionKey, Gc<Shape>>;

impl Shape {
    pub fn new_root(prototype: Option<Object>, family: Kind) -> Self {
        Self {
            prototype: Field::new(prototype),
            slot_count: Cell::new(0),
            family,
            is_dictionary: false,
            is_lazy: false,
            is_prototype: Cell::new(false),
            has_immutable_prototype: Cell::new(false),
            is_watched: Cell::new(false),
            has_index_keys: Cell::new(false),
            search_count: Cell::new(0),
            size_hint: Cell::new(0),
            parent: None,
            transition_key: (Key::NONE, Attributes::NONE),
            table: GcRefCell::new(None),
            enumeration_cache: Field::new(None),
            first_child: Field::new(None),
            other_children: GcRefCell::new(None),
        }
    }

    pub fn new_lazy_function(prototype: Object) -> Self {
        Self { is_lazy: true, ..Self::new_root(Some(prototype), Kind::Ordinary) }
    }

    #[inline(always)]
    pub fn prototype(&self) -> Option<Object> {
        self.prototype.get()
    }

    #[inline(always)]
    pub fn slot_count(&self) -> usize {
        self.slot_count.get() as usize
    }

    #[inline(always)]
    pub fn size_hint(&self) -> usize {
        self.size_hint.get().into()
    }

    /// Non-dictionary shapes are immutable, so their identity determines the keys.
    #[inline(always)]
    pub fn is_dictionary(&self) -> bool {
        self.is_dictionary
    }

    /// `None` if not built yet, or if the dictionary was modified since.
    pub fn get_enumeration_cache(&self) -> Option<Gc<EnumerationCache>> {
        self.enumeration_cache.get()
    }

    pub(super) fn parent(&self) -> Option<Gc<Shape>> {
        self.parent
    }

    /// The keys and slots of a shared shape, in descending slot order.
    pub fn iter_entries_reversed(&self) -> impl Iterator<Item = (Key, Slot)> {
        let shapes =
            std::iter::successors(Some(self), |shape| shape.parent.as_deref()).take(self.slot_count());
        shapes.map(|shape| {
            let (key, attributes) = shape.transition_key;
            (key, Slot { index: shape.slot_count.get() - 1, attributes })
        })
    }

    #[inline]
    pub fn find_slot(&self, key: Key) -> Option<Slot> {
        if let Some(table) = &*self.table.borrow() {
            return table.find(key);
        }
        if self.slot_count() > MAX_LINEAR_SEARCH
            && self.search_count.replace(self.search_count.get() + 1) == SEARCHES_BEFORE_TABLE
        {
            self.build_table();
        }
        self.iter_entries_reversed().find(|&(entry_key, _)| entry_key == key).map(|(_, slot)| slot)
    }

    #[cold]
    fn build_table(&self) {
        let table = Box::new(KeyTable::from_entries(&self.collect_entries()));
        // No write barrier is needed: the shape and its parents already reference every key in `table`.
        *self.table.borrow_for_removal() = Some(table);
    }

    /// All keys and slots in slot order, including private keys.
    pub fn collect_entries(&self) -> Vec<(Key, Slot)> {
        if self.is_dictionary {
            return self.with_table(|table| table.iter_entries_from(0).collect());
        }
        let mut entries = Vec::with_capacity(self.slot_count());
        entries.extend(self.iter_entries_reversed());
        entries.reverse();
        entries
    }

    /// At most `limit` of the [`Self::collect_entries`], starting at `first_slot`.
    pub fn get_entry_range(&self, first_slot: usize, limit: usize) -> Vec<(Key, Slot)> {
        if !self.is_dictionary {
            return self.collect_entries().into_iter().skip(first_slot).take(limit).collect();
        }
        self.with_table(|table| table.iter_entries_from(first_slot).take(limit).collect())
    }

    #[inline]
    pub(super) fn find_transition(&self, transition_key: TransitionKey) -> Option<Gc<Shape>> {
        match self.first_child.get() {
            Some((first, child)) if first == transition_key => Some(child),
            _ => self.other_children.borrow().as_ref()?.get(&transition_key).copied(),
        }
    }

    /// The key of this shared shape's first transition, if any, unrooted.
    #[inline]
    pub fn predict_next_key(&self) -> Option<Key> {
        self.first_child.get().map(|((key, _), _)| key)
    }

    /// A dictionary with the same keys in the same slots.
    pub fn to_dictionary(&self) -> Self {
        Self {
            slot_count: self.slot_count.clone(),
            is_dictionary: true,
            table: GcRefCell::new(Some(Box::new(KeyTable::from_entries(&self.collect_entries())))),
            ..Self::new_root(self.prototype(), self.family)
        }
    }
}

/// For dictionaries only.
impl Shape {
    fn with_table<T>(&self, visit: impl FnOnce(&KeyTable) -> T) -> T {
        debug_assert!(self.is_dictionary);
        visit(self.table.borrow().as_ref().expect("a dictionary has a table"))
    }

    pub fn key_count(&self) -> usize {
        self.with_table(|table| table.len())
    }

    /// The number of leading slots that compaction does not move.
    pub(super) fn fixed_slot_count(&self) -> usize {
        self.with_table(|table| table.fixed_slot_count as usize)
    }

    /// Excludes the current slots from compaction and returns their count, so later keys have greater indices.
    pub fn fix_slot_indices(&self) -> usize {
        self.table.borrow_for_removal().get_or_insert_default().fixed_slot_count = self.slot_count.get();
        self.slot_count()
    }

    pub(super) fn copy_table(&self) -> KeyTable {
        self.with_table(|table| table.clone())
    }
}

/// Mutations. All but `insert_transition` and `set_prototype` are for dictionaries only.
impl Gc<Shape> {
    pub(super) fn insert_transition(self, transition_key: TransitionKey, child: Gc<Shape>) {
        if self.first_child.get().is_none() {
            self.first_child.set(self, Some((transition_key, child)));
        } else {
            self.other_children.borrow_mut(self).get_or_insert_default().insert(transition_key, child);
        }
    }

    fn edit_table<T>(self, update: impl FnOnce(&mut KeyTable) -> T) -> T {
        self.enumeration_cache.take();
        let mut table = self.table.borrow_mut(self);
        let table = table.get_or_insert_default();
        let result = update(table);
        self.has_index_keys.set(table.has_index_keys());
        result
    }

    /// Assigns the next slot to `key`.
    pub(super) fn append_key(self, key: Key, attributes: Attributes) {
        self.slot_count.set(self.slot_count.get() + 1);
        self.edit_table(|table| table.push(key, attributes));
    }

    pub(super) fn set_attributes(self, slot: Slot) {
        self.edit_table(|table| table.set_attributes(slot));
    }

    pub(super) fn remove_key(self, slot: Slot) {
        self.edit_table(|table| table.remove(slot));
    }

    /// `new_table` must not have more slots than the current table.
    pub(super) fn set_table(self, mut new_table: KeyTable) {
        new_table.fixed_slot_count = self.fixed_slot_count() as u32;
        assert!(new_table.slot_count() <= self.slot_count());
        self.slot_count.set(new_table.slot_count() as u32);
        self.edit_table(|table| *table = new_table);
    }

    /// The shape must be a dictionary, or not yet used by any object.
    pub(super) fn set_prototype(self, prototype: Option<Object>) {
        self.prototype.set(self, prototype);
    }
}

impl Heap {
    /// The shared shape with one more key than `shape`.
    #[inline]
    pub fn get_or_add_transition(&mut self, shape: Gc<Shape>, key: Key, attributes: Attributes) -> Gc<Shape> {
        shape
            .find_transition((key, attributes))
            .unwrap_or_else(|| self.add_transition(shape, (key, attributes)))
    }

    /// [`Heap::get_or_add_transition`] for an assignment. `None` if `key` is an index or a duplicate, or `shape` is full.
    #[inline]
    pub fn try_add_key(&mut self, shape: Gc<Shape>, key: Key) -> Option<Gc<Shape>> {
        let transition_key = (key, Attributes::ALL);
        shape.find_transition(transition_key).or_else(|| {
            let can_add = key.as_index().is_none() && shape.slot_count() < super::MAX_INLINE_SLOTS;
            (can_add && shape.find_slot(key).is_none()).then(|| self.add_transition(shape, transition_key))
        })
    }

    #[cold]
    fn add_transition(&mut self, shape: Gc<Shape>, transition_key: TransitionKey) -> Gc<Shape> {
        let slot_count = shape.slot_count.get() + 1;
        let child = self.allocate_gc(Shape {
            slot_count: Cell::new(slot_count),
            parent: Some(shape),
            transition_key,
            ..Shape::new_root(shape.prototype(), shape.family)
        });
        shape.insert_transition(transition_key, child);
        // Objects whose prototype is `Object.prototype` or null vary too much in size for a hint.
        if slot_count as usize <= MAX_SIZE_HINT
            && shape.prototype().is_some_and(|it| it.prototype().is_some())
        {
            let root = std::iter::successors(Some(shape), |it| it.parent).last().unwrap_or(shape);
            root.size_hint.set(root.size_hint.get().max(slot_count as u8));
        }
        child
    }
}

// SAFETY: the transitions to children are weak, and `clear_dead` removes the dead ones. A live child marks its key.
unsafe impl Mark for Shape {
    fn mark(&self, marker: &mut Marker) {
        let Self {
            prototype,
            parent,
            transition_key: (key, _),
            table,
            enumeration_cache,
            first_child,
            other_children,
            slot_count: _,
            family: _,
            is_dictionary: _,
            is_lazy: _,
            is_prototype: _,
            has_immutable_prototype: _,
            is_watched: _,
            has_index_keys: _,
            search_count: _,
            size_hint: _,
        } = self;
        prototype.mark(marker);
        parent.mark(marker);
        key.mark(marker);
        enumeration_cache.mark(marker);
        table.mark(marker);
        if first_child.get().is_some() || other_children.borrow().is_some() {
            marker.register_weak_container();
        }
    }

    fn clear_dead(&self, marker: &mut Marker) {
        if self.first_child.get().is_some_and(|(_, child)| !marker.is_live(child)) {
            self.first_child.take();
        }
        if let Some(children) = &mut *self.other_children.borrow_for_removal() {
            children.retain(|_, child| marker.is_live(*child));
        }
    }
}
