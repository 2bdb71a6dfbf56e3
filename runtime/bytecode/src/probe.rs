//! Probes: the events that code compiled for an observer reports through [`super::Op::Observe`].

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::Span;
use unsugar_syntax::scope::BindingKind;

use super::{BytecodeData, Reg};

pub struct Probe {
    pub kind: ProbeKind,
    pub span: Span,
    /// Describes the instruction's `env`, unless that is the closure's.
    pub scope: Option<Arc<Scope>>,
    /// Set once the code runs as a generator or an async function.
    pub coroutine: Option<Reg>,
}

/// The event of a probe. Where a comment names a value, the instruction's `src` holds it.
pub enum ProbeKind {
    /// The first instruction of any code.
    Enter,
    /// The creation stage has ended. The list has the names that it declared outside its own environments.
    Created(Box<[(Atom, BindingKind)]>),
    /// A scope's bindings have their first values.
    Entered,
    /// A class that has all its methods, or an object on which a field was defined.
    Defined,
    /// The exception.
    Caught,
    /// A statement, or a part of one, starts.
    Begin,
    End,
    /// The condition's value.
    Tested,
    /// The value that a `switch` compares.
    Switched,
    /// A `for`-`in` or `for`-`of` loop starts.
    Loop,
    /// A loop without a condition starts its next iteration.
    NextIteration,
    /// A value that may be reachable only from a temporary register.
    Temporary,
    /// The resolved base, if `is_dynamic`.
    Lookup {
        name: Atom,
        is_dynamic: bool,
    },
    /// As for `Lookup`.
    Wrote {
        names: Box<[Atom]>,
        is_dynamic: bool,
    },
    /// A function that is declared in a block has been copied to the `var` of its name.
    Hoisted(Atom),
    /// The object. The probe has the span of its expression.
    Stored {
        key: Reg,
        value: Reg,
    },
    /// An object that may have changed.
    MaybeModified,
    /// A variable may have been deleted.
    Unbound(Atom),
    /// The call's window. Without a `count`, the arguments are in an array.
    Call {
        has_this: bool,
        count: Option<u16>,
    },
    Called,
    /// The result of `super()`.
    BoundThis,
    /// The result, or the exception that ends a generator or an async function.
    Return {
        threw: bool,
    },
    /// The yielded value.
    Yield,
    /// The value that the coroutine is resumed with.
    Resume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnvKind {
    GlobalObject,
    Global,
    Module,
    Function,
    /// The body of a function whose parameters contain expressions.
    Body,
    Eval,
    Block,
    Class,
    Catch,
    With,
    /// The head of a C-style loop.
    Loop,
    Iteration,
}

/// The description that all environments of one scope share.
pub struct Scope {
    pub kind: EnvKind,
    pub span: Span,
    /// In the order of the creation stage, and without the lowering's temporaries.
    pub variables: Vec<Declared>,
    /// Its variables start as copies of those of the previous iteration.
    pub is_copy: bool,
    pub index_by_name: FxHashMap<Atom, usize>,
    /// The scope of the parent environment, if that is in the same function.
    pub parent: Option<Arc<Scope>>,
    pub is_shown: bool,
    /// A sloppy `eval` can add variables.
    pub is_extensible: bool,
}

pub struct Declared {
    pub name: Atom,
    pub kind: BindingKind,
    /// Present if the variable is captured, so that it lives as long as its environment.
    pub users: Option<Users>,
    /// `None` for an `arguments` binding that the code never references.
    pub slot: Option<u16>,
}

impl Declared {
    pub fn is_referenced(&self) -> bool {
        self.slot.is_some()
    }
}

/// The functions that capture a variable, added as they are compiled.
#[derive(Clone, Default)]
pub struct Users(Arc<Mutex<Vec<User>>>);

impl Users {
    /// Only the compiler modifies the list.
    pub fn lock(&self) -> MutexGuard<'_, Vec<User>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A function that references a variable of an outer function, or a direct `eval`.
#[derive(Clone)]
pub struct User {
    pub name: Arc<str>,
    pub span: Span,
    pub is_eval: bool,
}

impl BytecodeData {
    /// [`Self::display_name`], except that an assignment target such as `list[i]` does not count as a name.
    pub fn get_observed_name(&self) -> String {
        Some(self.get_display_name())
            .filter(|it| !self.name.is_empty() || !it.contains(['[', '(', '\n']))
            .unwrap_or_else(|| "<anonymous>".into())
    }
}
