//! The results of the analyzer: how each binding, scope and closure is used.

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::{BytePos, Span};
use unsugar_syntax::scope::{BindingId, BindingKind, ScopeId, ScopeKind, Scopes, implicit};

use super::tdz::TdzCheck;
use super::untouched::CopyIndex;

pub(super) struct Analysis {
    /// Indexed by [`BindingId`].
    pub bindings: Vec<BindingInfo>,
    /// Indexed by [`ScopeId`].
    pub scopes: Vec<ScopeInfo>,
    /// Indexed by reference index, which an identifier stores in its `ctxt`.
    pub checks: Vec<TdzCheck>,
    pub var_scopes: Vec<VarScope>,
    /// The closures that capture a binding declared in a loop.
    pub closures: Vec<Closure>,
    /// Maps the reference index of an `eval` callee to the names that its source text must not declare.
    pub eval_guards: FxHashMap<u32, Vec<Atom>>,
    /// Maps the reference index of an `eval` callee to the lowered form of its literal argument.
    pub lowered_eval_sources: FxHashMap<u32, String>,
    /// The index and the position of each reference to a lowered binding.
    pub uses: Vec<(u32, BytePos)>,
    /// The positions of block-level functions and classes, and of direct `eval` calls.
    pub forced_rewrites: Vec<BytePos>,
    pub copy_index: CopyIndex,
    /// The program contains a direct `eval` or a `with`.
    pub has_dynamic_scope: bool,
    /// The program uses arrow functions or classes, so the target engine supports arrow functions.
    pub has_arrows: bool,
}

/// A point in a function's evaluation order. Within one execution of a block, points are reached in ascending
/// order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ProgramPoint {
    pub order: u32,
    /// The number of preceding operations that may run other code or exit the block.
    pub effect_count: u32,
}

impl ProgramPoint {
    pub const NEVER: Self = Self { order: u32::MAX, effect_count: u32::MAX };
}

#[derive(Clone)]
pub(super) struct BindingInfo {
    /// The pass removes the binding's block scope.
    pub is_lowered: bool,
    /// The point at which the binding's TDZ ends.
    pub initialized_at: ProgramPoint,
    /// The initial value is statically known to be truthy.
    pub is_truthy_value: bool,
    pub is_in_pattern: bool,
    /// The binding is declared without an initialiser, as in `let x;`.
    pub lacks_initializer: bool,
    /// The binding is referenced, not counting a function's references to itself.
    pub is_used: bool,
    pub is_written: bool,
    /// The [`ProgramPoint::order`] of the last write outside the loop's update clause.
    pub last_write: u32,
    /// At least one reference needs a TDZ check at run time.
    pub needs_tdz_check: bool,
    /// A capturing closure may be created before the binding is initialised.
    pub is_captured_early: bool,
    /// A capturing closure is created in the initialiser of the binding's loop.
    pub is_captured_in_head: bool,
    pub is_captured_in_update: bool,
    /// The [`ProgramPoint::order`] at which the first capturing closure is created, or `u32::MAX` if there is
    /// none.
    pub first_capture: u32,
    /// A direct `eval` or a `with` may resolve the binding by name, so it cannot be renamed.
    pub is_resolved_dynamically: bool,
    /// As a `var`, the binding would shadow an outer variable that its function references.
    pub shadows_outer: bool,
    /// For a block-level function: the number of its declarations.
    pub declaration_count: u32,
    /// For a block-level function: no side effect occurs between block entry and the declaration.
    pub is_declared_first: bool,
    /// For a block-level function: self-references resolve to the name of the generated function expression.
    pub uses_own_name: bool,
    /// For a `var`: the number of block-level functions that are copied to it (Annex B.3.2).
    pub hoisted_function_count: u32,
}

impl BindingInfo {
    pub fn new(scopes: &Scopes, id: BindingId) -> Self {
        let (binding, scope) = (&scopes[id], &scopes[scopes[id].scope]);
        let is_lowered = match binding.kind {
            BindingKind::Let | BindingKind::Const => binding.name != implicit::DEFAULT_EXPORT,
            BindingKind::Class => !scope.is_var_scope() || is_sloppy_eval_root(scopes, binding.scope),
            BindingKind::LexicalFunction => !scope.is_var_scope(),
            _ => false,
        };
        Self {
            is_lowered,
            initialized_at: ProgramPoint::NEVER,
            is_truthy_value: false,
            is_in_pattern: false,
            lacks_initializer: false,
            is_used: false,
            is_written: false,
            last_write: 0,
            needs_tdz_check: false,
            is_captured_early: false,
            is_captured_in_head: false,
            is_captured_in_update: false,
            first_capture: u32::MAX,
            is_resolved_dynamically: is_lowered && binding.name == "eval",
            shadows_outer: false,
            declaration_count: 0,
            is_declared_first: false,
            uses_own_name: false,
            hoisted_function_count: 0,
        }
    }

    pub fn is_captured(&self) -> bool {
        self.first_capture != u32::MAX
    }

    /// Whether the value is final when the first closure captures it, so that capturing a copy is
    /// unobservable.
    pub fn is_final_when_captured(&self) -> bool {
        !self.is_captured_early
            && self.last_write < self.first_capture
            && !(self.is_captured_in_update && self.is_written)
    }
}

/// Whether `scope` is the root of sloppy `eval` code, whose `var`s are declared in the caller's scope.
pub(super) fn is_sloppy_eval_root(scopes: &Scopes, scope: ScopeId) -> bool {
    scopes[scope].kind == ScopeKind::Eval && !scopes[scope].strict
}

/// The `var` that the block-level `function` is copied to (Annex B.3.2), or `None` if the copy is
/// unobservable.
pub(super) fn get_observable_var(scopes: &Scopes, function: BindingId) -> Option<BindingId> {
    scopes[function].hoists_to.filter(|&var| !is_unused_block_function_var(scopes, var))
}

/// Whether `var` is local, unreferenced, and declared only by block-level functions.
pub(super) fn is_unused_block_function_var(scopes: &Scopes, var: BindingId) -> bool {
    let var = &scopes[var];
    let is_local = !matches!(scopes[var.scope].kind, ScopeKind::Script | ScopeKind::Eval);
    var.kind == BindingKind::BlockFunctionVar && !var.referenced && is_local
}

#[derive(Clone, Copy, Default)]
pub(super) struct ScopeInfo {
    /// The index in [`Analysis::var_scopes`].
    pub var_scope_index: usize,
    /// The number of enclosing loops within the scope's function.
    pub loop_depth: u32,
    /// There is a `with` between this scope and its [`VarScope`].
    pub is_under_with: bool,
    /// The scope is the head of a C-style `for` loop.
    pub is_for_loop_head: bool,
    /// The number of enclosing functions. `with_depth` is the number of enclosing `with` statements.
    pub function_depth: u32,
    pub with_depth: u32,
    pub entered_at: ProgramPoint,
    /// The start of the current `case` clause, or `entered_at` outside a `switch`.
    pub resumed_at: ProgramPoint,
    /// The part of the scope's loop that the analyzer is visiting.
    pub part: LoopPart,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum LoopPart {
    #[default]
    Body,
    /// The object of a `for in` or `for of`, where the head's names are never initialised.
    Subject,
    Initializer,
    Update,
}

/// The scope that receives block bindings as `var`s: a function body, or a top-level statement of a script.
pub(super) struct VarScope {
    pub scope: ScopeId,
    /// The index of the top-level statement, if this is one.
    pub statement_index: Option<usize>,
    /// A `var` would escape this scope, so its bindings become `catch` parameters.
    pub forbids_vars: bool,
    pub uses_this: bool,
    pub contains_eval: bool,
}

/// A function, a class, or an object literal with methods: an expression that can be wrapped in an IIFE to
/// bind per-iteration variables.
pub(super) struct Closure {
    pub span: Span,
    /// The [`ProgramPoint::order`] just before the closure is created.
    pub start: u32,
    pub is_arrow: bool,
    pub captures: Vec<BindingId>,
    /// Creating the closure uses the enclosing function's `this`, `arguments`, `super` or `new.target`.
    pub uses_function_bindings: bool,
    /// Creating the closure evaluates `yield`, `await` or a direct `eval`, which cannot move into a wrapper.
    pub is_unwrappable: bool,
}
