//! Named properties in slots: reading, adding, changing and removing them, without validation.

use std::ptr::NonNull;

use super::function::PROTOTYPE_SLOT;
use super::key_table::KeyTable;
use super::shape::Slot;
use super::{Attributes, Closure, Object, Property, PropertyCell, Shape, flags};
use crate::heap::{Field, Gc, Header, Heap, Kind, Mark, Marker};
use crate::interruptible::Interrupted;
use crate::value::{IntoKey, Key, Value};
use crate::vm::Vm;

/// An object with more keys than this becomes a dictionary.
const MAX_SHARED_KEYS: usize = super::MAX_INLINE_SLOTS;
/// The approximate size of one key in a dictionary's table.
const DICTIONARY_ENTRY_BYTES: usize = 32;

impl Heap {
    /// Allocates at least `len` uninitialized values, after a header whose `len` is the capacity.
    #[inline]
    pub(super) fn allocate_values(&mut self, len: usize) -> NonNull<Field<Value>> {
        let bytes = Self::get_cell_size(size_of::<Header>() + len * size_of::<Value>());
        let capacity = (bytes - size_of::<Header>()) / size_of::<Value>();
        let cell = self.allocate_cell(bytes, Header::new(Kind::Buffer, 0, 0, capacity as u32));
        // SAFETY: the values start inside the cell, directly after its header.
        unsafe { cell.add(1).cast() }
    }
}

impl Object {
    /// The slots of the current shape. Adding a property may move them.
    #[inline(always)]
    pub fn slots(&self) -> &[Field<Value>] {
        // SAFETY: every shape change initializes the first `slot_count()` slots.
        unsafe { std::slice::from_raw_parts(self.fields().slots.get().as_ptr(), self.shape().slot_count()) }
    }

    /// A read-only view of [`Self::slots`]. The slots must not be modified while it is held.
    #[inline(always)]
    pub fn slot_values(&self) -> &[Value] {
        // SAFETY: `Field<Value>` has the same layout as `Value`.
        unsafe { std::slice::from_raw_parts(self.slots().as_ptr().cast(), self.slots().len()) }
    }

    /// # Safety
    /// `index` is below the slot capacity, and below the shape's slot count if the slot is read.
    #[inline(always)]
    pub unsafe fn get_slot_unchecked(&self, index: u32) -> &Field<Value> {
        // SAFETY: the caller guarantees that `index` is below the slot capacity.
        unsafe { self.fields().slots.get().add(index as usize).as_ref() }
    }

    /// Adds a property if the object is extensible and has spare slot capacity.
    ///
    /// # Safety
    /// `shape` is a child of the object's shape, and `index` is the slot that it adds.
    #[inline(always)]
    pub unsafe fn try_transition(self, shape: Gc<Shape>, index: u32, value: Value) -> bool {
        let has_capacity = index < u32::from(self.header().extra.get());
        if has_capacity {
            // SAFETY: `extra` never exceeds the capacity.
            unsafe { self.get_slot_unchecked(index).set(self, value) };
            self.fields().shape.set(self, shape);
        }
        has_capacity
    }

    /// Adds a data property if the shape already has that transition and there is spare slot capacity.
    #[inline]
    pub fn try_known_transition(self, key: Key, attributes: Attributes, value: Value) -> bool {
        let shape = self.shape();
        // SAFETY: the children of a shared shape each add the slot after its last.
        !shape.is_dictionary()
            && shape
                .find_transition((key, attributes))
                .is_some_and(|next| unsafe { self.try_transition(next, shape.slot_count() as u32, value) })
    }

    /// # Safety
    /// `OUT_OF_LINE_SLOTS` is set.
    unsafe fn get_slots_cell(self) -> NonNull<Header> {
        // SAFETY: out-of-line slots come from `allocate_values`, which puts a header before them.
        unsafe { self.fields().slots.get().cast::<Header>().sub(1) }
    }

    #[inline(always)]
    pub(super) fn mark_slots(self, marker: &mut Marker) {
        if self.header().has(flags::OUT_OF_LINE_SLOTS) {
            // SAFETY: `OUT_OF_LINE_SLOTS` is set, and the values are marked below.
            unsafe { marker.mark_leaf(self.get_slots_cell()) };
        }
        self.slots().mark(marker);
    }

    #[inline]
    fn slot_capacity(self) -> usize {
        match self.header().has(flags::OUT_OF_LINE_SLOTS) {
            // SAFETY: `OUT_OF_LINE_SLOTS` is set, so the slots have their own cell.
            true => unsafe { self.get_slots_cell().as_ref().len.get() as usize },
            false => self.header().extra.get().into(),
        }
    }

    /// The number of a dictionary's leading slots that are accessed by index, and so must not move.
    fn fixed_slot_count(self) -> usize {
        let closure_slot_count =
            if self.data::<Closure>().is_some() { PROTOTYPE_SLOT as usize + 1 } else { 0 };
        self.shape().fixed_slot_count().max(closure_slot_count).min(self.shape().slot_count())
    }

    /// Writes `value` to the first unused slot. The caller then adds that slot to the shape.
    #[inline]
    fn write_next_slot(self, heap: &mut Heap, value: Value) {
        let count = self.shape().slot_count();
        if count >= self.slot_capacity() {
            self.reallocate_slots(heap, (count * 2).max(3));
        }
        // SAFETY: the check above ensured `count < slot_capacity()`.
        unsafe { self.get_slot_unchecked(count as u32).set(self, value) };
    }

    /// Moves the slots to a new cell. `capacity` must be at least the slot count.
    fn reallocate_slots(self, heap: &mut Heap, capacity: usize) {
        let new_slots = heap.allocate_values(capacity);
        // SAFETY: `new_slots` was just allocated, after a header, with capacity for all slots.
        let capacity = unsafe {
            new_slots.copy_from_nonoverlapping(self.fields().slots.get(), self.slots().len());
            self.fields().slots.set(self, new_slots);
            self.get_slots_cell().as_ref().len.get()
        };
        self.header().set_flags(flags::OUT_OF_LINE_SLOTS);
        if !self.header().has(flags::NOT_EXTENSIBLE) {
            self.header().extra.set(capacity.try_into().unwrap_or(u16::MAX));
        }
    }

    pub(super) fn mark_non_extensible(self) {
        self.header().set_flags(flags::NOT_EXTENSIBLE);
        self.header().extra.set(0);
    }

    /// For a lazy function, whose shape has no slots.
    pub(super) fn replace_empty_shape(self, shape: Gc<Shape>) {
        assert!(shape.slot_count() == 0);
        self.fields().shape.set(self, shape);
    }
}

impl Vm {
    /// The shape without keys for objects of `kind` that inherit from `prototype`.
    #[inline]
    pub fn get_root_shape(&mut self, prototype: Option<Object>, kind: Kind) -> Gc<Shape> {
        let family = if kind == Kind::Array || kind >= Kind::CallableProxy { kind } else { Kind::Ordinary };
        let transition_key = (Key::index(family as u32), Attributes::NONE);
        let owner = prototype.map_or(self.caches.roots_without_prototype, |it| self.make_prototype(it));
        owner.find_transition(transition_key).unwrap_or_else(|| {
            let root = self.heap.allocate_gc(Shape::new_root(prototype, family));
            owner.insert_transition(transition_key, root);
            root
        })
    }

    /// The shape of new functions that inherit from `prototype`.
    pub fn get_lazy_function_shape(&mut self, prototype: Object) -> Gc<Shape> {
        let (owner, transition_key) = (self.make_prototype(prototype), (Key::NONE, Attributes::NONE));
        owner.find_transition(transition_key).unwrap_or_else(|| {
            let root = self.heap.allocate_gc(Shape::new_lazy_function(prototype));
            owner.insert_transition(transition_key, root);
            root
        })
    }

    /// Sets the prototype of a realm's function `shape`, which only `function_prototype` has used so far.
    pub fn complete_function_shape(&mut self, shape: Gc<Shape>, function_prototype: Object) {
        self.make_prototype(function_prototype);
        shape.set_prototype(Some(function_prototype));
    }

    /// The shape of a plain object after assigning `keys`, which must be distinct, not array indices,
    /// and no more than [`super::MAX_INLINE_SLOTS`].
    pub fn get_shape_with_keys(&mut self, keys: impl IntoIterator<Item = Key>) -> Gc<Shape> {
        let root = self.realm().shapes.object;
        let shape = keys
            .into_iter()
            .fold(root, |shape, key| self.heap.get_or_add_transition(shape, key, Attributes::ALL));
        self.root_value(shape)
    }

    #[inline]
    fn make_prototype(&mut self, object: Object) -> Gc<Shape> {
        if !object.shape().is_prototype.get() {
            self.make_dictionary(object).is_prototype.set(true);
            self.update_prototype_element_guard(object);
        }
        object.shape()
    }

    #[inline(never)]
    pub fn make_dictionary(&mut self, object: Object) -> Gc<Shape> {
        self.materialize_if_lazy(object);
        if !object.shape().is_dictionary() {
            let dictionary = self.heap.allocate_gc(object.shape().to_dictionary());
            self.heap.count_allocation(dictionary.slot_count() * DICTIONARY_ENTRY_BYTES);
            object.fields().shape.set(object, dictionary);
        }
        object.shape()
    }

    /// The property in `slot` of `object`, unrooted.
    #[inline]
    pub(super) fn read_slot(&mut self, object: Object, slot: Slot) -> Property {
        let mut value = object.slots()[slot.index as usize].get();
        if let Some(cell) = get_indirect_cell(value, slot) {
            value = cell.read(self);
        }
        Property { slot: value, attributes: slot.attributes.with(Attributes::INDIRECT, false) }
    }

    /// Overwrites the value of a data property.
    #[inline]
    pub(super) fn write_slot(object: Object, slot: Slot, value: Value) {
        let field = &object.slots()[slot.index as usize];
        match get_indirect_cell(field.get(), slot) {
            Some(cell) => cell.write(value),
            None => field.set(object, value),
        }
    }

    /// Adds or replaces a data property without validation or traps, on an `object` not yet exposed to script.
    /// `key` is not an array index; [`Vm::put_keyed`] accepts any key.
    #[inline]
    pub fn put_data_property(
        &mut self,
        object: Object,
        key: impl IntoKey,
        value: impl Into<Value>,
        attributes: Attributes,
    ) {
        let key = self.key(key);
        debug_assert!(key.as_index().is_none());
        self.put_slot(object, key, Property::data(value, attributes));
    }

    /// [`Vm::put_data_property`] for any `key`, with all attributes. Adding an element may convert the others to sparse storage.
    #[inline]
    pub fn put_keyed(
        &mut self,
        object: Object,
        key: impl IntoKey,
        value: impl Into<Value>,
    ) -> Result<(), Interrupted> {
        let key = self.key(key);
        self.put_property(object, key, Property::data(value, Attributes::ALL))
    }

    /// See [`Vm::put_keyed`]. `key` must not be an array's `length`.
    pub fn put_property(&mut self, object: Object, key: Key, property: Property) -> Result<(), Interrupted> {
        match key.as_index() {
            Some(index) => self.put_element(object, index, property)?,
            None => self.put_slot(object, key, property),
        }
        Ok(())
    }

    /// [`Vm::put_property`] for a `key` that is stored in a slot: any but the index of a dense element.
    pub fn put_slot(&mut self, object: Object, key: Key, property: Property) {
        self.materialize_if_lazy(object);
        let Some(slot) = object.shape().find_slot(key) else {
            return self.add_slot(object, key, property);
        };
        if slot.attributes.with(Attributes::INDIRECT, false) == property.attributes {
            if property.attributes.has(Attributes::ACCESSOR) {
                // The inline cache for a typed array's `length` depends on the identity of the getter.
                self.caches.invalidate_key(object.shape(), key);
            }
            return Self::write_slot(object, slot, property.slot);
        }
        replace_slot(object, slot, property.slot);
        self.change_attributes(
            object,
            |other, old| if other == key { property.attributes } else { old },
            Some(key),
        );
    }

    /// `object` doesn't have `key`, and isn't a lazy function.
    #[inline]
    pub(super) fn add_slot(&mut self, object: Object, key: Key, property: Property) {
        let mut shape = object.shape();
        if !shape.is_dictionary() && shape.slot_count() >= MAX_SHARED_KEYS {
            shape = self.make_dictionary(object);
        }
        object.write_next_slot(&mut self.heap, property.slot);
        if shape.is_dictionary() {
            shape.append_key(key, property.attributes);
            self.heap.count_allocation(DICTIONARY_ENTRY_BYTES);
            self.caches.invalidate_key(shape, key);
        } else {
            object
                .fields()
                .shape
                .set(object, self.heap.get_or_add_transition(shape, key, property.attributes));
        }
    }

    /// Sets each key's attributes to the result of `change`. For a dictionary, `only_key` restricts the scan.
    pub(super) fn change_attributes(
        &mut self,
        object: Object,
        change: impl Fn(Key, Attributes) -> Attributes,
        only_key: Option<Key>,
    ) {
        let shape = object.shape();
        if !shape.is_dictionary() {
            return self.rebuild_shape(object, shape.prototype(), change);
        }
        let entries = only_key.map_or_else(
            || shape.collect_entries(),
            |key| shape.find_slot(key).map(|it| (key, it)).into_iter().collect(),
        );
        for (key, slot) in entries {
            let attributes = change(key, slot.attributes);
            if let Some(cell) = get_indirect_cell(object.slots()[slot.index as usize].get(), slot) {
                cell.writable.set(attributes.has(Attributes::WRITABLE));
            }
            shape.set_attributes(Slot { attributes, ..slot });
            self.caches.invalidate_key(shape, key);
        }
    }

    /// Replays the transitions from a root shape, so that identically modified objects still share a shape.
    fn rebuild_shape(
        &mut self,
        object: Object,
        prototype: Option<Object>,
        change: impl Fn(Key, Attributes) -> Attributes,
    ) {
        let mut shape = self.get_root_shape(prototype, object.shape().family);
        for (key, slot) in object.shape().collect_entries() {
            shape = self.heap.get_or_add_transition(shape, key, change(key, slot.attributes));
        }
        object.fields().shape.set(object, shape);
    }

    pub(super) fn remove_slot(&mut self, object: Object, key: Key, slot: Slot) {
        replace_slot(object, slot, Value::UNDEFINED);
        if let Some(parent) = object.shape().parent().filter(|it| it.slot_count() == slot.index as usize) {
            return object.fields().shape.set(object, parent);
        }
        let shape = self.make_dictionary(object);
        shape.remove_key(slot);
        self.caches.invalidate_key(shape, key);
        if shape.slot_count() > 2 * (shape.key_count() + object.fixed_slot_count()) + 16 {
            self.retain_slots(object, |_| true);
        }
    }

    /// Compacts a dictionary, keeping the keys that pass `keep`.
    pub(super) fn retain_slots(&mut self, object: Object, keep: impl Fn(Key) -> bool) {
        let (shape, slots, fixed_count) = (object.shape(), object.slots(), object.fixed_slot_count());
        let vacancies =
            (0..fixed_count as u32).map(|index| (Key::NONE, Slot { index, attributes: Attributes::NONE }));
        let mut retained = shape.collect_entries();
        retained.retain(|entry| keep(entry.0));
        let mut fixed_entries = Vec::from_iter(vacancies);
        let retained_fixed_count = retained.partition_point(|entry| (entry.1.index as usize) < fixed_count);
        for &entry in &retained[..retained_fixed_count] {
            fixed_entries[entry.1.index as usize] = entry;
        }
        retained.splice(..retained_fixed_count, fixed_entries);
        let table = KeyTable::from_entries(&retained);
        for (target, (key, slot)) in slots.iter().zip(retained) {
            target.set(
                object,
                if key == Key::NONE { Value::UNDEFINED } else { slots[slot.index as usize].get() },
            );
            self.caches.invalidate_key(shape, key);
        }
        shape.set_table(table);
        if object.slot_capacity() > 4 * shape.slot_count() + 256 {
            object.reallocate_slots(&mut self.heap, 2 * shape.slot_count() + 1);
        }
    }

    /// Sets the prototype without validation.
    pub fn put_prototype(&mut self, object: Object, prototype: Option<Object>) {
        self.materialize_if_lazy(object);
        let shape = object.shape();
        if !shape.is_dictionary() {
            return self.rebuild_shape(object, prototype, |_, attributes| attributes);
        }
        if let Some(prototype) = prototype {
            self.make_prototype(prototype);
        }
        shape.set_prototype(prototype);
        self.caches.invalidate_prototype_chain(shape);
    }

    /// Adds a writable data property whose value is stored in `cell`.
    pub fn put_property_cell(
        &mut self,
        object: Object,
        key: Key,
        cell: PropertyCell,
        attributes: Attributes,
    ) {
        self.materialize_if_lazy(object);
        if let Some(slot) = object.shape().find_slot(key) {
            self.remove_slot(object, key, slot);
        }
        let slot = self.heap.allocate_gc(cell).into();
        self.add_slot(object, key, Property { slot, attributes: attributes | Attributes::INDIRECT });
    }

    /// Returns the cell of the own data property `key`, first moving its value into one if necessary.
    pub fn get_or_create_property_cell(&mut self, object: Object, key: Key) -> Option<Gc<PropertyCell>> {
        let slot = object.shape().find_slot(key).filter(|slot| !slot.attributes.has(Attributes::ACCESSOR))?;
        let field = &object.slots()[slot.index as usize];
        if slot.attributes.is_direct() {
            field.set(
                object,
                self.heap
                    .allocate_gc(PropertyCell::new(field.get(), slot.attributes.has(Attributes::WRITABLE)))
                    .into(),
            );
            self.change_attributes(object, |_, old| old | Attributes::INDIRECT, Some(key));
        }
        let cell = field.get().as_gc::<PropertyCell>()?;
        cell.read(self);
        Some(cell)
    }

    /// Moves the own property `key` out of its cell, so that linked code resolves the name again.
    pub fn unlink_property(&mut self, object: Object, key: Key) {
        if let Some(slot) =
            object.shape().find_slot(key).filter(|slot| slot.attributes.has(Attributes::INDIRECT))
        {
            let property = self.read_slot(object, slot);
            replace_slot(object, slot, property.slot);
            self.change_attributes(object, |_, _| property.attributes, Some(key));
        }
    }

    /// Copies the shape and slots of `source` to an empty `target`. Returns `false` unless that equals a spread.
    pub fn try_clone_properties(&mut self, target: Object, source: Object) -> bool {
        let root = self.realm().shapes.object;
        let is_plain = |vm: &mut Self| {
            let is_default_string_property =
                |(key, slot): (Key, Slot)| slot.attributes == Attributes::ALL && !key.is_symbol();
            vm.get_enumeration_cache(source).is_some()
                && source.shape().iter_entries_reversed().all(is_default_string_property)
        };
        if target.shape() != root || source.prototype() != root.prototype() || !is_plain(self) {
            return false;
        }
        let count = source.slots().len();
        if count > target.header().extra.get().into() {
            target.reallocate_slots(&mut self.heap, count + 1);
        }
        target.fields().shape.set(target, source.shape());
        target.slots().iter().zip(source.slots()).for_each(|(slot, value)| slot.set(target, value.get()));
        true
    }

    /// The attributes of an own named property, without computing a pending value.
    pub fn get_own_attributes(&self, object: Object, key: Key) -> Option<Attributes> {
        object.shape().find_slot(key).map(|slot| slot.attributes)
    }

    /// The own property for a `#name` or engine-internal `key`, unrooted.
    #[inline]
    pub fn get_private_property(&mut self, object: Object, key: Key) -> Option<Property> {
        object.shape().find_slot(key).map(|slot| self.read_slot(object, slot))
    }
}

#[inline(always)]
fn get_indirect_cell(value: Value, slot: Slot) -> Option<Gc<PropertyCell>> {
    if slot.attributes.has(Attributes::INDIRECT) { value.as_gc() } else { None }
}

/// Overwrites `slot`. If it held a cell, writes a hole to that, so that linked code resolves the name again.
fn replace_slot(object: Object, slot: Slot, value: Value) {
    if let Some(cell) = get_indirect_cell(object.slots()[slot.index as usize].replace(object, value), slot) {
        cell.write(Value::HOLE);
    }
}
