//! `Math`. #sec-math-object
//!
//! The precision of most functions is implementation-defined. `libm` and V8 both derive from fdlibm, and
//! `elementary` covers the differences. Nothing depends on the system's C library.

mod elementary;

use std::f64::consts;

use num_bigint::{BigInt, Sign};
use num_traits::{Float, ToPrimitive};

use super::prelude::*;
use crate::value::number;

pub static MATH: Builtin = Builtin::object().members(&[
    method("abs", 1, abs),
    method("acos", 1, |vm, _, args| apply_unary(vm, args, libm::acos)),
    method("acosh", 1, |vm, _, args| apply_unary(vm, args, elementary::acosh)),
    method("asin", 1, |vm, _, args| apply_unary(vm, args, libm::asin)),
    method("asinh", 1, |vm, _, args| apply_unary(vm, args, libm::asinh)),
    method("atan", 1, |vm, _, args| apply_unary(vm, args, libm::atan)),
    method("atanh", 1, |vm, _, args| apply_unary(vm, args, libm::atanh)),
    method("atan2", 2, |vm, _, args| apply_binary(vm, args, libm::atan2)),
    method("ceil", 1, |vm, _, args| round_to_integer(vm, args, f64::ceil, |fraction| fraction > 0.0)),
    method("cbrt", 1, |vm, _, args| apply_unary(vm, args, libm::cbrt)),
    method("expm1", 1, |vm, _, args| apply_unary(vm, args, libm::expm1)),
    method("clz32", 1, |vm, _, args| Ok(vm.to_uint32(args.get(0))?.leading_zeros().into())),
    method("cos", 1, |vm, _, args| apply_unary(vm, args, libm::cos)),
    method("cosh", 1, |vm, _, args| apply_unary(vm, args, elementary::cosh)),
    method("exp", 1, |vm, _, args| apply_unary(vm, args, elementary::exp)),
    method("floor", 1, |vm, _, args| round_to_integer(vm, args, f64::floor, |_| false)),
    method("fround", 1, |vm, _, args| apply_unary(vm, args, |x| (x as f32).into())),
    method("f16round", 1, |vm, _, args| {
        apply_unary(vm, args, |x| number::from_float16(number::to_float16(x)))
    }),
    method("hypot", 2, hypot),
    method("imul", 2, imul),
    method("log", 1, |vm, _, args| apply_unary(vm, args, libm::log)),
    method("log1p", 1, |vm, _, args| apply_unary(vm, args, libm::log1p)),
    method("log2", 1, |vm, _, args| apply_unary(vm, args, libm::log2)),
    method("log10", 1, |vm, _, args| apply_unary(vm, args, elementary::log10)),
    method("max", 2, find_extremum::<true>),
    method("min", 2, find_extremum::<false>),
    method("pow", 2, |vm, _, args| apply_binary(vm, args, number::exponentiate)),
    method("random", 0, |vm, _, _| Ok(Value::double(vm.random.f64()))),
    method("round", 1, |vm, _, args| round_to_integer(vm, args, round_half_up, |fraction| fraction >= 0.5)),
    method("sign", 1, |vm, _, args| apply_unary(vm, args, |x| if x == 0.0 { x } else { x.signum() })),
    method("sin", 1, |vm, _, args| apply_unary(vm, args, libm::sin)),
    method("sinh", 1, |vm, _, args| apply_unary(vm, args, elementary::sinh)),
    method("sqrt", 1, |vm, _, args| apply_unary(vm, args, f64::sqrt)),
    method("sumPrecise", 1, sum_precise),
    method("tan", 1, |vm, _, args| apply_unary(vm, args, libm::tan)),
    method("tanh", 1, |vm, _, args| apply_unary(vm, args, elementary::tanh)),
    method("trunc", 1, |vm, _, args| round_to_integer(vm, args, f64::trunc, |_| false)),
    constant("E", consts::E),
    constant("LN10", consts::LN_10),
    constant("LN2", consts::LN_2),
    constant("LOG10E", consts::LOG10_E),
    constant("LOG2E", consts::LOG2_E),
    constant("PI", consts::PI),
    constant("SQRT1_2", consts::FRAC_1_SQRT_2),
    constant("SQRT2", consts::SQRT_2),
    tag("Math"),
]);

#[inline(always)]
fn apply_unary(vm: &mut Vm, args: Args, operation: impl Fn(f64) -> f64) -> Completion<Value> {
    Ok(operation(vm.to_number(args.get(0))?).into())
}

#[inline(always)]
fn apply_binary(vm: &mut Vm, args: Args, operation: impl Fn(f64, f64) -> f64) -> Completion<Value> {
    Ok(operation(vm.to_number(args.get(0))?, vm.to_number(args.get(1))?).into())
}

/// #sec-math.abs
fn abs(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    args.get(0).as_int().map_or_else(|| apply_unary(vm, args, f64::abs), |int| Ok(int.unsigned_abs().into()))
}

/// For a positive argument below `i32::MAX`, applies `should_round_up` to the fraction instead of calling
/// `round`.
#[inline(always)]
fn round_to_integer(
    vm: &mut Vm,
    args: Args,
    round: impl Fn(f64) -> f64,
    should_round_up: impl Fn(f64) -> bool,
) -> Completion<Value> {
    if args.get(0).as_int().is_some() {
        return Ok(args.get(0));
    }
    let x = vm.to_number(args.get(0))?;
    if x > 0.0 && x < i32::MAX.into() {
        let integer = number::to_int32(x);
        return Ok(Value::int(integer + i32::from(should_round_up(x - f64::from(integer)))));
    }
    Ok(round(x).into())
}

/// `floor(x + 0.5)` is wrong where the sum is inexact. #sec-math.round
fn round_half_up(x: f64) -> f64 {
    let floor = x.floor();
    if x - floor >= 0.5 { (floor + 1.0).copysign(x) } else { floor }
}

/// #sec-math.imul
fn imul(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    Ok(Value::int(vm.to_int32(args.get(0))?.wrapping_mul(vm.to_int32(args.get(1))?)))
}

/// #sec-math.max, #sec-math.min
fn find_extremum<const MAX: bool>(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    if let [a, b] = *args
        && let Some((a, b)) = a.as_ints(b)
    {
        return Ok(Value::int(if MAX { a.max(b) } else { a.min(b) }));
    }
    let mut extremum = if MAX { f64::NEG_INFINITY } else { f64::INFINITY };
    for &value in args.iter() {
        let x = vm.to_number(value)?;
        let is_more_extreme = if MAX { x > extremum } else { x < extremum };
        if is_more_extreme || x.is_nan() || (x == extremum && x.is_sign_positive() == MAX) {
            extremum = x;
        }
    }
    Ok(extremum.into())
}

/// #sec-math.hypot
fn hypot(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    if let [_, _] = *args {
        return apply_binary(vm, args, |x, y| compute_norm(&[x, y]));
    }
    let terms = args.iter().map(|&value| vm.to_number(value)).collect::<Completion<Vec<_>>>()?;
    Ok(compute_norm(&terms).into())
}

/// The Euclidean norm of `terms`, scaled to avoid overflow and summed with Kahan compensation.
#[inline]
fn compute_norm(terms: &[f64]) -> f64 {
    let largest = terms.iter().fold(0.0, |largest, term| term.abs().max(largest));
    if largest.is_infinite() || terms.iter().all(|&term| term == 0.0) {
        return largest;
    }
    let (sum, _) = terms.iter().map(|term| term / largest).fold((0.0, 0.0), |(sum, error), scaled| {
        let square = scaled * scaled - error;
        (sum + square, (sum + square - sum) - square)
    });
    f64::sqrt(sum) * largest
}

/// #sec-math.sumprecise
fn sum_precise(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let mut sum = ExactSum { limbs: [0; _], special_sum: -0.0 };
    vm.for_of(args.get(0), |vm, value| match value.as_number() {
        Some(term) => {
            sum.add(term);
            Ok(())
        }
        None => Err(vm.throw_type_error_about(value, |it| format!("{it} is not a number"))),
    })?;
    Ok(sum.to_f64().into())
}

/// A fixed-point accumulator that covers the range of `f64`. Its limbs overlap, so addition never carries.
struct ExactSum {
    limbs: [i128; 2048 / Self::LIMB_BITS],
    /// The sum of the zeros, infinities and NaNs, with +0 for each other term.
    special_sum: f64,
}

impl ExactSum {
    const LIMB_BITS: usize = 16;
    /// The exponent of the lowest bit, as returned by `integer_decode`.
    const MIN_EXPONENT: i32 = -1075;

    fn add(&mut self, term: f64) {
        if term == 0.0 || !term.is_finite() {
            self.special_sum += term;
            return;
        }
        self.special_sum += 0.0;
        let (mantissa, exponent, sign) = term.integer_decode();
        let bit = (i32::from(exponent) - Self::MIN_EXPONENT) as usize;
        self.limbs[bit / Self::LIMB_BITS] +=
            (i128::from(mantissa) * i128::from(sign)) << (bit % Self::LIMB_BITS);
    }

    fn to_f64(&self) -> f64 {
        let total =
            self.limbs.iter().rev().fold(BigInt::ZERO, |total, limb| (total << Self::LIMB_BITS) + limb);
        let Some(lowest_bit) = total.trailing_zeros() else { return self.special_sum };
        let dropped_bit_count = total.bits().saturating_sub(64);
        // The lowest bit is a sticky bit for the dropped bits, so that only an exact tie rounds to even.
        let high_bits = (total.magnitude() >> dropped_bit_count).to_u64().unwrap_or_default()
            | u64::from(lowest_bit < dropped_bit_count);
        let magnitude = libm::scalbn(high_bits as f64, dropped_bit_count as i32 + Self::MIN_EXPONENT);
        match self.special_sum {
            0.0 if total.sign() == Sign::Minus => -magnitude,
            0.0 => magnitude,
            not_finite => not_finite,
        }
    }
}
