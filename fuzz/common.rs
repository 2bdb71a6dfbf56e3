//! What the fuzz targets share.

use std::panic;
use std::time::Duration;

use unsugar::{Engine, Error, Function, Result};

/// libFuzzer's hook aborts at any panic, even one that the parser catches and turns into a syntax error.
pub fn tolerate_caught_parser_panics() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.location().is_some_and(|it| it.file().contains("swc_ecma_parser")) {
            abort(info);
        }
    }));
}

pub fn create_limited_engine(is_stressed: bool) -> Engine {
    let builder = Engine::builder().time_limit(Duration::from_millis(30)).memory_limit(16 << 20);
    builder.virtual_clock().stress_collector(is_stressed).build()
}

pub fn assert_usable(engine: &mut Engine) {
    engine.set_time_limit(None);
    assert_eq!(engine.collect_garbage().and_then(|()| engine.eval::<i32>("6 * 7")).unwrap(), 42);
}

pub fn is_limit_error<T>(result: &Result<T>) -> bool {
    matches!(result, Err(Error::TimeLimit(_) | Error::MemoryLimit(_)))
}

/// Gives `text` to the script function `check`, which throws if something is wrong.
pub fn check_in_script(check: &str, text: &str) {
    let mut engine = create_limited_engine(false);
    let result = engine.eval::<Function>(check).and_then(|check| engine.call::<()>(&check, (text,)));
    if !is_limit_error(&result) {
        result.unwrap_or_else(|error| panic!("{error}"));
    }
}
