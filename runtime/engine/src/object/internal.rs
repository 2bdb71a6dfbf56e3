//! The internal methods of any object: ordinary ones directly, exotic ones through their hooks.

use super::cache::Lookup;
use super::{Attributes, Descriptor, Exotic, Object, Property, flags};
use crate::heap::Kind;
use crate::interruptible::Interrupted;
use crate::value::{IntoKey, Key, Name, Value};
use crate::vm::{Completion, Vm};

/// The result of searching a prototype chain for a key.
enum SearchResult {
    Property(Property),
    Exotic(Object, &'static dyn Exotic),
    Absent,
}

impl Object {
    #[inline(always)]
    pub(super) fn get_interceptor(self, key: Key) -> Option<&'static dyn Exotic> {
        self.exotic().filter(|exotic| exotic.intercepts(key))
    }
}

impl Vm {
    #[inline]
    fn find_property_or_exotic(&mut self, mut object: Object, key: Key) -> SearchResult {
        if let Some(lookup) = self.look_up_property(object, key) {
            return self
                .get_found_property(object, lookup)
                .map_or(SearchResult::Absent, SearchResult::Property);
        }
        loop {
            if let Some(exotic) = object.get_interceptor(key) {
                return SearchResult::Exotic(self.root_value(object), exotic);
            }
            match (self.ordinary_get_own_property(object, key), object.prototype()) {
                (Some(property), _) => return SearchResult::Property(property),
                (None, Some(prototype)) => object = prototype,
                (None, None) => return SearchResult::Absent,
            }
        }
    }

    /// The property that `get` would find, unrooted. `None` if the lookup could run script.
    ///
    /// Fast paths use it to check that a method or getter is still the built-in one.
    #[inline]
    pub fn peek_property(&mut self, object: Object, key: impl IntoKey) -> Option<Property> {
        let key = self.key(key);
        match self.find_property_or_exotic(object, key) {
            SearchResult::Property(property) => Some(property),
            SearchResult::Absent => Some(Property::data(Value::UNDEFINED, Attributes::ALL)),
            SearchResult::Exotic(..) => None,
        }
    }

    /// [`Vm::peek_property`] for the value of a data property. `name` is constant, so its absence is cached too.
    #[inline(always)]
    pub fn peek_data_value(&mut self, object: Object, name: Name) -> Option<Value> {
        let lookup = self.look_up_constant_key(object, self.name(name))?;
        lookup.slot().attributes.is_direct().then(|| lookup.load(object))
    }

    /// #sec-get-o-p
    #[inline]
    pub fn get(&mut self, object: Object, key: impl IntoKey) -> Completion<Value> {
        let key = self.key(key);
        match key.as_index().and_then(|index| object.element(index as usize)) {
            Some(element) => Ok(self.root_value(element)),
            None => self.get_with_receiver(object, key, object.into()),
        }
    }

    /// `[[Get]]` for a constant `key` that is often absent; its absence is cached too.
    /// `None` if it is known to be absent; exotic objects return `undefined` instead.
    #[inline]
    pub fn get_if_present(&mut self, object: Object, key: Key) -> Completion<Option<Value>> {
        let Some(lookup) = self.look_up_constant_key(object, key) else {
            return self.get(object, key).map(Some);
        };
        self.get_found_property(object, lookup).map(|it| self.read_property(it, object.into())).transpose()
    }

    /// `[[Get]]`
    pub fn get_with_receiver(&mut self, object: Object, key: Key, receiver: Value) -> Completion<Value> {
        let call_result = self.enter_get(object, key, receiver);
        self.finish_call(call_result)
    }

    /// `[[Get]]`, which may push a getter's frame instead of returning a value: see [`Vm::enter_call`].
    #[inline]
    pub fn enter_get(&mut self, object: Object, key: Key, receiver: Value) -> Completion<Value> {
        match self.find_property_or_exotic(object, key) {
            SearchResult::Property(property) => self.enter_read_with_key(property, key, receiver),
            SearchResult::Exotic(object, exotic) => {
                self.with_stack_check(|vm| exotic.get(vm, object, key, receiver))
            }
            SearchResult::Absent => Ok(Value::UNDEFINED),
        }
    }

    #[inline]
    pub fn enter_read_property(&mut self, property: Property, receiver: Value) -> Completion<Value> {
        match property.accessor() {
            Some(accessor) => {
                accessor.getter.map_or(Ok(Value::UNDEFINED), |getter| self.enter_call(getter, receiver, &[]))
            }
            None => Ok(property.slot),
        }
    }

    /// The value of a data property, or the result of its getter.
    pub fn read_property(&mut self, property: Property, receiver: Value) -> Completion<Value> {
        let call_result = self.enter_read_property(property, receiver);
        self.finish_call(call_result)
    }

    /// `[[Set]]`; see also [`Vm::set`].
    pub fn try_set(&mut self, object: Object, key: Key, value: Value, receiver: Value) -> Completion<bool> {
        let is_own = receiver == object.into();
        if is_own && self.try_set_fast(object, key, value)? {
            return Ok(true);
        }
        match self.find_property_or_exotic(object, key) {
            SearchResult::Exotic(object, exotic) => {
                self.with_stack_check(|vm| exotic.set(vm, object, key, value, receiver))
            }
            SearchResult::Property(property) => {
                self.set_with_own_property(Some(property), key, value, receiver)
            }
            SearchResult::Absent => self.set_with_own_property(None, key, value, receiver),
        }
    }

    /// The fast path of `[[Set]]`, without descriptors. Returns `false` if the slow path is required.
    #[inline]
    fn try_set_fast(&mut self, object: Object, key: Key, value: Value) -> Result<bool, Interrupted> {
        let Some(index) = key.as_index() else {
            return Ok(self
                .look_up_property(object, key)
                .is_some_and(|lookup| self.try_set_with_lookup(object, key, lookup, value)));
        };
        if object.header().has(flags::SPARSE) && object.exotic().is_none() {
            match object.shape().find_slot(key) {
                Some(slot) if slot.attributes == Attributes::ALL => Self::write_slot(object, slot, value),
                None if object.kind() == Kind::Ordinary
                    && object.is_marked_extensible()
                    && self.can_fill_holes(object) =>
                {
                    self.put_element(object, index, Property::data(value, Attributes::ALL))?
                }
                _ => return Ok(false),
            }
            return Ok(true);
        }
        let is_present =
            object.element(index as usize).is_some() && !object.header().has(flags::READONLY_ELEMENTS);
        let is_direct = is_present || (object.has_plain_elements() && self.can_fill_holes(object));
        if is_direct {
            self.put_element(object, index, Property::data(value, object.get_element_attributes()))?;
        }
        Ok(is_direct)
    }

    /// Whether no prototype can intercept or reject a store to an index that `object` lacks.
    #[inline(always)]
    pub fn can_fill_holes(&self, object: Object) -> bool {
        !self.caches.prototypes_guard_elements || object.inherits_no_elements()
    }

    /// Stores `value` using the `lookup` of `key`. Returns `false` if the store needs a setter or is rejected.
    #[inline]
    pub fn try_set_with_lookup(&mut self, object: Object, key: Key, lookup: Lookup, value: Value) -> bool {
        if !lookup.slot().attributes.has(Attributes::WRITABLE)
            || !(lookup.is_own() || object.is_marked_extensible())
        {
            return false;
        }
        if lookup.is_own() {
            Self::write_slot(object, lookup.slot(), value);
        } else {
            self.materialize_if_lazy(object);
            self.add_slot(object, key, Property::data(value, Attributes::ALL));
        }
        true
    }

    /// `[[HasProperty]]`
    pub fn has_property(&mut self, object: Object, key: impl IntoKey) -> Completion<bool> {
        let key = self.key(key);
        match self.find_property_or_exotic(object, key) {
            SearchResult::Property(_) => Ok(true),
            SearchResult::Exotic(object, exotic) => {
                self.with_stack_check(|vm| exotic.has_property(vm, object, key))
            }
            SearchResult::Absent => Ok(false),
        }
    }

    /// `[[GetOwnProperty]]`
    pub fn get_own_property(&mut self, object: Object, key: impl IntoKey) -> Completion<Option<Property>> {
        let key = self.key(key);
        let property = match object.get_interceptor(key) {
            Some(exotic) => self.with_stack_check(|vm| exotic.get_own_property(vm, object, key))?,
            None => self.ordinary_get_own_property(object, key),
        };
        Ok(property.inspect(|it| _ = self.root_value(it.slot)))
    }

    /// `[[DefineOwnProperty]]`; see also [`Vm::define_property_or_throw`].
    pub fn define_own_property(
        &mut self,
        object: Object,
        key: Key,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        match object.get_interceptor(key) {
            Some(exotic) => {
                self.with_stack_check(|vm| exotic.define_own_property(vm, object, key, descriptor))
            }
            None if self.is_array_length(object, key) => self.define_array_length(object, descriptor),
            None => Ok(self.ordinary_define_own_property(object, key, descriptor)?),
        }
    }

    /// `[[Delete]]`; see also [`Vm::delete_property_or_throw`].
    pub fn try_delete(&mut self, object: Object, key: Key) -> Completion<bool> {
        match object.get_interceptor(key) {
            Some(exotic) => self.with_stack_check(|vm| exotic.delete(vm, object, key)),
            None => Ok(self.ordinary_delete(object, key)),
        }
    }

    /// `[[OwnPropertyKeys]]`. The keys are rooted.
    pub fn own_keys(&mut self, object: Object) -> Completion<Vec<Key>> {
        match object.exotic() {
            Some(exotic) => self.with_stack_check(|vm| exotic.own_keys(vm, object)),
            None => Ok(self.ordinary_own_keys(object)?),
        }
    }

    /// `[[GetPrototypeOf]]`
    #[inline]
    pub fn get_prototype_of(&mut self, object: Object) -> Completion<Option<Object>> {
        let prototype = match object.exotic() {
            Some(exotic) => self.with_stack_check(|vm| exotic.get_prototype_of(vm, object))?,
            None => object.prototype(),
        };
        Ok(self.root_value(prototype))
    }

    /// `[[SetPrototypeOf]]`
    pub fn set_prototype_of(&mut self, object: Object, prototype: Option<Object>) -> Completion<bool> {
        match object.exotic() {
            Some(exotic) => self.with_stack_check(|vm| exotic.set_prototype_of(vm, object, prototype)),
            None => Ok(self.ordinary_set_prototype_of(object, prototype)),
        }
    }

    /// `[[IsExtensible]]`
    pub fn is_extensible(&mut self, object: Object) -> Completion<bool> {
        match object.exotic() {
            Some(exotic) => self.with_stack_check(|vm| exotic.is_extensible(vm, object)),
            None => Ok(object.is_marked_extensible()),
        }
    }

    /// `[[PreventExtensions]]`
    pub fn prevent_extensions(&mut self, object: Object) -> Completion<bool> {
        match object.exotic() {
            Some(exotic) => self.with_stack_check(|vm| exotic.prevent_extensions(vm, object)),
            None => Ok(self.ordinary_prevent_extensions(object)),
        }
    }
}
