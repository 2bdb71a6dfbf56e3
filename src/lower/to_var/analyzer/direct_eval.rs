//! Records the effect of each direct `eval` on the bindings in scope at its call.

use swc_atoms::Atom;
use swc_common::Span;
use swc_ecma_ast::{BinaryOp, CallExpr, Expr, Ident, Lit};
use unsugar_syntax::Goal;
use unsugar_syntax::scope::{BindingId, BindingKind, Reference, ScopeId};

use super::Analyzer;
use super::references::{DeferredReference, EVAL_ADVICE, UseKind};
use crate::lower::to_var::eval::{EvalSource, NameUsage, NameUse};

/// Bounds constant folding: each concatenation of constants can double the length.
const MAX_CONSTANT_STRING_LENGTH: usize = 4096;

impl Analyzer<'_> {
    pub(super) fn record_direct_eval(&mut self, call: &CallExpr, callee: &Ident) {
        let order = self.advance_order().order;
        (self.last_eval_order, self.last_uses.function_binding, self.last_uses.unwrappable_use) =
            (order, order, order);
        self.analysis.forced_rewrites.push(call.span.lo);
        let call_scope = self.scopes.get_reference(callee).scope;
        let Some(argument) =
            call.args.first().filter(|it| it.spread.is_some() || it.expr.as_lit().is_none_or(Lit::is_str))
        else {
            return;
        };
        let text = self.evaluate_constant_string(&argument.expr).filter(|_| argument.spread.is_none());
        let goal = Goal::Eval(self.scopes.build_eval_context(call_scope));
        let forbidden_names =
            match text.and_then(|text| EvalSource::analyze(&text, &goal, self.print_eval_source)) {
                None => self.record_unknown_eval(call.span, call_scope),
                Some(EvalSource { name_uses, lowered_source }) => {
                    if let Some(lowered_source) =
                        lowered_source.filter(|_| self.can_replace_argument(callee, &argument.expr))
                    {
                        self.analysis.lowered_eval_sources.insert(callee.ctxt.as_u32(), lowered_source);
                    }
                    let guard = |it: NameUse| self.record_eval_name(call.span, call_scope, it.name, it.usage);
                    name_uses.into_iter().filter_map(guard).collect()
                }
            };
        let Some(first) = forbidden_names.first() else { return };
        if call.args[0].spread.is_some() {
            let message = format!(
                "the spread argument of this `eval` could redeclare `{first}`. Pass the string directly"
            );
            self.record_refusal(call.span, message);
        }
        self.analysis.eval_guards.insert(callee.ctxt.as_u32(), forbidden_names);
    }

    /// Whether `argument` is a literal and `callee` is the built-in `eval`. Any other callee could observe
    /// the lowered source text.
    fn can_replace_argument(&self, callee: &Ident, argument: &Expr) -> bool {
        let callee = self.scopes.get_reference(callee);
        (argument.is_lit() || argument.is_tpl())
            && callee.binding.is_none()
            && self.analysis.scopes[callee.scope.index()].with_depth == 0
            && !self.is_eval_assigned
    }

    /// Records the `usage` of `name` by the `eval` at `span`. Returns `name` if declaring it must throw.
    fn record_eval_name(
        &mut self,
        span: Span,
        call_scope: ScopeId,
        name: Atom,
        usage: NameUsage,
    ) -> Option<Atom> {
        let id = self
            .scopes
            .lookup_binding(call_scope, &name)
            .filter(|id| self.analysis.bindings[id.index()].is_lowered);
        if let Some(id) = id {
            self.binding_mut(id).is_resolved_dynamically = true;
        }
        if let NameUsage::Read | NameUsage::Write = usage {
            self.record_eval_use(span, id?, usage == NameUsage::Write);
            return None;
        }
        // A `catch` parameter shadows a binding for references, but not for `var` declarations.
        let has_conflict = self
            .get_scopes_to_var_scope(call_scope)
            .filter_map(|it| self.scopes.find_declaration(it, &name))
            .any(|id| self.analysis.bindings[id.index()].is_lowered);
        if has_conflict && usage == NameUsage::DeclaredUnlessConflicting {
            let message = format!(
                "the function `{name}` in the source text of this `eval` would overwrite the variable of that name. Rename one of them"
            );
            self.record_refusal(span, message);
        }
        has_conflict.then_some(name)
    }

    /// Records an `eval` of unknown source text in `call_scope`. Returns the names that it must not declare.
    fn record_unknown_eval(&mut self, span: Span, call_scope: ScopeId) -> Vec<Atom> {
        let scopes = self.scopes;
        for scope in scopes.iter_scope_chain(call_scope) {
            if !self.eval_visible_scopes.contains_key(&scope) {
                let lowered: Vec<_> = self.get_lowered_bindings(scope).collect();
                for &id in &lowered {
                    self.binding_mut(id).is_resolved_dynamically = true;
                    self.record_eval_use(span, id, true);
                }
                // Functions have no TDZ, and the other bindings are initialised in declaration order.
                let mut ordered =
                    lowered.into_iter().filter(|&id| scopes[id].kind != BindingKind::LexicalFunction);
                let ends = ordered.next().map(|first| (first, ordered.next_back().unwrap_or(first)));
                self.eval_visible_scopes.insert(scope, ends);
            } else if let Some((first, last)) = self.eval_visible_scopes[&scope] {
                self.record_eval_use(span, first, true);
                self.record_eval_use(span, last, true);
            }
        }
        if scopes[call_scope].strict {
            return Vec::new();
        }
        let crossed =
            self.get_scopes_to_var_scope(call_scope).flat_map(|scope| self.get_lowered_bindings(scope));
        let mut names: Vec<_> = crossed.map(|id| scopes[id].name.clone()).collect();
        names.sort_by(|one, other| one.as_str().cmp(other));
        names.dedup();
        names
    }

    fn get_lowered_bindings(&self, scope: ScopeId) -> impl Iterator<Item = BindingId> {
        self.scopes[scope].bindings.iter().copied().filter(|id| self.analysis.bindings[id.index()].is_lowered)
    }

    /// The scopes from `call_scope` to its variable scope, inclusive.
    fn get_scopes_to_var_scope(&self, call_scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        let target = self.scopes.find_var_scope(call_scope);
        self.scopes.iter_scope_chain(call_scope).take_while(move |&scope| scope >= target)
    }

    fn record_eval_use(&mut self, span: Span, id: BindingId, may_write: bool) {
        let binding = &self.scopes[id];
        if may_write && binding.kind == BindingKind::Const {
            let name = &binding.name;
            self.record_refusal(span, format!("this `eval` could assign to the constant `{name}`, which as a `var` would not throw. {EVAL_ADVICE}"));
        }
        let info = self.binding_mut(id);
        info.is_used = true;
        info.is_written |= may_write;
        let timing = self.classify_timing(id, self.get_origin(binding.scope, None, binding.scope));
        self.deferred_references.push(DeferredReference { binding: id, span, kind: UseKind::Eval, timing });
    }

    /// Returns the value of `expr` if it is a compile-time constant string.
    pub(super) fn evaluate_constant_string(&self, expr: &Expr) -> Option<String> {
        let mut text = String::new();
        self.append_constant_string(expr, &mut text).map(|()| text)
    }

    fn append_constant_string(&self, expr: &Expr, text: &mut String) -> Option<()> {
        match expr.unwrap_parens() {
            Expr::Lit(Lit::Str(literal)) => text.push_str(literal.value.as_str()?),
            Expr::Tpl(it) if it.exprs.is_empty() => text.push_str(it.quasis[0].cooked.as_ref()?.as_str()?),
            Expr::Bin(it) if it.op == BinaryOp::Add => {
                self.append_constant_string(&it.left, text)?;
                self.append_constant_string(&it.right, text)?;
            }
            Expr::Ident(name) => {
                let reference = self.scopes.get_reference(name);
                let id = reference.binding.filter(|&id| !self.may_be_shadowed(reference, id))?;
                text.push_str(
                    self.constant_strings.get(&id).filter(|it| it.len() <= MAX_CONSTANT_STRING_LENGTH)?,
                );
            }
            _ => return None,
        }
        Some(())
    }

    /// Whether a `with` or an `eval` may shadow the constant `id` at `reference`. An `eval` in the constant's
    /// own function cannot, since redeclaring it throws.
    fn may_be_shadowed(&self, reference: Reference, id: BindingId) -> bool {
        let (reference_scope, binding_scope) = (reference.scope, self.scopes[id].scope);
        let get_with_depth = |scope: ScopeId| self.analysis.scopes[scope.index()].with_depth;
        reference.dynamic
            && (self.get_function_depth(reference_scope) != self.get_function_depth(binding_scope)
                || get_with_depth(reference_scope) != get_with_depth(binding_scope))
    }
}
