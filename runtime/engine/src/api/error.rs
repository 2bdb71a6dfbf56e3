//! The errors of the API, and their conversion from and to exceptions.

use std::time::Duration;
use std::{fmt, io};

use unsugar_syntax::Source;

use crate::builtins::error::{ErrorData, ErrorKind};
use crate::interruptible::Interrupted;
use crate::object::{Attributes, Object};
use crate::value::{IntoKey, Name, Value};
use crate::vm::{Completion, Frame, SourceError, Throw, Vm};

/// The maximum number of values that are described for one exception, including its causes.
const MAX_DESCRIBED_VALUES: usize = 12;
/// The path in a conversion error is truncated to this many characters.
const MAX_PATH_LENGTH: usize = 120;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call into an engine has failed, or what a host function throws.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The program or a module that it imports is invalid, or imports a name that isn't exported.
    Syntax(SourceError),
    /// A module that the program imports can't be loaded.
    Import(SourceError),
    /// Script has thrown, or the promise that the host waited for was rejected.
    Uncaught(Box<Exception>),
    /// A promise was rejected, and had no handler when the job queue became empty. Each is reported once, by
    /// `run_event_loop` or `take_unhandled_rejections`.
    UnhandledRejection(Box<Exception>),
    /// The event loop has no work left, but this module is suspended at a top-level `await`.
    Unsettled(Source),
    /// The event loop has no work left, but the awaited promise is still pending.
    NeverSettles,
    /// A script value does not match the Rust type, or a Rust value has no script representation.
    Conversion {
        /// The path to the mismatch, such as `.items[2]`.
        path: String,
        message: String,
    },
    /// A handle was passed to an engine that did not create it.
    ForeignHandle,
    /// An [`InterruptHandle`](super::InterruptHandle) was used. A host function also receives this from its
    /// nested calls during any termination, and may return it to terminate script.
    Interrupted,
    /// The call exceeded this time limit.
    TimeLimit(Duration),
    /// Script exceeded this memory limit, in bytes.
    MemoryLimit(usize),
    /// The host's [`Output`](super::Output) has failed.
    Output(io::Error),
    /// An earlier panic, outside any host function, has left the engine unusable.
    Poisoned,
}

impl Error {
    /// An `Error` for a host function to throw, as in `.map_err(Error::new)?`.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::named("Error", message)
    }

    pub fn type_error(message: impl fmt::Display) -> Self {
        Self::named("TypeError", message)
    }

    /// An error of the built-in class `name`, such as `RangeError`, or else an `Error` with that name.
    pub fn named(name: &str, message: impl fmt::Display) -> Self {
        let (name, message) = (Some(name.into()), message.to_string());
        Self::Uncaught(Box::new(Exception { name, message, ..Exception::default() }))
    }

    /// Any value for a host function to throw.
    pub fn throw(value: super::Value) -> Self {
        Self::Uncaught(Box::new(Exception { value: Some(value), ..Exception::default() }))
    }

    /// The exception, if this is an uncaught exception or an unhandled rejection.
    pub fn exception(&self) -> Option<&Exception> {
        match self {
            Self::Uncaught(exception) | Self::UnhandledRejection(exception) => Some(exception),
            _ => None,
        }
    }

    pub(super) fn new_conversion(message: impl fmt::Display) -> Self {
        Self::Conversion { path: String::new(), message: message.to_string() }
    }

    /// Prepends `segment` to the path of a conversion error. Other errors are unchanged.
    #[cold]
    pub(super) fn prefix_path(mut self, segment: impl FnOnce() -> String) -> Self {
        if let Self::Conversion { path, .. } = &mut self {
            path.insert_str(0, &segment());
            if let Some((end, _)) = path.char_indices().nth(MAX_PATH_LENGTH) {
                path.replace_range(end.., "...");
            }
        }
        self
    }
}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new_conversion(message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new_conversion(message)
    }
}

/// A thrown value.
#[derive(Clone, Debug, Default)]
pub struct Exception {
    /// The thrown value. `None` for an error that the host created and has not yet thrown.
    pub value: Option<super::Value>,
    /// An error's `name`. Other values have none.
    pub name: Option<String>,
    /// An error's `message`, or any other value as the console shows it.
    pub message: String,
    /// The name of an object's constructor.
    pub class: Option<String>,
    /// The stack frames that it unwound, or else the stack at its creation. Innermost first.
    pub traceback: Vec<Frame>,
    /// The stack at an error's creation, if `traceback` starts on another line.
    pub origin: Vec<Frame>,
    /// The nested errors: its `cause`, its `errors`, or the two in a SuppressedError.
    pub causes: Vec<Exception>,
}

impl From<Interrupted> for Error {
    fn from(_: Interrupted) -> Self {
        Self::Interrupted
    }
}

impl Vm {
    /// Converts a pending exception to an [`Error`]. A termination becomes [`Error::Interrupted`], which the
    /// outermost API call replaces with its cause.
    #[inline]
    pub(super) fn convert_completion<T>(&mut self, result: Completion<T>) -> Result<T> {
        result.map_err(|throw| self.convert_throw(throw))
    }

    #[cold]
    pub(super) fn convert_throw(&mut self, throw: Throw) -> Error {
        self.catch(throw)
            .map_or(Error::Interrupted, |thrown| Error::Uncaught(self.describe_exception(thrown)))
    }

    /// Throws `error`, which a host function returned.
    #[cold]
    pub(super) fn throw_from_host(&mut self, error: Error) -> Throw {
        let (name, message) = match error {
            Error::Interrupted => {
                self.heap.signals.request_termination();
                return self.terminate();
            }
            Error::Uncaught(exception) | Error::UnhandledRejection(exception) => {
                if let Some(Ok(value)) = exception.value.map(|it| self.resolve_handle(&it)) {
                    return self.throw(value);
                }
                (exception.name.unwrap_or_else(|| "Error".into()), exception.message)
            }
            Error::Syntax(error) => ("SyntaxError".into(), error.to_string()),
            Error::Conversion { .. } | Error::ForeignHandle => ("TypeError".into(), error.to_string()),
            _ => ("Error".into(), error.to_string()),
        };
        let kind = ErrorKind::from_name(&name);
        let thrown = self.new_error(kind.unwrap_or(ErrorKind::Plain), &message);
        if kind.is_none() {
            let name = self.new_string(&name);
            self.put_data_property(thrown, Name::Name, name, Attributes::HIDDEN);
        }
        self.throw(thrown)
    }

    pub(super) fn describe_exception(&mut self, thrown: Value) -> Box<Exception> {
        let unwound = self.take_traceback(thrown);
        let mut exception = self.describe_with_causes(thrown, &mut Vec::new());
        let get_line = |it: &Frame| (it.source.text().as_ptr(), it.position.line);
        if unwound
            .first()
            .is_some_and(|first| exception.traceback.first().map(get_line) != Some(get_line(first)))
        {
            exception.origin = std::mem::replace(&mut exception.traceback, unwound);
        } else if unwound.len() >= exception.traceback.len() {
            // `unwound` is shorter if an async function has converted the exception to a rejection.
            exception.traceback = unwound;
        }
        Box::new(exception)
    }

    fn describe_with_causes(&mut self, thrown: Value, described: &mut Vec<Value>) -> Exception {
        described.push(self.root_value(thrown));
        let constructor =
            thrown.as_object().and_then(|it| self.peek_value(it, Name::Constructor)?.as_object());
        let class = constructor.and_then(|it| self.peek_utf8(it, Name::Name));
        let mut exception =
            Exception { class, value: Some(self.create_handle(thrown)), ..Exception::default() };
        let Some(error) = thrown.data::<ErrorData>() else {
            exception.message =
                (self.hooks().inspect)(self, thrown).unwrap_or_else(|_| self.describe_value(thrown));
            return exception;
        };
        let name = self.try_get_string(error.object(), Name::Name).unwrap_or_else(|| "Error".into());
        // A subclass that does not set `name` is reported by its constructor's name.
        exception.name =
            exception.class.clone().filter(|it| name == "Error" && !it.is_empty()).or(Some(name));
        exception.message = self.try_get_string(error.object(), Name::Message).unwrap_or_default();
        exception.traceback = error.trace.get().map(|it| it.to_frames()).unwrap_or_default();
        for cause in self.collect_causes(error.object()) {
            if described.len() < MAX_DESCRIBED_VALUES && !described.contains(&cause) {
                exception.causes.push(self.describe_with_causes(cause, described));
            }
        }
        exception
    }

    fn collect_causes(&mut self, error: Object) -> Vec<Value> {
        let list = self.peek_value(error, "errors").and_then(Value::as_object);
        let mut causes =
            Vec::from_iter(["cause", "error", "suppressed"].map(|name| self.peek_value(error, name)));
        causes.extend((0..MAX_DESCRIBED_VALUES).map(|index| self.peek_value(list?, index)));
        causes.into_iter().flatten().collect()
    }

    fn peek_value(&mut self, object: Object, key: impl IntoKey) -> Option<Value> {
        let value = self.peek_property(object, key)?.value()?.defined();
        self.root_value(value)
    }

    /// `String(object[name])`, or `None` if the property is `undefined` or reading it throws.
    fn try_get_string(&mut self, object: Object, name: Name) -> Option<String> {
        let value = self.get(object, name).ok()?.defined()?;
        Some(self.to_string(value).ok()?.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(error) => write!(f, "SyntaxError: {error}"),
            Self::Import(error) => write!(f, "Error: {error}"),
            Self::Uncaught(exception) => exception.fmt(f),
            Self::UnhandledRejection(exception) => write!(f, "unhandled rejection: {exception}"),
            Self::Unsettled(source) => write!(
                f,
                "{} never finished: a top-level await waits for a promise that nothing is left to settle",
                source.name()
            ),
            Self::NeverSettles => f.write_str("the promise is pending, and nothing is left to settle it"),
            Self::Conversion { path, message } if path.is_empty() => f.write_str(message),
            Self::Conversion { path, message } => write!(f, "{}: {message}", path.trim_start_matches('.')),
            Self::ForeignHandle => f.write_str("the handle belongs to another engine"),
            Self::TimeLimit(limit) => write!(f, "the time limit of {limit:?} was reached"),
            Self::MemoryLimit(bytes) => {
                let (unit, shift) = [("MB", 20), ("KB", 10)]
                    .into_iter()
                    .find(|it| bytes.trailing_zeros() >= it.1)
                    .unwrap_or(("bytes", 0));
                write!(f, "the memory limit of {} {unit} was reached", bytes >> shift)
            }
            Self::Poisoned => f.write_str("the engine can't be used after a panic"),
            Self::Interrupted => f.write_str("the script was interrupted"),
            Self::Output(error) => write!(f, "cannot write the output: {error}"),
        }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.message.is_empty() { "" } else { ": " };
        write!(f, "{}{separator}{}", self.name.as_deref().unwrap_or("Uncaught"), self.message)
    }
}
