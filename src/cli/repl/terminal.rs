//! Restores the terminal if the process ends while the line editor has it in raw mode.

use std::sync::OnceLock;
use std::{io, mem};

use libc::{STDIN_FILENO, STDOUT_FILENO};
use signal_hook::low_level;

use crate::signals::list_fatal_signals;

const DISABLE_BRACKETED_PASTE: &[u8] = b"\x1b[?2004l";

static ORIGINAL_MODE: OnceLock<libc::termios> = OnceLock::new();

/// Saves the mode of standard input, and restores it before a signal terminates the process.
pub fn save_mode() -> io::Result<()> {
    let mode = get_mode().ok_or_else(io::Error::last_os_error)?;
    ORIGINAL_MODE.get_or_init(|| mode);
    for signal in list_fatal_signals() {
        let handler = move || {
            restore_mode();
            _ = low_level::emulate_default_handler(signal);
        };
        // SAFETY: both functions that `handler` calls are async-signal-safe.
        unsafe { low_level::register(signal, handler) }?;
    }
    Ok(())
}

/// Does nothing unless the mode has changed since [`save_mode`]. Async-signal-safe.
pub fn restore_mode() {
    let Some(original_mode) = ORIGINAL_MODE.get() else { return };
    if get_mode().is_none_or(|mode| mode.c_lflag == original_mode.c_lflag) {
        return;
    }
    // SAFETY: the pointers are to statics, and the length is that of the slice.
    unsafe {
        // A background job must leave the mode to the foreground job.
        let foreground_group = libc::tcgetpgrp(STDIN_FILENO);
        if foreground_group > 0 && foreground_group != libc::getpgrp() {
            return;
        }
        libc::tcsetattr(STDIN_FILENO, libc::TCSANOW, original_mode);
        let mut stdout = libc::pollfd { fd: STDOUT_FILENO, events: libc::POLLOUT, revents: 0 };
        if libc::isatty(STDOUT_FILENO) == 1 && libc::poll(&mut stdout, 1, 0) == 1 {
            libc::write(
                STDOUT_FILENO,
                DISABLE_BRACKETED_PASTE.as_ptr().cast(),
                DISABLE_BRACKETED_PASTE.len(),
            );
        }
    }
}

fn get_mode() -> Option<libc::termios> {
    // SAFETY: zeroes are a valid `termios`, and the pointer is to a local.
    unsafe {
        let mut mode = mem::zeroed();
        (libc::tcgetattr(STDIN_FILENO, &mut mode) == 0).then_some(mode)
    }
}
