//! Chooses the storage, the name and the TDZ representation of each binding.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::BytePos;
use unsugar_syntax::scope::{Access, BindingId, BindingKind, Reference, ScopeId, ScopeKind, Scopes};

use super::analysis::{Analysis, Closure, get_observable_var, is_unused_block_function_var};
use super::tdz::TdzCheck;
use crate::Refusal;
use crate::lower::temporaries::Temporaries;

/// Each `catch` parameter adds a nesting level, and engines parse recursively.
const MAX_CATCH_PARAMETERS: usize = 400;

/// The parameters of Node's module wrapper, which a `var` of the same name would alias.
const COMMONJS_PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

/// The globals of the language, unsugar, Node and browsers, one a line. `tools/global-names.js` writes the file.
static GLOBAL_NAMES: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("global_names.txt").lines().collect());

pub(super) struct Plan {
    pub analysis: Analysis,
    /// Indexed by [`BindingId`].
    binding_plans: Vec<BindingPlan>,
    /// Keyed by the start position of the wrapped closure.
    pub wrappers: FxHashMap<BytePos, Wrapper>,
    /// The indices of the top-level statements in [`Analysis::var_scopes`] that declare generated `var`s.
    pub var_scopes_to_wrap: FxHashSet<usize>,
    /// The start positions of the C-style `for` loops whose heads need per-iteration `catch` parameters.
    pub loops_to_unfold: FxHashSet<BytePos>,
}

#[derive(Clone, Default)]
pub(super) struct BindingPlan {
    pub storage: Storage,
    /// The binding's new name, if it is renamed.
    pub renamed: Option<Atom>,
    pub guard: TdzGuard,
    /// The variable may hold a stale value when `let x;` is reached.
    pub needs_reset: bool,
    pub var_copy: VarCopy,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Storage {
    /// The binding is not lowered.
    #[default]
    Native,
    Var,
    /// A `var` that holds a new `{ value }` object in each loop iteration, allocated by the declaration.
    Box,
    /// Like [`Self::Box`], but allocated on block entry.
    EarlyBox,
    /// The parameter of a `catch`, the one block binding of ES5.
    Catch,
    /// A block-level function that is stored only in its Annex B `var`.
    OuterVar,
}

impl Storage {
    pub fn is_box(self) -> bool {
        matches!(self, Self::Box | Self::EarlyBox)
    }
}

/// How a TDZ check detects that a binding is uninitialised.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum TdzGuard {
    #[default]
    None,
    /// The variable is `undefined` until it is initialised with a truthy value.
    Falsy,
    /// The variable holds the `dead_zone` helper until it is initialised.
    Sentinel,
}

/// How a block-level function is copied to its `var` (Annex B.3.2).
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum VarCopy {
    #[default]
    None,
    Assigned,
    /// Through a setter declared outside the block, because a `with` or a `catch` parameter shadows the
    /// `var`.
    BySetter,
}

pub(super) struct Wrapper {
    pub is_arrow: bool,
    pub parameters: Vec<Atom>,
}

impl std::ops::Index<BindingId> for Plan {
    type Output = BindingPlan;

    fn index(&self, id: BindingId) -> &BindingPlan {
        &self.binding_plans[id.index()]
    }
}

impl Plan {
    pub fn new(scopes: &Scopes, analysis: Analysis, temporaries: &mut Temporaries) -> Result<Self, Refusal> {
        let mut planner =
            Planner { scopes, analysis: &analysis, temporaries, reserved_names: FxHashMap::default() };
        let unwrappable_captures: FxHashSet<_> =
            analysis.closures.iter().filter(|it| !planner.can_wrap(it)).flat_map(|it| &it.captures).collect();
        let mut binding_plans = vec![BindingPlan::default(); analysis.bindings.len()];
        let (mut var_scopes_to_wrap, mut loops_to_unfold) = (FxHashSet::default(), FxHashSet::default());
        let mut catch_depths: Vec<usize> = Vec::with_capacity(analysis.scopes.len());
        for scope_id in scopes.scope_ids() {
            let (scope, scope_info) = (&scopes[scope_id], &analysis.scopes[scope_id.index()]);
            let mut catch_depth = scope.parent.map_or(0, |it| catch_depths[it.index()]);
            for &id in scope.bindings.iter().filter(|id| analysis.bindings[id.index()].is_lowered) {
                let binding_plan = planner.plan_binding(id, unwrappable_captures.contains(&id))?;
                if binding_plan.storage == Storage::Catch {
                    catch_depth += 1;
                    check_catch_depth(scopes, id, catch_depth)?;
                    let may_be_captured = analysis.bindings[id.index()].is_captured() || scope.contains_eval;
                    if scope_info.is_for_loop_head && may_be_captured && scopes[id].kind == BindingKind::Let {
                        loops_to_unfold.insert(scope.span.lo);
                    }
                } else if binding_plan.storage != Storage::OuterVar
                    && analysis.var_scopes[scope_info.var_scope_index].statement_index.is_some()
                {
                    var_scopes_to_wrap.insert(scope_info.var_scope_index);
                }
                binding_plans[id.index()] = binding_plan;
            }
            catch_depths.push(catch_depth);
        }
        let wrappers =
            analysis.closures.iter().filter_map(|it| planner.plan_wrapper(it, &binding_plans)).collect();
        Ok(Self { analysis, binding_plans, wrappers, var_scopes_to_wrap, loops_to_unfold })
    }

    /// Whether the reference at `index` of `scopes.references()` must be rewritten.
    pub fn requires_rewrite(&self, scopes: &Scopes, index: usize) -> bool {
        let Reference { binding: Some(id), access, .. } = scopes.references()[index] else { return false };
        let binding_plan = &self[id];
        match self.analysis.checks[index] {
            TdzCheck::OwnName => false,
            TdzCheck::AtRunTime | TdzCheck::Throws => true,
            TdzCheck::None => {
                binding_plan.renamed.is_some()
                    || binding_plan.storage.is_box()
                    || (access == Access::Write && scopes[id].kind == BindingKind::Const)
            }
        }
    }
}

fn check_catch_depth(scopes: &Scopes, id: BindingId, depth: usize) -> Result<(), Refusal> {
    if depth <= MAX_CATCH_PARAMETERS {
        return Ok(());
    }
    let message = format!(
        "because of `eval` or `with`, `{}` needs a `catch` of its own, and at most {MAX_CATCH_PARAMETERS} of \
         those may nest. Put the code in a function",
        scopes[id].name
    );
    Err(Refusal { message, span: scopes[id].span })
}

struct Planner<'a, 'b> {
    scopes: &'a Scopes,
    analysis: &'a Analysis,
    temporaries: &'a mut Temporaries<'b>,
    /// Maps each [`VarScope`] index and reserved name to whether a later block may reuse that name.
    reserved_names: FxHashMap<(usize, Atom), bool>,
}

impl Planner<'_, '_> {
    fn plan_binding(&mut self, id: BindingId, has_unwrappable_closure: bool) -> Result<BindingPlan, Refusal> {
        let (binding, info) = (&self.scopes[id], &self.analysis.bindings[id.index()]);
        let mut binding_plan = BindingPlan {
            storage: self.choose_storage(id, has_unwrappable_closure),
            ..BindingPlan::default()
        };
        if let Some(var) = get_observable_var(self.scopes, id) {
            let is_shadowed = self.is_var_shadowed(id);
            if self.can_omit_block_binding(id, var, is_shadowed) {
                binding_plan.storage = Storage::OuterVar;
            }
            binding_plan.var_copy = if is_shadowed || binding_plan.storage == Storage::Catch {
                VarCopy::BySetter
            } else {
                VarCopy::Assigned
            };
        }
        let mut is_stale = binding_plan.storage == Storage::Var && self.can_run_repeatedly(binding.scope);
        if binding_plan.storage == Storage::Var || binding_plan.storage.is_box() {
            if self.scopes[binding.scope].is_var_scope() {
                binding_plan.renamed = self.choose_body_binding_name(id)?;
            } else if let Some(is_shared) = self.reserve_name(id) {
                is_stale |= is_shared;
            } else {
                binding_plan.renamed = Some(self.create_new_name(id));
            }
        }
        if info.needs_tdz_check {
            binding_plan.guard = if info.is_truthy_value && !info.is_written && !is_stale {
                TdzGuard::Falsy
            } else {
                TdzGuard::Sentinel
            };
        }
        binding_plan.needs_reset = is_stale || binding_plan.guard == TdzGuard::Sentinel;
        Ok(binding_plan)
    }

    fn choose_storage(&self, id: BindingId, has_unwrappable_closure: bool) -> Storage {
        let (scope, info) = (self.scopes[id].scope, &self.analysis.bindings[id.index()]);
        let scope_info = &self.analysis.scopes[scope.index()];
        let is_per_iteration = self.is_per_iteration(id);
        if self.analysis.var_scopes[scope_info.var_scope_index].forbids_vars {
            Storage::Catch
        } else if self.scopes[scope].is_var_scope() {
            Storage::Var
        } else if scope_info.is_under_with
            || info.is_resolved_dynamically
            || (is_per_iteration && has_unwrappable_closure)
        {
            Storage::Catch
        } else if !is_per_iteration || info.is_final_when_captured() {
            Storage::Var
        } else if info.is_captured_early
            || info.is_in_pattern
            || info.needs_tdz_check
            || info.declaration_count > 0
        {
            Storage::EarlyBox
        } else {
            Storage::Box
        }
    }

    /// Whether one call of the enclosing function can execute the declarations of `scope` more than once.
    fn can_run_repeatedly(&self, scope: ScopeId) -> bool {
        let scope_info = &self.analysis.scopes[scope.index()];
        scope_info.loop_depth > u32::from(scope_info.is_for_loop_head)
    }

    /// Whether closures can observe that `id` has a separate binding in each iteration.
    fn is_per_iteration(&self, id: BindingId) -> bool {
        let (binding, info) = (&self.scopes[id], &self.analysis.bindings[id.index()]);
        let is_counter = self.analysis.scopes[binding.scope.index()].is_for_loop_head && info.is_written;
        info.is_captured() && (is_counter || self.can_run_repeatedly(binding.scope))
    }

    /// The scopes that enclose the scope of `id`, up to its [`VarScope`].
    fn get_crossed_scopes(&self, id: BindingId) -> impl Iterator<Item = ScopeId> {
        let scope = self.scopes[id].scope;
        let var_scope = &self.analysis.var_scopes[self.analysis.scopes[scope.index()].var_scope_index];
        let (last, is_statement) =
            (self.scopes[var_scope.scope].function, var_scope.statement_index.is_some());
        self.scopes
            .iter_scope_chain(scope)
            .skip(1)
            .take_while(move |&it| it > last || (it == last && !is_statement))
    }

    fn find_same_name_bindings(&self, id: BindingId) -> impl Iterator<Item = BindingId> {
        self.get_crossed_scopes(id)
            .filter_map(move |scope| self.scopes.find_declaration(scope, &self.scopes[id].name))
    }

    /// Whether a `with` or a `catch` parameter may shadow the Annex B `var` of `function` at its declaration.
    fn is_var_shadowed(&self, function: BindingId) -> bool {
        self.analysis.scopes[self.scopes[function].scope.index()].is_under_with
            || self.find_same_name_bindings(function).any(|it| self.scopes[it].kind == BindingKind::CatchName)
    }

    /// Whether the block binding of `function` is unused, or is indistinguishable from `var`.
    fn can_omit_block_binding(&self, function: BindingId, var: BindingId, is_shadowed: bool) -> bool {
        let (inner, outer) =
            (&self.analysis.bindings[function.index()], &self.analysis.bindings[var.index()]);
        let is_only_writer = self.scopes[var].kind == BindingKind::BlockFunctionVar
            && outer.hoisted_function_count == 1
            && !outer.is_written
            && !self.scopes[self.scopes[var].scope].contains_eval;
        let are_indistinguishable = is_only_writer
            && inner.is_declared_first
            && !inner.is_written
            && !is_shadowed
            && !self.is_per_iteration(function);
        inner.declaration_count == 1
            && !inner.is_resolved_dynamically
            && (!inner.is_used || are_indistinguishable)
    }

    /// For a binding declared directly in a body: returns its new name, or `None` if it keeps its name.
    fn choose_body_binding_name(&mut self, id: BindingId) -> Result<Option<Atom>, Refusal> {
        let binding = &self.scopes[id];
        let (name, kind) = (&binding.name, self.scopes[binding.scope].kind);
        let message = match kind {
            ScopeKind::Script if GLOBAL_NAMES.contains(name.as_str()) => format!(
                "as a global `var`, `{name}` would overwrite the built-in or host global of that name. Rename it, \
                 put the code in a block, or use `--as commonjs` or `--as module` if the file is one"
            ),
            _ if name != "arguments" || kind == ScopeKind::Script => return Ok(None),
            _ if !self.analysis.bindings[id.index()].is_resolved_dynamically => return Ok(Some(self.create_new_name(id))),
            _ => "as a `var`, `arguments` would be the function's own, and `eval` or `with` needs it to keep that \
                  name. Rename it"
                .into(),
        };
        Err(Refusal { message, span: binding.span })
    }

    /// Reserves the source name of `id` in its [`VarScope`]. Returns whether an earlier block shares the
    /// variable, or `None` if the binding must be renamed.
    fn reserve_name(&mut self, id: BindingId) -> Option<bool> {
        let (binding, info) = (&self.scopes[id], &self.analysis.bindings[id.index()]);
        let index = self.analysis.scopes[binding.scope.index()].var_scope_index;
        let var_scope = &self.analysis.var_scopes[index];
        let is_implicit_binding = binding.name == "arguments"
            || (self.scopes[var_scope.scope].kind == ScopeKind::CommonJs
                && COMMONJS_PARAMETERS.contains(&&*binding.name));
        if is_implicit_binding
            || info.shadows_outer
            || var_scope.contains_eval
            || self.find_same_name_bindings(id).any(|it| !is_unused_block_function_var(self.scopes, it))
        {
            return None;
        }
        // An unwrapped closure keeps the variable live after its block ends.
        let is_dead_after_block = !info.is_captured() || self.is_per_iteration(id);
        match self.reserved_names.get_mut(&(index, binding.name.clone())) {
            Some(is_reusable) if *is_reusable && is_dead_after_block => Some(true),
            Some(_) => None,
            None => {
                self.reserved_names.insert((index, binding.name.clone()), is_dead_after_block);
                Some(false)
            }
        }
    }

    fn create_new_name(&mut self, id: BindingId) -> Atom {
        let index = self.analysis.scopes[self.scopes[id].scope.index()].var_scope_index;
        self.temporaries
            .create_unique_name(&self.scopes[id].name, self.analysis.var_scopes[index].contains_eval)
    }

    fn can_wrap(&self, closure: &Closure) -> bool {
        !closure.is_unwrappable && (!closure.uses_function_bindings || self.analysis.has_arrows)
    }

    fn plan_wrapper(&self, closure: &Closure, binding_plans: &[BindingPlan]) -> Option<(BytePos, Wrapper)> {
        let captured_ids = closure.captures.iter().filter(|&&id| {
            let storage = binding_plans[id.index()].storage;
            (storage == Storage::Var || storage.is_box()) && self.is_per_iteration(id)
        });
        let get_name = |&id: &BindingId| {
            binding_plans[id.index()].renamed.as_ref().unwrap_or(&self.scopes[id].name).clone()
        };
        let parameters: Vec<_> = captured_ids.map(get_name).collect();
        let is_arrow = closure.is_arrow || closure.uses_function_bindings;
        (!parameters.is_empty()).then_some((closure.span.lo, Wrapper { is_arrow, parameters }))
    }
}
