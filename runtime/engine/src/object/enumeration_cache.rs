//! The keys of a shape in specification order, cached for `Object.keys`, spread and `for-in`.

use super::shape::Slot;
use super::{Attributes, Object};
use crate::heap::{Gc, Kind, mark_fields};
use crate::value::{Key, Value};
use crate::vm::Vm;

/// Modifying a dictionary shape clears its cache.
pub struct EnumerationCache {
    /// Strings, then symbols.
    pub(super) properties: Box<[(Key, Slot)]>,
    /// The result of `Object.keys`.
    pub enumerable_names: Box<[Value]>,
}

impl EnumerationCache {
    /// For a `for-in` loop whose `keys` do not come from a single shape.
    pub fn from_keys(keys: &[Key]) -> Self {
        Self { properties: Box::default(), enumerable_names: keys.iter().map(|&key| key.into()).collect() }
    }

    fn get_external_bytes(&self) -> usize {
        size_of_val(&*self.properties) + size_of_val(&*self.enumerable_names)
    }
}

mark_fields!(EnumerationCache: properties, enumerable_names; external_bytes: Self::get_external_bytes);
mark_fields!(Slot; plain: index, attributes);

impl Vm {
    /// The own properties of `object`, if all of them are in a shared shape.
    #[inline]
    pub fn get_enumeration_cache(&mut self, object: Object) -> Option<Gc<EnumerationCache>> {
        let shape = object.shape();
        if shape.is_dictionary()
            || !matches!(object.kind(), Kind::Ordinary | Kind::Data)
            || !object.elements().is_empty()
        {
            return None;
        }
        self.get_shape_enumeration_cache(object)
    }

    /// The properties in the shape of an object that isn't sparse. `None` if caches are disabled.
    #[inline]
    pub fn get_shape_enumeration_cache(&mut self, object: Object) -> Option<Gc<EnumerationCache>> {
        let cached = object.shape().enumeration_cache.get();
        cached.or_else(|| self.caches.is_enabled().then(|| self.build_enumeration_cache(object)))
    }

    #[cold]
    fn build_enumeration_cache(&mut self, object: Object) -> Gc<EnumerationCache> {
        let mut properties = object.shape().collect_entries();
        properties.retain(|(key, _)| !key.is_private());
        let symbols = Vec::from_iter(properties.extract_if(.., |(key, _)| key.is_symbol()));
        properties.extend(symbols);
        let names = properties
            .iter()
            .filter(|(key, slot)| !key.is_symbol() && slot.attributes.has(Attributes::ENUMERABLE));
        let enumerable_names = names.map(|&(key, _)| key.into()).collect();
        let enumeration_cache =
            self.heap.allocate_gc(EnumerationCache { properties: properties.into(), enumerable_names });
        self.heap.count_allocation(enumeration_cache.get_external_bytes());
        object.shape().enumeration_cache.set(object.shape(), Some(enumeration_cache));
        enumeration_cache
    }
}
