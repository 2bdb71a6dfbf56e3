//! Differential test: generated programs print the same with inline caches enabled and disabled.
//!
//! `UNSUGAR_PROGRAM_COUNT` sets the number of programs. With `UNSUGAR_PROGRAM_DIRECTORY`, each one is also
//! written to `<seed>.js` in that directory, to be run with `unsugar run --expose-test262`.

mod generator;
mod templates;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::{env, fs};

use rayon::prelude::*;
use unsugar::{Engine, EngineBuilder, Stream};

const DEFAULT_PROGRAM_COUNT: u64 = 500;
/// One program in this many also runs under collector stress.
const STRESS_INTERVAL: u64 = 25;

#[test]
fn generated_programs_print_the_same_without_inline_caches() {
    let program_count = env::var("UNSUGAR_PROGRAM_COUNT").map_or(DEFAULT_PROGRAM_COUNT, |count| {
        count.parse().expect("UNSUGAR_PROGRAM_COUNT must be a non-negative integer")
    });
    let failures: Vec<_> = (0..program_count)
        .into_par_iter()
        .filter_map(|seed| compare_modes(seed).err().map(|message| format!("seed {seed}: {message}")))
        .collect();
    assert!(
        failures.is_empty(),
        "{} of {program_count} programs failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

fn compare_modes(seed: u64) -> Result<(), String> {
    let source = generator::generate_program(seed);
    if let Some(directory) = env::var_os("UNSUGAR_PROGRAM_DIRECTORY") {
        let path = Path::new(&directory).join(format!("{seed}.js"));
        fs::write(&path, &source).map_err(|error| format!("cannot write {path:?}: {error}"))?;
    }
    let expected = run_program(Engine::builder().disable_inline_caches(true), &source)?;
    compare_output(&run_program(Engine::builder(), &source)?, &expected)?;
    if seed.is_multiple_of(STRESS_INTERVAL) {
        compare_output(&run_program(Engine::builder().stress_collector(true), &source)?, &expected)
            .map_err(|message| format!("under collector stress: {message}"))?;
    }
    Ok(())
}

/// Returns the console output of `source`.
fn run_program(builder: EngineBuilder, source: &str) -> Result<String, String> {
    let output = Rc::new(RefCell::new(String::new()));
    let sink = output.clone();
    let builder = builder.output(move |_: Stream, text: &str| {
        sink.borrow_mut().push_str(text);
        Ok(())
    });
    let mut engine = builder.build();
    engine.expose_test262();
    engine.eval::<()>(source).map_err(|error| format!("the program did not complete: {error}"))?;
    Ok(output.take())
}

fn compare_output(actual: &str, expected: &str) -> Result<(), String> {
    if actual == expected {
        return Ok(());
    }
    let line_index = actual.lines().zip(expected.lines()).take_while(|(left, right)| left == right).count();
    let [actual, expected] =
        [actual, expected].map(|output| output.lines().nth(line_index).unwrap_or("<end of output>"));
    Err(format!(
        "output line {} differs\n   with caches: {actual}\nwithout caches: {expected}",
        line_index + 1
    ))
}
