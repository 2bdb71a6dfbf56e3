//! Checks the modules of one `--to-var --out-dir` run together, for early uses in import cycles.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;
use unsugar::lower::{ModuleSummary, find_early_uses};
use unsugar::{Kind, TranspileError};
use url::Url;

use crate::{input, stdio};

/// Bundlers try these after a specifier that names no file.
const SPECIFIER_SUFFIXES: [&str; 5] = ["", ".js", ".mjs", "/index.js", "/index.mjs"];

/// Returns a rendered refusal for each module in `paths` that may use a binding early. `kind` is the value of `--as`.
pub fn find_refusals<'a>(paths: impl Iterator<Item = &'a Path>, kind: Option<Kind>) -> Vec<String> {
    let may_be_module =
        |path: &Path| kind.or_else(|| Kind::from_extension(path)).is_none_or(|it| it == Kind::Module);
    let paths: Vec<_> = paths.filter(|it| it.is_file() && may_be_module(it)).collect();
    // An unreadable file is reported when it is transpiled.
    let summarize =
        |path: &&Path| input::read_source(path).map(|it| ModuleSummary::new(&it)).unwrap_or_default();
    let summaries: Vec<_> = paths.par_iter().map(summarize).collect();
    let real_paths: Vec<_> = paths.iter().map(|it| it.canonicalize().unwrap_or_default()).collect();
    let indices: HashMap<_, _> = real_paths.iter().zip(0..).collect();
    let resolve = |importer: usize, specifier: &str| {
        if !["./", "../", "/", "file:"].iter().any(|it| specifier.starts_with(it))
            && !matches!(specifier, "." | "..")
        {
            return None;
        }
        let path =
            Url::from_file_path(&real_paths[importer]).ok()?.join(specifier).ok()?.to_file_path().ok()?;
        SPECIFIER_SUFFIXES.iter().find_map(|suffix| {
            let mut candidate = path.clone();
            candidate.as_mut_os_string().push(suffix);
            indices.get(&candidate.canonicalize().ok()?).copied()
        })
    };
    let render = |(index, refusal): (usize, _)| match input::read_source(paths[index]) {
        Ok(source) => stdio::render_diagnostic(&TranspileError::Refused(refusal).diagnostic(&source)),
        Err(error) => format!("error: {error:#}"),
    };
    find_early_uses(&summaries, resolve).into_iter().map(render).collect()
}
