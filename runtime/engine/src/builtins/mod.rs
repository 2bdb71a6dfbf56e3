//! The standard library: for each built-in, a member table and its native functions.
#![deny(unsafe_code)]

pub mod array;
pub mod array_buffer;
pub mod array_iterator;
pub mod async_iterator;
pub mod atomics;
pub mod bigint;
pub mod boolean;
pub mod collection;
pub mod data_view;
pub mod date;
pub mod disposable_stack;
pub mod entries;
pub mod error;
pub mod function;
pub mod generator;
pub mod global;
pub mod iterator;
pub mod json;
pub mod math;
pub mod number;
pub mod object;
pub mod promise;
pub mod proxy;
pub mod reflect;
pub mod regexp;
pub mod string;
pub mod symbol;
pub mod table;
pub mod typed_array;
pub mod uri;
pub mod weak;

pub use table::Builtin;

/// Imports shared by the built-in modules.
pub mod prelude {
    pub use super::table::*;
    pub use crate::heap::{Field, Gc, GcRefCell, Kind, Mark, Marker, Owner};
    pub use crate::heap::{mark_fields, mark_variants};
    pub(crate) use crate::interruptible;
    pub use crate::interruptible::{CHUNK_LENGTH, Interrupted, Interruptible, chunks, for_each_chunk};
    pub use crate::object::{Attributes, BuiltinId, Descriptor, Instance, Object, ObjectData, Property};
    pub use crate::value::{Key, Name, Str, StringBuilder, Units, Unpacked, Value};
    pub use crate::vm::{Args, Completion, Vm};
}
