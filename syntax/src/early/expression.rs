//! Early errors of expressions and literals.

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;

use super::names::IdentifierUsage;
use super::{Checker, MISPLACED_AWAIT, repair};
use crate::trivia::skip_trivia_in_line;
use crate::{is_line_terminator, regexp};

pub(super) const MISPLACED_SUPER: &str = "'super' keyword unexpected here";

impl Checker<'_> {
    pub(super) fn check_expression(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Ident(it) => return self.check_identifier(it, IdentifierUsage::Reference),
            Expr::Object(it) => return self.check_object_literal(it),
            Expr::Arrow(it) => return self.check_arrow_function(it),
            Expr::Assign(it) => return self.check_assignment(it),
            Expr::Update(it) => {
                let message = if it.prefix {
                    "Invalid left-hand side expression in prefix operation"
                } else {
                    "Invalid left-hand side expression in postfix operation"
                };
                return self.check_assignment_target(&mut it.arg, true, message);
            }
            Expr::Bin(BinExpr { op: BinaryOp::In, left, right, .. }) if left.is_private_name() => {
                let name = self.source.slice(left.span());
                let is_one_token = !name.contains(|c: char| c.is_whitespace() || c == '/');
                self.require_condition(is_one_token, left.span(), "Invalid or unexpected token");
                return right.visit_mut_with(self);
            }
            Expr::Bin(it) if it.op == BinaryOp::InstanceOf => repair::restore_in_operator(it, self.source),
            Expr::PrivateName(it) => {
                self.report_error(it.span, format!("Unexpected identifier '#{}'", it.name))
            }
            Expr::Unary(it) if it.op == UnaryOp::Delete => self.check_delete(&it.arg),
            Expr::Call(it) => self.check_call(it),
            Expr::New(it) => {
                self.require_condition(
                    !it.callee.is_opt_chain(),
                    it.span,
                    "Invalid optional chain from new expression",
                );
                self.constructor_start = it.callee.span_lo();
            }
            Expr::MetaProp(it) => self.check_meta_property(it),
            Expr::Await(it) => self.check_await(it.span),
            Expr::Yield(it) => {
                let message = "Yield expression not allowed in formal parameter";
                self.require_condition(!self.grammar.in_parameters, it.span, message);
            }
            Expr::Invalid(it) => self.report_unexpected_token(it.span),
            _ => {}
        }
        expr.visit_mut_children_with(self);
    }

    /// Checks a construct that starts with `await`.
    pub(super) fn check_await(&mut self, span: Span) {
        let keyword = span.with_hi(span.lo + BytePos("await".len() as u32));
        self.require_condition(self.grammar.can_await, keyword, MISPLACED_AWAIT);
        self.require_condition(
            !self.grammar.in_parameters,
            keyword,
            "Illegal await-expression in formal parameters",
        );
    }

    fn check_assignment(&mut self, assignment: &mut AssignExpr) {
        const MESSAGE: &str = "Invalid left-hand side in assignment";
        repair::restore_assignment_target(&mut assignment.left);
        let allows_call = !assignment.op.may_short_circuit();
        let is_plain = assignment.op == AssignOp::Assign;
        match &mut assignment.left {
            AssignTarget::Simple(SimpleAssignTarget::Ident(it)) => {
                self.check_identifier(it, IdentifierUsage::Assigned)
            }
            AssignTarget::Simple(SimpleAssignTarget::Member(it)) => it.visit_mut_with(self),
            AssignTarget::Simple(SimpleAssignTarget::SuperProp(it)) => it.visit_mut_with(self),
            AssignTarget::Simple(SimpleAssignTarget::Paren(it)) => {
                self.check_assignment_target(&mut it.expr, allows_call, MESSAGE)
            }
            AssignTarget::Pat(AssignTargetPat::Array(it)) if is_plain => {
                self.check_array_pattern(it, IdentifierUsage::Assigned)
            }
            AssignTarget::Pat(AssignTargetPat::Object(it)) if is_plain => {
                self.check_object_pattern(it, IdentifierUsage::Assigned)
            }
            other => self.report_error(other.span(), MESSAGE),
        }
        assignment.right.visit_mut_with(self);
    }

    fn check_delete(&mut self, operand: &Expr) {
        let member = match operand.unwrap_parens() {
            Expr::Ident(it) => {
                let message = "Delete of an unqualified identifier in strict mode.";
                return self.require_condition(!self.grammar.strict, it.span, message);
            }
            Expr::OptChain(it) => it.base.as_member(),
            other => other.as_member(),
        };
        if let Some(name) = member.and_then(|it| it.prop.as_private_name()) {
            self.report_error(name.span, "Private fields can not be deleted");
        }
    }

    fn check_call(&mut self, call: &CallExpr) {
        match &call.callee {
            Callee::Expr(_) => {}
            Callee::Super(it) => {
                self.require_condition(self.grammar.has_super_call, it.span, MISPLACED_SUPER)
            }
            Callee::Import(it) => {
                self.check_import_phase(it.phase, it.span);
                self.require_condition(
                    call.span.lo != self.constructor_start,
                    it.span,
                    "Cannot use new with import",
                );
                if let Some(spread_span) = call.args.iter().find_map(|it| it.spread) {
                    self.report_unexpected_token(spread_span);
                }
            }
        }
    }

    fn check_meta_property(&mut self, property: &MetaPropExpr) {
        let (is_allowed, word, message) = match property.kind {
            MetaPropKind::NewTarget => {
                (self.grammar.has_new_target, "target", "new.target expression is not allowed here")
            }
            MetaPropKind::ImportMeta => (self.is_module, "meta", "Cannot use 'import.meta' outside a module"),
        };
        self.require_condition(is_allowed, property.span, message);
        let is_unescaped = self.source.slice(property.span).ends_with(word);
        self.require_condition(is_unescaped, property.span, "Keyword must not contain escaped characters");
    }

    fn check_object_literal(&mut self, object: &mut ObjectLit) {
        let mut has_prototype = false;
        for property in &mut object.props {
            match property.as_prop().map(|it| &**it) {
                Some(Prop::Shorthand(it)) => self.check_shorthand(it, IdentifierUsage::Reference),
                Some(Prop::Assign(it)) => {
                    self.report_error(it.span, "Invalid shorthand property initializer")
                }
                Some(Prop::KeyValue(it)) if is_named(&it.key, "__proto__") => {
                    let message = "Duplicate __proto__ fields are not allowed in object literals";
                    self.require_condition(
                        !std::mem::replace(&mut has_prototype, true),
                        it.key.span(),
                        message,
                    );
                }
                Some(Prop::Setter(it)) => self.forbid_trailing_comma(&it.function),
                Some(Prop::Method(it)) if it.function.is_async => {
                    let after_async = it.function.span.lo + BytePos("async".len() as u32);
                    if skip_trivia_in_line(self.get_text_from(after_async)).is_none() {
                        self.report_unexpected_token(it.key.span());
                    }
                }
                _ => {}
            }
            property.visit_mut_with(self);
        }
    }

    pub(super) fn check_string_literal(&mut self, literal: &Str) {
        let Some(raw) = literal.raw.as_deref().filter(|it| self.grammar.strict && it.contains('\\')) else {
            return;
        };
        let mut bytes = raw.bytes().peekable();
        while bytes.any(|it| it == b'\\') {
            let message = match bytes.next() {
                Some(b'0') if !bytes.peek().is_some_and(u8::is_ascii_digit) => continue,
                Some(b'0'..=b'7') => "Octal escape sequences are not allowed in strict mode.",
                Some(b'8' | b'9') => "\\8 and \\9 are not allowed in strict mode.",
                _ => continue,
            };
            return self.report_error(literal.span, message);
        }
    }

    pub(super) fn check_number_literal(&mut self, literal: &Number) {
        let Some(raw @ [b'0', b'0'..=b'9' | b'_', ..]) = literal.raw.as_deref().map(str::as_bytes) else {
            return;
        };
        let mut integer = raw.iter().take_while(|it| it.is_ascii_digit() || **it == b'_');
        let message = "Numeric separator can not be used after leading 0.";
        self.require_condition(!integer.any(|&it| it == b'_'), literal.span, message);
        let message = if raw.iter().all(|it| (b'0'..=b'7').contains(it)) {
            "Octal literals are not allowed in strict mode."
        } else {
            "Decimals with leading zeros are not allowed in strict mode."
        };
        self.require_condition(!self.grammar.strict, literal.span, message);
    }

    /// #sec-isvalidregularexpressionliteral
    pub(super) fn check_regex_literal(&mut self, literal: &Regex) {
        let Regex { span, exp, flags } = literal;
        self.require_condition(
            !exp.contains(is_line_terminator),
            *span,
            "Invalid regular expression: missing /",
        );
        let Ok(parsed_flags) = regexp::parse_flags(flags) else {
            return self.report_error(*span, "Invalid regular expression flags");
        };
        if let Err(error) = regexp::parse(&self.source.restore_utf16(exp, *span), parsed_flags) {
            self.report_error(*span, format!("Invalid regular expression: /{exp}/{flags}: {error}"));
        }
    }
}

/// #sec-static-semantics-propname
pub(super) fn is_named(key: &PropName, name: &str) -> bool {
    match key {
        PropName::Ident(it) => it.sym == *name,
        PropName::Str(it) => it.value == *name,
        _ => false,
    }
}
