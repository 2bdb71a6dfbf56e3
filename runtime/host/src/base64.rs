//! `atob` and `btoa`, which convert between base64 and Latin-1 strings.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};

use crate::arguments::require_first_argument;
use crate::dom_exception;
use unsugar_runtime::extension::*;

pub static ATOB: Builtin = Builtin::function("atob", 1, decode);
pub static BTOA: Builtin = Builtin::function("btoa", 1, encode);

const FORGIVING: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// <https://infra.spec.whatwg.org/#forgiving-base64-decode>
fn decode(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (input, mut digits) = (read_input(vm, args)?, Vec::new());
    for chunk in input.units().chunks() {
        digits.extend(to_bytes(vm, chunk?)?.iter().filter(|byte| !byte.is_ascii_whitespace()));
    }
    if digits.len().is_multiple_of(4) {
        let padding = digits.iter().rev().take(2).take_while(|&&byte| byte == b'=').count();
        digits.truncate(digits.len() - padding);
    }
    let mut bytes = Vec::new();
    match interruptible::find_in_chunks(chunks(digits.len()), |chunk| {
        Ok(FORGIVING.decode_vec(&digits[chunk], &mut bytes).err())
    })? {
        None => Ok(vm.new_long_string(Units::Latin1(&bytes))?.into()),
        Some(base64::DecodeError::InvalidLength(_)) => {
            Err(throw_invalid_character(vm, "The string to be decoded is not correctly encoded."))
        }
        Some(_) => Err(throw_invalid_character(vm, "Invalid character")),
    }
}

fn encode(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let (input, mut text) = (read_input(vm, args)?, StringBuilder::default());
    for chunk in input.units().chunks() {
        text.push_str(&STANDARD.encode(to_bytes(vm, chunk?)?));
    }
    Ok(text.finish(vm)?.into())
}

fn read_input(vm: &mut Vm, args: Args) -> Completion<Str> {
    let input = require_first_argument(vm, args, "input")?;
    let input = vm.to_string(input)?;
    vm.reserve_memory(4 * input.len()).map(|_| input)
}

fn to_bytes<'a>(vm: &mut Vm, units: Units<'a>) -> Completion<Cow<'a, [u8]>> {
    match units {
        Units::Latin1(bytes) => Ok(bytes.into()),
        _ if units.fits_latin1() => Ok(units.iter().map(|unit| unit as u8).collect()),
        _ => Err(throw_invalid_character(vm, "Invalid character")),
    }
}

fn throw_invalid_character(vm: &mut Vm, message: &str) -> Throw {
    dom_exception::throw_dom_exception(vm, "InvalidCharacterError", message)
}
