//! `Function`. #sec-function-objects

use super::prelude::*;
use crate::bytecode::FunctionKind;
use crate::object::{Accessor, Closure};
use crate::value::{Units, number};

pub static FUNCTION: Builtin = Builtin::constructor(
    "Function",
    1,
    |vm, new_target, args| vm.create_dynamic_function(FunctionKind::Plain, new_target, &args),
    Some(&PROTOTYPE),
);

pub static PROTOTYPE: Builtin = Builtin::prototype(&FUNCTION)
    .members(&[
        method("apply", 2, apply),
        method("bind", 1, bind),
        method("call", 1, call),
        method("toString", 0, to_string),
        method("[Symbol.hasInstance]", 1, has_instance).builtin_id(BuiltinId::HasInstance).fixed(),
    ])
    .then(restrict_caller_and_arguments);

/// #sec-%throwtypeerror%
pub static THROW_TYPE_ERROR: Builtin = Builtin::function("", 0, throw_type_error).then(|vm, function| {
    vm.ordinary_prevent_extensions(function);
    vm.ordinary_restrict_properties(function, crate::object::IntegrityLevel::Frozen);
});

fn throw_type_error(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    // As in Node, assigning `caller` or `arguments` of a sloppy function does nothing.
    // Reads of these properties are handled by `Vm::enter_read_with_key`.
    if args.len() == 1 && this.data::<Closure>().is_some_and(|it| it.code.bytecode.has_legacy_properties()) {
        return Ok(Value::UNDEFINED);
    }
    Err(vm.throw_type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the arguments objects for calls to them",
    ))
}

/// #sec-addrestrictedfunctionproperties
fn restrict_caller_and_arguments(vm: &mut Vm, prototype: Object) {
    let realm = prototype.data::<crate::object::Native>().expect("Function.prototype is a function").realm;
    let thrower = Some(vm.get_realm_intrinsic(realm, &THROW_TYPE_ERROR));
    let property =
        Property::new_accessor(vm, Accessor { getter: thrower, setter: thrower }, Attributes::CONFIGURABLE);
    for name in ["arguments", "caller"] {
        let key = vm.key(name);
        vm.put_slot(prototype, key, property);
    }
}

/// #sec-function.prototype.apply
fn apply(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let function = vm.require_callable(this)?;
    if args.get(1).is_nullish() {
        vm.enter_call(function, args.get(0), &[])
    } else {
        vm.enter_with_list(function, args.get(0), args.get(1))
    }
}

/// #sec-function.prototype.call
fn call(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let function = vm.require_callable(this)?;
    vm.enter_call(function, args.get(0), args.from(1))
}

/// #sec-function.prototype.bind
fn bind(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let target =
        this.as_callable().ok_or_else(|| vm.throw_type_error("Bind must be called on a function"))?;
    let bound = vm.new_bound_function(target, args.get(0), args.from(1))?;
    let length = if vm.has_own_property(target, Name::Length)? {
        vm.get(target, Name::Length)?.as_number()
    } else {
        None
    };
    let length = (number::to_integer(length.unwrap_or(0.0)) - args.from(1).len() as f64).max(0.0);
    let name = vm.get(target, Name::Name)?.as_string().unwrap_or(vm.get_empty_string().into());
    let prefix = vm.new_string("bound ");
    let name = vm.concat(prefix, name)?;
    vm.put_length_and_name(bound, length.into(), name.into());
    Ok(bound.into())
}

/// #sec-function.prototype.tostring
fn to_string(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let function = this.as_callable().ok_or_else(|| {
        vm.throw_type_error("Function.prototype.toString requires that 'this' be a Function")
    })?;
    let source_text = vm.get_function_source(function);
    if let Some(closure) = function.data::<Closure>()
        && let bytecode = &closure.code.bytecode
        && bytecode.source.has_lone_surrogates()
    {
        return Ok(vm
            .new_long_string(Units::Wide(&bytecode.source.restore_utf16(&source_text, bytecode.span)))?
            .into());
    }
    Ok(vm.new_long_string_from_utf8(&source_text)?.into())
}

/// #sec-function.prototype-%symbol.hasinstance%
fn has_instance(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    Ok(vm.ordinary_has_instance(this, args.get(0))?.into())
}
