//! What the transpiler prints is a valid program of the same kind, and prints what the original does.
#![no_main]

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use unsugar::{Engine, Kind, Source, Stream, TranspileOptions, compile, transpile};
use unsugar_fuzz::{is_limit_error, tolerate_caught_parser_panics};

/// With these a program can see its own text, its positions or chance. Messages quote text too.
const REVEALING: [&str; 8] =
    ["toString", "stack", "message", "random", "Date", "performance", "trace", "time"];

libfuzzer_sys::fuzz_target!(init: tolerate_caught_parser_panics(), |text: &str| {
    let source = Source::new("fuzz.js", text);
    for to_var in [false, true] {
        let options = TranspileOptions { to_var, explain: text.len() % 2 == 0, source_map: true, ..Default::default() };
        let Ok(transpiled) = transpile(&source, &options) else { continue };
        let printed = Source::new("fuzz.js", transpiled.code);
        let again = TranspileOptions { kind: Some(transpiled.kind), ..TranspileOptions::default() };
        transpile(&printed, &again).unwrap_or_else(|error| panic!("{error} in:\n{}", printed.text()));
        if !to_var && !REVEALING.iter().any(|word| text.contains(word))
            && let Some((before, after)) = run_and_capture_output(&source, transpiled.kind).zip(run_and_capture_output(&printed, transpiled.kind))
        {
            assert_eq!(before, after, "in:\n{}", printed.text());
        }
    }
});

/// The output, and whether the program failed. `None` at a limit, or if a function or an error was printed.
fn run_and_capture_output(source: &Source, kind: Kind) -> Option<(String, bool)> {
    let output = Rc::new(RefCell::new(String::new()));
    let sink = output.clone();
    let builder = Engine::builder().output(move |_: Stream, text: &str| Ok(sink.borrow_mut().push_str(text)));
    let mut engine =
        builder.time_limit(Duration::from_millis(30)).memory_limit(16 << 20).virtual_clock().build();
    let result = compile(source.clone(), Some(kind))
        .and_then(|it| engine.run(&it))
        .and_then(|()| engine.run_event_loop());
    let output = output.take();
    (!is_limit_error(&result) && !output.contains(['(', '{']) && !output.contains("=>"))
        .then_some((output, result.is_err()))
}
