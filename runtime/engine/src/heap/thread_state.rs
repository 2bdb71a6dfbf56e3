//! Thread-local access to the running engine's termination flag and memory budget, for native code
//! that has no `Vm`, such as a string builder.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering;

use super::{Heap, Signals};

thread_local! {
    static SIGNALS: Cell<*const Signals> = const { Cell::new(ptr::null()) };
    /// The maximum of `RESERVED_BYTES`.
    static RESERVABLE_BYTES: Cell<usize> = const { Cell::new(usize::MAX) };
    /// The sum of this thread's [`MemoryReservation`]s.
    static RESERVED_BYTES: Cell<usize> = const { Cell::new(0) };
}

impl Heap {
    /// Makes [`MemoryReservation`] and [`is_termination_requested`] refer to this heap.
    ///
    /// # Safety
    /// The guard is dropped before the heap, and before any earlier guard on this thread.
    #[inline]
    pub unsafe fn install_thread_state(&self) -> ThreadStateGuard {
        ThreadStateGuard::new(&self.signals, self.limit.reservable_bytes)
    }
}

impl Signals {
    /// Runs `work`, which has no heap, with `self` as the signals that [`is_termination_requested`]
    /// reads, and with `available_bytes` for reservations.
    pub fn with_thread_state<T>(&self, available_bytes: usize, work: impl FnOnce() -> T) -> T {
        let _thread_state = ThreadStateGuard::new(self, available_bytes);
        work()
    }
}

/// Restores the previous thread state when dropped, since a host function may call another engine.
pub struct ThreadStateGuard {
    previous_signals: *const Signals,
    previous_reservable_bytes: usize,
}

impl ThreadStateGuard {
    #[inline]
    fn new(signals: &Signals, reservable_bytes: usize) -> Self {
        Self {
            previous_signals: SIGNALS.replace(signals),
            previous_reservable_bytes: RESERVABLE_BYTES.replace(reservable_bytes),
        }
    }
}

impl Drop for ThreadStateGuard {
    #[inline]
    fn drop(&mut self) {
        SIGNALS.set(self.previous_signals);
        RESERVABLE_BYTES.set(self.previous_reservable_bytes);
    }
}

pub(super) fn set_reservable_bytes(bytes: usize) {
    RESERVABLE_BYTES.set(bytes);
}

fn with_signals<T>(work: impl FnOnce(&Signals) -> T) -> Option<T> {
    // SAFETY: a `ThreadStateGuard` removes the pointer before its `Signals` are dropped.
    unsafe { SIGNALS.get().as_ref() }.map(work)
}

/// Whether a long operation should abort. An exception thrown while this is true becomes a termination.
#[inline]
pub fn is_termination_requested() -> bool {
    with_signals(|signals| signals.interrupted.load(Ordering::Relaxed)).unwrap_or(false)
}

/// Whether a [`MemoryReservation`] on this thread can fail.
pub fn has_memory_limit() -> bool {
    RESERVABLE_BYTES.get() != usize::MAX
}

/// Counts working memory outside the heap against the memory limit, until it is dropped.
#[derive(Default)]
pub struct MemoryReservation(usize);

impl MemoryReservation {
    /// The bytes that can still be reserved on this thread.
    pub fn get_available_bytes() -> usize {
        RESERVABLE_BYTES.get().saturating_sub(RESERVED_BYTES.get())
    }

    /// Releases the part of the reservation that exceeds `bytes`.
    #[inline]
    pub fn shrink_to(&mut self, bytes: usize) {
        if self.0 > bytes {
            drop(Self(std::mem::replace(&mut self.0, bytes) - bytes));
        }
    }

    /// Grows the reservation to a total of `bytes`. Returns `false` if that exceeds the budget.
    pub fn try_reserve_bytes(&mut self, bytes: usize) -> bool {
        let total_bytes = RESERVED_BYTES.get().saturating_add(bytes.saturating_sub(self.0));
        let is_within_budget = total_bytes <= RESERVABLE_BYTES.get() && total_bytes != usize::MAX;
        if is_within_budget {
            RESERVED_BYTES.set(total_bytes);
            self.0 = self.0.max(bytes);
        }
        is_within_budget
    }

    /// Like [`Self::try_reserve_bytes`], but a failure also requests termination.
    pub fn reserve_bytes(&mut self, bytes: usize) -> bool {
        self.try_reserve_bytes(bytes) || with_signals(Signals::terminate_for_memory_limit).is_none()
    }
}

impl Drop for MemoryReservation {
    #[inline]
    fn drop(&mut self) {
        if self.0 != 0 {
            RESERVED_BYTES.set(RESERVED_BYTES.get() - self.0);
        }
    }
}
