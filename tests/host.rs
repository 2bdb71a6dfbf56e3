//! Host behaviour that `.out` files can't record: the error stream, the virtual clock, and differences from
//! Node.

use std::cell::RefCell;
use std::rc::Rc;

use unsugar::{Engine, EngineBuilder, Error, Source, Stream};

/// Runs `script` on the virtual clock and returns its output. Each write to the error stream starts with `!
/// `.
fn capture_output(script: &str) -> String {
    let output = Rc::new(RefCell::new(String::new()));
    let sink = output.clone();
    let builder = Engine::builder().virtual_clock().output(move |stream, text: &str| {
        sink.borrow_mut().extend([if stream == Stream::Error { "! " } else { "" }, text]);
        Ok(())
    });
    start_engine(builder, script).run_event_loop().unwrap();
    output.take()
}

fn start_engine(builder: EngineBuilder, script: &str) -> Engine {
    let mut engine = builder.build();
    engine.eval_source::<()>(Source::new("a.js", script)).unwrap();
    engine
}

#[test]
fn warnings_are_written_to_the_error_stream() {
    let script = "console.warn('%d', 1); console.error([2]); console.assert(true, 'no');
        console.assert(false, '%s!', 3); console.timeEnd('x'); console.info(4)";
    assert_eq!(
        capture_output(script),
        "! 1\n! [ 2 ]\n! Assertion failed: 3!\n! Warning: No such label 'x' for console.timeEnd()\n4\n"
    );
    assert!(
        capture_output("function f() { console.trace('here') }\nf()")
            .starts_with("! Trace: here\n    at f (a.js:1:")
    );
}

#[test]
fn the_virtual_clock_advances_to_each_timer_deadline() {
    let script = "console.time();
        setTimeout(() => { console.log(new Date, performance.now()); console.timeEnd() }, 86_400_500);
        setTimeout(() => console.timeLog(undefined, 'so far'), 1500)";
    assert_eq!(
        capture_output(script),
        "default: 1.500s so far\n2026-01-02T00:00:00.500Z 86400500\ndefault: 24:00:00.500 (h:mm:ss.mmm)\n"
    );
}

#[test]
fn a_busy_wait_does_not_reorder_timers_on_the_virtual_clock() {
    let script = "setTimeout(console.log, 20, 'second');
        for (const start = Date.now(); Date.now() - start < 50;);
        setTimeout(() => console.log('first', performance.now() >= 60), 10)";
    assert_eq!(capture_output(script), "first true\nsecond\n");
}

#[test]
fn an_interrupt_ends_the_wait_for_a_timer() {
    let (sender, flushes) = std::sync::mpsc::channel();
    struct FlushNotifier(std::sync::mpsc::Sender<()>);
    impl unsugar::Output for FlushNotifier {
        fn write(&mut self, _: Stream, _: &str) -> std::io::Result<()> {
            Ok(())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            _ = self.0.send(());
            Ok(())
        }
    }
    let mut engine =
        start_engine(Engine::builder().output(FlushNotifier(sender)), "setTimeout(() => {}, 2 ** 31 - 1)");
    flushes.try_iter().for_each(drop);
    let handle = engine.interrupt_handle();
    // The engine flushes just before it waits for the timer.
    std::thread::spawn(move || flushes.recv().map(|()| handle.interrupt()));
    assert!(matches!(engine.run_event_loop(), Err(Error::Interrupted)));
}

#[test]
fn inspection_runs_no_trap_and_tolerates_throwing_getters() {
    let script = "const fail = () => { throw 1 };
        const proxy = new Proxy({ a: 1 }, new Proxy({}, { get: fail }));
        class Odd { get [Symbol.toStringTag]() { return fail() } }
        console.log(proxy, Object.create(proxy), new Odd, { get a() { fail() } })";
    assert_eq!(capture_output(script), "Proxy({ a: 1 }) {} Odd {} { a: [Getter] }\n");
}

#[test]
fn deep_nesting_does_not_overflow_stack() {
    let script = "let list = null, proxy = {};
        for (let i = 0; i < 100_000; i++) list = { list }, proxy = new Proxy(proxy, {});
        let length = 0;
        for (let copy = structuredClone(list); copy; copy = copy.list) length++;
        console.log(length, proxy);
        console.dir(list, { depth: null })";
    let text = capture_output(script);
    assert!(text.starts_with("100000 Proxy(Proxy("));
    assert_eq!(text.matches("list: ").count(), 501);
}
