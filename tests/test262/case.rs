//! One test file and its front matter.

pub struct TestCase {
    pub path: String,
    pub text: String,
    pub features: Vec<String>,
    pub negative: Option<Negative>,
    flags: Vec<String>,
    includes: Vec<String>,
}

/// The error that a test must end with.
pub struct Negative {
    /// `parse`, `resolution` or `runtime`.
    pub phase: String,
    pub class: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Sloppy,
    Strict,
    Module,
}

impl TestCase {
    pub fn new(path: &str, text: String) -> Self {
        let front_matter =
            text.split_once("/*---").and_then(|it| it.1.split_once("---*/")).map_or("", |it| it.0);
        let negative = parse_field(front_matter, "negative");
        let part = |name| negative.iter().skip_while(|it| *it != name).nth(1).cloned();
        Self {
            path: path.into(),
            features: parse_field(front_matter, "features"),
            negative: part("phase:").zip(part("type:")).map(|(phase, class)| Negative { phase, class }),
            flags: parse_field(front_matter, "flags"),
            includes: parse_field(front_matter, "includes"),
            text,
        }
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|it| it == flag)
    }

    pub fn get_modes(&self) -> &'static [Mode] {
        if self.has_flag("module") {
            &[Mode::Module]
        } else if self.has_flag("onlyStrict") {
            &[Mode::Strict]
        } else if self.has_flag("noStrict") || self.has_flag("raw") {
            &[Mode::Sloppy]
        } else {
            &[Mode::Sloppy, Mode::Strict]
        }
    }

    /// The files of `harness/` to run first.
    pub fn list_harness_files(&self) -> impl Iterator<Item = &str> {
        let default_files = ["assert.js", "sta.js"].into_iter().filter(|_| !self.has_flag("raw"));
        let async_file = self.has_flag("async").then_some("doneprintHandle.js");
        default_files.chain(async_file).chain(self.includes.iter().map(String::as_str))
    }
}

/// The words of a top-level YAML field, whether it is a list in either style or a mapping.
fn parse_field(front_matter: &str, name: &str) -> Vec<String> {
    let lines = front_matter.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let indent = |line: &str| line.len() - line.trim_start().len();
    let margin = lines.clone().map(indent).min().unwrap_or(0);
    let mut lines = lines.map(|line| &line[margin..]);
    let first = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    let rest = lines.take_while(|line| line.starts_with([' ', '-']));
    let uncommented = first.into_iter().chain(rest).filter_map(|line| line.split('#').next());
    let words = uncommented.flat_map(|line| line.split([' ', ',', '[', ']']));
    words.filter(|word| !matches!(*word, "" | "-")).map(Into::into).collect()
}
