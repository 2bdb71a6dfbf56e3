//! The early errors that need no scopes, found in one walk that also repairs swc's tree.

mod expression;
mod function;
mod identifiers;
mod module;
mod names;
mod repair;
mod statement;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith};

pub(crate) use identifiers::is_identifier_name;
use names::IdentifierUsage;
pub(crate) use names::is_reserved_word;

use crate::parse::{Limit, StackLimits, TokenPositions, create_unexpected_token_error};
use crate::scope::has_use_strict;
use crate::{Goal, Source, SyntaxError};

pub(crate) const MISPLACED_AWAIT: &str =
    "await is only valid in async functions and the top level bodies of modules";

/// Reports the first early error in `program`, or converts it to the form that `docs/syntax.md` describes.
pub(crate) fn check_program(
    program: &mut Program,
    source: &Source,
    goal: &Goal,
    token_positions: TokenPositions,
    limits: StackLimits,
) -> Result<(), SyntaxError> {
    let mut checker = Checker {
        source,
        is_module: *goal == Goal::Module,
        grammar: GrammarFlags::from_goal(goal),
        labels: FxHashMap::default(),
        limits,
        depth: 0,
        nesting_depth: 0,
        statement_start: BytePos::DUMMY,
        constructor_start: BytePos::DUMMY,
        braces_after_semicolon: token_positions.braces_after_semicolon,
        unattached_decorators: token_positions.decorators.into_iter().collect(),
        error: None,
    };
    match program {
        Program::Script(script) => {
            checker.grammar.strict |= has_use_strict(&script.body);
            if *goal != Goal::CommonJs {
                checker.forbid_using(&script.body, "at the top level of a script");
            }
            script.body.visit_mut_with(&mut checker);
        }
        Program::Module(module) => checker.check_module(module),
    }
    if let Some(&position) = checker.unattached_decorators.iter().min() {
        checker.report_error(
            Span::new(position, position + BytePos(1)),
            "Decorators are only valid on classes and their members",
        );
    }
    checker.error.map_or_else(|| identifiers::check_identifiers(program, source), Err)
}

struct Checker<'a> {
    source: &'a Source,
    is_module: bool,
    grammar: GrammarFlags,
    /// The enclosing labels in the current function, and whether each labels a loop.
    labels: FxHashMap<Atom, bool>,
    limits: StackLimits,
    depth: usize,
    /// The count of active `with_grammar_flags` calls. Its limit bounds the scope chain that resolves a name.
    nesting_depth: usize,
    /// Where the latest expression statement starts.
    statement_start: BytePos,
    /// Where the operand of the latest `new` starts.
    constructor_start: BytePos,
    braces_after_semicolon: Vec<BytePos>,
    unattached_decorators: FxHashSet<BytePos>,
    error: Option<SyntaxError>,
}

/// The grammar parameters of the current position, and the constructs that are allowed there.
#[derive(Clone, Copy, Default)]
struct GrammarFlags {
    strict: bool,
    yield_is_keyword: bool,
    await_is_keyword: bool,
    can_await: bool,
    in_parameters: bool,
    can_return: bool,
    can_break: bool,
    can_continue: bool,
    has_new_target: bool,
    has_super_property: bool,
    has_super_call: bool,
    forbids_arguments: bool,
}

impl GrammarFlags {
    fn from_goal(goal: &Goal) -> Self {
        let defaults = Self::default();
        match goal {
            Goal::Script => defaults,
            Goal::AsyncScript => Self { can_await: true, await_is_keyword: true, ..defaults },
            Goal::Module => Self { strict: true, can_await: true, ..defaults },
            Goal::CommonJs => Self { can_return: true, has_new_target: true, ..defaults },
            Goal::Eval(outer) => Self {
                strict: outer.strict,
                has_new_target: outer.in_function,
                has_super_property: outer.in_method,
                has_super_call: outer.in_derived_constructor,
                forbids_arguments: outer.in_field_initializer,
                ..defaults
            },
        }
    }
}

impl<'a> Checker<'a> {
    #[cold]
    fn report_error(&mut self, span: Span, message: impl Into<String>) {
        self.error.get_or_insert_with(|| SyntaxError::new(span, message));
    }

    #[inline]
    fn require_condition(&mut self, condition: bool, span: Span, message: &str) {
        if !condition {
            self.report_error(span, message);
        }
    }

    #[cold]
    fn report_unexpected_token(&mut self, span: Span) {
        self.error.get_or_insert_with(|| create_unexpected_token_error(span, self.source));
    }

    #[cold]
    fn report_too_deep(&mut self, span: Span) {
        let limit = if self.nesting_depth > self.limits.max_nesting { Limit::Nesting } else { Limit::Depth };
        self.error.get_or_insert_with(|| self.limits.report_exceeded_limit(limit, span));
    }

    fn with_grammar_flags(&mut self, grammar: GrammarFlags, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.grammar, grammar);
        self.nesting_depth += 1;
        visit(self);
        self.nesting_depth -= 1;
        self.grammar = outer;
    }

    /// Visits `node` as one more level of the tree, unless an error has ended the walk.
    #[inline(always)]
    fn visit_with_depth_check<T: Spanned>(&mut self, node: &mut T, visit: impl FnOnce(&mut Self, &mut T)) {
        if self.depth == self.limits.max_depth || self.nesting_depth > self.limits.max_nesting {
            self.report_too_deep(node.span());
        }
        if self.error.is_none() {
            self.depth += 1;
            visit(self, node);
            self.depth -= 1;
        }
    }

    fn get_text_from(&self, position: BytePos) -> &'a str {
        &self.source.text()[self.source.offset(position)..]
    }
}

impl VisitMut for Checker<'_> {
    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        self.visit_with_depth_check(expr, Self::check_expression);
    }

    fn visit_mut_stmt(&mut self, statement: &mut Stmt) {
        self.visit_with_depth_check(statement, Self::check_statement);
    }

    fn visit_mut_decl(&mut self, declaration: &mut Decl) {
        self.check_declaration(declaration);
    }

    fn visit_mut_var_decl(&mut self, declaration: &mut VarDecl) {
        self.check_variable_declaration(declaration);
    }

    fn visit_mut_catch_clause(&mut self, clause: &mut CatchClause) {
        if let Some(parameter) = &mut clause.param {
            self.check_pattern(parameter, IdentifierUsage::Binding);
        }
        clause.body.visit_mut_with(self);
    }

    fn visit_mut_fn_expr(&mut self, expr: &mut FnExpr) {
        self.check_function_expression(expr);
    }

    fn visit_mut_class_expr(&mut self, expr: &mut ClassExpr) {
        self.check_class(expr.ident.as_ref(), &mut expr.class);
    }

    /// Called only for methods and accessors.
    fn visit_mut_function(&mut self, method: &mut Function) {
        self.check_method(method);
    }

    fn visit_mut_member_expr(&mut self, member: &mut MemberExpr) {
        if member.span.lo == self.statement_start
            && member.prop.is_computed()
            && self.is_bare_let(&member.obj)
        {
            self.report_error(member.obj.span(), statement::MISPLACED_LEXICAL_DECLARATION);
        }
        member.visit_mut_children_with(self);
    }

    fn visit_mut_super_prop_expr(&mut self, expr: &mut SuperPropExpr) {
        self.require_condition(self.grammar.has_super_property, expr.obj.span, expression::MISPLACED_SUPER);
        expr.prop.visit_mut_with(self);
    }

    fn visit_mut_prop_name(&mut self, key: &mut PropName) {
        repair::restore_in_key(key);
        key.visit_mut_children_with(self);
    }

    fn visit_mut_str(&mut self, literal: &mut Str) {
        self.check_string_literal(literal);
    }

    fn visit_mut_number(&mut self, literal: &mut Number) {
        self.check_number_literal(literal);
    }

    fn visit_mut_regex(&mut self, literal: &mut Regex) {
        self.check_regex_literal(literal);
    }
}
