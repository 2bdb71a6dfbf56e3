//! The futures of async host functions, each of which settles a promise.

use std::future::poll_fn;
use std::task::{self, Poll, Waker};

use futures_util::future::LocalBoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::Serialize;

use super::panic::PanicSafeDrop;
use super::{Realm, Result, Value};
use crate::heap::{Mark, Marker};
use crate::object::Instance;
use crate::value::Value as RawValue;
use crate::vm::Vm;
use crate::vm::promise::Promise;

#[derive(Default)]
pub(super) struct Tasks {
    futures: Futures,
    bytes: usize,
}

impl Tasks {
    pub fn is_empty(&self) -> bool {
        self.futures.is_empty()
    }
}

type Futures = FuturesUnordered<LocalBoxFuture<'static, CompletedTask>>;

struct CompletedTask {
    promise: Value,
    realm: Realm,
    bytes: usize,
    import_output: Box<OutputImporter>,
}

type OutputImporter = dyn FnOnce(&mut Vm) -> Result<RawValue>;

/// The approximate size of a task, excluding its future.
const TASK_BYTES: usize = 192;

// SAFETY: a task refers to cells only through handles, which are roots.
unsafe impl Mark for Tasks {
    fn mark(&self, marker: &mut Marker) {
        marker.add_external_bytes(self.bytes);
    }
}

impl Vm {
    /// `owned_bytes` is the heap memory that `future` owns. It counts as live until the task ends.
    pub(super) fn start_task<R: Serialize + 'static>(
        &mut self,
        future: impl Future<Output = Result<R>> + 'static,
        owned_bytes: usize,
    ) -> Instance<Promise> {
        let (new_promise, bytes) = (self.new_promise(), size_of_val(&future) + TASK_BYTES + owned_bytes);
        let (promise, realm) = (self.create_handle(new_promise), Realm(self.create_handle(self.realm())));
        self.heap.count_allocation(bytes);
        self.api_mut().tasks.bytes += bytes;
        let mut future = PanicSafeDrop::new(Box::pin(future));
        self.api_mut().tasks.futures.push(Box::pin(async move {
            let output = poll_fn(|task| future.as_mut().poll(task)).await.map(PanicSafeDrop::new);
            CompletedTask { promise, realm, bytes, import_output: Box::new(|vm| vm.import(&*output?)) }
        }));
        new_promise
    }

    /// Polls the futures, and settles the promise of one that has completed. Returns whether there was one.
    pub(super) fn settle_next_task(&mut self, waker: &Waker) -> Result<bool> {
        let polled = self.catch_host_panic(|vm| {
            vm.api_mut().tasks.futures.poll_next_unpin(&mut task::Context::from_waker(waker))
        });
        let Poll::Ready(Some(completed)) = self.convert_completion(polled)? else { return Ok(false) };
        self.api_mut().tasks.bytes -= completed.bytes;
        let promise = self.get_promise(&completed.promise)?;
        let realm = self.resolve_realm(&completed.realm)?;
        let result = self.with_realm(realm, |vm| {
            let output = (completed.import_output)(vm).map_err(|error| vm.throw_from_host(error));
            let outcome = vm.catch_outcome(output)?;
            vm.settle_capability(promise.into(), outcome)
        });
        self.convert_completion(result).map(|()| true)
    }
}
