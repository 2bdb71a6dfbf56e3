//! A sandboxed evaluator: runs each argument as someone else's script, and prints its result as JSON.
//!
//! `cargo run --example sandbox -- 'input.items.length * 2' 'for (;;);'`

use std::time::Duration;

use serde_json::{Value, json};
use unsugar::{Engine, Error};

const SAMPLES: [&str; 6] = [
    "input.items.map(it => it.price * it.count).reduce((a, b) => a + b)",
    "new Promise(done => setTimeout(done, 10, { waited: true }))",
    "input.customer.name",
    "import('./secrets.js')",
    "/(a*)*b/.test('a'.repeat(99))",
    "for (const all = [];;) all.push('a'.repeat(1e5))",
];

fn main() {
    let input = json!({ "items": [{ "price": 2.5, "count": 4 }, { "price": 1, "count": 3 }] });
    let arguments = Vec::from_iter(std::env::args().skip(1));
    for code in if arguments.is_empty() { SAMPLES.map(String::from).into() } else { arguments } {
        println!("> {code}");
        match evaluate(&code, &input) {
            Ok(result) => println!("{result}"),
            Err(error @ (Error::TimeLimit(_) | Error::MemoryLimit(_))) => println!("stopped: {error}"),
            Err(error) => {
                println!("failed: {error}");
                error
                    .exception()
                    .iter()
                    .flat_map(|it| &it.traceback)
                    .for_each(|frame| println!("    at {frame}"));
            }
        }
    }
}

/// Each script gets an engine of its own, so none can leave anything for the next.
fn evaluate(code: &str, input: &Value) -> unsugar::Result<Value> {
    let mut engine = Engine::builder().time_limit(Duration::from_millis(200)).memory_limit(16 << 20).build();
    engine.set_global("input", input)?;
    let result = engine.eval(code)?;
    engine.resolve(&result)
}
