//! Promise objects and the operations on them that `await` and the built-ins share. #sec-promise-objects

use std::cell::Cell;

use super::coroutine::Coroutine;
use super::{Args, Completion, Job, Rootable, Vm};
use crate::builtins::promise::{PROMISE, PROTOTYPE};
use crate::heap::{Field, Gc, mark_fields, mark_variants};
use crate::object::{BuiltinId, Instance, Native, Object, ObjectData, Property};
use crate::value::{Name, Value};

#[derive(Default)]
pub struct Promise {
    /// `None` while pending, and `Some(false)` if rejected.
    fulfilled: Cell<Option<bool>>,
    handled: Cell<bool>,
    result: Field<Value>,
    /// A linked list, newest first.
    reactions: Field<Option<Gc<ReactionNode>>>,
}

mark_fields!(Promise: result, reactions; plain: fulfilled, handled);

impl ObjectData for Promise {}

impl Promise {
    /// `None` while pending. The value is not rooted.
    pub fn outcome(&self) -> Option<Result<Value, Value>> {
        self.fulfilled
            .get()
            .map(|fulfilled| if fulfilled { Ok(self.result.get()) } else { Err(self.result.get()) })
    }

    /// Newest first. The reactions are not rooted.
    pub fn reactions(&self) -> impl Iterator<Item = Reaction> {
        std::iter::successors(self.reactions.get(), |it| it.next.get()).map(|it| it.reaction)
    }

    pub fn is_handled(&self) -> bool {
        self.handled.get()
    }

    pub fn mark_handled(&self) {
        self.handled.set(true);
    }
}

struct ReactionNode {
    reaction: Reaction,
    next: Field<Option<Gc<ReactionNode>>>,
}

mark_fields!(ReactionNode: reaction, next);

/// The action to run when a promise settles.
#[derive(Clone, Copy)]
pub enum Reaction {
    /// A missing handler forwards the outcome to `derived`.
    Then {
        on_fulfilled: Option<Object>,
        on_rejected: Option<Object>,
        derived: Option<Capability>,
    },
    Resume(Instance<Coroutine>),
}

mark_variants!(Reaction: Then { on_fulfilled, on_rejected, derived }, Resume { 0 });

/// A promise and its resolving functions. #sec-promisecapability-records
#[derive(Clone, Copy)]
pub struct Capability {
    pub promise: Object,
    /// `resolve` and `reject`. `None` for a built-in promise that the engine settles exactly once.
    pub functions: Option<(Object, Object)>,
}

mark_fields!(Capability: promise, functions);

impl Rootable for Capability {
    fn push_roots(self, root_stack: &mut Vec<Value>) {
        (self.promise, self.functions).push_roots(root_stack);
    }
}

impl From<Instance<Promise>> for Capability {
    fn from(promise: Instance<Promise>) -> Self {
        Self { promise: promise.object(), functions: None }
    }
}

impl Vm {
    pub fn new_promise(&mut self) -> Instance<Promise> {
        let prototype = self.get_intrinsic(&PROTOTYPE);
        self.new_instance(prototype, Promise::default())
    }

    /// For `%Promise%`, the functions are created lazily by [`Vm::get_resolving_functions`]. #sec-newpromisecapability
    pub fn new_promise_capability(&mut self, constructor: Value) -> Completion<Capability> {
        fn executor(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
            if !args.get_capture(0).is_undefined() || !args.get_capture(1).is_undefined() {
                return Err(vm.throw_type_error(
                    "Promise executor has already been invoked with non-undefined arguments",
                ));
            }
            (0..2).for_each(|index| args.set_capture(index, args.get(index)));
            Ok(Value::UNDEFINED)
        }
        let constructor = self.require_constructor(constructor)?;
        if constructor == self.get_intrinsic(&PROMISE) {
            return Ok(self.new_promise().into());
        }
        let executor = self.new_function("", 2, executor, &[Value::UNDEFINED; 2]);
        let promise = self.construct(constructor, &[executor.into()], constructor)?;
        let get_function = |index: usize| executor.get_captures().slots()[index].get().as_callable();
        match get_function(0).zip(get_function(1)) {
            None => Err(self.throw_type_error("Promise resolve or reject function is not callable")),
            functions => Ok(self.root_value(Capability { promise, functions })),
        }
    }

    /// The capability's `resolve` and `reject`, which are created on first use.
    pub fn get_resolving_functions(&mut self, capability: &mut Capability) -> (Object, Object) {
        let promise = capability.promise;
        *capability.functions.get_or_insert_with(|| {
            self.create_resolving_functions(promise.data().expect("a built-in promise"))
        })
    }

    /// Resolves `capability` if `outcome` is `Ok`, and rejects it otherwise.
    pub fn settle_capability(
        &mut self,
        capability: Capability,
        outcome: Result<Value, Value>,
    ) -> Completion<()> {
        match (capability.functions, capability.promise.data::<Promise>(), outcome) {
            (Some((function, _)), _, Ok(value)) | (Some((_, function)), _, Err(value)) => {
                self.call(function, Value::UNDEFINED, &[value]).map(drop)
            }
            (None, Some(promise), Ok(value)) => self.resolve_promise(promise, value),
            (None, Some(promise), Err(_)) => {
                self.settle_promise(promise, outcome);
                Ok(())
            }
            (None, None, _) => unreachable!("only built-in promises lack functions"),
        }
    }

    /// Catches the exception of `result` as `Err(value)`. Fails only if termination is requested.
    pub fn catch_outcome<T>(&mut self, result: Completion<T>) -> Completion<Result<T, Value>> {
        result.map_or_else(|throw| self.catch(throw).map(Err), |value| Ok(Ok(value)))
    }

    /// #sec-createresolvingfunctions
    pub fn create_resolving_functions(&mut self, promise: Instance<Promise>) -> (Object, Object) {
        fn settle_once(vm: &mut Vm, args: Args, outcome: Result<Value, Value>) -> Completion<Value> {
            // The two functions share their captures.
            if let Some(promise) = args.get_capture(0).data::<Promise>() {
                args.set_capture(0, Value::UNDEFINED);
                let promise = vm.root_value(promise);
                vm.settle_capability(promise.into(), outcome)?;
            }
            Ok(Value::UNDEFINED)
        }
        let resolve =
            self.new_function("", 1, |vm, _, args| settle_once(vm, args, Ok(args.get(0))), &[promise.into()]);
        (resolve, self.new_sibling_function(resolve, |vm, _, args| settle_once(vm, args, Err(args.get(0)))))
    }

    /// #sec-promise-resolve-functions
    fn resolve_promise(&mut self, promise: Instance<Promise>, value: Value) -> Completion<()> {
        let Some(thenable) = value.as_object() else {
            self.settle_promise(promise, Ok(value));
            return Ok(());
        };
        let then = match thenable == promise.object() {
            true => Err(self.throw_type_error("Chaining cycle detected for promise #<Promise>")),
            false => self.get(thenable, Name::Then),
        };
        match self.catch_outcome(then)?.map(Value::as_callable) {
            Ok(Some(then)) => self.enqueue_job(Job::ResolveThenable { promise, thenable, then }),
            Ok(None) => self.settle_promise(promise, Ok(value)),
            Err(reason) => self.settle_promise(promise, Err(reason)),
        }
        Ok(())
    }

    /// #sec-newpromiseresolvethenablejob
    pub(super) fn run_thenable_job(
        &mut self,
        promise: Instance<Promise>,
        thenable: Object,
        then: Object,
    ) -> Completion<()> {
        let Some(source) = self.as_plain_promise(thenable.into(), then.into()) else {
            return self.call_with_resolving_functions(promise, then, thenable.into());
        };
        let derived = Some(promise.into());
        self.perform_then(source, Reaction::Then { on_fulfilled: None, on_rejected: None, derived });
        Ok(())
    }

    /// `value`, if calling `then` on it would run no script and return a promise that script cannot observe.
    pub fn as_plain_promise(&mut self, value: Value, then: Value) -> Option<Instance<Promise>> {
        let then = then.data::<Native>().filter(|it| it.builtin_id == BuiltinId::PromiseThen)?;
        value
            .data()
            .filter(|&promise| then.realm == self.realm() && self.has_default_promise_species(promise))
    }

    /// Whether the species of `promise` is `%Promise%`, if that can be determined without running script.
    #[inline]
    pub fn has_default_promise_species(&mut self, promise: Instance<Promise>) -> bool {
        let constructor = self.get_intrinsic(&PROMISE);
        self.peek_property(promise.object(), Name::Constructor).and_then(Property::value)
            == Some(constructor.into())
            && self
                .peek_property(constructor, Name::SymbolSpecies)
                .and_then(|it| it.accessor()?.getter)
                .is_some_and(|getter| Value::from(getter).builtin_id() == BuiltinId::Species)
    }

    /// Calls `function`, an executor or `then` method, to settle `promise`. An exception calls `reject`.
    pub fn call_with_resolving_functions(
        &mut self,
        promise: Instance<Promise>,
        function: Object,
        this: Value,
    ) -> Completion<()> {
        let (resolve, reject) = self.create_resolving_functions(promise);
        if let Err(throw) = self.call(function, this, &[resolve.into(), reject.into()]) {
            let reason = self.catch(throw)?;
            self.call(reject, Value::UNDEFINED, &[reason])?;
        }
        Ok(())
    }

    /// Fulfils or rejects a pending promise. #sec-triggerpromisereactions
    pub fn settle_promise(&mut self, promise: Instance<Promise>, outcome: Result<Value, Value>) {
        let (Ok(value) | Err(value)) = outcome;
        promise.fulfilled.set(Some(outcome.is_ok()));
        promise.result.set(promise, value);
        self.notify_observer(move |observer, _| observer.mark_dirty(promise.into()));
        if outcome.is_err() && !promise.is_handled() {
            self.jobs.rejected.push_back(promise);
        }
        let (mut newest, mut oldest) = (promise.reactions.take(), None);
        while let Some(node) = newest {
            newest = node.next.replace(node, oldest);
            oldest = Some(node);
        }
        for node in std::iter::successors(oldest, |it| it.next.get()) {
            self.enqueue_job(Job::React { reaction: node.reaction, outcome });
        }
    }

    /// #sec-performpromisethen
    pub fn perform_then(&mut self, promise: Instance<Promise>, reaction: Reaction) {
        promise.mark_handled();
        match promise.outcome() {
            Some(outcome) => self.enqueue_job(Job::React { reaction, outcome }),
            None => promise.reactions.set(
                promise,
                Some(
                    self.heap
                        .allocate_gc(ReactionNode { reaction, next: Field::new(promise.reactions.get()) }),
                ),
            ),
        }
    }

    /// #sec-newpromisereactionjob
    pub(super) fn run_reaction(
        &mut self,
        reaction: Reaction,
        mut outcome: Result<Value, Value>,
    ) -> Completion<()> {
        let (on_fulfilled, on_rejected, derived) = match reaction {
            Reaction::Resume(coroutine) => return self.resume_after_await(coroutine, outcome),
            Reaction::Then { on_fulfilled, on_rejected, derived } => (on_fulfilled, on_rejected, derived),
        };
        let (Ok(value) | Err(value)) = outcome;
        if let Some(handler) = if outcome.is_ok() { on_fulfilled } else { on_rejected } {
            let result = self.call(handler, Value::UNDEFINED, &[value]);
            outcome = self.catch_outcome(result)?;
        }
        derived.map_or(Ok(()), |derived| self.settle_capability(derived, outcome))
    }

    /// #sec-promise-resolve
    pub fn promise_resolve(&mut self, constructor: Object, value: Value) -> Completion<Object> {
        if let Some(promise) = value.data::<Promise>()
            && self.get(promise.object(), Name::Constructor)? == constructor.into()
        {
            return Ok(promise.object());
        }
        let capability = self.new_promise_capability(constructor.into())?;
        self.settle_capability(capability, Ok(value))?;
        Ok(capability.promise)
    }

    /// Reacts to `value` as `await` does. #await
    pub fn await_value(&mut self, value: Value, reaction: Reaction) -> Completion<()> {
        if !value.is_object() {
            self.enqueue_job(Job::React { reaction, outcome: Ok(value) });
            return Ok(());
        }
        let constructor = self.get_intrinsic(&PROMISE);
        let promise = self.promise_resolve(constructor, value)?;
        self.perform_then(promise.data().expect("%Promise% constructs a promise"), reaction);
        Ok(())
    }
}
