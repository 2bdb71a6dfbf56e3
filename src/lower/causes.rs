//! Describes, for `--explain`, the closure or direct `eval` that made a rewrite necessary.

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith, noop_visit_type};
use unsugar_syntax::scope::{FunctionKind, Reference, ScopeKind, Scopes, is_direct_eval};
use unsugar_syntax::{Parsed, Source};

use super::build::is_anonymous_function;

/// [`format_name_list`] truncates its output after this many names.
const MAX_LISTED_NAMES: usize = 6;

pub(super) struct Causes<'a> {
    source: &'a Source,
    /// The start position of each function and class, in ascending order.
    closures: Vec<(BytePos, ScopeKind)>,
    names: FxHashMap<BytePos, Atom>,
    /// The start position of each direct `eval`, in ascending order.
    evals: Vec<BytePos>,
    /// Maps the position of a declared name to the start of the first closure that captures it.
    capturing_closures: FxHashMap<BytePos, BytePos>,
}

impl<'a> Causes<'a> {
    pub fn find(Parsed { program, scopes, .. }: &Parsed, source: &'a Source) -> Self {
        let (closures, names, evals, capturing_closures) = Default::default();
        let mut causes = Self { source, closures, names, evals, capturing_closures };
        program.visit_with(&mut causes);
        let starts = scopes.scope_ids().map(|id| (scopes[id].span.lo, scopes[id].kind));
        causes.closures.extend(starts.filter(|it| matches!(it.1, ScopeKind::Function(_) | ScopeKind::Class)));
        causes.closures.sort_by_key(|it| it.0);
        causes.evals.sort();
        for &reference in scopes.references() {
            if let Some(declared) = reference.binding.map(|id| scopes[id].span.lo)
                && !causes.capturing_closures.contains_key(&declared)
                && let Some(closure_start) = find_outermost_closure(scopes, reference)
            {
                causes.capturing_closures.insert(declared, closure_start);
            }
        }
        causes
    }

    /// Describes the first closure that captures the binding declared at `span`.
    pub fn describe_capturing_closure(&self, span: Span) -> Option<String> {
        self.capturing_closures.get(&span.lo).map(|&start| self.describe_closure_from(start))
    }

    /// Describes the outermost closure between `reference` and its binding.
    pub fn describe_closure_around(&self, scopes: &Scopes, reference: Reference) -> Option<String> {
        find_outermost_closure(scopes, reference).map(|start| self.describe_closure_from(start))
    }

    /// Describes the first function or class that begins at or after `start`.
    pub fn describe_closure_from(&self, start: BytePos) -> String {
        let Some(&(start, kind)) = self.closures.get(self.closures.partition_point(|it| it.0 < start)) else {
            return "a closure".into();
        };
        let noun = match kind {
            ScopeKind::Function(FunctionKind::Plain) => "function",
            ScopeKind::Function(FunctionKind::Arrow) => "arrow function",
            ScopeKind::Function(FunctionKind::Method) => "method",
            ScopeKind::Function(FunctionKind::StaticBlock) => "static block",
            ScopeKind::Function(FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor) => {
                "constructor"
            }
            _ => "class",
        };
        let name = self.names.get(&start).map(|name| format!(" `{name}`")).unwrap_or_default();
        format!("the {noun}{name} on line {}", self.get_line_number(start))
    }

    /// Describes the first direct `eval` in `span`.
    pub fn describe_eval_in(&self, span: Span) -> Option<String> {
        let start =
            self.evals.get(self.evals.partition_point(|&it| it < span.lo)).filter(|&&it| it < span.hi)?;
        Some(format!("the `eval` on line {}", self.get_line_number(*start)))
    }

    pub fn get_line_number(&self, position: BytePos) -> u32 {
        self.source.position(position).line
    }

    fn record_inferred_name(&mut self, name: &Atom, value: &Expr) {
        if is_anonymous_function(value) {
            self.names.insert(value.unwrap_parens().span_lo(), name.clone());
        }
    }
}

/// Formats `names` as "`a`, `b` and `c`".
pub(super) fn format_name_list<'a>(names: impl IntoIterator<Item = &'a Atom>) -> String {
    let mut names = names.into_iter();
    let mut items: Vec<_> = names.by_ref().take(MAX_LISTED_NAMES).map(|name| format!("`{name}`")).collect();
    items.extend(Some(names.count()).filter(|&rest| rest > 0).map(|rest| format!("{rest} more")));
    match &items[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

fn find_outermost_closure(scopes: &Scopes, reference: Reference) -> Option<BytePos> {
    let owner = scopes[scopes[reference.binding?].scope].function;
    let enclosing_functions = std::iter::successors(Some(scopes[reference.scope].function), |&function| {
        Some(scopes[scopes[function].parent?].function)
    });
    enclosing_functions
        .take_while(|&function| function != owner)
        .last()
        .map(|function| scopes[function].span.lo)
}

impl Visit for Causes<'_> {
    noop_visit_type!();

    fn visit_call_expr(&mut self, call: &CallExpr) {
        self.evals.extend(is_direct_eval(call).then_some(call.span.lo));
        call.visit_children_with(self);
    }

    fn visit_decl(&mut self, declaration: &Decl) {
        self.names.extend(match declaration {
            Decl::Fn(it) => Some((it.function.span.lo, it.ident.sym.clone())),
            Decl::Class(it) => Some((it.class.span.lo, it.ident.sym.clone())),
            _ => None,
        });
        declaration.visit_children_with(self);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Fn(FnExpr { ident: Some(name), .. }) | Expr::Class(ClassExpr { ident: Some(name), .. }) => {
                self.names.insert(expr.span_lo(), name.sym.clone());
            }
            Expr::Assign(it) if let Some(name) = it.left.as_ident() => {
                self.record_inferred_name(&name.sym, &it.right)
            }
            _ => {}
        }
        expr.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, declared: &VarDeclarator) {
        if let (Pat::Ident(name), Some(value)) = (&declared.name, &declared.init) {
            self.record_inferred_name(&name.sym, value);
        }
        declared.visit_children_with(self);
    }

    fn visit_prop(&mut self, property: &Prop) {
        match property {
            Prop::KeyValue(KeyValueProp { key: PropName::Ident(key), value }) => {
                self.record_inferred_name(&key.sym, value)
            }
            Prop::Method(MethodProp { key: PropName::Ident(key), function }) => {
                self.names.insert(function.span.lo, key.sym.clone());
            }
            _ => {}
        }
        property.visit_children_with(self);
    }

    fn visit_class_method(&mut self, method: &ClassMethod) {
        self.names.extend(method.key.as_ident().map(|key| (method.function.span.lo, key.sym.clone())));
        method.visit_children_with(self);
    }
}
