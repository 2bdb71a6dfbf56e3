//! Any built-in survives any receiver and arguments, even ones that change their neighbours when they are read.
//!
//! Each few bytes of the input pick one call. `UNSUGAR_SHOW=1` prints the program.
#![no_main]

use std::sync::LazyLock;

use unsugar::{Engine, Error, Source};
use unsugar_fuzz::{assert_usable, create_limited_engine};

/// An expression for each function, getter and setter that can be reached from the global object or a sample.
const LIST_FUNCTIONS: &str = "
    const found = [], seen = new Set, samples = ['[].keys()', '[].keys().map(Object)', 'new Map().keys()',
        'new Set().keys()', '``.matchAll()', '(function* () {})()', '(async function* () {})()', 'setTimeout(Object)'];
    for (const pending = ['globalThis', ...samples]; pending.length;) {
        const path = pending.shift(), value = (0, eval)(path);
        if (Object(value) !== value || seen.has(value)) continue;
        seen.add(value);
        if (typeof value === 'function') found.push(path);
        for (const key of Reflect.ownKeys(value)) {
            const name = typeof key === 'symbol' ? key.description : JSON.stringify(key);
            const parts = Object.keys(Reflect.getOwnPropertyDescriptor(value, key));
            pending.push(...parts.map(part => `Reflect.getOwnPropertyDescriptor(${path}, ${name}).${part}`));
        }
        pending.push(`Reflect.getPrototypeOf(${path})`);
    }
    found";

static FUNCTIONS: LazyLock<Vec<String>> = LazyLock::new(|| Engine::new().eval(LIST_FUNCTIONS).unwrap());
static VALUES: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("../values.txt").lines().filter(|it| !it.starts_with("//")).collect());

const VARIABLES: [&str; 4] = ["a", "b", "c", "d"];
const MAX_DEPTH: usize = 3;

struct Writer<'a>(std::slice::Iter<'a, u8>);

impl Writer<'_> {
    fn take_byte(&mut self) -> usize {
        self.0.next().map_or(0, |&it| it.into())
    }

    fn generate_call(&mut self, depth: usize) -> String {
        let function = &FUNCTIONS[(self.take_byte() << 8 | self.take_byte()) % FUNCTIONS.len()];
        let (form, this) = (self.take_byte(), self.generate_value(depth));
        let arguments = Vec::from_iter((0..form % 4).map(|_| self.generate_value(depth))).join(", ");
        match form / 4 % 4 {
            0 => format!("new ({function})({arguments})"),
            1 => format!("({this})[({function}).name]({arguments})"),
            _ => format!("({function}).call({this}, {arguments})"),
        }
    }

    fn generate_value(&mut self, depth: usize) -> String {
        match self.take_byte() {
            choice if choice < 64 || depth == MAX_DEPTH => VARIABLES[choice % VARIABLES.len()].into(),
            64..72 => self.generate_call(depth + 1),
            choice => {
                let mut parts = VALUES[(choice - 72) % VALUES.len()].split('@');
                let first = parts.next().unwrap_or_default().to_owned();
                format!("({})", parts.fold(first, |text, part| text + &self.generate_value(depth + 1) + part))
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut writer = Writer(bytes.iter());
    let mut engine = create_limited_engine(writer.take_byte() % 2 == 0);
    let mut code = String::from(
        "var a = [1, 2, 3], b = new Uint8Array(new ArrayBuffer(8, { maxByteLength: 16 })), c = {}, d = 'ab';\n",
    );
    while writer.0.len() > 0 {
        let choice = writer.take_byte();
        let value = if choice < 64 { writer.generate_value(0) } else { writer.generate_call(0) };
        code += &format!("try {{ {} = {value} }} catch {{}}\n", VARIABLES[choice % VARIABLES.len()]);
    }
    code += "console.log(a, b, c, d)";
    if std::env::var_os("UNSUGAR_SHOW").is_some() {
        println!("{code}");
    }
    let program = engine.compile(Source::new("fuzz.js", code));
    assert!(!matches!(program, Err(Error::Syntax(_))), "{:?}", program.err());
    _ = program.and_then(|it| engine.run(&it)).and_then(|()| engine.run_event_loop());
    assert_usable(&mut engine);
});
