//! Matches the tokens of the output with those of the source, so that comments can be put beside them.
//!
//! The code generator reports where nodes start and end. The tokens in between, such as operators
//! and keywords, are found by comparing each with the source text after the previous match.

use std::cell::Cell;
use std::ops::Range;

use swc_common::comments::{Comment, Comments};
use swc_common::{BytePos, Span};
use unsugar_syntax::Source;

use super::comments::{Gaps, unused_comment_methods};
use crate::lower::FIRST_ANCHOR;

/// Records the positions at which the code generator requests comments, and returns none.
#[derive(Default)]
pub(super) struct NodeBoundaries {
    /// The first node start since the writer cleared this.
    pub first_start: Cell<Option<BytePos>>,
    pub last_end: Cell<Option<BytePos>>,
}

impl Comments for NodeBoundaries {
    unused_comment_methods!();

    fn take_leading(&self, position: BytePos) -> Option<Vec<Comment>> {
        // In a list, the generator also reports the end of an item before it prints that item.
        self.last_end.set(self.last_end.get().filter(|&end| end <= position));
        self.first_start.set(self.first_start.get().or((position < FIRST_ANCHOR).then_some(position)));
        None
    }

    fn take_trailing(&self, position: BytePos) -> Option<Vec<Comment>> {
        if position < FIRST_ANCHOR {
            self.last_end.set(Some(position));
        }
        None
    }

    fn add_leading(&self, _: BytePos, _: Comment) {}
    fn add_trailing(&self, _: BytePos, _: Comment) {}
}

/// The start or the end of an output token, with the corresponding position in the source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub position: BytePos,
    pub match_kind: MatchKind,
    pub offset: usize,
}

/// How an output token was matched to the source, from the most reliable to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MatchKind {
    /// The generator reported the position, and the source has the same token there.
    SameToken,
    /// The generator reported the position, but the token was renamed or generated.
    SameNode,
    /// The token follows the previous match in the source too.
    Inferred,
}

/// Both lists are sorted, and have no edge inside the text of a template.
#[derive(Default)]
pub(super) struct Edges {
    pub starts: Vec<Edge>,
    pub ends: Vec<Edge>,
    pub source_end: BytePos,
}

/// Whether a comment may precede a token, and follow it. Next to a template's text it may not.
#[derive(Clone, Copy)]
pub(super) struct Sides {
    pub before: bool,
    pub after: bool,
}

pub(super) struct Aligner<'a> {
    source: &'a Source,
    gaps: &'a Gaps,
    edges: Edges,
    /// The end of the last matched token in the source.
    cursor: Option<BytePos>,
    /// The last token, if a comment may follow it: its range in the output and its last byte.
    last_token: Option<(Range<usize>, u8)>,
}

impl<'a> Aligner<'a> {
    pub fn new(source: &'a Source, gaps: &'a Gaps) -> Self {
        Self { source, gaps, edges: Edges::default(), cursor: None, last_token: None }
    }

    pub fn finish(mut self) -> Edges {
        self.edges.source_end = Source::START + BytePos(self.source.text().len() as u32);
        self.edges.starts.sort();
        self.edges.ends.sort();
        self.edges
    }

    /// Records `token`, which starts at `offset` of the output. `reported` is the position that the
    /// generator has reported since the previous token.
    pub fn add_token(&mut self, token: &str, offset: usize, reported: Option<BytePos>, sides: Sides) {
        let end_offset = offset + token.len();
        self.last_token = token.bytes().last().filter(|_| sides.after).map(|it| (offset..end_offset, it));
        if !sides.before && !sides.after {
            self.cursor = None;
            return;
        }
        let is_at = |position: &BytePos| self.is_token_at(token, *position);
        let find_next = |position| {
            let mut next = self.gaps.skip_trivia(self.source, position);
            // The generator omits a trailing comma.
            if matches!(token, ")" | "]" | "}") && self.get_bytes(next).starts_with(b",") {
                next = self.gaps.skip_trivia(self.source, next + BytePos(1));
            }
            Some(next).filter(is_at)
        };
        let matched = reported.filter(is_at).map(|it| (it, MatchKind::SameToken)).or_else(|| {
            let position = self.cursor.and_then(find_next).or_else(|| reported.and_then(find_next));
            position.map(|it| (it, MatchKind::Inferred))
        });
        if let Some(position) =
            reported.filter(|&it| sides.before && matched.is_none_or(|(start, _)| start != it))
        {
            self.add_node_start(position, offset);
        }
        let (end, match_kind) = match (matched, reported) {
            (Some((position, match_kind)), _) => {
                self.edges.starts.extend(sides.before.then_some(Edge { position, match_kind, offset }));
                (position + BytePos(token.len() as u32), match_kind)
            }
            // The end of a block that replaces a statement.
            (None, Some(position)) if token == "}" && self.get_bytes(position).starts_with(b";") => {
                (position + BytePos(1), MatchKind::SameNode)
            }
            // A renamed identifier, or `var` in place of `let`.
            (None, Some(position))
                if token.bytes().all(is_word_byte)
                    && let length @ 1.. =
                        self.get_bytes(position).iter().take_while(|&&it| is_word_byte(it)).count() =>
            {
                if token != "var" && !token.as_bytes().starts_with(&self.get_bytes(position)[..length]) {
                    // A helper's name, which replaces the identifier at `position`.
                    self.cursor = Some(position + BytePos(length as u32));
                    return;
                }
                (position + BytePos(length as u32), MatchKind::SameNode)
            }
            _ => return,
        };
        self.edges.ends.extend(sides.after.then_some(Edge { position: end, match_kind, offset: end_offset }));
        self.cursor = Some(end);
    }

    /// Records that the code of the node at `position` starts at `offset` of the output.
    pub fn add_node_start(&mut self, position: BytePos, offset: usize) {
        self.edges.starts.push(Edge { position, match_kind: MatchKind::SameNode, offset });
    }

    /// Records that a node which ends at `position` has just been printed.
    pub fn add_node_end(&mut self, position: BytePos) {
        let (Some((range, byte)), true) = (self.last_token.take(), position > Source::START) else { return };
        let last_position = position - BytePos(1);
        if is_word_byte(byte) || self.get_bytes(last_position).first() != Some(&byte) {
            return;
        }
        let match_kind = MatchKind::SameToken;
        if range.len() == 1 && byte != b'`' && byte != b'/' {
            self.edges.starts.push(Edge { position: last_position, match_kind, offset: range.start });
        }
        self.edges.ends.push(Edge { position, match_kind, offset: range.end });
        self.cursor = Some(position);
    }

    /// Records that a line has ended, so that no later node end refers to the last token.
    pub fn end_line(&mut self) {
        self.last_token = None;
    }

    /// Records that the source text of `span` was copied to `range` of the output.
    pub fn add_copy(&mut self, span: Span, range: Range<usize>) {
        let match_kind = MatchKind::SameToken;
        self.edges.starts.push(Edge { position: span.lo, match_kind, offset: range.start });
        self.edges.ends.push(Edge { position: span.hi, match_kind, offset: range.end });
        (self.cursor, self.last_token) = (Some(span.hi), None);
    }

    /// Records that the last token has moved from `old_offset` of the output to `new_offset`.
    pub fn move_last_token(&mut self, old_offset: usize, new_offset: usize) {
        let starts = self.edges.starts.iter_mut().rev().take_while(|it| it.offset >= old_offset);
        let ends = self.edges.ends.iter_mut().rev().take_while(|it| it.offset > old_offset);
        starts.chain(ends).for_each(|it| it.offset = it.offset - old_offset + new_offset);
        self.last_token = None;
    }

    fn get_bytes(&self, position: BytePos) -> &'a [u8] {
        self.source.text().as_bytes().get((position - Source::START).0 as usize..).unwrap_or_default()
    }

    fn is_token_at(&self, token: &str, position: BytePos) -> bool {
        let Some(rest) = self.get_bytes(position).strip_prefix(token.as_bytes()) else { return false };
        !(token.bytes().last().is_some_and(is_word_byte) && rest.first().copied().is_some_and(is_word_byte))
    }
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}
