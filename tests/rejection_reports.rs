//! `unsugar run` and the REPL report every unhandled rejection.
#![cfg(feature = "cli")]

use std::io::Write;
use std::process::{Command, Stdio};

#[test]
fn every_unhandled_rejection_is_reported() {
    for (subcommand, expected_status) in [("run", 1), ("repl", 0)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_unsugar"));
        command.arg(subcommand).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"for (const it of [1, 2, 3]) Promise.reject(it)\n").unwrap();
        let output = child.wait_with_output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        let reasons = Vec::from_iter(errors.lines().filter_map(|it| it.strip_prefix("Uncaught: ")));
        assert_eq!(reasons, ["1", "2", "3"], "{subcommand}: {errors}");
        assert_eq!(output.status.code(), Some(expected_status), "{subcommand}");
    }
}
