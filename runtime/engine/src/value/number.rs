//! Numbers: conversions to and from integers and text, and the operations where Rust's differ.

use num_traits::ToPrimitive;

use super::Units;
pub use crate::bytecode::number::{
    MAX_SAFE_INTEGER, exponentiate, is_integral, remainder, to_exact_int, to_int32, with_decimal_string,
};
use crate::interruptible::{Interrupted, Interruptible};

/// #sec-tointegerorinfinity
#[inline]
pub fn to_integer(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number.trunc() + 0.0 }
}

/// #sec-stringtonumber
pub fn string_to_number(text: Units) -> Result<f64, Interrupted> {
    let text = text.trim_start()?.trim_end()?.to_str()?;
    if let Some((radix, digits)) = split_radix_prefix(&text) {
        return from_digits(digits, radix);
    }
    match &*text {
        "" => Ok(0.0),
        "Infinity" | "+Infinity" => Ok(f64::INFINITY),
        "-Infinity" => Ok(f64::NEG_INFINITY),
        decimal => from_decimal(decimal),
    }
}

/// Parses digits with an optional sign, point and exponent. NaN if `text` is anything else.
pub fn from_decimal(text: &str) -> Result<f64, Interrupted> {
    let (sign, unsigned) = split_sign(text);
    // `str::parse` would also accept "inf" and "nan".
    if !unsigned.starts_with(|it: char| it.is_ascii_digit() || it == '.') {
        return Ok(f64::NAN);
    }
    let magnitude = match text.len() {
        ..=MAX_DIGITS => unsigned.parse().unwrap_or(f64::NAN),
        _ => parse_long_decimal(unsigned)?,
    };
    Ok(f64::from(sign) * magnitude)
}

/// Digits beyond this count affect rounding only by whether any of them is nonzero.
const MAX_DIGITS: usize = 800;

fn split_sign(text: &str) -> (i32, &str) {
    text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| (-1, rest))
}

/// [`from_decimal`] for unsigned `text`, which is first reduced to a short literal that rounds to the same number.
fn parse_long_decimal(text: &str) -> Result<f64, Interrupted> {
    fn split_digits(text: &str) -> Result<(&str, &str), Interrupted> {
        Ok(text.split_at(text.bytes().count_while(u8::is_ascii_digit)?))
    }
    let (integer, rest) = split_digits(text)?;
    let (fraction, rest) = rest.strip_prefix('.').map_or(Ok(("", rest)), split_digits)?;
    let (sign, exponent) = match rest.strip_prefix(['e', 'E']) {
        Some(exponent) => split_sign(exponent),
        None if rest.is_empty() => (1, "0"),
        None => return Ok(f64::NAN),
    };
    let exponent = from_digits(exponent, 10)?;
    if exponent.is_nan() || integer.len() + fraction.len() == 0 {
        return Ok(f64::NAN);
    }
    let digits = integer.chars().chain(fraction.chars());
    let zero_count = digits.clone().count_while(|&it| it == '0')?;
    let significant_digits = digits.interruptibly(|digits| {
        let mut digits = digits.skip(zero_count);
        let mut significant = String::from_iter(digits.by_ref().take(MAX_DIGITS));
        significant.extend(digits.find(|&it| it != '0'));
        significant
    })?;
    let scale = f64::from(sign) * exponent + integer.len() as f64 - zero_count as f64;
    Ok(format!("0.{significant_digits}e{}", scale.clamp(-999.0, 999.0)).parse().unwrap_or(f64::NAN))
}

/// The `f64` nearest to the unsigned integer `digits`, or NaN if a digit is invalid in `radix`.
pub fn from_digits(digits: &str, radix: u32) -> Result<f64, Interrupted> {
    if !are_digits(digits, radix)? {
        return Ok(f64::NAN);
    }
    if digits.len() <= 64
        && let Ok(small) = u64::from_str_radix(digits, radix)
    {
        return Ok(small as f64);
    }
    let digits = &digits[digits.bytes().count_while(|&it| it == b'0')?..];
    Ok(match digits.len() {
        0 => 0.0,
        len if len > f64::MAX_EXP as usize => f64::INFINITY,
        _ => super::bigint::parse_digits(digits, radix)?.and_then(|it| it.to_f64()).unwrap_or(f64::INFINITY),
    })
}

/// Whether `text` consists of one or more digits in `radix`.
pub(super) fn are_digits(text: &str, radix: u32) -> Result<bool, Interrupted> {
    Ok(!text.is_empty() && text.chars().interruptibly(|mut digits| digits.all(|it| it.is_digit(radix)))?)
}

pub fn split_radix_prefix(text: &str) -> Option<(u32, &str)> {
    let (prefix, digits) = text.split_at_checked(2)?;
    match prefix {
        "0x" | "0X" => Some((16, digits)),
        "0o" | "0O" => Some((8, digits)),
        "0b" | "0B" => Some((2, digits)),
        _ => None,
    }
}

/// The bits of the nearest half-precision number, rounded once, with ties to even.
#[inline(never)]
pub fn to_float16(number: f64) -> u16 {
    let (sign, magnitude) = (u16::from(number.is_sign_negative()) << 15, number.abs());
    if magnitude.is_nan() {
        return 0x7E00;
    }
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    // The leading 1 of the significand carries into the exponent's field, as an overflow does.
    let significand = (magnitude * 2f64.powi(10 - exponent)).round_ties_even().min(2048.0) as u32;
    sign | ((((exponent + 14) as u32) << 10) + significand).min(0x7C00) as u16
}

#[inline(never)]
pub fn from_float16(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1F), f64::from(bits & 0x3FF));
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        0x1F if fraction == 0.0 => f64::INFINITY,
        0x1F => return f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}
