//! Collects the code generator's tokens, applies conventional spacing, and preserves the source's line
//! breaks.

use std::io::Result;
use std::mem::take;

use rustc_hash::FxHashSet;
use swc_common::{BytePos, Span};
use swc_ecma_codegen::text_writer::WriteJs;
use unsugar_syntax::Source;

use super::alignment::{Aligner, Edges, NodeBoundaries, Sides};
use super::comments::{Gaps, has_line_terminator};
use super::copies::CopiedRuns;
use super::indentation::Indentation;
use super::lines::{accepts_empty_line, follows_empty_line};
use super::prepare::FLAT_OBJECT;
use super::{Printed, TokenOrigin};
use crate::lower::FIRST_ANCHOR;

const INDENT: &str = "    ";

/// Caps the indentation level, so that output size is not quadratic in nesting depth.
const MAX_INDENTS: usize = 64;

pub(super) struct Writer<'a> {
    source: &'a Source,
    gaps: &'a Gaps,
    boundaries: &'a NodeBoundaries,
    /// `None` if there are no comments to place.
    aligner: Option<Aligner<'a>>,
    copied_runs: &'a CopiedRuns<'a>,
    /// The next semicolon belongs to a `debugger` placeholder, and is dropped.
    has_just_copied: bool,
    indent: &'a str,
    text: String,
    lines: Vec<Line>,
    origins: Option<Vec<TokenOrigin>>,
    anchors: Vec<(BytePos, usize)>,
    flat_objects: FxHashSet<BytePos>,
    is_flat_object_next: bool,
    is_loop_test_next: bool,
    indentation: Indentation,
    output_end: OutputEnd,
    last_class: TokenClass,
    /// The length of the last token if it ends `text` and a line break is allowed beside it; otherwise 0.
    breakable_token_length: usize,
    /// The source position that the generator reported last.
    position: BytePos,
    /// No token has been written since `position` was reported.
    is_position_fresh: bool,
    /// The source position after the last empty line that was copied.
    last_empty_line_origin: BytePos,
}

/// A line that the writer started. A template or copied text within it may contain more line breaks.
pub(super) struct Line {
    pub start: usize,
}

pub(super) struct WriterOutput {
    pub printed: Printed,
    pub lines: Vec<Line>,
    pub edges: Edges,
    pub indent: String,
    /// The anchor of each annotated generated node, with the index of its line.
    pub anchors: Vec<(BytePos, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TokenClass {
    Name,
    Opener,
    Comma,
    Colon,
    /// An operator that may also start a line.
    Operator,
    StatementEnd,
    Other,
}

/// What the output currently ends in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OutputEnd {
    LineBreak,
    /// A space that is written only if something follows it on the line.
    Space,
    ClosingParenthesis,
    ClosingBrace,
    Other,
}

impl<'a> Writer<'a> {
    pub fn new(
        source: &'a Source,
        gaps: &'a Gaps,
        boundaries: &'a NodeBoundaries,
        copied_runs: &'a CopiedRuns,
        flat_objects: FxHashSet<BytePos>,
        records_origins: bool,
    ) -> Self {
        Self {
            source,
            gaps,
            boundaries,
            aligner: (!gaps.0.is_empty()).then(|| Aligner::new(source, gaps)),
            copied_runs,
            has_just_copied: false,
            indent: copied_runs.detect_indent().unwrap_or(INDENT),
            text: String::with_capacity(source.text().len() * 3 / 2),
            lines: Vec::new(),
            origins: records_origins.then(Vec::new),
            anchors: Vec::new(),
            flat_objects,
            is_flat_object_next: false,
            is_loop_test_next: false,
            indentation: Indentation::new(),
            last_class: TokenClass::Other,
            breakable_token_length: 0,
            output_end: OutputEnd::LineBreak,
            position: Source::START,
            is_position_fresh: false,
            last_empty_line_origin: BytePos::DUMMY,
        }
    }

    pub fn finish(self) -> WriterOutput {
        let printed = Printed { text: self.text, origins: self.origins.unwrap_or_default() };
        WriterOutput {
            printed,
            edges: self.aligner.map(Aligner::finish).unwrap_or_default(),
            lines: self.lines,
            indent: self.indent.into(),
            anchors: self.anchors,
        }
    }

    #[inline]
    fn write_code_token(&mut self, token: &str, class: TokenClass) -> Result<()> {
        let is_code = !self.indentation.innermost().is_in_template;
        self.write_token(token, class, Sides { before: is_code, after: is_code })
    }

    #[inline]
    fn write_token(&mut self, token: &str, class: TokenClass, sides: Sides) -> Result<()> {
        if token.is_empty() {
            return Ok(());
        }
        self.align_node_end();
        if self.breakable_token_length > 0 && sides.before && self.is_position_fresh && !is_closer(token) {
            self.copy_line_break();
        }
        let reported = self.append_token(token, class == TokenClass::Name);
        if let Some(aligner) = &mut self.aligner {
            aligner.add_token(token, self.text.len() - token.len(), reported, sides);
        }
        self.last_class = class;
        if matches!(class, TokenClass::Opener | TokenClass::Comma | TokenClass::Colon | TokenClass::Operator)
        {
            self.breakable_token_length = token.len();
        }
        Ok(())
    }

    fn align_node_end(&mut self) {
        if let Some(aligner) = &mut self.aligner
            && let Some(position) = self.boundaries.last_end.take()
            && self.output_end != OutputEnd::Space
        {
            aligner.add_node_end(position);
        }
    }

    /// Returns the source position of `token`, if the generator has reported one.
    #[inline]
    fn append_token(&mut self, token: &str, is_name: bool) -> Option<BytePos> {
        let starts_line = self.output_end == OutputEnd::LineBreak;
        if starts_line {
            self.start_line(token);
        } else if self.output_end == OutputEnd::Space {
            self.text.push(' ');
        }
        let is_fresh = take(&mut self.is_position_fresh);
        if let Some(origins) = self.origins.as_mut().filter(|_| is_fresh || starts_line) {
            origins.push(TokenOrigin {
                offset: self.text.len(),
                position: is_fresh.then_some(self.position),
                is_name,
            });
        }
        match token.as_bytes() {
            &[byte] if byte.is_ascii() => self.text.push(char::from(byte)),
            _ => self.text.push_str(token),
        }
        (self.output_end, self.breakable_token_length) = (OutputEnd::Other, 0);
        is_fresh.then_some(self.position)
    }

    /// If the last token and the next are adjacent in the source, reproduces a line break next to the last
    /// token.
    fn copy_line_break(&mut self) {
        let start = self.text.len() - self.breakable_token_length;
        let Some(before) = self.source.text().as_bytes().get(..(self.position - Source::START).0 as usize)
        else {
            return;
        };
        let (before, breaks_after) = self.trim_trivia(before);
        let Some(before) = before.strip_suffix(&self.text.as_bytes()[start..]) else { return };
        if breaks_after {
            self.indentation.innermost().is_multiline |= self.last_class == TokenClass::Opener;
            self.continue_on_next_line();
        } else if matches!(self.last_class, TokenClass::Operator | TokenClass::Colon)
            && self.trim_trivia(before).1
        {
            self.move_to_next_line(start);
        }
    }

    /// Returns the source `prefix` without trailing white space and comments, and whether those contain a
    /// line break.
    fn trim_trivia(&self, prefix: &'a [u8]) -> (&'a [u8], bool) {
        let trimmed = prefix.trim_ascii_end();
        let ends_in_line_break = prefix[trimmed.len()..].iter().any(|it| matches!(it, b'\n' | b'\r'));
        if (ends_in_line_break || trimmed.ends_with(b"*/"))
            && let Some(gap) = self.gaps.find_ending_at(Source::START + BytePos(prefix.len() as u32))
        {
            return (
                &prefix[..self.source.offset(gap.span.lo)],
                has_line_terminator(self.source.slice(gap.span)),
            );
        }
        (trimmed, ends_in_line_break)
    }

    /// Moves the operator in `text[start..]` to the start of a new line.
    #[cold]
    fn move_to_next_line(&mut self, start: usize) {
        let code = self.text[..start].trim_end_matches(' ');
        if code.ends_with('\n') || code.is_empty() {
            return;
        }
        let (end, operator, spacing) = (code.len(), self.text[start..].to_owned(), self.output_end);
        self.text.truncate(end);
        self.origins.as_mut().map(|origins| origins.pop_if(|it| it.offset >= end));
        self.continue_on_next_line();
        self.append_token(&operator, false);
        if let Some(aligner) = &mut self.aligner {
            aligner.move_last_token(start, self.text.len() - operator.len());
        }
        (self.output_end, self.is_position_fresh) = (spacing, true);
    }

    #[cold]
    fn continue_on_next_line(&mut self) {
        self.end_line();
        (self.last_class, self.is_position_fresh) = (TokenClass::Operator, true);
    }

    fn end_line(&mut self) {
        if self.output_end != OutputEnd::LineBreak {
            self.align_node_end();
            self.aligner.as_mut().map(Aligner::end_line);
            self.text.push('\n');
            (self.output_end, self.breakable_token_length, self.is_position_fresh) =
                (OutputEnd::LineBreak, 0, false);
            self.boundaries.first_start.set(None);
        }
    }

    fn write_copied_run(&mut self, start: BytePos) {
        (self.position, self.is_position_fresh) = (start, true);
        self.append_token("", false);
        // Drops the origin from `append_token`, since the copy records its own at this offset.
        self.origins.as_mut().map(Vec::pop);
        let indentation = self.indent.repeat(self.indentation.level().min(MAX_INDENTS));
        let offset = self.text.len();
        let span = self.copied_runs.write_run(start, &indentation, &mut self.text, self.origins.as_mut());
        if let Some(aligner) = &mut self.aligner {
            aligner.add_copy(span, offset..self.text.len());
        }
        (self.last_class, self.has_just_copied) = (TokenClass::StatementEnd, true);
    }

    fn write_closing_bracket(&mut self, bracket: &str) -> Result<()> {
        // An empty class.
        if self.last_class == TokenClass::Opener
            && self.output_end == OutputEnd::LineBreak
            && self.text.ends_with(" {\n")
        {
            self.text.pop();
            self.output_end = OutputEnd::Other;
        }
        let closed = self.indentation.close_bracket();
        if closed.is_multiline {
            let is_fresh = self.is_position_fresh;
            self.end_line();
            self.is_position_fresh = is_fresh;
        }
        let sides = Sides { before: true, after: !self.indentation.innermost().is_in_template };
        self.write_token(
            bracket,
            if bracket == "}" { TokenClass::StatementEnd } else { TokenClass::Other },
            sides,
        )?;
        match bracket {
            // The generator omits the semicolon after `do`-`while`, but ES5 requires it unless a line ends
            // here.
            ")" if closed.is_do_while_test => self.write_semi(None)?,
            ")" => self.output_end = OutputEnd::ClosingParenthesis,
            "}" => self.output_end = OutputEnd::ClosingBrace,
            _ => {}
        }
        Ok(())
    }

    fn write_opening_bracket(&mut self, bracket: &str) -> Result<()> {
        let is_brace = bracket == "{";
        let is_flat = is_brace
            && (take(&mut self.is_flat_object_next)
                || (self.is_position_fresh && self.flat_objects.contains(&self.position)));
        if is_brace {
            self.add_space_after(OutputEnd::ClosingParenthesis);
        } else if self.last_class == TokenClass::Name && self.output_end == OutputEnd::Space {
            // A method's name.
            self.output_end = OutputEnd::Other;
        }
        self.write_token(bracket, TokenClass::Opener, Sides { before: bracket != "${", after: true })?;
        let opened = self.indentation.open_bracket(is_brace);
        (opened.is_flat, opened.is_do_while_test) = (is_flat, take(&mut self.is_loop_test_next));
        Ok(())
    }

    /// Writes `text` with LF line endings. Only templates and line continuations can contain `\r`, and both
    /// treat it as `\n`.
    fn write_raw_text(&mut self, text: &str) -> Result<()> {
        if text.contains('\r') {
            self.write_code_token(&normalize_line_endings(text), TokenClass::Other)
        } else {
            self.write_code_token(text, TokenClass::Other)
        }
    }

    #[inline(never)]
    fn start_line(&mut self, token: &str) {
        let reported = self.is_position_fresh.then_some(self.position);
        let origin = reported.into_iter().chain(self.boundaries.first_start.get()).min();
        // A generated statement may start inside the one that it replaces, or repeat its position.
        if let Some(origin) = origin.filter(|&it| it != self.last_empty_line_origin)
            && follows_empty_line(self.source, self.gaps.get_leading_start(origin))
            && !is_closer(token)
            && accepts_empty_line(&self.text)
        {
            self.text.push('\n');
            self.last_empty_line_origin = origin;
        }
        if !self.is_position_fresh
            && let Some(origin) = origin
        {
            (self.position, self.is_position_fresh) = (origin, true);
        }
        let start = self.text.len();
        self.lines.push(Line { start });
        if !is_closer(token) {
            self.indentation.start_line(self.last_class == TokenClass::Operator);
        }
        self.write_indentation();
        if let (Some(aligner), Some(origin)) = (&mut self.aligner, origin) {
            aligner.add_node_start(origin, self.text.len());
        }
    }

    fn write_indentation(&mut self) {
        self.text.extend(std::iter::repeat_n(self.indent, self.indentation.level().min(MAX_INDENTS)));
    }

    fn add_space_after(&mut self, output_end: OutputEnd) {
        if self.output_end == output_end {
            self.output_end = OutputEnd::Space;
        }
    }
}

fn is_closer(token: &str) -> bool {
    matches!(token, "}" | "]" | ")")
}

pub(super) fn normalize_line_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl WriteJs for Writer<'_> {
    fn increase_indent(&mut self) -> Result<()> {
        self.indentation.start_list(self.last_class == TokenClass::Colon);
        Ok(())
    }

    fn decrease_indent(&mut self) -> Result<()> {
        self.indentation.end_list();
        Ok(())
    }

    fn write_space(&mut self) -> Result<()> {
        self.align_node_end();
        if self.output_end != OutputEnd::LineBreak {
            self.output_end = OutputEnd::Space;
        }
        Ok(())
    }

    fn write_line(&mut self) -> Result<()> {
        if self.indentation.innermost().is_flat {
            return self.write_space();
        }
        self.end_line();
        Ok(())
    }

    fn write_keyword(&mut self, span: Option<Span>, keyword: &'static str) -> Result<()> {
        match keyword {
            "debugger" if let Some(span) = span.filter(|it| self.copied_runs.has_run_at(it.lo)) => {
                self.write_copied_run(span.lo);
                return Ok(());
            }
            // A comment may be between the three tokens.
            "new.target" | "import.meta" if let Some((object, property)) = keyword.split_once('.') => {
                self.add_space_after(OutputEnd::ClosingParenthesis);
                return [object, ".", property]
                    .into_iter()
                    .try_for_each(|it| self.write_code_token(it, TokenClass::Other));
            }
            "do" => self.indentation.innermost().open_do_count += 1,
            "while"
                if self.last_class == TokenClass::StatementEnd
                    && self.indentation.innermost().open_do_count > 0 =>
            {
                self.indentation.innermost().open_do_count -= 1;
                self.is_loop_test_next = true;
            }
            _ => {}
        }
        self.add_space_after(OutputEnd::ClosingParenthesis);
        self.add_space_after(OutputEnd::ClosingBrace);
        self.write_code_token(keyword, TokenClass::Other)?;
        match keyword {
            "for" | "while" | "switch" | "catch" | "finally" | "function" | "static" => self.write_space(),
            _ => Ok(()),
        }
    }

    fn write_punct(&mut self, _: Option<Span>, punctuator: &'static str, _: bool) -> Result<()> {
        match punctuator {
            "(" | "[" | "{" | "${" => self.write_opening_bracket(punctuator),
            ")" | "]" | "}" => self.write_closing_bracket(punctuator),
            "," => self.write_code_token(punctuator, TokenClass::Comma),
            ":" => self.write_code_token(punctuator, TokenClass::Colon),
            ";" => self.write_semi(None),
            "." | "?." | "?" | "=" => self.write_code_token(punctuator, TokenClass::Operator),
            "()" => self.write_opening_bracket("(").and_then(|()| self.write_closing_bracket(")")),
            "`" => {
                let is_in_template = &mut self.indentation.innermost().is_in_template;
                *is_in_template = !*is_in_template;
                let sides = Sides { before: *is_in_template, after: !*is_in_template };
                self.write_token(punctuator, TokenClass::Other, sides)
            }
            "=>" => {
                self.write_space()?;
                self.write_code_token(punctuator, TokenClass::Other)?;
                self.write_space()
            }
            "*" if self.output_end == OutputEnd::Space && self.text.ends_with("function") => {
                self.output_end = OutputEnd::Other;
                self.write_code_token(punctuator, TokenClass::Other)
            }
            _ => self.write_code_token(punctuator, TokenClass::Other),
        }
    }

    fn write_symbol(&mut self, _: Span, name: &str) -> Result<()> {
        self.add_space_after(OutputEnd::ClosingParenthesis);
        self.write_code_token(name, TokenClass::Name)
    }

    fn write_comment(&mut self, text: &str) -> Result<()> {
        self.write_raw_text(text)
    }

    fn write_semi(&mut self, _: Option<Span>) -> Result<()> {
        if take(&mut self.has_just_copied) {
            Ok(())
        } else {
            self.write_code_token(";", TokenClass::StatementEnd)
        }
    }

    fn write_operator(&mut self, _: Option<Span>, operator: &str) -> Result<()> {
        // No line may end before a postfix operator, or before the star of a `yield`.
        let is_binary = self.output_end == OutputEnd::Space && !matches!(operator, "++" | "--");
        self.write_code_token(operator, if is_binary { TokenClass::Operator } else { TokenClass::Other })
    }

    fn write_param(&mut self, name: &str) -> Result<()> {
        self.write_code_token(name, TokenClass::Other)
    }

    fn write_property(&mut self, name: &str) -> Result<()> {
        self.write_code_token(name, TokenClass::Other)
    }

    fn write_lit(&mut self, _: Span, literal: &str) -> Result<()> {
        self.write_raw_text(literal)
    }

    fn write_str_lit(&mut self, _: Span, literal: &str) -> Result<()> {
        self.write_raw_text(literal)
    }

    fn write_str(&mut self, text: &str) -> Result<()> {
        self.write_raw_text(text)
    }

    /// Identifiers are written verbatim, so the generator need not scan them for escapes.
    fn can_ignore_invalid_unicodes(&mut self) -> bool {
        true
    }

    fn care_about_srcmap(&self) -> bool {
        false
    }

    fn add_srcmap(&mut self, position: BytePos) -> Result<()> {
        if position < FIRST_ANCHOR {
            (self.position, self.is_position_fresh) = (position, true);
        } else if position == FLAT_OBJECT {
            self.is_flat_object_next = true;
        } else {
            self.anchors
                .push((position, self.lines.len() - usize::from(self.output_end != OutputEnd::LineBreak)));
        }
        Ok(())
    }

    fn commit_pending_semi(&mut self) -> Result<()> {
        Ok(())
    }
}
