//! Renders an error with its name, its position and its source line.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use swc_common::Span;
use unsugar_syntax::{Source, is_line_terminator};

/// The maximum number of characters shown on each side of the error's start.
const MAX_CONTEXT_CHARS: usize = 60;

/// A syntax error, a refusal or an uncaught exception.
#[derive(Clone, Copy, Debug)]
pub struct Diagnostic<'a> {
    /// Such as `SyntaxError`.
    pub name: &'a str,
    pub message: &'a str,
    pub source: &'a Source,
    pub span: Span,
}

impl Diagnostic<'_> {
    /// Returns a multi-line report without a final line break. `colored` adds ANSI escape codes.
    pub fn render(&self, colored: bool) -> String {
        let (file, position) = (self.source.name(), self.source.position(self.span.lo));
        let (line, underlined_range) = self.extract_excerpt();
        let excerpt_column = line[..underlined_range.start].chars().count() + 1;
        let snippet = Snippet::source(line)
            .path(file)
            .line_start(position.line as usize)
            .annotation(AnnotationKind::Primary.span(underlined_range));
        let report = Level::ERROR.with_name(self.name).primary_title(self.message).element(snippet);
        let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
        // The renderer's column is relative to the excerpt, and counts characters rather than UTF-16 code
        // units.
        let format_location = |column: usize| format!("{file}:{}:{column}", position.line);
        renderer.render(&[report]).replacen(
            &format_location(excerpt_column),
            &format_location(position.column as usize),
            1,
        )
    }

    /// Returns an excerpt of the error's first line, and the byte range in it to underline.
    fn extract_excerpt(&self) -> (String, Range<usize>) {
        let (before, after) = self.source.text().split_at(self.source.offset(self.span.lo));
        let before = before.rsplit(is_line_terminator).next().unwrap_or_default();
        let after = after.split(is_line_terminator).next().unwrap_or_default();
        let mut line = match before.char_indices().nth_back(MAX_CONTEXT_CHARS) {
            Some((offset, _)) => format!("...{}", &before[offset..]),
            None => before.to_owned(),
        };
        let visible_suffix =
            after.char_indices().nth(MAX_CONTEXT_CHARS).map_or(after, |(offset, _)| &after[..offset]);
        let underlined_range =
            line.len()..line.len() + self.source.slice(self.span).len().min(visible_suffix.len());
        line.push_str(visible_suffix);
        if visible_suffix.len() < after.len() {
            line.push_str("...");
        }
        (line, underlined_range)
    }
}
