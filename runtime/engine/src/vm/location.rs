//! Source locations that are reported to the host.

use std::fmt;

use swc_common::{BytePos, Span};
use unsugar_syntax::{Position, Source, SyntaxError};

/// An error at `span` in `source`, detected before the code ran.
#[derive(Clone, Debug)]
pub struct SourceError {
    pub message: String,
    pub source: Source,
    pub span: Span,
}

impl SourceError {
    pub fn new(error: SyntaxError, source: &Source) -> Self {
        Self { message: error.message, source: source.clone(), span: error.span }
    }
}

/// One line of a traceback.
#[derive(Clone, Debug)]
pub struct Frame {
    pub function: String,
    pub source: Source,
    /// The byte offset in `source`.
    pub offset: usize,
    pub position: Position,
}

impl Frame {
    pub fn span(&self) -> Span {
        let start = Source::START + BytePos(self.offset as u32);
        Span::new(start, start)
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.source.position(self.span.lo);
        write!(f, "{} ({}:{line}:{column})", self.message, self.source.name())
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.position;
        write!(f, "{} ({}:{line}:{column})", self.function, self.source.name())
    }
}
