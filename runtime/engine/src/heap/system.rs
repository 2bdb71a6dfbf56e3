//! Requests memory for chunks and large cells from the global allocator, and returns it.

use std::alloc::Layout;
use std::ptr::NonNull;

use super::poison::unpoison_memory;

/// The number of address bits that a NaN-boxed [`crate::value::Value`] holds.
const ADDRESS_BITS: u32 = 48;

/// Aborts the process if the allocator fails, and panics if a value cannot encode the address.
pub fn allocate_memory(layout: Layout) -> NonNull<u8> {
    assert!(layout.size() > 0);
    // SAFETY: the size of `layout` is nonzero.
    let start = NonNull::new(unsafe { std::alloc::alloc(layout) })
        .unwrap_or_else(|| std::alloc::handle_alloc_error(layout));
    assert_encodable(start.addr().get() as u64, layout.size());
    start
}

/// # Safety
/// `allocate_memory(layout)` returned `start`, and the memory is not used again.
pub unsafe fn free_memory(start: NonNull<u8>, layout: Layout) {
    unpoison_memory(start, layout.size());
    // SAFETY: the caller guarantees that `start` was allocated with `layout`.
    unsafe { std::alloc::dealloc(start.as_ptr(), layout) }
}

fn assert_encodable(address: u64, bytes: usize) {
    assert!(
        address.saturating_add(bytes as u64) <= 1 << ADDRESS_BITS,
        "the allocator returned {bytes} bytes at {address:#x}, but a JavaScript value holds only \
         {ADDRESS_BITS} address bits; use a global allocator that does not tag pointers"
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::Object;
    use crate::value::Value;

    #[test]
    fn highest_accepted_address_survives_value_encoding() {
        let address = (1 << ADDRESS_BITS) - 16;
        assert_encodable(address, 16);
        let Ok(address) = usize::try_from(address) else { return };
        let cell = NonNull::new(std::ptr::without_provenance_mut(address)).unwrap();
        // SAFETY: the handle is only encoded and decoded, never dereferenced.
        assert_eq!(Value::from(unsafe { Object::from_cell(cell) }).as_cell(), Some(cell));
    }

    #[test]
    #[should_panic = "at 0xb400007000000000, but a JavaScript value holds only 48 address bits"]
    fn tagged_address_is_rejected() {
        assert_encodable(0xB400_0070_0000_0000, 16);
    }

    #[test]
    #[should_panic = "holds only 48 address bits"]
    fn allocation_that_ends_beyond_the_address_range_is_rejected() {
        assert_encodable((1 << ADDRESS_BITS) - 16, 32);
    }
}
