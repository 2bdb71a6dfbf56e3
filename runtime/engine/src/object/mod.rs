//! Objects: a shape, slots for named properties, dense elements, and optional Rust data.

mod arguments;
mod array;
mod array_buffer;
mod builder;
pub mod cache;
mod elements;
mod enumeration_cache;
mod exotic;
mod function;
mod internal;
mod key_table;
mod operations;
mod ordinary;
mod property;
mod shape;
mod sparse;
mod storage;
mod typed_array;
mod wrapper;

use std::any::TypeId;
use std::marker::PhantomData;
use std::ptr::NonNull;

pub use arguments::ArgumentsTemplate;
pub use array_buffer::{ArrayBuffer, DataView};
pub use builder::{ArrayBuilder, ObjectBuilder};
pub use enumeration_cache::EnumerationCache;
pub use exotic::Exotic;
pub use function::{Bound, BuiltinId, Closure, Native, NativeFn, StepFn};
pub use operations::IntegrityLevel;
pub use ordinary::is_compatible_descriptor;
pub use property::{Accessor, Attributes, Descriptor, PendingValue, Property, PropertyCell};
pub use shape::Shape;
pub use typed_array::{ElementKind, TypedArray};
pub use wrapper::unwrap_primitive;

use crate::heap::{Field, Gc, Header, Heap, Kind, Mark, Marker, Owner, VTable, impl_cell_handle};
use crate::value::Value;
use crate::vm::Vm;

/// Bits of an object's header.
pub mod flags {
    pub const NOT_EXTENSIBLE: u8 = 1;
    /// Indexed properties are in the shape, and there are no dense elements.
    pub const SPARSE: u8 = 2;
    pub const READONLY_LENGTH: u8 = 4;
    pub const READONLY_ELEMENTS: u8 = 8;
    pub const NON_CONFIGURABLE_ELEMENTS: u8 = 16;
    /// The slots are in a separate cell instead of inline in the object.
    pub const OUT_OF_LINE_SLOTS: u8 = 32;
    pub const CONSTRUCTOR: u8 = 64;

    /// Any of these flags disables the fast paths that add or move elements.
    pub const RESTRICTED: u8 = NOT_EXTENSIBLE | SPARSE | READONLY_LENGTH;
}

pub use crate::bytecode::MAX_INLINE_SLOTS;
/// The inline slot capacity of an object without a size hint.
const DEFAULT_INLINE_SLOTS: usize = 4;

/// `header.len` counts the dense elements. `header.extra` is the slot capacity available to
/// cached transitions, which is 0 for a non-extensible object.
#[repr(C)]
struct ObjectCell {
    header: Header,
    shape: Field<Gc<Shape>>,
    slots: Field<NonNull<Field<Value>>>,
    elements: Field<NonNull<Field<Value>>>,
}

/// A pointer to an object on the GC heap. `==` compares identity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(NonNull<ObjectCell>);

/// The internal slots of a kind of object, such as a Map's entries.
pub trait ObjectData: Mark + Sized {
    const KIND: Kind = Kind::Data;
    /// Needs a `KIND` that is marked as exotic.
    const EXOTIC: Option<&'static dyn Exotic> = None;
}

/// The kind that only objects with a `T` have, which saves comparing the vtable's type.
#[inline(always)]
fn get_exclusive_kind<T: ObjectData>() -> Option<Kind> {
    match TypeId::of::<T>() {
        id if id == TypeId::of::<Closure>() => Some(Kind::Closure),
        id if id == TypeId::of::<Native>() => Some(Kind::Native),
        id if id == TypeId::of::<Bound>() => Some(Kind::Bound),
        id if id == TypeId::of::<TypedArray>() => Some(Kind::TypedArray),
        _ => None,
    }
}

/// An object that is known to hold a `T`.
pub struct Instance<T> {
    handle: Object,
    data_type: PhantomData<T>,
}

// The limits on data and inline slots keep every object small.
impl_cell_handle!(Object, ObjectCell, mark_small_cell);

impl Object {
    /// The size of the fields common to all objects.
    pub const BYTES: usize = size_of::<ObjectCell>();

    #[inline(always)]
    pub fn header(&self) -> &Header {
        &self.fields().header
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.header().kind
    }

    #[inline(always)]
    pub fn shape(self) -> Gc<Shape> {
        self.fields().shape.get()
    }

    /// The stored prototype. [`Vm::get_prototype_of`] also runs proxy traps.
    #[inline(always)]
    pub fn prototype(self) -> Option<Object> {
        self.shape().prototype()
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        (Kind::Native..=Kind::CallableProxy).contains(&self.kind())
    }

    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.header().has(flags::CONSTRUCTOR)
    }

    #[inline(always)]
    pub fn has_vtable(self) -> bool {
        self.kind() >= Kind::Data && self.kind() != Kind::Closure
    }

    #[inline(always)]
    pub fn exotic(self) -> Option<&'static dyn Exotic> {
        if self.kind() >= Kind::CallableProxy {
            // SAFETY: `Heap::new_instance` writes a vtable for every kind from `CallableProxy` on.
            unsafe { VTable::get_vtable_and_data(self.cell()).0.exotic }
        } else {
            None
        }
    }

    /// The internal slots, if the object has those of a `T`.
    #[inline(always)]
    pub fn data<T: ObjectData>(self) -> Option<Instance<T>> {
        let has_matching_type = match get_exclusive_kind::<T>() {
            Some(kind) => self.kind() == kind,
            None if !self.has_vtable() => false,
            // SAFETY: the previous arm excludes objects without a vtable.
            None => unsafe { VTable::get_vtable_and_data(self.cell()).0.type_id == TypeId::of::<T>() },
        };
        has_matching_type.then_some(Instance { handle: self, data_type: PhantomData })
    }

    /// # Safety
    /// The object holds a `T`.
    #[inline(always)]
    pub unsafe fn data_unchecked<T: ObjectData>(self) -> Instance<T> {
        Instance { handle: self, data_type: PhantomData }
    }

    #[inline(always)]
    pub fn mark_children(self, marker: &mut Marker) {
        self.shape().mark(marker);
        self.mark_slots(marker);
        self.mark_elements(marker);
        if let Some(closure) = self.data::<Closure>() {
            Closure::mark(&closure, marker);
        }
    }
}

impl Value {
    /// See [`Object::data`].
    #[inline(always)]
    pub fn data<T: ObjectData>(self) -> Option<Instance<T>> {
        self.as_object()?.data()
    }
}

impl<T: ObjectData> Instance<T> {
    const DATA_OFFSET: usize =
        Object::BYTES + if matches!(T::KIND, Kind::Closure) { 0 } else { size_of::<&VTable>() };

    #[inline(always)]
    pub fn object(self) -> Object {
        self.handle
    }
}

impl<T: ObjectData> std::ops::Deref for Instance<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: an `Instance<T>` is only made for an object that holds a `T`.
        unsafe { self.handle.0.byte_add(Self::DATA_OFFSET).cast().as_ref() }
    }
}

impl<T> Clone for Instance<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Instance<T> {}

impl<T> Owner for Instance<T> {
    #[inline(always)]
    fn owner_cell(self) -> NonNull<Header> {
        self.handle.cell()
    }
}

// SAFETY: marks the cell.
unsafe impl<T: 'static> Mark for Instance<T> {
    fn mark(&self, marker: &mut Marker) {
        self.handle.mark(marker);
    }
}

impl<T> From<Instance<T>> for Object {
    fn from(instance: Instance<T>) -> Self {
        instance.handle
    }
}

impl<T> From<Instance<T>> for Value {
    fn from(instance: Instance<T>) -> Self {
        instance.handle.into()
    }
}

/// These methods return unrooted objects.
impl Heap {
    /// Allocates `slot_capacity` inline slots. The caller initializes the first `shape.slot_count()`.
    #[inline(always)]
    fn allocate_object(
        &mut self,
        kind: Kind,
        shape: Gc<Shape>,
        fixed_bytes: usize,
        slot_capacity: usize,
    ) -> Object {
        assert!(slot_capacity <= MAX_INLINE_SLOTS);
        let bytes = (fixed_bytes + slot_capacity * size_of::<Value>()).next_multiple_of(16);
        let header = || Header::new(kind, 0, ((bytes - fixed_bytes) / size_of::<Value>()) as u16, 0);
        let cell = self.allocate_cell(bytes, header()).cast::<ObjectCell>();
        // SAFETY: `cell` was just allocated with `fixed_bytes`, at least an `ObjectCell`, plus the inline slots.
        unsafe {
            cell.write(ObjectCell {
                header: header(),
                shape: Field::new(shape),
                slots: Field::new(cell.byte_add(fixed_bytes).cast()),
                elements: Field::new(elements::get_empty_elements()),
            });
        }
        Object(cell)
    }

    /// An object without data whose slots are `values`, with capacity for `spare_slots` more.
    #[inline(always)]
    pub fn new_object(
        &mut self,
        kind: Kind,
        shape: Gc<Shape>,
        values: &[Value],
        spare_slots: usize,
    ) -> Object {
        assert!(kind < Kind::Data && shape.slot_count() == values.len());
        let object = self.allocate_object(kind, shape, Object::BYTES, values.len() + spare_slots);
        object.slots().iter().zip(values).for_each(|(slot, &value)| slot.set(object, value));
        object
    }

    /// `shape` must have no slots.
    #[inline(always)]
    pub fn new_instance<T: ObjectData>(
        &mut self,
        kind: Kind,
        shape: Gc<Shape>,
        data: T,
        spare_slots: usize,
    ) -> Instance<T> {
        debug_assert!(shape.slot_count() == 0 && (kind >= Kind::CallableProxy) == T::EXOTIC.is_some());
        // The cell's layout follows from its kind, so a mismatched `ObjectData::KIND` would be unsound.
        let has_shared_kind = |kind| {
            kind >= Kind::Data
                && !matches!(kind, Kind::Closure | Kind::Native | Kind::Bound | Kind::TypedArray)
        };
        assert!(
            get_exclusive_kind::<T>()
                .map_or(has_shared_kind(kind) && has_shared_kind(T::KIND), |it| it == kind)
        );
        let offset = Instance::<T>::DATA_OFFSET;
        let object =
            self.allocate_object(kind, shape, offset + size_of::<T>().next_multiple_of(8), spare_slots);
        // SAFETY: `allocate_object` reserved `offset + size_of::<T>()` bytes for the vtable pointer and `data`.
        unsafe {
            if T::KIND != Kind::Closure {
                object.0.add(1).cast::<&'static VTable>().write(const { &VTable::new::<T>(T::EXOTIC) });
            }
            object.0.byte_add(offset).cast::<T>().write(data);
        }
        if std::mem::needs_drop::<T>() {
            self.register_destructor(object.cell());
        }
        Instance { handle: object, data_type: PhantomData }
    }
}

impl Vm {
    /// `{}`
    #[inline]
    pub fn new_object(&mut self) -> Object {
        let object =
            self.heap.new_object(Kind::Ordinary, self.realm().shapes.object, &[], DEFAULT_INLINE_SLOTS);
        self.root_value(object)
    }

    /// #sec-ordinaryobjectcreate
    pub fn new_object_with_prototype(&mut self, prototype: Option<Object>) -> Object {
        let shape = self.get_root_shape(prototype, Kind::Ordinary);
        let object = self.heap.new_object(Kind::Ordinary, shape, &[], shape.size_hint().max(2));
        self.root_value(object)
    }

    /// An object with the keys of `shape` (see [`Vm::shape_with_keys`]). Skips the shape transitions.
    #[inline]
    pub fn new_object_with_shape(&mut self, shape: Gc<Shape>, values: &[Value]) -> Object {
        let object = self.heap.new_object(Kind::Ordinary, shape, values, 0);
        self.root_value(object)
    }

    /// An object with the internal slots `data`.
    #[inline]
    pub fn new_instance<T: ObjectData>(
        &mut self,
        prototype: impl Into<Option<Object>>,
        data: T,
    ) -> Instance<T> {
        self.new_instance_of_kind(T::KIND, prototype.into(), data)
    }

    /// For proxies, whose kind depends on their target.
    pub fn new_instance_of_kind<T: ObjectData>(
        &mut self,
        kind: Kind,
        prototype: Option<Object>,
        data: T,
    ) -> Instance<T> {
        let shape = self.get_root_shape(prototype, kind);
        let instance = self.heap.new_instance(kind, shape, data, shape.size_hint().min(8));
        self.root_value(instance)
    }
}
