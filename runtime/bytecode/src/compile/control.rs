//! Abrupt completions: `break`, `continue`, `return` and exceptions, and the clean-up code that they run.
//!
//! A jump out of a region with a clean-up goes to a stub after that region, so the clean-up is
//! covered by the handlers around the region and by none inside it.

use std::ops::Range;

use swc_atoms::Atom;
use swc_ecma_ast::{Expr, Ident, TryStmt};
use unsugar_syntax::scope::{BindingKind, ScopeId, ScopeKind, implicit};

use super::Compiler;
use super::emitter::Label;
use super::pattern::BindingMode;
use crate::probe::ProbeKind;
use crate::{CodeKind, FunctionKind, ImmediateConstant, Jump, Op, Reg, ThrownErrorKind};

pub enum Control {
    /// A jump target. Unless it is `breakable`, only a jump that names one of `labels` can target it.
    Statement {
        labels: Vec<Atom>,
        breakable: bool,
        end: Option<Label>,
        next: Option<Label>,
    },
    CleanUp {
        value: Reg,
        exits: Vec<(Exit, Label)>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// A jump to a label of the statement at this index of `FunctionState::controls`.
    Jump(usize, Label),
    Return(Reg),
}

/// A compiled region whose exit stubs and exception handler are yet to be emitted.
pub struct GuardedRegion {
    pub covers: Range<u32>,
    /// The register for the returned or thrown value.
    pub value: Reg,
    pub exits: Vec<(Exit, Label)>,
}

/// The completion types with which a `finally` block is entered. Larger numbers index its exits.
const NORMAL_COMPLETION: i16 = 0;
const THROW_COMPLETION: i16 = 1;

impl Compiler<'_> {
    pub(super) fn new_label(&mut self) -> Label {
        self.function.emitter.new_label()
    }

    pub(super) fn bind_label(&mut self, label: Label) {
        let fork = self.function.emitter.bind_label(label);
        self.forget_initialized_since(fork);
    }

    pub(super) fn emit_jump(&mut self, label: Label) {
        self.function.emitter.emit_jump(label, |to| Op::Jump { to });
    }

    /// Compiles `body`, which the jump `op` skips.
    pub(super) fn emit_skippable(&mut self, op: impl FnOnce(Jump) -> Op, body: impl FnOnce(&mut Self)) {
        let end = self.new_label();
        self.function.emitter.emit_jump(end, op);
        body(self);
        self.bind_label(end);
    }

    /// Makes the next instruction the exception handler for `covers`.
    pub(super) fn add_handler(&mut self, covers: Range<u32>, exception: Reg) {
        self.forget_initialized_since(covers.start);
        self.function.emitter.add_handler(covers, exception);
    }

    pub(super) fn compile_range(&mut self, body: impl FnOnce(&mut Self)) -> Range<u32> {
        let start = self.function.emitter.mark_block_boundary();
        body(self);
        start..self.function.emitter.mark_block_boundary()
    }

    pub(super) fn emit_throw_error(&mut self, kind: ThrownErrorKind, message: &str) {
        let message = self.function.emitter.intern_string(&message.into());
        self.emit(Op::ThrowError { message, kind });
    }

    pub(super) fn with_control(&mut self, control: Control, body: impl FnOnce(&mut Self)) -> Control {
        self.function.controls.push(control);
        body(self);
        self.function.controls.pop().expect("pushed above")
    }

    pub(super) fn compile_break_or_continue(&mut self, label: Option<&Ident>, continues: bool) {
        let exit = self.function.controls.iter().enumerate().rev().find_map(|(index, control)| {
            let Control::Statement { labels, breakable, end, next } = control else { return None };
            let target = if continues { (*next)? } else { (*end)? };
            label.map_or(*breakable, |label| labels.contains(&label.sym)).then_some(Exit::Jump(index, target))
        });
        self.emit_exit(exit.expect("the parser has checked the target"));
    }

    pub(super) fn compile_return(&mut self, value: Option<&Expr>) {
        let top = self.function.emitter.top;
        let returns_directly = self.function.coroutine.is_none()
            && !self.is_probing()
            && self.function.bytecode.kind != CodeKind::DerivedConstructor
            && !self.function.controls.iter().any(|it| matches!(it, Control::CleanUp { .. }));
        match (
            value.map(Expr::unwrap_parens),
            value.map_or(Some(ImmediateConstant::Undefined), |it| self.fold_to_immediate(it)),
        ) {
            (Some(value), _) if self.function.bytecode.function_kind == FunctionKind::AsyncGenerator => {
                let src = self.compile_operand(value);
                let src = self.emit_await(src);
                self.emit_exit(Exit::Return(src));
            }
            (_, Some(value)) if returns_directly => self.emit(Op::ReturnImmediate { value }),
            (Some(Expr::Cond(conditional)), _) if returns_directly => {
                let otherwise = self.new_label();
                self.compile_branch(&conditional.test, false, otherwise);
                self.compile_return(Some(&conditional.cons));
                self.bind_label(otherwise);
                self.compile_return(Some(&conditional.alt));
            }
            (value, _) => {
                let src = if let Some(value) = value {
                    self.compile_operand(value)
                } else {
                    self.load_immediate(ImmediateConstant::Undefined)
                };
                self.emit_exit(Exit::Return(src));
            }
        }
        self.function.emitter.top = top;
    }

    pub(super) fn emit_exit(&mut self, mut exit: Exit) {
        let outermost = if let Exit::Jump(index, _) = exit { index } else { 0 };
        let clean_up = self.function.controls[outermost..]
            .iter_mut()
            .rev()
            .find(|it| matches!(it, Control::CleanUp { .. }));
        let Some(Control::CleanUp { value, exits }) = clean_up else {
            return match exit {
                Exit::Jump(_, label) => self.emit_jump(label),
                Exit::Return(src) => self.emit_return(src),
            };
        };
        if let Exit::Return(src) = &mut exit {
            self.function.emitter.emit(Op::Move { dst: *value, src: std::mem::replace(src, *value) });
        }
        let stub = exits.iter().find(|it| it.0 == exit).map(|it| it.1).unwrap_or_else(|| {
            exits.push((exit, self.function.emitter.new_label()));
            exits[exits.len() - 1].1
        });
        self.emit_jump(stub);
    }

    fn emit_return(&mut self, src: Reg) {
        self.probe_value(ProbeKind::Return { threw: false }, self.function.bytecode.span, src);
        if let Some(coroutine) = self.function.coroutine {
            return self.emit(Op::Finish { threw: false, coroutine, src });
        }
        // The result of `new` is checked against the `this` register.
        if self.function.bytecode.kind == CodeKind::DerivedConstructor
            && let Some(this) = self.scopes.lookup_binding(self.current.scope, &implicit::THIS.into())
        {
            let src = self.read_unchecked(this);
            self.emit(Op::Move { dst: Reg::THIS, src });
        }
        self.emit(Op::Return { src });
    }

    pub(super) fn compile_guarded_region(&mut self, body: impl FnOnce(&mut Self)) -> GuardedRegion {
        let (value, mut covers) = (self.allocate_temporary(), 0..0);
        match self.with_control(Control::CleanUp { value, exits: Vec::new() }, |this| {
            covers = this.compile_range(body)
        }) {
            Control::CleanUp { exits, .. } => GuardedRegion { covers, value, exits },
            Control::Statement { .. } => unreachable!("controls nest"),
        }
    }

    /// `finalizer` receives the registers with the completion type, and with the thrown or returned value.
    fn with_finalizer(&mut self, body: impl FnOnce(&mut Self), finalizer: impl FnOnce(&mut Self, Reg, Reg)) {
        let (top, completion_type, start) =
            (self.function.emitter.top, self.allocate_temporary(), self.new_label());
        let GuardedRegion { covers, value, exits } = self.compile_guarded_region(body);
        let get_exit_type =
            |this: &mut Self, index: usize| this.function.emitter.narrow_operand::<i16>(index + 2);
        self.emit(Op::LoadInt { dst: completion_type, value: NORMAL_COMPLETION.into() });
        self.emit_jump(start);
        for (index, &(_, stub)) in exits.iter().enumerate() {
            self.bind_label(stub);
            let exit_type = get_exit_type(self, index);
            self.emit(Op::LoadInt { dst: completion_type, value: exit_type.into() });
            self.emit_jump(start);
        }
        self.add_handler(covers, value);
        self.emit(Op::LoadInt { dst: completion_type, value: THROW_COMPLETION.into() });
        self.bind_label(start);
        finalizer(self, completion_type, value);
        self.emit_skippable(
            |to| Op::JumpIfStrictEqualInt { to, a: completion_type, b: NORMAL_COMPLETION },
            |this| {
                for (index, &(exit, _)) in exits.iter().enumerate() {
                    let b = get_exit_type(this, index);
                    this.emit_skippable(
                        |to| Op::JumpUnlessStrictEqualInt { to, a: completion_type, b },
                        |this| this.emit_exit(exit),
                    );
                }
                this.emit(Op::Throw { src: value });
            },
        );
        self.function.emitter.top = top;
    }

    pub(super) fn compile_try(&mut self, statement: &TryStmt) {
        match &statement.finalizer {
            Some(finalizer) => self.with_finalizer(
                |this| this.compile_try_catch(statement),
                |this, _, _| this.compile_block(finalizer),
            ),
            None => self.compile_try_catch(statement),
        }
    }

    fn compile_try_catch(&mut self, statement: &TryStmt) {
        let covers = self.compile_range(|this| this.compile_block(&statement.block));
        let Some(clause) = &statement.handler else { return };
        let scope =
            self.scopes.find_scope_at(clause.span, ScopeKind::Catch).expect("every catch has a scope");
        self.emit_skippable(
            |to| Op::Jump { to },
            |this| {
                let exception = this.allocate_temporary();
                this.add_handler(covers, exception);
                this.with_scope(scope, |this| {
                    clause
                        .param
                        .iter()
                        .for_each(|pattern| this.bind_pattern(pattern, exception, BindingMode::Declaration));
                    this.probe_value(ProbeKind::Caught, clause.span, exception);
                    this.compile_block(&clause.body);
                });
            },
        );
    }

    /// Compiles `body`, and then disposes of the resources of `scope`'s `using` declarations. #sec-disposeresources
    pub(super) fn with_disposal(&mut self, scope: ScopeId, body: impl FnOnce(&mut Self)) {
        if !self.scopes[scope].bindings.iter().any(|&it| self.scopes[it].kind == BindingKind::Using) {
            return body(self);
        }
        let list = self.load_immediate(ImmediateConstant::Undefined);
        let outer = self.function.resources.replace((list, false));
        self.with_finalizer(body, |this, completion_type, value| {
            let awaits = std::mem::replace(&mut this.function.resources, outer).is_some_and(|it| it.1);
            let error = this.load_immediate(ImmediateConstant::Hole);
            this.emit_skippable(
                |to| Op::JumpUnlessStrictEqualInt { to, a: completion_type, b: THROW_COMPLETION },
                |this| this.emit(Op::Move { dst: error, src: value }),
            );
            let (loop_start, done, result) = (this.new_label(), this.new_label(), this.allocate_temporary());
            this.bind_label(loop_start);
            let covers = this.compile_range(|this| {
                this.emit(Op::DisposeNext { dst: result, list });
                this.function.emitter.emit_jump(done, |to| Op::JumpIfImmediate {
                    to,
                    a: result,
                    b: ImmediateConstant::Hole,
                });
                if awaits {
                    this.emit_await(result);
                }
                this.emit_jump(loop_start);
            });
            this.add_handler(covers, result);
            this.emit(Op::Suppress { error, src: result });
            this.emit_jump(loop_start);
            this.bind_label(done);
            this.emit_skippable(
                |to| Op::JumpIfImmediate { to, a: error, b: ImmediateConstant::Hole },
                |this| this.emit(Op::Throw { src: error }),
            );
        });
    }

    pub(super) fn add_resource(&mut self, src: Reg, is_async: bool) {
        if let Some((list, awaits)) = &mut self.function.resources {
            *awaits |= is_async;
            self.function.emitter.emit(Op::AddResource { is_async, list: *list, src });
        }
    }
}
