//! Type conversion. #sec-type-conversion
#![allow(clippy::wrong_self_convention, reason = "the operations keep the specification's names")]

use num_traits::ToPrimitive;

use super::{BigInt, Key, Name, Rope, Str, Units, Unpacked, Value, bigint, number};
use crate::bytecode::TypeName;
use crate::heap::Gc;
use crate::object::Object;
use crate::vm::{Completion, Vm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

impl Vm {
    /// #sec-toprimitive
    #[inline]
    pub fn to_primitive(&mut self, value: Value, hint: Hint) -> Completion<Value> {
        value.as_object().map_or(Ok(value), |object| self.object_to_primitive(object, hint))
    }

    fn object_to_primitive(&mut self, object: Object, hint: Hint) -> Completion<Value> {
        let Some(method) = self.get_method(object.into(), Name::SymbolToPrimitive)? else {
            return self.ordinary_to_primitive(object, hint);
        };
        let hint = self.name(match hint {
            Hint::Default => Name::Default,
            Hint::Number => Name::Number,
            Hint::String => Name::String,
        });
        let result = self.call(method, object.into(), &[hint.into()])?;
        if result.is_object() {
            Err(self.throw_type_error("Cannot convert object to primitive value"))
        } else {
            Ok(result)
        }
    }

    /// #sec-ordinarytoprimitive
    pub fn ordinary_to_primitive(&mut self, object: Object, hint: Hint) -> Completion<Value> {
        let order = if hint == Hint::String {
            [Name::ToString, Name::ValueOf]
        } else {
            [Name::ValueOf, Name::ToString]
        };
        for name in order {
            if let Some(method) = self.get(object, name)?.as_callable() {
                let result = self.call(method, object.into(), &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(self.throw_type_error("Cannot convert object to primitive value"))
    }

    /// #sec-tonumber
    #[inline]
    pub fn to_number(&mut self, value: Value) -> Completion<f64> {
        value.as_number().map_or_else(|| self.to_number_slow(value), Ok)
    }

    #[inline(never)]
    fn to_number_slow(&mut self, value: Value) -> Completion<f64> {
        match self.to_primitive(value, Hint::Number)?.unpack() {
            Unpacked::Number(number) => Ok(number),
            Unpacked::Null => Ok(0.0),
            Unpacked::Boolean(value) => Ok(f64::from(u8::from(value))),
            Unpacked::String(text) => {
                let number = number::string_to_number(self.flatten(text)?.units())?;
                // A built-in may convert a million strings, each too short to poll.
                self.check_termination().map(|()| number)
            }
            Unpacked::Symbol(_) => Err(self.throw_type_error("Cannot convert a Symbol value to a number")),
            Unpacked::BigInt(_) => Err(self.throw_type_error("Cannot convert a BigInt value to a number")),
            Unpacked::Undefined | Unpacked::Object(_) => Ok(f64::NAN),
        }
    }

    /// #sec-tonumeric
    pub fn to_numeric(&mut self, value: Value) -> Completion<Value> {
        let value = self.to_primitive(value, Hint::Number)?;
        if value.is_number() || value.as_bigint().is_some() {
            Ok(value)
        } else {
            Ok(self.to_number(value)?.into())
        }
    }

    /// The conversion of `Number(value)`, which rounds a BigInt instead of throwing.
    pub fn to_number_allowing_bigint(&mut self, value: Value) -> Completion<f64> {
        let value = self.to_numeric(value)?;
        Ok(value.as_number().or_else(|| value.as_bigint()?.to_f64()).unwrap_or(f64::NAN))
    }

    /// #sec-tointegerorinfinity
    #[inline]
    pub fn to_integer_or_infinity(&mut self, value: Value) -> Completion<f64> {
        value.as_int().map_or_else(|| self.to_number(value).map(number::to_integer), |int| Ok(int.into()))
    }

    /// #sec-toint32
    #[inline]
    pub fn to_int32(&mut self, value: Value) -> Completion<i32> {
        value.as_int().map_or_else(|| self.to_number(value).map(number::to_int32), Ok)
    }

    /// #sec-touint32
    #[inline]
    pub fn to_uint32(&mut self, value: Value) -> Completion<u32> {
        Ok(self.to_int32(value)? as u32)
    }

    /// #sec-tolength
    #[inline]
    pub fn to_length(&mut self, value: Value) -> Completion<u64> {
        Ok((self.to_integer_or_infinity(value)? as u64).min(number::MAX_SAFE_INTEGER))
    }

    /// `message` is for the RangeError. #sec-toindex
    #[inline]
    pub fn to_index(&mut self, value: Value, message: &str) -> Completion<u64> {
        if let Some(index @ 0..) = value.as_int() {
            return Ok(index as u64);
        }
        let index = self.to_integer_or_infinity(value)?;
        if (0.0..=number::MAX_SAFE_INTEGER as f64).contains(&index) {
            Ok(index as u64)
        } else {
            Err(self.throw_range_error(message))
        }
    }

    /// An index argument of `slice`: relative to `len` if negative, clamped to `0..=len`, `default` if undefined.
    #[inline]
    pub fn to_relative_index(&mut self, value: Value, len: u64, default: u64) -> Completion<u64> {
        if value.is_undefined() {
            return Ok(default);
        }
        let index = self.to_integer_or_infinity(value)?;
        Ok(if index < 0.0 { len.saturating_sub(-index as u64) } else { len.min(index as u64) })
    }

    /// [`Self::to_relative_index`] of `start` and `end`. The range is empty if `end` precedes `start`.
    #[inline]
    pub fn to_relative_range(
        &mut self,
        start: Value,
        end: Value,
        len: u64,
    ) -> Completion<std::ops::Range<u64>> {
        let start = self.to_relative_index(start, len, 0)?;
        Ok(start..self.to_relative_index(end, len, len)?.max(start))
    }

    /// #sec-tobigint
    pub fn to_bigint(&mut self, value: Value) -> Completion<Gc<BigInt>> {
        let value = self.to_primitive(value, Hint::Number)?;
        let message = |vm: &mut Self| format!("Cannot convert {} to a BigInt", vm.describe_value(value));
        match value.unpack() {
            Unpacked::BigInt(bigint) => Ok(bigint),
            Unpacked::Boolean(value) => Ok(self.new_bigint(u8::from(value))),
            Unpacked::String(text) => match bigint::string_to_bigint(self.flatten(text)?.units())? {
                Some(parsed) => Ok(self.new_bigint(parsed)),
                None => {
                    let message = message(self);
                    Err(self.throw_syntax_error(message))
                }
            },
            _ => {
                let message = message(self);
                Err(self.throw_type_error(message))
            }
        }
    }

    /// #sec-tostring
    #[inline]
    pub fn to_string(&mut self, value: Value) -> Completion<Str> {
        let string = self.to_rope(value)?;
        self.flatten(string)
    }

    /// [`Self::to_string`] without flattening the result.
    #[inline]
    pub fn to_rope(&mut self, value: Value) -> Completion<Rope> {
        value.as_string().map_or_else(|| self.to_rope_slow(value), Ok)
    }

    #[inline(never)]
    fn to_rope_slow(&mut self, value: Value) -> Completion<Rope> {
        let name = match self.to_primitive(value, Hint::String)?.unpack() {
            Unpacked::String(string) => return Ok(string),
            Unpacked::Number(number) => return Ok(self.number_to_string(number).into()),
            Unpacked::BigInt(bigint) => return Ok(self.bigint_to_string(&bigint, 10)?.into()),
            Unpacked::Symbol(_) => {
                return Err(self.throw_type_error("Cannot convert a Symbol value to a string"));
            }
            Unpacked::Boolean(true) => Name::True,
            Unpacked::Boolean(false) => Name::False,
            Unpacked::Null => Name::Null,
            Unpacked::Undefined | Unpacked::Object(_) => Name::Undefined,
        };
        self.to_rope(self.name(name).into())
    }

    pub fn number_to_string(&mut self, number: f64) -> Str {
        number::with_decimal_string(number, |text| self.new_string_from(Units::Latin1(text.as_bytes())))
    }

    /// #sec-topropertykey
    #[inline]
    pub fn to_property_key(&mut self, value: Value) -> Completion<Key> {
        Key::try_from_value(value).map_or_else(|| self.to_property_key_slow(value), Ok)
    }

    #[inline(never)]
    fn to_property_key_slow(&mut self, value: Value) -> Completion<Key> {
        let value = self.to_primitive(value, Hint::String)?;
        match value.unpack() {
            Unpacked::Symbol(symbol) => Ok(symbol.into()),
            Unpacked::Number(number) if f64::from(number as u32) == number => Ok(self.key(number as u32)),
            _ => {
                let string = self.to_string(value)?;
                Ok(self.key(string))
            }
        }
    }

    /// #sec-toobject
    #[inline]
    pub fn to_object(&mut self, value: Value) -> Completion<Object> {
        match value.as_object() {
            Some(object) => Ok(object),
            None if value.is_nullish() => {
                Err(self.throw_type_error("Cannot convert undefined or null to object"))
            }
            None => {
                let prototype = self.get_primitive_prototype(value);
                Ok(self.new_wrapper(value, prototype))
            }
        }
    }

    /// #sec-typeof-operator
    pub fn type_of(value: Value) -> Name {
        match value.type_name() {
            TypeName::Undefined => Name::Undefined,
            TypeName::Object => Name::Object,
            TypeName::Boolean => Name::Boolean,
            TypeName::Number => Name::Number,
            TypeName::String => Name::String,
            TypeName::Symbol => Name::Symbol,
            TypeName::BigInt => Name::BigInt,
            TypeName::Function => Name::Function,
        }
    }
}

impl Value {
    /// #sec-typeof-operator
    #[inline]
    pub fn type_name(self) -> TypeName {
        match self.unpack() {
            Unpacked::Undefined => TypeName::Undefined,
            Unpacked::Boolean(_) => TypeName::Boolean,
            Unpacked::Number(_) => TypeName::Number,
            Unpacked::String(_) => TypeName::String,
            Unpacked::Symbol(_) => TypeName::Symbol,
            Unpacked::BigInt(_) => TypeName::BigInt,
            Unpacked::Object(object) if object.is_callable() => TypeName::Function,
            Unpacked::Object(_) | Unpacked::Null => TypeName::Object,
        }
    }
}
