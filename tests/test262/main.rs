//! Runs test262, from the directory that `TEST262_DIR` names, against the list of expected failures.
//!
//!     TEST262_DIR=~/test262 cargo test --test test262 -- built-ins/Array/ language/statements/for
//!
//! `--help` lists the options. See also docs/conformance.md.

mod case;
mod execute;
mod expectations;
mod suite;
mod watchdog;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;
use rayon::prelude::*;

use expectations::Expectations;
use suite::Suite;
use watchdog::Watchdog;

// AddressSanitizer checks only the memory of the system allocator.
#[cfg(not(address_sanitizer))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs test262 from the directory that TEST262_DIR names
#[derive(Parser)]
struct Options {
    /// Run only the tests whose path contains one of these
    filters: Vec<String>,

    /// Run only every Nth test
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    sample: u16,

    /// Collect garbage at every opportunity, as UNSUGAR_GC_STRESS=1 does
    #[arg(long)]
    stress: bool,

    /// Rewrite the list of expected failures to match this run, keeping the reasons that it has
    #[arg(long)]
    update: bool,

    /// Print the expected failures too
    #[arg(long)]
    verbose: bool,

    /// Count every test as in scope
    #[arg(long, conflicts_with = "update")]
    ignore_scope: bool,

    /// The timeout for one test
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
}

enum TestResult {
    Passed,
    Failed(String),
    OutOfScope,
}

fn main() -> Result<ExitCode> {
    let Some(directory) = std::env::var_os("TEST262_DIR").map(PathBuf::from) else {
        println!("test262 is skipped: set TEST262_DIR to a copy of https://github.com/tc39/test262");
        return Ok(ExitCode::SUCCESS);
    };
    let options = Options::parse();
    let stress = options.stress || std::env::var_os("UNSUGAR_GC_STRESS").is_some_and(|it| it == "1");
    let suite = Suite::open(directory)?;
    let mut expectations = Expectations::read()?;
    let paths: Vec<String> =
        suite.list_paths(&options.filters)?.into_iter().step_by(options.sample.into()).collect();
    ensure!(!paths.is_empty(), "no test's path contains any of {:?}", options.filters);

    let watchdog = Watchdog::spawn_thread(Duration::from_secs(options.timeout));
    let run = |path: &String| {
        let case = suite.load_case(path)?;
        if !options.ignore_scope && !suite.is_in_scope(&case) {
            return Ok(TestResult::OutOfScope);
        }
        let result = watchdog.run_guarded(path, || execute::run_case(&suite, &case, stress, watchdog));
        match (&result, expectations.contains(path)) {
            (Err(message), false) => println!("FAIL {path}: {message}"),
            (Err(message), true) if options.verbose => println!("KNOWN {path}: {message}"),
            (Ok(()), true) => println!("PASS {path}: it is listed as an expected failure"),
            _ => {}
        }
        Ok(result.map_or_else(TestResult::Failed, |()| TestResult::Passed))
    };
    let results: Vec<TestResult> = paths.par_iter().with_max_len(16).map(run).collect::<Result<_>>()?;

    print_totals(&results);
    let mismatch_count =
        paths.iter().zip(&results).filter(|(path, it)| expectations.record_result(path, it)).count();
    if options.update {
        expectations.write()?;
        println!("{mismatch_count} changes to the expected failures");
    } else if mismatch_count > 0 {
        println!("{mismatch_count} results differ from the expected failures; --update accepts them");
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_totals(results: &[TestResult]) {
    let passed = results.iter().filter(|it| matches!(it, TestResult::Passed)).count();
    let in_scope = results.iter().filter(|it| !matches!(it, TestResult::OutOfScope)).count();
    for (label, total) in [("in scope", in_scope), ("all tests", results.len())] {
        // Rounded down, so that only a full score reads 100%.
        let percent = (passed * 10_000 / total.max(1)) as f64 / 100.0;
        println!("{label}: {passed} of {total} pass ({percent:.2}%)");
    }
}
