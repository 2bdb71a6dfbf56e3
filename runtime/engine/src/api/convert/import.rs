//! Converts Rust values to script values. No script runs.

use serde::ser::{self, Serialize};

use super::{MAX_DEPTH, create_depth_error};
use crate::api::handle::{HANDLE_TYPE_NAME, PENDING_HANDLE};
use crate::api::{Error, Result};
use crate::builtins::typed_array;
use crate::object::{ElementKind, Object};
use crate::value::{Key, MAX_STRING_LENGTH, Value};
use crate::vm::Vm;

/// Larger integers become BigInts, since a number would round them.
const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

impl Vm {
    /// The result is rooted.
    #[inline]
    pub(in crate::api) fn import(&mut self, value: &(impl Serialize + ?Sized)) -> Result<Value> {
        let value = self.poison_on_panic(|vm| Importer { vm, depth: 0, type_name: "" }.serialize(value))?;
        // `value` may be incomplete if termination was requested.
        if self.is_termination_requested() { Err(Error::Interrupted) } else { Ok(value) }
    }
}

struct Importer<'a> {
    vm: &'a mut Vm,
    depth: usize,
    /// The Rust type name of the value being serialized. Only set at depth 0.
    type_name: &'static str,
}

impl<'a> Importer<'a> {
    #[inline]
    fn serialize<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        value.serialize(Self { type_name: std::any::type_name::<T>(), ..self })
    }

    fn start_container(
        self,
        container: Object,
        variant: Option<&'static str>,
    ) -> Result<ContainerBuilder<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(create_depth_error());
        }
        let root_count = self.vm.heap.root_stack.len();
        Ok(ContainerBuilder {
            vm: self.vm,
            depth: self.depth + 1,
            container,
            variant,
            root_count,
            key: Key::NONE,
        })
    }

    fn start_array(self, variant: Option<&'static str>, len: usize) -> Result<ContainerBuilder<'a>> {
        let array = self.vm.new_array(&[]);
        self.vm.reserve_elements(array, len.min(1 << 16))?;
        self.start_container(array, variant)
    }

    fn start_object(self, variant: Option<&'static str>) -> Result<ContainerBuilder<'a>> {
        let object = self.vm.new_object();
        self.start_container(object, variant)
    }
}

macro_rules! serialize_numbers {
    ($($method:ident $type:ty => $wide:ty),+) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<Value> {
            Ok(<$wide>::from(value).into())
        }
    )+};
}

macro_rules! serialize_wide_integers {
    ($($method:ident $type:ty),+) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<Value> {
            Ok(match u128::from(value.abs_diff(0)) <= MAX_SAFE_INTEGER {
                true => (value as i64).into(),
                false => self.vm.new_bigint(value).into(),
            })
        }
    )+};
}

impl<'a> ser::Serializer for Importer<'a> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = ContainerBuilder<'a>;
    type SerializeTuple = ContainerBuilder<'a>;
    type SerializeTupleStruct = ContainerBuilder<'a>;
    type SerializeTupleVariant = ContainerBuilder<'a>;
    type SerializeMap = ContainerBuilder<'a>;
    type SerializeStruct = ContainerBuilder<'a>;
    type SerializeStructVariant = ContainerBuilder<'a>;

    serialize_numbers! {
        serialize_bool bool => bool, serialize_f32 f32 => f64, serialize_f64 f64 => f64,
        serialize_i8 i8 => i32, serialize_i16 i16 => i32, serialize_i32 i32 => i32,
        serialize_u8 u8 => i32, serialize_u16 u16 => i32, serialize_u32 u32 => u32
    }
    serialize_wide_integers!(serialize_i64 i64, serialize_u64 u64, serialize_i128 i128, serialize_u128 u128);

    fn serialize_char(self, value: char) -> Result<Value> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<Value> {
        if text.len() > MAX_STRING_LENGTH {
            return Err(Error::new_conversion(format_args!(
                "string length {} exceeds the maximum of {MAX_STRING_LENGTH}",
                text.len()
            )));
        }
        let string = self.vm.new_long_string_from_utf8(text);
        Ok(self.vm.convert_completion(string)?.into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value> {
        let copy = self.vm.allocate_zeroed_bytes(bytes.len() as u64);
        let mut copy = self.vm.convert_completion(copy)?;
        copy.copy_from_slice(bytes);
        Ok(typed_array::create_typed_array(self.vm, ElementKind::Uint8, copy).into())
    }

    fn serialize_none(self) -> Result<Value> {
        Ok(Value::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        self.serialize(value)
    }

    #[inline]
    fn serialize_unit(self) -> Result<Value> {
        // serde has one call for `()`, references and pointers to it, and the null of a JSON value.
        let is_unit_type = self.type_name.trim_end_matches('>').ends_with("()");
        Ok(if self.depth == 0 && is_unit_type { Value::UNDEFINED } else { Value::NULL })
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Value> {
        self.serialize(&())
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Value> {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<Value> {
        match (name == HANDLE_TYPE_NAME).then(|| PENDING_HANDLE.take()).flatten() {
            Some(handle) => self.vm.resolve_handle(&handle),
            None => self.serialize(value),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Value> {
        let mut object = self.start_object(None)?;
        object.put_field(variant, value)?;
        object.finish()
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<ContainerBuilder<'a>> {
        self.start_array(None, len.unwrap_or(0))
    }

    fn serialize_tuple(self, len: usize) -> Result<ContainerBuilder<'a>> {
        self.start_array(None, len)
    }

    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result<ContainerBuilder<'a>> {
        self.start_array(None, len)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<ContainerBuilder<'a>> {
        self.start_array(Some(variant), len)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<ContainerBuilder<'a>> {
        self.start_object(None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<ContainerBuilder<'a>> {
        self.start_object(None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<ContainerBuilder<'a>> {
        self.start_object(Some(variant))
    }
}

/// An array or object under construction.
struct ContainerBuilder<'a> {
    vm: &'a mut Vm,
    depth: usize,
    container: Object,
    /// For an enum variant: the key under which `container` is stored in a wrapper object.
    variant: Option<&'static str>,
    /// The length of the root stack between members.
    root_count: usize,
    /// The key of the map entry whose value is serialized next.
    key: Key,
}

impl ContainerBuilder<'_> {
    #[inline]
    fn import_member(&mut self, value: &(impl Serialize + ?Sized)) -> Result<Value> {
        let depth = self.depth;
        let result =
            self.vm.with_stack_check(|vm| Ok(value.serialize(Importer { vm, depth, type_name: "" })));
        self.vm.convert_completion(result)?
    }

    fn push_element(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let value = self.import_member(value)?;
        let pushed = self.vm.array_push(self.container, value);
        self.vm.convert_completion(pushed)?;
        self.vm.heap.root_stack.truncate(self.root_count);
        Ok(())
    }

    fn put_property(&mut self, key: Key, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let value = self.import_member(value)?;
        self.vm.put_keyed(self.container, key, value)?;
        self.vm.heap.root_stack.truncate(self.root_count);
        Ok(())
    }

    fn put_field(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        // A correct prediction avoids hashing `name`.
        let predicted_key = self.container.shape().predict_next_key();
        let predicted_key =
            predicted_key.filter(|key| name.is_ascii() && key.as_atom().is_some_and(|it| it.units() == name));
        let key = predicted_key.unwrap_or_else(|| self.vm.key(name));
        let key = self.vm.root_value(key);
        self.put_property(key, value)
    }

    fn finish(self) -> Result<Value> {
        let Some(variant) = self.variant else { return Ok(self.container.into()) };
        let wrapper = self.vm.new_object();
        self.vm.put_keyed(wrapper, variant, self.container)?;
        Ok(wrapper.into())
    }
}

macro_rules! impl_container_serializers {
    ($($trait:ident $method:ident($($name:ident)?) $fill:ident,)+) => {$(
        impl ser::$trait for ContainerBuilder<'_> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                self.$fill($($name,)? value)
            }

            fn end(self) -> Result<Value> {
                self.finish()
            }
        }
    )+};
}

impl_container_serializers! {
    SerializeSeq serialize_element() push_element,
    SerializeTuple serialize_element() push_element,
    SerializeTupleStruct serialize_field() push_element,
    SerializeTupleVariant serialize_field() push_element,
    SerializeStruct serialize_field(name) put_field,
    SerializeStructVariant serialize_field(name) put_field,
}

impl ser::SerializeMap for ContainerBuilder<'_> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let key = self.import_member(key)?;
        if key.is_object() {
            return Err(Error::new_conversion("the key of a map must be a string, a number or a boolean"));
        }
        let key = self.vm.to_property_key(key);
        self.key = self.vm.convert_completion(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        match std::mem::replace(&mut self.key, Key::NONE) {
            Key::NONE => Err(Error::new_conversion("`serialize_value` was called before `serialize_key`")),
            key => self.put_property(key, value),
        }
    }

    fn end(self) -> Result<Value> {
        self.finish()
    }
}
