//! Terms: a pattern after its flags are applied and its classes are evaluated.

use std::ops::Range;

use unsugar_syntax::regexp::Assertion;

use super::case::Case;
use super::char_set::CharSet;
use super::filter::Filter;
use super::input::Direction;
use super::sets::LINE_TERMINATORS;

/// One code unit in either of two cases. Both are the same when case does not matter.
pub(super) type Letter = [u16; 2];

pub(super) enum TermKind {
    /// Never empty.
    Text(Vec<Letter>),
    Set(CharSet),
    Assertion(Boundary),
    Sequence(Vec<Term>),
    Alternation(Vec<Term>),
    Capture {
        group: u32,
        body: Box<Term>,
    },
    Look {
        direction: Direction,
        negated: bool,
        body: Box<Term>,
    },
    Repeat(Box<Repeat>),
    /// Refers to whichever of `groups` has matched.
    BackReference {
        groups: Box<[u32]>,
        case: Case,
    },
}

pub(super) struct Repeat {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The capturing groups inside `body`.
    pub groups: Range<u32>,
    pub body: Term,
}

#[derive(Clone, Copy)]
pub(super) enum Boundary {
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    Word { negated: bool, case: Case },
}

impl Boundary {
    pub fn new(assertion: Assertion, multiline: bool, case: Case) -> Self {
        match assertion {
            Assertion::Start if multiline => Self::LineStart,
            Assertion::Start => Self::InputStart,
            Assertion::End if multiline => Self::LineEnd,
            Assertion::End => Self::InputEnd,
            Assertion::WordBoundary => Self::Word { negated: false, case },
            Assertion::NotWordBoundary => Self::Word { negated: true, case },
        }
    }
}

/// The filters describe matching forward, and do not apply inside a lookbehind.
pub(super) struct Term {
    pub kind: TermKind,
    /// In code units.
    pub min_length: u32,
    /// The possible first units of a non-empty match.
    pub first: Filter,
    /// The units before which the term can match the empty string.
    empty_before: Filter,
}

impl Term {
    pub fn new(kind: TermKind) -> Self {
        let zero_width = |next| (0, Filter::NONE, next);
        let (min_length, first, empty_before) = match &kind {
            TermKind::Text(letters) => (letters.len() as u32, Filter::from_units(letters[0]), Filter::NONE),
            TermKind::Set(set) => (1, Filter::from_set(set), Filter::NONE),
            TermKind::Assertion(Boundary::InputEnd) => zero_width(Filter::END),
            TermKind::Assertion(Boundary::LineEnd) => {
                zero_width(Filter::END | Filter::from_set(&CharSet::new(LINE_TERMINATORS.to_vec())))
            }
            TermKind::Look { direction: Direction::Forward, negated: false, body } => {
                zero_width(body.get_entry_filter(Filter::ALL))
            }
            TermKind::Assertion(_) | TermKind::Look { .. } => zero_width(Filter::ALL),
            TermKind::Sequence(terms) => {
                terms.iter().fold(zero_width(Filter::ALL), |(length, first, empty), term| {
                    (
                        term.min_length.saturating_add(length),
                        first | (empty & term.first),
                        empty & term.empty_before,
                    )
                })
            }
            TermKind::Alternation(terms) => {
                terms.iter().fold((u32::MAX, Filter::NONE, Filter::NONE), |(length, first, empty), term| {
                    (term.min_length.min(length), first | term.first, empty | term.empty_before)
                })
            }
            TermKind::Capture { body, .. } => (body.min_length, body.first, body.empty_before),
            TermKind::Repeat(repeat) => {
                let Repeat { min, body, .. } = &**repeat;
                let empty_before = if *min == 0 { Filter::ALL } else { body.empty_before };
                (body.min_length.saturating_mul(*min), body.first, empty_before)
            }
            TermKind::BackReference { .. } => (0, Filter::ALL, Filter::ALL),
        };
        Self { kind, min_length, first, empty_before }
    }

    /// The possible next units at the start of the term, given those at its end (`follow`).
    pub fn get_entry_filter(&self, follow: Filter) -> Filter {
        self.first | (self.empty_before & follow)
    }

    /// In code units, saturating. Takes time linear in the size of the term.
    pub fn compute_max_length(&self) -> u32 {
        match &self.kind {
            TermKind::Text(_) => self.min_length,
            TermKind::Set(set) => 1 + u32::from(set.ranges().last().is_some_and(|&(_, last)| last > 0xFFFF)),
            TermKind::Assertion(_) | TermKind::Look { .. } => 0,
            TermKind::Sequence(terms) => {
                terms.iter().map(Self::compute_max_length).fold(0, u32::saturating_add)
            }
            TermKind::Alternation(terms) => terms.iter().map(Self::compute_max_length).max().unwrap_or(0),
            TermKind::Capture { body, .. } => body.compute_max_length(),
            TermKind::Repeat(repeat) => repeat.body.compute_max_length().saturating_mul(repeat.max),
            TermKind::BackReference { .. } => u32::MAX,
        }
    }

    /// The characters that the term matches, if it matches one character and does nothing else.
    pub fn to_set(&self) -> Option<CharSet> {
        match &self.kind {
            TermKind::Set(set) => Some(set.clone()),
            TermKind::Text(letters) if letters.len() == 1 => {
                Some(letters[0].iter().map(|&unit| unit.into()..=unit.into()).collect())
            }
            _ => None,
        }
    }

    /// The innermost term that every match starts with.
    pub fn get_leading_term(&self) -> &Self {
        match &self.kind {
            TermKind::Capture { body, .. } => body.get_leading_term(),
            TermKind::Sequence(terms) => terms.first().map_or(self, Self::get_leading_term),
            _ => self,
        }
    }
}
