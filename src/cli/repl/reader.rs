//! The thread that reads input, from a terminal or from a pipe.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, Thread};

use anyhow::{Context, Result};
use unsugar::{Engine, InterruptHandle};

use super::{EXIT, ReplOutput, editor, is_incomplete};
use crate::{input, stdio};

pub enum Request {
    /// The reader thread blocks until the sender is dropped.
    Evaluate(String, Sender<()>),
    Complete(Vec<String>, Sender<BTreeSet<String>>),
    /// Piped input has ended. The event loop runs until it is empty.
    Finish,
    Fail(anyhow::Error),
}

#[derive(Clone)]
pub struct Reader {
    pub requests: Sender<Request>,
    pub engine: Thread,
    pub interrupt: InterruptHandle,
}

impl Reader {
    pub(super) fn spawn_thread(self, output: ReplOutput) -> Result<()> {
        let read_input = move || {
            let result = if io::stdin().is_terminal() {
                editor::run_line_editor(&self, &output)
            } else {
                self.read_pipe()
            };
            if let Err(error) = result.context("cannot read the input") {
                self.send_request(Request::Fail(error));
            }
            let engine = self.engine.clone();
            drop(self);
            engine.unpark();
        };
        thread::Builder::new().spawn(read_input).map(drop).context("cannot start a thread")
    }

    pub fn send_request(&self, request: Request) {
        _ = self.requests.send(request);
        self.engine.unpark();
    }

    /// Blocks until the engine thread has evaluated `text`.
    pub fn submit_input(&self, text: String) {
        let (sender, done) = mpsc::channel();
        self.send_request(Request::Evaluate(text, sender));
        _ = done.recv();
    }

    fn read_pipe(&self) -> Result<()> {
        let mut stdin: Box<dyn BufRead> = Box::new(BufReader::new(stdio::open_stdin()));
        // UTF-16 can't be split at newline bytes, so it is decoded as a whole.
        if matches!(stdin.fill_buf()?.first(), Some(0xFE | 0xFF)) {
            let mut bytes = Vec::new();
            stdin.read_to_end(&mut bytes)?;
            stdin = Box::new(Cursor::new(input::decode_text(bytes, 1)?));
        }
        let (mut parser, mut text) = (Engine::new(), String::new());
        for (index, line) in stdin.split(b'\n').enumerate() {
            text.extend([input::decode_text(line?, index + 1)?.trim_end_matches('\r'), "\n"]);
            if text.trim() == EXIT {
                return Ok(());
            } else if !is_incomplete(&mut parser, &text) {
                self.submit_input(std::mem::take(&mut text));
            }
        }
        self.submit_input(text);
        self.send_request(Request::Finish);
        Ok(())
    }
}
