//! Indexed properties: a dense vector with holes. `sparse.rs` converts it to and from dictionary keys.
//!
//! The word before the first element is a header with the capacity. Removing or inserting elements at the
//! front moves that header; its `extra` field encodes how to find the start of the cell.

use std::ops::Range;
use std::ptr::NonNull;

use super::sparse::should_stay_dense;
use super::{Attributes, Object, Property, flags};
use crate::heap::{Field, Header, Heap, Kind, Mark, Marker, write_barrier};
use crate::interruptible::{self, CHUNK_LENGTH, Interrupted, for_each_chunk};
use crate::value::{Key, Name, Value};
use crate::vm::Vm;

/// Dense elements take at most 2 GB.
const MAX_DENSE_LENGTH: usize = 1 << 28;
/// The largest `n` for which `new Array(n)` allocates dense holes.
pub(super) const MAX_PREALLOCATED_LENGTH: usize = 1 << 25;

/// A flag of the elements' header: `delete` has created a hole.
const HAS_DELETIONS: u8 = 1;

// Values of `extra`: the elements' header is the cell's header, follows it, or follows a pointer to it.
const AT_CELL_START: u16 = 0;
const AFTER_CELL_HEADER: u16 = 1;
const AFTER_CELL_POINTER: u16 = 2;

/// The zero-capacity elements pointer shared by objects without an elements cell.
#[inline(always)]
pub(super) fn get_empty_elements() -> NonNull<Field<Value>> {
    static ZERO_CAPACITY: [u64; 2] = [0; 2];
    // SAFETY: word 1 is in bounds. Zero bits are a valid header, and capacity 0 prevents writes.
    unsafe { NonNull::from(&ZERO_CAPACITY).cast::<u64>().add(1).cast() }
}

impl Object {
    /// The dense elements, holes included. Don't hold the slice while script runs or elements are added.
    #[inline(always)]
    pub fn elements(&self) -> &[Field<Value>] {
        // SAFETY: every method that raises `header.len` initializes the elements below it.
        unsafe {
            std::slice::from_raw_parts(
                self.fields().elements.get().as_ptr(),
                self.header().len.get() as usize,
            )
        }
    }

    /// A read-only view of [`Self::elements`]. The elements must not be modified while it is held.
    #[inline(always)]
    pub fn element_values(&self) -> &[Value] {
        // SAFETY: `Field<Value>` has the same layout as `Value`.
        unsafe { std::slice::from_raw_parts(self.elements().as_ptr().cast(), self.elements().len()) }
    }

    /// The dense element at `index`, unrooted. `None` for a hole or an out-of-bounds `index`.
    #[inline(always)]
    pub fn element(self, index: usize) -> Option<Value> {
        self.elements().get(index)?.get().unless_hole()
    }

    /// Whether the object's kind and flags allow adding, moving and removing dense elements directly.
    #[inline(always)]
    pub fn has_plain_elements(self) -> bool {
        self.kind() <= Kind::Array && !self.header().has(flags::RESTRICTED)
    }

    #[inline(always)]
    fn get_elements_header(self) -> NonNull<Header> {
        // SAFETY: `allocate_values`, `set_element_offset` and `get_empty_elements` put a header before the elements.
        unsafe { self.fields().elements.get().cast::<Header>().sub(1) }
    }

    #[inline(always)]
    pub(super) fn element_capacity(self) -> usize {
        // SAFETY: the header lives as long as the elements.
        unsafe { self.get_elements_header().as_ref().len.get() as usize }
    }

    /// # Safety
    /// The result is a heap cell only if the elements pointer is not `get_empty_elements()`.
    #[inline(always)]
    unsafe fn get_elements_cell(self) -> NonNull<Header> {
        let header = self.get_elements_header();
        // SAFETY: `set_element_offset` writes the link that `extra` specifies.
        unsafe {
            match header.as_ref().extra.get() {
                AT_CELL_START => header,
                AFTER_CELL_HEADER => header.sub(1),
                _ => header.sub(1).cast::<NonNull<Header>>().read(),
            }
        }
    }

    #[inline(always)]
    pub(super) fn mark_elements(self, marker: &mut Marker) {
        if self.fields().elements.get() != get_empty_elements() {
            // SAFETY: non-empty storage is in a heap cell, whose values the next line marks.
            unsafe { marker.mark_leaf(self.get_elements_cell()) };
            self.elements().mark(marker);
        }
    }

    /// Appends `value` to plain elements. Returns `false` if there is no spare capacity.
    #[inline(always)]
    pub fn try_push_element(self, value: Value) -> bool {
        let len = self.elements().len();
        let has_capacity = len < self.element_capacity();
        if has_capacity {
            self.header().len.set(len as u32 + 1);
            self.elements()[len].set(self, value);
        }
        has_capacity
    }

    /// Adds `count` elements within the capacity, which `write` initializes. Adds none if interrupted.
    #[inline(always)]
    fn grow_length(self, count: usize, write: impl Fn(Range<usize>)) -> Result<(), Interrupted> {
        let len = self.elements().len();
        self.header().len.set((len + count) as u32);
        if count <= CHUNK_LENGTH {
            write(0..count);
            return Ok(());
        }
        for_each_chunk(count, write).inspect_err(|_| self.header().len.set(len as u32))
    }

    /// Overwrites the plain elements at `start..start + values.len()`.
    #[inline]
    pub fn set_elements(self, start: usize, values: &[Value]) {
        let targets = &self.elements()[start..][..values.len()];
        targets.iter().zip(values).for_each(|(element, &value)| element.set(self, value));
    }

    /// `slice::copy_within` for plain elements.
    pub fn move_elements(self, from: Range<usize>, to: usize) {
        let (source, target) = (&self.elements()[from.clone()], &self.elements()[to..][..from.len()]);
        write_barrier(self);
        // SAFETY: both ranges were just bounds-checked, and fields may be written through shared references.
        unsafe { target.as_ptr().cast_mut().copy_from(source.as_ptr(), from.len()) }
    }

    /// Removes the first `count` plain elements in O(1) time.
    pub fn remove_first_elements(self, count: usize) {
        assert!(count <= self.elements().len());
        if count == 0 {
            return;
        }
        // SAFETY: `count` is nonzero and at most the length, so there is a cell and the offset is within it.
        unsafe { self.set_element_offset(self.get_elements_cell(), self.get_element_offset() + count) };
        self.header().len.set((self.elements().len() - count) as u32);
    }

    /// The number of unused words before the first element.
    #[inline]
    fn get_element_offset(self) -> usize {
        // SAFETY: `get_elements_cell` returns the header or the start of the cell that contains it.
        unsafe { self.get_elements_header().offset_from_unsigned(self.get_elements_cell()) }
    }

    /// Makes the elements start at word `offset` of `cell`, and keeps `HAS_DELETIONS`.
    ///
    /// # Safety
    /// `cell` is from `allocate_values`, `offset` is at most its capacity, and no element is below `offset`.
    #[inline]
    unsafe fn set_element_offset(self, cell: NonNull<Header>, offset: usize) {
        let deletion_flag = if self.has_deleted_elements() { HAS_DELETIONS } else { 0 };
        // SAFETY: the header and the pointer before it are written to unused words below `offset`.
        unsafe {
            let header = cell.add(offset);
            if offset > 0 {
                let link = if offset == 1 { AFTER_CELL_HEADER } else { AFTER_CELL_POINTER };
                header.write(Header::new(Kind::Buffer, 0, link, cell.as_ref().len.get() - offset as u32));
            }
            if offset > 1 {
                header.sub(1).cast().write(cell);
            }
            header.as_ref().set_flags(deletion_flag);
            self.fields().elements.set(self, header.add(1).cast());
        }
    }

    #[inline]
    pub(super) fn has_deleted_elements(self) -> bool {
        // SAFETY: the header lives as long as the elements.
        unsafe { self.get_elements_header().as_ref().has(HAS_DELETIONS) }
    }

    /// The number of dense elements that are not holes.
    pub(super) fn count_present_elements(self) -> usize {
        self.elements().iter().filter(|it| !it.get().is_hole()).count()
    }

    pub(super) fn drop_elements(self) {
        self.header().len.set(0);
        self.fields().elements.set(self, get_empty_elements());
    }

    pub(super) fn get_element_attributes(self) -> Attributes {
        Attributes::ALL
            .with(Attributes::WRITABLE, !self.header().has(flags::READONLY_ELEMENTS))
            .with(Attributes::CONFIGURABLE, !self.header().has(flags::NON_CONFIGURABLE_ELEMENTS))
    }

    /// Whether no prototype has indexed properties, so a hole reads as `undefined` and a store runs no setter.
    #[inline]
    pub fn inherits_no_elements(self) -> bool {
        std::iter::successors(self.prototype(), |it| it.prototype())
            .all(|it| it.elements().is_empty() && !it.shape().has_index_keys.get() && it.exotic().is_none())
    }
}

impl Heap {
    /// Sets the elements of `object`, which has none, to `values`.
    #[inline(always)]
    pub fn init_elements(&mut self, object: Object, values: &[Value]) {
        if !values.is_empty() {
            object.fields().elements.set(object, self.allocate_values(values.len()));
            object.header().len.set(values.len() as u32);
            object.set_elements(0, values);
        }
    }
}

impl Vm {
    /// Reserves capacity for `additional` more plain elements.
    pub fn reserve_elements(&mut self, object: Object, additional: usize) -> Result<(), Interrupted> {
        let len = object.elements().len();
        if len + additional > object.element_capacity() {
            self.reallocate_elements(object, self.compute_grown_capacity(len, len + additional))?;
        }
        Ok(())
    }

    /// Appends `values` to plain elements. Returns `false`, with no change, past [`MAX_DENSE_LENGTH`].
    #[inline]
    pub fn append_elements(&mut self, object: Object, values: &[Value]) -> Result<bool, Interrupted> {
        let (start, end) = (object.elements().len(), object.elements().len() + values.len());
        if end > MAX_DENSE_LENGTH {
            return Ok(false);
        }
        if end > object.element_capacity() {
            self.reallocate_elements(object, self.compute_grown_capacity(start, end))?;
        }
        object
            .grow_length(values.len(), |chunk| object.set_elements(start + chunk.start, &values[chunk]))
            .map(|()| true)
    }

    /// Inserts `count` holes before the plain elements, in amortized O(`count`) time.
    /// Fails like [`Self::append_elements`].
    pub fn prepend_holes(&mut self, object: Object, count: usize) -> Result<bool, Interrupted> {
        let len = object.elements().len();
        let new_len = len + count;
        if count > object.get_element_offset() {
            if new_len > MAX_DENSE_LENGTH {
                return Ok(false);
            }
            let spare_per_end =
                (self.compute_grown_capacity(len, new_len).min(MAX_DENSE_LENGTH) - new_len) / 2;
            let capacity = object.element_capacity().min(len + spare_per_end);
            self.reallocate_elements_at(object, count + spare_per_end, capacity)?;
        }
        if count > 0 {
            // SAFETY: the offset is at least `count`, so there is a cell. The new elements are initialized next.
            unsafe {
                object.set_element_offset(object.get_elements_cell(), object.get_element_offset() - count)
            };
            object.header().len.set(new_len as u32);
            object.elements()[..count].iter().for_each(|it| it.set(object, Value::HOLE));
        }
        Ok(true)
    }

    /// Removes the last plain element, unless it is a hole. The result is unrooted.
    #[inline]
    pub fn pop_element(&mut self, object: Object) -> Option<Value> {
        let last = object.elements().last()?.get().unless_hole()?;
        self.truncate_elements(object, object.elements().len() - 1);
        Some(last)
    }

    /// Truncates plain elements to `len`, and shrinks the capacity if less than an eighth is used.
    #[inline]
    pub fn truncate_elements(&mut self, object: Object, len: usize) {
        object.header().len.set(len.min(object.elements().len()) as u32);
        if object.element_capacity() > 8 * len + 256 {
            // If interrupted, the object keeps its capacity.
            _ = self.reallocate_elements(object, 2 * len);
        }
    }

    /// `2 * len`, capped by the memory limit, but at least `min_capacity`.
    fn compute_grown_capacity(&self, len: usize, min_capacity: usize) -> usize {
        (2 * len)
            .min((self.heap.limit.max_cell_bytes / size_of::<Value>()).saturating_sub(8))
            .max(min_capacity)
            .max(3)
    }

    /// Changes nothing if interrupted. Polling also keeps a cell that exceeds the memory limit from being written.
    fn reallocate_elements(&mut self, object: Object, capacity: usize) -> Result<(), Interrupted> {
        self.reallocate_elements_at(object, 0, capacity)
    }

    /// [`Self::reallocate_elements`], with `offset` unused words before the first element.
    #[inline]
    fn reallocate_elements_at(
        &mut self,
        object: Object,
        offset: usize,
        capacity: usize,
    ) -> Result<(), Interrupted> {
        let old = object.elements();
        let new = self.heap.allocate_values(offset + capacity.min(MAX_DENSE_LENGTH).max(old.len()));
        for_each_chunk(old.len(), |chunk| {
            // SAFETY: `new` was just allocated with capacity for `offset + old.len()` values.
            unsafe {
                new.add(offset + chunk.start)
                    .as_ptr()
                    .copy_from_nonoverlapping(old.as_ptr().add(chunk.start), chunk.len())
            };
        })?;
        // SAFETY: `allocate_values` puts the header before `new`, and the elements were copied to `offset`.
        unsafe { object.set_element_offset(new.cast::<Header>().sub(1), offset) };
        Ok(())
    }

    /// Sets the number of plain elements, adding holes. Fails like [`Self::append_elements`].
    pub fn resize_elements(&mut self, object: Object, len: usize) -> Result<bool, Interrupted> {
        if len > MAX_DENSE_LENGTH {
            return Ok(false);
        }
        let (old_len, capacity) = (object.elements().len(), object.element_capacity());
        if len > capacity {
            // Writing the holes commits memory before the next safepoint could enforce the limit.
            if (len - old_len) * size_of::<Value>() > self.heap.limit.max_cell_bytes {
                self.heap.signals.terminate_for_memory_limit();
                interruptible::poll()?;
            }
            self.reallocate_elements(object, self.compute_grown_capacity(old_len, len))?;
        }
        if len <= old_len {
            self.truncate_elements(object, len);
            return Ok(true);
        }
        object.grow_length(len - old_len, |chunk| {
            object.elements()[old_len..][chunk].iter().for_each(|it| it.set(object, Value::HOLE))
        })?;
        Ok(true)
    }

    /// The own property at `index`, unrooted.
    #[inline]
    pub(super) fn get_own_element(&mut self, object: Object, index: u32) -> Option<Property> {
        if object.header().has(flags::SPARSE) {
            return object.shape().find_slot(Key::index(index)).map(|slot| self.read_slot(object, slot));
        }
        object.element(index as usize).map(|value| Property::data(value, object.get_element_attributes()))
    }

    /// Adds or replaces an indexed property without validation, and updates an array's `length`.
    pub(super) fn put_element(
        &mut self,
        object: Object,
        index: u32,
        property: Property,
    ) -> Result<(), Interrupted> {
        let dense_index = index as usize;
        if !object.header().has(flags::SPARSE)
            && property.attributes == object.get_element_attributes()
            && (dense_index < object.elements().len()
                || (should_stay_dense(object, dense_index)
                    && self.resize_elements(object, dense_index + 1)?))
        {
            object.elements()[dense_index].set(object, property.slot);
            return Ok(());
        }
        self.make_sparse(object)?;
        if object.kind() == Kind::Array && index >= self.get_array_length(object) {
            self.put_data_property(object, Name::SparseLength, index + 1, Attributes::WRITABLE);
        }
        let previous_slot_count = object.shape().slot_count();
        self.put_slot(object, Key::index(index), property);
        // Unlike the key count, the slot count falls only by compaction, so this check is amortized O(1).
        let slot_count = object.shape().slot_count();
        if slot_count > previous_slot_count && slot_count >= 32 && slot_count.is_power_of_two() {
            self.make_dense_if_populated(object, 0);
        }
        Ok(())
    }

    /// Deletes the dense element at `index`, if any. Returns `false` if it is not configurable.
    pub(super) fn delete_dense_element(&mut self, object: Object, index: usize) -> bool {
        if object.element(index).is_none() {
            return true;
        }
        if object.header().has(flags::NON_CONFIGURABLE_ELEMENTS) {
            return false;
        }
        object.elements()[index].set(object, Value::HOLE);
        // SAFETY: the object has an element, so its header is in a heap cell.
        unsafe { object.get_elements_header().as_ref().set_flags(HAS_DELETIONS) };
        // `inherits_no_elements` reads a dictionary's index key count, but does not scan holes.
        // The conversion is an optimization, so an interrupt may skip it.
        if object.shape().is_prototype.get() {
            _ = self.make_sparse(object);
        }
        true
    }

    /// Sets `prototypes_guard_elements` if `object` is a prototype that may intercept or reject indexed stores.
    pub(super) fn update_prototype_element_guard(&mut self, object: Object) {
        self.caches.prototypes_guard_elements |= object.shape().is_prototype.get()
            && (object.header().has(flags::SPARSE | flags::READONLY_ELEMENTS) || object.exotic().is_some());
    }
}
