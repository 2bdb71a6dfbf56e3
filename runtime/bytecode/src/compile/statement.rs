//! Statements and declarations.

use swc_atoms::Atom;
use swc_common::Spanned;
use swc_ecma_ast::*;
use unsugar_syntax::scope::{BindingId, ScopeId, ScopeKind, implicit};

use super::Compiler;
use super::control::Control;
use super::emitter::Label;
use super::function::Naming;
use super::pattern::BindingMode;
use crate::probe::ProbeKind;
use crate::{Comparison, ImmediateConstant, Int24, Op, Reg, Text};

/// With fewer cases, comparing is as fast as a table.
const MIN_TABLE_CASES: usize = 4;
/// A table may have this many entries for each case.
const MAX_TABLE_SPARSENESS: usize = 16;

impl Compiler<'_> {
    pub(super) fn compile_statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.compile_statement(statement));
    }

    pub(super) fn compile_statement(&mut self, statement: &Stmt) {
        let (top, labels) = (self.function.emitter.top, std::mem::take(&mut self.function.pending_labels));
        let is_step = self.probe_statement_begin(statement);
        match statement {
            Stmt::Labeled(it) => {
                self.function.pending_labels = labels;
                self.function.pending_labels.push(it.label.sym.clone());
                self.compile_statement(&it.body);
            }
            Stmt::While(it) => self.compile_conditional_loop(labels, Some(&it.test), None, &it.body, true),
            Stmt::DoWhile(it) => self.compile_conditional_loop(labels, Some(&it.test), None, &it.body, false),
            Stmt::For(it) => self.compile_for(labels, it),
            Stmt::ForIn(it) => self.compile_for_in(labels, it),
            Stmt::ForOf(it) => self.compile_for_of(labels, it),
            Stmt::Switch(it) => {
                self.compile_break_target(labels, true, |this, end| this.compile_switch(it, end))
            }
            _ if !labels.is_empty() => {
                self.compile_break_target(labels, false, |this, _| this.compile_statement(statement))
            }
            Stmt::Block(it) => self.compile_block(it),
            Stmt::Expr(it) => self.compile_for_effect(&it.expr),
            Stmt::Decl(it) => self.compile_declaration(it),
            Stmt::If(it) => self.compile_if(it),
            Stmt::Try(it) => self.compile_try(it),
            Stmt::With(it) => self.compile_with(it),
            Stmt::Return(it) => {
                self.function.emitter.set_source_position(it.span.lo);
                self.compile_return(it.arg.as_deref());
            }
            Stmt::Break(it) => self.compile_break_or_continue(it.label.as_ref(), false),
            Stmt::Continue(it) => self.compile_break_or_continue(it.label.as_ref(), true),
            Stmt::Throw(it) => {
                let src = self.compile_operand(&it.arg);
                self.emit_at(it.span.lo, Op::Throw { src });
            }
            Stmt::Empty(_) | Stmt::Debugger(_) => {}
        }
        if is_step {
            self.probe_end(statement);
        }
        self.function.emitter.top = top;
    }

    pub(super) fn compile_block(&mut self, block: &BlockStmt) {
        // Hoisting generates blocks of assignments, which have no scope unless the analysis ran again.
        if ScopeId::from_ctxt(block.ctxt) == ScopeId::ROOT {
            return self.compile_statements(&block.stmts);
        }
        self.with_scope(ScopeId::from_ctxt(block.ctxt), |this| this.compile_scope_body(&block.stmts));
    }

    fn compile_break_target(
        &mut self,
        labels: Vec<Atom>,
        breakable: bool,
        body: impl FnOnce(&mut Self, Label),
    ) {
        let end = self.new_label();
        self.with_control(Control::Statement { labels, breakable, end: Some(end), next: None }, |this| {
            body(this, end)
        });
        self.bind_label(end);
    }

    fn compile_if(&mut self, statement: &IfStmt) {
        let otherwise = self.new_label();
        self.compile_condition(&statement.test, false, otherwise);
        self.compile_statement(&statement.cons);
        let Some(alternative) = &statement.alt else { return self.bind_label(otherwise) };
        self.emit_skippable(
            |to| Op::Jump { to },
            |this| {
                this.bind_label(otherwise);
                this.compile_statement(alternative);
            },
        );
    }

    fn compile_with(&mut self, statement: &WithStmt) {
        self.probe_begin(&statement.obj);
        let object = self.compile_operand(&statement.obj);
        let scope =
            self.scopes.find_scope_at(statement.span, ScopeKind::With).expect("every with has a scope");
        self.with_scope(scope, |this| {
            this.emit_at(statement.span.lo, Op::BindObject { env: this.current.env, object });
            this.emit_entry_probe();
            this.probe_end(&statement.obj);
            this.compile_statement(&statement.body);
        });
    }

    fn compile_switch(&mut self, switch: &SwitchStmt, end: Label) {
        let tests = || switch.cases.iter().filter_map(|case| case.test.as_deref());
        self.probe_begin(&switch.discriminant);
        let value = self.compile_operand_before(&switch.discriminant, None, tests());
        self.probe_value(ProbeKind::Switched, switch.discriminant.span(), value);
        let labels: Vec<_> = switch.cases.iter().map(|_| self.new_label()).collect();
        let cases = || {
            switch.cases.iter().zip(&labels).filter_map(|(case, &label)| Some((case.test.as_deref()?, label)))
        };
        let default =
            switch.cases.iter().position(|case| case.test.is_none()).map_or(end, |index| labels[index]);
        let scope = ScopeId::from_ctxt(switch.body_ctxt);
        self.with_scope(scope, |this| {
            switch.cases.iter().for_each(|case| this.instantiate_functions(&case.cons));
            this.probe_block();
            this.with_disposal(scope, |this| {
                let integers: Option<Vec<_>> =
                    cases().map(|(test, label)| Some((this.fold_to_int(test)?, label))).collect();
                if integers.and_then(|cases| this.try_emit_jump_table(value, &cases, default)).is_none() {
                    cases().for_each(|(test, label)| {
                        this.emit_comparison_jump(Comparison::StrictEqual, value, test, true, label)
                    });
                    this.emit_jump(default);
                }
                for (case, &label) in switch.cases.iter().zip(&labels) {
                    this.bind_label(label);
                    this.compile_statements(&case.cons);
                }
            });
        });
    }

    /// Emits a `Switch` and its table, or nothing and returns `None` if `cases` are too few or too sparse.
    fn try_emit_jump_table(&mut self, value: Reg, cases: &[(i32, Label)], default: Label) -> Option<()> {
        let (low, high) = (cases.iter().map(|it| it.0).min()?, cases.iter().map(|it| it.0).max()?);
        let case_count = u16::try_from(i64::from(high) - i64::from(low) + 1).ok()?;
        if cases.len() < MIN_TABLE_CASES || usize::from(case_count) > cases.len() * MAX_TABLE_SPARSENESS {
            return None;
        }
        self.emit(Op::Switch { first: Int24::new(low)?, a: value, case_count });
        let mut table = vec![default; case_count.into()];
        cases.iter().rev().for_each(|&(case, label)| table[(case - low) as usize] = label);
        table.into_iter().chain([default]).for_each(|label| self.function.emitter.emit_table_entry(label));
        Some(())
    }

    pub(super) fn get_declared_binding(&self, ident: &Ident) -> BindingId {
        self.scopes.get_reference(ident).binding.expect("a declaration has a binding")
    }

    fn compile_declaration(&mut self, declaration: &Decl) {
        match declaration {
            Decl::Var(it) => self.compile_variable_declaration(it),
            Decl::Using(it) => {
                for declarator in &it.decls {
                    self.compile_declarator(declarator, |this, value| this.add_resource(value, it.is_await));
                }
            }
            Decl::Class(it) => {
                let name = Text::from(it.ident.sym.clone());
                self.initialize_binding_with(self.get_declared_binding(&it.ident), |this, dst| {
                    this.compile_class(&it.class, Naming::Static(&name), dst)
                });
                self.emit_initialization_probe(self.get_declared_binding(&it.ident), it.class.span);
            }
            // #sec-web-compat-functiondeclarationinstantiation
            Decl::Fn(it) if let Some(var) = self.scopes[self.get_declared_binding(&it.ident)].hoists_to => {
                let src = self.read_unchecked(self.get_declared_binding(&it.ident));
                self.initialize_binding(var, src);
                self.probe_event(ProbeKind::Hoisted(it.ident.sym.clone()), it.function.span);
            }
            _ => {}
        }
    }

    pub(super) fn compile_variable_declaration(&mut self, declaration: &VarDecl) {
        if declaration.kind == VarDeclKind::Var {
            debug_assert!(declaration.decls.iter().all(|it| it.init.is_none()), "the tree isn't lowered");
        } else {
            declaration.decls.iter().for_each(|declarator| self.compile_declarator(declarator, |_, _| {}));
            if declaration.span.is_dummy() {
                self.probe_iteration();
            }
        }
    }

    fn compile_declarator(&mut self, declarator: &VarDeclarator, inspect: impl FnOnce(&mut Self, Reg)) {
        match (&declarator.name, &declarator.init) {
            (Pat::Ident(name), init) => {
                self.initialize_binding_with(self.get_declared_binding(&name.id), |this, dst| {
                    match init {
                        Some(init) => {
                            this.compile_named_value(init, Naming::Static(&name.id.sym.clone().into()), dst)
                        }
                        None => this.emit(Op::LoadImmediate { value: ImmediateConstant::Undefined, dst }),
                    }
                    this.function.emitter.set_source_position(name.id.span.lo);
                    inspect(this, dst);
                })
            }
            (pattern, Some(init)) => {
                let (top, src) = (self.function.emitter.top, self.compile_stable_operand(init));
                self.compile_destructuring(pattern, src, init.span(), BindingMode::Declaration);
                self.function.emitter.top = top;
            }
            (_, None) => {}
        }
        self.emit_declaration_probe(&declarator.name, declarator.span);
    }

    pub(super) fn compile_module_item(&mut self, item: &ModuleItem) {
        let default = |this: &Self| {
            this.scopes
                .lookup_binding(ScopeId::ROOT, &implicit::DEFAULT_EXPORT.into())
                .expect("declared by the export")
        };
        match item {
            ModuleItem::Stmt(statement) => self.compile_statement(statement),
            ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(export)) => self.compile_declaration(&export.decl),
            ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(export)) => {
                self.initialize_binding_with(default(self), |this, dst| {
                    this.compile_named_value(&export.expr, Naming::Static(&"default".into()), dst)
                });
                self.emit_initialization_probe(default(self), export.span);
            }
            ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(export))
                if let DefaultDecl::Class(it) = &export.decl =>
            {
                let (binding, name) = match &it.ident {
                    Some(ident) => (self.get_declared_binding(ident), ident.sym.clone().into()),
                    None => (default(self), "default".into()),
                };
                self.initialize_binding_with(binding, |this, dst| {
                    this.compile_class(&it.class, Naming::Static(&name), dst)
                });
                self.emit_initialization_probe(binding, export.span);
            }
            ModuleItem::ModuleDecl(_) => {}
        }
    }
}
