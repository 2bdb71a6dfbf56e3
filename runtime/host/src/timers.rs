//! `setTimeout`, `setInterval`, `setImmediate`, their `clear` functions, and `queueMicrotask`.
//!
//! On the real clock, timeouts run in order of deadline and alternate with batches of immediates, as in
//! Node's event loop. On the virtual clock, all timers run in order of logical time, in which script
//! takes no time, so their order is deterministic.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::arguments::throw_invalid_argument;
use unsugar_runtime::extension::*;

pub static SET_TIMEOUT: Builtin =
    Builtin::function("setTimeout", 2, |vm, _, args| create_timer(vm, TimerKind::Timeout, args));
pub static SET_INTERVAL: Builtin =
    Builtin::function("setInterval", 2, |vm, _, args| create_timer(vm, TimerKind::Interval, args));
pub static SET_IMMEDIATE: Builtin =
    Builtin::function("setImmediate", 1, |vm, _, args| create_timer(vm, TimerKind::Immediate, args));
pub static CLEAR_TIMEOUT: Builtin = Builtin::function("clearTimeout", 1, clear_timer::<false>);
pub static CLEAR_INTERVAL: Builtin = Builtin::function("clearInterval", 1, clear_timer::<false>);
pub static CLEAR_IMMEDIATE: Builtin = Builtin::function("clearImmediate", 1, clear_timer::<true>);
pub static QUEUE_MICROTASK: Builtin = Builtin::function("queueMicrotask", 1, queue_microtask);

static TIMEOUT: Builtin =
    Builtin::constructor("Timeout", 0, throw_illegal_constructor, Some(&TIMEOUT_PROTOTYPE));
static TIMEOUT_PROTOTYPE: Builtin = Builtin::prototype(&TIMEOUT).members(HANDLE_METHODS).and(&[
    method("refresh", 0, |vm, this, _| with_timer(vm, this, schedule_timer)),
    method("close", 0, |vm, this, _| with_timer(vm, this, cancel_timer)),
]);
static IMMEDIATE: Builtin =
    Builtin::constructor("Immediate", 0, throw_illegal_constructor, Some(&IMMEDIATE_PROTOTYPE));
static IMMEDIATE_PROTOTYPE: Builtin = Builtin::prototype(&IMMEDIATE).members(HANDLE_METHODS);

const HANDLE_METHODS: &[Member] = &[
    method("ref", 0, |vm, this, _| with_timer(vm, this, set_ref::<true>)),
    method("unref", 0, |vm, this, _| with_timer(vm, this, set_ref::<false>)),
    method("hasRef", 0, |vm, this, _| Ok(require_timer(vm, this)?.has_ref.get().into())),
    method("[Symbol.toPrimitive]", 0, |vm, this, _| Ok(require_timer(vm, this)?.id.into())),
    method("[Symbol.dispose]", 0, |vm, this, _| with_timer(vm, this, cancel_timer).and(Ok(Value::UNDEFINED))),
];

const MIN_DELAY: Duration = Duration::from_millis(1);
/// The logical duration of a batch of immediates. If it were zero, a chain of them would starve timeouts.
const IMMEDIATE_BATCH_DURATION: Duration = Duration::from_micros(10);
/// Deadlines this close to the earliest one expire in the same phase, so that timeouts set together with
/// one delay run together. It is below `MIN_DELAY`, so a timeout set during a phase never joins it.
const COALESCING_WINDOW: Duration = Duration::from_micros(500);
/// The time in the [`QueueKey`] of an immediate on the real clock, which sorts it after every timeout.
const IMMEDIATE_KEY_TIME: Duration = Duration::MAX;

struct Timer {
    id: u64,
    kind: TimerKind,
    callback: Object,
    arguments: Box<[Value]>,
    delay: Duration,
    /// The earliest clock time at which `callback` may run.
    deadline: Cell<Duration>,
    /// `None` while the timer is not queued.
    queue_key: Cell<Option<QueueKey>>,
    /// Whether the timer keeps the event loop running.
    has_ref: Cell<bool>,
    is_cancelled: Cell<bool>,
}

mark_fields!(Timer: callback, arguments; plain: id, kind, delay, deadline, queue_key, has_ref, is_cancelled);

impl ObjectData for Timer {}

/// The deadline on the real clock or the logical time on the virtual one, then a sequence number.
type QueueKey = (Duration, u64);

type QueueEntry = (QueueKey, Instance<Timer>);

/// The state of the event loop on the real clock.
#[derive(Clone, Copy)]
enum Phase {
    /// No timer has run. The first phase includes each timeout of `MIN_DELAY`; `cutoff` is their last deadline.
    Initial { cutoff: Duration },
    /// Running the timeouts and intervals whose deadline is at most `cutoff`.
    Timeouts { cutoff: Duration },
    /// Running the immediates whose sequence number is at most `last_sequence_number`.
    Immediates { last_sequence_number: u64 },
}

impl Default for Phase {
    fn default() -> Self {
        Self::Initial { cutoff: Duration::ZERO }
    }
}

#[derive(Default)]
struct Timers {
    queue: GcRefCell<BTreeMap<QueueKey, Instance<Timer>>>,
    /// The timers that are queued or running.
    by_id: GcRefCell<FxHashMap<u64, Instance<Timer>>>,
    phase: Cell<Phase>,
    /// On the virtual clock, the logical time of the timer that ran last.
    logical_time: Cell<Duration>,
    last_id: Cell<u64>,
    last_sequence_number: Cell<u64>,
    referenced_count: Cell<usize>,
}

mark_fields!(Timers: queue, by_id; plain: phase, logical_time, last_id, last_sequence_number, referenced_count;
    external_bytes: |timers| timers.by_id.borrow().len() * ENTRY_BYTES);

/// The approximate size of one timer's entries in `queue` and `by_id`.
const ENTRY_BYTES: usize = 2 * size_of::<QueueEntry>();

/// Waits for the next timer and runs it. Does nothing if no queued timer has a ref.
pub fn run_next_timer(vm: &mut Vm) -> Completion<()> {
    let timers = vm.get_engine_state::<Timers>();
    let Some((((key_time, _), timer), phase)) = timers.select_next_timer(vm.clock()) else { return Ok(()) };
    vm.wait_for_clock(timer.deadline.get())?;
    timers.logical_time.set(key_time);
    timers.phase.set(phase);
    timers.dequeue_timer(vm.root_value(timer));
    vm.report_timer_event(timer.object(), TimerEvent::Started);
    let started = vm.clock().elapsed();
    let result = vm.call(timer.callback, timer.into(), &timer.arguments);
    if timer.kind == TimerKind::Interval {
        schedule_from(vm, timer, started);
    } else if timer.queue_key.get().is_none() {
        timers.by_id.borrow_for_removal().remove(&timer.id);
    }
    result.map(drop)
}

/// When the timer that [`run_next_timer`] would select is due.
pub fn get_next_timer_deadline(vm: &mut Vm) -> Option<Instant> {
    let ((_, timer), _) = vm.get_engine_state::<Timers>().select_next_timer(vm.clock())?;
    Some(vm.clock().to_instant(timer.deadline.get()))
}

/// Does not visit the timers, of which there may be millions: [`Timers::dequeue_timer`] marks one as cancelled when
/// it is missing from the queue.
pub fn discard_timers(vm: &mut Vm) {
    let timers = vm.get_engine_state::<Timers>();
    timers.queue.take();
    timers.by_id.take();
    timers.referenced_count.set(0);
}

pub fn get_timer_info(object: Object) -> Option<TimerInfo> {
    let timer = object.data::<Timer>()?;
    Some(TimerInfo {
        id: timer.id,
        kind: timer.kind,
        callback: timer.callback,
        arguments: timer.arguments.to_vec(),
    })
}

impl Timers {
    /// The timer to run next, and the phase in which it runs. `None` if no queued timer has a ref.
    fn select_next_timer(&self, clock: &Clock) -> Option<(QueueEntry, Phase)> {
        let (queue, phase) = (self.queue.borrow(), self.phase.get());
        let copy_entry = |(&key, &timer): (&QueueKey, &Instance<Timer>)| (key, timer);
        let first = queue.first_key_value().map(copy_entry).filter(|_| self.referenced_count.get() > 0)?;
        if clock.is_virtual() {
            return Some((first, phase));
        }
        let ((first_deadline, _), _) = first;
        let immediate = queue.range((IMMEDIATE_KEY_TIME, 0)..).next().map(copy_entry);
        let start_immediates =
            |entry| (entry, Phase::Immediates { last_sequence_number: self.last_sequence_number.get() });
        let start_iteration = |cutoff: Duration| match immediate {
            Some(entry) if first_deadline > cutoff => start_immediates(entry),
            _ => (first, Phase::Timeouts { cutoff: cutoff.max(first_deadline + COALESCING_WINDOW) }),
        };
        Some(match (phase, immediate) {
            (Phase::Initial { cutoff }, _) => start_iteration(cutoff.max(clock.elapsed())),
            (Phase::Timeouts { cutoff }, _) if first_deadline <= cutoff => (first, phase),
            (Phase::Timeouts { .. }, Some(entry)) => start_immediates(entry),
            (Phase::Immediates { last_sequence_number }, Some(entry @ ((_, sequence_number), _)))
                if sequence_number <= last_sequence_number =>
            {
                (entry, phase)
            }
            _ => start_iteration(clock.elapsed()),
        })
    }

    fn dequeue_timer(&self, timer: Instance<Timer>) -> Option<QueueKey> {
        let queue_key = timer.queue_key.take()?;
        if self.queue.borrow_for_removal().remove(&queue_key).is_none() {
            timer.is_cancelled.set(true);
            return None;
        }
        self.referenced_count.update(|count| count - usize::from(timer.has_ref.get()));
        Some(queue_key)
    }
}

fn enqueue_timer(timers: Gc<Timers>, timer: Instance<Timer>, queue_key: QueueKey) {
    timer.queue_key.set(Some(queue_key));
    timers.queue.borrow_mut(timers).insert(queue_key, timer);
    timers.referenced_count.update(|count| count + usize::from(timer.has_ref.get()));
}

fn create_timer(vm: &mut Vm, kind: TimerKind, args: Args) -> Completion<Value> {
    let callback = require_callback(vm, args.get(0))?;
    let (prototype, delay, arguments) = match kind {
        TimerKind::Immediate => (&IMMEDIATE_PROTOTYPE, Duration::ZERO, args.from(1)),
        _ => (&TIMEOUT_PROTOTYPE, to_delay(vm, args.get(1))?, args.from(2)),
    };
    let (prototype, timers) = (vm.get_intrinsic(prototype), vm.get_engine_state::<Timers>());
    timers.last_id.update(|id| id + 1);
    vm.count_allocation(ENTRY_BYTES + size_of_val(arguments));
    let timer = Timer {
        id: timers.last_id.get(),
        kind,
        callback,
        arguments: arguments.into(),
        delay,
        deadline: Cell::default(),
        queue_key: Cell::new(None),
        has_ref: Cell::new(true),
        is_cancelled: Cell::new(false),
    };
    let timer = vm.new_instance(prototype, timer);
    schedule_timer(vm, timer);
    Ok(timer.into())
}

/// Converts `value`, in milliseconds. As in Node, a value out of range becomes `MIN_DELAY`.
fn to_delay(vm: &mut Vm, value: Value) -> Completion<Duration> {
    let milliseconds = vm.to_number(value)?;
    let is_in_range = (1.0..=f64::from(i32::MAX)).contains(&milliseconds);
    Ok(if is_in_range { Duration::from_millis(milliseconds as u64) } else { MIN_DELAY })
}

/// Restarts the delay of `timer` from the current time.
fn schedule_timer(vm: &mut Vm, timer: Instance<Timer>) {
    schedule_from(vm, timer, vm.clock().elapsed());
}

fn schedule_from(vm: &mut Vm, timer: Instance<Timer>, start_time: Duration) {
    let timers = vm.get_engine_state::<Timers>();
    timers.dequeue_timer(timer);
    if timer.is_cancelled.get() {
        return;
    }
    let deadline = start_time + timer.delay;
    let key_time = match (vm.clock().is_virtual(), timer.kind) {
        (false, TimerKind::Immediate) => IMMEDIATE_KEY_TIME,
        (false, _) => deadline,
        // The event loop begins with the timeouts of `MIN_DELAY`.
        (true, TimerKind::Immediate) => timers.logical_time.get().max(MIN_DELAY) + IMMEDIATE_BATCH_DURATION,
        (true, _) => timers.logical_time.get() + timer.delay,
    };
    if timer.delay == MIN_DELAY && matches!(timers.phase.get(), Phase::Initial { .. }) {
        timers.phase.set(Phase::Initial { cutoff: deadline });
    }
    timer.deadline.set(deadline);
    timers.last_sequence_number.update(|number| number + 1);
    enqueue_timer(timers, timer, (key_time, timers.last_sequence_number.get()));
    timers.by_id.borrow_mut(timers).insert(timer.id, timer);
    vm.report_timer_event(timer.object(), TimerEvent::Queued { due: key_time });
}

fn cancel_timer(vm: &mut Vm, timer: Instance<Timer>) {
    let timers = vm.get_engine_state::<Timers>();
    timer.is_cancelled.set(true);
    vm.report_timer_event(timer.object(), TimerEvent::Cancelled);
    timers.dequeue_timer(timer);
    timers.by_id.borrow_for_removal().remove(&timer.id);
}

fn set_ref<const HAS_REF: bool>(vm: &mut Vm, timer: Instance<Timer>) {
    let timers = vm.get_engine_state::<Timers>();
    let queue_key = timers.dequeue_timer(timer);
    timer.has_ref.set(HAS_REF);
    if let Some(queue_key) = queue_key {
        enqueue_timer(timers, timer, queue_key);
    }
}

/// Cancels the timer that the first argument names, as an object or by id. Any other value is ignored.
fn clear_timer<const IMMEDIATE: bool>(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let handle = args.get(0);
    let mut timer = handle.data::<Timer>();
    if handle.is_number() || handle.is_string() {
        let id = vm.to_number(handle)?;
        timer = vm
            .get_engine_state::<Timers>()
            .by_id
            .borrow()
            .get(&(id as u64))
            .copied()
            .filter(|_| id.fract() == 0.0);
    }
    if let Some(timer) = timer.filter(|it| (it.kind == TimerKind::Immediate) == IMMEDIATE) {
        cancel_timer(vm, timer);
    }
    Ok(Value::UNDEFINED)
}

fn queue_microtask(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let callback = require_callback(vm, args.get(0))?;
    vm.enqueue_job(Job::Call(callback));
    Ok(Value::UNDEFINED)
}

fn require_callback(vm: &mut Vm, value: Value) -> Completion<Object> {
    value.as_callable().ok_or_else(|| throw_invalid_argument(vm, "callback", "of type function", value))
}

fn require_timer(vm: &mut Vm, this: Value) -> Completion<Instance<Timer>> {
    vm.require_this(this, "Timeout")
}

/// Applies `action` to the timer `this`, and returns `this` for chaining.
fn with_timer(vm: &mut Vm, this: Value, action: fn(&mut Vm, Instance<Timer>)) -> Completion<Value> {
    let timer = require_timer(vm, this)?;
    action(vm, timer);
    Ok(this)
}

fn throw_illegal_constructor(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    Err(vm.throw_type_error("Illegal constructor"))
}
