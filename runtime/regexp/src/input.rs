//! The string being searched, in either of its encodings.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use unsugar_syntax::regexp::combine_surrogates;

use super::SearchError;

/// The number of units that a scan covers between polls of the interrupt flag.
const SCAN_CHUNK_LENGTH: usize = 1 << 16;

/// `u8` for Latin-1, `u16` for UTF-16.
pub trait CodeUnit: Copy + Eq + Into<u16> + Into<u32> {
    const IS_WIDE: bool;

    /// The units themselves, if they are bytes.
    fn as_latin1(units: &[Self]) -> Option<&[u8]>;

    #[inline(always)]
    fn to_u32(self) -> u32 {
        self.into()
    }

    #[inline(always)]
    fn is_any_of<const N: usize>(self, units: [u16; N]) -> bool {
        units.iter().fold(false, |found, &unit| found | (unit == self.into()))
    }
}

impl CodeUnit for u8 {
    const IS_WIDE: bool = false;

    #[inline(always)]
    fn as_latin1(units: &[u8]) -> Option<&[u8]> {
        Some(units)
    }
}

impl CodeUnit for u16 {
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn as_latin1(_: &[u16]) -> Option<&[u8]> {
        None
    }
}

/// The index of the first of `needles` in `units`.
pub(super) fn find_any<U: CodeUnit, const N: usize>(units: &[U], needles: [u16; N]) -> Option<usize> {
    find_pair(units, units, |unit, _| unit.is_any_of(needles))
}

/// The first index at which the units of `left` and `right` pass `test`.
#[inline(always)]
pub fn find_pair<U: CodeUnit>(left: &[U], right: &[U], test: impl Fn(U, U) -> bool) -> Option<usize> {
    const BLOCK_LENGTH: usize = 16;
    // With no early exit inside a block, the compiler uses vector instructions.
    let blocks = left.as_chunks::<BLOCK_LENGTH>().0.iter().zip(right.as_chunks::<BLOCK_LENGTH>().0);
    let misses =
        blocks.take_while(|(a, b)| !(0..BLOCK_LENGTH).fold(false, |found, i| found | test(a[i], b[i])));
    let skipped = misses.count() * BLOCK_LENGTH;
    left[skipped..].iter().zip(&right[skipped..]).position(|(&a, &b)| test(a, b)).map(|index| skipped + index)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy)]
pub(super) struct Input<'a, U> {
    pub units: &'a [U],
    /// Whether a surrogate pair is one character.
    pub unicode: bool,
    pub interrupt: &'a AtomicBool,
}

impl<U: CodeUnit> Input<'_, U> {
    #[inline(always)]
    pub fn poll_interrupt(self) -> Result<(), SearchError> {
        if self.interrupt.load(Ordering::Relaxed) { Err(SearchError::Interrupted) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn get_unit_at(self, position: usize) -> Option<u32> {
        self.units.get(position).map(|unit| unit.to_u32())
    }

    #[inline(always)]
    pub fn get_unit_before(self, position: usize) -> Option<u32> {
        self.get_unit_at(position.wrapping_sub(1))
    }

    /// The code point of the surrogate pair that `position` splits, if any.
    #[inline(always)]
    pub fn get_split_pair(self, position: usize) -> Option<u32> {
        if !(U::IS_WIDE && self.unicode) {
            return None;
        }
        combine_surrogates(self.get_unit_before(position)?, self.get_unit_at(position)?)
    }

    /// The next character in `direction`, and the position after it.
    #[inline(always)]
    pub fn read_character(self, position: usize, direction: Direction) -> Option<(u32, usize)> {
        Some(match direction {
            Direction::Forward => match self.get_split_pair(position + 1) {
                Some(character) => (character, position + 2),
                None => (self.get_unit_at(position)?, position + 1),
            },
            Direction::Backward => match self.get_split_pair(position.wrapping_sub(1)) {
                Some(character) => (character, position - 2),
                None => (self.get_unit_before(position)?, position - 1),
            },
        })
    }

    /// The first position in `range` that `find` returns, or else the end of the range.
    /// `find` receives one chunk at a time, followed by up to `overlap` more units.
    #[inline(always)]
    pub fn scan_chunks(
        self,
        Range { mut start, end }: Range<usize>,
        overlap: usize,
        find: impl Fn(&[U]) -> Option<usize>,
    ) -> Result<usize, SearchError> {
        loop {
            self.poll_interrupt()?;
            let chunk_end = end.min(start + SCAN_CHUNK_LENGTH + overlap);
            match find(&self.units[start..chunk_end]) {
                Some(index) => return Ok(start + index),
                None if chunk_end == end => return Ok(end),
                None => start += SCAN_CHUNK_LENGTH,
            }
        }
    }
}
