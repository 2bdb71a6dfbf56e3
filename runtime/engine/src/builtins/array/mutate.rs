//! The `Array.prototype` methods that mutate the receiver.

use std::ops::Range;

use super::Direction::{self, Ascending, Descending};
use super::items::has_movable_elements;
use super::{ArrayLikeReceiver, copy, require_safe_length, set_length};
use crate::builtins::prelude::*;

/// An insertion grows the array at the front only if that moves at least this many fewer elements.
const MIN_SAVED_MOVE_COUNT: usize = 32;

/// #sec-array.prototype.push
pub fn push(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    if let Some(array) = this.as_object().filter(|&it| it.is_plain_array() && vm.can_fill_holes(it))
        && (matches!(*args, [item] if array.try_push_element(item)) || vm.append_elements(array, &args)?)
    {
        return Ok(array.elements().len().into());
    }
    let (items, len) = Object::require_with_length(vm, this)?;
    replace_range(vm, items, len, len..len, &args).map(Value::from)
}

/// #sec-array.prototype.unshift
pub fn unshift(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    replace_range(vm, items, len, 0..0, &args).map(Value::from)
}

/// #sec-array.prototype.pop
pub fn pop(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    if let Some(array) = this.as_object().filter(|it| it.is_plain_array())
        && let Some(last) = vm.pop_element(array)
    {
        return Ok(last);
    }
    let (items, len) = Object::require_with_length(vm, this)?;
    remove_item(vm, items, len, len.saturating_sub(1)..len)
}

/// #sec-array.prototype.shift
pub fn shift(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    if let Some(first) = items.element(0).filter(|_| has_movable_elements(items, len)) {
        items.remove_first_elements(1);
        return Ok(first);
    }
    remove_item(vm, items, len, 0..len.min(1))
}

/// Removes and returns the item in `range`, whose length is 0 or 1. Returns `undefined` if it is empty.
fn remove_item(vm: &mut Vm, items: Object, len: u64, range: Range<u64>) -> Completion<Value> {
    let item = if range.is_empty() { Value::UNDEFINED } else { items.get_item(vm, range.start)? };
    replace_range(vm, items, len, range, &[])?;
    Ok(item)
}

/// #sec-array.prototype.splice
pub fn splice(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let range = to_splice_range(vm, args, len)?;
    let removed = copy::slice_range(vm, items, range.clone())?;
    replace_range(vm, items, len, range, args.from(2))?;
    Ok(removed.into())
}

/// Returns the index range that `splice` and `toSpliced` remove.
pub(super) fn to_splice_range(vm: &mut Vm, args: Args, len: u64) -> Completion<Range<u64>> {
    let start = vm.to_relative_index(args.get(0), len, 0)?;
    let count = match *args {
        [] => 0,
        [_] => len - start,
        [_, count, ..] => vm.to_length(count)?.min(len - start),
    };
    require_safe_length(vm, len - count + args.from(2).len() as u64)?;
    Ok(start..start + count)
}

/// Fast path of [`replace_range`] that moves the shorter side of `range`.
/// Returns `false`, with no change, if the result would exceed the maximum dense length.
fn try_replace_range_fast(
    vm: &mut Vm,
    array: Object,
    range: Range<usize>,
    replacement: &[Value],
) -> Result<bool, Interrupted> {
    let len = array.elements().len();
    let (new_len, new_end) = (len - range.len() + replacement.len(), range.start + replacement.len());
    if new_len > len && range.start + MIN_SAVED_MOVE_COUNT <= len - range.end {
        if !vm.prepend_holes(array, new_len - len)? {
            return Ok(false);
        }
        array.move_elements(new_len - len..new_len - len + range.start, 0);
    } else if new_len > len {
        if !vm.resize_elements(array, new_len)? {
            return Ok(false);
        }
        array.move_elements(range.end..len, new_end);
    } else if new_len < len && range.start < len - range.end {
        array.move_elements(0..range.start, len - new_len);
        array.remove_first_elements(len - new_len);
    } else if new_len < len {
        array.move_elements(range.end..len, new_end);
        vm.truncate_elements(array, new_len);
    }
    array.set_elements(range.start, replacement);
    Ok(true)
}

/// Substitutes `replacement` for the items in `range`, and returns the new length.
///
/// Implements the final steps of `splice`, `push`, `pop`, `shift` and `unshift`.
fn replace_range(
    vm: &mut Vm,
    items: Object,
    len: u64,
    range: Range<u64>,
    replacement: &[Value],
) -> Completion<u64> {
    let new_end = range.start + replacement.len() as u64;
    let new_len = require_safe_length(vm, new_end + (len - range.end))?;
    if has_movable_elements(items, len)
        && try_replace_range_fast(vm, items, range.start as usize..range.end as usize, replacement)?
    {
        return Ok(new_len);
    }
    if new_len != len {
        move_items(vm, items, range.end..len, new_end, if new_len < len { Ascending } else { Descending })?;
    }
    vm.for_each((new_len..len).rev(), |vm, index| vm.delete_property_or_throw(items, index))?;
    vm.for_each((range.start..).zip(replacement), |vm, (index, &item)| vm.set(items, index, item))?;
    set_length(vm, items, new_len)?;
    Ok(new_len)
}

fn move_items(vm: &mut Vm, items: Object, from: Range<u64>, to: u64, direction: Direction) -> Completion<()> {
    vm.for_each(direction.iterate_range(from.clone()), |vm, index| {
        let item = items.get_item_if_present(vm, index)?;
        set_or_delete_item(vm, items, index - from.start + to, item)
    })
}

pub(super) fn set_or_delete_item(
    vm: &mut Vm,
    items: Object,
    index: u64,
    item: Option<Value>,
) -> Completion<()> {
    match item {
        Some(item) => vm.set(items, index, item),
        None => vm.delete_property_or_throw(items, index),
    }
}

/// #sec-array.prototype.copywithin
pub fn copy_within(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let to = vm.to_relative_index(args.get(0), len, 0)?;
    let from = vm.to_relative_range(args.get(1), args.get(2), len)?;
    let from = from.start..from.end.min(from.start + (len - to));
    if has_movable_elements(items, len) {
        items.move_elements(from.start as usize..from.end as usize, to as usize);
    } else {
        let direction = if from.start < to && to < from.end { Descending } else { Ascending };
        move_items(vm, items, from, to, direction)?;
    }
    Ok(items.into())
}

/// #sec-array.prototype.fill
pub fn fill(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let (value, range) = (args.get(0), vm.to_relative_range(args.get(1), args.get(2), len)?);
    vm.hint_element_count(items, (range.end - range.start) as usize);
    if has_movable_elements(items, len) {
        let targets = &items.elements()[range.start as usize..range.end as usize];
        for_each_chunk(targets.len(), |chunk| targets[chunk].iter().for_each(|it| it.set(items, value)))?;
    } else {
        vm.for_each(range, |vm, index| vm.set(items, index, value))?;
    }
    Ok(items.into())
}

/// #sec-array.prototype.reverse
pub fn reverse(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    if has_movable_elements(items, len) {
        let (front, back) = items.elements().split_at(len as usize / 2);
        front
            .iter()
            .zip(back.iter().rev())
            .for_each(|(lower, upper)| lower.set(items, upper.replace(items, lower.get())));
        return Ok(items.into());
    }
    vm.for_each((0..len / 2).zip((0..len).rev()), |vm, (lower, upper)| {
        let (lower_item, upper_item) =
            (items.get_item_if_present(vm, lower)?, items.get_item_if_present(vm, upper)?);
        if lower_item.or(upper_item).is_some() {
            set_or_delete_item(vm, items, lower, upper_item)?;
            set_or_delete_item(vm, items, upper, lower_item)?;
        }
        Ok(())
    })?;
    Ok(items.into())
}
