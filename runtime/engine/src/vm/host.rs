//! The services and options that the host supplies to an engine.

use std::io;
use std::time::{Duration, Instant};

use unsugar_syntax::Source;

use super::{Completion, HostFailure, HostHooks, Throw, Vm};
use crate::bytecode::compile::Lowering;

/// The maximum time that a blocking wait sleeps between checks for termination.
const TERMINATION_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Script has no access to anything outside the engine except through these services.
#[non_exhaustive]
pub struct Host {
    pub lower: Lowering,
    pub hooks: HostHooks,
    pub output: Box<dyn Output>,
    pub loader: Box<dyn ModuleLoader>,
    /// Collect garbage at every safepoint, to expose missing roots.
    pub stresses_collector: bool,
    /// Never reuse the result of a property or global lookup.
    pub disables_inline_caches: bool,
    /// Time starts at a fixed date, and jumps to each timer instead of waiting for it.
    pub has_virtual_clock: bool,
}

impl Host {
    /// Discards output, and rejects every import.
    pub fn new(lower: Lowering, hooks: HostHooks) -> Self {
        Self {
            lower,
            hooks,
            output: Box::new(NullService),
            loader: Box::new(NullService),
            stresses_collector: false,
            disables_inline_caches: false,
            has_virtual_clock: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// Receives console output. An error terminates the script.
pub trait Output {
    fn write(&mut self, stream: Stream, text: &str) -> io::Result<()>;

    /// Called before the engine waits, and before it returns to the host.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<F: FnMut(Stream, &str) -> io::Result<()>> Output for F {
    fn write(&mut self, stream: Stream, text: &str) -> io::Result<()> {
        self(stream, text)
    }
}

/// Resolves and loads modules. Each has an address, such as a URL, and is loaded once for each realm.
///
/// An error is a message for the user.
pub trait ModuleLoader {
    /// Resolves `specifier`, imported by the program at the address `referrer`, to an address. By default,
    /// that is `specifier` itself.
    fn resolve(&mut self, specifier: &str, _referrer: Option<&str>) -> Result<String, String> {
        Ok(specifier.into())
    }

    fn load(&mut self, address: &str) -> Result<Source, String>;

    /// Whether the module at `address` is JSON, or `None` if the import's `type` attribute decides. An
    /// import whose attribute disagrees fails. By default, a path that ends in `.json` is JSON.
    fn is_json(&mut self, address: &str) -> Option<bool> {
        [address, address.split(['?', '#']).next()?].iter().any(|it| it.ends_with(".json")).then_some(true)
    }

    /// The address, if it has one, of the program whose [`Source`] has this name.
    fn address_of(&mut self, name: &str) -> Option<String> {
        Some(name.into())
    }

    /// The properties of a module's `import.meta`.
    fn meta(&mut self, _address: Option<&str>) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

struct NullService;

impl Output for NullService {
    fn write(&mut self, _: Stream, _: &str) -> io::Result<()> {
        Ok(())
    }
}

impl ModuleLoader for NullService {
    fn load(&mut self, _: &str) -> Result<Source, String> {
        Err("the host has no module loader".into())
    }

    fn address_of(&mut self, _: &str) -> Option<String> {
        None
    }
}

impl Vm {
    /// Writes `text` to the host's output, and terminates script if that fails.
    pub fn write_output(&mut self, stream: Stream, text: &str) -> Completion<()> {
        // `text` may be incomplete if termination was requested.
        self.check_termination()?;
        self.notify_observer(|observer, vm| observer.record_output(vm, stream, text));
        self.host.output.write(stream, text).map_err(|error| self.report_output_failure(error))
    }

    /// Blocks until `deadline`, or indefinitely if it is `None`. Termination ends the wait.
    pub fn wait_until(&mut self, deadline: Option<Instant>) -> Completion<()> {
        loop {
            self.poll()?;
            let remaining = deadline.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
            if remaining.is_zero() {
                return Ok(());
            }
            self.host.output.flush().map_err(|error| self.report_output_failure(error))?;
            std::thread::sleep(remaining.min(TERMINATION_POLL_INTERVAL));
        }
    }

    fn report_output_failure(&mut self, error: io::Error) -> Throw {
        self.terminate_with(HostFailure::Output(error))
    }
}
