//! The Number operations that constant folding and the engine share.

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// A binary numeric operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Exponentiate,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

impl Arithmetic {
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        let on_ints = |apply: fn(i32, i32) -> i32| f64::from(apply(to_int32(a), to_int32(b)));
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => remainder(a, b),
            Self::Exponentiate => exponentiate(a, b),
            Self::And => on_ints(|a, b| a & b),
            Self::Or => on_ints(|a, b| a | b),
            Self::Xor => on_ints(|a, b| a ^ b),
            Self::ShiftLeft => on_ints(|a, b| a.wrapping_shl(b as u32)),
            Self::ShiftRight => on_ints(|a, b| a.wrapping_shr(b as u32)),
            Self::ShiftRightUnsigned => (to_int32(a) as u32).wrapping_shr(to_int32(b) as u32).into(),
        }
    }
}

/// `number` as an `i32`, if the conversion is exact. `-0` has none.
#[inline(always)]
pub fn to_exact_int(number: f64) -> Option<i32> {
    let int = truncate_to_i64(number) as i32;
    (f64::from(int).to_bits() == number.to_bits()).then_some(int)
}

/// Exact below 2^63 in magnitude; otherwise `i64::MIN`, `i64::MAX` or, for NaN, one of those or 0.
#[inline(always)]
fn truncate_to_i64(number: f64) -> i64 {
    // One SSE2 instruction, where `as` also saturates.
    #[cfg(target_arch = "x86_64")]
    return safe_arch::truncate_to_i64_m128d_s(safe_arch::set_m128d_s(number));
    #[cfg(not(target_arch = "x86_64"))]
    return number as i64;
}

/// #sec-toint32
#[inline(always)]
pub fn to_int32(number: f64) -> i32 {
    #[cold]
    fn wrap_large_number(number: f64) -> i32 {
        (number % 4_294_967_296.0) as i64 as i32
    }
    match truncate_to_i64(number) {
        i64::MIN | i64::MAX => wrap_large_number(number),
        int => int as i32,
    }
}

#[inline]
pub fn is_integral(number: f64) -> bool {
    truncate_to_i64(number) as f64 == number || (number.is_finite() && number.abs() > MAX_SAFE_INTEGER as f64)
}

/// Correctly rounded, so `10 ** n` equals the literal on every platform. #sec-numeric-types-number-exponentiate
#[inline]
pub fn exponentiate(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        base * base
    } else if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) {
        f64::NAN
    } else {
        pxfm::f_pow(base, exponent)
    }
}

/// #sec-numeric-types-number-remainder
#[inline]
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    let (a, b) = (truncate_to_i64(dividend), truncate_to_i64(divisor));
    let are_integers = a as f64 == dividend && b as f64 == divisor;
    // Integer division is several times as fast as `fmod`.
    if are_integers && (-i64::MAX..i64::MAX).contains(&a) && (1..i64::MAX).contains(&b) {
        ((a % b) as f64).copysign(dividend)
    } else {
        dividend % divisor
    }
}

/// Passes the decimal text of `number` to `consume`. #sec-numeric-types-number-tostring
#[inline]
pub fn with_decimal_string<T>(number: f64, consume: impl FnOnce(&str) -> T) -> T {
    match to_exact_int(number) {
        Some(int) => consume(itoa::Buffer::new().format(int)),
        None => consume(ryu_js::Buffer::new().format(number)),
    }
}
