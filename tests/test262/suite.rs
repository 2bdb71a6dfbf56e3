//! The suite's files, and which of its tests are in scope.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use unsugar::{ModuleLoader, Source};
use walkdir::WalkDir;

use crate::case::TestCase;

/// Omits the Intl tests, the harness tests and the staging directory.
const TEST_DIRECTORIES: [&str; 3] = ["annexB", "built-ins", "language"];
const EXCLUDED_FEATURES: [&str; 3] = ["Temporal", "tail-call-optimization", "IsHTMLDDA"];

#[derive(Clone)]
pub struct Suite {
    directory: PathBuf,
    proposals: Vec<String>,
}

impl Suite {
    pub fn open(directory: PathBuf) -> Result<Self> {
        let features =
            read_text(&directory.join("features.txt")).context("TEST262_DIR is not a copy of test262")?;
        let proposed = features.lines().take_while(|line| !line.starts_with("## Standard"));
        let names = proposed.filter_map(|line| line.split('#').next()?.split_whitespace().next());
        Ok(Self { proposals: names.map(Into::into).collect(), directory })
    }

    /// The test paths that contain one of `filters`, sorted and relative to `test/`.
    pub fn list_paths(&self, filters: &[String]) -> Result<Vec<String>> {
        let root = self.directory.join("test");
        let mut paths = Vec::new();
        for entry in TEST_DIRECTORIES.iter().flat_map(|name| WalkDir::new(root.join(name))) {
            let path = entry?.path().strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            let matches_filter = filters.is_empty() || filters.iter().any(|it| path.contains(it));
            if matches_filter && path.ends_with(".js") && !path.contains("_FIXTURE") {
                paths.push(path);
            }
        }
        paths.sort();
        Ok(paths)
    }

    pub fn load_case(&self, path: &str) -> Result<TestCase> {
        Ok(TestCase::new(path, self.read_file("test", path)?))
    }

    pub fn read_file(&self, directory: &str, path: &str) -> Result<String> {
        read_text(&self.directory.join(directory).join(path))
    }

    pub fn is_in_scope(&self, case: &TestCase) -> bool {
        let is_excluded = |feature: &String| {
            feature.starts_with("Intl")
                || EXCLUDED_FEATURES.contains(&&**feature)
                || self.proposals.contains(feature)
        };
        // There is one agent, and it may block.
        let needs_other_agents = case.text.contains("$262.agent") || case.has_flag("CanBlockIsFalse");
        !needs_other_agents && !case.features.iter().any(is_excluded)
    }
}

/// Tests import only files in their own directory. A module's address is its path below `test/`.
impl ModuleLoader for Suite {
    fn resolve(&mut self, specifier: &str, referrer: Option<&str>) -> Result<String, String> {
        let directory = referrer.and_then(|it| it.rsplit_once('/')).map_or("", |it| it.0);
        Ok(format!("{directory}/{}", specifier.strip_prefix("./").ok_or("the specifier must start with ./")?))
    }

    fn load(&mut self, address: &str) -> Result<Source, String> {
        self.read_file("test", address)
            .map(|text| Source::new(address, text))
            .map_err(|error| format!("{error:#}"))
    }
}

fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
