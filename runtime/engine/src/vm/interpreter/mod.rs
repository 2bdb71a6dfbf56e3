//! The bytecode interpreter.
//!
//! Each opcode is defined by one handler, a method of [`Interpreter`] in the files beside this one.
//! `dispatch.rs` only decodes operands and calls the handler, which it inlines. A handler has its fast
//! path inline, and reaches its slow path through [`Interpreter::call_runtime`] or [`Interpreter::exit_to_slow_path`].

mod calls;
mod classes;
mod control;
mod dispatch;
mod enumeration;
mod iterators;
mod literals;
mod operators;
mod properties;
mod registers;
mod variables;

use std::hint::cold_path;
use std::ops::ControlFlow::{self, Break, Continue};

use super::stack::CallFrame;
use super::{Code, Completion, Vm};
use crate::bytecode::{Constant, ConstantId, Literal, Op, Reg, Text};
use crate::heap::Gc;
use crate::object::cache::InlineCache;
use crate::value::Value;
pub(super) use registers::Registers;

/// Why the dispatch loop exits. `Some` is the result of the frame that native code called, and `None`
/// resumes at the saved program counter of the top frame.
pub type Flow = Completion<Option<Value>>;

/// The result of a handler: `Continue` dispatches the instruction after [`Interpreter::pc`].
type Dispatch = ControlFlow<Flow>;

/// The state of the dispatch loop. It stays in machine registers as long as its address is passed to
/// no function that is not inlined, so every method is `#[inline(always)]`. For the same reason a fast path
/// avoids closures, which the compiler may decline to inline.
struct Interpreter<'vm> {
    vm: &'vm mut Vm,
    /// The current instruction, or the one before the next to run. The frame saves its successor.
    pc: *const Op,
    registers: Registers,
    inline_caches: *const InlineCache,
    /// The length of the root stack on entry, which is restored after each runtime call.
    root_count: usize,
}

impl Vm {
    /// Runs the top frame until it is popped.
    ///
    /// # Safety
    /// The top frame has bytecode: it is not a host frame.
    #[inline(never)]
    pub(super) unsafe fn interpret(&mut self) -> Completion<Value> {
        let (entry_frame, root_count) = (self.stack.running, self.heap.root_stack.len());
        let mut flow = self.poll().map(|()| None);
        loop {
            match flow {
                Ok(Some(result)) => return Ok(result),
                // Bounds the time of a run of slow instructions with no jump or call between them.
                Ok(None) if self.is_termination_requested() => {
                    flow = Err(self.terminate());
                    continue;
                }
                Ok(None) => {}
                Err(throw) => self.unwind_stack(throw, entry_frame)?,
            }
            self.heap.root_stack.truncate(root_count);
            let (pc, registers, inline_caches) = get_frame_state(self.stack.frame());
            let mut interpreter = Interpreter { registers, vm: self, pc, inline_caches, root_count };
            // SAFETY: `entry_frame` has bytecode, and so has every frame that a handler leaves above it.
            Break(flow) = unsafe { interpreter.dispatch() };
        }
    }

    /// The code of the top frame.
    #[inline(always)]
    pub(super) fn code(&self) -> Gc<Code> {
        self.stack.frame().code
    }

    /// The registers of the top frame.
    #[inline(always)]
    pub(super) fn registers(&self) -> Registers {
        Registers::from_frame(self.stack.frame())
    }

    /// Writes `result` to register `dst`. If it is [`Value::FRAME_PUSHED`], the new frame does so on returning.
    #[inline]
    pub(super) fn store_call_result(&mut self, dst: Reg, result: Completion<Value>) -> Flow {
        if result? == Value::FRAME_PUSHED {
            self.stack.frame_mut().result = dst;
            self.poll()?;
        } else {
            self.registers().set(dst, result?);
        }
        Ok(None)
    }

    /// Replaces the `result` of a call with `value`, or flags the frame that the call pushed to discard its result.
    #[inline]
    fn discard_call_result(&mut self, result: Completion<Value>, value: Value) -> Completion<Value> {
        if result? != Value::FRAME_PUSHED {
            return Ok(value);
        }
        self.stack.frame_mut().flags |= CallFrame::DISCARDS_RESULT;
        result
    }
}

impl Interpreter<'_> {
    #[inline(always)]
    fn get(&self, register: Reg) -> Value {
        self.registers.get(register)
    }

    #[inline(always)]
    fn set(&self, register: Reg, value: impl Into<Value>) -> Dispatch {
        self.registers.set(register, value);
        Continue(())
    }

    /// Required before anything that can throw, call or collect, since those read the frame's position.
    #[inline(always)]
    fn save_pc(&mut self) {
        self.vm.stack.frame_mut().pc = self.pc.wrapping_add(1);
    }

    /// Continues in the top frame, after a return has uncovered it.
    #[inline(always)]
    fn load_frame(&mut self) {
        (self.pc, self.registers, self.inline_caches) = get_frame_state(self.vm.stack.frame());
    }

    /// Runs `slow_path` out of line and exits the dispatch loop, so `slow_path` may push and pop frames.
    #[inline(always)]
    fn exit_to_slow_path(&mut self, slow_path: impl FnOnce(&mut Vm, Registers) -> Flow) -> Dispatch {
        #[cold]
        #[inline(never)]
        fn execute_slow_path(vm: &mut Vm, slow_path: impl FnOnce(&mut Vm, Registers) -> Flow) -> Flow {
            slow_path(vm, vm.registers())
        }
        self.save_pc();
        Break(execute_slow_path(self.vm, slow_path))
    }

    /// [`Self::exit_to_slow_path`] for a `slow_path` whose result goes to register `dst`.
    #[inline(always)]
    fn exit_with_result<T: Into<Value>>(
        &mut self,
        dst: Reg,
        slow_path: impl FnOnce(&mut Vm, Registers) -> Completion<T>,
    ) -> Dispatch {
        self.exit_to_slow_path(move |vm, registers| {
            let result = slow_path(vm, registers).map(T::into);
            vm.store_call_result(dst, result)
        })
    }

    /// [`Self::exit_to_slow_path`] for a `slow_path` without a result.
    #[inline(always)]
    fn exit_with_effect(&mut self, slow_path: impl FnOnce(&mut Vm, Registers) -> Completion<()>) -> Dispatch {
        self.exit_to_slow_path(move |vm, registers| slow_path(vm, registers).map(|()| None))
    }

    /// Writes the result of `function` to register `dst`, and exits only if it threw or pushed a frame.
    #[inline(always)]
    fn call_runtime(&mut self, dst: Reg, function: impl FnOnce(&mut Vm) -> Completion<Value>) -> Dispatch {
        self.save_pc();
        match function(self.vm) {
            Ok(value) if value != Value::FRAME_PUSHED => {
                self.resume_after_runtime_call();
                self.set(dst, value)
            }
            result => {
                cold_path();
                Break(self.vm.store_call_result(dst, result))
            }
        }
    }

    /// [`Self::call_runtime`] for a `function` that has no result and pushes no frame.
    #[inline(always)]
    fn call_runtime_for_effect(&mut self, function: impl FnOnce(&mut Vm) -> Completion<()>) -> Dispatch {
        self.save_pc();
        exit_on_throw(function(self.vm))?;
        self.resume_after_runtime_call();
        Continue(())
    }

    /// The frame is unchanged. Reloading it means that the loop's state is not live across the call,
    /// so the register allocator has no reason to keep it on the native stack.
    #[inline(always)]
    fn resume_after_runtime_call(&mut self) {
        self.vm.heap.root_stack.truncate(self.root_count);
        self.load_frame();
    }

    /// A safepoint: exits if a collection is due or termination is requested.
    #[inline(always)]
    fn poll(&mut self) -> Dispatch {
        if self.vm.is_safepoint_requested() {
            self.save_pc();
            return Break(self.vm.handle_safepoint().map(|()| None));
        }
        Continue(())
    }

    /// The inline cache that operand `index` of the current instruction names.
    #[inline(always)]
    fn get_inline_cache<'frame>(&self, index: u32) -> &'frame InlineCache {
        // SAFETY: the verifier checked `index`, and the top frame keeps its code's caches alive.
        unsafe { &*self.inline_caches.add(index as usize) }
    }
}

/// The values of [`Interpreter`]'s fields while it runs `frame`.
#[inline(always)]
fn get_frame_state(frame: &CallFrame) -> (*const Op, Registers, *const InlineCache) {
    (frame.pc.wrapping_sub(1), Registers::from_frame(frame), frame.inline_caches)
}

#[inline(always)]
fn exit_on_throw<T>(result: Completion<T>) -> ControlFlow<Flow, T> {
    result.map_or_else(|throw| Break(Err(throw)), Continue)
}

impl Code {
    /// Constant `id` as the bytecode has it.
    fn get_constant(&self, id: ConstantId) -> &Constant {
        &self.bytecode.constants[id.get() as usize]
    }

    fn get_string_constant(&self, id: ConstantId) -> &Text {
        let Constant::Literal(Literal::String(text)) = self.get_constant(id) else { reject_constant_kind() };
        text
    }
}

#[cold]
fn reject_constant_kind() -> ! {
    unreachable!("the verifier checks the kind of each constant operand")
}
