//! Programs that fail or exceed a limit, and values that are too large to record in full.

use std::time::Duration;

use unsugar::{Ending, TraceOptions};

use crate::replay::{as_str, parse_events, replay_events};
use crate::{trace_and_replay, trace_program, trace_with_options};

#[test]
fn infinite_programs_terminate_at_step_limit_with_valid_trace() {
    for program in [
        "for (;;);",
        "for (let [] = []; ; ) {}",
        "while (true) {}",
        "do {} while (1);",
        "for (const x of { [Symbol.iterator]: () => ({ next: Object }) });",
        "function f() { try { f(); } finally { f(); } } f();",
        "for (;;) try { for (;;); } catch {} finally { console.log('never'); }",
        "setInterval(Object, 5);",
        "(async () => { for (;;) await 0; })();",
        "(function again() { Promise.resolve().then(again); })();",
        "function* all() { for (;;) yield {}; } [...all()];",
    ] {
        let trace = trace_with_options(program, TraceOptions { step_limit: 500, ..Default::default() });
        let events = parse_events(&trace.to_json());
        let (state, end) = (replay_events(&events, |_, _| {}), &events[events.len() - 1]);
        assert_eq!(
            (trace.steps(), as_str(&end["reason"]), state.output.as_str()),
            (500, "step-limit", ""),
            "{program}"
        );
        let text_view = trace.to_text();
        assert!(
            text_view.contains("step limit of 500 steps") && text_view.lines().count() < 100,
            "{text_view}"
        );
    }
}

#[test]
fn trace_is_valid_for_every_step_limit() {
    let program = "class A { x = [1]; } async function* g(a) { try { yield new A(); throw a; } finally { eval('var b'); } }
        (async () => { for await (const v of g(1)) setTimeout(() => console.log(v)); })().catch(() => {});";
    for step_limit in 1..trace_program(program).steps() {
        let trace = trace_with_options(program, TraceOptions { step_limit, ..Default::default() });
        replay_events(&parse_events(&trace.to_json()), |_, _| {});
        assert!(matches!(trace.ending(), Ending::StepLimit) && trace.to_text().contains("step limit"));
    }
}

#[test]
fn time_limit_interrupts_builtin_function() {
    let options = TraceOptions { time_limit: Some(Duration::from_millis(50)), ..Default::default() };
    let trace = trace_with_options(
        "function f() { Array.prototype.indexOf.call(new Proxy({ length: 2 ** 53 }, {})); } f();",
        options,
    );
    assert!(matches!(trace.ending(), Ending::TimeLimit));
    assert_eq!(replay_events(&parse_events(&trace.to_json()), |_, _| {}).stack.len(), 2);
}

#[test]
fn memory_limit_terminates_unbounded_allocation() {
    let options = TraceOptions { memory_limit: Some(8 << 20), ..Default::default() };
    let trace = trace_with_options("const all = []; for (;;) all.push(new ArrayBuffer(1 << 20));", options);
    assert!(matches!(trace.ending(), Ending::MemoryLimit));
    assert_eq!(replay_events(&parse_events(&trace.to_json()), |_, _| {}).stack.len(), 1);
}

#[test]
fn uncaught_error_ends_trace_at_throw() {
    for (program, reason) in [
        ("console.log(1); null.x; console.log(2);", "nothing catches `TypeError"),
        ("console.log(1); Promise.reject(new RangeError('no'));", "rejection with `RangeError: no`"),
    ] {
        let (events, state) = trace_and_replay(program);
        let end = &events[events.len() - 1];
        assert_eq!((state.output.as_str(), as_str(&end["reason"])), ("1\n", "error"));
        assert!(as_str(&end["text"]).contains(reason), "{end}");
    }
}

#[test]
fn large_values_are_abbreviated() {
    let program = "const list = Array(1e6).fill(7), text = 'x'.repeat(1e7), bytes = new Uint8Array(1e7), big = 7n ** 5000n;
        const table = { ...list.slice(0, 1e5) }, set = new Set(list.keys());
        table[text] = text;
        function pass() {} pass(list, text, bytes, set, table, ...list.slice(0, 1e4));";
    assert!(trace_program(program).to_json().len() < 20_000);
    let (_, state) = trace_and_replay(program);
    assert_eq!(state.get_entry(state.get_global("list"), "…"), "999950 more");
}

#[test]
fn trace_size_is_linear_in_step_count() {
    let measure_trace_size = |iteration_count: u32| {
        let program = format!(
            "let text = '', chain; const list = [], table = {{}};
            for (let i = 0; i < {iteration_count}; i++) {{ const last = chain; text += i; list.push(i); table['k' + i] = i; chain = () => last; }}"
        );
        trace_program(&program).to_json().len()
    };
    assert!(measure_trace_size(3000) < 11 * measure_trace_size(300));
}
