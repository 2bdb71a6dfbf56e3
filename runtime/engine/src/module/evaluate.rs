//! Evaluates linked modules, dependencies first, with top-level `await`. #sec-moduleevaluation

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use unsugar_syntax::Source;

use super::Module;
use crate::builtins::error::ErrorKind;
use crate::builtins::prelude::*;
use crate::bytecode::FunctionKind;
use crate::vm::promise::{Promise, Reaction};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Unlinked,
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

/// The fields of a cyclic module record that evaluation uses.
#[derive(Default)]
pub(super) struct EvaluationState {
    status: Cell<Status>,
    error: Field<Option<Value>>,
    /// `[[DFSAncestorIndex]]`: the lowest depth-first index known to be reachable from the module.
    ancestor_index: Cell<usize>,
    cycle_root: Field<Option<Gc<Module>>>,
    /// `[[AsyncEvaluationOrder]]`: set while the module or a dependency is evaluating asynchronously.
    async_order: Cell<Option<u64>>,
    async_parents: GcRefCell<Vec<Gc<Module>>>,
    pending_dependency_count: Cell<usize>,
    promise: Field<Option<Instance<Promise>>>,
}

mark_fields!(EvaluationState: error, cycle_root, async_parents, promise; plain: status, ancestor_index, async_order, pending_dependency_count);

impl EvaluationState {
    pub fn status(&self) -> Status {
        self.status.get()
    }

    pub fn mark_linked(&self) {
        self.status.set(Status::Linked);
    }

    fn mark_evaluated(&self, owner: Gc<Module>, error: Option<Value>) {
        self.status.set(Status::Evaluated);
        self.async_order.set(None);
        self.error.set(owner, error);
    }

    /// Whether the module, or the cycle that it is part of, has thrown.
    fn has_failed(&self) -> bool {
        self.error.get().or_else(|| self.cycle_root.get()?.evaluation.error.get()).is_some()
    }

    fn update_ancestor_index(&self, index: usize) {
        self.ancestor_index.set(self.ancestor_index.get().min(index));
    }
}

/// #sec-IncrementModuleAsyncEvaluationCount
#[derive(Default)]
struct AsyncEvaluationCount(Cell<u64>);

mark_fields!(AsyncEvaluationCount; plain: 0);

/// A module whose dependencies the depth-first search is visiting.
struct SearchFrame {
    module: Gc<Module>,
    index: usize,
    next_dependency_index: usize,
}

impl Module {
    fn has_top_level_await(&self) -> bool {
        self.compiled.code.as_ref().is_some_and(|code| code.body.function_kind == FunctionKind::Async)
    }
}

/// The source of a module in the graph of `root` that is suspended at a top-level `await`, or that of `root`.
pub fn find_awaiting_source(root: Gc<Module>) -> Arc<Source> {
    let (mut pending, mut visited) = (vec![root], FxHashSet::default());
    while let Some(module) = pending.pop() {
        if module.evaluation.status() == Status::EvaluatingAsync
            && module.evaluation.pending_dependency_count.get() == 0
        {
            return module.compiled.source.clone();
        }
        pending.extend(module.dependencies().iter().rev().filter(|&&it| visited.insert(it)));
    }
    root.compiled.source.clone()
}

impl Vm {
    /// Fails only on termination: an exception rejects the promise. #sec-moduleevaluation
    pub(super) fn evaluate_module(&mut self, module: Gc<Module>) -> Completion<Instance<Promise>> {
        let module = module.evaluation.cycle_root.get().unwrap_or(module);
        if let Some(promise) = module.evaluation.promise.get() {
            return Ok(promise);
        }
        let promise = self.new_promise();
        module.evaluation.promise.set(module, Some(promise));
        let mut evaluation_stack = Vec::new();
        if let Err(throw) = self.evaluate_graph(module, &mut evaluation_stack) {
            let caught = self.catch(throw);
            let error = caught.unwrap_or_else(|_| {
                self.new_error(ErrorKind::Plain, "Module evaluation was terminated").into()
            });
            evaluation_stack.iter().for_each(|&it| it.evaluation.mark_evaluated(it, Some(error)));
            promise.mark_handled();
            self.settle_promise(promise, Err(error));
            caught?;
        } else if module.evaluation.status() == Status::Evaluated {
            self.settle_promise(promise, Ok(Value::UNDEFINED));
        }
        Ok(promise)
    }

    /// Tarjan's strongly connected components algorithm, which executes each module in post-order.
    /// #sec-innermoduleevaluation
    fn evaluate_graph(&mut self, root: Gc<Module>, evaluation_stack: &mut Vec<Gc<Module>>) -> Completion<()> {
        if let Some(error) = root.evaluation.error.get() {
            return Err(self.throw(error));
        }
        let mut visit_count = 0;
        let mut start_visit = |module: Gc<Module>, evaluation_stack: &mut Vec<_>| {
            visit_count += 1;
            module.evaluation.status.set(Status::Evaluating);
            module.evaluation.ancestor_index.set(visit_count);
            evaluation_stack.push(module);
            SearchFrame { module, index: visit_count, next_dependency_index: 0 }
        };
        let mut path = Vec::from_iter(
            (root.evaluation.status() == Status::Linked).then(|| start_visit(root, evaluation_stack)),
        );
        while let Some(frame) = path.last_mut() {
            let SearchFrame { module, index, .. } = *frame;
            match module.dependencies().get(frame.next_dependency_index) {
                Some(&dependency) if dependency.evaluation.status() == Status::Linked => {
                    path.push(start_visit(dependency, evaluation_stack));
                }
                Some(&dependency) => {
                    frame.next_dependency_index += 1;
                    self.record_dependency(module, dependency)?;
                }
                None => {
                    self.with_handle_scope(|vm| vm.execute_or_defer_module(module))?;
                    if module.evaluation.ancestor_index.get() == index {
                        pop_component(module, evaluation_stack);
                    }
                    path.pop();
                }
            }
        }
        Ok(())
    }

    /// Updates the state of `module` for a `dependency` that the search has already visited.
    fn record_dependency(&mut self, module: Gc<Module>, mut dependency: Gc<Module>) -> Completion<()> {
        if dependency.evaluation.status() == Status::Evaluating {
            module.evaluation.update_ancestor_index(dependency.evaluation.ancestor_index.get());
        } else {
            let own_error = dependency.evaluation.error.get();
            dependency = dependency.evaluation.cycle_root.get().unwrap_or(dependency);
            if let Some(error) = own_error.or(dependency.evaluation.error.get()) {
                return Err(self.throw(error));
            }
        }
        if dependency.evaluation.async_order.get().is_some() {
            module.evaluation.pending_dependency_count.update(|count| count + 1);
            dependency.evaluation.async_parents.borrow_mut(dependency).push(module);
        }
        Ok(())
    }

    fn execute_or_defer_module(&mut self, module: Gc<Module>) -> Completion<()> {
        let must_wait = module.evaluation.pending_dependency_count.get() > 0;
        if !must_wait && !module.has_top_level_await() {
            return self.execute_module(module).map(drop);
        }
        let count = self.get_engine_state::<AsyncEvaluationCount>();
        count.0.update(|count| count + 1);
        module.evaluation.async_order.set(Some(count.0.get()));
        if must_wait { Ok(()) } else { self.execute_async_module(module) }
    }

    fn execute_module(&mut self, module: Gc<Module>) -> Completion<Value> {
        let code = module.compiled.code.as_ref();
        code.map_or(Ok(Value::UNDEFINED), |code| self.run_code(code.body.clone(), module.into()))
    }

    /// #sec-execute-async-module
    fn execute_async_module(&mut self, module: Gc<Module>) -> Completion<()> {
        fn get_captured_module(args: Args) -> Gc<Module> {
            args.get_capture(0).as_gc().expect("`execute_async_module` captures the module")
        }
        let on_fulfilled = self.new_function(
            "",
            0,
            |vm, _, args| vm.async_module_fulfilled(get_captured_module(args)).map(|()| Value::UNDEFINED),
            &[module.into()],
        );
        let on_rejected = self.new_sibling_function(on_fulfilled, |vm, _, args| {
            vm.async_module_rejected(get_captured_module(args), args.get(0));
            Ok(Value::UNDEFINED)
        });
        let promise = self.execute_module(module)?.data().expect("an async module body returns a promise");
        self.perform_then(
            promise,
            Reaction::Then {
                on_fulfilled: Some(on_fulfilled),
                on_rejected: Some(on_rejected),
                derived: None,
            },
        );
        Ok(())
    }

    /// #sec-async-module-execution-fulfilled
    fn async_module_fulfilled(&mut self, module: Gc<Module>) -> Completion<()> {
        if module.evaluation.status() == Status::Evaluated {
            return Ok(());
        }
        self.finish_async_module(module, None);
        self.for_each(gather_available_ancestors(module), |vm, ancestor| {
            if ancestor.evaluation.status() == Status::Evaluated {
                return Ok(());
            }
            let result = match ancestor.has_top_level_await() {
                true => vm.execute_async_module(ancestor),
                false => vm.execute_module(ancestor).map(|_| vm.finish_async_module(ancestor, None)),
            };
            if let Err(error) = vm.catch_outcome(result)? {
                vm.async_module_rejected(ancestor, error);
            }
            Ok(())
        })
    }

    /// #sec-async-module-execution-rejected
    fn async_module_rejected(&mut self, module: Gc<Module>, error: Value) {
        let mut pending = vec![module];
        while let Some(module) = pending.pop() {
            if module.evaluation.status() != Status::Evaluated {
                self.finish_async_module(module, Some(error));
                pending.extend(module.evaluation.async_parents.borrow().iter().rev());
            }
        }
    }

    fn finish_async_module(&mut self, module: Gc<Module>, error: Option<Value>) {
        module.evaluation.mark_evaluated(module, error);
        if let Some(promise) = module.evaluation.promise.get() {
            self.settle_promise(promise, error.map_or(Ok(Value::UNDEFINED), Err));
        }
    }
}

/// Pops `root` and the rest of its strongly connected component from `evaluation_stack`.
fn pop_component(root: Gc<Module>, evaluation_stack: &mut Vec<Gc<Module>>) {
    let start = evaluation_stack.iter().rposition(|&it| it == root).expect("`start_visit` pushed `root`");
    for member in evaluation_stack.drain(start..) {
        let is_async = member.evaluation.async_order.get().is_some();
        member.evaluation.status.set(if is_async { Status::EvaluatingAsync } else { Status::Evaluated });
        member.evaluation.cycle_root.set(member, Some(root));
    }
}

/// The modules with no pending dependency now that `module` has finished, in evaluation order.
/// #sec-gather-available-ancestors
fn gather_available_ancestors(module: Gc<Module>) -> Vec<Gc<Module>> {
    let (mut available, mut worklist) = (Vec::new(), vec![module]);
    while let Some(module) = worklist.pop() {
        for &parent in
            module.evaluation.async_parents.borrow().iter().filter(|it| !it.evaluation.has_failed())
        {
            parent.evaluation.pending_dependency_count.update(|count| count - 1);
            if parent.evaluation.pending_dependency_count.get() == 0 {
                available.push(parent);
                worklist.extend((!parent.has_top_level_await()).then_some(parent));
            }
        }
    }
    available.sort_unstable_by_key(|it| it.evaluation.async_order.get());
    available
}
