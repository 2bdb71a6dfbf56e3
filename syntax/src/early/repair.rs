//! Reverts the token rewrites of `parse::filter`, and builds trees for syntax that swc has no node for.

use swc_common::util::take::Take;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use crate::Source;
use crate::trivia::skip_trivia;

fn is_inserted(span: Span) -> bool {
    span.lo == span.hi
}

/// `f()._ = 1` becomes `(f()) = 1`, and `(a)._ = 1` becomes `(a) = 1`.
pub(super) fn restore_assignment_target(target: &mut AssignTarget) {
    if let AssignTarget::Simple(SimpleAssignTarget::Member(member)) = target
        && is_inserted(member.prop.span())
    {
        let parenthesized = match *member.obj.take() {
            Expr::Paren(it) => it,
            other => ParenExpr { span: member.span, expr: Box::new(other) },
        };
        *target = SimpleAssignTarget::Paren(parenthesized).into();
    }
}

/// `[(a)._ = 1] = b` becomes `[(a) = 1] = b`.
pub(super) fn restore_pattern_target(target: &mut Expr) {
    if let Expr::Member(member) = target
        && is_inserted(member.prop.span())
    {
        *target = *member.obj.take();
    }
}

/// An `instanceof` operator that is spelled `in` becomes `in`.
pub(super) fn restore_in_operator(binary: &mut BinExpr, source: &Source) {
    if !skip_trivia(&source.text()[source.offset(binary.left.span_hi())..]).starts_with("instanceof") {
        binary.op = BinaryOp::In;
    }
}

/// A key `instanceof` that is spelled `in` becomes `in`.
pub(super) fn restore_in_key(key: &mut PropName) {
    if let PropName::Ident(name) = key
        && (name.span.hi - name.span.lo).0 as usize == "in".len()
        && name.sym == "instanceof"
    {
        name.sym = "in".into();
    }
}

/// `else with (_) if` becomes `else if`.
pub(super) fn restore_else_if(alternate: &mut Box<Stmt>) {
    if let Stmt::With(with) = &mut **alternate
        && is_inserted(with.obj.span())
    {
        *alternate = with.body.take();
    }
}

/// `for (var a = 1, _ in b)` becomes `for (var a = 1 in b)`.
pub(super) fn restore_loop_declaration(declaration: &mut VarDecl) {
    declaration.decls.pop_if(|it| is_inserted(it.name.span()));
}

/// If `declaration` is a `using` that was rewritten to `const`, returns whether it is an `await using`.
pub(super) fn detect_rewritten_using(declaration: &VarDecl, source: &Source) -> Option<bool> {
    if declaration.kind != VarDeclKind::Const {
        return None;
    }
    let text = source.slice(declaration.span);
    (!text.starts_with('c')).then(|| text.starts_with('a'))
}

fn take_using(declaration: &mut VarDecl, source: &Source) -> Option<Box<UsingDecl>> {
    let is_await = detect_rewritten_using(declaration, source)?;
    Some(Box::new(UsingDecl { span: declaration.span, is_await, decls: declaration.decls.take() }))
}

pub(super) fn restore_loop_head(head: &mut ForHead, source: &Source) {
    match head {
        ForHead::VarDecl(declaration) => {
            if let Some(using) = take_using(declaration, source) {
                *head = ForHead::UsingDecl(using);
            }
        }
        // `for (\u0061sync of a)` is printed without its escape, and then needs parentheses.
        ForHead::Pat(pattern) => {
            if let Pat::Ident(name) = &**pattern
                && name.sym == "async"
            {
                **pattern = Pat::Expr(ParenExpr { span: name.span, expr: name.id.clone().into() }.into());
            }
        }
        ForHead::UsingDecl(_) => {}
    }
}

/// `for (using a = b; c; d) e` becomes `{ using a = b; for (; c; d) e }`.
pub(super) fn restore_for_using(statement: &mut Stmt, source: &Source) {
    if let Stmt::For(node) = statement
        && let Some(VarDeclOrExpr::VarDecl(declaration)) = &mut node.init
        && let Some(using) = take_using(declaration, source)
    {
        node.init = None;
        let span = node.span;
        let stmts = vec![Stmt::Decl(Decl::Using(using)), statement.take()];
        *statement = BlockStmt { span, stmts, ..BlockStmt::default() }.into();
    }
}

/// After [`restore_for_using`], `label: { using; loop }` becomes `{ using; label: loop }`.
pub(super) fn move_label_to_loop(statement: &mut Stmt) {
    if let Stmt::Labeled(labelled) = statement
        && let Stmt::Block(mut block) = *labelled.body.take()
    {
        block.span = labelled.span;
        *labelled.body = block.stmts[1].take();
        block.stmts[1] = statement.take();
        *statement = block.into();
    }
}

pub(super) fn wrap_in_block(statement: &mut Stmt) {
    *statement =
        BlockStmt { span: statement.span(), stmts: vec![statement.take()], ..BlockStmt::default() }.into();
}

/// swc drops the parentheses of `@(a + b)`.
pub(super) fn parenthesize_decorator(decorator: &mut Decorator) {
    if !decorator.expr.is_ident() {
        decorator.expr = ParenExpr { span: decorator.expr.span(), expr: decorator.expr.take() }.into();
    }
}
