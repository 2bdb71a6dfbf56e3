//! Literal text that every match has near its start, such as `id=` in `(^|&)id=(\d+)`.
//!
//! Searching for that text is much faster than attempting a match at each position.

use memchr::memmem::Finder;

use super::SearchError;
use super::filter::Filter;
use super::input::{CodeUnit, Input, find_pair};
use super::term::{Letter, Term, TermKind};

/// The maximum offset of the literal from the start of a match. A match is attempted at each possible offset.
const MAX_OFFSET: u32 = 32;

/// The maximum length of the prefix of the literal that is searched for.
const MAX_NEEDLE_LENGTH: usize = 32;

/// For fewer units, a substring search is slower than `find_ends`.
const MIN_SUBSTRING_SCAN_LENGTH: usize = 64;

pub(super) struct RequiredLiteral {
    offset: Offset,
    /// The first and last letters searched for, `span` units apart.
    ends: [Letter; 2],
    span: usize,
    /// For Latin-1 input, when the text starts with two or more units of one case.
    finder: Option<Finder<'static>>,
}

/// Bounds on the distance from the start of a match, in code units.
#[derive(Clone, Copy, Default)]
struct Offset {
    min: u32,
    max: u32,
}

impl RequiredLiteral {
    /// `first` admits the units that a match can start with.
    pub fn from_term(root: &Term, first: Filter) -> Option<Self> {
        let mut longest = None;
        find_longest_text(root, &mut Offset::default(), &mut longest);
        let (letters, offset) = longest?;
        let span = letters.len().min(MAX_NEEDLE_LENGTH) - 1;
        let letters = &letters[..=span];
        let exact = letters.iter().map_while(|&[one, other]| u8::try_from(one).ok().filter(|_| one == other));
        let needle: Vec<u8> = exact.collect();
        let finder = (needle.len() > 1).then(|| Finder::new(&needle).into_owned());
        // A single letter is more selective than `first` only if `first` admits wide units.
        let is_useful = span > 0 || first.admits_wide_units();
        is_useful.then_some(Self { offset, ends: [letters[0], letters[span]], span, finder })
    }

    pub fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.finder.as_ref().map_or(0, |finder| finder.needle().len())
    }

    /// The first position, from `position` on, from which the literal is at a possible offset; or the end of the input.
    #[inline(always)]
    pub fn find_earliest_start<U: CodeUnit>(
        &self,
        input: Input<U>,
        position: usize,
    ) -> Result<usize, SearchError> {
        let end = input.units.len();
        let rest = end.min(position + self.offset.min as usize)..end;
        let literal_position = match &self.finder {
            Some(finder) if !U::IS_WIDE && rest.len() >= MIN_SUBSTRING_SCAN_LENGTH => {
                input.scan_chunks(rest, MAX_NEEDLE_LENGTH, |units| finder.find(U::as_latin1(units)?))?
            }
            _ => input.scan_chunks(rest, self.span, |units| self.find_ends(units))?,
        };
        Ok(if literal_position == end {
            end
        } else {
            position.max(literal_position.saturating_sub(self.offset.max as usize))
        })
    }

    fn find_ends<U: CodeUnit>(&self, units: &[U]) -> Option<usize> {
        let [first, last] = self.ends;
        find_pair(units, units.get(self.span..)?, |a, b| a.is_any_of(first) & b.is_any_of(last))
    }
}

/// Visits the terms that are part of every match, and advances `offset` past each.
fn find_longest_text<'a>(term: &'a Term, offset: &mut Offset, longest: &mut Option<(&'a [Letter], Offset)>) {
    match &term.kind {
        _ if offset.max > MAX_OFFSET => return,
        TermKind::Sequence(terms) => {
            return terms.iter().for_each(|term| find_longest_text(term, offset, longest));
        }
        TermKind::Capture { body, .. } => return find_longest_text(body, offset, longest),
        TermKind::Text(letters) if longest.is_none_or(|(best, _)| letters.len() > best.len()) => {
            *longest = Some((letters, *offset));
        }
        _ => {}
    }
    offset.min = offset.min.saturating_add(term.min_length);
    offset.max = offset.max.saturating_add(term.compute_max_length());
}
