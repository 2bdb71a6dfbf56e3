//! Loads imported modules from files and `data:` URLs. As in Node, a module's address is its URL.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, anyhow, bail, ensure};
use data_url::DataUrl;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use unsugar::{Kind, ModuleLoader, Source};
use url::Url;

use crate::{input, package};

/// The prefix of a canonical path on Windows.
const VERBATIM_PREFIX: &str = r"\\?\";
/// The characters of a file name that the URL parser would drop or interpret.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?').add(b'\\');

pub struct FileLoader;

#[derive(PartialEq)]
enum Format {
    JavaScript,
    Json,
}

impl ModuleLoader for FileLoader {
    fn resolve(&mut self, specifier: &str, referrer: Option<&str>) -> Result<String, String> {
        resolve_specifier(specifier, referrer).map(Into::into).map_err(|error| format!("{error:#}"))
    }

    fn is_json(&mut self, address: &str) -> Option<bool> {
        Some(get_format(&Url::parse(address).ok()?).ok()? == Format::Json)
    }

    fn load(&mut self, address: &str) -> Result<Source, String> {
        read_module(address).map_err(|error| format!("{error:#}"))
    }

    fn address_of(&mut self, name: &str) -> Option<String> {
        get_file_url(Path::new(name)).map(Into::into)
    }

    fn meta(&mut self, address: Option<&str>) -> Vec<(&'static str, String)> {
        let Some(url) = get_base_url(address) else { return Vec::new() };
        let mut properties = vec![("url", url.to_string())];
        if let Ok(path) = get_path(&url) {
            let directory = path.parent().unwrap_or(&path);
            properties.push(("dirname", directory.display().to_string()));
            properties.push(("filename", path.display().to_string()));
        }
        properties
    }
}

fn resolve_specifier(specifier: &str, referrer: Option<&str>) -> Result<Url> {
    let is_path = matches!(specifier.split('/').next(), Some("" | "." | "..")) && !specifier.is_empty();
    let url = if is_path {
        let base = get_base_url(referrer).context("the working directory does not exist")?;
        ensure!(base.scheme() != "data", "a data: URL module can import only absolute URLs");
        base.join(specifier)?
    } else {
        Url::parse(specifier).map_err(|_| {
            anyhow!("packages are not looked up by name; use a path that starts with ./, ../ or /")
        })?
    };
    if url.scheme() == "data" {
        return Ok(url);
    }
    let path = get_path(&url)?;
    let encoded_path = specifier.split(['?', '#']).next().unwrap_or_default().to_ascii_uppercase();
    ensure!(
        !encoded_path.contains("%2F") && !encoded_path.contains("%5C"),
        "a specifier must not include an encoded \"/\" (%2F) or \"\\\" (%5C)"
    );
    let path = fs::canonicalize(&path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => anyhow!("there is no file {}", shorten_path(&path).display()),
        _ => error.into(),
    })?;
    // A symbolic link resolves to its target. The query and the fragment are part of a module's identity.
    let mut real_url =
        get_file_url(&path).with_context(|| format!("{} is not a file", shorten_path(&path).display()))?;
    real_url.set_query(url.query());
    real_url.set_fragment(url.fragment());
    Ok(real_url)
}

/// Determines the format from the MIME type of a `data:` URL, or from the extension of a file.
fn get_format(url: &Url) -> Result<Format> {
    if url.scheme() == "data" {
        let data = DataUrl::process(url.as_str())?;
        let mime_type = data.mime_type();
        return match (mime_type.type_.as_str(), mime_type.subtype.as_str()) {
            ("text" | "application", "javascript") => Ok(Format::JavaScript),
            ("application", "json") => Ok(Format::Json),
            _ => bail!("unknown MIME type \"{mime_type}\"; expected text/javascript or application/json"),
        };
    }
    let path = get_path(url)?;
    match path.extension().unwrap_or_default() {
        _ if package::has_js_or_no_extension(&path) || Kind::from_extension(&path).is_some() => {
            Ok(Format::JavaScript)
        }
        extension if extension.eq_ignore_ascii_case("json") => Ok(Format::Json),
        extension => {
            bail!("unknown file extension \".{}\"; expected .js, .mjs or .json", extension.display())
        }
    }
}

fn read_module(address: &str) -> Result<Source> {
    let url = Url::parse(address)?;
    get_format(&url)?;
    if url.scheme() == "data" {
        let (bytes, _) = DataUrl::process(address)?.decode_to_vec().context("invalid base64")?;
        return Ok(Source::new(address, input::decode_text(bytes, 1)?));
    }
    let path = get_path(&url)?;
    ensure!(
        package::resolve_kind(None, &path)? != Some(Kind::CommonJs),
        "CommonJS modules (.cjs, or .js with \"type\": \"commonjs\" in package.json) cannot be imported"
    );
    input::read_source(shorten_path(&path))
}

/// Parses `address`, or falls back to the working directory for a program without a file.
fn get_base_url(address: Option<&str>) -> Option<Url> {
    let url = address.and_then(|it| Url::parse(it).ok());
    url.or_else(|| path_to_url(&env::current_dir().ok()?.join("[eval]")))
}

fn get_file_url(path: &Path) -> Option<Url> {
    path_to_url(&fs::canonicalize(path).ok().filter(|it| it.is_file())?)
}

fn path_to_url(absolute_path: &Path) -> Option<Url> {
    let mut url = String::from("file://");
    for name in absolute_path.iter().filter(|&name| name != MAIN_SEPARATOR_STR) {
        url.push('/');
        url.extend(utf8_percent_encode(name.to_str()?.trim_start_matches(VERBATIM_PREFIX), RESERVED));
    }
    Url::parse(&url).ok()
}

fn get_path(url: &Url) -> Result<PathBuf> {
    ensure!(url.scheme() != "node", "Node's built-in modules are not available");
    let is_local = url.scheme() == "file" && url.host().is_none();
    ensure!(is_local, "only local files and data: URLs can be imported");
    let path = percent_decode_str(url.path()).decode_utf8().context("the path is not valid UTF-8")?;
    // On Windows, the drive letter follows the leading slash.
    Ok(path[usize::from(cfg!(windows))..].into())
}

/// Makes `path` relative if it is inside the working directory, for messages.
fn shorten_path(path: &Path) -> &Path {
    let relative = env::current_dir().ok().and_then(|directory| path.strip_prefix(directory).ok());
    relative.filter(|it| it.file_name().is_some() && !input::is_standard_stream(it)).unwrap_or(path)
}
