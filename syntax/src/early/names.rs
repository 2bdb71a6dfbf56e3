//! Early errors of identifiers, patterns and assignment targets.

use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;

use super::{Checker, repair};

pub(super) const INVALID_PATTERN: &str = "Invalid destructuring assignment target";

/// How an identifier is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IdentifierUsage {
    Label,
    Reference,
    Assigned,
    Binding,
    /// Declared by `let`, `const` or `using`.
    Lexical,
}

/// #prod-ReservedWord, apart from `await` and `yield`.
#[rustfmt::skip]
pub(crate) fn is_reserved_word(word: &str) -> bool {
    matches!(
        word,
        "break" | "case" | "catch" | "class" | "const" | "continue" | "debugger" | "default" | "delete"
            | "do" | "else" | "enum" | "export" | "extends" | "false" | "finally" | "for" | "function"
            | "if" | "import" | "in" | "instanceof" | "new" | "null" | "return" | "super" | "switch"
            | "this" | "throw" | "true" | "try" | "typeof" | "var" | "void" | "while" | "with"
    )
}

impl Checker<'_> {
    /// #sec-identifiers-static-semantics-early-errors
    pub(super) fn check_identifier(&mut self, ident: &Ident, usage: IdentifierUsage) {
        let grammar = self.grammar;
        let is_written = !matches!(usage, IdentifierUsage::Label | IdentifierUsage::Reference);
        let message = match &*ident.sym {
            "eval" | "arguments" if grammar.strict && is_written => {
                "Unexpected eval or arguments in strict mode"
            }
            "arguments" if grammar.forbids_arguments && usage != IdentifierUsage::Label => {
                "'arguments' is not allowed in class field initializer or static initialization block"
            }
            "implements" | "interface" | "let" | "package" | "private" | "protected" | "public"
            | "static" | "yield"
                if grammar.strict =>
            {
                "Unexpected strict mode reserved word"
            }
            "let" if usage == IdentifierUsage::Lexical => "let is disallowed as a lexically bound name",
            "yield" if grammar.yield_is_keyword => "Unexpected identifier 'yield'",
            "await" if grammar.await_is_keyword || self.is_module => "Unexpected reserved word",
            // An empty identifier that `parse::filter` inserted and `repair` did not remove.
            "" => "Unexpected token 'in'",
            "enum" => "Unexpected reserved word",
            word if ident.span.lo.0 + word.len() as u32 != ident.span.hi.0 && is_reserved_word(word) => {
                "Keyword must not contain escaped characters"
            }
            _ => return,
        };
        self.report_error(ident.span, message);
    }

    /// Checks an identifier that swc parsed as a property name, so it may be a reserved word.
    pub(super) fn check_shorthand(&mut self, ident: &Ident, usage: IdentifierUsage) {
        self.check_identifier(ident, usage);
        if is_reserved_word(&ident.sym) {
            self.report_unexpected_token(ident.span);
        }
    }

    /// Whether `expr` is `let` without escapes, which the grammar's lookahead restrictions match.
    pub(super) fn is_bare_let(&self, expr: &Expr) -> bool {
        expr.is_ident() && self.source.slice(expr.span()) == "let"
    }

    pub(super) fn check_pattern(&mut self, pattern: &mut Pat, usage: IdentifierUsage) {
        self.visit_with_depth_check(pattern, |this, pattern| match pattern {
            Pat::Ident(it) => this.check_identifier(it, usage),
            Pat::Array(it) => this.check_array_pattern(it, usage),
            Pat::Object(it) => this.check_object_pattern(it, usage),
            Pat::Rest(it) => this.check_pattern(&mut it.arg, usage),
            Pat::Assign(it) => {
                this.check_pattern(&mut it.left, usage);
                it.right.visit_mut_with(this);
            }
            Pat::Expr(it) if usage == IdentifierUsage::Assigned => {
                repair::restore_pattern_target(it);
                this.check_assignment_target(it, false, INVALID_PATTERN);
            }
            Pat::Expr(_) | Pat::Invalid(_) => this.report_error(pattern.span(), INVALID_PATTERN),
        });
    }

    pub(super) fn check_array_pattern(&mut self, pattern: &mut ArrayPat, usage: IdentifierUsage) {
        pattern.elems.iter_mut().flatten().for_each(|element| self.check_pattern(element, usage));
    }

    pub(super) fn check_object_pattern(&mut self, pattern: &mut ObjectPat, usage: IdentifierUsage) {
        for property in &mut pattern.props {
            match property {
                ObjectPatProp::KeyValue(it) => {
                    it.key.visit_mut_with(self);
                    self.check_pattern(&mut it.value, usage);
                }
                ObjectPatProp::Assign(it) => {
                    self.check_shorthand(&it.key, usage);
                    it.value.visit_mut_with(self);
                }
                ObjectPatProp::Rest(it) => self.check_pattern(&mut it.arg, usage),
            }
        }
    }

    /// #sec-static-semantics-assignmenttargettype
    ///
    /// If `allows_call`, sloppy code may assign to a call, which throws at run time.
    pub(super) fn check_assignment_target(&mut self, target: &mut Expr, allows_call: bool, message: &str) {
        match target.unwrap_parens() {
            Expr::Ident(ident) => self.check_identifier(ident, IdentifierUsage::Assigned),
            Expr::Member(_) | Expr::SuperProp(_) => {}
            Expr::Call(call) if allows_call && !self.grammar.strict && call.callee.is_expr() => {}
            _ => self.report_error(target.span(), message),
        }
        target.visit_mut_with(self);
    }
}
