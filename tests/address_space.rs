//! The commands under a limit on address space (`ulimit -v`).
#![cfg(all(target_os = "linux", feature = "cli"))]

use std::fs;
use std::process::Command;

const LIMIT_KIBIBYTES: usize = 300_000;

/// Runs the command with `arguments` beside an `input.js` that holds `text`.
/// Returns the exit status, standard output and standard error.
fn run_with_limit(arguments: &str, text: &str) -> (Option<i32>, String, String) {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("input.js"), text).unwrap();
    let script = format!("ulimit -v {LIMIT_KIBIBYTES} && exec \"$0\" {arguments}");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_unsugar")]).current_dir(&directory);
    let output = command.output().unwrap();
    let decode_output = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), decode_output(output.stdout), decode_output(output.stderr))
}

#[test]
#[cfg_attr(address_sanitizer, ignore = "shadow memory needs terabytes of address space")]
fn large_shallow_source_works_in_every_command() {
    let functions = (0..5_000).map(|index| format!("function f{index}(a) {{ return [a + {index}]; }}\n"));
    let text = format!("(() => {{ {} }})(); console.log('ran');", functions.collect::<String>());
    for arguments in [
        "run input.js",
        "run --time-limit 10m input.js",
        "transpile input.js",
        "transpile --to-var input.js",
        "bytecode input.js",
        "trace input.js",
    ] {
        let (status, stdout, stderr) = run_with_limit(arguments, &text);
        assert_eq!(status, Some(0), "{arguments}: {stderr}");
        assert!(stdout.contains("ran"), "{arguments}");
    }
}

#[test]
#[cfg_attr(address_sanitizer, ignore = "shadow memory needs terabytes of address space")]
fn large_eval_and_function_text_runs() {
    let text =
        "const text = '0;'.repeat(50000); console.log(eval(text + '1'), Function(text + 'return 2')())";
    assert_eq!(run_with_limit("run input.js", text), (Some(0), "1 2\n".into(), String::new()));
}

#[test]
#[cfg_attr(address_sanitizer, ignore = "shadow memory needs terabytes of address space")]
fn deep_source_runs_on_a_larger_stack() {
    let text = format!(
        "let one = 1; console.log({}0, {}2{})",
        "one + ".repeat(15_000),
        "(".repeat(400),
        ")".repeat(400)
    );
    assert_eq!(run_with_limit("run input.js", &text), (Some(0), "15000 2\n".into(), String::new()));
}

#[test]
#[cfg_attr(address_sanitizer, ignore = "shadow memory needs terabytes of address space")]
fn refused_stack_is_a_clear_error() {
    let text = format!("{}0", "a +\n".repeat(100_000));
    for arguments in ["run input.js", "transpile input.js"] {
        let (status, _, stderr) = run_with_limit(arguments, &text);
        assert_eq!(status, Some(1), "{arguments}: {stderr}");
        assert!(stderr.contains("Not enough address space to parse the program"), "{arguments}: {stderr}");
    }
    let text = "try { eval('a+'.repeat(100000) + 0) } catch (error) { console.log(error.message) }";
    assert!(run_with_limit("run input.js", text).1.starts_with("Not enough address space"));
}
