//! The errors of compiling a pattern and of searching with it.

use std::fmt;

use super::SyntaxError;

/// Why a pattern was not compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompileError {
    /// The pattern is invalid, or exceeds a fixed limit.
    Syntax(SyntaxError),
    Interrupted,
    /// The caller's `reserve_bytes` returned `false`.
    OutOfMemory,
}

impl From<SyntaxError> for CompileError {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error)
    }
}

/// Why a search ended without a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchError {
    Interrupted,
    BacktrackLimit,
    InputTooLong,
}

impl fmt::Display for SearchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Interrupted => "Regular expression interrupted",
            Self::BacktrackLimit => "Regular expression needs too much memory to backtrack",
            Self::InputTooLong => "String too long for a regular expression",
        })
    }
}

impl std::error::Error for SearchError {}
