//! Starts and finishes the recording of a trace.

use std::sync::Arc;

use unsugar_syntax::Source;

use super::Runtime;
use crate::recording::{Limits, Recording};

impl Runtime {
    /// Records the code that runs from now on, if its lowering has set `Parsed::is_observed`. Script is
    /// interrupted when one of `limits` is reached. `source` has index 0 in the recording.
    pub fn start_recording(&mut self, source: &Arc<Source>, limits: Limits) {
        // A fixed seed makes `Math.random` repeat its sequence in every recording.
        self.vm.random.seed(0);
        self.vm.start_observing(source, limits);
    }

    /// Computes the step at which each object became garbage, and which objects are still retained.
    pub fn finish_recording(&mut self) -> Option<Recording> {
        self.vm.measure_native_stack();
        self.vm.finish_observing()
    }
}
