//! Tracks brackets and operator chains, to bound the tree's depth and to reject tokens that swc accepts.

use swc_common::BytePos;
use swc_ecma_parser::unstable::{Token, TokenAndSpan};

use super::TokenFilter;
use crate::SyntaxError;
use crate::parse::stack::{self, Limit, TOO_DEEP};

/// swc compares each label with all those around it.
const MAX_LABELS_ON_A_STATEMENT: u32 = 250;

impl TokenFilter<'_> {
    /// Updates the bracket groups and chain lengths for `token`, and rejects invalid tokens that swc accepts.
    #[inline(always)]
    pub(super) fn track_token(&mut self, token: TokenAndSpan) -> TokenAndSpan {
        use Token::*;
        let mut kind = token.token;
        let mut before = self.previous;
        if matches!(before, Dot | Hash) && kind.is_word() {
            kind = Ident;
        } else if before == Arrow {
            self.reject_token_if(matches!(kind, RParen | Comma), token);
        } else if before == Async && token.had_line_break {
            before = Ident;
        }
        match kind {
            LParen | LBracket | LBrace | TemplateHead | TemplateMiddle => self.open_group(token),
            RParen | RBracket | RBrace => before = self.close_group(token),
            Semi | Comma | Case => {
                self.group.end_expression();
                self.group.label_count = 0;
                if kind == Semi {
                    self.group.semicolon_count += 1;
                    (self.group.class_head_count, self.group.has_import) = (0, false);
                    (self.group.is_reading_declaration, self.group.has_initializer) = (false, false);
                }
            }
            Dot => {
                if before == QuestionMark {
                    self.group.open_conditional_count = self.group.open_conditional_count.saturating_sub(1);
                    self.reject_token_if(token.span.lo != self.previous_end, token);
                }
                self.add_chain_link(token);
            }
            Eq => self.group.has_initializer |= self.group.is_reading_declaration,
            QuestionMark => self.group.open_conditional_count += 1,
            Colon if self.group.open_conditional_count > 0 => self.group.open_conditional_count -= 1,
            Colon => {
                self.group.class_head_count = 0;
                self.group.label_count += 1;
                if self.group.label_count > MAX_LABELS_ON_A_STATEMENT {
                    self.report_error(SyntaxError::new(token.span, TOO_DEEP));
                }
            }
            Arrow => self.reject_token_if(token.had_line_break || !self.follows_arrow_parameters(), token),
            // `yield*` and `for await` each count as their first word.
            Asterisk if before == Yield => kind = Yield,
            Await if before == For => kind = For,
            Assert if before == Str => self.reject_token_if(!token.had_line_break, token),
            At => self.token_positions.decorators.push(token.span.lo),
            Eof => self.reject_token_if(!self.outer_groups.is_empty(), token),
            Error => self.report_lexer_error(),
            In | InstanceOf | Of => {
                let is_name = kind == Of && matches!(before, Var | Let | Const | Comma);
                self.group.is_reading_declaration &=
                    self.group.open_conditional_count > 0 || kind == InstanceOf || is_name;
                self.add_chain_link(token);
            }
            NoSubstitutionTemplateLiteral => self.add_chain_link(token),
            Var | Let | Const if before == LParen && self.group.is_loop_head() => {
                self.group.is_reading_declaration = true
            }
            Class => self.group.class_head_count = self.group.class_head_count.saturating_add(1),
            Function if self.group.class_head_count > 0 && matches!(before, Extends | New | Async) => {
                self.group.in_function_head = true;
            }
            Import | Export => {
                self.group.has_import = kind == Import;
                if ends_operand(before) {
                    self.start_statement(token, before);
                }
            }
            // Where it can't start an arrow function, `async` counts as any other contextual word.
            Async if self.group.opener == LParen && !self.can_precede_arrow(before) => kind = Get,
            Extends | Else => {}
            // Two operands in a row belong to different statements.
            _ if (kind.is_word() || matches!(kind, Num | Str)) && ends_operand(before) => {
                self.start_statement(token, before);
            }
            _ if kind.is_bin_op() => self.add_chain_link(token),
            _ => {}
        }
        if stack::get_stack_pointer() < self.limits.parser_stack_limit {
            self.report_too_deep(Limit::Depth, token.span);
        }
        if let Some(estimator) = &mut self.memory_estimator {
            estimator.add_token(token);
            if (self.group.is_reading_declaration || self.group.is_in_loop_declaration)
                && kind.is_word()
                && matches!(before, Let | Comma | LBracket | LBrace | Colon | DotDotDot)
            {
                estimator.add_loop_binding();
            }
        }
        if token.span.hi > self.next_interrupt_check {
            self.poll_interrupt(token.span.hi);
        }
        (self.before_previous, self.previous, self.previous_end) = (before, kind, token.span.hi);
        if self.error.is_some() { self.create_error_token() } else { token }
    }

    #[inline(always)]
    fn start_statement(&mut self, token: TokenAndSpan, previous: Token) {
        self.group.end_expression();
        if token.had_line_break || previous == Token::RBrace {
            self.group.label_count = 0;
        }
    }

    fn open_group(&mut self, token: TokenAndSpan) {
        if token.token == Token::LBrace {
            if (self.before_previous, self.previous) == (Token::RParen, Token::Semi) {
                self.token_positions.braces_after_semicolon.push(token.span.lo);
            }
        } else if token.token != Token::TemplateMiddle {
            self.add_chain_link(token);
        }
        let mut inner = BracketGroup::new(token.token, self.previous);
        inner.is_in_loop_declaration = self.group.is_reading_declaration || self.group.is_in_loop_declaration;
        if self.group.class_head_count > 0 {
            inner.is_class_body = token.token == Token::LBrace
                && !matches!(self.previous, Token::Extends | Token::New)
                && !std::mem::take(&mut self.group.in_function_head);
            // `class(` starts a method with that name.
            self.group.class_head_count -= u16::from(inner.is_class_body || self.previous == Token::Class);
        }
        self.outer_groups.push(std::mem::replace(&mut self.group, inner));
        if self.outer_groups.len() > self.limits.max_nesting {
            self.report_too_deep(Limit::Nesting, token.span);
        }
    }

    /// Pops the current group, and returns the token before its opener.
    fn close_group(&mut self, token: TokenAndSpan) -> Token {
        let Some(outer) = self.outer_groups.pop() else { return self.previous };
        let mut inner = std::mem::replace(&mut self.group, outer);
        inner.end_expression();
        self.group.inner_height = self.group.inner_height.max(inner.height);
        if token.token == Token::RParen {
            self.reject_token_if(inner.is_loop_head() && inner.semicolon_count == 1, token);
            if (inner.preceding_token, self.previous) == (Token::Async, Token::Comma) {
                self.async_call_comma = self.previous_end - BytePos(1);
            }
        }
        inner.preceding_token
    }

    #[inline(always)]
    fn add_chain_link(&mut self, token: TokenAndSpan) {
        self.group.chain_length += 1;
        let height = (self.group.chain_length + self.group.inner_height) as usize;
        if let Some(estimator) = &mut self.memory_estimator {
            estimator.record_height(height);
        }
        if height > self.limits.max_depth {
            self.report_too_deep(Limit::Depth, token.span);
        }
    }

    /// Inside parentheses, swc skips an arrow that follows any other expression.
    fn follows_arrow_parameters(&self) -> bool {
        use Token::*;
        let is_name = matches!(self.previous, Ident | Await | Yield | Let) || self.previous.is_known_ident();
        self.group.opener != LParen
            || ((is_name || self.previous == RParen) && self.can_precede_arrow(self.before_previous))
    }

    fn can_precede_arrow(&self, token: Token) -> bool {
        use Token::*;
        token.is_assign_op()
            || matches!(
                token,
                LParen | Comma | QuestionMark | Colon | Arrow | DotDotDot | Async | Yield | Semi
            )
            || (matches!(token, In | Of) && self.group.is_loop_head())
    }
}

/// The state of the tokens inside one pair of brackets.
#[derive(Clone, Copy)]
pub(super) struct BracketGroup {
    pub opener: Token,
    /// The token before the opener.
    preceding_token: Token,
    pub is_class_body: bool,
    /// How many `class` keywords still lack their `{`. A heritage can hold another class.
    class_head_count: u16,
    /// A `function` has been read in a class's heritage, but not yet its `{`.
    in_function_head: bool,
    /// The current statement has an `import`.
    pub has_import: bool,
    /// The count of operators, dots and calls in the current expression. The parser chains them without
    /// recursion, so its stack depth doesn't reflect the tree's height.
    chain_length: u32,
    /// The greatest height among the groups inside the current expression.
    inner_height: u32,
    /// The greatest height among the finished expressions.
    height: u32,
    /// The count of `?` tokens that still lack their `:`.
    pub open_conditional_count: u32,
    label_count: u32,
    semicolon_count: u32,
    /// The first clause of a loop's head is being read, and is a declaration.
    is_reading_declaration: bool,
    /// An enclosing group has `is_reading_declaration` set.
    is_in_loop_declaration: bool,
    /// The loop head's declaration has an initialiser.
    pub has_initializer: bool,
}

impl BracketGroup {
    pub fn new(opener: Token, preceding_token: Token) -> Self {
        Self {
            opener,
            preceding_token,
            is_class_body: false,
            class_head_count: 0,
            in_function_head: false,
            has_import: false,
            chain_length: 0,
            inner_height: 0,
            height: 0,
            open_conditional_count: 0,
            label_count: 0,
            semicolon_count: 0,
            is_reading_declaration: false,
            is_in_loop_declaration: false,
            has_initializer: false,
        }
    }

    fn end_expression(&mut self) {
        self.height = self.height.max(self.chain_length + self.inner_height);
        (self.chain_length, self.inner_height) = (0, 0);
    }

    pub fn is_loop_head(&self) -> bool {
        self.preceding_token == Token::For
    }
}

fn ends_operand(token: Token) -> bool {
    use Token::*;
    matches!(token, Ident | Num | BigInt | Str | Regex | True | False | Null | This)
        || matches!(token, RParen | RBracket | RBrace | TemplateTail | NoSubstitutionTemplateLiteral)
}
