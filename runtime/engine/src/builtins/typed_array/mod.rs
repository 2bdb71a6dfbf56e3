//! `%TypedArray%` and its twelve subclasses. #sec-typedarray-objects

mod bytes;
mod construct;
mod encoding;
mod methods;

use std::ops::Range;

pub use construct::create_typed_array;

use super::array::{self, ArrayLikeReceiver, Direction, build_shared_members};
use super::array_buffer::throw_detached_error;
use super::prelude::*;
use crate::object::{ElementKind, NativeFn, TypedArray};

type View = Instance<TypedArray>;

static TYPED_ARRAY: Builtin =
    Builtin::constructor("TypedArray", 0, construct::construct_abstract, Some(&PROTOTYPE)).members(&[
        method("of", 0, construct::of),
        method("from", 1, construct::from),
        species(),
    ]);

static PROTOTYPE: Builtin = Builtin::prototype(&TYPED_ARRAY).and(&build_shared_members::<View>()).members(&[
    getter("get buffer", |vm, this, _| Ok(require_view(vm, this)?.buffer.into())),
    getter("get byteLength", |vm, this, _| {
        get_view_dimension(vm, this, |view, length| length * view.kind.size())
    }),
    getter("get byteOffset", |vm, this, _| get_view_dimension(vm, this, |view, _| view.byte_offset)),
    getter("get length", |vm, this, _| get_view_dimension(vm, this, |_, length| length))
        .builtin_id(BuiltinId::TypedArrayLength),
    method("copyWithin", 2, methods::copy_within),
    method("fill", 1, methods::fill),
    method("filter", 1, methods::filter),
    method("map", 1, methods::map),
    method("reverse", 0, methods::reverse),
    method("set", 1, methods::set),
    method("slice", 2, methods::slice),
    method("sort", 1, methods::sort),
    method("subarray", 2, methods::subarray),
    method("toReversed", 0, methods::to_reversed),
    method("toSorted", 1, methods::to_sorted),
    link("toString", &array::TO_STRING),
    link("values", &VALUES),
    method("with", 2, methods::with),
    link("[Symbol.iterator]", &VALUES),
    getter("get [Symbol.toStringTag]", to_string_tag),
]);

static VALUES: Builtin = Builtin::function("values", 0, array::values::<View>);

/// The `%TypedArray%` subclass for one [`ElementKind`].
pub struct Class {
    pub name: &'static str,
    pub constructor: Builtin,
    pub prototype: Builtin,
}

macro_rules! classes {
    ($($class:ident $kind:ident $(($statics:path, $methods:path))?),+) => {
        $(pub static $class: Class = {
            const NAME: &str = concat!(stringify!($kind), "Array");
            const MEMBERS: &[Member] = &[constant("BYTES_PER_ELEMENT", ElementKind::$kind.size() as f64)];
            let construct: NativeFn = |vm, new_target, args| construct::construct(vm, new_target, args, ElementKind::$kind);
            Class {
                name: NAME,
                constructor: Builtin::constructor(NAME, 3, construct, Some(&$class.prototype))
                    .inherits(&TYPED_ARRAY).members(MEMBERS)$(.and($statics))?,
                prototype: Builtin::prototype(&$class.constructor).inherits(&PROTOTYPE).members(MEMBERS)$(.and($methods))?,
            }
        };)+

        pub fn class_of(kind: ElementKind) -> &'static Class {
            match kind { $(ElementKind::$kind => &$class),+ }
        }
    };
}

classes! {
    INT8 Int8, UINT8 Uint8 (encoding::CONSTRUCTOR_MEMBERS, encoding::PROTOTYPE_MEMBERS),
    UINT8_CLAMPED Uint8Clamped, INT16 Int16, UINT16 Uint16, INT32 Int32, UINT32 Uint32,
    BIG_INT64 BigInt64, BIG_UINT64 BigUint64, FLOAT16 Float16, FLOAT32 Float32, FLOAT64 Float64
}

#[inline]
fn require_view(vm: &mut Vm, value: Value) -> Completion<View> {
    value.data().ok_or_else(|| vm.throw_type_error_about(value, |it| format!("{it} is not a typed array")))
}

/// Implements `byteLength`, `byteOffset` and `length`: returns `read(view, length)`, or 0 if out of bounds.
#[inline]
fn get_view_dimension(vm: &mut Vm, this: Value, read: impl Fn(View, usize) -> usize) -> Completion<Value> {
    let view = require_view(vm, this)?;
    Ok(view.length().map_or(0, |length| read(view, length)).into())
}

/// #sec-get-%typedarray%.prototype-%symbol.tostringtag%
fn to_string_tag(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    Ok(this.data::<TypedArray>().map_or(Value::UNDEFINED, |it| vm.new_string(class_of(it.kind).name).into()))
}

impl ArrayLikeReceiver for View {
    /// #sec-validatetypedarray
    #[inline]
    fn require_receiver(vm: &mut Vm, this: Value) -> Completion<Self> {
        let view = require_view(vm, this)?;
        view.get_length(vm).map(|_| view)
    }

    /// Throws if the view is out of bounds.
    #[inline]
    fn get_length(self, vm: &mut Vm) -> Completion<u64> {
        self.length().map(|length| length as u64).ok_or_else(|| match self.buffer.is_detached() {
            true => throw_detached_error(vm),
            false => vm.throw_type_error("The typed array is outside the bounds of its buffer"),
        })
    }

    #[inline]
    fn get_item(self, vm: &mut Vm, index: u64) -> Completion<Value> {
        self.get_item_if_present(vm, index).map(Option::unwrap_or_default)
    }

    #[inline]
    fn get_item_if_present(self, vm: &mut Vm, index: u64) -> Completion<Option<Value>> {
        Ok(self.try_get_element_fast(index as u32).or_else(|| self.get(vm, index as usize)))
    }

    /// An out-of-bounds `index` is still visited, with the value `undefined`.
    #[inline]
    fn get_item_to_visit(self, vm: &mut Vm, index: u64) -> Completion<Option<Value>> {
        self.get_item(vm, index).map(Some)
    }

    fn try_search_fast(
        self,
        vm: &mut Vm,
        needle: Value,
        range: Range<u64>,
        direction: Direction,
    ) -> Result<Option<Option<u64>>, Interrupted> {
        let is_same_type =
            if self.kind.is_bigint() { needle.as_bigint().is_some() } else { needle.is_number() };
        if !is_same_type {
            return Ok(Some(None));
        }
        // 0 and -0 are equal but have different bit patterns.
        if self.kind.is_float() && needle.as_number() == Some(0.0) {
            return Ok(None);
        }
        let pattern = &mut [0; 8][..self.kind.size()];
        self.kind.write(pattern, needle);
        let stored = self.kind.read(vm, pattern);
        if !vm.strict_equals(stored, needle)? {
            return Ok(Some(None));
        }
        bytes::find_element(&self.borrow_element_bytes(range.clone()), pattern, range.start, direction)
            .map(Some)
    }
}
