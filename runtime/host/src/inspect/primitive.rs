//! Formats primitive values and property keys.

use std::fmt::Write;

use super::Inspector;
use super::entries::format_overflow;
use super::options::Compact;
use super::style::Style;
use unsugar_runtime::extension::*;

/// A shorter string is never split at its line breaks.
const MIN_SPLIT_LENGTH: usize = 17;
/// The width of the quotes and the ` +` around each line of a split string.
const STRING_MARGIN: usize = 4;

impl Inspector {
    pub fn format_primitive(&self, vm: &mut Vm, value: Value) -> Completion<String> {
        let mut text = String::new();
        if let Some(string) = value.as_string() {
            self.push_string(&mut text, vm.flatten(string)?.units())?;
            return Ok(text);
        }
        push_unquoted_text(vm, &mut text, value)?;
        let is_numeric = value.is_number() || value.as_bigint().is_some();
        if self.options.separates_digits && is_numeric && !text.contains(['e', 'I', 'N']) {
            text = separate_digits(&text);
        }
        Ok(self.stylize(text, get_style(value)))
    }

    pub fn format_key(&self, key: Key, is_enumerable: bool) -> Result<String, Interrupted> {
        let mut text = format_key(key)?;
        if key.is_symbol() || text.starts_with(['\'', '"', '`']) {
            text = self.stylize(text, Style::STRING);
        }
        Ok(if is_enumerable { text } else { format!("[{text}]") })
    }

    fn push_string_literal(&self, text: &mut String, units: Units) -> Result<(), Interrupted> {
        let start = text.len();
        push_quoted_text(text, units)?;
        if self.options.uses_colors {
            let literal = text.split_off(start);
            text.push_str(&Style::STRING.apply(&literal));
        }
        Ok(())
    }

    fn push_string(&self, text: &mut String, whole: Units) -> Result<(), Interrupted> {
        let shown = whole.slice(0..whole.len().min(self.options.max_string_length));
        let mut start = 0;
        let available_width = self.options.line_width.saturating_sub(self.indentation + STRING_MARGIN);
        if self.options.compact != Compact::Always
            && shown.len() >= MIN_SPLIT_LENGTH
            && shown.len() > available_width
        {
            for end in 1..shown.len() {
                interruptible::poll_at(end)?;
                if shown.get(end - 1) == Some(b'\n'.into()) {
                    self.push_string_literal(text, shown.slice(start..end))?;
                    text.extend([" +", &self.format_line_break(), "  "]);
                    start = end;
                }
            }
        }
        self.push_string_literal(text, shown.slice(start..shown.len()))?;
        text.extend(format_overflow(whole.len() - shown.len(), "character"));
        Ok(())
    }
}

pub fn get_style(primitive: Value) -> Style {
    match primitive {
        Value::UNDEFINED => Style::UNDEFINED,
        Value::NULL => Style::NULL,
        _ if primitive.is_string() || primitive.as_symbol().is_some() => Style::STRING,
        _ => Style::NUMBER,
    }
}

/// Puts `_` between groups of three digits, counted from the decimal point.
fn separate_digits(number: &str) -> String {
    let point = number.find(['.', 'n']).unwrap_or(number.len());
    let mut text = String::new();
    for (index, character) in number.char_indices() {
        let distance = if index < point { point - index } else { (index - point).saturating_sub(1) };
        if distance.is_multiple_of(3)
            && character.is_ascii_digit()
            && text.ends_with(|it: char| it.is_ascii_digit())
        {
            text.push('_');
        }
        text.push(character);
    }
    text
}

/// Appends the primitive `value` as `console.log` formats a top-level argument.
pub fn push_unquoted_text(vm: &mut Vm, text: &mut String, value: Value) -> Completion<()> {
    match value.unpack() {
        Unpacked::String(string) => vm.flatten(string)?.units().append_to(text)?,
        Unpacked::Number(number) if number == 0.0 && number.is_sign_negative() => text.push_str("-0"),
        Unpacked::Number(number) => number::with_decimal_string(number, |digits| text.push_str(digits)),
        Unpacked::BigInt(_) => {
            vm.to_string(value)?.units().append_to(text)?;
            text.push('n');
        }
        _ => text.push_str(&vm.describe_value(value)),
    }
    Ok(())
}

pub fn format_key(key: Key) -> Result<String, Interrupted> {
    let mut text = String::new();
    if let Some(symbol) = key.as_symbol() {
        text.push_str("Symbol(");
        symbol.description.map_or(Ok(()), |it| push_escaped_text(&mut text, it.units(), '\''))?;
        text.push(')');
    } else if let Some(name) = key.as_atom() {
        name.units().check_quotable()?;
        match name.units().as_ascii() {
            Some("__proto__") => text.push_str("['__proto__']"),
            Some(name) if is_plain_name(name)? => text.push_str(name),
            _ => push_quoted_text(&mut text, name.units())?,
        }
    } else {
        text = format!("'{key}'");
    }
    Ok(text)
}

fn is_plain_name(name: &str) -> Result<bool, Interrupted> {
    Ok(name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().count_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')? == name.len())
}

/// Appends `units` in the first kind of quotes that needs no escaping, or else in single quotes.
fn push_quoted_text(text: &mut String, units: Units) -> Result<(), Interrupted> {
    let has = |quote: char| units.iter().interruptibly(|mut units| units.any(|unit| unit == quote as u16));
    let has_substitution = || {
        units.chars().zip(units.chars().skip(1)).interruptibly(|mut pairs| pairs.any(|it| it == ('$', '{')))
    };
    let quote = if !has('\'')? {
        '\''
    } else if !has('"')? {
        '"'
    } else if !has('`')? && !has_substitution()? {
        '`'
    } else {
        '\''
    };
    text.push(quote);
    push_escaped_text(text, units, quote)?;
    text.push(quote);
    Ok(())
}

fn push_escaped_text(text: &mut String, units: Units, quote: char) -> Result<(), Interrupted> {
    units.check_quotable()?;
    for (index, decoded) in char::decode_utf16(units.iter()).enumerate() {
        interruptible::poll_at(index)?;
        _ = match decoded {
            Ok('\n') => text.write_str("\\n"),
            Ok('\t') => text.write_str("\\t"),
            Ok('\r') => text.write_str("\\r"),
            Ok('\x08') => text.write_str("\\b"),
            Ok('\x0C') => text.write_str("\\f"),
            Ok(character) if character == '\\' || character == quote => write!(text, "\\{character}"),
            Ok(character) if character.is_control() => write!(text, "\\x{:02X}", u32::from(character)),
            Ok(character) => text.write_char(character),
            Err(lone) => write!(text, "\\u{:x}", lone.unpaired_surrogate()),
        };
    }
    Ok(())
}

pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
