//! Entry into the VM from the API: the limits apply from the start of the outermost call to its end.

use std::panic;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::{Error, Result};
use crate::vm::{HostFailure, Vm};

impl Vm {
    /// Runs `body` as an API call, which is nested if a host function makes it. Only the outermost call
    /// starts the time limit.
    #[inline]
    pub(super) fn run_api_call<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let needs_deadline = self.api().time_limit.is_some() && !self.api().is_entered;
        self.run_api_call_until(needs_deadline.then(|| self.api().compute_deadline()).flatten(), body)
    }

    #[inline]
    pub(super) fn run_api_call_until<T>(
        &mut self,
        deadline: Option<Instant>,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.api().is_poisoned {
            return Err(Error::Poisoned);
        }
        let is_outermost = !std::mem::replace(&mut self.api_mut().is_entered, true);
        if is_outermost {
            if self.is_termination_requested() {
                self.api().watchdog.apply_cancellation();
            }
            self.measure_native_stack();
            deadline.into_iter().for_each(|it| self.api_mut().watchdog.arm(it));
        }
        // SAFETY: the guard is a local, so it is dropped before `self.heap` and before any earlier guard.
        let _thread_state = is_outermost.then(|| unsafe { self.heap.install_thread_state() });
        let result = self.poison_on_panic(|vm| {
            let result = vm.with_temporary_roots(body);
            if is_outermost {
                // API calls allocate too. If this safepoint terminates script, `return_to_host` reports it.
                _ = vm.poll();
            }
            result
        });
        if is_outermost { self.return_to_host(deadline).and(result) } else { result }
    }

    fn return_to_host(&mut self, deadline: Option<Instant>) -> Result<()> {
        self.api_mut().is_entered = false;
        let is_timed_out = deadline.is_some() && self.api_mut().watchdog.disarm();
        let termination =
            if self.is_termination_requested() { Err(self.finish_termination(is_timed_out)) } else { Ok(()) };
        termination.and(self.poison_on_panic(|vm| vm.host.output.flush()).map_err(Error::Output))
    }

    /// Clears the termination request and returns its cause. Queued work is discarded, since it would reach
    /// the same limit again.
    #[cold]
    fn finish_termination(&mut self, is_timed_out: bool) -> Error {
        let failure = self.take_host_failure();
        let is_exhausted = self.heap.signals.exhausted.swap(false, Ordering::SeqCst);
        self.discard_pending_work();
        if is_exhausted {
            // The collection sets the heap budget of the next call from the data that survives.
            self.heap.root_stack.shrink_to_fit();
            self.poison_on_panic(Self::collect_garbage);
            self.heap.signals.exhausted.store(false, Ordering::SeqCst);
        }
        self.heap.signals.interrupted.store(false, Ordering::SeqCst);
        match (failure, self.api().time_limit) {
            (Some(HostFailure::Panic(payload)), _) => panic::resume_unwind(payload),
            (Some(HostFailure::Output(error)), _) => Error::Output(error),
            (None, _) if is_exhausted => Error::MemoryLimit(self.heap.limit.bytes),
            (None, Some(limit)) if is_timed_out => Error::TimeLimit(limit),
            (None, _) => Error::Interrupted,
        }
    }
}
