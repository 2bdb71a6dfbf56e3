//! Runs each test program that has a `.out` file, and compares its output with that file.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rayon::prelude::*;
use unsugar::{Engine, Kind, Source, Stream, TranspileOptions, compile, transpile};

#[derive(Clone, Copy, PartialEq)]
enum RunMode {
    Plain,
    GcStress,
    Transpiled,
    ToVar,
}

macro_rules! define_directory_tests {
    ($($test:ident: $directory:literal $mode:ident;)+) => {$(
        #[test]
        fn $test() {
            check_directory($directory, RunMode::$mode);
        }
    )+};
}

define_directory_tests! {
    articles: "articles" Plain;
    articles_under_stress: "articles" GcStress;
    articles_after_transpiling: "articles" Transpiled;
    cases: "cases" Plain;
    cases_under_stress: "cases" GcStress;
    programs: "programs" Plain;
    programs_under_stress: "programs" GcStress;
    to_var_traps: "to-var" Plain;
    to_var_traps_after_to_var: "to-var" ToVar;
}

/// `UNSUGAR_PROGRAMS` narrows the run to the files whose names contain it.
fn check_directory(directory: &str, mode: RunMode) {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(directory);
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let mut scripts: Vec<PathBuf> =
        entries.filter(|it| it.extension().is_some_and(|it| it == "js")).collect();
    assert!(!scripts.is_empty());
    let filter = std::env::var("UNSUGAR_PROGRAMS").unwrap_or_default();
    scripts.retain(|it| it.file_name().unwrap().to_string_lossy().contains(&filter));
    scripts.sort();
    let failures: Vec<String> = scripts
        .par_iter()
        .filter_map(|script| Some(format!("{}: {}", script.display(), check_script(script, mode).err()?)))
        .collect();
    assert!(failures.is_empty(), "{} of {} failed:\n{}", failures.len(), scripts.len(), failures.join("\n"));
}

fn check_script(script: &Path, mode: RunMode) -> Result<(), Box<dyn std::error::Error>> {
    let name = script.file_name().unwrap().to_string_lossy();
    let mut source = Source::new(&*name, fs::read_to_string(script)?);
    if let RunMode::Transpiled | RunMode::ToVar = mode {
        let options = TranspileOptions {
            kind: Some(Kind::Script),
            to_var: mode == RunMode::ToVar,
            ..Default::default()
        };
        source = Source::new(name, transpile(&source, &options)?.code);
    }
    let (output, expected) =
        (run_script(source, mode == RunMode::GcStress)?, fs::read_to_string(script.with_extension("out"))?);
    if output == expected {
        return Ok(());
    }
    let matching_line_count = output.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
    let [output, expected] =
        [&output, &expected].map(|text| text.lines().nth(matching_line_count).unwrap_or("<end of output>"));
    Err(format!("line {}\n    actual: {output}\n  expected: {expected}", matching_line_count + 1).into())
}

/// Runs `source` and returns its standard output.
fn run_script(source: Source, is_gc_stressed: bool) -> Result<String, unsugar::Error> {
    let output = Rc::new(RefCell::new(String::new()));
    let sink = output.clone();
    // On the real clock, the order of timers would depend on the machine's load.
    let builder = Engine::builder().virtual_clock().stress_collector(is_gc_stressed).output(
        move |stream, text: &str| {
            sink.borrow_mut().extend((stream == Stream::Output).then_some(text));
            Ok(())
        },
    );
    let mut engine = builder.build();
    engine.run(&compile(source, Some(Kind::Script))?)?;
    engine.run_event_loop()?;
    Ok(output.take())
}
