//! Source maps from the library.

use std::fs;

use unsugar::{Source, SourceMap, TranspileOptions, transpile};

fn transpile_with_map(text: &str, options: TranspileOptions) -> Option<(String, SourceMap)> {
    let options = TranspileOptions { source_map: true, ..options };
    let output = transpile(&Source::new("input.js", text), &options).ok()?;
    Some((output.code, SourceMap::from_json(output.map?.to_json().as_bytes()).unwrap()))
}

/// The line and the UTF-16 column of each `word` in `text`.
fn find_positions(text: &str, word: &str) -> Vec<(u32, u32)> {
    let lines = text.lines().enumerate();
    let found = lines.flat_map(|(line_index, line)| {
        line.match_indices(word)
            .map(move |(offset, _)| (line_index as u32, line[..offset].encode_utf16().count() as u32))
    });
    found.collect()
}

#[test]
fn each_log_call_maps_to_its_source_position() {
    insta::glob!("{cases,to-var}/*.js", |path| {
        let text = fs::read_to_string(path).unwrap();
        for (to_var, explain) in [(false, false), (false, true), (true, false), (true, true)] {
            let options = TranspileOptions { to_var, explain, ..Default::default() };
            let Some((code, map)) = transpile_with_map(&text, options) else { continue };
            let originals =
                find_positions(&code, "log(").into_iter().map(|(line, column)| map.original(line, column));
            let mut found: Vec<_> = originals.map(|it| it.map(|it| (it.line, it.column)).unwrap()).collect();
            found.sort();
            assert_eq!(found, find_positions(&text, "log("), "{code}");
        }
    });
}

#[test]
fn renamed_variable_maps_to_original_name_and_utf16_column() {
    let text = "function f(a) {\r\n  '\u{1f600}'; { let a = '\u{e9}\u{1f600}' +\r\n b(a); }\r\n}";
    let (code, map) =
        transpile_with_map(text, TranspileOptions { to_var: true, ..Default::default() }).unwrap();
    let (line, column) = find_positions(&code, "a_2")[0];
    let original = map.original(line, column).unwrap();
    assert_eq!((original.line, original.column, original.name), (1, 14, Some("a")));
}

#[test]
fn generated_code_is_unmapped() {
    let (code, map) = transpile_with_map("for (let i;;) f(() => i);", TranspileOptions::default()).unwrap();
    let (line, column) = find_positions(&code, "should_break = true")[0];
    assert_eq!(map.original(line, column), None);
}

#[test]
fn only_trailing_source_mapping_url_is_recognized() {
    assert_eq!(SourceMap::linked_from("f();\n//# sourceMappingURL=a.map\n// End.\n"), Some("a.map"));
    assert_eq!(SourceMap::linked_from("f();/*# sourceMappingURL=a.map */"), Some("a.map"));
    for suffix in ["/* End. */", "/*\n * src/*.js\n */ // End.\r\n", "// See '//# sourceMappingURL=b.map'."] {
        for link in ["//# sourceMappingURL=a.map\n", "/*@ sourceMappingURL=a.map */ "] {
            assert_eq!(SourceMap::linked_from(&format!("f();\n{link}{suffix}")), Some("a.map"), "{suffix}");
            assert_eq!(SourceMap::linked_from(&format!("{link}{suffix}\nf();")), None, "{suffix}");
        }
    }
    assert_eq!(SourceMap::linked_from("//# sourceMappingURL=a.map\nf();"), None);
    assert_eq!(SourceMap::linked_from("f('//# sourceMappingURL=a.map');"), None);
}
