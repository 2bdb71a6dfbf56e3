//! Wraps closures to bind per-iteration variables, and preserves inferred function names.

use swc_atoms::Atom;
use swc_common::util::take::Take;
use swc_common::{DUMMY_SP, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;

use super::Rewriter;
use crate::lower::build::*;
use crate::lower::to_var::plan::Wrapper;

impl<'a> Rewriter<'a, '_> {
    /// Rewrites a function, a class or an object literal.
    pub(super) fn rewrite_closure(&mut self, expr: &mut Expr) {
        let wrapper = self.get_wrapper(expr);
        expr.visit_mut_children_with(self);
        wrap_closure(expr, wrapper);
    }

    fn get_wrapper(&self, expr: &Expr) -> Option<&'a Wrapper> {
        self.plan.wrappers.get(&expr.span_lo())
    }

    /// Rewrites `value`, which is named `name` if it is an anonymous function. `is_displaced` is true if the
    /// rewritten target no longer infers that name.
    pub(super) fn rewrite_named_value(&mut self, value: &mut Expr, name: &Atom, is_displaced: bool) {
        if !is_anonymous_function(value) {
            return self.rewrite_expression(value);
        }
        let function = value.unwrap_parens_mut();
        let (wrapper, start) = (self.get_wrapper(function), self.clock);
        // Naming a function expression requires visiting every reference in it, so no statement is skipped.
        let needs_name = is_displaced || wrapper.is_some();
        let changes = self.changes.take_if(|_| needs_name && !function.is_arrow());
        function.visit_mut_children_with(self);
        self.changes = self.changes.or(changes);
        if needs_name {
            let last_reference =
                self.scopes.find_name_index(name).map_or(0, |index| self.last_reference[index]);
            set_function_name(function, name, last_reference.max(self.last_eval) <= start);
        }
        wrap_closure(function, wrapper);
    }
}

/// Emits `function name() {}` if `is_unreferenced` (the function never references `name`), and otherwise
/// `({ name: function () {} }).name`.
fn set_function_name(function: &mut Expr, name: &Atom, is_unreferenced: bool) {
    match function {
        Expr::Fn(FnExpr { ident: own_name, .. }) | Expr::Class(ClassExpr { ident: own_name, .. })
            if is_unreferenced && can_name_function(name) =>
        {
            *own_name = Some(build_ident(name));
        }
        _ => {
            let property =
                KeyValueProp { key: build_own_key(name, DUMMY_SP), value: Box::new(function.take()) };
            *function =
                build_member(property.value.span(), parenthesize(build_object([property.into()])), name)
                    .into();
        }
    }
}

/// Builds a key that defines an own property `name`. A non-computed `__proto__` would set the prototype.
pub(super) fn build_own_key(name: &Atom, span: Span) -> PropName {
    if name == "__proto__" {
        return ComputedPropName { span, expr: build_string(name) }.into();
    }
    IdentName::new(name.clone(), span).into()
}

/// `(function (i) { return closure; })(i)`, or the same with an arrow.
fn wrap_closure(closure: &mut Expr, wrapper: Option<&Wrapper>) {
    let Some(Wrapper { is_arrow, parameters }) = wrapper else { return };
    let (span, value) = (closure.span(), Box::new(closure.take()));
    let callee = if *is_arrow {
        let body = ArrowFunctionBody::Expr(if value.is_object() { parenthesize(value) } else { value });
        let params = parameters.iter().map(|it| build_ident(it).into()).collect();
        ArrowExpr { params, body: Box::new(body), ..Default::default() }.into()
    } else {
        build_function(parameters, vec![build_return(value)]).into()
    };
    *closure = *build_call(parenthesize(callee), parameters.iter().map(build_read));
    closure.set_span(span);
}
