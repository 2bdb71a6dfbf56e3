//! Rewrites valid token sequences that swc would reject or misparse.
//!
//! Inserted tokens have empty spans, by which `early::repair` detects them. `_` is an empty identifier:
//!
//! ```text
//! f() = 1                  f()._ = 1                   swc has no call as a target
//! for (var a = 1 in b)     for (var a = 1, _ in b)     it parses `1 in b` as the initialiser
//! for (using a = b;;)      for (const a = b;;)         it has no such loop
//! else if                  else with (_) if            its own chains take quadratic time
//! () => {} ⏎ -1            () => {}; -1                it continues the expression
//! import(a) in b           import(a) instanceof b      it may parse such a statement without `in`
//! for (using in of)        `of` as a plain identifier  it parses `using _ of` as a declaration
//! \u0061sync               a plain identifier          it parses escaped words as keywords
//! ```

use swc_atoms::Atom;
use swc_common::{BytePos, Span};
use swc_ecma_parser::Context;
use swc_ecma_parser::error::{Error, SyntaxError as Kind};
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{Token, TokenAndSpan, TokenValue};

use super::TokenFilter;
use crate::parse::{escapes, message};
use crate::trivia::skip_trivia;
use crate::{Source, SyntaxError};

impl TokenFilter<'_> {
    /// Whether [`Self::filter_token`] would leave `token` unchanged. May return false negatives.
    #[inline(always)]
    pub(super) fn can_skip_rewrite(&self, token: TokenAndSpan) -> bool {
        use Token::*;
        let kind = token.token;
        let is_punctuator = matches!(
            kind,
            LParen | RParen | LBrace | RBrace | LBracket | RBracket | Semi | Comma | Dot | Colon
        );
        let is_plain = is_punctuator
            || matches!(kind, Num | Return | Const | Function)
            || (kind == Eq && self.previous != RParen)
            || (kind == Ident && !self.has_escape(token));
        is_plain
            && !(token.had_line_break && (self.previous == Await || self.starts_with_html_comment(token)))
    }

    /// swc starts a token's span at an HTML-like comment before it.
    #[inline(always)]
    fn starts_with_html_comment(&self, token: TokenAndSpan) -> bool {
        let [lo, hi] = [token.span.lo, token.span.hi].map(|it| it.0.wrapping_sub(Source::START.0) as usize);
        matches!(
            self.source.text().as_bytes().get(lo..hi),
            Some([b'<', b'!', b'-', b'-', ..] | [b'-', b'-', b'>', ..])
        )
    }

    pub(super) fn correct_line_start(&self, token: &mut TokenAndSpan) {
        if self.starts_with_html_comment(*token) {
            token.span.lo = token.span.hi - BytePos(skip_trivia(self.source.slice(token.span)).len() as u32);
        }
        // swc parses an `await` at the end of a line in a module as a name, which is valid only for a class
        // field.
        if self.previous == Token::Await && !self.group.is_class_body && self.ctx().contains(Context::Module)
        {
            token.had_line_break = false;
        }
    }

    #[inline(always)]
    pub(super) fn rewrite_token(&mut self, token: TokenAndSpan) -> TokenAndSpan {
        use Token::*;
        let kind = token.token;
        if self.previous == RParen {
            if kind.is_assign_op() && !matches!(self.before_previous, If | While | For | With) {
                return self.insert_tokens(&[Dot, Ident], token);
            }
        } else if self.previous == RBrace
            && self.before_previous == Arrow
            && token.had_line_break
            && self.group.opener == LBrace
            && (kind.is_bin_op() || matches!(kind, DivEq | In | InstanceOf))
        {
            return self.insert_tokens(&[Semi], token);
        }
        match kind {
            Ident if self.has_escape(token) => self.rewrite_escaped_word(token),
            Ident => token,
            Str if self.source.slice(token.span).contains("\\u") || self.source.has_lone_surrogates() => {
                self.recook_string(token)
            }
            If if self.previous == Else && self.is_else_clause(token) => {
                self.insert_tokens(&[With, LParen, Ident, RParen], token)
            }
            In if self.group.has_initializer
                && self.group.open_conditional_count == 0
                && self.previous != Dot =>
            {
                self.group.has_initializer = false;
                self.insert_tokens(&[Comma, Ident], token)
            }
            // A property name after `.` or `#`, and `#a in b`, need the original token.
            In if self.group.has_import
                && self.group.opener == LBrace
                && !matches!(self.previous, Dot | Hash)
                && self.before_previous != Hash =>
            {
                TokenAndSpan { token: InstanceOf, ..token }
            }
            // swc accepts any token as the brace that opens import attributes.
            With if self.previous == Str
                && self.outer_groups.is_empty()
                && self.ctx().contains(Context::Module) =>
            {
                let next = self.peek_token(0);
                self.reject_token_if(next.token != LBrace, next);
                token
            }
            Error => self.recook_string(token),
            NoSubstitutionTemplateLiteral | TemplateHead | TemplateMiddle | TemplateTail => {
                self.recook_template(token);
                token
            }
            Await | Yield | Let => self.rewrite_word(token),
            _ if kind.is_known_ident() => self.rewrite_word(token),
            _ => token,
        }
    }

    /// `else` and `if` can also be the names of two class members on separate lines.
    fn is_else_clause(&mut self, if_token: TokenAndSpan) -> bool {
        !(if_token.had_line_break && self.group.is_class_body) && self.peek_token(0).token == Token::LParen
    }

    fn rewrite_word(&mut self, token: TokenAndSpan) -> TokenAndSpan {
        if self.has_escape(token) {
            return self.rewrite_escaped_word(token);
        }
        let starts_loop_head = self.previous == Token::LParen && self.group.is_loop_head();
        match token.token {
            Token::Let if self.previous == Token::Yield && !token.had_line_break => {
                self.convert_to_identifier(token)
            }
            Token::Let if self.peek_token(0).token == Token::Arrow => self.convert_to_identifier(token),
            Token::Using if starts_loop_head && self.is_binding(0) => {
                // `for (using of list)` assigns to a variable called `using`.
                if self.peek_token(0).token == Token::Of && self.peek_token(1).token != Token::Eq {
                    return token;
                }
                TokenAndSpan { token: Token::Const, ..token }
            }
            Token::Await if starts_loop_head && self.is_using_keyword_next() && self.is_binding(1) => {
                self.queue.pop_front();
                TokenAndSpan { token: Token::Const, ..token }
            }
            Token::Of if matches!(self.previous, Token::In | Token::Semi) && self.group.is_loop_head() => {
                self.convert_to_identifier(token)
            }
            Token::Using if !self.is_binding(0) => self.convert_to_identifier(token),
            Token::Await | Token::Yield if self.previous == Token::At => self.convert_to_identifier(token),
            _ => token,
        }
    }

    /// An escape is longer than the character that it stands for.
    #[inline(always)]
    fn has_escape(&self, word: TokenAndSpan) -> bool {
        let length = (word.span.hi - word.span.lo).0 as usize;
        matches!(self.lexer.get_token_value(), Some(TokenValue::Word(name)) if name.len() != length)
    }

    #[cold]
    fn rewrite_escaped_word(&mut self, word: TokenAndSpan) -> TokenAndSpan {
        if !escapes::is_identifier(self.source.slice(word.span)) {
            self.report_error(SyntaxError::new(word.span, message::INVALID_UNICODE_ESCAPE));
        }
        TokenAndSpan { token: Token::Ident, ..word }
    }

    fn is_using_keyword_next(&mut self) -> bool {
        let next = self.peek_token(0);
        !next.had_line_break && self.source.slice(next.span) == "using"
    }

    /// Whether the token `distance` ahead can be the name in a `using` declaration.
    fn is_binding(&mut self, distance: usize) -> bool {
        let next = self.peek_token(distance);
        !next.had_line_break && next.token.is_word() && !matches!(next.token, Token::In | Token::InstanceOf)
    }

    fn convert_to_identifier(&mut self, token: TokenAndSpan) -> TokenAndSpan {
        self.lexer.set_token_value(Some(TokenValue::Word(self.source.slice(token.span).into())));
        TokenAndSpan { token: Token::Ident, ..token }
    }

    /// Returns the token `distance` ahead. Must not pass a `/` or a `}`, after which lexing depends on the
    /// parser.
    fn peek_token(&mut self, distance: usize) -> TokenAndSpan {
        let value = self.lexer.take_token_value();
        while self.queue.len() <= distance {
            let token = self.lexer.next_token();
            self.queue.push_back((token, self.lexer.take_token_value(), false));
        }
        self.lexer.set_token_value(value);
        self.queue[distance].0
    }

    /// Inserts `tokens` before `next`, and returns `tokens[0]`, which must not be an `Ident`.
    #[cold]
    fn insert_tokens(&mut self, tokens: &[Token], next: TokenAndSpan) -> TokenAndSpan {
        let span = Span::new(self.previous_end, self.previous_end);
        let inserted = |token| TokenAndSpan { token, span, had_line_break: false };
        self.queue.push_front((next, self.lexer.take_token_value(), true));
        for &token in tokens[1..].iter().rev() {
            let name = (token == Token::Ident).then(|| TokenValue::Word(Atom::default()));
            self.queue.push_front((inserted(token), name, true));
        }
        inserted(tokens[0])
    }

    #[cold]
    fn recook_string(&mut self, token: TokenAndSpan) -> TokenAndSpan {
        let rest = &self.source.text()[self.source.offset(token.span.lo)..];
        let Some((value, length)) = escapes::read_string(rest, self.source.get_replaced_units(token.span.lo))
        else {
            if token.token == Token::Str {
                self.report_error(SyntaxError::new(token.span, message::INVALID_UNICODE_ESCAPE));
            }
            return token;
        };
        let span = token.span.with_hi(token.span.lo + BytePos(length as u32));
        // The lexer has no seek method. `rescan_type_gt` treats the closing quote as a `>` and resumes after
        // it.
        self.lexer.rescan_type_gt(span.with_lo(span.hi - BytePos(1)));
        self.lexer.set_token_value(Some(TokenValue::Str(value)));
        TokenAndSpan { token: Token::Str, span, ..token }
    }

    pub(super) fn recook_template(&mut self, token: TokenAndSpan) {
        let opening =
            usize::from(matches!(token.token, Token::TemplateHead | Token::NoSubstitutionTemplateLiteral));
        let closing = if matches!(token.token, Token::TemplateHead | Token::TemplateMiddle) { 2 } else { 1 };
        let text = self.source.slice(token.span);
        if let Some(raw) = text
            .get(opening..text.len().saturating_sub(closing))
            .filter(|it| it.contains('\\') || self.source.has_lone_surrogates())
        {
            let cooked = escapes::cook_template(raw, self.source.get_replaced_units(token.span.lo))
                .ok_or_else(|| Error::new(token.span, Kind::InvalidStrEscape));
            self.lexer.set_token_value(Some(TokenValue::Template(cooked)));
        }
    }
}
