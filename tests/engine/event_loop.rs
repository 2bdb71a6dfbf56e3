//! Promises, timers and async host functions, blocking and on an executor.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use unsugar::{Engine, Error, Source, Value};

use crate::create_engine;

/// A future that another thread completes with `number * 2`, or with an error if `number` is negative.
fn double_on_thread(number: i32) -> impl Future<Output = unsugar::Result<i32>> {
    let (sender, receiver) = mpsc::channel();
    let mut sender = Some(sender);
    poll_fn(move |task| {
        if let Some(sender) = sender.take() {
            let waker = task.waker().clone();
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(2));
                _ = sender.send(if number < 0 { Err(Error::new("negative")) } else { Ok(number * 2) });
                waker.wake();
            });
        }
        receiver.try_recv().map_or(Poll::Pending, Poll::Ready)
    })
}

fn start_script(code: &str) -> (Engine, Value) {
    let mut engine = create_engine();
    engine.register_async("double", |_, (number,)| double_on_thread(number)).unwrap();
    engine.register_async("never", |_, ()| std::future::pending::<unsugar::Result<()>>()).unwrap();
    let value = engine.eval(code).unwrap();
    (engine, value)
}

const FUTURES_AND_TIMERS: &str = "(async () => {
    const pair = await Promise.all([double(1), double(2)]);
    await new Promise(resolve => setTimeout(resolve, 5));
    return [...pair, await double(-1).catch(it => it.message), await double('a').catch(it => it.name)].join()
})()";

#[test]
fn futures_and_timers_settle_promises() {
    let (mut engine, promise) = start_script(FUTURES_AND_TIMERS);
    assert_eq!(engine.resolve::<String>(&promise).unwrap(), "2,4,negative,TypeError");
    let (mut engine, promise) = start_script(FUTURES_AND_TIMERS);
    assert_eq!(
        pollster::block_on(engine.resolve_async::<String>(&promise)).unwrap(),
        "2,4,negative,TypeError"
    );
}

#[test]
fn resolving_does_not_wait_for_other_work() {
    let (mut engine, promise) = start_script("never(); setInterval(() => {}, 1); double(4)");
    assert_eq!(engine.resolve::<i32>(&promise).unwrap(), 8);
}

#[test]
fn rejected_or_never_settled_promise_is_an_error() {
    let (mut engine, promise) = start_script("Promise.reject(new RangeError('no'))");
    assert!(matches!(engine.resolve::<()>(&promise), Err(Error::Uncaught(it)) if it.message == "no"));
    let promise = engine.eval("new Promise(() => {})").unwrap();
    assert!(matches!(engine.resolve::<()>(&promise), Err(Error::NeverSettles)));
    engine.eval::<()>("double(-1)").unwrap();
    assert!(matches!(engine.run_event_loop(), Err(Error::UnhandledRejection(_))));
    let module = Source::new("a.mjs", "await new Promise(() => {})");
    assert!(matches!(engine.eval_module::<()>(module), Err(Error::Unsettled(_))));
}

#[test]
fn a_module_can_await_the_host() {
    let (mut engine, _) = start_script("");
    let exports = engine.eval_module(Source::new("a.mjs", "export default await double(21)")).unwrap();
    assert_eq!(engine.get::<i32>(&exports, "default").unwrap(), 42);
}

#[test]
fn dropping_resolve_future_preserves_pending_work() {
    let (mut engine, promise) = start_script(FUTURES_AND_TIMERS);
    assert!(
        pin!(engine.resolve_async::<String>(&promise))
            .poll(&mut Context::from_waker(Waker::noop()))
            .is_pending()
    );
    assert_eq!(engine.resolve::<String>(&promise).unwrap(), "2,4,negative,TypeError");
}

#[test]
fn a_wait_ends_at_the_time_limit_or_on_an_interrupt() {
    for code in ["never()", "setTimeout(() => {}, 1e9)"] {
        for wait in [Engine::run_event_loop, |it: &mut Engine| pollster::block_on(it.run_event_loop_async())]
        {
            let (mut engine, _) = start_script(code);
            engine.set_time_limit(Some(Duration::from_millis(10)));
            assert!(matches!(wait(&mut engine), Err(Error::TimeLimit(_))));
            engine.set_time_limit(None);
            wait(&mut engine).unwrap();

            engine.eval::<()>(code).unwrap();
            let handle = engine.interrupt_handle();
            std::thread::spawn(move || (std::thread::sleep(Duration::from_millis(10)), handle.interrupt()));
            assert!(matches!(wait(&mut engine), Err(Error::Interrupted)));
        }
    }
}

#[test]
fn a_panic_in_the_destructor_of_a_future_leaves_no_interrupt_pending() {
    struct PanicOnDrop;
    impl Drop for PanicOnDrop {
        fn drop(&mut self) {
            panic!("the destructor of PanicOnDrop");
        }
    }
    let mut engine = create_engine();
    let wait_forever = |guard: PanicOnDrop| async move {
        let _guard = guard;
        std::future::pending::<unsugar::Result<()>>().await
    };
    engine.register_async("waitForever", move |_, ()| wait_forever(PanicOnDrop)).unwrap();
    engine.eval::<()>("waitForever(); waitForever()").unwrap();
    engine.set_time_limit(Some(Duration::from_millis(10)));
    assert!(matches!(engine.run_event_loop(), Err(Error::TimeLimit(_))));
    engine.set_time_limit(None);
    assert_eq!(engine.eval::<i32>("waitForever(); 6 * 7").unwrap(), 42);
}
