//! The heap verifier accepts correct heaps, and detects each kind of corruption.

use std::cell::Cell;

use super::*;
use crate::vm::Env;

impl Heap {
    pub(super) fn collect_from_roots(&mut self, roots: &impl Mark) {
        let mut marker = self.start_marking(false);
        roots.mark(&mut marker);
        assert!(marker.finish_marking());
        self.sweep(&marker);
    }
}

/// An environment with this many slots is a large cell.
const LARGE_SLOT_COUNT: usize = 1000;

fn allocate_env(heap: &mut Heap, slot_count: usize) -> Env {
    heap.new_env(None, slot_count, |_| Value::UNDEFINED)
}

/// A root that may be any address.
struct RawRoot(NonNull<Header>);

// SAFETY: used only with a stressed heap, whose verifier rejects an invalid address before it is read.
unsafe impl Mark for RawRoot {
    fn mark(&self, marker: &mut Marker) {
        // SAFETY: the verifier checks the address first.
        unsafe { marker.mark_cell(self.0) }
    }
}

/// Frees an environment of `slot_count` slots, then marks it. A one-slot environment stays live.
fn mark_freed_env(slot_count: usize) {
    let mut heap = Heap::new(true);
    let (live, dead) = (allocate_env(&mut heap, 1), allocate_env(&mut heap, slot_count).cell());
    heap.collect_from_roots(&live);
    heap.collect_from_roots(&RawRoot(dead));
}

#[test]
#[should_panic = "points to a freed cell"]
fn detects_reference_to_freed_cell() {
    mark_freed_env(1);
}

#[test]
#[should_panic = "points into a freed block"]
fn detects_reference_into_freed_block() {
    mark_freed_env(20);
}

#[test]
#[should_panic = "points to a freed large cell"]
fn detects_reference_to_freed_large_cell() {
    mark_freed_env(LARGE_SLOT_COUNT);
}

/// Marks the address `offset` bytes after the start of the only cell, which has 32 bytes.
fn mark_at_offset(offset: usize) {
    let mut heap = Heap::new(true);
    let cell = allocate_env(&mut heap, 2).cell();
    heap.collect_from_roots(&RawRoot(cell.map_addr(|address| address.saturating_add(offset))));
}

#[test]
#[should_panic = "is not on a cell boundary"]
fn detects_interior_pointer() {
    mark_at_offset(16);
}

#[test]
#[should_panic = "points to a freed cell"]
fn detects_reference_to_never_allocated_cell() {
    mark_at_offset(32);
}

#[test]
#[should_panic = "is outside the heap"]
fn detects_wild_pointer_without_reading_it() {
    Heap::new(true).collect_from_roots(&RawRoot(NonNull::dangling()));
}

fn mark_with_header_byte(index: usize, byte: u8) {
    let mut heap = Heap::new(true);
    let cell = allocate_env(&mut heap, 1).cell();
    // SAFETY: `index` is within the header, which only the verifier reads afterwards.
    unsafe { cell.cast::<u8>().add(index).write(byte) };
    heap.collect_from_roots(&RawRoot(cell));
}

#[test]
#[should_panic = "invalid kind"]
fn detects_invalid_kind() {
    mark_with_header_byte(0, Kind::LAST as u8 + 1);
}

#[test]
#[should_panic = "LARGE flag contradicts its location"]
fn detects_wrong_large_flag() {
    mark_with_header_byte(1, Header::LARGE);
}

/// Stores a new cell in a surviving environment. The barrier names the survivor at `owner_index`,
/// of which 0 is correct.
fn store_new_cell_in_survivor(slot_count: usize, owner_index: usize) {
    let mut heap = Heap::new(true);
    let survivors = [allocate_env(&mut heap, slot_count), allocate_env(&mut heap, slot_count)];
    // A barrier from before the previous collection must not cover the later store.
    write_barrier(survivors[0]);
    heap.collect_from_roots(&survivors);
    survivors[0].slots()[0].set(survivors[owner_index], heap.allocate_gc(7u64).into());
    heap.collect_from_roots(&survivors);
    heap.collect_from_roots(&survivors);
    assert_eq!(survivors[0].slots()[0].get().as_gc::<u64>().as_deref(), Some(&7));
}

#[test]
fn accepts_store_with_barrier() {
    store_new_cell_in_survivor(1, 0);
    store_new_cell_in_survivor(LARGE_SLOT_COUNT, 0);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only debug builds record write barriers")]
#[should_panic = "missed write barrier: surviving Env"]
fn detects_wrong_owner_of_small_cell() {
    store_new_cell_in_survivor(1, 1);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only debug builds record write barriers")]
#[should_panic = "missed write barrier: surviving Env"]
fn detects_wrong_owner_of_large_cell() {
    store_new_cell_in_survivor(LARGE_SLOT_COUNT, 1);
}

/// An ephemeron whose key and value are stored without a barrier.
struct UnbarrieredEntry(Cell<(Value, Value)>);

// SAFETY: the tests keep the key alive, so there is nothing to clear.
unsafe impl Mark for UnbarrieredEntry {
    fn mark(&self, marker: &mut Marker) {
        let (key, value) = self.0.get();
        marker.mark_ephemeron(key, value);
    }
}

fn store_without_barrier(to_entry: fn(Value) -> (Value, Value)) {
    let mut heap = Heap::new(true);
    let owner = heap.allocate_gc(UnbarrieredEntry(Cell::new((Value::NULL, Value::NULL))));
    heap.collect_from_roots(&owner);
    let new_cell = heap.allocate_gc(7u64);
    owner.0.set(to_entry(new_cell.into()));
    heap.collect_from_roots(&(owner, new_cell));
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only debug builds record write barriers")]
#[should_panic = "refers to new GcBox<u64>"]
fn detects_missed_barrier() {
    store_without_barrier(|value| (Value::NULL, value));
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only debug builds record write barriers")]
#[should_panic = "has a new ephemeron key"]
fn detects_missed_barrier_for_ephemeron_key() {
    store_without_barrier(|key| (key, Value::NULL));
}

#[test]
fn aborted_marking_is_not_reported_as_missed_barrier() {
    let mut heap = Heap::new(true);
    let child = heap.allocate_gc(7u64);
    let parent = heap.allocate_gc(child);
    parent.mark(&mut heap.start_marking(true));
    heap.abort_marking();
    heap.collect_from_roots(&parent);
    assert_eq!(**parent, 7);
}
