//! BigInt values and their operators.

use std::cmp::Ordering;

use num_bigint::Sign;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};

use super::{Arithmetic, MAX_STRING_LENGTH, Str, Units, Value, bigint_chunked, number};
use crate::heap::{Gc, MemoryReservation, mark_fields};
use crate::interruptible::{self, Interrupted};
use crate::vm::{Completion, Vm};

/// Addition and shifts are not interruptible; this limit bounds their duration.
pub const MAX_BITS: u64 = 1 << 28;
/// The working memory of multiplication, division or parsing, as a multiple of the largest operand's size.
const WORKING_MEMORY_FACTOR: usize = 12;

pub struct BigInt(num_bigint::BigInt);

impl std::ops::Deref for BigInt {
    type Target = num_bigint::BigInt;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

mark_fields!(BigInt; plain: 0; external_bytes: BigInt::count_digit_bytes);

impl BigInt {
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// The value, if its magnitude is below 2^127.
    #[inline(always)]
    pub(super) fn as_i128(&self) -> Option<i128> {
        let mut digits = self.iter_u64_digits();
        let (low, high) = (digits.next().unwrap_or(0), i64::try_from(digits.next().unwrap_or(0)).ok()?);
        let magnitude = i128::from(high) << 64 | i128::from(low);
        (digits.len() == 0).then(|| if self.sign() == Sign::Minus { -magnitude } else { magnitude })
    }

    fn count_digit_bytes(&self) -> usize {
        self.iter_u64_digits().len() * size_of::<u64>()
    }

    /// The value modulo 2^64.
    pub fn to_wrapped_u64(&self) -> u64 {
        let low = self.iter_u64_digits().next().unwrap_or(0);
        if self.sign() == Sign::Minus { low.wrapping_neg() } else { low }
    }

    pub fn compare_to_number(&self, number: f64) -> Option<Ordering> {
        match num_bigint::BigInt::from_f64(number) {
            Some(truncated) => Some(self.0.cmp(&truncated).then(0.0.partial_cmp(&number.fract())?)),
            None => 0.0.partial_cmp(&number),
        }
    }
}

/// `None` if `text` is not an integer. #sec-stringtobigint
pub fn string_to_bigint(text: Units) -> Result<Option<num_bigint::BigInt>, Interrupted> {
    let mut reservation = MemoryReservation::default();
    interruptible::reserve_working_memory(&mut reservation, text.len() * WORKING_MEMORY_FACTOR / 2)?;
    let text = text.trim_start()?.trim_end()?.to_utf8()?;
    match (number::split_radix_prefix(&text), text.strip_prefix('-')) {
        (Some((radix, digits)), _) => parse_digits(digits, radix),
        (_, Some(digits)) => Ok(parse_digits(digits, 10)?.map(|it| -it)),
        _ if text.is_empty() => Ok(Some(Zero::zero())),
        _ => parse_digits(text.strip_prefix('+').unwrap_or(&text), 10),
    }
}

/// `None` unless `digits` are all valid in `radix`. Unlike `num_bigint`, rejects signs and separators.
pub fn parse_digits(digits: &str, radix: u32) -> Result<Option<num_bigint::BigInt>, Interrupted> {
    number::are_digits(digits, radix)?
        .then(|| bigint_chunked::from_digits(digits.as_bytes(), radix))
        .transpose()
}

/// The `i128` fast path. `None` on overflow, division by zero or an unsupported `operator`.
#[inline(always)]
fn try_i128_arithmetic(operator: Arithmetic, a: i128, b: i128) -> Option<i128> {
    let as_i64s = || i64::try_from(a).ok().zip(i64::try_from(b).ok());
    match operator {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Subtract => a.checked_sub(b),
        Arithmetic::Multiply => a.checked_mul(b),
        Arithmetic::Divide => a.checked_div(b),
        Arithmetic::Remainder => {
            as_i64s().map_or_else(|| a.checked_rem(b), |(a, b)| a.checked_rem(b).map(i128::from))
        }
        Arithmetic::And => Some(a & b),
        Arithmetic::Or => Some(a | b),
        Arithmetic::Xor => Some(a ^ b),
        Arithmetic::ShiftLeft => a.checked_shl(b.try_into().ok()?).filter(|shifted| shifted >> b == a),
        Arithmetic::ShiftRight => a.checked_shr(b.try_into().ok()?),
        Arithmetic::Exponentiate | Arithmetic::ShiftRightUnsigned => None,
    }
}

impl Vm {
    #[inline(always)]
    pub fn new_bigint(&mut self, value: impl Into<num_bigint::BigInt>) -> Gc<BigInt> {
        let value = BigInt(value.into());
        if value.iter_u64_digits().len() <= 1 {
            return self.new_one_digit_bigint(value.sign(), value.iter_u64_digits().next().unwrap_or(0));
        }
        self.heap.count_allocation(value.count_digit_bytes());
        self.allocate_gc(value)
    }

    /// `num_bigint` stores a single digit inline, so the cell needs no destructor.
    #[inline(always)]
    fn new_one_digit_bigint(&mut self, sign: Sign, magnitude: u64) -> Gc<BigInt> {
        let value = BigInt(num_bigint::BigInt::from_biguint(sign, magnitude.into()));
        let is_one_digit = cfg!(target_pointer_width = "64");
        let gc_box = if is_one_digit {
            self.heap.allocate_gc_without_drop(value)
        } else {
            self.heap.allocate_gc(value)
        };
        self.root_value(gc_box)
    }

    /// `None` unless `a` is a BigInt, and both `a` and the result fit in an `i128`.
    #[inline(always)]
    pub(super) fn try_small_bigint_arithmetic(
        &mut self,
        operator: Arithmetic,
        a: Value,
        b: i128,
    ) -> Option<Value> {
        let result = try_i128_arithmetic(operator, a.as_bigint()?.as_i128()?, b)?;
        let sign = if result < 0 { Sign::Minus } else { Sign::Plus };
        Some(match u64::try_from(result.unsigned_abs()) {
            Ok(magnitude) => self.new_one_digit_bigint(sign, magnitude).into(),
            Err(_) => self.new_bigint(result).into(),
        })
    }

    /// #sec-numeric-types-bigint-tostring
    pub fn bigint_to_string(&mut self, value: &BigInt, radix: u32) -> Completion<Str> {
        match value.as_i128() {
            Some(small) if radix == 10 => Ok(self.new_string(itoa::Buffer::new().format(small))),
            _ if value.bits() / u64::from(radix.ilog2()) + 2 > MAX_STRING_LENGTH as u64 => {
                Err(self.throw_string_too_long())
            }
            _ => {
                let _reservation =
                    self.reserve_memory(4 * (value.bits() / u64::from(radix.ilog2())) as usize)?;
                let text = bigint_chunked::format_digits(value, radix)?;
                self.new_long_string(Units::Latin1(text.as_bytes()))
            }
        }
    }

    /// Fails if a result of `bits` bits would exceed `MAX_BITS` or the memory limit.
    pub fn check_bigint_size(&mut self, bits: u64) -> Completion<()> {
        if bits > MAX_BITS {
            return Err(self.throw_range_error("Maximum BigInt size exceeded"));
        }
        self.reserve_memory(bits as usize / 8 * WORKING_MEMORY_FACTOR).map(drop)
    }

    pub(super) fn apply_bigint_operator(
        &mut self,
        operator: Arithmetic,
        a: &BigInt,
        b: &BigInt,
    ) -> Completion<Value> {
        let (a, b) = (&a.0, &b.0);
        let b_magnitude = || b.magnitude().to_u64().unwrap_or(u64::MAX);
        let result = match operator {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => {
                self.check_bigint_size(a.bits() + b.bits())?;
                bigint_chunked::multiply(a, b)?
            }
            Arithmetic::Divide | Arithmetic::Remainder if b.is_zero() => {
                return Err(self.throw_range_error("Division by zero"));
            }
            Arithmetic::Divide | Arithmetic::Remainder => {
                self.reserve_memory(a.bits() as usize / 8 * WORKING_MEMORY_FACTOR)?;
                let (quotient, remainder) = bigint_chunked::divide(a, b)?;
                if operator == Arithmetic::Divide { quotient } else { remainder }
            }
            Arithmetic::Exponentiate if b.is_negative() => {
                return Err(self.throw_range_error("Exponent must be non-negative"));
            }
            Arithmetic::Exponentiate => {
                self.check_bigint_size(a.bits().saturating_sub(1).saturating_mul(b_magnitude()))?;
                // If `b` exceeds `u32`, `a` is 0, 1 or -1, so only the parity of `b` matters.
                let exponent = b.to_u32().unwrap_or(2 + u32::from(b.bit(0)));
                bigint_chunked::exponentiate(a, exponent)?
            }
            Arithmetic::And => a & b,
            Arithmetic::Or => a | b,
            Arithmetic::Xor => a ^ b,
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => {
                if (operator == Arithmetic::ShiftLeft) == b.is_negative() || a.is_zero() {
                    a >> b_magnitude().min(a.bits())
                } else {
                    self.check_bigint_size(a.bits().saturating_add(b_magnitude()))?;
                    a << b_magnitude()
                }
            }
            Arithmetic::ShiftRightUnsigned => {
                return Err(self.throw_type_error("BigInts have no unsigned right shift, use >> instead"));
            }
        };
        Ok(self.new_bigint(result).into())
    }
}
