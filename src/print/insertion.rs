//! Inserts comments into the printed code, and shifts the offsets of the token origins accordingly.

use swc_common::comments::{Comment, CommentKind};
use unsugar_syntax::Source;

use super::Printed;
use super::lines::{accepts_empty_line, follows_empty_line, precedes_empty_line};
use super::placement::{Layout, Placement};
use super::writer::{WriterOutput, normalize_line_endings};

pub(super) fn insert_comments(
    writer_output: WriterOutput,
    mut placements: Vec<Placement>,
    source: &Source,
) -> Printed {
    let WriterOutput { printed, lines, indent, .. } = writer_output;
    if placements.is_empty() {
        return printed;
    }
    placements.sort_by_key(|it| (it.offset, it.layout));
    let Printed { text: code, mut origins } = printed;
    let comment_bytes: usize = placements.iter().map(|it| it.comment.text.len() + 40).sum();
    let mut output =
        Output { text: String::with_capacity(code.len() + comment_bytes), indent: &indent, source };
    let mut unshifted_origins = origins.iter_mut().peekable();
    let mut copy_code = |start: usize, end: usize, text: &mut String| {
        while let Some(token) = unshifted_origins.next_if(|it| it.offset < end) {
            token.offset = token.offset.saturating_sub(start) + text.len();
        }
        text.push_str(&code[start..end]);
    };
    let mut copied_length = 0;
    for group in placements.chunk_by(|left, right| left.offset == right.offset) {
        let offset = group[0].offset;
        copy_code(copied_length, offset.max(copied_length), &mut output.text);
        let line =
            lines[..lines.partition_point(|it| it.start <= offset)].last().filter(|_| offset < code.len());
        let line_text = line.map_or("", |it| &code[it.start..]);
        let indentation = &line_text[..line_text.len() - line_text.trim_start_matches([' ', '\t']).len()];
        let skipped_length = output.write_group(group, indentation, &code[offset..]);
        copied_length = copied_length.max(offset + skipped_length);
    }
    copy_code(copied_length, code.len(), &mut output.text);
    Printed { text: output.text, origins }
}

struct Output<'a> {
    text: String,
    /// One level of indentation.
    indent: &'a str,
    source: &'a Source,
}

impl Output<'_> {
    /// Writes the comments at one offset. `indentation` is that of the line, and `rest` is the code
    /// from the offset on. Returns how many spaces at the start of `rest` a line break has replaced.
    fn write_group(&mut self, group: &[Placement], indentation: &str, rest: &str) -> usize {
        let next_code = rest.trim_start_matches([' ', '\t']);
        let precedes_closer = next_code.starts_with([')', ']', '}']);
        let previous_code = self.text.trim_end_matches([' ', '\t']);
        let is_continuation =
            !previous_code.is_empty() && !previous_code.ends_with(['}', '\n']) && !next_code.starts_with('{');
        let inner_indentation = [indentation, self.indent].concat();
        let get_indentation = |is_inner: bool| if is_inner { &inner_indentation } else { indentation };
        let mut needs_line_break = false;
        for &Placement { layout, comment, .. } in group {
            if layout == Layout::Above {
                self.write_above(
                    comment,
                    get_indentation(precedes_closer),
                    !precedes_closer && !rest.is_empty() && !rest.starts_with('\n'),
                );
                continue;
            }
            if needs_line_break || layout == Layout::Splitting {
                self.break_line(get_indentation(is_continuation));
            } else if layout == Layout::After || self.text.ends_with(['/', '*', '<']) {
                self.write_space();
            }
            self.write_comment(comment, indentation);
            needs_line_break = layout == Layout::Splitting || comment.kind == CommentKind::Line;
            if layout == Layout::Before && !needs_line_break {
                self.write_space();
            }
        }
        if !needs_line_break || rest.starts_with('\n') {
            return 0;
        }
        self.break_line(get_indentation(is_continuation && !precedes_closer));
        rest.len() - next_code.len()
    }

    /// Keeps the empty lines around `comment`: the one below only if `precedes_statement`.
    fn write_above(&mut self, comment: &Comment, indentation: &str, precedes_statement: bool) {
        let is_from_source = !comment.span.is_dummy();
        if is_from_source
            && follows_empty_line(self.source, comment.span.lo)
            && accepts_empty_line(&self.text)
        {
            self.text.push('\n');
        }
        self.text.push_str(indentation);
        self.write_comment(comment, indentation);
        self.text.push('\n');
        if is_from_source && precedes_statement && precedes_empty_line(self.source, comment.span.hi) {
            self.text.push('\n');
        }
    }

    /// Aligns the asterisks of a JSDoc-style comment with `indentation`.
    fn write_comment(&mut self, comment: &Comment, indentation: &str) {
        let body = normalize_line_endings(&comment.text);
        if comment.kind == CommentKind::Line {
            return self.text.extend(["//", &body]);
        }
        let is_starred = |line: &str| line.trim_start().chars().next().is_none_or(|it| it == '*');
        match body.split_once('\n').filter(|it| it.1.split('\n').all(is_starred)) {
            Some((first_line, other_lines)) => {
                self.text.extend(["/*", first_line]);
                for line in other_lines.split('\n') {
                    self.text.extend(["\n", indentation, " ", line.trim_start_matches([' ', '\t'])]);
                }
            }
            None => self.text.extend(["/*", &body]),
        }
        self.text.push_str("*/");
    }

    fn write_space(&mut self) {
        if !self.text.ends_with([' ', '(', '[']) {
            self.text.push(' ');
        }
    }

    fn break_line(&mut self, indentation: &str) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.extend(["\n", indentation]);
    }
}
