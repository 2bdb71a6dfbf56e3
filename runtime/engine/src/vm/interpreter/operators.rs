//! Handlers for arithmetic, conversions, comparisons and jumps.

use std::cmp::Ordering;
use std::hint::cold_path;
use std::ops::ControlFlow::Continue;

use super::dispatch::read_wide_operand;
use super::{Dispatch, Flow, Interpreter};
use crate::bytecode::{Comparison, Reg, TypeName};
use crate::value::{Arithmetic, Value, number};
use crate::vm::{Completion, Vm};

impl Interpreter<'_> {
    /// If `a` and `b` are numbers, writes the result to `dst` and returns true. `on_ints` returns `None`
    /// for a result that is no 32-bit integer.
    #[inline(always)]
    fn try_apply_to_numbers(
        &self,
        dst: Reg,
        (a, b): (Value, Value),
        on_ints: impl Fn(i32, i32) -> Option<i32>,
        on_doubles: impl Fn(f64, f64) -> f64,
    ) -> bool {
        if let Some((a, b)) = a.as_ints(b)
            && let Some(result) = on_ints(a, b)
        {
            self.registers.set(dst, Value::int(result));
        } else if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
            self.registers.set(dst, Value::double(on_doubles(a, b)));
        } else {
            cold_path();
            return false;
        }
        true
    }

    /// Applies `operator` to operands of any type.
    #[inline(always)]
    pub(super) fn apply_generic(&mut self, operator: Arithmetic, dst: Reg, a: Value, b: Value) -> Dispatch {
        self.exit_with_result(dst, move |vm, _| vm.apply_binary_operator(operator, a, b))
    }

    /// Applies `operator` to `a` and the number or BigInt `b`, whichever type `a` converts to.
    #[inline(always)]
    fn apply_generic_unary(&mut self, operator: Arithmetic, dst: Reg, a: Value, b: i8) -> Dispatch {
        self.exit_with_result(dst, move |vm, _| vm.apply_unary_operator(operator, a, b.into()))
    }

    #[inline(always)]
    pub(super) fn add(&mut self, dst: Reg, a: Value, b: Value) -> Dispatch {
        match self.try_apply_to_numbers(dst, (a, b), i32::checked_add, |a, b| a + b) {
            true => Continue(()),
            false => self.call_runtime(dst, |vm| vm.add_non_numbers(a, b)),
        }
    }

    #[inline(always)]
    pub(super) fn subtract(&mut self, dst: Reg, a: Value, b: Value) -> Dispatch {
        match self.try_apply_to_numbers(dst, (a, b), i32::checked_sub, |a, b| a - b) {
            true => Continue(()),
            false => self.apply_generic(Arithmetic::Subtract, dst, a, b),
        }
    }

    #[inline(always)]
    pub(super) fn multiply(&mut self, dst: Reg, a: Value, b: Value) -> Dispatch {
        match self.try_apply_to_numbers(dst, (a, b), multiply_ints, |a, b| a * b) {
            true => Continue(()),
            false => self.apply_generic(Arithmetic::Multiply, dst, a, b),
        }
    }

    #[inline(always)]
    pub(super) fn divide(&mut self, dst: Reg, a: Value, b: Value) -> Dispatch {
        match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => self.set(dst, a / b),
            _ => self.apply_generic(Arithmetic::Divide, dst, a, b),
        }
    }

    #[inline(always)]
    pub(super) fn compute_remainder(&mut self, dst: Reg, a: Value, b: Value) -> Dispatch {
        match a.as_ints(b) {
            Some((a, b)) if a >= 0 && b > 0 => self.set(dst, Value::int((a as u32 % b as u32) as i32)),
            _ => self.call_runtime(dst, |vm| vm.compute_remainder(a, b)),
        }
    }

    /// `operator` is a bitwise operator or a shift.
    #[inline(always)]
    pub(super) fn apply_bitwise(&mut self, operator: Arithmetic, dst: Reg, a: Value, b: Value) -> Dispatch {
        let Some((x, y)) = a.as_ints(b).or_else(|| Some((truncate_number(a)?, truncate_number(b)?))) else {
            return self.apply_generic(operator, dst, a, b);
        };
        match operator {
            Arithmetic::And => self.set(dst, x & y),
            Arithmetic::Or => self.set(dst, x | y),
            Arithmetic::Xor => self.set(dst, x ^ y),
            Arithmetic::ShiftLeft => self.set(dst, x.wrapping_shl(y as u32)),
            Arithmetic::ShiftRight => self.set(dst, x.wrapping_shr(y as u32)),
            Arithmetic::ShiftRightUnsigned => self.set(dst, (x as u32).wrapping_shr(y as u32)),
            _ => self.apply_generic(operator, dst, a, b),
        }
    }

    #[inline(always)]
    pub(super) fn increment(&mut self, dst: Reg, value: Value, delta: i8) -> Dispatch {
        match self.try_apply_to_numbers(dst, (value, delta.into()), i32::checked_add, |a, b| a + b) {
            true => Continue(()),
            false => self.apply_generic_unary(Arithmetic::Add, dst, value, delta),
        }
    }

    #[inline(always)]
    pub(super) fn post_increment(&mut self, old: Reg, variable: Reg, delta: i8) -> Dispatch {
        let value = self.get(variable);
        if self.try_apply_to_numbers(variable, (value, delta.into()), i32::checked_add, |a, b| a + b) {
            return self.set(old, value);
        }
        self.exit_with_result(old, move |vm, registers| {
            let numeric = vm.to_numeric(registers.get(variable))?;
            registers.set(variable, vm.apply_unary_operator(Arithmetic::Add, numeric, delta.into())?);
            Ok(numeric)
        })
    }

    #[inline(always)]
    pub(super) fn negate(&mut self, dst: Reg, value: Value) -> Dispatch {
        match self.try_apply_to_numbers(dst, (value, Value::int(-1)), multiply_ints, |a, b| a * b) {
            true => Continue(()),
            false => self.apply_generic_unary(Arithmetic::Multiply, dst, value, -1),
        }
    }

    #[inline(always)]
    pub(super) fn invert_bits(&mut self, dst: Reg, value: Value) -> Dispatch {
        match truncate_number(value) {
            Some(int) => self.set(dst, !int),
            None => self.apply_generic_unary(Arithmetic::Xor, dst, value, -1),
        }
    }

    #[inline(always)]
    pub(super) fn convert_to_number(&mut self, dst: Reg, value: Value) -> Dispatch {
        match value.is_number() {
            true => self.set(dst, value),
            false => self.exit_with_result(dst, move |vm, _| vm.to_number(value)),
        }
    }

    #[inline(always)]
    pub(super) fn convert_to_string(&mut self, dst: Reg, value: Value) -> Dispatch {
        self.call_runtime(dst, |vm| vm.to_rope(value).map(Value::from))
    }

    #[inline(always)]
    pub(super) fn load_type_name(&mut self, dst: Reg, value: Value) -> Dispatch {
        self.set(dst, self.vm.name(Vm::type_of(value)))
    }

    #[inline(always)]
    pub(super) fn test_instance_of(&mut self, dst: Reg, value: Value, target: Value) -> Dispatch {
        self.call_runtime(dst, |vm| vm.instance_of(value, target).map(Value::from))
    }

    #[inline(always)]
    pub(super) fn compare(&mut self, test: Comparison, dst: Reg, a: Value, b: Value) -> Dispatch {
        match self.vm.try_compare_fast(test, a, b) {
            Some(result) => self.set(dst, result),
            None => self.exit_with_result(dst, move |vm, _| vm.evaluate_comparison(test, a, b)),
        }
    }

    /// Follows the current instruction's `Jump` operand if `condition` holds. A taken jump is a safepoint.
    #[inline(always)]
    pub(super) fn jump_if(&mut self, condition: bool) -> Dispatch {
        if condition {
            // SAFETY: only the handlers of instructions with a `Jump` operand call this.
            self.pc = self.pc.wrapping_offset(unsafe { read_wide_operand(&*self.pc) } as isize);
            self.poll()?;
        }
        Continue(())
    }

    /// Jumps if the result of the comparison is `expected`.
    #[inline(always)]
    pub(super) fn branch(&mut self, test: Comparison, a: Value, b: Value, expected: bool) -> Dispatch {
        match self.vm.try_compare_fast(test, a, b) {
            Some(result) => self.jump_if(result == expected),
            None => self.exit_to_slow_path(move |vm, _| {
                let result = vm.evaluate_comparison(test, a, b)?;
                vm.jump_if(result == expected)
            }),
        }
    }

    /// Jumps if `value === int` is `expected`.
    #[inline(always)]
    pub(super) fn jump_on_int(&mut self, value: Value, int: i16, expected: bool) -> Dispatch {
        let is_equal =
            value.as_int().map_or_else(|| value.as_number() == Some(int.into()), |it| it == int.into());
        self.jump_if(is_equal == expected)
    }

    /// Jumps if `typeof value === name` is `expected`.
    #[inline(always)]
    pub(super) fn jump_on_type(&mut self, value: Value, name: TypeName, expected: bool) -> Dispatch {
        self.jump_if((value.type_name() == name) == expected)
    }

    /// Takes jump `value - first_case` of the `case_count` that follow, or else the default jump after them.
    #[inline(always)]
    pub(super) fn switch(&mut self, value: Value, first_case: i32, case_count: u16) -> Dispatch {
        let int = value.as_int().or_else(|| number::to_exact_int(value.as_number()? + 0.0));
        let index = int.map_or(u32::MAX, |int| int.wrapping_sub(first_case) as u32).min(case_count.into());
        let jump = self.pc.wrapping_add(1 + index as usize);
        // SAFETY: the verifier checked that `case_count + 1` forward `Jump` instructions follow.
        self.pc = jump.wrapping_offset(unsafe { read_wide_operand(&*jump) } as isize);
        Continue(())
    }
}

impl Vm {
    #[inline(never)]
    fn add_non_numbers(&mut self, a: Value, b: Value) -> Completion<Value> {
        match a.as_string().zip(b.as_string()).and_then(|(a, b)| self.heap.concat(a, b)) {
            Some(concatenation) => Ok(concatenation.into()),
            None => self.apply_binary_operator(Arithmetic::Add, a, b),
        }
    }

    #[inline(never)]
    fn compute_remainder(&mut self, a: Value, b: Value) -> Completion<Value> {
        match a.as_number().zip(b.as_number()) {
            Some((a, b)) => Ok(number::remainder(a, b).into()),
            None => self.apply_binary_operator(Arithmetic::Remainder, a, b),
        }
    }

    /// The result of the comparison, or `None` if it needs a conversion.
    #[inline(always)]
    fn try_compare_fast(&mut self, test: Comparison, a: Value, b: Value) -> Option<bool> {
        macro_rules! compare_numbers {
            ($operator:tt) => {
                Some(match a.as_ints(b) {
                    Some((a, b)) => a $operator b,
                    None => a.as_number()? $operator b.as_number()?,
                })
            };
        }
        match test {
            Comparison::Less => compare_numbers!(<),
            Comparison::LessEqual => compare_numbers!(<=),
            Comparison::Greater => compare_numbers!(>),
            Comparison::GreaterEqual => compare_numbers!(>=),
            Comparison::Equal => self.try_loose_equals_fast(a, b),
            Comparison::NotEqual => Some(!self.try_loose_equals_fast(a, b)?),
            Comparison::StrictEqual => self.strict_equals(a, b).ok(),
            Comparison::StrictNotEqual => Some(!self.strict_equals(a, b).ok()?),
        }
    }

    #[inline(always)]
    fn try_loose_equals_fast(&mut self, a: Value, b: Value) -> Option<bool> {
        if a.as_ints(b).is_some() || (a.is_object() && b.is_object()) {
            Some(a == b)
        } else if a.is_nullish() || b.is_nullish() {
            Some(a.is_nullish() && b.is_nullish())
        } else if a.is_string() && b.is_string() {
            self.strict_equals(a, b).ok()
        } else {
            Some(a.as_number()? == b.as_number()?)
        }
    }

    fn evaluate_comparison(&mut self, test: Comparison, a: Value, b: Value) -> Completion<bool> {
        Ok(match test {
            Comparison::Less => self.compare(a, b)?.is_some_and(Ordering::is_lt),
            Comparison::LessEqual => self.compare(a, b)?.is_some_and(Ordering::is_le),
            Comparison::Greater => self.compare(a, b)?.is_some_and(Ordering::is_gt),
            Comparison::GreaterEqual => self.compare(a, b)?.is_some_and(Ordering::is_ge),
            Comparison::Equal => self.loose_equals(a, b)?,
            Comparison::NotEqual => !self.loose_equals(a, b)?,
            Comparison::StrictEqual => self.strict_equals(a, b)?,
            Comparison::StrictNotEqual => !self.strict_equals(a, b)?,
        })
    }

    /// [`Interpreter::jump_if`] on the saved program counter, for slow paths.
    pub(super) fn jump_if(&mut self, condition: bool) -> Flow {
        if condition {
            let frame = self.stack.frame_mut();
            // SAFETY: as in `Interpreter::jump_if`; the saved `pc` follows the current instruction.
            frame.pc = frame.pc.wrapping_offset(unsafe { read_wide_operand(&*frame.pc.sub(1)) } as isize);
        }
        self.poll().map(|()| None)
    }
}

/// ToInt32 of `value`, if that is a number.
#[inline(always)]
fn truncate_number(value: Value) -> Option<i32> {
    value.as_int().or_else(|| value.as_number().map(number::to_int32))
}

/// `None` for an overflow, and for -0.
#[inline(always)]
fn multiply_ints(a: i32, b: i32) -> Option<i32> {
    a.checked_mul(b).filter(|&product| product != 0 || a | b >= 0)
}
