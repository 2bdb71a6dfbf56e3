//! Reads escape sequences. swc's lexer rejects `"\ud83d\u{41}"`, and accepts `"\u{1_0}"` and `` `\8` ``.

use std::iter::empty;
use std::str::Chars;

use swc_atoms::Wtf8Atom;
use swc_atoms::wtf8::Wtf8Buf;

use crate::early::is_identifier_name;
use crate::is_line_terminator;

/// The value and the length of the string literal that starts `text`, if there is a valid one.
/// `replaced_units` has the original code unit of each U+FFFD in `text`.
pub(super) fn read_string(
    text: &str,
    mut replaced_units: impl Iterator<Item = u16>,
) -> Option<(Wtf8Atom, usize)> {
    let mut rest = text.chars();
    let quote = rest.next().filter(|it| matches!(it, '"' | '\''))?;
    let mut units = Vec::new();
    loop {
        match rest.next()? {
            '\n' | '\r' => return None,
            '\\' => read_escape(&mut rest, &mut units, &mut replaced_units, true)?,
            c if c == quote => return Some((to_atom(&units), text.len() - rest.as_str().len())),
            c => push_code_point(&mut units, restore_code_point(c, &mut replaced_units))?,
        }
    }
}

/// #sec-static-semantics-tv
pub(super) fn cook_template(raw: &str, mut replaced_units: impl Iterator<Item = u16>) -> Option<Wtf8Atom> {
    let raw = raw.replace("\r\n", "\n").replace('\r', "\n");
    let mut rest = raw.chars();
    let mut units = Vec::new();
    while let Some(c) = rest.next() {
        match c {
            '\\' => read_escape(&mut rest, &mut units, &mut replaced_units, false)?,
            c => push_code_point(&mut units, restore_code_point(c, &mut replaced_units))?,
        }
    }
    Some(to_atom(&units))
}

/// #sec-identifier-names-static-semantics-early-errors
pub(super) fn is_identifier(text: &str) -> bool {
    let name = cook_template(text, empty());
    let name = name.as_ref().and_then(|it| it.as_str()).unwrap_or_default();
    // Two escaped surrogates make a character in a string, but not in a name.
    let spells_surrogate = text.split('\\').skip(1).any(|escape| {
        let mut units = Vec::new();
        read_escape(&mut escape.chars(), &mut units, &mut empty(), false);
        String::from_utf16(&units).is_err()
    });
    !spells_surrogate && is_identifier_name(name)
}

fn read_escape(
    rest: &mut Chars,
    units: &mut Vec<u16>,
    replaced_units: &mut impl Iterator<Item = u16>,
    allow_octal: bool,
) -> Option<()> {
    let text = rest.as_str();
    let parse_digits =
        |digits: &str, radix| u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
    let (code, length) = match rest.next()? {
        'x' => (parse_digits(text.get(1..3)?, 16)?, 3),
        'u' if text.starts_with("u{") => {
            let digits = text[2..].bytes().take_while(u8::is_ascii_hexdigit).count();
            (parse_digits(text[2..].get(..=digits)?.strip_suffix('}')?, 16)?, digits + 3)
        }
        'u' => (parse_digits(text.get(1..5)?, 16)?, 5),
        '0' if !rest.as_str().starts_with(|it: char| it.is_ascii_digit()) => (0, 1),
        '0'..='9' if !allow_octal => return None,
        first @ '0'..='7' => {
            let max_digit_count = if first < '4' { 3 } else { 2 };
            let length = text.chars().take(max_digit_count).take_while(|it| it.is_digit(8)).count();
            (parse_digits(&text[..length], 8)?, length)
        }
        '\r' if text.starts_with("\r\n") => return rest.next().map(drop),
        c if is_line_terminator(c) => return Some(()),
        c @ char::REPLACEMENT_CHARACTER => (restore_code_point(c, replaced_units), c.len_utf8()),
        c => ("btnvfr".find(c).map_or(c.into(), |index| 8 + index as u32), c.len_utf8()),
    };
    *rest = text[length..].chars();
    push_code_point(units, code)
}

fn restore_code_point(character: char, replaced_units: &mut impl Iterator<Item = u16>) -> u32 {
    let original = (character == char::REPLACEMENT_CHARACTER).then(|| replaced_units.next()).flatten();
    original.map_or(character.into(), u32::from)
}

fn push_code_point(units: &mut Vec<u16>, code: u32) -> Option<()> {
    match u16::try_from(code) {
        Ok(unit) => units.push(unit),
        Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
    }
    Some(())
}

fn to_atom(units: &[u16]) -> Wtf8Atom {
    Wtf8Atom::new(Wtf8Buf::from_ill_formed_utf16(units))
}
