//! Calls, `new`, and optional chains.

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use unsugar_syntax::scope::{implicit, is_direct_eval};

use super::Compiler;
use super::assignment::{PropertyKey, Reference};
use super::emitter::Label;
use super::variable::Variable;
use crate::probe::ProbeKind;
use crate::{Constant, ImmediateConstant, Op, Reg, ThrownErrorKind};

/// Longer lists of arguments are passed in an array.
const MAX_ARGUMENTS_IN_REGISTERS: usize = 1000;

/// One member access or call of an optional chain.
#[derive(Clone, Copy)]
pub struct ChainLink {
    /// It is written with `?.`.
    pub optional: bool,
    /// The target for short-circuiting the whole chain.
    pub exit: Label,
}

impl Compiler<'_> {
    /// Writes `otherwise` to `dst` if the chain short-circuits.
    pub(super) fn compile_optional_chain(
        &mut self,
        dst: Reg,
        otherwise: ImmediateConstant,
        chain: impl FnOnce(&mut Self, Label, Reg),
    ) {
        let exit = self.new_label();
        chain(self, exit, dst);
        self.emit_skippable(
            |to| Op::Jump { to },
            |this| {
                this.bind_label(exit);
                this.emit(Op::LoadImmediate { value: otherwise, dst });
            },
        );
    }

    pub(super) fn compile_chain_link(&mut self, chain: &OptChainExpr, exit: Label, dst: Reg) {
        let (top, link) = (self.function.emitter.top, Some(ChainLink { optional: chain.optional, exit }));
        match &*chain.base {
            OptChainBase::Member(member) => self.compile_member(member, link, dst),
            OptChainBase::Call(call) => self.compile_ordinary_call(&call.callee, &call.args, link, dst),
        }
        self.function.emitter.top = top;
    }

    pub(super) fn exit_chain_if_nullish(&mut self, link: Option<ChainLink>, a: Reg) {
        if let Some(ChainLink { optional: true, exit }) = link {
            self.function.emitter.emit_jump(exit, |to| Op::JumpIfNullish { to, a });
        }
    }

    pub(super) fn compile_call(&mut self, call: &CallExpr, dst: Reg) {
        match &call.callee {
            Callee::Expr(callee) if is_direct_eval(call) => self.compile_direct_eval(callee, call, dst),
            Callee::Expr(callee) => self.compile_ordinary_call(callee, &call.args, None, dst),
            Callee::Super(_) => self.compile_super_call(call, dst),
            Callee::Import(import) if import.phase != ImportPhase::Evaluation => {
                self.report_error(import.span, "Import phases are not supported")
            }
            Callee::Import(import) => {
                let specifier = self.compile_copy(&call.args[0].expr, None);
                let options = if let Some(it) = call.args.get(1) {
                    self.compile_operand(&it.expr)
                } else {
                    self.load_immediate(ImmediateConstant::Undefined)
                };
                self.emit_at(import.span.lo, Op::Import { dst, specifier, options });
            }
        }
    }

    fn compile_ordinary_call(
        &mut self,
        callee: &Expr,
        arguments: &[ExprOrSpread],
        link: Option<ChainLink>,
        dst: Reg,
    ) {
        let window = self.get_topmost_scratch(dst);
        let has_this = self.compile_callee(callee, link.map(|it| it.exit), window);
        self.exit_chain_if_nullish(link, window);
        let op = match self.compile_arguments(arguments) {
            Some(count) if has_this => Op::Call { dst, window, count },
            Some(count) => Op::CallPlain { dst, window, count },
            None => {
                self.load_default_this(window, has_this);
                Op::CallSpread { dst, window }
            }
        };
        self.probe_call(callee.span(), arguments, op);
        self.emit_call(callee.span(), get_call_position(callee), op);
    }

    fn emit_call(&mut self, callee: Span, at: BytePos, op: Op) {
        self.function.emitter.set_error_subject(callee);
        self.emit_at(at, op);
        self.probe_event(ProbeKind::Called, callee);
    }

    fn load_default_this(&mut self, window: Reg, has_this: bool) {
        if !has_this {
            self.emit(Op::LoadImmediate { value: ImmediateConstant::Undefined, dst: window.plus(1) });
        }
    }

    /// Puts the function in `window`, the topmost temporary, and allocates the next register for `this`.
    /// Returns whether that register was written.
    fn compile_callee(&mut self, callee: &Expr, exit: Option<Label>, window: Reg) -> bool {
        let this = window.plus(1);
        let has_this = match (callee, callee.unwrap_parens()) {
            (Expr::OptChain(chain), _) if let Some(exit) = exit => {
                self.compile_chain_callee(chain, exit, window)
            }
            (_, Expr::OptChain(chain)) => {
                let mut has_this = false;
                self.compile_optional_chain(window, ImmediateConstant::Undefined, |this, exit, window| {
                    has_this = this.compile_chain_callee(chain, exit, window)
                });
                has_this
            }
            (_, Expr::Member(member)) => self.compile_method_callee(member, None, window),
            (_, Expr::SuperProp(property)) => {
                self.allocate_temporary();
                let reference = self.compile_super_reference(property, false);
                self.emit_load(&reference, window);
                self.emit(Op::Move { dst: this, src: this.plus(1) });
                true
            }
            (_, Expr::Ident(name)) => {
                let variable = self.resolve_variable(name);
                self.read_variable_into(&variable, window);
                let base = if let Variable::Resolved { base, .. } = variable { Some(base) } else { None };
                base.inspect(|&base| self.emit(Op::ThisOfResolved { dst: this, base })).is_some()
            }
            (_, other) => {
                self.compile_value(other, window);
                false
            }
        };
        self.function.emitter.top = this.0.into();
        self.allocate_temporary();
        has_this
    }

    fn compile_chain_callee(&mut self, chain: &OptChainExpr, exit: Label, window: Reg) -> bool {
        match &*chain.base {
            OptChainBase::Member(member) => {
                self.compile_method_callee(member, Some(ChainLink { optional: chain.optional, exit }), window)
            }
            OptChainBase::Call(_) => {
                self.compile_chain_link(chain, exit, window);
                false
            }
        }
    }

    fn compile_method_callee(&mut self, member: &MemberExpr, link: Option<ChainLink>, window: Reg) -> bool {
        match self.compile_member_reference(member, link, Some(window), None) {
            Reference::Property { object, key: PropertyKey::Name(name), at } if name != "length" => {
                let cache = self.function.emitter.add_inline_cache(name);
                self.emit_at(at, Op::GetMethod { cache, window, object });
            }
            reference @ Reference::Property { object, .. } => {
                let method = if object == window { self.allocate_temporary() } else { window };
                self.emit_load(&reference, method);
                // The key may be in the register for `this`, and the object in that for the method.
                let method_copy = if method == window.plus(1) { self.allocate_temporary() } else { method };
                self.emit(Op::Move { dst: method_copy, src: method });
                self.emit(Op::Move { dst: window.plus(1), src: object });
                self.emit(Op::Move { dst: window, src: method_copy });
            }
            _ => unreachable!("a member expression yields a property reference"),
        }
        true
    }

    /// Puts `arguments` in the next registers and returns their count, or puts an array of them in one
    /// and returns `None`.
    fn compile_arguments(&mut self, arguments: &[ExprOrSpread]) -> Option<u16> {
        if arguments.len() > MAX_ARGUMENTS_IN_REGISTERS || arguments.iter().any(|it| it.spread.is_some()) {
            self.compile_argument_array(arguments);
            return None;
        }
        arguments.iter().for_each(|argument| _ = self.compile_copy(&argument.expr, None));
        Some(arguments.len() as u16)
    }

    fn compile_argument_array(&mut self, arguments: &[ExprOrSpread]) {
        let dst = self.allocate_temporary();
        self.compile_array(&arguments.iter().map(Some).collect::<Vec<_>>(), dst);
        self.function.emitter.top = usize::from(dst.0) + 1;
    }

    fn compile_direct_eval(&mut self, callee: &Expr, call: &CallExpr, dst: Reg) {
        let window = self.get_topmost_scratch(dst);
        let has_this = self.compile_callee(callee, None, window);
        self.load_default_this(window, has_this);
        self.compile_argument_array(&call.args);
        let env = self.allocate_temporary();
        self.emit(Op::Move { dst: env, src: self.current.env });
        let context = self
            .function
            .emitter
            .add_constant(Constant::EvalContext(self.scopes.build_eval_context(self.current.scope)));
        let op = Op::CallEval { context, dst, window };
        self.record_direct_eval(call.span);
        self.probe_call(callee.span(), &call.args, op);
        self.emit_call(callee.span(), call.span.lo, op);
    }

    pub(super) fn compile_tagged_template(&mut self, tagged: &TaggedTpl, dst: Reg) {
        let window = self.get_topmost_scratch(dst);
        let has_this = self.compile_callee(&tagged.tag, None, window);
        self.load_default_this(window, has_this);
        let raw = |element: &TplElement| {
            self.source.restore_wtf8(&element.raw.replace("\r\n", "\n").replace('\r', "\n"), element.span)
        };
        let strings = tagged.tpl.quasis.iter().map(|it| (it.cooked.clone(), raw(it))).collect();
        let (constant, first) = (
            self.function.emitter.add_constant(Constant::TemplateStrings(strings)),
            self.allocate_temporary(),
        );
        self.emit(Op::LoadConstant { constant, dst: first });
        tagged.tpl.exprs.iter().for_each(|expr| _ = self.compile_copy(expr, None));
        let count = self.function.emitter.narrow_operand(1 + tagged.tpl.exprs.len());
        self.probe_value(ProbeKind::Call { has_this: true, count: Some(count) }, tagged.span, window);
        self.emit_call(tagged.tag.span(), get_call_position(&tagged.tag), Op::Call { dst, window, count });
    }

    pub(super) fn compile_new(&mut self, new: &NewExpr, dst: Reg) {
        let window = self.get_topmost_scratch(dst);
        self.compile_value(&new.callee, window);
        let new_target = self.allocate_temporary();
        let op = match self.compile_arguments(new.args.as_deref().unwrap_or_default()) {
            Some(count) => Op::New { dst, window, count },
            None => {
                self.emit(Op::Move { dst: new_target, src: window });
                Op::ConstructSpread { dst, window }
            }
        };
        self.probe_call(new.span.with_hi(new.callee.span().hi), new.args.as_deref().unwrap_or_default(), op);
        self.emit_call(new.callee.span(), new.span.lo, op);
    }

    /// #sec-super-keyword-runtime-semantics-evaluation
    fn compile_super_call(&mut self, call: &CallExpr, dst: Reg) {
        let (class, new_target) =
            (self.read_hidden_variable(implicit::CALLEE), self.read_hidden_variable(implicit::NEW_TARGET));
        let window = self.function.emitter.allocate_registers(2);
        self.emit(Op::SuperConstructor { dst: window, function: class });
        self.emit(Op::Move { dst: window.plus(1), src: new_target });
        let op = match self.compile_arguments(&call.args) {
            Some(count) => Op::Construct { dst: window, window, count },
            None => Op::ConstructSpread { dst: window, window },
        };
        self.probe_call(call.callee.span(), &call.args, op);
        self.emit_at(call.span.lo, op);
        match self.resolve_hidden_variable(implicit::THIS) {
            Variable::Local(this) => {
                let old = self.read_unchecked(this);
                let message = "Super constructor may only be called once";
                self.emit_skippable(
                    |to| Op::JumpIfImmediate { to, a: old, b: ImmediateConstant::Hole },
                    |this| this.emit_throw_error(ThrownErrorKind::Reference, message),
                );
                self.initialize_binding(this, window);
            }
            resolved => self.write_variable(&resolved, window),
        }
        self.probe_value(ProbeKind::BoundThis, call.span, window);
        self.emit_init_fields(class, window);
        self.emit(Op::Move { dst, src: window });
    }
}

/// The source position of a call. That of a method call is the method's name, which distinguishes the
/// calls of a chain.
fn get_call_position(callee: &Expr) -> BytePos {
    match callee {
        Expr::Member(member) => member.prop.span().lo,
        Expr::OptChain(chain) if let OptChainBase::Member(member) = &*chain.base => member.prop.span().lo,
        Expr::Ident(name) => name.span.lo,
        other => other.span().hi,
    }
}
