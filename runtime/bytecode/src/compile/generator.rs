//! Suspending: `yield`, `yield*`, `await` and asynchronous iteration.

use swc_common::Spanned;
use swc_ecma_ast::{ArrowExpr, AwaitExpr, Constructor, ForOfStmt, Function, UsingDecl, YieldExpr};
use swc_ecma_visit::{Visit, VisitWith};

use super::Compiler;
use super::control::Exit;
use super::emitter::Label;
use crate::probe::ProbeKind;
use crate::{FunctionKind, ImmediateConstant, Op, Reg, ResumeMode, ThrownErrorKind};

impl Compiler<'_> {
    /// Compiles `body`, as that of a generator or async function if the function is one.
    pub(super) fn with_coroutine(&mut self, body: impl FnOnce(&mut Self)) {
        if self.function.bytecode.function_kind == FunctionKind::Plain {
            return body(self);
        }
        let coroutine = *self.function.coroutine.insert(self.function.emitter.allocate_registers(1));
        self.emit(if self.function.bytecode.function_kind == FunctionKind::Async {
            Op::StartAsync { coroutine }
        } else {
            Op::StartGenerator { coroutine }
        });
        let covers = self.compile_range(|this| {
            if this.function.bytecode.function_kind != FunctionKind::Async {
                this.probe_event(ProbeKind::Resume, this.function.bytecode.span);
            }
            body(this);
            this.compile_return(None);
        });
        let src = self.allocate_temporary();
        self.add_handler(covers, src);
        self.probe_value(ProbeKind::Return { threw: true }, self.function.bytecode.span, src);
        self.emit(Op::Finish { threw: true, coroutine, src });
    }

    fn get_coroutine_register(&self) -> Reg {
        self.function.coroutine.expect("the parser allows this only in generators and async code")
    }

    fn emit_yield(&mut self, is_result: bool, src: Reg, dst: Reg) {
        self.probe_value(ProbeKind::Yield, self.function.bytecode.span, src);
        self.emit(Op::Yield { is_result, dst, coroutine: self.get_coroutine_register(), src });
        self.probe_value(ProbeKind::Resume, self.function.bytecode.span, dst);
    }

    fn unless_resumed_with(&mut self, received: Reg, resume_mode: ResumeMode, body: impl FnOnce(&mut Self)) {
        self.emit_skippable(
            |to| Op::JumpIfImmediate { to, a: received.plus(1), b: resume_mode.into() },
            body,
        );
    }

    /// Awaits `src`, and returns a temporary with the result.
    pub(super) fn emit_await(&mut self, src: Reg) -> Reg {
        let dst = self.function.emitter.allocate_registers(2);
        self.emit(Op::Await { dst, coroutine: self.get_coroutine_register(), src });
        self.probe_value(ProbeKind::Resume, self.function.bytecode.span, dst);
        self.unless_resumed_with(dst, ResumeMode::Next, |this| this.emit(Op::Throw { src: dst }));
        dst
    }

    fn emit_await_if_async(&mut self, src: Reg) -> Reg {
        if self.function.bytecode.function_kind == FunctionKind::AsyncGenerator {
            self.emit_await(src)
        } else {
            src
        }
    }

    /// Returns a temporary with the value that the generator is resumed with.
    pub(super) fn compile_yield(&mut self, node: &YieldExpr) -> Reg {
        let src = if let Some(value) = &node.arg {
            self.compile_operand(value)
        } else {
            self.load_immediate(ImmediateConstant::Undefined)
        };
        self.function.emitter.set_source_position(node.span.lo);
        if node.delegate {
            self.function.emitter.set_error_subject(node.arg.span());
            return self.compile_delegating_yield(src);
        }
        let (src, dst) = (self.emit_await_if_async(src), self.function.emitter.allocate_registers(2));
        self.emit_yield(false, src, dst);
        self.unless_resumed_with(dst, ResumeMode::Next, |this| {
            this.unless_resumed_with(dst, ResumeMode::Return, |this| this.emit(Op::Throw { src: dst }));
            let value = this.emit_await_if_async(dst);
            this.emit_exit(Exit::Return(value));
        });
        dst
    }

    /// #sec-generator-function-definitions-runtime-semantics-evaluation
    fn compile_delegating_yield(&mut self, iterable: Reg) -> Reg {
        let is_async = self.function.bytecode.function_kind == FunctionKind::AsyncGenerator;
        let (state, sent, result) = (
            self.function.emitter.allocate_registers(2),
            self.function.emitter.allocate_registers(2),
            self.allocate_temporary(),
        );
        let resume_mode = sent.plus(1);
        self.emit(Op::GetIterator { is_async, state, src: iterable });
        self.emit(Op::LoadImmediate { value: ImmediateConstant::Undefined, dst: sent });
        self.emit(Op::LoadImmediate { value: ResumeMode::Next.into(), dst: resume_mode });
        let [loop_start, forward, done] = [(); 3].map(|()| self.new_label());
        self.bind_label(loop_start);
        self.emit(Op::Move { dst: result, src: state.plus(1) });
        self.function.emitter.emit_jump(forward, |to| Op::JumpIfImmediate {
            to,
            a: resume_mode,
            b: ResumeMode::Next.into(),
        });
        self.unless_resumed_with(sent, ResumeMode::Throw, |this| {
            if is_async {
                this.emit_await_of_return(sent, loop_start);
            }
            this.emit_get_named(result, state, "return");
            this.function.emitter.emit_jump(forward, |to| Op::JumpUnlessNullish { to, a: result });
            let value = this.emit_await_if_async(sent);
            this.emit_exit(Exit::Return(value));
        });
        self.emit_get_named(result, state, "throw");
        self.function.emitter.emit_jump(forward, |to| Op::JumpUnlessNullish { to, a: result });
        if is_async {
            self.emit_async_iterator_close(state, false)
        } else {
            self.emit(Op::IteratorClose { ignores_errors: false, state })
        }
        self.emit_throw_error(ThrownErrorKind::Type, "The iterator does not provide a 'throw' method");

        self.bind_label(forward);
        self.emit_iterator_call(result, state, Some(sent), is_async, result);
        self.emit_get_named(sent, result, "done");
        self.function.emitter.emit_jump(done, |to| Op::JumpIfTruthy { to, a: sent });
        if is_async {
            self.emit_get_named(result, result, "value");
        }
        let dst = self.function.emitter.allocate_registers(2);
        self.emit_yield(!is_async, result, dst);
        self.emit(Op::MovePair { dst: sent, first: dst, second: dst.plus(1) });
        self.emit_jump(loop_start);

        self.bind_label(done);
        self.emit_get_named(result, result, "value");
        self.emit_skippable(
            |to| Op::JumpUnlessImmediate { to, a: resume_mode, b: ResumeMode::Return.into() },
            |this| this.emit_exit(Exit::Return(result)),
        );
        result
    }

    /// A rejection turns the `return` into a `throw`. #sec-asyncgeneratorunwrapyieldresumption
    fn emit_await_of_return(&mut self, sent: Reg, loop_start: Label) {
        let covers = self.compile_range(|this| {
            let src = this.emit_await(sent);
            this.emit(Op::Move { dst: sent, src });
        });
        self.emit_skippable(
            |to| Op::Jump { to },
            |this| {
                this.add_handler(covers, sent);
                this.emit(Op::LoadImmediate { value: ResumeMode::Throw.into(), dst: sent.plus(1) });
                this.emit_jump(loop_start);
            },
        );
    }

    fn emit_get_named(&mut self, dst: Reg, object: Reg, name: &str) {
        let cache = self.function.emitter.add_inline_cache(name);
        self.emit(Op::GetNamed { cache, dst, object });
    }

    /// Calls `method` on `iterator`, checks that the result is an object, and writes it to `dst`.
    fn emit_iterator_call(
        &mut self,
        method: Reg,
        iterator: Reg,
        argument: Option<Reg>,
        awaits: bool,
        dst: Reg,
    ) {
        let (top, window) = (self.function.emitter.top, self.function.emitter.allocate_registers(3));
        self.emit(Op::MovePair { dst: window, first: method, second: iterator });
        argument.into_iter().for_each(|src| self.emit(Op::Move { dst: window.plus(2), src }));
        self.emit(Op::Call { dst, window, count: argument.is_some().into() });
        let src = if awaits { self.emit_await(dst) } else { dst };
        self.emit(Op::CheckIteratorResult { src });
        self.emit(Op::Move { dst, src });
        self.function.emitter.top = top;
    }

    /// One step of `for await`.
    pub(super) fn emit_async_iterator_step(&mut self, state: Reg, value: Reg, done: Label) {
        let result = self.allocate_temporary();
        self.emit_iterator_call(state.plus(1), state, None, true, result);
        self.emit_get_named(value, result, "done");
        self.function.emitter.emit_jump(done, |to| Op::JumpIfTruthy { to, a: value });
        self.emit_get_named(value, result, "value");
    }

    /// #sec-asynciteratorclose
    pub(super) fn emit_async_iterator_close(&mut self, iterator: Reg, ignores_errors: bool) {
        let method = self.allocate_temporary();
        let covers = self.compile_range(|this| {
            this.emit_get_named(method, iterator, "return");
            this.emit_skippable(
                |to| Op::JumpIfNullish { to, a: method },
                |this| this.emit_iterator_call(method, iterator, None, true, method),
            );
        });
        if ignores_errors {
            self.add_handler(covers, method);
        }
    }
}

/// Detects an `await` outside functions.
pub struct AwaitFinder(bool);

impl Visit for AwaitFinder {
    fn visit_function(&mut self, _: &Function) {}
    fn visit_arrow_expr(&mut self, _: &ArrowExpr) {}
    fn visit_constructor(&mut self, _: &Constructor) {}

    fn visit_await_expr(&mut self, _: &AwaitExpr) {
        self.0 = true;
    }

    fn visit_for_of_stmt(&mut self, node: &ForOfStmt) {
        self.0 |= node.is_await;
        node.visit_children_with(self);
    }

    fn visit_using_decl(&mut self, node: &UsingDecl) {
        self.0 |= node.is_await;
        node.visit_children_with(self);
    }
}

pub fn has_top_level_await(program: &impl VisitWith<AwaitFinder>) -> bool {
    let mut finder = AwaitFinder(false);
    program.visit_with(&mut finder);
    finder.0
}
