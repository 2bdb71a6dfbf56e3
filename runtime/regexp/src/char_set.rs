//! Sets of characters, as sorted ranges.

use std::ops::RangeInclusive;

pub(super) const LAST_CODE_POINT: u32 = char::MAX as u32;

/// Inclusive ranges, ascending, that are neither adjacent nor overlapping.
#[derive(Clone, Default)]
pub(super) struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    /// The ranges may overlap and come in any order.
    pub fn new(mut ranges: Vec<(u32, u32)>) -> Self {
        // The stable sort merges runs, and the input is usually a concatenation of a few sorted lists.
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let should_merge = next.0 <= kept.1 + 1;
            if should_merge {
                kept.1 = kept.1.max(next.1);
            }
            should_merge
        });
        Self(ranges)
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn members(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|&(first, last)| first..=last)
    }

    pub fn contains(&self, character: u32) -> bool {
        let index = self.0.partition_point(|&(_, last)| last < character);
        self.0.get(index).is_some_and(|&(first, _)| first <= character)
    }

    /// The members that are at least `minimum`.
    pub fn with_minimum(&self, minimum: u32) -> Self {
        let kept = self.0.iter().filter(|&&(_, last)| last >= minimum);
        Self(kept.map(|&(first, last)| (first.max(minimum), last)).collect())
    }

    pub fn complement(&self) -> Self {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if next < first {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= LAST_CODE_POINT {
            gaps.push((next, LAST_CODE_POINT));
        }
        Self(gaps)
    }

    pub fn without(&self, other: &Self) -> Self {
        Self::new([self.complement().ranges(), other.ranges()].concat()).complement()
    }
}

impl FromIterator<RangeInclusive<u32>> for CharSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> Self {
        Self::new(ranges.into_iter().map(RangeInclusive::into_inner).collect())
    }
}
