//! Records the effect of each identifier reference on its binding, and decides its TDZ check.

use swc_common::Span;
use swc_ecma_ast::Ident;
use unsugar_syntax::scope::{Access, BindingId, BindingKind, ScopeId, ScopeKind};

use super::Analyzer;
use crate::lower::to_var::analysis::{LoopPart, ProgramPoint};
use crate::lower::to_var::tdz::{Origin, TdzCheck};

/// The globals through which a script can access its top-level declarations without naming them.
const GLOBAL_OBJECT_NAMES: [&str; 6] = ["globalThis", "window", "self", "global", "eval", "Function"];

/// Whether `property` of one of [`GLOBAL_OBJECT_NAMES`] may yield the global object or evaluate source text.
pub(super) fn may_expose_any_global(property: &str) -> bool {
    GLOBAL_OBJECT_NAMES.contains(&property)
        || ["top", "parent", "frames", "call", "apply", "bind"].contains(&property)
}

pub(super) const EVAL_ADVICE: &str = "Pass a string literal that does not use it, or call `(0, eval)(source)` if the \
                           code needs only globals";

/// A use of a binding whose TDZ check is decided after the whole program has been traversed.
pub(super) struct DeferredReference {
    pub binding: BindingId,
    pub span: Span,
    pub kind: UseKind,
    pub timing: Timing,
}

#[derive(Clone, Copy)]
pub(super) enum UseKind {
    Reference { index: usize, through_with: bool },
    Eval,
}

/// When a use executes relative to the initialisation of its binding.
#[derive(Clone, Copy)]
pub(super) enum Timing {
    After,
    Before,
    Either,
    /// Depends on the earliest point at which the enclosing closure can run.
    From(Origin),
}

impl Analyzer<'_> {
    /// Records the reference `ident`. `holder` is the variable that its value is stored in directly, if any.
    pub(super) fn record_reference(&mut self, ident: &Ident, holder: Option<BindingId>) {
        let reference = self.scopes.get_reference(ident);
        let Some(id) = reference.binding else {
            self.record_name_use(ident, None);
            if GLOBAL_OBJECT_NAMES.contains(&&*ident.sym) {
                self.record_global_object_use();
            }
            return self.record_effect();
        };
        let index = ident.ctxt.as_u32() as usize;
        if self.is_own_name(id) {
            self.analysis.checks[index] = TdzCheck::OwnName;
            return;
        }
        self.record_name_use(ident, Some(id));
        let (scope, kind) = (self.scopes[id].scope, self.scopes[id].kind);
        // A class's inner name binding is always nested in its holder's scope, so any holder applies.
        let within = if kind == BindingKind::ClassName { ScopeId::ROOT } else { scope };
        let origin = self.get_origin(scope, holder, within);
        let is_write = reference.access == Access::Write;
        self.read_graph.record_read(id, origin);
        let info = self.binding_mut(id);
        info.is_used = true;
        info.is_written |= is_write;
        if !info.is_lowered {
            if reference.dynamic || !kind.is_var() {
                self.record_effect();
            }
            return;
        }

        self.analysis.uses.push((index as u32, ident.span.lo));
        let get_with_depth = |scope: ScopeId| self.analysis.scopes[scope.index()].with_depth;
        let through_with = get_with_depth(reference.scope) > get_with_depth(scope);
        let timing =
            if self.passed_checks.contains(id) { Timing::After } else { self.classify_timing(id, origin) };
        self.binding_mut(id).is_resolved_dynamically |= through_with;
        if !matches!(timing, Timing::Before) {
            self.record_write_or_capture(id, is_write);
        }
        if reference.dynamic || !matches!(timing, Timing::After) {
            let kind = UseKind::Reference { index, through_with };
            self.deferred_references.push(DeferredReference { binding: id, span: ident.span, kind, timing });
            self.record_effect();
            if !is_write {
                self.record_passed_check(ident);
            }
        }
    }

    /// Records that the binding of `ident` is initialised from this point, since its TDZ check has passed.
    pub(super) fn record_passed_check(&mut self, ident: &Ident) {
        let reference = self.scopes.get_reference(ident);
        // A use that always throws proves nothing: the unreachable code after it is analysed as if reachable.
        let is_checked = |deferred: &DeferredReference| {
            deferred.span == ident.span && !matches!(deferred.timing, Timing::Before)
        };
        if let Some(id) = reference.binding
            && !reference.dynamic
            && self.deferred_references.last().is_some_and(is_checked)
        {
            self.passed_checks.add(id);
        }
    }

    /// Records `ident` as the target of a `var` declarator, which does not read the variable.
    pub(super) fn record_var_target(&mut self, ident: &Ident) {
        let reference = self.scopes.get_reference(ident);
        self.record_name_use(ident, reference.binding);
        if let Some(id) = reference.binding {
            self.binding_mut(id).is_written |= reference.access == Access::Write;
        }
        if reference.dynamic {
            self.record_effect();
        }
    }

    pub(super) fn record_name_use(&mut self, ident: &Ident, binding: Option<BindingId>) {
        let order = self.advance_order().order;
        let resolved_scope = binding.map(|id| self.scopes[id].scope);
        let name = self.scopes.get_reference(ident).name_index();
        self.name_references.record_reference(name, order, resolved_scope);
        if Some(name) == self.arguments_name {
            self.last_uses.function_binding = order;
        }
    }

    pub(super) fn is_script(&self) -> bool {
        self.scopes[ScopeId::ROOT].kind == ScopeKind::Script
    }

    pub(super) fn record_global_object_use(&mut self) {
        let origin = self.get_origin(ScopeId::ROOT, None, ScopeId::ROOT);
        let Some(property) = self.property.take().filter(|it| !may_expose_any_global(it)) else {
            return self.read_graph.record_global_object_read(origin);
        };
        let global = self.scopes.find_declaration(ScopeId::ROOT, &property);
        if let Some(id) = global.filter(|&id| self.scopes[id].kind.is_var()) {
            self.read_graph.record_read(id, origin);
        }
    }

    pub(super) fn get_function_depth(&self, scope: ScopeId) -> usize {
        self.analysis.scopes[scope.index()].function_depth as usize
    }

    fn is_own_name(&self, id: BindingId) -> bool {
        self.analysis.bindings[id.index()].uses_own_name
            && self
                .open_functions
                .get(self.get_function_depth(self.scopes[id].scope))
                .is_some_and(|it| it.declared_binding == Some(id))
    }

    /// The earliest point at which the current code can run, relative to the function of `scope`.
    ///
    /// A holder declared outside the scope `within` is ignored, since it outlives an execution that exits
    /// early.
    pub(super) fn get_origin(&self, scope: ScopeId, holder: Option<BindingId>, within: ScopeId) -> Origin {
        let open_function = self.open_functions.get(self.get_function_depth(scope));
        let origin = open_function.map_or(Origin { created_at: self.current_point, holder }, |it| it.origin);
        Origin { holder: origin.holder.filter(|&it| self.scopes[it].scope >= within), ..origin }
    }

    pub(super) fn classify_timing(&self, id: BindingId, origin: Origin) -> Timing {
        let binding = &self.scopes[id];
        let (scope, initialized_at) =
            (&self.analysis.scopes[binding.scope.index()], self.analysis.bindings[id.index()].initialized_at);
        let is_direct = self.open_functions.len() == scope.function_depth as usize;
        if binding.kind == BindingKind::LexicalFunction
            || (scope.resumed_at < initialized_at && initialized_at < origin.created_at)
        {
            Timing::After
        } else if scope.part == LoopPart::Subject || (is_direct && initialized_at == ProgramPoint::NEVER) {
            Timing::Before
        } else if self.scopes[binding.scope].kind == ScopeKind::Switch {
            Timing::Either
        } else {
            Timing::From(origin)
        }
    }

    /// Records the writes and captures that determine whether `id` needs per-iteration storage.
    fn record_write_or_capture(&mut self, id: BindingId, is_write: bool) {
        let scope = self.analysis.scopes[self.scopes[id].scope.index()];
        let info = &mut self.analysis.bindings[id.index()];
        let Some(open_function) = self.open_functions.get_mut(scope.function_depth as usize) else {
            // An inner loop can repeat the write after any capture.
            let order =
                if self.nesting.loop_depth == scope.loop_depth { self.current_point.order } else { u32::MAX };
            if is_write && scope.part != LoopPart::Update {
                info.last_write = info.last_write.max(order);
                self.assignment_targets.push(id);
            }
            // Inside a wrapper, this write would target the parameter instead of the variable.
            if is_write && self.closure.is_some() {
                info.last_write = u32::MAX;
            }
            return;
        };
        let created_at = open_function.origin.created_at.order;
        let created_at = open_function.closure.as_ref().map_or(created_at, |it| it.start.min(created_at));
        info.first_capture = info.first_capture.min(created_at);
        let is_hoisted = self.scopes[id].kind == BindingKind::LexicalFunction;
        info.is_captured_early |= created_at <= info.initialized_at.order
            || (!is_hoisted && info.initialized_at < scope.resumed_at);
        info.is_captured_in_head |= scope.part == LoopPart::Initializer;
        info.is_captured_in_update |= scope.part == LoopPart::Update;
        if is_write {
            info.last_write = u32::MAX;
        }
        if let Some(closure) = &mut open_function.closure
            && scope.loop_depth > 0
            && std::mem::replace(&mut self.last_capturing_closure[id.index()], closure.start) != closure.start
        {
            closure.captures.push(id);
        }
    }

    pub(super) fn resolve_deferred_references(&mut self) {
        self.read_graph.propagate_reads();
        for DeferredReference { binding, span, kind, timing } in std::mem::take(&mut self.deferred_references)
        {
            let (name, info) = (&self.scopes[binding].name, &mut self.analysis.bindings[binding.index()]);
            let check = match timing {
                Timing::Before => TdzCheck::Throws,
                Timing::Either => TdzCheck::AtRunTime,
                Timing::From(origin) if self.read_graph.runs_before(origin, info.initialized_at) => {
                    TdzCheck::AtRunTime
                }
                Timing::From(_) | Timing::After => TdzCheck::None,
            };
            info.needs_tdz_check |= check == TdzCheck::AtRunTime;
            let UseKind::Reference { index, through_with } = kind else {
                if check != TdzCheck::None {
                    self.record_refusal(span, format!("this `eval` could use `{name}` before it is initialised, which as a `var` would not throw. {EVAL_ADVICE}"));
                }
                continue;
            };
            self.analysis.checks[index] = check;
            let reference = self.scopes.references()[index];
            if !(reference.dynamic && info.is_resolved_dynamically) {
                continue;
            }
            let shadowing_source =
                if through_with { "the object of a `with`" } else { "a `var` from an `eval`" };
            let condition = if check != TdzCheck::None {
                "may be used here before it is initialised"
            } else if reference.access == Access::Write && self.scopes[binding].kind == BindingKind::Const {
                "is a constant"
            } else {
                continue;
            };
            self.record_refusal(span, format!("`{name}` {condition}, but {shadowing_source} may shadow that name, so no check can determine whether to throw"));
        }
    }
}
