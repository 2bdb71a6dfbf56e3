//! The rewriter's traversal, and the rewrites of calls and functions.

use swc_common::DUMMY_SP;
use swc_common::util::take::Take;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};
use unsugar_syntax::scope::{ScopeId, ScopeKind, is_direct_eval};

use super::Rewriter;
use super::closures::build_own_key;
use crate::lower::build::*;
use crate::lower::to_var::explain;
use crate::lower::to_var::helpers::RuntimeHelper;

impl VisitMut for Rewriter<'_, '_> {
    noop_visit_mut_type!();

    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        self.rewrite_expression(expr);
    }

    fn visit_mut_stmt(&mut self, body: &mut Stmt) {
        self.rewrite_substatement(body);
    }

    fn visit_mut_block_stmt(&mut self, block: &mut BlockStmt) {
        self.rewrite_block(block);
    }

    /// Called only for a `var` declaration in a loop head.
    fn visit_mut_var_decl(&mut self, var: &mut VarDecl) {
        self.rewrite_declaration_in_place(var);
    }

    /// Called only for `using` declarations.
    fn visit_mut_var_declarator(&mut self, declared: &mut VarDeclarator) {
        self.rewrite_target_and_value(&mut declared.name, declared.init.as_deref_mut());
    }

    fn visit_mut_pat(&mut self, pattern: &mut Pat) {
        self.rewrite_target_and_value(pattern, None);
    }

    fn visit_mut_assign_pat(&mut self, pattern: &mut AssignPat) {
        self.rewrite_target_and_value(&mut pattern.left, Some(&mut pattern.right));
    }

    fn visit_mut_object_pat_prop(&mut self, property: &mut ObjectPatProp) {
        let ObjectPatProp::Assign(AssignPatProp { span, key, value }) = property else {
            return property.visit_mut_children_with(self);
        };
        let mut target = Pat::Ident(key.clone());
        self.rewrite_target_and_value(&mut target, value.as_deref_mut());
        if target.as_ident().is_some_and(|it| it.sym == key.sym) {
            return;
        }
        if let Some(right) = value.take() {
            target = AssignPat { span: *span, left: Box::new(target), right }.into();
        }
        *property =
            KeyValuePatProp { key: IdentName::from(key.id.take()).into(), value: Box::new(target) }.into();
    }

    fn visit_mut_prop(&mut self, property: &mut Prop) {
        match property {
            Prop::Shorthand(ident) => {
                if let Some(changed) = self.resolve_changed_reference(ident) {
                    let (key, value) =
                        (build_own_key(&ident.sym, ident.span), self.build_checked_read(changed, ident));
                    *property = KeyValueProp { key, value }.into();
                }
            }
            Prop::KeyValue(KeyValueProp { key: PropName::Ident(key), value }) if key.sym != "__proto__" => {
                self.rewrite_named_value(value, &key.sym, false);
            }
            _ => property.visit_mut_children_with(self),
        }
    }

    fn visit_mut_call_expr(&mut self, call: &mut CallExpr) {
        if let Callee::Expr(callee) = &mut call.callee {
            self.rewrite_callee(callee);
        }
        call.args.visit_mut_with(self);
        if is_direct_eval(call) {
            self.rewrite_direct_eval(call);
        }
    }

    fn visit_mut_opt_call(&mut self, call: &mut OptCall) {
        self.rewrite_callee(&mut call.callee);
        call.args.visit_mut_with(self);
    }

    fn visit_mut_tagged_tpl(&mut self, template: &mut TaggedTpl) {
        self.rewrite_callee(&mut template.tag);
        template.tpl.visit_mut_with(self);
    }

    fn visit_mut_new_expr(&mut self, new: &mut NewExpr) {
        new.visit_mut_children_with(self);
        if starts_with_call(&new.callee) {
            new.callee = parenthesize(new.callee.take());
        }
    }

    fn visit_mut_decorator(&mut self, decorator: &mut Decorator) {
        self.rewrite_callee(&mut decorator.expr);
        if !decorator.expr.is_ident() && !decorator.expr.is_paren() {
            decorator.expr = parenthesize(decorator.expr.take());
        }
    }

    fn visit_mut_function(&mut self, function: &mut Function) {
        function.decorators.visit_mut_with(self);
        function.params.visit_mut_with(self);
        function
            .body
            .iter_mut()
            .for_each(|body| self.rewrite_function_body(ScopeId::from_ctxt(function.ctxt), body));
    }

    fn visit_mut_constructor(&mut self, constructor: &mut Constructor) {
        constructor.params.visit_mut_with(self);
        constructor
            .body
            .iter_mut()
            .for_each(|body| self.rewrite_function_body(ScopeId::from_ctxt(constructor.ctxt), body));
    }

    fn visit_mut_arrow_expr(&mut self, arrow: &mut ArrowExpr) {
        arrow.params.visit_mut_with(self);
        match &mut *arrow.body {
            ArrowFunctionBody::FunctionBody(body) => {
                self.rewrite_function_body(ScopeId::from_ctxt(arrow.ctxt), body)
            }
            ArrowFunctionBody::Expr(body) => self.rewrite_expression(body),
        }
    }

    fn visit_mut_static_block(&mut self, block: &mut StaticBlock) {
        self.rewrite_body(ScopeId::from_ctxt(block.body.ctxt), &mut block.body.stmts);
    }
}

impl Rewriter<'_, '_> {
    /// Rewrites `callee`, as `(0, box.value)` if it is boxed, so that the box does not become `this`.
    fn rewrite_callee(&mut self, callee: &mut Expr) {
        let callee = callee.unwrap_parens_mut();
        let was_name = callee.is_ident();
        self.rewrite_expression(callee);
        if was_name && callee.is_member() {
            *callee = *parenthesize(
                SeqExpr { span: DUMMY_SP, exprs: vec![build_zero(), Box::new(callee.take())] }.into(),
            );
        }
    }

    fn rewrite_direct_eval(&mut self, call_expr: &mut CallExpr) {
        self.clock += 1;
        self.last_eval = self.clock;
        let callee = call_expr.callee.as_expr().and_then(|it| it.unwrap_parens().as_ident());
        let (Some(callee_index), Some(text)) =
            (callee.map(|it| it.ctxt.as_u32()), call_expr.args.first_mut())
        else {
            return;
        };
        if let Some(lowered_source) = self.plan.analysis.lowered_eval_sources.get(&callee_index) {
            self.annotator
                .annotate_span(call_expr.span, |_| "The source text of this `eval` is lowered too.".into());
            text.expr = build_string(lowered_source);
        }
        if let Some(names) = self.plan.analysis.eval_guards.get(&callee_index) {
            self.annotator.annotate_span(call_expr.span, |_| explain::describe_eval_guard(names));
            let helper = build_read(&self.require_helper(RuntimeHelper::CheckEval, None));
            text.expr =
                build_call(helper, [text.expr.take(), build_array(names.iter().map(|it| build_string(it)))]);
        }
    }

    fn rewrite_function_body(&mut self, function: ScopeId, body: &mut FunctionBody) {
        self.rewrite_body(
            self.scopes.find_scope_at(body.span, ScopeKind::Body).unwrap_or(function),
            &mut body.stmts,
        );
    }
}

/// Whether `callee` starts with a call, whose arguments `new` would parse as its own.
fn starts_with_call(mut callee: &Expr) -> bool {
    loop {
        callee = match callee {
            Expr::Member(MemberExpr { obj: first, .. }) | Expr::TaggedTpl(TaggedTpl { tag: first, .. }) => {
                first
            }
            other => return other.is_call(),
        }
    }
}
