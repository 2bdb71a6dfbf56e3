//! `unsugar bytecode`, and with it the compiler's output.
#![cfg(feature = "cli")]

#[allow(dead_code, reason = "the other subcommands' tests use the rest")]
mod common;

use common::{TestDirectory, build_command_in, capture_output};

const SUBCOMMAND: &str = "bytecode";

#[test]
fn listings() {
    insta::glob!("bytecode/*js", |path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        let (status, listing, errors) = capture_output(&mut build_command_in(path.parent().unwrap(), name));
        assert_eq!((status, errors.as_str()), (0, ""));
        insta::assert_snapshot!(listing);
    });
}

/// Jump threading must not redirect the table's entries to the start of the loop.
#[test]
fn jump_table_at_the_end_of_a_loop_passes_verification() {
    let directory =
        TestDirectory::with_file("a.js", "for (;;) switch (x) { case 0: case 1: case 2: case 3: }");
    let (status, listing, errors) = directory.run_command("a.js");
    assert_eq!((status, errors.as_str()), (0, ""));
    assert!(listing.contains("Switch"), "{listing}");
}

#[test]
fn an_invalid_program_is_reported_with_its_position() {
    TestDirectory::with_file("a.js", "let a;\nlet a;").assert_fails("a.js", 1, "a.js:2:5");
}

#[test]
fn a_function_with_too_many_captured_variables_is_refused() {
    let names: Vec<_> = (0..70_000).map(|index| format!("v{index}")).collect();
    let program = format!("function f() {{ var {0}; return () => [{0}]; }}", names.join(","));
    TestDirectory::with_file("a.js", program).assert_fails("a.js", 1, "This function is too large");
}
