//! Long operations end soon after an interrupt, and leave consistent state.

use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

use unsugar::{Engine, Error, Source};

use super::allocation_hook::{MARKER_CALLBACK, MARKER_SIZES, interrupt_at_large_allocation};
use super::{MEGABYTE, assert_usable, parse_script_list};

#[test]
fn operations_on_huge_values_stop_allocating_when_interrupted() {
    let mut interrupted_count = 0;
    for line in parse_script_list(include_str!("huge.txt")) {
        let (setup, operation) = line.split_once(" =>> ").unwrap();
        let mut engine = Engine::new();
        engine.eval::<()>(&format!("const N = 2 ** 22; {setup}")).expect(line);
        engine.collect_garbage().unwrap();
        // Ends the operations that take quadratic time without allocating.
        engine.set_time_limit(Some(Duration::from_secs(2)));
        let (result, later_bytes) = interrupt_at_large_allocation(&mut engine, |it| it.eval::<()>(operation));
        if let Some(later_bytes) = later_bytes {
            assert!(matches!(result, Err(Error::Interrupted | Error::TimeLimit(_))), "{line}: {result:?}");
            // The rest of a chunk of work needs less than this, and a copy of a string of length `N` more.
            // docs/limits.md lists the formatting of an error as an exception.
            let is_bounded = later_bytes < 3 * MEGABYTE || operation == "console.log(Error(s))";
            assert!(is_bounded, "{line}: {later_bytes} bytes after the interrupt");
            interrupted_count += 1;
        }
        // Cancels any timer that an uninterrupted operation has set.
        engine.interrupt_handle().interrupt();
        assert!(engine.eval::<()>("0").is_err());
        engine.set_time_limit(None);
        engine.collect_garbage().unwrap();
        assert_usable(&mut engine);
    }
    assert!(interrupted_count >= 60, "{interrupted_count}");
}

#[test]
fn interrupted_operations_store_no_result() {
    for (setup, operation, is_unchanged) in [
        ("b = new ArrayBuffer(0, { maxByteLength: N })", "b.resize(N)", "b.byteLength === 0"),
        ("b = new ArrayBuffer(N)", "b.transfer(N + 1)", "!b.detached"),
        (
            "b = new Uint8Array(N).fill(255)",
            "new Uint8ClampedArray(b.buffer).set(new Int8Array(b.buffer))",
            "!b.includes(0)",
        ),
        ("b = new Uint8Array(N), c = 'ff'.repeat(N)", "b.setFromHex(c)", "!b.includes(255)"),
        ("b = []", "b.length = N", "b.length === 0"),
        ("b = Array(N).fill(1).slice()", "b[N] = c = 2", "b.length === N && !b.includes()"),
        ("b = Array(N).fill(1)", "b[4e9] = 2", "b.length === N && !b.includes() && !(4e9 in b)"),
        ("b = Array(N).fill(1)", "Object.defineProperty(b, 0, { value: 2, writable: false })", "b[0] === 1"),
        ("b = 'a'.repeat(N), c = []", "c[0] = b + 'x' !== b + 'x'", "c.length === 0"),
        ("b = 'a'.repeat(N), c = {}", "c[b + 'x'] = 1", "Object.keys(c).length === 0"),
    ] {
        let mut engine = Engine::new();
        engine.eval::<()>(&format!("const N = 2 ** 20; var b, c; {setup}")).expect(setup);
        engine.collect_garbage().unwrap();
        let (result, _) = interrupt_at_large_allocation(&mut engine, |it| it.eval::<()>(operation));
        assert!(matches!(result, Err(Error::Interrupted)), "{operation}: {result:?}");
        assert!(engine.eval::<bool>(is_unchanged).expect(is_unchanged), "{operation}");
    }
}

/// Repeats `operation` under time limits that expire in different phases of it, and calls `verify` after each.
fn run_with_time_limits(engine: &mut Engine, operation: &str, mut verify: impl FnMut(&mut Engine)) {
    for microseconds in [300, 1_000, 2_500, 6_000, 15_000, 40_000] {
        engine.set_time_limit(Some(Duration::from_micros(microseconds)));
        let result = engine.eval::<()>(&format!("for (;;) {operation}"));
        assert!(matches!(result, Err(Error::TimeLimit(_))), "{operation}: {result:?}");
        engine.set_time_limit(None);
        verify(engine);
    }
}

#[test]
fn invariants_hold_after_time_limit() {
    const COMMON: &str = "
        const N = 400_000, range = (count = N) => Array.from({ length: count }, (_, i) => i);
        const isRange = list => list.every((it, i) => it === i), text = 'ab'.repeat(4 * N);
        var a = [], b, s = text, done, wrong = false;";
    for (setup, operation, invariant) in [
        ("", "s = text + text, s.indexOf('a')", "s === text || s === text.repeat(2)"),
        ("", "s += text, s.indexOf('a'), s.length > 50 * N && (s = text)", "s === 'ab'.repeat(s.length / 2)"),
        ("b = ('я' + text).trim().slice(1)", "{ if (text !== b) wrong = true }", "!wrong"),
        ("b = text + 'a'", "{ wrong = b <= text }", "!wrong"),
        ("b = text + 'x'", "{ wrong = !b.includes('bx') }", "!wrong"),
        ("b = new Float64Array(1)", "b[0] = ' '.repeat(N) + 7", "b[0] === 0 || b[0] === 7"),
        ("b = new Map", "b.set(text + 'x', 1)", "[...b.keys()].every(it => it === text + 'x') && b.size < 2"),
        ("b = Error(text)", "b = Error(text + 'x'), b.stack", "b.stack.startsWith('Error: ' + b.message)"),
        ("b = range()", "a = b.slice(), a.push(N)", "isRange(a) && [0, N, N + 1].includes(a.length)"),
        (
            "b = range()",
            "{ done = false; a = b.slice(); a[4e9] = 1; done = true }",
            "(!done || a[4e9]) && (!a.length || b.every(i => a[i] === i))",
        ),
        (
            "b = N; a.length = 2 ** 26",
            "b && (a[b - 1] = b - 1, b--)",
            "Object.keys(a).length >= N - b && Object.keys(a).every(i => a[i] === +i)",
        ),
        (
            "b = new Set(range(458_000))",
            "b.add(b.size)",
            "isRange([...b]) && range(b.size).every(i => b.has(i))",
        ),
        (
            "b = new Set(range()); range(N / 2 - 999).forEach(i => b.delete(i))",
            "b.delete(b.values().next().value)",
            "[...b].every((it, i) => it === N - b.size + i && b.has(it))",
        ),
        (
            "b = {}; for (var n = 0; n < 224_000; n++) b['k' + n] = n",
            "b['k' + n] = n, n++",
            "Object.keys(b).length >= n && range(n).every(i => b['k' + i] === i)",
        ),
        (
            "b = {}; range().forEach(i => b['k' + i] = i)",
            "{ delete b.x; b.x = 1; for (s in b) break }",
            "{ let n = 0; for (s in b) n++; n >= N }",
        ),
        ("b = new Int32Array(range(2 * N))", "b.reverse().sort()", "isRange(b.toSorted())"),
        (
            "b = new Uint8Array(20 * N).fill(1).buffer",
            "b = b.detached ? new Uint8Array(20 * N).fill(1).buffer : b.transfer(b.byteLength + 1)",
            "b.detached || new Uint8Array(b).indexOf(0) % (20 * N) <= 0",
        ),
        (
            "for (var i = 0; i < N; i++) b = { b, i }",
            "a = [{}, 'a'.repeat(9999)]",
            "{ let n = N; for (let it = b; it?.i === n - 1; it = it.b) n--; n === 0 }",
        ),
    ] {
        let mut engine = Engine::new();
        engine.eval::<()>(&format!("{COMMON} {setup}")).expect(setup);
        run_with_time_limits(&mut engine, operation, |engine| {
            assert!(engine.eval::<bool>(invariant).expect(invariant), "{operation}")
        });
    }
}

#[test]
fn interrupted_compilation_returns_before_the_compiler_thread_ends() {
    // The parser's copy of the literal has a marker size, and the comment keeps the source text from having one.
    let code = format!("'{}'.length // {}", "a".repeat(MARKER_SIZES.start), " ".repeat(1000));
    let mut engine = Engine::new();
    for is_module in [false, true] {
        let handle = engine.interrupt_handle();
        let (resume_sender, resume_receiver) = mpsc::channel();
        let (finished_sender, finished_receiver) = mpsc::channel();
        *MARKER_CALLBACK.lock().unwrap() = Some(Box::new(move || {
            handle.interrupt();
            _ = finished_sender.send(resume_receiver.recv_timeout(Duration::from_secs(60)));
        }));
        let result = match is_module {
            false => engine.compile(Source::new("a.js", &code)).map(drop),
            true => engine.eval_module::<()>(Source::new("a.mjs", &code)),
        };
        assert!(matches!(result, Err(Error::Interrupted)), "{result:?}");
        _ = resume_sender.send(());
        assert_eq!(finished_receiver.recv().unwrap(), Ok(()), "the call waited for the blocked compiler");
    }
    assert_eq!(engine.eval::<usize>(&code).unwrap(), MARKER_SIZES.start);
    let Err(Error::Syntax(error)) = engine.eval::<()>(&format!("{code}\n)")) else { panic!() };
    assert_eq!(error.source.position(error.span.lo).line, 2);
}

#[test]
fn repeated_interrupts_do_not_prevent_garbage_collection() {
    let mut engine = Engine::new();
    engine.eval::<()>("for (var list, i = 0; i < 500_000; i++) list = { list }").unwrap();
    engine.collect_garbage().unwrap();
    let garbage = Rc::new(());
    engine.new_data(garbage.clone()).unwrap();
    // Each buffer makes a collection due, and the interrupt precedes that collection.
    let reference_counts = [(); 2].map(|()| {
        let (result, _) =
            interrupt_at_large_allocation(&mut engine, |it| it.eval::<()>("new ArrayBuffer(2e8)"));
        assert!(matches!(result, Err(Error::Interrupted)), "{result:?}");
        Rc::strong_count(&garbage)
    });
    assert_eq!(reference_counts, [2, 1], "the first collection is aborted, and the second completes");
}
