//! `Boolean`. #sec-boolean-objects

use super::prelude::*;
use crate::object::unwrap_primitive;

pub static BOOLEAN: Builtin = Builtin::constructor("Boolean", 1, construct, Some(&PROTOTYPE));

pub static PROTOTYPE: Builtin = Builtin::prototype(&BOOLEAN)
    .wrapping(|_| Value::FALSE)
    .members(&[method("toString", 0, to_string), method("valueOf", 0, value_of)]);

/// #sec-boolean-constructor-boolean-value
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    wrap_if_constructed(vm, new_target, &PROTOTYPE, args.get(0).to_boolean().into())
}

/// Returns `primitive` if `new_target` is undefined, otherwise a wrapper object for it.
pub fn wrap_if_constructed(
    vm: &mut Vm,
    new_target: Value,
    default_prototype: &'static Builtin,
    primitive: Value,
) -> Completion<Value> {
    if new_target.is_undefined() {
        return Ok(primitive);
    }
    let prototype = vm.get_prototype_from_constructor(new_target, default_prototype)?;
    Ok(vm.new_wrapper(primitive, prototype).into())
}

/// #sec-boolean.prototype.tostring
fn to_string(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let value = value_of(vm, this, args)?;
    Ok(vm.to_string(value)?.into())
}

/// #sec-boolean.prototype.valueof
fn value_of(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    unwrap_primitive(this)
        .as_bool()
        .map(Value::from)
        .ok_or_else(|| vm.throw_incompatible_receiver(this, "Boolean"))
}
