//! The event loop: promise jobs, timers, and the futures of async host functions.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Instant;

use serde::de::DeserializeOwned;
use unsugar_syntax::Source;

use super::{Context, Error, Result, Runtime, Value};
use crate::builtins::promise::PROMISE;
use crate::module::find_awaiting_source;
use crate::object::Instance;
use crate::vm::Vm;
use crate::vm::promise::Promise;

impl Runtime {
    /// Runs promise jobs, timers and host futures until none is left, or until one fails.
    pub fn run_event_loop(&mut self) -> Result<()> {
        self.run_blocking(None, self.vm.api().compute_deadline())
    }

    /// [`Self::run_event_loop`], which awaits instead of blocking.
    pub async fn run_event_loop_async(&mut self) -> Result<()> {
        self.run_async(None, self.vm.api().compute_deadline()).await
    }

    /// Runs the event loop until `value` has settled, and returns the result of `await value`.
    pub fn resolve<T: DeserializeOwned>(&mut self, value: &Value) -> Result<T> {
        let deadline = self.vm.api().compute_deadline();
        let promise = self.vm.run_api_call_until(deadline, |vm| vm.create_promise_handle(value))?;
        self.run_blocking(Some(&promise), deadline)?;
        self.vm.run_api_call_until(deadline, |vm| vm.export_outcome(&promise))
    }

    /// [`Self::resolve`], which awaits instead of blocking.
    pub async fn resolve_async<T: DeserializeOwned>(&mut self, value: &Value) -> Result<T> {
        let deadline = self.vm.api().compute_deadline();
        let promise = self.vm.run_api_call_until(deadline, |vm| vm.create_promise_handle(value))?;
        self.run_async(Some(&promise), deadline).await?;
        self.vm.run_api_call_until(deadline, |vm| vm.export_outcome(&promise))
    }

    /// Evaluates a module to completion, including top-level `await`, and returns its exports.
    pub fn eval_module<T: DeserializeOwned>(&mut self, source: Source) -> Result<T> {
        let deadline = self.vm.api().compute_deadline();
        let (exports, promise) = self.vm.run_api_call_until(deadline, |vm| {
            let program = Context::from_vm(vm).compile_module(source)?;
            let (exports, promise) = vm.start_program(&program)?;
            Ok((vm.create_handle(exports), promise.map(|it| vm.create_handle(it))))
        })?;
        self.run_blocking(promise.as_ref(), deadline)?;
        self.vm.run_api_call_until(deadline, |vm| vm.resolve_handle(&exports).and_then(|it| vm.export(it)))
    }

    /// The unhandled rejections that [`Self::run_event_loop`] has yet to report, oldest first.
    pub fn take_unhandled_rejections(&mut self) -> impl Iterator<Item = Error> {
        // Bounded, because describing a reason runs its getters, which may reject further promises.
        let rejection_count = if self.reports_rejections { self.vm.prune_rejections() } else { 0 };
        std::iter::from_fn(|| self.vm.run_api_call(Vm::check_rejections).err()).take(rejection_count)
    }

    fn run_blocking(&mut self, awaited: Option<&Value>, deadline: Option<Instant>) -> Result<()> {
        let waker = Waker::from(Arc::new(ThreadWaker(thread::current())));
        loop {
            match self.run_ready_work(awaited, deadline, &waker, false)? {
                LoopStatus::Done => return Ok(()),
                LoopStatus::Waiting(None) => thread::park(),
                LoopStatus::Waiting(Some(wake_time)) => {
                    thread::park_timeout(wake_time.saturating_duration_since(Instant::now()))
                }
            }
        }
    }

    /// Each poll is a complete API call, so the future may be dropped at any time.
    async fn run_async(&mut self, awaited: Option<&Value>, deadline: Option<Instant>) -> Result<()> {
        poll_fn(|task| match self.run_ready_work(awaited, deadline, task.waker(), true)? {
            LoopStatus::Done => Poll::Ready(Ok(())),
            LoopStatus::Waiting(wake_time) => {
                wake_time.into_iter().for_each(|it| self.vm.api_mut().watchdog.wake_at(it, task.waker()));
                Poll::Pending
            }
        })
        .await
    }

    /// Runs the jobs, tasks and timers that are ready; with `yields_to_executor`, at most one task and one
    /// timer. With an `awaited` promise, the rejections of other promises stay queued.
    fn run_ready_work(
        &mut self,
        awaited: Option<&Value>,
        deadline: Option<Instant>,
        waker: &Waker,
        yields_to_executor: bool,
    ) -> Result<LoopStatus> {
        let reports_rejections = self.reports_rejections;
        self.vm.run_api_call_until(deadline, |vm| {
            if deadline.is_some_and(|it| it <= Instant::now()) {
                vm.api().watchdog.expire_deadline();
            }
            // The caller's handle keeps the promise rooted.
            let awaited = awaited.map(|it| vm.get_promise(it)).transpose()?;
            loop {
                vm.heap.root_stack.clear();
                let result = vm.poll().and_then(|()| vm.run_jobs());
                vm.convert_completion(result)?;
                vm.check_evaluations(awaited)?;
                if !reports_rejections {
                    vm.discard_rejections();
                }
                match awaited {
                    Some(promise) if promise.outcome().is_some() => return Ok(LoopStatus::Done),
                    Some(_) => {}
                    None => vm.check_rejections()?,
                }
                let has_settled = vm.settle_next_task(waker)?;
                let timer_deadline = (vm.hooks().get_next_timer_deadline)(vm);
                let is_due = timer_deadline.is_some_and(|it| it <= Instant::now());
                if is_due {
                    // The jobs of a task that has just settled come before the timer.
                    let result = vm.run_jobs().and_then(|()| vm.with_handle_scope(vm.hooks().run_next_timer));
                    vm.convert_completion(result)?;
                }
                if has_settled || is_due {
                    if yields_to_executor {
                        return Ok(LoopStatus::Waiting(Some(Instant::now())));
                    }
                } else if timer_deadline.is_some() || !vm.api().tasks.is_empty() {
                    vm.api().watchdog.wake_on_interrupt(waker);
                    return Ok(LoopStatus::Waiting(timer_deadline.into_iter().chain(deadline).min()));
                } else if let Some(unsettled) = vm.take_evaluation(awaited, |_| true) {
                    return Err(Error::Unsettled(Source::clone(&find_awaiting_source(unsettled.module))));
                } else {
                    return awaited.map_or(Ok(LoopStatus::Done), |_| Err(Error::NeverSettles));
                }
            }
        })
    }
}

enum LoopStatus {
    Done,
    /// Nothing is ready until the waker is woken or this time is reached.
    Waiting(Option<Instant>),
}

struct ThreadWaker(Thread);

impl Wake for ThreadWaker {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

impl Vm {
    /// Reports the oldest unhandled rejection.
    fn check_rejections(&mut self) -> Result<()> {
        let reason = self.take_unhandled_rejection();
        reason.map_or(Ok(()), |reason| Err(Error::UnhandledRejection(self.describe_exception(reason))))
    }

    fn create_promise_handle(&mut self, value: &Value) -> Result<Value> {
        let (value, constructor) = (self.resolve_handle(value)?, self.get_intrinsic(&PROMISE));
        let promise = self.promise_resolve(constructor, value);
        let promise = self.convert_completion(promise)?;
        promise.data::<Promise>().inspect(|it| it.mark_handled());
        Ok(self.create_handle(promise))
    }

    pub(super) fn get_promise(&mut self, handle: &Value) -> Result<Instance<Promise>> {
        Ok(self.resolve_handle(handle)?.data().expect("the event loop made `handle` from a promise"))
    }

    fn export_outcome<T: DeserializeOwned>(&mut self, promise: &Value) -> Result<T> {
        match self.get_promise(promise)?.outcome().ok_or(Error::NeverSettles)? {
            Ok(value) => self.export(value),
            Err(reason) => Err(Error::Uncaught(self.describe_exception(reason))),
        }
    }

    pub(super) fn discard_pending_work(&mut self) {
        self.discard_jobs();
        (self.hooks().discard_timers)(self);
        self.discard_evaluations();
        drop(std::mem::take(&mut self.api_mut().tasks));
    }
}
