//! Runs one test in each of its modes, as the suite's INTERPRETING.md specifies.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use unsugar::{Engine, Error, Kind, Program, Source, compile};

use crate::case::{Mode, TestCase};
use crate::suite::Suite;
use crate::watchdog::Watchdog;

/// Returns a one-line failure message if `case` fails in any mode.
pub fn run_case(suite: &Suite, case: &TestCase, stress: bool, watchdog: &Watchdog) -> Result<(), String> {
    case.get_modes().iter().try_for_each(|&mode| {
        let prefix = if mode == Mode::Strict { "\"use strict\";\n" } else { "" };
        let kind = if mode == Mode::Module { Kind::Module } else { Kind::Script };
        let result = match compile(Source::new(&case.path, format!("{prefix}{}", case.text)), Some(kind)) {
            Ok(program) => run_program(suite, case, &program, stress, watchdog),
            Err(error) => check_error(case, "parse", &error),
        };
        let label = if mode == Mode::Strict { "(strict) " } else { "" };
        result.map_err(|message| format!("{label}{}", format_single_line(&message)))
    })
}

fn run_program(
    suite: &Suite,
    case: &TestCase,
    program: &Program,
    stress: bool,
    watchdog: &Watchdog,
) -> Result<(), String> {
    let output_text = Rc::new(RefCell::new(String::new()));
    let sink = output_text.clone();
    let output = move |_, text: &str| {
        sink.borrow_mut().push_str(text);
        Ok(())
    };
    let mut engine = Engine::builder().output(output).loader(suite.clone()).stress_collector(stress).build();
    engine.expose_test262();
    watchdog.register_engine(engine.interrupt_handle());
    let prepared = case.list_harness_files().try_for_each(|name| {
        engine.run(&compile_harness_file(suite, name)?).map_err(|error| format!("in {name}: {error}"))
    });
    let test_result = prepared.map(|()| engine.run(program).and_then(|()| engine.run_event_loop()));

    match (test_result?, &case.negative) {
        (Err(error @ (Error::Syntax(_) | Error::Import(_))), _) => check_error(case, "resolution", &error),
        (Err(error), _) => check_error(case, "runtime", &error),
        (Ok(()), Some(it)) => Err(format!("no {} in the {} phase", it.class, it.phase)),
        (Ok(()), None) if case.has_flag("async") => check_async_output(&output_text.borrow()),
        (Ok(()), None) => Ok(()),
    }
}

fn compile_harness_file(suite: &Suite, name: &str) -> Result<Program, String> {
    thread_local! {
        static COMPILED: RefCell<HashMap<String, Result<Program, String>>> = RefCell::default();
    }
    let compile_file = || {
        let text = suite.read_file("harness", name).map_err(|error| format!("{error:#}"))?;
        compile(Source::new(name, text), Some(Kind::Script)).map_err(|error| error.to_string())
    };
    COMPILED.with_borrow_mut(|files| files.entry(name.into()).or_insert_with(compile_file).clone())
}

fn check_error(case: &TestCase, phase: &str, error: &Error) -> Result<(), String> {
    let (class, frames) = match error {
        Error::Interrupted => return Err("TIMEOUT".into()),
        Error::Syntax(_) => (Some("SyntaxError"), &[][..]),
        Error::Uncaught(exception) => (exception.class.as_deref(), &exception.traceback[..]),
        _ => (None, &[][..]),
    };
    let in_test = frames.iter().find(|frame| frame.source.name() == case.path);
    let line = in_test.map(|frame| format!("line {}: ", frame.position.line)).unwrap_or_default();
    match &case.negative {
        Some(it) if it.phase == phase && class == Some(&it.class) => Ok(()),
        Some(it) => {
            Err(format!("no {} in the {} phase, but in the {phase} phase {error}", it.class, it.phase))
        }
        None => Err(format!("{line}{error}")),
    }
}

fn check_async_output(output_text: &str) -> Result<(), String> {
    match output_text.split_once("Test262:AsyncTestFailure:") {
        Some((_, reason)) => Err(reason.into()),
        None if output_text.lines().any(|line| line == "Test262:AsyncTestComplete") => Ok(()),
        None => Err("$DONE was never called".into()),
    }
}

pub fn format_single_line(message: &str) -> String {
    let words: Vec<_> =
        message.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty()).collect();
    words.join(" ").chars().take(300).collect()
}
