//! Chooses the positions at which a match is attempted.

use unsugar_syntax::regexp::UNBOUNDED;

use super::char_set::CharSet;
use super::class::Class;
use super::filter::{Filter, get_bucket_at};
use super::input::{CodeUnit, Direction, Input};
use super::lower::Lowered;
use super::required_literal::RequiredLiteral;
use super::term::{Boundary, Term, TermKind};
use super::{Flags, SearchError};

pub(super) struct StartFinder {
    min_length: usize,
    first: Filter,
    /// Absent when only the first position is tried.
    scan: Option<Box<Scan>>,
}

struct Scan {
    /// The units that cannot start a match.
    skippable: Class,
    required_literal: Option<Box<RequiredLiteral>>,
    /// The class of a leading loop like `\s+`. An attempt at the start of a run covers every continuation
    /// of a later start in that run, so skipping the run after a failure avoids quadratic time.
    leading_run: Option<Box<Class>>,
}

impl StartFinder {
    pub fn new(lowered: &Lowered, flags: Flags) -> Self {
        let root = &lowered.root;
        let first = root.get_entry_filter(Filter::ALL);
        let should_scan = !flags.contains(Flags::STICKY) && !is_anchored(root);
        Self {
            min_length: root.min_length as usize,
            first,
            scan: should_scan.then(|| Box::new(Scan::new(lowered, first))),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.scan.as_deref().map_or(0, |scan| {
            let required_literal =
                scan.required_literal.as_ref().map_or(0, |required_literal| required_literal.heap_bytes());
            let run = scan.leading_run.as_ref().map_or(0, |class| size_of::<Class>() + class.heap_bytes());
            size_of::<Scan>() + required_literal + run
        })
    }

    /// The first position at or after `position` where a match can start.
    #[inline(always)]
    pub fn find_next_candidate<U: CodeUnit>(
        &self,
        input: Input<U>,
        mut position: usize,
    ) -> Result<Option<usize>, SearchError> {
        let Some(last_start) = input.units.len().checked_sub(self.min_length) else { return Ok(None) };
        while position <= last_start {
            if let Some(scan) = &self.scan {
                position = scan.find_candidate(input, position)?;
            }
            if self.first.admits(get_bucket_at(input, position)) && input.get_split_pair(position).is_none() {
                return Ok((position <= last_start).then_some(position));
            }
            if self.scan.is_none() {
                break;
            }
            position += 1;
        }
        Ok(None)
    }

    /// The position at which the search resumes after a failed attempt at `position`.
    #[inline(always)]
    pub fn get_resume_position<U: CodeUnit>(
        &self,
        input: Input<U>,
        position: usize,
    ) -> Result<Option<usize>, SearchError> {
        let Some(scan) = &self.scan else { return Ok(None) };
        let last_excluded = match &scan.leading_run {
            Some(class) => class.skip_members(input, position)?,
            None => position,
        };
        Ok(input.read_character(last_excluded, Direction::Forward).map(|(_, next_position)| next_position))
    }
}

impl Scan {
    fn new(lowered: &Lowered, first: Filter) -> Self {
        let leading_run = match &lowered.root.get_leading_term().kind {
            TermKind::Repeat(repeat) if repeat.max == UNBOUNDED && !lowered.has_back_references => {
                repeat.body.to_set()
            }
            _ => None,
        };
        Self {
            skippable: Class::from_difference(&CharSet::default().complement(), first),
            required_literal: RequiredLiteral::from_term(&lowered.root, first).map(Box::new),
            leading_run: leading_run.map(|set| Box::new(Class::new(&set))),
        }
    }

    #[inline(always)]
    fn find_candidate<U: CodeUnit>(&self, input: Input<U>, position: usize) -> Result<usize, SearchError> {
        match &self.required_literal {
            Some(required_literal) => required_literal.find_earliest_start(input, position),
            // The class has either all wide units or none, so surrogate pairs need no decoding.
            None => self.skippable.skip_members(Input { unicode: false, ..input }, position),
        }
    }
}

fn is_anchored(term: &Term) -> bool {
    match &term.get_leading_term().kind {
        TermKind::Assertion(Boundary::InputStart) => true,
        TermKind::Alternation(terms) => terms.iter().all(is_anchored),
        _ => false,
    }
}
