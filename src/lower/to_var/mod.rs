//! Every `let` and `const` becomes a `var`, and classes and functions lose their block scope.
//!
//! ```text
//! before:  for (let i = 0; i < 3; i++) later(function () { return i; });
//! after:   for (var i = 0; i < 3; i++) later((function (i) { return function () { return i; }; })(i));
//! ```
//!
//! `analyzer` records how bindings are used, `tdz` decides which references need a check, `plan` chooses
//! each binding's storage, and `rewrite` applies the plan to the statements that `untouched` does not
//! exclude. `docs/to-var.md` shows every form.
//!
//! Requires: the completion value is explicit if it is observable, and the scope analysis is current.
//! Ensures:  once printed, the program has no `let`, `const`, or block-level function or class. Control
//!           flow is unchanged: only closures are wrapped, never a loop's body.
//! Pitfall:  a `var` is shared by all iterations, is visible outside its block, and has no TDZ.
//! Spec:     #sec-blockdeclarationinstantiation

mod analysis;
mod analyzer;
mod eval;
mod explain;
mod helpers;
mod plan;
mod rewrite;
mod tdz;
mod untouched;

use unsugar_syntax::scope::{BindingKind, Scopes, analyze};
use unsugar_syntax::{Goal, Parsed, Source};

use super::loops::{self, CapturedLoops};
use super::temporaries::Temporaries;
use super::{Annotator, PrintEvalSource, Refusal};
use plan::Plan;
use untouched::Changes;
pub(crate) use untouched::{CopyIndex, Untouched};

/// `matches_source` is true if no earlier pass has modified the tree, so that statements can be copied from
/// `source`.
pub(super) fn lower_program(
    parsed: &mut Parsed,
    source: &Source,
    goal: &Goal,
    annotator: Annotator,
    mut matches_source: bool,
    print_eval_source: PrintEvalSource,
) -> Result<Untouched, Refusal> {
    // The parser moves a `using` declaration out of a loop's head.
    matches_source &= parsed.scopes.binding_ids().all(|id| parsed.scopes[id].kind != BindingKind::Using);
    loop {
        let Parsed { program, scopes, .. } = parsed;
        let mut temporaries = Temporaries::new(scopes, Some(source));
        let analysis = analyzer::analyze_bindings(program, scopes, print_eval_source)?;
        let plan = Plan::new(scopes, analysis, &mut temporaries)?;
        if plan.loops_to_unfold.is_empty() {
            explain::annotate_plan(&plan, scopes, annotator);
            // An annotation is placed above a printed line, and the printer does not track lines within
            // copied text.
            let changes = (matches_source && !annotator.is_enabled()).then(|| Changes::find(&plan, scopes));
            let statements = rewrite::rewrite_program(
                program,
                scopes,
                &plan,
                &mut temporaries,
                annotator,
                changes.as_ref(),
            )?;
            return Ok(Untouched { statements, copy_index: plan.analysis.copy_index });
        }
        // A loop head cannot declare a `catch` parameter, so the loop pass first moves the binding into a
        // block.
        let mut loops = CapturedLoops::find(scopes);
        loops.retain(|start| plan.loops_to_unfold.contains(&start));
        loops::rewrite_loops(program, &loops, &mut temporaries, annotator);
        reanalyze_scopes(parsed, goal);
        matches_source = false;
    }
}

/// Whether the program has a binding to lower.
pub(super) fn has_bindings_to_lower(scopes: &Scopes) -> bool {
    scopes.binding_ids().any(|id| analysis::BindingInfo::new(scopes, id).is_lowered)
}

pub(super) fn reanalyze_scopes(parsed: &mut Parsed, goal: &Goal) {
    parsed.scopes = analyze(&mut parsed.program, goal).expect("the passes keep a program valid");
}
