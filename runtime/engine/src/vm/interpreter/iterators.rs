//! Handlers for the iteration of `for-of` loops and array patterns.
//!
//! The state is two registers: an iterator and its `next`; or, for an array that iterates in the
//! built-in way, the array and an index. The second is a hole once a pattern's iterator is done.

use super::{Dispatch, Interpreter, Registers};
use crate::builtins::array_iterator::{self, IterationKind};
use crate::bytecode::Reg;
use crate::object::Object;
use crate::value::{Name, Value};
use crate::vm::{Completion, IteratorRecord, Vm};

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn open_iterator(&mut self, state: Reg, src: Reg) -> Dispatch {
        let registers = self.registers;
        self.call_runtime_for_effect(|vm| vm.open_iterator(registers, state, registers.get(src)))
    }

    #[inline(always)]
    pub(super) fn get_iterator(&mut self, state: Reg, src: Reg, is_async: bool) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            vm.open_protocol_iterator(registers, state, registers.get(src), is_async)
        })
    }

    #[inline(always)]
    pub(super) fn step_iterator(&mut self, dst: Reg, state: Reg) -> Dispatch {
        let registers = self.registers;
        match try_next_element_fast(registers, state) {
            Some(value) => self.set(dst, value),
            None => self.call_runtime(dst, |vm| vm.iterator_next(registers, state)),
        }
    }

    #[inline(always)]
    pub(super) fn close_iterator(&mut self, state: Reg, ignores_errors: bool) -> Dispatch {
        let registers = self.registers;
        self.call_runtime_for_effect(|vm| vm.close_iterator(registers, state, ignores_errors))
    }

    #[inline(always)]
    pub(super) fn take_next(&mut self, dst: Reg, state: Reg) -> Dispatch {
        match try_next_element_fast(self.registers, state) {
            Some(value) => self.set(dst, value),
            None => self.exit_with_result(dst, move |vm, registers| {
                Ok(vm.take_next(registers, state)?.unwrap_or_default())
            }),
        }
    }

    #[inline(always)]
    pub(super) fn skip_next(&mut self, state: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| vm.skip_next(registers, state))
    }

    #[inline(always)]
    pub(super) fn take_rest(&mut self, dst: Reg, state: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| vm.take_rest(registers, state))
    }

    #[inline(always)]
    pub(super) fn check_iterator_result(&mut self, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| vm.require_iterator_result(registers.get(src)).map(drop))
    }
}

#[inline(always)]
fn try_next_element_fast(registers: Registers, state: Reg) -> Option<Value> {
    let index = registers.get(state.plus(1)).as_int()?;
    let value = registers.get(state).as_object()?.element(index as u32 as usize)?;
    registers.set(state.plus(1), Value::int(index + 1));
    Some(value)
}

impl Vm {
    #[inline(never)]
    fn open_iterator(&mut self, registers: Registers, state: Reg, iterable: Value) -> Completion<()> {
        if self.as_pristine_array(iterable).is_none() {
            return self.open_protocol_iterator(registers, state, iterable, false);
        }
        registers.set(state, iterable);
        registers.set(state.plus(1), 0);
        Ok(())
    }

    fn open_protocol_iterator(
        &mut self,
        registers: Registers,
        state: Reg,
        iterable: Value,
        is_async: bool,
    ) -> Completion<()> {
        let record = if is_async { self.get_async_iterator(iterable)? } else { self.get_iterator(iterable)? };
        registers.set(state, record.iterator);
        // A `next` that is a number is stored as a double, so that it is not read as an index.
        registers.set(state.plus(1), record.next.as_number().map_or(record.next, Value::double));
        Ok(())
    }

    /// The next value, a hole at the end, or [`Value::FRAME_PUSHED`] after resuming a generator.
    #[inline(never)]
    fn iterator_next(&mut self, registers: Registers, state: Reg) -> Completion<Value> {
        let (iterator, next) = (registers.get_object(state), registers.get(state.plus(1)));
        let Some(index) = next.as_int().map(|it| it as u32) else {
            return self.enter_iterator_step(IteratorRecord { iterator, next });
        };
        if index >= self.get_array_length(iterator) {
            return Ok(Value::HOLE);
        }
        registers.set(state.plus(1), Value::int((index + 1) as i32));
        self.get(iterator, index)
    }

    /// Marks `state` as done unless `step` returns a value.
    fn advance_pattern<T>(
        &mut self,
        registers: Registers,
        state: Reg,
        step: impl FnOnce(&mut Self) -> Completion<Option<T>>,
    ) -> Completion<Option<T>> {
        let found = if registers.get(state.plus(1)).is_hole() { Ok(None) } else { step(self) };
        if !matches!(found, Ok(Some(_))) {
            registers.set(state.plus(1), Value::HOLE);
        }
        found
    }

    fn take_next(&mut self, registers: Registers, state: Reg) -> Completion<Option<Value>> {
        self.advance_pattern(registers, state, |vm| {
            let started = vm.iterator_next(registers, state);
            Ok(vm.finish_call(started)?.unless_hole())
        })
    }

    /// An elision doesn't read the result's `value`.
    fn skip_next(&mut self, registers: Registers, state: Reg) -> Completion<()> {
        let (iterator, next) = (registers.get_object(state), registers.get(state.plus(1)));
        if next.as_int().is_some() {
            return self.take_next(registers, state).map(drop);
        }
        self.advance_pattern(registers, state, |vm| vm.iterator_step(IteratorRecord { iterator, next }))
            .map(drop)
    }

    fn take_rest(&mut self, registers: Registers, state: Reg) -> Completion<Object> {
        let rest = self.new_array(&[]);
        while self.with_handle_scope(|vm| {
            Ok(vm.take_next(registers, state)?.map(|value| vm.array_push(rest, value)).is_some())
        })? {}
        Ok(rest)
    }

    #[inline(never)]
    fn close_iterator(&mut self, registers: Registers, state: Reg, ignores_errors: bool) -> Completion<()> {
        let (mut iterator, next) = (registers.get_object(state), registers.get(state.plus(1)));
        if let Some(index) = next.as_int() {
            let iterators = self.get_array_iterator_prototype();
            if self.peek_data_value(iterators, Name::Return).is_some_and(Value::is_nullish) {
                return Ok(());
            }
            iterator = array_iterator::create_array_iterator(
                self,
                iterator,
                IterationKind::Values,
                (index as u32).into(),
            );
        }
        match (next.is_hole(), ignores_errors) {
            (true, _) => Ok(()),
            (_, true) => self.close_iterator_ignoring_errors(iterator),
            (_, false) => self.iterator_close(iterator),
        }
    }
}
