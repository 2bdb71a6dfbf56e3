//! Marking: a work list instead of recursion, with ephemerons and weak references.

use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use super::block::Block;
use super::verify::Verifier;
use super::{Gc, Header, Kind, Mark, VTable, is_termination_requested};
use crate::object::Object;
use crate::value::{Rope, Value};
use crate::vm::Env;

const STEPS_PER_POLL: usize = 1 << 16;

#[derive(Default)]
pub struct Marker {
    /// Marked cells whose children are not yet marked.
    worklist: Vec<NonNull<Header>>,
    /// The cell whose Rust data is being marked.
    current_cell: Option<NonNull<Header>>,
    weak_containers: Vec<NonNull<Header>>,
    /// Keys and values whose key was unmarked when they were visited.
    ephemerons: Vec<(Value, Value)>,
    external_bytes: usize,
    /// Whether a termination request aborts marking.
    can_abort: bool,
    is_aborted: bool,
    step_count: usize,
    pub(super) verifier: Option<Box<Verifier>>,
    /// Functions to call as jobs after the collection.
    pub notifications: Vec<Object>,
}

impl Marker {
    pub(super) fn new(can_abort: bool, verifier: Option<Box<Verifier>>) -> Self {
        Self { can_abort, verifier, ..Self::default() }
    }

    #[inline(always)]
    fn verify_reference(&self, cell: NonNull<Header>) {
        if let Some(verifier) = &self.verifier {
            verifier.verify_strong_reference(cell);
        }
    }

    /// Counts one step, and polls for termination every `STEPS_PER_POLL` steps.
    #[inline(always)]
    fn should_abort_marking(&mut self) -> bool {
        self.step_count += 1;
        if self.step_count.is_multiple_of(STEPS_PER_POLL) {
            self.is_aborted |= self.can_abort && is_termination_requested();
            return self.is_aborted;
        }
        false
    }

    /// Calls `mark` for each of `items`, and polls for termination if there are many.
    #[inline(always)]
    pub fn mark_each<I: ExactSizeIterator>(&mut self, items: I, mark: impl Fn(I::Item, &mut Self)) {
        if items.len() < STEPS_PER_POLL {
            items.for_each(|item| mark(item, self));
        } else {
            self.mark_each_interruptibly(items, mark);
        }
    }

    #[inline(never)]
    fn mark_each_interruptibly<I: Iterator>(&mut self, mut items: I, mark: impl Fn(I::Item, &mut Self)) {
        while let Some(item) = items.next().filter(|_| !self.should_abort_marking()) {
            mark(item, self);
        }
    }

    /// # Safety
    /// `cell` is live.
    #[inline]
    pub unsafe fn mark_cell(&mut self, cell: NonNull<Header>) {
        self.verify_reference(cell);
        // SAFETY: the caller guarantees that `cell` is allocated.
        if unsafe { super::set_mark_bit(cell) } {
            self.worklist.push(cell);
        }
    }

    /// Marks `cell` without reading its header.
    ///
    /// # Safety
    /// `cell` is live, and of a kind that is never large.
    #[inline(always)]
    pub unsafe fn mark_small_cell(&mut self, cell: NonNull<Header>) {
        self.verify_reference(cell);
        // SAFETY: the caller guarantees that `cell` is not large, so it is in a block.
        if unsafe { Block::set_mark_bit(cell) } {
            self.worklist.push(cell);
        }
    }

    /// # Safety
    /// `cell` is live, and the caller marks every reference in it.
    #[inline]
    pub unsafe fn mark_leaf(&mut self, cell: NonNull<Header>) {
        self.verify_reference(cell);
        // SAFETY: the caller guarantees that `cell` is allocated.
        unsafe { super::set_mark_bit(cell) };
    }

    /// Keeps `value` alive only if something else keeps `key` alive.
    pub fn mark_ephemeron(&mut self, key: Value, value: Value) {
        if self.is_live(key) { value.mark(self) } else { self.ephemerons.push((key, value)) }
    }

    /// Schedules [`Mark::clear_dead`] for the data of the cell being marked.
    pub fn register_weak_container(&mut self) {
        self.weak_containers.extend(self.current_cell);
    }

    /// Whether `value` is marked or has no cell. `false` is final only once marking has finished.
    pub fn is_live(&self, value: impl Into<Value>) -> bool {
        let Some(cell) = value.into().as_cell() else { return true };
        if let Some(verifier) = &self.verifier {
            verifier.verify_cell(cell);
        }
        // SAFETY: no cell is freed until marking has finished.
        unsafe { super::is_marked(cell) }
    }

    #[cfg(debug_assertions)]
    pub(super) fn has_pending_ephemerons(&self) -> bool {
        !self.ephemerons.is_empty()
    }

    /// Reports memory that the cell being marked owns outside the heap.
    pub fn add_external_bytes(&mut self, bytes: usize) {
        self.external_bytes += bytes;
    }

    pub(super) fn external_bytes(&self) -> usize {
        self.external_bytes
    }

    /// Marks everything reachable from the marked cells, then clears weak references.
    /// Returns `false` if marking was aborted.
    #[must_use]
    pub fn finish_marking(&mut self) -> bool {
        while let Some(cell) = self.worklist.pop() {
            // SAFETY: `worklist` contains only live cells.
            unsafe { self.mark_children(cell) };
            if self.should_abort_marking() {
                return false;
            }
        }
        let mut values_by_unmarked_key = FxHashMap::<_, Vec<Value>>::default();
        loop {
            while let Some((key, value)) = self.ephemerons.pop() {
                match key.as_cell().filter(|_| !self.is_live(key)) {
                    Some(key) => values_by_unmarked_key.entry(key).or_default().push(value),
                    None => value.mark(self),
                }
            }
            let Some(cell) = self.worklist.pop() else { break };
            // SAFETY: `worklist` contains only live cells.
            unsafe { self.mark_children(cell) };
            if let Some(values) = values_by_unmarked_key.remove(&cell) {
                values.mark(self);
            }
            if self.should_abort_marking() {
                return false;
            }
        }
        if self.is_aborted {
            return false;
        }
        for cell in std::mem::take(&mut self.weak_containers) {
            // SAFETY: `register_weak_container` adds only `current_cell`, which `mark_data` sets to a cell with a vtable.
            unsafe {
                let (table, data) = VTable::get_vtable_and_data(cell);
                (table.clear_dead)(data, self);
            }
        }
        true
    }

    /// # Safety
    /// `cell` is live.
    #[inline(always)]
    pub(super) unsafe fn mark_children(&mut self, cell: NonNull<Header>) {
        // SAFETY: the caller guarantees that `cell` is live, and its kind determines its layout.
        unsafe {
            match cell.as_ref().kind {
                Kind::Buffer => {}
                Kind::String => Rope::from_cell(cell).mark_children(self),
                Kind::Env => Env::from_cell(cell).mark_children(self),
                Kind::GcBox => self.mark_data(cell),
                _ => {
                    let object = Object::from_cell(cell);
                    object.mark_children(self);
                    if object.has_vtable() {
                        self.mark_data(cell);
                    }
                }
            }
        }
    }

    /// # Safety
    /// `cell` is live and has a vtable.
    unsafe fn mark_data(&mut self, cell: NonNull<Header>) {
        self.current_cell = Some(cell);
        // SAFETY: the caller guarantees that `cell` has a vtable, which matches its data.
        unsafe {
            let (table, data) = VTable::get_vtable_and_data(cell);
            (table.mark)(data, self);
        }
    }
}

// SAFETY: marks the cell, if the value has one.
unsafe impl Mark for Value {
    #[inline(always)]
    fn mark(&self, marker: &mut Marker) {
        if let Some(object) = self.as_object() {
            object.mark(marker);
        } else if let Some(cell) = self.as_cell() {
            // SAFETY: a value that is reachable from a root refers to a live cell.
            unsafe { marker.mark_cell(cell) }
        }
    }
}

// SAFETY: marks the cell.
unsafe impl<T: Mark> Mark for Gc<T> {
    #[inline]
    fn mark(&self, marker: &mut Marker) {
        // SAFETY: a reachable handle is live, and `VTable::new` asserts that a `T` fits in a block.
        unsafe { marker.mark_small_cell(self.cell()) }
    }
}
