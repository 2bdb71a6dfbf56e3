//! `unsugar run` , end to end: error reports, exit statuses, options, pipes and imported files.
#![cfg(feature = "cli")]

mod common;

use std::fs;
use std::path::Path;

use common::{CommandOutput, TestDirectory, build_command_in, capture_output};

const SUBCOMMAND: &str = "run";

fn run_in_parent_directory(path: &Path, gc_stress: &str) -> CommandOutput {
    let name = path.file_name().unwrap().to_str().unwrap();
    capture_output(build_command_in(path.parent().unwrap(), name).env("UNSUGAR_GC_STRESS", gc_stress))
}

fn build_success_output(text: &str) -> CommandOutput {
    (0, text.into(), String::new())
}

#[test]
fn error_reports_match_snapshots() {
    insta::glob!("run/*js", |path| {
        let (status, output, stderr) = run_in_parent_directory(path, "0");
        insta::assert_snapshot!(format!("exit status {status}\n--- output\n{output}--- errors\n{stderr}"));
    });
}

#[test]
fn module_output_matches_node() {
    insta::glob!("modules/*js", |path| {
        let expected = build_success_output(&fs::read_to_string(path.with_extension("out")).unwrap());
        for gc_stress in ["0", "1"] {
            assert_eq!(run_in_parent_directory(path, gc_stress), expected, "{}", path.display());
        }
    });
}

#[test]
fn a_program_comes_from_a_file_an_argument_or_standard_input() {
    let directory = TestDirectory::with_file("a.js", "print(6 * 7)");
    assert_eq!(directory.run_command("a.js"), build_success_output("42\n"));
    assert_eq!(directory.run_command("-e -print(1)"), build_success_output("1\n"));
    for arguments in ["", "-"] {
        let input = fs::File::open(directory.0.path().join("a.js")).unwrap();
        assert_eq!(
            capture_output(directory.build_command(arguments).stdin(input)),
            build_success_output("42\n")
        );
    }
}

#[test]
fn kind_precedence_is_option_then_extension_then_syntax() {
    let text = "print(typeof this);";
    let directory = TestDirectory::with_file("a.js", text)
        .add_file("a.mjs", text)
        .add_file("b.js", format!("{text} export {{}};"));
    for (arguments, expected) in [
        ("a.js", "object\n"),
        ("a.js --as module", "undefined\n"),
        ("a.mjs", "undefined\n"),
        ("a.mjs --as script", "object\n"),
        ("b.js", "undefined\n"),
    ] {
        assert_eq!(directory.run_command(arguments), build_success_output(expected), "{arguments}");
    }
}

#[test]
fn invalid_usage_runs_nothing() {
    let directory = TestDirectory::with_file("a.js", "print(1)");
    directory.assert_fails("missing.js --include a.js", 2, "cannot read missing.js");
    directory.assert_fails("a.js --include missing.js", 2, "cannot read missing.js");
    directory.assert_fails("a.js -e 1", 2, "cannot be used with");
    directory.assert_fails("a.js --as commonjs", 2, "possible values: script, module");
    for limit in ["5", "0s", "soon"] {
        directory.assert_fails(&format!("a.js --time-limit {limit}"), 2, "such as 500ms");
    }
}

#[test]
fn included_scripts_run_first_in_the_same_realm() {
    let directory = TestDirectory::with_file("a.js", "let a = 1;")
        .add_file("b.js", "var b = a + 1;")
        .add_file("c.mjs", "print(a, b)");
    assert_eq!(directory.run_command("--include a.js --include b.js c.mjs"), build_success_output("1 2\n"));
    directory.assert_fails("--include b.js c.mjs", 1, "b.js:1:9");
}

#[test]
fn the_time_limit_cannot_be_caught() {
    for program in [
        "try { for (;;); } catch { print('caught') } finally { print('finally') }",
        "(function again() { Promise.resolve().then(again) })()",
        "await 0; for (;;);",
        "setTimeout(print, 1e9)",
    ] {
        TestDirectory::with_file("a.js", program).assert_fails(
            "a.js --time-limit 50ms",
            3,
            "the time limit of 50ms",
        );
    }
}

#[test]
fn test262_hooks_require_the_option() {
    let program = "Promise.reject(1); const other = $262.createRealm();
        print(other.evalScript('var x = [1]; x.length'), other.global.x instanceof Array, typeof x);";
    let directory = TestDirectory::with_file("a.js", program);
    assert_eq!(directory.run_command("a.js --expose-test262"), build_success_output("1 false undefined\n"));
    directory.assert_fails("a.js", 1, "$262 is not defined");
}

#[test]
fn closed_stdout_exits_with_status_zero() {
    TestDirectory::with_file("a.js", "")
        .assert_succeeds_with_closed_stdout("for (;;) try { print('y') } catch {}");
}

#[test]
fn stdout_and_stderr_keep_their_order() {
    let directory = TestDirectory::with_file("a.js", "print(1); console.error(2); print(3); throw 4");
    let path = directory.0.path().join("both");
    let file = fs::File::create(&path).unwrap();
    directory.build_command("a.js").stdout(file.try_clone().unwrap()).stderr(file).status().unwrap();
    let both = fs::read_to_string(path).unwrap();
    assert!(both.starts_with("1\n2\n3\nUncaught: 4\n"), "{both}");
}

#[test]
fn imports_take_paths_and_urls_in_any_encoding() {
    let utf16: Vec<u8> = "\u{feff}export default 'é'".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let program = "import a from '../b%20%23%25é.mjs';
        const { url, dirname, filename } = import.meta;
        const [first, ...others] = await Promise.all([
            './../b %23%25é.mjs', url + '/../../b %23%25é.mjs', url.slice(7) + '/../../b %23%25é.mjs',
        ].map((it) => import(it)));
        print(a, others.every((it) => it === first), filename.slice(dirname.length + 1), url.endsWith('/in%20here/a.mjs'));";
    let directory = TestDirectory::with_file("in here/a.mjs", program).add_file("b #%é.mjs", utf16);
    assert_eq!(
        capture_output(directory.build_command("").arg("in here/a.mjs")),
        build_success_output("é true a.mjs true\n")
    );
}

#[cfg(unix)]
#[test]
fn directory_names_may_contain_special_characters() {
    for name in ["a\tb", "a\nb", "a\rb", "a\\b", "a%2Fb", "a?b#c", " a "] {
        let entry = format!("{name}/a.mjs");
        let directory = TestDirectory::with_file(&entry, "import './b.js?path=%2F.json';")
            .add_file(&format!("{name}/b.js"), "print(import.meta.dirname.split('/').at(-1))");
        assert_eq!(
            capture_output(directory.build_command("").arg(entry)),
            build_success_output(&format!("{name}\n"))
        );
    }
}

#[test]
fn import_meta_main_is_true_only_in_the_entry_module() {
    let directory = TestDirectory::with_file("a.mjs", "import './b.mjs'; print('a', import.meta.main)")
        .add_file("b.mjs", "import './a.mjs'; print('b', import.meta.main)");
    assert_eq!(directory.run_command("a.mjs"), build_success_output("b false\na true\n"));
    assert_eq!(directory.run_command("-e import('./a.mjs')"), build_success_output("b false\na false\n"));
}

#[test]
fn code_without_a_file_imports_from_the_working_directory() {
    let directory = TestDirectory::with_file("a.mjs", "print('a')");
    assert_eq!(directory.run_command("-e import'./a.mjs'"), build_success_output("a\n"));
    assert_eq!(directory.run_command("-e import('./a.mjs')"), build_success_output("a\n"));
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_resolves_to_its_target_module() {
    let directory = TestDirectory::with_file("a.mjs", "import './link.mjs'; import './in/b.mjs';")
        .add_file("in/b.mjs", "import './c.mjs'; print('b')")
        .add_file("in/c.mjs", "print('c')");
    std::os::unix::fs::symlink("in/b.mjs", directory.0.path().join("link.mjs")).unwrap();
    assert_eq!(directory.run_command("a.mjs"), build_success_output("c\nb\n"));
}

#[test]
fn import_errors_state_the_cause() {
    for (specifier, reason) in [
        ("'lodash'", "packages are not looked up by name"),
        ("'node:fs'", "Node's built-in modules are not available"),
        ("'blob:a'", "only local files and data: URLs can be imported"),
        ("'data:text/plain,1'", "unknown MIME type \"text/plain\""),
        ("'data:text/javascript;base64,!'", "invalid base64"),
        ("'./in/a.txt'", "unknown file extension \".txt\""),
        ("'./in/a.txt' with { type: 'json' }", "unknown file extension \".txt\""),
        ("'./in/a.cjs'", "CommonJS modules"),
        ("'./a.mjs' with { type: 'json' }", "is not of type \"json\""),
        ("'./in%2flatin1.mjs'", "must not include an encoded"),
        ("'./in%5Clatin1.mjs'", "must not include an encoded"),
        ("'./in/broken.json?v=1'", "needs the attribute"),
        ("'./in/broken.json#a.js'", "needs the attribute"),
        ("'./in'", "in is not a file"),
        ("'./in/latin1.mjs'", "line 1 is not valid UTF-8"),
        ("'./in/broken.json'", "needs the attribute `with { type: \"json\" }`"),
        ("'./in/broken.json' with { type: 'json' }", "SyntaxError: Cannot import './in/broken.json': "),
        ("'./in/broken.json' with { type: 'css' }", "the type \"css\" is not supported"),
        ("'./a.mjs' with { colour: 'red' }", "the import attribute \"colour\" is not supported"),
    ] {
        let directory = TestDirectory::with_file("a.mjs", format!("print('ran'); import {specifier};"));
        let directory = directory.add_file("in/a.txt", "1").add_file("in/a.cjs", "1");
        directory
            .add_file("in/latin1.mjs", b"'\xe9'")
            .add_file("in/broken.json", "{,}")
            .assert_fails("a.mjs", 1, reason);
    }
}
