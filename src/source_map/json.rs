//! The JSON form of a source map.
//!
//! Fields are read as raw JSON, because ECMA-426 ignores optional fields of the wrong type, and a
//! JSON string may hold a lone surrogate, which a Rust string cannot.

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Mapping, SourceMap, SourceMapError, SourceRecord, mappings};

/// Bounds the recursion into index maps that contain index maps.
const MAX_SECTION_DEPTH: usize = 16;

type Object<'a> = HashMap<String, &'a RawValue>;

/// #sec-ParseSourceMap
pub fn decode(bytes: &[u8]) -> Result<SourceMap, SourceMapError> {
    let text = String::from_utf8_lossy(bytes);
    let mut text = text.trim_start_matches('\u{feff}');
    // Servers prepend this line to prevent cross-site script inclusion.
    if text.starts_with(")]}") {
        text = text.trim_start_matches(|it| !matches!(it, '\n' | '\r'));
    }
    decode_object(&serde_json::from_str(text).map_err(SourceMapError::from_cause)?, 0)
}

fn decode_object(object: &Object, depth: usize) -> Result<SourceMap, SourceMapError> {
    if let Some(version) = get_field::<f64>(object, "version").filter(|&it| it != 3.0) {
        return Err(SourceMapError(format!("`version` is {version}, expected 3")));
    }
    let mut map = if object.contains_key("sections") {
        decode_sections(object, depth)?
    } else {
        decode_regular(object)?
    };
    map.file = get_field(object, "file").map(|LossyString(it)| it);
    // The sort is stable, and segments need not be in order.
    map.mappings.sort_by_key(|it| it.generated);
    Ok(map)
}

/// #sec-DecodeSourceMap
fn decode_regular(object: &Object) -> Result<SourceMap, SourceMapError> {
    let encoded_mappings: String = require_field(object, "mappings", "a string")?;
    let sources = decode_sources(object)?;
    let names: Vec<&RawValue> = get_field(object, "names").unwrap_or_default();
    let names: Vec<_> = names.into_iter().map(|it| parse_string(it).unwrap_or_default()).collect();
    let mappings = mappings::decode(&encoded_mappings, sources.len(), names.len())?;
    Ok(SourceMap { file: None, sources, names, mappings })
}

/// #sec-DecodeSourceMapSources, without resolving URLs against the map's own.
fn decode_sources(object: &Object) -> Result<Vec<SourceRecord>, SourceMapError> {
    let urls: Vec<&RawValue> = require_field(object, "sources", "an array")?;
    let contents: Vec<&RawValue> = get_field(object, "sourcesContent").unwrap_or_default();
    let mut prefix = get_field(object, "sourceRoot").map(|LossyString(it)| it).unwrap_or_default();
    if !prefix.is_empty() && !prefix.ends_with('/') {
        prefix.push('/');
    }
    let decode_source = |(index, url)| SourceRecord {
        url: parse_string(url).map(|url| format!("{prefix}{url}")),
        content_json: contents
            .get(index)
            .map(|it: &&RawValue| it.get())
            .filter(|it| it.starts_with('"'))
            .map(Arc::from),
        is_ignored: false,
    };
    let mut sources: Vec<_> = urls.into_iter().enumerate().map(decode_source).collect();
    let ignore_list: Option<Vec<Value>> =
        get_field(object, "ignoreList").or_else(|| get_field(object, "x_google_ignoreList"));
    for index in ignore_list.iter().flatten().filter_map(|it| usize::try_from(it.as_u64()?).ok()) {
        if let Some(source) = sources.get_mut(index) {
            source.is_ignored = true;
        }
    }
    Ok(sources)
}

/// #sec-DecodeIndexSourceMap
fn decode_sections(object: &Object, depth: usize) -> Result<SourceMap, SourceMapError> {
    if depth == MAX_SECTION_DEPTH {
        return Err(SourceMapError(format!("`sections` nest more than {MAX_SECTION_DEPTH} levels deep")));
    }
    let mut map = SourceMap { file: None, sources: Vec::new(), names: Vec::new(), mappings: Vec::new() };
    let mut indices_by_source = HashMap::new();
    for section in require_field::<Vec<Object>>(object, "sections", "an array of objects")? {
        let offset: Object = require_field(&section, "offset", "an object")?;
        let offset_line: u32 = require_field(&offset, "line", "an unsigned integer")?;
        let offset_column: u32 = require_field(&offset, "column", "an unsigned integer")?;
        let section_map = decode_object(&require_field(&section, "map", "an object")?, depth + 1)?;
        let intern_source = |source| {
            *indices_by_source.entry(source).or_insert_with_key(|source: &SourceRecord| {
                map.sources.push(source.clone());
                map.sources.len() as u32 - 1
            })
        };
        let source_indices: Vec<_> = section_map.sources.into_iter().map(intern_source).collect();
        let first_name_index = map.names.len() as u32;
        map.names.extend(section_map.names);
        // Ends the previous section's last mapping, which may be on the same line.
        let is_start_unmapped = section_map.mappings.first().is_none_or(|it| it.generated != (0, 0));
        let boundary = is_start_unmapped.then_some(Mapping { generated: (0, 0), origin: None });
        for Mapping { generated: (line, column), mut origin } in
            boundary.into_iter().chain(section_map.mappings)
        {
            let column = column.checked_add(if line == 0 { offset_column } else { 0 });
            let generated = line.checked_add(offset_line).zip(column);
            let generated =
                generated.ok_or_else(|| SourceMapError::from_cause("`offset` is out of range"))?;
            if let Some(origin) = &mut origin {
                origin.source_index = source_indices[origin.source_index as usize];
                origin.name_index = origin.name_index.map(|it| it + first_name_index);
            }
            map.mappings.push(Mapping { generated, origin });
        }
    }
    Ok(map)
}

pub fn encode(map: &SourceMap) -> String {
    let mut text = String::from(r#"{"version":3"#);
    let mut write_field = |key: &str, value: &dyn fmt::Display| _ = write!(text, r#","{key}":{value}"#);
    if let Some(file) = &map.file {
        write_field("file", &json!(file));
    }
    write_field("sources", &map.sources.iter().map(|it| it.url.as_deref()).collect::<Value>());
    if map.sources.iter().any(|it| it.content_json.is_some()) {
        let contents: Vec<_> =
            map.sources.iter().map(|it| it.content_json.as_deref().unwrap_or("null")).collect();
        write_field("sourcesContent", &format_args!("[{}]", contents.join(",")));
    }
    write_field("names", &json!(map.names));
    write_field("mappings", &format_args!("\"{}\"", mappings::encode(&map.mappings)));
    let ignore_list: Vec<_> = (0..map.sources.len()).filter(|&index| map.sources[index].is_ignored).collect();
    if !ignore_list.is_empty() {
        write_field("ignoreList", &json!(ignore_list));
    }
    text + "}"
}

/// Returns `None` if `key` is missing or its value has another type.
fn get_field<'a, T: Deserialize<'a>>(object: &Object<'a>, key: &str) -> Option<T> {
    serde_json::from_str(object.get(key)?.get()).ok()
}

fn require_field<'a, T: Deserialize<'a>>(
    object: &Object<'a>,
    key: &str,
    expected_type: &str,
) -> Result<T, SourceMapError> {
    get_field(object, key)
        .ok_or_else(|| SourceMapError(format!("`{key}` is missing or is not {expected_type}")))
}

fn parse_string(value: &RawValue) -> Option<String> {
    serde_json::from_str(value.get()).ok().map(|LossyString(it)| it)
}

/// A JSON string whose lone surrogates are replaced with U+FFFD.
struct LossyString(String);

impl<'de> Deserialize<'de> for LossyString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Wtf8Visitor;

        impl Visitor<'_> for Wtf8Visitor {
            type Value = LossyString;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<LossyString, E> {
                Ok(LossyString(String::from_utf8_lossy(bytes).into_owned()))
            }
        }

        deserializer.deserialize_bytes(Wtf8Visitor)
    }
}
