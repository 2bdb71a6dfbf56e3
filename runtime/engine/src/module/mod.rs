//! Modules: loading, linking and evaluation. #sec-modules
//!
//! Every binding that two modules can share is a [`PropertyCell`], so an import refers directly to the
//! exporter's cell. Every graph traversal is iterative, so a long import chain cannot overflow the stack.

mod dynamic;
mod entries;
mod evaluate;
mod link;
mod load;
mod namespace;

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use entries::CompiledModule;
pub use evaluate::find_awaiting_source;
pub use namespace::Namespace;

use crate::heap::{Field, Gc, GcOnceCell, GcRefCell, mark_fields};
use crate::object::{Attributes, Instance, Object, PropertyCell};
use crate::value::{Key, Value};
use crate::vm::promise::Promise;
use crate::vm::{Completion, SourceError, Throw, Vm};

/// A module in one realm. #sec-cyclic-module-records
pub struct Module {
    compiled: Arc<CompiledModule>,
    /// The loader's identifier for the module, such as a file path.
    address: Option<String>,
    /// `import.meta.main`: the host ran this module, rather than an import loading it.
    is_main: Cell<bool>,
    /// The module for each of `Entries::requests`. Unset until all are loaded.
    dependencies: GcOnceCell<Box<[Gc<Module>]>>,
    bindings: GcRefCell<FxHashMap<Key, ModuleBinding>>,
    exports: link::ExportCache,
    evaluation: evaluate::EvaluationState,
    /// Holds the namespace object, so that it can be imported like any other binding.
    namespace: Field<Option<Gc<PropertyCell>>>,
    meta: Field<Option<Object>>,
}

/// A top-level binding of a module.
#[derive(Clone, Copy)]
pub struct ModuleBinding {
    pub cell: Gc<PropertyCell>,
    /// The cell belongs to another module, so an assignment throws.
    pub is_import: bool,
}

/// An error in loading, linking or starting a module.
pub enum ModuleError {
    Syntax(SourceError),
    Import(SourceError),
    Thrown(Throw),
}

impl From<Throw> for ModuleError {
    fn from(throw: Throw) -> Self {
        Self::Thrown(throw)
    }
}

impl Module {
    fn dependencies(&self) -> &[Gc<Module>] {
        self.dependencies.get().map_or(&[], |it| it)
    }
}

mark_fields!(Module: dependencies, bindings, exports, evaluation, namespace, meta; plain: compiled, address, is_main;
    external_bytes: |module| module.compiled.source.text().len());
mark_fields!(ModuleBinding: cell; plain: is_import);

impl Vm {
    /// Loads, links and starts a module that the host has compiled. The promise settles with its evaluation.
    pub(crate) fn run_module(
        &mut self,
        compiled: Arc<CompiledModule>,
    ) -> Result<(Gc<Module>, Instance<Promise>), ModuleError> {
        let address = self.host.loader.address_of(compiled.source.name());
        let module = self.register_module(compiled, address);
        module.is_main.set(true);
        self.link_module(module)?;
        Ok((module, self.evaluate_module(module)?))
    }

    /// `module` is a [`crate::vm::Code::module`], which is `undefined` outside modules.
    pub fn get_module_binding(&self, module: Value, name: Key) -> Option<ModuleBinding> {
        module.as_gc::<Module>()?.bindings.borrow().get(&name).copied()
    }

    /// #sec-meta-properties-runtime-semantics-evaluation
    pub fn get_import_meta(&mut self, module: Value) -> Completion<Value> {
        let module = module.as_gc::<Module>().expect("`import.meta` is an early error outside modules");
        if let Some(meta) = module.meta.get() {
            return Ok(meta.into());
        }
        let meta = self.new_object_with_prototype(None);
        let mut properties = vec![("main", Value::from(module.is_main.get()))];
        for (name, text) in self.host.loader.meta(module.address.as_deref()) {
            properties.push((name, self.new_string(&text).into()));
        }
        // Node defines them in alphabetical order.
        properties.sort_by_key(|it| it.0);
        for (name, value) in properties {
            self.put_data_property(meta, name, value, Attributes::ALL);
        }
        module.meta.set(module, Some(meta));
        Ok(meta.into())
    }
}
