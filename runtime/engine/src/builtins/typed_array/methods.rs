//! The methods of typed arrays that differ from those of arrays. #sec-properties-of-the-%typedarrayprototype%-object
//!
//! Converting an argument can shrink or detach the buffer, so each method rereads the length afterwards.

use super::construct::{
    copy_array_like, create_buffer_view, create_from_constructor, create_zeroed, get_custom_species,
    require_same_content_type, species_create,
};
use super::{View, bytes, class_of, require_view};
use crate::builtins::array::{
    ArrayLikeReceiver, append_to_list, require_comparator, sort_with_comparator, to_absolute_index,
};
use crate::builtins::prelude::*;
use crate::object::TypedArray;

const ALL_INDICES: std::ops::Range<u64> = 0..u64::MAX;

/// #sec-%typedarray%.prototype.set
pub fn set(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    const OUT_OF_BOUNDS: &str = "offset is out of bounds";
    let target = require_view(vm, this)?;
    let offset = vm.to_integer_or_infinity(args.get(1))?;
    if offset < 0.0 {
        return Err(vm.throw_range_error(OUT_OF_BOUNDS));
    }
    let (offset, target_length) = (offset as u64, target.get_length(vm)?);
    let source = vm.to_object(args.get(0))?;
    let typed_source = source.data::<TypedArray>();
    let count = match typed_source {
        Some(source) => source.get_length(vm)?,
        None => source.get_length(vm)?,
    };
    if offset.saturating_add(count) > target_length {
        return Err(vm.throw_range_error(OUT_OF_BOUNDS));
    }
    match typed_source {
        Some(source) => {
            require_same_content_type(vm, source, target)?;
            bytes::copy_elements(vm, source, count, target, offset)?;
        }
        None => copy_array_like(vm, source, count, target, offset)?,
    }
    Ok(Value::UNDEFINED)
}

/// #sec-%typedarray%.prototype.subarray
pub fn subarray(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let view = require_view(vm, this)?;
    let range = vm.to_relative_range(args.get(0), args.get(1), view.length().unwrap_or(0) as u64)?;
    let offset = view.get_byte_range(range.clone()).start.into();
    let tracks_length = view.fixed_length.is_none() && args.get(1).is_undefined();
    let length = if tracks_length { Value::UNDEFINED } else { (range.end - range.start).into() };
    let Some(species) = get_custom_species(vm, view)? else {
        let prototype = vm.get_intrinsic(&class_of(view.kind).prototype);
        let data = create_buffer_view(vm, view.kind, view.buffer, offset, length)?;
        return Ok(vm.new_instance(prototype, data).into());
    };
    let arguments = [view.buffer.into(), offset, length];
    let result = create_from_constructor(vm, species, &arguments[..if tracks_length { 2 } else { 3 }])?;
    require_same_content_type(vm, view, result).map(|()| result.into())
}

/// #sec-%typedarray%.prototype.slice
pub fn slice(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (view, len) = View::require_with_length(vm, this)?;
    let range = vm.to_relative_range(args.get(0), args.get(1), len)?;
    let result = species_create(vm, view, range.end - range.start)?;
    if range.is_empty() {
        return Ok(result.into());
    }
    let range = range.start..range.end.min(view.get_length(vm)?);
    if result.kind != view.kind {
        vm.for_each(range.zip(0..), |vm, (from, to)| {
            let item = view.get_item(vm, from)?;
            result.set(vm, to, item)
        })?;
    } else if result.buffer.has_same_data_block(&view.buffer) {
        // The specification copies in ascending order, even if that overwrites unread source bytes.
        let mut bytes = view.buffer.bytes();
        view.get_byte_range(range)
            .zip(result.byte_offset..)
            .interruptibly(|indices| indices.for_each(|(from, to)| bytes[to] = bytes[from]))?;
    } else {
        let source = view.borrow_element_bytes(range);
        interruptible::copy_slice(&mut result.borrow_element_bytes(ALL_INDICES), &source)?;
    }
    Ok(result.into())
}

/// #sec-%typedarray%.prototype.copywithin
pub fn copy_within(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (view, len) = View::require_with_length(vm, this)?;
    let to = vm.to_relative_index(args.get(0), len, 0)?;
    let from = vm.to_relative_range(args.get(1), args.get(2), len)?;
    if !from.is_empty() && to < len {
        let max_count = len.min(view.get_length(vm)?).saturating_sub(to.max(from.start));
        let from = view.get_byte_range(from.start..from.end.min(from.start + max_count));
        if max_count > 0 {
            interruptible::copy_within(&mut view.buffer.bytes(), from, view.get_byte_range(to..to).start)?;
        }
    }
    Ok(this)
}

/// #sec-%typedarray%.prototype.fill
pub fn fill(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (view, len) = View::require_with_length(vm, this)?;
    let value = view.kind.convert(vm, args.get(0))?;
    let range = vm.to_relative_range(args.get(1), args.get(2), len)?;
    view.get_length(vm)?;
    bytes::fill_elements(&mut view.borrow_element_bytes(range), view.kind, value)?;
    Ok(this)
}

/// #sec-%typedarray%.prototype.map
pub fn map(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (view, len) = View::require_with_length(vm, this)?;
    let mapper = vm.require_callable(args.get(0))?;
    let result = species_create(vm, view, len)?;
    vm.for_each(0..len, |vm, index| {
        let item = view.get_item(vm, index)?;
        let mapped = vm.call(mapper, args.get(1), &[item, index.into(), this])?;
        if result.try_set_element_fast(index as u32, mapped) {
            Ok(())
        } else {
            result.set(vm, index as usize, mapped)
        }
    })?;
    Ok(result.into())
}

/// #sec-%typedarray%.prototype.filter
pub fn filter(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (view, len) = View::require_with_length(vm, this)?;
    let predicate = vm.require_callable(args.get(0))?;
    let selected = vm.new_array(&[]);
    vm.for_each(0..len, |vm, index| {
        let item = view.get_item(vm, index)?;
        let test_result = vm.call(predicate, args.get(1), &[item, index.into(), this])?;
        if test_result.to_boolean() { append_to_list(vm, selected, item) } else { Ok(()) }
    })?;
    let count = selected.get_length(vm)?;
    let result = species_create(vm, view, count)?;
    copy_array_like(vm, selected, count, result, 0).map(|()| result.into())
}

/// #sec-%typedarray%.prototype.reverse
pub fn reverse(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let view = View::require_receiver(vm, this)?;
    bytes::reverse_elements(&mut view.borrow_element_bytes(ALL_INDICES), view.kind)?;
    Ok(this)
}

/// #sec-%typedarray%.prototype.toreversed
pub fn to_reversed(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (view, len) = View::require_with_length(vm, this)?;
    let copy = copy_view(vm, view, len)?;
    reverse(vm, copy.into(), args)
}

/// #sec-%typedarray%.prototype.sort
pub fn sort(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let comparator = require_comparator(vm, args.get(0))?;
    let (view, len) = View::require_with_length(vm, this)?;
    let Some(comparator) = comparator else {
        bytes::sort_elements(&mut view.borrow_element_bytes(ALL_INDICES), view.kind)?;
        return Ok(this);
    };
    let list = vm.new_array(&[]);
    vm.for_each(0..len, |vm, index| {
        let item = view.get_item(vm, index)?;
        append_to_list(vm, list, item)
    })?;
    let _reservation = vm.reserve_memory(2 * size_of_val(list.element_values()))?;
    let mut values = interruptible::to_vec(list.element_values())?;
    sort_with_comparator(vm, &mut values, comparator)?;
    list.set_elements(0, &values);
    copy_array_like(vm, list, len, view, 0).map(|()| this)
}

/// #sec-%typedarray%.prototype.tosorted
pub fn to_sorted(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    require_comparator(vm, args.get(0))?;
    let (view, len) = View::require_with_length(vm, this)?;
    let copy = copy_view(vm, view, len)?;
    sort(vm, copy.into(), args)
}

/// #sec-%typedarray%.prototype.with
pub fn with(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (view, len) = View::require_with_length(vm, this)?;
    let index = to_absolute_index(vm, args.get(0), len)?;
    let value = view.kind.convert(vm, args.get(1))?;
    let Some(index) = index.filter(|&it| it < view.length().unwrap_or(0) as u64) else {
        return Err(vm.throw_range_error("Invalid typed array index"));
    };
    let copy = copy_view(vm, view, len)?;
    copy.set(vm, index as usize, value).map(|()| copy.into())
}

/// Copies `len` elements of `view`. If `view` has shrunk, out-of-bounds elements are read as `undefined`.
fn copy_view(vm: &mut Vm, view: View, len: u64) -> Completion<View> {
    let (copy, in_bounds_count) = (create_zeroed(vm, view.kind, len)?, len.min(view.get_length(vm)?));
    bytes::copy_elements(vm, view, in_bounds_count, copy, 0)?;
    if in_bounds_count < len {
        let fill_value = view.kind.convert(vm, Value::UNDEFINED)?;
        bytes::fill_elements(&mut copy.borrow_element_bytes(in_bounds_count..len), view.kind, fill_value)?;
    }
    Ok(copy)
}
