//! The command's allocator.

// AddressSanitizer checks only the memory of the system allocator.
#[cfg(not(address_sanitizer))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Under `ulimit -v`, reserved address space counts like used memory. mimalloc reserves up to 1 GiB
/// at a time and glibc 64 MiB for each thread, which would leave none for stacks.
///
/// Call it before the first allocation.
#[cfg(target_os = "linux")]
pub fn adapt_to_address_space_limit() {
    /// mimalloc's minimum.
    const ARENA_KIBIBYTES: std::ffi::c_long = 32 << 10;
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` is a valid `rlimit` for the call to write to.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    if limit.rlim_cur != libc::RLIM_INFINITY {
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, ARENA_KIBIBYTES);
        #[cfg(target_env = "gnu")]
        // SAFETY: `mallopt` takes no pointers, and no other thread is running yet.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1)
        };
    }
}

/// Shortens mimalloc's purge delay from one second, during which a large program's freed tree and its heap
/// would both be resident. With `has_memory_limit` the delay is zero, which slows programs that allocate and
/// free many large buffers.
///
/// Call it before any other thread starts.
pub fn configure_purge_delay(has_memory_limit: bool) {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, if has_memory_limit { 0 } else { 1 });
}

/// Requests huge pages for the next `bytes` of allocations, which avoids most page faults of a large input.
#[cfg(target_os = "linux")]
pub fn request_huge_pages(bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if bytes >= 8 * HUGE_PAGE {
        // mimalloc allocates upwards in one reserved range, and `probe` lies near its start.
        let probe = Box::new(0u8);
        let start = (&raw const *probe).addr().next_multiple_of(HUGE_PAGE);
        // SAFETY: `MADV_HUGEPAGE` changes no contents, and has no effect on unmapped addresses.
        unsafe { libc::madvise(std::ptr::without_provenance_mut(start), bytes, libc::MADV_HUGEPAGE) };
    }
}
