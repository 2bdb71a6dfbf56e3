//! Termination signals.

use std::ffi::c_int;
use std::{mem, ptr};

/// The termination signals that still have their default action.
///
/// This omits any that the parent ignores, as `nohup` does, or that already has a handler.
pub fn list_fatal_signals() -> impl Iterator<Item = c_int> {
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM].into_iter().filter(|&signal| {
        // SAFETY: zeroes are a valid `sigaction`, and with a null new action the call only writes to `action`.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL
        }
    })
}
