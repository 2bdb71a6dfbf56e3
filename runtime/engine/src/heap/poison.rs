//! Makes a use of freed cells detectable: a stressed heap overwrites them, and a build with
//! `--cfg address_sanitizer` (see `tools/sanitize.sh`) marks them in AddressSanitizer's shadow memory.

use std::ptr::NonNull;

/// Not a valid [`super::Kind`].
const POISON_BYTE: u8 = 0xDB;

#[cfg(address_sanitizer)]
unsafe extern "C" {
    // These access only the shadow memory of their arguments.
    safe fn __asan_poison_memory_region(start: NonNull<u8>, bytes: usize);
    safe fn __asan_unpoison_memory_region(start: NonNull<u8>, bytes: usize);
    safe fn __asan_address_is_poisoned(address: NonNull<u8>) -> std::ffi::c_int;
}

/// Whether [`poison_memory`] has any effect.
pub fn is_poisoning_enabled(is_stressed: bool) -> bool {
    is_stressed || cfg!(address_sanitizer)
}

/// # Safety
/// The heap owns the `bytes` at `start`, and they contain no live cell.
pub unsafe fn poison_memory(start: NonNull<u8>, bytes: usize, is_stressed: bool) {
    if is_stressed {
        unpoison_memory(start, bytes);
        // SAFETY: the caller guarantees that the range is writable and unused.
        unsafe { start.write_bytes(POISON_BYTE, bytes) };
    }
    #[cfg(address_sanitizer)]
    __asan_poison_memory_region(start, bytes);
}

#[inline(always)]
pub fn unpoison_memory(_start: NonNull<u8>, _bytes: usize) {
    #[cfg(address_sanitizer)]
    __asan_unpoison_memory_region(_start, _bytes);
}

/// # Safety
/// `cell` is a cell boundary, allocated or free, in a stressed heap.
pub unsafe fn is_poisoned(cell: NonNull<u8>) -> bool {
    #[cfg(address_sanitizer)]
    if __asan_address_is_poisoned(cell) != 0 {
        return true;
    }
    // SAFETY: in a stressed heap, every cell starts with a header or with `POISON_BYTE`.
    unsafe { cell.read() == POISON_BYTE }
}

#[cfg(all(test, address_sanitizer))]
mod tests {
    use super::*;
    use crate::heap::{Gc, Heap, Mark};

    fn is_shadow_poisoned<T: Mark>(handle: Gc<T>, offset: usize) -> bool {
        let address = handle.cell().as_ptr().wrapping_byte_add(offset).cast();
        __asan_address_is_poisoned(NonNull::new(address).unwrap()) != 0
    }

    #[test]
    fn only_allocated_cells_are_addressable() {
        const CELL_BYTES: usize = 32;
        for is_stressed in [false, true] {
            let mut heap = Heap::new(is_stressed);
            let (live, dead) = (heap.allocate_gc(1u64), heap.allocate_gc(2u64));
            assert!(!is_shadow_poisoned(dead, 0) && !is_shadow_poisoned(dead, CELL_BYTES - 1));
            assert!(is_shadow_poisoned(dead, CELL_BYTES), "the next cell was never allocated");

            heap.collect_from_roots(&live);
            assert!(!is_shadow_poisoned(live, 0) && !is_shadow_poisoned(live, CELL_BYTES - 1));
            assert!(is_shadow_poisoned(dead, 0) && is_shadow_poisoned(dead, CELL_BYTES - 1));

            let reused = heap.allocate_gc(3u64);
            assert!(reused == dead && !is_shadow_poisoned(reused, 0));
        }
    }
}
