//! Analyses the statically known source text of a direct `eval` for its effects on the caller's bindings.

use swc_atoms::Atom;
use unsugar_syntax::scope::{Access, BindingId, BindingKind, ScopeId, Scopes};
use unsugar_syntax::{Goal, Source, parse, with_growing_stack};

use super::has_bindings_to_lower;
use crate::lower::{Annotator, PrintEvalSource};

#[derive(Default)]
pub(super) struct EvalSource {
    pub name_uses: Vec<NameUse>,
    /// The source text without block scopes, if it has any and can be lowered exactly.
    pub lowered_source: Option<String>,
}

/// A name that the `eval` code references in, or declares into, its caller's scope.
pub(super) struct NameUse {
    pub name: Atom,
    pub usage: NameUsage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NameUsage {
    Read,
    Write,
    Declared,
    /// A block-level function, which is hoisted only if no lexical binding conflicts with it (Annex B.3.2).
    DeclaredUnlessConflicting,
}

impl EvalSource {
    /// Returns `None` if `text` contains a direct `eval`, or if no stack can be allocated to parse it.
    pub fn analyze(text: &str, goal: &Goal, print_text: PrintEvalSource) -> Option<Self> {
        let source = Source::new("", text);
        with_growing_stack(&source, || {
            let mut parsed = match parse(&source, goal, None) {
                Ok(parsed) => parsed,
                // A syntax error is thrown before any binding is accessed.
                Err(error) => return (!error.is_out_of_address_space()).then(Self::default),
            };
            if parsed.scopes[ScopeId::ROOT].contains_eval {
                return None;
            }
            let name_uses = collect_name_uses(&parsed.scopes);
            let can_lower =
                has_bindings_to_lower(&parsed.scopes) && !declares_functions_in_caller(&parsed.scopes);
            let untouched = can_lower.then(|| {
                crate::lower::to_var(&mut parsed, &source, goal, Annotator::DISABLED, print_text).ok()
            });
            let lowered_source = untouched.flatten().map(|it| print_text(parsed.program, &source, it));
            Some(Self { name_uses, lowered_source })
        })
    }
}

fn collect_name_uses(scopes: &Scopes) -> Vec<NameUse> {
    let root = &scopes[ScopeId::ROOT];
    let mut names = vec![Atom::default(); scopes.names().len()];
    scopes.names().for_each(|(name, index)| names[index] = name.clone());
    let free = scopes.references().iter().filter(|it| it.binding.is_none()).map(|it| NameUse {
        name: names[it.name_index()].clone(),
        usage: if it.access == Access::Write { NameUsage::Write } else { NameUsage::Read },
    });
    let variables = root.bindings.iter().map(|&id| &scopes[id]).filter(|it| it.kind.is_var() && !root.strict);
    let declared = variables.map(|it| NameUse {
        name: it.name.clone(),
        usage: if it.kind == BindingKind::BlockFunctionVar {
            NameUsage::DeclaredUnlessConflicting
        } else {
            NameUsage::Declared
        },
    });
    free.chain(declared).collect()
}

/// Whether sloppy `eval` code declares functions in its caller's scope. Lowering would make those
/// declarations assignments, which behave differently under a `catch` parameter and for globals.
fn declares_functions_in_caller(scopes: &Scopes) -> bool {
    let is_function = |id: BindingId| match scopes[id].kind {
        BindingKind::Function => scopes[id].scope == ScopeId::ROOT,
        _ => scopes[id].hoists_to.is_some_and(|var| scopes[var].scope == ScopeId::ROOT),
    };
    !scopes[ScopeId::ROOT].strict && scopes.binding_ids().any(is_function)
}
