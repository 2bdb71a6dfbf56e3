//! Runs a program under the runtime's observer, and shows the recording as text, JSON or a page.

mod catalog;
mod html;
mod json;
mod sentences;
mod text;

use std::sync::Arc;
use std::time::{Duration, Instant};

use unsugar_runtime::recording::{Event, Limit, Limits, Recording};
use unsugar_runtime::{Error, Host, ModuleLoader, Program, Runtime, Stream};
use unsugar_syntax::Source;

use crate::compile::as_script_or_module;
use crate::transpile::transpile_with_links;
use crate::{Kind, lower};
use catalog::Catalog;

/// The approximate size at which recording stops, regardless of the step count.
const MAX_RECORDING_BYTES: usize = 1 << 30;

/// Runs `source` with a virtual clock, and records every step. Its console output goes into the trace.
///
/// Returns `Err` only if `source` fails to compile. A runtime error ends the trace, and is reported by
/// [`Trace::ending`].
///
/// ```
/// use unsugar::{Source, TraceOptions, trace};
///
/// let source = Source::new("example.js", "function twice(n) { return 2 * n; }\nconsole.log(twice(21));");
/// let trace = trace(source, TraceOptions::default())?;
/// assert_eq!(trace.output(), "42\n");
/// assert!(trace.to_text().contains("twice(21)"));
/// # Ok::<(), unsugar::Error>(())
/// ```
pub fn trace(source: Source, options: TraceOptions) -> Result<Trace, Error> {
    let (source, kind, program) = as_script_or_module(source, options.kind, |source, is_module| {
        Ok(match is_module {
            true => (source.clone(), Kind::Module, Program::module(source, lower::for_tracing)?),
            false => (source.clone(), Kind::Script, Program::script(source, lower::for_tracing)?),
        })
    })?;
    let mut host = Host::new(lower::for_tracing, unsugar_host::HOOKS);
    host.has_virtual_clock = true;
    host.stresses_collector = options.stresses_collector;
    if let Some(loader) = options.loader {
        host.loader = loader;
    }
    let mut runtime = Runtime::new(host);
    let step_limit = options.step_limit.max(1);
    runtime.start_recording(&source, Limits { steps: step_limit, bytes: MAX_RECORDING_BYTES });

    options.memory_limit.into_iter().for_each(|bytes| runtime.set_memory_limit(bytes));
    runtime.set_time_limit(options.time_limit);
    let start = Instant::now();
    let outcome = runtime.run(&program).and_then(|()| {
        runtime.set_time_limit(options.time_limit.map(|it| it.saturating_sub(start.elapsed())));
        runtime.run_event_loop()
    });
    let recording = runtime.finish_recording().expect("the recording was started above");
    let ending = match (recording.exceeded_limit, outcome) {
        (Some(Limit::Steps), _) => Ending::StepLimit,
        (Some(Limit::Bytes), _) | (None, Err(Error::MemoryLimit(_))) => Ending::MemoryLimit,
        (None, Ok(())) => Ending::Finished,
        (None, Err(Error::TimeLimit(_))) => Ending::TimeLimit,
        (None, Err(error)) => Ending::Failed(error),
    };
    Ok(Trace { recording, ending, kind, step_limit })
}

pub struct TraceOptions {
    /// If `None`, the source text is a module if it has module syntax, and otherwise a script.
    pub kind: Option<Kind>,
    pub step_limit: u32,
    /// A wall-clock limit. Unlike `step_limit`, it also interrupts built-in functions, which record no steps.
    pub time_limit: Option<Duration>,
    /// The limit on the program's heap in bytes, excluding the recording.
    pub memory_limit: Option<usize>,
    /// Resolves and loads imports. If `None`, every import fails.
    pub loader: Option<Box<dyn ModuleLoader>>,
    /// Collects garbage at every safepoint, to detect rooting bugs in the engine.
    pub stresses_collector: bool,
}

impl TraceOptions {
    pub const DEFAULT_STEP_LIMIT: u32 = 1_000_000;
}

impl Default for TraceOptions {
    fn default() -> Self {
        Self {
            kind: None,
            step_limit: Self::DEFAULT_STEP_LIMIT,
            time_limit: None,
            memory_limit: None,
            loader: None,
            stresses_collector: false,
        }
    }
}

/// The recorded execution of a program.
pub struct Trace {
    recording: Recording,
    ending: Ending,
    kind: Kind,
    step_limit: u32,
}

/// The reason why a trace ended.
#[derive(Debug)]
#[non_exhaustive]
pub enum Ending {
    Finished,
    /// An uncaught exception, an unhandled rejection or a module that failed to load.
    Failed(Error),
    StepLimit,
    TimeLimit,
    MemoryLimit,
}

impl Trace {
    pub fn ending(&self) -> &Ending {
        &self.ending
    }

    pub fn steps(&self) -> u32 {
        self.recording.steps
    }

    /// Returns the text that the program wrote to standard output.
    pub fn output(&self) -> String {
        let chunks = self.recording.events.iter().filter_map(|event| match event {
            Event::Output { stream: Stream::Output, text } => Some(&**text),
            _ => None,
        });
        chunks.collect()
    }

    /// Renders the text view for a terminal. A long trace omits repeated steps.
    pub fn to_text(&self) -> String {
        text::render_text(&Catalog::new(self), false)
    }

    /// Like [`Self::to_text`], but omits no steps and includes variable lookups.
    pub fn to_full_text(&self) -> String {
        text::render_text(&Catalog::new(self), true)
    }

    /// Renders JSON Lines in the format that `docs/trace-format.md` describes.
    pub fn to_json(&self) -> String {
        json::render_json(&Catalog::new(self))
    }

    /// Renders a self-contained HTML page that steps through the trace.
    pub fn to_html(&self) -> String {
        html::render_page(&self.to_json())
    }

    fn get_main_source(&self) -> &Arc<Source> {
        &self.recording.sources[0]
    }

    /// Returns the output of `transpile`, and the mappings from source positions to positions in it.
    fn desugar_main_source(&self) -> (String, Vec<[u32; 4]>) {
        transpile_with_links(self.get_main_source(), Some(self.kind)).unwrap_or_default()
    }
}
