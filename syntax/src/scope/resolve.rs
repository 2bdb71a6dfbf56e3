//! Resolves references to bindings and marks captured bindings, after all declarations are collected.

use swc_atoms::Atom;

use super::declare::Analyzer;
use super::{
    Access, BindingId, BindingKind, FunctionKind, HIDDEN_PREFIX, NameId, ScopeId, ScopeKind, Scopes, implicit,
};
use crate::SyntaxError;

/// The names that a function binds only when they are referenced.
#[derive(Clone, Copy)]
struct LazyNames {
    arguments: NameId,
    implicit: [NameId; 3],
}

impl Analyzer {
    pub fn finish_analysis(mut self) -> Result<Scopes, SyntaxError> {
        let lazy_names = LazyNames {
            arguments: self.intern_name(&Atom::from("arguments")),
            implicit: [implicit::THIS, implicit::NEW_TARGET, implicit::CALLEE]
                .map(|it| self.intern_name(&it.into())),
        };
        for function in std::mem::take(&mut self.block_functions) {
            self.hoist_block_function(function, lazy_names);
        }
        for eval_scope in std::mem::take(&mut self.eval_scopes) {
            self.expose_to_eval(eval_scope, lazy_names);
        }
        for index in 0..self.analysis.references.len() {
            self.resolve_reference(index, lazy_names);
        }
        for scope in self.analysis.scope_ids() {
            self.capture_for_eval_and_arguments(scope, lazy_names);
        }
        self.check_required_references();
        self.error.map_or(Ok(self.analysis), Err)
    }

    /// #sec-web-compat-functiondeclarationinstantiation
    fn hoist_block_function(&mut self, function: BindingId, lazy_names: LazyNames) {
        let (block, span) = (self.analysis[function].scope, self.analysis[function].span);
        let name = self.analysis.names[&self.analysis[function].name];
        let (target, owner) = (self.analysis.find_var_scope(block), self.analysis[block].function);
        let get_kind_in = |scope| self.find_binding(scope, name).map(|id| self.analysis[id].kind);
        let enclosing_scopes =
            self.analysis.iter_scope_chain(block).skip(1).take_while(|&scope| scope >= target);
        if enclosing_scopes.filter_map(get_kind_in).any(BindingKind::is_lexical)
            || get_kind_in(owner) == Some(BindingKind::Parameter)
            || (name == lazy_names.arguments && self.has_arguments(owner))
        {
            return;
        }
        let var = self.find_binding(target, name);
        let var = var.unwrap_or_else(|| self.add_binding(target, name, BindingKind::BlockFunctionVar, span));
        self.binding_mut(var).reassigned = true;
        self.binding_mut(function).hoists_to = Some(var);
    }

    fn has_arguments(&self, scope: ScopeId) -> bool {
        use FunctionKind::*;
        matches!(
            self.analysis[scope].kind,
            ScopeKind::Function(Plain | Method | BaseConstructor | DerivedConstructor)
        )
    }

    fn expose_to_eval(&mut self, eval_scope: ScopeId, lazy_names: LazyNames) {
        let target = self.analysis.find_var_scope(eval_scope);
        if !self.analysis[eval_scope].strict
            && !matches!(self.analysis[target].kind, ScopeKind::Script | ScopeKind::Eval)
        {
            self.scope_mut(target).extensible = true;
        }
        if let Some((function, _)) = self.analysis.find_this_function(eval_scope) {
            for name in lazy_names.implicit.into_iter().chain([lazy_names.arguments]) {
                self.find_or_bind(function, name, lazy_names);
            }
        }
        let mut next = Some(eval_scope);
        while let Some(scope) = next.filter(|&scope| !self.analysis[scope].contains_eval) {
            if let Some(&(name, _)) = self.function_names.get(&scope) {
                self.find_or_bind(scope, name, lazy_names);
            }
            let scope = self.scope_mut(scope);
            scope.contains_eval = true;
            scope.has_dynamic_lookup = true;
            next = scope.parent;
        }
    }

    fn find_or_bind(&mut self, scope: ScopeId, name: NameId, lazy_names: LazyNames) -> Option<BindingId> {
        let span = self.analysis[scope].span;
        let declared = self.find_binding(scope, name);
        if name == lazy_names.arguments {
            if self.has_arguments(scope) {
                let id =
                    declared.unwrap_or_else(|| self.add_binding(scope, name, BindingKind::Arguments, span));
                // `var arguments` doesn't hide the object.
                if self.analysis[id].kind == BindingKind::Var {
                    self.binding_mut(id).kind = BindingKind::Arguments;
                }
                return Some(id);
            }
            if self.analysis[scope].kind == ScopeKind::Body && declared.is_some() {
                // Such a `var` starts as a copy of the binding outside.
                self.find_or_bind(self.analysis[scope].function, name, lazy_names);
            }
        }
        let (None, ScopeKind::Function(kind)) = (declared, self.analysis[scope].kind) else {
            return declared;
        };
        if kind.has_own_this() && lazy_names.implicit.contains(&name) {
            return Some(self.add_binding(scope, name, BindingKind::Implicit, span));
        }
        let &(own_name, span) = self.function_names.get(&scope)?;
        (own_name == name).then(|| self.add_binding(scope, name, BindingKind::FunctionName, span))
    }

    fn resolve_reference(&mut self, index: usize, lazy_names: LazyNames) {
        let reference = self.analysis.references[index];
        let mut next = Some(reference.scope);
        let mut resolved_binding = None;
        let mut dynamic = false;
        let is_lazy = reference.name == lazy_names.arguments || lazy_names.implicit.contains(&reference.name);
        while let Some(scope) = next {
            if is_lazy || self.analysis[scope].name_filter & reference.name.get_filter_bit() != 0 {
                resolved_binding = self.find_or_bind(scope, reference.name, lazy_names);
            }
            let scope = &self.analysis[scope];
            if let Some(id) = resolved_binding {
                dynamic |= scope.extensible && self.analysis[id].kind == BindingKind::FunctionName;
                break;
            }
            dynamic |= scope.extensible || scope.kind == ScopeKind::With;
            next = scope.parent;
        }
        dynamic = dynamic
            && !lazy_names.implicit.contains(&reference.name)
            && !self.interned_names[reference.name.0 as usize].starts_with([HIDDEN_PREFIX, '#']);
        self.analysis.references[index].binding = resolved_binding;
        self.analysis.references[index].dynamic = dynamic;

        let Some(id) = resolved_binding else { return };
        let declaring_scope = self.analysis[id].scope;
        let crosses_function =
            self.analysis[declaring_scope].function != self.analysis[reference.scope].function;
        let binding = self.binding_mut(id);
        binding.captured |= crosses_function || dynamic;
        binding.reassigned |= reference.access == Access::Write;
        binding.referenced |= reference.access != Access::Declare;
        let arguments_escape =
            binding.kind == BindingKind::Arguments && reference.access != Access::ReadProperty;
        let scope = self.scope_mut(declaring_scope);
        scope.has_dynamic_lookup |= dynamic;
        scope.maps_arguments |= arguments_escape;
    }

    fn capture_for_eval_and_arguments(&mut self, id: ScopeId, lazy_names: LazyNames) {
        let scope = &self.analysis[id];
        let contains_eval = scope.contains_eval;
        let mut parameters = scope
            .bindings
            .iter()
            .map(|&it| &self.analysis[it])
            .filter(|it| it.kind == BindingKind::Parameter);
        // If neither the parameters nor `arguments` are written, an unmapped copy is indistinguishable.
        let maps_arguments = self.has_arguments(id)
            && !scope.strict
            && scope.has_simple_parameters
            && self
                .find_binding(id, lazy_names.arguments)
                .is_some_and(|it| self.analysis[it].kind == BindingKind::Arguments)
            && parameters.any(|it| it.reassigned || scope.maps_arguments || scope.has_dynamic_lookup);
        self.scope_mut(id).maps_arguments = maps_arguments;
        if !contains_eval && !maps_arguments {
            return;
        }
        for index in 0..self.analysis[id].bindings.len() {
            let binding = self.binding_mut(self.analysis[id].bindings[index]);
            let is_temporary = binding.kind == BindingKind::Let && binding.name.starts_with(HIDDEN_PREFIX);
            if (contains_eval && !is_temporary) || binding.kind == BindingKind::Parameter {
                binding.captured = true;
                binding.reassigned = true;
                binding.referenced = true;
            }
        }
    }

    fn check_required_references(&mut self) {
        for (index, span) in std::mem::take(&mut self.required_references) {
            let reference = self.analysis.references[index];
            let name = self.interned_names[reference.name.0 as usize].clone();
            match (reference.binding, name.strip_prefix('#')) {
                (Some(id), None) => self.binding_mut(id).exported = true,
                (None, None) => self.report_error(span, format!("Export '{name}' is not defined in module")),
                (None, Some(bare)) if !self.analysis.outer.private_names.iter().any(|it| it == bare) => {
                    self.report_error(
                        span,
                        format!("Private field '{name}' must be declared in an enclosing class"),
                    );
                }
                (_, Some(_)) => {}
            }
        }
    }
}
