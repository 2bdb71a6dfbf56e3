//! Constant folding.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use swc_ecma_ast::{BinaryOp, Expr, Ident, Lit, UnaryOp};

use super::Compiler;
use crate::number::{self, Arithmetic};
use crate::{Constant, ImmediateConstant, Literal, Op, Reg, Text};

/// A longer chain is folded in parts, which keeps the work linear.
const MAX_DEPTH: u32 = 24;
const MAX_FOLDED_BITS: u64 = 1024;

pub enum Folded {
    Value(Literal),
    /// A constant that is too large to store in the bytecode. It is computed once, at run time.
    TooLarge,
}

impl Literal {
    pub(super) fn is_truthy(&self) -> bool {
        match self {
            Self::Immediate(immediate) => *immediate == ImmediateConstant::True,
            Self::Number(number) => number.abs() > 0.0,
            Self::String(text) => !text.is_empty(),
            Self::BigInt(bigint) => !bigint.is_zero(),
            Self::Array(_) | Self::Object(_) => true,
        }
    }
}

impl Compiler<'_> {
    /// Evaluates `expr` at compile time if it is a constant primitive.
    #[inline]
    pub(super) fn fold_constant(&self, expr: &Expr) -> Option<Folded> {
        self.fold_to_depth(expr, MAX_DEPTH)
    }

    fn fold_to_depth(&self, expr: &Expr, depth: u32) -> Option<Folded> {
        let inner = |expr| self.fold_to_depth(expr, depth.checked_sub(1)?);
        Some(Folded::Value(match expr.unwrap_parens() {
            Expr::Lit(Lit::Null(_)) => Literal::Immediate(ImmediateConstant::Null),
            Expr::Lit(Lit::Bool(it)) => Literal::Immediate(it.value.into()),
            Expr::Lit(Lit::Num(it)) => Literal::Number(it.value),
            Expr::Lit(Lit::Str(it)) => Literal::String(it.value.clone()),
            // swc's value belongs to an older major version of `num-bigint`.
            Expr::Lit(Lit::BigInt(it)) => {
                Literal::BigInt(BigInt::from_signed_bytes_le(&it.value.to_signed_bytes_le()))
            }
            Expr::Tpl(it) if it.exprs.is_empty() => Literal::String(it.quasis[0].cooked.clone()?),
            Expr::Ident(ident) => self.fold_global_constant(ident)?,
            Expr::Unary(it) => return fold_unary(it.op, inner(&it.arg)?),
            Expr::Bin(it) => {
                let (operator, right) = (to_arithmetic(it.op)?, inner(&it.right)?);
                return fold_binary(operator, inner(&it.left)?, right);
            }
            _ => return None,
        }))
    }

    /// These globals can't be changed, deleted or shadowed by another script.
    fn fold_global_constant(&self, ident: &Ident) -> Option<Literal> {
        let value = match &*ident.sym {
            "undefined" => Literal::Immediate(ImmediateConstant::Undefined),
            "NaN" => Literal::Number(f64::NAN),
            "Infinity" => Literal::Number(f64::INFINITY),
            _ => return None,
        };
        let reference = self.scopes.get_reference(ident);
        (reference.binding.is_none() && !reference.dynamic && !self.options.has_outer_scopes).then_some(value)
    }

    pub(super) fn fold_to_int(&self, expr: &Expr) -> Option<i32> {
        if let Folded::Value(Literal::Number(value)) = self.fold_constant(expr)? {
            number::to_exact_int(value)
        } else {
            None
        }
    }

    pub(super) fn fold_to_immediate(&self, expr: &Expr) -> Option<ImmediateConstant> {
        if let Folded::Value(Literal::Immediate(value)) = self.fold_constant(expr)? {
            Some(value)
        } else {
            None
        }
    }

    pub(super) fn load_literal(&mut self, literal: Literal, dst: Reg) {
        let op = match literal {
            Literal::Immediate(value) => Op::LoadImmediate { value, dst },
            Literal::Number(value) if let Some(value) = number::to_exact_int(value) => {
                Op::LoadInt { dst, value }
            }
            Literal::Number(value) => {
                Op::LoadConstant { constant: self.function.emitter.intern_number(value), dst }
            }
            Literal::String(text) => return self.load_string(&text, dst),
            Literal::BigInt(_) => Op::LoadConstant {
                constant: self.function.emitter.add_constant(Constant::Literal(literal)),
                dst,
            },
            Literal::Array(_) | Literal::Object(_) => Op::CopyLiteral {
                literal: self.function.emitter.add_constant(Constant::Literal(literal)),
                dst,
            },
        };
        self.emit(op);
    }

    pub(super) fn load_string(&mut self, text: &Text, dst: Reg) {
        let constant = self.function.emitter.intern_string(text);
        self.emit(Op::LoadConstant { constant, dst });
    }
}

pub fn to_arithmetic(op: BinaryOp) -> Option<Arithmetic> {
    Some(match op {
        BinaryOp::Add => Arithmetic::Add,
        BinaryOp::Sub => Arithmetic::Subtract,
        BinaryOp::Mul => Arithmetic::Multiply,
        BinaryOp::Div => Arithmetic::Divide,
        BinaryOp::Mod => Arithmetic::Remainder,
        BinaryOp::Exp => Arithmetic::Exponentiate,
        BinaryOp::BitAnd => Arithmetic::And,
        BinaryOp::BitOr => Arithmetic::Or,
        BinaryOp::BitXor => Arithmetic::Xor,
        BinaryOp::LShift => Arithmetic::ShiftLeft,
        BinaryOp::RShift => Arithmetic::ShiftRight,
        BinaryOp::ZeroFillRShift => Arithmetic::ShiftRightUnsigned,
        _ => return None,
    })
}

fn fold_unary(op: UnaryOp, operand: Folded) -> Option<Folded> {
    let Folded::Value(operand) = operand else { return (op == UnaryOp::Minus).then_some(Folded::TooLarge) };
    Some(Folded::Value(match (op, operand) {
        (UnaryOp::Void, _) => Literal::Immediate(ImmediateConstant::Undefined),
        (UnaryOp::Bang, value) => Literal::Immediate((!value.is_truthy()).into()),
        (UnaryOp::Plus, Literal::Number(value)) => Literal::Number(value),
        (UnaryOp::Minus, Literal::Number(value)) => Literal::Number(-value),
        (UnaryOp::Tilde, Literal::Number(value)) => Literal::Number((!number::to_int32(value)).into()),
        (UnaryOp::Minus, Literal::BigInt(value)) => Literal::BigInt(-value),
        _ => return None,
    }))
}

fn fold_binary(operator: Arithmetic, left: Folded, right: Folded) -> Option<Folded> {
    let (Folded::Value(left), Folded::Value(right)) = (left, right) else { return Some(Folded::TooLarge) };
    Some(Folded::Value(match (left, right) {
        (Literal::Number(a), Literal::Number(b)) => Literal::Number(operator.apply(a, b)),
        (Literal::String(a), Literal::String(b)) if operator == Arithmetic::Add => {
            let mut joined = swc_atoms::wtf8::Wtf8Buf::with_capacity(a.len() + b.len());
            joined.push_wtf8(&a);
            joined.push_wtf8(&b);
            Literal::String(joined.into())
        }
        (Literal::BigInt(a), Literal::BigInt(b)) => return fold_bigints(operator, a, b),
        _ => return None,
    }))
}

fn fold_bigints(operator: Arithmetic, a: BigInt, b: BigInt) -> Option<Folded> {
    let count = || (!b.is_negative()).then(|| b.to_u64().unwrap_or(u64::MAX));
    let bits = match operator {
        Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply => a.bits() + b.bits(),
        Arithmetic::Exponentiate => a.bits().max(1).saturating_mul(count()?),
        Arithmetic::ShiftLeft => a.bits().saturating_add(count()?),
        _ => return None,
    };
    if bits > MAX_FOLDED_BITS {
        return Some(Folded::TooLarge);
    }
    Some(Folded::Value(Literal::BigInt(match operator {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => a * b,
        Arithmetic::Exponentiate => a.pow(count()? as u32),
        _ => a << count()?,
    })))
}
