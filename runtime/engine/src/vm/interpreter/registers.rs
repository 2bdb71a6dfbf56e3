//! Unchecked access to the registers of a frame. Every `Reg` passed here is an operand of that frame's
//! verified bytecode, or lies in the range that the operand's role covers.

use crate::bytecode::Reg;
use crate::object::{Closure, Instance, Object};
use crate::value::Value;
use crate::vm::Env;
use crate::vm::call::Window;
use crate::vm::stack::CallFrame;

#[derive(Clone, Copy)]
pub(in crate::vm) struct Registers(*mut Value);

impl Registers {
    #[inline(always)]
    pub fn from_frame(frame: &CallFrame) -> Self {
        Self(frame.registers)
    }

    #[inline(always)]
    fn get_address(self, register: Reg) -> *mut Value {
        self.0.wrapping_add(register.0.into())
    }

    #[inline(always)]
    pub fn get(self, register: Reg) -> Value {
        // SAFETY: the verifier checked `register < register_count`, and all of a frame's registers hold valid values.
        unsafe { self.get_address(register).read() }
    }

    #[inline(always)]
    pub fn set(self, register: Reg, value: impl Into<Value>) {
        // SAFETY: the verifier checked `register < register_count`.
        unsafe { self.get_address(register).write(value.into()) }
    }

    /// Writes the register after `register`, without a 16-bit addition.
    #[inline(always)]
    pub(super) fn set_next(self, register: Reg, value: Value) {
        // SAFETY: the verifier checked that the operand's range includes the next register.
        unsafe { self.get_address(register).add(1).write(value) }
    }

    /// `count` registers from `first`. The slice must be dropped before any of them is written.
    #[inline(always)]
    pub(super) fn get_range(&self, first: Reg, count: usize) -> &[Value] {
        // SAFETY: the verifier checked `first + count <= register_count`.
        unsafe { std::slice::from_raw_parts(self.get_address(first), count) }
    }

    #[inline(always)]
    pub(super) fn get_window(self, first: Reg, argument_count: u16) -> Window {
        // SAFETY: the verifier checked that the window is within the frame, and that no instruction
        // relies on a register from `first` on after the call.
        unsafe { Window::new(self.get_address(first), argument_count.into()) }
    }

    #[inline(always)]
    pub(super) fn get_callee(self) -> Instance<Closure> {
        // SAFETY: a frame with bytecode starts with its closure, and the verifier rejects writes to `r0`.
        unsafe { self.get(Reg::CALLEE).as_object_unchecked().data_unchecked() }
    }

    /// Panics unless `register` holds an object, which the compiler guarantees and the verifier does not check.
    #[inline(always)]
    pub(super) fn get_object(self, register: Reg) -> Object {
        self.get(register).as_object().expect("the compiler stores an object in this register")
    }

    /// Like [`Self::get_object`], for a closure.
    #[inline(always)]
    pub(super) fn get_closure(self, register: Reg) -> Instance<Closure> {
        self.get(register).data().expect("the compiler stores a closure in this register")
    }

    #[inline(always)]
    pub(super) fn get_env(self, register: Reg) -> Env {
        // SAFETY: the verifier checked that `register` holds the result of a `NewEnv` on every path.
        unsafe { self.get(register).as_env_unchecked() }
    }

    /// [`Self::get_env`] for operands where `r0` stands for the callee's environment.
    #[inline(always)]
    pub(super) fn get_env_or_captured(self, register: Reg) -> Option<Env> {
        if register == Reg::CALLEE { self.get_callee().env } else { Some(self.get_env(register)) }
    }

    /// The environment `depth` links outside the callee's.
    #[inline(always)]
    pub(super) fn get_outer_env(self, depth: u16) -> Env {
        // SAFETY: the verifier checked that every `NewClosure` of this code supplies more than `depth` environments.
        unsafe {
            let captured = self.get_callee().env.unwrap_unchecked();
            (0..depth).fold(captured, |env, _| env.parent().unwrap_unchecked())
        }
    }
}
