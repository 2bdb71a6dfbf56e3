//! The error for an invalid program.

use std::fmt;

use swc_common::Span;

/// The message and the location of an error in source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
}

impl SyntaxError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span }
    }

    /// The error for a compilation that was interrupted.
    pub fn stopped() -> Self {
        Self::new(Span::default(), "Compilation was interrupted")
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}
