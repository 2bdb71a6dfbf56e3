//! `Object` and its functions. #sec-object-objects

mod prototype;

pub use prototype::{PROTOTYPE, to_string};

use super::array_iterator::IterationKind;
use super::entries::{add_entries_from_iterable, group_by};
use super::prelude::*;
use super::proxy;
use crate::object::IntegrityLevel::{self, Frozen, Sealed};

pub static OBJECT: Builtin = Builtin::constructor("Object", 1, construct, Some(&PROTOTYPE)).members(&[
    method("assign", 2, assign),
    method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
    method("getOwnPropertyNames", 1, |vm, _, args| list_keys(vm, args.get(0), |key| !key.is_symbol())),
    method("getOwnPropertySymbols", 1, |vm, _, args| list_keys(vm, args.get(0), Key::is_symbol)),
    method("hasOwn", 2, has_own),
    method("is", 2, |vm, _, args| Ok(vm.same_value(args.get(0), args.get(1))?.into())),
    method("preventExtensions", 1, prevent_extensions),
    method("seal", 1, |vm, _, args| set_integrity_level(vm, args.get(0), Sealed)),
    method("create", 2, create),
    method("defineProperties", 2, define_properties),
    method("defineProperty", 3, define_property),
    method("freeze", 1, |vm, _, args| set_integrity_level(vm, args.get(0), Frozen)),
    method("getPrototypeOf", 1, |vm, _, args| get_prototype_of(vm, args.get(0))),
    method("setPrototypeOf", 2, set_prototype_of),
    method("isExtensible", 1, is_extensible),
    method("isFrozen", 1, |vm, _, args| test_integrity_level(vm, args.get(0), Frozen)),
    method("isSealed", 1, |vm, _, args| test_integrity_level(vm, args.get(0), Sealed)),
    method("keys", 1, keys),
    method("entries", 1, |vm, _, args| list_properties(vm, args.get(0), IterationKind::Entries)),
    method("fromEntries", 1, from_entries),
    method("values", 1, |vm, _, args| list_properties(vm, args.get(0), IterationKind::Values)),
    method("groupBy", 2, group_into_object),
]);

/// #sec-object-value
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    let object = if !new_target.is_undefined() && new_target != args.callee().into() {
        let prototype = vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?;
        vm.new_object_with_prototype(Some(prototype))
    } else if args.get(0).is_nullish() {
        vm.new_object()
    } else {
        vm.to_object(args.get(0))?
    };
    Ok(object.into())
}

/// Throws a TypeError naming `function_name` if `value` is not an object.
#[inline]
pub fn require_object(vm: &mut Vm, value: Value, function_name: &str) -> Completion<Object> {
    value.as_object().ok_or_else(|| vm.throw_type_error(format!("{function_name} called on non-object")))
}

#[inline]
pub fn require_prototype(vm: &mut Vm, value: Value) -> Completion<Option<Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    Err(vm
        .throw_type_error_about(value, |it| format!("Object prototype may only be an Object or null: {it}")))
}

/// Converts `keys`, which must be rooted, to an array of strings and symbols.
pub fn create_key_array(vm: &mut Vm, keys: &[Key]) -> Completion<Value> {
    let array = vm.new_array(&[]);
    vm.reserve_elements(array, keys.len())?;
    vm.for_each(keys, |vm, &key| {
        let name = vm.key_to_value(key);
        vm.array_push(array, name)?;
        Ok(())
    })?;
    Ok(array.into())
}

/// Returns the descriptor object for the own property `key`, or `undefined` if it is absent.
pub fn get_descriptor_object(vm: &mut Vm, object: Object, key: Key) -> Completion<Value> {
    let property = vm.get_own_property(object, key)?;
    Ok(property.map_or(Value::UNDEFINED, |it| vm.descriptor_to_object(&it.into()).into()))
}

/// #sec-object.assign
fn assign(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let target = vm.to_object(args.get(0))?;
    vm.for_each(args.from(1).iter().filter(|it| !it.is_nullish()), |vm, &source| {
        let source = vm.to_object(source)?;
        vm.for_each_enumerable(source, |_| true, |vm, key, value| vm.set(target, key, value))
    })?;
    Ok(target.into())
}

/// #sec-object.create
fn create(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let prototype = require_prototype(vm, args.get(0))?;
    let object = vm.new_object_with_prototype(prototype);
    args.get(1).defined().map_or(Ok(object.into()), |it| object_define_properties(vm, object, it))
}

/// #sec-object.defineproperties
fn define_properties(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let object = require_object(vm, args.get(0), "Object.defineProperties")?;
    object_define_properties(vm, object, args.get(1))
}

/// #sec-objectdefineproperties
fn object_define_properties(vm: &mut Vm, object: Object, properties: Value) -> Completion<Value> {
    let properties = vm.to_object(properties)?;
    let mut descriptors = Vec::new();
    // No handle scope per iteration: the values in `descriptors` must stay rooted.
    for key in vm.own_keys(properties)? {
        vm.poll()?;
        if vm.get_own_property(properties, key)?.is_some_and(Property::is_enumerable) {
            let descriptor = vm.get(properties, key)?;
            descriptors.push((key, vm.to_property_descriptor(descriptor)?));
        }
    }
    vm.for_each(descriptors, |vm, (key, descriptor)| vm.define_property_or_throw(object, key, &descriptor))?;
    Ok(object.into())
}

/// #sec-object.defineproperty
fn define_property(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let object = require_object(vm, args.get(0), "Object.defineProperty")?;
    let key = vm.to_property_key(args.get(1))?;
    let descriptor = vm.to_property_descriptor(args.get(2))?;
    vm.define_property_or_throw(object, key, &descriptor)?;
    Ok(object.into())
}

/// #sec-object.keys
fn keys(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let object = vm.to_object(args.get(0))?;
    if let Some(cache) = vm.get_enumeration_cache(object) {
        return Ok(vm.new_array(&cache.enumerable_names).into());
    }
    let keys = vm.get_enumerable_own_keys(object)?;
    create_key_array(vm, &keys)
}

/// #sec-object.values, #sec-object.entries
fn list_properties(vm: &mut Vm, value: Value, kind: IterationKind) -> Completion<Value> {
    let (object, list) = (vm.to_object(value)?, vm.new_array(&[]));
    vm.reserve_elements(list, object.shape().slot_count())?;
    vm.for_each_enumerable(
        object,
        |key| !key.is_symbol(),
        |vm, key, value| {
            let name = if kind == IterationKind::Values { Value::UNDEFINED } else { vm.key_to_value(key) };
            let item = kind.select_result(vm, name, value);
            vm.array_push(list, item)?;
            Ok(())
        },
    )?;
    Ok(list.into())
}

/// #sec-getownpropertykeys
fn list_keys(vm: &mut Vm, value: Value, predicate: fn(Key) -> bool) -> Completion<Value> {
    let object = vm.to_object(value)?;
    let mut keys = vm.own_keys(object)?;
    keys.retain(|&key| predicate(key));
    create_key_array(vm, &keys)
}

/// #sec-object.fromentries
fn from_entries(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let object = vm.new_object();
    add_entries_from_iterable(vm, args.get(0), |vm, key, value| {
        let key = vm.to_property_key(key)?;
        vm.put_keyed(object, key, value)?;
        Ok(())
    })?;
    Ok(object.into())
}

/// #sec-object.groupby
fn group_into_object(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let groups = vm.new_object_with_prototype(None);
    group_by(vm, args, |vm, key| {
        let key = vm.to_property_key(key)?;
        if let Some(group) = vm.get(groups, key)?.as_object() {
            return Ok(group);
        }
        let group = vm.new_array(&[]);
        vm.put_keyed(groups, key, group)?;
        Ok(group)
    })?;
    Ok(groups.into())
}

/// #sec-object.getownpropertydescriptor
fn get_own_property_descriptor(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (object, key) = (vm.to_object(args.get(0))?, vm.to_property_key(args.get(1))?);
    get_descriptor_object(vm, object, key)
}

/// #sec-object.getownpropertydescriptors
fn get_own_property_descriptors(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (object, descriptors) = (vm.to_object(args.get(0))?, vm.new_object());
    let keys = vm.own_keys(object)?;
    vm.for_each(keys, |vm, key| {
        if let Some(descriptor) = get_descriptor_object(vm, object, key)?.defined() {
            vm.put_keyed(descriptors, key, descriptor)?;
        }
        Ok(())
    })?;
    Ok(descriptors.into())
}

/// #sec-object.hasown
fn has_own(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (object, key) = (vm.to_object(args.get(0))?, vm.to_property_key(args.get(1))?);
    Ok(vm.has_own_property(object, key)?.into())
}

/// #sec-object.getprototypeof
fn get_prototype_of(vm: &mut Vm, value: Value) -> Completion<Value> {
    let object = vm.to_object(value)?;
    Ok(vm.get_prototype_of(object)?.into())
}

/// #sec-object.setprototypeof
fn set_prototype_of(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    if args.get(0).is_nullish() {
        return Err(vm.throw_type_error("Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = require_prototype(vm, args.get(1))?;
    if let Some(object) = args.get(0).as_object() {
        set_prototype_or_throw(vm, object, prototype)?;
    }
    Ok(args.get(0))
}

fn set_prototype_or_throw(vm: &mut Vm, object: Object, prototype: Option<Object>) -> Completion<()> {
    if vm.set_prototype_of(object, prototype)? {
        return Ok(());
    }
    Err(if proxy::is_proxy(object) {
        vm.throw_type_error("'setPrototypeOf' on proxy: trap returned falsish")
    } else if !vm.is_extensible(object)? {
        vm.throw_type_error_about(object.into(), |it| format!("{it} is not extensible"))
    } else if object.has_immutable_prototype() {
        vm.throw_type_error("Immutable prototype object 'Object.prototype' cannot have their prototype set")
    } else {
        vm.throw_type_error("Cyclic __proto__ value")
    })
}

/// #sec-object.isextensible
fn is_extensible(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    Ok(args.get(0).as_object().map_or(Ok(false), |it| vm.is_extensible(it))?.into())
}

/// #sec-object.preventextensions
fn prevent_extensions(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    match args.get(0).as_object() {
        Some(object) if !vm.prevent_extensions(object)? => {
            Err(vm.throw_type_error("Cannot prevent extensions"))
        }
        _ => Ok(args.get(0)),
    }
}

/// #sec-object.freeze, #sec-object.seal
fn set_integrity_level(vm: &mut Vm, value: Value, level: IntegrityLevel) -> Completion<Value> {
    match value.as_object() {
        Some(object) if !vm.set_integrity_level(object, level)? => {
            Err(vm.throw_type_error(if level == Frozen { "Cannot freeze" } else { "Cannot seal" }))
        }
        _ => Ok(value),
    }
}

/// #sec-testintegritylevel
fn test_integrity_level(vm: &mut Vm, value: Value, level: IntegrityLevel) -> Completion<Value> {
    let Some(object) = value.as_object() else { return Ok(Value::TRUE) };
    if vm.is_extensible(object)? {
        return Ok(Value::FALSE);
    }
    let forbidden = Attributes::CONFIGURABLE.with(Attributes::WRITABLE, level == Frozen);
    let keys = vm.own_keys(object)?;
    let violation = vm.find_map(keys, |vm, key| {
        Ok(vm.get_own_property(object, key)?.filter(|it| it.attributes.has(forbidden)).map(drop))
    })?;
    Ok(violation.is_none().into())
}
