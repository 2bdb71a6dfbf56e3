//! Converts script values to Rust values. Getters and proxy traps run, so an unrooted value may be collected.

use std::ops::Deref;

use num_traits::ToPrimitive;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::accounting::{MapCapacity, Storage};
use super::{MAX_DEPTH, create_depth_error};
use crate::api::data::{DATA_TYPE_NAME, HostData, PENDING_CONTENT};
use crate::api::handle::{HANDLE_TYPE_NAME, PENDING_HANDLE};
use crate::api::{Error, Result, Type};
use crate::builtins::collection::{Map, Set};
use crate::builtins::date::Date;
use crate::heap::MemoryReservation;
use crate::interruptible::{self, Interruptible};
use crate::object::{ArrayBuffer, ElementKind, Object, TypedArray, unwrap_primitive};
use crate::value::{Key, Rope, Unpacked, Value};
use crate::vm::promise::Promise;
use crate::vm::{Completion, Vm};

impl Vm {
    #[inline]
    pub(in crate::api) fn export<T: DeserializeOwned>(&mut self, value: Value) -> Result<T> {
        self.with_conversion_scope(|vm| vm.export_argument(value))
    }

    /// [`Self::export`], whose result stays charged until the host function returns.
    #[inline]
    pub(in crate::api) fn export_argument<T: DeserializeOwned>(&mut self, value: Value) -> Result<T> {
        let (value, slot_bytes) = (self.root_value(value), size_of::<T>());
        self.poison_on_panic(|vm| {
            T::deserialize(Exporter {
                state: &mut ExportState { vm, depth: 0 },
                value,
                is_key: false,
                slot_bytes,
            })
        })
    }
}

struct ExportState<'a> {
    vm: &'a mut Vm,
    depth: usize,
}

/// Allocators round sizes up to a multiple of this.
const ALLOCATION_ALIGNMENT: usize = 16;
/// A handle's root, and its entry in the list of roots.
const HANDLE_BYTES: usize = 64;

impl ExportState<'_> {
    #[inline]
    fn run_operation<T>(&mut self, operation: impl FnOnce(&mut Vm) -> Completion<T>) -> Result<T> {
        let result = operation(self.vm);
        self.vm.convert_completion(result)
    }

    /// Converts the member that `read` returns, and releases the roots that this adds. The container
    /// allocates `slot_count` slots of the member's type for it.
    #[inline]
    fn export_member<'de, S: DeserializeSeed<'de>>(
        &mut self,
        read: impl FnOnce(&mut Vm) -> Completion<Value>,
        is_key: bool,
        slot_count: usize,
        seed: S,
    ) -> Result<S::Value> {
        if self.depth == MAX_DEPTH {
            return Err(create_depth_error());
        }
        let (root_count, depth, slot_bytes) =
            (self.vm.heap.root_stack.len(), self.depth + 1, size_of::<S::Value>());
        // An empty slot counts as a byte, which bounds the time that shared members can take.
        self.vm.charge_conversion(slot_count * slot_bytes.max(1))?;
        let result = self.vm.poll().and_then(|()| read(self.vm)).and_then(|value| {
            self.vm.with_stack_check(|vm| {
                Ok(seed.deserialize(Exporter {
                    state: &mut ExportState { vm, depth },
                    value,
                    is_key,
                    slot_bytes,
                }))
            })
        });
        let result = self.vm.convert_completion(result);
        self.vm.heap.root_stack.truncate(root_count);
        result?
    }

    #[inline]
    fn charge_allocation(&mut self, bytes: usize) -> Result<()> {
        self.vm.charge_conversion(bytes.next_multiple_of(ALLOCATION_ALIGNMENT))
    }

    /// Passes `string` to a `visitor` that is expected to keep a copy.
    fn visit_string<'de, V: Visitor<'de>>(&mut self, string: Rope, visitor: V) -> Result<V::Value> {
        let string = self.vm.heap.flatten(string)?;
        let units = string.units();
        if let Some(text) = units.as_ascii() {
            self.charge_allocation(text.len())?;
            return visitor.visit_str(text);
        }
        let length = units.chars().interruptibly(|characters| characters.map(char::len_utf8).sum())?;
        self.charge_allocation(length)?;
        let mut text = String::with_capacity(length);
        units.append_to(&mut text)?;
        visitor.visit_string(text)
    }

    fn visit_bytes<'de, V: Visitor<'de>>(
        &mut self,
        bytes: impl Deref<Target = [u8]>,
        visitor: V,
    ) -> Result<V::Value> {
        self.charge_allocation(bytes.len())?;
        let copy = copy_bytes(&bytes)?;
        drop(bytes);
        visitor.visit_byte_buf(copy)
    }
}

/// `value` must be rooted, or reachable from a root.
struct Exporter<'a, 'b> {
    state: &'a mut ExportState<'b>,
    value: Value,
    /// Whether `value` is a property name, which may be parsed as a number or a boolean.
    is_key: bool,
    /// The size of the field or element that receives the result, which is already charged.
    slot_bytes: usize,
}

fn with_text<T>(vm: &mut Vm, string: Rope, visit: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let string = vm.heap.flatten(string)?;
    match string.units().as_ascii() {
        Some(ascii) => visit(ascii),
        None => visit(&string.units().to_utf8()?),
    }
}

fn copy_bytes(bytes: &[u8]) -> Result<Vec<u8>> {
    Ok(interruptible::to_vec(bytes)?)
}

/// Whether an `i64` represents `number`. Past 2^53 it may already have been rounded, and -0 would lose its sign.
fn is_exact_integer(number: f64) -> bool {
    number.abs() <= (1u64 << 53) as f64 && (number as i64 as f64).to_bits() == number.to_bits()
}

impl Exporter<'_, '_> {
    fn report_type_mismatch<T>(&self, expected: &dyn de::Expected) -> Result<T> {
        Err(de::Error::invalid_type(Type::from_raw(self.value).to_unexpected(), expected))
    }

    /// Replaces serde's "unit value" in the message with `null` or `undefined`.
    #[cold]
    fn name_nullish_in_error(&self, error: Error) -> Error {
        let Error::Conversion { path, message } = error else { return error };
        let name = Type::from_raw(self.value).to_unexpected().to_string();
        Error::Conversion { path, message: message.replacen("unit value", &name, 1) }
    }

    /// Charges for a `T` that is behind a pointer: it exceeds its slot, or may be a link of a recursive type.
    #[inline]
    fn charge_if_boxed<T>(&mut self) -> Result<()> {
        let is_link = size_of::<T>() == size_of::<Box<T>>() && std::mem::needs_drop::<T>();
        let is_boxed = is_link || size_of::<T>() > self.slot_bytes;
        if is_boxed { self.state.charge_allocation(size_of::<T>()) } else { Ok(()) }
    }

    fn visit_value<'de, V: Visitor<'de>>(mut self, storage: Storage, visitor: V) -> Result<V::Value> {
        self.charge_if_boxed::<V::Value>()?;
        match self.value.unpack() {
            Unpacked::Undefined | Unpacked::Null => {
                visitor.visit_unit().map_err(|error| self.name_nullish_in_error(error))
            }
            Unpacked::Boolean(boolean) => visitor.visit_bool(boolean),
            Unpacked::Number(it) if is_exact_integer(it) => visitor.visit_i64(it as i64),
            Unpacked::Number(number) => visitor.visit_f64(number),
            Unpacked::String(string) => self.state.visit_string(string, visitor),
            Unpacked::BigInt(it) if let Some(int) = it.to_i64() => visitor.visit_i64(int),
            Unpacked::BigInt(it) if let Some(int) = it.to_u64() => visitor.visit_u64(int),
            Unpacked::BigInt(it) if let Some(int) = it.to_i128() => visitor.visit_i128(int),
            Unpacked::BigInt(it) if let Some(int) = it.to_u128() => visitor.visit_u128(int),
            Unpacked::Object(object) if !object.is_callable() => self.visit_object(object, storage, visitor),
            _ => self.report_type_mismatch(&visitor),
        }
    }

    fn visit_object<'de, V: Visitor<'de>>(
        self,
        object: Object,
        storage: Storage,
        visitor: V,
    ) -> Result<V::Value> {
        let Self { state, value, .. } = self;
        let capacity = MapCapacity::new::<V::Value>(storage);
        if object.has_vtable() {
            if let Some(date) = object.data::<Date>() {
                let Some(text) = date.to_iso_string() else { return visitor.visit_unit() };
                state.charge_allocation(text.capacity())?;
                return visitor.visit_string(text);
            } else if let Some(map) = object.data::<Map>() {
                let pairs = map
                    .entries()
                    .interruptibly(|entries| Vec::from_iter(entries.flat_map(|(key, value)| [key, value])))?;
                let pairs = state.vm.new_array(&{ pairs });
                return visitor.visit_map(EntryAccess { pairs, state, next_index: 0, capacity });
            } else if let Some(set) = object.data::<Set>() {
                let members = set
                    .entries()
                    .interruptibly(|entries| Vec::from_iter(entries.map(|(member, _)| member)))?;
                let (list, length) = (state.vm.new_array(&members), members.len() as u64);
                drop(members);
                return ElementAccess::visit_value(list, length, state, storage, visitor);
            } else if let Some(array) = object.data::<TypedArray>() {
                return ElementAccess::visit_value(
                    object,
                    array.length().unwrap_or(0) as u64,
                    state,
                    storage,
                    visitor,
                );
            } else if let Some(buffer) = object.data::<ArrayBuffer>() {
                return state.visit_bytes(buffer.bytes(), visitor);
            } else if object.data::<Promise>().is_some() {
                return Err(de::Error::invalid_type(de::Unexpected::Other("promise"), &visitor));
            } else if unwrap_primitive(value) != value {
                let (value, slot_bytes) = (unwrap_primitive(value), size_of::<V::Value>());
                return Exporter { state, value, is_key: false, slot_bytes }.deserialize_any(visitor);
            }
        }
        if state.run_operation(|vm| vm.is_array(value))? {
            let length = state.run_operation(|vm| vm.length_of_array_like(object))?;
            return ElementAccess::visit_value(object, length, state, storage, visitor);
        }
        visitor.visit_map(PropertyAccess::new(state, object, capacity)?)
    }

    fn parse_key<T: std::str::FromStr>(&mut self) -> Option<T> {
        let name = self.value.as_string().filter(|_| self.is_key)?;
        with_text(self.state.vm, name, |text| Ok(text.parse().ok())).ok()?
    }
}

macro_rules! deserialize_scalars {
    ($($method:ident $visit:ident),+) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
            match self.value.as_int() {
                Some(int) => visitor.visit_i64(int.into()),
                None if self.value.as_number() == Some(0.0) => visitor.visit_i64(0),
                None if let Some(parsed) = self.parse_key() => visitor.$visit(parsed),
                None => self.deserialize_any(visitor),
            }
        }
    )+};
}

impl<'de> Deserializer<'de> for Exporter<'_, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.visit_value(Storage::Allocated, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.visit_value(Storage::Inline, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.visit_value(Storage::Inline, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.visit_value(Storage::Inline, visitor)
    }

    /// The name of a field is not kept, unless a flattened field buffers it.
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.as_string().filter(|_| !std::mem::needs_drop::<V::Value>()) {
            Some(name) => with_text(self.state.vm, name, |text| visitor.visit_str(text)),
            None => self.deserialize_any(visitor),
        }
    }

    deserialize_scalars! {
        deserialize_bool visit_bool,
        deserialize_i8 visit_i64, deserialize_i16 visit_i64, deserialize_i32 visit_i64, deserialize_i64 visit_i64,
        deserialize_u8 visit_u64, deserialize_u16 visit_u64, deserialize_u32 visit_u64, deserialize_u64 visit_u64,
        deserialize_i128 visit_i128, deserialize_u128 visit_u128
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        match self.value.as_number().or_else(|| self.parse_key()) {
            Some(number) => visitor.visit_f64(number),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_byte_buf(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.data::<TypedArray>().filter(|it| it.kind == ElementKind::Uint8) {
            Some(array) if let Some(length) = array.length() => {
                self.state.visit_bytes(array.borrow_element_bytes(0..length as u64), visitor)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    /// `()` accepts and ignores any value.
    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name != DATA_TYPE_NAME && name != HANDLE_TYPE_NAME {
            return visitor.visit_newtype_struct(self);
        }
        self.state.charge_allocation(self.value.as_cell().map_or(0, |_| HANDLE_BYTES))?;
        if name == DATA_TYPE_NAME {
            PENDING_CONTENT.set(self.value.data::<HostData>().map(|it| std::rc::Rc::clone(&it.content)));
        }
        PENDING_HANDLE.set(Some(self.state.vm.create_handle(self.value)));
        visitor.visit_unit()
    }

    /// A variant is its name, or an object with that one key.
    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.charge_if_boxed::<V::Value>()?;
        if let Some(name) = self.value.as_string() {
            return with_text(self.state.vm, name, |it| {
                visitor.visit_enum(de::value::StrDeserializer::new(it))
            });
        }
        let Some(object) = self.value.as_object() else { return self.report_type_mismatch(&visitor) };
        let properties =
            PropertyAccess::new(self.state, object, MapCapacity::new::<V::Value>(Storage::Inline))?;
        if properties.keys.len() != 1 {
            return Err(de::Error::invalid_length(
                properties.keys.len(),
                &"an object with one key, the name of a variant",
            ));
        }
        visitor.visit_enum(de::value::MapAccessDeserializer::new(properties))
    }

    forward_to_deserialize_any!(char str string unit_struct seq map);
}

struct ElementAccess<'a, 'b> {
    state: &'a mut ExportState<'b>,
    list: Object,
    indices: std::ops::Range<u64>,
    storage: Storage,
}

impl ElementAccess<'_, '_> {
    fn visit_value<'de, V: Visitor<'de>>(
        list: Object,
        length: u64,
        state: &mut ExportState,
        storage: Storage,
        visitor: V,
    ) -> Result<V::Value> {
        let mut elements = ElementAccess { state, list, indices: 0..length, storage };
        let value = visitor.visit_seq(&mut elements)?;
        if elements.indices.is_empty() {
            return Ok(value);
        }
        Err(de::Error::invalid_length(length as usize, &&*format!("{} elements", elements.indices.start)))
    }
}

impl<'de> de::SeqAccess<'de> for ElementAccess<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(index) = self.indices.next() else { return Ok(None) };
        let slot_count = usize::from(self.storage == Storage::Allocated);
        let element = self.state.export_member(|vm| vm.get(self.list, index), false, slot_count, seed);
        element.map(Some).map_err(|error| error.prefix_path(|| format!("[{index}]")))
    }

    fn size_hint(&self) -> Option<usize> {
        self.indices.size_hint().1
    }
}

/// As in JSON, a property whose value is `undefined` is absent.
struct PropertyAccess<'a, 'b> {
    state: &'a mut ExportState<'b>,
    object: Object,
    keys: std::vec::IntoIter<Key>,
    /// Covers `keys`.
    _reservation: MemoryReservation,
    current: Option<(Key, Value)>,
    capacity: MapCapacity,
}

impl<'a, 'b> PropertyAccess<'a, 'b> {
    fn new(state: &'a mut ExportState<'b>, object: Object, capacity: MapCapacity) -> Result<Self> {
        let keys = state.run_operation(|vm| vm.get_enumerable_own_keys(object))?;
        let reservation = state.run_operation(|vm| vm.reserve_memory(size_of_val(&*keys)))?;
        Ok(Self { state, object, keys: keys.into_iter(), _reservation: reservation, current: None, capacity })
    }
}

impl<'de> de::MapAccess<'de> for PropertyAccess<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        for key in self.keys.by_ref() {
            if let Some(value) = self.state.run_operation(|vm| vm.get(self.object, key))?.defined() {
                self.current = Some((key, value));
                self.capacity.add_entry();
                let slot_count = self.capacity.added_slot_count;
                return self
                    .state
                    .export_member(|vm| Ok(vm.key_to_value(key)), true, slot_count, seed)
                    .map(Some);
            }
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (key, value) = self
            .current
            .take()
            .ok_or_else(|| Error::new_conversion("`next_value` was called before `next_key`"))?;
        let converted = self.state.export_member(|_| Ok(value), false, self.capacity.added_slot_count, seed);
        converted.map_err(|error| error.prefix_path(|| format!(".{key}")))
    }
}

/// The entries of a Map, copied to an array that script cannot modify.
struct EntryAccess<'a, 'b> {
    state: &'a mut ExportState<'b>,
    /// Each key, then its value.
    pairs: Object,
    next_index: usize,
    capacity: MapCapacity,
}

impl<'de> de::MapAccess<'de> for EntryAccess<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.capacity.add_entry();
        self.pairs.element(self.next_index).map(|_| self.next_value_seed(seed)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let value = self.pairs.element(self.next_index).unwrap_or_default();
        self.next_index += 1;
        self.state.export_member(|_| Ok(value), false, self.capacity.added_slot_count, seed)
    }
}
