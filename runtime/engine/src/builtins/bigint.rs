//! `BigInt`. The operators are in `value::bigint`. #sec-bigint-objects

use num_traits::{FromPrimitive, Signed};

use super::number::{format::group_thousands, to_radix};
use super::prelude::*;
use crate::object::unwrap_primitive;
use crate::value::{BigInt, Hint, number};

pub static BIGINT: Builtin =
    Builtin::constructor("BigInt", 1, convert_to_bigint, Some(&PROTOTYPE)).members(&[
        method("asUintN", 2, truncate_to_bits::<false>),
        method("asIntN", 2, truncate_to_bits::<true>),
    ]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&BIGINT).members(&[
    method("toLocaleString", 0, to_locale_string),
    method("toString", 0, to_string),
    method("valueOf", 0, |vm, this, _| Ok(this_bigint_value(vm, this)?.into())),
    tag("BigInt"),
]);

/// #sec-bigint-constructor-number-value
fn convert_to_bigint(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    if !new_target.is_undefined() {
        return Err(vm.throw_type_error("BigInt is not a constructor"));
    }
    let value = vm.to_primitive(args.get(0), Hint::Number)?;
    let Some(number) = value.as_number() else { return Ok(vm.to_bigint(value)?.into()) };
    let integer = value.as_int().map(Into::into).or_else(|| num_bigint::BigInt::from_f64(number));
    match integer.filter(|_| number::is_integral(number)) {
        Some(integer) => Ok(vm.new_bigint(integer).into()),
        None => Err(vm.throw_range_error(number::with_decimal_string(number, |text| {
            format!("The number {text} cannot be converted to a BigInt because it is not an integer")
        }))),
    }
}

/// #sec-bigint.asintn, #sec-bigint.asuintn
fn truncate_to_bits<const SIGNED: bool>(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let bits = vm.to_index(args.get(0), "Invalid value: not (convertible to) a safe integer")?;
    let value = vm.to_bigint(args.get(1))?;
    if value.bits() < bits && (SIGNED || !value.is_negative()) {
        return Ok(value.into());
    }
    let truncated = if (1..=64).contains(&bits) {
        let (shifted, unused_bits) = (value.to_wrapped_u64() << (64 - bits), 64 - bits);
        if SIGNED { (shifted as i64 >> unused_bits).into() } else { (shifted >> unused_bits).into() }
    } else {
        vm.check_bigint_size(bits)?;
        let modulus = num_bigint::BigInt::from(1) << bits;
        let low: num_bigint::BigInt = (&modulus - 1) & &**value;
        if SIGNED && bits > 0 && low.bit(bits - 1) { low - modulus } else { low }
    };
    Ok(vm.new_bigint(truncated).into())
}

/// #sec-thisbigintvalue
fn this_bigint_value(vm: &mut Vm, this: Value) -> Completion<Gc<BigInt>> {
    unwrap_primitive(this).as_bigint().ok_or_else(|| vm.throw_incompatible_receiver(this, "BigInt"))
}

/// #sec-bigint.prototype.tostring
fn to_string(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let value = this_bigint_value(vm, this)?;
    let radix = to_radix(vm, args.get(0))?;
    Ok(vm.bigint_to_string(&value, radix)?.into())
}

/// #sec-bigint.prototype.tolocalestring
fn to_locale_string(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let value = this_bigint_value(vm, this)?;
    let text = group_thousands(&vm.bigint_to_string(&value, 10)?.units().to_str()?);
    Ok(vm.new_long_string_from_utf8(&text)?.into())
}
