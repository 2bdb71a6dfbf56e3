//! Regular-expression patterns: their grammar, with Annex B, and their early errors.
//!
//! Parsing resolves names but builds no character sets, since it runs on every literal of every script.
//! Spec: #sec-patterns, #sec-regular-expressions-patterns

mod class;
mod error;
mod escape;
mod flags;
mod parser;
mod property;
#[cfg(test)]
mod tests;
mod tree;

pub use error::Error;
pub use flags::{Flags, InvalidFlags, parse_flags};
pub use parser::parse;
pub use property::{Property, StringProperty};
pub use tree::{Assertion, ClassEscape, GroupName, Node, Pattern, Set, SetOperator, UNBOUNDED};

/// How deeply groups and classes may nest.
pub const MAX_NESTING: usize = 1000;

/// The maximum pattern length in code units. It bounds the parse time, since parsing is not interruptible.
pub const MAX_LENGTH: usize = 1 << 20;

/// How many capturing groups a pattern may have.
pub const MAX_CAPTURES: u32 = 32_767;

/// Runs `walk` with enough native stack to recurse through a pattern nested `depth` deep.
pub fn with_stack_for_nesting<T>(depth: usize, walk: impl FnOnce() -> T) -> T {
    let stack_bytes = get_stack_bytes(depth);
    stacker::maybe_grow(stack_bytes, stack_bytes, walk)
}

fn get_stack_bytes(depth: usize) -> usize {
    // About twice what an unoptimised build of the compiler takes.
    const BYTES_PER_LEVEL: usize = 40 * 1024;
    (depth + 2) * BYTES_PER_LEVEL
}

/// The code point that a surrogate pair encodes, if `lead` and `trail` are one.
#[inline]
pub fn combine_surrogates(lead: u32, trail: u32) -> Option<u32> {
    ((0xD800..0xDC00).contains(&lead) && (0xDC00..0xE000).contains(&trail))
        .then(|| 0x10000 + ((lead - 0xD800) << 10) + (trail - 0xDC00))
}
