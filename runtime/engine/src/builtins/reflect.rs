//! `Reflect`. #sec-reflect-object

use super::object::{create_key_array, get_descriptor_object, require_object, require_prototype};
use super::prelude::*;

pub static REFLECT: Builtin = Builtin::object().members(&[
    method("defineProperty", 3, define_property),
    method("deleteProperty", 2, delete_property),
    method("apply", 3, apply),
    method("construct", 2, construct),
    method("get", 2, get),
    method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    method("getPrototypeOf", 1, get_prototype_of),
    method("has", 2, has),
    method("isExtensible", 1, is_extensible),
    method("ownKeys", 1, own_keys),
    method("preventExtensions", 1, prevent_extensions),
    method("set", 3, set),
    method("setPrototypeOf", 2, set_prototype_of),
    tag("Reflect"),
]);

#[inline]
fn get_target_and_key(vm: &mut Vm, args: Args, function_name: &str) -> Completion<(Object, Key)> {
    Ok((require_object(vm, args.get(0), function_name)?, vm.to_property_key(args.get(1))?))
}

/// Returns `args[index]` if it was passed, even as `undefined`; otherwise the target, `args[0]`.
#[inline]
fn get_argument_or_target(args: Args, index: usize) -> Value {
    args.get(if index < args.len() { index } else { 0 })
}

/// #sec-reflect.apply
fn apply(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let function = vm.require_callable(args.get(0))?;
    vm.enter_with_list(function, args.get(1), args.get(2))
}

/// #sec-reflect.construct
fn construct(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let constructor = vm.require_constructor(args.get(0))?;
    let new_target = vm.require_constructor(get_argument_or_target(args, 2))?;
    let arguments = vm.create_list_from_array_like(args.get(1))?;
    vm.enter_construct(constructor, &arguments, new_target)
}

/// #sec-reflect.defineproperty
fn define_property(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (target, key) = get_target_and_key(vm, args, "Reflect.defineProperty")?;
    let descriptor = vm.to_property_descriptor(args.get(2))?;
    Ok(vm.define_own_property(target, key, &descriptor)?.into())
}

/// #sec-reflect.deleteproperty
fn delete_property(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (target, key) = get_target_and_key(vm, args, "Reflect.deleteProperty")?;
    Ok(vm.try_delete(target, key)?.into())
}

/// #sec-reflect.get
fn get(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (target, key) = get_target_and_key(vm, args, "Reflect.get")?;
    vm.enter_get(target, key, get_argument_or_target(args, 2))
}

/// #sec-reflect.getownpropertydescriptor
fn get_own_property_descriptor(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (target, key) = get_target_and_key(vm, args, "Reflect.getOwnPropertyDescriptor")?;
    get_descriptor_object(vm, target, key)
}

/// #sec-reflect.getprototypeof
fn get_prototype_of(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let target = require_object(vm, args.get(0), "Reflect.getPrototypeOf")?;
    Ok(vm.get_prototype_of(target)?.into())
}

/// #sec-reflect.has
fn has(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (target, key) = get_target_and_key(vm, args, "Reflect.has")?;
    Ok(vm.has_property(target, key)?.into())
}

/// #sec-reflect.isextensible
fn is_extensible(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let target = require_object(vm, args.get(0), "Reflect.isExtensible")?;
    Ok(vm.is_extensible(target)?.into())
}

/// #sec-reflect.ownkeys
fn own_keys(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let target = require_object(vm, args.get(0), "Reflect.ownKeys")?;
    let keys = vm.own_keys(target)?;
    create_key_array(vm, &keys)
}

/// #sec-reflect.preventextensions
fn prevent_extensions(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let target = require_object(vm, args.get(0), "Reflect.preventExtensions")?;
    Ok(vm.prevent_extensions(target)?.into())
}

/// #sec-reflect.set
fn set(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (target, key) = get_target_and_key(vm, args, "Reflect.set")?;
    Ok(vm.try_set(target, key, args.get(2), get_argument_or_target(args, 3))?.into())
}

/// #sec-reflect.setprototypeof
fn set_prototype_of(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let target = require_object(vm, args.get(0), "Reflect.setPrototypeOf")?;
    let prototype = require_prototype(vm, args.get(1))?;
    Ok(vm.set_prototype_of(target, prototype)?.into())
}
