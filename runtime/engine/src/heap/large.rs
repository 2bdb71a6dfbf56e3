//! Cells above the largest size class. Each is a separate allocation, with its bits in a prefix.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::NonNull;

use super::Header;
use super::block::GRANULE;
use super::poison::poison_memory;
use super::system::{allocate_memory, free_memory};

/// Precedes a large cell, and has the same bits as a block's bitmaps.
#[derive(Default)]
#[repr(align(16))]
pub struct Prefix {
    pub is_marked: Cell<bool>,
    #[cfg(debug_assertions)]
    pub is_dirty: Cell<bool>,
}

impl Prefix {
    /// # Safety
    /// `cell` is a large cell that is not freed during `'a`.
    #[inline]
    pub unsafe fn from_cell<'a>(cell: NonNull<Header>) -> &'a Self {
        // SAFETY: `LargeCell::new` wrote the prefix directly before `cell`.
        unsafe { cell.cast::<Self>().sub(1).as_ref() }
    }
}

/// Owns the memory of one large cell.
pub struct LargeCell {
    cell: NonNull<Header>,
    bytes: usize,
}

impl LargeCell {
    /// The cell is unmarked, and its `bytes` are uninitialised.
    pub fn new(bytes: usize) -> Self {
        let prefix = allocate_memory(get_layout(bytes)).cast::<Prefix>();
        // SAFETY: `get_layout` has room for a prefix, followed by the cell.
        unsafe {
            prefix.write(Prefix::default());
            Self { cell: prefix.add(1).cast(), bytes }
        }
    }

    pub fn cell(&self) -> NonNull<Header> {
        self.cell
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn prefix(&self) -> &Prefix {
        // SAFETY: the memory is freed only when `self` is dropped.
        unsafe { Prefix::from_cell(self.cell) }
    }

    pub fn clear_bits(&self) {
        self.prefix().is_marked.set(false);
        #[cfg(debug_assertions)]
        self.prefix().is_dirty.set(false);
    }

    /// # Safety
    /// The cell is unreachable.
    pub unsafe fn poison_contents(&self, is_stressed: bool) {
        // SAFETY: `self` owns the range, and the caller guarantees that it is unused.
        unsafe { poison_memory(self.cell.cast(), self.bytes, is_stressed) }
    }
}

impl Drop for LargeCell {
    fn drop(&mut self) {
        // SAFETY: `new` allocated the prefix with this layout, and the heap drops only unreachable cells.
        unsafe { free_memory(self.cell.cast::<Prefix>().sub(1).cast(), get_layout(self.bytes)) }
    }
}

fn get_layout(cell_bytes: usize) -> Layout {
    Layout::from_size_align(size_of::<Prefix>() + cell_bytes, GRANULE)
        .expect("each cell kind has a maximum size below `isize::MAX`")
}
