//! The `type` in the nearest `package.json` decides how every subcommand reads a `.js` file.
#![cfg(feature = "cli")]

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const PROGRAM: &str = "console.log(typeof this);";

/// Runs the command in a directory with `files`. Returns the exit status and both output streams.
fn run_with_files(files: &[(&str, &str)], arguments: &str) -> (i32, String) {
    let directory = TempDir::new().unwrap();
    for (name, content) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_unsugar"));
    let output = command.current_dir(&directory).args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn nearest_package_type_decides_unless_an_option_or_extension_does() {
    let mut files = vec![("package.json", "\u{feff}{\"type\": \"module\"}"), ("untyped/package.json", "{}")];
    let names = ["a.js", "a.cjs", "deep/er/a.js", "no-extension", "untyped/a.js", "node_modules/a.js"];
    files.extend(names.map(|name| (name, PROGRAM)));
    for (arguments, expected) in [
        ("a.js", "undefined\n"),
        ("deep/er/a.js", "undefined\n"),
        ("no-extension", "undefined\n"),
        ("a.js --as script", "object\n"),
        ("a.cjs", "object\n"),
        ("untyped/a.js", "object\n"),
        ("node_modules/a.js", "object\n"),
    ] {
        assert_eq!(run_with_files(&files, &format!("run {arguments}")), (0, expected.into()), "{arguments}");
    }
}

#[test]
fn every_subcommand_reads_the_package_type() {
    for subcommand in ["run", "trace", "bytecode", "transpile"] {
        for (manifest, program, expected_status, expected_text) in [
            (r#"{"type": "module"}"#, "with ({});", 1, "with"),
            (r#"{"type": "commonjs"}"#, "export {};", 1, "export"),
            ("{}", "with ({});", 0, ""),
            ("{}", "export {};", 0, ""),
            ("{,}", "", 2, "invalid package configuration"),
            ("[]", "", 2, "invalid package configuration"),
        ] {
            let files = [("package.json", manifest), ("a.js", program)];
            let (status, text) = run_with_files(&files, &format!("{subcommand} a.js"));
            assert_eq!(status, expected_status, "{subcommand} with {manifest}: {text}");
            assert!(text.contains(expected_text), "{subcommand} with {manifest}: {text}");
        }
    }
}

#[test]
fn importing_from_a_commonjs_package_is_refused() {
    let files =
        [("a.mjs", "import './a.js';"), ("package.json", r#"{"type": "commonjs"}"#), ("a.js", PROGRAM)];
    let (status, text) = run_with_files(&files, "run a.mjs");
    assert!(status == 1 && text.contains("CommonJS modules"), "{text}");
}
