//! Memory accounting for native code. The heap defines the limit.

use super::{Completion, Throw, Vm};
use crate::heap::MemoryReservation;

/// An allocation of at most this size is not checked until the next collection.
pub const SMALL_BYTES: usize = 4 << 10;

impl Vm {
    /// Counts `bytes`, allocated outside the heap, toward the next collection. The owning cell must also
    /// report them when it is marked.
    #[inline]
    pub fn count_allocation(&mut self, bytes: usize) {
        self.heap.count_allocation(bytes);
    }

    /// Checks that `bytes` of live data fit the memory limit, before they are allocated. It may collect.
    pub fn require_memory(&mut self, bytes: usize) -> Completion<()> {
        if bytes > SMALL_BYTES && !self.heap.can_fit_bytes(bytes) {
            self.collect_interruptibly();
            self.check_termination()?;
            if !self.heap.can_fit_bytes(bytes) {
                return Err(self.throw_out_of_memory());
            }
        }
        Ok(())
    }

    /// Reserves `bytes` of working memory until the result is dropped. Never collects.
    #[inline]
    pub fn reserve_memory(&mut self, bytes: usize) -> Completion<MemoryReservation> {
        let mut reservation = MemoryReservation::default();
        if bytes > SMALL_BYTES && !reservation.reserve_bytes(bytes) {
            return Err(self.terminate());
        }
        self.check_termination().map(|()| reservation)
    }

    #[cold]
    pub fn throw_out_of_memory(&mut self) -> Throw {
        self.heap.signals.terminate_for_memory_limit();
        self.terminate()
    }

    /// Terminates script if the live data exceeds the memory limit. The heap must have just been swept.
    pub(super) fn enforce_memory_limit(&mut self) {
        if self.heap.limit.is_set() {
            let code_bytes = self.compiled_sources.count_live_bytes();
            // Script can fill the heap while the arguments of a host function are held.
            let converted_bytes =
                self.embedder_data.get_converted_bytes().saturating_sub(self.heap.limit.max_cell_bytes);
            self.heap
                .enforce_heap_limit(code_bytes + converted_bytes + 2 * size_of_val(&*self.heap.root_stack));
        }
    }
}
