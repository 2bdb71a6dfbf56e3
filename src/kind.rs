//! The kinds of program, and their detection from a file extension or from syntax.

use std::path::Path;

use unsugar_syntax::{EvalContext, Goal, Source, SyntaxError};

/// How a source text is parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum), value(rename_all = "lower"))]
pub enum Kind {
    /// A classic script
    Script,
    /// An ECMAScript module
    Module,
    /// A CommonJS module, which may `return` at the top
    CommonJs,
    /// The text of an `eval`, whose completion value is kept
    Eval,
}

impl Kind {
    /// Returns the kind for a `.mjs` or `.cjs` path, and `None` for any other extension.
    pub fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "mjs" => Some(Self::Module),
            "cjs" => Some(Self::CommonJs),
            _ => None,
        }
    }

    /// Calls `parse` with [`Self::Script`] and, if that fails and `source` may have module syntax, with
    /// [`Self::Module`].
    ///
    /// If both fail, returns the module error if the script error is at `import` or `export` or comes
    /// earlier.
    pub fn detect<T>(
        source: &Source,
        mut parse: impl FnMut(Self) -> Result<T, SyntaxError>,
    ) -> Result<T, SyntaxError> {
        parse(Self::Script).or_else(|script_error| {
            if !["import", "export", "await"].iter().any(|word| source.text().contains(word)) {
                return Err(script_error);
            }
            parse(Self::Module).map_err(|module_error| {
                let rest = &source.text()[source.offset(script_error.span.lo)..];
                let is_at_module_syntax = rest.starts_with("import") || rest.starts_with("export");
                if is_at_module_syntax || module_error.span.lo > script_error.span.lo {
                    module_error
                } else {
                    script_error
                }
            })
        })
    }

    pub fn goal(self) -> Goal {
        match self {
            Self::Script => Goal::Script,
            Self::Module => Goal::Module,
            Self::CommonJs => Goal::CommonJs,
            Self::Eval => Goal::Eval(EvalContext::default()),
        }
    }
}
