//! `Number`, and the global functions `parseInt`, `parseFloat`, `isFinite` and `isNaN`. #sec-number-objects

pub mod format;
mod parse;

use std::ops::RangeInclusive;

use super::boolean::wrap_if_constructed;
use super::prelude::*;
use crate::object::unwrap_primitive;
use crate::value::number::{MAX_SAFE_INTEGER, is_integral};

pub static NUMBER: Builtin = Builtin::constructor("Number", 1, construct, Some(&PROTOTYPE)).members(&[
    method("isFinite", 1, |_, _, args| test_number(args, f64::is_finite)),
    method("isInteger", 1, |_, _, args| test_number(args, is_integral)),
    method("isNaN", 1, |_, _, args| test_number(args, f64::is_nan)),
    method("isSafeInteger", 1, |_, _, args| {
        test_number(args, |number| is_integral(number) && number.abs() <= MAX_SAFE_INTEGER as f64)
    }),
    link("parseFloat", &PARSE_FLOAT),
    link("parseInt", &PARSE_INT),
    constant("MAX_VALUE", f64::MAX),
    constant("MIN_VALUE", 0f64.next_up()),
    constant("NaN", f64::NAN),
    constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
    constant("POSITIVE_INFINITY", f64::INFINITY),
    constant("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER as f64),
    constant("MIN_SAFE_INTEGER", -(MAX_SAFE_INTEGER as f64)),
    constant("EPSILON", f64::EPSILON),
]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&NUMBER).wrapping(|_| Value::int(0)).members(&[
    method("toExponential", 1, to_exponential),
    method("toFixed", 1, to_fixed),
    method("toPrecision", 1, to_precision),
    method("toString", 1, to_string),
    method("valueOf", 0, |vm, this, _| Ok(this_number_value(vm, this)?.into())),
    method("toLocaleString", 0, to_locale_string),
]);

pub static PARSE_FLOAT: Builtin = Builtin::function("parseFloat", 1, parse::parse_float);
pub static PARSE_INT: Builtin = Builtin::function("parseInt", 2, parse::parse_int);
pub static IS_FINITE: Builtin =
    Builtin::function("isFinite", 1, |vm, _, args| Ok(vm.to_number(args.get(0))?.is_finite().into()));
pub static IS_NAN: Builtin =
    Builtin::function("isNaN", 1, |vm, _, args| Ok(vm.to_number(args.get(0))?.is_nan().into()));

/// #sec-number-constructor-number-value
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    let number = args.first().map_or(Ok(0.0), |&value| vm.to_number_allowing_bigint(value))?;
    wrap_if_constructed(vm, new_target, &PROTOTYPE, number.into())
}

fn test_number(args: Args, predicate: impl Fn(f64) -> bool) -> Completion<Value> {
    Ok(args.get(0).as_number().is_some_and(predicate).into())
}

/// #sec-thisnumbervalue
fn this_number_value(vm: &mut Vm, this: Value) -> Completion<f64> {
    unwrap_primitive(this).as_number().ok_or_else(|| vm.throw_incompatible_receiver(this, "Number"))
}

fn require_in_range(vm: &mut Vm, value: f64, range: RangeInclusive<u32>, label: &str) -> Completion<u32> {
    let (min, max) = range.into_inner();
    if value < min.into() || value > max.into() {
        return Err(vm.throw_range_error(format!("{label} argument must be between {min} and {max}")));
    }
    Ok(value as u32)
}

/// Converts and validates the radix argument of `toString` for a Number or BigInt. The default is 10.
pub fn to_radix(vm: &mut Vm, value: Value) -> Completion<u32> {
    let radix = value.defined().map_or(Ok(10.0), |it| vm.to_integer_or_infinity(it))?;
    require_in_range(vm, radix, 2..=36, "toString() radix")
}

/// Formats the absolute value of `number` with `write`, and prepends `-` if `number` is negative.
fn format_with_sign(vm: &mut Vm, number: f64, write: impl FnOnce(f64) -> String) -> Completion<Value> {
    let mut text = write(number.abs());
    if number < 0.0 {
        text.insert(0, '-');
    }
    Ok(vm.new_string(&text).into())
}

/// #sec-number.prototype.toexponential
fn to_exponential(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let number = this_number_value(vm, this)?;
    let fraction_length = vm.to_integer_or_infinity(args.get(0))?;
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let fraction_length = require_in_range(vm, fraction_length, 0..=100, "toExponential()")?;
    format_with_sign(vm, number, |magnitude| {
        format::to_exponential(magnitude, args.get(0).defined().map(|_| fraction_length))
    })
}

/// #sec-number.prototype.tofixed
fn to_fixed(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let number = this_number_value(vm, this)?;
    let fraction_length = vm.to_integer_or_infinity(args.get(0))?;
    let fraction_length = require_in_range(vm, fraction_length, 0..=100, "toFixed() digits")?;
    if number.is_nan() || number.abs() >= 1e21 {
        return Ok(vm.number_to_string(number).into());
    }
    format_with_sign(vm, number, |magnitude| format::to_fixed(magnitude, fraction_length))
}

/// #sec-number.prototype.toprecision
fn to_precision(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let number = this_number_value(vm, this)?;
    let precision = vm.to_integer_or_infinity(args.get(0))?;
    if args.get(0).is_undefined() || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let precision = require_in_range(vm, precision, 1..=100, "toPrecision()")?;
    format_with_sign(vm, number, |magnitude| format::to_precision(magnitude, precision))
}

/// #sec-number.prototype.tostring
fn to_string(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let number = this_number_value(vm, this)?;
    let radix = to_radix(vm, args.get(0))?;
    if radix == 10 || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    format_with_sign(vm, number, |magnitude| format::to_radix_string(magnitude, radix))
}

/// #sec-number.prototype.tolocalestring
fn to_locale_string(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let text = format::format_en_us(this_number_value(vm, this)?);
    Ok(vm.new_string(&text).into())
}
