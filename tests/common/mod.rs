//! Runs the built command, for the tests of its subcommands.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// Set by the test that includes this module.
use super::SUBCOMMAND;

/// The exit status, standard output and standard error.
pub type CommandOutput = (i32, String, String);

/// `arguments` is split at white space, and follows `SUBCOMMAND`.
pub fn build_command_in(directory: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_unsugar"));
    command.current_dir(directory).arg(SUBCOMMAND).args(arguments.split_whitespace());
    command
}

pub fn capture_output(command: &mut Command) -> CommandOutput {
    let output = command.output().unwrap();
    let decode = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), decode(output.stdout), decode(output.stderr))
}

/// A temporary working directory for the command.
pub struct TestDirectory(pub TempDir);

impl TestDirectory {
    pub fn with_file(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self(TempDir::new().unwrap()).add_file(name, content)
    }

    pub fn add_file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn build_command(&self, arguments: &str) -> Command {
        build_command_in(self.0.path(), arguments)
    }

    pub fn run_command(&self, arguments: &str) -> CommandOutput {
        capture_output(&mut self.build_command(arguments))
    }

    #[track_caller]
    pub fn assert_fails(&self, arguments: &str, expected_status: i32, expected_message: &str) {
        let (status, stdout, stderr) = self.run_command(arguments);
        assert_eq!((status, stdout.as_str()), (expected_status, ""), "{stderr}");
        assert!(stderr.contains(expected_message), "{stderr}");
    }

    /// Writes `program` to standard input. Expects status 0 and an empty standard error.
    #[track_caller]
    pub fn assert_succeeds_with_closed_stdout(&self, program: &str) {
        let mut command = self.build_command("-");
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}
