//! A global allocator that interrupts an engine at a deterministic point inside one of its operations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ops::Range;
use std::sync::Mutex;

use unsugar::{Engine, InterruptHandle};

/// The smallest allocation that triggers [`interrupt_at_large_allocation`].
const LARGE_ALLOCATION_BYTES: usize = 256 << 10;
/// The allocation sizes that trigger [`MARKER_CALLBACK`]. No other test allocates one of them.
pub const MARKER_SIZES: Range<usize> = 7_777_000..7_777_100;
/// Called once, on the thread that makes the next allocation in [`MARKER_SIZES`].
pub static MARKER_CALLBACK: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

thread_local! {
    static ARMED_HANDLE: Cell<Option<&'static InterruptHandle>> = const { Cell::new(None) };
    static BYTES_SINCE_INTERRUPT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Runs `operation`, and interrupts `engine` at the first large allocation on this thread.
///
/// Also returns the bytes allocated after that one, or `None` if there was no large allocation.
pub fn interrupt_at_large_allocation<T>(
    engine: &mut Engine,
    operation: impl FnOnce(&mut Engine) -> T,
) -> (T, Option<usize>) {
    ARMED_HANDLE.set(Some(Box::leak(Box::new(engine.interrupt_handle()))));
    let result = operation(engine);
    ARMED_HANDLE.set(None);
    (result, BYTES_SINCE_INTERRUPT.take())
}

fn record_allocation(size: usize) {
    BYTES_SINCE_INTERRUPT.update(|bytes| bytes.map(|it| it + size));
    if size >= LARGE_ALLOCATION_BYTES
        && let Some(handle) = ARMED_HANDLE.take()
    {
        handle.interrupt();
        BYTES_SINCE_INTERRUPT.set(Some(0));
    }
    if MARKER_SIZES.contains(&size) {
        let callback = MARKER_CALLBACK.lock().ok().and_then(|mut it| it.take());
        callback.into_iter().for_each(|callback| callback());
    }
}

struct HookedAllocator;

#[global_allocator]
static ALLOCATOR: HookedAllocator = HookedAllocator;

// SAFETY: every method forwards its arguments to `System`.
unsafe impl GlobalAlloc for HookedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record_allocation(layout.size());
        // SAFETY: `System.alloc` has the same preconditions.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record_allocation(layout.size());
        // SAFETY: `System.alloc_zeroed` has the same preconditions.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        record_allocation(new_size.saturating_sub(layout.size()));
        // SAFETY: `System` allocated `pointer`, and `System.realloc` has the same preconditions.
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `System` allocated `pointer` with `layout`.
        unsafe { System.dealloc(pointer, layout) }
    }
}
