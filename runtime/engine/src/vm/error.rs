//! Throwing and catching, and the wording of common errors.

use std::sync::atomic::Ordering;

use unsugar_syntax::restore_replaced_units;

use super::Vm;
use crate::builtins::error::ErrorKind;
use crate::heap::Kind;
use crate::interruptible::Interrupted;
use crate::object::{Closure, Instance, Native, Object, ObjectData, Property};
use crate::value::{Name, Rope, Str, Unpacked, Value};

/// Indicates a pending exception, whose value is in `Vm::exception`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Throw(());

/// Needs no exception value: [`Vm::catch`] fails for as long as termination is requested.
impl From<Interrupted> for Throw {
    #[inline(always)]
    fn from(_: Interrupted) -> Self {
        Self(())
    }
}

pub type Completion<T> = Result<T, Throw>;

/// A longer string is truncated in error messages.
const MAX_QUOTED_UNITS: usize = 200;

impl Vm {
    #[cold]
    pub fn throw(&mut self, value: impl Into<Value>) -> Throw {
        self.exception = value.into();
        Throw(())
    }

    /// Terminates the running script. No `catch` or `finally` block runs.
    #[cold]
    pub fn terminate(&mut self) -> Throw {
        self.heap.signals.safepoint_requested.store(true, Ordering::Relaxed);
        self.throw(Value::HOLE)
    }

    /// The thrown value, rooted. Fails if termination is requested, whatever was thrown.
    pub fn catch(&mut self, throw: Throw) -> Completion<Value> {
        self.check_termination()?;
        let value = self.exception.unless_hole().ok_or(throw)?;
        self.exception = Value::UNDEFINED;
        Ok(self.root_value(value))
    }

    pub(super) fn get_catchable_exception(&self) -> Option<Value> {
        self.exception.unless_hole().filter(|_| !self.is_termination_requested())
    }

    #[cold]
    pub fn throw_error(&mut self, kind: ErrorKind, message: &str) -> Throw {
        self.new_error_with_long_message(kind, message).map_or_else(|throw| throw, |error| self.throw(error))
    }

    #[cold]
    pub fn throw_type_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Type, message.as_ref())
    }

    #[cold]
    pub fn throw_range_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Range, message.as_ref())
    }

    #[cold]
    pub fn throw_reference_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Reference, message.as_ref())
    }

    #[cold]
    pub fn throw_syntax_error(&mut self, message: impl AsRef<str>) -> Throw {
        self.throw_error(ErrorKind::Syntax, message.as_ref())
    }

    /// Throws a TypeError whose text `message` builds from a description of `value`.
    #[cold]
    pub fn throw_type_error_about(&mut self, value: Value, message: impl FnOnce(&str) -> String) -> Throw {
        let message = message(&self.describe_value(value));
        self.throw_type_error(message)
    }

    pub fn throw_stack_overflow(&mut self) -> Throw {
        self.throw_range_error("Maximum call stack size exceeded")
    }

    pub fn throw_too_many_arguments(&mut self) -> Throw {
        self.throw_range_error(format!(
            "Too many arguments in function call (only {} allowed)",
            super::MAX_ARGUMENTS
        ))
    }

    pub fn throw_not_a_function(&mut self, value: Value) -> Throw {
        self.throw_type_error_about(value, |it| format!("{it} is not a function"))
    }

    pub fn throw_not_a_constructor(&mut self, value: Value) -> Throw {
        self.throw_type_error_about(value, |it| format!("{it} is not a constructor"))
    }

    #[inline]
    pub fn require_callable(&mut self, value: Value) -> Completion<Object> {
        value.as_callable().ok_or_else(|| self.throw_not_a_function(value))
    }

    pub fn require_constructor(&mut self, value: Value) -> Completion<Object> {
        value.as_object().filter(|it| it.is_constructor()).ok_or_else(|| self.throw_not_a_constructor(value))
    }

    /// Returns `new_target`, or throws if the constructor `name` was called without `new`.
    pub fn require_new(&mut self, new_target: Value, name: &str) -> Completion<Object> {
        new_target
            .as_object()
            .ok_or_else(|| self.throw_type_error(format!("Constructor {name} requires 'new'")))
    }

    /// The internal slots of a method's receiver. `class` is for the message. #sec-requireinternalslot
    #[inline]
    pub fn require_this<T: ObjectData>(&mut self, this: Value, class: &str) -> Completion<Instance<T>> {
        this.data().ok_or_else(|| self.throw_incompatible_receiver(this, class))
    }

    #[cold]
    pub fn throw_incompatible_receiver(&mut self, this: Value, class: &str) -> Throw {
        self.throw_type_error_about(this, |it| format!("{class} method called on incompatible receiver {it}"))
    }

    /// The source text of the current instruction's callee or iterable, on one line and without arguments.
    #[cold]
    pub(super) fn quote_subject(&self) -> Option<Vec<u16>> {
        const MAX_LENGTH: usize = 100;
        let frame = self.stack.frame();
        let (mut text, mut depth) = (String::new(), 0usize);
        let (source, span) =
            (&frame.code.bytecode.source, frame.code.bytecode.get_error_subject(frame.op_index())?);
        let (mut replaced_units, mut kept_units) = (source.get_replaced_units(span.lo), Vec::new());
        for c in source.slice(span).chars() {
            if c == char::REPLACEMENT_CHARACTER {
                kept_units.extend(replaced_units.next().filter(|_| depth == 0));
            }
            match c {
                '(' if depth == 0 => {
                    text.push_str(if text.is_empty() { "(intermediate value)" } else { "(...)" })
                }
                '\n' | '\r' | '\t' => {}
                ' ' if text.ends_with(|it: char| !it.is_alphanumeric()) => {}
                '.' if depth == 0 => text = format!("{}.", text.trim_end()),
                _ if depth == 0 => text.push(c),
                _ => {}
            }
            depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            if text.len() > MAX_LENGTH {
                return None;
            }
        }
        Some(restore_replaced_units(&text, kept_units))
    }

    /// Throws a TypeError with `subject`, or else a description of `value`, between `prefix` and `suffix`.
    #[cold]
    pub(super) fn throw_about_subject(
        &mut self,
        subject: Option<Vec<u16>>,
        value: Value,
        prefix: &str,
        suffix: &str,
    ) -> Throw {
        let subject = subject.unwrap_or_else(|| self.describe_value(value).encode_utf16().collect());
        let message: Vec<u16> = prefix.encode_utf16().chain(subject).chain(suffix.encode_utf16()).collect();
        self.throw_error_from_utf16(ErrorKind::Type, &message)
    }

    /// Formats `value` for an error message. Never runs script.
    #[cold]
    pub fn describe_value(&mut self, value: Value) -> String {
        match value.unpack() {
            Unpacked::String(string) => {
                let string = self.heap.flatten(string).unwrap_or(self.get_empty_string());
                let prefix = string.units().slice(0..string.len().min(MAX_QUOTED_UNITS));
                format!("\"{prefix}{}\"", if prefix.len() < string.len() { "..." } else { "" })
            }
            Unpacked::Symbol(symbol) => symbol.to_string(),
            Unpacked::Object(object) if object.kind() == Kind::Array => "[object Array]".into(),
            Unpacked::Object(object) if object.is_callable() => {
                let text = self.get_function_source(object);
                text.lines().next().unwrap_or_default().chars().take(MAX_QUOTED_UNITS).collect()
            }
            Unpacked::Object(object) => format!("#<{}>", self.get_constructor_name(object)),
            _ => self.to_string(value).map(|it| it.to_string()).unwrap_or_default(),
        }
    }

    /// The `name` of `object.constructor`, for messages. Never runs script.
    pub fn get_constructor_name(&mut self, object: Object) -> String {
        let constructor = self.peek_property(object, Name::Constructor).and_then(Property::value);
        let name = constructor.and_then(Value::as_object).and_then(|it| self.peek_utf8(it, Name::Name));
        name.filter(|it| !it.is_empty()).unwrap_or_else(|| "Object".into())
    }

    /// The value of the data property `name`, if it is a string. Never runs script.
    pub fn peek_rope(&mut self, object: Object, name: Name) -> Option<Rope> {
        self.peek_property(object, name)?.value()?.as_string()
    }

    pub fn peek_str(&mut self, object: Object, name: Name) -> Option<Str> {
        self.peek_rope(object, name).and_then(|it| self.heap.flatten(it).ok())
    }

    pub fn peek_utf8(&mut self, object: Object, name: Name) -> Option<String> {
        self.peek_str(object, name).map(|it| it.to_string())
    }

    /// The result of `Function.prototype.toString` for `function`.
    pub fn get_function_source(&self, function: Object) -> String {
        if let Some(closure) = function.data::<Closure>() {
            let bytecode = &closure.code.bytecode;
            return bytecode.source.slice(bytecode.span).into();
        }
        let name = function.data::<Native>().map_or("", |it| it.name);
        // The text must parse, and the key of an accessor such as `RegExp["$&"]` is not an identifier.
        let name = match name.split_once(' ') {
            Some((prefix, key)) if key.ends_with(['&', '+', '`', '\'']) => &format!("{prefix} [{key:?}]"),
            _ => name,
        };
        format!("function {name}() {{ [native code] }}")
    }
}
