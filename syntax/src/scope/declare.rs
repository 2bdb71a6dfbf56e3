//! Creates scopes and bindings, and reports conflicting declarations.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::{Span, Spanned, SyntaxContext};
use swc_ecma_ast::{Ident, MethodKind, PrivateName, Program};

use super::{
    Access, Binding, BindingId, BindingKind, FunctionKind, NameId, Reference, Scope, ScopeId, ScopeKind,
    Scopes, has_use_strict,
};
use crate::{Goal, SyntaxError};

pub(super) struct Analyzer {
    pub analysis: Scopes,
    pub current: ScopeId,
    /// The text of each `NameId`.
    pub interned_names: Vec<Atom>,
    pub error: Option<SyntaxError>,
    /// Sloppy block-level functions, which may get a `var` too.
    pub block_functions: Vec<BindingId>,
    pub function_names: FxHashMap<ScopeId, (NameId, Span)>,
    pub eval_scopes: Vec<ScopeId>,
    /// References that must find a declaration: private names and exports.
    pub required_references: Vec<(usize, Span)>,
    /// Each block scope that a `var` was hoisted out of, with the variable's name.
    hoisted_var_names: FxHashSet<(ScopeId, NameId)>,
    plain_functions: FxHashSet<BindingId>,
    /// Private getters without a setter so far, and the reverse, with whether they are static.
    unpaired_accessors: FxHashMap<BindingId, (MethodKind, bool)>,
}

impl Analyzer {
    pub fn new(program: &Program, goal: &Goal) -> Self {
        // These capacities exceed the counts of typical code, so reallocation is rare. Unused capacity is
        // never touched.
        let bytes = (program.span_hi() - program.span_lo().min(program.span_hi())).0 as usize;
        let mut analysis = Scopes {
            scopes: Vec::with_capacity(bytes / 100),
            bindings: Vec::with_capacity(bytes / 80),
            references: Vec::with_capacity(bytes / 16),
            ..Scopes::default()
        };
        let kind = match goal {
            Goal::Script | Goal::AsyncScript => ScopeKind::Script,
            Goal::Module => ScopeKind::Module,
            Goal::CommonJs => {
                analysis.outer.in_function = true;
                ScopeKind::CommonJs
            }
            Goal::Eval(context) => {
                analysis.outer = context.clone();
                ScopeKind::Eval
            }
        };
        let strict = analysis.outer.strict || program.as_script().is_none_or(|it| has_use_strict(&it.body));
        analysis.scopes.push(create_scope(kind, program.span(), None, ScopeId::ROOT, strict));
        Self {
            analysis,
            current: ScopeId::ROOT,
            interned_names: Vec::new(),
            error: None,
            block_functions: Vec::new(),
            function_names: FxHashMap::default(),
            eval_scopes: Vec::new(),
            required_references: Vec::new(),
            hoisted_var_names: FxHashSet::default(),
            plain_functions: FxHashSet::default(),
            unpaired_accessors: FxHashMap::default(),
        }
    }

    pub fn scope_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.analysis.scopes[id.index()]
    }

    pub fn binding_mut(&mut self, id: BindingId) -> &mut Binding {
        &mut self.analysis.bindings[id.index()]
    }

    pub fn report_error(&mut self, span: Span, message: String) {
        self.error.get_or_insert_with(|| SyntaxError::new(span, message));
    }

    /// Adds a scope inside the current one.
    pub fn add_scope(&mut self, kind: ScopeKind, span: Span) -> ScopeId {
        let id = ScopeId(self.analysis.scopes.len() as u32);
        let parent = &self.analysis[self.current];
        let function = if matches!(kind, ScopeKind::Function(_)) { id } else { parent.function };
        let strict = parent.strict || kind == ScopeKind::Class;
        self.analysis.scopes.push(create_scope(kind, span, Some(self.current), function, strict));
        id
    }

    /// Adds a scope that is looked up by the start of `span` and by `kind`.
    pub fn add_scope_by_position(&mut self, kind: ScopeKind, span: Span) -> ScopeId {
        let id = self.add_scope(kind, span);
        self.analysis.by_position.insert((span.lo, kind), id);
        id
    }

    /// Adds a scope and stores its id in `ctxt`.
    pub fn add_scope_by_ctxt(&mut self, kind: ScopeKind, span: Span, ctxt: &mut SyntaxContext) -> ScopeId {
        let id = self.add_scope(kind, span);
        *ctxt = SyntaxContext::from_u32(id.0);
        id
    }

    pub fn with_scope(&mut self, scope: ScopeId, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.current, scope);
        visit(self);
        self.current = outer;
    }

    pub fn intern_name(&mut self, name: &Atom) -> NameId {
        if let Some(&id) = self.analysis.names.get(name) {
            return id;
        }
        let id = NameId(self.interned_names.len() as u32);
        self.interned_names.push(name.clone());
        self.analysis.names.insert(name.clone(), id);
        id
    }

    pub fn add_reference(&mut self, ident: &mut Ident, access: Access) {
        ident.ctxt = SyntaxContext::from_u32(self.add_reference_by_name(&ident.sym, access) as u32);
    }

    pub fn add_reference_by_name(&mut self, name: &Atom, access: Access) -> usize {
        let name = self.intern_name(name);
        let reference = Reference { scope: self.current, binding: None, dynamic: false, access, name };
        self.analysis.references.push(reference);
        self.analysis.references.len() - 1
    }

    pub fn find_binding(&self, scope: ScopeId, name: NameId) -> Option<BindingId> {
        (self.analysis[scope].name_filter & name.get_filter_bit() != 0)
            .then(|| self.analysis.declared.get(&(scope, name)).copied())?
    }

    pub fn add_binding(&mut self, scope: ScopeId, name: NameId, kind: BindingKind, span: Span) -> BindingId {
        let id = BindingId(self.analysis.bindings.len() as u32);
        self.analysis.bindings.push(Binding {
            name: self.interned_names[name.0 as usize].clone(),
            kind,
            scope,
            span,
            captured: false,
            reassigned: false,
            referenced: false,
            exported: false,
            hoists_to: None,
        });
        self.analysis.declared.insert((scope, name), id);
        let scope = self.scope_mut(scope);
        scope.bindings.push(id);
        scope.name_filter |= name.get_filter_bit();
        id
    }

    pub fn declare_binding(&mut self, name: &Atom, span: Span, kind: BindingKind) -> BindingId {
        let name = self.intern_name(name);
        match kind {
            BindingKind::Var | BindingKind::Function => self.declare_var(name, span, kind),
            BindingKind::Parameter => self.declare_parameter(name, span),
            _ => self.declare_lexical(name, span, kind),
        }
    }

    fn declare_var(&mut self, name: NameId, span: Span, kind: BindingKind) -> BindingId {
        let mut scope = self.current;
        loop {
            let existing = self.find_binding(scope, name);
            if existing.is_some_and(|id| self.analysis[id].kind.is_lexical()) {
                self.report_redeclaration(name, span);
            }
            match (self.analysis[scope].parent, existing) {
                (Some(parent), _) if !self.analysis[scope].is_var_scope() => {
                    self.hoisted_var_names.insert((scope, name));
                    scope = parent;
                }
                (_, None) => return self.add_binding(scope, name, kind, span),
                (_, Some(id)) => {
                    let binding = self.binding_mut(id);
                    binding.reassigned |= kind == BindingKind::Function;
                    if binding.kind == BindingKind::Var {
                        binding.kind = kind;
                    }
                    return id;
                }
            }
        }
    }

    fn declare_parameter(&mut self, name: NameId, span: Span) -> BindingId {
        let Some(id) = self.find_binding(self.current, name) else {
            return self.add_binding(self.current, name, BindingKind::Parameter, span);
        };
        let scope = &self.analysis[self.current];
        if scope.strict
            || !scope.has_simple_parameters
            || scope.kind != ScopeKind::Function(FunctionKind::Plain)
        {
            self.report_error(span, "Duplicate parameter name not allowed in this context".into());
        }
        id
    }

    fn declare_lexical(&mut self, name: NameId, span: Span, kind: BindingKind) -> BindingId {
        if let Some(id) = self.find_binding(self.current, name) {
            self.report_redeclaration(name, span);
            return id;
        }
        if self.hoisted_var_names.contains(&(self.current, name)) || self.is_parameter_of_this_body(name) {
            self.report_redeclaration(name, span);
        }
        self.add_binding(self.current, name, kind, span)
    }

    fn is_parameter_of_this_body(&self, name: NameId) -> bool {
        let scope = &self.analysis[self.current];
        scope.parent.is_some_and(|parent| {
            let outer = &self.analysis[parent];
            let is_catch_body = outer.kind == ScopeKind::Catch && outer.span.hi == scope.span.hi;
            (scope.kind == ScopeKind::Body || is_catch_body) && self.find_binding(parent, name).is_some()
        })
    }

    /// `is_plain` excludes generators and async functions, which Annex B doesn't cover.
    pub fn declare_function(&mut self, name: &Atom, span: Span, is_plain: bool) -> BindingId {
        let scope = &self.analysis[self.current];
        if scope.is_var_scope() && scope.kind != ScopeKind::Module {
            return self.declare_binding(name, span, BindingKind::Function);
        }
        let is_legacy = is_plain && !scope.strict;
        let existing = self.analysis.find_declaration(self.current, name);
        if let Some(id) = existing.filter(|id| is_legacy && self.plain_functions.contains(id)) {
            return id;
        }
        let id = self.declare_binding(name, span, BindingKind::LexicalFunction);
        if is_legacy {
            self.plain_functions.insert(id);
            self.block_functions.push(id);
        }
        id
    }

    /// Fields pass [`MethodKind::Method`].
    pub fn declare_private(&mut self, key: &PrivateName, kind: MethodKind, is_static: bool) {
        let name = Atom::from(format!("#{}", key.name));
        let paired_accessor = self
            .analysis
            .find_declaration(self.current, &name)
            .and_then(|id| self.unpaired_accessors.remove(&id));
        let is_accessor = kind != MethodKind::Method;
        if paired_accessor.is_some_and(|other| is_accessor && other.0 != kind && other.1 == is_static) {
            return;
        }
        let id = self.declare_binding(&name, key.span, BindingKind::PrivateName);
        if is_accessor {
            self.unpaired_accessors.insert(id, (kind, is_static));
        }
    }

    fn report_redeclaration(&mut self, name: NameId, span: Span) {
        let message =
            format!("Identifier '{}' has already been declared", self.interned_names[name.0 as usize]);
        self.report_error(span, message);
    }
}

fn create_scope(
    kind: ScopeKind,
    span: Span,
    parent: Option<ScopeId>,
    function: ScopeId,
    strict: bool,
) -> Scope {
    Scope {
        kind,
        span,
        parent,
        function,
        bindings: Vec::new(),
        strict,
        contains_eval: false,
        extensible: false,
        has_dynamic_lookup: false,
        maps_arguments: false,
        has_simple_parameters: true,
        name_filter: 0,
    }
}
