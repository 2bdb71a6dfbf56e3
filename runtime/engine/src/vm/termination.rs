//! Termination: an uncatchable unwinding of all script, requested by a limit, an interrupt or a failure
//! of the host.

use std::any::Any;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Completion, Throw, Vm};

/// The cause of a termination that neither a limit nor an interrupt requested.
pub enum HostFailure {
    Output(io::Error),
    Panic(Box<dyn Any + Send>),
}

impl Vm {
    #[inline]
    pub fn is_termination_requested(&self) -> bool {
        self.heap.signals.interrupted.load(Ordering::Relaxed)
    }

    /// The flag behind [`Vm::is_termination_requested`], for code that polls without access to the `Vm`.
    #[inline]
    pub(crate) fn interrupt_flag(&self) -> &AtomicBool {
        &self.heap.signals.interrupted
    }

    /// Like [`Vm::poll`], but never collects.
    #[inline]
    pub fn check_termination(&mut self) -> Completion<()> {
        if self.is_termination_requested() { Err(self.terminate()) } else { Ok(()) }
    }

    /// Terminates script until the outermost API call returns, which reports the first `failure`.
    #[cold]
    pub(crate) fn terminate_with(&mut self, failure: HostFailure) -> Throw {
        self.host_failure.get_or_insert(failure);
        self.heap.signals.request_termination();
        self.terminate()
    }

    pub(crate) fn take_host_failure(&mut self) -> Option<HostFailure> {
        self.host_failure.take()
    }
}
