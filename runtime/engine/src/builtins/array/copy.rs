//! The `Array.prototype` methods that return a new array.

use std::ops::Range;

use super::items::get_dense_values;
use super::mutate::to_splice_range;
use super::{
    ArrayLikeReceiver, append_to_list, array_species_create, create_array, define_item, get_array_species,
    require_safe_length, set_length, to_absolute_index,
};
use crate::builtins::prelude::*;

/// #sec-array.prototype.concat
pub fn concat(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let items = vm.to_object(this)?;
    let result = array_species_create(vm, items, 0)?;
    let parts = || std::iter::once(items.into()).chain(args.iter().copied());
    if result.is_plain_array() {
        let part_lengths = parts().map(|part: Value| part.as_object().map_or(1, |it| it.elements().len()));
        vm.reserve_elements(result, part_lengths.sum())?;
    }
    let length = vm.fold(parts(), 0, |vm, length, part| {
        let Some(part) = as_concat_spreadable(vm, part)? else {
            require_safe_length(vm, length + 1)?;
            return define_item(vm, result, length, part).map(|()| length + 1);
        };
        let count = part.get_length(vm)?;
        require_safe_length(vm, length + count)?;
        copy_present_items(vm, part, 0..count, result, length).map(|()| length + count)
    })?;
    set_length(vm, result, length)?;
    Ok(result.into())
}

/// #sec-isconcatspreadable
fn as_concat_spreadable(vm: &mut Vm, value: Value) -> Completion<Option<Object>> {
    let Some(object) = value.as_object() else { return Ok(None) };
    let is_spreadable = match vm.get(object, Name::SymbolIsConcatSpreadable)?.defined() {
        Some(flag) => flag.to_boolean(),
        None => object.kind() == Kind::Array || vm.is_array(value)?,
    };
    Ok(is_spreadable.then_some(object))
}

/// Copies the range `from` of `source` to index `to` of `target`, preserving holes.
/// This may append trailing holes to `target`, so the caller must set its length.
fn copy_present_items(
    vm: &mut Vm,
    source: Object,
    from: Range<u64>,
    target: Object,
    to: u64,
) -> Completion<()> {
    if target.is_plain_array()
        && target.elements().len() as u64 == to
        && source != target
        && let Some(values) = get_dense_values(&source, from.clone())
        && vm.append_elements(target, values)?
    {
        return Ok(());
    }
    vm.for_each(from.zip(to..), |vm, (from, to)| match source.get_item_if_present(vm, from)? {
        Some(item) => define_item(vm, target, to, item),
        None => Ok(()),
    })
}

/// #sec-array.prototype.slice
pub fn slice(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let range = vm.to_relative_range(args.get(0), args.get(1), len)?;
    slice_range(vm, items, range).map(Value::from)
}

pub(super) fn slice_range(vm: &mut Vm, items: Object, range: Range<u64>) -> Completion<Object> {
    let (species, count) = (get_array_species(vm, items)?, range.end - range.start);
    if let (None, Some(values)) = (species, get_dense_values(&items, range.clone())) {
        if values.len() <= CHUNK_LENGTH {
            return Ok(vm.new_array(values));
        }
        let result = vm.new_array(&[]);
        if vm.append_elements(result, values)? {
            return Ok(result);
        }
    }
    let result = create_array(vm, species, count)?;
    copy_present_items(vm, items, range, result, 0)?;
    set_length(vm, result, count)?;
    Ok(result)
}

/// #sec-array.prototype.map
pub fn map(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let (mapper, this_argument) = (vm.require_callable(args.get(0))?, args.get(1));
    let result = array_species_create(vm, items, len)?;
    vm.for_each(0..len, |vm, index| {
        let Some(item) = items.get_item_if_present(vm, index)? else { return Ok(()) };
        let mapped = vm.call(mapper, this_argument, &[item, index.into(), items.into()])?;
        define_item(vm, result, index, mapped)
    })?;
    Ok(result.into())
}

/// #sec-array.prototype.filter
pub fn filter(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let (predicate, this_argument) = (vm.require_callable(args.get(0))?, args.get(1));
    let result = array_species_create(vm, items, 0)?;
    vm.fold(0..len, 0, |vm, selected_count, index| match items.get_item_if_present(vm, index)? {
        Some(item)
            if vm.call(predicate, this_argument, &[item, index.into(), items.into()])?.to_boolean() =>
        {
            define_item(vm, result, selected_count, item).map(|()| selected_count + 1)
        }
        _ => Ok(selected_count),
    })?;
    Ok(result.into())
}

/// #sec-array.prototype.flat
pub fn flat(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let depth = args.get(0).defined().map_or(Ok(1), |depth| vm.to_length(depth))?;
    let result = array_species_create(vm, items, 0)?;
    flatten_items(vm, result, 0, items, len, depth)?;
    Ok(result.into())
}

/// #sec-array.prototype.flatmap
pub fn flat_map(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let mapper = vm.require_callable(args.get(0))?;
    let result = array_species_create(vm, items, 0)?;
    vm.fold(0..len, 0, |vm, target_index, index| {
        let Some(item) = items.get_item_if_present(vm, index)? else { return Ok(target_index) };
        let mapped = vm.call(mapper, args.get(1), &[item, index.into(), items.into()])?;
        flatten_item(vm, result, target_index, mapped, 1)
    })?;
    Ok(result.into())
}

/// Writes to `target` from `target_index` on. Returns the next unwritten index. #sec-flattenintoarray
fn flatten_items(
    vm: &mut Vm,
    target: Object,
    target_index: u64,
    items: Object,
    len: u64,
    depth: u64,
) -> Completion<u64> {
    vm.fold(0..len, target_index, |vm, target_index, index| match items.get_item_if_present(vm, index)? {
        Some(item) => flatten_item(vm, target, target_index, item, depth),
        None => Ok(target_index),
    })
}

#[inline]
fn flatten_item(vm: &mut Vm, target: Object, target_index: u64, item: Value, depth: u64) -> Completion<u64> {
    match item.as_object() {
        Some(nested_array) if depth > 0 && vm.is_array(item)? => {
            let len = nested_array.get_length(vm)?;
            vm.with_stack_check(|vm| flatten_items(vm, target, target_index, nested_array, len, depth - 1))
        }
        _ => define_item(vm, target, target_index, item).map(|()| target_index + 1),
    }
}

/// #sec-array.prototype.toreversed
pub fn to_reversed(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let result = new_list(vm, items, len)?;
    vm.for_each((0..len).rev(), |vm, index| append_item(vm, result, items, index))?;
    Ok(result.into())
}

/// #sec-array.prototype.tospliced
pub fn to_spliced(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    let range = to_splice_range(vm, args, len)?;
    copy_with_replacement(vm, items, len, range, args.from(2)).map(Value::from)
}

/// #sec-array.prototype.with
pub fn with(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = Object::require_with_length(vm, this)?;
    match to_absolute_index(vm, args.get(0), len)? {
        Some(index) if index < len => {
            Ok(copy_with_replacement(vm, items, len, index..index + 1, &[args.get(1)])?.into())
        }
        _ => {
            let index = vm.describe_value(args.get(0));
            Err(vm.throw_range_error(format!("Invalid index : {index}")))
        }
    }
}

/// Copies `items` without holes, substituting `replacement` for the items in `range`.
pub(super) fn copy_with_replacement(
    vm: &mut Vm,
    items: Object,
    len: u64,
    range: Range<u64>,
    replacement: &[Value],
) -> Completion<Object> {
    let result = new_list(vm, items, range.start + replacement.len() as u64 + (len - range.end))?;
    append_items(vm, result, items, 0..range.start)?;
    replacement.iter().try_for_each(|&item| append_to_list(vm, result, item))?;
    append_items(vm, result, items, range.end..len)?;
    Ok(result)
}

/// ArrayCreate for an array to which `len` items will be appended, most of them from `source`.
fn new_list(vm: &mut Vm, source: Object, len: u64) -> Completion<Object> {
    let len = u32::try_from(len).map_err(|_| vm.throw_invalid_array_length())?;
    let list = vm.new_array(&[]);
    vm.reserve_elements(list, (len as usize).min(2 * source.elements().len()))?;
    Ok(list)
}

fn append_items(vm: &mut Vm, list: Object, items: Object, range: Range<u64>) -> Completion<()> {
    let packed = get_dense_values(&items, range.clone()).filter(|values| !values.contains(&Value::HOLE));
    if let Some(values) = packed
        && vm.append_elements(list, values)?
    {
        return Ok(());
    }
    vm.for_each(range, |vm, index| append_item(vm, list, items, index))
}

#[inline]
fn append_item(vm: &mut Vm, list: Object, items: Object, index: u64) -> Completion<()> {
    let item = items.get_item(vm, index)?;
    append_to_list(vm, list, item)
}
