//! The lifetimes of handles, host data and engines.

use std::rc::Rc;

use unsugar::{Engine, Error, Function, Type, Value};

use crate::{catch_exception, create_engine};

#[test]
fn handle_roots_its_value_until_dropped() {
    let (mut engine, drop_counter) = (create_engine(), Rc::new(()));
    let handle = engine.new_data(drop_counter.clone()).unwrap().object().clone();
    let handles = Vec::from_iter((0..200).map(|index| engine.to_value([index]).unwrap()));
    engine.collect_garbage().unwrap();
    assert_eq!(Rc::strong_count(&drop_counter), 2);
    drop(handle);
    engine.collect_garbage().unwrap();
    assert_eq!(Rc::strong_count(&drop_counter), 1);
    assert_eq!(engine.from_value::<[i32; 1]>(&handles[3]).unwrap(), [3]);
}

#[test]
fn dropping_engine_drops_closures_futures_and_data() {
    let (mut engine, drop_counter) = (create_engine(), Rc::new(()));
    let (in_closure, in_future) = (drop_counter.clone(), drop_counter.clone());
    let global = engine.global_object();
    engine.register("cycle", move |_, ()| Ok((Rc::strong_count(&in_closure), global.clone()))).unwrap();
    engine
        .register_async("never", move |_, ()| {
            let retained = in_future.clone();
            async move { Ok((std::future::pending::<()>().await, Rc::strong_count(&retained))) }
        })
        .unwrap();
    let data = engine.new_data(drop_counter.clone()).unwrap();
    engine.set_global("data", data).unwrap();
    let promise: Value = engine.eval("never()").unwrap();
    assert_eq!(Rc::strong_count(&drop_counter), 5);
    drop(engine);
    assert_eq!((Rc::strong_count(&drop_counter), promise.type_of()), (1, Type::Object));
}

#[test]
fn foreign_handle_is_rejected() {
    let function: Function = create_engine().eval("() => 1").unwrap();
    let mut other = create_engine();
    assert!(matches!(other.call::<i32>(&function, ()), Err(Error::ForeignHandle)));
    assert!(matches!(other.set_global("list", [&function]), Err(Error::ForeignHandle)));
    other.register("getForeignHandle", move |_, ()| Ok(function.clone())).unwrap();
    assert_eq!(
        catch_exception(&mut other, "getForeignHandle()"),
        "TypeError: the handle belongs to another engine"
    );
    other.register("inner", |_, ()| Engine::new().eval::<()>("throw new RangeError('far')")).unwrap();
    assert_eq!(catch_exception(&mut other, "inner()"), "RangeError: far");
}

#[test]
fn destructor_panic_does_not_abort_collection() {
    struct PanicOnDrop(#[expect(dead_code, reason = "only counted")] Rc<()>);
    impl Drop for PanicOnDrop {
        fn drop(&mut self) {
            panic!("expected");
        }
    }
    let (mut engine, drop_counter) = (create_engine(), Rc::new(()));
    let retained = drop_counter.clone();
    engine
        .register("createData", move |context, ()| context.new_data(PanicOnDrop(retained.clone())))
        .unwrap();
    engine.eval::<()>("createData(); createData(); var kept = createData()").unwrap();
    engine.collect_garbage().unwrap();
    assert_eq!(Rc::strong_count(&drop_counter), 3);
    drop(engine);
    assert_eq!(Rc::strong_count(&drop_counter), 1);
}

#[test]
fn engines_run_concurrently_on_threads() {
    let create_task = |seed: u32| {
        move || {
            create_engine()
                .eval::<u32>(&format!("Symbol.for('a'); Array(50).fill({seed}).reduce((a, b) => a + b)"))
                .unwrap()
        }
    };
    let threads = [1, 2, 3].map(|seed| std::thread::spawn(create_task(seed)));
    assert_eq!(threads.map(|it| it.join().unwrap()), [50, 100, 150]);
}
