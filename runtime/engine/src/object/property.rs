//! Stored properties, their attributes, and property descriptors.

use std::cell::Cell;

use super::Object;
use crate::builtins::Builtin;
use crate::heap::{Field, Gc, mark_fields, mark_variants};
use crate::value::{Name, Value};
use crate::vm::{Completion, Realm, StackTrace, Vm};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(u8);

impl Attributes {
    pub const NONE: Self = Self(0);
    pub const WRITABLE: Self = Self(1);
    pub const ENUMERABLE: Self = Self(2);
    pub const CONFIGURABLE: Self = Self(4);
    /// The attributes of a property created by assignment.
    pub const ALL: Self = Self(7);
    /// Writable and configurable, like a built-in method.
    pub const HIDDEN: Self = Self(5);
    /// The slot holds an [`Accessor`].
    pub const ACCESSOR: Self = Self(8);
    /// The slot holds a [`PropertyCell`] with the value. Only shapes have this; a [`Property`] never does.
    pub const INDIRECT: Self = Self(16);

    /// Whether any of `other` is set.
    #[inline(always)]
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn with(self, other: Self, is_set: bool) -> Self {
        Self(if is_set { self.0 | other.0 } else { self.0 & !other.0 })
    }

    /// Whether the slot holds the value itself.
    #[inline(always)]
    pub fn is_direct(self) -> bool {
        !self.has(Self::ACCESSOR | Self::INDIRECT)
    }
}

impl std::ops::BitOr for Attributes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.with(other, true)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Accessor {
    pub getter: Option<Object>,
    pub setter: Option<Object>,
}

mark_fields!(Accessor: getter, setter);

/// A heap-allocated value that compiled code references directly: a global or a module export.
pub struct PropertyCell {
    /// A hole while uninitialized or pending, and after the property is deleted or unlinked.
    pub value: Field<Value>,
    pub writable: Cell<bool>,
    pending: Field<Option<PendingValue>>,
}

/// A value that is computed on first read.
#[derive(Clone, Copy)]
pub enum PendingValue {
    Builtin(Gc<Realm>, &'static Builtin),
    Stack(Gc<StackTrace>),
}

impl PropertyCell {
    pub fn new(value: Value, writable: bool) -> Self {
        Self { value: Field::new(value), writable: Cell::new(writable), pending: Field::new(None) }
    }

    pub fn new_pending(pending: PendingValue) -> Self {
        Self { pending: Field::new(Some(pending)), ..Self::new(Value::HOLE, true) }
    }
}

impl Gc<PropertyCell> {
    pub fn read(self, vm: &mut Vm) -> Value {
        match self.pending.get() {
            Some(PendingValue::Builtin(realm, builtin)) => {
                self.write(vm.get_realm_intrinsic(realm, builtin).into())
            }
            Some(PendingValue::Stack(stack_trace)) => self.write(stack_trace.to_text(vm).into()),
            None => {}
        }
        self.value.get()
    }

    pub fn get_pending(&self) -> Option<PendingValue> {
        self.pending.get()
    }

    /// Discards the value, so that the next read computes it.
    pub fn set_pending(self, pending: PendingValue) {
        self.value.set(self, Value::HOLE);
        self.pending.set(self, Some(pending));
    }

    pub fn write(self, value: Value) {
        self.pending.take();
        self.value.set(self, value);
    }
}

mark_fields!(PropertyCell: value, pending; plain: writable);
mark_variants!(PendingValue: Builtin { 0; plain: 1 }, Stack { 0 });

/// A complete property.
#[derive(Clone, Copy)]
pub struct Property {
    /// The value, or the accessor pair.
    pub(super) slot: Value,
    pub attributes: Attributes,
}

impl Property {
    #[inline(always)]
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Self {
        Self { slot: value.into(), attributes }
    }

    pub fn new_accessor(vm: &mut Vm, accessor: Accessor, attributes: Attributes) -> Self {
        let attributes = attributes.with(Attributes::WRITABLE, false) | Attributes::ACCESSOR;
        Self { slot: vm.allocate_gc(accessor).into(), attributes }
    }

    /// `None` for an accessor.
    #[inline(always)]
    pub fn value(self) -> Option<Value> {
        (!self.attributes.has(Attributes::ACCESSOR)).then_some(self.slot)
    }

    #[inline]
    pub fn accessor(self) -> Option<Accessor> {
        self.attributes.has(Attributes::ACCESSOR).then(|| self.slot.as_gc::<Accessor>().map(|it| *it))?
    }

    pub fn is_writable(self) -> bool {
        self.attributes.has(Attributes::WRITABLE)
    }

    pub fn is_enumerable(self) -> bool {
        self.attributes.has(Attributes::ENUMERABLE)
    }

    pub fn is_configurable(self) -> bool {
        self.attributes.has(Attributes::CONFIGURABLE)
    }
}

/// A property descriptor, in which any field may be absent. `get: Some(None)` is `get: undefined`.
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub writable: Option<bool>,
    pub get: Option<Option<Object>>,
    pub set: Option<Option<Object>>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    pub fn from_value(value: Value) -> Self {
        Self { value: Some(value), ..Self::default() }
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// The property that results from applying this to `current`, without validation.
    pub fn apply_to(&self, vm: &mut Vm, current: Option<Property>) -> Property {
        let current = current.unwrap_or(Property::data(Value::UNDEFINED, Attributes::NONE));
        let attributes = Attributes::NONE
            .with(Attributes::WRITABLE, self.writable.unwrap_or(current.is_writable()))
            .with(Attributes::ENUMERABLE, self.enumerable.unwrap_or(current.is_enumerable()))
            .with(Attributes::CONFIGURABLE, self.configurable.unwrap_or(current.is_configurable()));
        if self.is_data() || !(self.is_accessor() || current.accessor().is_some()) {
            return Property::data(self.value.or(current.value()).unwrap_or_default(), attributes);
        }
        let old = current.accessor().unwrap_or_default();
        let accessor =
            Accessor { getter: self.get.unwrap_or(old.getter), setter: self.set.unwrap_or(old.setter) };
        Property::new_accessor(vm, accessor, attributes)
    }
}

impl From<Property> for Descriptor {
    fn from(property: Property) -> Self {
        Self {
            value: property.value(),
            writable: property.value().map(|_| property.is_writable()),
            get: property.accessor().map(|it| it.getter),
            set: property.accessor().map(|it| it.setter),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Vm {
    /// #sec-topropertydescriptor
    #[allow(clippy::wrong_self_convention, reason = "the specification's name")]
    pub fn to_property_descriptor(&mut self, value: Value) -> Completion<Descriptor> {
        let Some(object) = value.as_object() else {
            return Err(self.throw_type_error_about(value, |it| {
                format!("Property description must be an object: {it}")
            }));
        };
        let get_field = |vm: &mut Self, name| {
            let key = vm.name(name);
            let may_be_present =
                vm.look_up_constant_key(object, key).is_some() || vm.has_property(object, key)?;
            if may_be_present { vm.get_if_present(object, key) } else { Ok(None) }
        };
        let get_accessor = |vm: &mut Self, name, accessor_kind| match get_field(vm, name)? {
            Some(it) if !it.is_undefined() && it.as_callable().is_none() => {
                Err(vm.throw_type_error_about(it, |it| format!("{accessor_kind} must be a function: {it}")))
            }
            found => Ok(found.map(Value::as_object)),
        };
        let descriptor = Descriptor {
            enumerable: get_field(self, Name::Enumerable)?.map(Value::to_boolean),
            configurable: get_field(self, Name::Configurable)?.map(Value::to_boolean),
            value: get_field(self, Name::Value)?,
            writable: get_field(self, Name::Writable)?.map(Value::to_boolean),
            get: get_accessor(self, Name::Get, "Getter")?,
            set: get_accessor(self, Name::Set, "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return Err(self.throw_type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            ));
        }
        Ok(descriptor)
    }

    /// #sec-frompropertydescriptor
    pub fn descriptor_to_object(&mut self, descriptor: &Descriptor) -> Object {
        let to_value = |it: Option<Object>| it.map_or(Value::UNDEFINED, Value::from);
        let object = self.new_object();
        for (name, value) in [
            (Name::Value, descriptor.value),
            (Name::Writable, descriptor.writable.map(Value::from)),
            (Name::Get, descriptor.get.map(to_value)),
            (Name::Set, descriptor.set.map(to_value)),
            (Name::Enumerable, descriptor.enumerable.map(Value::from)),
            (Name::Configurable, descriptor.configurable.map(Value::from)),
        ] {
            if let Some(value) = value {
                self.put_data_property(object, name, value, Attributes::ALL);
            }
        }
        object
    }
}
