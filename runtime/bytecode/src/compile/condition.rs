//! Conditions, compiled directly to jumps.

use swc_common::Spanned;
use swc_ecma_ast::{BinExpr, BinaryOp, Expr, Lit, UnaryOp};

use super::Compiler;
use super::emitter::Label;
use super::fold::Folded;
use crate::{Comparison, ImmediateConstant, Jump, Op, Reg, TypeName};

impl Compiler<'_> {
    /// Jumps to `target` if ToBoolean of `test` equals `when`.
    pub(super) fn compile_branch(&mut self, test: &Expr, when: bool, target: Label) {
        let (top, test) = (self.function.emitter.top, test.unwrap_parens());
        match test {
            _ if let Some(Folded::Value(literal)) = self.fold_constant(test) => {
                if literal.is_truthy() == when {
                    self.emit_jump(target);
                }
            }
            Expr::Unary(not) if not.op == UnaryOp::Bang => self.compile_branch(&not.arg, !when, target),
            Expr::Bin(logical) if matches!(logical.op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) => {
                let (short_circuit_value, end) = (logical.op == BinaryOp::LogicalOr, self.new_label());
                self.compile_branch(
                    &logical.left,
                    short_circuit_value,
                    if short_circuit_value == when { target } else { end },
                );
                self.compile_branch(&logical.right, when, target);
                self.bind_label(end);
            }
            Expr::Bin(binary) if let Some(comparison) = to_comparison(binary.op) => {
                self.compile_comparison_branch(comparison, binary, when, target)
            }
            _ => {
                let a = self.compile_operand(test);
                self.function.emitter.emit_jump(target, |to| {
                    if when { Op::JumpIfTruthy { to, a } } else { Op::JumpIfFalsy { to, a } }
                });
            }
        }
        self.function.emitter.top = top;
    }

    fn compile_comparison_branch(&mut self, test: Comparison, binary: &BinExpr, when: bool, target: Label) {
        let (mut left, mut right) = (binary.left.unwrap_parens(), binary.right.unwrap_parens());
        let (test, when) = match test {
            Comparison::NotEqual => (Comparison::Equal, !when),
            Comparison::StrictNotEqual => (Comparison::StrictEqual, !when),
            _ => (test, when),
        };
        let is_equality = matches!(test, Comparison::Equal | Comparison::StrictEqual);
        if is_equality && self.fold_constant(left).is_some() {
            std::mem::swap(&mut left, &mut right);
        }
        if is_equality
            && let Some(typeof_expr) = left.as_unary().filter(|it| it.op == UnaryOp::TypeOf)
            && let Some(name) = to_type_name(right)
        {
            let a = self.compile_typeof_operand(&typeof_expr.arg, None);
            return self.function.emitter.emit_jump(target, |to| Op::JumpOnType { to, a, name, when });
        }
        let a = self.compile_operand_before(left, None, [right]);
        self.emit_comparison_jump(test, a, right, when, target);
    }

    /// Jumps to `target` if comparing `a` with `right` yields `when`. `test` must not be `NotEqual` or
    /// `StrictNotEqual`.
    pub(super) fn emit_comparison_jump(
        &mut self,
        test: Comparison,
        a: Reg,
        right: &Expr,
        when: bool,
        target: Label,
    ) {
        use Comparison::*;
        let top = self.function.emitter.top;
        macro_rules! jump {
            ($b:ident; $($test:pat => $if:ident $unless:ident),+) => {{
                self.function.emitter.set_source_position(right.span().lo);
                self.function.emitter.emit_jump(target, |to| match test {
                    $($test => if when { Op::$if { to, a, $b } } else { Op::$unless { to, a, $b } }),+
                })
            }};
        }
        match (
            test,
            self.fold_to_immediate(right),
            self.fold_to_int(right).and_then(|it| i16::try_from(it).ok()),
        ) {
            (Equal, Some(ImmediateConstant::Null | ImmediateConstant::Undefined), _) => {
                self.function.emitter.emit_jump(target, |to| {
                    if when { Op::JumpIfNullish { to, a } } else { Op::JumpUnlessNullish { to, a } }
                });
            }
            (StrictEqual, Some(b), _) => jump!(b; _ => JumpIfImmediate JumpUnlessImmediate),
            (_, _, Some(b)) => jump!(b;
                Less => JumpIfLessInt JumpUnlessLessInt,
                LessEqual => JumpIfLessEqualInt JumpUnlessLessEqualInt,
                Greater => JumpIfGreaterInt JumpUnlessGreaterInt,
                GreaterEqual => JumpIfGreaterEqualInt JumpUnlessGreaterEqualInt,
                Equal => JumpIfEqualInt JumpUnlessEqualInt,
                _ => JumpIfStrictEqualInt JumpUnlessStrictEqualInt),
            _ => {
                let b = self.compile_operand(right);
                jump!(b;
                    Less => JumpIfLess JumpUnlessLess,
                    LessEqual => JumpIfLessEqual JumpUnlessLessEqual,
                    Greater => JumpIfGreater JumpUnlessGreater,
                    GreaterEqual => JumpIfGreaterEqual JumpUnlessGreaterEqual,
                    Equal => JumpIfEqual JumpUnlessEqual,
                    _ => JumpIfStrictEqual JumpUnlessStrictEqual);
            }
        }
        self.function.emitter.top = top;
    }
}

pub fn to_comparison(op: BinaryOp) -> Option<Comparison> {
    Some(match op {
        BinaryOp::Lt => Comparison::Less,
        BinaryOp::LtEq => Comparison::LessEqual,
        BinaryOp::Gt => Comparison::Greater,
        BinaryOp::GtEq => Comparison::GreaterEqual,
        BinaryOp::EqEq => Comparison::Equal,
        BinaryOp::NotEq => Comparison::NotEqual,
        BinaryOp::EqEqEq => Comparison::StrictEqual,
        BinaryOp::NotEqEq => Comparison::StrictNotEqual,
        _ => return None,
    })
}

/// The jump past the right side of `&&`, `||` or `??`.
pub fn build_short_circuit_jump(op: BinaryOp, to: Jump, a: Reg) -> Op {
    match op {
        BinaryOp::LogicalAnd => Op::JumpIfFalsy { to, a },
        BinaryOp::LogicalOr => Op::JumpIfTruthy { to, a },
        _ => Op::JumpUnlessNullish { to, a },
    }
}

fn to_type_name(expr: &Expr) -> Option<TypeName> {
    let Expr::Lit(Lit::Str(text)) = expr else { return None };
    Some(match text.value.as_str()? {
        "undefined" => TypeName::Undefined,
        "object" => TypeName::Object,
        "boolean" => TypeName::Boolean,
        "number" => TypeName::Number,
        "string" => TypeName::String,
        "symbol" => TypeName::Symbol,
        "bigint" => TypeName::BigInt,
        "function" => TypeName::Function,
        _ => return None,
    })
}
