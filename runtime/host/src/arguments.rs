//! Argument validation, with the error messages of Node.

use unsugar_runtime::extension::*;

/// Throws a TypeError that says that the argument `name` "must be `expected`".
pub fn throw_invalid_argument(vm: &mut Vm, name: &str, expected: &str, received: Value) -> Throw {
    vm.throw_type_error_about(received, |it| {
        format!("The \"{name}\" argument must be {expected}. Received {it}")
    })
}

/// The first argument, which may be `undefined` but not absent.
pub fn require_first_argument(vm: &mut Vm, args: Args, name: &str) -> Completion<Value> {
    let first = args.from(0).first().copied();
    first.ok_or_else(|| vm.throw_type_error(format!("The \"{name}\" argument must be specified")))
}

/// Reads the property `name` of an optional `options` argument.
pub fn get_option(vm: &mut Vm, options: Value, name: &str) -> Completion<Value> {
    match options.as_object() {
        Some(options) => vm.get(options, name),
        None if options.is_nullish() => Ok(Value::UNDEFINED),
        None => Err(throw_invalid_argument(vm, "options", "of type object", options)),
    }
}

/// Converts `value` to a string, or returns `default` if it is `undefined`.
pub fn to_string_or(vm: &mut Vm, value: Value, default: &str) -> Completion<Str> {
    match value.defined() {
        Some(value) => vm.to_string(value),
        None => Ok(vm.new_string(default)),
    }
}
