//! A program's text, and positions in it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use swc_atoms::Wtf8Atom;
use swc_atoms::wtf8::Wtf8Buf;
use swc_common::{BytePos, Span};

/// The granularity of `block_starts`. A column lookup reads about this many bytes at most.
const BLOCK_BYTES: usize = 256;
const REPLACEMENT_UNIT: u16 = char::REPLACEMENT_CHARACTER as u16;

/// Source text and the name that error messages use for it. Clones share the text.
#[derive(Clone)]
pub struct Source {
    data: Arc<SourceData>,
    origin: Option<Arc<str>>,
}

struct SourceData {
    name: String,
    text: String,
    /// The offset and code unit of each lone surrogate, in ascending order. `text` has U+FFFD there.
    lone_surrogates: Vec<(usize, u16)>,
    line_starts: OnceLock<Vec<u32>>,
    /// For each block, the UTF-16 length of the text before it.
    block_starts: OnceLock<Vec<u32>>,
}

/// Errors hold a source, and `unwrap` shouldn't print a whole program.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name()).finish_non_exhaustive()
    }
}

/// `line` and `column` count from 1. Columns count UTF-16 code units, as editors and other engines do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Source {
    /// The position of the first byte in every tree. swc reserves 0 for nodes without one.
    pub const START: BytePos = BytePos(1);

    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::from_parts(name.into(), text.into(), Vec::new())
    }

    /// A source for a JavaScript string. [`Self::text`] has U+FFFD for each lone surrogate, which the
    /// grammar treats alike. The values of literals are exact, and [`Self::restore_utf16`] restores other text.
    pub fn from_utf16(name: impl Into<String>, units: impl IntoIterator<Item = u16>) -> Self {
        let (mut text, mut lone_surrogates) = (String::new(), Vec::new());
        for decoded in char::decode_utf16(units) {
            if let Err(error) = &decoded {
                lone_surrogates.push((text.len(), error.unpaired_surrogate()));
            }
            text.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        Self::from_parts(name.into(), text, lone_surrogates)
    }

    fn from_parts(name: String, text: String, lone_surrogates: Vec<(usize, u16)>) -> Self {
        let (line_starts, block_starts) = Default::default();
        Self {
            data: Arc::new(SourceData { name, text, lone_surrogates, line_starts, block_starts }),
            origin: None,
        }
    }

    /// Equal for clones, and distinct among sources that are alive at once.
    pub(crate) fn get_id(&self) -> usize {
        Arc::as_ptr(&self.data).addr()
    }

    pub fn has_lone_surrogates(&self) -> bool {
        !self.data.lone_surrogates.is_empty()
    }

    /// The code units of `excerpt`, with the original lone surrogates. The U+FFFD characters in
    /// `excerpt` must be those of the text from the start of `span`, in order.
    pub fn restore_utf16(&self, excerpt: &str, span: Span) -> Vec<u16> {
        restore_replaced_units(excerpt, self.get_replaced_units(span.lo))
    }

    /// [`Self::restore_utf16`] in the encoding of the tree's string values.
    pub fn restore_wtf8(&self, excerpt: &str, span: Span) -> Wtf8Atom {
        if self.has_lone_surrogates() {
            Wtf8Buf::from_ill_formed_utf16(&self.restore_utf16(excerpt, span)).into()
        } else {
            excerpt.into()
        }
    }

    /// The original code unit of each U+FFFD from `start` on: a lone surrogate, or U+FFFD itself.
    pub fn get_replaced_units(&self, start: BytePos) -> impl Iterator<Item = u16> {
        let (start, surrogates) = (self.offset(start), &self.data.lone_surrogates);
        let text = if surrogates.is_empty() { "" } else { &self.data.text[start..] };
        text.match_indices(char::REPLACEMENT_CHARACTER).map(move |(offset, _)| {
            let found = surrogates.binary_search_by_key(&(start + offset), |entry| entry.0);
            found.map_or(REPLACEMENT_UNIT, |index| surrogates[index].1)
        })
    }

    pub fn name(&self) -> &str {
        &self.data.name
    }

    /// Sets the origin to that of `caller`, the code that supplied this source text, as to `eval`.
    pub fn made_by(self, caller: &Self) -> Self {
        Self { origin: Some(caller.origin().into()), ..self }
    }

    /// The name of this source, or for `eval` code that of the program that supplied it.
    pub fn origin(&self) -> &str {
        self.origin.as_deref().unwrap_or(&self.data.name)
    }

    pub fn text(&self) -> &str {
        &self.data.text
    }

    /// The index in [`Self::text`] of a position from the tree.
    pub fn offset(&self, byte_position: BytePos) -> usize {
        self.data.text.floor_char_boundary(byte_position.0.saturating_sub(Self::START.0) as usize)
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.data.text[self.offset(span.lo)..self.offset(span.hi.max(span.lo))]
    }

    pub fn position(&self, byte_position: BytePos) -> Position {
        let offset = self.offset(byte_position);
        let line = self.get_line_starts().partition_point(|&start| start as usize <= offset);
        let start = self.get_line_starts()[line - 1] as usize;
        let width = match &self.data.text.as_bytes()[start..offset] {
            short if short.len() < BLOCK_BYTES => count_utf16_units(short),
            _ => self.get_utf16_offset(offset) - self.get_utf16_offset(start),
        };
        Position { line: line as u32, column: width + 1 }
    }

    /// The text of a line, without its terminator.
    pub fn line(&self, number: u32) -> &str {
        let start =
            self.get_line_starts().get(number as usize - 1).map_or(self.data.text.len(), |&it| it as usize);
        self.data.text[start..].split(is_line_terminator).next().unwrap_or_default()
    }

    fn get_utf16_offset(&self, offset: usize) -> u32 {
        let bytes = self.data.text.as_bytes();
        let block_starts = self.data.block_starts.get_or_init(|| {
            let ends = bytes.chunks(BLOCK_BYTES).scan(0, |total, block| {
                *total += count_utf16_units(block);
                Some(*total)
            });
            std::iter::once(0).chain(ends).collect()
        });
        block_starts[offset / BLOCK_BYTES] + count_utf16_units(&bytes[offset - offset % BLOCK_BYTES..offset])
    }

    fn get_line_starts(&self) -> &[u32] {
        self.data.line_starts.get_or_init(|| {
            let ends = self.data.text.match_indices(is_line_terminator);
            let ends =
                ends.filter(|&(byte_position, _)| !self.data.text[byte_position..].starts_with("\r\n"));
            std::iter::once(0)
                .chain(ends.map(|(byte_position, end)| (byte_position + end.len()) as u32))
                .collect()
        })
    }
}

/// The code units of `text`, with the next of `replaced_units` for each U+FFFD.
pub fn restore_replaced_units(text: &str, replaced_units: impl IntoIterator<Item = u16>) -> Vec<u16> {
    let mut replaced_units = replaced_units.into_iter();
    let restore = |unit| if unit == REPLACEMENT_UNIT { replaced_units.next().unwrap_or(unit) } else { unit };
    text.encode_utf16().map(restore).collect()
}

/// #prod-LineTerminator
pub fn is_line_terminator(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// Each character counts at its first byte, so `utf8` need not start or end at a character boundary.
fn count_utf16_units(utf8: &[u8]) -> u32 {
    utf8.iter().map(|&byte| u32::from(!matches!(byte, 0x80..0xC0)) + u32::from(byte >= 0xF0)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_on_long_lines() {
        let line = "a\u{e9}\u{20ac}\u{1f600}".repeat(BLOCK_BYTES / 2);
        let source = Source::new("", format!("{line}\n{line}"));
        for (number, start) in [(1, 0), (2, line.len() + 1)] {
            for offset in (0..=line.len()).filter(|&it| line.is_char_boundary(it)) {
                let column = line[..offset].encode_utf16().count() as u32 + 1;
                let byte_position = Source::START + BytePos((start + offset) as u32);
                assert_eq!(source.position(byte_position), Position { line: number, column });
            }
        }
    }
}
