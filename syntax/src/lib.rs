//! The front end: parsing, early errors, scope analysis and source positions.
#![forbid(unsafe_code)]

mod early;
mod error;
mod goal;
mod parse;
mod pattern;
pub mod regexp;
pub mod scope;
mod source;
mod trivia;

pub use error::SyntaxError;
pub use goal::{EvalContext, Goal};
pub use parse::{
    MAX_DEPTH, MAX_NESTING, MAX_SOURCE_BYTES, Parsed, can_reserve_stack, parse, parse_until,
    with_growing_stack, with_stack_for,
};
pub use pattern::bound_names;
pub use source::{Position, Source, is_line_terminator, restore_replaced_units};
