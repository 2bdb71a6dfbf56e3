//! The `Iterator.prototype` methods that return a lazy iterator over the receiver.

use std::cell::Cell;

use super::helper::{self, HelperBehavior, OpenIterators};
use super::{get_iterator_flattenable, require_number, to_count, validate_call, validate_call_with_callback};
use crate::builtins::prelude::*;
use crate::value::number::is_integral;
use crate::vm::IteratorRecord;

/// Indices into [`OpenIterators`]. Only `flatMap` has an inner iterator.
const SOURCE_INDEX: usize = 0;
const INNER_INDEX: usize = 1;

fn create_adapter(vm: &mut Vm, source: IteratorRecord, behavior: impl HelperBehavior) -> Completion<Value> {
    let iterators = vm.allocate_gc(OpenIterators::new(vec![Some(source), None]));
    Ok(helper::create_helper(vm, iterators, behavior))
}

/// A helper that passes each value and its index to `callback`.
struct CallbackAdapter {
    callback: Object,
    index: Cell<u64>,
    advance: fn(&Self, &mut Vm, Gc<OpenIterators>) -> Completion<Option<Value>>,
}

mark_fields!(CallbackAdapter: callback; plain: index, advance);

impl HelperBehavior for CallbackAdapter {
    fn advance(&self, vm: &mut Vm, iterators: Gc<OpenIterators>) -> Completion<Option<Value>> {
        (self.advance)(self, vm, iterators)
    }
}

impl CallbackAdapter {
    fn create_helper(
        vm: &mut Vm,
        this: Value,
        args: Args,
        advance: fn(&Self, &mut Vm, Gc<OpenIterators>) -> Completion<Option<Value>>,
    ) -> Completion<Value> {
        let (source, callback) = validate_call_with_callback(vm, this, args)?;
        create_adapter(vm, source, Self { callback, index: Cell::new(0), advance })
    }

    /// Returns the next source value and the result of `callback` for it.
    #[inline]
    fn step_and_call(&self, vm: &mut Vm, iterators: Gc<OpenIterators>) -> Completion<Option<(Value, Value)>> {
        let Some(value) = iterators.step_iterator(vm, SOURCE_INDEX)? else { return Ok(None) };
        let index = self.index.replace(self.index.get() + 1);
        let result = vm.call(self.callback, Value::UNDEFINED, &[value, index.into()]);
        Ok(Some((value, iterators.close_if_thrown(vm, result)?)))
    }
}

/// #sec-iterator.prototype.map
pub fn map(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    CallbackAdapter::create_helper(vm, this, args, |adapter, vm, iterators| {
        Ok(adapter.step_and_call(vm, iterators)?.map(|(_, mapped)| mapped))
    })
}

/// #sec-iterator.prototype.filter
pub fn filter(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    CallbackAdapter::create_helper(vm, this, args, |adapter, vm, iterators| {
        let found = vm.find_map(0u64.., |vm, _| {
            Ok(adapter
                .step_and_call(vm, iterators)?
                .map_or(Some(None), |(value, test_result)| test_result.to_boolean().then_some(Some(value))))
        })?;
        Ok(found.flatten())
    })
}

/// #sec-iterator.prototype.flatmap
pub fn flat_map(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    CallbackAdapter::create_helper(vm, this, args, |adapter, vm, iterators| {
        step_inner_iterator(vm, iterators, INNER_INDEX, |vm| {
            let Some((_, mapped)) = adapter.step_and_call(vm, iterators)? else { return Ok(None) };
            let inner = get_iterator_flattenable(vm, mapped, "Iterator.prototype.flatMap");
            iterators.close_if_thrown(vm, inner).map(Some)
        })
    })
}

/// Returns the next value of the iterator at `index`, which `open_next_iterator` replaces when exhausted.
#[inline]
pub fn step_inner_iterator(
    vm: &mut Vm,
    iterators: Gc<OpenIterators>,
    index: usize,
    open_next_iterator: impl Fn(&mut Vm) -> Completion<Option<IteratorRecord>>,
) -> Completion<Option<Value>> {
    let found = vm.find_map(0u64.., |vm, _| {
        let value = iterators.step_iterator(vm, index);
        if let Some(value) = iterators.close_if_thrown(vm, value)? {
            return Ok(Some(Some(value)));
        }
        iterators.set(index, open_next_iterator(vm)?);
        Ok(iterators.get(index).is_none().then_some(None))
    })?;
    Ok(found.flatten())
}

fn validate_call_with_count(vm: &mut Vm, this: Value, args: Args) -> Completion<(IteratorRecord, u64)> {
    validate_call(vm, this, |vm| {
        let count = vm.to_number(args.get(0))?;
        to_count(vm, count)
    })
}

/// #sec-iterator.prototype.take
pub fn take(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (source, count) = validate_call_with_count(vm, this, args)?;
    create_adapter(vm, source, TakeAdapter { remaining: Cell::new(count) })
}

struct TakeAdapter {
    remaining: Cell<u64>,
}

mark_fields!(TakeAdapter; plain: remaining);

impl HelperBehavior for TakeAdapter {
    fn advance(&self, vm: &mut Vm, iterators: Gc<OpenIterators>) -> Completion<Option<Value>> {
        let Some(remaining) = self.remaining.get().checked_sub(1) else {
            return iterators.close_all(vm, Ok(None));
        };
        self.remaining.set(remaining);
        iterators.step_iterator(vm, SOURCE_INDEX)
    }
}

/// #sec-iterator.prototype.drop
pub fn drop(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (source, count) = validate_call_with_count(vm, this, args)?;
    create_adapter(vm, source, DropAdapter { source, remaining: Cell::new(count) })
}

struct DropAdapter {
    source: IteratorRecord,
    remaining: Cell<u64>,
}

mark_fields!(DropAdapter: source; plain: remaining);

impl HelperBehavior for DropAdapter {
    fn advance(&self, vm: &mut Vm, iterators: Gc<OpenIterators>) -> Completion<Option<Value>> {
        for _ in 0..self.remaining.take() {
            if vm.with_handle_scope(|vm| Ok(vm.iterator_step(self.source)?.is_none()))? {
                return Ok(None);
            }
        }
        iterators.step_iterator(vm, SOURCE_INDEX)
    }
}

/// #sec-iterator.prototype.chunks
pub fn chunks(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (source, size) = validate_call(vm, this, |vm| to_group_size(vm, args.get(0)))?;
    create_adapter(vm, source, ChunksAdapter { size })
}

struct ChunksAdapter {
    size: u32,
}

mark_fields!(ChunksAdapter; plain: size);

impl HelperBehavior for ChunksAdapter {
    fn advance(&self, vm: &mut Vm, iterators: Gc<OpenIterators>) -> Completion<Option<Value>> {
        let chunk = vm.new_array(&[]);
        Ok((fill_group(vm, iterators, chunk, self.size)? > 0).then_some(chunk.into()))
    }
}

/// #sec-iterator.prototype.windows
pub fn windows(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (source, behavior) = validate_call(vm, this, |vm| {
        let size = to_group_size(vm, args.get(0))?;
        let allows_partial = super::get_option_index(vm, args.get(1), &["only-full", "allow-partial"])? == 1;
        Ok(WindowsAdapter { size, allows_partial: Cell::new(allows_partial), buffer: vm.new_array(&[]) })
    })?;
    create_adapter(vm, source, behavior)
}

struct WindowsAdapter {
    size: u32,
    /// Whether the next window may be shorter than `size`. Only the first one may.
    allows_partial: Cell<bool>,
    buffer: Object,
}

mark_fields!(WindowsAdapter: buffer; plain: size, allows_partial);

impl HelperBehavior for WindowsAdapter {
    fn advance(&self, vm: &mut Vm, iterators: Gc<OpenIterators>) -> Completion<Option<Value>> {
        let min_size = if self.allows_partial.take() { 1 } else { self.size };
        if fill_group(vm, iterators, self.buffer, self.size)? < min_size {
            return Ok(None);
        }
        if !self.buffer.is_plain_array() {
            return Err(vm.throw_invalid_array_length());
        }
        let window = vm.new_array(self.buffer.element_values());
        self.buffer.remove_first_elements(1);
        Ok(Some(window.into()))
    }
}

fn to_group_size(vm: &mut Vm, value: Value) -> Completion<u32> {
    let size = require_number(vm, value, is_integral)?;
    if size < 1.0 || size > u32::MAX.into() {
        return Err(vm.throw_range_error(format!("Size must be between 1 and {}", u32::MAX)));
    }
    Ok(size as u32)
}

/// Appends to `group` until it has `size` values or the source is exhausted. Returns its length.
fn fill_group(vm: &mut Vm, iterators: Gc<OpenIterators>, group: Object, size: u32) -> Completion<u32> {
    while vm.get_array_length(group) < size
        && vm.with_handle_scope(|vm| {
            Ok(iterators.step_iterator(vm, SOURCE_INDEX)?.map(|value| vm.array_push(group, value)).is_some())
        })?
    {}
    Ok(vm.get_array_length(group))
}
