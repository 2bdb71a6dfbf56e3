//! Objects that wrap a primitive value. #sec-string-exotic-objects

use super::{Attributes, Descriptor, Exotic, Object, ObjectData, Property, is_compatible_descriptor};
use crate::heap::{Kind, mark_fields};
use crate::value::{Key, Name, Rope, Value};
use crate::vm::{Completion, Vm};

struct Wrapper(Value);

mark_fields!(Wrapper: 0);

impl ObjectData for Wrapper {}

struct StringWrapper(Rope);

mark_fields!(StringWrapper: 0);

impl ObjectData for StringWrapper {
    const KIND: Kind = Kind::StringWrapper;
    const EXOTIC: Option<&'static dyn Exotic> = Some(&StringExotic);
}

/// The primitive inside a Boolean, Number, String, Symbol or BigInt object; otherwise `value` itself.
#[inline]
pub fn unwrap_primitive(value: Value) -> Value {
    let string = || value.data::<StringWrapper>().map(|it| it.0.into());
    value.data::<Wrapper>().map(|it| it.0).or_else(string).unwrap_or(value)
}

impl Vm {
    pub fn new_wrapper(&mut self, primitive: Value, prototype: Object) -> Object {
        let Some(string) = primitive.as_string() else {
            return self.new_instance(prototype, Wrapper(primitive)).object();
        };
        let wrapper = self.new_instance(prototype, StringWrapper(string)).object();
        self.put_data_property(wrapper, Name::Length, string.len(), Attributes::NONE);
        wrapper
    }

    pub(super) fn get_own_string_property(&mut self, string: Rope, key: Key) -> Completion<Option<Property>> {
        if key == self.name(Name::Length) {
            return Ok(Some(Property::data(string.len(), Attributes::NONE)));
        }
        let Some(index) = key.as_index() else { return Ok(None) };
        let code_unit = self.get_code_unit(string, index as usize)?;
        Ok(code_unit.map(|it| Property::data(self.get_unit_string(it), Attributes::ENUMERABLE)))
    }
}

struct StringExotic;

fn get_string_property(vm: &mut Vm, object: Object, key: Key) -> Completion<Option<Property>> {
    object.data::<StringWrapper>().map_or(Ok(None), |it| vm.get_own_string_property(it.0, key))
}

impl Exotic for StringExotic {
    fn intercepts(&self, key: Key) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<Option<Property>> {
        Ok(get_string_property(vm, object, key)?.or_else(|| vm.ordinary_get_own_property(object, key)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        Ok(match get_string_property(vm, object, key)? {
            Some(current) => is_compatible_descriptor(vm, false, descriptor, Some(current))?,
            None => vm.ordinary_define_own_property(object, key, descriptor)?,
        })
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<bool> {
        Ok(get_string_property(vm, object, key)?.is_none() && vm.ordinary_delete(object, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<Vec<Key>> {
        let len = object.data::<StringWrapper>().map_or(0, |it| it.0.len());
        vm.collect_indices_and_own_keys(object, len)
    }
}
