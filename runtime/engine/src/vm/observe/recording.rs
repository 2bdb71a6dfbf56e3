//! The observer's output: state change events, and the steps that group them.
//!
//! It contains no heap values and no sentences. `docs/trace-format.md` describes its JSON form.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use swc_atoms::Atom;
use swc_common::Span;
use unsugar_syntax::Source;
use unsugar_syntax::scope::BindingKind;

pub use crate::bytecode::probe::{Declared, EnvKind, Scope, User};
use crate::vm::Stream;

/// Identifies an environment or an object. Ids are never reused.
pub type Id = u32;

pub const GLOBAL_OBJECT: Id = 1;
pub const GLOBAL_LEXICAL: Id = 2;

/// The displayed value of a binding in its temporal dead zone.
pub const UNINITIALIZED: &str = "<uninitialized>";

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The maximum step count, including the final `End` step.
    pub steps: u32,
    /// The maximum estimated size of the events.
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Steps,
    Bytes,
}

pub struct Recording {
    /// The main source at index 0, followed by those of `eval`s and imported modules.
    pub sources: Vec<Arc<Source>>,
    pub events: Vec<Event>,
    pub retained: Vec<RetainedEnv>,
    pub steps: u32,
    pub exceeded_limit: Option<Limit>,
}

/// A reference to a recorded node, or the display text of a value that has no node.
#[derive(Clone, PartialEq, Eq)]
pub enum TraceValue {
    Id(Id),
    Text(Rc<str>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SourceLocation {
    /// An index into [`Recording::sources`].
    pub source: u32,
    pub span: Span,
}

pub enum Event {
    Source(u32),
    Step(Box<Step>),

    Push(Box<ExecutionContext>),
    Scope {
        context: u32,
        env: Id,
    },
    This {
        context: u32,
        value: TraceValue,
    },
    Suspend {
        context: u32,
        reason: Suspension,
    },
    Resume {
        context: u32,
    },
    /// `outcome` is the return value or the exception.
    Pop {
        context: u32,
        outcome: Result<TraceValue, TraceValue>,
    },
    Throw(TraceValue),

    Env(Box<Environment>),
    /// `kind` is present if the write creates the binding.
    Write {
        env: Id,
        name: Atom,
        value: TraceValue,
        kind: Option<BindingKind>,
    },
    Unbind {
        env: Id,
        name: Atom,
    },
    Lookup {
        name: Atom,
        path: Box<[Id]>,
        found: bool,
    },
    Exit(Id),

    Object(Box<Object>),
    /// `value` is `None` if the property was deleted.
    Property {
        object: Id,
        key: Rc<str>,
        value: Option<TraceValue>,
    },

    Enqueue(Rc<Task>),
    Dequeue {
        task: Rc<Task>,
        is_cancelled: bool,
    },
    Clock(Duration),
    Output {
        stream: Stream,
        text: Box<str>,
    },
}

pub struct Step {
    /// The 1-based step number.
    pub number: u32,
    pub kind: StepKind,
    /// The running context.
    pub context: Option<u32>,
    pub location: Option<SourceLocation>,
    /// The nodes that become unreachable at this step.
    pub unreachable: Vec<Id>,
}

/// The operation that a step performed. Each `String` is a value in the console's format.
pub enum StepKind {
    /// The current statement has been evaluated up to a call.
    Calling,
    Pushed {
        context: u32,
        arguments: Vec<String>,
        this: String,
        is_construct: bool,
    },
    Created {
        context: u32,
        bindings: Vec<(Atom, String)>,
    },
    /// A statement completed without recording any other step.
    Ran,
    Tested {
        value: String,
        is_truthy: bool,
    },
    Switched(String),
    /// A loop without a condition completed an iteration that recorded no other step.
    Repeated,
    Entered {
        env: Id,
        bindings: Vec<(Atom, String)>,
    },
    Caught {
        env: Option<Id>,
        value: String,
    },
    Wrote(Vec<VariableWrite>),
    /// A property assignment. `is_own` is false if a setter or proxy intercepted it, or it was rejected.
    Stored {
        object: Id,
        /// The location of the object expression.
        object_location: Option<SourceLocation>,
        key: String,
        value: String,
        is_own: bool,
    },
    /// A built-in function or `delete` mutated `object`.
    Changed {
        object: Id,
        value: String,
    },
    BoundThis(String),
    Printed {
        stream: Stream,
        text: Box<str>,
    },
    Returned {
        context: u32,
        env: Option<Id>,
        value: String,
    },
    /// `is_rethrow` is true if the exception resumes propagating after a `finally` block.
    Threw {
        value: String,
        is_rethrow: bool,
    },
    /// `rejects_promise` is true if an async function rejects its promise instead of propagating the
    /// exception.
    Unwound {
        context: u32,
        rejects_promise: bool,
    },
    Suspended {
        context: u32,
        reason: Suspension,
        value: String,
    },
    Resumed {
        context: u32,
        value: Option<String>,
    },
    Queued(Rc<Task>),
    Started(Rc<Task>),
    Cancelled(Rc<Task>),
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspension {
    /// A new generator is suspended until its first `next` call.
    Start,
    Yield,
    Await,
}

pub struct VariableWrite {
    pub env: Id,
    pub name: Atom,
    pub value: String,
    /// Whether the write created an undeclared global.
    pub is_new: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextKind {
    Global,
    Module,
    Function,
    Eval { is_direct: bool },
}

pub struct ExecutionContext {
    pub number: u32,
    pub kind: ContextKind,
    pub name: Rc<str>,
    /// The index in [`Recording::sources`] of the code that the context runs.
    pub source: u32,
    pub this: TraceValue,
    pub function: Option<Id>,
    /// For an `eval` context, the number of the calling context.
    pub calling: Option<u32>,
}

pub struct Environment {
    pub id: Id,
    pub kind: EnvKind,
    /// The name of the enclosing function or module.
    pub name: Rc<str>,
    /// The 1-based iteration number, or 0 if `kind` is not `Iteration`.
    pub iteration: u32,
    pub parent: Option<Id>,
    pub location: Option<SourceLocation>,
    /// The binding object of a `with` environment.
    pub object: Option<TraceValue>,
    pub scope: Option<Arc<Scope>>,
    /// One for each variable of `scope`.
    pub values: Vec<TraceValue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Object,
    Array,
    Function,
    Class,
    Arguments,
    Error,
    Promise,
    Generator,
    Collection,
    Proxy,
}

pub struct Object {
    pub id: Id,
    pub kind: ObjectKind,
    pub label: Rc<str>,
    pub location: Option<SourceLocation>,
    pub is_builtin: bool,
    pub properties: Vec<(Rc<str>, TraceValue)>,
}

pub struct Task {
    pub number: u32,
    pub kind: TaskKind,
    /// The function that the task calls or resumes.
    pub function: Option<TraceValue>,
    pub root_ids: Vec<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    Callback,
    /// A promise reaction. If it has no handler, it forwards the outcome to the derived promise.
    Reaction {
        is_fulfilled: bool,
    },
    /// Resumes a coroutine after an `await`.
    Continuation,
    /// Makes a promise follow the thenable that it was resolved with.
    Adoption,
    Timeout {
        due: Duration,
    },
    Interval {
        due: Duration,
    },
    Immediate {
        due: Duration,
    },
}

impl TaskKind {
    /// Returns the scheduled time of a timer, or `None` for a microtask.
    pub fn get_due_time(self) -> Option<Duration> {
        match self {
            Self::Timeout { due } | Self::Interval { due } | Self::Immediate { due } => Some(due),
            _ => None,
        }
    }
}

/// An exited or suspended environment that is still reachable at the end of the recording.
pub struct RetainedEnv {
    pub env: Id,
    pub is_suspended: bool,
    /// The nodes from a root to `env`, each with the name or key that references the next.
    pub path: Vec<(Id, Rc<str>)>,
    /// The last function on the path.
    pub closure: Option<Id>,
    pub variables: Vec<RetainedVariable>,
}

pub struct RetainedVariable {
    pub name: Atom,
    /// The variable's current value, or its last value if it was freed.
    pub value: String,
    pub status: RetentionStatus,
    /// The functions that captured the variable. Empty unless `status` is `Sibling`.
    pub users: Vec<User>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RetentionStatus {
    /// A closure that can still run references the variable.
    Used,
    /// The variable is retained, although no closure that can still run references it.
    Sibling,
    /// No closure captures the variable, so it was freed when its scope exited.
    Freed,
}
