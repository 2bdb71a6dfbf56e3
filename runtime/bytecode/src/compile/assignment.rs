//! References that can be read and assigned, and the operators that assign them.

use swc_atoms::Atom;
use swc_common::{BytePos, Spanned};
use swc_ecma_ast::*;
use unsugar_syntax::scope::implicit;

use super::Compiler;
use super::call::ChainLink;
use super::condition::build_short_circuit_jump;
use super::fold::to_arithmetic;
use super::function::Naming;
use super::pattern::BindingMode;
use super::variable::Variable;
use crate::{Int24, Op, Reg, Text, ThrownErrorKind, may_be_array_index};

/// An evaluated reference.
pub enum Reference {
    Variable(Variable, BytePos),
    Property {
        object: Reg,
        key: PropertyKey,
        at: BytePos,
    },
    /// The first of three registers: `this`, the key and the base.
    Super(Reg, BytePos),
    /// A call, which sloppy code may use as a target. The ReferenceError has been emitted already.
    Invalid,
}

pub enum PropertyKey {
    Name(Text),
    Index(Int24),
    Computed(Reg),
    Private(Reg),
}

/// The code that may run between the evaluation of a reference and its use.
#[derive(Clone, Copy)]
pub enum InterveningCode<'a> {
    Expression(&'a Expr),
    Anything,
}

impl Compiler<'_> {
    pub(super) fn read_private_name(&mut self, name: &PrivateName) -> Reg {
        self.read_hidden_variable(&format!("#{}", name.name))
    }

    pub(super) fn compile_member_reference(
        &mut self,
        member: &MemberExpr,
        link: Option<ChainLink>,
        scratch: Option<Reg>,
        intervening: Option<InterveningCode>,
    ) -> Reference {
        let computed = member.prop.as_computed().map(|it| &*it.expr);
        let stable = |this: &mut Self, expr: &Expr, scratch, next: Option<&Expr>| match intervening {
            Some(InterveningCode::Anything) => this.compile_stable_operand(expr),
            Some(InterveningCode::Expression(value)) => {
                this.compile_operand_before(expr, scratch, next.into_iter().chain([value]))
            }
            None => this.compile_operand_before(expr, scratch, next),
        };
        let object = match (link, &*member.obj) {
            (Some(link), Expr::OptChain(inner)) => {
                let dst = scratch.unwrap_or_else(|| self.allocate_temporary());
                self.compile_chain_link(inner, link.exit, dst);
                dst
            }
            (_, object) => stable(self, object, scratch, computed),
        };
        self.exit_chain_if_nullish(link, object);
        let key = match &member.prop {
            MemberProp::Ident(name) => PropertyKey::Name(name.sym.clone().into()),
            MemberProp::PrivateName(name) => PropertyKey::Private(self.read_private_name(name)),
            MemberProp::Computed(key) => self
                .to_constant_key(&key.expr)
                .unwrap_or_else(|| PropertyKey::Computed(stable(self, &key.expr, None, None))),
        };
        self.record_member_span(member);
        Reference::Property { object, key, at: member.prop.span().lo }
    }

    fn to_constant_key(&self, key: &Expr) -> Option<PropertyKey> {
        match key {
            Expr::Lit(Lit::Str(name)) if !may_be_array_index(&name.value) => {
                Some(PropertyKey::Name(name.value.clone()))
            }
            _ => {
                self.fold_to_int(key).filter(|&index| index >= 0).and_then(Int24::new).map(PropertyKey::Index)
            }
        }
    }

    /// With `converts_key`, the key is converted here, so the reference can be used twice.
    pub(super) fn compile_super_reference(
        &mut self,
        property: &SuperPropExpr,
        converts_key: bool,
    ) -> Reference {
        let reference = self.function.emitter.allocate_registers(3);
        self.function.emitter.set_source_position(property.span.lo);
        let (key, base, src) = (reference.plus(1), reference.plus(2), self.read_this(Some(reference)));
        self.emit(Op::Move { dst: reference, src });
        match &property.prop {
            SuperProp::Ident(name) => self.load_string(&name.sym.clone().into(), key),
            SuperProp::Computed(computed) => self.compile_value(&computed.expr, key),
        }
        let function = self.read_hidden_variable(implicit::CALLEE);
        self.emit(Op::SuperBase { dst: base, function });
        if converts_key {
            self.emit(Op::ToKey { dst: key, object: base, key });
        }
        Reference::Super(reference, property.prop.span().lo)
    }

    /// With `reads`, the reference is read before it is written, and its key is converted only once.
    pub(super) fn compile_reference(
        &mut self,
        target: &Expr,
        intervening: Option<InterveningCode>,
        reads: bool,
    ) -> Reference {
        match target.unwrap_parens() {
            Expr::Ident(ident) => Reference::Variable(self.resolve_variable(ident), ident.span.lo),
            Expr::Member(member) => self.compile_member_target(member, intervening, reads),
            Expr::SuperProp(property) => self.compile_super_reference(property, reads),
            call => {
                self.compile_for_effect(call);
                self.emit_throw_error(ThrownErrorKind::Reference, "Invalid left-hand side in assignment");
                Reference::Invalid
            }
        }
    }

    fn compile_member_target(
        &mut self,
        member: &MemberExpr,
        intervening: Option<InterveningCode>,
        reads: bool,
    ) -> Reference {
        let may_be_object = member.prop.as_computed().is_some_and(|key| match key.expr.unwrap_parens() {
            Expr::Bin(binary) => binary.op.may_short_circuit(),
            other => {
                !matches!(other, Expr::Lit(Lit::Num(_) | Lit::Str(_)) | Expr::Unary(_) | Expr::Update(_))
            }
        });
        match self.compile_member_reference(member, None, None, intervening) {
            Reference::Property { object, key: PropertyKey::Computed(key), at } if reads && may_be_object => {
                let dst = self.allocate_temporary();
                self.emit_at(at, Op::ToKey { dst, object, key });
                Reference::Property { object, key: PropertyKey::Computed(dst), at }
            }
            reference => reference,
        }
    }

    /// The registers with the object and the key of the property `reference`. Loads a constant key into
    /// a temporary.
    pub(super) fn load_object_and_key(&mut self, reference: &Reference) -> (Reg, Reg) {
        let Reference::Property { object, key, .. } = reference else {
            unreachable!("a member expression yields a property reference")
        };
        let dst = self.allocate_temporary();
        match key {
            PropertyKey::Name(name) => self.load_string(name, dst),
            PropertyKey::Index(index) => self.emit(Op::LoadInt { dst, value: index.get() }),
            PropertyKey::Computed(key) | PropertyKey::Private(key) => return (*object, *key),
        }
        (*object, dst)
    }

    pub(super) fn emit_load(&mut self, reference: &Reference, dst: Reg) {
        match *reference {
            Reference::Variable(ref variable, at) => {
                self.function.emitter.set_source_position(at);
                self.read_variable_into(variable, dst);
            }
            Reference::Property { object, ref key, at } => {
                let op = match *key {
                    PropertyKey::Name(ref name) if name == "length" => Op::GetLength {
                        cache: self.function.emitter.add_inline_cache(name.clone()),
                        dst,
                        object,
                    },
                    PropertyKey::Name(ref name) => Op::GetNamed {
                        cache: self.function.emitter.add_inline_cache(name.clone()),
                        dst,
                        object,
                    },
                    PropertyKey::Index(index) => Op::GetElement { index, dst, object },
                    PropertyKey::Computed(key) => Op::GetKeyed { dst, object, key },
                    PropertyKey::Private(key) => Op::GetPrivate { dst, object, key },
                };
                self.emit_at(at, op);
            }
            Reference::Super(reference, at) => self.emit_at(at, Op::GetSuper { dst, reference }),
            Reference::Invalid => {}
        }
    }

    pub(super) fn emit_store(&mut self, reference: &Reference, src: Reg) {
        match *reference {
            Reference::Variable(ref variable, at) => {
                self.function.emitter.set_source_position(at);
                self.write_variable(variable, src);
            }
            Reference::Property { object, ref key, at } => {
                let op = match *key {
                    PropertyKey::Name(ref name) => Op::SetNamed {
                        cache: self.function.emitter.add_inline_cache(name.clone()),
                        object,
                        src,
                    },
                    PropertyKey::Index(index) => Op::SetElement { index, object, src },
                    PropertyKey::Computed(key) => Op::SetKeyed { object, key, src },
                    PropertyKey::Private(key) => Op::SetPrivate { object, key, src },
                };
                self.emit_at(at, op);
            }
            Reference::Super(reference, at) => self.emit_at(at, Op::SetSuper { reference, src }),
            Reference::Invalid => {}
        }
        self.probe_store(reference, src);
    }

    /// Writes the expression's value to `dst`, if there is one.
    pub(super) fn compile_assignment(&mut self, assign: &AssignExpr, dst: Option<Reg>) {
        let (value, operator) = (&*assign.right, assign.op.to_update());
        let src = match &assign.left {
            AssignTarget::Simple(SimpleAssignTarget::Ident(name))
                if let Some(register) = self.try_assign_register(&name.id, operator, value) =>
            {
                register
            }
            AssignTarget::Simple(target) => self.assign_reference(target, operator, value),
            AssignTarget::Pat(pattern) => {
                let src = self.compile_stable_operand(value);
                match pattern {
                    AssignTargetPat::Array(pattern) => {
                        self.compile_array_pattern(pattern, src, value.span(), BindingMode::Assignment)
                    }
                    AssignTargetPat::Object(pattern) => {
                        self.compile_object_pattern(pattern, src, value.span(), BindingMode::Assignment)
                    }
                    AssignTargetPat::Invalid(_) => {}
                }
                src
            }
        };
        dst.into_iter().for_each(|dst| self.emit(Op::Move { dst, src }));
    }

    /// Assigns directly to the register of `name`. `None` if it has no register or needs a check.
    fn try_assign_register(&mut self, name: &Ident, operator: Option<BinaryOp>, value: &Expr) -> Option<Reg> {
        let (binding, register) = self.find_writable_register(name)?;
        match operator {
            None => self.with_protected_register(register, |this, dst| {
                this.compile_named_value(value, Naming::Static(&name.sym.clone().into()), dst)
            }),
            Some(operator) => {
                let operator = to_arithmetic(operator)?;
                let old = self.compile_operand_before(&Expr::Ident(name.clone()), None, [value]);
                self.compile_arithmetic(operator, old, value, name.span.lo, register);
            }
        }
        self.record_assignment(binding);
        Some(register)
    }

    fn assign_reference(
        &mut self,
        target: &SimpleAssignTarget,
        operator: Option<BinaryOp>,
        value: &Expr,
    ) -> Reg {
        let (intervening, reads) = (Some(InterveningCode::Expression(value)), operator.is_some());
        let name = target.as_ident().map(|it| Text::from(Atom::clone(&it.id.sym)));
        let naming = name.as_ref().map_or(Naming::AssignedTo(target.span()), Naming::Static);
        let reference = match target {
            SimpleAssignTarget::Ident(name) => {
                Reference::Variable(self.resolve_variable(&name.id), name.id.span.lo)
            }
            SimpleAssignTarget::Member(member) => self.compile_member_target(member, intervening, reads),
            SimpleAssignTarget::SuperProp(property) => self.compile_super_reference(property, reads),
            SimpleAssignTarget::Paren(inner) => self.compile_reference(&inner.expr, intervening, reads),
            _ => Reference::Invalid,
        };
        let Some(operator) = operator else {
            let existed = target.as_ident().and_then(|name| self.emit_declared_check(&name.id, value));
            let src = self.compile_named_operand(value, naming);
            if let (Some(a), Some(name)) = (existed, target.as_ident()) {
                self.function.emitter.set_source_position(name.id.span.lo);
                let message = format!("{} is not defined", name.id.sym);
                self.emit_skippable(
                    |to| Op::JumpIfTruthy { to, a },
                    |this| this.emit_throw_error(ThrownErrorKind::Reference, &message),
                );
            }
            self.emit_store(&reference, src);
            return src;
        };
        let result = self.allocate_temporary();
        self.emit_load(&reference, result);
        match to_arithmetic(operator) {
            Some(operator) => {
                self.compile_arithmetic(operator, result, value, target.span().lo, result);
                self.emit_store(&reference, result);
            }
            None => self.emit_skippable(
                |to| build_short_circuit_jump(operator, to, result),
                |this| {
                    this.compile_named_value(value, naming, result);
                    this.emit_store(&reference, result);
                },
            ),
        }
        result
    }

    /// Returns a register with whether the global `name` exists, if strict code must check that before
    /// evaluating `value`.
    fn emit_declared_check(&mut self, name: &Ident, value: &Expr) -> Option<Reg> {
        let reference = self.scopes.get_reference(name);
        let is_free = reference.binding.is_none() && !reference.dynamic && !self.options.has_outer_scopes;
        (is_free && self.scopes[self.current.scope].strict && !value.is_lit()).then(|| {
            let (cache, dst) = (self.get_global_cache(&name.sym, false), self.allocate_temporary());
            self.emit(Op::HasGlobal { cache, dst });
            dst
        })
    }

    pub(super) fn compile_named_operand(&mut self, value: &Expr, naming: Naming) -> Reg {
        if !matches!(value.unwrap_parens(), Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_)) {
            return self.compile_operand(value);
        }
        let dst = self.allocate_temporary();
        self.compile_named_value(value, naming, dst);
        dst
    }

    pub(super) fn compile_update(&mut self, update: &UpdateExpr, dst: Option<Reg>) {
        let delta = if update.op == UpdateOp::PlusPlus { 1 } else { -1 };
        let in_register = update.arg.as_ident().and_then(|name| self.find_writable_register(name)).is_some();
        let reference = (!in_register).then(|| self.compile_reference(&update.arg, None, true));
        let variable =
            if in_register { self.compile_operand(&update.arg) } else { self.allocate_temporary() };
        reference.iter().for_each(|reference| self.emit_load(reference, variable));
        let result = match dst.filter(|_| !update.prefix) {
            Some(dst) => {
                let old = if in_register && dst != variable { dst } else { self.get_scratch_register(dst) };
                self.emit_at(update.span.lo, Op::PostIncrement { delta, old, variable });
                old
            }
            None => {
                self.emit_at(update.span.lo, Op::Increment { delta, dst: variable, src: variable });
                variable
            }
        };
        reference.iter().for_each(|reference| self.emit_store(reference, variable));
        dst.into_iter().for_each(|dst| self.emit(Op::Move { dst, src: result }));
    }
}
