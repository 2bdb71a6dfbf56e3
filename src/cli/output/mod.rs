//! Writes results to a file or to a stream.

mod destination;
#[cfg(unix)]
mod permissions;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::{NamedTempFile, TempPath};

use crate::input::is_standard_stream;
use crate::stdio;
use destination::Destination;
pub use destination::{is_stream, resolve_path};

/// The files that an output is derived from. The output is never more readable than any of them.
#[derive(Clone, Copy)]
#[cfg_attr(not(unix), expect(dead_code))]
pub struct Sources<'a> {
    pub paths: &'a [&'a Path],
    /// The file whose execute permission bits the output inherits.
    pub execute_bits_source: Option<&'a Path>,
}

/// An output that has passed every check, but has not changed its destination yet.
#[must_use]
pub struct PendingOutput<'a> {
    path: &'a Path,
    action: Action<'a>,
}

enum Action<'a> {
    Print(&'a str),
    WriteStream(File, &'a str),
    Rename(TempPath, PathBuf),
}

impl<'a> PendingOutput<'a> {
    /// Opens the stream at `path`, or writes `text` to a temporary file that will replace `path`.
    pub fn prepare(path: &'a Path, text: &'a str, sources: Sources) -> Result<Self> {
        let choose_action = || -> Result<_> {
            Ok(match Destination::resolve(path)? {
                Destination::StandardOutput => Action::Print(text),
                #[cfg(unix)]
                Destination::Descriptor(descriptor) => {
                    Action::WriteStream(destination::duplicate_descriptor(descriptor)?, text)
                }
                Destination::Stream => Action::WriteStream(File::options().append(true).open(path)?, text),
                Destination::File(target) => {
                    Action::Rename(write_temporary_file(&target, text, sources)?, target)
                }
            })
        };
        Ok(Self { path, action: choose_action().with_context(|| format_write_error(path))? })
    }

    /// A regular file is replaced atomically.
    pub fn commit(self) -> Result<()> {
        match self.action {
            Action::Print(text) => return stdio::print_output(text),
            Action::WriteStream(stream, text) => stdio::write_stream(stream, text.as_bytes()),
            Action::Rename(temporary_path, target) => temporary_path.persist(target).map_err(|it| it.error),
        }
        .with_context(|| format_write_error(self.path))
    }
}

fn format_write_error(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Fails if writing to `path` would replace the file `input`.
pub fn ensure_distinct_from_input(path: &Path, input: &Path) -> Result<()> {
    let is_safe = is_standard_stream(path) || !is_input(path, input);
    ensure!(is_safe, "{} is the input; choose another output file", path.display());
    Ok(())
}

fn is_input(path: &Path, input: &Path) -> bool {
    // Opening a named pipe to identify it would block.
    let identify = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input = if is_standard_stream(input) { Handle::stdin().ok() } else { identify(input) };
    input.is_some() && identify(path) == input
}

fn write_temporary_file(target: &Path, text: &str, sources: Sources) -> Result<TempPath> {
    let existing = fs::metadata(target).ok();
    ensure!(
        existing.as_ref().is_none_or(|it| !it.permissions().readonly()),
        "the file is read-only; make it writable or remove it"
    );
    let mut file = create_temporary_file(target, 0o600)?;
    cfg_select! {
        unix => permissions::set_permissions(file.as_file(), target, existing.as_ref(), sources)?,
        _ => _ = sources,
    }
    file.as_file_mut().write_all(text.as_bytes())?;
    // Otherwise a crash after the rename could leave `target` empty.
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

/// Creates an empty file in the directory of `target`. The umask applies to `mode`.
fn create_temporary_file(target: &Path, mode: u32) -> std::io::Result<NamedTempFile> {
    let mut options = File::options();
    cfg_select! {
        unix => _ = std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode),
        _ => _ = mode,
    }
    options.write(true).create_new(true);
    tempfile::Builder::new().make_in(target.parent().unwrap_or(target), |path| options.open(path))
}
