//! Objects whose internal methods aren't the ordinary ones.

use super::{Descriptor, Object, Property};
use crate::value::{Key, Value};
use crate::vm::{Args, Completion, Vm};

/// Each default is the ordinary behaviour. The methods that take a key are called only for keys
/// that the object `intercepts`.
pub trait Exotic: Sync {
    /// All other keys are ordinary, and cached as such. Must depend only on the object's kind.
    fn intercepts(&self, key: Key) -> bool;

    fn get_prototype_of(&self, _: &mut Vm, object: Object) -> Completion<Option<Object>> {
        Ok(object.prototype())
    }

    fn set_prototype_of(&self, vm: &mut Vm, object: Object, prototype: Option<Object>) -> Completion<bool> {
        Ok(vm.ordinary_set_prototype_of(object, prototype))
    }

    fn is_extensible(&self, _: &mut Vm, object: Object) -> Completion<bool> {
        Ok(object.is_marked_extensible())
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Completion<bool> {
        Ok(vm.ordinary_prevent_extensions(object))
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<Option<Property>>;

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: &Descriptor,
    ) -> Completion<bool>;

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<bool> {
        match (self.get_own_property(vm, object, key)?, object.prototype()) {
            (None, Some(prototype)) => vm.has_property(prototype, key),
            (own, _) => Ok(own.is_some()),
        }
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> Completion<Value> {
        match (self.get_own_property(vm, object, key)?, object.prototype()) {
            (Some(property), _) => vm.read_property(property, receiver),
            (None, Some(prototype)) => vm.get_with_receiver(prototype, key, receiver),
            (None, None) => Ok(Value::UNDEFINED),
        }
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> Completion<bool> {
        match (self.get_own_property(vm, object, key)?, object.prototype()) {
            (None, Some(prototype)) => vm.try_set(prototype, key, value, receiver),
            (own, _) => vm.set_with_own_property(own, key, value, receiver),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<bool>;

    /// Implementations must root the returned keys.
    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<Vec<Key>> {
        Ok(vm.ordinary_own_keys(object)?)
    }

    /// For [`crate::heap::Kind::CallableProxy`].
    fn call(&self, vm: &mut Vm, object: Object, _this: Value, _: Args) -> Completion<Value> {
        Err(vm.throw_not_a_function(object.into()))
    }

    /// For a callable proxy that has [`super::flags::CONSTRUCTOR`].
    fn construct(&self, vm: &mut Vm, object: Object, _: Args, _new_target: Object) -> Completion<Object> {
        Err(vm.throw_not_a_constructor(object.into()))
    }
}
