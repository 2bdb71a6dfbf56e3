//! Converts byte offsets to the positions that source maps use.

use unsugar_syntax::is_line_terminator;

/// Converts byte offsets to lines and UTF-16 columns, in time independent of line length.
pub struct Positions {
    line_starts: Vec<usize>,
    /// For each non-ASCII character: its end offset, and the cumulative excess of UTF-8 bytes over UTF-16
    /// code units.
    excess_bytes: Vec<(usize, usize)>,
    /// The line of the previous lookup, which is tried before a binary search.
    line: usize,
}

impl Positions {
    pub fn new(text: &str) -> Self {
        let (mut line_starts, mut excess_bytes, mut total) = (vec![0], Vec::new(), 0);
        for (offset, character) in text.char_indices() {
            let end = offset + character.len_utf8();
            if !character.is_ascii() {
                total += character.len_utf8() - character.len_utf16();
                excess_bytes.push((end, total));
            }
            if is_line_terminator(character) && !text[offset..].starts_with("\r\n") {
                line_starts.push(end);
            }
        }
        Self { line_starts, excess_bytes, line: 0 }
    }

    pub fn get_position(&mut self, offset: usize) -> (u32, u32) {
        let end = self.line_starts.get(self.line + 1).copied().unwrap_or(usize::MAX);
        if !(self.line_starts[self.line]..end).contains(&offset) {
            self.line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        }
        let to_utf16_offset = |offset: usize| {
            offset
                - self.excess_bytes[..self.excess_bytes.partition_point(|it| it.0 <= offset)]
                    .last()
                    .map_or(0, |it| it.1)
        };
        (self.line as u32, (to_utf16_offset(offset) - to_utf16_offset(self.line_starts[self.line])) as u32)
    }
}
