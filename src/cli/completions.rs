//! `unsugar completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Status, stdio};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    shell: Shell,
}

const EXAMPLES: &str = "\
Examples:
  source <(unsugar completions bash)
  unsugar completions fish > ~/.config/fish/completions/unsugar.fish";

pub fn run_subcommand(Arguments { shell }: Arguments) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Arguments::command(), "unsugar", &mut script);
    stdio::print_output(&String::from_utf8(script)?).map(|()| Status::Success)
}
