//! `Array.fromAsync`, as a state machine with one state per `await`. #sec-array.fromasync

use std::cell::Cell;

use super::from::{Mapper, as_custom_constructor, create_empty_array};
use super::{ArrayLikeReceiver, create_array, define_item, set_length};
use crate::builtins::prelude::*;
use crate::vm::IteratorRecord;
use crate::vm::promise::{Capability, Reaction};

struct Task {
    capability: Capability,
    source: Source,
    mapper: Mapper,
    result: Object,
    index: Cell<u64>,
    await_state: Cell<AwaitState>,
    /// The rejection reason, stored while the iterator is being closed.
    rejection_reason: Field<Value>,
}

mark_fields!(Task: capability, source, mapper, result, rejection_reason; plain: index, await_state);

#[derive(Clone, Copy)]
enum Source {
    Iterator(IteratorRecord),
    ArrayLike { items: Object, len: u64 },
}

mark_variants!(Source: Iterator { 0 }, ArrayLike { items; plain: len });

#[derive(Clone, Copy, PartialEq, Eq)]
enum AwaitState {
    /// The result of `next()`, or an item of an array-like object.
    Next,
    Mapped,
    Closing,
}

pub fn from_async(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let capability = Capability::from(vm.new_promise());
    let start_completion = new_task(vm, capability, this, args).and_then(|task| await_next_item(vm, task));
    if let Err(reason) = vm.catch_outcome(start_completion)? {
        vm.settle_capability(capability, Err(reason))?;
    }
    Ok(capability.promise.into())
}

fn new_task(vm: &mut Vm, capability: Capability, this: Value, args: Args) -> Completion<Gc<Task>> {
    let (items, mapper) = (args.get(0), Mapper::from_args(vm, args)?);
    let constructor = as_custom_constructor(vm, this);
    let async_method = vm.get_method(items, Name::SymbolAsyncIterator)?;
    let method =
        if async_method.is_some() { async_method } else { vm.get_method(items, Name::SymbolIterator)? };
    let (result, source);
    if let Some(method) = method {
        result = create_empty_array(vm, constructor)?;
        let record = vm.get_iterator_from_method(items, method)?;
        source = Source::Iterator(if async_method.is_some() {
            record
        } else {
            vm.create_async_from_sync_iterator(record)?
        });
    } else {
        let (items, len) = Object::require_with_length(vm, items)?;
        (result, source) = (create_array(vm, constructor, len)?, Source::ArrayLike { items, len });
    }
    let (index, await_state, rejection_reason) =
        (Cell::new(0), Cell::new(AwaitState::Next), Field::default());
    Ok(vm.allocate_gc(Task { capability, source, mapper, result, index, await_state, rejection_reason }))
}

fn await_next_item(vm: &mut Vm, task: Gc<Task>) -> Completion<()> {
    let next = match task.source {
        Source::Iterator(record) => {
            let next = vm.require_callable(record.next)?;
            vm.call(next, record.iterator.into(), &[])?
        }
        Source::ArrayLike { len, .. } if task.index.get() == len => return resolve_task(vm, task),
        Source::ArrayLike { items, .. } => items.get_item(vm, task.index.get())?,
    };
    suspend_task(vm, task, AwaitState::Next, next)
}

fn resolve_task(vm: &mut Vm, task: Gc<Task>) -> Completion<()> {
    set_length(vm, task.result, task.index.get())?;
    vm.settle_capability(task.capability, Ok(task.result.into()))
}

fn suspend_task(vm: &mut Vm, task: Gc<Task>, await_state: AwaitState, value: Value) -> Completion<()> {
    fn handle_settlement(vm: &mut Vm, args: Args, outcome: Result<Value, Value>) -> Completion<Value> {
        let task: Gc<Task> = args.get_capture(0).as_gc().expect("`suspend_task` captures the task in slot 0");
        let completion = resume_task(vm, task, outcome);
        if let Err(reason) = vm.catch_outcome(completion)? {
            vm.settle_capability(task.capability, Err(reason))?;
        }
        Ok(Value::UNDEFINED)
    }
    task.await_state.set(await_state);
    let on_fulfilled =
        vm.new_function("", 1, |vm, _, args| handle_settlement(vm, args, Ok(args.get(0))), &[task.into()]);
    let on_rejected =
        vm.new_sibling_function(on_fulfilled, |vm, _, args| handle_settlement(vm, args, Err(args.get(0))));
    vm.await_value(
        value,
        Reaction::Then { on_fulfilled: Some(on_fulfilled), on_rejected: Some(on_rejected), derived: None },
    )
}

fn resume_task(vm: &mut Vm, task: Gc<Task>, outcome: Result<Value, Value>) -> Completion<()> {
    let mut item = match (task.await_state.get(), outcome) {
        (AwaitState::Closing, _) => return Err(vm.throw(task.rejection_reason.get())),
        (AwaitState::Next, Err(reason)) => return Err(vm.throw(reason)),
        (AwaitState::Mapped, Err(reason)) => return close_iterator(vm, task, reason),
        (_, Ok(value)) => value,
    };
    let is_unmapped = task.await_state.get() == AwaitState::Next;
    if is_unmapped && matches!(task.source, Source::Iterator(_)) {
        let result = vm.require_iterator_result(item)?;
        if vm.get(result, Name::Done)?.to_boolean() {
            return resolve_task(vm, task);
        }
        item = vm.get(result, Name::Value)?;
    }
    let (index, needs_mapping) = (task.index.get(), is_unmapped && !task.mapper.is_identity());
    let completion = match needs_mapping {
        true => {
            task.mapper.apply(vm, item, index).and_then(|it| suspend_task(vm, task, AwaitState::Mapped, it))
        }
        false => define_item(vm, task.result, index, item),
    };
    match vm.catch_outcome(completion)? {
        Err(reason) => close_iterator(vm, task, reason),
        Ok(()) if needs_mapping => Ok(()),
        Ok(()) => {
            task.index.set(index + 1);
            await_next_item(vm, task)
        }
    }
}

/// Closes the iterator, then rejects with `reason` even if `return` throws. #sec-asynciteratorclose
fn close_iterator(vm: &mut Vm, task: Gc<Task>, reason: Value) -> Completion<()> {
    task.rejection_reason.set(task, reason);
    let mut start_closing = || {
        let Source::Iterator(IteratorRecord { iterator, .. }) = task.source else { return Ok(false) };
        let Some(method) = vm.get_method(iterator.into(), Name::Return)? else { return Ok(false) };
        let result = vm.call(method, iterator.into(), &[])?;
        suspend_task(vm, task, AwaitState::Closing, result).map(|()| true)
    };
    let is_closing = start_closing();
    if vm.catch_outcome(is_closing)? == Ok(true) { Ok(()) } else { Err(vm.throw(reason)) }
}
