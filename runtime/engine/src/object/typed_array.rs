//! Typed arrays: how their elements are stored, and their exotic keys. #sec-typedarray-exotic-objects

use std::cell::RefMut;
use std::ops::Range;

use super::{ArrayBuffer, Attributes, Descriptor, Exotic, Instance, Object, ObjectData, Property};
use crate::heap::{Kind, Mark, Marker};
use crate::value::{Key, Value, number};
use crate::vm::{Completion, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementKind {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float32,
    Float64,
    Float16,
    BigInt64,
    BigUint64,
}

impl ElementKind {
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Uint8Clamped => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Float64 | Self::BigInt64 | Self::BigUint64 => 8,
        }
    }

    pub fn is_bigint(self) -> bool {
        matches!(self, Self::BigInt64 | Self::BigUint64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }

    pub fn is_signed(self) -> bool {
        self.is_float() || matches!(self, Self::Int8 | Self::Int16 | Self::Int32 | Self::BigInt64)
    }

    /// ToNumber or ToBigInt, which can run script. `write` takes the result.
    #[inline]
    pub fn convert(self, vm: &mut Vm, value: Value) -> Completion<Value> {
        match self.is_bigint() {
            true => Ok(vm.to_bigint(value)?.into()),
            false if value.is_number() => Ok(value),
            false => Ok(vm.to_number(value)?.into()),
        }
    }

    /// The element at the start of `bytes`, in native byte order. #sec-rawbytestonumeric
    #[inline]
    pub fn read(self, vm: &mut Vm, bytes: &[u8]) -> Value {
        let bytes = &bytes[..self.size()];
        match self {
            Self::BigInt64 => vm.new_bigint(bytemuck::pod_read_unaligned::<i64>(bytes)).into(),
            Self::BigUint64 => vm.new_bigint(bytemuck::pod_read_unaligned::<u64>(bytes)).into(),
            // SAFETY: `bytes` was sliced to `self.size()` bytes, so element 0 is in bounds.
            _ => unsafe { self.read_number(bytes.as_ptr(), 0) }.unwrap_or_default(),
        }
    }

    /// Stores a value from `convert` at the start of `bytes`. #sec-numerictorawbytes
    #[inline]
    pub fn write(self, bytes: &mut [u8], value: Value) {
        let bytes = &mut bytes[..self.size()];
        match value.as_bigint() {
            Some(bigint) => bytes.copy_from_slice(&bigint.to_wrapped_u64().to_ne_bytes()),
            // SAFETY: `bytes` was sliced to `self.size()` bytes, so element 0 is in bounds.
            None => _ = unsafe { self.write_number(bytes.as_mut_ptr(), 0, value) },
        }
    }

    /// `None` for the BigInt kinds.
    ///
    /// # Safety
    /// `start` points to more than `index` elements of this kind.
    #[inline(always)]
    unsafe fn read_number(self, start: *const u8, index: usize) -> Option<Value> {
        macro_rules! read {
            ($type:ty) => {
                // SAFETY: the caller guarantees that element `index` from `start` is in bounds.
                unsafe { start.cast::<$type>().add(index).read_unaligned() }
            };
        }
        // Canonicalizes NaN: another payload could be decoded as a NaN-boxed pointer.
        let float = |number: f64| if number.is_nan() { Value::NAN } else { Value::double(number) };
        Some(match self {
            Self::Int8 => read!(i8).into(),
            Self::Uint8 | Self::Uint8Clamped => read!(u8).into(),
            Self::Int16 => read!(i16).into(),
            Self::Uint16 => read!(u16).into(),
            Self::Int32 => read!(i32).into(),
            Self::Uint32 => read!(u32).into(),
            Self::Float32 => float(read!(f32).into()),
            Self::Float64 => float(read!(f64)),
            Self::Float16 => float(number::from_float16(read!(u16))),
            Self::BigInt64 | Self::BigUint64 => return None,
        })
    }

    /// `None` if the kind is a BigInt kind or `value` is not a number.
    ///
    /// # Safety
    /// `start` points to more than `index` elements of this kind.
    #[inline(always)]
    unsafe fn write_number(self, start: *mut u8, index: usize, value: Value) -> Option<()> {
        macro_rules! write {
            ($type:ty, $element:expr) => {{
                let element = $element as $type;
                // SAFETY: the caller guarantees that element `index` from `start` is in bounds.
                unsafe { start.cast::<$type>().add(index).write_unaligned(element) }
            }};
        }
        let int = || value.as_int().or_else(|| value.as_number().map(number::to_int32));
        match self {
            Self::Int8 | Self::Uint8 => write!(u8, int()?),
            Self::Int16 | Self::Uint16 => write!(u16, int()?),
            Self::Int32 | Self::Uint32 => write!(i32, int()?),
            Self::Uint8Clamped => match value.as_int() {
                Some(int) => write!(u8, int.clamp(0, 255)),
                None => write!(u8, value.as_number()?.round_ties_even()),
            },
            Self::Float32 => write!(f32, value.as_number()?),
            Self::Float64 => write!(f64, value.as_number()?),
            Self::Float16 => write!(u16, number::to_float16(value.as_number()?)),
            Self::BigInt64 | Self::BigUint64 => return None,
        }
        Some(())
    }
}

pub struct TypedArray {
    pub buffer: Instance<ArrayBuffer>,
    pub kind: ElementKind,
    pub byte_offset: usize,
    /// `None` if the length follows that of a resizable buffer.
    pub fixed_length: Option<usize>,
    /// The number of elements valid at `start` until the buffer is detached; 0 for a resizable buffer.
    stable_length: u32,
    start: *mut u8,
}

// SAFETY: `start` points into the bytes of `buffer`, and the other ignored fields are plain data.
unsafe impl Mark for TypedArray {
    fn mark(&self, marker: &mut Marker) {
        let Self { buffer, kind: _, byte_offset: _, fixed_length: _, stable_length: _, start: _ } = self;
        buffer.mark(marker);
    }
}

impl ObjectData for TypedArray {
    const KIND: Kind = Kind::TypedArray;
    const EXOTIC: Option<&'static dyn Exotic> = Some(&TypedArrayExotic);
}

impl TypedArray {
    /// The view must lie within the buffer.
    pub fn new(
        buffer: Instance<ArrayBuffer>,
        kind: ElementKind,
        byte_offset: usize,
        fixed_length: Option<usize>,
    ) -> Self {
        let stable_length = fixed_length.filter(|_| buffer.max_byte_length.is_none()).unwrap_or(0);
        let start = buffer.bytes()[byte_offset..][..stable_length * kind.size()].as_mut_ptr();
        Self { buffer, kind, byte_offset, fixed_length, stable_length: stable_length as u32, start }
    }

    /// `None` if the buffer is detached or the view is out of bounds. #sec-typedarraylength
    #[inline]
    pub fn length(&self) -> Option<usize> {
        if self.buffer.is_detached() {
            return None;
        }
        if self.stable_length != 0 {
            return self.fixed_length;
        }
        let available = self.buffer.byte_length().checked_sub(self.byte_offset)? / self.kind.size();
        self.fixed_length.map_or(Some(available), |length| (length <= available).then_some(length))
    }

    /// The interpreter's fast path. On `None`, the caller falls back to [`Self::get`].
    #[inline(always)]
    pub fn try_get_element_fast(&self, index: u32) -> Option<Value> {
        let is_stable = index < self.stable_length && !self.buffer.is_detached();
        // SAFETY: `index < stable_length`, and a fixed-length buffer's bytes do not move until it is detached.
        if is_stable { unsafe { self.kind.read_number(self.start, index as usize) } } else { None }
    }

    #[inline(always)]
    pub fn try_set_element_fast(&self, index: u32, value: Value) -> bool {
        let is_stable = index < self.stable_length && !self.buffer.is_detached();
        // SAFETY: as in `try_get_element_fast`.
        is_stable && unsafe { self.kind.write_number(self.start, index as usize, value) }.is_some()
    }

    /// The buffer offsets of the index range `elements`, without a bounds check.
    #[inline]
    pub fn get_byte_range(&self, elements: Range<u64>) -> Range<usize> {
        let to_byte_offset = |index: u64| self.byte_offset + index as usize * self.kind.size();
        to_byte_offset(elements.start)..to_byte_offset(elements.end)
    }

    /// The bytes of `elements`, clamped to the length. The borrow must end before script runs.
    #[inline]
    pub fn borrow_element_bytes(&self, elements: Range<u64>) -> RefMut<'_, [u8]> {
        let end = elements.end.min(self.length().unwrap_or(0) as u64);
        let range = if elements.start < end { self.get_byte_range(elements.start..end) } else { 0..0 };
        RefMut::map(self.buffer.bytes(), |bytes| &mut bytes[range])
    }

    fn get_byte_index(&self, index: usize) -> Option<usize> {
        (index < self.length()?).then(|| self.byte_offset + index * self.kind.size())
    }

    /// #sec-typedarraygetelement
    #[inline]
    pub fn get(&self, vm: &mut Vm, index: usize) -> Option<Value> {
        let byte_index = self.get_byte_index(index)?;
        Some(self.kind.read(vm, &self.buffer.bytes()[byte_index..]))
    }

    /// Converts the value first, and then ignores an index that is out of bounds. #sec-typedarraysetelement
    #[inline]
    pub fn set(&self, vm: &mut Vm, index: usize, value: Value) -> Completion<()> {
        let value = self.kind.convert(vm, value)?;
        if let Some(byte_index) = self.get_byte_index(index) {
            self.kind.write(&mut self.buffer.bytes()[byte_index..], value);
        }
        Ok(())
    }
}

struct TypedArrayExotic;

/// A numeric `key` that is not an array index maps to `usize::MAX`, which is out of bounds for any view.
fn get_array_and_index(object: Object, key: Key) -> (Instance<TypedArray>, usize) {
    (
        object.data().expect("only typed arrays have these hooks"),
        key.as_index().map_or(usize::MAX, |it| it as usize),
    )
}

fn has_element(object: Object, key: Key) -> bool {
    let (array, index) = get_array_and_index(object, key);
    array.get_byte_index(index).is_some()
}

impl Exotic for TypedArrayExotic {
    /// #sec-canonicalnumericindexstring
    fn intercepts(&self, key: Key) -> bool {
        /// No number has a longer canonical form, and parsing a string this short is never interrupted.
        const MAX_NUMBER_LENGTH: usize = 32;
        let Some(atom) = key.as_atom() else { return !key.is_symbol() };
        let units = atom.units();
        units.get(0).is_some_and(|first| b"0123456789-IN".iter().any(|&it| u16::from(it) == first))
            && units.len() <= MAX_NUMBER_LENGTH
            && (units == "-0"
                || number::string_to_number(units)
                    .is_ok_and(|it| number::with_decimal_string(it, |canonical| units == canonical)))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Completion<bool> {
        let (array, _) = get_array_and_index(object, Key::NONE);
        let is_fixed =
            array.fixed_length.is_some() && (array.buffer.max_byte_length.is_none() || array.buffer.shared);
        Ok(is_fixed && vm.ordinary_prevent_extensions(object))
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<Option<Property>> {
        let (array, index) = get_array_and_index(object, key);
        Ok(array.get(vm, index).map(|value| Property::data(value, Attributes::ALL)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let clears_attribute =
            [descriptor.configurable, descriptor.enumerable, descriptor.writable].contains(&Some(false));
        if !has_element(object, key) || clears_attribute || descriptor.is_accessor() {
            return Ok(false);
        }
        descriptor.value.map_or(Ok(true), |value| self.set(vm, object, key, value, object.into()))
    }

    fn has_property(&self, _: &mut Vm, object: Object, key: Key) -> Completion<bool> {
        Ok(has_element(object, key))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> Completion<Value> {
        let (array, index) = get_array_and_index(object, key);
        Ok(array.get(vm, index).unwrap_or_default())
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> Completion<bool> {
        let (array, index) = get_array_and_index(object, key);
        if receiver == object.into() {
            return array.set(vm, index, value).map(|()| true);
        }
        Ok(!has_element(object, key) || vm.set_with_own_property(None, key, value, receiver)?)
    }

    fn delete(&self, _: &mut Vm, object: Object, key: Key) -> Completion<bool> {
        Ok(!has_element(object, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<Vec<Key>> {
        let length = get_array_and_index(object, Key::NONE).0.length().unwrap_or(0);
        vm.collect_indices_and_own_keys(object, length)
    }
}
