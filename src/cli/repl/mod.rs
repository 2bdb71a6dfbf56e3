//! `unsugar repl`.
//!
//! The engine runs on the main thread, where it executes timers while another thread reads the next input.

mod editor;
mod reader;
#[cfg(unix)]
mod terminal;

use std::io::{self, IsTerminal};
use std::pin::pin;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use anyhow::{Context as _, Result};
use unsugar::{Engine, Error, Output, Program, Source, Stream, TranspileOptions, Value, transpile};

use crate::console::Console;
use crate::loader::FileLoader;
use crate::{Status, stdio, traceback};
use reader::{Reader, Request};

#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n{HELP}"))]
pub struct Arguments {}

const EXAMPLES: &str = "\
Examples:
  unsugar repl
  echo '6 * 7' | unsugar repl";

const HELP: &str = "\
Commands and keys:
  .lower [CODE]  Show the last input, or CODE, desugared
  .help          Show this list
  .exit          Exit, as Ctrl-D does
  Tab            Complete a name
  Up, Ctrl-R     Recall and search earlier input
  Ctrl-C         Discard the input, interrupt any script and cancel its timers";

const EXIT: &str = ".exit";
const COMMANDS: [&str; 3] = [EXIT, ".help", ".lower"];

pub fn run_subcommand(Arguments {}: Arguments) -> Result<Status> {
    let (sender, requests) = mpsc::channel();
    // On a terminal, the line editor handles signals.
    let console = Console { allows_buffering: !io::stdin().is_terminal() };
    let output = ReplOutput { console, prompt_printer: Arc::default() };
    let mut engine = Engine::builder().output(output.clone()).loader(FileLoader).build();
    let reader = Reader { requests: sender, engine: thread::current(), interrupt: engine.interrupt_handle() };
    reader.spawn_thread(output.clone())?;
    let mut session = Session {
        engine: &mut engine,
        output,
        last_input: None,
        last_value: Value::UNDEFINED,
        input_count: 0,
    };
    let result = session.serve_requests(&requests);
    #[cfg(unix)]
    terminal::restore_mode();
    match result {
        // The session kept writing after its reader, such as `head`, had exited.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) =>
        {
            Ok(Status::Success)
        }
        result => result.map(|()| Status::Success),
    }
}

struct Session<'a> {
    engine: &'a mut Engine,
    output: ReplOutput,
    last_input: Option<Source>,
    /// The value that the REPL last assigned to `_`.
    last_value: Value,
    input_count: usize,
}

impl Session<'_> {
    fn serve_requests(&mut self, requests: &Receiver<Request>) -> Result<()> {
        loop {
            let is_idle = self.poll_event_loop()?;
            match requests.try_recv() {
                Err(TryRecvError::Empty) => thread::park(),
                Ok(Request::Evaluate(text, _done)) => {
                    let result = self.handle_input(text.trim_end());
                    self.report_result(result)?;
                    self.poll_event_loop()?;
                }
                Ok(Request::Complete(path, reply)) => {
                    let path = Vec::from_iter(path.iter().map(String::as_str));
                    _ = reply.send(self.engine.names_in(&path).unwrap_or_default());
                }
                Ok(Request::Fail(error)) => return Err(error),
                Ok(Request::Finish) if !is_idle => loop {
                    let result = self.engine.run_event_loop();
                    if self.report_result(result)? {
                        return Ok(());
                    }
                },
                Ok(Request::Finish) | Err(TryRecvError::Disconnected) => return Ok(()),
            }
        }
    }

    /// Returns whether the event loop is empty. If it is not, this thread is unparked when a task is ready.
    fn poll_event_loop(&mut self) -> Result<bool> {
        let waker = Waker::from(Arc::new(ThreadWaker(thread::current())));
        loop {
            let polled = pin!(self.engine.run_event_loop_async()).poll(&mut Context::from_waker(&waker));
            let Poll::Ready(result) = polled else { return Ok(false) };
            // `Interrupted` here comes from Ctrl-C at the prompt, and is not reported.
            if !matches!(result, Err(Error::Interrupted)) && self.report_result(result)? {
                return Ok(true);
            }
        }
    }

    /// Prints the error in `result`, and returns whether there was none. Fails only on a write error.
    fn report_result(&mut self, result: unsugar::Result<()>) -> Result<bool> {
        match result {
            Ok(()) => Ok(true),
            Err(Error::Output(error)) => Err(error).context("cannot write the output"),
            Err(error) => {
                self.output
                    .write(Stream::Error, &traceback::render_error(&error))
                    .context("cannot write the output")?;
                Ok(false)
            }
        }
    }

    fn handle_input(&mut self, text: &str) -> unsugar::Result<()> {
        match parse_command(text) {
            None if text.is_empty() => Ok(()),
            None => self.evaluate_input(text),
            Some((".help", _)) => self.print_line(HELP),
            Some((".lower", "")) => self.print_lowered_source(self.last_input.clone()),
            Some((".lower", code)) => self.print_lowered_source(Some(Source::new("<repl>", code))),
            Some((name, _)) => {
                stdio::print_error(&format!("error: there is no command {name}; .help lists them"));
                Ok(())
            }
        }
    }

    fn evaluate_input(&mut self, text: &str) -> unsugar::Result<()> {
        self.input_count += 1;
        let (source, program) = compile_input(self.engine, &format!("<repl {}>", self.input_count), text);
        self.last_input = Some(source);
        let program = program?;
        let mut value: Value = self.engine.evaluate(&program)?;
        if program.awaits() {
            value = self.engine.resolve(&value)?;
        }
        // As in Node, `_` holds the last value until a script assigns to it.
        let current = self.engine.global::<Value>("_")?;
        if self.engine.same_value(&current, &self.last_value)? && self.engine.set_global("_", &value).is_ok()
        {
            self.last_value = value.clone();
        }
        let formatted = self.engine.inspect(&value)?;
        self.print_line(&formatted)
    }

    fn print_lowered_source(&mut self, source: Option<Source>) -> unsugar::Result<()> {
        match source.as_ref().map(|it| (it, transpile(it, &TranspileOptions::default()))) {
            Some((_, Ok(transpiled))) => return self.print_line(transpiled.code.trim_end()),
            Some((source, Err(error))) => stdio::report_diagnostic(&error.diagnostic(source)),
            None => stdio::print_error("error: there is no input to lower yet"),
        }
        Ok(())
    }

    fn print_line(&mut self, text: &str) -> unsugar::Result<()> {
        self.output
            .write(Stream::Output, &format!("{text}\n"))
            .and_then(|()| self.output.flush())
            .map_err(Error::Output)
    }
}

/// Splits `text` into a command name and its argument. `.5` is a number, not a command.
fn parse_command(text: &str) -> Option<(&str, &str)> {
    let text = text.trim();
    text.strip_prefix('.').filter(|it| it.starts_with(char::is_alphabetic))?;
    Some(text.split_once(char::is_whitespace).unwrap_or((text, "")))
}

/// Reads `{ a: 1 }` as an object rather than a block.
fn compile_input(engine: &mut Engine, name: &str, text: &str) -> (Source, unsugar::Result<Program>) {
    let mut try_compile = |text: &str| {
        let source = Source::new(name, text);
        (source.clone(), engine.compile_with_await(source))
    };
    let may_be_object = text.trim_start().starts_with('{') && text.ends_with('}');
    let as_object =
        may_be_object.then(|| try_compile(&format!("({text})"))).filter(|(_, program)| program.is_ok());
    as_object.unwrap_or_else(|| try_compile(text))
}

/// Whether more lines could make `text` valid. `engine` only compiles.
fn is_incomplete(engine: &mut Engine, text: &str) -> bool {
    let text = parse_command(text).map_or(text, |(_, rest)| rest).trim_end();
    let mut is_truncated = |text: &str| match compile_input(engine, "", text).1 {
        Err(Error::Syntax(error)) => match &*error.message {
            "Unexpected end of input" | "Unterminated template literal" => true,
            // A line continuation in a string literal.
            "Invalid escape sequence" => text.ends_with('\\'),
            "Invalid or unexpected token" => {
                text.rsplit_once("/*").is_some_and(|(_, comment)| !comment.contains("*/"))
            }
            _ => false,
        },
        _ => false,
    };
    is_truncated(text)
        || (text.trim_start().starts_with('{')
            && is_truncated(&format!("({text}\n"))
            && compile_input(engine, "", text).1.is_err())
}

struct ThreadWaker(Thread);

impl Wake for ThreadWaker {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Writes above the prompt while one is displayed, and otherwise to `console`.
#[derive(Clone)]
struct ReplOutput {
    console: Console,
    prompt_printer: Arc<Mutex<Option<SyncSender<String>>>>,
}

impl ReplOutput {
    fn lock_prompt_printer(&self) -> MutexGuard<'_, Option<SyncSender<String>>> {
        self.prompt_printer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Output for ReplOutput {
    fn write(&mut self, stream: Stream, text: &str) -> io::Result<()> {
        let is_sent = self.lock_prompt_printer().as_ref().is_some_and(|it| it.try_send(text.into()).is_ok());
        if is_sent { Ok(()) } else { self.console.write(stream, text) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.console.flush()
    }
}
