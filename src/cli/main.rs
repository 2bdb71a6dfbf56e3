//! The `unsugar` command.

mod allocator;
mod bytecode;
mod completions;
mod console;
mod input;
mod loader;
mod output;
mod package;
mod repl;
mod run;
#[cfg(unix)]
mod signals;
mod stdio;
mod trace;
mod traceback;
mod transpile;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Makes JavaScript's implicit scoping explicit
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  unsugar transpile app.js              Print app.js with its loops and hoisting spelled out
  unsugar run app.js                    Run it
  unsugar trace app.js -o app.html      Step through it in a browser
  unsugar bytecode app.js               List its bytecode
  unsugar repl                          Evaluate input interactively

Exit status:
  0  success
  1  syntax error, uncaught exception or refused input
  2  invalid usage, or a file that cannot be read or written
  3  time or memory limit";

// Only the chosen command's options are built, which shortens start-up.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Print a program with its per-iteration bindings and its hoisting spelled out, or with only `var`
    Transpile(transpile::Arguments),
    /// Run a script or a module
    Run(run::Arguments),
    /// Run a program, and show its contexts, environments and garbage step by step
    Trace(trace::Arguments),
    /// List the instructions, the constant table and how each variable was resolved
    Bytecode(bytecode::Arguments),
    /// Evaluate input interactively
    Repl(repl::Arguments),
    /// Print a shell completion script
    Completions(completions::Arguments),
}

/// The exit status.
#[derive(Clone, Copy)]
enum Status {
    Success = 0,
    /// The input program failed, and the error has been reported.
    Failure = 1,
    /// Invalid arguments or an I/O error: any `Err` from a subcommand.
    UsageError = 2,
    LimitExceeded = 3,
}

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    allocator::adapt_to_address_space_limit();
    let command = match run::Arguments::try_parse_file_only() {
        Some(arguments) => Ok(Command::Run(arguments)),
        None => Arguments::try_parse().map(|it| it.command),
    };
    let status = command.map_or_else(print_usage, run_command).unwrap_or_else(|error| {
        stdio::print_error(&format!("error: {error:#}"));
        Status::UsageError
    });
    ExitCode::from(status as u8)
}

/// Prints the help, the version or a usage error. clap's own printing would drop text on a non-blocking pipe.
fn print_usage(message: clap::Error) -> Result<Status> {
    match message.use_stderr() {
        true if !io::stderr().is_terminal() => {
            stdio::print_error(message.to_string().trim_end());
            Ok(Status::UsageError)
        }
        false if !io::stdout().is_terminal() => {
            stdio::print_output(&message.to_string()).map(|()| Status::Success)
        }
        _ => message.exit(),
    }
}

fn run_command(command: Command) -> Result<Status> {
    match command {
        Command::Transpile(arguments) => transpile::run_subcommand(arguments),
        Command::Run(arguments) => run::run_subcommand(arguments),
        Command::Trace(arguments) => trace::run_subcommand(arguments),
        Command::Bytecode(arguments) => bytecode::run_subcommand(arguments),
        Command::Repl(arguments) => repl::run_subcommand(arguments),
        Command::Completions(arguments) => completions::run_subcommand(arguments),
    }
}
