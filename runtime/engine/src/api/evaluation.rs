//! Starts programs, and tracks the modules whose evaluation has not finished.

use super::{Compiled, Error, Program, Result};
use crate::heap::{Gc, GcRefCell, mark_fields};
use crate::module::{Module, ModuleError};
use crate::object::Instance;
use crate::value::Value as RawValue;
use crate::vm::Vm;
use crate::vm::promise::Promise;

/// The modules that the host has started, and whose top-level `await` hasn't finished.
#[derive(Default)]
struct Evaluations(GcRefCell<Vec<Evaluation>>);

pub(super) struct Evaluation {
    pub module: Gc<Module>,
    promise: Instance<Promise>,
}

mark_fields!(Evaluations: 0);
mark_fields!(Evaluation: module, promise);

impl Vm {
    /// Returns a script's completion value, or a module's namespace and its evaluation promise.
    pub(super) fn start_program(
        &mut self,
        program: &Program,
    ) -> Result<(RawValue, Option<Instance<Promise>>)> {
        match &program.0 {
            Compiled::Script(script) => {
                let result = self.run_code(script.clone(), RawValue::UNDEFINED);
                Ok((self.convert_completion(result)?, None))
            }
            Compiled::Module(module) => {
                let (module, promise) = self.run_module(module.clone()).map_err(|failure| match failure {
                    ModuleError::Syntax(error) => Error::Syntax(error),
                    ModuleError::Import(error) => Error::Import(error),
                    ModuleError::Thrown(throw) => self.convert_throw(throw),
                })?;
                promise.mark_handled();
                let evaluations = self.get_engine_state::<Evaluations>();
                evaluations.0.borrow_mut(evaluations).push(Evaluation { module, promise });
                self.check_evaluations(Some(promise))?;
                Ok((self.get_namespace_cell(module).value.get(), Some(promise)))
            }
        }
    }

    /// Removes the fulfilled evaluations, and reports the oldest rejected one. If `awaited` is set, only the
    /// evaluation with that promise is reported.
    pub(super) fn check_evaluations(&mut self, awaited: Option<Instance<Promise>>) -> Result<()> {
        self.get_engine_state::<Evaluations>()
            .0
            .borrow_for_removal()
            .retain(|it| !matches!(it.promise.outcome(), Some(Ok(_))));
        let failed = self.take_evaluation(awaited, |promise| promise.outcome().is_some());
        let reason = failed.and_then(|it| it.promise.outcome()?.err());
        reason.map_or(Ok(()), |reason| Err(Error::Uncaught(self.describe_exception(reason))))
    }

    /// Removes the oldest evaluation whose promise satisfies `predicate` and, if `awaited` is set, equals it.
    pub(super) fn take_evaluation(
        &mut self,
        awaited: Option<Instance<Promise>>,
        predicate: impl Fn(&Promise) -> bool,
    ) -> Option<Evaluation> {
        let evaluations = self.get_engine_state::<Evaluations>();
        let is_match = |it: &mut Evaluation| {
            awaited.is_none_or(|awaited| awaited.object() == it.promise.object()) && predicate(&it.promise)
        };
        evaluations.0.borrow_for_removal().extract_if(.., is_match).next()
    }

    pub(super) fn discard_evaluations(&mut self) {
        self.get_engine_state::<Evaluations>().0.take();
    }
}
