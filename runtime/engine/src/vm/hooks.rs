//! The functions through which the engine reaches the host environment: its globals, its formatting
//! of values and its timers. The engine does not depend on the crate that defines them.

use std::time::{Duration, Instant};

use super::{Completion, Vm};
use crate::builtins::table::Member;
use crate::object::Object;
use crate::value::{Key, Value};

/// A registered [`HookTable`]. Only the engine can read it.
#[derive(Clone, Copy)]
pub struct HostHooks(pub(crate) &'static HookTable);

impl HostHooks {
    /// Allows the engine to call the functions in `table`, and the built-ins that they install, with a
    /// `&mut Vm`. Code outside the engine has no other access to one.
    ///
    /// # Safety
    /// All of those functions follow the [rooting rules](crate::extension#rooting-rules), and pass
    /// neither the `Vm` nor a reference into its heap to code that does not.
    pub const unsafe fn register(table: &'static HookTable) -> Self {
        Self(table)
    }
}

pub struct HookTable {
    /// Installed on the global object of each realm, after the standard globals. Use
    /// [`lazy`](crate::extension::lazy) rows, so that an unused global costs no start-up time.
    pub globals: &'static [Member],
    /// Adds `$262` to the current realm.
    pub install_test262: fn(&mut Vm),
    /// Formats a value as `console.log` does inside an array. It may run script.
    pub inspect: fn(&mut Vm, Value) -> Completion<String>,
    /// Formats a value on one line, for a trace. It must not run script, collect garbage or throw.
    pub preview: fn(&mut Vm, Value, PreviewLimits) -> String,
    /// Formats a property key as `inspect` does.
    pub format_key: fn(Key) -> String,
    /// When the next timer is due. `None` if no queued timer keeps the event loop running.
    pub get_next_timer_deadline: fn(&mut Vm) -> Option<Instant>,
    /// Waits for the timer that `get_next_timer_deadline` refers to, if any, and runs its callback.
    pub run_next_timer: fn(&mut Vm) -> Completion<()>,
    /// Cancels all timers, after a termination.
    pub discard_timers: fn(&mut Vm),
    /// Describes the object to the observer, if it is a timer.
    pub get_timer_info: fn(Object) -> Option<TimerInfo>,
}

#[derive(Clone, Copy)]
pub struct PreviewLimits {
    /// The number of nesting levels that are expanded below the value. At -1, the value is only named.
    pub depth: i32,
    /// The maximum number of elements, and of properties, for each object.
    pub max_entries: usize,
    pub max_string_length: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimerKind {
    Timeout,
    Interval,
    Immediate,
}

/// `callback` and `arguments` are valid while the timer object is rooted.
pub struct TimerInfo {
    pub id: u64,
    pub kind: TimerKind,
    pub callback: Object,
    pub arguments: Vec<Value>,
}

#[derive(Clone, Copy)]
pub enum TimerEvent {
    /// `due` is the timer's scheduled time, since the engine started.
    Queued {
        due: Duration,
    },
    Started,
    Cancelled,
}

impl Vm {
    #[inline]
    pub(crate) fn hooks(&self) -> &'static HookTable {
        self.host.hooks.0
    }

    /// Reports `event` to the observer, if there is one and [`HookTable::get_timer_info`] accepts `timer`.
    #[inline]
    pub fn report_timer_event(&mut self, timer: Object, event: TimerEvent) {
        self.notify_observer(|observer, vm| {
            let Some(timer) = (vm.hooks().get_timer_info)(timer) else { return };
            match event {
                TimerEvent::Queued { due } => observer.record_timer_queued(vm, &timer, due),
                TimerEvent::Started => observer.record_timer_started(vm, &timer),
                TimerEvent::Cancelled => observer.record_timer_cancelled(vm, &timer),
            }
        });
    }
}
