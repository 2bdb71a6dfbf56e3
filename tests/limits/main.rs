//! Exceeds each limit in docs/limits.md. `cargo bench --bench stopping` measures termination latency.

mod allocation_hook;
mod deleted_keys;
mod depth;
mod interruption;

use std::thread;
use std::time::Duration;

use unsugar::{Engine, Error, Function, Result, Source};

const MEGABYTE: usize = 1 << 20;

fn parse_script_list(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|line| !line.starts_with("//"))
}

fn run_to_completion(engine: &mut Engine, code: &str) -> Result<()> {
    engine.eval::<()>(code).and_then(|()| engine.run_event_loop())
}

#[track_caller]
fn assert_usable(engine: &mut Engine) {
    engine.set_time_limit(None);
    let promise = engine.eval("Promise.all([1, 2].map(async it => it * 2))").unwrap();
    assert_eq!(engine.resolve::<[i32; 2]>(&promise).unwrap(), [2, 4]);
    engine.run_event_loop().unwrap();
}

#[test]
fn time_limit_terminates_endless_scripts() {
    for code in parse_script_list(include_str!("endless.txt")) {
        let mut engine = Engine::builder().time_limit(Duration::from_millis(100)).build();
        let result = run_to_completion(&mut engine, code);
        assert!(matches!(result, Err(Error::TimeLimit(_))), "{code}: {result:?}");
        assert_usable(&mut engine);
    }
}

#[test]
fn termination_skips_catch_and_finally() {
    let mut engine =
        Engine::builder().time_limit(Duration::from_millis(50)).memory_limit(8 * MEGABYTE).build();
    engine
        .register("ignoreError", |context, (it,): (Function,)| Ok(context.call::<()>(&it, ()).is_ok()))
        .unwrap();
    for code in [
        "for (;;);",
        "/(a*)*b/.test('a'.repeat(99))",
        "'a'.repeat(1e8)",
        "Array(1e7)",
        "ignoreError(() => { for (;;); })",
    ] {
        let result = engine
            .eval::<()>(&format!("var ran; try {{ {code} }} catch {{ ran = 1 }} finally {{ ran = 2 }}"));
        assert!(matches!(result, Err(Error::TimeLimit(_) | Error::MemoryLimit(_))), "{code}: {result:?}");
        assert_eq!(engine.global::<Option<i32>>("ran").unwrap(), None, "{code}");
    }
}

#[test]
fn timers_cancelled_by_termination_cannot_be_refreshed() {
    let mut engine = Engine::builder().time_limit(Duration::from_millis(100)).build();
    let result =
        engine.eval::<()>("var runs = 0, old = [1, 2].map(() => setTimeout(() => runs += 10)); for (;;);");
    assert!(matches!(result, Err(Error::TimeLimit(_))));
    engine.set_time_limit(None);
    run_to_completion(
        &mut engine,
        "setTimeout(() => runs++, 5); old[0].refresh(); old[1].unref().ref().refresh().close()",
    )
    .unwrap();
    assert_eq!(engine.global::<i32>("runs").unwrap(), 1);
}

#[test]
fn time_limit_restarts_for_each_call() {
    let mut engine = Engine::builder().time_limit(Duration::from_millis(200)).build();
    engine.eval::<()>("1").unwrap();
    thread::sleep(Duration::from_millis(250));
    assert_eq!(engine.eval::<i32>("for (var i = 0; i < 100; i++); i").unwrap(), 100);
    engine.set_time_limit(Some(Duration::MAX));
    engine.eval::<()>("1").unwrap();
}

#[test]
fn another_thread_can_interrupt() {
    let mut engine = Engine::new();
    let handle = engine.interrupt_handle();
    engine
        .register("started", move |_, ()| {
            let handle = handle.clone();
            thread::spawn(move || handle.interrupt());
            Ok(())
        })
        .unwrap();
    assert!(matches!(engine.eval::<()>("started(); for (;;);"), Err(Error::Interrupted)));
    assert_usable(&mut engine);
    let module = Source::new("a.mjs", "await 0; started(); for (;;);");
    assert!(matches!(engine.eval_module::<()>(module), Err(Error::Interrupted)));
    assert_usable(&mut engine);

    let handle = engine.interrupt_handle();
    handle.interrupt();
    assert!(matches!(engine.eval::<()>("for (;;);"), Err(Error::Interrupted)));
    handle.interrupt();
    handle.cancel();
    assert_usable(&mut engine);
    drop(engine);
    handle.interrupt();
}

#[test]
fn memory_limit_terminates_growing_scripts() {
    for code in parse_script_list(include_str!("hungry.txt")) {
        let mut engine = Engine::builder().memory_limit(4 * MEGABYTE).build();
        let error = run_to_completion(&mut engine, code).expect_err(code);
        assert_eq!(error.to_string(), "the memory limit of 4 MB was reached", "{code}");
        assert_usable(&mut engine);
    }
}

#[test]
fn garbage_does_not_count_toward_memory_limit() {
    let mut engine = Engine::builder().memory_limit(8 * MEGABYTE).build();
    engine.eval::<()>("var retained = Array.from({ length: 60_000 }, (_, i) => ({ i }))").unwrap();
    for garbage in [
        "Array.from({ length: 10_000 }, () => ({}))",
        "'ab'.repeat(3e5).toUpperCase()",
        "new Uint8Array(2e6)",
        "new Map(retained.slice(0, 10_000).map(it => [it, it]))",
        "Object.fromEntries(retained.slice(0, 3000).map(it => [i + 'key' + it.i, it]))",
        "eval(`() => ${i} /* ${' '.repeat(2e5)} */`)",
        "1n << 4_000_000n",
    ] {
        engine.eval::<()>(&format!("for (let i = 0; i < 100; i++) {garbage}")).expect(garbage);
    }
    engine.eval::<()>(&"'a'.repeat(1e6), new ArrayBuffer(1e6);".repeat(30)).unwrap();
    (0..30).for_each(|_| engine.set_global("input", "a".repeat(MEGABYTE)).unwrap());
}

#[test]
fn data_retained_after_memory_limit_can_be_released_but_not_grown() {
    let mut engine = Engine::builder().memory_limit(8 * MEGABYTE).build();
    let exhaust_memory = |engine: &mut Engine| {
        assert!(matches!(engine.eval::<()>("for (;;) var list = { list }"), Err(Error::MemoryLimit(_))));
    };
    exhaust_memory(&mut engine);
    engine.eval::<()>("list = null").unwrap();
    (0..100).for_each(|_| exhaust_memory(&mut engine));
    assert!((8 * MEGABYTE..15 * MEGABYTE).contains(&engine.memory_in_use()), "{}", engine.memory_in_use());
    engine.set_global("list", ()).unwrap();
    assert_eq!(engine.eval::<usize>("new Uint8Array(7e6).length").unwrap(), 7_000_000);
}

#[test]
fn host_conversions_count_toward_memory_limit() {
    let mut engine = Engine::builder().memory_limit(4 * MEGABYTE).build();
    for code in [
        "var tree = []; for (var i = 0; i < 40; i++) tree = [tree, tree]",
        "Array(2 ** 32 - 1)",
        "Array(999).fill('a'.repeat(1e6))",
    ] {
        assert!(matches!(engine.eval::<serde_json::Value>(code), Err(Error::MemoryLimit(_))), "{code}");
    }
    engine.register_async("never", |_, ()| std::future::pending::<Result<()>>()).unwrap();
    assert!(matches!(engine.eval::<()>("for (;;) never()"), Err(Error::MemoryLimit(_))));
    assert_usable(&mut engine);
}

#[test]
fn exceeding_a_size_limit_throws() {
    for (code, message) in [
        ("'a'.repeat(2 ** 29)", "RangeError: Invalid string length"),
        ("for (let text = 'a';;) text += text", "RangeError: Invalid string length"),
        ("1n << 2n ** 28n", "RangeError: Maximum BigInt size exceeded"),
        ("new ArrayBuffer(2 ** 32)", "RangeError: Array buffer allocation failed"),
        ("Array(2 ** 32)", "RangeError: Invalid array length"),
        ("Math.max(...Array(2 ** 20 + 1))", "RangeError: Too many arguments"),
        ("eval('7'.repeat(100_001) + 'n')", "SyntaxError: BigInt literal has more than 100000 digits"),
        ("RegExp('[' + 'a'.repeat(2 ** 20) + ']')", "Regular expression too large"),
        ("RegExp('()'.repeat(32_768))", "Too many captures"),
    ] {
        let error = Engine::new().eval::<()>(code).expect_err(code).to_string();
        assert!(error.contains(message), "{code}: {error:.200}");
    }
}
