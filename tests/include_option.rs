//! The microtask checkpoint after each script of `unsugar run --include`.
#![cfg(feature = "cli")]

use std::fs;
use std::process::Command;

/// Returns the exit status and standard output.
fn run_with_include(included_script: &str, main_script: &str) -> (i32, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, included_script).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_unsugar"));
    let output = command.args(["run", "-e", main_script, "--include"]).arg(file.path()).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn promise_jobs_run_before_the_next_script_and_timers_after_it() {
    let included_script = "setImmediate(print, 'immediate'); setTimeout(print, 0, 'timeout');
        Promise.resolve().then(() => print('job')).then(() => print('chained job'))";
    let expected = "job\nchained job\nmain\ntimeout\nimmediate\n";
    assert_eq!(run_with_include(included_script, "print('main')"), (0, expected.into()));
}

#[test]
fn a_failed_job_fails_the_run() {
    assert_eq!(run_with_include("queueMicrotask(() => { throw 1 })", "print('main')"), (1, String::new()));
    assert_eq!(run_with_include("Promise.reject(1)", "").0, 1);
}
