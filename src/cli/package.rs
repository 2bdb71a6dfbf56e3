//! Determines a file's kind as Node does: by its extension, then by the nearest `package.json`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Map, Value};
use unsugar::Kind;

use crate::input;

/// The kind of the program in `file`, or `None` if its syntax decides. `requested_kind` is `--as`.
pub fn resolve_kind(requested_kind: Option<Kind>, file: &Path) -> Result<Option<Kind>> {
    match requested_kind.or_else(|| Kind::from_extension(file)) {
        None if has_js_or_no_extension(file) && !input::is_standard_stream(file) => find_package_type(file),
        kind => Ok(kind),
    }
}

pub fn has_js_or_no_extension(file: &Path) -> bool {
    file.extension().is_none_or(|it| it.eq_ignore_ascii_case("js"))
}

/// The search starts at the target of a symbolic link, and does not leave a `node_modules` directory.
fn find_package_type(file: &Path) -> Result<Option<Kind>> {
    // A pipe has no canonical path, and a missing file is reported when it is read.
    let Ok(file) = fs::canonicalize(file) else { return Ok(None) };
    let directories = file.ancestors().skip(1).take_while(|it| !it.ends_with("node_modules"));
    let Some(path) = directories.map(|it| it.join("package.json")).find(|it| it.is_file()) else {
        return Ok(None);
    };
    let manifest: Map<String, Value> = serde_json::from_str(input::read_source(&path)?.text())
        .with_context(|| format!("invalid package configuration {}", path.display()))?;
    Ok(match manifest.get("type").and_then(Value::as_str) {
        Some("module") => Some(Kind::Module),
        Some("commonjs") => Some(Kind::CommonJs),
        _ => None,
    })
}
