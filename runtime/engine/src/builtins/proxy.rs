//! `Proxy`: the traps, and the invariants that their results must satisfy. #sec-proxy-objects

use rustc_hash::FxHashSet;

use super::prelude::*;
use crate::object::{Exotic, flags, is_compatible_descriptor};
use crate::value::IntoKey;
use crate::vm::Throw;

pub static PROXY: Builtin =
    Builtin::constructor("Proxy", 2, construct, None).members(&[method("revocable", 2, revocable)]);

pub struct Proxy {
    /// The target and the handler; `None` once revoked.
    pub target_and_handler: Field<Option<(Object, Object)>>,
}

mark_fields!(Proxy: target_and_handler);

impl ObjectData for Proxy {
    const KIND: Kind = Kind::Proxy;
    const EXOTIC: Option<&'static dyn Exotic> = Some(&ProxyExotic);
}

#[inline]
pub fn is_proxy(object: Object) -> bool {
    matches!(object.kind(), Kind::Proxy | Kind::CallableProxy)
}

/// Returns `None` if `object` is not a proxy. Throws a TypeError naming `operation` if it is revoked.
#[inline]
pub fn get_proxy_target(vm: &mut Vm, object: Object, operation: &str) -> Completion<Option<Object>> {
    is_proxy(object).then(|| Ok(get_target_and_handler(vm, object, operation)?.0)).transpose()
}

/// Roots both objects, because a trap may revoke `proxy`. #sec-validatenonrevokedproxy
#[inline]
fn get_target_and_handler(
    vm: &mut Vm,
    proxy: Object,
    operation: impl std::fmt::Display,
) -> Completion<(Object, Object)> {
    vm.root_value(proxy.data::<Proxy>().and_then(|it| it.target_and_handler.get())).ok_or_else(|| {
        vm.throw_type_error(format!("Cannot perform '{operation}' on a proxy that has been revoked"))
    })
}

/// #sec-proxy-target-handler
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    vm.require_new(new_target, "Proxy")?;
    proxy_create(vm, args)
}

/// #sec-proxycreate
fn proxy_create(vm: &mut Vm, args: Args) -> Completion<Value> {
    let Some((target, handler)) = args.get(0).as_object().zip(args.get(1).as_object()) else {
        return Err(vm.throw_type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let kind = if target.is_callable() { Kind::CallableProxy } else { Kind::Proxy };
    let proxy = vm.new_instance_of_kind(
        kind,
        None,
        Proxy { target_and_handler: Field::new(Some((target, handler))) },
    );
    if target.is_constructor() {
        proxy.object().header().set_flags(flags::CONSTRUCTOR);
    }
    Ok(proxy.into())
}

/// #sec-proxy.revocable
fn revocable(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    fn revoke(_: &mut Vm, _: Value, args: Args) -> Completion<Value> {
        if let Some(proxy) = args.get_capture(0).data::<Proxy>() {
            proxy.target_and_handler.take();
            args.set_capture(0, Value::NULL);
        }
        Ok(Value::UNDEFINED)
    }
    let proxy = proxy_create(vm, args)?;
    let (revoke, result) = (vm.new_function("", 0, revoke, &[proxy]), vm.new_object());
    vm.put_data_property(result, "proxy", proxy, Attributes::ALL);
    vm.put_data_property(result, "revoke", revoke, Attributes::ALL);
    Ok(result.into())
}

/// A method of a proxy's handler.
#[derive(Clone, Copy)]
struct Trap {
    name: Key,
    function: Object,
    handler: Object,
}

/// Returns the target of `proxy`, and the trap `name` if the handler defines it.
#[inline]
fn find_trap(vm: &mut Vm, proxy: Object, name: impl IntoKey) -> Completion<(Object, Option<Trap>)> {
    let name = vm.key(name);
    let (target, handler) = get_target_and_handler(vm, proxy, name)?;
    let function = vm.get_if_present(handler, name)?.filter(|it| !it.is_nullish());
    let function = function.map(|it| vm.require_callable(it)).transpose()?;
    Ok((target, function.map(|function| Trap { name, function, handler })))
}

impl Trap {
    #[inline]
    fn call(self, vm: &mut Vm, arguments: &[Value]) -> Completion<Value> {
        vm.call(self.function, self.handler.into(), arguments)
    }

    #[inline]
    fn call_for_key(self, vm: &mut Vm, target: Object, key: Key) -> Completion<Value> {
        let name = vm.key_to_value(key);
        self.call(vm, &[target.into(), name])
    }

    #[cold]
    fn throw_violation(self, vm: &mut Vm, message: &str) -> Throw {
        vm.throw_type_error(format!("'{}' on proxy: trap {message}", self.name))
    }

    #[cold]
    fn throw_property_violation(self, vm: &mut Vm, trap_result: &str, key: Key, reason: &str) -> Throw {
        self.throw_violation(vm, &format!("returned {trap_result} for property '{key}' {reason}"))
    }

    /// Throws unless the trap may report `key` as absent from, or deleted from, `target`.
    fn check_absence(self, vm: &mut Vm, trap_result: &str, target: Object, key: Key) -> Completion<()> {
        let reason = match vm.get_own_property(target, key)? {
            Some(it) if !it.is_configurable() => "which is non-configurable in the proxy target",
            Some(_) if !vm.is_extensible(target)? => "which exists in the non-extensible proxy target",
            _ => return Ok(()),
        };
        Err(self.throw_property_violation(vm, trap_result, key, reason))
    }

    /// Throws unless the descriptor `reported` is compatible with `actual`, the target's own property.
    fn check_descriptor(
        self,
        vm: &mut Vm,
        key: Key,
        reported: &Descriptor,
        actual: Option<Property>,
        is_extensible: bool,
    ) -> Completion<()> {
        let is_non_configurable = actual.is_some_and(|it| !it.is_configurable());
        let reason = if !is_compatible_descriptor(vm, is_extensible, reported, actual)? {
            "which is incompatible with the proxy target"
        } else if reported.configurable == Some(false) && !is_non_configurable {
            "which is either non-existent or configurable in the proxy target"
        } else if reported.writable == Some(false)
            && is_non_configurable
            && actual.is_some_and(Property::is_writable)
        {
            "which is non-configurable and writable in the proxy target"
        } else {
            return Ok(());
        };
        Err(self.throw_violation(vm, &format!("reported a descriptor for property '{key}' {reason}")))
    }

    /// Throws if `target` is non-extensible and its prototype is not `reported`.
    fn check_prototype(self, vm: &mut Vm, target: Object, reported: Option<Object>) -> Completion<()> {
        if vm.is_extensible(target)? || vm.get_prototype_of(target)? == reported {
            return Ok(());
        }
        Err(self.throw_violation(vm, "reported a prototype other than that of the non-extensible target"))
    }

    /// Validates the `result` of an `ownKeys` trap, and returns its keys as a list and as a set.
    fn read_keys(self, vm: &mut Vm, result: Value) -> Completion<(Vec<Key>, FxHashSet<Key>)> {
        let list = result.as_object().ok_or_else(|| self.throw_violation(vm, "returned a non-object"))?;
        let (mut keys, rooted_keys) = (Vec::new(), vm.new_array(&[]));
        let length = vm.length_of_array_like(list)?;
        vm.for_each(0..length, |vm, index| {
            let name = vm.get(list, index)?;
            if !name.is_string() && name.as_symbol().is_none() {
                return Err(
                    vm.throw_type_error_about(name, |it| format!("{it} is not a valid property name"))
                );
            }
            let key = vm.to_property_key(name)?;
            vm.array_push(rooted_keys, key)?;
            keys.push(key);
            Ok(())
        })?;
        let mut key_set = FxHashSet::with_capacity_and_hasher(keys.len(), Default::default());
        match keys.iter().find(|&&key| !key_set.insert(key)) {
            Some(key) => Err(self.throw_violation(vm, &format!("returned duplicate entries for '{key}'"))),
            None => Ok((keys, key_set)),
        }
    }
}

/// Returns the own property `key` of `target` if it is neither configurable nor writable.
#[inline]
fn get_frozen_property(vm: &mut Vm, target: Object, key: Key) -> Completion<Option<Property>> {
    Ok(vm.get_own_property(target, key)?.filter(|it| !it.is_configurable() && !it.is_writable()))
}

const VALUE_MISMATCH_REASON: &str =
    "which is read-only and non-configurable in the proxy target, with a different value";

struct ProxyExotic;

impl Exotic for ProxyExotic {
    fn intercepts(&self, key: Key) -> bool {
        !key.is_private()
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-getprototypeof
    fn get_prototype_of(&self, vm: &mut Vm, proxy: Object) -> Completion<Option<Object>> {
        let (target, trap) = find_trap(vm, proxy, "getPrototypeOf")?;
        let Some(trap) = trap else { return vm.get_prototype_of(target) };
        let prototype = trap.call(vm, &[target.into()])?;
        if !prototype.is_object() && !prototype.is_null() {
            return Err(trap.throw_violation(vm, "returned neither object nor null"));
        }
        trap.check_prototype(vm, target, prototype.as_object())?;
        Ok(prototype.as_object())
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-setprototypeof-v
    fn set_prototype_of(&self, vm: &mut Vm, proxy: Object, prototype: Option<Object>) -> Completion<bool> {
        let (target, trap) = find_trap(vm, proxy, "setPrototypeOf")?;
        let Some(trap) = trap else { return vm.set_prototype_of(target, prototype) };
        if !trap.call(vm, &[target.into(), prototype.into()])?.to_boolean() {
            return Ok(false);
        }
        trap.check_prototype(vm, target, prototype).map(|()| true)
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-isextensible
    fn is_extensible(&self, vm: &mut Vm, proxy: Object) -> Completion<bool> {
        let (target, trap) = find_trap(vm, proxy, "isExtensible")?;
        let Some(trap) = trap else { return vm.is_extensible(target) };
        let trap_result = trap.call(vm, &[target.into()])?.to_boolean();
        if trap_result != vm.is_extensible(target)? {
            return Err(trap.throw_violation(vm, "result does not reflect extensibility of proxy target"));
        }
        Ok(trap_result)
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-preventextensions
    fn prevent_extensions(&self, vm: &mut Vm, proxy: Object) -> Completion<bool> {
        let (target, trap) = find_trap(vm, proxy, "preventExtensions")?;
        let Some(trap) = trap else { return vm.prevent_extensions(target) };
        let trap_result = trap.call(vm, &[target.into()])?.to_boolean();
        if trap_result && vm.is_extensible(target)? {
            return Err(trap.throw_violation(vm, "returned truish but the proxy target is extensible"));
        }
        Ok(trap_result)
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-getownproperty-p
    fn get_own_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> Completion<Option<Property>> {
        let (target, trap) = find_trap(vm, proxy, Name::GetOwnPropertyDescriptor)?;
        let Some(trap) = trap else { return vm.get_own_property(target, key) };
        let result = trap.call_for_key(vm, target, key)?;
        if result.is_undefined() {
            return trap.check_absence(vm, "undefined", target, key).map(|()| None);
        }
        if !result.is_object() {
            let message = format!("returned neither object nor undefined for property '{key}'");
            return Err(trap.throw_violation(vm, &message));
        }
        let (actual, is_extensible) = (vm.get_own_property(target, key)?, vm.is_extensible(target)?);
        let reported = vm.to_property_descriptor(result)?.apply_to(vm, None);
        trap.check_descriptor(vm, key, &reported.into(), actual, is_extensible)?;
        Ok(Some(reported))
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-defineownproperty-p-desc
    fn define_own_property(
        &self,
        vm: &mut Vm,
        proxy: Object,
        key: Key,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let (target, trap) = find_trap(vm, proxy, Name::DefineProperty)?;
        let Some(trap) = trap else { return vm.define_own_property(target, key, descriptor) };
        let arguments = [target.into(), vm.key_to_value(key), vm.descriptor_to_object(descriptor).into()];
        if !trap.call(vm, &arguments)?.to_boolean() {
            return Ok(false);
        }
        let (actual, is_extensible) = (vm.get_own_property(target, key)?, vm.is_extensible(target)?);
        trap.check_descriptor(vm, key, descriptor, actual, is_extensible).map(|()| true)
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-hasproperty-p
    fn has_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> Completion<bool> {
        let (target, trap) = find_trap(vm, proxy, Name::Has)?;
        let Some(trap) = trap else { return vm.has_property(target, key) };
        if trap.call_for_key(vm, target, key)?.to_boolean() {
            return Ok(true);
        }
        trap.check_absence(vm, "falsish", target, key).map(|()| false)
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-get-p-receiver
    fn get(&self, vm: &mut Vm, proxy: Object, key: Key, receiver: Value) -> Completion<Value> {
        let (target, trap) = find_trap(vm, proxy, Name::Get)?;
        let Some(trap) = trap else { return vm.get_with_receiver(target, key, receiver) };
        let name = vm.key_to_value(key);
        let value = trap.call(vm, &[target.into(), name, receiver])?;
        let Some(actual) = get_frozen_property(vm, target, key)? else { return Ok(value) };
        let reason = if !actual.value().map_or(Ok(true), |it| vm.same_value(it, value))? {
            VALUE_MISMATCH_REASON
        } else if actual.accessor().is_some_and(|it| it.getter.is_none()) && !value.is_undefined() {
            "which is non-configurable in the proxy target, and has no getter"
        } else {
            return Ok(value);
        };
        Err(trap.throw_property_violation(vm, "a value", key, reason))
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-set-p-v-receiver
    fn set(&self, vm: &mut Vm, proxy: Object, key: Key, value: Value, receiver: Value) -> Completion<bool> {
        let (target, trap) = find_trap(vm, proxy, Name::Set)?;
        let Some(trap) = trap else { return vm.try_set(target, key, value, receiver) };
        let name = vm.key_to_value(key);
        if !trap.call(vm, &[target.into(), name, value, receiver])?.to_boolean() {
            return Ok(false);
        }
        let Some(actual) = get_frozen_property(vm, target, key)? else { return Ok(true) };
        let reason = if !actual.value().map_or(Ok(true), |it| vm.same_value(it, value))? {
            VALUE_MISMATCH_REASON
        } else if actual.accessor().is_some_and(|it| it.setter.is_none()) {
            "which is non-configurable in the proxy target, and has no setter"
        } else {
            return Ok(true);
        };
        Err(trap.throw_property_violation(vm, "truish", key, reason))
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-delete-p
    fn delete(&self, vm: &mut Vm, proxy: Object, key: Key) -> Completion<bool> {
        let (target, trap) = find_trap(vm, proxy, "deleteProperty")?;
        let Some(trap) = trap else { return vm.try_delete(target, key) };
        if !trap.call_for_key(vm, target, key)?.to_boolean() {
            return Ok(false);
        }
        trap.check_absence(vm, "truish", target, key).map(|()| true)
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-ownpropertykeys
    fn own_keys(&self, vm: &mut Vm, proxy: Object) -> Completion<Vec<Key>> {
        let (target, trap) = find_trap(vm, proxy, "ownKeys")?;
        let Some(trap) = trap else { return vm.own_keys(target) };
        let result = trap.call(vm, &[target.into()])?;
        let (keys, key_set) = trap.read_keys(vm, result)?;
        let (is_extensible, actual) = (vm.is_extensible(target)?, vm.own_keys(target)?);
        let mut missing_key = None;
        vm.for_each(&actual, |vm, &key| {
            let is_non_configurable =
                vm.get_own_property(target, key)?.is_some_and(|it| !it.is_configurable());
            if (is_non_configurable || !is_extensible) && !key_set.contains(&key) {
                missing_key.get_or_insert(key);
            }
            Ok(())
        })?;
        if let Some(key) = missing_key {
            return Err(trap.throw_violation(vm, &format!("result did not include '{key}'")));
        }
        if !is_extensible && keys.len() > actual.len() {
            return Err(trap.throw_violation(vm, "returned extra keys but proxy target is non-extensible"));
        }
        Ok(keys)
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-call-thisargument-argumentslist
    fn call(&self, vm: &mut Vm, proxy: Object, this: Value, args: Args) -> Completion<Value> {
        let (target, trap) = find_trap(vm, proxy, Name::Apply)?;
        let Some(trap) = trap else { return vm.enter_call(target, this, &args) };
        let arguments = vm.new_array(&args);
        vm.enter_call(trap.function, trap.handler.into(), &[target.into(), this, arguments.into()])
    }

    /// #sec-proxy-object-internal-methods-and-internal-slots-construct-argumentslist-newtarget
    fn construct(&self, vm: &mut Vm, proxy: Object, args: Args, new_target: Object) -> Completion<Object> {
        let (target, trap) = find_trap(vm, proxy, "construct")?;
        let Some(trap) = trap else { return vm.construct(target, &args, new_target) };
        let arguments = vm.new_array(&args);
        let result = trap.call(vm, &[target.into(), arguments.into(), new_target.into()])?;
        result.as_object().ok_or_else(|| trap.throw_violation(vm, "returned a non-object"))
    }
}
