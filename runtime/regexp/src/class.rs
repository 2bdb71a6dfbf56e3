//! Character sets in the form that the matcher tests and scans with.

use super::SearchError;
use super::char_set::{CharSet, LAST_CODE_POINT};
use super::filter::Filter;
use super::input::{CodeUnit, Direction, Input, find_any};

/// For fewer units, a scalar loop is faster than a vectorised search.
const MIN_VECTOR_SCAN_LENGTH: usize = 16;

pub(super) struct Class {
    latin1: [bool; 256],
    /// The Latin-1 units that are not members, when there are at most three.
    non_members: Option<NonMembers>,
    wide: WideMembers,
}

#[derive(Clone, Copy)]
enum NonMembers {
    Zero,
    One(u8),
    Few([u8; 3]),
}

/// The members beyond Latin-1.
enum WideMembers {
    None,
    All,
    Some(CharSet),
}

impl Class {
    pub fn new(set: &CharSet) -> Self {
        Self::from_difference(set, Filter::NONE)
    }

    /// Members of `set` that `filter` does not admit: exact for Latin-1, and a subset for wider characters.
    pub fn from_difference(set: &CharSet, filter: Filter) -> Self {
        let wide = match set.ranges().last() {
            _ if filter.admits_wide_units() => WideMembers::None,
            None | Some((_, ..256)) => WideMembers::None,
            Some((..=256, LAST_CODE_POINT)) => WideMembers::All,
            Some(_) => WideMembers::Some(set.with_minimum(256)),
        };
        let members = Filter::from_set(set) & filter.complement();
        let mut others = members.complement().buckets().map_while(|bucket| u8::try_from(bucket).ok());
        let non_members = match [others.next(), others.next(), others.next(), others.next()] {
            [None, ..] => Some(NonMembers::Zero),
            [Some(only), None, ..] => Some(NonMembers::One(only)),
            [Some(a), Some(b), c, None] => Some(NonMembers::Few([a, b, c.unwrap_or(b)])),
            _ => None,
        };
        Self { latin1: members.to_latin1_table(), non_members, wide }
    }

    pub fn heap_bytes(&self) -> usize {
        if let WideMembers::Some(set) = &self.wide { size_of_val(set.ranges()) } else { 0 }
    }

    #[inline(always)]
    fn contains(&self, character: u32) -> bool {
        match self.latin1.get(character as usize) {
            Some(&is_member) => is_member,
            None => match &self.wide {
                WideMembers::None => false,
                WideMembers::All => true,
                WideMembers::Some(set) => set.contains(character),
            },
        }
    }

    /// The position after the next character, if that is a member.
    #[inline(always)]
    pub fn match_character<U: CodeUnit>(
        &self,
        input: Input<U>,
        position: usize,
        direction: Direction,
    ) -> Option<usize> {
        let (character, next_position) = input.read_character(position, direction)?;
        self.contains(character).then_some(next_position)
    }

    /// Matches up to `max` members at `start`. Returns the positions after `min` members and after the
    /// last one, or `None` if fewer than `min` match.
    #[inline(always)]
    pub fn match_run<U: CodeUnit>(
        &self,
        input: Input<U>,
        start: usize,
        min: u32,
        max: u32,
    ) -> Result<Option<(usize, usize)>, SearchError> {
        if U::IS_WIDE && input.unicode && !matches!(self.wide, WideMembers::None) {
            return self.match_code_point_run(input, start, min, max);
        }
        let limit = input.units.len().min(start.saturating_add(max as usize));
        let end = input.scan_chunks(
            start..limit,
            0,
            #[inline(always)]
            |units| self.find_non_member(units),
        )?;
        Ok((end - start >= min as usize).then(|| (start + min as usize, end)))
    }

    /// The end of the run of members at `start`.
    #[inline(always)]
    pub fn skip_members<U: CodeUnit>(&self, input: Input<U>, start: usize) -> Result<usize, SearchError> {
        Ok(self.match_run(input, start, 0, u32::MAX)?.map_or(start, |(_, end)| end))
    }

    fn match_code_point_run<U: CodeUnit>(
        &self,
        input: Input<U>,
        start: usize,
        min: u32,
        max: u32,
    ) -> Result<Option<(usize, usize)>, SearchError> {
        let (mut after_min, mut end, mut count) = (start, start, 0);
        while count < max
            && let Some(next_position) = self.match_character(input, end, Direction::Forward)
        {
            input.poll_interrupt()?;
            end = next_position;
            count += 1;
            if count == min {
                after_min = end;
            }
        }
        Ok((count >= min).then_some((after_min, end)))
    }

    /// The index of the first unit that is not a member.
    #[inline(always)]
    fn find_non_member<U: CodeUnit>(&self, units: &[U]) -> Option<usize> {
        match self.non_members {
            Some(non_members)
                if units.len() >= MIN_VECTOR_SCAN_LENGTH
                    && (!U::IS_WIDE || matches!(self.wide, WideMembers::All)) =>
            {
                non_members.find(units)
            }
            _ => units.iter().position(|unit| !self.contains(unit.to_u32())),
        }
    }
}

impl NonMembers {
    fn find<U: CodeUnit>(self, units: &[U]) -> Option<usize> {
        match (self, U::as_latin1(units)) {
            (Self::Zero, _) => None,
            (Self::One(unit), Some(bytes)) => memchr::memchr(unit, bytes),
            (Self::One(unit), None) => find_any(units, [unit.into()]),
            (Self::Few([a, b, c]), Some(bytes)) => memchr::memchr3(a, b, c, bytes),
            (Self::Few(non_members), None) => find_any(units, non_members.map(u16::from)),
        }
    }
}
