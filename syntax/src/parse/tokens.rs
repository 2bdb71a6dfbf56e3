//! Implements swc's `Tokens` trait for [`TokenFilter`].
//!
//! The parser's strict flag is never set: it misparses directives, so `early` applies the strict-mode rules.
//! With TypeScript and JSX off, it neither backtracks nor requests their tokens.

use swc_atoms::Atom;
use swc_common::{BytePos, Span};
use swc_ecma_ast::EsVersion;
use swc_ecma_parser::error::Error;
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::unstable::{TokenAndSpan, TokenFlags, TokenValue};
use swc_ecma_parser::{Context, Lexer, SyntaxFlags};

use super::filter::TokenFilter;

macro_rules! forward_to_lexer {
    (&self $(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        $(#[inline(always)]
        fn $name(&self, $($argument: $type),*) -> $result {
            Tokens::$name(&self.lexer, $($argument),*)
        })*
    };
    (&mut self $(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        $(#[inline(always)]
        fn $name(&mut self, $($argument: $type),*) -> $result {
            Tokens::$name(&mut self.lexer, $($argument),*)
        })*
    };
}

impl<'a> Tokens for TokenFilter<'a> {
    type Checkpoint = <Lexer<'a> as Tokens>::Checkpoint;

    fn first_token(&mut self) -> TokenAndSpan {
        let token = self.lexer.first_token();
        self.filter_token(token)
    }

    fn next_token(&mut self) -> TokenAndSpan {
        self.read_token()
    }

    fn rescan_template_token(&mut self, start: BytePos, at_backtick: bool) -> TokenAndSpan {
        self.rescan_template(start, at_backtick)
    }

    fn add_error(&mut self, error: Error) {
        self.record_parser_error(&error);
    }

    fn add_module_mode_error(&mut self, error: Error) {
        if self.ctx().contains(Context::Module) {
            self.record_parser_error(&error);
        }
    }

    #[inline(always)]
    fn ctx(&self) -> Context {
        self.lexer.ctx() - Context::Strict
    }

    #[inline(always)]
    fn set_ctx(&mut self, context: Context) {
        self.lexer.set_ctx(context - Context::Strict);
    }

    fn update_token_flags(&mut self, update: impl FnOnce(&mut TokenFlags)) {
        self.lexer.update_token_flags(update);
    }

    forward_to_lexer! {
        &self
        fn syntax() -> SyntaxFlags;
        fn target() -> EsVersion;
        fn checkpoint_save() -> Self::Checkpoint;
        fn read_string(span: Span) -> &str;
        fn read_atom(span: Span) -> Atom;
        fn start_pos() -> BytePos;
        fn end_pos() -> BytePos;
        fn token_flags() -> TokenFlags;
        fn clone_token_value() -> Option<TokenValue>;
        fn get_token_value() -> Option<&TokenValue>;
    }

    forward_to_lexer! {
        &mut self
        fn ctx_mut() -> &mut Context;
        fn checkpoint_load(checkpoint: Self::Checkpoint) -> ();
        fn set_expr_allowed(allow: bool) -> ();
        fn set_next_regexp(start: Option<BytePos>) -> ();
        fn take_errors() -> Vec<Error>;
        fn take_script_module_errors() -> Vec<Error>;
        fn take_token_value() -> Option<TokenValue>;
        fn set_token_value(value: Option<TokenValue>) -> ();
        fn scan_jsx_token() -> TokenAndSpan;
        fn scan_jsx_open_el_terminal_token() -> TokenAndSpan;
        fn rescan_jsx_open_el_terminal_token(reset: BytePos) -> TokenAndSpan;
        fn rescan_jsx_token(reset: BytePos) -> TokenAndSpan;
        fn rescan_type_gt(span: Span) -> TokenAndSpan;
        fn scan_jsx_identifier(start: BytePos) -> TokenAndSpan;
        fn scan_jsx_attribute_value() -> TokenAndSpan;
    }
}
