//! Parses source text to a validated syntax tree.
//!
//! The stages are swc's lexer, `filter`, swc's parser, `early` and `scope`.
//!
//! `filter` bounds the depth, and rewrites tokens that the parser would reject or misparse. `early` reverts
//! the rewrites and reports the early errors, apart from those that need scopes.

mod escapes;
mod filter;
mod memory_estimator;
mod message;
mod stack;
mod tokens;

use std::panic::{AssertUnwindSafe, catch_unwind};

use swc_common::comments::Comments;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::{EsVersion, Module, ModuleItem, Program, Script};
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::{Context, EsSyntax, Lexer, Parser, StringInput, Syntax};

pub(crate) use filter::TokenPositions;
pub(crate) use message::create_unexpected_token_error;
pub(crate) use stack::{Limit, StackLimits, can_provide_stack};
pub use stack::{
    MAX_DEPTH, MAX_NESTING, MAX_SOURCE_BYTES, can_reserve_stack, with_growing_stack, with_stack_for,
};

use crate::scope::{ScopeId, Scopes, analyze};
use crate::{Goal, Source, SyntaxError, early};

/// A valid program and its scopes.
pub struct Parsed {
    pub program: Program,
    pub scopes: Scopes,
    /// A lowering sets this to have the tree compiled for an observer.
    pub is_observed: bool,
}

/// Parses `source` and checks its early errors. Use and drop the tree inside [`with_growing_stack`]
/// or [`with_stack_for`].
pub fn parse(source: &Source, goal: &Goal, comments: Option<&dyn Comments>) -> Result<Parsed, SyntaxError> {
    parse_until(source, goal, comments, false, |_| false)
}

/// Like [`parse`], but fails soon after `should_interrupt` returns true.
///
/// With `estimates_memory`, `should_interrupt` receives an estimate of the peak bytes for parsing and
/// compiling the text read so far. Otherwise it receives 0, and parsing is a few percent faster.
pub fn parse_until(
    source: &Source,
    goal: &Goal,
    comments: Option<&dyn Comments>,
    estimates_memory: bool,
    should_interrupt: fn(usize) -> bool,
) -> Result<Parsed, SyntaxError> {
    if source.text().len() > MAX_SOURCE_BYTES {
        let start = Span::new(Source::START, Source::START);
        return Err(SyntaxError::new(start, format!("Program is longer than {MAX_SOURCE_BYTES} bytes")));
    }
    check_bigint_lengths(source.text().as_bytes())?;
    stack::with_limits(source, |limits| {
        let (mut program, token_positions) =
            parse_tree(source, goal, comments, limits, estimates_memory, should_interrupt)?;
        early::check_program(&mut program, source, goal, token_positions, limits)?;
        if should_interrupt(0) {
            return Err(SyntaxError::stopped());
        }
        let scopes = analyze(&mut program, goal)?;
        if *goal == Goal::CommonJs {
            check_wrapper_parameters(&scopes)?;
        }
        Ok(Parsed { program, scopes, is_observed: false })
    })
}

/// swc's lexer takes quadratic time for a decimal BigInt. Samples every `MAX_DIGITS`th byte of `text`, so any
/// longer run of digits contains a sample.
fn check_bigint_lengths(text: &[u8]) -> Result<(), SyntaxError> {
    const MAX_DIGITS: usize = 100_000;
    let is_digit = |byte: &&u8| byte.is_ascii_digit() || **byte == b'_';
    let mut sample = MAX_DIGITS;
    while sample < text.len() {
        let start = sample - text[..sample].iter().rev().take_while(is_digit).count();
        let end = sample + text[sample..].iter().take_while(is_digit).count();
        let is_decimal = !text[..start].last().is_some_and(u8::is_ascii_alphabetic);
        if end - start > MAX_DIGITS && is_decimal && text.get(end) == Some(&b'n') {
            let span = Span::new(Source::START + BytePos(start as u32), Source::START + BytePos(end as u32));
            return Err(SyntaxError::new(span, format!("BigInt literal has more than {MAX_DIGITS} digits")));
        }
        sample = end + MAX_DIGITS;
    }
    Ok(())
}

fn parse_tree(
    source: &Source,
    goal: &Goal,
    comments: Option<&dyn Comments>,
    limits: StackLimits,
    estimates_memory: bool,
    should_interrupt: fn(usize) -> bool,
) -> Result<(Program, TokenPositions), SyntaxError> {
    let end = Source::START + BytePos(source.text().len() as u32);
    let syntax = Syntax::Es(EsSyntax {
        decorators: true,
        decorators_before_export: true,
        auto_accessors: true,
        explicit_resource_management: true,
        import_attributes: true,
        allow_super_outside_method: true,
        allow_return_outside_function: true,
        ..EsSyntax::default()
    });
    let input = StringInput::new(source.text(), Source::START, end);
    let mut lexer = Lexer::new(syntax, EsVersion::latest(), input, comments);
    if matches!(goal, Goal::Module | Goal::AsyncScript) {
        // The parser reads its first token before it sets the module flag.
        lexer.set_ctx(Context::Module);
    }
    let mut parser =
        Parser::new_from(filter::TokenFilter::new(lexer, source, limits, estimates_memory, should_interrupt));
    // With debug assertions on, swc panics at `(a, yield(b) => c)` outside a generator.
    let program = catch_unwind(AssertUnwindSafe(|| match goal {
        Goal::Module | Goal::AsyncScript => parser.parse_module().map(Program::Module),
        _ => parser.parse_script().map(Program::Script),
    }))
    .map_err(|_| create_unexpected_token_error(parser.input().prev_span(), source))?;
    match parser.input_mut().iter_mut().finish_parse(program)? {
        (Program::Module(module), token_positions) if *goal == Goal::AsyncScript => {
            Ok((convert_to_script(module)?, token_positions))
        }
        tree => Ok(tree),
    }
}

/// swc reads a top-level `await` only in a module.
fn convert_to_script(Module { span, body, shebang }: Module) -> Result<Program, SyntaxError> {
    let statements = body.into_iter().map(|item| match item {
        ModuleItem::Stmt(statement) => Ok(statement),
        ModuleItem::ModuleDecl(it) => {
            Err(SyntaxError::new(it.span(), "Only a module can import or export; use `await import(...)`"))
        }
    });
    Ok(Program::Script(Script { span, body: statements.collect::<Result<_, _>>()?, shebang }))
}

/// Node runs a CommonJS file as the body of a function with these parameters.
fn check_wrapper_parameters(scopes: &Scopes) -> Result<(), SyntaxError> {
    const PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];
    let mut bindings = scopes[ScopeId::ROOT].bindings.iter().map(|&id| &scopes[id]);
    match bindings.find(|it| it.kind.is_lexical() && PARAMETERS.contains(&&*it.name)) {
        Some(it) => {
            Err(SyntaxError::new(it.span, format!("Identifier '{}' has already been declared", it.name)))
        }
        None => Ok(()),
    }
}
