//! A script's completion value is kept in a temporary, and read by its last statement.
//!
//! ```text
//! before:  if (ready) start(); var done = true;
//! after:   let completion_value;
//!          if (ready) completion_value = start(); var done = true;
//!          completion_value;
//! ```
//!
//! Requires: no other pass has run, since the others add statements with completion values.
//! Ensures:  the last statement is an expression statement, unless the value is always `undefined`.
//! Pitfall:  `if`, loops, `switch`, `try` and `with` yield `undefined` when their bodies' completions are
//!           empty, and the value of a `finally` block counts only if it completes abruptly.
//! Spec:     #sec-updateempty

use std::mem::take;

use swc_atoms::Atom;
use swc_common::util::take::Take;
use swc_common::{DUMMY_SP, Span};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};
use unsugar_syntax::scope::{ScopeId, ScopeKind, Scopes};

use super::build::*;
use super::loops::CapturedLoops;
use super::temporaries::Temporaries;
use super::{Annotator, Refusal};

/// How lowering preserves a program's completion value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Completion {
    Ignored,
    /// In a temporary, if the program needs one.
    Explicit,
    /// Without a temporary: hoisting emits statements with empty completions, and no rewritten loop affects
    /// the value.
    Native,
}

impl Completion {
    /// Selects the strategy for printed output. Under a `with` whose object may be a proxy, the `has` trap
    /// can shadow any temporary, so such a program uses [`Self::Native`] or is refused.
    pub fn select_for_printing(program: &Program, loops: &CapturedLoops) -> Result<Self, Refusal> {
        let constraints = Constraints::find(program, loops);
        match constraints.proxy_with_span {
            None => Ok(Self::Explicit),
            Some(_) if !constraints.has_rewritten_loop => Ok(Self::Native),
            Some(span) => Err(build_with_refusal(span, "the rewritten loop")),
        }
    }

    /// Selects the strategy for `--to-var`, where any rewritten declaration may acquire a completion value.
    pub fn select_for_to_var(
        program: &Program,
        loops: &CapturedLoops,
        rewrites_declarations: bool,
    ) -> Result<Self, Refusal> {
        match Constraints::find(program, loops).proxy_with_span {
            _ if !rewrites_declarations => Ok(Self::Native),
            None => Ok(Self::Explicit),
            Some(span) => Err(build_with_refusal(span, "code without block scopes")),
        }
    }
}

fn build_with_refusal(span: Span, rewritten: &str) -> Refusal {
    let message = format!(
        "the completion value cannot be kept: {rewritten} needs a temporary for it, which the object of \
         this `with` could shadow. End the code with an expression statement, or transpile it as a script"
    );
    Refusal { message, span }
}

/// `becomes_assignment` returns whether a later pass replaces a declaration with an expression statement.
pub(super) fn make_value_explicit(
    program: &mut Program,
    scopes: &Scopes,
    temporaries: &mut Temporaries,
    becomes_assignment: fn(&Stmt) -> bool,
    annotator: Annotator,
) {
    let Program::Script(Script { body, .. }) = program else { return };
    if body.last().is_none_or(Stmt::is_expr) {
        return;
    }
    if body.iter().all(|it| it.is_decl() || it.is_empty()) {
        if body.iter().any(becomes_assignment) {
            body.push(build_statement(build_undefined()));
        }
        return;
    }

    let is_dynamically_visible = scopes[ScopeId::ROOT].contains_eval
        || scopes.scope_ids().any(|it| scopes[it].kind == ScopeKind::With);
    let recorder = CompletionRecorder {
        value: temporaries.intern_name("completion_value", is_dynamically_visible),
        saved: temporaries.intern_name("saved_completion", is_dynamically_visible),
    };
    let (first, directives) = (find_last_value_statement(body), count_directives(&*body));
    // A directive has a completion value too, but wrapping it in an assignment would end the prologue.
    let initial = body[first].as_expr().filter(|_| first < directives).map(|it| it.expr.clone());
    let mut value_statements = body.split_off(first.max(directives));
    recorder.record_list(&mut value_statements, initial.is_none());
    let declaration_anchor = annotator.annotate_generated_node(|| {
        "Keeps the value of the last statement that had one, which is the result of `eval`.".into()
    });
    body.push(build_let(build_anchored_ident(&recorder.value, declaration_anchor), initial));
    body.append(&mut value_statements);
    let result_anchor = annotator.annotate_generated_node(|| {
        "The result, which the rewritten statements above would not give.".into()
    });
    body.push(build_statement(build_anchored_ident(&recorder.value, result_anchor).into()));
}

/// The index of the last statement whose completion is never empty. Earlier statements cannot affect the
/// result.
fn find_last_value_statement(body: &[Stmt]) -> usize {
    body.iter().rposition(|it| it.is_expr() || starts_as_undefined(skip_labels(it))).unwrap_or(0)
}

fn starts_as_undefined(statement: &Stmt) -> bool {
    use Stmt::*;
    matches!(
        statement,
        If(_) | For(_) | ForIn(_) | ForOf(_) | While(_) | DoWhile(_) | Switch(_) | Try(_) | With(_)
    )
}

/// Rewrites statements to store their completion values in the temporary `value`. Each method's `is_clear` is
/// true if that temporary is known to hold `undefined` on entry.
struct CompletionRecorder {
    value: Atom,
    saved: Atom,
}

impl CompletionRecorder {
    fn record_list(&self, statements: &mut Vec<Stmt>, mut is_clear: bool) {
        for mut current in take(statements) {
            if self.record_statement(&mut current, is_clear) {
                statements.push(self.build_clear());
            }
            is_clear &= current.is_decl();
            statements.push(current);
        }
    }

    fn record_body(&self, body: &mut Stmt, is_clear: bool) {
        if self.record_statement(body, is_clear) {
            *body = build_block(DUMMY_SP, vec![self.build_clear(), body.take()]);
        }
    }

    /// Returns whether the temporary must be cleared before `labelled`.
    fn record_statement(&self, labelled: &mut Stmt, is_clear: bool) -> bool {
        let current = skip_labels_mut(labelled);
        match current {
            Stmt::Expr(it) => it.expr = build_name_assignment(&self.value, keep_anonymous(it.expr.take())),
            Stmt::Block(it) => self.record_list(&mut it.stmts, is_clear),
            Stmt::With(it) => self.record_body(&mut it.body, true),
            Stmt::If(it) => {
                self.record_body(&mut it.cons, true);
                it.alt.iter_mut().for_each(|alt| self.record_body(alt, true));
            }
            Stmt::For(ForStmt { body, .. })
            | Stmt::ForIn(ForInStmt { body, .. })
            | Stmt::ForOf(ForOfStmt { body, .. })
            | Stmt::While(WhileStmt { body, .. })
            | Stmt::DoWhile(DoWhileStmt { body, .. }) => self.record_body(body, false),
            Stmt::Switch(it) => it.cases.iter_mut().for_each(|case| self.record_list(&mut case.cons, false)),
            Stmt::Try(it) => self.record_try(it),
            _ => {}
        }
        !is_clear && starts_as_undefined(current)
    }

    fn record_try(&self, node: &mut TryStmt) {
        self.record_list(&mut node.block.stmts, true);
        if let Some(handler) = &mut node.handler {
            self.record_list(&mut handler.body.stmts, true);
            handler.body.stmts.insert(0, self.build_clear());
        }
        if let Some(BlockStmt { stmts, .. }) = &mut node.finalizer {
            self.record_list(stmts, true);
            stmts.splice(
                0..0,
                [build_let(build_ident(&self.saved), Some(build_read(&self.value))), self.build_clear()],
            );
            stmts.push(build_statement(build_name_assignment(&self.value, build_read(&self.saved))));
        }
    }

    fn build_clear(&self) -> Stmt {
        build_statement(build_name_assignment(&self.value, build_undefined()))
    }
}

/// Finds the constructs that restrict the [`Completion`] strategy. Does not visit nested functions.
struct Constraints<'a> {
    loops: &'a CapturedLoops,
    /// The first `with` whose object may be, or inherit from, a proxy.
    proxy_with_span: Option<Span>,
    has_rewritten_loop: bool,
}

impl<'a> Constraints<'a> {
    fn find(program: &Program, loops: &'a CapturedLoops) -> Self {
        let mut constraints = Self { loops, proxy_with_span: None, has_rewritten_loop: false };
        if let Program::Script(script) = program {
            script.body[find_last_value_statement(&script.body)..].visit_with(&mut constraints);
        }
        constraints
    }
}

impl Visit for Constraints<'_> {
    fn visit_expr(&mut self, _: &Expr) {}

    fn visit_decl(&mut self, _: &Decl) {}

    fn visit_for_stmt(&mut self, node: &ForStmt) {
        self.has_rewritten_loop |= self.loops.get_capture_kind(node).is_some();
        node.body.visit_with(self);
    }

    fn visit_with_stmt(&mut self, node: &WithStmt) {
        if may_be_proxy(&node.obj) {
            self.proxy_with_span.get_or_insert(node.span);
        }
        node.body.visit_with(self);
    }
}
