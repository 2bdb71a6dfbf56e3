//! Creation of error objects by the engine.

use super::{Completion, Vm};
use crate::builtins::error::{ErrorKind, define_suppressed_properties, new_error_object};
use crate::object::Object;
use crate::value::Value;

impl Vm {
    /// If `message` is empty, the error has no own `message` property.
    pub fn new_error(&mut self, kind: ErrorKind, message: &str) -> Object {
        let prototype = self.get_intrinsic(kind.get_prototype());
        let message = (!message.is_empty()).then(|| self.new_string(message));
        new_error_object(self, prototype, message, None)
    }

    /// Like [`Vm::new_error`], but fallible, for a `message` of unbounded length.
    pub fn new_error_with_long_message(&mut self, kind: ErrorKind, message: &str) -> Completion<Object> {
        let prototype = self.get_intrinsic(kind.get_prototype());
        let message = (!message.is_empty()).then(|| self.new_long_string_from_utf8(message)).transpose()?;
        Ok(new_error_object(self, prototype, message, None))
    }

    pub fn new_suppressed_error(&mut self, error: Value, suppressed: Value) -> Object {
        let wrapper = self.new_error(ErrorKind::Suppressed, "An error was suppressed during disposal");
        define_suppressed_properties(self, wrapper, error, suppressed);
        wrapper
    }
}
