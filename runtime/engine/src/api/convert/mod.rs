//! Conversions between script values and Rust values, through serde.

mod accounting;
mod export;
mod import;

pub(super) use accounting::ConversionAccounting;

/// The maximum nesting depth. It rejects cycles, and bounds the recursion of the Rust value's destructor.
const MAX_DEPTH: usize = 500;

fn create_depth_error() -> super::Error {
    super::Error::new_conversion(format!(
        "the value is circular, or nested more than {MAX_DEPTH} levels deep"
    ))
}
