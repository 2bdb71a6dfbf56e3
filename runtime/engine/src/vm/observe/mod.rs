//! The observer, which records what the engine does.
//!
//! Code compiled for tracing contains probes, and the engine's cold paths report the remaining events. The
//! observer keeps a snapshot of each recorded environment and object, and records the differences between
//! snapshot and heap. It runs no script and keeps no garbage alive.
#![forbid(unsafe_code)]

mod contexts;
mod environments;
mod lifetime;
mod objects;
mod parts;
mod preview;
mod probes;
mod queues;
pub mod recording;
mod retention;
mod search;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;
use unsugar_syntax::Source;

use super::{Completion, Env, Vm};
use crate::bytecode::Reg;
use crate::bytecode::probe::Probe;
use crate::value::Value;
use crate::vm::{HookTable, Stream};
use contexts::ContextState;
use environments::EnvSnapshot;
use objects::ObjectSnapshot;
use recording::{Event, Id, Limit, Limits, Recording, SourceLocation, Step, StepKind, TraceValue};

/// The estimated size of an event in memory and as JSON, excluding its lists and strings.
const EVENT_BYTES: usize = 64;
/// The number of values that rescans may compare to find unreported changes: initially, and added per step.
const INITIAL_RESCAN_BUDGET: usize = 200_000;
const RESCAN_BUDGET_PER_STEP: usize = 4;

pub struct Observer {
    recording: Recording,
    limits: Limits,
    hooks: &'static HookTable,
    estimated_bytes: usize,
    /// Set once execution is terminating. No further events are recorded.
    is_halted: bool,
    source_numbers: FxHashMap<*const Source, u32>,

    /// Indexed by node id. Index 0 is unused.
    nodes: Vec<Node>,
    /// Maps each heap value to its node id. The keys are weak references.
    ids: FxHashMap<Value, Id>,
    /// The nodes that have not been collected, in ascending order.
    live_ids: Vec<Id>,
    /// Objects that have an id, but no event yet.
    pending_objects: Vec<Id>,
    /// The nodes to compare with their snapshots before the next step.
    dirty_ids: Vec<Id>,
    rescan_budget: usize,
    /// The number of values that the previous rescan compared.
    rescan_cost: usize,

    /// The execution context stack. Built-in functions have no entry.
    context_stack: Vec<ContextState>,
    /// The suspended contexts, keyed by the node id of their coroutine.
    suspended: FxHashMap<Id, ContextState>,
    context_count: u32,
    /// The most recent exception, and whether it is still propagating.
    thrown: Option<(TraceValue, bool)>,
    /// The step count at the last back edge of a loop without a condition.
    step_count_at_last_iteration: u32,

    queues: queues::Queues,
    builtins: parts::Builtins,
    preview_budget: preview::PreviewBudget,
}

/// An environment or an object.
struct Node {
    /// A weak reference to the heap value.
    value: Value,
    /// The Merlin timestamp: the earliest step at which the node can be unreachable.
    timestamp: u32,
    /// A node that may reference this one from a part that its snapshot omits.
    hidden_referrer: Option<Id>,
    snapshot: Snapshot,
}

enum Snapshot {
    Object(ObjectSnapshot),
    Env(Box<EnvSnapshot>),
    /// The value was collected. Contains the nodes that it referenced at that time.
    Dead(Box<[Id]>),
}

/// The value of a variable or property when its snapshot was last refreshed.
#[derive(Clone)]
struct RecordedValue {
    /// A weak reference, replaced by [`RecordedValue::INVALID`] when the value is collected.
    value: Value,
    trace_value: TraceValue,
}

impl RecordedValue {
    /// A sentinel that compares unequal to every JavaScript value.
    const INVALID: Value = Value::FRAME_PUSHED;
}

impl Vm {
    /// Calls `callback` if an observer is attached.
    #[inline(always)]
    pub fn notify_observer(&mut self, callback: impl FnOnce(&mut Observer, &mut Self)) {
        if self.observer.is_some() {
            self.run_observer(callback);
        }
    }

    #[cold]
    #[inline(never)]
    fn run_observer(&mut self, callback: impl FnOnce(&mut Observer, &mut Self)) {
        let Some(mut observer) = self.observer.take() else { return };
        observer.is_halted |= self.heap.signals.interrupted.load(Ordering::SeqCst);
        if !observer.is_halted {
            let root_count = self.heap.root_stack.len();
            callback(&mut observer, self);
            observer.record_pending_objects(self);
            self.heap.root_stack.truncate(root_count);
            if observer.recording.exceeded_limit.is_some() {
                observer.is_halted = true;
                self.heap.signals.request_termination();
            }
        }
        self.observer = Some(observer);
    }

    /// Reports `probe` to the observer, then polls for interrupts. `env` is `None` if the current environment
    /// is the closure's, and `src` is the probe's operand.
    #[cold]
    pub(super) fn run_probe(&mut self, probe: &Probe, env: Option<Env>, src: Reg) -> Completion<()> {
        self.notify_observer(|observer, vm| observer.handle_probe(vm, probe, env, src));
        self.poll()
    }

    pub fn start_observing(&mut self, source: &Arc<Source>, limits: Limits) {
        let recording = Recording {
            sources: vec![source.clone()],
            events: Vec::new(),
            retained: Vec::new(),
            steps: 0,
            exceeded_limit: None,
        };
        let mut observer = Box::new(Observer {
            recording,
            limits,
            hooks: self.hooks(),
            estimated_bytes: 0,
            is_halted: false,
            source_numbers: FxHashMap::from_iter([(Arc::as_ptr(source), 0)]),
            nodes: vec![Node {
                value: RecordedValue::INVALID,
                timestamp: 0,
                hidden_referrer: None,
                snapshot: Snapshot::Dead(Box::default()),
            }],
            ids: FxHashMap::default(),
            live_ids: Vec::new(),
            pending_objects: Vec::new(),
            dirty_ids: Vec::new(),
            rescan_budget: INITIAL_RESCAN_BUDGET,
            rescan_cost: 0,
            context_stack: Vec::new(),
            suspended: FxHashMap::default(),
            context_count: 0,
            thrown: None,
            step_count_at_last_iteration: 0,
            queues: Default::default(),
            builtins: Default::default(),
            preview_budget: Default::default(),
        });
        observer.add_global_envs(self);
        self.observer = Some(observer);
    }

    pub fn finish_observing(&mut self) -> Option<Recording> {
        self.notify_observer(|observer, vm| observer.refresh_dirty_nodes(vm));
        self.collect_garbage();
        let mut observer = self.observer.take()?;
        observer.rescan_all_nodes(self);
        let is_reachable = observer.find_retained_envs(self);
        observer.push_step(StepKind::End, None);
        observer.compute_death_steps(&is_reachable);
        self.heap.root_stack.clear();
        Some(observer.recording)
    }
}

impl Observer {
    fn record_event(&mut self, event: Event) {
        self.estimated_bytes += EVENT_BYTES;
        self.recording.events.push(event);
    }

    /// Returns the number of the step that newly recorded events belong to.
    fn get_next_step(&self) -> u32 {
        self.recording.steps + 1
    }

    /// Records a step of `kind` at the current location of the running context.
    fn record_step(&mut self, vm: &mut Vm, kind: StepKind) {
        self.record_step_at(vm, kind, self.context_stack.last().map(ContextState::get_location));
    }

    fn record_step_at(&mut self, vm: &mut Vm, kind: StepKind, location: Option<SourceLocation>) {
        self.rescan_budget += RESCAN_BUDGET_PER_STEP;
        if let Some(remaining_budget) =
            self.rescan_budget.checked_sub(self.rescan_cost.max(self.live_ids.len()))
        {
            self.rescan_budget = remaining_budget;
            self.rescan_all_nodes(vm);
        }
        self.refresh_dirty_nodes(vm);
        if self.get_next_step() >= self.limits.steps {
            self.recording.exceeded_limit = Some(Limit::Steps);
        } else if self.estimated_bytes > self.limits.bytes {
            self.recording.exceeded_limit = Some(Limit::Bytes);
        } else {
            self.push_step(kind, location);
        }
    }

    fn refresh_dirty_nodes(&mut self, vm: &mut Vm) {
        for id in std::mem::take(&mut self.dirty_ids) {
            self.refresh_node(vm, id);
        }
        self.record_pending_objects(vm);
    }

    fn push_step(&mut self, kind: StepKind, location: Option<SourceLocation>) {
        self.recording.steps += 1;
        let (number, context) = (self.recording.steps, self.context_stack.last().map(|it| it.number));
        self.record_event(Event::Step(Box::new(Step {
            number,
            kind,
            context,
            location,
            unreachable: Vec::new(),
        })));
    }

    /// Refreshes every live node, to detect mutations by a built-in function of objects other than its
    /// receiver and arguments.
    fn rescan_all_nodes(&mut self, vm: &mut Vm) {
        self.rescan_cost = 0;
        for index in 0..self.live_ids.len() {
            let id = self.live_ids[index];
            self.refresh_node(vm, id);
            self.rescan_cost += 1 + match &self.nodes[id as usize].snapshot {
                Snapshot::Object(object) => object.entries.len(),
                Snapshot::Env(env) => env.get_live_bindings().count(),
                Snapshot::Dead(_) => 0,
            };
        }
        self.record_pending_objects(vm);
    }

    /// Records the differences between node `id` and its snapshot, and returns whether there were any.
    fn refresh_node(&mut self, vm: &mut Vm, id: Id) -> bool {
        self.record_pending_objects(vm);
        let previous_event_count = self.recording.events.len();
        match self.nodes[id as usize].snapshot {
            Snapshot::Object(_) => self.refresh_object(vm, id),
            Snapshot::Env(_) => self.refresh_env(vm, id),
            Snapshot::Dead(_) => {}
        }
        self.recording.events.len() > previous_event_count
    }

    /// Schedules the node of `value`, if it has one, to be refreshed before the next step.
    pub fn mark_dirty(&mut self, value: Value) {
        self.dirty_ids.extend(self.ids.get(&value));
    }

    fn add_node(&mut self, value: Value, snapshot: Snapshot) -> Id {
        let id = self.nodes.len() as Id;
        self.nodes.push(Node { value, timestamp: self.get_next_step() + 1, hidden_referrer: None, snapshot });
        self.ids.insert(value, id);
        self.live_ids.push(id);
        id
    }

    fn intern_source(&mut self, source: &Arc<Source>) -> u32 {
        let next_number = self.recording.sources.len() as u32;
        let number = *self.source_numbers.entry(Arc::as_ptr(source)).or_insert(next_number);
        if number == next_number {
            self.recording.sources.push(source.clone());
            self.estimated_bytes += source.text().len();
            self.record_event(Event::Source(number));
        }
        number
    }

    pub fn record_output(&mut self, vm: &mut Vm, stream: Stream, text: &str) {
        self.estimated_bytes += text.len();
        self.record_event(Event::Output { stream, text: text.into() });
        self.record_step(vm, StepKind::Printed { stream, text: text.into() });
    }
}
