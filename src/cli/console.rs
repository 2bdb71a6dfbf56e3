//! The destination of a script's console output.
//!
//! Writes start unbuffered, so a short script needs no thread or signal handler. After
//! [`UNBUFFERED_WRITE_COUNT`] writes, one thread starts flushing on a timer and another on termination
//! signals. Standard output is buffered only once both are running.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use same_file::Handle;
use unsugar::{Output, Stream};

use crate::stdio;

/// This many system calls cost about as much as starting the threads.
const UNBUFFERED_WRITE_COUNT: u64 = 64;
const BUFFER_CAPACITY: usize = 32 << 10;
/// The longest time that text stays in the buffer.
const FLUSH_DELAY: Duration = Duration::from_millis(10);
/// How long a script may keep writing to a closed pipe. A script that exits sooner keeps its exit status.
const CLOSED_PIPE_GRACE_PERIOD: Duration = Duration::from_secs(1);
const THREAD_STACK_SIZE: usize = 256 << 10;

static STDOUT: Mutex<BufferedStdout> =
    Mutex::new(BufferedStdout { buffer: Vec::new(), write_count: 0, closed_at: None, flush_error: None });
static FLUSH_THREAD: OnceLock<Thread> = OnceLock::new();
/// Set by [`flush_before_exit`].
static IS_EXITING: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub struct Console {
    /// If false, the console neither buffers nor handles signals.
    pub allows_buffering: bool,
}

impl Output for Console {
    fn write(&mut self, stream: Stream, text: &str) -> io::Result<()> {
        let mut stdout = lock_stdout_unless_exiting();
        match stream {
            Stream::Output => {
                stdout.write_count += 1;
                if stdout.write_count == UNBUFFERED_WRITE_COUNT && self.allows_buffering {
                    start_buffering();
                }
                stdout.write(text.as_bytes())
            }
            Stream::Error => {
                // Both streams may be the same file, where their order matters.
                stdout.flush()?;
                drop(stdout);
                write_stderr(text.as_bytes())
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        lock_stdout_unless_exiting().flush()
    }
}

/// A closed standard error doesn't terminate the script, unless it is the same pipe as standard output.
fn write_stderr(bytes: &[u8]) -> io::Result<()> {
    static IS_SAME_FILE: OnceLock<bool> = OnceLock::new();
    match stdio::write_stderr(bytes) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            let is_same_file = *IS_SAME_FILE.get_or_init(|| Handle::stdout().ok() == Handle::stderr().ok());
            if is_same_file { lock_stdout_unless_exiting().write(bytes) } else { Ok(()) }
        }
        result => result,
    }
}

struct BufferedStdout {
    buffer: Vec<u8>,
    write_count: u64,
    /// When a write first failed with `BrokenPipe`.
    closed_at: Option<Instant>,
    /// An error on the flush thread, which the script's next write or flush returns.
    flush_error: Option<io::Error>,
}

impl BufferedStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Some(closed_at) = self.closed_at {
            let is_expired = closed_at.elapsed() > CLOSED_PIPE_GRACE_PERIOD;
            return if is_expired { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) };
        }
        if self.flush_error.is_some() || self.buffer.len() + bytes.len() > BUFFER_CAPACITY {
            self.flush()?;
        }
        let Some(flush_thread) = FLUSH_THREAD.get().filter(|_| bytes.len() <= BUFFER_CAPACITY) else {
            return self.record_closed_pipe(stdio::write_stdout(bytes));
        };
        if self.buffer.is_empty() {
            flush_thread.unpark();
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.buffer.is_empty() {
            return self.flush_error.take().map_or(Ok(()), Err);
        }
        let result = stdio::write_stdout(&self.buffer);
        self.buffer.clear();
        self.record_closed_pipe(result)
    }

    /// Starts the grace period and returns `Ok` if `result` is `BrokenPipe`.
    fn record_closed_pipe(&mut self, result: io::Result<()>) -> io::Result<()> {
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.closed_at.get_or_insert_with(Instant::now);
                Ok(())
            }
            result => result,
        }
    }
}

fn lock_stdout() -> MutexGuard<'static, BufferedStdout> {
    STDOUT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Never returns once the process is exiting, so the script logs nothing after the final flush.
fn lock_stdout_unless_exiting() -> MutexGuard<'static, BufferedStdout> {
    loop {
        let stdout = lock_stdout();
        if !IS_EXITING.load(Ordering::SeqCst) {
            return stdout;
        }
        drop(stdout);
        thread::park();
    }
}

/// Output stays unbuffered if it is a terminal, or if a thread or signal handler can't be created.
#[cold]
fn start_buffering() {
    let start_flush_thread = || {
        if let Ok(handle) = spawn_thread(run_flush_loop) {
            _ = FLUSH_THREAD.set(handle.thread().clone());
        }
    };
    if io::stdout().is_terminal() {
        return;
    }
    cfg_select! {
        unix => {
            /// How long a blocked write may delay termination by a signal.
            const SIGNAL_FLUSH_TIMEOUT: Duration = Duration::from_secs(1);
            _ = spawn_thread(move || {
                let signals = signal_hook::iterator::Signals::new(crate::signals::list_fatal_signals());
                let Ok(mut signals) = signals else { return };
                start_flush_thread();
                for signal in &mut signals {
                    flush_before_exit(SIGNAL_FLUSH_TIMEOUT);
                    _ = signal_hook::low_level::emulate_default_handler(signal);
                }
            });
        }
        _ => { start_flush_thread() }
    }
}

fn run_flush_loop() {
    loop {
        thread::park();
        thread::sleep(FLUSH_DELAY);
        let mut stdout = lock_stdout();
        stdout.flush_error = stdout.flush().err();
    }
}

/// Flushes from a thread that is about to end the process. The script blocks at its next write.
pub fn flush_before_exit(timeout: Duration) {
    IS_EXITING.store(true, Ordering::SeqCst);
    #[cfg(target_os = "linux")]
    grow_stdout_pipe();
    run_with_timeout(timeout, || _ = lock_stdout().flush());
}

/// Enlarges a full pipe to fit the buffer, so that a slow reader still receives it after the exit.
#[cfg(target_os = "linux")]
fn grow_stdout_pipe() {
    // SAFETY: both commands take and return integers. They fail if the descriptor is not a pipe.
    unsafe {
        let capacity = libc::fcntl(libc::STDOUT_FILENO, libc::F_GETPIPE_SZ);
        if capacity > 0 {
            libc::fcntl(
                libc::STDOUT_FILENO,
                libc::F_SETPIPE_SZ,
                capacity.saturating_add(2 * BUFFER_CAPACITY as i32),
            );
        }
    }
}

/// Runs `write` on another thread, and returns when it ends or after `timeout`.
pub fn run_with_timeout(timeout: Duration, write: impl FnOnce() + Send + 'static) {
    let (sender, receiver) = mpsc::channel::<()>();
    _ = spawn_thread(move || {
        write();
        drop(sender);
    });
    _ = receiver.recv_timeout(timeout);
}

fn spawn_thread(task: impl FnOnce() + Send + 'static) -> io::Result<thread::JoinHandle<()>> {
    thread::Builder::new().stack_size(THREAD_STACK_SIZE).spawn(task)
}
