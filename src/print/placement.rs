//! Chooses the offset in the output of each comment: beside the token that it belongs to.

use swc_common::BytePos;
use swc_common::comments::{Comment, CommentKind};
use unsugar_syntax::Source;

use super::alignment::{Edge, Edges, MatchKind, is_word_byte};
use super::comments::{AttachedComment, Attachment, Gap, Gaps, has_line_terminator, is_bundler_hint};
use super::writer::{Line, WriterOutput};

/// A line terminator after one of these words changes the parse (#sec-rules-of-automatic-semicolon-insertion).
const RESTRICTED_WORDS: [&str; 9] =
    ["return", "throw", "yield", "break", "continue", "async", "await", "using", "accessor"];

pub(super) struct Placement<'a> {
    pub offset: usize,
    pub layout: Layout,
    pub comment: &'a Comment,
}

/// Comments at one offset are printed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Layout {
    /// After the token that ends at the offset.
    After,
    /// On a line of its own, above the line that starts at the offset.
    Above,
    /// On a line of its own, which splits the line at the offset.
    Splitting,
    /// Before the token that starts at the offset.
    Before,
}

pub(super) fn place_comments<'a>(
    gaps: &'a Gaps,
    writer_output: &WriterOutput,
    source: &Source,
) -> Vec<Placement<'a>> {
    let placer = Placer {
        source,
        text: &writer_output.printed.text,
        lines: &writer_output.lines,
        edges: &writer_output.edges,
    };
    let comments = gaps.0.iter().flat_map(|gap| gap.comments.iter().map(move |it| (gap, it)));
    let place_comment = |(gap, attached): (_, &'a AttachedComment)| {
        let (offset, layout) = placer.place_comment(gap, attached);
        Placement { offset, layout, comment: &attached.comment }
    };
    comments.map(place_comment).collect()
}

struct Placer<'a> {
    source: &'a Source,
    text: &'a str,
    lines: &'a [Line],
    edges: &'a Edges,
}

impl Placer<'_> {
    fn place_comment(&self, gap: &Gap, attached: &AttachedComment) -> (usize, Layout) {
        let AttachedComment { comment, attachment, .. } = attached;
        let previous_end = find_edges(&self.edges.ends, gap.span.lo).first().map(|it| it.offset);
        let place_after_previous = || previous_end.map(|it| self.place_after(it, gap, attached));
        let place_before_next = || self.place_before(gap.span.hi, attached);
        let placement = match attachment {
            Attachment::Header => {
                let first_line = self.lines.get(usize::from(self.text.starts_with("#!")));
                return (first_line.map_or(self.text.len(), |it| it.start), Layout::Above);
            }
            Attachment::Trailing => {
                place_after_previous().or_else(|| self.place_after_declarator(gap)).or_else(place_before_next)
            }
            Attachment::Leading if gap.span.hi == self.edges.source_end => None,
            Attachment::Leading => place_before_next().or_else(|| match previous_end {
                Some(end) if attached.precedes_line_break && self.text[end..].starts_with('\n') => {
                    Some((end + 1, Layout::Above))
                }
                _ => place_after_previous(),
            }),
        };
        let (offset, layout) = placement.unwrap_or_else(|| self.place_at_nearest_token(gap, attached));
        let breaks_line = layout == Layout::Splitting
            || comment.kind == CommentKind::Line
            || has_line_terminator(&comment.text);
        if breaks_line && layout != Layout::Above && self.forbids_line_break(offset, previous_end, gap) {
            return (self.get_line(offset).start, Layout::Above);
        }
        (offset, layout)
    }

    fn place_after(&self, offset: usize, gap: &Gap, attached: &AttachedComment) -> (usize, Layout) {
        // A generated semicolon stays with its statement.
        let skips_semicolon = attached.comment.kind == CommentKind::Line
            && self.text[offset..].starts_with(";\n")
            && !self.starts_next_token(gap, offset);
        (offset + usize::from(skips_semicolon), Layout::After)
    }

    /// Places a comment that follows the comma of a `var` list whose declarators have become statements.
    fn place_after_declarator(&self, gap: &Gap) -> Option<(usize, Layout)> {
        let comma = gap.span.lo - BytePos(1);
        let end = find_edges(&self.edges.ends, comma).first()?.offset;
        (self.source.text().as_bytes()[self.source.offset(gap.span.lo) - 1] == b','
            && self.text[end..].starts_with(";\n"))
        .then_some((end + 1, Layout::After))
    }

    /// Places `attached` before the source token that starts at `position`, if that token is printed.
    fn place_before(&self, position: BytePos, attached: &AttachedComment) -> Option<(usize, Layout)> {
        let edges = find_edges(&self.edges.starts, position);
        let mut offset = edges.first()?.offset;
        let reported_offsets =
            edges.iter().filter(|it| it.match_kind != MatchKind::Inferred).map(|it| it.offset);
        if is_bundler_hint(&attached.comment) && attached.comment.kind == CommentKind::Block {
            // The call starts at the parenthesis of a rewritten callee.
            let parenthesis = reported_offsets.filter(|&it| self.text[it..].starts_with('(')).min();
            let is_pure = attached.comment.text.contains("PURE");
            return Some((
                parenthesis.filter(|_| is_pure).map_or(offset, |it| it.min(offset)),
                Layout::Before,
            ));
        }
        if !attached.precedes_line_break {
            return Some((offset, Layout::Before));
        }
        // A comment above a statement goes above all the code that replaces it.
        offset = reported_offsets.filter(|&it| it < offset && self.starts_line(it)).min().unwrap_or(offset);
        Some(if self.starts_line(offset) {
            (self.get_line(offset).start, Layout::Above)
        } else {
            (offset, Layout::Splitting)
        })
    }

    /// Places a comment whose adjacent tokens were both removed beside the nearest remaining token.
    fn place_at_nearest_token(&self, gap: &Gap, attached: &AttachedComment) -> (usize, Layout) {
        let Edges { starts, ends, .. } = self.edges;
        let previous = ends[..ends.partition_point(|it| it.position <= gap.span.lo)].last();
        if let Some(previous) = previous.filter(|_| attached.attachment == Attachment::Trailing) {
            return self.place_after(find_edges(ends, previous.position)[0].offset, gap, attached);
        }
        let next = starts.get(starts.partition_point(|it| it.position < gap.span.hi));
        next.filter(|it| it.position < self.edges.source_end)
            .and_then(|it| self.place_before(it.position, attached))
            .unwrap_or((self.text.len(), Layout::Above))
    }

    fn forbids_line_break(&self, offset: usize, previous_end: Option<usize>, gap: &Gap) -> bool {
        let (before, after) =
            (self.text[..offset].trim_end_matches(' '), self.text[offset..].trim_start_matches(' '));
        // The source has a line break between the same two tokens.
        let is_as_in_source =
            previous_end == Some(before.len()) && self.starts_next_token(gap, self.text.len() - after.len());
        if is_as_in_source || before.is_empty() || before.ends_with('\n') || after.starts_with(['\n', ';']) {
            return false;
        }
        let word =
            &before.as_bytes()[before.bytes().rposition(|it| !is_word_byte(it)).map_or(0, |it| it + 1)..];
        let follows_operand = !word.is_empty() || before.ends_with([')', ']']);
        RESTRICTED_WORDS.iter().any(|it| it.as_bytes() == word)
            || after.starts_with("=>")
            || (follows_operand && word != b"else" && (after.starts_with("++") || after.starts_with("--")))
    }

    /// Whether the token after `gap` is printed at `offset`.
    fn starts_next_token(&self, gap: &Gap, offset: usize) -> bool {
        let mut edges = find_edges(&self.edges.starts, gap.span.hi).iter();
        edges.any(|it| it.offset == offset && it.match_kind != MatchKind::SameNode)
    }

    fn get_line(&self, offset: usize) -> &Line {
        &self.lines[self.lines.partition_point(|it| it.start <= offset) - 1]
    }

    fn starts_line(&self, offset: usize) -> bool {
        self.text[self.get_line(offset).start..offset].bytes().all(|it| matches!(it, b' ' | b'\t'))
    }
}

/// The edges at `position`, with the strongest evidence first.
fn find_edges(edges: &[Edge], position: BytePos) -> &[Edge] {
    &edges[edges.partition_point(|it| it.position < position)
        ..edges.partition_point(|it| it.position <= position)]
}
