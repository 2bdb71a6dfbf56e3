//! Regular expressions: a compiler and a backtracking matcher that are independent of the script heap.
//!
//! A parsed pattern is lowered to terms (`lower`), then to instructions (`emit`). A search skips to
//! candidate positions (`start`) and runs the instructions at each (`matcher`).
//! Spec: #sec-pattern-semantics
#![forbid(unsafe_code)]

mod backtrack;
mod budget;
mod case;
mod char_set;
mod class;
mod emit;
mod emoji;
mod error;
mod filter;
mod input;
mod lower;
mod matcher;
mod program;
mod required_literal;
mod sets;
mod start;
mod term;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::atomic::AtomicBool;

pub use unsugar_syntax::regexp::{Error as SyntaxError, Flags, GroupName, parse_flags};
use unsugar_syntax::regexp::{parse, with_stack_for_nesting};

use backtrack::BacktrackStack;
use budget::Budget;
pub use error::{CompileError, SearchError};
use input::Input;
pub use input::{CodeUnit, find_pair};
use program::Program;
use start::StartFinder;

/// The offset of a group that did not participate in the match.
pub const UNMATCHED: u32 = u32::MAX;

/// A compiled pattern. It is immutable, so any number of `RegExp` objects may share it.
pub struct Regex {
    flags: Flags,
    capture_count: usize,
    group_names: Vec<GroupName>,
    start: StartFinder,
    program: Program,
}

impl Regex {
    /// Compiles `pattern`, unless `interrupt` is set meanwhile.
    ///
    /// `reserve_bytes` receives the total working memory so far, and returns whether that is allowed.
    pub fn new(
        pattern: &[u16],
        flags: Flags,
        reserve_bytes: &mut dyn FnMut(usize) -> bool,
        interrupt: &AtomicBool,
    ) -> Result<Self, CompileError> {
        let mut pattern = parse(pattern, flags)?;
        let capture_count = pattern.group_count as usize + 1;
        let (start, program) = with_stack_for_nesting(pattern.depth, || {
            let lowered = lower::lower_pattern(&pattern, flags, Budget::new(reserve_bytes, interrupt))?;
            Ok::<_, CompileError>((
                StartFinder::new(&lowered, flags),
                emit::emit_program(&lowered, capture_count),
            ))
        })?;
        let group_names = std::mem::take(&mut pattern.group_names);
        Ok(Self { flags, capture_count, group_names, start, program })
    }

    /// Finds the first match that starts at `from` or later, or only at `from` under the `y` flag.
    ///
    /// Under `u` and `v`, a `from` inside a surrogate pair means the start of the pair.
    /// `interrupt` is only read; the caller resets it.
    pub fn search<'s, U: CodeUnit>(
        &self,
        units: &[U],
        from: usize,
        scratch: &'s mut Scratch,
        interrupt: &AtomicBool,
    ) -> Result<Option<Captures<'s>>, SearchError> {
        if units.len() >= UNMATCHED as usize {
            return Err(SearchError::InputTooLong);
        }
        let input = Input { units, unicode: self.flags.is_either_unicode(), interrupt };
        let has_match = matcher::find_match(self, input, from, scratch);
        scratch.backtrack.reset();
        Ok(has_match?.then(|| Captures(&scratch.slots[..self.capture_count * 2])))
    }

    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of captures, counting the whole match as capture 0.
    pub fn capture_count(&self) -> usize {
        self.capture_count
    }

    /// The distinct group names, in order of first appearance.
    pub fn group_names(&self) -> &[GroupName] {
        &self.group_names
    }

    /// The memory owned beyond `size_of::<Regex>()`.
    pub fn heap_bytes(&self) -> usize {
        let name_bytes = |name: &GroupName| size_of_val(name) + name.name.len() + size_of_val(&*name.groups);
        self.program.heap_bytes()
            + self.start.heap_bytes()
            + self.group_names.iter().map(name_bytes).sum::<usize>()
    }
}

/// Working memory for searches with any regex. Once it has grown, a search allocates nothing.
pub struct Scratch {
    /// Two offsets for each capture, then the registers of loops and lookarounds.
    slots: Vec<u32>,
    backtrack: BacktrackStack,
}

impl Scratch {
    pub const DEFAULT_BACKTRACK_LIMIT: usize = 256 << 20;

    /// Before the backtrack stack grows, `can_allocate` receives its new size in bytes, and returns
    /// whether that is allowed.
    pub fn new(can_allocate: fn(usize) -> bool) -> Self {
        Self { slots: Vec::new(), backtrack: BacktrackStack::new(can_allocate) }
    }

    /// Sets how many bytes the backtrack stack may grow to.
    pub fn set_backtrack_limit(&mut self, bytes: usize) {
        self.backtrack.set_limit(bytes);
    }
}

/// The offsets of a match and its groups, in code units.
#[derive(Clone, Copy, Debug)]
pub struct Captures<'s>(&'s [u32]);

impl<'s> Captures<'s> {
    /// The whole match.
    pub fn range(self) -> Range<usize> {
        self.0[0] as usize..self.0[1] as usize
    }

    /// `None` if there is no such group, or it did not participate in the match.
    pub fn get(self, group: usize) -> Option<Range<usize>> {
        let &[start, end] = self.0.as_chunks().0.get(group)?;
        (start != UNMATCHED && end != UNMATCHED).then_some(start as usize..end as usize)
    }

    /// The start and end of each capture in order, or [`UNMATCHED`] for both.
    pub fn offsets(self) -> &'s [u32] {
        self.0
    }
}
