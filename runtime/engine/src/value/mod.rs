//! Values: eight bytes, NaN-boxed.
//!
//! | Bits                           | Meaning                                  |
//! |--------------------------------|------------------------------------------|
//! | `FFFE 0000 iiii iiii`          | a 32-bit integer                         |
//! | `0002 …` to `FFFA …`           | a double, plus 2^49                      |
//! | `0000 pppp pppp pppT`          | a cell; the tag `T` is 0 for an object   |
//! | `0000 0000 0000 00xx`, bit 1   | undefined, null, booleans, sentinels     |

pub mod bigint;
mod bigint_chunked;
mod builder;
mod convert;
mod key;
pub mod number;
mod operators;
mod rope_slice;
mod string;
mod units;

use std::marker::PhantomData;
use std::ptr::NonNull;

pub use bigint::BigInt;
pub use builder::StringBuilder;
pub use convert::Hint;
pub use key::{Atoms, IntoKey, Key, Name, Symbol, SymbolKind};
pub use operators::Arithmetic;
pub use string::{MAX_STRING_LENGTH, Rope, Str};
pub(crate) use units::with_units;
pub use units::{Units, is_white_space};

use crate::bytecode::ImmediateConstant;
use crate::heap::{Gc, Header, Kind, Mark};
use crate::object::Object;
use crate::vm::Env;

/// `==` compares bits, which is right for objects, symbols and the constants, but not for numbers,
/// strings or BigInts: see [`crate::vm::Vm::strict_equals`].
///
/// It is not `Send`, since it may point into a heap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64, PhantomData<*const Header>);

const INT_TAG: u64 = 0xFFFE << 48;
const DOUBLE_OFFSET: u64 = 1 << 49;
const NON_CELL_MASK: u64 = INT_TAG | 2;
const TAG_MASK: u64 = 0xF;
const OBJECT: u64 = 0;
const STRING: u64 = 1;
const SYMBOL: u64 = 4;
const BIGINT: u64 = 5;
const INTERNAL: u64 = 8;

/// A decoded value, for `match`.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Rope),
    Symbol(Gc<Symbol>),
    BigInt(Gc<BigInt>),
    Object(Object),
}

impl Value {
    pub const NULL: Self = Self::from_bits(0x2);
    pub const UNDEFINED: Self = Self::from_bits(0xA);
    pub const FALSE: Self = Self::from_bits(0x6);
    pub const TRUE: Self = Self::from_bits(0xE);
    pub const NAN: Self = Self::double(f64::NAN);
    /// A missing element or an uninitialised binding. Script never observes it.
    pub const HOLE: Self = Self::from_bits(0x12);
    /// Returned instead of a result: a call frame was pushed, and will produce the result.
    pub const FRAME_PUSHED: Self = Self::from_bits(0x22);

    #[inline(always)]
    const fn from_bits(bits: u64) -> Self {
        Self(bits, PhantomData)
    }

    #[inline(always)]
    pub const fn int(value: i32) -> Self {
        Self::from_bits(INT_TAG | value as u32 as u64)
    }

    /// For the results of arithmetic. `Value::from` is for any `f64`, and prefers an integer.
    #[inline(always)]
    pub(crate) const fn double(value: f64) -> Self {
        Self::from_bits(value.to_bits().wrapping_add(DOUBLE_OFFSET))
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        (self.0 >= INT_TAG).then_some(self.0 as i32)
    }

    #[inline(always)]
    pub fn as_ints(self, other: Self) -> Option<(i32, i32)> {
        (self.0 & other.0 >= INT_TAG).then_some((self.0 as i32, other.0 as i32))
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.0 & INT_TAG != 0
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        match self.as_int() {
            Some(int) => Some(f64::from(int)),
            None => self.is_number().then(|| f64::from_bits(self.0.wrapping_add(INT_TAG))),
        }
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.0 & !8 == Self::FALSE.0).then_some(self == Self::TRUE)
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Self::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.0 & !8 == Self::NULL.0
    }

    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Self::HOLE
    }

    /// `None` for `undefined`. For optional arguments.
    #[inline]
    pub fn defined(self) -> Option<Self> {
        (!self.is_undefined()).then_some(self)
    }

    #[inline(always)]
    pub fn unless_hole(self) -> Option<Self> {
        (!self.is_hole()).then_some(self)
    }

    #[inline(always)]
    fn from_tagged_cell(cell: NonNull<Header>, tag: u64) -> Self {
        Self::from_bits(cell.as_ptr().expose_provenance() as u64 + tag)
    }

    #[inline(always)]
    fn address_to_cell(address: u64) -> NonNull<Header> {
        // SAFETY: `from_tagged_cell` encodes only non-null pointers. The hint removes a null check from each `Option`.
        unsafe {
            std::hint::assert_unchecked(address != 0);
            NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address as usize))
        }
    }

    #[inline(always)]
    fn as_cell_with_tag(self, tag: u64) -> Option<NonNull<Header>> {
        let address = self.0.wrapping_sub(tag);
        (address & (INT_TAG | TAG_MASK) == 0).then(|| Self::address_to_cell(address))
    }

    #[inline(always)]
    pub fn as_cell(self) -> Option<NonNull<Header>> {
        (self.0 & NON_CELL_MASK == 0).then(|| Self::address_to_cell(self.0 & !TAG_MASK))
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        // SAFETY: the `From` impls set this tag only for cells of this type.
        self.as_cell_with_tag(OBJECT).map(|cell| unsafe { Object::from_cell(cell) })
    }

    /// [`crate::vm::Vm::flatten`] gives access to the code units.
    #[inline(always)]
    pub fn as_string(self) -> Option<Rope> {
        // SAFETY: the `From` impls set this tag only for cells of this type.
        self.as_cell_with_tag(STRING).map(|cell| unsafe { Rope::from_cell(cell) })
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        // SAFETY: the `From` impls set this tag only for cells of this type.
        self.as_cell_with_tag(SYMBOL).map(|cell| unsafe { Gc::from_cell(cell) })
    }

    #[inline(always)]
    pub fn as_bigint(self) -> Option<Gc<BigInt>> {
        // SAFETY: the `From` impls set this tag only for cells of this type.
        self.as_cell_with_tag(BIGINT).map(|cell| unsafe { Gc::from_cell(cell) })
    }

    /// Rust data that was stored as a value with `Value::from`. Script must never observe such a value.
    #[inline]
    pub fn as_gc<T: Mark>(self) -> Option<Gc<T>> {
        // SAFETY: values in use refer to live cells.
        self.as_cell_with_tag(INTERNAL).and_then(|cell| unsafe { Gc::downcast(cell) })
    }

    pub fn as_env(self) -> Option<Env> {
        // SAFETY: values in use refer to live cells, and the kind is checked.
        self.as_cell_with_tag(INTERNAL)
            .and_then(|cell| unsafe { (cell.as_ref().kind == Kind::Env).then(|| Env::from_cell(cell)) })
    }

    /// # Safety
    /// `self` was created from an `Object`.
    #[inline(always)]
    pub unsafe fn as_object_unchecked(self) -> Object {
        // SAFETY: the caller guarantees that `self` has the tag `OBJECT`, which is 0.
        unsafe { Object::from_cell(Self::address_to_cell(self.0)) }
    }

    /// # Safety
    /// `self` was created from an `Env`.
    #[inline(always)]
    pub unsafe fn as_env_unchecked(self) -> Env {
        // SAFETY: the caller guarantees that `self` is an environment's address plus `INTERNAL`.
        unsafe { Env::from_cell(Self::address_to_cell(self.0 - INTERNAL)) }
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_cell_with_tag(OBJECT).is_some()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_cell_with_tag(STRING).is_some()
    }

    #[inline]
    pub fn as_callable(self) -> Option<Object> {
        self.as_object().filter(|object| object.is_callable())
    }

    /// Whether equality with any other value is determined by the bits alone.
    #[inline(always)]
    pub fn has_identity(self) -> bool {
        self.0 & (INT_TAG | 1) == 0
    }

    #[inline]
    pub fn unpack(self) -> Unpacked {
        None.or_else(|| self.as_number().map(Unpacked::Number))
            .or_else(|| self.as_object().map(Unpacked::Object))
            .or_else(|| self.as_string().map(Unpacked::String))
            .or_else(|| self.as_bool().map(Unpacked::Boolean))
            .or_else(|| self.as_symbol().map(Unpacked::Symbol))
            .or_else(|| self.as_bigint().map(Unpacked::BigInt))
            .unwrap_or(if self.is_null() { Unpacked::Null } else { Unpacked::Undefined })
    }

    /// #sec-toboolean
    #[inline(always)]
    pub fn to_boolean(self) -> bool {
        if self == Self::TRUE || self.is_object() {
            true
        } else if self.0 <= Self::UNDEFINED.0 {
            false
        } else if let Some(int) = self.as_int() {
            int != 0
        } else {
            self.to_boolean_slow()
        }
    }

    #[inline(never)]
    fn to_boolean_slow(self) -> bool {
        match self.unpack() {
            Unpacked::Number(number) => number.abs() > 0.0,
            Unpacked::String(string) => !string.is_empty(),
            Unpacked::BigInt(bigint) => !bigint.is_zero(),
            _ => true,
        }
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::UNDEFINED
    }
}

impl From<f64> for Value {
    /// Any NaN becomes the canonical one: other payloads could decode as a pointer.
    #[inline(always)]
    fn from(number: f64) -> Self {
        match number::to_exact_int(number) {
            Some(int) => Self::int(int),
            None if number.is_nan() => Self::NAN,
            None => Self::double(number),
        }
    }
}

const _: () = {
    assert!(ImmediateConstant::Undefined as u64 == Value::UNDEFINED.bits());
    assert!(ImmediateConstant::Null as u64 == Value::NULL.bits());
    assert!(ImmediateConstant::True as u64 == Value::TRUE.bits());
    assert!(ImmediateConstant::False as u64 == Value::FALSE.bits());
    assert!(ImmediateConstant::Hole as u64 == Value::HOLE.bits());
};

impl From<ImmediateConstant> for Value {
    #[inline(always)]
    fn from(immediate: ImmediateConstant) -> Self {
        Self::from_bits(immediate as u64)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self::from_bits(Self::FALSE.0 | u64::from(value) << 3)
    }
}

macro_rules! from_integers {
    ($($type:ty),+) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(value: $type) -> Self {
                i32::try_from(i128::from(value)).map_or_else(|_| Self::double(value as f64), Self::int)
            }
        }
    )+};
}
from_integers!(i8, u8, i16, u16, i32, u32, i64, u64);

impl From<usize> for Value {
    #[inline(always)]
    fn from(value: usize) -> Self {
        Self::from(value as u64)
    }
}

impl From<Object> for Value {
    #[inline(always)]
    fn from(object: Object) -> Self {
        Self::from_tagged_cell(object.cell(), OBJECT)
    }
}

impl From<Option<Object>> for Value {
    /// `None` is `null`, as for a prototype.
    fn from(object: Option<Object>) -> Self {
        object.map_or(Self::NULL, Self::from)
    }
}

impl From<Rope> for Value {
    #[inline(always)]
    fn from(string: Rope) -> Self {
        Self::from_tagged_cell(string.cell(), STRING)
    }
}

impl From<Str> for Value {
    #[inline(always)]
    fn from(string: Str) -> Self {
        Rope::from(string).into()
    }
}

impl From<Env> for Value {
    #[inline(always)]
    fn from(env: Env) -> Self {
        Self::from_tagged_cell(env.cell(), INTERNAL)
    }
}

impl<T: Mark> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(gc_box: Gc<T>) -> Self {
        use std::any::TypeId;
        let tag = match TypeId::of::<T>() {
            id if id == TypeId::of::<Symbol>() => SYMBOL,
            id if id == TypeId::of::<BigInt>() => BIGINT,
            _ => INTERNAL,
        };
        Self::from_tagged_cell(gc_box.cell(), tag)
    }
}
