//! Case equivalence of characters under the `i` flag.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;

use super::Flags;
use super::char_set::CharSet;

/// The only characters beyond ASCII that fold into it, each paired with its ASCII letter: long s and Kelvin.
pub(super) const FOLDED_INTO_ASCII: [(u32, u32); 2] = [('s' as u32, 0x17F), ('k' as u32, 0x212A)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Case {
    Sensitive,
    /// `i` alone compares upper-case forms.
    Uppercase,
    /// `i` with `u` or `v` compares simple case foldings.
    Folded,
}

impl Case {
    pub fn from_flags(flags: Flags) -> Self {
        match (flags.contains(Flags::IGNORE_CASE), flags.is_either_unicode()) {
            (false, _) => Self::Sensitive,
            (true, false) => Self::Uppercase,
            (true, true) => Self::Folded,
        }
    }

    /// #sec-runtime-semantics-canonicalize-ch
    pub fn canonicalize(self, character: u32) -> u32 {
        match (self, char::from_u32(character)) {
            (Self::Folded, Some(c)) => CaseMapper::new().simple_fold(c).into(),
            (Self::Uppercase, Some(c)) if c.is_ascii() => c.to_ascii_uppercase().into(),
            (Self::Uppercase, Some(c)) if c.len_utf16() == 1 && !has_multiple_uppercase_characters(c) => {
                let upper = CaseMapper::new().simple_uppercase(c);
                if upper.is_ascii() { character } else { upper.into() }
            }
            _ => character,
        }
    }

    /// Adds every character that has the same canonical form as a member.
    pub fn add_case_equivalents(self, set: CharSet) -> CharSet {
        if self == Self::Sensitive {
            return set;
        }
        let mut ranges = Vec::with_capacity(set.ranges().len() * 2 + 2);
        for &(first, last) in set.ranges() {
            ranges.push((first, last));
            if last < 0x80 {
                self.add_ascii_equivalents(first, last, &mut ranges);
            } else {
                let pairs = self.get_equivalent_pairs();
                let from_first = &pairs[pairs.partition_point(|pair| pair.0 < first)..];
                let others = from_first.iter().take_while(|pair| pair.0 <= last).map(|pair| pair.1);
                ranges.extend(others.filter(|other| !(first..=last).contains(other)).map(|c| (c, c)));
            }
        }
        CharSet::new(ranges)
    }

    /// Handles an ASCII range without initialising the table of `get_equivalent_pairs`.
    fn add_ascii_equivalents(self, first: u32, last: u32, ranges: &mut Vec<(u32, u32)>) {
        const CASE_BIT: u32 = 0x20;
        for (a, z) in [('a', 'z'), ('A', 'Z')] {
            let (first, last) = (first.max(a.into()), last.min(z.into()));
            if first > last {
                continue;
            }
            ranges.push((first ^ CASE_BIT, last ^ CASE_BIT));
            for (letter, other) in FOLDED_INTO_ASCII {
                if self == Self::Folded && (first | CASE_BIT..=last | CASE_BIT).contains(&letter) {
                    ranges.push((other, other));
                }
            }
        }
    }

    /// Every ordered pair of different characters with the same canonical form, sorted.
    fn get_equivalent_pairs(self) -> &'static [(u32, u32)] {
        static UPPERCASE: LazyLock<Vec<(u32, u32)>> =
            LazyLock::new(|| Case::Uppercase.compute_equivalent_pairs());
        static FOLDED: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| Case::Folded.compute_equivalent_pairs());
        if self == Self::Folded { &FOLDED } else { &UPPERCASE }
    }

    fn compute_equivalent_pairs(self) -> Vec<(u32, u32)> {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
        let mut by_canonical_form: Vec<_> =
            cased.map(|character| (self.canonicalize(character), character)).collect();
        by_canonical_form.sort_unstable();
        let mut pairs = Vec::new();
        for equivalents in by_canonical_form.chunk_by(|a, b| a.0 == b.0) {
            for &(_, one) in equivalents {
                pairs.extend(equivalents.iter().map(|&(_, other)| (one, other)).filter(|pair| pair.1 != one));
            }
        }
        pairs.sort_unstable();
        pairs
    }
}

/// Whether the full uppercase mapping of `character` expands, as that of `ß` does.
fn has_multiple_uppercase_characters(character: char) -> bool {
    let mut buffer = [0; char::MAX_LEN_UTF8];
    let upper = CaseMapper::new()
        .uppercase_to_string(character.encode_utf8(&mut buffer), &LanguageIdentifier::UNKNOWN);
    upper.chars().nth(1).is_some()
}
