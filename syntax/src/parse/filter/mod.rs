//! A token filter between swc's lexer and parser, which bounds the depth and corrects the parser's grammar.
//!
//! The `rewrite` module changes tokens, and `track` follows brackets and expression depth.
//!
//! The first error ends the parse: every later token is an error token.

mod rewrite;
mod track;

use std::collections::VecDeque;

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::Program;
use swc_ecma_parser::Lexer;
use swc_ecma_parser::error::{Error, SyntaxError as Kind};
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token, TokenAndSpan, TokenValue};

use super::memory_estimator::MemoryEstimator;
use super::message;
use super::stack::{Limit, StackLimits};
use crate::{Source, SyntaxError};
use track::BracketGroup;

const INTERRUPT_CHECK_INTERVAL_BYTES: BytePos = BytePos(2 << 10);

/// The positions of tokens that swc may omit from the tree. Both lists are in ascending order.
#[derive(Clone, Default)]
pub(crate) struct TokenPositions {
    /// The `{` of each `); {`, which must not open a function's body.
    pub braces_after_semicolon: Vec<BytePos>,
    /// Each `@`, which must belong to a class or to a member of one.
    pub decorators: Vec<BytePos>,
}

#[derive(Clone)]
pub(super) struct TokenFilter<'a> {
    pub lexer: Lexer<'a>,
    source: &'a Source,
    limits: StackLimits,
    memory_estimator: Option<MemoryEstimator>,
    /// Receives the estimate of `memory_estimator`, and returns whether to abort the parse.
    should_interrupt: fn(usize) -> bool,
    /// The position at which to call `should_interrupt` next.
    next_interrupt_check: BytePos,
    /// Tokens read ahead or inserted. The flag marks those that need no more rewriting.
    queue: VecDeque<(TokenAndSpan, Option<TokenValue>, bool)>,
    group: BracketGroup,
    outer_groups: Vec<BracketGroup>,
    /// The last token, with any word after a dot as `Ident`.
    previous: Token,
    previous_end: BytePos,
    /// The token before `previous`, or before the group that `previous` closed.
    before_previous: Token,
    /// The trailing comma in `async(a,)`, which swc wrongly rejects.
    async_call_comma: BytePos,
    token_positions: TokenPositions,
    error: Option<SyntaxError>,
}

impl<'a> TokenFilter<'a> {
    pub fn new(
        lexer: Lexer<'a>,
        source: &'a Source,
        limits: StackLimits,
        estimates_memory: bool,
        should_interrupt: fn(usize) -> bool,
    ) -> Self {
        Self {
            lexer,
            source,
            limits,
            memory_estimator: estimates_memory.then(MemoryEstimator::new),
            should_interrupt,
            next_interrupt_check: INTERRUPT_CHECK_INTERVAL_BYTES,
            queue: VecDeque::new(),
            group: BracketGroup::new(Token::LBrace, Token::Semi),
            outer_groups: Vec::new(),
            previous: Token::Semi,
            previous_end: Source::START,
            before_previous: Token::Semi,
            async_call_comma: BytePos::DUMMY,
            token_positions: TokenPositions::default(),
            error: None,
        }
    }

    /// The tree, or the first error from the lexer, the parser or this filter.
    pub fn finish_parse(
        &mut self,
        result: Result<Program, Error>,
    ) -> Result<(Program, TokenPositions), SyntaxError> {
        let lexer_error = self.lexer.take_errors().into_iter().find(|it| !message::is_checked_later(it));
        let lexer_error = lexer_error.map(|it| message::translate_error(&it, self.source));
        let result = match self.error.take() {
            Some(error) => Err(error),
            None => result.map_err(|it| message::translate_error(&it, self.source)),
        };
        match (result, lexer_error) {
            (Err(error), Some(lexer_error)) if error.span.lo < lexer_error.span.lo => Err(error),
            (_, Some(error)) | (Err(error), None) => Err(error),
            (Ok(program), None) => Ok((program, std::mem::take(&mut self.token_positions))),
        }
    }

    /// Records `error`, which the parser has recovered from, unless it is spurious or `early` checks it.
    pub fn record_parser_error(&mut self, error: &Error) {
        let is_valid_comma = *error.kind() == Kind::TS1005 && error.span().lo == self.async_call_comma;
        if self.error.is_none() && !is_valid_comma && !message::is_checked_later(error) {
            self.error = Some(message::translate_error(error, self.source));
        }
    }

    #[inline]
    pub fn read_token(&mut self) -> TokenAndSpan {
        if self.error.is_some() || !self.queue.is_empty() {
            return self.read_queued_token();
        }
        // Field by field: reading two of the lexer's narrow stores at once would stall the processor.
        let TokenAndSpan { token: kind, had_line_break, span } = self.lexer.next_token();
        let token = TokenAndSpan { token: kind, had_line_break, span };
        if self.can_skip_rewrite(token) { self.track_token(token) } else { self.filter_token(token) }
    }

    #[inline(never)]
    fn read_queued_token(&mut self) -> TokenAndSpan {
        let Some((token, value, is_final)) = self.queue.pop_front().filter(|_| self.error.is_none()) else {
            return self.create_error_token();
        };
        self.lexer.set_token_value(value);
        if is_final { self.track_token(token) } else { self.filter_token(token) }
    }

    #[inline(never)]
    pub fn filter_token(&mut self, mut token: TokenAndSpan) -> TokenAndSpan {
        if token.had_line_break {
            self.correct_line_start(&mut token);
        }
        let token = self.rewrite_token(token);
        self.track_token(token)
    }

    pub fn rescan_template(&mut self, start: BytePos, at_backtick: bool) -> TokenAndSpan {
        let token = self.lexer.rescan_template_token(start, at_backtick);
        self.recook_template(token);
        if at_backtick { token } else { self.track_token(token) }
    }

    #[inline(always)]
    fn reject_token_if(&mut self, is_misplaced: bool, token: TokenAndSpan) {
        if is_misplaced {
            self.report_error(message::create_unexpected_token_error(token.span, self.source));
        }
    }

    #[cold]
    fn poll_interrupt(&mut self, position: BytePos) {
        self.next_interrupt_check = position + INTERRUPT_CHECK_INTERVAL_BYTES;
        if (self.should_interrupt)(self.memory_estimator.as_ref().map_or(0, MemoryEstimator::estimate_bytes))
        {
            self.report_error(SyntaxError::stopped());
        }
    }

    #[cold]
    fn report_lexer_error(&mut self) {
        if let Some(TokenValue::Error(error)) = self.lexer.take_token_value() {
            self.report_error(message::translate_error(&error, self.source));
        }
    }

    #[cold]
    fn report_error(&mut self, error: SyntaxError) {
        self.error.get_or_insert(error);
    }

    #[cold]
    fn report_too_deep(&mut self, limit: Limit, span: Span) {
        self.error.get_or_insert_with(|| self.limits.report_exceeded_limit(limit, span));
    }

    #[cold]
    fn create_error_token(&mut self) -> TokenAndSpan {
        let span = Span::new(self.previous_end, self.previous_end);
        self.lexer.set_token_value(Some(TokenValue::Error(Error::new(span, Kind::Eof))));
        TokenAndSpan { token: Token::Error, span, had_line_break: false }
    }
}
