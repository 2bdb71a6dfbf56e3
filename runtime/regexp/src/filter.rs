//! A one-unit lookahead filter, which rejects paths through the pattern that cannot match.

use std::ops::{BitAnd, BitOr};

use super::char_set::CharSet;
use super::input::{CodeUnit, Input};

/// Latin-1 units have a bucket each, wider units share 64, and the last is the end of the input.
pub(super) const BUCKET_COUNT: usize = END_BUCKET + 1;
const END_BUCKET: usize = 256 + 64;
const WIDE_WORD: usize = 4;

#[inline(always)]
fn get_bucket(unit: u32) -> usize {
    if unit < 256 { unit as usize } else { 256 + unit as usize % 64 }
}

#[inline(always)]
pub(super) fn get_bucket_at<U: CodeUnit>(input: Input<U>, position: usize) -> usize {
    input.get_unit_at(position).map_or(END_BUCKET, get_bucket)
}

/// A set of buckets. It may have false positives, but no false negatives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Filter([u64; 6]);

impl Filter {
    pub const NONE: Self = Self([0; 6]);
    pub const ALL: Self = Self([!0, !0, !0, !0, !0, 1]);
    pub const END: Self = Self([0, 0, 0, 0, 0, 1]);

    pub fn from_units(units: [u16; 2]) -> Self {
        let mut filter = Self::NONE;
        for unit in units {
            filter.insert(get_bucket(unit.into()));
        }
        filter
    }

    /// Admits the first unit of each member.
    pub fn from_set(set: &CharSet) -> Self {
        let mut filter = Self::NONE;
        for &(first, last) in set.ranges() {
            for word in first / 64..=last.min(255) / 64 {
                let (low, high) = (first.saturating_sub(word * 64), (last - word * 64).min(63));
                filter.0[word as usize] |= (!0 << low) & (!0 >> (63 - high));
            }
            let wide = first.max(256)..=last;
            if last > 0xFFFF || wide.size_hint().0 >= 64 {
                filter.0[WIDE_WORD] = !0;
            } else {
                wide.for_each(|unit| filter.insert(get_bucket(unit)));
            }
        }
        filter
    }

    fn insert(&mut self, bucket: usize) {
        self.0[bucket / 64] |= 1 << (bucket % 64);
    }

    #[inline(always)]
    pub fn admits(&self, bucket: usize) -> bool {
        self.0[bucket / 64] >> (bucket % 64) & 1 != 0
    }

    pub fn admits_wide_units(self) -> bool {
        self.0[WIDE_WORD] != 0
    }

    pub fn complement(self) -> Self {
        Self(self.0.map(|word| !word)) & Self::ALL
    }

    /// In ascending order.
    pub fn buckets(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, mut word)| {
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros())?;
                word &= word - 1;
                Some(index * 64 + bit as usize)
            })
        })
    }

    /// Whether each Latin-1 unit is admitted.
    pub fn to_latin1_table(self) -> [bool; 256] {
        let mut table = [false; 256];
        for (entries, byte) in
            table.as_chunks_mut().0.iter_mut().zip(self.0.map(u64::to_le_bytes).as_flattened())
        {
            *entries = BITS_OF_BYTE[usize::from(*byte)];
        }
        table
    }
}

static BITS_OF_BYTE: [[bool; 8]; 256] = {
    let mut bits = [[false; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        bits[index / 8][index % 8] = (index / 8) >> (index % 8) & 1 != 0;
        index += 1;
    }
    bits
};

impl BitOr for Filter {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Filter {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}
