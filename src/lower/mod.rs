//! The passes that make JavaScript's implicit scoping explicit: completion values, then loops, then hoisting.
//! For `--to-var`, one pass replaces the last two.
//!
//! Source nodes keep their spans, and generated nodes have dummy spans. The passes invalidate the scope
//! analysis. The printer adds the parentheses that only the grammar requires.

mod annotations;
pub(crate) mod build;
mod causes;
mod completion;
mod hoisting;
mod import_cycles;
mod loops;
mod temporaries;
mod to_var;

use swc_common::Span;
use swc_ecma_ast::Program;
use unsugar_syntax::{Goal, Parsed, Source};

pub(crate) use annotations::{Annotation, AnnotationCollector, Annotator, FIRST_ANCHOR};
use completion::Completion;
pub use import_cycles::{ModuleSummary, find_early_uses};
use loops::CapturedLoops;
use temporaries::Temporaries;
pub(crate) use to_var::{CopyIndex, Untouched};

/// Lowers a program for the compiler, with temporaries that no script can name.
///
/// With `keep_completion`, a script's completion value is the value of its last statement if that is an
/// expression statement, and otherwise `undefined`.
///
/// Returns whether the scopes must be analysed again. Hoisting alone does not change how identifiers resolve.
pub fn for_runtime(parsed: &mut Parsed, keep_completion: bool) -> bool {
    let completion = if keep_completion { Completion::Explicit } else { Completion::Ignored };
    let find_loops = if parsed.is_observed { CapturedLoops::all } else { CapturedLoops::find };
    let loops = find_loops(&parsed.scopes);
    run_passes(parsed, None, &loops, completion, Annotator::DISABLED) || parsed.is_observed
}

/// Like [`for_runtime`], but rewrites every `let` loop, so that an observer sees each per-iteration
/// environment.
pub(crate) fn for_tracing(parsed: &mut Parsed, keep_completion: bool) -> bool {
    parsed.is_observed = true;
    for_runtime(parsed, keep_completion)
}

/// Lowers the program parsed from `source` into one that can be printed.
pub(crate) fn for_printing(
    parsed: &mut Parsed,
    source: &Source,
    keep_completion: bool,
    annotator: Annotator,
) -> Result<(), Refusal> {
    let loops = CapturedLoops::find(&parsed.scopes);
    let completion = if keep_completion {
        Completion::select_for_printing(&parsed.program, &loops)?
    } else {
        Completion::Ignored
    };
    run_passes(parsed, Some(source), &loops, completion, annotator);
    Ok(())
}

/// Prints the lowered tree of a direct `eval`'s literal, which replaces that literal.
pub(crate) type PrintEvalSource = fn(Program, &Source, Untouched) -> String;

/// Lowers the program parsed from `source` into one without block scopes, which can be printed.
pub(crate) fn to_var(
    parsed: &mut Parsed,
    source: &Source,
    goal: &Goal,
    annotator: Annotator,
    print_eval_source: PrintEvalSource,
) -> Result<Untouched, Refusal> {
    let mut matches_source = true;
    if let Goal::Eval(_) = goal {
        let Parsed { program, scopes, .. } = parsed;
        let (loops, rewrites_declarations) =
            (CapturedLoops::find(scopes), to_var::has_bindings_to_lower(scopes));
        if Completion::select_for_to_var(program, &loops, rewrites_declarations)? == Completion::Explicit {
            completion::make_value_explicit(
                program,
                scopes,
                &mut Temporaries::new(scopes, Some(source)),
                |_| true,
                annotator,
            );
            to_var::reanalyze_scopes(parsed, goal);
            matches_source = false;
        }
    }
    to_var::lower_program(parsed, source, goal, annotator, matches_source, print_eval_source)
}

/// The error for a valid program that has no equivalent lowered form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub message: String,
    pub span: Span,
}

/// Returns whether any temporaries were declared.
fn run_passes(
    parsed: &mut Parsed,
    printed_source: Option<&Source>,
    loops: &CapturedLoops,
    completion: Completion,
    annotator: Annotator,
) -> bool {
    let Parsed { program, scopes, .. } = parsed;
    let mut temporaries = Temporaries::new(scopes, printed_source);
    if completion == Completion::Explicit {
        completion::make_value_explicit(
            program,
            scopes,
            &mut temporaries,
            hoisting::is_hoisted_to_assignment,
            annotator,
        );
    }
    loops::rewrite_loops(program, loops, &mut temporaries, annotator);
    let options = hoisting::HoistOptions {
        is_printed: printed_source.is_some(),
        is_valueless: completion == Completion::Native,
        annotator,
    };
    hoisting::hoist_program(program, options);
    temporaries.has_declarations
}
