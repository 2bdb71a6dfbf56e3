//! Rust closures and classes, called from script.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

use unsugar::{Class, Data, Engine, Error, Function, Stream, Value};

use crate::{catch_exception, create_engine};

#[test]
fn arguments_are_typed() {
    let mut engine = create_engine();
    engine
        .register("repeat", |_, (text, times): (String, Option<usize>)| Ok(text.repeat(times.unwrap_or(2))))
        .unwrap();
    engine.register("sum", |_, numbers: Vec<f64>| Ok(numbers.iter().sum::<f64>())).unwrap();
    let code = "[repeat('a'), repeat('b', 3, 'ignored'), sum(1, 2, 3), repeat.name, repeat.length].join()";
    assert_eq!(engine.eval::<String>(code).unwrap(), "aa,bbb,6,repeat,2");
    assert_eq!(
        catch_exception(&mut engine, "repeat('a', 'b')"),
        "TypeError: arguments[1]: invalid type: string \"b\", expected usize"
    );
    assert!(catch_exception(&mut engine, "new sum").ends_with("is not a constructor"));
    let sum: Function = engine.global("sum").unwrap();
    assert_eq!(engine.call::<i32>(&sum, &[1; 40][..]).unwrap(), 40);
}

#[test]
fn errors_pass_through_host_functions() {
    let mut engine = create_engine();
    engine.register("fail", |_, (name,): (String,)| Err::<(), _>(Error::named(&name, "no"))).unwrap();
    engine.register("raise", |_, (value,): (Value,)| Err::<(), _>(Error::throw(value))).unwrap();
    engine
        .register("invoke", |context, (callback,): (Function,)| context.call::<Value>(&callback, ()))
        .unwrap();
    assert_eq!(catch_exception(&mut engine, "fail('HttpError')"), "HttpError: no");
    assert_eq!(catch_exception(&mut engine, "raise(7)"), "7");
    assert!(
        engine.eval::<bool>("try { fail('RangeError') } catch (it) { it instanceof RangeError }").unwrap()
    );
    let code = "const original = {}; try { invoke(() => invoke(() => { throw original })) } catch (it) { it === original }";
    assert!(engine.eval::<bool>(code).unwrap());
}

#[test]
fn recursion_through_the_host_is_a_range_error() {
    let mut engine = Engine::new();
    engine.register("invoke", |context, (callback,): (Function,)| context.call::<()>(&callback, ())).unwrap();
    let message = catch_exception(&mut engine, "(function again() { invoke(again) })()");
    assert_eq!(message, "RangeError: Maximum call stack size exceeded");
}

#[test]
fn host_function_reads_this_and_globals() {
    let mut engine = create_engine();
    let describe = engine
        .function("describe", |context, ()| {
            let suffix: String = context.eval("({ describe: other }).describe(); suffix")?;
            let this = context.this()?;
            Ok(context.get::<String>(&this, "name")? + &suffix)
        })
        .unwrap();
    engine.register("other", |_, ()| Ok(())).unwrap();
    engine.set_global("describe", describe).unwrap();
    assert_eq!(
        engine.eval::<String>("const suffix = '!'; ({ name: 'a', describe }).describe()").unwrap(),
        "a!"
    );
}

#[test]
fn host_function_can_terminate_script() {
    let mut engine = create_engine();
    engine.register("exit", |_, ()| Err::<(), _>(Error::Interrupted)).unwrap();
    engine
        .register("ignoreError", |context, (it,): (Function,)| Ok(context.call::<()>(&it, ()).is_ok()))
        .unwrap();
    let result = engine.eval::<()>("var after; try { ignoreError(exit); after = 1 } finally { after = 2 }");
    assert!(matches!(result, Err(Error::Interrupted)));
    assert_eq!(engine.global::<Option<i32>>("after").unwrap(), None);
}

#[test]
fn host_function_panic_propagates_without_poisoning() {
    let mut engine = create_engine();
    engine.register("panicInHost", |_, ()| -> unsugar::Result<()> { panic!("expected") }).unwrap();
    engine.register("invoke", |context, (it,): (Function,)| context.call::<()>(&it, ())).unwrap();
    let code = "var caught; try { [2, 1].sort(() => invoke(() => panicInHost())) } catch { caught = true }";
    let payload = catch_unwind(AssertUnwindSafe(|| engine.eval::<()>(code))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"expected"));
    assert_eq!(engine.eval::<String>("[caught, ...[2, 1].sort()].join()").unwrap(), ",1,2");
}

#[test]
fn output_panic_poisons_engine() {
    let mut engine = Engine::builder().output(|_: Stream, _: &str| panic!("expected")).build();
    engine
        .register("catchPanic", |context, ()| {
            Ok(catch_unwind(AssertUnwindSafe(|| context.eval::<()>("console.log(1)"))).is_ok())
        })
        .unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| engine.eval::<()>("catchPanic(); for (;;);"))).is_err());
    assert!(matches!(engine.eval::<i32>("1"), Err(Error::Poisoned)));
    assert!(matches!(engine.run_event_loop(), Err(Error::Poisoned)));
}

#[test]
fn classes_hold_rust_data() {
    struct Account {
        balance: Cell<i32>,
        owner: RefCell<String>,
    }
    let open = |balance| Account { balance: Cell::new(balance), owner: RefCell::default() };
    let class = Class::new("Account")
        .constructor(move |_, (balance,)| Ok(open(balance)))
        .getter("balance", |_, it| Ok(it.balance.get()))
        .property(
            "owner",
            |_, it| Ok(it.owner.borrow().clone()),
            |_, it, owner| {
                it.owner.replace(owner);
                Ok(())
            },
        )
        .method("absorb", |_, it, (other,): (Data<Account>,)| {
            Ok(it.balance.replace(it.balance.get() + other.balance.take()))
        });
    let mut engine = create_engine();
    engine.register_class(&class).unwrap();
    engine.register_class(&Class::<u8>::new("Token")).unwrap();
    let (given, token) = (engine.new_data(open(5)).unwrap(), engine.new_data(1u8).unwrap());
    engine.set_global("given", &given).unwrap();
    engine.set_global("token", &token).unwrap();
    let code = "class Savings extends Account { get double() { return this.balance * 2 } }
        var savings = new Savings(1); savings.absorb(given); given.owner = 'Ada';
        [savings.double, given instanceof Account, Object.keys(given).length].join()";
    assert_eq!(engine.eval::<String>(code).unwrap(), "12,true,0");
    assert_eq!((given.balance.get(), &**given.owner.borrow()), (0, "Ada"));
    assert_eq!(engine.global::<Data<Account>>("savings").unwrap().balance.get(), 6);
    for (code, message) in [
        ("savings.absorb(token)", "arguments[0]: invalid type: object, expected an object with Account data"),
        ("savings.absorb.call(Object.create(savings), savings)", "this is not an object with Account data"),
        ("Account(1)", "Constructor Account requires 'new'"),
        ("new Token", "Illegal constructor"),
    ] {
        assert_eq!(catch_exception(&mut engine, code), format!("TypeError: {message}"));
    }
}
