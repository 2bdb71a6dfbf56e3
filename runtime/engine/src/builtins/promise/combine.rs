//! `Promise.all`, `allSettled`, `any` and `race`, which differ in the outcomes that they wait for.

use std::cell::Cell;

use super::{PROMISE, get_result_shapes};
use crate::builtins::error::ErrorKind;
use crate::builtins::prelude::*;
use crate::object::NativeFn;
use crate::vm::promise::{Capability, Reaction};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

/// The state of one combinator call.
struct CombinatorState {
    combinator: Combinator,
    capability: Capability,
    /// Not exposed to script until every element has been written.
    results: Object,
    /// The number of pending inputs, plus one until iteration finishes.
    remaining_count: Cell<u64>,
}

mark_fields!(CombinatorState: capability, results; plain: combinator, remaining_count);

/// #sec-promise.all, #sec-promise.allsettled, #sec-promise.any, #sec-promise.race
pub fn run_combinator(vm: &mut Vm, constructor: Value, args: Args, kind: Combinator) -> Completion<Value> {
    let mut capability = vm.new_promise_capability(constructor)?;
    let functions = vm.get_resolving_functions(&mut capability);
    let results = vm.new_array(&[]);
    let state = vm.allocate_gc(CombinatorState {
        combinator: kind,
        capability,
        results,
        remaining_count: Cell::new(1),
    });
    if let Err(throw) = subscribe_to_all(vm, state, constructor, functions, args.get(0)) {
        let reason = vm.catch(throw)?;
        vm.settle_capability(capability, Err(reason))?;
    }
    Ok(capability.promise.into())
}

/// #sec-performpromiseall
fn subscribe_to_all(
    vm: &mut Vm,
    state: Gc<CombinatorState>,
    constructor: Value,
    (resolve, reject): (Object, Object),
    iterable: Value,
) -> Completion<()> {
    let promise_resolve = vm.get_v(constructor, Name::Resolve)?;
    let promise_resolve = vm.require_callable(promise_resolve)?;
    let handlers_can_throw = constructor != vm.get_intrinsic(&PROMISE).into();
    vm.for_of(iterable, |vm, input| {
        let promise = vm.call(promise_resolve, constructor, &[input])?;
        let (on_fulfilled, on_rejected) = match state.combinator {
            Combinator::All => (new_element_function(vm, state, resolve_element)?, reject),
            Combinator::Any => (resolve, new_element_function(vm, state, reject_element)?),
            Combinator::Race => (resolve, reject),
            Combinator::AllSettled => {
                let on_fulfilled = new_element_function(vm, state, resolve_element)?;
                (on_fulfilled, vm.new_sibling_function(on_fulfilled, reject_element))
            }
        };
        let then = vm.get_v(promise, Name::Then)?;
        if !handlers_can_throw && let Some(promise) = vm.as_plain_promise(promise, then) {
            let (on_fulfilled, on_rejected) = (Some(on_fulfilled), Some(on_rejected));
            vm.perform_then(promise, Reaction::Then { on_fulfilled, on_rejected, derived: None });
            return Ok(());
        }
        let then = vm.require_callable(then)?;
        vm.call(then, promise, &[on_fulfilled.into(), on_rejected.into()]).map(drop)
    })?;
    match state.decrement_remaining_count(vm) {
        Some(Ok(results)) => vm.settle_capability(state.capability, Ok(results)),
        Some(Err(error)) => Err(vm.throw(error)),
        None => Ok(()),
    }
}

impl CombinatorState {
    /// Returns the combined outcome when `remaining_count` reaches zero, except for `Race`.
    fn decrement_remaining_count(&self, vm: &mut Vm) -> Option<Result<Value, Value>> {
        self.remaining_count.update(|it| it - 1);
        if self.remaining_count.get() > 0 || self.combinator == Combinator::Race {
            return None;
        }
        if self.combinator != Combinator::Any {
            return Some(Ok(self.results.into()));
        }
        let error = vm.new_error(ErrorKind::Aggregate, "All promises were rejected");
        vm.put_data_property(error, "errors", self.results, Attributes::HIDDEN);
        Some(Err(error.into()))
    }
}

/// Appends an element to `state.results`, and returns a function that captures its index.
fn new_element_function(vm: &mut Vm, state: Gc<CombinatorState>, body: NativeFn) -> Completion<Object> {
    let index = vm.get_array_length(state.results);
    vm.array_push(state.results, Value::UNDEFINED)?;
    state.remaining_count.update(|it| it + 1);
    Ok(vm.new_function("", 1, body, &[state.into(), index.into()]))
}

fn resolve_element(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    settle_element(vm, args, true)
}

fn reject_element(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    settle_element(vm, args, false)
}

/// #sec-promise.all-resolve-element-functions
fn settle_element(vm: &mut Vm, args: Args, is_fulfilled: bool) -> Completion<Value> {
    let state = args.get_capture(0).as_gc::<CombinatorState>().expect("captured by new_element_function");
    // Clearing the captured index implements [[AlreadyCalled]].
    let Some(index) = args.get_capture(1).as_number() else { return Ok(Value::UNDEFINED) };
    args.set_capture(1, Value::UNDEFINED);
    let mut result = args.get(0);
    if state.combinator == Combinator::AllSettled {
        let shapes = get_result_shapes(vm);
        let (shape, status) =
            if is_fulfilled { (shapes.fulfilled, "fulfilled") } else { (shapes.rejected, "rejected") };
        let status = vm.intern_units(Units::Latin1(status.as_bytes()));
        result = vm.new_object_with_shape(shape, &[status.into(), result]).into();
    }
    vm.put_keyed(state.results, index as u32, result)?;
    let (Some(outcome), Some((resolve, reject))) =
        (state.decrement_remaining_count(vm), state.capability.functions)
    else {
        return Ok(Value::UNDEFINED);
    };
    let (Ok(value) | Err(value)) = outcome;
    vm.call(if outcome.is_ok() { resolve } else { reject }, Value::UNDEFINED, &[value])
}
