//! Checks what the memory limit charges against a counting allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use unsugar::{Class, Engine, Error, Function, ModuleLoader, Result, Source, Value};

const MEGABYTE: usize = 1 << 20;
const LIMIT: usize = 8 * MEGABYTE;
/// The documented bound, less 12 MB for the program's code and stacks, which aren't counted here.
const MAX_PEAK_BYTES: usize = LIMIT * 3 / 2 + 20 * MEGABYTE;

/// Counts for each thread, since tests run in parallel.
struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

thread_local! {
    static CURRENT_BYTES: Cell<isize> = const { Cell::new(0) };
    static PEAK_BYTES: Cell<isize> = const { Cell::new(0) };
}

fn count_bytes(change: isize) {
    CURRENT_BYTES.set(CURRENT_BYTES.get() + change);
    PEAK_BYTES.set(PEAK_BYTES.get().max(CURRENT_BYTES.get()));
}

// SAFETY: each method forwards its arguments to `System`.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_bytes(layout.size() as isize);
        // SAFETY: `System` has the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count_bytes(-(layout.size() as isize));
        // SAFETY: `pointer` came from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count_bytes(size as isize - layout.size() as isize);
        // SAFETY: `pointer` came from `System`.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// Create engines outside `operation`: each allocates a large register stack that is never resident.
fn measure_peak<T>(operation: impl FnOnce() -> T) -> (T, usize) {
    let start_bytes = CURRENT_BYTES.get();
    PEAK_BYTES.set(start_bytes);
    (operation(), (PEAK_BYTES.get() - start_bytes) as usize)
}

#[track_caller]
fn assert_exceeds_limit<T>(label: &str, operation: impl FnOnce() -> Result<T>) {
    let (result, peak_bytes) = measure_peak(|| operation().map(drop));
    assert!(matches!(result, Err(Error::MemoryLimit(_))), "{label}: {result:?}, peak of {peak_bytes} bytes");
    assert!(peak_bytes < MAX_PEAK_BYTES, "{label}: peak of {peak_bytes} bytes");
}

#[track_caller]
fn assert_fits_limit<T>(label: &str, operation: impl FnOnce() -> Result<T>) {
    let (result, peak_bytes) = measure_peak(|| operation().map(drop));
    assert!(result.is_ok(), "{label}: {result:?}");
    assert!(peak_bytes < MAX_PEAK_BYTES, "{label}: peak of {peak_bytes} bytes");
}

struct Document(RefCell<String>);
struct Log(RefCell<Vec<String>>);
struct Length(usize);

/// Each of its host functions keeps its argument in a different way. The global `text` has 1 MB.
fn create_engine() -> Engine {
    let mut engine = Engine::builder().memory_limit(LIMIT).build();
    let put = |text: String| async move { Ok(text.len()) };
    engine.register_async("put", move |_, (text,)| put(text)).unwrap();
    engine.register("count", |_, texts: Vec<String>| Ok(texts.len())).unwrap();
    engine.register("wrap", |context, (text,)| context.new_data(Document(RefCell::new(text)))).unwrap();
    engine
        .register("wrapValue", |context, (value,): (Value,)| {
            let text: String = context.from_value(&value)?;
            context.new_data(text)
        })
        .unwrap();
    engine
        .register("bind", |context, (text,): (String,)| context.function("", move |_, ()| Ok(text.len())))
        .unwrap();
    engine
        .register("hold", |context, (text, callback): (String, Function)| {
            context.call::<()>(&callback, ()).map(|()| text.len())
        })
        .unwrap();
    let document = Class::new("Document")
        .constructor(|_, (text,)| Ok(Document(RefCell::new(text))))
        .method("replace", |_, it, (text,)| Ok(it.0.replace(text).len()))
        .property(
            "text",
            |_, it| Ok(it.0.borrow().clone()),
            |_, it, text| {
                it.0.replace(text);
                Ok(())
            },
        );
    let log = Class::new("Log")
        .constructor(|_, ()| Ok(Log(RefCell::default())))
        .method("append", |_, it, (text,)| {
            it.0.borrow_mut().push(text);
            Ok(())
        })
        .method("clear", |_, it, ()| Ok(it.0.take().len()))
        .heap_size(|it| it.0.borrow().iter().map(String::capacity).sum());
    let length = Class::new("Length")
        .constructor(|_, (text,): (String,)| Ok(Length(text.len())))
        .getter("value", |_, it| Ok(it.0));
    engine.register_class(&document).unwrap();
    engine.register_class(&log).unwrap();
    engine.register_class(&length).unwrap();
    engine.eval::<()>("var text = 'a'.repeat(2 ** 20), kept = [], log = new Log").unwrap();
    engine
}

fn run_loop(engine: &mut Engine, body: &str) -> Result<()> {
    let promise =
        engine.eval(&format!("(async () => {{ for (let i = 0; i < 100; i++) {{ {body} }} }})()"))?;
    engine.resolve(&promise)
}

#[test]
fn converted_values_count_while_the_host_holds_them() {
    for body in [
        "put(text)",
        "count(...Array(100).fill(text))",
        "(function recurse() { hold(text, recurse) })()",
        "kept.push(new Document(text))",
        "kept.push(new class extends Document {}(text))",
        "kept.push(wrap(text))",
        "kept.push(wrapValue(text))",
        "kept.push(bind(text))",
        "kept.push(new Document('')); kept[i].text = text",
        "log.append(text)",
    ] {
        let mut engine = create_engine();
        assert_exceeds_limit(body, || run_loop(&mut engine, body));
        engine.eval::<()>("kept = log = null").expect(body);
        assert_eq!(engine.eval::<usize>("count(text, text)").expect(body), 2);
    }
}

#[test]
fn converted_values_stop_counting_once_released() {
    for body in [
        "await put(text)",
        "count(text, text)",
        "new Document(text)",
        "new Document('').replace(text)",
        "wrap(text)",
        "bind(text)",
        "(kept[0] ??= new Document('')).text = text",
        "(kept[0] ??= new Document('')).replace(text)",
        "kept.push(new Length(text))",
        "log.append(text); log.clear()",
        "try { await Promise.reject(new ArrayBuffer(1e6)) } catch {}",
    ] {
        let mut engine = create_engine();
        assert_fits_limit(body, || run_loop(&mut engine, body));
    }
}

/// Converts arrays of `element` that take about half and twice the limit as a `Vec<T>`.
#[track_caller]
fn assert_charge_is_accurate<T: DeserializeOwned>(element: &str) {
    let convert = |engine: &mut Engine, length: usize| {
        let array: Value = engine.eval(&format!("Array({length}).fill({element})")).unwrap();
        let result = engine.from_value::<Vec<T>>(&array);
        let allocated_bytes = CURRENT_BYTES.get();
        result.map(drop).map(|()| (allocated_bytes - CURRENT_BYTES.get()) as usize)
    };
    let element_bytes = convert(&mut Engine::new(), 1024).unwrap() / 1024;
    let mut engine = Engine::builder().memory_limit(LIMIT).build();
    assert!(convert(&mut engine, LIMIT / 2 / element_bytes).is_ok(), "{element} was refused");
    let result = convert(&mut engine, LIMIT * 2 / element_bytes);
    assert!(matches!(result, Err(Error::MemoryLimit(_))), "{element}: {result:?}");
}

#[test]
#[expect(dead_code, reason = "the fields are only converted")]
fn a_conversion_is_charged_the_size_of_its_result() {
    #[derive(Deserialize)]
    struct Record {
        identifier: u32,
        coordinates: [f64; 8],
    }
    #[derive(Deserialize)]
    struct Link {
        next: Option<Box<Link>>,
        weights: Option<[u64; 4]>,
    }
    let record = "{ identifier: 1, coordinates: Array(8).fill(0.5) }";
    assert_charge_is_accurate::<Record>(record);
    assert_charge_is_accurate::<Box<Record>>(record);
    assert_charge_is_accurate::<Option<Record>>("null");
    assert_charge_is_accurate::<Link>("{ next: { next: { next: {} } } }");
    assert_charge_is_accurate::<String>("'€'.repeat(100)");
    assert_charge_is_accurate::<Vec<u16>>("new Uint8Array(1000)");
    assert_charge_is_accurate::<serde_json::Value>("{ a: 1 }");
    assert_charge_is_accurate::<BTreeMap<u32, f64>>("new Map(Array(100).fill(1).entries())");
    assert_charge_is_accurate::<HashMap<String, String>>("new Map([['key', 'a'.repeat(99)]])");

    let mut engine = Engine::builder().memory_limit(LIMIT).build();
    assert_eq!(engine.eval::<Vec<u8>>("new Uint8Array(6e6)").unwrap().len(), 6_000_000);
    assert_eq!(engine.eval::<Vec<Value>>("Array(100).fill('a'.repeat(1e6))").unwrap().len(), 100);
}

/// Returns the same source text for every address.
struct ConstantLoader(String);

impl ModuleLoader for ConstantLoader {
    fn load(&mut self, address: &str) -> Result<Source, String> {
        Ok(Source::new(address, &self.0))
    }
}

fn create_loading_engine(text: &str) -> Engine {
    Engine::builder().memory_limit(LIMIT).loader(ConstantLoader(text.into())).build()
}

#[test]
fn every_compilation_entry_point_enforces_the_limit() {
    let text = "x = [1, y + 2];".repeat(MEGABYTE / 15);
    let create_source = || Source::new("large.js", &text);
    let mut engine = create_loading_engine(&text);
    engine.set_global("text", &text).unwrap();
    assert_exceeds_limit("eval", || engine.eval::<()>(&text));
    assert_exceeds_limit("compile", || engine.compile(create_source()));
    assert_exceeds_limit("compile_as", || engine.compile_as(create_source(), None));
    assert_exceeds_limit("eval_module", || engine.eval_module::<()>(create_source()));
    assert_exceeds_limit("import", || engine.eval_module::<()>(Source::new("a.mjs", "import 'large'")));
    assert_exceeds_limit("import()", || run_loop(&mut engine, "await import('large').catch(() => {})"));
    assert_exceeds_limit("Function", || engine.eval::<()>("Function(text)"));
    // With a time limit, another thread compiles.
    engine.set_time_limit(Some(Duration::from_secs(600)));
    assert_exceeds_limit("compiler thread", || engine.compile(create_source()));
    assert_eq!(engine.eval::<i32>("6 * 7").unwrap(), 42);
}

#[test]
fn compiled_code_counts_while_it_is_referenced() {
    let text = format!("export default () => '{}'", "a".repeat(MEGABYTE / 2));
    let mut engine = create_loading_engine(&text);
    assert_exceeds_limit("modules", || run_loop(&mut engine, "await import('m' + i)"));
    let mut engine = create_loading_engine("");
    let function = format!("() => '{}'", "a".repeat(MEGABYTE / 2));
    assert_fits_limit("garbage", || (0..100).try_for_each(|_| engine.eval::<()>(&function)));
    assert_exceeds_limit("live", || (0..100).map(|_| engine.eval(&function)).collect::<Result<Vec<Value>>>());
}

const ORDINARY_CODE: &str = "
/** Returns the sum of `item.price * item.count` over `items`, as in `total([{ price: 1 }], {})`. */
function total(items, options) {
    var sum = 0, message = 'expected [{ price, count }, ...]';
    if (!Array.isArray(items)) throw new TypeError(message);
    for (let index = 0; index < items.length; index++) {
        sum += items[index].price * (items[index].count || 1);
    }
    return options.round ? Math.round(sum) : sum;
}";

#[test]
fn sources_that_fit_are_compiled() {
    for (label, text) in [
        ("ordinary code", ORDINARY_CODE.repeat(MEGABYTE / 2 / ORDINARY_CODE.len())),
        ("comment", format!("/*{}*/", "(;)".repeat(MEGABYTE))),
        ("string", format!("var data = '{}'", "[{}],".repeat(MEGABYTE / 4))),
    ] {
        let mut engine = create_loading_engine("");
        assert_fits_limit(label, || engine.eval::<()>(&text));
    }
}

/// Source text whose compilation would exceed `MAX_PEAK_BYTES` is rejected before it allocates that much.
#[test]
fn the_compiler_estimate_covers_the_real_peak() {
    let statements = include_str!("limits/statements.txt").lines().skip(1).chain([ORDINARY_CODE]);
    let mut failures = Vec::new();
    for statement in statements {
        let create_source = |count: usize| {
            let text = String::from_iter((0..count).map(|it| statement.replace('§', &it.to_string())));
            Source::new("a.js", text)
        };
        let (sample, mut engine) = (create_source(1000), create_loading_engine(""));
        let bytes_per_statement = measure_peak(|| engine.compile(sample).expect(statement)).1 / 1000;
        let source = create_source(MAX_PEAK_BYTES / bytes_per_statement);
        let (result, peak_bytes) = measure_peak(|| engine.compile(source).map(drop));
        if !matches!(result, Err(Error::MemoryLimit(_))) || peak_bytes > MAX_PEAK_BYTES {
            failures.push((statement, bytes_per_statement, peak_bytes));
        }
    }
    assert_eq!(failures, []);
}
