//! Each body begins with what its creation stage declares.
//!
//! ```text
//! before:  "use strict"; use(a); var a = 1, b; function use() {}
//! after:   "use strict"; var a, b; function use() {} use(a); a = 1;
//! ```
//!
//! Requires: the completion value is explicit if it is observable, since `a = 1` has one.
//! Ensures:  each body has at most one `var` list, without initialisers. `let`, `const`, classes and
//!           block-level functions do not move.
//! Pitfall:  `var b;` must not become `b = undefined`, and the directive prologue must stay first.
//! Spec:     #sec-functiondeclarationinstantiation

use std::mem::{replace, take};

use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use swc_common::util::take::Take;
use swc_common::{DUMMY_SP, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};
use unsugar_syntax::bound_names;

use super::Annotator;
use super::build::*;
use super::causes::format_name_list;

const ASSIGNMENT_ANNOTATION: &str = "Was a `var`: only its assignment stays here.";

pub(super) fn hoist_program(program: &mut Program, options: HoistOptions) {
    let mut hoister = Hoister { options, ..Default::default() };
    match program {
        Program::Script(script) => hoister.hoist_body(&mut script.body),
        Program::Module(module) => hoister.hoist_module(&mut module.body),
    }
}

/// Replaces the `var` declarations in `statement` with assignments, and returns their declarators without
/// initialisers. Does not visit nested functions.
pub(super) fn hoist_statement_vars(statement: &mut Stmt) -> Vec<VarDeclarator> {
    let options = HoistOptions { is_printed: true, ..HoistOptions::default() };
    let mut hoister = Hoister { options, skips_functions: true, ..Default::default() };
    hoister.visit_mut_stmt(statement);
    hoister.declarators
}

#[derive(Clone, Copy, Default)]
pub(super) struct HoistOptions<'a> {
    /// The output is printed: an assigned name gets no span in the `var` list, so its comments stay with the
    /// assignment.
    pub is_printed: bool,
    /// Top-level assignments must have an empty completion, like the `var` declarations they replace.
    pub is_valueless: bool,
    pub annotator: Annotator<'a>,
}

/// Collects the `var`s of one body.
#[derive(Default)]
struct Hoister<'a> {
    declarators: Vec<VarDeclarator>,
    declared_names: FxHashSet<Atom>,
    options: HoistOptions<'a>,
    skips_functions: bool,
}

impl Hoister<'_> {
    fn hoist_nested_body(&self, body: &mut Vec<Stmt>) {
        if !self.skips_functions {
            Self { options: HoistOptions { is_valueless: false, ..self.options }, ..Default::default() }
                .hoist_body(body);
        }
    }

    fn hoist_body(&mut self, body: &mut Vec<Stmt>) {
        let directives = count_directives(&*body);
        self.visit_mut_stmts(body);
        self.move_to_front(body, directives, is_function);
    }

    fn hoist_module(&mut self, items: &mut Vec<ModuleItem>) {
        let directives = count_directives(items.iter().map_while(ModuleItem::as_stmt));
        for item in take(items) {
            match item {
                ModuleItem::Stmt(statement) => {
                    self.lower_statement(statement, &mut |it| items.push(it.into()))
                }
                ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(ExportDecl { span, decl: Decl::Var(var) }))
                    if var.kind == VarDeclKind::Var =>
                {
                    items.push(build_named_export(span.with_hi(var.span.lo), &var).into());
                    self.lower_statement(var.into(), &mut |it| items.push(it.into()));
                }
                mut other => {
                    other.visit_mut_with(self);
                    items.push(other);
                }
            }
        }
        self.move_to_front(items, directives, |item| match item {
            ModuleItem::Stmt(statement) => is_function(statement),
            ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(export)) => export.decl.is_fn_decl(),
            ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(export)) => export.decl.is_fn_expr(),
            ModuleItem::ModuleDecl(_) => false,
        });
    }

    fn move_to_front<T: From<Stmt> + Spanned>(
        &mut self,
        body: &mut Vec<T>,
        index: usize,
        is_function: fn(&T) -> bool,
    ) {
        if self.options.annotator.is_enabled() {
            self.annotate_hoisting(
                body[index..].iter().skip_while(|it| is_function(it)).filter(|it| is_function(it)),
            );
        }
        let var_statement = (!self.declarators.is_empty())
            .then(|| build_declaration(VarDeclKind::Var, take(&mut self.declarators)).into());
        let functions: Vec<T> = body.extract_if(.., |it| is_function(it)).collect();
        body.splice(index..index, var_statement.into_iter().chain(functions));
    }

    fn annotate_hoisting<'a, T: Spanned + 'a>(&mut self, moved_functions: impl Iterator<Item = &'a T>) {
        let annotator = self.options.annotator;
        for span in moved_functions.map(Spanned::span) {
            annotator.annotate_span(span, |causes| {
                format!(
                    "Hoisted: {} is created before any of this code runs.",
                    causes.describe_closure_from(span.lo)
                )
            });
        }
        let names = format_name_list(self.declarators.iter().filter_map(|it| Some(&it.name.as_ident()?.sym)));
        if let Some(first) = self.declarators.first_mut() {
            first.span = annotator.annotate_generated_node(|| {
                format!("Hoisted: {names} can be used before any of this code runs.")
            });
        }
    }

    /// Calls `emit` with each of the zero or more statements that replace `original`.
    fn lower_statement(&mut self, mut original: Stmt, emit: &mut impl FnMut(Stmt)) {
        let inner = skip_labels_mut(&mut original);
        match inner {
            Stmt::Decl(Decl::Var(var)) if var.kind == VarDeclKind::Var => {
                let statements = self.convert_to_statements(var);
                if !original.is_labeled() {
                    return statements.into_iter().for_each(emit);
                }
                *skip_labels_mut(&mut original) = build_single_statement(statements);
                return emit(original);
            }
            Stmt::For(node) => {
                if let Some(VarDeclOrExpr::VarDecl(var)) = &mut node.init
                    && var.kind == VarDeclKind::Var
                {
                    let assignments = self.convert_to_assignments(var).into_iter().map(Into::into);
                    node.init = build_sequence(assignments).map(VarDeclOrExpr::Expr);
                } else {
                    node.init.visit_mut_with(self);
                }
                node.test.visit_mut_with(self);
                node.update.visit_mut_with(self);
                node.body.visit_mut_with(self);
            }
            Stmt::ForIn(ForInStmt { left, right, body, .. })
            | Stmt::ForOf(ForOfStmt { left, right, body, .. }) => {
                if let Some(initializer) = self.lower_for_head(left) {
                    emit(build_statement(initializer.into()));
                }
                right.visit_mut_with(self);
                body.visit_mut_with(self);
            }
            _ => inner.visit_mut_children_with(self),
        }
        emit(original);
    }

    /// Returns the assignment of `for (var a = 1 in b)`, which runs before the loop (Annex B.3.5).
    fn lower_for_head(&mut self, head: &mut ForHead) -> Option<AssignExpr> {
        head.visit_mut_with(self);
        let var = head.as_mut_var_decl().filter(|it| it.kind == VarDeclKind::Var)?;
        let VarDeclarator { span, name, init, .. } = var.decls.pop()?;
        self.declare_names(&name, true);
        self.options.annotator.annotate_span(span, |_| ASSIGNMENT_ANNOTATION.into());
        let initializer = init.map(|value| build_assignment(span, name.clone(), value));
        *head = ForHead::Pat(Box::new(name));
        initializer
    }

    /// Converts `var` to assignment statements. Their spans cover `var.span`, so its comments stay around
    /// them.
    fn convert_to_statements(&mut self, var: &mut VarDecl) -> Vec<Stmt> {
        let assignments = self.convert_to_assignments(var);
        let count = assignments.len();
        let statements = assignments.into_iter().enumerate().map(|(index, assignment)| {
            let lo = if index == 0 { var.span.lo } else { assignment.span.lo };
            let hi = if index + 1 == count { var.span.hi } else { assignment.span.hi };
            let (span, expr) = (Span::new(lo, hi), assignment.into());
            if self.options.is_valueless {
                build_valueless_statement(span, expr)
            } else {
                ExprStmt { span, expr }.into()
            }
        });
        statements.collect()
    }

    fn convert_to_assignments(&mut self, var: &mut VarDecl) -> Vec<AssignExpr> {
        var.decls.visit_mut_with(self);
        let assignments = take(&mut var.decls).into_iter().filter_map(|declared| {
            self.declare_names(&declared.name, declared.init.is_some());
            let value = declared.init?;
            self.options.annotator.annotate_span(declared.span, |_| ASSIGNMENT_ANNOTATION.into());
            Some(build_assignment(declared.span, declared.name, value))
        });
        assignments.collect()
    }

    fn declare_names(&mut self, pattern: &Pat, is_assigned: bool) {
        let keeps_span = !(self.options.is_printed && is_assigned);
        bound_names(pattern, &mut |name| {
            if self.declared_names.insert(name.sym.clone()) {
                self.declarators.push(build_declarator(
                    if keeps_span { name.clone() } else { build_ident(&name.sym) },
                    None,
                ));
            }
        });
    }
}

impl VisitMut for Hoister<'_> {
    noop_visit_mut_type!();

    fn visit_mut_function_body(&mut self, body: &mut FunctionBody) {
        self.hoist_nested_body(&mut body.stmts);
    }

    fn visit_mut_static_block(&mut self, block: &mut StaticBlock) {
        self.hoist_nested_body(&mut block.body.stmts);
    }

    fn visit_mut_stmts(&mut self, statements: &mut Vec<Stmt>) {
        for original in replace(statements, Vec::with_capacity(statements.len())) {
            self.lower_statement(original, &mut |it| statements.push(it));
        }
    }

    /// The body of an `if`, a loop or a `with`, where exactly one statement fits.
    fn visit_mut_stmt(&mut self, body: &mut Stmt) {
        let mut statements = Vec::with_capacity(1);
        let span = if self.options.is_printed && body.is_decl() { body.span() } else { DUMMY_SP };
        self.lower_statement(body.take(), &mut |it| statements.push(it));
        *body = if statements.len() == 1 {
            build_single_statement(statements)
        } else {
            build_block(span, statements)
        };
    }
}

/// Whether hoisting leaves an assignment in place of `statement`.
pub(super) fn is_hoisted_to_assignment(statement: &Stmt) -> bool {
    let Stmt::Decl(Decl::Var(var)) = statement else { return false };
    var.kind == VarDeclKind::Var && var.decls.iter().any(|it| it.init.is_some())
}

fn is_function(statement: &Stmt) -> bool {
    matches!(skip_labels(statement), Stmt::Decl(Decl::Fn(_)))
}

/// `{ let {} = [expr]; }`, which evaluates `expr`, declares nothing and has no completion value.
fn build_valueless_statement(span: Span, expr: Box<Expr>) -> Stmt {
    let empty_pattern = ObjectPat { span: DUMMY_SP, props: Vec::new(), optional: false, type_ann: None };
    let wrapped = ArrayLit { span: DUMMY_SP, elems: vec![Some(expr.into())] };
    build_block(span, vec![build_let(empty_pattern, Some(wrapped.into()))])
}

fn build_named_export(span: Span, var: &VarDecl) -> ModuleDecl {
    let mut specifiers = Vec::new();
    for declared in &var.decls {
        bound_names(&declared.name, &mut |name| {
            let orig = build_ident(&name.sym).into();
            specifiers.push(
                ExportNamedSpecifier { span: DUMMY_SP, orig, exported: None, is_type_only: false }.into(),
            );
        });
    }
    NamedExport { span, specifiers, src: None, type_only: false, with: None }.into()
}
