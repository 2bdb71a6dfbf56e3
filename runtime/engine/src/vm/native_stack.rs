//! The budget for native recursion, which continues on separately allocated stack segments.

use std::mem::MaybeUninit;

use super::{Completion, Vm};
use crate::heap::MemoryReservation;

/// The stack that native code may use between two calls of [`Vm::with_stack_check`].
const RED_ZONE_BYTES: usize = 128 << 10;
const SEGMENT_BYTES: usize = 4 << 20;
const MAX_SEGMENTS: usize = 16;

#[derive(Default)]
pub(super) struct NativeStack {
    /// The lowest stack address at which recursion may stay on the current segment.
    limit: usize,
    segment_count: usize,
}

#[inline(always)]
fn get_stack_pointer() -> usize {
    let local = MaybeUninit::<u8>::uninit();
    local.as_ptr().addr()
}

impl Vm {
    /// Required whenever the host enters the VM, since each entry may be on a different native stack.
    pub fn measure_native_stack(&mut self) {
        let usable_bytes = stacker::remaining_stack().unwrap_or(0).saturating_sub(RED_ZONE_BYTES);
        self.native_stack.limit = get_stack_pointer() - usable_bytes.min(2 * SEGMENT_BYTES);
    }

    /// Runs one level of a native recursion whose depth script controls. Throws a RangeError past the budget.
    #[inline(always)]
    pub fn with_stack_check<T>(&mut self, body: impl FnOnce(&mut Self) -> Completion<T>) -> Completion<T> {
        if get_stack_pointer() > self.native_stack.limit {
            body(self)
        } else {
            self.recurse_on_new_segment(body)
        }
    }

    #[cold]
    #[inline(never)]
    fn recurse_on_new_segment<T>(&mut self, body: impl FnOnce(&mut Self) -> Completion<T>) -> Completion<T> {
        let mut reservation = MemoryReservation::default();
        if self.native_stack.segment_count == MAX_SEGMENTS
            || !reservation.try_reserve_bytes(SEGMENT_BYTES)
            || !unsugar_syntax::can_reserve_stack(SEGMENT_BYTES)
        {
            return Err(self.throw_stack_overflow());
        }
        let outer_limit = self.native_stack.limit;
        self.native_stack.segment_count += 1;
        let result = stacker::grow(SEGMENT_BYTES, || {
            self.measure_native_stack();
            body(self)
        });
        self.native_stack.segment_count -= 1;
        self.native_stack.limit = outer_limit;
        result
    }
}
