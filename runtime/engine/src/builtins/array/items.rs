//! The receiver interface shared by the methods of arrays and typed arrays.

use std::ops::Range;

use crate::builtins::prelude::*;

const MAX_FAST_PATH_NEEDLE_LENGTH: usize = 256;

/// A method's receiver: any object for `Array.prototype`, a typed array for `%TypedArray%.prototype`.
pub trait ArrayLikeReceiver: Copy + Into<Object> + Into<Value> {
    /// ToObject or ValidateTypedArray.
    fn require_receiver(vm: &mut Vm, this: Value) -> Completion<Self>;

    fn get_length(self, vm: &mut Vm) -> Completion<u64>;

    /// Get. The result is rooted.
    fn get_item(self, vm: &mut Vm, index: u64) -> Completion<Value>;

    /// HasProperty, then Get. The result is rooted.
    fn get_item_if_present(self, vm: &mut Vm, index: u64) -> Completion<Option<Value>>;

    /// The item that `forEach`, `every`, `some` and `reduce` pass to the callback. `None` skips `index`.
    #[inline(always)]
    fn get_item_to_visit(self, vm: &mut Vm, index: u64) -> Completion<Option<Value>> {
        self.get_item_if_present(vm, index)
    }

    /// Searches the backing store in `range` for an item strictly equal to `needle`.
    /// The outer `None` means that the fast path does not apply.
    fn try_search_fast(
        self,
        vm: &mut Vm,
        needle: Value,
        range: Range<u64>,
        direction: Direction,
    ) -> Result<Option<Option<u64>>, Interrupted>;

    /// Validates `this` and reads its length, as most methods do first.
    #[inline(always)]
    fn require_with_length(vm: &mut Vm, this: Value) -> Completion<(Self, u64)> {
        let items = Self::require_receiver(vm, this)?;
        Ok((items, items.get_length(vm)?))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    #[inline(always)]
    pub fn iterate_range(self, mut range: Range<u64>) -> impl Iterator<Item = u64> {
        std::iter::from_fn(move || if self == Self::Ascending { range.next() } else { range.next_back() })
    }

    /// Returns the index of the first match in this direction. `items[0]` has index `start`.
    #[inline(always)]
    pub fn find_index<T>(
        self,
        items: &[T],
        start: u64,
        mut matches: impl FnMut(&T) -> bool,
    ) -> Result<Option<u64>, Interrupted> {
        let search_chunk = |chunk: Range<usize>| {
            let (chunk_start, mut items) = (start + chunk.start as u64, items[chunk].iter());
            let offset = if self == Self::Ascending {
                items.position(&mut matches)
            } else {
                items.rposition(&mut matches)
            };
            Ok(offset.map(|offset| chunk_start + offset as u64))
        };
        match self {
            Self::Ascending => interruptible::find_in_chunks(chunks(items.len()), search_chunk),
            Self::Descending => interruptible::find_in_chunks(chunks(items.len()).rev(), search_chunk),
        }
    }
}

impl ArrayLikeReceiver for Object {
    #[inline(always)]
    fn require_receiver(vm: &mut Vm, this: Value) -> Completion<Self> {
        vm.to_object(this)
    }

    #[inline(always)]
    fn get_length(self, vm: &mut Vm) -> Completion<u64> {
        vm.length_of_array_like(self)
    }

    #[inline(always)]
    fn get_item(self, vm: &mut Vm, index: u64) -> Completion<Value> {
        #[inline(never)]
        fn get_item_slow(vm: &mut Vm, object: Object, index: u64) -> Completion<Value> {
            vm.get(object, index)
        }
        match self.element(index as usize) {
            Some(element) => Ok(vm.root_value(element)),
            None => get_item_slow(vm, self, index),
        }
    }

    #[inline(always)]
    fn get_item_if_present(self, vm: &mut Vm, index: u64) -> Completion<Option<Value>> {
        #[inline(never)]
        fn get_item_if_present_slow(vm: &mut Vm, object: Object, index: u64) -> Completion<Option<Value>> {
            vm.has_property(object, index)?.then(|| vm.get(object, index)).transpose()
        }
        match self.element(index as usize) {
            Some(element) => Ok(Some(vm.root_value(element))),
            None => get_item_if_present_slow(vm, self, index),
        }
    }

    fn try_search_fast(
        self,
        vm: &mut Vm,
        needle: Value,
        range: Range<u64>,
        direction: Direction,
    ) -> Result<Option<Option<u64>>, Interrupted> {
        let (start, Some(values)) = (range.start, get_dense_values(&self, range)) else { return Ok(None) };
        match needle.as_number() {
            // A nonzero, non-NaN number has at most two encodings: int32 and double.
            Some(number) if number.abs() > 0.0 => {
                let (as_int, as_double) = (Value::from(number), Value::double(number));
                direction.find_index(values, start, |&it| it == as_int || it == as_double)
            }
            Some(number) => direction.find_index(values, start, |it| it.as_number() == Some(number)),
            None if needle.has_identity() => direction.find_index(values, start, |&it| it == needle),
            // Comparing long strings or BigInts can be slow, so use the interruptible slow path.
            None if needle.as_string().is_none_or(|it| it.len() > MAX_FAST_PATH_NEEDLE_LENGTH) => {
                return Ok(None);
            }
            // Comparing with a `needle` this short is never interrupted.
            None => direction.find_index(values, start, |&it| vm.strict_equals(it, needle) == Ok(true)),
        }
        .map(Some)
    }
}

/// Returns the dense elements in `range`, provided that `object` inherits none that could fill a hole.
#[inline]
pub(super) fn get_dense_values(object: &Object, range: Range<u64>) -> Option<&[Value]> {
    let holes_are_absent_items = object.kind() <= Kind::Array && object.inherits_no_elements();
    object.element_values().get(range.start as usize..range.end as usize).filter(|_| holes_are_absent_items)
}

/// Whether all `len` items of `object` are dense elements that can be moved directly, holes included.
#[inline]
pub(super) fn has_movable_elements(object: Object, len: u64) -> bool {
    object.is_plain_array() && object.elements().len() as u64 == len && object.inherits_no_elements()
}
