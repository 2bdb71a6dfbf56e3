//! Base64 and hexadecimal encoding for `Uint8Array`. #sec-uint8array

use base64::Engine;
use base64::alphabet::{self, Alphabet};
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};

use super::{View, create_typed_array};
use crate::builtins::array::ArrayLikeReceiver;
use crate::builtins::prelude::*;
use crate::object::{ElementKind, TypedArray};
use crate::value::MAX_STRING_LENGTH;

pub const CONSTRUCTOR_MEMBERS: &[Member] = &[
    method("fromBase64", 1, |vm, _, args| decode_to_new_array(vm, args, Encoding::read_base64_options)),
    method("fromHex", 1, |vm, _, args| decode_to_new_array(vm, args, |_, _| Ok(Encoding::Hex))),
];

pub const PROTOTYPE_MEMBERS: &[Member] = &[
    method("toBase64", 0, to_base64),
    method("setFromBase64", 1, |vm, this, args| {
        decode_into_receiver(vm, this, args, Encoding::read_base64_options)
    }),
    method("toHex", 0, to_hex),
    method("setFromHex", 1, |vm, this, args| decode_into_receiver(vm, this, args, |_, _| Ok(Encoding::Hex))),
];

#[derive(Clone, Copy)]
enum Encoding {
    Hex,
    Base64 { is_url_safe: bool, last_chunk: LastChunkHandling },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LastChunkHandling {
    Loose,
    Strict,
    StopBeforePartial,
}

type ReadOptions = fn(&mut Vm, Value) -> Completion<Encoding>;

impl Encoding {
    fn read_base64_options(vm: &mut Vm, options: Value) -> Completion<Self> {
        let is_url_safe = read_url_safe_option(vm, options)?;
        let choices = [
            ("loose", LastChunkHandling::Loose),
            ("strict", LastChunkHandling::Strict),
            ("stop-before-partial", LastChunkHandling::StopBeforePartial),
        ];
        Ok(Self::Base64 {
            is_url_safe,
            last_chunk: get_enum_option(vm, options, "lastChunkHandling", &choices)?,
        })
    }

    /// Decodes at most `max_length` bytes into `bytes`, and returns the number of code units consumed.
    /// On a syntax error, `bytes` holds the output decoded before it.
    fn decode_text(
        self,
        string: Units,
        max_length: usize,
        bytes: &mut Vec<u8>,
    ) -> Result<Result<usize, &'static str>, Interrupted> {
        match self {
            Self::Hex => (0..max_length.min(string.len() / 2)).interruptibly(|indices| {
                decode_hex(string, indices, bytes)
                    .ok_or("Input string must contain hex characters in even length")
            }),
            Self::Base64 { is_url_safe, last_chunk } => string.iter().interruptibly(|units| {
                decode_base64(units, string.len(), is_url_safe, last_chunk, max_length, bytes)
            }),
        }
    }
}

/// #sec-getoptionsobject
fn get_option(vm: &mut Vm, options: Value, name: &str) -> Completion<Value> {
    match options.defined().map(Value::as_object) {
        Some(Some(options)) => vm.get(options, name),
        Some(None) => Err(vm.throw_type_error("The options must be an object")),
        None => Ok(Value::UNDEFINED),
    }
}

/// Reads the option `name`, which must be a string in `choices`. The first choice is the default.
fn get_enum_option<T: Copy>(vm: &mut Vm, options: Value, name: &str, choices: &[(&str, T)]) -> Completion<T> {
    let Some(value) = get_option(vm, options, name)?.defined() else { return Ok(choices[0].1) };
    let string = value.as_string().map(|it| vm.flatten(it)).transpose()?;
    let chosen = choices.iter().find(|choice| string.is_some_and(|it| it.units() == choice.0));
    chosen
        .map(|choice| choice.1)
        .ok_or_else(|| vm.throw_type_error_about(value, |it| format!("Invalid {name}: {it}")))
}

fn read_url_safe_option(vm: &mut Vm, options: Value) -> Completion<bool> {
    get_enum_option(vm, options, "alphabet", &[("base64", false), ("base64url", true)])
}

/// #sec-validateuint8array
fn require_uint8_array(vm: &mut Vm, this: Value) -> Completion<View> {
    let view = this.data::<TypedArray>().filter(|it| it.kind == ElementKind::Uint8);
    view.ok_or_else(|| vm.throw_incompatible_receiver(this, "Uint8Array"))
}

fn require_string(vm: &mut Vm, value: Value) -> Completion<Str> {
    match value.as_string() {
        Some(string) => vm.flatten(string),
        None => Err(vm.throw_type_error_about(value, |it| format!("{it} is not a string"))),
    }
}

/// #sec-uint8array.prototype.tobase64
fn to_base64(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let view = require_uint8_array(vm, this)?;
    let engine = match (
        read_url_safe_option(vm, args.get(0))?,
        get_option(vm, args.get(0), "omitPadding")?.to_boolean(),
    ) {
        (false, false) => &STANDARD,
        (false, true) => &STANDARD_NO_PAD,
        (true, false) => &URL_SAFE,
        (true, true) => &URL_SAFE_NO_PAD,
    };
    encode_view(vm, view, |len| len.div_ceil(3) * 4, |bytes| engine.encode(bytes).into_bytes())
}

/// #sec-uint8array.prototype.tohex
fn to_hex(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let view = require_uint8_array(vm, this)?;
    let to_hex_digits =
        |byte: &u8| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
    encode_view(vm, view, |len| len * 2, |bytes| bytes.iter().flat_map(to_hex_digits).collect())
}

fn encode_view(
    vm: &mut Vm,
    view: View,
    encoded_length: fn(u64) -> u64,
    encode_chunk: impl Fn(&[u8]) -> Vec<u8>,
) -> Completion<Value> {
    let len = view.get_length(vm)?;
    if encoded_length(len) > MAX_STRING_LENGTH as u64 {
        return Err(vm.throw_string_too_long());
    }
    vm.reserve_memory(2 * encoded_length(len) as usize)?;
    let (bytes, mut output) =
        (view.borrow_element_bytes(0..len), Vec::with_capacity(encoded_length(len) as usize));
    for_each_chunk(bytes.len(), |chunk| output.extend(encode_chunk(&bytes[chunk])))?;
    Ok(vm.new_long_string(Units::Latin1(&output))?.into())
}

/// #sec-uint8array.frombase64, #sec-uint8array.fromhex
fn decode_to_new_array(vm: &mut Vm, args: Args, read_options: ReadOptions) -> Completion<Value> {
    let string = require_string(vm, args.get(0))?;
    let mut bytes = Vec::new();
    read_options(vm, args.get(1))?
        .decode_text(string.units(), usize::MAX, &mut bytes)?
        .map_err(|it| vm.throw_syntax_error(it))?;
    bytes.shrink_to_fit();
    Ok(create_typed_array(vm, ElementKind::Uint8, bytes).into())
}

/// #sec-uint8array.prototype.setfrombase64, #sec-uint8array.prototype.setfromhex
fn decode_into_receiver(
    vm: &mut Vm,
    this: Value,
    args: Args,
    read_options: ReadOptions,
) -> Completion<Value> {
    let view = require_uint8_array(vm, this)?;
    let string = require_string(vm, args.get(0))?;
    let encoding = read_options(vm, args.get(1))?;
    let mut bytes = Vec::new();
    let read_count = encoding.decode_text(string.units(), view.get_length(vm)? as usize, &mut bytes)?;
    interruptible::copy_slice(&mut view.borrow_element_bytes(0..bytes.len() as u64), &bytes)?;
    let (read_count, result) = (read_count.map_err(|it| vm.throw_syntax_error(it))?, vm.new_object());
    vm.put_data_property(result, "read", read_count, Attributes::ALL);
    vm.put_data_property(result, "written", bytes.len(), Attributes::ALL);
    Ok(result.into())
}

/// Decodes the bytes at `indices`. #sec-fromhex
fn decode_hex(string: Units, indices: impl Iterator<Item = usize>, bytes: &mut Vec<u8>) -> Option<usize> {
    if !string.len().is_multiple_of(2) {
        return None;
    }
    let digit = |index| char::from_u32(string.get(index)?.into())?.to_digit(16);
    for index in indices {
        bytes.push((digit(2 * index)? << 4 | digit(2 * index + 1)?) as u8);
    }
    Some(2 * bytes.len())
}

/// Maps each ASCII code to its 6-bit value in `alphabet`.
fn build_decode_table(alphabet: &Alphabet) -> [Option<u8>; 128] {
    let mut table = [None; 128];
    alphabet
        .as_str()
        .bytes()
        .zip(0..)
        .for_each(|(character, sextet)| table[usize::from(character)] = Some(sextet));
    table
}

/// #sec-frombase64
fn decode_base64(
    units: impl Iterator<Item = u16>,
    unit_count: usize,
    is_url_safe: bool,
    last_chunk: LastChunkHandling,
    max_length: usize,
    bytes: &mut Vec<u8>,
) -> Result<usize, &'static str> {
    const INVALID_CHARACTER: &str = "Found a character that cannot be part of a valid base64 string";
    const INCOMPLETE_CHUNK: &str = "The base64 input ends in an incomplete chunk";
    const PADDING: u16 = b'=' as u16;
    if max_length == 0 {
        return Ok(0);
    }
    let table = build_decode_table(if is_url_safe { &alphabet::URL_SAFE } else { &alphabet::STANDARD });
    let is_space = |unit| u8::try_from(unit).is_ok_and(|it| it.is_ascii_whitespace());
    let mut rest = units.enumerate().filter(|&(_, unit)| !is_space(unit));
    // `chunk` holds `sextet_count` sextets, left-aligned in 24 bits.
    let (mut read_count, mut chunk, mut sextet_count, mut padding_count) = (0, 0u32, 0, 0);
    for (index, unit) in rest.by_ref() {
        if unit == PADDING {
            padding_count = 1;
            break;
        }
        let sextet = table.get(usize::from(unit)).copied().flatten().ok_or(INVALID_CHARACTER)?;
        // With this sextet, the chunk decodes to `sextet_count` bytes.
        if sextet_count > max_length - bytes.len() {
            return Ok(read_count);
        }
        chunk |= u32::from(sextet) << (18 - 6 * sextet_count);
        sextet_count += 1;
        if sextet_count == 4 {
            bytes.extend_from_slice(&chunk.to_be_bytes()[1..]);
            (read_count, chunk, sextet_count) = (index + 1, 0, 0);
            if bytes.len() == max_length {
                return Ok(read_count);
            }
        }
    }
    for (_, unit) in rest {
        padding_count += 1;
        if unit != PADDING || sextet_count + padding_count > 4 {
            return Err(INVALID_CHARACTER);
        }
    }
    let is_partial = sextet_count + padding_count < 4;
    match (sextet_count, padding_count, last_chunk) {
        (0, 0, _) => return Ok(unit_count),
        (0 | 1, 1.., _) => return Err(INVALID_CHARACTER),
        (_, _, LastChunkHandling::StopBeforePartial) if is_partial => return Ok(read_count),
        (2.., 0, LastChunkHandling::Loose) => {}
        _ if is_partial => return Err(INCOMPLETE_CHUNK),
        _ => {}
    }
    let chunk = chunk.to_be_bytes();
    if last_chunk == LastChunkHandling::Strict && chunk[sextet_count] != 0 {
        return Err("The base64 input ends in bits that are not zero");
    }
    bytes.extend_from_slice(&chunk[1..sextet_count]);
    Ok(unit_count)
}
