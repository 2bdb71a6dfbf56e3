//! `unsugar trace`.

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use unsugar::{Ending, Kind, ModuleLoader, Source, TraceOptions, trace};

use crate::input::{self, STANDARD_STREAM};
use crate::loader::FileLoader;
use crate::output::{PendingOutput, Sources};
use crate::run::{build_kind_parser, parse_duration, parse_size};
use crate::{Status, output, stdio, traceback};

/// The default for HTML output. More steps would be slow to open, and this many cover a stack overflow.
const PAGE_STEP_LIMIT: u32 = 250_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The program, or - for standard input [default: -]
    file: Option<PathBuf>,

    /// [default: by the extension of the output, .html, .json or .jsonl, and otherwise text]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write the trace to this file instead of standard output
    #[arg(short, long, value_name = "FILE", default_value = STANDARD_STREAM, hide_default_value = true)]
    output: PathBuf,

    /// The kind of program [default: by the extension .mjs or .cjs, then by package.json's "type", then by the presence of module syntax]
    #[arg(long = "as", value_parser = build_kind_parser())]
    kind: Option<Kind>,

    /// In the text format, also show repeated steps
    #[arg(long)]
    full: bool,

    /// Stop after this many steps [default: 1000000, or 250000 for a page]
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u32).range(1..))]
    step_limit: Option<u32>,

    /// Terminate the program after this much wall-clock time, such as 500ms, 2s or 1m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,

    /// Terminate the program when its data exceeds this size, such as 64MB or 1GB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory_limit: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A summary for a terminal
    Text,
    /// JSON Lines, with every event
    Json,
    /// One offline page that steps through the program
    Html,
}

const EXAMPLES: &str = "\
Examples:
  unsugar trace app.js                  Read what happens, and what closures keep alive
  unsugar trace app.js -o app.html      Step through it in a browser
  unsugar trace app.js --format json    Get every event as JSON Lines";

pub fn run_subcommand(arguments: Arguments) -> Result<Status> {
    ensure!(
        arguments.file.is_some() || !io::stdin().is_terminal(),
        "missing FILE: specify a file to trace, or - to read standard input"
    );
    let file = arguments.file.unwrap_or_else(|| STANDARD_STREAM.into());
    let format = arguments.format.unwrap_or_else(|| infer_format(&arguments.output));
    output::ensure_distinct_from_input(&arguments.output, &file)?;
    let default_limit =
        if format == Format::Html { PAGE_STEP_LIMIT } else { TraceOptions::DEFAULT_STEP_LIMIT };
    let (path_sender, path_receiver) = mpsc::channel();
    let options = TraceOptions {
        kind: crate::package::resolve_kind(arguments.kind, &file)?,
        step_limit: arguments.step_limit.unwrap_or(default_limit),
        time_limit: arguments.time_limit,
        memory_limit: arguments.memory_limit,
        loader: Some(Box::new(RecordingLoader { files: FileLoader, path_sender })),
        stresses_collector: std::env::var_os("UNSUGAR_GC_STRESS").is_some_and(|it| it == "1"),
    };
    let trace = match trace(input::read_source(&file)?, options) {
        // The trace is leaked, since exiting is faster than freeing it.
        Ok(trace) => ManuallyDrop::new(trace),
        Err(error) => {
            traceback::report_error(&error);
            return Ok(Status::Failure);
        }
    };
    let rendered_trace = match format {
        Format::Text if arguments.full => trace.to_full_text(),
        Format::Text => trace.to_text(),
        Format::Json => trace.to_json(),
        Format::Html => trace.to_html(),
    };
    let module_paths: Vec<_> = path_receiver.try_iter().collect();
    module_paths.iter().try_for_each(|path| output::ensure_distinct_from_input(&arguments.output, path))?;
    let paths: Vec<_> = module_paths.iter().chain([&file]).map(PathBuf::as_path).collect();
    PendingOutput::prepare(
        &arguments.output,
        &rendered_trace,
        Sources { paths: &paths, execute_bits_source: None },
    )?
    .commit()?;
    let limit = match trace.ending() {
        Ending::Finished => return Ok(Status::Success),
        Ending::Failed(error) => {
            traceback::report_error(error);
            return Ok(Status::Failure);
        }
        Ending::StepLimit => {
            format!("the step limit of {} was reached; --step-limit changes it", trace.steps())
        }
        Ending::TimeLimit => "the time limit was reached".into(),
        _ => "the memory limit was reached".into(),
    };
    stdio::print_error(&format!("error: the trace is incomplete: {limit}"));
    Ok(Status::LimitExceeded)
}

/// Reports the path of each imported file, since the trace contains its source text and values.
struct RecordingLoader {
    files: FileLoader,
    path_sender: Sender<PathBuf>,
}

#[deny(clippy::missing_trait_methods)]
impl ModuleLoader for RecordingLoader {
    fn resolve(&mut self, specifier: &str, referrer: Option<&str>) -> Result<String, String> {
        self.files.resolve(specifier, referrer)
    }

    fn is_json(&mut self, address: &str) -> Option<bool> {
        self.files.is_json(address)
    }

    fn load(&mut self, address: &str) -> Result<Source, String> {
        let source = self.files.load(address)?;
        if address.starts_with("file:") {
            _ = self.path_sender.send(source.name().into());
        }
        Ok(source)
    }

    fn address_of(&mut self, name: &str) -> Option<String> {
        self.files.address_of(name)
    }

    fn meta(&mut self, address: Option<&str>) -> Vec<(&'static str, String)> {
        self.files.meta(address)
    }
}

fn infer_format(output: &Path) -> Format {
    match output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm") => Format::Html,
        Some("json" | "jsonl") => Format::Json,
        _ => Format::Text,
    }
}
