//! Input from a terminal: editing, history and completion.

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Editor, ExternalPrinter, Helper};
use unsugar::Engine;

use super::reader::{Reader, Request};
use super::{COMMANDS, EXIT, ReplOutput, is_incomplete};
use crate::stdio;

const HISTORY_LENGTH: usize = 1000;
/// A timer callback may block the engine thread, which answers completion requests.
const COMPLETION_TIMEOUT: Duration = Duration::from_millis(500);

const KEYWORDS: &str = "async await break case catch class const continue debugger default delete do else extends false \
    finally for function if import in instanceof let new null return static super switch this throw true try typeof \
    var void while with yield";

/// Sends each input to `reader` until `.exit` or end of file.
pub(super) fn run_line_editor(reader: &Reader, output: &ReplOutput) -> Result<()> {
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LENGTH)?;
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(EditorHelper { reader: reader.clone(), parser: RefCell::default() }));
    let interrupt = reader.interrupt.clone();
    ctrlc::set_handler(move || interrupt.interrupt())?;
    // After the SIGINT handler, so that SIGINT doesn't count as fatal.
    #[cfg(unix)]
    super::terminal::save_mode()?;
    let history = get_history_path();
    _ = history.as_ref().map(|path| editor.load_history(path));
    let is_terminal_output = io::stdout().is_terminal() && io::stderr().is_terminal();
    let prompt_printer =
        editor.create_external_printer().ok().filter(|_| is_terminal_output).map(spawn_printer_thread);
    stdio::print_error(concat!(
        "unsugar ",
        env!("CARGO_PKG_VERSION"),
        ". Type .help for help, and Ctrl-D to exit."
    ));
    loop {
        output.lock_prompt_printer().clone_from(&prompt_printer);
        let input = editor.readline("> ");
        *output.lock_prompt_printer() = None;
        match input {
            Ok(text) if text.trim() == EXIT => break,
            Ok(text) => {
                // Errors from saving the history are ignored.
                if editor.add_history_entry(&text)? {
                    _ = history.as_ref().map(|path| editor.append_history(path));
                }
                reader.submit_input(text);
            }
            Err(ReadlineError::Interrupted) => {
                reader.interrupt.interrupt();
                reader.submit_input(String::new());
            }
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                stdio::print_error("error: the input is not valid UTF-8; check the terminal's encoding");
            }
            Err(error) => return Err(error.into()),
        }
    }
    reader.interrupt.interrupt();
    Ok(())
}

/// `printer` can block until the next prompt, so it runs on its own thread instead of the engine's.
fn spawn_printer_thread(mut printer: impl ExternalPrinter + Send + 'static) -> SyncSender<String> {
    let (sender, receiver) = mpsc::sync_channel(256);
    thread::spawn(move || receiver.into_iter().try_for_each(|text| printer.print(text)));
    sender
}

fn get_history_path() -> Option<PathBuf> {
    match std::env::var_os("UNSUGAR_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => Some(std::env::home_dir()?.join(".unsugar_history")),
    }
}

struct EditorHelper {
    reader: Reader,
    parser: RefCell<Engine>,
}

impl Helper for EditorHelper {}

impl Highlighter for EditorHelper {}

impl Hinter for EditorHelper {
    type Hint = String;
}

impl Validator for EditorHelper {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_incomplete = is_incomplete(&mut self.parser.borrow_mut(), context.input());
        Ok(if is_incomplete { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

impl Completer for EditorHelper {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let line = &line[..position];
        if line.starts_with('.') && !line.contains(' ') {
            return Ok((0, COMMANDS.into_iter().filter(|it| it.starts_with(line)).map(Into::into).collect()));
        }
        let chain = line.rsplit(|it| !is_name_part(it) && it != '.').next().unwrap_or_default();
        let mut path = Vec::from_iter(chain.trim_start_matches("...").split('.').map(String::from));
        let start = path.pop().unwrap_or_default();
        let keywords = KEYWORDS.split(' ').filter(|_| path.is_empty()).map(String::from);
        let (sender, names) = mpsc::channel();
        self.reader.send_request(Request::Complete(path.clone(), sender));
        let mut names = names.recv_timeout(COMPLETION_TIMEOUT).unwrap_or_default();
        names.extend(keywords);
        names.retain(|name| name.starts_with(&start) && name.chars().all(is_name_part));
        Ok((position - start.len(), names.into_iter().collect()))
    }
}
