//! Loops. Each has its test at the bottom, so that an iteration takes one jump.

use swc_atoms::Atom;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{Expr, ForHead, ForInStmt, ForOfStmt, ForStmt, Pat, Stmt, VarDeclKind, VarDeclOrExpr};
use unsugar_syntax::scope::{ScopeId, ScopeKind};

use super::Compiler;
use super::control::{Control, GuardedRegion};
use super::pattern::BindingMode;
use crate::probe::ProbeKind;
use crate::{ImmediateConstant, Op, Reg};

impl Compiler<'_> {
    /// The head's bindings are shared by all iterations: the lowering has rewritten the loops where
    /// that is observable.
    pub(super) fn compile_for(&mut self, labels: Vec<Atom>, node: &ForStmt) {
        let scope =
            node.init.as_ref().and_then(|it| it.as_var_decl()).and_then(|_| self.find_head_scope(node.span));
        self.with_head_scope(scope, |this| {
            match &node.init {
                Some(VarDeclOrExpr::VarDecl(declaration)) => this.compile_variable_declaration(declaration),
                Some(VarDeclOrExpr::Expr(init)) => this.compile_loop_clause(init),
                None => {}
            }
            this.compile_conditional_loop(
                labels,
                node.test.as_deref(),
                node.update.as_deref(),
                &node.body,
                true,
            );
        });
    }

    pub(super) fn compile_conditional_loop(
        &mut self,
        labels: Vec<Atom>,
        test: Option<&Expr>,
        update: Option<&Expr>,
        body: &Stmt,
        tests_first: bool,
    ) {
        let [start, next, check, end] = [(); 4].map(|()| self.new_label());
        if tests_first && test.is_some() {
            self.emit_jump(check);
        }
        self.bind_label(start);
        self.with_control(
            Control::Statement { labels, breakable: true, end: Some(end), next: Some(next) },
            |this| this.compile_statement(body),
        );
        self.bind_label(next);
        update.into_iter().for_each(|update| self.compile_loop_clause(update));
        self.bind_label(check);
        match test {
            Some(test) => self.compile_condition(test, true, start),
            None => {
                self.probe_event(ProbeKind::NextIteration, body.span());
                self.emit_jump(start);
            }
        }
        self.bind_label(end);
    }

    fn find_head_scope(&self, span: Span) -> Option<ScopeId> {
        self.scopes.find_scope_at(span, ScopeKind::Loop)
    }

    fn with_head_scope(&mut self, scope: Option<ScopeId>, body: impl FnOnce(&mut Self)) {
        match scope {
            Some(scope) => self.with_scope(scope, body),
            None => body(self),
        }
    }

    /// Evaluates `subject` while the head's bindings are in their TDZ, and emits `open` for its register.
    fn compile_loop_subject(&mut self, span: Span, subject: &Expr, open: impl FnOnce(Reg) -> Op) {
        let top = self.function.emitter.top;
        // A subject that is an identifier declared elsewhere needs neither that scope nor its environment.
        let scope = self.find_head_scope(span).filter(|&scope| {
            let is_unrelated = |ident| {
                self.scopes.get_reference(ident).binding.is_none_or(|it| self.scopes[it].scope != scope)
            };
            !subject.as_ident().is_some_and(is_unrelated)
        });
        self.probe_event(ProbeKind::Loop, span);
        self.probe_begin(subject);
        self.function.probes.in_subject_scope = scope.is_some();
        self.with_head_scope(scope, |this| {
            this.function.probes.in_subject_scope = false;
            let src = this.compile_operand(subject);
            this.function.emitter.set_source_position(subject.span().lo);
            this.function.emitter.set_error_subject(subject.span());
            this.emit(open(src));
        });
        self.function.emitter.top = top;
    }

    /// If `head` declares a single uncaptured name, `value` becomes the register of that binding.
    fn compile_iteration(&mut self, span: Span, head: &ForHead, value: Reg, body: &Stmt) {
        let top = self.function.emitter.top;
        self.probe_begin(head);
        match self.find_head_scope(span) {
            Some(scope) => {
                let (outer, declarator) = (self.current, get_head_pattern(head));
                let preassigned =
                    declarator.as_ident().map(|name| (self.get_declared_binding(&name.id), value));
                self.enter_scope_with(scope, preassigned.as_slice(), None);
                self.with_disposal(scope, |this| {
                    if let ForHead::UsingDecl(declaration) = head {
                        this.add_resource(value, declaration.is_await);
                    }
                    this.bind_pattern(declarator, value, BindingMode::Declaration);
                    this.emit_entry_probe();
                    this.probe_end(head);
                    this.compile_statement(body);
                });
                self.current = outer;
            }
            None => {
                debug_assert!(head.as_var_decl().is_none_or(|it| it.kind == VarDeclKind::Var));
                self.bind_pattern(get_head_pattern(head), value, BindingMode::Assignment);
                self.probe_end(head);
                self.compile_statement(body);
            }
        }
        self.function.emitter.top = top;
    }

    pub(super) fn compile_for_in(&mut self, labels: Vec<Atom>, node: &ForInStmt) {
        let (state, key) = (self.function.emitter.allocate_registers(4), self.allocate_temporary());
        self.compile_loop_subject(node.span, &node.right, |src| Op::ForInOpen { state, src });
        let [start, next, end] = [(); 3].map(|()| self.new_label());
        self.emit_jump(next);
        self.bind_label(start);
        let control = Control::Statement { labels, breakable: true, end: Some(end), next: Some(next) };
        self.with_control(control, |this| this.compile_iteration(node.span, &node.left, key, &node.body));
        self.bind_label(next);
        self.function.emitter.set_source_position(node.span.lo);
        self.function.emitter.emit_jump(start, |to| Op::ForInNext { to, dst: key, state });
        self.bind_label(end);
        self.probe_value(ProbeKind::Temporary, node.span, state);
    }

    pub(super) fn compile_for_of(&mut self, labels: Vec<Atom>, node: &ForOfStmt) {
        let (state, value, is_async) =
            (self.function.emitter.allocate_registers(2), self.allocate_temporary(), node.is_await);
        self.compile_loop_subject(node.span, &node.right, |src| {
            if is_async { Op::GetIterator { is_async, state, src } } else { Op::IteratorOpen { state, src } }
        });
        let [start, next, end] = [(); 3].map(|()| self.new_label());
        self.emit_jump(next);
        // `break` closes the iterator and `continue` doesn't, so they lie on either side of the clean-up.
        self.with_control(
            Control::Statement { labels: labels.clone(), breakable: true, end: Some(end), next: None },
            |this| {
                this.bind_label(start);
                let guarded = this.compile_guarded_region(|this| {
                    let control = Control::Statement { labels, breakable: true, end: None, next: Some(next) };
                    this.with_control(control, |this| {
                        this.compile_iteration(node.span, &node.left, value, &node.body)
                    });
                });
                this.bind_label(next);
                this.probe_value(ProbeKind::Temporary, node.span, state);
                this.probe_begin(&node.right);
                this.function.emitter.set_source_position(node.right.span().lo);
                if is_async {
                    this.emit_async_iterator_step(state, value, end);
                    this.emit_jump(start);
                } else {
                    this.emit(Op::IteratorNext { dst: value, state });
                    this.function.emitter.emit_jump(start, |to| Op::JumpUnlessImmediate {
                        to,
                        a: value,
                        b: ImmediateConstant::Hole,
                    });
                    this.emit_jump(end);
                }
                this.emit_iterator_close_stubs(guarded, state, is_async);
            },
        );
        self.bind_label(end);
        self.probe_value(ProbeKind::Temporary, node.span, state);
    }

    /// Emits the exit stubs and the exception handler of `guarded`, which close the iterator in `state`.
    pub(super) fn emit_iterator_close_stubs(&mut self, guarded: GuardedRegion, state: Reg, is_async: bool) {
        let close = |this: &mut Self, ignores_errors| {
            if is_async {
                this.emit_async_iterator_close(state, ignores_errors)
            } else {
                this.emit(Op::IteratorClose { ignores_errors, state })
            }
        };
        for (exit, stub) in guarded.exits {
            self.bind_label(stub);
            close(self, false);
            self.emit_exit(exit);
        }
        self.add_handler(guarded.covers, guarded.value);
        close(self, true);
        self.emit(Op::Throw { src: guarded.value });
    }
}

fn get_head_pattern(head: &ForHead) -> &Pat {
    match head {
        ForHead::VarDecl(declaration) => &declaration.decls[0].name,
        ForHead::UsingDecl(declaration) => &declaration.decls[0].name,
        ForHead::Pat(pattern) => pattern,
    }
}
