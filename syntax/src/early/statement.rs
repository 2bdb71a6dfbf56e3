//! Early errors of statements and declarations.

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;

use super::names::IdentifierUsage;
use super::{Checker, GrammarFlags, repair};
use crate::trivia::skip_trivia_in_line;

pub(super) const MISPLACED_LEXICAL_DECLARATION: &str =
    "Lexical declaration cannot appear in a single-statement context";

impl Checker<'_> {
    pub(super) fn check_statement(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Expr(it) => self.check_expression_statement(it),
            Stmt::If(it) => {
                it.test.visit_mut_with(self);
                self.check_if_clause(&mut it.cons);
                if let Some(alternate) = &mut it.alt {
                    repair::restore_else_if(alternate);
                    self.check_if_clause(alternate);
                }
            }
            Stmt::Return(it) => {
                self.require_condition(self.grammar.can_return, it.span, "Illegal return statement");
                it.arg.visit_mut_with(self);
            }
            Stmt::With(it) => {
                let keyword = it.span.with_hi(it.span.lo + BytePos("with".len() as u32));
                self.require_condition(
                    !self.grammar.strict,
                    keyword,
                    "Strict mode code may not include a with statement",
                );
                it.obj.visit_mut_with(self);
                self.with_grammar_flags(self.grammar, |this| this.check_substatement(&mut it.body));
            }
            Stmt::Labeled(_) => self.check_labelled_statement(statement),
            Stmt::Break(it) => self.check_jump(it.span, it.label.as_ref(), false),
            Stmt::Continue(it) => self.check_jump(it.span, it.label.as_ref(), true),
            Stmt::Switch(it) => self.check_switch(it),
            Stmt::While(it) => {
                it.test.visit_mut_with(self);
                self.check_loop_body(&mut it.body);
            }
            Stmt::DoWhile(it) => {
                self.check_loop_body(&mut it.body);
                it.test.visit_mut_with(self);
            }
            Stmt::For(it) => {
                it.init.visit_mut_with(self);
                it.test.visit_mut_with(self);
                it.update.visit_mut_with(self);
                self.check_loop_body(&mut it.body);
                repair::restore_for_using(statement, self.source);
            }
            Stmt::ForIn(it) => {
                self.check_loop_head(&mut it.left, "for-in");
                it.right.visit_mut_with(self);
                self.check_loop_body(&mut it.body);
            }
            Stmt::ForOf(it) => {
                if it.is_await {
                    self.check_await(it.span);
                }
                self.check_loop_head(&mut it.left, "for-of");
                it.right.visit_mut_with(self);
                self.check_loop_body(&mut it.body);
            }
            _ => statement.visit_mut_children_with(self),
        }
    }

    fn check_expression_statement(&mut self, statement: &mut ExprStmt) {
        self.statement_start = statement.span.lo;
        statement.expr.visit_mut_with(self);
        // swc does not require a semicolon after a statement that starts with `import(` or `import.meta`.
        if statement.span.hi == statement.expr.span_hi()
            && self.get_text_from(statement.span.lo).starts_with("import")
        {
            self.require_semicolon(statement.span);
        }
    }

    /// #sec-rules-of-automatic-semicolon-insertion
    pub(super) fn require_semicolon(&mut self, statement: Span) {
        let next = skip_trivia_in_line(self.get_text_from(statement.hi))
            .filter(|it| !it.is_empty() && !it.starts_with('}'));
        if next.is_some() && !self.source.slice(statement).ends_with(';') {
            self.report_error(statement.shrink_to_hi(), "Missing semicolon");
        }
    }

    pub(super) fn check_declaration(&mut self, declaration: &mut Decl) {
        match declaration {
            Decl::Var(it) => self.check_variable_declaration(it),
            Decl::Fn(it) => self.check_function_declaration(Some(&it.ident), &mut it.function),
            Decl::Class(it) => self.check_class(Some(&it.ident), &mut it.class),
            Decl::Using(it) => self.check_using_declaration(it.span, it.is_await, &mut it.decls),
            _ => {}
        }
    }

    pub(super) fn check_variable_declaration(&mut self, declaration: &mut VarDecl) {
        match repair::detect_rewritten_using(declaration, self.source) {
            Some(is_await) => {
                self.check_using_declaration(declaration.span, is_await, &mut declaration.decls)
            }
            None if declaration.kind == VarDeclKind::Var => {
                self.check_declarators(&mut declaration.decls, IdentifierUsage::Binding)
            }
            None => self.check_declarators(&mut declaration.decls, IdentifierUsage::Lexical),
        }
    }

    fn check_using_declaration(&mut self, span: Span, is_await: bool, declarators: &mut [VarDeclarator]) {
        if is_await {
            self.check_await(span);
        }
        if let Some(it) = declarators.iter().find(|it| !it.name.is_ident()) {
            self.report_error(it.name.span(), "using declarations may not have binding patterns");
        }
        self.check_declarators(declarators, IdentifierUsage::Lexical);
    }

    fn check_declarators(&mut self, declarators: &mut [VarDeclarator], usage: IdentifierUsage) {
        for declarator in declarators {
            self.check_pattern(&mut declarator.name, usage);
            declarator.init.visit_mut_with(self);
        }
    }

    pub(super) fn forbid_using(&mut self, statements: &[Stmt], location: &str) {
        if let Some(it) = statements.iter().find(|it| matches!(it, Stmt::Decl(Decl::Using(_)))) {
            self.report_error(it.span(), format!("using declarations are not allowed {location}"));
        }
    }

    /// #sec-functiondeclarations-in-ifstatement-statement-clauses
    fn check_if_clause(&mut self, clause: &mut Stmt) {
        if self.is_legacy_function(clause) {
            repair::wrap_in_block(clause);
        }
        self.check_substatement(clause);
    }

    fn is_legacy_function(&self, statement: &Stmt) -> bool {
        !self.grammar.strict
            && matches!(statement, Stmt::Decl(Decl::Fn(it)) if !it.function.is_async && !it.function.is_generator)
    }

    /// The body of a compound statement, which can't be a declaration, not even a labelled one.
    fn check_substatement(&mut self, body: &mut Stmt) {
        if let Stmt::Decl(declaration) = skip_labels(body) {
            self.report_misplaced_declaration(declaration);
        }
        body.visit_mut_with(self);
    }

    fn report_misplaced_declaration(&mut self, declaration: &Decl) {
        let message = match declaration {
            Decl::Var(it) if it.kind == VarDeclKind::Var => return,
            Decl::Fn(it) if it.function.is_async => {
                "Async functions can only be declared at the top level or inside a block."
            }
            Decl::Fn(it) if it.function.is_generator => {
                "Generators can only be declared at the top level or inside a block."
            }
            Decl::Fn(_) if self.grammar.strict => {
                "In strict mode code, functions can only be declared at top level or inside a block."
            }
            Decl::Fn(_) => {
                "In non-strict mode code, functions can only be declared at top level, inside a block, \
                 or as the body of an if statement."
            }
            _ => MISPLACED_LEXICAL_DECLARATION,
        };
        self.report_error(declaration.span(), message);
    }

    fn check_loop_body(&mut self, body: &mut Stmt) {
        self.with_grammar_flags(GrammarFlags { can_break: true, can_continue: true, ..self.grammar }, |it| {
            it.check_substatement(body)
        });
    }

    fn check_loop_head(&mut self, head: &mut ForHead, kind: &str) {
        let is_for_in = kind == "for-in";
        match head {
            ForHead::VarDecl(declaration) => {
                repair::restore_loop_declaration(declaration);
                let span = declaration.span;
                let allows_initializer =
                    is_for_in && declaration.kind == VarDeclKind::Var && !self.grammar.strict;
                match &declaration.decls[..] {
                    [it] if it.init.is_none() || (allows_initializer && it.name.is_ident()) => {}
                    [_] => self.report_error(
                        span,
                        format!("{kind} loop variable declaration may not have an initializer."),
                    ),
                    _ => self.report_error(
                        span,
                        format!("Invalid left-hand side in {kind} loop: Must have a single binding."),
                    ),
                }
                self.check_variable_declaration(declaration);
            }
            // The filter rewrites every `using` here except an escaped one, as in `for (\u0075sing a of b)`.
            ForHead::UsingDecl(it) => {
                self.report_error(it.span, "Keyword must not contain escaped characters")
            }
            ForHead::Pat(pattern) => {
                let start = pattern.span_lo();
                let after_let = self.get_text_from(start).strip_prefix("let");
                if !is_for_in
                    && after_let
                        .is_some_and(|it| !it.starts_with(|c| Ident::is_valid_continue(c) || c == '\\'))
                {
                    self.report_error(
                        pattern.span(),
                        "The left-hand side of a for-of loop may not be 'let'.",
                    );
                }
                match &mut **pattern {
                    Pat::Expr(target) => {
                        self.check_assignment_target(target, true, "Invalid left-hand side in for-loop")
                    }
                    Pat::Assign(it) => self.report_error(it.span, "Invalid left-hand side in for-loop"),
                    pattern => self.check_pattern(pattern, IdentifierUsage::Assigned),
                }
            }
        }
        repair::restore_loop_head(head, self.source);
        if is_for_in && head.is_using_decl() {
            self.report_error(head.span(), "using declarations are not allowed in for-in loops");
        }
    }

    fn check_switch(&mut self, switch: &mut SwitchStmt) {
        switch.discriminant.visit_mut_with(self);
        self.with_grammar_flags(GrammarFlags { can_break: true, ..self.grammar }, |this| {
            for case in &mut switch.cases {
                this.forbid_using(&case.cons, "directly in a case or default clause");
                case.visit_mut_with(this);
            }
        });
    }

    fn check_labelled_statement(&mut self, statement: &mut Stmt) {
        let Stmt::Labeled(LabeledStmt { label, body, .. }) = statement else { return };
        self.check_identifier(label, IdentifierUsage::Label);
        let is_loop = matches!(
            skip_labels(body),
            Stmt::While(_) | Stmt::DoWhile(_) | Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_)
        );
        if self.labels.insert(label.sym.clone(), is_loop).is_some() {
            self.report_error(label.span, format!("Label '{}' has already been declared", label.sym));
        }
        if let Stmt::Decl(declaration) = &**body
            && !self.is_legacy_function(body)
        {
            self.report_misplaced_declaration(declaration);
        }
        body.visit_mut_with(self);
        self.labels.remove(&label.sym);
        if is_loop && body.is_block() {
            repair::move_label_to_loop(statement);
        }
    }

    fn check_jump(&mut self, span: Span, label: Option<&Ident>, is_continue: bool) {
        if is_continue {
            let message = "Illegal continue statement: no surrounding iteration statement";
            self.require_condition(self.grammar.can_continue, span, message);
        }
        let Some(Ident { span, sym, .. }) = label else {
            return self.require_condition(self.grammar.can_break, span, "Illegal break statement");
        };
        match self.labels.get(sym) {
            None => self.report_error(*span, format!("Undefined label '{sym}'")),
            Some(false) if is_continue => {
                self.report_error(
                    *span,
                    format!("Illegal continue statement: '{sym}' does not denote an iteration statement"),
                );
            }
            Some(_) => {}
        }
    }
}

fn skip_labels(mut statement: &Stmt) -> &Stmt {
    while let Stmt::Labeled(it) = statement {
        statement = &it.body;
    }
    statement
}
