//! Number formatting: fixed, exponential, by precision, in any radix, and with thousands separators.
//!
//! Rust's formatter rounds half to even, whereas JavaScript rounds half up. Parameters named `magnitude` are
//! finite and non-negative.

use num_bigint::BigUint;
use num_traits::Float;

use crate::value::number::MAX_SAFE_INTEGER;

/// The maximum number of fraction digits in the result of `toLocaleString`.
const LOCALE_FRACTION_LENGTH: i32 = 3;

pub fn to_fixed(magnitude: f64, fraction_length: u32) -> String {
    insert_point(get_scaled_digits(magnitude, fraction_length as i32), fraction_length as usize)
}

/// If `fraction_length` is `None`, uses the shortest digit string that round-trips.
pub fn to_exponential(magnitude: f64, fraction_length: Option<u32>) -> String {
    format_scientific(fraction_length.map_or_else(
        || get_shortest_digits(magnitude),
        |fraction_length| get_significant_digits(magnitude, fraction_length + 1),
    ))
}

pub fn to_precision(magnitude: f64, precision: u32) -> String {
    match get_significant_digits(magnitude, precision) {
        (digits, exponent) if (-6..precision as i32).contains(&exponent) => {
            insert_point(digits, (precision as i32 - 1 - exponent) as usize)
        }
        other => format_scientific(other),
    }
}

fn format_scientific((digits, exponent): (String, i32)) -> String {
    let fraction_length = digits.len() - 1;
    format!("{}e{exponent:+}", insert_point(digits, fraction_length))
}

fn insert_point(mut digits: String, fraction_length: usize) -> String {
    if digits.len() <= fraction_length {
        digits.insert_str(0, &"0".repeat(fraction_length + 1 - digits.len()));
    }
    if fraction_length > 0 {
        digits.insert(digits.len() - fraction_length, '.');
    }
    digits
}

/// Returns the shortest digit string that round-trips, and the decimal exponent of its first digit.
fn get_shortest_digits(magnitude: f64) -> (String, i32) {
    let mut buffer = ryu_js::Buffer::new();
    let text = buffer.format(magnitude);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let digits = mantissa.replace('.', "");
    let Some(first) = digits.find(|digit| digit != '0') else { return (digits, 0) };
    let point = mantissa.find('.').unwrap_or(mantissa.len());
    let exponent = exponent.parse().unwrap_or(0) + point as i32 - first as i32 - 1;
    (digits.trim_matches('0').into(), exponent)
}

/// Returns exactly `precision` digits, and the decimal exponent of the first one.
fn get_significant_digits(magnitude: f64, precision: u32) -> (String, i32) {
    if magnitude == 0.0 {
        return ("0".repeat(precision as usize), 0);
    }
    // `exponent` is never overestimated. An underestimate, like a rounding carry, produces an extra digit.
    let mut exponent = (magnitude.log10() - 1e-9).floor() as i32;
    loop {
        let digits = get_scaled_digits(magnitude, precision as i32 - 1 - exponent);
        if digits.len() == precision as usize {
            return (digits, exponent);
        }
        exponent += 1;
    }
}

/// Returns the digits of `magnitude * 10 ** scale`, rounded half up to an integer.
fn get_scaled_digits(magnitude: f64, scale: i32) -> String {
    let (mantissa, exponent, _) = magnitude.integer_decode();
    if (0..=22).contains(&scale) && (-127..0).contains(&exponent) {
        let halves = (u128::from(mantissa) * 10u128.pow(scale as u32)) >> (-exponent - 1);
        return itoa::Buffer::new().format(halves.div_ceil(2)).into();
    }
    let factor = |decimal_exponent: i32, binary_exponent: i16| {
        BigUint::from(10u8).pow(decimal_exponent.max(0) as u32) << binary_exponent.max(0)
    };
    let halves = factor(scale, exponent) * (mantissa * 2) / factor(-scale, -exponent);
    ((halves + 1u8) >> 1u8).to_string()
}

/// The digits are implementation-defined; this algorithm matches V8's.
pub fn to_radix_string(magnitude: f64, radix: u32) -> String {
    let base = f64::from(radix);
    let (fraction, has_carry) = get_fraction_digits(magnitude, base);
    let mut integer = magnitude.trunc() + f64::from(u8::from(has_carry));
    let mut digits = Vec::with_capacity(16);
    while integer / base > MAX_SAFE_INTEGER as f64 {
        integer /= base;
        digits.push(0);
    }
    while integer > MAX_SAFE_INTEGER as f64 {
        let digit = integer % base;
        digits.push(digit as u8);
        integer = (integer - digit) / base;
    }
    let radix = u64::from(radix);
    let quotients =
        std::iter::successors(Some(integer as u64), |&rest| (rest >= radix).then(|| rest / radix));
    digits.extend(quotients.map(|rest| (rest % radix) as u8));
    let all_digits = digits.iter().rev().chain(&fraction);
    insert_point(all_digits.filter_map(|&digit| char::from_digit(digit.into(), 36)).collect(), fraction.len())
}

/// Returns the fraction digits that identify `magnitude`, and whether rounding carries into the integer part.
fn get_fraction_digits(magnitude: f64, base: f64) -> (Vec<u8>, bool) {
    let (mut digits, mut rest) = (Vec::new(), magnitude.fract());
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(0f64.next_up());
    while rest >= tolerance {
        let digit = (rest * base) as u8;
        digits.push(digit);
        (rest, tolerance) = (rest * base - f64::from(digit), tolerance * base);
        if (rest > 0.5 || (rest == 0.5 && digit % 2 == 1)) && rest + tolerance > 1.0 {
            while digits.pop_if(|last| *last + 1 == base as u8).is_some() {}
            let has_carry = digits.last_mut().map(|last| *last += 1).is_none();
            return (digits, has_carry);
        }
    }
    (digits, false)
}

/// Formats for the en-US locale. Unlike `toFixed`, this rounds the shortest digits: 1.0005 is "1.001".
pub fn format_en_us(number: f64) -> String {
    if number.is_nan() {
        return "NaN".into();
    }
    let sign = if number.is_sign_negative() { "-" } else { "" };
    if number.is_infinite() {
        return format!("{sign}∞");
    }
    let (digits, exponent) = get_shortest_digits(number.abs());
    let scale = exponent + 1 + LOCALE_FRACTION_LENGTH - digits.len() as i32;
    let digits = if scale >= 0 {
        digits + &"0".repeat(scale as usize)
    } else {
        let unit = 10u64.saturating_pow(scale.unsigned_abs());
        ((digits.parse().unwrap_or(0) + unit / 2) / unit).to_string()
    };
    let text = insert_point(digits, LOCALE_FRACTION_LENGTH as usize);
    let (integer, fraction) = text.split_at(text.len() - LOCALE_FRACTION_LENGTH as usize - 1);
    [sign, &group_thousands(integer), fraction.trim_end_matches('0').trim_end_matches('.')].concat()
}

/// `integer` may have a sign.
pub fn group_thousands(integer: &str) -> String {
    let mut text = String::with_capacity(integer.len() * 4 / 3);
    for (index, digit) in integer.char_indices() {
        if (integer.len() - index).is_multiple_of(3) && !matches!(text.as_str(), "" | "-") {
            text.push(',');
        }
        text.push(digit);
    }
    text
}
