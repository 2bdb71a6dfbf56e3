//! Memory use stays bounded over many engines and many `eval`s.
//!
//! `UNSUGAR_FULL=1` runs ten times as many iterations, and `-- --nocapture` prints the measurements.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use unsugar::{Engine, Value};

struct CountingAllocator;

static ALLOCATED_BYTES: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: each method forwards its arguments to `System`.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED_BYTES.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: `GlobalAlloc::alloc` requires a non-zero size in `layout`, as `System` does.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        ALLOCATED_BYTES.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: `GlobalAlloc::dealloc` requires that `pointer` came from `alloc` with `layout`, so from
        // `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Compares the peak allocation between iterations in the second and the last tenth of `iteration_count`.
fn assert_memory_is_bounded(
    name: &str,
    iteration_count: usize,
    tolerance_bytes: usize,
    mut run_iteration: impl FnMut(usize),
) {
    let mut peaks = [0; 10];
    for index in 0..iteration_count {
        run_iteration(index);
        let peak = &mut peaks[index * 10 / iteration_count];
        *peak = ALLOCATED_BYTES.load(Ordering::Relaxed).max(*peak);
        if (index + 1) % (iteration_count / 5) == 0 {
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            let resident = status.lines().find(|it| it.starts_with("VmRSS")).unwrap_or_default();
            println!("{name}, {} iterations: {peak} bytes allocated; {resident}", index + 1);
        }
    }
    assert!(peaks[9] <= peaks[1] + tolerance_bytes, "{name}: {peaks:?}");
}

/// Distinct names, keys, shapes, strings and patterns, each long enough to be interned.
fn generate_distinct_code(index: usize) -> String {
    format!(
        "{{ let a_long_name_{index} = {{ a_long_key_{index}: 'a long string {index}' }}; () => /a long pattern {index}/ }}"
    )
}

/// A single test, since `ALLOCATED_BYTES` counts the whole process.
#[test]
fn memory_is_bounded_over_many_engines_evals_and_realms() {
    let scale = if std::env::var_os("UNSUGAR_FULL").is_some() { 10 } else { 1 };
    assert_memory_is_bounded("engines", 10_000 * scale, 4 << 10, |index| {
        let mut engine = Engine::new();
        engine.register("host", |_, ()| Ok(())).unwrap();
        engine.eval::<Value>(&generate_distinct_code(index)).unwrap();
    });
    let mut engine = Engine::new();
    let evaluate = engine.eval("code => eval(code)()").unwrap();
    assert_memory_is_bounded("evals", 100_000 * scale, 2 << 20, |index| {
        engine.call(&evaluate, (generate_distinct_code(index),)).unwrap()
    });
    assert_memory_is_bounded("realms", 5_000, 2 << 20, |index| {
        let realm = engine.new_realm().unwrap();
        engine.switch_realm(&realm).unwrap();
        engine.eval::<Value>(&generate_distinct_code(index)).unwrap();
    });
}
