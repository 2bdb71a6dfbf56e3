//! `unsugar bytecode`.

use std::path::PathBuf;

use anyhow::Result;
use unsugar::list_bytecode;

use crate::{Status, input, package, stdio, traceback};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The program, or - for standard input
    file: PathBuf,
}

const EXAMPLES: &str = "\
Examples:
  unsugar bytecode app.js
  echo 'const double = n => n * 2' | unsugar bytecode -";

pub fn run_subcommand(Arguments { file }: Arguments) -> Result<Status> {
    match list_bytecode(input::read_source(&file)?, package::resolve_kind(None, &file)?) {
        Ok(listing) => stdio::print_output(&listing).map(|()| Status::Success),
        Err(error) => {
            traceback::report_error(&error);
            Ok(Status::Failure)
        }
    }
}
