//! Safepoints, handle scopes, and the marking of the VM's roots.

use std::sync::atomic::Ordering;

use super::compile::release_interned_strings;
use super::{Completion, Env, IteratorRecord, Job, Vm};
use crate::heap::{Gc, Mark};
use crate::object::{Instance, Object};
use crate::value::{Key, Rope, Str, Value};

/// A value that native code can root, or return from a handle scope.
pub trait Rootable: Copy {
    fn push_roots(self, root_stack: &mut Vec<Value>);
}

macro_rules! impl_rootable_for_values {
    ($($(<$parameter:ident>)? for $type:ty),+) => {$(
        impl$(<$parameter: Mark>)? Rootable for $type {
            #[inline(always)]
            fn push_roots(self, root_stack: &mut Vec<Value>) {
                let value = Value::from(self);
                if value.as_cell().is_some() {
                    root_stack.push(value);
                }
            }
        }
    )+};
}
impl_rootable_for_values!(for Value, for Object, for Str, for Rope, for Key, for Env, <T> for Gc<T>, <T> for Instance<T>);

macro_rules! impl_rootable_for_plain_data {
    ($($type:ty),+) => {$(
        impl Rootable for $type {
            #[inline(always)]
            fn push_roots(self, _: &mut Vec<Value>) {}
        }
    )+};
}
impl_rootable_for_plain_data!((), bool, i32, u32, u64, usize, f64, std::cmp::Ordering);

impl<T: Rootable> Rootable for Option<T> {
    #[inline(always)]
    fn push_roots(self, root_stack: &mut Vec<Value>) {
        if let Some(inner) = self {
            inner.push_roots(root_stack);
        }
    }
}

impl<A: Rootable, B: Rootable> Rootable for (A, B) {
    #[inline(always)]
    fn push_roots(self, root_stack: &mut Vec<Value>) {
        self.0.push_roots(root_stack);
        self.1.push_roots(root_stack);
    }
}

impl Rootable for IteratorRecord {
    fn push_roots(self, root_stack: &mut Vec<Value>) {
        (self.iterator, self.next).push_roots(root_stack);
    }
}

impl Vm {
    /// Roots `value` until the native function returns or the enclosing handle scope ends.
    #[inline(always)]
    pub fn root_value<T: Rootable>(&mut self, value: T) -> T {
        value.push_roots(&mut self.heap.root_stack);
        value
    }

    /// Moves `data` to the collected heap. The result is rooted.
    pub fn allocate_gc<T: Mark>(&mut self, data: T) -> Gc<T> {
        let gc_box = self.heap.allocate_gc(data);
        self.root_value(gc_box)
    }

    /// Polls, runs `body`, then releases the roots that it added, except those of its result.
    ///
    /// Any other value that must outlive `body` has to be stored in a rooted cell, such as an array, not a
    /// `Vec`.
    #[inline(always)]
    pub fn with_handle_scope<T: Rootable>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Completion<T>,
    ) -> Completion<T> {
        self.poll()?;
        let root_count = self.heap.root_stack.len();
        let result = body(self);
        self.heap.root_stack.truncate(root_count);
        result.map(|value| self.root_value(value))
    }

    /// Runs `body`, then releases the roots that it added. Not a safepoint. The result is not rooted.
    #[inline(always)]
    pub fn with_temporary_roots<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let root_count = self.heap.root_stack.len();
        let result = body(self);
        self.heap.root_stack.truncate(root_count);
        result
    }

    /// Calls `visit` for each item, in its own handle scope.
    #[inline(always)]
    pub fn for_each<I>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut visit: impl FnMut(&mut Self, I) -> Completion<()>,
    ) -> Completion<()> {
        items.into_iter().try_for_each(|item| self.with_handle_scope(|vm| visit(vm, item)))
    }

    /// Like [`Vm::for_each`], but returns the first `Some` from `visit`.
    #[inline(always)]
    pub fn find_map<I, T: Rootable>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut visit: impl FnMut(&mut Self, I) -> Completion<Option<T>>,
    ) -> Completion<Option<T>> {
        for item in items {
            if let Some(found) = self.with_handle_scope(|vm| visit(vm, item))? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Calls `combine` for each item, in its own handle scope. Only the latest accumulator stays rooted.
    #[inline(always)]
    pub fn fold<I, T: Rootable>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut accumulator: T,
        mut combine: impl FnMut(&mut Self, T, I) -> Completion<T>,
    ) -> Completion<T> {
        let root_count = self.heap.root_stack.len();
        self.root_value(accumulator);
        for item in items {
            self.poll()?;
            accumulator = combine(self, accumulator, item)?;
            self.heap.root_stack.truncate(root_count);
            self.root_value(accumulator);
        }
        Ok(accumulator)
    }

    /// A safepoint: collects if a collection is due, and fails if termination was requested.
    #[inline(always)]
    pub fn poll(&mut self) -> Completion<()> {
        if self.is_safepoint_requested() { self.handle_safepoint() } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn is_safepoint_requested(&self) -> bool {
        self.heap.signals.safepoint_requested.load(Ordering::Relaxed)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn handle_safepoint(&mut self) -> Completion<()> {
        // Cleared before `interrupted` is read, so that a request from another thread isn't lost.
        self.heap.signals.safepoint_requested.store(self.heap.is_stressed(), Ordering::SeqCst);
        if self.heap.should_collect() {
            self.collect_interruptibly();
        }
        if self.heap.signals.interrupted.load(Ordering::SeqCst) { Err(self.terminate()) } else { Ok(()) }
    }

    pub fn collect_garbage(&mut self) {
        self.mark_and_sweep(false);
    }

    pub fn collect_interruptibly(&mut self) {
        self.mark_and_sweep(true);
    }

    fn mark_and_sweep(&mut self, can_abort: bool) {
        self.prune_rejections();
        let mut marker = self.heap.start_marking(can_abort);
        self.stack.mark_and_trim(&mut marker);
        self.atoms.mark_roots(&mut marker);
        self.caches.mark_roots(&mut marker);
        self.exception.mark(&mut marker);
        self.unwound.mark(&mut marker);
        self.jobs.mark(&mut marker);
        self.states.mark(&mut marker);
        self.embedder_data.mark(&mut marker);
        self.observer.iter().for_each(|observer| observer.mark_roots(&mut marker));
        if !marker.finish_marking() {
            return self.heap.abort_marking();
        }
        self.observer.iter_mut().for_each(|observer| observer.clear_dead_references(&marker));
        self.atoms.remove_dead_atoms(&marker);
        self.caches.clear_dead_entries(&marker);
        self.heap.sweep(&marker);
        marker.notifications.into_iter().for_each(|function| self.enqueue_job(Job::Call(function)));
        release_interned_strings();
        self.enforce_memory_limit();
    }
}
