//! `unsugar transpile`.

mod batch;
mod maps;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use unsugar::{Kind, TranspileOptions, transpile};

use crate::input::{self, STANDARD_STREAM, is_standard_stream};
use crate::output::{PendingOutput, Sources};
use crate::{Status, output, stdio};
use maps::MapStyle;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The program, or - for standard input; with --out-dir, any files and directories [default: -]
    #[arg(value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,

    /// The kind of program [default: by the extension .mjs or .cjs, then by package.json's "type", then by the presence of module syntax]
    #[arg(long = "as")]
    kind: Option<Kind>,

    /// Convert let and const to var, preserving their semantics
    #[arg(long)]
    to_var: bool,

    /// Add a comment to each rewrite that names the closure or eval that caused it
    #[arg(long)]
    explain: bool,

    /// Write the result to this file instead of standard output
    #[arg(short, long, value_name = "FILE", default_value = STANDARD_STREAM, hide_default_value = true)]
    output: PathBuf,

    /// Write each result into this directory; a directory's .js, .mjs and .cjs files keep their paths
    #[arg(long, value_name = "DIR", conflicts_with = "output", requires = "inputs")]
    out_dir: Option<PathBuf>,

    /// Generate a source map, composed with the input's map [default: file, or inline on standard output]
    #[arg(long, value_name = "WHERE", num_args = 0..=1, require_equals = true)]
    source_map: Option<Option<MapStyle>>,

    /// Let a result replace its own input
    #[arg(long)]
    overwrite: bool,
}

const EXAMPLES: &str = "\
Examples:
  unsugar transpile app.js
  unsugar transpile app.js --explain
  unsugar transpile app.js --to-var -o app.es5.js --source-map
  unsugar transpile src --to-var --out-dir dist --source-map=inline
  echo 'for (let i = 0; i < 3; i++) later(() => i)' | unsugar transpile -
  echo '1; var unused = 2' | unsugar transpile --as eval -";

/// An upper estimate of the bytes of tree, scopes and output for each byte of typical source text.
#[cfg(target_os = "linux")]
const MEMORY_PER_SOURCE_BYTE: usize = 24;

pub fn run_subcommand(arguments: Arguments) -> Result<Status> {
    if let Some(directory) = &arguments.out_dir {
        return batch::transpile_batch(&arguments, directory);
    }
    let file = match &arguments.inputs[..] {
        [] if io::stdin().is_terminal() => {
            bail!("missing FILE: specify a file to transpile, or - to read standard input")
        }
        [] => Path::new(STANDARD_STREAM),
        [file] => file,
        _ => bail!("several inputs need --out-dir"),
    };
    ensure!(
        is_standard_stream(file) || !file.is_dir(),
        "{} is a directory, so it needs --out-dir",
        file.display()
    );
    #[cfg(target_os = "linux")]
    crate::allocator::request_huge_pages(
        file.metadata().map_or(0, |it| it.len().min(32 << 20) as usize) * MEMORY_PER_SOURCE_BYTE,
    );
    let mut messages = Vec::new();
    let status = transpile_file(&arguments, file, &arguments.output, &mut messages);
    messages.iter().for_each(|it| stdio::print_error(it));
    status
}

/// Transpiles `file` to `target`, and appends errors and warnings about the program to `messages`.
fn transpile_file(
    arguments: &Arguments,
    file: &Path,
    target: &Path,
    messages: &mut Vec<String>,
) -> Result<Status> {
    let check_not_input = |path: &Path, input: &Path| match arguments.overwrite {
        true => Ok(()),
        false => output::ensure_distinct_from_input(path, input)
            .map_err(|error| anyhow::anyhow!("{error}, or add --overwrite")),
    };
    check_not_input(target, file)?;
    let style = arguments.source_map.map(|style| MapStyle::resolve(style, target)).transpose()?;
    let source = input::read_source(file)?;
    let options = TranspileOptions {
        kind: crate::package::resolve_kind(arguments.kind, file)?,
        to_var: arguments.to_var,
        explain: arguments.explain,
        source_map: style.is_some(),
        leak_memory: arguments.out_dir.is_none(),
    };
    let mut transpiled = match transpile(&source, &options) {
        Ok(transpiled) => transpiled,
        Err(error) => {
            messages.push(stdio::render_diagnostic(&error.diagnostic(&source)));
            return Ok(Status::Failure);
        }
    };
    let map_path = maps::get_map_path(target);
    if arguments.overwrite {
        let directory = arguments.out_dir.as_deref().or(target.parent()).unwrap_or(target);
        ensure_inside_directory(target, directory)?;
        if style == Some(MapStyle::File) {
            ensure_inside_directory(&map_path, directory)?;
        }
    }
    if arguments.out_dir.is_some() {
        batch::create_parent_directory(target)?;
    }
    let (mut map_json, mut input_map_path) = (None, None);
    if let Some((style, map)) = style.zip(transpiled.map) {
        let (map, path) = maps::finalize_map(map, &source, file, target, messages)?;
        transpiled.code += &maps::format_map_link(&map, style, target)?;
        (map_json, input_map_path) = ((style == MapStyle::File).then(|| map.to_json()), path);
    }
    // Both outputs are prepared before either is committed, so a refusal leaves a matching pair.
    let map_sources: Vec<_> = input_map_path.as_deref().into_iter().chain([file]).collect();
    map_sources.iter().try_for_each(|input| check_not_input(target, input))?;
    let code_sources = if map_json.is_some() { &[file][..] } else { &map_sources };
    let sources = Sources { paths: code_sources, execute_bits_source: Some(file) };
    let pending_code = PendingOutput::prepare(target, &transpiled.code, sources)?;
    if let Some(json) = &map_json {
        map_sources.iter().try_for_each(|input| check_not_input(&map_path, input))?;
        ensure!(
            output::resolve_path(&map_path) != output::resolve_path(target),
            "{} and {} are the same file",
            map_path.display(),
            target.display()
        );
        let sources = Sources { paths: &map_sources, execute_bits_source: None };
        PendingOutput::prepare(&map_path, json, sources)?.commit()?;
    }
    pending_code.commit().map(|()| Status::Success)
}

/// Fails if a symbolic link leads `path` to a regular file outside `directory`.
fn ensure_inside_directory(path: &Path, directory: &Path) -> Result<()> {
    let resolved_path = output::resolve_path(path);
    let directory = output::resolve_path(&Path::new(".").join(directory));
    ensure!(
        output::is_stream(path) || resolved_path.starts_with(&directory),
        "--overwrite: {} resolves to {}, which is outside {}",
        path.display(),
        resolved_path.display(),
        directory.display()
    );
    Ok(())
}
