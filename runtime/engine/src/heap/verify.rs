//! The heap verifier, which runs in every collection of a stressed heap and panics on a violation.
//!
//! 1. Every reference passed to the marker is the start of an allocated cell with a valid header.
//! 2. In debug builds: a cell that survived the previous collection, and has not been passed to
//!    [`super::write_barrier`] since, has strong references only to cells that also survived.
//!    A generational collector depends on this invariant.

use std::ptr::NonNull;

use rustc_hash::FxHashSet;

use super::block::{BLOCK_BYTES, BLOCKS_PER_CHUNK, is_cell_offset};
use super::large::LargeCell;
use super::poison::is_poisoned;
use super::{Header, Heap, Kind, VTable};
use crate::object::Object;

/// The addresses that the heap owns, as of the start of a collection.
pub struct Verifier {
    /// Sorted by address.
    chunks: Vec<ChunkLayout>,
    large_cells: FxHashSet<NonNull<Header>>,
    /// While barriers are verified: the cell whose references must all be marked already.
    clean_owner: Option<NonNull<Header>>,
}

struct ChunkLayout {
    start: usize,
    /// The cell size of each block; zero for an empty block.
    cell_bytes: [u16; BLOCKS_PER_CHUNK],
}

impl Verifier {
    pub fn new(heap: &Heap) -> Self {
        let to_layout = |start: &NonNull<u8>| ChunkLayout { start: start.addr().get(), cell_bytes: [0; _] };
        let mut verifier = Self {
            chunks: heap.chunks.iter().map(to_layout).collect(),
            large_cells: heap.large_cells.iter().map(LargeCell::cell).collect(),
            clean_owner: None,
        };
        verifier.chunks.sort_unstable_by_key(|chunk| chunk.start);
        for class in &heap.classes {
            for block in class.blocks() {
                let (chunk_index, block_index) =
                    verifier.find_block(block.start().addr().get()).expect("every block is in a chunk");
                verifier.chunks[chunk_index].cell_bytes[block_index] = class.cell_bytes() as u16;
            }
        }
        verifier
    }

    /// The indices of the chunk, and of the block in that chunk, that contain `address`.
    #[inline(always)]
    fn find_block(&self, address: usize) -> Option<(usize, usize)> {
        let chunk_index = match self.chunks.len() {
            1 => 0,
            _ => self.chunks.partition_point(|chunk| chunk.start <= address).checked_sub(1)?,
        };
        let block_index = address.wrapping_sub(self.chunks[chunk_index].start) / BLOCK_BYTES;
        (block_index < BLOCKS_PER_CHUNK).then_some((chunk_index, block_index))
    }

    /// Checks both invariants for a reference to `cell` that is about to be marked.
    #[cold]
    #[inline(never)]
    pub fn verify_strong_reference(&self, cell: NonNull<Header>) {
        self.verify_cell(cell);
        if let Some(owner) = self.clean_owner {
            // SAFETY: `verify_cell` accepted `cell`, and `owner` survived the previous collection.
            unsafe {
                assert!(
                    super::is_marked(cell),
                    "heap verifier: missed write barrier: surviving {} refers to new {}",
                    describe_cell(owner),
                    describe_cell(cell)
                );
            }
        }
    }

    /// Panics unless `cell` is an allocated cell. Reads no memory outside the heap.
    #[cold]
    pub fn verify_cell(&self, cell: NonNull<Header>) {
        if let Err(reason) = self.check_cell(cell) {
            panic!("heap verifier: reference {cell:p} {reason}");
        }
    }

    #[inline(always)]
    fn check_cell(&self, cell: NonNull<Header>) -> Result<(), &'static str> {
        let address = cell.addr().get();
        let block = self.find_block(address);
        if let Some((chunk_index, block_index)) = block {
            match self.chunks[chunk_index].cell_bytes[block_index] {
                0 => return Err("points into a freed block"),
                cell_bytes if is_cell_offset(address % BLOCK_BYTES, cell_bytes.into()) => {}
                _ => return Err("is not on a cell boundary"),
            }
        } else if !self.large_cells.contains(&cell) {
            return Err("is outside the heap, or points to a freed large cell");
        }
        // SAFETY: `cell` is a cell boundary in this heap, and only a stressed heap has a verifier.
        // The header is read as a `Header` only after its first byte proves to be a `Kind`.
        unsafe {
            if is_poisoned(cell.cast()) {
                Err("points to a freed cell")
            } else if cell.cast::<u8>().read() > Kind::LAST as u8 {
                Err("points to a header with an invalid kind")
            } else if cell.as_ref().has(Header::LARGE) != block.is_none() {
                Err("points to a header whose LARGE flag contradicts its location")
            } else {
                Ok(())
            }
        }
    }
}

#[cfg(debug_assertions)]
impl Heap {
    /// Requires that the marks are those of a completed collection, and leaves them unchanged.
    pub(super) fn verify_barriers(&self) {
        let mut marker = super::Marker::new(false, Some(Box::new(Verifier::new(self))));
        let mut verify_owner = |owner| {
            marker.verifier.as_mut().expect("set above").clean_owner = Some(owner);
            // SAFETY: `owner` is marked, so the last sweep did not free it.
            unsafe {
                marker.mark_children(owner);
                assert!(
                    !marker.has_pending_ephemerons(),
                    "heap verifier: missed write barrier: surviving {} has a new ephemeron key",
                    describe_cell(owner)
                );
            }
        };
        for block in self.classes.iter().flat_map(|class| class.blocks()) {
            block.visit_clean_survivors(&mut verify_owner);
        }
        for large in &self.large_cells {
            if large.prefix().is_marked.get() && !large.prefix().is_dirty.get() {
                verify_owner(large.cell());
            }
        }
    }
}

/// The kind, Rust type and address of `cell`.
///
/// # Safety
/// `cell` is allocated and initialised.
unsafe fn describe_cell(cell: NonNull<Header>) -> String {
    // SAFETY: the kind determines whether `cell` is an object, and whether it has a vtable.
    unsafe {
        let kind = cell.as_ref().kind;
        if kind == Kind::GcBox || (kind >= Kind::Ordinary && Object::from_cell(cell).has_vtable()) {
            format!("{kind:?}<{}> at {cell:p}", (VTable::get_vtable_and_data(cell).0.get_type_name)())
        } else {
            format!("{kind:?} at {cell:p}")
        }
    }
}
