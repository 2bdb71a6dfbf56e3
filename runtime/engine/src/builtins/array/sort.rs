//! Sorting: a stable natural merge sort that tolerates inconsistent and throwing comparators.
//!
//! Below 64 items it makes the comparisons that V8 makes, so even an inconsistent comparator gives Node's result.

use super::copy::copy_with_replacement;
use super::items::has_movable_elements;
use super::mutate::set_or_delete_item;
use super::{ArrayLikeReceiver, append_to_list};
use crate::builtins::prelude::*;
use crate::heap::MemoryReservation;

/// Shorter runs are extended to this length by binary insertion sort.
const MIN_RUN_LENGTH: usize = 32;

/// #sec-array.prototype.sort
pub fn sort(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let comparator = require_comparator(vm, args.get(0))?;
    let (items, len) = Object::require_with_length(vm, this)?;
    let list = vm.new_array(&[]);
    vm.reserve_elements(list, items.elements().len().min(len as usize))?;
    vm.for_each(0..len, |vm, index| {
        items.get_item_if_present(vm, index)?.map_or(Ok(()), |item| append_to_list(vm, list, item))
    })?;
    sort_list(vm, list, comparator)?;
    if has_movable_elements(items, len) {
        items.set_elements(0, list.element_values());
        items.elements()[list.elements().len()..].iter().for_each(|element| element.set(items, Value::HOLE));
    } else {
        vm.for_each(0..len, |vm, index| set_or_delete_item(vm, items, index, list.element(index as usize)))?;
    }
    Ok(items.into())
}

/// #sec-array.prototype.tosorted
pub fn to_sorted(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let comparator = require_comparator(vm, args.get(0))?;
    let (items, len) = Object::require_with_length(vm, this)?;
    let list = copy_with_replacement(vm, items, len, 0..0, &[])?;
    sort_list(vm, list, comparator)?;
    Ok(list.into())
}

pub fn require_comparator(vm: &mut Vm, comparator: Value) -> Completion<Option<Object>> {
    if comparator.is_undefined() || comparator.as_callable().is_some() {
        return Ok(comparator.as_callable());
    }
    Err(vm.throw_type_error("The comparison function must be either a function or undefined"))
}

/// Sorts `list`, which is private to the caller and roots the items. #sec-comparearrayelements
fn sort_list(vm: &mut Vm, list: Object, comparator: Option<Object>) -> Completion<()> {
    let copy_count = if comparator.is_some() { 2 } else { 5 };
    let _reservation = vm.reserve_memory(copy_count * size_of_val(list.element_values()))?;
    let mut values = Vec::with_capacity(list.elements().len());
    list.element_values()
        .iter()
        .interruptibly(|items| values.extend(items.filter(|it| !it.is_undefined())))?;
    match comparator {
        Some(comparator) => sort_with_comparator(vm, &mut values, comparator)?,
        None if values.len() > 1 => sort_as_strings(vm, &mut values)?,
        None => {}
    }
    values.resize(list.elements().len(), Value::UNDEFINED);
    list.set_elements(0, &values);
    Ok(())
}

/// Sorts `values` with `comparator`. The caller must keep `values` rooted.
pub fn sort_with_comparator(vm: &mut Vm, values: &mut [Value], comparator: Object) -> Completion<()> {
    merge_sort(values, &mut |a, b| {
        vm.with_handle_scope(|vm| {
            let order = vm.call(comparator, Value::UNDEFINED, &[a, b])?;
            Ok(vm.to_number(order)? < 0.0)
        })
    })
}

/// Sorts `values` in the default order. Calls ToString once per value, not per comparison.
fn sort_as_strings(vm: &mut Vm, values: &mut [Value]) -> Completion<()> {
    let mut keyed_values = Vec::with_capacity(values.len());
    for &value in values.iter() {
        keyed_values.push((vm.with_handle_scope(|vm| vm.to_string(value))?, value));
    }
    merge_sort(&mut keyed_values, &mut |a, b| {
        vm.poll()?;
        Ok(a.0.units().compare(b.0.units())?.is_lt())
    })?;
    values.iter_mut().zip(keyed_values).for_each(|(value, sorted)| *value = sorted.1);
    Ok(())
}

/// If interrupted, `items` is a permutation of its previous contents.
pub fn sort_integers<T: Ord + Copy>(items: &mut [T]) -> Result<(), Interrupted> {
    /// The standard library sorts this many integers in tens of milliseconds.
    const RUN_LENGTH: usize = if cfg!(test) { 1 << 16 } else { 1 << 21 };
    if items.len() <= RUN_LENGTH {
        items.sort_unstable();
        return Ok(());
    }
    let mut reservation = MemoryReservation::default();
    interruptible::reserve_working_memory(&mut reservation, size_of_val(items) / 2)?;
    // An even number of equal runs splits at the middle, so no merge copies more than half of `items`.
    let run_count = items.len().div_ceil(RUN_LENGTH).next_multiple_of(2) as u64;
    let bounds = Vec::from_iter((0..=run_count).map(|run| (run * items.len() as u64 / run_count) as usize));
    for &[start, end] in bounds.array_windows() {
        interruptible::poll()?;
        items[start..end].sort_unstable();
    }
    let (mut scratch, mut comparison_count) = (Vec::with_capacity(items.len() / 2), 0);
    merge_runs(items, &bounds, &mut scratch, &mut |a, b| {
        comparison_count += 1;
        interruptible::poll_at(comparison_count).map(|()| a < b)
    })
}

/// A stable sort with a fallible comparison.
fn merge_sort<T: Copy>(
    items: &mut [T],
    is_less: &mut impl FnMut(T, T) -> Completion<bool>,
) -> Completion<()> {
    let mut end = sort_first_run(items, is_less)?;
    if end == items.len() {
        return Ok(());
    }
    let mut bounds = vec![0, end];
    while end < items.len() {
        end += sort_first_run(&mut items[end..], is_less)?;
        bounds.push(end);
    }
    merge_runs(items, &bounds, &mut Vec::new(), is_less)
}

/// Sorts a prefix of `items` and returns its length.
fn sort_first_run<T: Copy>(
    items: &mut [T],
    is_less: &mut impl FnMut(T, T) -> Completion<bool>,
) -> Completion<usize> {
    let [first, second, ..] = *items else { return Ok(items.len()) };
    let is_descending = is_less(second, first)?;
    let mut run_length = 2;
    while run_length < items.len() && is_less(items[run_length], items[run_length - 1])? == is_descending {
        run_length += 1;
    }
    if is_descending {
        items[..run_length].reverse();
    }
    let min_length = if items.len() < 2 * MIN_RUN_LENGTH { items.len() } else { MIN_RUN_LENGTH };
    for next in run_length..min_length {
        let (item, mut low, mut high) = (items[next], 0, next);
        while low < high {
            let middle = low.midpoint(high);
            if is_less(item, items[middle])? { high = middle } else { low = middle + 1 }
        }
        items.copy_within(low..next, low + 1);
        items[low] = item;
    }
    Ok(run_length.max(min_length))
}

/// Merges the runs between `bounds`. Splitting them near the middle item keeps the merges balanced.
fn merge_runs<T: Copy, E: From<Interrupted>>(
    items: &mut [T],
    bounds: &[usize],
    scratch: &mut Vec<T>,
    is_less: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    let [start, ref inner @ .., _, end] = *bounds else { return Ok(()) };
    let split = 1 + inner.partition_point(|&bound| bound < start.midpoint(end));
    merge_runs(items, &bounds[..=split], scratch, is_less)?;
    merge_runs(items, &bounds[split..], scratch, is_less)?;
    merge_halves(&mut items[start..end], bounds[split] - start, scratch, is_less)
}

/// Merges `items[..middle]` and `items[middle..]`. On error, `items` is a permutation of the input.
fn merge_halves<T: Copy, E: From<Interrupted>>(
    items: &mut [T],
    middle: usize,
    scratch: &mut Vec<T>,
    is_less: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    if !is_less(items[middle], items[middle - 1])? {
        return Ok(());
    }
    scratch.clear();
    interruptible::extend_vec(scratch, &items[..middle])?;
    let (mut left, mut right, mut next) = (0, middle, 0);
    while left < middle && right < items.len() {
        let takes_right = is_less(items[right], scratch[left])
            .inspect_err(|_| items[next..right].copy_from_slice(&scratch[left..]))?;
        items[next] = if takes_right { items[right] } else { scratch[left] };
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
        next += 1;
    }
    items[next..right].copy_from_slice(&scratch[left..]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interruptible::tests::with_interrupt;

    #[test]
    fn sort_integers_matches_the_standard_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for (len, distinct_count) in [(0, 1), (65_537, u32::MAX), (131_072, 1), (400_007, 3)] {
            let mut expected = Vec::from_iter((0..len).map(|_| random.u32(..distinct_count)));
            let mut actual = expected.clone();
            expected.sort_unstable();
            sort_integers(&mut actual).unwrap();
            assert!(actual == expected, "{len}");
        }
    }

    #[test]
    fn interrupted_merge_preserves_all_items() {
        let mut items = [1, 3, 5, 7, 0, 2, 4, 6];
        let result = with_interrupt(|interrupt| {
            merge_halves(&mut items, 4, &mut Vec::new(), &mut |a, b| {
                if a == 4 {
                    interrupt();
                }
                interruptible::poll().map(|()| a < b)
            })
        });
        assert!(result.is_err());
        assert_eq!(items, [0, 1, 2, 3, 5, 7, 4, 6]);
    }
}
