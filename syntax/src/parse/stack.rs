//! The limits on a program's size and depth, and the native stack size that they require.
//!
//! A job runs with a `StackBudget`: a stack size, and the tree depth that is safe on it. `parse` fails
//! when a tree exceeds the budget, and [`with_growing_stack`] then repeats the job with a larger one.

use std::cell::Cell;
use std::io::ErrorKind;

use memmap2::MmapMut;
use swc_common::Span;

use crate::{Source, SyntaxError};

/// Positions are 32 bits wide, and swc gives the highest ones special meanings.
pub const MAX_SOURCE_BYTES: usize = i32::MAX as usize;
/// How many brackets of any kind may be open at once, and how many functions, classes, loops and
/// `with` statements.
pub const MAX_NESTING: usize = 3_000;
/// How many expressions, statements and patterns may enclose one another. Each link of `a + b + c`,
/// `a.b.c`, `a()()` or an `else if` chain is one level.
pub const MAX_DEPTH: usize = 120_000;

pub(crate) const TOO_DEEP: &str = "Program is nested too deeply";
const RESERVATION_FAILED: &str = "Not enough address space to parse the program";

/// The limits of the first attempt, which ordinary programs of any length stay within.
const INITIAL_DEPTH: usize = 2_000;
const INITIAL_NESTING: usize = 160;
const GROWTH_FACTOR: usize = 3;

const BASE_BYTES: usize = 128 << 10;
const BYTES_PER_LEVEL: usize = 3 << 10;
/// The stack for one bracket in addition to its level: the parser recurses through the whole grammar.
const BYTES_PER_BRACKET: usize = if cfg!(debug_assertions) { 24 << 10 } else { 6 << 10 };
/// A function, class or loop is counted as one level, but recursing through it takes this many more.
const LEVELS_PER_NESTING: usize = 8;
/// The stack that swc may need for each level of a finished subtree, to drop it or to quote it in an error.
const SPARE_BYTES_PER_LEVEL: usize = 1 << 10;
/// Added to a new stack, so that a nested request for the same size does not allocate another.
const EXTRA_STACK_BYTES: usize = 1 << 20;
/// Punctuators are counted only in texts up to this length. Longer ones are assumed to have the maximum depth.
const MAX_SCANNED_BYTES: usize = 64 << 10;

thread_local! {
    /// The innermost job that is running on this thread.
    static ACTIVE_JOB: Cell<Option<JobState>> = const { Cell::new(None) };
}

/// Runs `job` once, on enough native stack to parse, rewrite, compile, print and drop `source`'s tree.
///
/// The current stack is used if it has room. Otherwise address space is reserved for the deepest tree
/// that the text could have, or for an ordinary tree if that fails. [`with_growing_stack`] reserves less.
pub fn with_stack_for<T>(source: &Source, job: impl FnOnce() -> T) -> T {
    let mut budget = StackBudget::for_worst_case(source);
    if !can_provide_stack(budget.bytes) {
        budget = budget.reduce_to(INITIAL_DEPTH, INITIAL_NESTING);
    }
    budget.run_job(source, job).0
}

/// [`with_stack_for`] with a stack that is proportional to the actual depth of `source`'s tree.
///
/// If `parse` finds the tree too deep for the stack, it fails; the result of `job` is then discarded
/// and `job` runs again on a larger stack. So `job` must have no side effects before `parse` succeeds.
pub fn with_growing_stack<T>(source: &Source, mut job: impl FnMut() -> T) -> T {
    let worst_case = StackBudget::for_worst_case(source);
    let (mut max_depth, mut max_nesting) = (INITIAL_DEPTH, INITIAL_NESTING);
    loop {
        match worst_case.reduce_to(max_depth, max_nesting).run_job(source, &mut job) {
            (result, None) => return result,
            (_, Some(Limit::Depth)) => max_depth *= GROWTH_FACTOR,
            (_, Some(Limit::Nesting)) => max_nesting *= GROWTH_FACTOR,
        }
    }
}

/// Whether the address space has room for a new stack of `bytes`. `stacker` panics if it has none.
pub fn can_reserve_stack(bytes: usize) -> bool {
    !MmapMut::map_anon(bytes + EXTRA_STACK_BYTES).is_err_and(|error| error.kind() != ErrorKind::Unsupported)
}

/// Whether the current stack has `bytes` left, or a new one of that size can be reserved.
pub(crate) fn can_provide_stack(bytes: usize) -> bool {
    has_remaining_stack(bytes) || can_reserve_stack(bytes + EXTRA_STACK_BYTES)
}

fn has_remaining_stack(bytes: usize) -> bool {
    stacker::remaining_stack().is_some_and(|remaining| remaining >= bytes)
}

/// Runs `parse` within the limits of the active job for `source`, or as a job of its own if there is none.
pub(super) fn with_limits<T>(
    source: &Source,
    parse: impl FnOnce(StackLimits) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    match ACTIVE_JOB.get().filter(|job| job.source_id == source.get_id()).map(|job| job.limits) {
        Some(Some(limits)) => parse(limits),
        Some(None) => Err(create_reservation_error()),
        None => with_stack_for(source, || with_limits(source, parse)),
    }
}

fn create_reservation_error() -> SyntaxError {
    let message = format!("{RESERVATION_FAILED}: cannot reserve a stack for its nesting depth");
    SyntaxError::new(Span::new(Source::START, Source::START), message)
}

impl SyntaxError {
    /// Whether the stack could not be reserved, in which case the program may be valid.
    pub fn is_out_of_address_space(&self) -> bool {
        self.message.starts_with(RESERVATION_FAILED)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Depth,
    Nesting,
}

/// The limits on the tree for the active job's stack.
#[derive(Clone, Copy)]
pub(crate) struct StackLimits {
    pub max_depth: usize,
    pub max_nesting: usize,
    /// The address below which the parser must stop descending.
    pub parser_stack_limit: usize,
    /// Whether a larger budget exists.
    is_reduced: bool,
}

impl StackLimits {
    /// The error for exceeding `limit` at `span`. Requests a larger stack if the program could be valid on one.
    #[cold]
    pub fn report_exceeded_limit(self, limit: Limit, span: Span) -> SyntaxError {
        if !self.is_reduced || (matches!(limit, Limit::Nesting) && self.max_nesting == MAX_NESTING) {
            return SyntaxError::new(span, TOO_DEEP);
        }
        ACTIVE_JOB
            .set(ACTIVE_JOB.get().map(|job| JobState { exceeded: job.exceeded.or(Some(limit)), ..job }));
        // Callers see this error only from `with_stack_for`, after its first reservation has failed.
        create_reservation_error()
    }
}

#[derive(Clone, Copy)]
struct JobState {
    source_id: usize,
    /// `None` if the stack could not be reserved.
    limits: Option<StackLimits>,
    exceeded: Option<Limit>,
}

/// Restores the enclosing job's state, also when unwinding.
struct JobGuard(Option<JobState>);

impl Drop for JobGuard {
    fn drop(&mut self) {
        ACTIVE_JOB.set(self.0);
    }
}

#[derive(Clone, Copy)]
struct StackBudget {
    bytes: usize,
    /// The part of `bytes` that the parser must leave unused.
    spare_bytes: usize,
    max_depth: usize,
    max_nesting: usize,
    is_reduced: bool,
}

impl StackBudget {
    fn new(level_count: usize, bracket_count: usize) -> Self {
        Self {
            bytes: BASE_BYTES + level_count * BYTES_PER_LEVEL + bracket_count * BYTES_PER_BRACKET,
            spare_bytes: BASE_BYTES / 2 + level_count * SPARE_BYTES_PER_LEVEL,
            max_depth: MAX_DEPTH,
            max_nesting: MAX_NESTING,
            is_reduced: false,
        }
    }

    /// Suffices for any tree that `source` could have.
    fn for_worst_case(source: &Source) -> Self {
        let text = source.text().as_bytes();
        if text.len() > MAX_SCANNED_BYTES {
            return Self::new(MAX_DEPTH, MAX_NESTING);
        }
        // Every level takes a punctuator, or a keyword and the space after it.
        let level_count = text.iter().filter(|byte| !byte.is_ascii_alphanumeric()).count();
        let bracket_count = text.iter().filter(|byte| matches!(byte, b'(' | b'[' | b'{')).count();
        Self::new(level_count, bracket_count.min(MAX_NESTING))
    }

    /// The budget for trees within `max_depth` and `max_nesting`, or `self` if that is no larger.
    fn reduce_to(self, max_depth: usize, max_nesting: usize) -> Self {
        let max_nesting = max_nesting.min(MAX_NESTING);
        // A third is added as a safety margin, since a tree can reach `max_depth` exactly.
        let reduced = Self::new(max_depth + max_depth / 3 + max_nesting * LEVELS_PER_NESTING, max_nesting);
        if reduced.bytes < self.bytes {
            Self { max_depth, max_nesting, is_reduced: true, ..reduced }
        } else {
            self
        }
    }

    /// Also returns the limit that the tree exceeded, if a larger budget would raise it.
    /// If the stack can't be reserved, `job` runs on the current one, where `parse` fails at once.
    fn run_job<T>(self, source: &Source, job: impl FnOnce() -> T) -> (T, Option<Limit>) {
        let Self { bytes, spare_bytes, max_depth, max_nesting, is_reduced } = self;
        let run = |has_stack: bool| {
            let parser_stack_limit = get_stack_pointer().saturating_sub(bytes - spare_bytes);
            let limits =
                has_stack.then_some(StackLimits { max_depth, max_nesting, parser_stack_limit, is_reduced });
            let state = JobState { source_id: source.get_id(), limits, exceeded: None };
            let _guard = JobGuard(ACTIVE_JOB.replace(Some(state)));
            (job(), ACTIVE_JOB.get().and_then(|job| job.exceeded))
        };
        if can_provide_stack(bytes) {
            stacker::maybe_grow(bytes, bytes + EXTRA_STACK_BYTES, || run(true))
        } else {
            run(false)
        }
    }
}

/// An address near the top of the stack, which grows downwards on every platform that Rust supports.
#[inline(always)]
pub(super) fn get_stack_pointer() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}
