//! `Promise`: the constructor and its methods. The states and jobs are in [`crate::vm::promise`].
//! #sec-promise-objects

mod combine;

use combine::{Combinator, run_combinator};

use super::prelude::*;
use crate::object::{NativeFn, Shape};
use crate::vm::promise::{Promise, Reaction};

pub static PROMISE: Builtin = Builtin::constructor("Promise", 1, construct, Some(&PROTOTYPE)).members(&[
    method("all", 1, |vm, this, args| run_combinator(vm, this, args, Combinator::All)),
    method("allSettled", 1, |vm, this, args| run_combinator(vm, this, args, Combinator::AllSettled)),
    method("any", 1, |vm, this, args| run_combinator(vm, this, args, Combinator::Any)),
    method("resolve", 1, resolve),
    method("withResolvers", 0, with_resolvers),
    method("race", 1, |vm, this, args| run_combinator(vm, this, args, Combinator::Race)),
    method("reject", 1, reject),
    method("try", 1, promise_try),
    species(),
]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&PROMISE).members(&[
    method("then", 2, then).builtin_id(BuiltinId::PromiseThen),
    method("catch", 1, |vm, this, args| vm.invoke(this, Name::Then, &[Value::UNDEFINED, args.get(0)])),
    method("finally", 1, finally),
    tag("Promise"),
]);

/// #sec-promise-executor
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    if new_target.is_undefined() {
        return Err(vm.throw_type_error("Promise constructor cannot be invoked without 'new'"));
    }
    let Some(executor) = args.get(0).as_callable() else {
        return Err(
            vm.throw_type_error_about(args.get(0), |it| format!("Promise resolver {it} is not a function"))
        );
    };
    let prototype = vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?;
    let promise = vm.new_instance(prototype, Promise::default());
    vm.call_with_resolving_functions(promise, executor, Value::UNDEFINED)?;
    Ok(promise.into())
}

/// #sec-promise.resolve
fn resolve(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let constructor = super::object::require_object(vm, this, "PromiseResolve")?;
    Ok(vm.promise_resolve(constructor, args.get(0))?.into())
}

/// #sec-promise.reject
fn reject(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let capability = vm.new_promise_capability(this)?;
    vm.settle_capability(capability, Err(args.get(0)))?;
    Ok(capability.promise.into())
}

/// #sec-promise.try
fn promise_try(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let capability = vm.new_promise_capability(this)?;
    let result = vm.require_callable(args.get(0)).and_then(|it| vm.call(it, Value::UNDEFINED, args.from(1)));
    let outcome = vm.catch_outcome(result)?;
    vm.settle_capability(capability, outcome)?;
    Ok(capability.promise.into())
}

/// #sec-promise.withResolvers
fn with_resolvers(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let mut capability = vm.new_promise_capability(this)?;
    let (resolve, reject) = vm.get_resolving_functions(&mut capability);
    let shape = get_result_shapes(vm).resolvers;
    Ok(vm.new_object_with_shape(shape, &[capability.promise, resolve, reject].map(Value::from)).into())
}

/// The shapes of the objects that `withResolvers` and `allSettled` create.
struct ResultShapes {
    resolvers: Gc<Shape>,
    fulfilled: Gc<Shape>,
    rejected: Gc<Shape>,
}

mark_fields!(ResultShapes: resolvers, fulfilled, rejected);

fn get_result_shapes(vm: &mut Vm) -> Gc<ResultShapes> {
    vm.get_realm_state(|vm| {
        let mut shape = |names: &[&str]| {
            let keys: Vec<Key> = names.iter().map(|&name| vm.key(name)).collect();
            vm.get_shape_with_keys(keys)
        };
        ResultShapes {
            resolvers: shape(&["promise", "resolve", "reject"]),
            fulfilled: shape(&["status", "value"]),
            rejected: shape(&["status", "reason"]),
        }
    })
}

/// #sec-promise.prototype.then
fn then(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let promise = vm.require_this::<Promise>(this, "Promise")?;
    let derived = if vm.has_default_promise_species(promise) {
        vm.new_promise().into()
    } else {
        let constructor = vm.species_constructor(promise.object(), &PROMISE)?;
        vm.new_promise_capability(constructor.into())?
    };
    let (on_fulfilled, on_rejected) = (args.get(0).as_callable(), args.get(1).as_callable());
    vm.perform_then(promise, Reaction::Then { on_fulfilled, on_rejected, derived: Some(derived) });
    Ok(derived.promise.into())
}

/// #sec-promise.prototype.finally
fn finally(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    /// Calls the handler, awaits its result, then calls `restore_outcome` with `args[0]` captured.
    fn run_handler(vm: &mut Vm, args: Args, restore_outcome: NativeFn) -> Completion<Value> {
        let [handler, constructor] =
            [0, 1].map(|it| args.get_capture(it).as_object().expect("captured by `finally`"));
        let result = vm.call(handler, Value::UNDEFINED, &[])?;
        let promise = vm.promise_resolve(constructor, result)?;
        let restore_outcome = vm.new_function("", 0, restore_outcome, &[args.get(0)]);
        vm.invoke(promise.into(), Name::Then, &[restore_outcome.into()])
    }
    fn then_finally(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
        run_handler(vm, args, |_, _, args| Ok(args.get_capture(0)))
    }
    fn catch_finally(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
        run_handler(vm, args, |vm, _, args| Err(vm.throw(args.get_capture(0))))
    }
    let promise = this.as_object().ok_or_else(|| vm.throw_incompatible_receiver(this, "Promise"))?;
    let constructor = vm.species_constructor(promise, &PROMISE)?;
    let mut handlers = [args.get(0); 2];
    if args.get(0).as_callable().is_some() {
        let on_fulfilled = vm.new_function("", 1, then_finally, &[args.get(0), constructor.into()]);
        handlers = [on_fulfilled.into(), vm.new_sibling_function(on_fulfilled, catch_finally).into()];
    }
    vm.invoke(this, Name::Then, &handlers)
}
