//! Mutable references between cells. Every store names the cell that owns the location, and passes
//! through [`write_barrier`].
//!
//! `Cell`, `RefCell` and `OnceCell` do not implement [`Mark`], so heap data cannot hold a reference in one.

use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::ptr::NonNull;

use super::{Gc, Header, Mark, Marker};

/// A handle to the cell whose marking visits a location. For an object's slots and elements, which may
/// be stored in a separate buffer, that is the object.
pub trait Owner: Copy {
    fn owner_cell(self) -> NonNull<Header>;
}

impl<T: Mark> Owner for Gc<T> {
    #[inline(always)]
    fn owner_cell(self) -> NonNull<Header> {
        self.cell()
    }
}

/// Reports that `owner` may refer to cells that it did not refer to before. A raw copy of references
/// into an existing cell must call this once.
///
/// A debug build sets the dirty bit of `owner` for the heap verifier. A full mark-and-sweep collection
/// does not need that bit, so this does nothing in a release build.
#[inline(always)]
pub fn write_barrier(owner: impl Owner) {
    let _cell = owner.owner_cell();
    #[cfg(debug_assertions)]
    // SAFETY: a handle is only used while its cell is allocated.
    unsafe {
        set_dirty_bit(_cell)
    };
}

/// # Safety
/// `cell` is allocated.
#[cfg(debug_assertions)]
#[inline]
unsafe fn set_dirty_bit(cell: NonNull<Header>) {
    // SAFETY: `Heap::allocate` sets `LARGE` exactly for the cells that have a prefix; the others are in blocks.
    unsafe {
        if cell.as_ref().has(Header::LARGE) {
            super::Prefix::from_cell(cell).is_dirty.set(true);
        } else {
            super::Block::set_dirty_bit(cell);
        }
    }
}

/// A `Cell` for a reference.
///
/// `get` does not root its result: root it if script can overwrite the field while it is in use.
#[derive(Default)]
#[repr(transparent)]
pub struct Field<T: Copy>(Cell<T>);

impl<T: Copy> Field<T> {
    pub const fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        self.0.get()
    }

    #[inline(always)]
    pub fn set(&self, owner: impl Owner, value: T) {
        write_barrier(owner);
        self.0.set(value);
    }

    #[inline]
    pub fn replace(&self, owner: impl Owner, value: T) -> T {
        write_barrier(owner);
        self.0.replace(value)
    }

    /// Leaves the default value, which refers to no cell and so needs no barrier.
    #[inline]
    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.0.take()
    }
}

/// A `RefCell` for a container of references. A mutable borrow must end before anything that can collect.
#[derive(Default)]
pub struct GcRefCell<T>(RefCell<T>);

impl<T> GcRefCell<T> {
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    #[inline]
    pub fn borrow(&self) -> Ref<'_, T> {
        self.0.borrow()
    }

    #[inline]
    pub fn borrow_mut(&self, owner: impl Owner) -> RefMut<'_, T> {
        write_barrier(owner);
        self.0.borrow_mut()
    }

    /// A mutable borrow without a barrier, through which no reference may be added.
    #[inline]
    pub fn borrow_for_removal(&self) -> RefMut<'_, T> {
        self.0.borrow_mut()
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.0.take()
    }
}

/// A `OnceCell` for references.
pub struct GcOnceCell<T>(OnceCell<T>);

impl<T> Default for GcOnceCell<T> {
    fn default() -> Self {
        Self(OnceCell::new())
    }
}

impl<T> GcOnceCell<T> {
    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    pub fn get_or_init(&self, owner: impl Owner, initialize: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(|| {
            let value = initialize();
            write_barrier(owner);
            value
        })
    }
}

// SAFETY: marks the one value.
unsafe impl<T: Mark + Copy> Mark for Field<T> {
    #[inline(always)]
    fn mark(&self, marker: &mut Marker) {
        self.get().mark(marker);
    }
}

// SAFETY: marks the one value, or panics if it is mutably borrowed.
unsafe impl<T: Mark> Mark for GcRefCell<T> {
    fn mark(&self, marker: &mut Marker) {
        self.borrow().mark(marker);
    }
}

// SAFETY: marks the value, if there is one.
unsafe impl<T: Mark> Mark for GcOnceCell<T> {
    fn mark(&self, marker: &mut Marker) {
        self.get().into_iter().for_each(|value| value.mark(marker));
    }
}
