//! Deep programs are accepted up to the limits and rejected past them, even on a small stack.

use unsugar_syntax::{Goal, MAX_DEPTH, MAX_NESTING, Source, parse, with_growing_stack, with_stack_for};

/// A repeated prefix, the innermost text, and a repeated suffix.
type SourceTemplate = (&'static str, &'static str, &'static str);

const TOO_DEEP: &str = "Program is nested too deeply";

fn get_parse_error(text: String) -> Option<String> {
    let job = || {
        let source = Source::new("test.js", text);
        with_growing_stack(&source, || parse(&source, &Goal::Script, None).err().map(|it| it.message))
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(job).unwrap().join().unwrap()
}

fn generate_source((before, middle, after): SourceTemplate, count: usize) -> String {
    [&before.repeat(count), middle, &after.repeat(count)].concat()
}

fn assert_limit(templates: &[SourceTemplate], accepted_count: usize, rejected_count: usize) {
    for &template in templates {
        for count in [10, 500, accepted_count] {
            assert_eq!(get_parse_error(generate_source(template, count)), None, "{count} of {template:?}");
        }
        assert_eq!(
            get_parse_error(generate_source(template, rejected_count)).as_deref(),
            Some(TOO_DEEP),
            "{template:?}"
        );
    }
}

#[test]
fn bracket_nesting_is_limited() {
    let templates = [
        ("(", "a", ")"),
        ("[", "", "]"),
        ("{", "", "}"),
        ("f(", "", ")"),
        ("`${", "a", "}`"),
        ("function f(){", "", "}"),
        ("a=>", "a", ""),
        ("for(let a=b;;)", ";", ""),
        ("with(a)", ";", ""),
    ];
    assert_limit(&templates, MAX_NESTING, MAX_NESTING + 1);
}

#[test]
fn operator_chain_depth_is_limited() {
    let templates = [
        ("a+", "a", ""),
        ("", "a", ".b"),
        ("", "a", "()"),
        ("", "a", "``"),
        ("!", "a", ""),
        ("new ", "a", ""),
        ("a?b:", "a", ""),
        ("if(a);else ", ";", ""),
    ];
    assert_limit(&templates, 100_000, MAX_DEPTH + 1);
}

#[test]
fn deep_assignment_chain_does_not_overflow_stack() {
    assert_eq!(get_parse_error(generate_source(("a=", "a", ""), 2_000_000)).as_deref(), Some(TOO_DEEP));
}

#[test]
fn chain_depth_accumulates_across_brackets() {
    let links = "+a".repeat(MAX_DEPTH / 2);
    assert_eq!(get_parse_error(format!("((a{links}){links}){links}")).as_deref(), Some(TOO_DEEP));
}

#[test]
fn a_deep_tree_is_dropped_after_an_error() {
    for count in [20_000, 100_000] {
        let sum = generate_source(("a+", "a", ""), count);
        assert_eq!(get_parse_error(format!("{sum} b")).as_deref(), Some("Unexpected identifier 'b'"));
        assert!(get_parse_error(format!("-({sum}) ** 2")).unwrap().starts_with("Unary operator"));
    }
}

#[test]
fn list_length_does_not_count_as_depth() {
    for item in ["a.b()\n", "a.b = true\n", "a.b,"] {
        assert_eq!(get_parse_error(generate_source((item, "a", ""), MAX_DEPTH + 1)), None, "{item}");
    }
}

/// The stack size of each attempt at parsing `text`, which must be valid.
fn measure_attempts(text: String) -> Vec<usize> {
    let source = Source::new("test.js", text);
    let mut stack_sizes = Vec::new();
    let result = with_growing_stack(&source, || {
        stack_sizes.push(stacker::remaining_stack().unwrap());
        parse(&source, &Goal::Script, None).map(drop)
    });
    assert_eq!(result, Ok(()));
    stack_sizes
}

#[test]
fn stack_size_follows_depth_not_length() {
    let shallow = measure_attempts("f(function () { return [a + b] });\n".repeat(20_000));
    assert!(matches!(shallow[..], [bytes] if bytes < 20 << 20), "{shallow:?}");
    let deep = measure_attempts(generate_source(("operand_name + ", "a", ""), 5_000));
    assert!(matches!(deep[..], [_, bytes] if bytes < 40 << 20), "{deep:?}");
}

#[test]
fn with_stack_for_accepts_deep_trees_in_one_attempt() {
    let source = Source::new("test.js", generate_source(("a+", "a", ""), 100_000));
    with_stack_for(&source, || assert!(parse(&source, &Goal::Script, None).is_ok()));
}
