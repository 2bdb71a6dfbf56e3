//! The names that destructuring patterns declare.

use swc_ecma_ast::{Ident, ObjectPatProp, Pat};

/// #sec-static-semantics-boundnames
pub fn bound_names(pattern: &Pat, visit_name: &mut impl FnMut(&Ident)) {
    match pattern {
        Pat::Ident(it) => visit_name(&it.id),
        Pat::Assign(it) => bound_names(&it.left, visit_name),
        Pat::Rest(it) => bound_names(&it.arg, visit_name),
        Pat::Array(it) => it.elems.iter().flatten().for_each(|element| bound_names(element, visit_name)),
        Pat::Object(it) => it.props.iter().for_each(|property| match property {
            ObjectPatProp::KeyValue(it) => bound_names(&it.value, visit_name),
            ObjectPatProp::Assign(it) => visit_name(&it.key.id),
            ObjectPatProp::Rest(it) => bound_names(&it.arg, visit_name),
        }),
        Pat::Expr(_) | Pat::Invalid(_) => {}
    }
}
