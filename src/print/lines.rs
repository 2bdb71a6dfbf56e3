//! Exposes the source's line breaks to the code generator, so that short lists stay on one line.

use swc_common::source_map::FileLinesResult;
use swc_common::sync::Lrc;
use swc_common::{BytePos, FileName, Loc, SourceMap, SourceMapper, Span, SpanSnippetError};
use swc_ecma_ast::SourceMapperExt;
use unsugar_syntax::Source;

use crate::lower::FIRST_ANCHOR;

pub(super) struct SourceLines<'a> {
    source: &'a Source,
    /// Implements the [`SourceMapper`] methods that the generator's signature requires but printing does not
    /// use.
    empty: SourceMap,
}

impl<'a> SourceLines<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, empty: SourceMap::default() }
    }
}

/// Whether no line ends between two positions, in either order.
pub(super) fn are_on_same_line(source: &Source, one: BytePos, other: BytePos) -> bool {
    !source.slice(Span::new(one, other)).contains(['\n', '\r'])
}

pub(super) fn follows_empty_line(source: &Source, position: BytePos) -> bool {
    starts_with_empty_line(source.text().as_bytes()[..source.offset(position)].iter().rev())
}

pub(super) fn precedes_empty_line(source: &Source, position: BytePos) -> bool {
    starts_with_empty_line(source.text().as_bytes()[source.offset(position)..].iter())
}

fn starts_with_empty_line<'a>(bytes: impl Iterator<Item = &'a u8>) -> bool {
    bytes.take_while(|it| it.is_ascii_whitespace()).filter(|&&it| it == b'\n').nth(1).is_some()
}

/// Whether an empty line may be appended to `output`, which ends at the start of a line.
pub(super) fn accepts_empty_line(output: &str) -> bool {
    !output.is_empty() && !["{\n", "[\n", "(\n", "\n\n"].iter().any(|it| output.ends_with(it))
}

impl SourceMapperExt for SourceLines<'_> {
    fn get_code_map(&self) -> &dyn SourceMapper {
        self
    }

    fn is_on_same_line(&self, one: BytePos, other: BytePos) -> bool {
        let is_generated = |position: BytePos| position.is_dummy() || position >= FIRST_ANCHOR;
        is_generated(one) || is_generated(other) || are_on_same_line(self.source, one, other)
    }
}

macro_rules! delegate {
    ($($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        $(fn $method(&self, $($argument: $type),*) -> $result {
            SourceMapper::$method(&self.empty, $($argument),*)
        })*
    };
}

impl SourceMapper for SourceLines<'_> {
    delegate! {
        lookup_char_pos(position: BytePos) -> Loc;
        span_to_lines(span: Span) -> FileLinesResult;
        span_to_string(span: Span) -> String;
        span_to_filename(span: Span) -> Lrc<FileName>;
        merge_spans(left: Span, right: Span) -> Option<Span>;
        call_span_if_macro(span: Span) -> Span;
        doctest_offset_line(line: usize) -> usize;
        span_to_snippet(span: Span) -> Result<String, Box<SpanSnippetError>>;
    }
}
