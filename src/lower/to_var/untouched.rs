//! Finds the statements whose only change is `let` or `const` to `var`.
//!
//! These are most of a typical program. The rewriter skips them, and the printer copies their source text.

use rustc_hash::FxHashMap;
use swc_common::{BytePos, Span};
use unsugar_syntax::scope::{BindingId, Scopes};

use super::plan::{Plan, Storage, TdzGuard};

/// What the printer needs to copy statements.
#[derive(Default)]
pub(crate) struct Untouched {
    /// Maps each statement's span to the end of its preceding sibling. Their AST nodes keep `let` and
    /// `const`.
    pub statements: FxHashMap<Span, BytePos>,
    pub copy_index: CopyIndex,
}

/// The tokens that need special handling in copied text. Both lists are sorted by position.
#[derive(Default)]
pub(crate) struct CopyIndex {
    /// The position of every `let` and `const` keyword.
    pub keywords: Vec<BytePos>,
    /// The string literals and template elements that span several lines, which must not be reindented.
    pub multiline_literals: Vec<Span>,
}

/// The sorted positions of all code that needs more than a keyword replacement.
pub(super) struct Changes(Vec<BytePos>);

impl Changes {
    pub fn find(plan: &Plan, scopes: &Scopes) -> Self {
        let bindings = scopes.binding_ids().filter(|&id| requires_declaration_rewrite(plan, scopes, id));
        let uses = plan.analysis.uses.iter().filter(|it| plan.requires_rewrite(scopes, it.0 as usize));
        let mut positions = plan.analysis.forced_rewrites.clone();
        positions.extend(bindings.map(|id| scopes[id].span.lo));
        positions.extend(uses.map(|it| it.1).chain(plan.wrappers.keys().copied()));
        positions.sort_unstable();
        Self(positions)
    }

    /// Whether `span` is a source span that contains no change.
    pub fn is_untouched(&self, span: Span) -> bool {
        !span.is_dummy()
            && self.0.get(self.0.partition_point(|&it| it < span.lo)).is_none_or(|&it| it >= span.hi)
    }
}

fn requires_declaration_rewrite(plan: &Plan, scopes: &Scopes, id: BindingId) -> bool {
    let (binding_plan, get_var_scope_index) =
        (&plan[id], || plan.analysis.scopes[scopes[id].scope.index()].var_scope_index);
    match binding_plan.storage {
        Storage::Native => false,
        Storage::Var => {
            binding_plan.renamed.is_some()
                || binding_plan.guard != TdzGuard::None
                || (binding_plan.needs_reset && plan.analysis.bindings[id.index()].lacks_initializer)
                || plan.analysis.var_scopes[get_var_scope_index()].statement_index.is_some()
        }
        _ => true,
    }
}
