//! Operators and comparisons on any values. The interpreter has its own fast paths for numbers.

use std::cmp::Ordering;

use super::{Hint, Rope, Unpacked, Value, bigint};
pub use crate::bytecode::number::Arithmetic;
use crate::interruptible::Interrupted;
use crate::vm::{Completion, Vm};

impl Vm {
    /// #sec-applystringornumericbinaryoperator
    pub fn apply_binary_operator(
        &mut self,
        operator: Arithmetic,
        mut a: Value,
        mut b: Value,
    ) -> Completion<Value> {
        if let Some((big_a, big_b)) = a.as_bigint().zip(b.as_bigint()) {
            let small = big_b.as_i128().and_then(|b| self.try_small_bigint_arithmetic(operator, a, b));
            return small.map_or_else(|| self.apply_bigint_operator(operator, &big_a, &big_b), Ok);
        }
        if operator == Arithmetic::Add {
            a = self.to_primitive(a, Hint::Default)?;
            b = self.to_primitive(b, Hint::Default)?;
            if a.is_string() || b.is_string() {
                let (a, b) = (self.to_rope(a)?, self.to_rope(b)?);
                return Ok(self.concat(a, b)?.into());
            }
        }
        match (self.to_numeric(a)?.unpack(), self.to_numeric(b)?.unpack()) {
            (Unpacked::Number(a), Unpacked::Number(b)) => Ok(operator.apply(a, b).into()),
            (Unpacked::BigInt(a), Unpacked::BigInt(b)) => self.apply_bigint_operator(operator, &a, &b),
            _ => Err(self.throw_type_error("Cannot mix BigInt and other types, use explicit conversions")),
        }
    }

    /// A unary operator, expressed as the binary `operator` and `constant`: `-x` is `x * -1`, `~x` is `x ^ -1`.
    pub fn apply_unary_operator(
        &mut self,
        operator: Arithmetic,
        value: Value,
        constant: i32,
    ) -> Completion<Value> {
        if let Some(result) = self.try_small_bigint_arithmetic(operator, value, constant.into()) {
            return Ok(result);
        }
        let value = self.to_numeric(value)?;
        let constant = if value.is_number() { constant.into() } else { self.new_bigint(constant).into() };
        self.apply_binary_operator(operator, value, constant)
    }

    /// `None` if `a` or `b` converts to NaN. #sec-islessthan
    pub fn compare(&mut self, a: Value, b: Value) -> Completion<Option<Ordering>> {
        if let Some((a, b)) = a.as_string().zip(b.as_string()) {
            return Ok(Some(self.flatten(a)?.units().compare(self.flatten(b)?.units())?));
        }
        if let Some((a, b)) = a.as_bigint().zip(b.as_bigint()) {
            return Ok(Some((**a).cmp(&b)));
        }
        if a.is_object() || b.is_object() {
            let (a, b) = (self.to_primitive(a, Hint::Number)?, self.to_primitive(b, Hint::Number)?);
            return self.compare(a, b);
        }
        Ok(match (a.unpack(), b.unpack()) {
            (Unpacked::BigInt(a), Unpacked::String(b)) => {
                bigint::string_to_bigint(self.flatten(b)?.units())?.map(|b| (**a).cmp(&b))
            }
            (Unpacked::BigInt(a), _) => a.compare_to_number(self.to_number(b)?),
            (_, Unpacked::BigInt(_)) => self.compare(b, a)?.map(Ordering::reverse),
            _ => self.to_number(a)?.partial_cmp(&self.to_number(b)?),
        })
    }

    /// #sec-isstrictlyequal
    #[inline(always)]
    pub fn strict_equals(&mut self, a: Value, b: Value) -> Result<bool, Interrupted> {
        let are_atoms = || a.as_string().zip(b.as_string()).is_some_and(|(a, b)| a.is_atom() && b.is_atom());
        if a.as_ints(b).is_some() || a.has_identity() || b.has_identity() || are_atoms() {
            Ok(a == b)
        } else {
            self.are_contents_equal(a, b)
        }
    }

    #[inline(never)]
    fn are_contents_equal(&mut self, a: Value, b: Value) -> Result<bool, Interrupted> {
        if let (Some(a), Some(b)) = (a.as_string(), b.as_string()) {
            return self.are_strings_equal(a, b);
        }
        Ok(match (a.as_bigint(), b.as_bigint()) {
            (Some(a), Some(b)) => **a == **b,
            _ => a.as_number().is_some_and(|a| Some(a) == b.as_number()),
        })
    }

    #[inline]
    fn are_strings_equal(&mut self, a: Rope, b: Rope) -> Result<bool, Interrupted> {
        if a.cell() == b.cell() || a.len() != b.len() {
            return Ok(a.cell() == b.cell());
        }
        Ok(self.heap.flatten(a)?.units() == self.heap.flatten(b)?.units())
    }

    /// #sec-samevalue
    pub fn same_value(&mut self, a: Value, b: Value) -> Result<bool, Interrupted> {
        match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => Ok(Value::from(a) == Value::from(b)),
            _ => self.strict_equals(a, b),
        }
    }

    /// #sec-samevaluezero
    pub fn same_value_zero(&mut self, a: Value, b: Value) -> Result<bool, Interrupted> {
        Ok(self.strict_equals(a, b)? || [a, b].iter().all(|it| it.as_number().is_some_and(f64::is_nan)))
    }

    /// #sec-islooselyequal
    pub fn loose_equals(&mut self, a: Value, b: Value) -> Completion<bool> {
        if a.is_nullish() || b.is_nullish() {
            return Ok(a.is_nullish() && b.is_nullish());
        }
        if a.is_object() && b.is_object() {
            return Ok(a == b);
        }
        if a.is_object() || b.is_object() {
            let (a, b) = (self.to_primitive(a, Hint::Default)?, self.to_primitive(b, Hint::Default)?);
            return self.loose_equals(a, b);
        }
        if (a.is_string() && b.is_string()) || a.as_symbol().is_some() || b.as_symbol().is_some() {
            return Ok(self.strict_equals(a, b)?);
        }
        Ok(self.compare(a, b)? == Some(Ordering::Equal))
    }
}
