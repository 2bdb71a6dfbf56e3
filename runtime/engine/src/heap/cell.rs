//! The header of every cell, and cells that hold a Rust value.

use std::any::TypeId;
use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

use super::{Heap, Mark, Marker};
use crate::object::{Exotic, Object};

/// The layout of a cell. `Ordinary` and the later kinds are objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Kind {
    /// Bytes or values that their owner marks.
    Buffer,
    String,
    Env,
    /// A [`GcBox`] Rust value.
    GcBox,

    Ordinary,
    Arguments,
    Array,
    /// An ordinary object with internal slots. This and the later kinds have a vtable and Rust data.
    Data,
    Native,
    Bound,
    /// Has no vtable: its Rust data follows the object directly.
    Closure,
    /// This and the later kinds have [`Exotic`] behaviour.
    CallableProxy,
    Proxy,
    Namespace,
    MappedArguments,
    StringWrapper,
    TypedArray,
}

impl Kind {
    pub(super) const LAST: Self = Self::TypedArray;
}

/// The meaning of `extra`, `len` and the flags other than `LARGE` depends on `kind`.
#[repr(C, align(8))]
pub struct Header {
    pub(crate) kind: Kind,
    flags: Cell<u8>,
    pub(crate) extra: Cell<u16>,
    pub(crate) len: Cell<u32>,
}

impl Header {
    pub(super) const LARGE: u8 = 0x80;

    #[inline(always)]
    pub const fn new(kind: Kind, flags: u8, extra: u16, len: u32) -> Self {
        Self { kind, flags: Cell::new(flags), extra: Cell::new(extra), len: Cell::new(len) }
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub fn has(&self, flags: u8) -> bool {
        self.flags.get() & flags != 0
    }

    #[inline(always)]
    pub(crate) fn set_flags(&self, flags: u8) {
        self.flags.set(self.flags.get() | flags);
    }

    pub(crate) fn clear_flags(&self, flags: u8) {
        self.flags.set(self.flags.get() & !flags);
    }
}

/// The operations on the Rust data of a cell, which is stored directly after the pointer to this table.
pub struct VTable {
    pub(crate) type_id: TypeId,
    pub(crate) exotic: Option<&'static dyn Exotic>,
    pub(super) mark: unsafe fn(NonNull<()>, &mut Marker),
    pub(super) clear_dead: unsafe fn(NonNull<()>, &mut Marker),
    pub(super) get_type_name: fn() -> &'static str,
    drop: unsafe fn(NonNull<()>),
}

impl VTable {
    pub const fn new<T: Mark>(exotic: Option<&'static dyn Exotic>) -> Self {
        assert!(align_of::<T>() <= 8 && size_of::<T>() <= 2048);
        // SAFETY: `allocate_gc` and `new_instance` store this table only before a `T`.
        unsafe {
            Self {
                type_id: TypeId::of::<T>(),
                exotic,
                mark: |data, marker| data.cast::<T>().as_ref().mark(marker),
                clear_dead: |data, marker| data.cast::<T>().as_ref().clear_dead(marker),
                get_type_name: std::any::type_name::<T>,
                drop: |data| data.cast::<T>().drop_in_place(),
            }
        }
    }

    /// # Safety
    /// `cell` is a [`GcBox`], or an object with a vtable.
    #[inline(always)]
    pub unsafe fn get_vtable_and_data(cell: NonNull<Header>) -> (&'static Self, NonNull<()>) {
        // SAFETY: both layouts put the table after their fixed part, and the data after the table.
        unsafe {
            let offset = if cell.as_ref().kind == Kind::GcBox { size_of::<Header>() } else { Object::BYTES };
            let table = cell.byte_add(offset).cast::<&'static Self>();
            (table.read(), table.add(1).cast())
        }
    }
}

/// # Safety
/// `cell` has a vtable, and its data is never used again.
pub(super) unsafe fn drop_data(cell: NonNull<Header>) {
    // SAFETY: the caller guarantees that `cell` has a vtable, and that its data is dropped only once.
    unsafe {
        let (table, data) = VTable::get_vtable_and_data(cell);
        (table.drop)(data);
    }
}

#[repr(C)]
pub struct GcBox<T> {
    header: Header,
    vtable: &'static VTable,
    data: T,
}

/// A Rust value on the collected heap. It stays valid while it is reachable from a root.
#[repr(transparent)]
pub struct Gc<T>(NonNull<GcBox<T>>);

impl Heap {
    /// Does not root the result; native code uses [`crate::vm::Vm::allocate_gc`].
    #[inline]
    pub fn allocate_gc<T: Mark>(&mut self, data: T) -> Gc<T> {
        let gc_box = self.allocate_gc_without_drop(data);
        if std::mem::needs_drop::<T>() {
            self.register_destructor(gc_box.cell());
        }
        gc_box
    }

    /// Never runs the destructor of `data`, which must therefore own no resources.
    #[inline]
    pub fn allocate_gc_without_drop<T: Mark>(&mut self, data: T) -> Gc<T> {
        let new_header = || Header::new(Kind::GcBox, 0, 0, 0);
        let cell = self.allocate_cell(size_of::<GcBox<T>>(), new_header());
        let vtable = const { &VTable::new::<T>(None) };
        // SAFETY: `cell` was just allocated with the size of a `GcBox<T>`; `VTable::new` checked the alignment.
        unsafe { cell.cast().write(GcBox { header: new_header(), vtable, data }) };
        Gc(cell.cast())
    }
}

impl<T: Mark> Gc<T> {
    #[inline(always)]
    pub fn cell(self) -> NonNull<Header> {
        self.0.cast()
    }

    /// # Safety
    /// `cell` is a live `GcBox<T>`.
    #[inline(always)]
    pub unsafe fn from_cell(cell: NonNull<Header>) -> Self {
        Self(cell.cast())
    }

    /// # Safety
    /// `cell` is live.
    #[inline]
    pub unsafe fn downcast(cell: NonNull<Header>) -> Option<Self> {
        // SAFETY: the kind is checked before the table is read.
        let matches = unsafe {
            cell.as_ref().kind == Kind::GcBox
                && VTable::get_vtable_and_data(cell).0.type_id == TypeId::of::<T>()
        };
        matches.then_some(Self(cell.cast()))
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: handles are only used while their cell is reachable.
        unsafe { &self.0.as_ref().data }
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> std::hash::Hash for Gc<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// The items shared by the handle types that wrap a `NonNull<$layout>`. `$mark_cell` is the [`Marker`] method for the cell.
macro_rules! impl_cell_handle {
    ($handle:ty, $layout:ty, $mark_cell:ident) => {
        impl $handle {
            /// # Safety
            /// `cell` is live, and has this handle's layout.
            #[inline(always)]
            pub unsafe fn from_cell(cell: NonNull<Header>) -> Self {
                Self(cell.cast())
            }

            #[inline(always)]
            pub fn cell(self) -> NonNull<Header> {
                self.0.cast()
            }

            #[inline(always)]
            fn fields(&self) -> &$layout {
                // SAFETY: the rooting rules keep the cell alive while a handle is in use.
                unsafe { self.0.as_ref() }
            }
        }

        impl $crate::heap::Owner for $handle {
            #[inline(always)]
            fn owner_cell(self) -> NonNull<Header> {
                self.cell()
            }
        }

        // SAFETY: the cell is the handle's only reference.
        unsafe impl Mark for $handle {
            #[inline(always)]
            fn mark(&self, marker: &mut Marker) {
                // SAFETY: a handle reached by marking is live, and the invocation says whether it can be large.
                unsafe { marker.$mark_cell(self.cell()) }
            }
        }
    };
}
pub(crate) use impl_cell_handle;
