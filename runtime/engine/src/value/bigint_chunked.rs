//! Superlinear BigInt arithmetic, split into chunks with an interrupt poll between them.
//!
//! Only the top levels of each recursion are here; `num_bigint` computes the base cases.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed};

use crate::interruptible::{Interrupted, poll};

/// `num_bigint` multiplies or divides numbers of this size in a few milliseconds.
const CHUNK_BITS: u64 = if cfg!(test) { 1 << 8 } else { 1 << 18 };
/// Radix conversion in `num_bigint` is quadratic, unless the radix is a power of two. A multiple of 32.
const CHUNK_DIGITS: usize = if cfg!(test) { 64 } else { 20_000 };

fn fits_one_chunk(a_bits: u64, b_bits: u64) -> bool {
    a_bits.min(b_bits) <= 64 || a_bits.saturating_mul(b_bits) <= CHUNK_BITS * CHUNK_BITS
}

/// Returns `number >> bits` and the low `bits` bits.
fn split_bits(number: &BigUint, bits: u64) -> (BigUint, BigUint) {
    let high = number >> bits;
    let low = number - (&high << bits);
    (high, low)
}

#[inline]
pub fn multiply(a: &BigInt, b: &BigInt) -> Result<BigInt, Interrupted> {
    Ok(BigInt::from_biguint(a.sign() * b.sign(), multiply_unsigned(a.magnitude(), b.magnitude())?))
}

/// Uses Toom-3 for operands of similar size, as `num_bigint` does, so the complexity is the same.
fn multiply_unsigned(a: &BigUint, b: &BigUint) -> Result<BigUint, Interrupted> {
    let (long, short) = if a.bits() < b.bits() { (b, a) } else { (a, b) };
    if fits_one_chunk(long.bits(), short.bits()) {
        return Ok(a * b);
    }
    poll()?;
    if short.bits() * 2 < long.bits() {
        let half = long.bits() / 2;
        let (high, low) = split_bits(long, half);
        return Ok((multiply_unsigned(&high, short)? << half) + multiply_unsigned(&low, short)?);
    }
    let third = long.bits().div_ceil(3).next_multiple_of(64);
    // Evaluates each operand as a polynomial in 2^third, at 0, 1, -1, -2 and infinity.
    let [x, y] = [long, short].map(|number| {
        let (upper, low) = split_bits(number, third);
        let (high, middle) = split_bits(&upper, third);
        let [high, middle, low] = [high, middle, low].map(BigInt::from);
        let (at_one, at_minus_one) = (&high + &low + &middle, &high + &low - middle);
        let at_minus_two = ((&at_minus_one + &high) << 1) - &low;
        [low, at_one, at_minus_one, at_minus_two, high]
    });
    let product_at = |point: usize| multiply(&x[point], &y[point]);
    let (c0, at_one, at_minus_one, at_minus_two, c4) =
        (product_at(0)?, product_at(1)?, product_at(2)?, product_at(3)?, product_at(4)?);
    let (odd, even): (BigInt, BigInt) = ((&at_one - &at_minus_one) >> 1, at_minus_one - &c0);
    let c3: BigInt = ((&even - (at_minus_two - at_one) / 3) >> 1) + (&c4 << 1);
    let (c2, c1) = (even + &odd - &c4, odd - &c3);
    let sum = [c3, c2, c1, c0].into_iter().fold(c4, |sum, next| (sum << third) + next);
    Ok(sum.into_parts().1)
}

/// The truncated quotient, and the remainder. `b` must not be zero.
#[inline]
pub fn divide(a: &BigInt, b: &BigInt) -> Result<(BigInt, BigInt), Interrupted> {
    let (quotient, remainder) = divide_unsigned(a.magnitude(), b.magnitude())?;
    Ok((BigInt::from_biguint(a.sign() * b.sign(), quotient), BigInt::from_biguint(a.sign(), remainder)))
}

fn divide_unsigned(a: &BigUint, b: &BigUint) -> Result<(BigUint, BigUint), Interrupted> {
    let quotient_bits = a.bits().saturating_sub(b.bits());
    if a.bits() <= CHUNK_BITS || b.bits() <= 64 {
        return Ok(a.div_rem(b));
    }
    poll()?;
    if let Some(shift @ 1..) = b.bits().checked_sub(quotient_bits + 64) {
        // Dividing the high bits overestimates the quotient by at most 1.
        let (mut quotient, _) = divide_unsigned(&(a >> shift), &(b >> shift))?;
        let mut multiple = multiply_unsigned(&quotient, b)?;
        while multiple > *a {
            quotient -= 1u8;
            multiple -= b;
        }
        Ok((quotient, a - multiple))
    } else {
        let half = quotient_bits / 2;
        let (high, low) = split_bits(a, half);
        let (upper, carry) = divide_unsigned(&high, b)?;
        let (lower, remainder) = divide_unsigned(&((carry << half) + low), b)?;
        Ok(((upper << half) + lower, remainder))
    }
}

pub fn exponentiate(base: &BigInt, exponent: u32) -> Result<BigInt, Interrupted> {
    if base.bits() * u64::from(exponent) <= CHUNK_BITS {
        return Ok(base.pow(exponent));
    }
    let zero_count = base.trailing_zeros().unwrap_or(0);
    let odd = base >> zero_count;
    let mut result = BigInt::one();
    for bit in (0..=exponent.ilog2()).rev() {
        result = multiply(&result, &result)?;
        if exponent >> bit & 1 == 1 {
            result = multiply(&result, &odd)?;
        }
    }
    Ok(result << (zero_count * u64::from(exponent)))
}

pub fn format_digits(number: &BigInt, radix: u32) -> Result<String, Interrupted> {
    if number.bits() <= CHUNK_BITS {
        return Ok(number.to_str_radix(radix));
    }
    let mut text = String::from(if number.is_negative() { "-" } else { "" });
    if radix.is_power_of_two() {
        return write_power_of_two_digits(number.magnitude(), radix, &mut text).map(|()| text);
    }
    // Each scale is the square of the previous one, and the square of the last exceeds `number`.
    let mut scales = vec![BigUint::from(radix).pow(CHUNK_DIGITS as u32)];
    while let Some(last) = scales.last().filter(|it| 2 * (it.bits() - 1) < number.bits()) {
        scales.push(multiply_unsigned(last, last)?);
    }
    let mut padded = String::new();
    write_padded_digits(number.magnitude(), radix, &scales, &mut padded)?;
    Ok(text + padded.trim_start_matches('0'))
}

/// In a radix that is a power of two, [`CHUNK_DIGITS`] digits are a whole number of words.
fn count_chunk_words(radix: u32) -> usize {
    CHUNK_DIGITS / 32 * radix.ilog2() as usize
}

fn write_power_of_two_digits(number: &BigUint, radix: u32, text: &mut String) -> Result<(), Interrupted> {
    let (mut words, chunk_words) = (number.iter_u32_digits().rev(), count_chunk_words(radix));
    let mut width = 0;
    while words.len() > 0 {
        let count = (words.len() - 1) % chunk_words + 1;
        let mut chunk = Vec::from_iter(words.by_ref().take(count));
        chunk.reverse();
        let digits = BigUint::new(chunk).to_str_radix(radix);
        text.extend(["0".repeat(usize::saturating_sub(width, digits.len())), digits]);
        width = CHUNK_DIGITS;
        poll()?;
    }
    Ok(())
}

fn write_padded_digits(
    number: &BigUint,
    radix: u32,
    scales: &[BigUint],
    text: &mut String,
) -> Result<(), Interrupted> {
    let Some((scale, smaller)) = scales.split_last() else {
        let digits = number.to_str_radix(radix);
        text.extend(["0".repeat(CHUNK_DIGITS - digits.len()), digits]);
        return poll();
    };
    let (high, low) = divide_unsigned(number, scale)?;
    write_padded_digits(&high, radix, smaller, text)?;
    write_padded_digits(&low, radix, smaller, text)
}

/// `digits` are one or more valid digits in `radix`.
pub fn from_digits(digits: &[u8], radix: u32) -> Result<BigInt, Interrupted> {
    if digits.len() <= CHUNK_DIGITS {
        return Ok(BigInt::parse_bytes(digits, radix).expect("`digits` are valid in `radix`"));
    } else if radix.is_power_of_two() {
        let mut words = Vec::new();
        for chunk in digits.rchunks(CHUNK_DIGITS) {
            let end = words.len() + count_chunk_words(radix);
            poll()?;
            words.extend(from_digits(chunk, radix)?.iter_u32_digits());
            words.resize(end, 0);
        }
        return Ok(BigUint::new(words).into());
    }
    poll()?;
    let (high, low) = digits.split_at(digits.len() / 2);
    let scale = exponentiate(&radix.into(), low.len() as u32)?;
    Ok(multiply(&from_digits(high, radix)?, &scale)? + from_digits(low, radix)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result has long runs of equal bits, which provoke carries and quotient corrections.
    fn generate_bigint(random: &mut fastrand::Rng) -> BigInt {
        let words = (0..random.usize(1..150)).map(|_| [0, u32::MAX, random.u32(..)][random.usize(..3)]);
        let magnitude = BigInt::from(BigUint::new(words.collect())) + 1u8;
        if random.bool() { magnitude } else { -magnitude }
    }

    #[test]
    fn chunked_operations_match_num_bigint() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (a, b, radix) =
                (generate_bigint(&mut random), generate_bigint(&mut random), random.u32(2..=36));
            assert_eq!(multiply(&a, &b), Ok(&a * &b));
            for dividend in [a.clone(), &a * &b, &a * &b - 1] {
                assert_eq!(divide(&dividend, &b), Ok(dividend.div_rem(&b)));
            }
            assert_eq!(exponentiate(&a, radix % 5), Ok(a.pow(radix % 5)));
            assert_eq!(format_digits(&a, radix), Ok(a.to_str_radix(radix)));
            assert_eq!(from_digits(a.magnitude().to_str_radix(radix).as_bytes(), radix), Ok(a.abs()));
        }
    }
}
