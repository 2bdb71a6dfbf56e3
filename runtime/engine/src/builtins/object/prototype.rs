//! `Object.prototype`. #sec-properties-of-the-object-prototype-object

use super::{OBJECT, get_prototype_of, set_prototype_or_throw};
use crate::builtins::date::Date;
use crate::builtins::error::ErrorData;
use crate::builtins::prelude::*;
use crate::builtins::regexp::RegExp;
use crate::object::{Accessor, unwrap_primitive};

pub static PROTOTYPE: Builtin = Builtin::prototype(&OBJECT).members(&[
    method("__defineGetter__", 2, |vm, this, args| define_accessor(vm, this, args, AccessorKind::Getter)),
    method("__defineSetter__", 2, |vm, this, args| define_accessor(vm, this, args, AccessorKind::Setter)),
    method("hasOwnProperty", 1, |vm, this, args| Ok(get_own_property(vm, this, args)?.is_some().into())),
    method("__lookupGetter__", 1, |vm, this, args| look_up_accessor(vm, this, args, |it| it.getter)),
    method("__lookupSetter__", 1, |vm, this, args| look_up_accessor(vm, this, args, |it| it.setter)),
    method("isPrototypeOf", 1, is_prototype_of),
    method("propertyIsEnumerable", 1, |vm, this, args| {
        Ok(get_own_property(vm, this, args)?.is_some_and(Property::is_enumerable).into())
    }),
    method("toString", 0, to_string),
    method("valueOf", 0, |vm, this, _| Ok(vm.to_object(this)?.into())),
    getter("get __proto__", |vm, this, _| get_prototype_of(vm, this)).setter("set __proto__", set_proto),
    method("toLocaleString", 0, |vm, this, _| vm.invoke(this, Name::ToString, &[])),
]);

/// #sec-object.prototype.hasownproperty, #sec-object.prototype.propertyisenumerable
#[inline]
fn get_own_property(vm: &mut Vm, this: Value, args: Args) -> Completion<Option<Property>> {
    let (key, object) = (vm.to_property_key(args.get(0))?, vm.to_object(this)?);
    vm.get_own_property(object, key)
}

/// #sec-object.prototype.isprototypeof
fn is_prototype_of(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let Some(descendant) = args.get(0).as_object() else { return Ok(Value::FALSE) };
    let ancestor = vm.to_object(this)?;
    Ok(vm.inherits_from(descendant, ancestor)?.into())
}

/// #sec-object.prototype.tostring
pub fn to_string(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let builtin_tag = get_builtin_tag(vm, this)?;
    if let Some(tag) = get_to_string_tag(vm, this)?.as_string() {
        let mut builder = StringBuilder::with_capacity("[object ]".len() + tag.len());
        builder.push_str("[object ");
        builder.push(vm.flatten(tag)?.units());
        builder.push_str("]");
        return Ok(builder.finish(vm)?.into());
    }
    // Interned because the result is usually compared with a literal, and atoms compare by pointer.
    Ok(vm.intern_units(Units::Latin1(builtin_tag.as_bytes())).into())
}

fn get_builtin_tag(vm: &mut Vm, value: Value) -> Completion<&'static str> {
    Ok(match unwrap_primitive(value).unpack() {
        Unpacked::Undefined => "[object Undefined]",
        Unpacked::Null => "[object Null]",
        Unpacked::Boolean(_) => "[object Boolean]",
        Unpacked::Number(_) => "[object Number]",
        Unpacked::String(_) => "[object String]",
        Unpacked::Symbol(_) | Unpacked::BigInt(_) => "[object Object]",
        Unpacked::Object(object) => match object.kind() {
            Kind::Ordinary => "[object Object]",
            Kind::Arguments | Kind::MappedArguments => "[object Arguments]",
            _ if vm.is_array(value)? => "[object Array]",
            _ if object.is_callable() => "[object Function]",
            _ if object.data::<ErrorData>().is_some() => "[object Error]",
            _ if object.data::<Date>().is_some() => "[object Date]",
            _ if object.data::<RegExp>().is_some() => "[object RegExp]",
            _ => "[object Object]",
        },
    })
}

/// Reads `value[Symbol.toStringTag]`. Boxes a primitive only if a getter or proxy could observe it.
fn get_to_string_tag(vm: &mut Vm, value: Value) -> Completion<Value> {
    if value.is_nullish() {
        return Ok(Value::UNDEFINED);
    }
    let holder = value.as_object().unwrap_or_else(|| vm.get_primitive_prototype(value));
    if let Some(tag) = vm.peek_property(holder, Name::SymbolToStringTag).and_then(Property::value) {
        return Ok(tag);
    }
    let object = vm.to_object(value)?;
    vm.get(object, Name::SymbolToStringTag)
}

/// #sec-set-object.prototype.__proto__
fn set_proto(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    if this.is_nullish() {
        return Err(vm.throw_type_error("set Object.prototype.__proto__ called on null or undefined"));
    }
    let prototype = args.get(0);
    if let Some(object) = this.as_object().filter(|_| prototype.is_object() || prototype.is_null()) {
        set_prototype_or_throw(vm, object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

enum AccessorKind {
    Getter,
    Setter,
}

/// #sec-object.prototype.__defineGetter__, #sec-object.prototype.__defineSetter__
fn define_accessor(vm: &mut Vm, this: Value, args: Args, kind: AccessorKind) -> Completion<Value> {
    let (object, function) = (vm.to_object(this)?, vm.require_callable(args.get(1))?);
    let mut descriptor =
        Descriptor { enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    match kind {
        AccessorKind::Getter => descriptor.get = Some(Some(function)),
        AccessorKind::Setter => descriptor.set = Some(Some(function)),
    }
    let key = vm.to_property_key(args.get(0))?;
    vm.define_property_or_throw(object, key, &descriptor)?;
    Ok(Value::UNDEFINED)
}

/// #sec-object.prototype.__lookupGetter__, #sec-object.prototype.__lookupSetter__
fn look_up_accessor(
    vm: &mut Vm,
    this: Value,
    args: Args,
    select_function: fn(Accessor) -> Option<Object>,
) -> Completion<Value> {
    let (mut next, key) = (Some(vm.to_object(this)?), vm.to_property_key(args.get(0))?);
    let mut proxy_count = 0;
    while let Some(object) = next {
        if let Some(property) = vm.get_own_property(object, key)? {
            return Ok(property.accessor().and_then(select_function).map_or(Value::UNDEFINED, Value::from));
        }
        vm.count_proxy_in_chain(object, &mut proxy_count)?;
        next = vm.get_prototype_of(object)?;
    }
    Ok(Value::UNDEFINED)
}
