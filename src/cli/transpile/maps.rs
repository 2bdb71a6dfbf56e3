//! Reads input source maps, and resolves the paths and URLs of output maps.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use unsugar::{Source, SourceMap};
use url::Url;

use crate::input::{self, STANDARD_STREAM, is_standard_stream};
use crate::output::is_stream;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum MapStyle {
    /// Beside the result, with .map added to its name
    File,
    /// In a comment at the end of the result
    Inline,
}

impl MapStyle {
    pub fn resolve(requested: Option<Self>, target: &Path) -> Result<Self> {
        let is_file = !is_stream(target);
        ensure!(
            is_file || requested != Some(Self::File),
            "--source-map=file requires an output file: add -o FILE"
        );
        Ok(requested.unwrap_or(if is_file { Self::File } else { Self::Inline }))
    }
}

pub fn get_map_path(target: &Path) -> PathBuf {
    target.with_added_extension("map")
}

pub fn format_map_link(map: &SourceMap, style: MapStyle, target: &Path) -> Result<String> {
    Ok(SourceMap::link(&match style {
        MapStyle::Inline => map.to_data_url(),
        MapStyle::File => {
            make_relative_url(&resolve_file_url(target)?, &resolve_file_url(&get_map_path(target))?)
        }
    }))
}

/// Composes `map` with the input's own, and makes its URLs relative to `target`.
///
/// Also returns the path of the input map, if that was a file.
pub fn finalize_map(
    mut map: SourceMap,
    source: &Source,
    file: &Path,
    target: &Path,
    messages: &mut Vec<String>,
) -> Result<(SourceMap, Option<PathBuf>)> {
    let target = if is_stream(target) { Path::new(STANDARD_STREAM) } else { target };
    let (input_url, output_url) = (resolve_file_url(file)?, resolve_file_url(target)?);
    if !is_standard_stream(file) {
        map.rename_sources(|_| make_relative_url(&output_url, &input_url));
    }
    if let Some(name) = target.file_name().filter(|_| !is_standard_stream(target)) {
        map.set_file(&name.to_string_lossy());
    }
    match SourceMap::linked_from(source.text()).map(|link| read_linked_map(link, &input_url)) {
        None => Ok((map, None)),
        Some(Ok((mut input_map, path))) => {
            let base = path.as_deref().map_or(Ok(input_url), resolve_file_url)?;
            input_map.rename_sources(|it| rebase_source(it, &base, &output_url));
            Ok((map.through(&input_map), path))
        }
        // Published packages often link to maps that they don't ship.
        Some(Err(error)) => {
            messages.push(format!(
                "warning: the source map stops at {}, whose input map cannot be used: {error:#}",
                source.name()
            ));
            Ok((map, None))
        }
    }
}

/// Makes `source`, a URL in the map at `old_base`, name the same resource from `new_base`.
fn rebase_source(source: &str, old_base: &Url, new_base: &Url) -> String {
    // An absolute URL or path does not depend on the map's directory.
    let is_absolute = source.starts_with(['/', '\\']) || Url::parse(source).is_ok();
    let url = old_base.join(source).ok().filter(|_| !is_absolute);
    url.map_or_else(|| source.into(), |url| make_relative_url(new_base, &url))
}

fn read_linked_map(link: &str, base: &Url) -> Result<(SourceMap, Option<PathBuf>)> {
    if link.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("data:")) {
        return Ok((SourceMap::from_data_url(link)?, None));
    }
    let url = base.join(link).ok().filter(|it| it.scheme() == "file");
    let path = url
        .and_then(|it| it.to_file_path().ok())
        .with_context(|| format!("source map URL {link:?} is not a local file"))?;
    // Reading a pipe or a device could block indefinitely.
    ensure!(path.is_file(), "there is no file {}", path.display());
    Ok((SourceMap::from_json(input::read_source(&path)?.text().as_bytes())?, Some(path)))
}

/// Standard input and output count as files in the current directory.
fn resolve_file_url(path: &Path) -> Result<Url> {
    let path = std::path::absolute(path)?;
    let directory = path.parent().and_then(|it| it.canonicalize().ok());
    let path = directory.zip(path.file_name()).map_or(path.clone(), |(directory, name)| directory.join(name));
    Url::from_file_path(&path).map_err(|()| anyhow!("cannot convert {} to a file URL", path.display()))
}

fn make_relative_url(base: &Url, url: &Url) -> String {
    let name = || url.path_segments().and_then(|mut it| it.next_back()).unwrap_or_default().to_owned();
    let path = base.make_relative(url).map(|it| if it.is_empty() { name() } else { it });
    // A colon would be parsed as the end of a scheme, and a quote makes engines ignore the link.
    path.map_or_else(|| url.to_string(), |it| it.replace(':', "%3A").replace('\'', "%27"))
}
