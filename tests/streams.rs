//! The command's standard streams under signals, and on closed, full and non-blocking pipes.
#![cfg(all(feature = "cli", target_os = "linux"))]

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(60);
/// Enough for the console to start buffering.
const LOG_LINES: &str = "for (let index = 0; index < 5000; index++) console.log(index);";

/// Kills the child if the test fails.
struct Process(Child);

impl Process {
    fn spawn(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    fn send_signal(&self, signal: i32) {
        // SAFETY: `kill` takes integers, and the child has not been reaped.
        assert_eq!(unsafe { libc::kill(self.0.id() as i32, signal) }, 0);
    }

    fn wait_for_exit(&mut self) -> std::process::ExitStatus {
        wait_until(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap()
    }

    /// Waits until the main thread has been blocked for several consecutive samples, or has exited.
    fn wait_until_blocked(&self) {
        let mut sample_count = 0;
        wait_until(|| {
            let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
            sample_count = if stat.contains(") S ") || stat.contains(") Z ") { sample_count + 1 } else { 0 };
            sample_count == 20
        });
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < TIMEOUT, "timed out");
        thread::sleep(Duration::from_millis(2));
    }
}

fn build_command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_unsugar"));
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // The test runner may have inherited an ignored signal.
    for signal in [libc::SIGINT, libc::SIGHUP] {
        set_signal_action(&mut command, signal, libc::SIG_DFL);
    }
    command
}

fn set_signal_action(command: &mut Command, signal: i32, action: libc::sighandler_t) {
    // SAFETY: `signal` is async-signal-safe.
    unsafe { command.pre_exec(move || Ok(_ = libc::signal(signal, action))) };
}

fn format_lines(line_count: usize) -> String {
    (0..line_count).map(|index| format!("{index}\n")).collect()
}

fn read_text(reader: impl Read) -> String {
    io::read_to_string(reader).unwrap()
}

fn create_closed_pipe() -> PipeWriter {
    io::pipe().unwrap().1
}

fn set_nonblocking(stream: &impl AsRawFd) {
    // SAFETY: `F_SETFL` takes an integer.
    assert_eq!(unsafe { libc::fcntl(stream.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) }, 0);
}

#[test]
fn output_appears_while_the_script_is_computing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let script = format!("{LOG_LINES} for (;;);");
    let _process = Process::spawn(build_command(&["run", "-e", &script]).stdout(file.reopen().unwrap()));
    wait_until(|| fs::read_to_string(file.path()).unwrap() == format_lines(5000));
}

#[test]
fn logged_lines_survive_a_signal_on_a_full_pipe() {
    // Standard error reports each completed `console.log`, so the test knows what must have been written.
    let reporting = "for (let index = 0; ; index++) console.log(index), console.error(index)";
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let progress_file = tempfile::NamedTempFile::new().unwrap();
        let mut process =
            Process::spawn(build_command(&["run", "-e", reporting]).stderr(progress_file.reopen().unwrap()));
        wait_until(|| progress_file.path().metadata().unwrap().len() > 0);
        process.wait_until_blocked();
        process.send_signal(signal);
        assert_eq!(process.wait_for_exit().signal(), Some(signal));
        let progress = fs::read_to_string(progress_file.path()).unwrap();
        assert!(read_text(process.0.stdout.take().unwrap()).starts_with(&progress));
    }
}

#[test]
fn buffered_lines_survive_a_signal_before_the_reader_starts() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let script = "for (let index = 0; ; index++) console.log(index)";
        let mut process = Process::spawn(&mut build_command(&["run", "-e", script]));
        let mut stdout = process.0.stdout.take().unwrap();
        let mut prefix = vec![0; 500_000];
        stdout.read_exact(&mut prefix).unwrap();
        process.wait_until_blocked();
        let mut queued_length: libc::c_int = 0;
        // SAFETY: `FIONREAD` writes one `int`.
        assert_eq!(unsafe { libc::ioctl(stdout.as_raw_fd(), libc::FIONREAD, &mut queued_length) }, 0);
        process.send_signal(signal);
        assert_eq!(process.wait_for_exit().signal(), Some(signal));
        let output = read_text(prefix.chain(stdout));
        assert!(output == format_lines(output.lines().count()), "a line is missing or truncated");
        assert!(output.len() > prefix.len() + queued_length as usize, "the buffer was not flushed");
    }
}

#[test]
fn a_signal_ends_a_write_to_a_full_socket() {
    let (mut reader, writer) = std::os::unix::net::UnixStream::pair().unwrap();
    let mut command = build_command(&["run", "-e", "for (;;) console.log('line')"]);
    let mut process = Process::spawn(command.stdout(std::os::fd::OwnedFd::from(writer)));
    reader.read_exact(&mut vec![0; 100_000]).unwrap();
    process.wait_until_blocked();
    process.send_signal(libc::SIGTERM);
    assert_eq!(process.wait_for_exit().signal(), Some(libc::SIGTERM));
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let mut command = build_command(&["run", "-e", "for (;;) console.log('line')"]);
    set_signal_action(&mut command, libc::SIGHUP, libc::SIG_IGN);
    let mut process = Process::spawn(&mut command);
    let mut stdout = process.0.stdout.take().unwrap();
    let mut buffer = vec![0; 1 << 20];
    stdout.read_exact(&mut buffer).unwrap();
    process.send_signal(libc::SIGHUP);
    stdout.read_exact(&mut buffer).unwrap();
}

#[test]
fn closed_stderr_keeps_stdout_and_the_status() {
    let script = "console.error('warning'); console.log('result'); throw new Error('failure')";
    let output = build_command(&["run", "-e", script]).stderr(create_closed_pipe()).output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b"result\n"[..]));
}

#[test]
fn closed_stdout_keeps_the_status() {
    for ending in ["throw new Error('failure')", "setTimeout(() => Promise.reject(new Error('failure')))"] {
        let script = format!("console.log(1); console.log(2); {ending}");
        let output = build_command(&["run", "-e", &script]).stdout(create_closed_pipe()).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(read_text(&*output.stderr).contains("Error: failure"));
    }
}

#[test]
fn an_infinite_loop_exits_after_its_pipe_closes() {
    for script in [
        "for (;;) console.log('line')",
        "for (;;) console.error('line')",
        "setInterval(console.log, 20, 'line')",
    ] {
        let (reader, writer) = io::pipe().unwrap();
        let mut process = Process::spawn(
            build_command(&["run", "-e", script]).stdout(writer.try_clone().unwrap()).stderr(writer),
        );
        assert_eq!(BufReader::new(reader).lines().next().unwrap().unwrap(), "line");
        assert_eq!(process.wait_for_exit().code(), Some(0), "{script}");
    }
}

#[test]
fn a_write_error_is_reported() {
    for script in ["console.log(1)", LOG_LINES] {
        let device = File::options().write(true).open("/dev/full").unwrap();
        let output = build_command(&["run", "-e", script]).stdout(device).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(read_text(&*output.stderr).contains("No space left"));
    }
}

#[test]
fn the_time_limit_ends_a_blocked_write_to_stderr() {
    let arguments = ["run", "--time-limit=100ms", "-e", "for (;;) console.error('line'.repeat(1e4))"];
    assert_eq!(Process::spawn(&mut build_command(&arguments)).wait_for_exit().code(), Some(3));
}

#[test]
fn a_full_nonblocking_pipe_loses_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{LOG_LINES} console.error('warning'); null.property")).unwrap();
    let path = file.path().to_str().unwrap();
    for arguments in [
        &["run", path][..],
        &["transpile", path],
        &["transpile", path, "-o", "/dev/stderr"],
        &["bytecode", path],
        &["trace", "--step-limit=100", path],
        &["repl"],
        &["completions", "bash"],
        &["--help"],
        &["--unknown-option"],
        &["run", "missing.js"],
    ] {
        let run_command = |is_nonblocking| {
            let (reader, mut writer) = io::pipe().unwrap();
            let mut padding_length = 0;
            if is_nonblocking {
                set_nonblocking(&writer);
                while let Ok(length) = writer.write(&[b' '; 4096]) {
                    padding_length += length;
                }
            }
            let stdin = file.reopen().unwrap();
            let mut process = Process::spawn(
                build_command(arguments).stdin(stdin).stdout(writer.try_clone().unwrap()).stderr(writer),
            );
            process.wait_until_blocked();
            (read_text(reader).split_off(padding_length), process.wait_for_exit())
        };
        assert_eq!(run_command(true), run_command(false), "{arguments:?}");
    }
}

#[test]
fn nonblocking_stdin_is_read_to_its_end() {
    for (subcommand, expected) in [("run", "42\n"), ("repl", "42\nundefined\n")] {
        let (reader, mut writer) = io::pipe().unwrap();
        set_nonblocking(&reader);
        let mut process = Process::spawn(build_command(&[subcommand]).stdin(reader));
        process.wait_until_blocked();
        writer.write_all(b"console.log(6 * 7)\n").unwrap();
        drop(writer);
        assert_eq!(read_text(process.0.stdout.take().unwrap()), expected);
    }
}
