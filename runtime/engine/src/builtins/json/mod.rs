//! `JSON`. #sec-json-object

pub mod parse;
mod parse_error;
mod revive;
mod stringify;

use super::prelude::*;
use crate::object::IntegrityLevel;
pub use stringify::{CIRCULAR_MESSAGE, stringify};

pub static JSON: Builtin = Builtin::object().members(&[
    method("parse", 2, parse),
    method("stringify", 3, stringify::stringify),
    method("rawJSON", 1, raw_json),
    method("isRawJSON", 1, |_, _, args| Ok(args.get(0).data::<RawJson>().is_some().into())),
    tag("JSON"),
]);

/// The result of `JSON.rawJSON`: JSON source text that `stringify` emits verbatim.
struct RawJson(Str);

mark_fields!(RawJson: 0);

impl ObjectData for RawJson {}

/// #sec-json.parse
fn parse(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let text = vm.to_string(args.get(0))?;
    match args.get(1).as_callable() {
        Some(reviver) => revive::parse_and_revive(vm, text, reviver),
        None => parse::parse(vm, text, None),
    }
}

/// #sec-json.rawjson
fn raw_json(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let text = vm.to_string(args.get(0))?;
    if text.units().trim_start()?.trim_end()?.len() < text.len() || parse::parse(vm, text, None)?.is_object()
    {
        return Err(vm.throw_syntax_error("Invalid value for JSON.rawJSON"));
    }
    let raw = vm.new_instance(None, RawJson(text)).object();
    vm.put_data_property(raw, "rawJSON", text, Attributes::ALL);
    vm.set_integrity_level(raw, IntegrityLevel::Frozen)?;
    Ok(raw.into())
}

/// Creates `{ "": value }`, the `this` of a reviver or replacer for the top-level value.
fn new_root_holder(vm: &mut Vm, value: Value) -> Object {
    let holder = vm.new_object();
    vm.put_data_property(holder, Name::Empty, value, Attributes::ALL);
    holder
}

/// A Latin-1 or UTF-16 code unit.
trait CodeUnit: Copy + Into<u16> {
    fn as_units(text: &[Self]) -> Units<'_>;

    /// Clamps the code unit to 0xFF, so that a non-ASCII code unit never equals an ASCII byte.
    #[inline(always)]
    fn to_saturated_byte(self) -> u8 {
        self.into().min(0xFF) as u8
    }

    /// Returns the length of the longest prefix of `text` that needs no escaping in a JSON string.
    #[inline]
    fn count_unescaped(text: &[Self]) -> Result<usize, Interrupted> {
        text.iter().count_while(|unit| is_unescaped(unit.to_saturated_byte()))
    }
}

impl CodeUnit for u16 {
    fn as_units(text: &[Self]) -> Units<'_> {
        Units::Wide(text)
    }
}

impl CodeUnit for u8 {
    fn as_units(text: &[Self]) -> Units<'_> {
        Units::Latin1(text)
    }

    /// Tests eight bytes per iteration (SWAR). A borrow causes false positives only after a true positive.
    #[inline]
    fn count_unescaped(text: &[Self]) -> Result<usize, Interrupted> {
        let broadcast = |byte: u8| u64::from_le_bytes([byte; 8]);
        let flag_below = |word: u64, limit: u8| word.wrapping_sub(broadcast(limit)) & !word & broadcast(0x80);
        let (words, rest) = text.as_chunks::<8>();
        for (index, &word) in words.iter().enumerate() {
            let word = u64::from_le_bytes(word);
            let flags = flag_below(word, b' ')
                | flag_below(word ^ broadcast(b'"'), 1)
                | flag_below(word ^ broadcast(b'\\'), 1);
            if flags != 0 {
                return Ok(index * 8 + flags.trailing_zeros() as usize / 8);
            }
        }
        Ok(words.len() * 8 + rest.iter().take_while(|&&byte| is_unescaped(byte)).count())
    }
}

#[inline(always)]
fn is_unescaped(byte: u8) -> bool {
    !matches!(byte, ..b' ' | b'"' | b'\\')
}

/// Pairs of an escape letter and the character that it denotes.
const ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'n', b'\n'), (b't', b'\t'), (b'r', b'\r'), (b'b', 0x08), (b'f', 0x0C)];
