//! Conversion of indexed properties between dense elements and dictionary keys, and its thresholds.

use super::{Attributes, Object, flags};
use crate::heap::{Kind, MemoryReservation};
use crate::interruptible::{self, CHUNK_LENGTH, Interrupted, for_each_chunk};
use crate::value::{Key, Name};
use crate::vm::Vm;

const MAX_ARRAY_GAP: usize = 1024;
const MAX_OBJECT_GAP: usize = 64;
/// Indices per present element: storage becomes dense at half this ratio and sparse at twice this ratio.
const SPARSITY_RATIO: usize = 16;
const BYTES_PER_SPARSE_ELEMENT: usize = 128;
/// Up to this length, enumeration scans the holes instead of converting to a dictionary.
const MAX_HOLE_SCAN_LENGTH: usize = 64;

impl Vm {
    /// Converts elements that `delete` has left mostly holes, so that later enumerations skip the holes.
    /// Does nothing if interrupted.
    #[inline]
    pub(super) fn make_sparse_if_mostly_deleted(&mut self, object: Object) {
        let len = object.elements().len();
        if len > MAX_HOLE_SCAN_LENGTH
            && object.has_deleted_elements()
            && object.count_present_elements() * SPARSITY_RATIO * 2 < len
        {
            _ = self.make_sparse(object);
        }
    }

    /// Moves the elements into the object's dictionary. If interrupted, they stay dense.
    pub(super) fn make_sparse(&mut self, object: Object) -> Result<(), Interrupted> {
        if object.header().has(flags::SPARSE) {
            return Ok(());
        }
        let count = object.elements().len();
        if count > 0 {
            let sparse_bytes = object.count_present_elements() * BYTES_PER_SPARSE_ELEMENT;
            interruptible::reserve_working_memory(&mut MemoryReservation::default(), sparse_bytes)?;
        }
        let dictionary = self.make_dictionary(object);
        let named_keys = (count > CHUNK_LENGTH).then(|| dictionary.copy_table());
        if object.kind() == Kind::Array {
            self.put_data_property(object, Name::SparseLength, object.elements().len(), Attributes::WRITABLE);
        }
        for_each_chunk(count, |indices| {
            for index in indices.map(|index| index as u32) {
                if let Some(property) = self.get_own_element(object, index) {
                    self.add_slot(object, Key::index(index), property);
                }
            }
        })
        .inspect_err(|_| {
            dictionary.set_table(named_keys.expect("only conversions of several chunks poll"))
        })?;
        object.drop_elements();
        object.header().set_flags(flags::SPARSE);
        self.update_prototype_element_guard(object);
        Ok(())
    }

    /// A hint that `count` elements are about to be stored, which may convert a sparse array to dense storage.
    #[inline]
    pub fn hint_element_count(&mut self, object: Object, count: usize) {
        if object.kind() == Kind::Array
            && object.header().has(flags::SPARSE)
            && count > object.shape().key_count()
        {
            self.make_dense_if_populated(object, count);
        }
    }

    /// Converts to dense storage if, with `incoming_count` more elements, enough indices are present, as in an
    /// array filled in descending or random order. If interrupted, `object` stays sparse.
    pub(super) fn make_dense_if_populated(&mut self, object: Object, incoming_count: usize) {
        let entries = object.shape().collect_entries();
        let elements = || entries.iter().filter_map(|(key, slot)| Some((key.as_index()? as usize, *slot)));
        let len = match object.kind() {
            Kind::Array => self.get_array_length(object) as usize,
            _ => elements().map(|(index, _)| index + 1).max().unwrap_or(0),
        };
        if object.header().has(flags::NOT_EXTENSIBLE)
            || len > (elements().count() + incoming_count) * SPARSITY_RATIO / 2
            || elements().any(|(_, slot)| slot.attributes != Attributes::ALL)
        {
            return;
        }
        if self.resize_elements(object, len) != Ok(true) {
            return object.drop_elements();
        }
        elements().for_each(|(index, slot)| {
            object.elements()[index].set(object, object.slots()[slot.index as usize].get())
        });
        let length = self.name(Name::SparseLength);
        self.retain_slots(object, |key| key.as_index().is_none() && key != length);
        object.header().clear_flags(flags::SPARSE);
    }
}

/// Whether storing at `index`, which is at least the dense length, leaves few enough holes for dense storage.
pub(super) fn should_stay_dense(object: Object, index: usize) -> bool {
    let elements = object.elements();
    let gap = index - elements.len();
    let max_gap = if object.kind() == Kind::Array { MAX_ARRAY_GAP } else { MAX_OBJECT_GAP };
    // A non-array used as a queue accumulates leading holes, so its density is checked at each reallocation.
    let is_push = gap == 0 && object.kind() == Kind::Array;
    if is_push || index < object.element_capacity() || index < max_gap {
        return true;
    }
    gap <= max_gap.max(elements.len()) && object.count_present_elements() * SPARSITY_RATIO * 2 > index
}
