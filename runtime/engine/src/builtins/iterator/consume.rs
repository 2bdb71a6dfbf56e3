//! The `Iterator.prototype` methods that consume the receiver and return one result.

use super::{invoke_callback, require_number, to_count, validate_call, validate_call_with_callback};
use crate::builtins::prelude::*;
use crate::value::number::is_integral;
use crate::vm::IteratorRecord;

/// #sec-iterator.prototype.reduce
pub fn reduce(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (source, reducer) = validate_call_with_callback(vm, this, args)?;
    let accumulator = vm.allocate_gc(Field::new(args.from(1).first().copied()));
    find_value(vm, source, |vm, value, index| {
        accumulator.set(
            accumulator,
            Some(match accumulator.get() {
                Some(previous) => invoke_callback(vm, source, reducer, &[previous, value, index.into()])?,
                None => value,
            }),
        );
        Ok(false)
    })?;
    vm.root_value(accumulator.get())
        .ok_or_else(|| vm.throw_type_error("Reduce of a done iterator with no initial value"))
}

/// #sec-iterator.prototype.toarray
pub fn to_array(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let ((source, ()), array) = (validate_call(vm, this, |_| Ok(()))?, vm.new_array(&[]));
    find_value(vm, source, |vm, value, _| {
        vm.array_push(array, value)?;
        Ok(false)
    })?;
    Ok(array.into())
}

/// #sec-iterator.prototype.foreach
pub fn for_each(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    find_value_with_callback(vm, this, args, None).map(|_| Value::UNDEFINED)
}

/// #sec-iterator.prototype.some
pub fn some(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    Ok(find_value_with_callback(vm, this, args, Some(true))?.is_some().into())
}

/// #sec-iterator.prototype.every
pub fn every(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    Ok(find_value_with_callback(vm, this, args, Some(false))?.is_none().into())
}

/// #sec-iterator.prototype.find
pub fn find(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    Ok(find_value_with_callback(vm, this, args, Some(true))?.unwrap_or_default())
}

/// #sec-iterator.prototype.includes
pub fn includes(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (source, skip_count) = validate_call(vm, this, |vm| {
        let skip_count = args.get(1).defined().unwrap_or(Value::int(0));
        let skip_count = require_number(vm, skip_count, |it| it.is_infinite() || is_integral(it))?;
        to_count(vm, skip_count)
    })?;
    let found = find_value(vm, source, |vm, value, index| {
        Ok(index >= skip_count && vm.same_value_zero(value, args.get(0))?)
    })?;
    Ok(found.is_some().into())
}

/// Returns the first value for which the callback's result converts to `exit_on`.
fn find_value_with_callback(
    vm: &mut Vm,
    this: Value,
    args: Args,
    exit_on: Option<bool>,
) -> Completion<Option<Value>> {
    let (source, callback) = validate_call_with_callback(vm, this, args)?;
    find_value(vm, source, |vm, value, index| {
        Ok(Some(invoke_callback(vm, source, callback, &[value, index.into()])?.to_boolean()) == exit_on)
    })
}

/// Returns the first value that satisfies `predicate`, and closes `source` if there is one.
fn find_value(
    vm: &mut Vm,
    source: IteratorRecord,
    predicate: impl Fn(&mut Vm, Value, u64) -> Completion<bool>,
) -> Completion<Option<Value>> {
    let found = vm.find_map(0.., |vm, index| {
        let Some(value) = vm.iterator_step_value(source)? else { return Ok(Some(None)) };
        predicate(vm, value, index)?
            .then(|| vm.iterator_close(source.iterator).map(|()| Some(value)))
            .transpose()
    })?;
    Ok(found.flatten())
}
