//! The memory limit.
//!
//! Live data is compared with the limit after a collection. Between collections, three rules keep the
//! process within 1.5 times the limit: collections are more frequent near the limit, one cell may use
//! little more than half of it, and native code takes a [`super::MemoryReservation`] for working memory.

use super::Heap;
use super::block::CHUNK_LAYOUT;
use super::thread_state::set_reservable_bytes;

const MEGABYTE: usize = 1 << 20;
/// The minimum allocation budget between collections, while live data is within the limit.
const MIN_BUDGET_BYTES: usize = 256 << 10;

pub struct Limit {
    /// `usize::MAX` means no limit.
    pub bytes: usize,
    /// The maximum size of one string or array.
    pub max_cell_bytes: usize,
    /// Rises slightly above `bytes` after a termination, so that the next script can release data.
    max_live_bytes: usize,
    /// The maximum sum of memory reservations.
    pub(super) reservable_bytes: usize,
}

impl Limit {
    pub(super) const NONE: Self = Self {
        bytes: usize::MAX,
        max_cell_bytes: usize::MAX,
        max_live_bytes: usize::MAX,
        reservable_bytes: usize::MAX,
    };

    pub fn is_set(&self) -> bool {
        self.bytes != usize::MAX
    }

    /// The limit, plus `sixteenths` of the limit, plus `megabytes`.
    fn add_margin(&self, sixteenths: usize, megabytes: usize) -> usize {
        self.bytes.saturating_add(self.bytes / 16 * sixteenths).saturating_add(megabytes * MEGABYTE)
    }
}

impl Heap {
    pub fn set_limit(&mut self, bytes: usize) {
        let largest_cell = bytes.min(bytes / 2 + 12 * MEGABYTE);
        self.limit =
            Limit { bytes, max_cell_bytes: largest_cell, max_live_bytes: bytes, reservable_bytes: 0 };
        self.update_budgets(0);
    }

    /// Whether `bytes` more are within the limit even if no cell is garbage.
    pub fn can_fit_bytes(&self, bytes: usize) -> bool {
        self.live_bytes.saturating_add(self.allocated_bytes).saturating_add(bytes)
            <= self.limit.max_live_bytes
    }

    /// Requests termination if a new large cell of `bytes` exceeds the limit. The allocation still succeeds.
    pub(super) fn enforce_cell_limit(&self, bytes: usize) {
        // No collection runs before the next safepoint, so allocation can exceed the budget.
        let excess_bytes = (self.allocated_bytes + bytes).saturating_sub(self.budget_bytes);
        if bytes > self.limit.max_cell_bytes || excess_bytes > self.limit.bytes {
            self.signals.terminate_for_memory_limit();
        }
    }

    /// Call after a sweep. `unreported_bytes` is live data that was not reported to the marker.
    pub fn enforce_heap_limit(&mut self, unreported_bytes: usize) {
        self.live_bytes += unreported_bytes;
        let non_block_bytes =
            self.live_bytes - self.classes.iter().map(|class| class.live_bytes).sum::<usize>();
        if self.get_footprint(non_block_bytes) > self.limit.bytes / 2 {
            self.release_empty_chunks();
        }
        // A fragmented heap can retain far more memory than its live cells occupy.
        let is_fragmented = self.get_footprint(non_block_bytes) > self.limit.add_margin(4, 8);
        if self.live_bytes > self.limit.max_live_bytes || is_fragmented {
            self.signals.terminate_for_memory_limit();
            self.limit.max_live_bytes =
                (self.live_bytes + MEGABYTE).clamp(self.limit.bytes, self.limit.add_margin(4, 4));
        } else if self.live_bytes <= self.limit.bytes.saturating_sub(MEGABYTE) {
            self.limit.max_live_bytes = self.limit.bytes;
        }
        self.update_budgets(self.get_footprint(non_block_bytes));
        set_reservable_bytes(self.limit.reservable_bytes);
    }

    fn get_footprint(&self, non_block_bytes: usize) -> usize {
        self.chunks.len() * CHUNK_LAYOUT.size() + non_block_bytes
    }

    /// Divides the memory above `footprint` between allocation and reservations.
    fn update_budgets(&mut self, footprint: usize) {
        // Once `max_live_bytes` is at its maximum, any allocation triggers a collection and a termination.
        let is_full = self.live_bytes > self.limit.max_live_bytes;
        let min_budget_bytes = if is_full { 0 } else { MIN_BUDGET_BYTES.max(self.limit.bytes / 16) };
        let free_bytes = self.limit.add_margin(1, 0).saturating_sub(footprint);
        self.budget_bytes = self.budget_bytes.min(free_bytes.max(min_budget_bytes));
        self.limit.reservable_bytes =
            self.limit.add_margin(8, 16).saturating_sub(footprint + self.budget_bytes);
    }
}
