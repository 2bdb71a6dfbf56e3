//! `import()`. #sec-import-calls

use swc_common::DUMMY_SP;

use super::entries::ModuleRequest;
use super::load::Referrer;
use super::{Module, ModuleError};
use crate::builtins::prelude::*;
use crate::vm::promise::{Promise, Reaction};
use crate::vm::{Code, Job, SourceError};

struct DynamicImport {
    request: ModuleRequest,
    importer: Gc<Code>,
    promise: Instance<Promise>,
}

mark_fields!(DynamicImport: importer, promise; plain: request);

impl Vm {
    /// `import(specifier, options)` in `code`. #sec-evaluate-import-call
    pub fn evaluate_import_call(
        &mut self,
        code: Gc<Code>,
        specifier: Value,
        options: Value,
    ) -> Completion<Value> {
        let promise = self.new_promise();
        let request = self.parse_import_arguments(specifier, options);
        match self.catch_outcome(request)? {
            Ok(request) => {
                // In a job, so that no module starts while another is being evaluated.
                let import = self.allocate_gc(DynamicImport { request, importer: code, promise });
                let job = self.new_function("", 0, continue_import, &[import.into()]);
                self.enqueue_job(Job::Call(job));
            }
            Err(error) => self.settle_promise(promise, Err(error)),
        }
        Ok(promise.into())
    }

    fn parse_import_arguments(&mut self, specifier: Value, options: Value) -> Completion<ModuleRequest> {
        let mut request = ModuleRequest {
            specifier: self.to_string(specifier)?.units().to_str()?.into(),
            attributes: Vec::new(),
        };
        let Some(options) = options.defined() else { return Ok(request) };
        let options = options
            .as_object()
            .ok_or_else(|| self.throw_type_error("The second argument of import() must be an object"))?;
        let Some(attributes) = self.get(options, "with")?.defined() else { return Ok(request) };
        let attributes = attributes
            .as_object()
            .ok_or_else(|| self.throw_type_error("The 'with' option of import() must be an object"))?;
        // Every getter runs before any value is checked.
        let mut are_strings = true;
        self.for_each_enumerable(
            attributes,
            |key| !key.is_symbol(),
            |vm, key, value| {
                are_strings &= value.is_string();
                if let Some(text) = value.as_string() {
                    request.attributes.push((key.to_string(), vm.flatten(text)?.units().to_str()?.into()));
                }
                Ok(())
            },
        )?;
        if !are_strings {
            return Err(self.throw_type_error("Import attribute values must be strings"));
        }
        match request.describe_unsupported_attribute() {
            Some(reason) => {
                Err(self.throw_type_error(format!("Cannot import '{}': {reason}", request.specifier)))
            }
            None => Ok(request),
        }
    }

    fn load_and_link(&mut self, import: &DynamicImport) -> Completion<Gc<Module>> {
        let source = &import.importer.bytecode.source;
        let address = match import.importer.module.as_gc::<Module>() {
            Some(module) => module.address.clone(),
            None => self.host.loader.address_of(source.origin()),
        };
        let referrer = Referrer { address: address.as_deref(), source, span: DUMMY_SP };
        let linked = self.load_module(&import.request, referrer).and_then(|module| {
            self.link_module(module)?;
            Ok(module)
        });
        // The importer's frame is gone, so the message includes the location in place of a stack trace.
        let format_error = |error: SourceError| match error.span.is_dummy() {
            true => format!("{} (imported from {})", error.message, error.source.name()),
            false => error.to_string(),
        };
        linked.map_err(|failure| match failure {
            ModuleError::Syntax(error) => self.throw_syntax_error(format_error(error)),
            ModuleError::Import(error) => self.throw_type_error(format_error(error)),
            ModuleError::Thrown(throw) => throw,
        })
    }
}

/// #sec-ContinueDynamicImport
fn continue_import(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let import = args.get_capture(0).as_gc::<DynamicImport>().expect("captured by `dynamic_import`");
    let linked = vm.load_and_link(&import);
    match vm.catch_outcome(linked)? {
        Ok(module) => {
            let namespace = vm.get_namespace_cell(module).value.get();
            let return_namespace = vm.new_function("", 0, |_, _, args| Ok(args.get_capture(0)), &[namespace]);
            let evaluation = vm.evaluate_module(module)?;
            let derived = Some(import.promise.into());
            vm.perform_then(
                evaluation,
                Reaction::Then { on_fulfilled: Some(return_namespace), on_rejected: None, derived },
            );
        }
        Err(error) => vm.settle_promise(import.promise, Err(error)),
    }
    Ok(Value::UNDEFINED)
}
