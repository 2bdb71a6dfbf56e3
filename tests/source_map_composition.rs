//! `transpile --source-map` on input that has a source map of its own (ECMA-426).
#![cfg(feature = "cli")]

use std::fs;
use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tempfile::TempDir;
use unsugar::SourceMap;

/// Transpiles `lib/a.js` into `dist/deep`. Returns the output's map and standard error.
fn transpile_with_link(link: &str, input_map: &str) -> (String, String) {
    let directory = TempDir::new().unwrap();
    let root = directory.path();
    fs::create_dir(root.join("lib")).unwrap();
    fs::write(root.join("lib/a.js"), format!("first(); second();\n//# sourceMappingURL={link}")).unwrap();
    fs::write(root.join("lib/a.js.map"), input_map).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_unsugar"))
        .args(["transpile", "lib", "--out-dir", "dist/deep", "--source-map"])
        .current_dir(root)
        .output()
        .unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    (fs::read_to_string(root.join("dist/deep/a.js.map")).unwrap(), stderr)
}

#[track_caller]
fn compose_map(input_map: &Value) -> Value {
    let (map, stderr) = transpile_with_link("a.js.map", &input_map.to_string());
    assert_eq!(stderr, "");
    serde_json::from_str(&map).unwrap()
}

fn create_section(column: u32, content: &str, mappings: &str) -> Value {
    let map = json!({
        "version": 3, "sources": ["a.ts"], "sourcesContent": [content], "names": [content], "mappings": mappings,
    });
    json!({ "offset": { "line": 0, "column": column }, "map": map })
}

#[test]
fn sections_share_a_source_only_if_its_content_is_equal() {
    for (second_content, expected_contents) in [("two", json!(["one", "two"])), ("one", json!(["one"]))] {
        let sections = [create_section(0, "one", "AAAAA"), create_section(9, second_content, "AAKAA")];
        let map = compose_map(&json!({ "version": 3, "sections": sections }));
        assert_eq!(map["sourcesContent"], expected_contents);
        let map = SourceMap::from_json(map.to_string().as_bytes()).unwrap();
        let original = map.original(1, 0).unwrap();
        assert_eq!((original.line, original.name), (5, Some(second_content)));
    }
}

#[test]
fn a_mapping_ends_with_its_section() {
    let sections = [create_section(0, "one", "AAAA"), create_section(9, "two", "EAAA")];
    let map = SourceMap::from_json(json!({ "sections": sections }).to_string().as_bytes()).unwrap();
    assert_eq!([8, 9, 11].map(|column| map.original(0, column).is_some()), [true, false, true]);
}

#[test]
fn null_sources_stay_null_and_separate() {
    let map = compose_map(&json!({
        "version": 3, "sourceRoot": "src", "sources": [null, null], "sourcesContent": ["one", "two"],
        "mappings": "AAAA,SCAA",
    }));
    assert_eq!((&map["sources"], &map["sourcesContent"]), (&json!([null, null]), &json!(["one", "two"])));
    assert!(map["mappings"].as_str().unwrap().contains(";ACAA"), "{map}");
}

#[test]
fn the_source_root_is_prepended_and_only_relative_urls_are_rebased() {
    for (source_root, source, expected_url) in [
        ("", "a.ts", "../../lib/a.ts"),
        ("../src", "a.ts", "../../src/a.ts"),
        ("/src/", "a.ts", "/src/a.ts"),
        ("/src", "a.ts", "/src/a.ts"),
        ("", "/src/a.ts", "/src/a.ts"),
        ("", "file:///src/a.ts", "file:///src/a.ts"),
        ("", "webpack://app/./a.ts", "webpack://app/./a.ts"),
        ("https://example.com/app/", "/a.ts", "https://example.com/app//a.ts"),
    ] {
        let map = compose_map(
            &json!({ "version": 3, "sourceRoot": source_root, "sources": [source], "mappings": "AAAA" }),
        );
        assert_eq!((&map["sources"], &map["sourceRoot"]), (&json!([expected_url]), &Value::Null));
    }
}

#[test]
fn the_legacy_ignore_list_applies_without_the_standard_one() {
    let mut map =
        json!({ "version": 3, "sources": ["a", "b"], "mappings": "AAAA", "x_google_ignoreList": [1, 7] });
    assert_eq!(compose_map(&map)["ignoreList"], json!([1]));
    map["ignoreList"] = json!([0]);
    assert_eq!(compose_map(&map)["ignoreList"], json!([0]));
}

#[test]
fn optional_fields_of_the_wrong_type_are_ignored() {
    let map = compose_map(&json!({
        "version": 3, "file": 1, "sourceRoot": [], "sources": ["a.ts"], "sourcesContent": [{}], "names": [null],
        "ignoreList": "all", "debugId": "not a UUID", "mappings": "AAAAA",
    }));
    assert_eq!((&map["sources"], &map["sourcesContent"]), (&json!(["../../lib/a.ts"]), &Value::Null));
}

#[test]
fn an_invalid_map_is_a_warning_that_names_the_field() {
    let create_map = |mappings: &str| json!({ "version": 3, "sources": ["a.ts"], "mappings": mappings });
    let nested_map = (0..20).fold(
        create_map("AAAA"),
        |map, _| json!({ "sections": [{ "offset": { "line": 0, "column": 0 }, "map": map }] }),
    );
    for (input_map, expected_message) in [
        (json!({}), "`mappings` is missing"),
        (json!({ "mappings": "" }), "`sources` is missing"),
        (json!({ "version": 2 }), "`version` is 2"),
        (
            json!({ "sections": [{ "offset": { "line": 0, "column": 0 }, "url": "b.map" }] }),
            "`map` is missing",
        ),
        (nested_map, "levels deep"),
        (create_map("AA"), "base64 VLQ"),
        (create_map("A!AAA"), "base64 VLQ"),
        (create_map("AADA"), "negative"),
        (create_map("ACAA"), "outside `sources`"),
        (create_map("AAAAA"), "outside `names`"),
    ] {
        let (map, stderr) = transpile_with_link("a.js.map", &input_map.to_string());
        assert!(stderr.starts_with("warning: ") && stderr.contains(expected_message), "{stderr}");
        assert_eq!(
            SourceMap::from_json(map.as_bytes()).unwrap().original(1, 0).unwrap().source,
            "../../lib/a.js"
        );
    }
}

#[test]
fn every_form_of_link_preserves_lone_surrogates() {
    let input_map = r#"{"version":3,"sources":["a.ts"],"sourcesContent":["\ud800"],"names":["\udc00"],"mappings":"AAAA"}"#;
    let base64 = STANDARD.encode(input_map);
    for link in [
        "a.js.map\n/*\n * End.\n */\n".to_owned(),
        format!("data:application/json;BASE64,{base64}"),
        format!("DATA:application/json;charset=utf-8; base64,{}", base64.trim_end_matches('=')),
        format!("data:application/json,{}", input_map.replace('"', "%22")),
    ] {
        let (map, stderr) = transpile_with_link(&link, &format!(")]}}'\n{input_map}"));
        assert!(stderr.is_empty() && map.contains(r#""sourcesContent":["\ud800"]"#), "{link}: {stderr}{map}");
    }
}
