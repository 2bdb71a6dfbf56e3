//! Prepares a tree for the code generator: extracts the statements to copy, normalises parentheses, and finds
//! the single-line objects.
//!
//! The parser keeps the source's parentheses as nodes, and the passes' builders add those that precedence may
//! need. This module adds those that the grammar's lookahead restrictions require.

use rustc_hash::FxHashSet;
use swc_common::util::take::Take;
use swc_common::{BytePos, Span};
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};
use unsugar_syntax::Source;

use super::copies::CopiedRuns;
use super::lines::are_on_same_line;
use crate::lower::FIRST_ANCHOR;
use crate::lower::build::parenthesize;

/// The anchor that marks a generated object literal to be printed on one line.
pub(super) const FLAT_OBJECT: BytePos = FIRST_ANCHOR;

/// A longer object gets a line for each property.
const MAX_FLAT_BYTES: u32 = 120;

/// Returns the start positions of the object literals that are printed on one line.
pub(super) fn prepare_tree(
    program: &mut Program,
    source: &Source,
    copied_runs: &mut CopiedRuns,
) -> FxHashSet<BytePos> {
    let mut preparer = Preparer { source, copied_runs, flat_objects: FxHashSet::default() };
    program.visit_mut_with(&mut preparer);
    preparer.flat_objects
}

struct Preparer<'a, 'b> {
    source: &'a Source,
    copied_runs: &'a mut CopiedRuns<'b>,
    flat_objects: FxHashSet<BytePos>,
}

impl Preparer<'_, '_> {
    /// Visits `expr` in a position that accepts any AssignmentExpression, and removes generated parentheses
    /// around it.
    fn visit_assignment_position(&mut self, expr: &mut Expr) {
        if let Expr::Paren(ParenExpr { span, expr: inner }) = expr
            && span.is_dummy()
            && (inner.is_cond() || inner.is_bin())
        {
            *expr = *inner.take();
        }
        expr.visit_mut_with(self);
    }
}

impl VisitMut for Preparer<'_, '_> {
    noop_visit_mut_type!();

    fn visit_mut_stmts(&mut self, statements: &mut Vec<Stmt>) {
        self.copied_runs.extract_runs(statements);
        statements.visit_mut_children_with(self);
    }

    fn visit_mut_module_items(&mut self, items: &mut Vec<ModuleItem>) {
        self.copied_runs.extract_runs(items);
        items.visit_mut_children_with(self);
    }

    fn visit_mut_object_lit(&mut self, object: &mut ObjectLit) {
        object.visit_mut_children_with(self);
        let Span { lo, hi } = object.span;
        if object.span.is_dummy() {
            if object.props.len() == 1 {
                // The generator also reports the last byte and the end, which must differ from the start.
                object.span = Span::new(FLAT_OBJECT, FLAT_OBJECT + BytePos(2));
            }
        } else if (hi - lo).0 <= MAX_FLAT_BYTES
            && !object.props.iter().any(has_statements)
            && are_on_same_line(self.source, lo, hi)
        {
            self.flat_objects.insert(lo);
        }
    }

    fn visit_mut_expr_or_spread(&mut self, item: &mut ExprOrSpread) {
        self.visit_assignment_position(&mut item.expr);
    }

    fn visit_mut_assign_expr(&mut self, assignment: &mut AssignExpr) {
        assignment.left.visit_mut_with(self);
        self.visit_assignment_position(&mut assignment.right);
    }

    /// Called for an initialiser, a `return` argument, a loop test and other optional expressions.
    fn visit_mut_opt_expr(&mut self, expr: &mut Option<Box<Expr>>) {
        expr.iter_mut().for_each(|it| self.visit_assignment_position(it));
    }

    fn visit_mut_if_stmt(&mut self, node: &mut IfStmt) {
        self.visit_assignment_position(&mut node.test);
        node.cons.visit_mut_with(self);
        node.alt.visit_mut_with(self);
    }

    /// Bypasses `visit_mut_opt_expr`: the heritage is a LeftHandSideExpression, so it keeps its parentheses.
    fn visit_mut_class(&mut self, class: &mut Class) {
        class.decorators.visit_mut_with(self);
        class.super_class.iter_mut().for_each(|it| it.visit_mut_with(self));
        class.body.visit_mut_with(self);
    }

    fn visit_mut_expr_stmt(&mut self, statement: &mut ExprStmt) {
        self.visit_assignment_position(&mut statement.expr);
        if starts_like_other_statement(&statement.expr) {
            statement.expr = parenthesize(statement.expr.take());
        }
    }

    /// `let[` starts a declaration, `for (let.a of b)` is forbidden, and a dot would continue an integer.
    fn visit_mut_member_expr(&mut self, member: &mut MemberExpr) {
        member.visit_mut_children_with(self);
        if member.obj.is_ident_ref_to("let") || (!member.prop.is_computed() && is_digit_sequence(&member.obj))
        {
            member.obj = parenthesize(member.obj.take());
        }
    }

    fn visit_mut_for_head(&mut self, head: &mut ForHead) {
        head.visit_mut_children_with(self);
        let ForHead::Pat(target) = head else { return };
        let name = target.as_ident().map(|it| &it.id).or_else(|| target.as_expr()?.as_ident());
        if let Some(name) = name.filter(|it| matches!(&*it.sym, "let" | "async" | "using")) {
            **target = Pat::Expr(parenthesize(name.clone().into()));
        }
    }
}

fn is_digit_sequence(expr: &Expr) -> bool {
    let Expr::Lit(Lit::Num(number)) = expr else { return false };
    number.raw.as_ref().is_none_or(|raw| raw.bytes().all(|it| it.is_ascii_digit() || it == b'_'))
}

fn has_statements(property: &PropOrSpread) -> bool {
    let has_body = |function: &Function| function.body.as_ref().is_some_and(|it| !it.stmts.is_empty());
    match property.as_prop().map(|it| &**it) {
        Some(
            Prop::Method(MethodProp { function, .. })
            | Prop::Getter(GetterProp { function, .. })
            | Prop::Setter(SetterProp { function, .. }),
        ) => has_body(function),
        Some(Prop::KeyValue(it)) => match &*it.value {
            Expr::Fn(it) => has_body(&it.function),
            Expr::Arrow(it) => {
                matches!(&*it.body, ArrowFunctionBody::FunctionBody(it) if !it.stmts.is_empty())
            }
            Expr::Object(it) => it.props.iter().any(has_statements),
            _ => false,
        },
        _ => false,
    }
}

/// Whether the first token is `{`, `function` or `class`.
fn starts_like_other_statement(mut expr: &Expr) -> bool {
    loop {
        expr = match expr {
            Expr::Object(_) | Expr::Fn(_) | Expr::Class(_) => return true,
            Expr::Assign(it) => match &it.left {
                AssignTarget::Simple(SimpleAssignTarget::Member(member)) => &member.obj,
                target => return matches!(target, AssignTarget::Pat(AssignTargetPat::Object(_))),
            },
            Expr::Bin(BinExpr { left: first, .. })
            | Expr::Cond(CondExpr { test: first, .. })
            | Expr::Member(MemberExpr { obj: first, .. })
            | Expr::Call(CallExpr { callee: Callee::Expr(first), .. })
            | Expr::TaggedTpl(TaggedTpl { tag: first, .. })
            | Expr::Update(UpdateExpr { prefix: false, arg: first, .. }) => first,
            Expr::Seq(it) => &it.exprs[0],
            Expr::OptChain(it) => match &*it.base {
                OptChainBase::Member(member) => &member.obj,
                OptChainBase::Call(call) => &call.callee,
            },
            _ => return false,
        }
    }
}
