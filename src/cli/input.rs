//! Reads a program from a file or from standard input.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use unsugar::Source;

use crate::stdio;

/// The path that denotes standard input or standard output.
pub const STANDARD_STREAM: &str = "-";

const MAX_MEGABYTES: u64 = 512;

pub fn is_standard_stream(path: &Path) -> bool {
    path == STANDARD_STREAM
}

/// Decodes the file at `path` as UTF-8, or as UTF-16 if it has that byte order mark.
pub fn read_source(path: &Path) -> Result<Source> {
    let (name, bytes) = if is_standard_stream(path) {
        ("<stdin>".to_owned(), read_all(stdio::open_stdin(), 0))
    } else {
        let length = path.metadata().map_or(0, |it| it.len());
        (path.display().to_string(), File::open(path).map_err(Into::into).and_then(|it| read_all(it, length)))
    };
    let text =
        bytes.and_then(|bytes| decode_text(bytes, 1)).with_context(|| format!("cannot read {name}"))?;
    Ok(Source::new(name, text))
}

fn read_all(reader: impl Read, expected_length: u64) -> Result<Vec<u8>> {
    let limit = MAX_MEGABYTES << 20;
    let mut bytes = Vec::with_capacity(expected_length.min(limit) as usize + 1);
    let length = reader.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(length as u64 <= limit, "input size exceeds the maximum of {MAX_MEGABYTES} MB");
    Ok(bytes)
}

/// `first_line` is the line number of the start of `bytes`, for error messages.
pub fn decode_text(bytes: Vec<u8>, first_line: usize) -> Result<String> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !text.chars().take(2).any(|it| it == '\0'),
        "the input starts with a zero byte, so it is binary, UTF-32, or UTF-16 without a byte order mark; save it as UTF-8"
    );
    if malformed {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().matches('\n').count()
            + first_line;
        bail!("line {line} is not valid {}; save it with the UTF-8 encoding", encoding.name());
    }
    // UTF-8 without a byte order mark reuses the allocation of `bytes`.
    Ok(if std::ptr::eq(text.as_bytes(), &*bytes) { String::from_utf8(bytes)? } else { text.into_owned() })
}
