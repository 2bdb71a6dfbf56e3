//! The microtask queue and the timers.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use super::Observer;
use super::parts::get_reaction_parts;
use super::recording::{Event, Id, StepKind, Task, TaskKind};
use crate::object::Object;
use crate::value::Value;
use crate::vm::promise::Reaction;
use crate::vm::{Job, TimerInfo, TimerKind, Vm};

#[derive(Default)]
pub struct Queues {
    microtasks: VecDeque<Rc<Task>>,
    /// The pending timers, keyed by timer id.
    timers: BTreeMap<u64, Rc<Task>>,
    task_count: u32,
    clock: Duration,
}

impl Queues {
    pub fn get_root_ids(&self) -> impl Iterator<Item = Id> {
        self.microtasks.iter().chain(self.timers.values()).flat_map(|task| task.root_ids.iter().copied())
    }
}

impl Observer {
    pub fn record_job_queued(&mut self, vm: &mut Vm, job: Job) {
        let (kind, function, referenced_values): (_, _, Vec<Value>) = match job {
            Job::Call(function) => (TaskKind::Callback, Some(function), Vec::new()),
            Job::ResolveThenable { promise, thenable, then } => {
                (TaskKind::Adoption, None, vec![promise.into(), thenable.into(), then.into()])
            }
            Job::React { reaction, outcome: outcome @ (Ok(value) | Err(value)) } => {
                let referenced_values =
                    get_reaction_parts(reaction).map(|it| it.1.into()).chain([value]).collect();
                match reaction {
                    Reaction::Resume(coroutine) => {
                        (TaskKind::Continuation, Some(coroutine.object()), referenced_values)
                    }
                    Reaction::Then { on_fulfilled, on_rejected, .. } => {
                        let is_fulfilled = outcome.is_ok();
                        (
                            TaskKind::Reaction { is_fulfilled },
                            if is_fulfilled { on_fulfilled } else { on_rejected },
                            referenced_values,
                        )
                    }
                }
            }
        };
        let task = self.enqueue_task(vm, kind, function, &referenced_values);
        self.queues.microtasks.push_back(task);
    }

    pub fn record_job_started(&mut self, vm: &mut Vm) {
        if let Some(task) = self.queues.microtasks.pop_front() {
            self.dequeue_task(vm, task, false);
        }
    }

    /// Records that `timer` is scheduled for the virtual time `due`, cancelling its previous schedule.
    pub fn record_timer_queued(&mut self, vm: &mut Vm, timer: &TimerInfo, due: Duration) {
        self.record_timer_cancelled(vm, timer);
        let kind = match timer.kind {
            TimerKind::Timeout => TaskKind::Timeout { due },
            TimerKind::Interval => TaskKind::Interval { due },
            TimerKind::Immediate => TaskKind::Immediate { due },
        };
        let task = self.enqueue_task(vm, kind, Some(timer.callback), &timer.arguments);
        self.queues.timers.insert(timer.id, task);
    }

    pub fn record_timer_started(&mut self, vm: &mut Vm, timer: &TimerInfo) {
        let now = vm.clock.elapsed();
        if std::mem::replace(&mut self.queues.clock, now) != now {
            self.record_event(Event::Clock(now));
        }
        if let Some(task) = self.queues.timers.remove(&timer.id) {
            self.dequeue_task(vm, task, false);
        }
    }

    pub fn record_timer_cancelled(&mut self, vm: &mut Vm, timer: &TimerInfo) {
        if let Some(task) = self.queues.timers.remove(&timer.id) {
            self.dequeue_task(vm, task, true);
        }
    }

    fn enqueue_task(
        &mut self,
        vm: &mut Vm,
        kind: TaskKind,
        function: Option<Object>,
        referenced_values: &[Value],
    ) -> Rc<Task> {
        let function = function.map(|it| self.build_trace_value(vm, it.into()));
        let mut root_ids = Vec::from_iter(function.as_ref().and_then(|it| it.id()));
        for &value in referenced_values.iter().filter(|it| it.is_object()) {
            let id = self.build_trace_value(vm, value).id().filter(|id| root_ids.first() != Some(id));
            root_ids.extend(id);
        }
        self.queues.task_count += 1;
        let task = Rc::new(Task { number: self.queues.task_count, kind, function, root_ids });
        self.record_event(Event::Enqueue(task.clone()));
        self.record_step(vm, StepKind::Queued(task.clone()));
        task
    }

    fn dequeue_task(&mut self, vm: &mut Vm, task: Rc<Task>, is_cancelled: bool) {
        // A task that runs keeps its roots alive until the following step, which calls its function.
        let last_live_step = self.get_next_step() + u32::from(!is_cancelled);
        task.root_ids.iter().for_each(|&id| self.extend_lifetime(id, last_live_step));
        self.record_event(Event::Dequeue { task: task.clone(), is_cancelled });
        self.record_step(vm, if is_cancelled { StepKind::Cancelled(task) } else { StepKind::Started(task) });
    }
}
