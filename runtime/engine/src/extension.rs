//! The API for crates that add built-in functions and objects, such as `unsugar-host`.
//!
//! Declare each built-in as a static [`Builtin`], list the globals in a [`HookTable`], and pass that to
//! [`HostHooks::register`]. Embedders use [`Context`](crate::Context) and its handles instead, which need
//! no `unsafe`.
//!
//! # Rooting rules
//!
//! A [`Value`], [`Object`], [`Str`], [`Key`], [`Gc`] or [`Instance`] is a raw pointer into one VM's heap. The
//! compiler does not check these rules, and breaking one is undefined behaviour:
//!
//! 1. A reference must be rooted if it is used after a call that can collect: [`Vm::poll`], or anything that
//!    can run script. Arguments are rooted, and so are the results of [`Vm`] methods unless they say
//!    otherwise. Pass a reference that was read from another cell to [`Vm::root_value`].
//! 2. A root lasts until the native function returns or the enclosing [`Vm::with_handle_scope`] ends. A
//!    reference that outlives it must be stored in a reachable cell, whose type derives [`Mark`] with
//!    [`mark_fields`] or [`mark_variants`]. [`Args`] must not outlive its call.
//! 3. A store into a [`Field`] or a [`GcRefCell`] names the cell that contains it.
//! 4. No slice of an object's elements is held across a call that can run script or modify the object.
//! 5. A reference is never passed to another VM, nor used after its VM is dropped.
//!
//! # Safety boundary
//!
//! Without [`HostHooks::register`], which is `unsafe`, another crate can name these types but cannot obtain
//! a VM or a reference into a heap. It cannot create a VM:
//!
//! ```compile_fail,E0624
//! let _ = unsugar_runtime::extension::Vm::new;
//! ```
//!
//! It cannot forge a pointer from the bits of a NaN:
//!
//! ```compile_fail,E0624
//! unsugar_runtime::extension::Value::double(f64::from_bits(0xFFFE_0000_0000_1000));
//! ```
//!
//! It cannot receive a VM by implementing a trait of the embedding API:
//!
//! ```compile_fail,E0277
//! struct Custom;
//! impl unsugar_runtime::Parameters for Custom {}
//! ```
//!
//! Even a registered built-in sees neither the raw heap nor the root stack:
//!
//! ```compile_fail,E0616
//! fn clear_roots(vm: &mut unsugar_runtime::extension::Vm) {
//!     vm.heap.root_stack.clear();
//! }
//! ```

pub use crate::builtins::array_iterator::IterationKind;
pub use crate::builtins::collection::{Collection, CollectionIterator, Map, Set};
pub use crate::builtins::date::Date;
pub use crate::builtins::error::{ErrorData, ErrorKind};
pub use crate::builtins::prelude::*;
pub use crate::builtins::proxy::Proxy;
pub use crate::builtins::regexp::RegExp;
pub use crate::builtins::weak::collections::{WeakMap, WeakSet};
pub use crate::bytecode::FunctionKind;
pub use crate::heap::assert_plain_data;
pub use crate::module::Namespace;
pub use crate::object::{
    ArrayBuffer, Closure, DataView, ElementKind, Native, NativeFn, TypedArray, flags, unwrap_primitive,
};
pub use crate::vm::promise::Promise;
pub use crate::vm::{
    Clock, HookTable, HostHooks, Job, PreviewLimits, Stream, Throw, TimerEvent, TimerInfo, TimerKind,
};

/// Re-exports the listed intrinsics and operations of each module of built-ins.
macro_rules! export_builtins {
    ($($module:ident { $($item:ident),+ })+) => {$(
        pub mod $module {
            pub use crate::builtins::$module::{$($item),+};
        }
    )+};
}

export_builtins! {
    array { sort_with_comparator }
    array_buffer { PROTOTYPE, SHARED_PROTOTYPE }
    data_view { PROTOTYPE }
    error { PROTOTYPE, format_summary, get_stack, new_error_object }
    json { CIRCULAR_MESSAGE, stringify }
    regexp { create }
    symbol { get_registered_symbol }
    typed_array { class_of, create_typed_array }
}

pub mod interruptible {
    pub use crate::interruptible::*;
}

pub mod number {
    pub use crate::builtins::number::{PARSE_FLOAT, PARSE_INT};
    pub use crate::value::number::with_decimal_string;
}
