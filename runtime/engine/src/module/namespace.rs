//! Namespace objects, whose properties are a module's exports. #sec-module-namespace-exotic-objects

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Module;
use super::link::Resolution;
use crate::builtins::prelude::*;
use crate::heap::GcOnceCell;
use crate::object::{Exotic, PropertyCell, is_compatible_descriptor};

pub struct Namespace {
    module: Gc<Module>,
    /// Sorted by name. Resolved on first use, since namespaces can export one another.
    exports: GcOnceCell<Exports>,
}

type Exports = IndexMap<Key, Gc<PropertyCell>, FxBuildHasher>;

mark_fields!(Namespace: module, exports);

impl ObjectData for Namespace {
    const KIND: Kind = Kind::Namespace;
    const EXOTIC: Option<&'static dyn Exotic> = Some(&NamespaceExotic);
}

impl Vm {
    /// #sec-getmodulenamespace
    pub fn get_namespace_cell(&mut self, module: Gc<Module>) -> Gc<PropertyCell> {
        module.namespace.get().unwrap_or_else(|| {
            let data = Namespace { module, exports: GcOnceCell::default() };
            let object = self.new_instance_of_kind(Kind::Namespace, None, data).object();
            self.ordinary_prevent_extensions(object);
            let cell = self.heap.allocate_gc(PropertyCell::new(object.into(), false));
            module.namespace.set(module, Some(cell));
            cell
        })
    }
}

impl Namespace {
    fn from_object(object: Object) -> Instance<Self> {
        object.data().expect("`NamespaceExotic` is used only for namespace objects")
    }
}

impl Instance<Namespace> {
    pub fn is_uninitialized(&self, vm: &mut Vm, key: Key) -> bool {
        self.get_exports(vm).get(&key).is_some_and(|cell| cell.value.get().is_hole())
    }

    fn get_exports(&self, vm: &mut Vm) -> &Exports {
        self.exports.get_or_init(*self, || {
            let mut names: Vec<_> = self.module.get_exported_names().collect();
            names.sort_unstable_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
            let resolve = |name| match vm.resolve_export(self.module, name) {
                Resolution::Found(cell) => Some((vm.key(&**name), cell)),
                Resolution::Missing | Resolution::Ambiguous => None,
            };
            names.into_iter().filter_map(resolve).collect()
        })
    }
}

struct NamespaceExotic;

impl Exotic for NamespaceExotic {
    fn intercepts(&self, key: Key) -> bool {
        !key.is_private()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<Option<Property>> {
        let Some(cell) = Namespace::from_object(object).get_exports(vm).get(&key).copied() else {
            let is_tag = key == vm.name(Name::SymbolToStringTag);
            return Ok(is_tag.then(|| Property::data(vm.new_string("Module"), Attributes::NONE)));
        };
        match cell.value.get().unless_hole() {
            Some(value) => {
                Ok(Some(Property::data(vm.root_value(value), Attributes::WRITABLE | Attributes::ENUMERABLE)))
            }
            None => Err(vm.throw_reference_error(format!("Cannot access '{key}' before initialization"))),
        }
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        // An export reports itself as writable, but cannot be changed through the namespace.
        let mut frozen = current;
        frozen.attributes = current.attributes.with(Attributes::WRITABLE, false);
        Ok(descriptor.writable.is_none_or(|it| it == current.is_writable())
            && !descriptor.is_accessor()
            && is_compatible_descriptor(
                vm,
                false,
                &Descriptor { writable: None, ..*descriptor },
                Some(frozen),
            )?)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<bool> {
        Ok(key == vm.name(Name::SymbolToStringTag)
            || Namespace::from_object(object).get_exports(vm).contains_key(&key))
    }

    fn set(&self, _: &mut Vm, _: Object, _: Key, _: Value, _: Value) -> Completion<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<bool> {
        Ok(!self.has_property(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<Vec<Key>> {
        let (namespace, tag) =
            (vm.root_value(Namespace::from_object(object)), vm.name(Name::SymbolToStringTag));
        Ok(namespace.get_exports(vm).keys().copied().chain([tag]).collect())
    }
}
