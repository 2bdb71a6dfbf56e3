//! The embedding API. Each engine here collects garbage at every safepoint, to expose missing roots.

mod conversions;
mod event_loop;
mod host_functions;
mod lifetimes;
mod rejections;

use unsugar::{Engine, Error, Function, Source, Type, Value};

fn create_engine() -> Engine {
    Engine::builder().stress_collector(true).build()
}

/// Runs `code`, and returns the exception that it throws, converted to a string by script.
fn catch_exception(engine: &mut Engine, code: &str) -> String {
    engine.eval(&format!("try {{ {code}; 'nothing' }} catch (error) {{ String(error) }}")).unwrap()
}

#[test]
fn scripts_share_their_globals_with_the_host() {
    let mut engine = create_engine();
    engine.set_global("given", [1, 2]).unwrap();
    engine
        .eval::<()>(
            "const sum = given[0] + given[1]; var text = 'a'; class Box { constructor(it) { this.it = it } }",
        )
        .unwrap();
    assert_eq!(engine.global::<i32>("sum").unwrap(), 3);
    assert_eq!(engine.global::<String>("text").unwrap(), "a");
    assert_eq!(engine.global::<Option<i32>>("absent").unwrap(), None);
    let class: Function = engine.global("Box").unwrap();
    let object: Value = engine.construct(&class, (7,)).unwrap();
    engine.set(&object, "more", "yes").unwrap();
    assert_eq!(engine.inspect(&object).unwrap(), "Box { it: 7, more: 'yes' }");
    assert_eq!(engine.get::<i32>(&object, "it").unwrap(), 7);
    assert!(engine.call_method::<bool>(&object, "hasOwnProperty", ("it",)).unwrap());
    let error = engine.call_method::<()>(&object, "it", ()).unwrap_err();
    assert_eq!(error.to_string(), "TypeError: it is not a function");
}

#[test]
fn eval_returns_completion_value() {
    let code = "const later = []; for (let i = 0; i < 3; i++) later.push(() => i); if (true) { later[1](); var x = 5 }";
    assert_eq!(create_engine().eval::<i32>(code).unwrap(), 1);
}

#[test]
fn an_error_has_the_thrown_value_and_the_traceback() {
    let mut engine = create_engine();
    let source = Source::new(
        "a.js",
        "function f() {\n  throw Object.assign(new RangeError('no'), { code: 7 })\n}\nf()",
    );
    let error = engine.eval_source::<()>(source).unwrap_err();
    let exception = error.exception().unwrap();
    assert_eq!(error.to_string(), "RangeError: no");
    let frames = Vec::from_iter(exception.traceback.iter().map(|it| (&*it.function, it.position.line)));
    assert_eq!(frames, [("f", 2), ("<global>", 4)]);
    engine.collect_garbage().unwrap();
    assert_eq!(engine.get::<i32>(exception.value.as_ref().unwrap(), "code").unwrap(), 7);
    assert!(matches!(engine.eval::<()>("let let"), Err(Error::Syntax(_))));
}

#[test]
fn errors_and_handles_are_send() {
    let mut engine = create_engine();
    let object: Value = engine.eval("({ a: 1 })").unwrap();
    let error: Box<dyn std::error::Error + Send + Sync> = engine.eval::<()>("throw []").unwrap_err().into();
    let object = std::thread::spawn(move || (drop(error), object).1).join().unwrap();
    assert_eq!((object.type_of(), engine.get::<i32>(&object, "a").unwrap()), (Type::Object, 1));
}

#[test]
fn program_runs_on_another_thread() {
    let program = create_engine().compile(Source::new("a.js", "6 * 7")).unwrap();
    let thread = std::thread::spawn(move || create_engine().evaluate::<i32>(&program).unwrap());
    assert_eq!(thread.join().unwrap(), 42);
}

#[test]
fn default_engine_has_no_system_access() {
    let mut engine = create_engine();
    let code = "['require', 'process', 'fetch', 'std', 'os', 'load', '$262'].filter(it => it in globalThis)";
    assert_eq!(engine.eval::<Vec<String>>(code).unwrap(), [""; 0]);
    let import = engine.eval("import('./Cargo.toml')").unwrap();
    assert!(engine.resolve::<()>(&import).unwrap_err().to_string().contains("no module loader"));
}

#[test]
fn one_program_runs_in_fresh_realms_and_engines() {
    let mut first = create_engine();
    let code = "let seen = [].tampered; Array.prototype.tampered = 1; seen === undefined";
    let program = first.compile(Source::new("a.js", code)).unwrap();
    let module = first.compile_module(Source::new("a.mjs", "export let count = 0; count++")).unwrap();
    first.set_global("original", true).unwrap();
    let mut realms = Vec::new();
    for _ in 0..3 {
        let realm = first.new_realm().unwrap();
        realms.push(first.switch_realm(&realm).unwrap());
        assert!(first.evaluate::<bool>(&program).unwrap());
        let exports: Value = first.evaluate(&module).unwrap();
        assert_eq!(first.get::<i32>(&exports, "count").unwrap(), 1);
        assert_eq!(first.global::<Option<bool>>("original").unwrap(), None);
    }
    first.switch_realm(&realms[0]).unwrap();
    assert!(first.global::<bool>("original").unwrap());
    assert!(create_engine().evaluate::<bool>(&program).unwrap());
    assert!(matches!(create_engine().switch_realm(&realms[0]), Err(Error::ForeignHandle)));
}

#[test]
fn engines_share_no_random_state_with_each_other_or_the_host() {
    let generate_numbers = || {
        fastrand::seed(7);
        let numbers: Vec<f64> = Engine::new().eval("[1, 2].map(Math.random)").unwrap();
        Engine::new().eval::<()>("new Int32Array(400_000).map((_, index) => -index).sort()").unwrap();
        unsugar::trace(Source::new("a.js", "Math.random()"), Default::default()).unwrap();
        assert_eq!(fastrand::get_seed(), 7);
        numbers
    };
    assert_ne!(generate_numbers(), generate_numbers());
}
