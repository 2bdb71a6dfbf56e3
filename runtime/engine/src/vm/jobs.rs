//! The microtask queue. #sec-jobs

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::promise::{Promise, Reaction};
use super::{Completion, Vm};
use crate::heap::{mark_fields, mark_variants};
use crate::object::{Instance, Object};
use crate::value::Value;

#[derive(Clone, Copy)]
pub enum Job {
    /// Calls a function without arguments. An exception from it is uncaught.
    Call(Object),
    React {
        reaction: Reaction,
        outcome: Result<Value, Value>,
    },
    ResolveThenable {
        promise: Instance<Promise>,
        thenable: Object,
        then: Object,
    },
}

mark_variants!(Job: Call { 0 }, React { reaction, outcome }, ResolveThenable { promise, thenable, then });

#[derive(Default)]
pub struct Jobs {
    /// The running job stays at the front, so that it remains a root.
    queue: VecDeque<Job>,
    /// Promises that had no handler when they were rejected, and haven't been reported. Oldest first.
    pub(super) rejected: VecDeque<Instance<Promise>>,
    /// Targets of weak references, which live until the queue is empty. #sec-addtokeptobjects
    kept_objects: FxHashSet<Value>,
}

// Each container may have as much spare capacity as it has entries.
mark_fields!(Jobs: queue, rejected, kept_objects; external_bytes: |jobs| {
    2 * (jobs.queue.len() * size_of::<Job>() + (jobs.rejected.len() + jobs.kept_objects.len()) * size_of::<Value>())
});

impl Vm {
    pub fn enqueue_job(&mut self, job: Job) {
        if self.jobs.queue.len() == self.jobs.queue.capacity() {
            self.heap.count_allocation(2 * self.jobs.queue.len() * size_of::<Job>());
        }
        self.jobs.queue.push_back(job);
        self.notify_observer(move |observer, vm| observer.record_job_queued(vm, job));
    }

    pub fn add_to_kept_objects(&mut self, target: Value) {
        self.jobs.kept_objects.insert(target);
    }

    /// Runs jobs until the queue is empty or one throws. No script may be running.
    pub fn run_jobs(&mut self) -> Completion<()> {
        while let Some(&job) = self.jobs.queue.front() {
            self.notify_observer(|observer, vm| observer.record_job_started(vm));
            let result = self.with_handle_scope(|vm| match job {
                Job::Call(function) => vm.call(function, Value::UNDEFINED, &[]).map(drop),
                Job::React { reaction, outcome } => vm.run_reaction(reaction, outcome),
                Job::ResolveThenable { promise, thenable, then } => {
                    vm.run_thenable_job(promise, thenable, then)
                }
            });
            self.jobs.queue.pop_front();
            result?;
        }
        self.jobs.kept_objects.clear();
        Ok(())
    }

    /// Also discards the traceback of the latest exception.
    pub fn discard_jobs(&mut self) {
        (self.jobs, self.unwound) = Default::default();
    }

    /// Removes the oldest rejection that still has no handler, and returns its reason.
    /// Returns `None` while a queued job could still add a handler.
    pub fn take_unhandled_rejection(&mut self) -> Option<Value> {
        if !self.jobs.queue.is_empty() {
            return None;
        }
        let oldest = std::iter::from_fn(|| self.jobs.rejected.pop_front()).find(|it| !it.is_handled());
        self.root_value(oldest?.outcome()?.err())
    }

    /// Removes the rejected promises that now have a handler, so that they retain no memory. Returns the
    /// number that remain.
    pub fn prune_rejections(&mut self) -> usize {
        self.jobs.rejected.retain(|promise| !promise.is_handled());
        self.jobs.rejected.len()
    }

    pub fn discard_rejections(&mut self) {
        self.jobs.rejected.clear();
    }
}
