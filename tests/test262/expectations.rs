//! The list of expected failures: on each line a test's path, a colon and the reason.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};

use crate::TestResult;

const EXPECTATIONS_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/test262/expected-failures.txt");

pub struct Expectations(BTreeMap<String, String>);

impl Expectations {
    pub fn read() -> Result<Self> {
        let text = fs::read_to_string(EXPECTATIONS_PATH)
            .with_context(|| format!("cannot read {EXPECTATIONS_PATH}"))?;
        let entries = text.lines().map(|line| {
            let (path, reason) = line
                .split_once(": ")
                .with_context(|| format!("{EXPECTATIONS_PATH} gives no reason for {line}"))?;
            Ok((path.into(), reason.into()))
        });
        entries.collect::<Result<_>>().map(Self)
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    /// Updates the entry for `path`, and returns whether the list changed. A new failure's reason is its
    /// message.
    pub fn record_result(&mut self, path: &str, test_result: &TestResult) -> bool {
        match test_result {
            TestResult::Failed(message) => {
                !self.contains(path) && self.0.insert(path.into(), message.clone()).is_none()
            }
            TestResult::Passed | TestResult::OutOfScope => self.0.remove(path).is_some(),
        }
    }

    pub fn write(&self) -> Result<()> {
        let text: String = self.0.iter().map(|(path, reason)| format!("{path}: {reason}\n")).collect();
        fs::write(EXPECTATIONS_PATH, text).with_context(|| format!("cannot write {EXPECTATIONS_PATH}"))
    }
}
