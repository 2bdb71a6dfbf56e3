//! `parseInt` and `parseFloat`, which parse the numeric prefix of a string.

use crate::builtins::prelude::*;
use crate::value::number;

/// #sec-parseint-string-radix
pub fn parse_int(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    if args.get(0).as_int().is_some() && (args.get(1).is_undefined() || args.get(1) == Value::int(10)) {
        return Ok(args.get(0));
    }
    let string = vm.to_string(args.get(0))?;
    let radix = vm.to_uint32(args.get(1))?;
    let (sign, text) = split_sign(string.units().trim_start()?);
    let (radix, text) = match radix {
        0 | 16 if has_any_at(text, 0, b"0") && has_any_at(text, 1, b"xX") => (16, text.slice(2..text.len())),
        0 => (10, text),
        2..=36 => (radix, text),
        _ => return Ok(Value::NAN),
    };
    let digits = text.slice(0..find_digits_end(text, 0, radix)?).to_str()?;
    Ok((sign * number::from_digits(&digits, radix)?).into())
}

/// #sec-parsefloat-string
pub fn parse_float(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    if let Some(number) = args.get(0).as_number() {
        // ToString(-0) is "0"; adding 0.0 converts -0 to +0.
        return Ok((number + 0.0).into());
    }
    let string = vm.to_string(args.get(0))?;
    let (sign, text) = split_sign(string.units().trim_start()?);
    if text.slice(0..text.len().min("Infinity".len())) == "Infinity" {
        return Ok((sign * f64::INFINITY).into());
    }
    let mut end = find_digits_end(text, 0, 10)?;
    if has_any_at(text, end, b".") {
        end = find_digits_end(text, end + 1, 10)?;
    }
    if has_any_at(text, end, b"eE") {
        let exponent = end + 1 + usize::from(has_any_at(text, end + 1, b"+-"));
        end = Some(find_digits_end(text, exponent, 10)?).filter(|&it| it > exponent).unwrap_or(end);
    }
    Ok((sign * number::from_decimal(&text.slice(0..end).to_str()?)?).into())
}

fn split_sign(text: Units) -> (f64, Units) {
    let sign = if has_any_at(text, 0, b"-") { -1.0 } else { 1.0 };
    (sign, text.slice(usize::from(has_any_at(text, 0, b"+-"))..text.len()))
}

#[inline]
fn has_any_at(text: Units, index: usize, candidates: &[u8]) -> bool {
    candidates.iter().any(|&candidate| text.get(index) == Some(candidate.into()))
}

fn find_digits_end(text: Units, start: usize, radix: u32) -> Result<usize, Interrupted> {
    let is_digit = |&unit: &u16| char::from_u32(unit.into()).is_some_and(|it| it.is_digit(radix));
    Ok(start + text.slice(start..text.len()).iter().count_while(is_digit)?)
}
