//! Any text is refused or runs, and the engine works afterwards.
#![no_main]

use unsugar::{Source, Value};
use unsugar_fuzz::{assert_usable, create_limited_engine, tolerate_caught_parser_panics};

libfuzzer_sys::fuzz_target!(init: tolerate_caught_parser_panics(), |text: &str| {
    let (mut engine, source) = (create_limited_engine(text.len() % 4 == 0), Source::new("fuzz.js", text));
    let Ok(program) = engine.compile_with_await(source.clone()).or_else(|_| engine.compile_module(source)) else { return };
    if let Ok(value) = engine.evaluate::<Value>(&program) {
        _ = engine.inspect(&value);
    }
    _ = engine.run_event_loop();
    assert_usable(&mut engine);
});
