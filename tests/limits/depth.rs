//! Nothing overflows the native stack of an embedder's 2 MB thread.

use std::thread;

use unsugar::{Engine, Source, TranspileOptions, transpile};

const OVERFLOW: &str = "RangeError: Maximum call stack size exceeded";
const TOO_DEEP: &str = "SyntaxError: Program is nested too deeply";

fn run_on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

/// Returns the error message of `code`, or "done". Garbage collection and drop also run on the small stack.
fn run_and_describe(code: &str) -> String {
    run_on_small_stack(|| {
        let mut engine = Engine::new();
        let result = crate::run_to_completion(&mut engine, code);
        engine.collect_garbage().unwrap();
        result.map_or_else(|error| error.to_string(), |()| "done".into())
    })
}

#[test]
fn nesting_beyond_the_limit_is_a_syntax_error() {
    for (before, middle, after, allowed_depth) in [
        ("(", "1", ")", 2_900),
        ("[", "", "]", 2_900),
        ("{", "", "}", 2_900),
        ("`${", "1", "}`", 2_900),
        ("(function () {", "", "})()", 1_400),
        ("() => ", "1", "", 2_900),
        ("a + ", "a", "", 100_000),
        ("", "a", ".a", 100_000),
        ("a = ", "a", "", 20_000),
        ("!", "a", "", 20_000),
        ("if (!a); else ", ";", "", 5_000),
    ] {
        let nest =
            |depth| format!("var a = {{}}; a.a = a; {}{middle}{}", before.repeat(depth), after.repeat(depth));
        assert_eq!(run_and_describe(&nest(allowed_depth)), "done", "{before}{middle}{after}");
        let source = Source::new("a.js", nest(allowed_depth));
        assert!(run_on_small_stack(|| transpile(&source, &TranspileOptions::default()).is_ok()));
        assert!(run_and_describe(&nest(500_000)).starts_with(TOO_DEEP), "{before}{middle}{after}");
    }
}

#[test]
fn infinite_recursion_is_a_range_error() {
    for code in [
        "(function again() { again() })()",
        "({ get it() { return this.it } }).it",
        "`${{ toString() { return `${this}` } }}`",
        "(function again() { [1].map(again) })()",
        "(function again() { [1, 2].sort(again) })()",
        "(function again() { 'a'.replace(/a/, again) })()",
        "(function again() { eval('again()') })()",
        "(function again() { JSON.stringify({ toJSON: again }) })()",
        "[...(function* again() { yield* again() })()]",
        "const it = new Proxy({}, { get: () => it.a }); it.a",
        "(function again() { try { [1].map(again) } catch (error) { if (!globalThis.deep) deep = eval('('.repeat(2900) + 'RegExp(`(`.repeat(999) + `)`.repeat(999))' + ')'.repeat(2900)); throw error } })()",
    ] {
        assert_eq!(run_and_describe(code), OVERFLOW, "{code}");
    }
}

#[test]
fn deep_data_does_not_overflow_native_stack() {
    let chain = |start: &str, link: &str, then: &str| {
        format!("let it = {start}; for (let i = 0; i < 500_000; i++) it = {link}; {then}")
    };
    for code in [
        "JSON.parse('['.repeat(1e6) + ']'.repeat(1e6), (_, it) => it)".into(),
        chain("[]", "[it]", "JSON.stringify(it)"),
        chain("[]", "[it]", "String(it)"),
        chain("[]", "[it]", "it.flat(Infinity)"),
        chain("{}", "({ it })", "structuredClone(it); console.log(it)"),
        chain("{}", "new Proxy(it, {})", "it.a; it.a = 1; Object.keys(it)"),
        chain("Object", "new Proxy(it, {})", "it(); new it"),
        chain(
            "Object",
            "Object.defineProperty(it.bind(), 'name', { value: '' })",
            "it(); new it; ({}) instanceof it",
        ),
        chain("[1].values()", "it.map(Object)", "it.next()"),
        chain("Promise.resolve()", "it.then()", ""),
        chain("''", "'a' + it + 'b'", "it.at(0)"),
        chain("Error()", "Error('', { cause: it })", "it.stack; console.log(it)"),
    ] {
        let outcome = run_and_describe(&code);
        assert!(outcome == "done" || outcome == OVERFLOW, "{code}: {outcome}");
    }
    assert_eq!(run_and_describe("JSON.stringify(JSON.parse('['.repeat(2e4) + ']'.repeat(2e4)))"), "done");
    assert!(
        run_and_describe("RegExp('('.repeat(1001) + ')'.repeat(1001))").contains("nest more than 1000 deep")
    );
}

#[test]
fn function_too_large_to_encode_is_rejected() {
    let captured = String::from_iter((0..66_000).map(|it| format!("let v{it};")));
    // Each sparse `switch` becomes a table of about 65,000 jumps.
    let cases = String::from_iter((0..4_090).map(|it| format!("case {}:", it * 16)));
    let tables = format!("switch (a) {{ {cases} }}").repeat(130);
    for body in [format!("{captured} eval('')"), format!("if (a) {{ {tables} }}")] {
        let error = run_and_describe(&format!("function large(a) {{ {body} }}"));
        assert!(error.contains("This function is too large"), "{error}");
    }
}
