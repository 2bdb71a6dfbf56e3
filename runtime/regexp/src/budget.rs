//! Limits the memory and the time that compiling one pattern may use.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{CompileError, SyntaxError};

/// Counts the work of compiling, approximately in bytes: a short pattern can denote large sets.
pub(super) struct Budget<'a> {
    charged_bytes: usize,
    reserve_bytes: &'a mut dyn FnMut(usize) -> bool,
    interrupt: &'a AtomicBool,
}

impl<'a> Budget<'a> {
    const MAX_BYTES: usize = 128 << 20;
    pub const BYTES_PER_TERM: usize = 256;
    pub const BYTES_PER_PROPERTY: usize = 32 << 10;

    pub fn new(reserve_bytes: &'a mut dyn FnMut(usize) -> bool, interrupt: &'a AtomicBool) -> Self {
        Self { charged_bytes: 0, reserve_bytes, interrupt }
    }

    /// Adds `bytes` to the total, and polls the interrupt flag.
    pub fn charge_bytes(&mut self, bytes: usize) -> Result<(), CompileError> {
        self.charged_bytes += bytes;
        if self.charged_bytes > Self::MAX_BYTES {
            Err(SyntaxError::TooLarge.into())
        } else if !(self.reserve_bytes)(self.charged_bytes) {
            Err(CompileError::OutOfMemory)
        } else if self.interrupt.load(Ordering::Relaxed) {
            Err(CompileError::Interrupted)
        } else {
            Ok(())
        }
    }
}
