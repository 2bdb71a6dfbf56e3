//! The `--explain` annotations for a [`Plan`].

use swc_atoms::Atom;
use swc_common::Span;
use swc_ecma_ast::Ident;
use unsugar_syntax::scope::{BindingId, BindingKind, Scopes};

use super::plan::{Plan, Storage, TdzGuard, VarCopy};
use super::tdz::TdzCheck;
use crate::lower::Annotator;
use crate::lower::causes::{Causes, format_name_list};

pub(super) fn annotate_plan(plan: &Plan, scopes: &Scopes, annotator: Annotator) {
    if !annotator.is_enabled() {
        return;
    }
    for id in scopes.binding_ids().filter(|&id| plan[id].storage != Storage::Native) {
        let (binding, binding_plan) = (&scopes[id], &plan[id]);
        annotator.annotate_span(binding.span, |causes| describe_storage(plan, scopes, id, causes));
        if let Some(name) = &binding_plan.renamed {
            annotator.annotate_span(binding.span, |_| {
                format!(
                    "`{0}` is renamed to `{name}`: as a `var` it could collide with another `{0}`.",
                    binding.name
                )
            });
        }
        if binding_plan.guard == TdzGuard::Sentinel {
            annotator.annotate_span(binding.span, |_| {
                format!("Until here, `{}` holds a sentinel that marks its temporal dead zone.", binding.name)
            });
        }
    }
    for (&start, wrapper) in &plan.wrappers {
        annotator.annotate_span(Span::new(start, start), |causes| {
            let (names, closure) =
                (format_name_list(&wrapper.parameters), causes.describe_closure_from(start));
            format!(
                "A wrapper binds this iteration's {names} for {closure}: a `var` is shared by all iterations."
            )
        });
    }
}

fn describe_storage(plan: &Plan, scopes: &Scopes, id: BindingId, causes: &Causes) -> String {
    let (binding, binding_plan) = (&scopes[id], &plan[id]);
    let name = &binding.name;
    match (binding_plan.storage, binding.kind) {
        (Storage::Catch, _) => format!(
            "`{name}` is a `catch` parameter, the one block binding of ES5, because {}.",
            describe_catch_reason(plan, scopes, id, causes)
        ),
        (Storage::Box | Storage::EarlyBox, _) => format!(
            "`{name}` lives in a new box on each iteration, because {} captures it while it can still change.",
            causes.describe_capturing_closure(binding.span).unwrap_or_else(|| "a closure".into())
        ),
        (Storage::OuterVar, _) => {
            format!(
                "The block-level function `{name}` is stored directly in the `var` that sloppy code gives it."
            )
        }
        (_, BindingKind::LexicalFunction) if binding_plan.var_copy != VarCopy::None => format!(
            "The block-level function `{name}` is created on block entry, and copied to a `var` at its declaration."
        ),
        (_, BindingKind::LexicalFunction) => {
            format!("The block-level function `{name}` is created on block entry.")
        }
        (_, BindingKind::Class) => format!("The class `{name}` is stored in a `var`."),
        (_, BindingKind::Const) => "This `var` was a `const`.".into(),
        _ => "This `var` was a `let`.".into(),
    }
}

fn describe_catch_reason(plan: &Plan, scopes: &Scopes, id: BindingId, causes: &Causes) -> String {
    let scope = scopes[id].scope;
    let scope_info = &plan.analysis.scopes[scope.index()];
    if let Some(eval) = causes.describe_eval_in(scopes[scope].span) {
        format!("{eval} can look it up by name")
    } else if scope_info.is_under_with || plan.analysis.bindings[id.index()].is_resolved_dynamically {
        "a `with` can look it up by name".into()
    } else if plan.analysis.var_scopes[scope_info.var_scope_index].forbids_vars {
        "a `var` here would be visible outside".into()
    } else {
        let closure =
            causes.describe_capturing_closure(scopes[id].span).unwrap_or_else(|| "a closure".into());
        format!("{closure} captures it and can't be put in a wrapper")
    }
}

pub(super) fn describe_check(causes: &Causes, scopes: &Scopes, ident: &Ident, check: TdzCheck) -> String {
    let (name, reference) = (&ident.sym, scopes.get_reference(ident));
    if check == TdzCheck::Throws {
        return format!("`{name}` is always in its dead zone here, so this throws.");
    }
    let closure = causes.describe_closure_around(scopes, reference).unwrap_or_else(|| "this code".into());
    format!("`{name}` is checked, because {closure} may run before it is initialised.")
}

pub(super) fn describe_eval_guard(names: &[Atom]) -> String {
    format!(
        "The source text is checked first: it must throw if it declares {} as a `var`.",
        format_name_list(names)
    )
}
