//! Finding the handler of an exception.

use super::stack::CallFrame;
use super::{Completion, Throw, Vm};

impl Vm {
    /// Pops frames until one has a handler, and jumps to that. Fails after popping `entry_frame`.
    #[cold]
    pub(super) fn unwind_stack(&mut self, throw: Throw, entry_frame: *mut CallFrame) -> Completion<()> {
        while self.stack.running >= entry_frame {
            self.notify_observer(|observer, vm| observer.record_throw(vm));
            self.record_unwound_frame();
            let (code, op_index) = (self.code(), self.stack.frame().op_index());
            if let Some(handler) = code.bytecode.handlers.iter().find(|it| it.covers.contains(&op_index))
                && let Ok(exception) = self.catch(throw)
            {
                self.registers().set(handler.exception, exception);
                self.stack.frame_mut().pc = code.ops.wrapping_add(handler.target as usize);
                return Ok(());
            }
            self.stack.pop();
            self.notify_observer(|observer, vm| observer.record_unwind(vm));
        }
        Err(throw)
    }
}
