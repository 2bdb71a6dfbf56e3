//! Percent-encoding: the URI functions, `escape` and `unescape`. #sec-uri-handling-functions

use super::error::ErrorKind;
use super::prelude::*;
use crate::vm::Throw;

pub static ENCODE_URI: Builtin = Builtin::function("encodeURI", 1, |vm, _, args| {
    encode(vm, args.get(0), &const { build_ascii_set(&[MARKS, RESERVED]) })
});
pub static ENCODE_URI_COMPONENT: Builtin = Builtin::function("encodeURIComponent", 1, |vm, _, args| {
    encode(vm, args.get(0), &const { build_ascii_set(&[MARKS]) })
});
pub static DECODE_URI: Builtin =
    Builtin::function("decodeURI", 1, |vm, _, args| decode(vm, args.get(0), RESERVED));
pub static DECODE_URI_COMPONENT: Builtin =
    Builtin::function("decodeURIComponent", 1, |vm, _, args| decode(vm, args.get(0), b""));
pub static ESCAPE: Builtin = Builtin::function("escape", 1, escape);
pub static UNESCAPE: Builtin = Builtin::function("unescape", 1, unescape);

const MARKS: &[u8] = b"_-.!~*'()";
const RESERVED: &[u8] = b";/?:@&=+$,#";
const PERCENT: u16 = b'%' as u16;

/// A set of ASCII characters, indexed by code unit.
struct AsciiSet([bool; 128]);

/// Returns the set of the ASCII alphanumerics and `extra_characters`.
const fn build_ascii_set(mut extra_characters: &[&[u8]]) -> AsciiSet {
    let (mut members, mut byte) = ([false; 128], 0u8);
    while byte < 128 {
        members[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    while let &[mut bytes, ref rest @ ..] = extra_characters {
        while let [byte, remaining_bytes @ ..] = bytes {
            members[*byte as usize] = true;
            bytes = remaining_bytes;
        }
        extra_characters = rest;
    }
    AsciiSet(members)
}

impl AsciiSet {
    fn excludes(&self, unit: u16) -> bool {
        self.0.get(usize::from(unit)) != Some(&true)
    }
}

/// #sec-encode
fn encode(vm: &mut Vm, value: Value, unescaped: &AsciiSet) -> Completion<Value> {
    transcode_uri(
        vm,
        value,
        |unit| unescaped.excludes(unit),
        |rest, output| {
            let (code_point, length) = rest.code_point_at(0)?;
            for byte in char::from_u32(code_point)?.encode_utf8(&mut [0; 4]).bytes() {
                output.push_unit(PERCENT);
                push_hex(output, byte);
            }
            Some(length)
        },
    )
}

/// #sec-decode
fn decode(vm: &mut Vm, value: Value, preserved: &[u8]) -> Completion<Value> {
    transcode_uri(
        vm,
        value,
        |unit| unit == PERCENT,
        |rest, output| {
            let parse_byte = |index: usize| parse_hex_escape(rest, 3 * index, "%", 2).map(|byte| byte as u8);
            let mut bytes = [parse_byte(0)?, 0, 0, 0];
            if preserved.contains(&bytes[0]) {
                output.push(rest.slice(0..3));
                return Some(3);
            }
            let byte_count = bytes[0].leading_ones().max(1) as usize;
            for index in 1..byte_count {
                *bytes.get_mut(index)? = parse_byte(index)?;
            }
            output.push_code_point(str::from_utf8(&bytes[..byte_count]).ok()?.chars().next()?.into());
            Some(3 * byte_count)
        },
    )
}

/// #sec-escape-string
fn escape(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    const UNESCAPED: &AsciiSet = &build_ascii_set(&[b"_@*+-./"]);
    transcode_uri(
        vm,
        args.get(0),
        |unit| UNESCAPED.excludes(unit),
        |rest, output| {
            let [high, low] = rest.get(0)?.to_be_bytes();
            output.push_unit(PERCENT);
            if high != 0 {
                output.push_str("u");
                push_hex(output, high);
            }
            push_hex(output, low);
            Some(1)
        },
    )
}

/// #sec-unescape-string
fn unescape(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    transcode_uri(
        vm,
        args.get(0),
        |unit| unit == PERCENT,
        |rest, output| {
            let unicode_escape = parse_hex_escape(rest, 0, "%u", 4).map(|unit| (unit, 6));
            let (unit, length) = unicode_escape
                .or_else(|| Some((parse_hex_escape(rest, 0, "%", 2)?, 3)))
                .unwrap_or((PERCENT, 1));
            output.push_unit(unit);
            Some(length)
        },
    )
}

/// Copies the string `value`. At each code unit that `needs_conversion`, `convert` receives the remaining input,
/// appends to the output, and returns the number of units consumed, or `None` if they are malformed.
#[inline]
fn transcode_uri(
    vm: &mut Vm,
    value: Value,
    needs_conversion: impl Fn(u16) -> bool,
    convert: impl Fn(Units, &mut StringBuilder) -> Option<usize>,
) -> Completion<Value> {
    let string = vm.to_string(value)?;
    if !string.units().iter().interruptibly(|mut units| units.any(&needs_conversion))? {
        return Ok(string.into());
    }
    let (mut rest, mut output) = (string.units(), StringBuilder::with_capacity(string.len() + 16));
    while let Some(start) = rest.iter().interruptibly(|mut units| units.position(&needs_conversion))? {
        output.push(rest.slice(0..start));
        let length =
            convert(rest.slice(start..rest.len()), &mut output).ok_or_else(|| throw_malformed_uri(vm))?;
        rest = rest.slice(start + length..rest.len());
        output.check_status(vm)?;
        vm.poll()?;
    }
    output.push(rest);
    Ok(output.finish(vm)?.into())
}

fn throw_malformed_uri(vm: &mut Vm) -> Throw {
    vm.throw_error(ErrorKind::Uri, "URI malformed")
}

fn push_hex(output: &mut StringBuilder, byte: u8) {
    output.push(Units::Latin1(&[byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])));
}

/// Parses `prefix` followed by `digit_count` hexadecimal digits at index `start` of `units`.
#[inline]
fn parse_hex_escape(units: Units, start: usize, prefix: &str, digit_count: usize) -> Option<u16> {
    let digits_start = start + prefix.len();
    let number = (digits_start..digits_start + digit_count).try_fold(0, |number, index| {
        Some(number << 4 | char::from_u32(units.get(index)?.into())?.to_digit(16)?)
    })?;
    (units.slice(start..digits_start) == prefix).then_some(number as u16)
}
