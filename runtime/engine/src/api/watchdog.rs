//! The watchdog thread, which interrupts an engine at its deadline and wakes its event loop for timers.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use crate::heap::Signals;

/// Terminates an engine's script from any thread.
#[derive(Clone)]
pub struct InterruptHandle(Arc<SharedState>);

impl InterruptHandle {
    /// Ends the current call into the engine, or else the next one, with
    /// [`Error::Interrupted`](super::Error::Interrupted). Script can't catch that.
    pub fn interrupt(&self) {
        let mut state = self.0.lock();
        state.is_cancelled = false;
        self.0.signals.request_termination();
        let waker = state.waker.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }

    /// Cancels an interrupt that is pending for the next call. A call in progress is still terminated.
    pub fn cancel(&self) {
        self.0.lock().is_cancelled = true;
    }
}

/// Owned by the engine. `thread` is spawned when the first deadline or wake time is set.
pub(super) struct Watchdog {
    shared: Arc<SharedState>,
    thread: Option<JoinHandle<()>>,
}

struct SharedState {
    signals: Arc<Signals>,
    state: Mutex<Schedule>,
    changed: Condvar,
}

#[derive(Default)]
struct Schedule {
    /// When to interrupt the engine. The thread clears it when it does so.
    deadline: Option<Instant>,
    waker: Option<Waker>,
    wake_at: Option<Instant>,
    /// When the thread's current wait times out.
    next_wakeup: Option<Instant>,
    is_closed: bool,
    /// The pending interrupt was cancelled. Only the engine clears its signal, between calls, so that a
    /// termination in progress always completes.
    is_cancelled: bool,
}

impl Watchdog {
    pub fn new(signals: Arc<Signals>) -> Self {
        Self {
            shared: Arc::new(SharedState { signals, state: Mutex::default(), changed: Condvar::new() }),
            thread: None,
        }
    }

    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(self.shared.clone())
    }

    /// Clears the interrupt signal if it was cancelled. Only valid at the start of an outermost call.
    #[cold]
    pub fn apply_cancellation(&self) {
        let state = self.shared.lock();
        if state.is_cancelled {
            self.shared.signals.interrupted.store(false, Ordering::SeqCst);
        }
    }

    /// Whether the watchdog thread or an [`InterruptHandle`] exists.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.shared) > 1
    }

    /// Interrupts the engine at `deadline`, or immediately if the thread cannot be spawned.
    pub fn arm(&mut self, deadline: Instant) {
        if self.ensure_thread() {
            self.shared.schedule_wakeup(deadline, |state| state.deadline = Some(deadline));
        } else {
            self.expire_deadline();
        }
    }

    /// Interrupts the engine as if its deadline had passed.
    pub fn expire_deadline(&self) {
        self.shared.lock().deadline = None;
        self.shared.signals.request_termination();
    }

    /// Clears the deadline, and returns whether it had already expired.
    pub fn disarm(&mut self) -> bool {
        self.shared.lock().deadline.take().is_none()
    }

    pub fn wake_on_interrupt(&self, waker: &Waker) {
        self.shared.lock().waker = Some(waker.clone());
    }

    pub fn wake_at(&mut self, time: Instant, waker: &Waker) {
        if time > Instant::now() && self.ensure_thread() {
            self.shared.schedule_wakeup(time, |state| {
                (state.wake_at, state.waker) = (Some(time), Some(waker.clone()))
            });
        } else {
            waker.wake_by_ref();
        }
    }

    fn ensure_thread(&mut self) -> bool {
        if self.thread.is_none() {
            let shared = self.shared.clone();
            self.thread = thread::Builder::new()
                .name("unsugar watchdog".into())
                .spawn(move || shared.run_watchdog_loop())
                .ok();
        }
        self.thread.is_some()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.shared.lock().is_closed = true;
            self.shared.changed.notify_one();
            _ = thread.join();
        }
    }
}

impl SharedState {
    fn lock(&self) -> MutexGuard<'_, Schedule> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies `update`, and notifies the thread only if it would sleep past `time`, so that a series of
    /// short API calls makes no system call.
    fn schedule_wakeup(&self, time: Instant, update: impl FnOnce(&mut Schedule)) {
        let mut state = self.lock();
        update(&mut state);
        if state.next_wakeup.is_none_or(|it| it > time) {
            state.next_wakeup = Some(time);
            self.changed.notify_one();
        }
    }

    fn run_watchdog_loop(&self) {
        let mut state = self.lock();
        while !state.is_closed {
            let now = Instant::now();
            if state.deadline.take_if(|it| *it <= now).is_some() {
                self.signals.request_termination();
            }
            if let Some(waker) = state.wake_at.take_if(|it| *it <= now).and_then(|_| state.waker.take()) {
                drop(state);
                waker.wake();
                state = self.lock();
                continue;
            }
            let pending_wakeup = state.next_wakeup.filter(|&it| it > now);
            state.next_wakeup = [state.deadline, state.wake_at, pending_wakeup].into_iter().flatten().min();
            state = match state.next_wakeup {
                Some(time) => {
                    self.changed.wait_timeout(state, time - now).unwrap_or_else(PoisonError::into_inner).0
                }
                None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }
}
