//! Blocking, unbuffered access to the standard streams.

use std::io::{self, IsTerminal, Read, Write};

use anyhow::{Context, Result};
use unsugar::Diagnostic;

/// Writes `text` to standard output. A closed pipe, as after `head` exits, is not an error.
pub fn print_output(text: &str) -> Result<()> {
    match write_stdout(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub fn report_diagnostic(diagnostic: &Diagnostic) {
    print_error(&render_diagnostic(diagnostic));
}

/// Renders `diagnostic`, in colour if standard error is a terminal and `NO_COLOR` is empty or unset.
pub fn render_diagnostic(diagnostic: &Diagnostic) -> String {
    diagnostic
        .render(io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()))
}

/// Unlike `eprintln!`, this doesn't panic if standard error is closed.
pub fn print_error(message: &str) {
    _ = write_stderr(format!("{message}\n").as_bytes());
}

pub fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = BlockingStream(io::stdout().lock());
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

pub fn write_stderr(bytes: &[u8]) -> io::Result<()> {
    BlockingStream(io::stderr().lock()).write_all(bytes)
}

/// `stream` may be a duplicate of an inherited, non-blocking descriptor.
pub fn write_stream(stream: std::fs::File, bytes: &[u8]) -> io::Result<()> {
    BlockingStream(stream).write_all(bytes)
}

pub fn open_stdin() -> impl Read {
    BlockingStream(io::stdin().lock())
}

/// Waits where a stream returns `WouldBlock`.
///
/// `O_NONBLOCK` is shared with every process that has the stream, so it must not be cleared.
struct BlockingStream<S>(S);

impl<S: Pollable> BlockingStream<S> {
    fn retry_until_ready<T>(
        &mut self,
        interest: Interest,
        mut operation: impl FnMut(&mut S) -> io::Result<T>,
    ) -> io::Result<T> {
        loop {
            match operation(&mut self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.0.wait_until_ready(interest),
                result => return result,
            }
        }
    }
}

impl<S: Pollable + Read> Read for BlockingStream<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry_until_ready(Interest::Read, |stream| stream.read(buffer))
    }
}

impl<S: Pollable + Write> Write for BlockingStream<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry_until_ready(Interest::Write, |stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry_until_ready(Interest::Write, S::flush)
    }
}

#[derive(Clone, Copy)]
enum Interest {
    Read,
    Write,
}

trait Pollable {
    /// May return early. The retried operation reports any error.
    fn wait_until_ready(&self, interest: Interest);
}

#[cfg(unix)]
impl<S: std::os::fd::AsRawFd> Pollable for S {
    fn wait_until_ready(&self, interest: Interest) {
        let events = match interest {
            Interest::Read => libc::POLLIN,
            Interest::Write => libc::POLLOUT,
        };
        // SAFETY: the pointer is to one `pollfd`, which outlives the call.
        unsafe { libc::poll(&mut libc::pollfd { fd: self.as_raw_fd(), events, revents: 0 }, 1, -1) };
    }
}

#[cfg(not(unix))]
impl<S> Pollable for S {
    fn wait_until_ready(&self, _: Interest) {
        std::thread::yield_now();
    }
}
