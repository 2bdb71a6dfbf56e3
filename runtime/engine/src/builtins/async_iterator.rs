//! `%AsyncIteratorPrototype%`, and the async-from-sync iterator adapter.

use super::prelude::*;
use crate::vm::IteratorRecord;
use crate::vm::coroutine::ResumeMode;
use crate::vm::promise::{Promise, Reaction};

pub static PROTOTYPE: Builtin = Builtin::object().members(&[
    method("[Symbol.asyncIterator]", 0, |_, this, _| Ok(this)),
    method("[Symbol.asyncDispose]", 0, dispose),
]);

/// #sec-%asyncfromsynciteratorprototype%-object
static FROM_SYNC_PROTOTYPE: Builtin = Builtin::object().inherits(&PROTOTYPE).members(&[
    method("next", 1, |vm, this, args| forward_call(vm, this, ResumeMode::Next, args)),
    method("return", 1, |vm, this, args| forward_call(vm, this, ResumeMode::Return, args)),
    method("throw", 1, |vm, this, args| forward_call(vm, this, ResumeMode::Throw, args)),
]);

struct AsyncFromSyncIterator(IteratorRecord);

mark_fields!(AsyncFromSyncIterator: 0);

impl ObjectData for AsyncFromSyncIterator {}

/// Wraps the synchronous iterator `record` in an Async-from-Sync Iterator object.
pub fn wrap_sync_iterator(vm: &mut Vm, record: IteratorRecord) -> Object {
    let prototype = vm.get_intrinsic(&FROM_SYNC_PROTOTYPE);
    vm.new_instance(prototype, AsyncFromSyncIterator(record)).object()
}

/// Passes a new promise to `operation` and returns it. If `operation` throws, the promise is rejected.
fn with_new_promise(
    vm: &mut Vm,
    operation: impl FnOnce(&mut Vm, Instance<Promise>) -> Completion<()>,
) -> Completion<Value> {
    let promise = vm.new_promise();
    let completion = operation(vm, promise);
    if let Err(error) = vm.catch_outcome(completion)? {
        vm.settle_promise(promise, Err(error));
    }
    Ok(promise.into())
}

/// #sec-%asynciteratorprototype%-%symbol.asyncdispose%
fn dispose(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    with_new_promise(vm, |vm, promise| {
        let Some(method) = vm.get_method(this, Name::Return)? else {
            return vm.settle_capability(promise.into(), Ok(Value::UNDEFINED));
        };
        let result = vm.call(method, this, &[])?;
        let on_fulfilled = Some(vm.new_function("", 1, |_, _, _| Ok(Value::UNDEFINED), &[]));
        vm.await_value(
            result,
            Reaction::Then { on_fulfilled, on_rejected: None, derived: Some(promise.into()) },
        )
    })
}

/// Calls the `next`, `return` or `throw` method of the wrapped iterator, according to `resume_mode`.
fn forward_call(vm: &mut Vm, this: Value, resume_mode: ResumeMode, args: Args) -> Completion<Value> {
    let IteratorRecord { iterator, next } =
        vm.require_this::<AsyncFromSyncIterator>(this, "Async-from-Sync Iterator")?.0;
    with_new_promise(vm, |vm, promise| {
        let method = match resume_mode {
            ResumeMode::Next => Some(vm.require_callable(next)?),
            ResumeMode::Return => vm.get_method(iterator.into(), Name::Return)?,
            ResumeMode::Throw => vm.get_method(iterator.into(), Name::Throw)?,
        };
        match method {
            Some(method) => {
                let result = vm.call(method, iterator.into(), &args[..args.len().min(1)])?;
                await_sync_result(
                    vm,
                    result,
                    promise,
                    (resume_mode != ResumeMode::Return).then_some(iterator),
                )
            }
            None if resume_mode == ResumeMode::Return => {
                let result = vm.new_iterator_result(args.get(0), true);
                vm.settle_capability(promise.into(), Ok(result.into()))
            }
            None => {
                vm.iterator_close(iterator)?;
                Err(vm.throw_type_error("The iterator does not provide a 'throw' method"))
            }
        }
    })
}

/// `iterator_to_close` is closed if `result.value` rejects. #sec-asyncfromsynciteratorcontinuation
fn await_sync_result(
    vm: &mut Vm,
    result: Value,
    promise: Instance<Promise>,
    iterator_to_close: Option<Object>,
) -> Completion<()> {
    fn close_and_rethrow(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
        let iterator = vm.to_object(args.get_capture(0))?;
        vm.close_iterator_ignoring_errors(iterator)?;
        Err(vm.throw(args.get(0)))
    }
    let result = vm.require_iterator_result(result)?;
    let (done, value) = (vm.get(result, Name::Done)?.to_boolean(), vm.get(result, Name::Value)?);
    let iterator_to_close = iterator_to_close.filter(|_| !done);
    let create_result = |vm: &mut Vm, _, args: Args| {
        Ok(vm.new_iterator_result(args.get(0), args.get_capture(0).to_boolean()).into())
    };
    let on_fulfilled = Some(vm.new_function("", 1, create_result, &[done.into()]));
    let on_rejected =
        iterator_to_close.map(|iterator| vm.new_function("", 1, close_and_rethrow, &[iterator.into()]));
    let awaited =
        vm.await_value(value, Reaction::Then { on_fulfilled, on_rejected, derived: Some(promise.into()) });
    iterator_to_close.map_or(awaited, |iterator| vm.close_if_thrown(iterator, awaited))
}
