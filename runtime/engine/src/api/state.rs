//! The state that the API attaches to a VM.

use std::ptr;
use std::time::{Duration, Instant};

use super::convert::ConversionAccounting;
use super::handle::HandleTable;
use super::tasks::Tasks;
use super::watchdog::Watchdog;
use crate::heap::{Heap, mark_fields};
use crate::value::Value;
use crate::vm::{EmbedderData, Vm};

pub(super) struct ApiState {
    pub roots: HandleTable,
    pub watchdog: Watchdog,
    pub tasks: Tasks,
    pub conversions: ConversionAccounting,
    pub time_limit: Option<Duration>,
    /// The `this` value of the innermost running host function.
    pub this: Value,
    /// Whether an API call is in progress.
    pub is_entered: bool,
    /// Whether a panic has unwound through the engine's own code.
    pub is_poisoned: bool,
}

mark_fields!(ApiState: roots, tasks, this; plain: watchdog, conversions, time_limit, is_entered, is_poisoned);

impl ApiState {
    pub fn new(heap: &Heap) -> Self {
        Self {
            roots: HandleTable::default(),
            watchdog: Watchdog::new(heap.signals.clone()),
            tasks: Tasks::default(),
            conversions: ConversionAccounting::default(),
            time_limit: None,
            this: Value::UNDEFINED,
            is_entered: false,
            is_poisoned: false,
        }
    }

    /// The deadline of an API call that starts now.
    pub fn compute_deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(self.time_limit?)
    }
}

impl EmbedderData for ApiState {
    fn get_converted_bytes(&self) -> usize {
        self.conversions.held_bytes
    }

    fn is_interruptible(&self) -> bool {
        self.watchdog.is_shared()
    }
}

impl Vm {
    #[inline(always)]
    pub(super) fn api(&self) -> &ApiState {
        // SAFETY: the API only receives VMs created by `Runtime::new`, which passes an `ApiState`.
        unsafe { &*ptr::from_ref(&*self.embedder_data).cast() }
    }

    #[inline(always)]
    pub(super) fn api_mut(&mut self) -> &mut ApiState {
        // SAFETY: as in `api`.
        unsafe { &mut *ptr::from_mut(&mut *self.embedder_data).cast() }
    }
}
