//! `Iterator`, and the prototype that all built-in iterators share. #sec-iterator-objects

mod adapt;
mod combine;
mod consume;
mod helper;

use super::prelude::*;
use crate::value::number::MAX_SAFE_INTEGER;
use crate::vm::IteratorRecord;

pub static ITERATOR: Builtin = Builtin::constructor("Iterator", 0, construct, Some(&PROTOTYPE)).members(&[
    method("from", 1, from),
    method("concat", 0, combine::concat),
    method("zip", 1, combine::zip),
    method("zipKeyed", 1, combine::zip_keyed),
]);

pub static PROTOTYPE: Builtin = Builtin::object().members(&[
    getter("get constructor", |vm, _, _| Ok(vm.get_intrinsic(&ITERATOR).into()))
        .setter("set constructor", |vm, this, args| {
            set_own_property(vm, this, Name::Constructor, args.get(0))
        }),
    method("reduce", 1, consume::reduce),
    method("toArray", 0, consume::to_array),
    method("forEach", 1, consume::for_each),
    method("some", 1, consume::some),
    method("every", 1, consume::every),
    method("find", 1, consume::find),
    method("includes", 1, consume::includes),
    method("map", 1, adapt::map),
    method("filter", 1, adapt::filter),
    method("take", 1, adapt::take),
    method("drop", 1, adapt::drop),
    method("flatMap", 1, adapt::flat_map),
    method("chunks", 1, adapt::chunks),
    method("windows", 1, adapt::windows),
    method("[Symbol.iterator]", 0, |_, this, _| Ok(this)).builtin_id(BuiltinId::IteratorItself),
    getter("get [Symbol.toStringTag]", |vm, _, _| Ok(vm.new_string("Iterator").into()))
        .setter("set [Symbol.toStringTag]", |vm, this, args| {
            set_own_property(vm, this, Name::SymbolToStringTag, args.get(0))
        }),
    method("[Symbol.dispose]", 0, |vm, this, _| call_return_method(vm, this).map(|_| Value::UNDEFINED)),
]);

/// #sec-%wrapforvaliditeratorprototype%-object
static WRAPPER_PROTOTYPE: Builtin = Builtin::object()
    .inherits(&PROTOTYPE)
    .members(&[method("return", 0, forward_return), method("next", 0, forward_next)]);

/// #sec-iterator
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    if vm.require_new(new_target, "Iterator")? == args.callee() {
        return Err(vm.throw_type_error("Abstract class Iterator not directly constructable"));
    }
    let prototype = vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?;
    Ok(vm.new_object_with_prototype(Some(prototype)).into())
}

/// #sec-SetterThatIgnoresPrototypeProperties
fn set_own_property(vm: &mut Vm, this: Value, name: Name, value: Value) -> Completion<Value> {
    let (object, key) = (require_iterator_receiver(vm, this)?, vm.name(name));
    if object == vm.get_intrinsic(&PROTOTYPE) {
        return Err(
            vm.throw_type_error(format!("Cannot assign to read only property '{key}' of Iterator.prototype"))
        );
    }
    if vm.has_own_property(object, key)? {
        vm.set(object, key, value)?;
    } else {
        vm.create_data_property(object, key, value)?;
    }
    Ok(Value::UNDEFINED)
}

/// The result of `Iterator.from` for an iterator that does not inherit from `Iterator.prototype`.
struct IteratorWrapper(IteratorRecord);

mark_fields!(IteratorWrapper: 0);

impl ObjectData for IteratorWrapper {}

/// #sec-iterator.from
fn from(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let source = args.get(0);
    let record = match source.is_string() {
        true => get_iterator_or_direct(vm, source)?,
        false => get_iterator_flattenable(vm, source, "Iterator.from")?,
    };
    let (iterator_prototype, prototype) =
        (vm.get_intrinsic(&PROTOTYPE), vm.get_intrinsic(&WRAPPER_PROTOTYPE));
    if vm.inherits_from(record.iterator, iterator_prototype)? {
        return Ok(record.iterator.into());
    }
    Ok(vm.new_instance(prototype, IteratorWrapper(record)).into())
}

/// #sec-%wrapforvaliditeratorprototype%.next
fn forward_next(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let record = vm.require_this::<IteratorWrapper>(this, "Iterator")?.0;
    let next = vm.require_callable(record.next)?;
    vm.call(next, record.iterator.into(), &[])
}

/// #sec-%wrapforvaliditeratorprototype%.return
fn forward_return(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let record = vm.require_this::<IteratorWrapper>(this, "Iterator")?.0;
    let result = call_return_method(vm, record.iterator.into())?;
    Ok(result.unwrap_or_else(|| vm.new_iterator_result(Value::UNDEFINED, true).into()))
}

/// Calls the `return` method of `iterator`. Returns `None` if it has none.
fn call_return_method(vm: &mut Vm, iterator: Value) -> Completion<Option<Value>> {
    vm.get_method(iterator, Name::Return)?.map(|method| vm.call(method, iterator, &[])).transpose()
}

/// Rejects primitives. #sec-getiteratorflattenable
fn get_iterator_flattenable(vm: &mut Vm, source: Value, function_name: &str) -> Completion<IteratorRecord> {
    require_object(vm, source, function_name)?;
    get_iterator_or_direct(vm, source)
}

fn get_iterator_or_direct(vm: &mut Vm, source: Value) -> Completion<IteratorRecord> {
    match (vm.get_method(source, Name::SymbolIterator)?, source.as_object()) {
        (Some(method), _) => vm.get_iterator_from_method(source, method),
        (None, Some(iterator)) => vm.get_iterator_direct(iterator),
        (None, None) => Err(vm.throw_not_iterable(source, "iterable")),
    }
}

fn require_object(vm: &mut Vm, value: Value, function_name: &str) -> Completion<Object> {
    value.as_object().ok_or_else(|| vm.throw_type_error(format!("{function_name} called on non-object")))
}

fn require_iterator_receiver(vm: &mut Vm, this: Value) -> Completion<Object> {
    this.as_object().ok_or_else(|| vm.throw_incompatible_receiver(this, "Iterator"))
}

/// Validates `this` and the arguments. If `check_arguments` throws, closes `this` without reading `next`.
fn validate_call<T>(
    vm: &mut Vm,
    this: Value,
    check_arguments: impl FnOnce(&mut Vm) -> Completion<T>,
) -> Completion<(IteratorRecord, T)> {
    let iterator = require_iterator_receiver(vm, this)?;
    let checked = check_arguments(vm);
    let checked = vm.close_if_thrown(iterator, checked)?;
    Ok((vm.get_iterator_direct(iterator)?, checked))
}

fn validate_call_with_callback(vm: &mut Vm, this: Value, args: Args) -> Completion<(IteratorRecord, Object)> {
    validate_call(vm, this, |vm| vm.require_callable(args.get(0)))
}

/// Calls `callback`, and closes `source` if it throws.
#[inline]
fn invoke_callback(
    vm: &mut Vm,
    source: IteratorRecord,
    callback: Object,
    arguments: &[Value],
) -> Completion<Value> {
    let result = vm.call(callback, Value::UNDEFINED, arguments);
    vm.close_if_thrown(source.iterator, result)
}

/// Converts `number` to a count of values to take or skip. Infinity becomes `u64::MAX`.
fn to_count(vm: &mut Vm, number: f64) -> Completion<u64> {
    let requirement = match number {
        f64::INFINITY => return Ok(u64::MAX),
        _ if number > MAX_SAFE_INTEGER as f64 => "must be a safe integer",
        _ if number > -1.0 => return Ok(number as u64),
        _ => "must be positive",
    };
    let number_string = vm.number_to_string(number);
    Err(vm.throw_range_error(format!("{number_string} {requirement}")))
}

/// Requires `value` to be a number that satisfies `is_integer`, without type conversion.
fn require_number(vm: &mut Vm, value: Value, is_integer: fn(f64) -> bool) -> Completion<f64> {
    let number = value.as_number().filter(|&it| is_integer(it));
    number.ok_or_else(|| vm.throw_type_error_about(value, |it| format!("{it} is not an integer")))
}

/// Returns the index of `option` in `choices`, without type conversion. `undefined` gives 0.
fn get_option_index(vm: &mut Vm, option: Value, choices: &[&str]) -> Completion<usize> {
    let string = option.as_string().map(|it| vm.flatten(it)).transpose()?;
    let matches = |choice: &&str| option.is_undefined() || string.is_some_and(|it| it.units() == *choice);
    let index = choices.iter().position(matches);
    index.ok_or_else(|| vm.throw_type_error_about(option, |it| format!("{it} is not one of {choices:?}")))
}
