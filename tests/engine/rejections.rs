//! Every failed promise is reported once, and never as the failure of another.

use unsugar::{Engine, Error, Source, Value};

use crate::create_engine;

/// Runs the event loop until it succeeds.
fn collect_errors(engine: &mut Engine) -> Vec<String> {
    std::iter::from_fn(|| engine.run_event_loop().err()).map(|it| it.to_string()).collect()
}

#[test]
fn each_unhandled_rejection_is_reported_in_order() {
    let mut engine = create_engine();
    let code =
        "for (const name of 'abcd') globalThis[name] = Promise.reject(new Error(name)); b.catch(() => {})";
    engine.eval::<()>(code).unwrap();
    let expected = ["a", "c", "d"].map(|it| format!("unhandled rejection: Error: {it}"));
    assert_eq!(collect_errors(&mut engine), expected);
}

#[test]
fn resolve_reports_only_its_own_promise() {
    let mut engine = create_engine();
    let retained: Value = engine.eval("Promise.reject(new Error('held'))").unwrap();
    let code = "Promise.reject(new Error('floating')); new Promise(resolve => setTimeout(resolve, 1, 7))";
    let fulfilled = engine.eval(code).unwrap();
    assert_eq!(engine.resolve::<i32>(&fulfilled).unwrap(), 7);
    assert_eq!(pollster::block_on(engine.resolve_async::<i32>(&fulfilled)).unwrap(), 7);
    engine.eval_module::<()>(Source::new("a.mjs", "await 0")).unwrap();
    assert!(matches!(engine.resolve::<()>(&retained), Err(Error::Uncaught(it)) if it.message == "held"));
    assert_eq!(collect_errors(&mut engine), ["unhandled rejection: Error: floating"]);
}

#[test]
fn each_failed_module_is_reported_apart_from_other_promises() {
    let mut engine = create_engine();
    for code in ["await 0; throw Error('a')", "await 0; throw Error('b')", "await new Promise(() => {})"] {
        let program = engine.compile_module(Source::new("a.mjs", code)).unwrap();
        engine.run(&program).unwrap();
    }
    let [fulfilled, pending]: [Value; 2] =
        engine.eval("[Promise.resolve(1), new Promise(() => {})]").unwrap();
    assert_eq!(engine.resolve::<i32>(&fulfilled).unwrap(), 1);
    assert!(matches!(engine.resolve::<()>(&pending), Err(Error::NeverSettles)));
    engine.eval_module::<()>(Source::new("b.mjs", "")).unwrap();
    let unsettled = Error::Unsettled(Source::new("a.mjs", "")).to_string();
    assert_eq!(collect_errors(&mut engine), ["Error: a", "Error: b", &unsettled]);
}

#[test]
fn take_unhandled_rejections_waits_for_jobs_and_is_finite() {
    let mut engine = create_engine();
    let code = "const late = Promise.reject(1); queueMicrotask(() => late.catch(() => {}));
        Promise.reject(new class extends Error { get message() { Promise.reject(this); return 'again' } })";
    engine.eval::<()>(code).unwrap();
    assert_eq!(engine.take_unhandled_rejections().count(), 0);
    engine.resolve::<()>(&Value::UNDEFINED).unwrap();
    let errors = Vec::from_iter(engine.take_unhandled_rejections().map(|it| it.to_string()));
    assert_eq!(errors, ["unhandled rejection: Error: again"]);
}
