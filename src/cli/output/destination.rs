//! Resolves an output path to a regular file or a stream.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::input::is_standard_stream;

/// Linux's `MAXSYMLINKS`.
const MAX_SYMBOLIC_LINKS: usize = 40;

pub enum Destination {
    StandardOutput,
    /// A descriptor of this process. Reopening its path would lose the offset and `O_APPEND`.
    #[cfg(unix)]
    Descriptor(std::os::fd::RawFd),
    /// A device, a pipe or another process's descriptor, which is appended to and never replaced.
    Stream,
    /// The absolute path, free of symbolic links, of a regular file that may not exist yet.
    File(PathBuf),
}

impl Destination {
    pub fn resolve(path: &Path) -> io::Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self::StandardOutput);
        }
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut path = std::path::absolute(path)?;
        // Links are followed one at a time, since `canonicalize` fails on a dangling link and
        // resolves `/dev/stdout` to the file that it is redirected to.
        for _ in 0..MAX_SYMBOLIC_LINKS {
            let (directory, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
            let directory = directory.canonicalize()?;
            path = directory.join(name);
            #[cfg(unix)]
            if let Some(destination) = Self::match_descriptor(&directory, &path) {
                return Ok(destination);
            }
            match fs::symlink_metadata(&path) {
                Ok(metadata) if metadata.is_symlink() => path = directory.join(fs::read_link(&path)?),
                Ok(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Ok(metadata) if !metadata.is_file() => return Ok(Self::Stream),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// Recognizes `/dev/fd/N` and `/proc/PID/fd/N`. `directory` is the canonical parent of `path`.
    #[cfg(unix)]
    fn match_descriptor(directory: &Path, path: &Path) -> Option<Self> {
        let is_descriptor_table =
            directory == "/dev/fd" || (directory.starts_with("/proc") && directory.ends_with("fd"));
        let descriptor = path.file_name()?.to_str()?.parse().ok().filter(|_| is_descriptor_table)?;
        let is_own = directory == "/dev/fd"
            || fs::canonicalize("/proc/self").is_ok_and(|it| directory.starts_with(it));
        Some(match descriptor {
            _ if !is_own => Self::Stream,
            libc::STDOUT_FILENO => Self::StandardOutput,
            _ => Self::Descriptor(descriptor),
        })
    }
}

#[cfg(unix)]
pub fn duplicate_descriptor(descriptor: std::os::fd::RawFd) -> io::Result<fs::File> {
    // SAFETY: `fcntl` accesses no memory, and fails with `EBADF` if `descriptor` is not open.
    match unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 0) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: `fcntl` has just opened `duplicate`, so it has no other owner.
        duplicate => Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(duplicate) }),
    }
}

/// Whether output to `path` is written to a stream, rather than replacing a regular file.
pub fn is_stream(path: &Path) -> bool {
    Destination::resolve(path).is_ok_and(|it| !matches!(it, Destination::File(_)))
}

/// Like `canonicalize`, but the last components of `path` need not exist.
pub fn resolve_path(path: &Path) -> PathBuf {
    if let Ok(resolved) = path.canonicalize() {
        return resolved;
    }
    if let Ok(Destination::File(resolved)) = Destination::resolve(path) {
        return resolved;
    }
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    match (path.parent().map(resolve_path), path.components().next_back()) {
        (Some(parent), Some(Component::ParentDir)) => parent.parent().unwrap_or(&parent).to_owned(),
        (Some(parent), Some(name)) => parent.join(name).canonicalize().unwrap_or_else(|_| parent.join(name)),
        _ => path,
    }
}
