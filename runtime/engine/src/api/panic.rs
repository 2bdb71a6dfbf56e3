//! Panic containment. A panic in the engine poisons it, and one in host code only terminates script.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::panic::{self, AssertUnwindSafe};

use crate::vm::{Completion, HostFailure, Vm};

impl Vm {
    /// Runs `body`. If it panics, the VM's invariants may not hold, so every later API call fails.
    #[inline]
    pub(super) fn poison_on_panic<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        panic::catch_unwind(AssertUnwindSafe(|| body(self))).unwrap_or_else(|payload| {
            self.api_mut().is_poisoned = true;
            panic::resume_unwind(payload)
        })
    }

    /// Runs `body`, which is host code called from script. If it panics, script is terminated and the panic
    /// resumes from the outermost API call.
    #[inline]
    pub(super) fn catch_host_panic<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Completion<T> {
        match panic::catch_unwind(AssertUnwindSafe(|| body(self))) {
            Err(payload) if self.api().is_poisoned => panic::resume_unwind(payload),
            Err(payload) => Err(self.terminate_with(HostFailure::Panic(payload))),
            Ok(_) if self.api().is_poisoned => {
                panic!("a host function has hidden the engine's own panic")
            }
            Ok(_) if self.is_termination_requested() => Err(self.terminate()),
            Ok(value) => Ok(value),
        }
    }
}

/// A host value whose destructor may panic. The panic is caught, because the engine drops the value during a
/// collection or a termination, which must run to completion.
pub(super) struct PanicSafeDrop<T>(Option<T>);

impl<T> PanicSafeDrop<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for PanicSafeDrop<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only taken when dropped")
    }
}

impl<T> DerefMut for PanicSafeDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("only taken when dropped")
    }
}

impl<T> Drop for PanicSafeDrop<T> {
    fn drop(&mut self) {
        // The panic hook has already reported the panic. The payload's destructor may panic too.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| drop(self.0.take())));
        _ = ManuallyDrop::new(panic::catch_unwind(AssertUnwindSafe(|| drop(outcome))));
    }
}
