//! Rewrites declarations to `var`s, or to assignments to storage that is created on block entry.

use std::mem::take;

use swc_atoms::Atom;
use swc_common::util::take::Take;
use swc_common::{DUMMY_SP, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;
use unsugar_syntax::bound_names;
use unsugar_syntax::scope::BindingId;

use super::Rewriter;
use super::references::{build_box, build_box_access};
use crate::Refusal;
use crate::lower::build::*;
use crate::lower::to_var::plan::{Storage, VarCopy};

impl Rewriter<'_, '_> {
    /// Returns the statements that replace `declared`, unless it was rewritten in place.
    pub(super) fn rewrite_declaration(&mut self, declared: &mut Decl) -> Option<Vec<Stmt>> {
        match declared {
            Decl::Var(var) => return self.rewrite_var_decl(var),
            Decl::Class(ClassDecl { ident, class, .. }) if let Some(id) = self.get_lowered_binding(ident) => {
                let (span, name) = (class.span, Ident { span: DUMMY_SP, ..ident.clone() });
                let mut value = ClassExpr { ident: Some(ident.take()), class: class.take() }.into();
                self.rewrite_expression(&mut value);
                return Some(vec![self.build_initialization(span, id, name, Box::new(value))]);
            }
            Decl::Fn(FnDecl { ident, function, .. }) if let Some(id) = self.get_lowered_binding(ident) => {
                return Some(
                    self.rewrite_block_function(id, ident.take(), function.take()).into_iter().collect(),
                );
            }
            _ => declared.visit_mut_children_with(self),
        }
        None
    }

    fn get_lowered_binding(&self, ident: &Ident) -> Option<BindingId> {
        self.scopes.get_reference(ident).binding.filter(|&id| self.plan[id].storage != Storage::Native)
    }

    /// Returns the statements that replace `var`, unless it can stay one declaration.
    pub(super) fn rewrite_var_decl(&mut self, var: &mut VarDecl) -> Option<Vec<Stmt>> {
        if var.kind == VarDeclKind::Var || var.decls.iter().all(|it| self.can_remain_declarator(&it.name)) {
            self.rewrite_declaration_in_place(var);
            return None;
        }
        let count = var.decls.len();
        let mut statements = Vec::new();
        for (index, declared) in take(&mut var.decls).into_iter().enumerate() {
            // The statements' spans cover `var.span`, so its comments stay around them.
            let lo = if index == 0 { var.span.lo } else { declared.span.lo };
            let hi = if index + 1 == count { var.span.hi } else { declared.span.hi };
            self.emit_declarator_statement(Span::new(lo, hi), declared, None, &mut statements);
        }
        Some(statements)
    }

    /// Converts the `for in` or `for of` declaration `head` to statements that read the temporary `item`.
    pub(super) fn rewrite_head_to_statements(&mut self, head: &mut VarDecl, item: &Atom) -> Vec<Stmt> {
        let mut statements = Vec::new();
        for declared in take(&mut head.decls) {
            self.emit_declarator_statement(head.span, declared, Some(build_read(item)), &mut statements);
        }
        statements
    }

    pub(super) fn rewrite_declaration_in_place(&mut self, var: &mut VarDecl) {
        let is_lexical = std::mem::replace(&mut var.kind, VarDeclKind::Var) != VarDeclKind::Var;
        for declared in &mut var.decls {
            if is_lexical {
                self.rewrite_lexical_declarator(declared, None);
            } else {
                self.rewrite_target_and_value(&mut declared.name, declared.init.as_deref_mut());
            }
        }
    }

    /// Rewrites the `for in` or `for of` declaration `head` to `var` in place.
    pub(super) fn rewrite_head_in_place(&mut self, head: &mut VarDecl) {
        head.kind = VarDeclKind::Var;
        head.decls
            .iter_mut()
            .for_each(|it| self.rewrite_target_and_value(&mut it.name, it.init.as_deref_mut()));
    }

    fn can_remain_declarator(&self, target: &Pat) -> bool {
        let mut stays = true;
        bound_names(target, &mut |name| {
            stays &= self
                .get_lowered_binding(name)
                .is_none_or(|id| matches!(self.plan[id].storage, Storage::Var | Storage::Box));
        });
        stays
    }

    /// `replacement_value`, if present, replaces the initialiser and is not rewritten.
    fn rewrite_lexical_declarator(
        &mut self,
        declared: &mut VarDeclarator,
        replacement_value: Option<Box<Expr>>,
    ) {
        let binding_plan =
            declared.name.as_ident().and_then(|it| self.get_lowered_binding(it)).map(|id| &self.plan[id]);
        self.rewrite_target_and_value(&mut declared.name, declared.init.as_deref_mut());
        let value = replacement_value.or(declared.init.take());
        declared.init = match binding_plan {
            Some(binding_plan) if binding_plan.storage == Storage::Box => {
                Some(build_box(value.unwrap_or_else(build_undefined)))
            }
            Some(binding_plan) if binding_plan.needs_reset => value.or_else(|| Some(build_undefined())),
            _ => value,
        };
    }

    fn emit_declarator_statement(
        &mut self,
        span: Span,
        mut declared: VarDeclarator,
        replacement_value: Option<Box<Expr>>,
        output: &mut Vec<Stmt>,
    ) {
        if self.can_remain_declarator(&declared.name) {
            self.rewrite_lexical_declarator(&mut declared, replacement_value);
            return output.push(VarDecl { span, decls: vec![declared], ..Default::default() }.into());
        }
        let mut plain = Vec::new();
        bound_names(&declared.name, &mut |name| {
            let id = self.get_lowered_binding(name).filter(|&id| self.plan[id].storage == Storage::Var);
            plain.extend(id.map(|id| build_declarator(build_ident(self.get_name(id)), None)));
        });
        output.extend((!plain.is_empty()).then(|| build_declaration(VarDeclKind::Var, plain)));
        self.rewrite_lexical_declarator(&mut declared, replacement_value);
        let Some(value) = declared.init else { return };
        output.push(
            ExprStmt { span, expr: build_assignment(declared.span, declared.name, value).into() }.into(),
        );
    }

    /// Builds the statement that initialises `id` with `value`, an already rewritten class or function.
    fn build_initialization(&self, span: Span, id: BindingId, mut name: Ident, value: Box<Expr>) -> Stmt {
        name.sym = self.get_name(id).clone();
        let (target, value) = match self.plan[id].storage {
            Storage::Box => return build_var_statement(span, name, build_box(value)),
            Storage::EarlyBox => (Pat::Expr(build_box_access(DUMMY_SP, name.into()).into()), value),
            Storage::Catch => (name.into(), value),
            _ => return build_var_statement(span, name, value),
        };
        ExprStmt { span, expr: build_assignment(DUMMY_SP, target, value).into() }.into()
    }

    /// Moves `function` to the start of its block. Returns the statement, if any, that replaces the
    /// declaration.
    fn rewrite_block_function(
        &mut self,
        id: BindingId,
        name: Ident,
        function: Box<Function>,
    ) -> Option<Stmt> {
        let (binding_plan, info, span) =
            (&self.plan[id], &self.plan.analysis.bindings[id.index()], function.span());
        let source_name = name.sym.clone();
        let mut value: Box<Expr> = FnExpr { ident: info.uses_own_name.then_some(name), function }.into();
        self.rewrite_named_value(&mut value, &source_name, true);
        if binding_plan.storage != Storage::OuterVar {
            let initialization = self.build_initialization(span, id, build_ident(&source_name), value);
            self.hoisted.push(initialization);
            let variable = self.build_storage_access(id, build_ident(&source_name));
            return (binding_plan.var_copy != VarCopy::None)
                .then(|| self.build_var_copy(DUMMY_SP, id, variable));
        }
        let copy = self.build_var_copy(span, id, value);
        if !info.is_used {
            return Some(copy);
        }
        self.hoisted.push(copy);
        None
    }

    fn build_var_copy(&mut self, span: Span, id: BindingId, value: Box<Expr>) -> Stmt {
        let binding = &self.scopes[id];
        let name = &binding.name;
        if self.plan[id].var_copy == VarCopy::Assigned {
            if !self.var_scope.is_wrapped {
                return build_var_statement(span, build_ident(name), value);
            }
            self.var_scope.outer_vars.push(build_declarator(build_ident(name), None));
            return ExprStmt { span, expr: build_name_assignment(name, value) }.into();
        }
        if self.var_scope.is_under_possible_proxy {
            let message = format!(
                "the object of the `with` around this could shadow the `var` that the function `{name}` is \
                 copied to. Declare the function outside the `with`, or assign a function expression"
            );
            self.refusal.get_or_insert(Refusal { message, span: binding.span });
        }
        let setter = self.intern_temporary(&format!("set_{name}"));
        if self.var_scope.setter_names.insert(name.clone()) {
            let parameter = self.intern_temporary("value");
            let function = build_function(
                std::slice::from_ref(&parameter),
                vec![build_statement(build_name_assignment(name, build_read(&parameter)))],
            );
            self.var_scope.outer_vars.push(build_declarator(build_ident(name), None));
            self.var_scope.setters.push(FnDecl { ident: build_ident(&setter), declare: false, function });
        }
        ExprStmt { span, expr: build_call(build_read(&setter), [value]) }.into()
    }
}

fn build_var_statement(span: Span, name: Ident, value: Box<Expr>) -> Stmt {
    VarDecl { span, decls: vec![build_declarator(name, Some(value))], ..Default::default() }.into()
}
