//! Loads modules through the host's loader, once per realm. #sec-LoadRequestedModules

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::Span;
use unsugar_syntax::Source;
use unsugar_syntax::scope::BindingKind;
use unsugar_syntax::scope::implicit::DEFAULT_EXPORT;

use super::entries::ModuleRequest;
use super::evaluate::Status;
use super::{CompiledModule, Module, ModuleBinding, ModuleError};
use crate::builtins::json;
use crate::heap::{Field, Gc, GcOnceCell, GcRefCell, mark_fields};
use crate::object::PropertyCell;
use crate::value::{Key, Name, Value};
use crate::vm::SourceError;
use crate::vm::Vm;

/// A realm's modules, keyed by address and by whether they are JSON.
#[derive(Default)]
struct ModuleRegistry(GcRefCell<FxHashMap<(String, bool), Gc<Module>>>);

mark_fields!(ModuleRegistry: 0);

/// The module or script that contains a request, and the span of its specifier.
#[derive(Clone, Copy)]
pub(super) struct Referrer<'a> {
    pub address: Option<&'a str>,
    pub source: &'a Arc<Source>,
    pub span: Span,
}

impl Vm {
    /// Loads the transitive dependencies of `root`. Returns the unlinked modules, dependencies first.
    pub(super) fn load_graph(&mut self, root: Gc<Module>) -> Result<Vec<Gc<Module>>, ModuleError> {
        let (mut unlinked, mut visited) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![(root, false)];
        while let Some((module, is_expanded)) = pending.pop() {
            if is_expanded {
                unlinked.push(module);
            } else if module.evaluation.status() == Status::Unlinked && visited.insert(module) {
                self.load_dependencies(module)?;
                pending.push((module, true));
                pending.extend(module.dependencies().iter().rev().map(|&it| (it, false)));
            }
        }
        Ok(unlinked)
    }

    fn load_dependencies(&mut self, module: Gc<Module>) -> Result<(), ModuleError> {
        if module.dependencies.get().is_none() {
            let (address, source) = (module.address.as_deref(), &module.compiled.source);
            let requests = module.compiled.entries.requests.iter();
            let loaded = requests
                .map(|(request, &span)| self.load_module(request, Referrer { address, source, span }));
            let dependencies = loaded.collect::<Result<_, _>>()?;
            module.dependencies.get_or_init(module, || dependencies);
        }
        Ok(())
    }

    /// #sec-HostLoadImportedModule
    pub(super) fn load_module(
        &mut self,
        request: &ModuleRequest,
        referrer: Referrer,
    ) -> Result<Gc<Module>, ModuleError> {
        self.poll()?;
        let create_error = |reason: String| SourceError {
            message: format!("Cannot import '{}': {reason}", request.specifier),
            source: Source::clone(referrer.source),
            span: referrer.span,
        };
        let to_import_failure = |reason| ModuleError::Import(create_error(reason));
        if let Some(reason) = request.describe_unsupported_attribute() {
            return Err(ModuleError::Syntax(create_error(reason)));
        }
        let is_json = match request.attributes.first() {
            None => false,
            Some((_, kind)) if kind == "json" => true,
            Some((_, kind)) => {
                return Err(to_import_failure(format!(
                    "the type \"{kind}\" is not supported, only \"json\""
                )));
            }
        };
        let address =
            self.host.loader.resolve(&request.specifier, referrer.address).map_err(to_import_failure)?;
        if let Some(&module) = self.get_module_registry().0.borrow().get(&(address.clone(), is_json)) {
            return Ok(module);
        }
        match (self.host.loader.is_json(&address), is_json) {
            (Some(true), false) => {
                return Err(to_import_failure(
                    "a JSON file needs the attribute `with { type: \"json\" }`".into(),
                ));
            }
            (Some(false), true) => {
                return Err(to_import_failure("the module is not of type \"json\"".into()));
            }
            _ => {}
        }
        let source = self.host.loader.load(&address).map_err(to_import_failure)?;
        if is_json {
            return self
                .load_json(&source, address)?
                .map_err(|reason| ModuleError::Syntax(create_error(reason)));
        }
        let compiled = self
            .compile_within_limits(&source, CompiledModule::new)?
            .map_err(|error| ModuleError::Syntax(SourceError::new(error, &source)))?;
        Ok(self.register_module(Arc::new(compiled), Some(address)))
    }

    /// The inner error is the JSON parser's message. #sec-parse-json-module
    fn load_json(
        &mut self,
        source: &Source,
        address: String,
    ) -> Result<Result<Gc<Module>, String>, ModuleError> {
        let text = self.new_string(source.text());
        let parsed = json::parse::parse(self, text, None);
        Ok(match self.catch_outcome(parsed)? {
            Ok(value) => {
                let module = self
                    .register_module(Arc::new(CompiledModule::new_synthetic(source.name())), Some(address));
                let name = self.key(DEFAULT_EXPORT);
                self.declare_in_module(module, name, PropertyCell::new(value, false));
                Ok(module)
            }
            Err(error) => {
                Err(error.as_object().and_then(|it| self.peek_utf8(it, Name::Message)).unwrap_or_default())
            }
        })
    }

    /// Creates the module record and its binding cells, replacing any module registered at `address`.
    pub(super) fn register_module(
        &mut self,
        compiled: Arc<CompiledModule>,
        address: Option<String>,
    ) -> Gc<Module> {
        self.heap.count_allocation(compiled.source.text().len());
        let module = self.allocate_gc(Module {
            compiled,
            address: address.clone(),
            is_main: false.into(),
            dependencies: GcOnceCell::default(),
            bindings: GcRefCell::default(),
            exports: Default::default(),
            evaluation: Default::default(),
            namespace: Field::new(None),
            meta: Field::new(None),
        });
        let variables = module.compiled.code.iter().flat_map(|code| &code.variables);
        for (name, kind) in variables.filter(|it| it.1 != BindingKind::Import) {
            let (name, value) = (self.key(name), if kind.is_var() { Value::UNDEFINED } else { Value::HOLE });
            self.declare_in_module(module, name, PropertyCell::new(value, !kind.is_constant()));
        }
        if let Some(address) = address {
            let registry = self.get_module_registry();
            registry.0.borrow_mut(registry).insert((address, module.compiled.code.is_none()), module);
        }
        module
    }

    fn declare_in_module(&mut self, module: Gc<Module>, name: Key, cell: PropertyCell) {
        let cell = self.heap.allocate_gc(cell);
        module.bindings.borrow_mut(module).insert(name, ModuleBinding { cell, is_import: false });
    }

    fn get_module_registry(&mut self) -> Gc<ModuleRegistry> {
        self.get_realm_state(|_| ModuleRegistry::default())
    }
}

impl ModuleRequest {
    /// An error message for the first attribute other than `type`. #sec-AllImportAttributesSupported
    pub(super) fn describe_unsupported_attribute(&self) -> Option<String> {
        let (key, _) = self.attributes.iter().find(|it| it.0 != "type")?;
        Some(format!("the import attribute \"{key}\" is not supported"))
    }
}
