//! The SyntaxError messages of `JSON.parse`, which match V8's.

use crate::interruptible::{Interrupted, Interruptible};
use crate::value::Units;

/// The number of code units quoted on each side of an unexpected token.
const QUOTE_RADIUS: usize = 10;

#[derive(Clone, Copy)]
pub enum ParseErrorKind {
    /// The token at the error index, or the end of the input.
    UnexpectedToken,
    Message(&'static str),
    TrailingCharacters,
}

impl ParseErrorKind {
    pub fn format_message(self, source: Units, index: usize) -> Result<String, Interrupted> {
        let message = match (self, source.get(index).map(|unit| unit.min(0xFF) as u8)) {
            (Self::TrailingCharacters, _) => {
                return Ok(format!(
                    "Unexpected non-whitespace character after JSON at {}",
                    format_position(source, index)?
                ));
            }
            (Self::Message(message), _) => message,
            (Self::UnexpectedToken, None) => return Ok("Unexpected end of JSON input".into()),
            (Self::UnexpectedToken, Some(b'"')) => "Unexpected string",
            (Self::UnexpectedToken, Some(b'-' | b'0'..=b'9')) => "Unexpected number",
            (Self::UnexpectedToken, _) => return Ok(format_unexpected_token(source, index)),
        };
        Ok(format!("{message} in JSON at {}", format_position(source, index)?))
    }
}

fn format_position(source: Units, index: usize) -> Result<String, Interrupted> {
    let is_byte = |offset: usize, byte: u8| source.get(offset) == Some(byte.into());
    let (line, start) = (0..index).interruptibly(|indices| {
        let line_breaks = indices.filter(|&it| {
            is_byte(it, b'\n') || (is_byte(it, b'\r') && !(it + 1 < index && is_byte(it + 1, b'\n')))
        });
        line_breaks.fold((1, 0), |(line, _), offset| (line + 1, offset + 1))
    })?;
    Ok(format!("position {index} (line {line} column {})", index - start + 1))
}

fn format_unexpected_token(source: Units, index: usize) -> String {
    // The results of ToString for common non-string arguments.
    if ["undefined", "NaN", "Infinity", "[object Object]"].iter().any(|it| source == *it) {
        return format!("\"{source}\" is not valid JSON");
    }
    let is_long = source.len() > 2 * QUOTE_RADIUS;
    let (before, start) =
        if is_long && index >= QUOTE_RADIUS { ("...", index - QUOTE_RADIUS) } else { ("", 0) };
    let (after, end) = if is_long && index + QUOTE_RADIUS < source.len() {
        ("...", index + QUOTE_RADIUS)
    } else {
        ("", source.len())
    };
    let (token, quoted) = (source.slice(index..index + 1), source.slice(start..end));
    format!("Unexpected token '{token}', {before}\"{quoted}\"{after} is not valid JSON")
}
