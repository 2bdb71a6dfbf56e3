//! The goal symbol that source text is parsed with.

use swc_atoms::Atom;

/// The kind of program that source text contains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    Script,
    /// A script with top-level `await`, as in a REPL.
    AsyncScript,
    Module,
    /// The body of Node's module wrapper: `return` and `new.target` are allowed at the top.
    CommonJs,
    Eval(EvalContext),
}

/// The syntax that the caller of a direct `eval` permits. The default describes an indirect `eval`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EvalContext {
    pub strict: bool,
    /// `new.target` is allowed.
    pub in_function: bool,
    /// `super.x` is allowed.
    pub in_method: bool,
    /// `super()` is allowed.
    pub in_derived_constructor: bool,
    /// `arguments` is forbidden.
    pub in_field_initializer: bool,
    /// The private names of the enclosing classes, without their `#`.
    pub private_names: Vec<Atom>,
}
