//! Operations on iterables that `Object`, `Map` and `WeakMap` share.

use super::prelude::*;

/// #sec-add-entries-from-iterable
pub fn add_entries_from_iterable(
    vm: &mut Vm,
    iterable: Value,
    mut add_entry: impl FnMut(&mut Vm, Value, Value) -> Completion<()>,
) -> Completion<()> {
    vm.for_of(iterable, |vm, entry| {
        let entry = entry.as_object().ok_or_else(|| {
            vm.throw_type_error_about(entry, |it| format!("Iterator value {it} is not an entry object"))
        })?;
        let (key, value) = (vm.get(entry, 0u32)?, vm.get(entry, 1u32)?);
        add_entry(vm, key, value)
    })
}

/// `get_group` returns the array for a key returned by the callback, creating it if needed. #sec-groupby
pub fn group_by(
    vm: &mut Vm,
    args: Args,
    mut get_group: impl FnMut(&mut Vm, Value) -> Completion<Object>,
) -> Completion<()> {
    let callback = vm.require_callable(args.get(1))?;
    let mut index = 0u64;
    vm.for_of(args.get(0), |vm, item| {
        let key = vm.call(callback, Value::UNDEFINED, &[item, index.into()])?;
        index += 1;
        let group = get_group(vm, key)?;
        vm.array_push(group, item)?;
        Ok(())
    })
}
