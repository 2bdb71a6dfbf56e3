//! Expressions, compiled for their value or for their effects.
//!
//! Temporaries are a stack. `compile_value` and `compile_for_effect` release the ones they allocate;
//! `compile_operand` leaves its result on it.

use swc_common::{BytePos, Spanned};
use swc_ecma_ast::*;
use unsugar_syntax::scope::{BindingId, implicit};

use super::Compiler;
use super::call::ChainLink;
use super::condition::to_comparison;
use super::fold::{Folded, to_arithmetic};
use super::function::Naming;
use super::variable::Variable;
use crate::number::Arithmetic;
use crate::probe::ProbeKind;
use crate::{CodeKind, Constant, ImmediateConstant, Int24, Op, Reg, ThrownErrorKind};

/// How many nodes are searched for an assignment before one is assumed.
const ASSIGNMENT_SEARCH_BUDGET: u32 = 200;

impl Compiler<'_> {
    #[inline]
    pub(super) fn emit(&mut self, op: Op) {
        self.function.emitter.emit(op);
    }

    pub(super) fn emit_at(&mut self, at: BytePos, op: Op) {
        self.function.emitter.set_source_position(at);
        self.emit(op);
    }

    pub(super) fn allocate_temporary(&mut self) -> Reg {
        self.function.emitter.allocate_registers(1)
    }

    pub(super) fn load_immediate(&mut self, value: ImmediateConstant) -> Reg {
        let dst = self.allocate_temporary();
        self.emit(Op::LoadImmediate { value, dst });
        dst
    }

    /// Runs `compute` with `variable` as its destination, which only its last instruction may write.
    pub(super) fn with_protected_register(&mut self, variable: Reg, compute: impl FnOnce(&mut Self, Reg)) {
        let outer = self.function.protected.replace(variable);
        compute(self, variable);
        self.function.protected = outer;
    }

    /// A register for intermediate results: `dst`, or a new temporary if `dst` is protected.
    pub(super) fn get_scratch_register(&mut self, dst: Reg) -> Reg {
        if self.function.protected == Some(dst) { self.allocate_temporary() } else { dst }
    }

    /// [`Self::get_scratch_register`] for the highest allocated register, so that the next temporaries
    /// follow it.
    pub(super) fn get_topmost_scratch(&mut self, dst: Reg) -> Reg {
        if usize::from(dst.0) + 1 == self.function.emitter.top {
            self.get_scratch_register(dst)
        } else {
            self.allocate_temporary()
        }
    }

    /// Runs `compute` with a scratch register, and moves the result to `dst`.
    pub(super) fn with_scratch(&mut self, dst: Reg, compute: impl FnOnce(&mut Self, Reg)) {
        let src = self.get_scratch_register(dst);
        compute(self, src);
        self.emit(Op::Move { dst, src });
    }

    /// Returns a register with the value of `expr`, valid until another expression is evaluated.
    pub(super) fn compile_operand(&mut self, expr: &Expr) -> Reg {
        self.compile_operand_in(expr, None)
    }

    pub(super) fn compile_operand_in(&mut self, expr: &Expr, scratch: Option<Reg>) -> Reg {
        match (expr.unwrap_parens(), self.find_result_variable(expr)) {
            (Expr::This(this), _) => {
                self.function.emitter.set_source_position(this.span.lo);
                self.read_this(scratch)
            }
            (Expr::Ident(ident), Some(_)) => {
                let variable = self.resolve_variable(ident);
                self.read_variable(&variable, None)
            }
            (_, Some((_, register))) => {
                self.compile_for_effect(expr);
                register
            }
            (_, None) => {
                let dst = scratch.unwrap_or_else(|| self.allocate_temporary());
                self.compile_value(expr, dst);
                dst
            }
        }
    }

    /// Returns a register that keeps the value of `expr` while the `later` expressions are evaluated.
    pub(super) fn compile_operand_before<'e>(
        &mut self,
        expr: &Expr,
        scratch: Option<Reg>,
        later: impl IntoIterator<Item = &'e Expr>,
    ) -> Reg {
        let mut budget = ASSIGNMENT_SEARCH_BUDGET;
        match self.find_result_variable(expr) {
            Some((binding, _))
                if self.scopes[binding].reassigned
                    && !later.into_iter().all(|it| self.preserves_binding(it, binding, &mut budget)) =>
            {
                self.compile_copy(expr, scratch)
            }
            _ => self.compile_operand_in(expr, scratch),
        }
    }

    /// Returns a register that keeps the value of `expr` whatever is evaluated later.
    pub(super) fn compile_stable_operand(&mut self, expr: &Expr) -> Reg {
        if self.find_result_variable(expr).is_some_and(|it| self.scopes[it.0].reassigned) {
            self.compile_copy(expr, None)
        } else {
            self.compile_operand(expr)
        }
    }

    pub(super) fn compile_copy(&mut self, expr: &Expr, scratch: Option<Reg>) -> Reg {
        let dst = scratch.unwrap_or_else(|| self.allocate_temporary());
        self.compile_value(expr, dst);
        dst
    }

    /// The variable whose register has the value of `expr` after its evaluation.
    fn find_result_variable(&self, expr: &Expr) -> Option<(BindingId, Reg)> {
        match expr.unwrap_parens() {
            Expr::Ident(ident) => self.find_register_binding(ident),
            Expr::Assign(assign) => self.find_writable_register(&assign.left.as_ident()?.id),
            Expr::Update(update) if update.prefix => self.find_writable_register(update.arg.as_ident()?),
            _ => None,
        }
    }

    /// Whether `expr` provably does not assign the uncaptured `binding`. False once `budget` nodes are
    /// visited.
    fn preserves_binding(&self, expr: &Expr, binding: BindingId, budget: &mut u32) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        let is_other = |ident| self.scopes.get_reference(ident).binding != Some(binding);
        let mut all = |mut exprs: &mut dyn Iterator<Item = &Expr>| {
            Iterator::all(&mut exprs, |it| self.preserves_binding(it, binding, budget))
        };
        fn list_subexpressions(member: &MemberExpr) -> impl Iterator<Item = &Expr> {
            std::iter::once(&*member.obj).chain(member.prop.as_computed().map(|it| &*it.expr))
        }
        match expr {
            Expr::Ident(_) | Expr::This(_) | Expr::Lit(_) | Expr::Fn(_) | Expr::Arrow(_) => true,
            Expr::Paren(ParenExpr { expr: inner, .. }) | Expr::Unary(UnaryExpr { arg: inner, .. }) => {
                self.preserves_binding(inner, binding, budget)
            }
            Expr::Bin(it) => all(&mut [&*it.left, &*it.right].into_iter()),
            Expr::Cond(it) => all(&mut [&*it.test, &*it.cons, &*it.alt].into_iter()),
            Expr::Member(it) => all(&mut list_subexpressions(it)),
            Expr::Call(it) => all(&mut it
                .callee
                .as_expr()
                .into_iter()
                .chain(it.args.iter().map(|it| &it.expr))
                .map(|it| &**it)),
            Expr::New(it) => {
                all(&mut std::iter::once(&*it.callee).chain(it.args.iter().flatten().map(|it| &*it.expr)))
            }
            Expr::Array(it) => all(&mut it.elems.iter().flatten().map(|it| &*it.expr)),
            Expr::Update(it) => {
                it.arg.unwrap_parens().as_ident().is_none_or(is_other)
                    && self.preserves_binding(&it.arg, binding, budget)
            }
            Expr::Assign(it) => match it.left.as_simple() {
                Some(SimpleAssignTarget::Ident(name)) => {
                    is_other(&name.id) && self.preserves_binding(&it.right, binding, budget)
                }
                Some(SimpleAssignTarget::Member(member)) => {
                    all(&mut list_subexpressions(member).chain([&*it.right]))
                }
                _ => false,
            },
            _ => false,
        }
    }

    pub(super) fn compile_for_effect(&mut self, expr: &Expr) {
        let top = self.function.emitter.top;
        match expr.unwrap_parens() {
            Expr::Lit(_) => {}
            Expr::Assign(assign) => self.compile_assignment(assign, None),
            Expr::Update(update) => self.compile_update(update, None),
            Expr::Seq(sequence) => sequence.exprs.iter().for_each(|it| self.compile_for_effect(it)),
            Expr::Unary(it) if it.op == UnaryOp::Void => self.compile_for_effect(&it.arg),
            Expr::Bin(it) if matches!(it.op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) => {
                let end = self.new_label();
                self.compile_branch(&it.left, it.op == BinaryOp::LogicalOr, end);
                self.compile_for_effect(&it.right);
                self.bind_label(end);
            }
            Expr::Cond(conditional) => self.compile_conditional(conditional, Self::compile_for_effect),
            other => _ = self.compile_operand(other),
        }
        self.function.emitter.top = top;
    }

    fn compile_conditional(&mut self, conditional: &CondExpr, mut arm: impl FnMut(&mut Self, &Expr)) {
        let (otherwise, end) = (self.new_label(), self.new_label());
        self.compile_branch(&conditional.test, false, otherwise);
        arm(self, &conditional.cons);
        self.emit_jump(end);
        self.bind_label(otherwise);
        arm(self, &conditional.alt);
        self.bind_label(end);
    }

    /// #sec-runtime-semantics-namedevaluation
    pub(super) fn compile_named_value(&mut self, expr: &Expr, naming: Naming, dst: Reg) {
        match expr.unwrap_parens() {
            Expr::Fn(FnExpr { ident: None, function }) => {
                self.compile_closure(function, CodeKind::Function, function.span, naming, dst)
            }
            Expr::Class(ClassExpr { ident: None, class }) => self.compile_class(class, naming, dst),
            Expr::Arrow(arrow) => self.compile_arrow(arrow, naming, dst),
            other => self.compile_value(other, dst),
        }
    }

    pub(super) fn compile_value(&mut self, expr: &Expr, dst: Reg) {
        let (top, expr) = (self.function.emitter.top, expr.unwrap_parens());
        match self.fold_constant(expr) {
            Some(Folded::Value(literal)) => self.load_literal(literal, dst),
            Some(Folded::TooLarge) => self.with_scratch(dst, |this, dst| {
                let constant = this.function.emitter.add_constant(Constant::ComputedOnce);
                this.emit(Op::LoadConstant { constant, dst });
                this.emit_skippable(
                    |to| Op::JumpUnlessImmediate { to, a: dst, b: ImmediateConstant::Hole },
                    |this| {
                        this.compile_without_folding(expr, dst);
                        this.emit(Op::StoreConstant { constant, src: dst });
                    },
                );
            }),
            None => self.compile_without_folding(expr, dst),
        }
        self.function.emitter.top = top;
    }

    fn compile_without_folding(&mut self, expr: &Expr, dst: Reg) {
        match expr {
            Expr::Ident(ident) => {
                let variable = self.resolve_variable(ident);
                self.read_variable_into(&variable, dst);
            }
            Expr::This(_) => {
                self.with_scratch_operand(dst, |this, scratch| this.compile_operand_in(expr, Some(scratch)))
            }
            Expr::Lit(Lit::Regex(regex)) => {
                let pattern = self.function.emitter.add_constant(Constant::RegExp {
                    pattern: self.source.restore_wtf8(&regex.exp, regex.span),
                    flags: regex.flags.clone().into(),
                });
                self.emit_at(regex.span.lo, Op::NewRegExp { pattern, dst });
            }
            Expr::Tpl(template) => self.compile_template(template, dst),
            Expr::Array(array) => self.compile_array_literal(array, dst),
            Expr::Object(object) => self.compile_object_literal(object, dst),
            Expr::Fn(FnExpr { ident: Some(name), function }) => {
                self.compile_closure(
                    function,
                    CodeKind::Function,
                    function.span,
                    Naming::Static(&name.sym.clone().into()),
                    dst,
                );
            }
            Expr::Class(ClassExpr { ident: Some(name), class }) => {
                self.compile_class(class, Naming::Static(&name.sym.clone().into()), dst)
            }
            Expr::Fn(_) | Expr::Class(_) | Expr::Arrow(_) => {
                self.compile_named_value(expr, Naming::None, dst)
            }
            Expr::Unary(unary) => self.compile_unary(unary, dst),
            Expr::Bin(binary) => self.compile_binary(binary, dst),
            Expr::Update(update) => self.compile_update(update, Some(dst)),
            Expr::Assign(assign) => self.compile_assignment(assign, Some(dst)),
            Expr::Cond(conditional) => {
                self.compile_conditional(conditional, |this, arm| this.compile_value(arm, dst))
            }
            Expr::Seq(SeqExpr { exprs, .. }) => {
                exprs[..exprs.len() - 1].iter().for_each(|it| self.compile_for_effect(it));
                self.compile_value(&exprs[exprs.len() - 1], dst);
            }
            Expr::Member(member) => self.compile_member(member, None, dst),
            Expr::SuperProp(property) => {
                let reference = self.compile_super_reference(property, false);
                self.emit_load(&reference, dst);
            }
            Expr::OptChain(chain) => {
                self.compile_optional_chain(dst, ImmediateConstant::Undefined, |this, exit, dst| {
                    this.compile_chain_link(chain, exit, dst)
                })
            }
            Expr::Call(call) => self.compile_call(call, dst),
            Expr::New(new) => self.compile_new(new, dst),
            Expr::TaggedTpl(tagged) => self.compile_tagged_template(tagged, dst),
            Expr::MetaProp(meta) if meta.kind == MetaPropKind::ImportMeta => {
                self.emit_at(meta.span.lo, Op::LoadImportMeta { dst })
            }
            Expr::MetaProp(_) => {
                self.with_scratch_operand(dst, |this, _| this.read_hidden_variable(implicit::NEW_TARGET))
            }
            Expr::Yield(node) => self.with_scratch_operand(dst, |this, _| this.compile_yield(node)),
            Expr::Await(node) => self.with_scratch_operand(dst, |this, scratch| {
                let src = this.compile_operand_in(&node.arg, Some(scratch));
                this.function.emitter.set_source_position(node.span.lo);
                this.emit_await(src)
            }),
            other => self.report_error(other.span(), "This syntax is not supported"),
        }
    }

    fn with_scratch_operand(&mut self, dst: Reg, compute: impl FnOnce(&mut Self, Reg) -> Reg) {
        let scratch = self.get_scratch_register(dst);
        let src = compute(self, scratch);
        self.emit(Op::Move { dst, src });
    }

    pub(super) fn compile_member(&mut self, member: &MemberExpr, link: Option<ChainLink>, dst: Reg) {
        let scratch = self.get_scratch_register(dst);
        let reference = self.compile_member_reference(member, link, Some(scratch), None);
        self.emit_load(&reference, dst);
    }

    fn compile_template(&mut self, template: &Tpl, dst: Reg) {
        self.with_scratch(dst, |this, text| {
            let (part, mut is_first) = (this.allocate_temporary(), true);
            let mut append = |this: &mut Self, load: &dyn Fn(&mut Self, Reg)| {
                load(this, if is_first { text } else { part });
                if !std::mem::take(&mut is_first) {
                    this.emit(Op::Add { dst: text, a: text, b: part });
                }
            };
            for (index, quasi) in template.quasis.iter().enumerate() {
                if let Some(cooked) = quasi.cooked.as_ref().filter(|it| !it.is_empty()) {
                    append(this, &|this, dst| this.load_string(cooked, dst));
                }
                if let Some(expr) = template.exprs.get(index) {
                    append(this, &|this, dst| {
                        let src = this.compile_operand_in(expr, Some(dst));
                        this.emit_at(expr.span().lo, Op::ToString { dst, src });
                    });
                }
            }
        });
    }

    fn compile_unary(&mut self, unary: &UnaryExpr, dst: Reg) {
        let op: fn(Reg, Reg) -> Op = match unary.op {
            UnaryOp::Delete => return self.compile_delete(&unary.arg, dst),
            UnaryOp::Void => {
                self.compile_for_effect(&unary.arg);
                return self.emit(Op::LoadImmediate { value: ImmediateConstant::Undefined, dst });
            }
            UnaryOp::TypeOf => |dst, src| Op::TypeOf { dst, src },
            UnaryOp::Minus => |dst, src| Op::Negate { dst, src },
            UnaryOp::Plus => |dst, src| Op::ToNumber { dst, src },
            UnaryOp::Bang => |dst, src| Op::Not { dst, src },
            UnaryOp::Tilde => |dst, src| Op::BitNot { dst, src },
        };
        let scratch = Some(self.get_scratch_register(dst));
        let src = if unary.op == UnaryOp::TypeOf {
            self.compile_typeof_operand(&unary.arg, scratch)
        } else {
            self.compile_operand_in(&unary.arg, scratch)
        };
        self.emit_at(unary.span.lo, op(dst, src));
    }

    /// [`Self::compile_operand_in`] for `typeof`, where an undeclared name does not throw.
    pub(super) fn compile_typeof_operand(&mut self, expr: &Expr, scratch: Option<Reg>) -> Reg {
        let Expr::Ident(ident) = expr.unwrap_parens() else { return self.compile_operand_in(expr, scratch) };
        let dst = scratch.unwrap_or_else(|| self.allocate_temporary());
        let op = match self.resolve_variable(ident) {
            Variable::Global(name) => Op::GetGlobalIfAny { cache: self.get_global_cache(&name, false), dst },
            Variable::Resolved { name, base } => {
                Op::GetResolvedIfAny { cache: self.function.emitter.add_inline_cache(name), dst, base }
            }
            local => return self.read_variable(&local, Some(dst)),
        };
        self.emit(op);
        dst
    }

    fn compile_delete(&mut self, target: &Expr, dst: Reg) {
        let delete_member = |this: &mut Self, member: &MemberExpr, link, dst| {
            let reference = this.compile_member_reference(member, link, None, None);
            let (object, key) = this.load_object_and_key(&reference);
            this.emit_at(member.span.lo, Op::Delete { dst, object, key });
            this.probe_value(ProbeKind::MaybeModified, member.span, object);
        };
        match target.unwrap_parens() {
            Expr::Member(member) => delete_member(self, member, None, dst),
            Expr::OptChain(chain) if let OptChainBase::Member(member) = &*chain.base => {
                self.compile_optional_chain(dst, ImmediateConstant::True, |this, exit, dst| {
                    delete_member(this, member, Some(ChainLink { optional: chain.optional, exit }), dst)
                });
            }
            Expr::SuperProp(property) => {
                self.compile_super_reference(property, false);
                self.emit_throw_error(ThrownErrorKind::Reference, "Unsupported reference to 'super'");
            }
            Expr::Ident(ident) => {
                let (name, base) = match self.resolve_variable(ident) {
                    Variable::Local(_) => {
                        return self.emit(Op::LoadImmediate { value: ImmediateConstant::False, dst });
                    }
                    Variable::Global(name) => (name, self.load_immediate(ImmediateConstant::Undefined)),
                    Variable::Resolved { name, base } => (name, base),
                };
                let cache = self.function.emitter.add_inline_cache(name);
                self.emit(Op::DeleteResolved { cache, dst, base });
                self.probe_event(ProbeKind::Unbound(ident.sym.clone()), ident.span);
            }
            other => {
                self.compile_for_effect(other);
                self.emit(Op::LoadImmediate { value: ImmediateConstant::True, dst });
            }
        }
    }

    fn compile_binary(&mut self, binary: &BinExpr, dst: Reg) {
        let (left, right) = (&*binary.left, &*binary.right);
        if binary.op.may_short_circuit() {
            return self.with_scratch(dst, |this, dst| {
                this.compile_value(left, dst);
                this.emit_skippable(
                    |to| super::condition::build_short_circuit_jump(binary.op, to, dst),
                    |this| this.compile_value(right, dst),
                );
            });
        }
        let (scratch, at) = (Some(self.get_scratch_register(dst)), right.span().lo);
        if let Expr::PrivateName(name) = left {
            let (object, key) = (self.compile_operand_in(right, scratch), self.read_private_name(name));
            return self.emit_at(at, Op::HasPrivate { dst, key, object });
        }
        if let Some(operator) = to_arithmetic(binary.op) {
            let commutes = matches!(operator, Arithmetic::Multiply | Arithmetic::And | Arithmetic::Or);
            let (left, right) = if commutes && left.is_lit() && self.fold_to_int(left).is_some() {
                (right, left)
            } else {
                (left, right)
            };
            let a = self.compile_operand_before(left, scratch, [right]);
            return self.compile_arithmetic(operator, a, right, at, dst);
        }
        let (a, b) = (self.compile_operand_before(left, scratch, [right]), self.compile_operand(right));
        let op = match to_comparison(binary.op) {
            Some(test) => Op::Compare { test, dst, a, b },
            None if binary.op == BinaryOp::In => Op::Has { dst, key: a, object: b },
            None => Op::InstanceOf { dst, a, b },
        };
        self.emit_at(at, op);
    }

    pub(super) fn compile_arithmetic(
        &mut self,
        operator: Arithmetic,
        a: Reg,
        right: &Expr,
        at: BytePos,
        dst: Reg,
    ) {
        use Arithmetic::*;
        let op = match (operator, self.fold_to_int(right).and_then(Int24::new)) {
            (Add, Some(b)) => Op::AddInt { b, dst, a },
            (Subtract, Some(b)) => Op::SubtractInt { b, dst, a },
            (Multiply, Some(b)) if b.get() > 0 => Op::MultiplyInt { b, dst, a },
            (Remainder, Some(b)) if b.get() > 0 => Op::RemainderInt { b, dst, a },
            (And, Some(b)) => Op::AndInt { b, dst, a },
            (Or, Some(b)) => Op::OrInt { b, dst, a },
            (ShiftLeft, Some(b)) => Op::ShiftLeftInt { b, dst, a },
            (ShiftRight, Some(b)) => Op::ShiftRightInt { b, dst, a },
            (ShiftRightUnsigned, Some(b)) => Op::ShiftRightUnsignedInt { b, dst, a },
            _ => {
                let b = self.compile_operand(right);
                match operator {
                    Add => Op::Add { dst, a, b },
                    Subtract => Op::Subtract { dst, a, b },
                    Multiply => Op::Multiply { dst, a, b },
                    Divide => Op::Divide { dst, a, b },
                    Remainder => Op::Remainder { dst, a, b },
                    Exponentiate => Op::Exponentiate { dst, a, b },
                    And => Op::And { dst, a, b },
                    Or => Op::Or { dst, a, b },
                    Xor => Op::Xor { dst, a, b },
                    ShiftLeft => Op::ShiftLeft { dst, a, b },
                    ShiftRight => Op::ShiftRight { dst, a, b },
                    ShiftRightUnsigned => Op::ShiftRightUnsigned { dst, a, b },
                }
            }
        };
        self.emit_at(at, op);
    }
}
