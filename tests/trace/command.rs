//! `unsugar trace`.

use std::fs;

use crate::common::TestDirectory;

const PROGRAM: &str = "let a = 1;\nconsole.log('</script>', a);\n";

#[test]
fn format_option_takes_precedence_over_output_extension() {
    let directory = TestDirectory::with_file("a.js", PROGRAM);
    assert!(directory.run_command("a.js").1.contains("   2  │ output> </script> 1\n"));
    for (arguments, start) in [
        ("-o out.html", "<!doctype html>"),
        ("-o out.HTM", "<!doctype html>"),
        ("-o out.jsonl", "{\"event\":\"trace\""),
        ("-o out.txt", "line\n"),
        ("--format json -o out.html", "{\"event\":\"trace\""),
    ] {
        assert_eq!(directory.run_command(&format!("a.js {arguments}")), (0, String::new(), String::new()));
        let written =
            fs::read_to_string(directory.0.path().join(arguments.rsplit(' ').next().unwrap())).unwrap();
        assert!(written.to_lowercase().starts_with(start), "{arguments}");
    }
}

#[test]
fn source_text_is_escaped_in_html_and_text_views() {
    let directory = TestDirectory::with_file("a.js", PROGRAM)
        .add_file("empty.js", "")
        .add_file("colour.js", "console.log('\\x1b[31m`');");
    let count_script_end_tags =
        |file: &str| directory.run_command(&format!("{file} --format html")).1.matches("</script>").count();
    assert_eq!(count_script_end_tags("a.js"), count_script_end_tags("empty.js"));
    assert!(directory.run_command("colour.js").1.contains("output> \\u{1b}[31m`\n"));
}

#[test]
fn byte_order_mark_crlf_and_utf16_do_not_affect_trace() {
    let utf16: Vec<_> =
        "\u{feff}".encode_utf16().chain(PROGRAM.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let directory = TestDirectory::with_file("a.js", PROGRAM)
        .add_file("b.js", format!("\u{feff}{}", PROGRAM.replace('\n', "\r\n")))
        .add_file("c.js", utf16);
    assert_eq!(
        [directory.run_command("b.js"), directory.run_command("c.js")],
        [directory.run_command("a.js"), directory.run_command("a.js")]
    );
}

#[test]
fn failed_or_terminated_program_still_writes_trace() {
    let directory =
        TestDirectory::with_file("throws.js", "\nthrow new Error('no');").add_file("endless.js", "for (;;);");
    let (status, text, stderr) = directory.run_command("throws.js");
    assert!(
        status == 1 && text.contains("throws [Error: no]") && stderr.contains("throws.js:2:1"),
        "{text}{stderr}"
    );
    let (status, text, stderr) = directory.run_command("endless.js --step-limit 1000");
    assert!(
        status == 3 && text.contains("step limit of 1,000") && stderr.contains("--step-limit"),
        "{text}{stderr}"
    );
}

#[test]
fn invalid_input_is_rejected_without_overwriting_files() {
    let directory = TestDirectory::with_file("a.js", PROGRAM)
        .add_file("invalid.js", "let a;\nlet a;")
        .add_file("old.html", "old");
    directory.assert_fails("invalid.js -o old.html", 1, "invalid.js:2:5");
    directory.assert_fails("missing.js", 2, "cannot read missing.js");
    directory.assert_fails("a.js -o a.js", 2, "is the input");
    directory.assert_fails("a.js -o nowhere/a.html", 2, "cannot write");
    directory.assert_fails("a.js --step-limit 0", 2, "--step-limit");
    assert_eq!(
        ["old.html", "a.js"].map(|it| fs::read_to_string(directory.0.path().join(it)).unwrap()),
        ["old", PROGRAM]
    );
}

#[test]
fn closed_stdout_pipe_is_not_an_error() {
    TestDirectory::with_file("a.js", "").assert_succeeds_with_closed_stdout(PROGRAM);
}
