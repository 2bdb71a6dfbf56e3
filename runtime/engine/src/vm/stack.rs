//! The call stack: one frame for each active call, and the register file that the frames share.
//!
//! A call does not clear its registers. Instead a collection marks every register in use and lowers
//! [`Stack::cleared_end`] to exclude the rest, so a stale register never refers to a freed cell.

use std::mem::MaybeUninit;

use super::{Code, Completion, Vm};
use crate::bytecode::{Op, Reg};
use crate::heap::{Gc, Mark, Marker};
use crate::object::cache::InlineCache;
use crate::value::Value;

/// Both arrays are allocated at once; the operating system commits only the pages that are touched.
const MAX_FRAMES: usize = 50_000;
const MAX_REGISTERS: usize = 4 << 20;
const CLEAR_CHUNK_REGISTERS: usize = 512;

/// The stack frame of one call.
pub struct CallFrame {
    pub code: Gc<Code>,
    pub registers: *mut Value,
    pub inline_caches: *const InlineCache,
    /// The instruction after the current one. The interpreter saves it before anything that can throw, call or collect.
    pub pc: *const Op,
    /// The caller's register for the result.
    pub result: Reg,
    pub flags: u16,
    /// The number of arguments of a call. Zero in a resumed coroutine.
    pub argument_count: u32,
    /// Meaningful only with `CONSTRUCTS`.
    pub new_target: MaybeUninit<Value>,
}

impl CallFrame {
    /// The result goes to native code, so the dispatch loop exits when this frame returns.
    pub const RETURNS_TO_NATIVE: u16 = 1;
    pub const CONSTRUCTS: u16 = 2;
    /// A generator returns the yielded value, or a hole at the end, instead of a result object.
    pub const YIELDS_UNWRAPPED: u16 = 4;
    /// The result is not written to the caller's register.
    pub const DISCARDS_RESULT: u16 = 8;

    #[inline(always)]
    fn end(&self) -> *mut Value {
        self.registers.wrapping_add(self.code.register_count.into())
    }

    pub fn new_target(&self) -> Option<Value> {
        // SAFETY: `construct_closure` writes `new_target` when it sets `CONSTRUCTS`.
        (self.flags & Self::CONSTRUCTS != 0).then(|| unsafe { self.new_target.assume_init() })
    }

    /// The registers below `end`.
    pub fn get_live_registers(&self, end: u16) -> &[Value] {
        // SAFETY: all `register_count` registers of a frame are below `cleared_end`.
        unsafe { std::slice::from_raw_parts(self.registers, end.min(self.code.register_count).into()) }
    }

    /// The index of the current instruction.
    pub fn op_index(&self) -> u32 {
        ((self.pc.addr() - self.code.ops.addr()) / size_of::<Op>()).saturating_sub(1) as u32
    }
}

pub struct Stack {
    pub running: *mut CallFrame,
    pub last_frame: *mut CallFrame,
    /// Registers below this hold valid values.
    pub cleared_end: *mut Value,
    /// The end of the arguments of a native function that native code has called.
    pub native_end: *mut Value,
    frames: *mut [MaybeUninit<CallFrame>],
    registers: *mut [MaybeUninit<Value>],
}

impl Stack {
    /// There is no top frame until `push_host_frame`.
    pub fn new() -> Self {
        let frames = Box::into_raw(Box::<[CallFrame]>::new_uninit_slice(MAX_FRAMES));
        let registers = Box::into_raw(Box::<[Value]>::new_uninit_slice(MAX_REGISTERS));
        Self {
            running: frames.cast(),
            last_frame: frames.cast::<CallFrame>().wrapping_add(MAX_FRAMES - 1),
            cleared_end: registers.cast(),
            native_end: registers.cast(),
            frames,
            registers,
        }
    }

    pub fn push_host_frame(&mut self, host: Gc<Code>) {
        // SAFETY: `running` is the start of `frames`.
        unsafe { self.running.write(new_frame(host, self.registers.cast(), Reg(0), 0)) }
    }

    #[inline(always)]
    pub fn frame(&self) -> &CallFrame {
        // SAFETY: `Vm::new` pushes the first frame, which is never popped.
        unsafe { &*self.running }
    }

    #[inline(always)]
    pub fn frame_mut(&mut self) -> &mut CallFrame {
        // SAFETY: as in `frame`.
        unsafe { &mut *self.running }
    }

    /// Outermost first.
    pub fn frames(&self) -> &[CallFrame] {
        let first = self.frames.cast::<CallFrame>();
        // SAFETY: the frames up to `running` are initialised.
        unsafe { std::slice::from_raw_parts(first, self.running.offset_from_unsigned(first) + 1) }
    }

    /// The first unused register.
    #[inline(always)]
    pub fn top(&self) -> *mut Value {
        self.frame().end().max(self.native_end)
    }

    /// Whether registers up to `end`, and one more frame, may be used.
    #[inline(always)]
    pub fn has_capacity(&self, end: *mut Value) -> bool {
        end <= self.cleared_end && self.running != self.last_frame
    }

    #[cold]
    fn try_grow(&mut self, end: *mut Value, memory_limit: usize) -> bool {
        let count = MAX_REGISTERS.min((memory_limit / 16 + (4 << 20)) / size_of::<Value>());
        let limit = self.registers.cast::<Value>().wrapping_add(count);
        if end > self.cleared_end && end <= limit {
            let new_end = end.wrapping_add(CLEAR_CHUNK_REGISTERS).min(limit);
            // SAFETY: the range is within the registers, and nothing refers to it.
            unsafe {
                let len = new_end.offset_from_unsigned(self.cleared_end);
                std::slice::from_raw_parts_mut(self.cleared_end.cast(), len)
                    .fill(MaybeUninit::new(Value::UNDEFINED));
            }
            self.cleared_end = new_end;
        }
        self.has_capacity(end)
    }

    /// # Safety
    /// [`Self::has_capacity`] holds for the end of the new frame's registers, and `code` is linked.
    #[inline(always)]
    pub unsafe fn push(
        &mut self,
        code: Gc<Code>,
        registers: *mut Value,
        result: Reg,
        flags: u16,
    ) -> &mut CallFrame {
        // SAFETY: `has_capacity` implies that `running` is not the last element of `frames`.
        unsafe {
            self.running = self.running.add(1);
            self.running.write(new_frame(code, registers, result, flags));
            &mut *self.running
        }
    }

    /// The top frame must not be the first.
    #[inline(always)]
    pub fn pop(&mut self) {
        debug_assert!(self.frames().len() > 1);
        self.running = self.running.wrapping_sub(1);
    }

    pub fn mark_and_trim(&mut self, marker: &mut Marker) {
        let mut end = self.native_end;
        for frame in self.frames() {
            frame.code.mark(marker);
            frame.new_target().mark(marker);
            end = end.max(frame.end());
        }
        let first = self.registers.cast::<Value>();
        // SAFETY: `end` is at most `cleared_end`.
        unsafe { std::slice::from_raw_parts(first, end.offset_from_unsigned(first)) }.mark(marker);
        self.cleared_end = end;
    }
}

#[inline(always)]
fn new_frame(code: Gc<Code>, registers: *mut Value, result: Reg, flags: u16) -> CallFrame {
    let (inline_caches, pc) = (code.inline_caches_start.get(), code.ops);
    CallFrame {
        code,
        registers,
        inline_caches,
        pc,
        result,
        flags,
        argument_count: 0,
        new_target: MaybeUninit::uninit(),
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: both came from `Box::into_raw` in `new`.
        unsafe { drop((Box::from_raw(self.frames), Box::from_raw(self.registers))) }
    }
}

impl Vm {
    /// Makes the registers below `end`, and one more frame, available. Throws a RangeError past the limits.
    #[inline(always)]
    pub(super) fn reserve_registers(&mut self, end: *mut Value) -> Completion<()> {
        if self.stack.has_capacity(end) || self.stack.try_grow(end, self.heap.limit.bytes) {
            Ok(())
        } else {
            Err(self.throw_stack_overflow())
        }
    }
}
