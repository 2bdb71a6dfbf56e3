//! The methods that read a string as code points: case, normalization and well-formedness.
//!
//! The data is ICU4X's, as for regular expressions. `std` has a different Unicode version.

use std::borrow::Cow;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};

use super::get_this_string;
use crate::builtins::prelude::*;
use crate::heap::MemoryReservation;

const LONG_RUN_BYTES: usize = 64 << 10;
/// The only letter whose case mapping depends on the adjacent characters.
const CAPITAL_SIGMA: u16 = 0x3A3;

/// #sec-string.prototype.tolowercase
pub fn to_lower_case(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let string = get_this_string(vm, this, args)?;
    change_case(vm, string, u8::to_ascii_lowercase, lowercase_latin1, |run| {
        CaseMapper::new().lowercase_to_string(run, &LanguageIdentifier::UNKNOWN)
    })
}

/// #sec-string.prototype.touppercase
pub fn to_upper_case(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let string = get_this_string(vm, this, args)?;
    change_case(vm, string, u8::to_ascii_uppercase, uppercase_latin1, |run| {
        CaseMapper::new().uppercase_to_string(run, &LanguageIdentifier::UNKNOWN)
    })
}

const LATIN1_CASE_BIT: u8 = 0x20;

fn lowercase_latin1(byte: u8) -> Option<u8> {
    Some(if matches!(byte as char, 'A'..='Z' | 'À'..='Ö' | 'Ø'..='Þ') {
        byte | LATIN1_CASE_BIT
    } else {
        byte
    })
}

/// `None` if the uppercase form of `byte` is not a single Latin-1 character.
fn uppercase_latin1(byte: u8) -> Option<u8> {
    match byte as char {
        'a'..='z' | 'à'..='ö' | 'ø'..='þ' => Some(byte & !LATIN1_CASE_BIT),
        'µ' | 'ß' | 'ÿ' => None,
        _ => Some(byte),
    }
}

#[inline]
fn change_case(
    vm: &mut Vm,
    string: Str,
    convert_ascii: impl Fn(&u8) -> u8,
    convert_latin1: impl Fn(u8) -> Option<u8>,
    convert_unicode: fn(&str) -> Cow<str>,
) -> Completion<Value> {
    let converted = match string.units() {
        Units::Latin1([byte]) if byte.is_ascii() => vm.get_unit_string(convert_ascii(byte).into()),
        Units::Latin1(bytes)
            if bytes.iter().count_while(|&byte| byte.is_ascii() && convert_ascii(byte) == *byte)?
                == bytes.len() =>
        {
            string
        }
        Units::Latin1(bytes) if bytes.is_ascii() => map_bytes(vm, bytes, convert_ascii)?,
        Units::Latin1(bytes)
            if bytes.iter().count_while(|&&byte| convert_latin1(byte).is_some())? == bytes.len() =>
        {
            map_bytes(vm, bytes, |&byte| convert_latin1(byte).unwrap_or(byte))?
        }
        units => {
            let is_context_free = !matches!(units, Units::Wide(wide) if wide.contains(&CAPITAL_SIGMA));
            map_well_formed_runs(vm, units, is_context_free, |run, builder| {
                builder.push_str(&convert_unicode(run));
                Ok(())
            })?
        }
    };
    Ok(converted.into())
}

#[inline]
fn map_bytes(vm: &mut Vm, bytes: &[u8], convert: impl Fn(&u8) -> u8) -> Completion<Str> {
    vm.reserve_memory(2 * bytes.len())?;
    let mut converted = Vec::with_capacity(bytes.len());
    for_each_chunk(bytes.len(), |chunk| converted.extend(bytes[chunk].iter().map(&convert)))?;
    vm.new_long_string(Units::Latin1(&converted))
}

/// #sec-string.prototype.normalize
pub fn normalize(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let string = get_this_string(vm, this, args)?;
    let form = args.get(0).defined().map(|form| vm.to_string(form)).transpose()?;
    let (composes, is_compatible) = match form.as_ref().map(Str::units) {
        Some(form) if form == "NFD" => (false, false),
        Some(form) if form == "NFKD" => (false, true),
        Some(form) if form == "NFKC" => (true, true),
        Some(form) if form != "NFC" => {
            return Err(vm.throw_range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD."));
        }
        _ => (true, false),
    };
    if string.units().as_ascii().is_some() {
        return Ok(string.into());
    }
    map_well_formed_runs(vm, string.units(), false, |run, builder| {
        let push = |it: char| builder.push_code_point(it.into());
        run.chars().interruptibly(|run| match (composes, is_compatible) {
            (false, false) => DecomposingNormalizer::new_nfd().normalize_iter(run).for_each(push),
            (false, true) => DecomposingNormalizer::new_nfkd().normalize_iter(run).for_each(push),
            (true, false) => ComposingNormalizer::new_nfc().normalize_iter(run).for_each(push),
            (true, true) => ComposingNormalizer::new_nfkc().normalize_iter(run).for_each(push),
        })
    })
    .map(Value::from)
}

/// Calls `write` for each run between lone surrogates, which are copied unchanged. Neither case mapping nor
/// normalization has context across a lone surrogate or a space.
///
/// A run of `LONG_RUN_BYTES` is split at the next space, or immediately if `is_context_free`.
fn map_well_formed_runs(
    vm: &mut Vm,
    units: Units,
    is_context_free: bool,
    write: impl Fn(&str, &mut StringBuilder) -> Result<(), Interrupted>,
) -> Completion<Str> {
    let (mut builder, mut run, mut reservation) =
        (StringBuilder::with_capacity(units.len()), String::new(), MemoryReservation::default());
    run.reserve(units.len().min(LONG_RUN_BYTES));
    for decoded in char::decode_utf16(units.iter()) {
        let is_long = run.len() >= LONG_RUN_BYTES;
        if decoded.is_err() || (is_long && (is_context_free || decoded == Ok(' '))) {
            write(&run, &mut builder)?;
            run.clear();
        }
        if is_long {
            interruptible::reserve_working_memory(&mut reservation, 4 * run.len())?;
            interruptible::poll()?;
        }
        match decoded {
            Ok(character) => run.push(character),
            Err(surrogate) => {
                builder.push_unit(surrogate.unpaired_surrogate());
                builder.check_status(vm)?;
            }
        }
    }
    write(&run, &mut builder)?;
    builder.finish(vm)
}

/// #sec-string.prototype.iswellformed
pub fn is_well_formed(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    Ok((!has_lone_surrogate(get_this_string(vm, this, args)?.units())?).into())
}

/// #sec-string.prototype.towellformed
pub fn to_well_formed(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let string = get_this_string(vm, this, args)?;
    if !has_lone_surrogate(string.units())? {
        return Ok(string.into());
    }
    let mut builder = StringBuilder::default();
    string
        .units()
        .chars()
        .interruptibly(|characters| characters.for_each(|it| builder.push_code_point(it.into())))?;
    Ok(builder.finish(vm)?.into())
}

fn has_lone_surrogate(units: Units) -> Result<bool, Interrupted> {
    let Units::Wide(wide) = units else { return Ok(false) };
    char::decode_utf16(wide.iter().copied()).interruptibly(|mut decoded| decoded.any(|it| it.is_err()))
}
