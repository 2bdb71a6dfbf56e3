//! `unsugar repl`, through a pipe and on a terminal, and `unsugar completions`.
#![cfg(feature = "cli")]

use std::io::Write;
use std::process::{Child, Command, Stdio};

const UNSUGAR: &str = env!("CARGO_BIN_EXE_unsugar");

fn spawn_repl() -> Child {
    let mut command = Command::new(UNSUGAR);
    command.arg("repl").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn send_input_and_wait(mut child: Child, input: &[u8]) -> (i32, String, String) {
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let decode = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), decode(output.stdout), decode(output.stderr))
}

#[track_caller]
fn assert_prints(input: &str, expected: &str) {
    assert_eq!(send_input_and_wait(spawn_repl(), input.as_bytes()), (0, expected.into(), String::new()));
}

#[test]
fn values_are_printed_and_declarations_persist() {
    assert_prints(
        "let a = 'x'\n\n[a, a]\n_.length\n{ a: 1 }\n{ a; }\n.5\n010",
        "undefined\n[ 'x', 'x' ]\n2\n{ a: 1 }\n'x'\n0.5\n8\n",
    );
    assert_prints("NaN\n1\n_\nvar _ = 5\n6\n_\n.exit\n7", "NaN\n1\n1\nundefined\n6\n5\n");
}

#[test]
fn incomplete_input_continues_on_the_next_line() {
    assert_prints("function f(a,\nb) {\nreturn a +\nb\n}\nf(1, /*\n*/ 2)", "undefined\n3\n");
    assert_prints(
        "`a\nb`\n'c\\\nd'\n{ a: 1,\nb: 2,\n}\nawait [\n1]",
        "'a\\nb'\n'cd'\n{ a: 1, b: 2 }\n[ 1 ]\n",
    );
}

#[test]
fn top_level_await_is_supported() {
    let input = "const { a } = await Promise.resolve({ a: 1 }); function f() { return a }
        await (f() + 1)
        for await (const it of [a, 3]) it
        (async () => await 4)()
        await new Promise(wake => setTimeout(wake, 5, sloppy = 5))";
    assert_prints(input, "undefined\n2\n3\nPromise { <pending> }\n5\n");
}

#[test]
fn errors_do_not_end_the_session() {
    let input = "const a = await 1\na = 2\n)\nawait Promise.reject(Error('late'))\nPromise.reject(7), 8\n.nothing\nawait new Promise(Object)\na\n(";
    let (status, stdout, stderr) = send_input_and_wait(spawn_repl(), input.as_bytes());
    assert_eq!((status, &*stdout), (0, "undefined\n8\n1\n"));
    for message in [
        "Assignment to constant",
        "<repl 2>:1:",
        "Unexpected token ')'",
        "Error: late",
        "nothing handled it",
        "no command .nothing",
        "nothing is left",
        "end of input",
    ] {
        assert!(stderr.contains(message), "{message} in {stderr}");
    }
}

#[test]
fn pending_timers_run_after_end_of_input() {
    assert_prints("void setTimeout(console.log, 20, 'later')", "undefined\nlater\n");
}

#[test]
fn an_interval_ticks_while_input_restarts_a_debounce_timer() {
    // Each input takes longer than the interval, and moves the debounce deadline past the next tick.
    let debounce = "clearTimeout(debounce); for (const end = Date.now() + 25; Date.now() < end;); \
        debounce = setTimeout(() => {}, 10); tickCount >= minimumCount++\n";
    let input = format!(
        "var debounce = setTimeout(() => {{}}, 10), tickCount = 0, minimumCount = -1; \
        void setInterval(() => tickCount++, 20).unref()\n{}",
        debounce.repeat(6)
    );
    assert_prints(&input, &format!("undefined\n{}", "true\n".repeat(6)));
}

#[test]
fn lower_shows_the_last_input_desugared() {
    assert_prints(
        "f(); var a = 1; function f() {}\n.lower\n.lower g(); function g() {}",
        "undefined\nvar a;\nfunction f() {}\nf();\na = 1;\nfunction g() {}\ng();\n",
    );
}

#[test]
fn utf8_and_utf16_input_is_decoded() {
    let text = "\u{feff}`é\r\n`\r\n1\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    for input in [text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(send_input_and_wait(spawn_repl(), &input), (0, "'é\\n'\n1\n".into(), String::new()));
    }
    let (status, stdout, stderr) = send_input_and_wait(spawn_repl(), b"1\n'\xe9'\n");
    assert!(status == 2 && stdout == "1\n" && stderr.contains("line 2 is not valid UTF-8"), "{stderr}");
}

#[test]
fn closed_stdout_exits_with_status_zero() {
    let mut child = spawn_repl();
    drop(child.stdout.take());
    assert_eq!(send_input_and_wait(child, b"for (;;) console.log(1)\n"), (0, String::new(), String::new()));
}

#[test]
fn completions_are_generated_for_each_shell() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Command::new(UNSUGAR).args(["completions", shell]).output().unwrap().stdout;
        assert!(String::from_utf8(script).unwrap().contains("memory-limit"), "{shell}");
    }
}

#[cfg(target_os = "linux")]
mod terminal {
    use std::fs::{self, File};
    use std::io::{Read, Write};
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::path::Path;
    use std::process::{Child, Command};
    use std::sync::mpsc::{self, Receiver};
    use std::time::Duration;
    use std::{ptr, thread};

    struct Terminal {
        child: Child,
        master: File,
        output_receiver: Receiver<u8>,
    }

    impl Terminal {
        fn open(history: &Path, no_color: &str) -> Self {
            let (mut master_descriptor, mut slave) = (0, 0);
            // SAFETY: `openpty` writes two new descriptors, which have no other owner.
            let (master, slave) = unsafe {
                assert_eq!(
                    libc::openpty(
                        &mut master_descriptor,
                        &mut slave,
                        ptr::null_mut(),
                        ptr::null(),
                        ptr::null()
                    ),
                    0
                );
                (File::from_raw_fd(master_descriptor), File::from_raw_fd(slave))
            };
            let mut command = Command::new(super::UNSUGAR);
            command
                .arg("repl")
                .env("TERM", "xterm")
                .env("UNSUGAR_HISTORY", history)
                .env("NO_COLOR", no_color);
            command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
            // SAFETY: `setsid` and `ioctl` are safe between `fork` and `exec`. They direct Ctrl-C to the
            // child alone.
            unsafe { command.pre_exec(|| Ok(_ = (libc::setsid(), libc::ioctl(0, libc::TIOCSCTTY, 0)))) };
            let ((sender, output_receiver), reader) =
                (mpsc::channel(), std::io::BufReader::new(master.try_clone().unwrap()));
            thread::spawn(move || reader.bytes().map_while(Result::ok).try_for_each(|it| sender.send(it)));
            let mut terminal = Self { child: command.spawn().unwrap(), master, output_receiver };
            terminal.send_keys("", "> ");
            terminal
        }

        /// Writes `keys`, and returns the terminal's output up to and including `expected`.
        #[track_caller]
        fn send_keys(&mut self, keys: &str, expected: &str) -> String {
            self.master.write_all(keys.as_bytes()).unwrap();
            let mut output = Vec::new();
            while !output.ends_with(expected.as_bytes()) {
                let next = self.output_receiver.recv_timeout(Duration::from_secs(60));
                output.push(
                    next.unwrap_or_else(|_| {
                        panic!("no {expected:?} in {:?}", String::from_utf8_lossy(&output))
                    }),
                );
            }
            String::from_utf8(output).unwrap()
        }

        /// Also waits for the next prompt.
        #[track_caller]
        fn send_keys_until_prompt(&mut self, keys: &str, expected: &str) -> String {
            self.send_keys(keys, expected) + &self.send_keys("", "\x1b[K> ")
        }

        fn is_echo_enabled(&self) -> bool {
            // SAFETY: zeroes are a valid `termios`, and the pointer is to a local.
            unsafe {
                let mut mode: libc::termios = std::mem::zeroed();
                assert_eq!(libc::tcgetattr(self.master.as_raw_fd(), &mut mode), 0);
                mode.c_lflag & libc::ECHO != 0
            }
        }

        fn exit_repl(mut self) {
            self.send_keys("\x04", "");
            assert!(self.child.wait().unwrap().success());
        }
    }

    impl Drop for Terminal {
        fn drop(&mut self) {
            _ = self.child.kill();
        }
    }

    #[test]
    fn sigterm_at_the_prompt_restores_the_terminal() {
        let mut terminal = Terminal::open(Path::new(""), "");
        assert!(!terminal.is_echo_enabled());
        // SAFETY: `kill` takes integers, and the child has not been reaped.
        assert_eq!(unsafe { libc::kill(terminal.child.id() as i32, libc::SIGTERM) }, 0);
        terminal.send_keys("", "\x1b[?2004l");
        assert_eq!(terminal.child.wait().unwrap().signal(), Some(libc::SIGTERM));
        assert!(terminal.is_echo_enabled());
    }

    #[test]
    fn terminal_supports_editing_completion_interrupts_and_history() {
        let directory = tempfile::tempdir().unwrap();
        let history = directory.path().join("history");
        let mut terminal = Terminal::open(&history, "");
        terminal.send_keys_until_prompt("const answer = {\rdeep: { value: 6 * 7 } }\r", "undefined\r\n");
        terminal.send_keys_until_prompt("ans\t.de\t.value.toFi\t(1)\r", "'42.0'\r\n");
        terminal.send_keys("console.log('spin' + 'ning'); for (;;);\r", "spinning\r\n");
        terminal.send_keys_until_prompt("\x03", "interrupted");
        terminal
            .send_keys_until_prompt("void setInterval(() => console.log('ti' + 'ck'))\r", "undefined\r\n");
        terminal.send_keys("", "tick");
        terminal.send_keys_until_prompt("dropped\x03", "\x1b[?2004h");
        assert!(terminal.send_keys_until_prompt("null.a\r", "Cannot read").contains("\x1b[91m"));
        terminal.send_keys_until_prompt("answer.deep.value + 1\r", "43\r\n");
        terminal.exit_repl();
        assert!(!fs::read_to_string(&history).unwrap().contains("dropped"));

        let mut terminal = Terminal::open(&history, "1");
        assert!(!terminal.send_keys_until_prompt("\x1b[A\r", "answer is not defined").contains("\x1b[91m"));
        terminal.exit_repl();
    }
}
