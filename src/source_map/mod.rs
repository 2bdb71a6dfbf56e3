//! Source maps (ECMA-426): generation from the printer's token origins, decoding, composition and linking.

mod json;
mod link;
mod mappings;
mod positions;

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use data_url::DataUrl;
use rustc_hash::FxHashMap;
use swc_ecma_ast::{EsReserved, Ident};
use unsugar_syntax::Source;

use crate::print::Printed;
pub(crate) use link::parse_url_comment;
pub(crate) use positions::Positions;

/// Maps positions in generated code to positions in its sources, and holds the sources' contents.
#[derive(Clone, Debug)]
pub struct SourceMap {
    file: Option<String>,
    sources: Vec<SourceRecord>,
    names: Vec<String>,
    /// Sorted by generated position.
    mappings: Vec<Mapping>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct SourceRecord {
    /// Includes the `sourceRoot` prefix.
    url: Option<String>,
    /// The source text as a JSON string literal, which preserves lone surrogates.
    content_json: Option<Arc<str>>,
    is_ignored: bool,
}

/// A line and a UTF-16 column, both counted from 0.
type Position = (u32, u32);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Mapping {
    generated: Position,
    origin: Option<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Origin {
    source_index: u32,
    position: Position,
    name_index: Option<u32>,
}

/// The reason why decoding a source map failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceMapError(String);

/// A position in a source. Both numbers count from 0, and columns count UTF-16 code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Original<'a> {
    /// The source's URL, which is empty if the map has `null` for it.
    pub source: &'a str,
    pub line: u32,
    pub column: u32,
    /// The original identifier at this position.
    pub name: Option<&'a str>,
}

impl SourceMap {
    pub(crate) fn new(source: &Source, printed: &Printed) -> Self {
        let (mut input, mut output) = (Positions::new(source.text()), Positions::new(&printed.text));
        let mut names = NameTable::default();
        let mappings = printed.origins.iter().map(|token| {
            let origin = token.position.map(|it| source.offset(it)).map(|offset| {
                let name =
                    token.is_name.then(|| parse_leading_identifier(&source.text()[offset..])).flatten();
                Origin {
                    source_index: 0,
                    position: input.get_position(offset),
                    name_index: name.map(|it| names.intern(it)),
                }
            });
            Mapping { generated: output.get_position(token.offset), origin }
        });
        let mut mappings: Vec<_> = mappings.collect();
        mappings.sort_by_key(|it| it.generated);
        let record = SourceRecord {
            url: Some(source.name().into()),
            content_json: serde_json::to_string(source.text()).ok().map(Arc::from),
            is_ignored: false,
        };
        Self { file: None, sources: vec![record], names: names.names, mappings }
    }

    /// Reads a map, or an index map whose sections are all embedded.
    pub fn from_json(json: &[u8]) -> Result<Self, SourceMapError> {
        json::decode(json)
    }

    pub fn from_data_url(url: &str) -> Result<Self, SourceMapError> {
        let url = DataUrl::process(url).map_err(SourceMapError::from_cause)?;
        Self::from_json(&url.decode_to_vec().map_err(SourceMapError::from_cause)?.0)
    }

    pub fn to_json(&self) -> String {
        json::encode(self)
    }

    pub fn to_data_url(&self) -> String {
        format!("data:application/json;charset=utf-8;base64,{}", STANDARD.encode(self.to_json()))
    }

    /// The last line for code whose map is at `url`, which must be percent-encoded.
    pub fn link(url: &str) -> String {
        format!("//# sourceMappingURL={url}\n")
    }

    /// The URL in the link among the comments that end `code`.
    pub fn linked_from(code: &str) -> Option<&str> {
        link::extract_url(code)
    }

    /// The origin of the token at or before `column` on the generated `line`. Both count from 0.
    pub fn original(&self, line: u32, column: u32) -> Option<Original<'_>> {
        let origin = self.find_mapping((line, column))?.origin?;
        let source = self.sources[origin.source_index as usize].url.as_deref().unwrap_or_default();
        Some(Original {
            source,
            line: origin.position.0,
            column: origin.position.1,
            name: self.get_name(origin),
        })
    }

    /// The first mapping at `position`, or else the last one before `position` on its line.
    fn find_mapping(&self, position: Position) -> Option<&Mapping> {
        let (before, rest) =
            self.mappings.split_at(self.mappings.partition_point(|it| it.generated < position));
        let exact_match = rest.first().filter(|it| it.generated == position);
        exact_match.or(before.last()).filter(|it| it.generated.0 == position.0)
    }

    fn get_name(&self, origin: Origin) -> Option<&str> {
        origin.name_index.map(|index| &*self.names[index as usize]).filter(|it| !it.is_empty())
    }

    /// Composes this map with `earlier`, the source map of this map's source.
    pub fn through(&self, earlier: &Self) -> Self {
        let mut names = NameTable::default();
        let mut compose_origin = |intermediate: Origin| {
            let mapping = earlier.find_mapping(intermediate.position)?;
            let origin = mapping.origin?;
            let name = earlier.get_name(origin).or(self.get_name(intermediate));
            let name = name.filter(|_| mapping.generated == intermediate.position);
            Some(Origin { name_index: name.map(|it| names.intern(it)), ..origin })
        };
        let mappings = self
            .mappings
            .iter()
            .map(|it| Mapping { origin: it.origin.and_then(&mut compose_origin), ..*it })
            .collect();
        Self { file: self.file.clone(), sources: earlier.sources.clone(), names: names.names, mappings }
    }

    /// Sets the `file` field: the name of the generated file.
    pub fn set_file(&mut self, name: &str) {
        self.file = Some(name.to_owned());
    }

    /// Replaces each source's URL with the result of `rename`, whose argument includes any `sourceRoot`
    /// prefix.
    ///
    /// A `null` source stays `null`.
    pub fn rename_sources(&mut self, mut rename: impl FnMut(&str) -> String) {
        for url in self.sources.iter_mut().filter_map(|it| it.url.as_mut()) {
            *url = rename(url);
        }
    }
}

#[derive(Default)]
struct NameTable<'a> {
    names: Vec<String>,
    indices: FxHashMap<&'a str, u32>,
}

impl<'a> NameTable<'a> {
    /// Returns the index of `name`, and appends `name` if it is new.
    fn intern(&mut self, name: &'a str) -> u32 {
        *self.indices.entry(name).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.names.len() as u32 - 1
        })
    }
}

/// The identifier that `text` starts with, unless it has an escape.
fn parse_leading_identifier(text: &str) -> Option<&str> {
    let (name, rest) = text.split_at(text.find(|it| !Ident::is_valid_continue(it)).unwrap_or(text.len()));
    (name.starts_with(Ident::is_valid_start) && !rest.starts_with('\\') && !name.is_reserved())
        .then_some(name)
}

impl SourceMapError {
    fn from_cause(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for SourceMapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid source map: {}", self.0)
    }
}

impl std::error::Error for SourceMapError {}
