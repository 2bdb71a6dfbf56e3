//! Each iteration of a C-style `let` or `const` loop gets its own variables, by V8's scheme.
//!
//! ```text
//! before:  labels: for (let i = init; cond; next) body
//! after:   {
//!              let i = init;
//!              let temp_i = i, is_first_iteration = true, should_break;
//!              outer_loop: for (;;) {
//!                  let i = temp_i;
//!                  if (is_first_iteration) is_first_iteration = false; else next;
//!                  should_break = true;
//!                  if (!(cond)) break outer_loop;
//!                  labels: for (; should_break; should_break = false, temp_i = i) body
//!                  if (should_break) break outer_loop;
//!              }
//!          }
//! ```
//!
//! Requires: the completion value is explicit if it is observable.
//! Ensures:  no rewritten loop depends on implicit per-iteration bindings. A loop with no function,
//!           class or direct `eval` is unchanged, since its copies are unobservable.
//! Pitfall:  `let temp_i = init` is shorter, but closures in `init` capture a separate `i`.
//! Spec:     #sec-createperiterationenvironment

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::util::take::Take;
use swc_common::{BytePos, DUMMY_SP, Span};
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith, noop_visit_mut_type};
use unsugar_syntax::bound_names;
use unsugar_syntax::scope::{ScopeKind, Scopes};

use super::Annotator;
use super::build::*;
use super::causes::{Causes, format_name_list};
use super::temporaries::Temporaries;

pub(super) fn rewrite_loops(
    program: &mut Program,
    loops: &CapturedLoops,
    temporaries: &mut Temporaries,
    annotator: Annotator,
) {
    if !loops.is_empty() {
        program.visit_mut_with(&mut Rewriter {
            loops,
            temporaries,
            annotator,
            source_labels: FxHashSet::default(),
            depth: 0,
        });
    }
}

/// The `let` and `const` loops whose bindings may be captured, keyed by start position.
pub(super) struct CapturedLoops(FxHashMap<BytePos, CaptureKind>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CaptureKind {
    Closure,
    Eval,
}

impl CapturedLoops {
    pub fn find(scopes: &Scopes) -> Self {
        use ScopeKind::{Class, Function, Loop};
        let mut loops = FxHashMap::default();
        let mut contains_closure = vec![false; scopes.scope_ids().len()];
        for id in scopes.scope_ids().filter(|&id| matches!(scopes[id].kind, Function(_) | Class)) {
            for outer in scopes.iter_scope_chain(id) {
                if std::mem::replace(&mut contains_closure[outer.index()], true) {
                    break;
                }
            }
        }
        for id in scopes.scope_ids().filter(|&id| scopes[id].kind == Loop) {
            if scopes[id].contains_eval {
                loops.insert(scopes[id].span.lo, CaptureKind::Eval);
            } else if contains_closure[id.index()] {
                loops.insert(scopes[id].span.lo, CaptureKind::Closure);
            }
        }
        Self(loops)
    }

    /// Every lexical loop, as if a closure could capture its variables.
    pub fn all(scopes: &Scopes) -> Self {
        let loops = scopes.scope_ids().map(|id| &scopes[id]).filter(|it| it.kind == ScopeKind::Loop);
        Self(loops.map(|it| (it.span.lo, CaptureKind::Closure)).collect())
    }

    /// Keeps the loops whose start satisfies `keep`.
    pub fn retain(&mut self, keep: impl Fn(BytePos) -> bool) {
        self.0.retain(|&start, _| keep(start));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns what may capture the bindings of `node`, or `None` if the loop needs no rewrite.
    pub fn get_capture_kind(&self, node: &ForStmt) -> Option<CaptureKind> {
        let is_lexical =
            matches!(&node.init, Some(VarDeclOrExpr::VarDecl(it)) if it.kind != VarDeclKind::Var);
        self.0.get(&node.span.lo).copied().filter(|_| is_lexical)
    }
}

struct Rewriter<'a, 'b> {
    loops: &'a CapturedLoops,
    temporaries: &'a mut Temporaries<'b>,
    annotator: Annotator<'a>,
    /// The source's labels visited so far. After a loop is visited, this includes all enclosing and nested
    /// labels.
    source_labels: FxHashSet<Atom>,
    /// The nesting depth of rewritten loops.
    depth: usize,
}

impl VisitMut for Rewriter<'_, '_> {
    noop_visit_mut_type!();

    fn visit_mut_stmt(&mut self, statement: &mut Stmt) {
        let mut inner = &mut *statement;
        while let Stmt::Labeled(labelled) = inner {
            self.source_labels.insert(labelled.label.sym.clone());
            inner = &mut labelled.body;
        }
        let Some(capture_kind) = inner.as_for_stmt().and_then(|it| self.loops.get_capture_kind(it)) else {
            return inner.visit_mut_children_with(self);
        };
        self.depth += 1;
        inner.visit_mut_children_with(self);
        self.rewrite_loop(statement, capture_kind == CaptureKind::Eval);
        self.depth -= 1;
    }
}

impl Rewriter<'_, '_> {
    /// Rewrites the loop in `labelled`. The original keeps its labels and body, and becomes the inner loop
    /// that runs once. `is_dynamically_visible` is true if the loop contains a direct `eval`.
    fn rewrite_loop(&mut self, labelled: &mut Stmt, is_dynamically_visible: bool) {
        let Stmt::For(node) = skip_labels_mut(labelled) else { return };
        let Some(VarDeclOrExpr::VarDecl(head)) = node.init.take() else { return };
        let (span, condition, update) = (node.span, node.test.take(), node.update.take());

        let annotator = self.annotator;
        annotator.annotate_span(span, |causes| describe_rewrite(causes, span, &head));
        let label = self.temporaries.create_label("outer_loop", self.depth, &self.source_labels);
        let build_break = || Stmt::from(BreakStmt { span: DUMMY_SP, label: Some(build_ident(&label)) });
        let should_break = self.temporaries.intern_name("should_break", is_dynamically_visible);
        let (mut temporaries, mut copies_in) = (Vec::new(), Vec::new());
        let mut copies_out = vec![build_name_assignment(&should_break, build_boolean(false))];
        for declared in &head.decls {
            bound_names(&declared.name, &mut |variable| {
                let temporary =
                    self.temporaries.intern_name(&format!("temp_{}", variable.sym), is_dynamically_visible);
                let temporary_anchor = annotator.annotate_generated_node(|| {
                    format!("`{temporary}` carries `{}` from one iteration to the next.", variable.sym)
                });
                temporaries.push(build_declarator(
                    build_anchored_ident(&temporary, temporary_anchor),
                    Some(build_read(&variable.sym)),
                ));
                let copy_anchor =
                    annotator.annotate_generated_node(|| format!("This iteration's own `{}`.", variable.sym));
                copies_in.push(build_declarator(
                    variable.clone(),
                    Some(build_anchored_ident(&temporary, copy_anchor).into()),
                ));
                copies_out.push(build_name_assignment(&temporary, build_read(&variable.sym)));
            });
        }
        let body_anchor = annotator.annotate_generated_node(|| {
            "Runs the body once. Its end or a `continue` reaches the update; a `break` doesn't.".into()
        });
        node.test = Some(build_anchored_ident(&should_break, body_anchor).into());
        node.update = build_sequence(copies_out);

        let mut iteration_body = Vec::new();
        if !copies_in.is_empty() {
            iteration_body.push(build_declaration(head.kind, copies_in));
        }
        if let Some(update) = update {
            let is_first = self.temporaries.intern_name("is_first_iteration", is_dynamically_visible);
            temporaries.push(build_declarator(build_ident(&is_first), Some(build_boolean(true))));
            let clear = build_statement(build_name_assignment(&is_first, build_boolean(false)));
            let update_anchor = annotator
                .annotate_generated_node(|| "The loop's update runs on the new iteration's copies.".into());
            iteration_body.push(build_if(
                build_anchored_ident(&is_first, update_anchor).into(),
                clear,
                Some(build_statement(update)),
            ));
        }
        temporaries.push(build_declarator(build_ident(&should_break), None));
        iteration_body.push(build_statement(build_name_assignment(&should_break, build_boolean(true))));
        iteration_body.extend(condition.map(|condition| build_if(build_not(condition), build_break(), None)));
        iteration_body.push(labelled.take());
        iteration_body.push(build_if(build_read(&should_break), build_break(), None));

        let infinite_loop =
            ForStmt { body: Box::new(build_block(span, iteration_body)), ..Default::default() };
        let outer_loop =
            LabeledStmt { span: DUMMY_SP, label: build_ident(&label), body: Box::new(infinite_loop.into()) };
        *labelled = build_block(
            span,
            vec![head.into(), build_declaration(VarDeclKind::Let, temporaries), outer_loop.into()],
        );
    }
}

fn describe_rewrite(causes: &Causes, span: Span, head: &VarDecl) -> String {
    let (mut names, mut capture_description) = (Vec::new(), None);
    for declared in &head.decls {
        bound_names(&declared.name, &mut |name| {
            names.push(name.sym.clone());
            capture_description = capture_description.take().or_else(|| {
                Some(format!("{} captures `{}`", causes.describe_capturing_closure(name.span)?, name.sym))
            });
        });
    }
    let cause = capture_description
        .or_else(|| Some(format!("{} could capture any variable", causes.describe_eval_in(span)?)))
        .unwrap_or_else(|| {
            format!(
                "it makes a closure, {}, though one that captures none",
                causes.describe_closure_from(span.lo)
            )
        });
    let variables = if names.is_empty() { "variables".into() } else { format_name_list(&names) };
    format!(
        "The loop on line {} is unfolded, so that each iteration has its own {variables}: {cause}.",
        causes.get_line_number(span.lo)
    )
}
