//! The `Math` functions for which `libm` alone does not give Node's result.
//!
//! Each evaluates the same identity as V8 over the same range, so that the rounding errors agree.

use std::f64::consts::{E, LN_2, LOG10_E};

/// From this magnitude on, `exp(-x)` is too small to change `exp(x)`.
const HYPERBOLIC_ASYMPTOTE_START: f64 = 22.0;
/// `log(f64::MAX)`
const MAX_EXP_ARGUMENT: f64 = 709.782712893384;

/// `libm::exp(1.0)` is one unit in the last place above `Math.E`. V8 makes the same exception.
pub fn exp(x: f64) -> f64 {
    if x == 1.0 { E } else { libm::exp(x) }
}

/// `n * log10(2) + log(m) * log10(e)`, where `x = m * 2^n`.
pub fn log10(x: f64) -> f64 {
    /// `log10(2)` in two parts. The product of the first and any exponent is exact.
    const LOG10_2_PARTS: (f64, f64) = (0.30102999566361177, 3.694239077158931e-13);
    if !(x > 0.0 && x.is_finite()) {
        return libm::log10(x);
    }
    // `m` is on the same side of 1 as `x`, so the two terms never cancel.
    let (fraction, exponent) = libm::frexp(x);
    let (m, n) =
        if x < 1.0 { (fraction, f64::from(exponent)) } else { (2.0 * fraction, f64::from(exponent - 1)) };
    n * LOG10_2_PARTS.0 + (n * LOG10_2_PARTS.1 + LOG10_E * libm::log(m))
}

pub fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

pub fn sinh(x: f64) -> f64 {
    if (HYPERBOLIC_ASYMPTOTE_START..=MAX_EXP_ARGUMENT).contains(&x.abs()) {
        0.5f64.copysign(x) * exp(x.abs())
    } else {
        libm::sinh(x)
    }
}

pub fn cosh(x: f64) -> f64 {
    if (0.5 * LN_2..HYPERBOLIC_ASYMPTOTE_START).contains(&x.abs()) {
        let power = exp(x.abs());
        0.5 * power + 0.5 / power
    } else {
        libm::cosh(x)
    }
}

pub fn tanh(x: f64) -> f64 {
    if x.abs() < 1.0 {
        let excess = libm::expm1(-2.0 * x.abs());
        (excess / (excess + 2.0)).copysign(x)
    } else {
        libm::tanh(x)
    }
}
