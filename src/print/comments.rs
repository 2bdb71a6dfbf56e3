//! Collects the source's comments, and decides which of its two adjacent tokens each belongs to.

use std::cell::RefCell;

use swc_common::comments::{self, Comment, CommentKind};
use swc_common::{BytePos, Span};
use unsugar_syntax::Source;

use crate::source_map::parse_url_comment;

/// Words that identify a file header comment.
const HEADER_WORDS: [&str; 8] =
    ["copyright", "licens", "licenc", "@preserve", "@file", "@ts-check", "@ts-nocheck", "@flow"];

const LINE_TERMINATORS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

/// Receives the comments from the parser.
#[derive(Default)]
pub(crate) struct Comments(RefCell<Vec<Comment>>);

/// The comments between two adjacent tokens.
pub(super) struct Gap {
    /// From the end of the previous token to the start of the next.
    pub span: Span,
    pub comments: Vec<AttachedComment>,
}

pub(super) struct AttachedComment {
    pub comment: Comment,
    pub attachment: Attachment,
    /// A line ends between this comment and the next token.
    pub precedes_line_break: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attachment {
    /// The comment stays at the top of the file, wherever the first statement moves.
    Header,
    /// The comment is attached to the previous token.
    Trailing,
    /// The comment is attached to the next token.
    Leading,
}

/// The gaps that contain comments, in source order.
pub(super) struct Gaps(pub Vec<Gap>);

impl Gaps {
    /// Omits the comments in `copied_spans`, which are printed with the copied text.
    pub fn new(comments: Comments, source: &Source, copied_spans: &[Span]) -> Self {
        let mut comments = comments.0.into_inner();
        // The parser reports some comments twice.
        comments.sort_by_key(|it| it.span.lo);
        comments.dedup_by_key(|it| it.span.lo);
        comments.retain(|comment| {
            let index = copied_spans.partition_point(|it| it.hi <= comment.span.lo);
            copied_spans.get(index).is_none_or(|it| comment.span.lo < it.lo)
        });
        let are_adjacent = |left: &Comment, right: &Comment| {
            source.slice(Span::new(left.span.hi, right.span.lo)).chars().all(is_white_space)
        };
        Self(comments.chunk_by(are_adjacent).map(|group| Gap::new(group, source)).collect())
    }

    pub fn find_ending_at(&self, position: BytePos) -> Option<&Gap> {
        self.0.binary_search_by_key(&position, |it| it.span.hi).ok().map(|index| &self.0[index])
    }

    /// The start of the first leading comment of the token at `position`, or else `position`.
    pub fn get_leading_start(&self, position: BytePos) -> BytePos {
        let mut comments = self.find_ending_at(position).into_iter().flat_map(|it| &it.comments);
        comments.find(|it| it.attachment == Attachment::Leading).map_or(position, |it| it.comment.span.lo)
    }

    /// The first position from `position` on that is neither white space nor a comment.
    pub fn skip_trivia(&self, source: &Source, position: BytePos) -> BytePos {
        let Some(text) = source.text().get((position - Source::START).0 as usize..) else { return position };
        let rest = text.trim_start_matches(is_white_space);
        let next = position + BytePos((text.len() - rest.len()) as u32);
        if !rest.starts_with(['/', '<', '-']) {
            return next;
        }
        let gap = self.0.get(self.0.partition_point(|it| it.span.hi <= next));
        gap.filter(|it| it.span.lo <= next).map_or(next, |it| it.span.hi)
    }
}

impl Gap {
    /// `comments` is not empty, and only white space separates its elements.
    fn new(comments: &[Comment], source: &Source) -> Self {
        let text = source.text();
        let before = text[..source.offset(comments[0].span.lo)].trim_end_matches(is_white_space);
        let after =
            text[source.offset(comments[comments.len() - 1].span.hi)..].trim_start_matches(is_white_space);
        let [start, end] =
            [before.len(), text.len() - after.len()].map(|it| Source::START + BytePos(it as u32));
        let gap_text = source.slice(Span::new(start, end));
        let last_line_break = gap_text.rfind(LINE_TERMINATORS).map(|it| start + BytePos(it as u32));
        let first_line_break = gap_text.find(LINE_TERMINATORS).map(|it| start + BytePos(it as u32));

        let starts_file = before.is_empty() || (before.starts_with("#!") && !has_line_terminator(before));
        let header_length = if starts_file {
            comments.iter().rposition(|it| ends_header(it, source)).map_or(0, |last| last + 1)
        } else {
            0
        };
        let precedes_terminator = after.is_empty() || after.starts_with([')', ']', '}', ',', ';']);
        let mut is_trailing = !starts_file;
        let attached = comments.iter().enumerate().map(|(index, comment)| {
            let precedes_line_break =
                comment.kind == CommentKind::Line || last_line_break.is_some_and(|it| it >= comment.span.hi);
            is_trailing &= first_line_break.is_none_or(|it| it > comment.span.lo)
                && (precedes_terminator || (precedes_line_break && !is_bundler_hint(comment)));
            let attachment = match is_trailing {
                _ if index < header_length => Attachment::Header,
                true => Attachment::Trailing,
                false => Attachment::Leading,
            };
            AttachedComment { comment: comment.clone(), attachment, precedes_line_break }
        });
        // A link to the input's source map is wrong for the output.
        let comments = attached.filter(|it| parse_url_comment(&it.comment.text).is_none()).collect();
        Self { span: Span::new(start, end), comments }
    }
}

/// Whether bundlers apply `comment` to the expression that follows it.
pub(super) fn is_bundler_hint(comment: &Comment) -> bool {
    matches!(comment.text.trim().strip_prefix(['#', '@']), Some("__PURE__" | "__NO_SIDE_EFFECTS__"))
}

pub(super) fn has_line_terminator(text: &str) -> bool {
    text.contains(LINE_TERMINATORS)
}

fn is_white_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// Whether `comment` is a licence banner, or is followed by an empty line.
fn ends_header(comment: &Comment, source: &Source) -> bool {
    let text = comment.text.to_lowercase();
    text.starts_with('!')
        || HEADER_WORDS.iter().any(|word| text.contains(word))
        || super::lines::precedes_empty_line(source, comment.span.hi)
}

/// Implements the methods of swc's `Comments` that neither implementation needs.
macro_rules! unused_comment_methods {
    () => {
        fn has_leading(&self, _: BytePos) -> bool {
            false
        }
        fn has_trailing(&self, _: BytePos) -> bool {
            false
        }
        fn get_leading(&self, _: BytePos) -> Option<Vec<Comment>> {
            None
        }
        fn get_trailing(&self, _: BytePos) -> Option<Vec<Comment>> {
            None
        }
        fn add_leading_comments(&self, _: BytePos, _: Vec<Comment>) {}
        fn move_leading(&self, _: BytePos, _: BytePos) {}
        fn add_trailing_comments(&self, _: BytePos, _: Vec<Comment>) {}
        fn move_trailing(&self, _: BytePos, _: BytePos) {}
        fn add_pure_comment(&self, _: BytePos) {}
    };
}
pub(super) use unused_comment_methods;

impl comments::Comments for Comments {
    unused_comment_methods!();

    fn add_leading(&self, _: BytePos, comment: Comment) {
        self.0.borrow_mut().push(comment);
    }

    fn add_trailing(&self, _: BytePos, comment: Comment) {
        self.0.borrow_mut().push(comment);
    }

    fn take_leading(&self, _: BytePos) -> Option<Vec<Comment>> {
        None
    }

    fn take_trailing(&self, _: BytePos) -> Option<Vec<Comment>> {
        None
    }
}
