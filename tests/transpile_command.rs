//! `unsugar transpile` , end to end: files, encodings, pipes and exit statuses.
#![cfg(feature = "cli")]

mod common;

use std::fs;

use common::TestDirectory;
use unsugar::{Original, SourceMap};

const SUBCOMMAND: &str = "transpile";
const PROGRAM: &str = "/*\n * caf\u{e9}\n */\nf(`a\nb`);\nvar x = 1;\n";
const TRANSPILED: &str = "var x;\n/*\n * caf\u{e9}\n */\nf(`a\nb`);\nx = 1;\n";

impl TestDirectory {
    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn encodings_and_line_endings_do_not_affect_output() {
    let with_bom = format!("\u{feff}{PROGRAM}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| with_bom.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let crlf = PROGRAM.replace('\n', "\r\n");
    for bytes in [
        PROGRAM.into(),
        with_bom.clone().into(),
        crlf.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(
            TestDirectory::with_file("a.js", bytes).run_command("a.js"),
            (0, TRANSPILED.into(), String::new())
        );
    }
}

#[test]
fn unreadable_input_names_the_cause() {
    TestDirectory::with_file("a.js", b"f();\n'caf\xe9'").assert_fails(
        "a.js",
        2,
        "a.js: line 2 is not valid UTF-8",
    );
    TestDirectory::with_file("a.js", b"f\0(\0)\0").assert_fails(
        "a.js",
        2,
        "UTF-16 without a byte order mark",
    );
    TestDirectory::with_file("a.js", "").assert_fails("missing.js", 2, "cannot read missing.js");
    TestDirectory::with_file("a.js", "").assert_fails("a.js --as python", 2, "invalid value 'python'");
}

#[test]
fn kind_precedence_is_option_then_extension() {
    assert_eq!(TestDirectory::with_file("a.cjs", "return;").run_command("a.cjs").1, "return;\n");
    let directory = TestDirectory::with_file("a.mjs", "with (a);");
    directory.assert_fails("a.mjs", 1, "a.mjs:1:1");
    assert_eq!(directory.run_command("a.mjs --as script").1, "with (a);\n");
}

#[test]
fn standard_input_is_the_default() {
    let directory = TestDirectory::with_file("a.js", PROGRAM);
    for arguments in ["", "-"] {
        let input = fs::File::open(directory.0.path().join("a.js")).unwrap();
        assert_eq!(
            directory.build_command(arguments).stdin(input).output().unwrap().stdout,
            TRANSPILED.as_bytes()
        );
    }
}

#[test]
fn closed_stdout_exits_with_status_zero() {
    TestDirectory::with_file("a.js", "").assert_succeeds_with_closed_stdout(PROGRAM);
}

#[test]
fn the_output_file_is_replaced_only_on_success() {
    let directory = TestDirectory::with_file("a.js", PROGRAM);
    assert_eq!(directory.run_command("a.js -o out.js"), (0, String::new(), String::new()));
    fs::write(directory.0.path().join("a.js"), "let a, a;").unwrap();
    directory.assert_fails("a.js -o out.js", 1, "SyntaxError");
    assert_eq!(directory.read_file("out.js"), TRANSPILED);
    assert_eq!(fs::read_dir(&directory.0).unwrap().count(), 2);
}

#[test]
fn the_input_is_never_overwritten() {
    let directory = TestDirectory::with_file("a.js", PROGRAM);
    fs::hard_link(directory.0.path().join("a.js"), directory.0.path().join("link.js")).unwrap();
    directory.assert_fails("a.js -o ./a.js", 2, "is the input");
    directory.assert_fails("a.js -o link.js", 2, "is the input");
    directory.assert_fails("a.js -o missing/out.js", 2, "cannot write missing/out.js");
    assert_eq!(directory.read_file("a.js"), PROGRAM);
}

#[test]
fn overwrite_option_allows_replacing_the_input() {
    let directory = TestDirectory::with_file("src/a.js", "let a;");
    directory.assert_fails("src --to-var --out-dir src", 2, "add --overwrite");
    assert_eq!(directory.read_file("src/a.js"), "let a;");
    assert_eq!(directory.run_command("src --to-var --out-dir src --overwrite").0, 0);
    assert_eq!(directory.read_file("src/a.js"), "var a;\n");
}

#[test]
fn out_dir_preserves_paths_and_continues_after_errors() {
    let directory = TestDirectory::with_file("src/a.js", "let a;")
        .add_file("src/deep/b.mjs", "export const b = 1;")
        .add_file("src/bad.js", "let c, c;")
        .add_file("src/binary.js", b"\xff")
        .add_file("src/notes.txt", "let")
        .add_file("src/.cache/c.js", "let")
        .add_file("extra.cjs", "const d = 1; return;");
    let (status, stdout, stderr) = directory.run_command("src extra.cjs --to-var --out-dir src/dist");
    assert_eq!((status, stdout.as_str()), (1, ""));
    for part in ["bad.js:1:8", "binary.js: line 1 is not valid UTF-8", "wrote 3 of 5 files"] {
        assert!(stderr.contains(part), "{stderr}");
    }
    assert_eq!(directory.read_file("src/dist/a.js"), "var a;\n");
    assert_eq!(directory.read_file("src/dist/deep/b.mjs"), "export var b = 1;\n");
    assert_eq!(directory.read_file("src/dist/extra.cjs"), "var d = 1; return;\n");
    assert_eq!(fs::read_dir(directory.0.path().join("src/dist")).unwrap().count(), 3);
    // A second run does not treat the output directory as input.
    assert_eq!(directory.run_command("src extra.cjs --to-var --out-dir src/dist").2, stderr);
}

#[test]
fn invalid_batch_usage_writes_nothing() {
    let directory =
        TestDirectory::with_file("one/a.js", "").add_file("two/a.js", "").add_file("empty/notes.txt", "");
    directory.assert_fails("one/a.js two/a.js", 2, "several inputs need --out-dir");
    directory.assert_fails("one", 2, "needs --out-dir");
    directory.assert_fails("one two --out-dir dist", 2, "would both be written to");
    directory.assert_fails("one missing --out-dir dist", 2, "cannot read missing");
    directory.assert_fails("empty --out-dir dist", 2, "found no .js");
    directory.assert_fails("one/a.js --source-map=file", 2, "add -o FILE");
    assert!(!directory.0.path().join("dist").exists());
}

#[test]
fn a_map_file_has_source_urls_relative_to_the_output() {
    let directory = TestDirectory::with_file("src/my#1.js", "let a;");
    assert_eq!(directory.run_command("src --to-var --out-dir dist --source-map").0, 0);
    assert_eq!(directory.read_file("dist/my#1.js"), "var a;\n//# sourceMappingURL=my%231.js.map\n");
    let map = SourceMap::from_json(directory.read_file("dist/my#1.js.map").as_bytes()).unwrap();
    assert_eq!(map.original(0, 4).unwrap().source, "../src/my%231.js");
}

#[test]
fn a_map_is_composed_with_the_input_map() {
    let directory =
        TestDirectory::with_file("src/a.js", "// Start.\n\n\nf(); function f() { let a; { let a = 1; } }");
    for style in ["file", "inline"] {
        assert_eq!(
            directory.run_command(&format!("src --to-var --out-dir middle --source-map={style}")).0,
            0
        );
        let (_, code, stderr) = directory.run_command("middle/a.js --source-map");
        assert_eq!((code.matches("sourceMappingURL").count(), stderr.as_str()), (1, ""));
        let map = SourceMap::from_data_url(SourceMap::linked_from(&code).unwrap()).unwrap();
        let (line, text) = code.lines().enumerate().find(|it| it.1.contains("a_2 = 1")).unwrap();
        let original = map.original(line as u32, text.find("a_2").unwrap() as u32);
        assert_eq!(original, Some(Original { source: "src/a.js", line: 3, column: 33, name: Some("a") }));
    }
}

#[test]
fn an_input_map_that_cannot_be_used_is_a_warning() {
    for link in ["missing.map", "bad.map", "data:application/json;base64,!"] {
        let directory = TestDirectory::with_file("a.js", format!("f();\n//# sourceMappingURL={link}"))
            .add_file("bad.map", "{");
        let (status, _, stderr) = directory.run_command("a.js -o out.js --source-map");
        assert!(status == 0 && stderr.starts_with("warning: the source map stops at a.js"), "{stderr}");
        assert_eq!(directory.read_file("out.js"), "f();\n//# sourceMappingURL=out.js.map\n");
    }
}
