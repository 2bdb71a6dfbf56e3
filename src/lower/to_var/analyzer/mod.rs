//! Traverses the program once, in evaluation order, and records how each binding is used.

mod direct_eval;
mod name_references;
mod references;
mod visitor;

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::Span;
use swc_ecma_ast::{Program, Stmt};
use swc_ecma_visit::VisitWith;
use unsugar_syntax::scope::{Access, BindingId, BindingKind, ScopeId, ScopeKind, Scopes};

use super::analysis::{
    Analysis, BindingInfo, Closure, ProgramPoint, ScopeInfo, VarScope, is_sloppy_eval_root,
};
use super::tdz::{Origin, PassedChecks, ReadGraph, TdzCheck};
use crate::Refusal;
use crate::lower::PrintEvalSource;
use crate::lower::build::skip_labels;
use name_references::NameReferences;
use references::DeferredReference;

pub(super) fn analyze_bindings(
    program: &Program,
    scopes: &Scopes,
    print_eval_source: PrintEvalSource,
) -> Result<Analysis, Refusal> {
    let mut analyzer = Analyzer::new(scopes, print_eval_source);
    analyzer.visit_var_scope(ScopeId::ROOT, None, |this| {
        this.enter_scope(ScopeId::ROOT);
        match program {
            Program::Script(script) if scopes[ScopeId::ROOT].kind == ScopeKind::Script => {
                this.visit_global_code(&script.body);
            }
            _ => program.visit_children_with(this),
        }
    });
    analyzer.resolve_deferred_references();
    analyzer.analysis.copy_index.keywords.sort();
    analyzer.analysis.copy_index.multiline_literals.sort_by_key(|it| it.lo);
    analyzer.refusal.map_or(Ok(analyzer.analysis), Err)
}

struct Analyzer<'a> {
    scopes: &'a Scopes,
    print_eval_source: PrintEvalSource,
    analysis: Analysis,
    current_point: ProgramPoint,
    nesting: Nesting,
    last_uses: LastUses,
    /// The [`ProgramPoint::order`] of the last direct `eval`, in any function.
    last_eval_order: u32,
    is_eval_assigned: bool,
    arguments_name: Option<usize>,
    /// The enclosing functions, outermost first.
    open_functions: Vec<OpenFunction>,
    /// The number of entries in `open_functions` that bind their own `this`.
    non_arrow_depth: u32,
    /// The closure expression being visited in the innermost function.
    closure: Option<Closure>,
    /// The lowered block bindings of the enclosing [`VarScope`]s.
    block_bindings: Vec<BindingId>,
    /// The bindings written by the enclosing assignment expressions.
    assignment_targets: Vec<BindingId>,
    name_references: NameReferences,
    read_graph: ReadGraph,
    passed_checks: PassedChecks,
    /// The property name of a member expression, while its identifier or `this` object is visited.
    property: Option<Atom>,
    /// The values of the string constants. Collected only if the program contains a direct `eval`.
    constant_strings: FxHashMap<BindingId, String>,
    deferred_references: Vec<DeferredReference>,
    /// For each scope visible to an `eval` of unknown source text: its first and last lowered binding with a
    /// TDZ.
    eval_visible_scopes: FxHashMap<ScopeId, Option<(BindingId, BindingId)>>,
    /// For each binding, the `start` of the last closure whose `captures` contain it. Prevents duplicates.
    last_capturing_closure: Vec<u32>,
    refusal: Option<Refusal>,
}

/// The constructs that enclose the current node, within its function.
#[derive(Clone, Copy, Default)]
struct Nesting {
    var_scope_index: usize,
    loop_depth: u32,
    is_under_with: bool,
}

/// The [`ProgramPoint::order`] of the last use of each construct whose meaning a wrapper function would
/// change.
#[derive(Clone, Copy, Default)]
struct LastUses {
    this_use: u32,
    /// `arguments`, `super` or `new.target`.
    function_binding: u32,
    /// `yield`, `await` or `eval`.
    unwrappable_use: u32,
}

/// An enclosing function, described relative to its parent function.
struct OpenFunction {
    origin: Origin,
    /// The parent function's closure expression that contains this function.
    closure: Option<Closure>,
    /// The binding of this function, if it is a block-level declaration.
    declared_binding: Option<BindingId>,
}

impl<'a> Analyzer<'a> {
    fn new(scopes: &'a Scopes, print_eval_source: PrintEvalSource) -> Self {
        let mut scope_infos: Vec<ScopeInfo> = Vec::with_capacity(scopes.scope_ids().len());
        let mut has_dynamic_scope = scopes[ScopeId::ROOT].contains_eval;
        for id in scopes.scope_ids() {
            let mut info = scopes[id].parent.map(|it| scope_infos[it.index()]).unwrap_or_default();
            info.function_depth += u32::from(matches!(scopes[id].kind, ScopeKind::Function(_)));
            info.with_depth += u32::from(scopes[id].kind == ScopeKind::With);
            has_dynamic_scope |= info.with_depth > 0;
            scope_infos.push(info);
        }
        let bindings: Vec<_> = scopes.binding_ids().map(|id| BindingInfo::new(scopes, id)).collect();
        Self {
            scopes,
            print_eval_source,
            current_point: ProgramPoint::default(),
            nesting: Nesting::default(),
            last_uses: LastUses::default(),
            last_eval_order: 0,
            arguments_name: scopes.find_name_index(&"arguments".into()),
            is_eval_assigned: scopes.find_name_index(&"eval".into()).is_some_and(|name| {
                let mut writes = scopes.references().iter().filter(|it| it.access == Access::Write);
                writes.any(|it| it.name_index() == name && it.binding.is_none())
            }),
            open_functions: Vec::new(),
            non_arrow_depth: 0,
            closure: None,
            block_bindings: Vec::new(),
            assignment_targets: Vec::new(),
            name_references: NameReferences::new(scopes),
            read_graph: ReadGraph::new(bindings.len()),
            passed_checks: PassedChecks::new(bindings.len()),
            property: None,
            constant_strings: FxHashMap::default(),
            deferred_references: Vec::new(),
            eval_visible_scopes: FxHashMap::default(),
            last_capturing_closure: vec![0; bindings.len()],
            refusal: None,
            analysis: Analysis {
                bindings,
                scopes: scope_infos,
                checks: vec![TdzCheck::None; scopes.references().len()],
                var_scopes: Vec::new(),
                closures: Vec::new(),
                eval_guards: FxHashMap::default(),
                lowered_eval_sources: FxHashMap::default(),
                uses: Vec::new(),
                forced_rewrites: Vec::new(),
                copy_index: Default::default(),
                has_dynamic_scope,
                has_arrows: false,
            },
        }
    }

    fn visit_global_code(&mut self, statements: &[Stmt]) {
        for &global in &self.scopes[ScopeId::ROOT].bindings {
            self.read_graph.add_global(global);
        }
        for (index, statement) in statements.iter().enumerate() {
            if statement.is_expr() || skip_labels(statement).is_decl() {
                statement.visit_with(self);
            } else {
                self.visit_var_scope(ScopeId::ROOT, Some(index), |this| statement.visit_with(this));
            }
        }
    }

    fn advance_order(&mut self) -> ProgramPoint {
        self.current_point.order += 1;
        self.current_point
    }

    fn record_effect(&mut self) {
        self.current_point.effect_count += 1;
    }

    /// Calls `visit` for code that may be skipped or exited early, then discards the TDZ checks that it
    /// passed.
    fn visit_branch(&mut self, visit: impl FnOnce(&mut Self)) {
        let count = self.passed_checks.count();
        visit(self);
        self.passed_checks.truncate(count);
    }

    fn record_refusal(&mut self, span: Span, message: String) {
        self.refusal.get_or_insert(Refusal { message, span });
    }

    fn binding_mut(&mut self, id: BindingId) -> &mut BindingInfo {
        &mut self.analysis.bindings[id.index()]
    }

    fn scope_mut(&mut self, id: ScopeId) -> &mut ScopeInfo {
        &mut self.analysis.scopes[id.index()]
    }

    fn enter_scope(&mut self, id: ScopeId) {
        let (Nesting { var_scope_index, loop_depth, is_under_with }, current_point) =
            (self.nesting, self.advance_order());
        let info = self.scope_mut(id);
        *info = ScopeInfo {
            var_scope_index,
            loop_depth,
            is_under_with,
            entered_at: current_point,
            resumed_at: current_point,
            ..*info
        };
        let scope = &self.scopes[id];
        if scope.is_var_scope() {
            return;
        }
        for &binding in &scope.bindings {
            if self.analysis.bindings[binding.index()].is_lowered {
                self.block_bindings.push(binding);
            }
            if self.scopes[binding].kind == BindingKind::LexicalFunction {
                self.binding_mut(binding).initialized_at = current_point;
            }
        }
    }

    fn visit_var_scope(
        &mut self,
        scope: ScopeId,
        statement_index: Option<usize>,
        visit: impl FnOnce(&mut Self),
    ) {
        let (index, start, first_binding_index) =
            (self.analysis.var_scopes.len(), self.advance_order().order, self.block_bindings.len());
        self.analysis.var_scopes.push(VarScope {
            scope,
            statement_index,
            forbids_vars: false,
            uses_this: false,
            contains_eval: false,
        });
        let outer =
            std::mem::replace(&mut self.nesting, Nesting { var_scope_index: index, ..Nesting::default() });
        visit(self);
        self.nesting = outer;

        for binding in self.block_bindings.drain(first_binding_index..) {
            let name = self.scopes.find_name_index(&self.scopes[binding].name);
            self.analysis.bindings[binding.index()].shadows_outer =
                name.is_some_and(|name| self.name_references.has_reference_reaching(name, start, scope));
        }
        let var_scope = &mut self.analysis.var_scopes[index];
        var_scope.uses_this = self.last_uses.this_use > start;
        var_scope.contains_eval = self.last_eval_order > start;
        var_scope.forbids_vars = is_sloppy_eval_root(self.scopes, scope)
            || (statement_index.is_some() && self.last_uses.function_binding > start);
    }

    /// Calls `visit` for the code of a function that is created at `origin`.
    fn visit_function_scope(
        &mut self,
        origin: Origin,
        declared_binding: Option<BindingId>,
        visit: impl FnOnce(&mut Self),
    ) {
        self.open_functions.push(OpenFunction { origin, closure: self.closure.take(), declared_binding });
        let (effect_count, nesting) = (self.current_point.effect_count, std::mem::take(&mut self.nesting));
        let unwrappable_use = self.last_uses.unwrappable_use;
        self.visit_branch(visit);
        // Creating a function has no side effects, so those of its body are discarded.
        (self.current_point.effect_count, self.nesting, self.last_uses.unwrappable_use) =
            (effect_count, nesting, unwrappable_use);
        self.closure = self.open_functions.pop().and_then(|it| it.closure);
    }

    /// Calls `visit` for code that binds its own `this`.
    fn visit_with_own_this(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.last_uses;
        self.non_arrow_depth += 1;
        visit(self);
        self.non_arrow_depth -= 1;
        self.last_uses = outer;
    }

    /// Calls `visit` for the closure expression at `span`, and records its captures. Of nested expressions,
    /// only the outermost is wrapped.
    fn visit_closure(&mut self, span: Span, is_arrow: bool, visit: impl FnOnce(&mut Self)) {
        if self.closure.is_some() || self.nesting.loop_depth == 0 {
            return visit(self);
        }
        let start = self.advance_order().order;
        let captures = Vec::new();
        self.closure = Some(Closure {
            span,
            start,
            is_arrow,
            captures,
            uses_function_bindings: false,
            is_unwrappable: false,
        });
        visit(self);
        if let Some(mut closure) = self.closure.take().filter(|it| !it.captures.is_empty()) {
            closure.uses_function_bindings =
                self.last_uses.this_use.max(self.last_uses.function_binding) > start;
            closure.is_unwrappable = self.last_uses.unwrappable_use > start;
            self.analysis.closures.push(closure);
        }
    }
}
