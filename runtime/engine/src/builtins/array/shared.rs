//! The read-only methods shared by arrays and typed arrays.

use std::ops::Range;

use super::Direction::{self, Ascending, Descending};
use super::{ArrayLikeReceiver, create_iterator, join};
use crate::builtins::array_iterator::IterationKind;
use crate::builtins::prelude::*;

pub const fn build_shared_members<T: ArrayLikeReceiver>() -> [Member; 17] {
    [
        method("at", 1, at::<T>),
        method("entries", 0, |vm, this, _| create_iterator::<T>(vm, this, IterationKind::Entries)),
        method("every", 1, |vm, this, args| {
            Ok((!visit_items_until::<T>(vm, this, args, Some(false))?).into())
        }),
        method("find", 1, |vm, this, args| Ok(find_via_predicate::<T>(vm, this, args, Ascending)?.1)),
        method("findIndex", 1, |vm, this, args| Ok(find_via_predicate::<T>(vm, this, args, Ascending)?.0)),
        method("findLast", 1, |vm, this, args| Ok(find_via_predicate::<T>(vm, this, args, Descending)?.1)),
        method("findLastIndex", 1, |vm, this, args| {
            Ok(find_via_predicate::<T>(vm, this, args, Descending)?.0)
        }),
        method("forEach", 1, |vm, this, args| {
            visit_items_until::<T>(vm, this, args, None).map(|_| Value::UNDEFINED)
        }),
        method("includes", 1, includes::<T>),
        method("indexOf", 1, index_of::<T>),
        method("join", 1, join::join::<T>),
        method("keys", 0, |vm, this, _| create_iterator::<T>(vm, this, IterationKind::Keys)),
        method("lastIndexOf", 1, last_index_of::<T>),
        method("reduce", 1, |vm, this, args| reduce::<T>(vm, this, args, Ascending)),
        method("reduceRight", 1, |vm, this, args| reduce::<T>(vm, this, args, Descending)),
        method("some", 1, |vm, this, args| Ok(visit_items_until::<T>(vm, this, args, Some(true))?.into())),
        method("toLocaleString", 0, join::to_locale_string::<T>),
    ]
}

const NOT_FOUND: Value = Value::int(-1);

/// Resolves `index` for `at` and `with`: relative to `len` if negative, and `None` if below `-len`.
pub fn to_absolute_index(vm: &mut Vm, index: Value, len: u64) -> Completion<Option<u64>> {
    let index = vm.to_integer_or_infinity(index)?;
    Ok(if index < 0.0 { len.checked_sub(-index as u64) } else { Some(index as u64) })
}

/// #sec-array.prototype.at
fn at<T: ArrayLikeReceiver>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = T::require_with_length(vm, this)?;
    match to_absolute_index(vm, args.get(0), len)? {
        Some(index) if index < len => items.get_item(vm, index),
        _ => Ok(Value::UNDEFINED),
    }
}

/// Calls the callback on each item until its result converts to `exit_on`. Returns whether one did.
/// #sec-array.prototype.every, #sec-array.prototype.some, #sec-array.prototype.foreach
fn visit_items_until<T: ArrayLikeReceiver>(
    vm: &mut Vm,
    this: Value,
    args: Args,
    exit_on: Option<bool>,
) -> Completion<bool> {
    let (items, len) = T::require_with_length(vm, this)?;
    let (callback, this_argument) = (vm.require_callable(args.get(0))?, args.get(1));
    let early_exit = vm.find_map(0..len, |vm, index| {
        let Some(item) = items.get_item_to_visit(vm, index)? else { return Ok(None) };
        let result = vm.call(callback, this_argument, &[item, index.into(), items.into()])?;
        Ok(exit_on.is_some_and(|it| it == result.to_boolean()).then_some(()))
    })?;
    Ok(early_exit.is_some())
}

/// Returns the index and value of the first match, or `(-1, undefined)`. #sec-findviapredicate
fn find_via_predicate<T: ArrayLikeReceiver>(
    vm: &mut Vm,
    this: Value,
    args: Args,
    direction: Direction,
) -> Completion<(Value, Value)> {
    let (items, len) = T::require_with_length(vm, this)?;
    let (predicate, this_argument) = (vm.require_callable(args.get(0))?, args.get(1));
    let found = vm.find_map(direction.iterate_range(0..len), |vm, index| {
        let item = items.get_item(vm, index)?;
        let result = vm.call(predicate, this_argument, &[item, index.into(), items.into()])?;
        Ok(result.to_boolean().then_some((index.into(), item)))
    })?;
    Ok(found.unwrap_or((NOT_FOUND, Value::UNDEFINED)))
}

/// #sec-array.prototype.reduce, #sec-array.prototype.reduceright
fn reduce<T: ArrayLikeReceiver>(
    vm: &mut Vm,
    this: Value,
    args: Args,
    direction: Direction,
) -> Completion<Value> {
    let (items, len) = T::require_with_length(vm, this)?;
    let reducer = vm.require_callable(args.get(0))?;
    let mut indices = direction.iterate_range(0..len);
    let initial = match args.from(1).first() {
        Some(&initial) => initial,
        None => vm
            .find_map(&mut indices, |vm, index| items.get_item_to_visit(vm, index))?
            .ok_or_else(|| vm.throw_type_error("Reduce of empty array with no initial value"))?,
    };
    vm.fold(indices, initial, |vm, accumulator, index| match items.get_item_to_visit(vm, index)? {
        Some(item) => vm.call(reducer, Value::UNDEFINED, &[accumulator, item, index.into(), items.into()]),
        None => Ok(accumulator),
    })
}

/// #sec-array.prototype.includes
fn includes<T: ArrayLikeReceiver>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = T::require_with_length(vm, this)?;
    let needle = args.get(0);
    let range = to_search_range(vm, args.get(1), len)?;
    // `includes` differs from `indexOf` only for NaN and for `undefined`, which matches holes.
    let matches_strict_equality = !needle.is_undefined() && !needle.as_number().is_some_and(f64::is_nan);
    if matches_strict_equality
        && let Some(found) = items.try_search_fast(vm, needle, range.clone(), Ascending)?
    {
        return Ok(found.is_some().into());
    }
    let found = vm.find_map(range, |vm, index| {
        let item = items.get_item(vm, index)?;
        Ok(vm.same_value_zero(item, needle)?.then_some(()))
    })?;
    Ok(found.is_some().into())
}

/// #sec-array.prototype.indexof
fn index_of<T: ArrayLikeReceiver>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = T::require_with_length(vm, this)?;
    let range = to_search_range(vm, args.get(1), len)?;
    search_items(vm, items, args.get(0), range, Ascending)
}

/// #sec-array.prototype.lastindexof
fn last_index_of<T: ArrayLikeReceiver>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = T::require_with_length(vm, this)?;
    let end = match args.from(1).first() {
        Some(&last) if len > 0 => to_absolute_index(vm, last, len)?.map_or(0, |last| last.min(len - 1) + 1),
        _ => len,
    };
    search_items(vm, items, args.get(0), 0..end, Descending)
}

/// Returns `start..len`. If `len` is 0, `start` is not converted.
#[inline]
fn to_search_range(vm: &mut Vm, start: Value, len: u64) -> Completion<Range<u64>> {
    Ok(if len == 0 { 0 } else { vm.to_relative_index(start, len, 0)? }..len)
}

fn search_items<T: ArrayLikeReceiver>(
    vm: &mut Vm,
    items: T,
    needle: Value,
    range: Range<u64>,
    direction: Direction,
) -> Completion<Value> {
    let found = match items.try_search_fast(vm, needle, range.clone(), direction)? {
        Some(found) => found,
        None => vm.find_map(direction.iterate_range(range), |vm, index| {
            let item = items.get_item_if_present(vm, index)?;
            Ok(item.map_or(Ok(false), |item| vm.strict_equals(item, needle))?.then_some(index))
        })?,
    };
    Ok(found.map_or(NOT_FOUND, Value::from))
}
