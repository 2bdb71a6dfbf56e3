//! `unsugar run`.

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use unsugar::{Engine, Error, Kind, Source, Value};

use crate::console::{self, Console};
use crate::input::{self, STANDARD_STREAM};
use crate::loader::FileLoader;
use crate::{Status, allocator, stdio, traceback};

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The program, or - for standard input [default: -]
    file: Option<PathBuf>,

    /// Run this code instead of a file
    #[arg(short, long, value_name = "CODE", conflicts_with = "file", allow_hyphen_values = true)]
    eval: Option<String>,

    /// The kind of program [default: by the extension .mjs or .cjs, then by package.json's "type", then by the presence of module syntax]
    #[arg(long = "as", value_parser = build_kind_parser())]
    kind: Option<Kind>,

    /// Run this script first, in the same global scope; may be repeated
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,

    /// Terminate the program after this duration, such as 500ms, 2s or 1m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,

    /// Terminate the program when its data exceeds this size, such as 64MB or 1GB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory_limit: Option<usize>,

    /// Add $262 and let unhandled rejections pass, as the test262 suite expects
    #[arg(long)]
    expose_test262: bool,
}

impl Arguments {
    /// Recognises `unsugar run FILE`, for which the general parser would take a tenth of the start-up.
    pub fn try_parse_file_only() -> Option<Self> {
        let [_, command, file] = Vec::from_iter(std::env::args_os()).try_into().ok()?;
        let is_file = file.as_encoded_bytes().first().is_some_and(|&it| it != b'-');
        (command == "run" && is_file).then(|| Self { file: Some(file.into()), ..Self::default() })
    }
}

const EXAMPLES: &str = "\
Examples:
  unsugar run app.js
  unsugar run -e 'console.log(6 * 7)'
  unsugar run --include library.js --time-limit 2s --memory-limit 64MB app.js
  unsugar transpile app.js | unsugar run -";

pub fn run_subcommand(arguments: Arguments) -> Result<Status> {
    allocator::configure_purge_delay(arguments.memory_limit.is_some());
    let programs = read_programs(&arguments)?;
    let is_variable_set = |name| std::env::var_os(name).is_some_and(|it| it == "1");
    let console = Console { allows_buffering: true };
    let mut builder = Engine::builder()
        .output(console)
        .loader(FileLoader)
        .stress_collector(is_variable_set("UNSUGAR_GC_STRESS"))
        .disable_inline_caches(is_variable_set("UNSUGAR_NO_INLINE_CACHES"));
    if let Some(bytes) = arguments.memory_limit {
        builder = builder.memory_limit(bytes);
    }
    if let Some(limit) = arguments.time_limit {
        spawn_exit_watchdog(limit);
    }
    // The engine is leaked, since exiting is faster than freeing its heap.
    let mut engine = ManuallyDrop::new(builder.build());
    if arguments.expose_test262 {
        engine.expose_test262();
    }
    let start = Instant::now();
    let get_remaining_time = || arguments.time_limit.map(|limit| limit.saturating_sub(start.elapsed()));
    let result = programs.into_iter().enumerate().try_for_each(|(index, (source, kind))| {
        if index > 0 {
            // The microtask checkpoint between two scripts: a settled value needs promise jobs but no timer.
            engine.set_time_limit(get_remaining_time());
            engine.resolve::<()>(&Value::UNDEFINED)?;
        }
        let program = engine.compile_as(source, kind)?;
        engine.set_time_limit(get_remaining_time());
        engine.run(&program)
    });
    engine.set_time_limit(get_remaining_time());
    let result = result.and_then(|()| engine.run_event_loop());
    if IS_EXIT_STARTED.swap(true, Ordering::SeqCst) {
        loop {
            thread::park();
        }
    }
    match (result, arguments.time_limit) {
        (Ok(()), _) => Ok(Status::Success),
        // The script kept writing after its reader, such as `head`, had exited.
        (Err(Error::Output(error)), _) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Status::Success),
        (Err(Error::Output(error)), _) => Err(error).context("cannot write the output"),
        (Err(Error::TimeLimit(_)), Some(limit)) => {
            stdio::print_error(&format!("error: {}", Error::TimeLimit(limit)));
            Ok(Status::LimitExceeded)
        }
        (Err(error @ Error::MemoryLimit(_)), _) => {
            stdio::print_error(&format!("error: {error}"));
            Ok(Status::LimitExceeded)
        }
        (Err(error), _) => {
            traceback::report_error(&error);
            if matches!(error, Error::UnhandledRejection(_)) {
                engine.take_unhandled_rejections().for_each(|error| traceback::report_error(&error));
            }
            Ok(Status::Failure)
        }
    }
}

/// Set by the first thread to report the exit status: the main thread or the watchdog.
static IS_EXIT_STARTED: AtomicBool = AtomicBool::new(false);

/// Exits the process shortly after `limit`. This covers what the engine can't interrupt: compiling a huge
/// file, a single operation on a huge value, or a blocked write.
fn spawn_exit_watchdog(limit: Duration) {
    const GRACE_PERIOD: Duration = Duration::from_millis(50);
    /// Applies only while the stream is blocked.
    const WRITE_TIMEOUT: Duration = Duration::from_millis(250);
    thread::spawn(move || {
        thread::sleep(limit.saturating_add(GRACE_PERIOD));
        if !IS_EXIT_STARTED.swap(true, Ordering::SeqCst) {
            console::flush_before_exit(WRITE_TIMEOUT);
            console::run_with_timeout(WRITE_TIMEOUT, move || {
                stdio::print_error(&format!("error: {}", Error::TimeLimit(limit)));
            });
            process::exit(Status::LimitExceeded as i32);
        }
    });
}

/// Returns the `--include` scripts and then the main program.
fn read_programs(arguments: &Arguments) -> Result<Vec<(Source, Option<Kind>)>> {
    let main = if let Some(code) = &arguments.eval {
        (Source::new("<command line>", code), arguments.kind)
    } else {
        ensure!(
            arguments.file.is_some() || !io::stdin().is_terminal(),
            "missing FILE: specify a file to run, or - to read standard input"
        );
        let file = arguments.file.clone().unwrap_or_else(|| STANDARD_STREAM.into());
        (input::read_source(&file)?, crate::package::resolve_kind(arguments.kind, &file)?)
    };
    let included = arguments.include.iter().map(|file| Ok((input::read_source(file)?, Some(Kind::Script))));
    included.chain([Ok(main)]).collect()
}

pub fn build_kind_parser() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(["script", "module"]).try_map(|it| Kind::from_str(&it, false))
}

pub fn parse_duration(text: &str) -> Result<Duration> {
    let duration = text.parse::<jiff::SignedDuration>().ok().filter(|it| it.is_positive());
    Ok(duration.context("expected a positive number and a unit, such as 500ms, 2s or 1m")?.unsigned_abs())
}

/// A megabyte is 2^20 bytes.
pub fn parse_size(text: &str) -> Result<usize> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok().filter(|&it| it >= 1 << 20);
    bytes.and_then(|it| it.try_into().ok()).context("expected at least 1MB, with a unit, such as 64MB or 1GB")
}
