//! `--out-dir`: transpiles many files in parallel. A failure in one does not affect the others.

mod cycles;

use std::collections::HashMap;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::maps::{MapStyle, get_map_path};
use super::{Arguments, transpile_file};
use crate::input::is_standard_stream;
use crate::output::resolve_path;
use crate::{Status, stdio};

const EXTENSIONS: [&str; 3] = ["js", "mjs", "cjs"];

struct Job {
    input: PathBuf,
    output: PathBuf,
}

pub fn transpile_batch(arguments: &Arguments, directory: &Path) -> Result<Status> {
    ensure!(
        directory.metadata().map_or(true, |it| it.is_dir()),
        "--out-dir: '{}' exists and is not a directory",
        directory.display()
    );
    let (mut jobs, mut read_errors) = (Vec::new(), Vec::new());
    for input in &arguments.inputs {
        find_jobs(input, directory, &mut jobs, &mut read_errors)?;
    }
    let jobs = deduplicate_jobs(jobs, arguments)?;
    ensure!(!jobs.is_empty() || !read_errors.is_empty(), "found no .js, .mjs or .cjs file to transpile");

    if arguments.to_var {
        // Lowering only the exporting module would already remove the ReferenceError, so nothing is written.
        let refusals = cycles::find_refusals(jobs.iter().map(|it| &*it.input), arguments.kind);
        if !refusals.is_empty() {
            refusals.iter().for_each(|it| stdio::print_error(it));
            stdio::print_error(&format!("wrote 0 of {} files to {}", jobs.len(), directory.display()));
            return Ok(Status::Failure);
        }
    }

    let progress = Progress::new(jobs.len());
    let run_job = |job: &Job| {
        let mut messages = Vec::new();
        let status = transpile_file(arguments, &job.input, &job.output, &mut messages);
        let is_success = matches!(status, Ok(Status::Success));
        messages.extend(status.err().map(|error| format!("error: {error:#}")));
        progress.advance();
        (is_success, messages)
    };
    let results: Vec<_> = jobs.par_iter().with_max_len(1).map(run_job).collect();
    progress.clear();

    read_errors.iter().chain(results.iter().flat_map(|it| &it.1)).for_each(|it| stdio::print_error(it));
    let (done_count, total_count) =
        (results.iter().filter(|it| it.0).count(), jobs.len() + read_errors.len());
    if done_count < total_count || progress.is_visible {
        stdio::print_error(&format!("wrote {done_count} of {total_count} files to {}", directory.display()));
    }
    Ok(if done_count < total_count { Status::Failure } else { Status::Success })
}

pub fn create_parent_directory(target: &Path) -> Result<()> {
    let Some(directory) = target.parent() else { return Ok(()) };
    fs::create_dir_all(directory)
        .with_context(|| format!("cannot create the directory {}", directory.display()))
}

fn find_jobs(
    input: &Path,
    directory: &Path,
    jobs: &mut Vec<Job>,
    read_errors: &mut Vec<String>,
) -> Result<()> {
    ensure!(!is_standard_stream(input), "--out-dir: standard input has no file name; use -o");
    if !input.metadata().with_context(|| format!("cannot read {}", input.display()))?.is_dir() {
        jobs.push(Job {
            input: input.to_owned(),
            output: directory.join(input.file_name().unwrap_or_default()),
        });
        return Ok(());
    }
    // Skips hidden entries, and the output directory if it is inside `input`.
    let is_included = |entry: &DirEntry| {
        let is_output_directory =
            entry.file_type().is_dir() && same_file::is_same_file(entry.path(), directory).unwrap_or(false);
        entry.depth() == 0 || !(is_output_directory || entry.file_name().as_encoded_bytes().starts_with(b"."))
    };
    for entry in
        WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_included)
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_script(entry.path()) => {
                let output = directory.join(entry.path().strip_prefix(input)?);
                jobs.push(Job { input: entry.into_path(), output });
            }
            // Ignores a symbolic link cycle, and a dangling link without a script extension.
            Err(error)
                if error.loop_ancestor().is_none()
                    && error.path().is_none_or(|it| is_script(it) || it.is_dir()) =>
            {
                read_errors.push(format!("error: {error}"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it)))
}

/// Drops repeated jobs. Fails, before anything is written, if a result would replace an input or
/// another result.
fn deduplicate_jobs(jobs: Vec<Job>, arguments: &Arguments) -> Result<Vec<Job>> {
    let writes_map_files = arguments.source_map.is_some_and(|it| it != Some(MapStyle::Inline));
    let inputs: HashMap<_, _> = jobs.iter().map(|it| (resolve_path(&it.input), it.input.clone())).collect();
    let (mut inputs_by_output, mut unique_jobs) = (HashMap::new(), Vec::new());
    for job in jobs {
        let (input, output) = (resolve_path(&job.input), resolve_path(&job.output));
        if let Some(replaced) = inputs.get(&output) {
            ensure!(
                output == input,
                "the result of {} would replace the input {}",
                job.input.display(),
                replaced.display()
            );
            ensure!(
                arguments.overwrite,
                "{} would replace its input; choose another directory, or add --overwrite",
                job.output.display()
            );
        }
        if writes_map_files && let Some(replaced) = inputs.get(&resolve_path(&get_map_path(&job.output))) {
            bail!("the source map of {} would replace the input {}", job.input.display(), replaced.display());
        }
        match inputs_by_output.insert(output, input.clone()) {
            None => unique_jobs.push(job),
            Some(other) if other == input => {}
            Some(other) => bail!(
                "{} and {} would both be written to {}; pass their parent directory instead",
                inputs[&other].display(),
                job.input.display(),
                job.output.display()
            ),
        }
    }
    Ok(unique_jobs)
}

/// A progress line on standard error, shown only on a terminal.
struct Progress {
    is_visible: bool,
    total_count: usize,
    done_count: Mutex<usize>,
}

impl Progress {
    fn new(total_count: usize) -> Self {
        let progress =
            Self { is_visible: io::stderr().is_terminal(), total_count, done_count: Mutex::new(0) };
        progress.print_line(&progress.format_line(0));
        progress
    }

    fn advance(&self) {
        if let Ok(mut done_count) = self.done_count.lock() {
            *done_count += 1;
            self.print_line(&self.format_line(*done_count));
        }
    }

    fn clear(&self) {
        self.print_line(&format!("{}\r", " ".repeat(self.format_line(self.total_count).len())));
    }

    fn format_line(&self, done_count: usize) -> String {
        format!("transpiled {done_count} of {} files", self.total_count)
    }

    fn print_line(&self, line: &str) {
        if self.is_visible {
            _ = io::stderr().write_all(format!("\r{line}").as_bytes());
        }
    }
}
