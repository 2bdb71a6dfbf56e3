//! The clock that script reads, real or virtual.

use std::cell::Cell;
use std::time::{Duration, Instant, SystemTime};

use super::{Completion, Vm};

/// 2026-01-01T00:00:00Z
const VIRTUAL_ORIGIN: Duration = Duration::from_secs(1_767_225_600);
/// After this many reads of the virtual clock in one task, script is assumed to be busy-waiting, and each
/// further read advances the clock by `BUSY_WAIT_STEP`.
const BUSY_WAIT_READ_COUNT: u32 = 16;
const BUSY_WAIT_STEP: Duration = Duration::from_millis(1);

pub struct Clock {
    /// When the engine started, since the Unix epoch.
    origin: Duration,
    source: TimeSource,
}

enum TimeSource {
    Real { start: Instant },
    Virtual { elapsed: Cell<Duration>, read_count: Cell<u32> },
}

impl Clock {
    pub(super) fn new(is_virtual: bool) -> Self {
        if is_virtual {
            let source = TimeSource::Virtual { elapsed: Cell::default(), read_count: Cell::new(0) };
            return Self { origin: VIRTUAL_ORIGIN, source };
        }
        Self { origin: read_system_time(), source: TimeSource::Real { start: Instant::now() } }
    }

    /// When the engine started, since the Unix epoch.
    pub fn origin(&self) -> Duration {
        self.origin
    }

    pub fn is_virtual(&self) -> bool {
        matches!(self.source, TimeSource::Virtual { .. })
    }

    /// The instant at which [`Self::elapsed`] reaches `elapsed`. For the virtual clock, that is now.
    pub fn to_instant(&self, elapsed: Duration) -> Instant {
        match self.source {
            TimeSource::Real { start } => start + elapsed,
            TimeSource::Virtual { .. } => Instant::now(),
        }
    }

    /// The time since the engine started. Unlike [`Vm::read_clock`], it never advances the virtual clock.
    pub fn elapsed(&self) -> Duration {
        match &self.source {
            TimeSource::Real { start } => start.elapsed(),
            TimeSource::Virtual { elapsed, .. } => elapsed.get(),
        }
    }
}

impl Vm {
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// `Date.now()`
    pub fn read_epoch_millis(&mut self) -> f64 {
        let since_epoch = match self.clock.source {
            TimeSource::Real { .. } => read_system_time(),
            TimeSource::Virtual { .. } => self.clock.origin + self.read_clock(),
        };
        since_epoch.as_millis() as f64
    }

    /// The time since the engine started, for script.
    pub fn read_clock(&self) -> Duration {
        if let TimeSource::Virtual { elapsed, read_count } = &self.clock.source {
            match read_count.get() {
                BUSY_WAIT_READ_COUNT => elapsed.set(elapsed.get() + BUSY_WAIT_STEP),
                count => read_count.set(count + 1),
            }
        }
        self.clock.elapsed()
    }

    /// Blocks until `deadline`, measured from the engine's start, or advances the virtual clock to it.
    pub fn wait_for_clock(&mut self, deadline: Duration) -> Completion<()> {
        match &self.clock.source {
            TimeSource::Real { start } => self.wait_until(Some(*start + deadline)),
            TimeSource::Virtual { elapsed, read_count } => {
                elapsed.set(elapsed.get().max(deadline));
                read_count.set(0);
                Ok(())
            }
        }
    }
}

fn read_system_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
