//! Rewrites blocks, loops and `switch`, and generates the code that runs on entry to their scopes.

use std::mem::{replace, take};

use swc_atoms::Atom;
use swc_common::util::take::Take;
use swc_common::{BytePos, DUMMY_SP, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;
use unsugar_syntax::scope::{BindingId, BindingKind, ScopeId, ScopeKind};

use super::references::{build_box, build_box_access};
use super::{Rewriter, bind_catch_functions, bind_catch_parameters};
use crate::lower::build::*;
use crate::lower::to_var::helpers::RuntimeHelper;
use crate::lower::to_var::plan::{Storage, TdzGuard};

/// The scope-entry code that is generated around a statement and its labels.
#[derive(Default)]
struct ScopeEntry {
    /// A temporary and its value, which is evaluated outside the scope of the `catch` `parameters`.
    evaluated_first: Option<(Atom, Box<Expr>)>,
    parameters: Vec<(Atom, Box<Expr>)>,
    /// The statements that precede the original, inside the `catch` blocks.
    before: Vec<Stmt>,
}

impl Rewriter<'_, '_> {
    pub(super) fn rewrite_statement_list(&mut self, statements: &mut Vec<Stmt>) {
        let (mut before, mut previous_end) = (Vec::new(), BytePos::DUMMY);
        let mut visit = |current: &mut Stmt, before: &mut Vec<Stmt>| {
            if !self.skip_if_untouched(current.span(), &mut previous_end) {
                self.rewrite_statement(current, before);
            }
        };
        let first_expanded_index = statements.iter_mut().position(|current| {
            visit(current, &mut before);
            !before.is_empty() || is_removed(current)
        });
        let Some(index) = first_expanded_index else { return };
        for (offset, mut current) in statements.split_off(index).into_iter().enumerate() {
            if offset > 0 {
                visit(&mut current, &mut before);
            }
            statements.append(&mut before);
            if !is_removed(&current) {
                statements.push(current);
            }
        }
    }

    /// The body of an `if`, a loop or a `with`, where exactly one statement fits.
    pub(super) fn rewrite_substatement(&mut self, body: &mut Stmt) {
        let mut statements = Vec::new();
        self.rewrite_statement(body, &mut statements);
        if !statements.is_empty() {
            statements.push(body.take());
            *body = build_block(DUMMY_SP, statements);
        }
    }

    /// Rewrites `labelled` in place, and adds to `before` what must precede it.
    pub(super) fn rewrite_statement(&mut self, labelled: &mut Stmt, before: &mut Vec<Stmt>) {
        let entry = match skip_labels_mut(labelled) {
            Stmt::Decl(declared) => {
                let Some(mut statements) = self.rewrite_declaration(declared) else { return };
                *labelled = statements.pop().unwrap_or_else(Stmt::dummy);
                return before.append(&mut statements);
            }
            Stmt::For(node) => self.rewrite_for_loop(node),
            Stmt::ForIn(ForInStmt { span, left, right, body })
            | Stmt::ForOf(ForOfStmt { span, left, right, body, .. }) => {
                self.rewrite_for_in_of(*span, left, right, body)
            }
            Stmt::Switch(node) => self.rewrite_switch(node),
            Stmt::With(node) => return self.rewrite_with(node),
            other => return other.visit_mut_children_with(self),
        };
        let ScopeEntry { evaluated_first, parameters, before: mut inside } = entry;
        if parameters.is_empty() {
            return before.append(&mut inside);
        }
        inside.push(labelled.take());
        let mut statements = bind_catch_parameters(parameters, inside);
        if let Some((name, value)) = evaluated_first {
            statements.insert(0, build_statement(build_name_assignment(&name, keep_anonymous(value))));
            statements = bind_catch_parameters(vec![(name, build_undefined())], statements);
        }
        *labelled = build_single_statement(statements);
    }

    pub(super) fn rewrite_block(&mut self, block: &mut BlockStmt) {
        let scope = ScopeId::from_ctxt(block.ctxt);
        // A block generated after scope analysis has the root's scope ID.
        if scope == ScopeId::ROOT || self.scopes[scope].bindings.is_empty() {
            return self.rewrite_statement_list(&mut block.stmts);
        }
        let ScopeEntry { parameters, before, .. } =
            self.with_scope(scope, |this| this.rewrite_statement_list(&mut block.stmts));
        block.stmts.splice(0..0, before);
        block.stmts = bind_catch_parameters(parameters, take(&mut block.stmts));
    }

    /// Calls `visit` for the code of `scope`, and returns the scope's entry code.
    fn with_scope(&mut self, scope: ScopeId, visit: impl FnOnce(&mut Self)) -> ScopeEntry {
        let (parameters, prologue) = (self.build_catch_parameters(scope), self.build_prologue(scope));
        let outer = replace(&mut self.hoisted, prologue.into_iter().collect());
        visit(self);
        ScopeEntry { evaluated_first: None, parameters, before: replace(&mut self.hoisted, outer) }
    }

    /// Builds the `var` statement for the bindings of `scope` that need a box or a TDZ sentinel on entry.
    pub(super) fn build_prologue(&mut self, scope: ScopeId) -> Option<Stmt> {
        let mut variables = Vec::new();
        for &id in &self.scopes[scope].bindings {
            let value = match (self.plan[id].storage, self.plan[id].guard) {
                (Storage::EarlyBox, _) => build_box(self.build_uninitialized_value(id)),
                (Storage::Var, TdzGuard::Sentinel) => self.build_uninitialized_value(id),
                _ => continue,
            };
            variables.push(build_declarator(build_ident(self.get_name(id)), Some(value)));
        }
        (!variables.is_empty()).then(|| build_declaration(VarDeclKind::Var, variables))
    }

    pub(super) fn build_catch_parameters(&mut self, scope: ScopeId) -> Vec<(Atom, Box<Expr>)> {
        let (scopes, plan) = (self.scopes, self.plan);
        let catch_bindings = scopes[scope].bindings.iter().filter(|&&id| plan[id].storage == Storage::Catch);
        catch_bindings.map(|&id| (scopes[id].name.clone(), self.build_uninitialized_value(id))).collect()
    }

    fn build_uninitialized_value(&mut self, id: BindingId) -> Box<Expr> {
        match self.plan[id].guard {
            TdzGuard::Sentinel => build_read(&self.require_helper(RuntimeHelper::DeadZone, Some(id))),
            TdzGuard::Falsy | TdzGuard::None => build_undefined(),
        }
    }

    fn rewrite_for_loop(&mut self, node: &mut ForStmt) -> ScopeEntry {
        let (Some(scope), Some(VarDeclOrExpr::VarDecl(head))) =
            (self.scopes.find_scope_at(node.span, ScopeKind::Loop), &mut node.init)
        else {
            node.visit_mut_children_with(self);
            return ScopeEntry::default();
        };
        let mut moved = None;
        let mut entry = self.with_scope(scope, |this| moved = this.rewrite_var_decl(head));
        node.test.visit_mut_with(self);
        node.body.visit_mut_with(self);
        node.update.visit_mut_with(self);

        // Each iteration copies the box. The first needs a copy only if a closure in the initialiser captures
        // it.
        let (mut first_copies, mut copies) = (Vec::new(), Vec::new());
        for &id in &self.scopes[scope].bindings {
            if self.plan[id].storage.is_box() && self.scopes[id].kind == BindingKind::Let {
                let name = self.get_name(id);
                let copy = build_box(build_box_access(DUMMY_SP, build_read(name)).into());
                if self.plan.analysis.bindings[id.index()].is_captured_in_head {
                    first_copies.push(build_declarator(build_ident(name), Some(copy.clone())));
                }
                copies.push(build_name_assignment(name, copy));
            }
        }
        if !copies.is_empty() {
            node.update = build_sequence(copies.into_iter().chain(node.update.take()));
        }
        if let Some(mut statements) = moved {
            entry.before.append(&mut statements);
            head.kind = VarDeclKind::Var;
        }
        head.decls.append(&mut first_copies);
        if head.decls.is_empty() {
            node.init = None;
        }
        entry
    }

    /// Rewrites a `for in` or `for of`. If `head` needs more than plain `var`s, it moves into `body` and
    /// reads a temporary.
    fn rewrite_for_in_of(
        &mut self,
        span: Span,
        head: &mut ForHead,
        subject: &mut Box<Expr>,
        body: &mut Stmt,
    ) -> ScopeEntry {
        subject.visit_mut_with(self);
        let is_plain =
            |id: &BindingId| self.plan[*id].storage == Storage::Var && self.plan[*id].guard == TdzGuard::None;
        let scope = self.scopes.find_scope_at(span, ScopeKind::Loop);
        let scope = scope.filter(|&it| !self.scopes[it].bindings.iter().all(is_plain));
        let (Some(scope), ForHead::VarDecl(declared)) = (scope, &mut *head) else {
            match head {
                ForHead::VarDecl(declared) => self.rewrite_head_in_place(declared),
                other => other.visit_mut_with(self),
            }
            body.visit_mut_with(self);
            return ScopeEntry::default();
        };

        let item = self.intern_temporary("item");
        let mut declared = declared.take();
        let ScopeEntry { parameters, before: mut iteration_body, .. } = self.with_scope(scope, |_| {});
        iteration_body.extend(self.rewrite_head_to_statements(&mut declared, &item));
        body.visit_mut_with(self);
        let body_span = body.as_block().map_or(DUMMY_SP, |it| it.span);
        match body.take() {
            Stmt::Block(inner) if !inner.stmts.iter().any(is_using) => iteration_body.extend(inner.stmts),
            other => iteration_body.push(other),
        }
        *body = build_block(body_span, bind_catch_parameters(parameters, iteration_body));
        if self.var_scope.forbids_vars || self.var_scope.is_under_with {
            *head = ForHead::Pat(build_ident(&item).into());
            return ScopeEntry { parameters: vec![(item, build_undefined())], ..Default::default() };
        }
        *head =
            VarDecl { decls: vec![build_declarator(build_ident(&item), None)], ..Default::default() }.into();
        ScopeEntry::default()
    }

    fn rewrite_switch(&mut self, node: &mut SwitchStmt) -> ScopeEntry {
        node.discriminant.visit_mut_with(self);
        let mut entry = self.with_scope(ScopeId::from_ctxt(node.body_ctxt), |this| {
            for case in &mut node.cases {
                case.test.visit_mut_with(this);
                this.rewrite_statement_list(&mut case.cons);
            }
        });
        if !entry.parameters.is_empty() {
            // The discriminant is evaluated outside the `catch` parameters, which could shadow its
            // references.
            let name = self.intern_temporary("discriminant");
            let value = replace(&mut node.discriminant, build_read(&name));
            entry.evaluated_first = Some((name, value));
        }
        entry
    }

    /// Declares separate helpers in the body if `node.obj` could shadow the outer ones.
    fn rewrite_with(&mut self, node: &mut WithStmt) {
        let may_be_proxy_object = may_be_proxy(&node.obj);
        node.obj.visit_mut_with(self);
        let outer_helpers = may_be_proxy_object.then(|| self.local_helpers.replace(Vec::new()));
        let outer = (self.var_scope.is_under_with, self.var_scope.is_under_possible_proxy);
        (self.var_scope.is_under_with, self.var_scope.is_under_possible_proxy) =
            (true, may_be_proxy_object || outer.1);
        node.body.visit_mut_with(self);
        (self.var_scope.is_under_with, self.var_scope.is_under_possible_proxy) = outer;
        if let Some(helpers) = outer_helpers.and_then(|outer| replace(&mut self.local_helpers, outer)) {
            let functions = self.declare_helpers(helpers, true);
            *node.body = build_single_statement(bind_catch_functions(functions, vec![*node.body.take()]));
        }
    }
}

/// Whether `statement` is the placeholder for a removed statement.
fn is_removed(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Empty(it) if it.span.is_dummy())
}

fn is_using(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Decl(Decl::Using(_)))
}
