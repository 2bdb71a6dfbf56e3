//! The heap: a precise, non-moving mark-and-sweep collector over size-class blocks.
//!
//! Allocation never collects. It sets `safepoint_requested`, and the engine collects at its next safepoint.

mod barrier;
mod block;
mod cell;
mod derive;
mod large;
mod limit;
mod mark;
mod poison;
mod system;
#[cfg(test)]
mod tests;
mod thread_state;
mod verify;

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use barrier::{Field, GcOnceCell, GcRefCell, Owner, write_barrier};
use block::{
    BLOCK_BYTES, BLOCKS_PER_CHUNK, Block, CHUNK_LAYOUT, MAX_SMALL_BYTES, SIZE_CLASSES, SizeClass,
    get_class_index,
};
pub(crate) use cell::impl_cell_handle;
pub use cell::{Gc, Header, Kind, VTable};
pub use derive::{Mark, assert_plain_data};
pub use derive::{mark_fields, mark_variants};
use large::{LargeCell, Prefix};
pub use mark::Marker;
use system::{allocate_memory, free_memory};
pub use thread_state::{MemoryReservation, has_memory_limit, is_termination_requested};
use verify::Verifier;

use crate::value::Value;

/// The minimum allocation budget between collections, without a memory limit.
const MIN_GROWTH_BYTES: usize = 4 << 20;

/// The flags that safepoints poll. Other threads may set them.
#[derive(Default)]
pub struct Signals {
    /// A collection is due, or `interrupted` is set.
    pub safepoint_requested: AtomicBool,
    pub interrupted: AtomicBool,
    /// `interrupted` was set because the memory limit was exceeded.
    pub exhausted: AtomicBool,
}

impl Signals {
    /// Requests termination at the next safepoint.
    pub fn request_termination(&self) {
        self.interrupted.store(true, Ordering::SeqCst);
        self.safepoint_requested.store(true, Ordering::SeqCst);
    }

    /// Requests termination because the memory limit was exceeded.
    #[cold]
    pub fn terminate_for_memory_limit(&self) {
        self.exhausted.store(true, Ordering::SeqCst);
        self.request_termination();
    }
}

pub struct Heap {
    classes: [SizeClass; SIZE_CLASSES.len()],
    empty_blocks: Vec<Block>,
    chunks: Vec<NonNull<u8>>,
    large_cells: Vec<LargeCell>,
    /// Cells whose Rust data has a destructor.
    droppable_cells: Vec<NonNull<Header>>,
    /// Values that native code holds; see [`crate::vm::Vm::root_value`].
    pub(crate) root_stack: Vec<Value>,
    pub(crate) signals: Arc<Signals>,
    pub(crate) limit: limit::Limit,
    /// Since the last sweep.
    allocated_bytes: usize,
    /// A collection is due when `allocated_bytes` reaches this.
    budget_bytes: usize,
    live_bytes: usize,
    was_marking_aborted: bool,
    stress: Option<Stress>,
}

#[derive(Default)]
struct Stress {
    /// The number of collections so far, plus the megabytes that they marked.
    total_work: usize,
    safepoints_to_skip: usize,
}

impl Heap {
    /// If `is_stressed`, nearly every safepoint collects, freed cells are poisoned, and the heap is verified.
    pub fn new(is_stressed: bool) -> Self {
        Self {
            classes: SIZE_CLASSES.map(SizeClass::new),
            empty_blocks: Vec::new(),
            chunks: Vec::new(),
            large_cells: Vec::new(),
            droppable_cells: Vec::new(),
            root_stack: Vec::new(),
            signals: Arc::new(Signals { safepoint_requested: is_stressed.into(), ..Signals::default() }),
            limit: limit::Limit::NONE,
            allocated_bytes: 0,
            budget_bytes: MIN_GROWTH_BYTES,
            live_bytes: 0,
            was_marking_aborted: false,
            stress: is_stressed.then(Stress::default),
        }
    }

    /// Returns a cell of at least `bytes` with only its header written.
    #[inline(always)]
    pub fn allocate_cell(&mut self, bytes: usize, header: Header) -> NonNull<Header> {
        let cell = if bytes <= MAX_SMALL_BYTES {
            let class_index = get_class_index(bytes);
            let cell = self.classes[class_index]
                .take_cell()
                .unwrap_or_else(|| self.allocate_from_next_run(class_index));
            #[cfg(address_sanitizer)]
            poison::unpoison_memory(cell.cast(), bytes.next_multiple_of(block::GRANULE));
            cell
        } else {
            header.set_flags(Header::LARGE);
            self.allocate_large_cell(bytes)
        };
        // SAFETY: the cell is free, aligned, and at least one granule long.
        unsafe { cell.write(header) };
        cell
    }

    /// The size of the cell that `allocate` returns for `bytes`.
    #[inline]
    pub fn get_cell_size(bytes: usize) -> usize {
        if bytes <= MAX_SMALL_BYTES { SIZE_CLASSES[get_class_index(bytes)] } else { bytes }
    }

    #[cold]
    #[inline(never)]
    fn allocate_from_next_run(&mut self, class_index: usize) -> NonNull<Header> {
        loop {
            if let Some(bytes) = self.classes[class_index].find_free_run() {
                self.count_allocation(bytes);
                return self.classes[class_index].take_cell().expect("a free run has at least one cell");
            }
            let block = self.empty_blocks.pop().unwrap_or_else(|| self.add_chunk());
            self.classes[class_index].add_empty_block(block, self.stress.is_some());
        }
    }

    /// Returns the first block of a new chunk, and adds the others to `empty_blocks`.
    fn add_chunk(&mut self) -> Block {
        let chunk = allocate_memory(CHUNK_LAYOUT);
        self.chunks.push(chunk);
        // SAFETY: `CHUNK_LAYOUT` has `BLOCKS_PER_CHUNK` aligned blocks.
        let get_block = |index| unsafe { Block::from_start(chunk.add(index * BLOCK_BYTES)) };
        self.empty_blocks.extend((1..BLOCKS_PER_CHUNK).rev().map(get_block));
        get_block(0)
    }

    /// Frees each chunk whose blocks are all empty.
    fn release_empty_chunks(&mut self) {
        self.chunks.sort_unstable();
        let get_chunk_index =
            |block: &Block| self.chunks.partition_point(|&start| start <= block.start()) - 1;
        let mut empty_counts = vec![0; self.chunks.len()];
        self.empty_blocks.iter().for_each(|block| empty_counts[get_chunk_index(block)] += 1);
        self.empty_blocks.retain(|block| empty_counts[get_chunk_index(block)] < BLOCKS_PER_CHUNK);
        let mut empty_counts = empty_counts.into_iter();
        for chunk in self.chunks.extract_if(.., |_| empty_counts.next() == Some(BLOCKS_PER_CHUNK)) {
            // SAFETY: every block of `chunk` was in `empty_blocks`, and has been removed from it.
            unsafe { free_memory(chunk, CHUNK_LAYOUT) }
        }
    }

    #[cold]
    #[inline(never)]
    fn allocate_large_cell(&mut self, bytes: usize) -> NonNull<Header> {
        self.enforce_cell_limit(bytes);
        self.count_allocation(bytes);
        self.large_cells.push_mut(LargeCell::new(bytes)).cell()
    }

    /// Counts bytes toward the next collection. Call it for memory that a cell owns outside the heap.
    #[inline]
    pub fn count_allocation(&mut self, bytes: usize) {
        self.allocated_bytes = self.allocated_bytes.saturating_add(bytes);
        if self.allocated_bytes >= self.budget_bytes {
            self.signals.safepoint_requested.store(true, Ordering::Relaxed);
        }
    }

    /// Registers `cell`, which has a vtable, so that its Rust data is dropped when it is swept.
    pub fn register_destructor(&mut self, cell: NonNull<Header>) {
        self.droppable_cells.push(cell);
    }

    pub fn is_stressed(&self) -> bool {
        self.stress.is_some()
    }

    pub fn live_bytes(&self) -> usize {
        self.live_bytes
    }

    pub fn should_collect(&mut self) -> bool {
        match &mut self.stress {
            Some(Stress { safepoints_to_skip: 0, .. }) => return true,
            Some(stress) => stress.safepoints_to_skip -= 1,
            None => {}
        }
        self.allocated_bytes >= self.budget_bytes
    }

    /// Starts a collection. The caller marks its roots, calls [`Marker::finish`], then calls [`Self::sweep`].
    ///
    /// `can_abort` is ignored if the previous collection was aborted, so repeated interrupts cannot prevent sweeping.
    pub fn start_marking(&mut self, can_abort: bool) -> Marker {
        #[cfg(debug_assertions)]
        if self.is_stressed() && !self.was_marking_aborted {
            self.verify_barriers();
        }
        self.classes.iter_mut().for_each(SizeClass::clear_bitmaps);
        self.large_cells.iter().for_each(LargeCell::clear_bits);
        let verifier = self.is_stressed().then(|| Box::new(Verifier::new(self)));
        let mut marker = Marker::new(can_abort && !self.was_marking_aborted, verifier);
        self.root_stack.mark(&mut marker);
        marker
    }

    /// Replaces [`Self::sweep`] when marking is incomplete. Every cell counts as live until the next collection.
    #[cold]
    pub fn abort_marking(&mut self) {
        self.classes.iter_mut().for_each(SizeClass::discard_free_runs);
        // The extra budget lets the next script release data before a collection.
        self.budget_bytes = self.allocated_bytes.saturating_add(MIN_GROWTH_BYTES);
        self.was_marking_aborted = true;
    }

    /// Frees the unmarked cells. The marks remain valid until the next [`Self::start_marking`].
    pub fn sweep(&mut self, marker: &Marker) {
        self.was_marking_aborted = false;
        self.droppable_cells.retain(|&cell| {
            // SAFETY: every listed cell has a vtable, and an unmarked one is removed as its data is dropped.
            unsafe { is_marked(cell) || (cell::drop_data(cell), false).1 }
        });
        let is_stressed = self.is_stressed();
        for dead in self.large_cells.extract_if(.., |large| !large.prefix().is_marked.get()) {
            // SAFETY: marking is complete, so an unmarked cell is unreachable.
            unsafe { dead.poison_contents(is_stressed) };
        }
        let mut live_bytes =
            marker.external_bytes() + self.large_cells.iter().map(LargeCell::bytes).sum::<usize>();
        for class in &mut self.classes {
            live_bytes += class.sweep_blocks(&mut self.empty_blocks, is_stressed);
        }
        self.live_bytes = live_bytes;
        self.allocated_bytes = 0;
        self.budget_bytes = live_bytes.max(MIN_GROWTH_BYTES);
        if let Some(stress) = &mut self.stress {
            // Long programs and large heaps would never finish at one collection for each safepoint.
            stress.total_work += 1 + (live_bytes >> 20);
            stress.safepoints_to_skip = (1 << (stress.total_work / 1024).min(20)) - 1 + (live_bytes >> 18);
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: no cell is used after the heap, and destructors run before their memory is freed.
        unsafe {
            self.droppable_cells.iter().for_each(|&cell| cell::drop_data(cell));
            self.chunks.iter().for_each(|&chunk| free_memory(chunk, CHUNK_LAYOUT));
        }
    }
}

/// # Safety
/// `cell` is allocated.
#[inline]
unsafe fn is_marked(cell: NonNull<Header>) -> bool {
    // SAFETY: `allocate` sets `LARGE` exactly for the cells that have a prefix; the others are in blocks.
    unsafe {
        if cell.as_ref().has(Header::LARGE) {
            Prefix::from_cell(cell).is_marked.get()
        } else {
            Block::is_marked(cell)
        }
    }
}

/// Returns whether `cell` was unmarked.
///
/// # Safety
/// `cell` is allocated.
#[inline]
unsafe fn set_mark_bit(cell: NonNull<Header>) -> bool {
    // SAFETY: `allocate` sets `LARGE` exactly for the cells that have a prefix; the others are in blocks.
    unsafe {
        if cell.as_ref().has(Header::LARGE) {
            !Prefix::from_cell(cell).is_marked.replace(true)
        } else {
            Block::set_mark_bit(cell)
        }
    }
}
