//! The host's handles to script values.
//!
//! A handle never reads the heap. Only the engine that created it can resolve it, so it may outlive that
//! engine or move to another thread.

use std::cell::Cell;
use std::fmt;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use serde::de::{self, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::{Error, Result};
use crate::heap::{Gc, Mark, Marker};
use crate::value::{Unpacked, Value as RawValue};
use crate::vm::{self, Vm};

/// A script value, which stays alive for as long as a clone of this handle does.
///
/// It passes through serde unchanged, so it can be an argument, a result, or a field of either.
/// Another engine refuses it with [`Error::ForeignHandle`], and so do other serde formats.
/// `==` is identity, so two equal strings may differ: see [`Context::same_value`](super::Context::same_value).
#[derive(Clone, Default)]
pub struct Value {
    raw: RawValue,
    /// `None` for a number, a boolean, `null` and `undefined`, which belong to no engine.
    root: Option<Arc<Root>>,
}

struct Root {
    raw: RawValue,
    engine_id: u64,
    type_of: Type,
}

// SAFETY: a handle is immutable, and its cell is dereferenced only by the VM whose id is `Root::engine_id`,
// which stays on its thread.
unsafe impl Send for Value {}
// SAFETY: as for `Send`.
unsafe impl Sync for Value {}
// SAFETY: as for `Value`.
unsafe impl Send for Root {}
// SAFETY: as for `Value`.
unsafe impl Sync for Root {}

/// The result of `typeof`, with `null` as a type of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Undefined,
    Null,
    Boolean,
    Number,
    BigInt,
    String,
    Symbol,
    Object,
    Function,
}

impl Type {
    pub(super) fn from_raw(raw: RawValue) -> Self {
        match raw.unpack() {
            Unpacked::Undefined => Self::Undefined,
            Unpacked::Null => Self::Null,
            Unpacked::Boolean(_) => Self::Boolean,
            Unpacked::Number(_) => Self::Number,
            Unpacked::BigInt(_) => Self::BigInt,
            Unpacked::String(_) => Self::String,
            Unpacked::Symbol(_) => Self::Symbol,
            Unpacked::Object(object) if object.is_callable() => Self::Function,
            Unpacked::Object(_) => Self::Object,
        }
    }

    /// The name of the type in serde's error messages.
    pub(super) fn to_unexpected(self) -> Unexpected<'static> {
        Unexpected::Other(match self {
            Self::Undefined => "undefined",
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::BigInt => "bigint",
            Self::String => "string",
            Self::Symbol => "symbol",
            Self::Object => "object",
            Self::Function => "function",
        })
    }
}

impl Value {
    pub const UNDEFINED: Self = Self { raw: RawValue::UNDEFINED, root: None };
    pub const NULL: Self = Self { raw: RawValue::NULL, root: None };

    pub fn type_of(&self) -> Type {
        self.root.as_ref().map_or_else(|| Type::from_raw(self.raw), |root| root.type_of)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        let get_engine_id = |it: &Self| it.root.as_ref().map(|root| root.engine_id);
        match self.raw.as_number() {
            Some(number) => other.raw.as_number() == Some(number),
            None => self.raw == other.raw && get_engine_id(self) == get_engine_id(other),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({:?})", self.type_of())
    }
}

/// A [`Value`] that can be called.
#[derive(Clone, Debug, PartialEq)]
pub struct Function(pub(super) Value);

impl Deref for Function {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

/// A global object with its own built-ins, modules and top-level variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Realm(pub(super) Value);

/// The roots of all the handles that an engine has created.
pub(super) struct HandleTable {
    engine_id: u64,
    entries: Vec<Weak<Root>>,
    /// When `entries` reaches this length, those of dropped handles are removed.
    prune_threshold: usize,
}

impl HandleTable {
    const MIN_PRUNE_THRESHOLD: usize = 64;

    fn remove_dropped_handles(&mut self) {
        self.entries.retain(|root| root.strong_count() > 0);
        self.prune_threshold = Self::MIN_PRUNE_THRESHOLD.max(2 * self.entries.len());
    }
}

impl Default for HandleTable {
    fn default() -> Self {
        static NEXT_ENGINE_ID: AtomicU64 = AtomicU64::new(0);
        let engine_id = NEXT_ENGINE_ID.fetch_add(1, Ordering::Relaxed);
        Self { engine_id, entries: Vec::new(), prune_threshold: Self::MIN_PRUNE_THRESHOLD }
    }
}

// SAFETY: `entries` has every live handle, and the other fields are plain data.
unsafe impl Mark for HandleTable {
    fn mark(&self, marker: &mut Marker) {
        self.entries.iter().filter_map(Weak::upgrade).for_each(|root| root.raw.mark(marker));
    }
}

impl Vm {
    pub(super) fn create_handle(&mut self, value: impl Into<RawValue>) -> Value {
        let (raw, roots) = (value.into(), &mut self.api_mut().roots);
        let root = raw.as_cell().map(|_| {
            if roots.entries.len() >= roots.prune_threshold {
                roots.remove_dropped_handles();
            }
            let root = Arc::new(Root { raw, engine_id: roots.engine_id, type_of: Type::from_raw(raw) });
            roots.entries.push(Arc::downgrade(&root));
            root
        });
        Value { raw, root }
    }

    pub(super) fn resolve_realm(&mut self, realm: &Realm) -> Result<Gc<vm::Realm>> {
        Ok(self.resolve_handle(&realm.0)?.as_gc().expect("made from a realm"))
    }

    /// The result is rooted, since `handle` may be dropped while it is in use.
    #[inline]
    pub(super) fn resolve_handle(&mut self, handle: &Value) -> Result<RawValue> {
        match &handle.root {
            Some(root) if root.engine_id != self.api().roots.engine_id => Err(Error::ForeignHandle),
            _ => Ok(self.root_value(handle.raw)),
        }
    }
}

/// serde's data model has no opaque type, so a handle is a newtype struct with this name, and its content is
/// passed through [`PENDING_HANDLE`].
pub(super) const HANDLE_TYPE_NAME: &str = "$unsugar::Value";

thread_local! {
    pub(super) static PENDING_HANDLE: Cell<Option<Value>> = const { Cell::new(None) };
}

const HANDLE_DESCRIPTION: &str = "a handle, which is valid only in a conversion by its engine";

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Unserializable;
        impl Serialize for Unserializable {
            fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
                Err(ser::Error::custom(format_args!("cannot serialize {HANDLE_DESCRIPTION}")))
            }
        }
        PENDING_HANDLE.set(Some(self.clone()));
        serializer
            .serialize_newtype_struct(HANDLE_TYPE_NAME, &Unserializable)
            .inspect_err(|_| PENDING_HANDLE.set(None))
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize_handle(deserializer, HANDLE_TYPE_NAME)
    }
}

impl Value {
    pub(super) fn deserialize_handle<'de, D: Deserializer<'de>>(
        deserializer: D,
        name: &'static str,
    ) -> Result<Self, D::Error> {
        struct HandleVisitor;
        impl de::Visitor<'_> for HandleVisitor {
            type Value = Value;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(HANDLE_DESCRIPTION)
            }

            fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
                PENDING_HANDLE.take().ok_or_else(|| E::invalid_type(Unexpected::Unit, &self))
            }
        }
        deserializer.deserialize_newtype_struct(name, HandleVisitor)
    }
}

impl Serialize for Function {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Function {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        match value.type_of() {
            Type::Function => Ok(Self(value)),
            other => Err(de::Error::invalid_type(other.to_unexpected(), &"a function")),
        }
    }
}
