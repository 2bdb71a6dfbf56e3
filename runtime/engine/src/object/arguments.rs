//! The `arguments` object. #sec-arguments-exotic-objects

use std::cell::Cell;

use super::{Accessor, Attributes, Descriptor, Exotic, Instance, Object, ObjectData, Property, Shape};
use crate::builtins::{array, function};
use crate::heap::{Field, Gc, Kind, mark_fields};
use crate::value::{Key, Name, Value};
use crate::vm::{Completion, Env, Realm, Vm};

/// The shapes and initial property values shared by a realm's `arguments` objects.
pub struct ArgumentsTemplate {
    sloppy_shape: Gc<Shape>,
    strict_shape: Gc<Shape>,
    throwing_callee: Value,
    values: Object,
}

mark_fields!(ArgumentsTemplate: sloppy_shape, strict_shape, throwing_callee, values);

/// The parameter map of an `arguments` object whose elements alias the parameters.
///
/// A mapped element is stored as a hole, so that fast paths skip it, until its attributes change.
struct ParameterMap {
    env: Env,
    /// For each argument index, the parameter's slot in `env`; `None` if unmapped.
    slots: Box<[Cell<Option<u16>>]>,
}

mark_fields!(ParameterMap: env; plain: slots);

impl ObjectData for ParameterMap {
    const KIND: Kind = Kind::MappedArguments;
    const EXOTIC: Option<&'static dyn Exotic> = Some(&MappedArgumentsExotic);
}

impl Vm {
    /// Creates an unmapped `arguments` object, unrooted. `callee` is `None` in strict mode.
    #[inline]
    pub fn new_arguments(&mut self, realm: Gc<Realm>, values: &[Value], callee: Option<Value>) -> Object {
        let template =
            realm.arguments_template.get().unwrap_or_else(|| self.create_arguments_template(realm));
        let shape = if callee.is_some() { template.sloppy_shape } else { template.strict_shape };
        let slots = [values.len().into(), callee.unwrap_or(template.throwing_callee), template.values.into()];
        let arguments = self.heap.new_object(Kind::Arguments, shape, &slots, 0);
        self.heap.init_elements(arguments, values);
        arguments
    }

    #[cold]
    fn create_arguments_template(&mut self, realm: Gc<Realm>) -> Gc<ArgumentsTemplate> {
        let thrower = Some(self.get_realm_intrinsic(realm, &function::THROW_TYPE_ERROR));
        let throwing_accessor =
            Property::new_accessor(self, Accessor { getter: thrower, setter: thrower }, Attributes::NONE);
        let [sloppy_shape, strict_shape] = [Attributes::HIDDEN, throwing_accessor.attributes].map(|callee| {
            let keys = [
                (Name::Length, Attributes::HIDDEN),
                (Name::Callee, callee),
                (Name::SymbolIterator, Attributes::HIDDEN),
            ];
            keys.into_iter().fold(realm.shapes.object, |shape, (name, attributes)| {
                let key = self.name(name);
                self.heap.get_or_add_transition(shape, key, attributes)
            })
        });
        let values = self.get_realm_intrinsic(realm, &array::VALUES);
        let template = self.allocate_gc(ArgumentsTemplate {
            sloppy_shape,
            strict_shape,
            throwing_callee: throwing_accessor.slot,
            values,
        });
        realm.arguments_template.set(realm, Some(template));
        template
    }

    /// Copies the newly created `arguments` into an object whose elements alias `slots` of `env`.
    pub fn map_arguments(&mut self, arguments: Object, env: Env, slots: &[Option<u16>]) -> Object {
        let mut values: Vec<_> = arguments.elements().iter().map(Field::get).collect();
        values
            .iter_mut()
            .zip(slots)
            .filter(|(_, slot)| slot.is_some())
            .for_each(|(value, _)| *value = Value::HOLE);
        let slots = slots.iter().take(values.len()).copied().map(Cell::new).collect();
        let mapped = self.new_instance(arguments.prototype(), ParameterMap { env, slots }).object();
        self.heap.init_elements(mapped, &values);
        for (name, slot) in
            [Name::Length, Name::Callee, Name::SymbolIterator].into_iter().zip(arguments.slots())
        {
            self.add_slot(mapped, self.name(name), Property::data(slot.get(), Attributes::HIDDEN));
        }
        mapped
    }
}

/// An element that aliases a parameter.
struct MappedElement {
    map: Instance<ParameterMap>,
    index: usize,
    env_slot: u16,
}

impl MappedElement {
    fn find(object: Object, key: Key) -> Option<Self> {
        let (map, index) = (object.data::<ParameterMap>()?, key.as_index()? as usize);
        Some(Self { map, index, env_slot: map.slots.get(index)?.get()? })
    }

    fn get_parameter(&self) -> &Field<Value> {
        &self.map.env.slots()[usize::from(self.env_slot)]
    }

    fn unmap(self) {
        self.map.slots[self.index].set(None);
    }
}

struct MappedArgumentsExotic;

impl Exotic for MappedArgumentsExotic {
    fn intercepts(&self, key: Key) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<Option<Property>> {
        let stored = vm.ordinary_get_own_property(object, key);
        let attributes = stored.map_or(Attributes::ALL, |it| it.attributes);
        Ok(MappedElement::find(object, key)
            .map(|element| Property::data(element.get_parameter().get(), attributes))
            .or(stored))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let Some(element) = MappedElement::find(object, key) else {
            return Ok(vm.ordinary_define_own_property(object, key, descriptor)?);
        };
        let current = self.get_own_property(vm, object, key)?;
        if !super::is_compatible_descriptor(vm, true, descriptor, current)? {
            return Ok(false);
        }
        let property = descriptor.apply_to(vm, current);
        if let Some(value) = property.value() {
            element.get_parameter().set(element.map.env, value);
        }
        if current.is_some_and(|it| it.attributes != property.attributes) {
            vm.make_sparse(object)?;
            vm.put_slot(object, key, property);
        }
        if !property.is_writable() {
            element.unmap();
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<bool> {
        let deleted = vm.ordinary_delete(object, key);
        if let Some(element) = MappedElement::find(object, key).filter(|_| deleted) {
            element.unmap();
        }
        Ok(deleted)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<Vec<Key>> {
        let count = object.data::<ParameterMap>().map_or(0, |it| it.slots.len() as u32);
        let mut keys: Vec<_> =
            (0..count).map(Key::index).filter(|&key| MappedElement::find(object, key).is_some()).collect();
        keys.extend(vm.ordinary_own_keys(object)?);
        keys.sort_by_key(|key| key.as_index().unwrap_or(u32::MAX));
        keys.dedup();
        Ok(keys)
    }
}
