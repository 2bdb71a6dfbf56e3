//! The internal methods of ordinary objects and arrays. #sec-ordinary-object-internal-methods-and-internal-slots

use super::{Attributes, Descriptor, IntegrityLevel, Object, Property, flags};
use crate::builtins::array::sort_integers;
use crate::heap::Kind;
use crate::interruptible::{Interrupted, Interruptible, for_each_chunk};
use crate::value::{Key, Name, Value};
use crate::vm::{Completion, Vm};

/// Limits key lists of strings and typed arrays: a key is several times larger than its element.
const MAX_ENUMERATED_INDICES: usize = 1 << 25;

impl Object {
    /// The stored flag. [`Vm::is_extensible`] also runs proxy traps.
    #[inline]
    pub fn is_marked_extensible(self) -> bool {
        !self.header().has(flags::NOT_EXTENSIBLE)
    }

    pub fn has_immutable_prototype(self) -> bool {
        self.shape().has_immutable_prototype.get()
    }

    /// Makes this an immutable prototype exotic object, like `Object.prototype`.
    pub fn make_prototype_immutable(self, vm: &mut Vm) {
        vm.make_dictionary(self).has_immutable_prototype.set(true);
    }
}

/// #sec-iscompatiblepropertydescriptor
pub fn is_compatible_descriptor(
    vm: &mut Vm,
    extensible: bool,
    new: &Descriptor,
    current: Option<Property>,
) -> Result<bool, Interrupted> {
    let Some(current) = current else { return Ok(extensible) };
    if current.is_configurable() {
        return Ok(true);
    }
    if new.configurable == Some(true) || new.enumerable.is_some_and(|it| it != current.is_enumerable()) {
        return Ok(false);
    }
    Ok(match current.accessor() {
        Some(old) => {
            !new.is_data()
                && new.get.is_none_or(|it| it == old.getter)
                && new.set.is_none_or(|it| it == old.setter)
        }
        None if new.is_accessor() => false,
        None if current.is_writable() => true,
        None => {
            new.writable != Some(true) && new.value.map_or(Ok(true), |it| vm.same_value(it, current.slot))?
        }
    })
}

impl Vm {
    /// The result is unrooted. #sec-ordinarygetownproperty
    #[inline]
    pub fn ordinary_get_own_property(&mut self, object: Object, key: Key) -> Option<Property> {
        if let Some(index) = key.as_index() {
            return self.get_own_element(object, index);
        }
        if self.is_array_length(object, key) {
            return Some(self.get_array_length_property(object));
        }
        self.materialize_for_key(object, key);
        object.shape().find_slot(key).map(|slot| self.read_slot(object, slot))
    }

    /// `key` must not be an array's `length`. #sec-ordinarydefineownproperty
    pub fn ordinary_define_own_property(
        &mut self,
        object: Object,
        key: Key,
        descriptor: &Descriptor,
    ) -> Result<bool, Interrupted> {
        let current = self.ordinary_get_own_property(object, key);
        let is_past_fixed_length = object.header().has(flags::READONLY_LENGTH)
            && key.as_index().is_some_and(|index| index >= self.get_array_length(object));
        if is_past_fixed_length
            || !is_compatible_descriptor(self, object.is_marked_extensible(), descriptor, current)?
        {
            return Ok(false);
        }
        let property = descriptor.apply_to(self, current);
        self.put_property(object, key, property).map(|()| true)
    }

    /// Completes `[[Set]]`, given the property `found` for `key` on the prototype chain, if any.
    /// #sec-ordinarysetwithowndescriptor
    pub fn set_with_own_property(
        &mut self,
        found: Option<Property>,
        key: Key,
        value: Value,
        receiver: Value,
    ) -> Completion<bool> {
        if let Some(accessor) = found.and_then(Property::accessor) {
            let setter_result =
                accessor.setter.map(|setter| self.call(setter, receiver, &[value])).transpose()?;
            return Ok(setter_result.is_some());
        }
        let Some(receiver) = receiver.as_object().filter(|_| found.is_none_or(Property::is_writable)) else {
            return Ok(false);
        };
        match self.get_own_property(receiver, key)? {
            Some(existing) if !existing.is_writable() => Ok(false),
            Some(_) => self.define_own_property(receiver, key, &Descriptor::from_value(value)),
            None => self.try_create_data_property(receiver, key, value),
        }
    }

    /// #sec-ordinarydelete
    pub fn ordinary_delete(&mut self, object: Object, key: Key) -> bool {
        if let Some(index) = key.as_index().filter(|_| !object.header().has(flags::SPARSE)) {
            return self.delete_dense_element(object, index as usize);
        }
        self.materialize_for_key(object, key);
        match object.shape().find_slot(key) {
            Some(slot) if slot.attributes.has(Attributes::CONFIGURABLE) => {
                self.remove_slot(object, key, slot)
            }
            Some(_) => return false,
            None => {}
        }
        !self.is_array_length(object, key)
    }

    /// #sec-ordinaryownpropertykeys
    pub fn ordinary_own_keys(&mut self, object: Object) -> Result<Vec<Key>, Interrupted> {
        self.collect_stored_keys(object, |_, _| true)
    }

    /// The own keys of a string or typed array, whose first `count` indices aren't stored.
    pub(super) fn collect_indices_and_own_keys(
        &mut self,
        object: Object,
        count: usize,
    ) -> Completion<Vec<Key>> {
        if count > MAX_ENUMERATED_INDICES {
            return Err(self.throw_range_error("Too many properties to enumerate"));
        }
        self.reserve_memory(count * 2 * size_of::<Key>())?;
        let mut keys = Vec::with_capacity(count);
        for_each_chunk(count, |indices| keys.extend(indices.map(|index| Key::index(index as u32))))?;
        keys.extend(self.ordinary_own_keys(object)?);
        Ok(keys)
    }

    /// The own keys that pass `filter`, in specification order, rooted.
    pub fn collect_stored_keys(
        &mut self,
        object: Object,
        filter: impl Fn(Key, Attributes) -> bool,
    ) -> Result<Vec<Key>, Interrupted> {
        self.materialize_if_lazy(object);
        self.make_sparse_if_mostly_deleted(object);
        let mut keys: Vec<Key> = (0..object.elements().len() as u32).interruptibly(|indices| {
            let present = indices.filter(|&index| object.element(index as usize).is_some());
            present.map(Key::index).filter(|&key| filter(key, object.get_element_attributes())).collect()
        })?;
        let length = (object.kind() == Kind::Array).then(|| (self.name(Name::Length), Attributes::NONE));
        let named = object.shape().collect_entries().into_iter().map(|(key, slot)| (key, slot.attributes));
        let (start, mut sparse_indices, mut symbols) = (keys.len(), Vec::new(), Vec::new());
        length.into_iter().chain(named).interruptibly(|entries| {
            for (key, _) in entries.filter(|it| filter(it.0, it.1)) {
                match key.as_index() {
                    Some(index) => sparse_indices.push(index),
                    None if !key.is_symbol() => keys.push(self.root_value(key)),
                    None if !key.is_private() => symbols.push(self.root_value(key)),
                    None => {}
                }
            }
        })?;
        sort_integers(&mut sparse_indices)?;
        keys.splice(start..start, sparse_indices.into_iter().map(Key::index));
        keys.append(&mut symbols);
        Ok(keys)
    }

    /// #sec-ordinarysetprototypeof
    pub fn ordinary_set_prototype_of(&mut self, object: Object, prototype: Option<Object>) -> bool {
        if prototype == object.prototype() {
            return true;
        }
        // Unless `object` is already a prototype, the only possible cycle is `prototype == object`.
        let depth = if object.shape().is_prototype.get() { usize::MAX } else { 1 };
        let is_cycle =
            std::iter::successors(prototype, |it| it.prototype()).take(depth).any(|it| it == object);
        if is_cycle || !object.is_marked_extensible() || object.has_immutable_prototype() {
            return false;
        }
        self.put_prototype(object, prototype);
        true
    }

    /// #sec-ordinarypreventextensions
    pub fn ordinary_prevent_extensions(&mut self, object: Object) -> bool {
        self.materialize_if_lazy(object);
        object.mark_non_extensible();
        true
    }

    /// Seals or freezes all properties of the non-extensible `object` in one pass.
    pub fn ordinary_restrict_properties(&mut self, object: Object, level: IntegrityLevel) {
        let is_frozen = level == IntegrityLevel::Frozen;
        let cleared_attributes = Attributes::CONFIGURABLE.with(Attributes::WRITABLE, is_frozen);
        self.change_attributes(
            object,
            |key, old| if key.is_private() { old } else { old.with(cleared_attributes, false) },
            None,
        );
        object.header().set_flags(flags::NON_CONFIGURABLE_ELEMENTS);
        if is_frozen {
            object.header().set_flags(flags::READONLY_ELEMENTS);
        }
        if is_frozen && object.kind() == Kind::Array {
            object.header().set_flags(flags::READONLY_LENGTH);
        }
        if !object.elements().is_empty() {
            self.update_prototype_element_guard(object);
        }
    }
}
