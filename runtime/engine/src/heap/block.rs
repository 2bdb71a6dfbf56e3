//! Blocks of equal-sized cells, with their mark bits at the front.
//!
//! There are no free lists: the gaps between marks are the free runs, so sweeping does not access
//! dead cells unless it poisons them.

use std::alloc::Layout;
use std::mem::offset_of;
use std::ops::Range;
use std::ptr::NonNull;

use super::Header;
use super::poison::{is_poisoning_enabled, poison_memory};

pub const GRANULE: usize = 16;
pub const BLOCK_BYTES: usize = 32 << 10;
pub const MAX_SMALL_BYTES: usize = 4064;
/// Blocks are requested from the system this many at a time.
pub const BLOCKS_PER_CHUNK: usize = 32;
pub const CHUNK_LAYOUT: Layout = match Layout::from_size_align(BLOCKS_PER_CHUNK * BLOCK_BYTES, BLOCK_BYTES) {
    Ok(layout) => layout,
    Err(_) => panic!("the block size is a power of two"),
};
pub const SIZE_CLASSES: [usize; 28] = [
    16,
    32,
    48,
    64,
    80,
    96,
    112,
    128,
    144,
    160,
    176,
    192,
    208,
    224,
    240,
    256,
    320,
    384,
    448,
    528,
    640,
    800,
    1040,
    1296,
    1616,
    2160,
    2944,
    MAX_SMALL_BYTES,
];

const BITMAP_WORDS: usize = BLOCK_BYTES / GRANULE / 64;
const FIRST_CELL_OFFSET: usize = size_of::<Bitmaps>();

/// The start of a block. Each bitmap has one bit for each granule; a cell uses that of its first granule.
#[repr(C)]
struct Bitmaps {
    marks: [u64; BITMAP_WORDS],
    /// The cells passed to the write barrier since marking last started.
    #[cfg(debug_assertions)]
    dirty: [u64; BITMAP_WORDS],
}

/// The index of the smallest of [`SIZE_CLASSES`] that holds `bytes`.
#[inline(always)]
pub fn get_class_index(bytes: usize) -> usize {
    static CLASS_BY_GRANULES: [u8; 256] = {
        let (mut table, mut granules, mut class) = ([0; 256], 0, 0);
        while granules * GRANULE <= MAX_SMALL_BYTES {
            class += (SIZE_CLASSES[class] < granules * GRANULE) as usize;
            table[granules] = class as u8;
            granules += 1;
        }
        table
    };
    let granules = bytes.div_ceil(GRANULE);
    let class = if granules <= 16 { granules.max(1) - 1 } else { CLASS_BY_GRANULES[granules & 255] as usize };
    class.min(SIZE_CLASSES.len() - 1)
}

/// Whether a cell starts at `offset` in a block whose cells have `cell_bytes`.
#[inline]
pub fn is_cell_offset(offset: usize, cell_bytes: usize) -> bool {
    offset >= FIRST_CELL_OFFSET
        && offset + cell_bytes <= BLOCK_BYTES
        && ((offset - FIRST_CELL_OFFSET) as u32).is_multiple_of(cell_bytes as u32)
}

#[derive(Clone, Copy)]
pub struct Block(NonNull<u8>);

impl Block {
    /// # Safety
    /// `start` points to `BLOCK_BYTES` of memory, aligned to `BLOCK_BYTES`, that outlive the block.
    pub unsafe fn from_start(start: NonNull<u8>) -> Self {
        Self(start)
    }

    pub fn start(self) -> NonNull<u8> {
        self.0
    }

    fn bitmaps(&mut self) -> &mut Bitmaps {
        // SAFETY: `add_empty_block` initialised the bitmaps at the start of the block.
        unsafe { self.0.cast().as_mut() }
    }

    fn clear_bitmaps(self) {
        // SAFETY: the bitmaps are at the start of the block, and zero bits are valid for them.
        unsafe { self.0.cast::<Bitmaps>().write_bytes(0, 1) }
    }

    /// The word and the mask for `cell` in the bitmap at `bitmap_offset` of its block.
    #[inline(always)]
    fn locate_bit(cell: NonNull<Header>, bitmap_offset: usize) -> (*mut u64, u64) {
        let offset = cell.addr().get() % BLOCK_BYTES;
        let bitmap = cell.as_ptr().wrapping_byte_sub(offset).wrapping_byte_add(bitmap_offset).cast::<u64>();
        (bitmap.wrapping_add(offset / GRANULE / 64), 1 << (offset / GRANULE % 64))
    }

    /// # Safety
    /// `cell` is in a block.
    #[inline(always)]
    pub unsafe fn is_marked(cell: NonNull<Header>) -> bool {
        let (word, mask) = Self::locate_bit(cell, offset_of!(Bitmaps, marks));
        // SAFETY: `word` is in the mark bitmap of the block that contains `cell`.
        unsafe { *word & mask != 0 }
    }

    /// Returns whether `cell` was unmarked.
    ///
    /// # Safety
    /// `cell` is in a block.
    #[inline(always)]
    pub unsafe fn set_mark_bit(cell: NonNull<Header>) -> bool {
        let (word, mask) = Self::locate_bit(cell, offset_of!(Bitmaps, marks));
        // SAFETY: `word` is in the mark bitmap of the block that contains `cell`.
        unsafe { word.replace(*word | mask) & mask == 0 }
    }

    /// # Safety
    /// `cell` is in a block.
    #[cfg(debug_assertions)]
    #[inline(always)]
    pub unsafe fn set_dirty_bit(cell: NonNull<Header>) {
        let (word, mask) = Self::locate_bit(cell, offset_of!(Bitmaps, dirty));
        // SAFETY: `word` is in the dirty bitmap of the block that contains `cell`.
        unsafe { *word |= mask }
    }

    /// Calls `visit` for each cell that is marked and not dirty.
    #[cfg(debug_assertions)]
    pub fn visit_clean_survivors(mut self, visit: &mut impl FnMut(NonNull<Header>)) {
        for index in 0..BITMAP_WORDS {
            let mut bits = self.bitmaps().marks[index] & !self.bitmaps().dirty[index];
            while bits != 0 {
                // SAFETY: each bit corresponds to a granule of this block.
                visit(unsafe { self.0.add((index * 64 + bits.trailing_zeros() as usize) * GRANULE).cast() });
                bits &= bits - 1;
            }
        }
    }

    /// The offsets of the first run of unmarked cells at or after the offset `start`.
    fn find_free_run(mut self, mut start: usize, cell_bytes: usize) -> Option<Range<usize>> {
        let marks = &self.bitmaps().marks;
        let cells_end = FIRST_CELL_OFFSET + (BLOCK_BYTES - FIRST_CELL_OFFSET) / cell_bytes * cell_bytes;
        let get_bits_from = |offset: usize| marks[offset / GRANULE / 64] >> (offset / GRANULE % 64);
        while start < cells_end && get_bits_from(start) & 1 != 0 {
            start += cell_bytes;
        }
        let mut end = start;
        while end < cells_end {
            match get_bits_from(end) {
                0 => end = (end + 1).next_multiple_of(64 * GRANULE),
                bits => return Some(start..end + bits.trailing_zeros() as usize * GRANULE),
            }
        }
        (start < cells_end).then_some(start..cells_end)
    }

    /// Requires that every unmarked cell is unreachable.
    fn poison_free_runs(self, cell_bytes: usize, is_stressed: bool) {
        let mut offset = FIRST_CELL_OFFSET;
        while is_poisoning_enabled(is_stressed)
            && let Some(run) = self.find_free_run(offset, cell_bytes)
        {
            // SAFETY: `run` is inside the block, which is either new or completely marked.
            unsafe { poison_memory(self.0.add(run.start), run.len(), is_stressed) };
            offset = run.end;
        }
    }
}

/// The blocks of one cell size, and the free run that allocation currently uses.
pub struct SizeClass {
    cursor: *mut u8,
    run_end: *mut u8,
    cell_bytes: usize,
    blocks: Vec<Block>,
    /// The block index and offset at which the search for free runs resumes.
    search_position: (usize, usize),
    /// As of the last sweep.
    pub live_bytes: usize,
}

impl SizeClass {
    pub fn new(cell_bytes: usize) -> Self {
        Self {
            cursor: std::ptr::null_mut(),
            run_end: std::ptr::null_mut(),
            cell_bytes,
            blocks: Vec::new(),
            search_position: (0, FIRST_CELL_OFFSET),
            live_bytes: 0,
        }
    }

    pub fn cell_bytes(&self) -> usize {
        self.cell_bytes
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Returns `None` if the current free run is exhausted.
    #[inline(always)]
    pub fn take_cell(&mut self) -> Option<NonNull<Header>> {
        let cell = self.cursor;
        if cell == self.run_end {
            return None;
        }
        self.cursor = cell.wrapping_add(self.cell_bytes);
        // SAFETY: `cursor` differs from `run_end` only after `find_free_run` set it to an address in a block.
        Some(unsafe { NonNull::new_unchecked(cell.cast()) })
    }

    /// Makes the next free run the current one, and returns its size in bytes.
    pub fn find_free_run(&mut self) -> Option<usize> {
        loop {
            let (index, offset) = self.search_position;
            let block = *self.blocks.get(index)?;
            if let Some(run) = block.find_free_run(offset, self.cell_bytes) {
                self.cursor = block.0.as_ptr().wrapping_add(run.start);
                self.run_end = block.0.as_ptr().wrapping_add(run.end);
                self.search_position = (index, run.end);
                return Some(run.len());
            }
            self.search_position = (index + 1, FIRST_CELL_OFFSET);
        }
    }

    pub fn add_empty_block(&mut self, block: Block, is_stressed: bool) {
        block.clear_bitmaps();
        block.poison_free_runs(self.cell_bytes, is_stressed);
        self.blocks.push(block);
    }

    pub fn clear_bitmaps(&mut self) {
        self.blocks.iter().for_each(|block| block.clear_bitmaps());
    }

    /// Restricts allocation to new blocks, because the marks of the existing ones are incomplete.
    pub fn discard_free_runs(&mut self) {
        (self.run_end, self.search_position) = (self.cursor, (self.blocks.len(), FIRST_CELL_OFFSET));
    }

    /// Moves the blocks without marks to `empty_blocks`, and returns the size of the marked cells in bytes.
    pub fn sweep_blocks(&mut self, empty_blocks: &mut Vec<Block>, is_stressed: bool) -> usize {
        let cells_per_block = (BLOCK_BYTES - FIRST_CELL_OFFSET) / self.cell_bytes;
        let (mut live_bytes, mut full_blocks, mut partial_blocks) = (0, Vec::new(), Vec::new());
        for mut block in self.blocks.drain(..) {
            block.poison_free_runs(self.cell_bytes, is_stressed);
            let marked_count =
                block.bitmaps().marks.iter().map(|word| word.count_ones() as usize).sum::<usize>();
            live_bytes += marked_count * self.cell_bytes;
            match marked_count {
                0 => empty_blocks.push(block),
                // Searching a block that is over 15/16 full costs more than its free cells save.
                _ if !is_stressed && marked_count * 16 > cells_per_block * 15 => full_blocks.push(block),
                _ => partial_blocks.push(block),
            }
        }
        self.search_position = (full_blocks.len(), FIRST_CELL_OFFSET);
        self.run_end = self.cursor;
        self.blocks = full_blocks;
        self.blocks.append(&mut partial_blocks);
        self.live_bytes = live_bytes;
        live_bytes
    }
}
