//! Early errors of functions and classes.

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;

use super::expression::is_named;
use super::names::IdentifierUsage;
use super::{Checker, GrammarFlags};
use crate::Source;
use crate::scope::has_use_strict;
use crate::trivia::skip_trivia;

impl Checker<'_> {
    pub(super) fn check_function_declaration(&mut self, name: Option<&Ident>, function: &mut Function) {
        let inner = self.get_function_flags(function);
        if let Some(name) = name {
            self.with_grammar_flags(GrammarFlags { strict: inner.strict, ..self.grammar }, |it| {
                it.check_identifier(name, IdentifierUsage::Binding)
            });
        }
        self.check_function(function, inner);
    }

    /// The name of a function expression is checked with the function's own grammar flags.
    pub(super) fn check_function_expression(&mut self, expr: &mut FnExpr) {
        let inner = self.get_function_flags(&expr.function);
        if let Some(name) = &expr.ident {
            self.with_grammar_flags(inner, |it| it.check_identifier(name, IdentifierUsage::Binding));
        }
        self.check_function(&mut expr.function, inner);
    }

    pub(super) fn check_method(&mut self, method: &mut Function) {
        self.check_decorators(&mut method.decorators);
        self.check_function(
            method,
            GrammarFlags { has_super_property: true, ..self.get_function_flags(method) },
        );
    }

    fn get_function_flags(&self, function: &Function) -> GrammarFlags {
        GrammarFlags {
            strict: self.grammar.strict || function.body.as_ref().is_some_and(|it| has_use_strict(&it.stmts)),
            yield_is_keyword: function.is_generator,
            await_is_keyword: function.is_async,
            can_await: function.is_async,
            can_return: true,
            has_new_target: true,
            ..GrammarFlags::default()
        }
    }

    fn check_function(&mut self, function: &mut Function, inner: GrammarFlags) {
        let is_simple = self.check_parameters(function.params.iter_mut().map(|it| &mut it.pat), inner);
        if let Some(body) = &mut function.body {
            self.check_function_body(body, is_simple, inner);
        }
    }

    /// Returns whether `parameters` is a simple parameter list.
    fn check_parameters<'p>(
        &mut self,
        parameters: impl Iterator<Item = &'p mut Pat>,
        grammar: GrammarFlags,
    ) -> bool {
        let mut is_simple = true;
        self.with_grammar_flags(GrammarFlags { in_parameters: true, ..grammar }, |this| {
            for parameter in parameters {
                is_simple &= parameter.is_ident();
                this.check_pattern(parameter, IdentifierUsage::Binding);
            }
        });
        is_simple
    }

    fn check_function_body(
        &mut self,
        body: &mut FunctionBody,
        has_simple_parameters: bool,
        grammar: GrammarFlags,
    ) {
        if self.braces_after_semicolon.binary_search(&body.span.lo).is_ok() {
            self.report_error(Span::new(body.span.lo, body.span.lo + BytePos(1)), "Unexpected token ';'");
        }
        if !has_simple_parameters && has_use_strict(&body.stmts) {
            let message = "Illegal 'use strict' directive in function with non-simple parameter list";
            self.report_error(body.stmts[0].span(), message);
        }
        self.check_with_fresh_labels(&mut body.stmts, grammar);
    }

    /// Checks a function body or a static block, in which the enclosing labels are not visible.
    fn check_with_fresh_labels(&mut self, statements: &mut Vec<Stmt>, grammar: GrammarFlags) {
        let labels = std::mem::take(&mut self.labels);
        self.with_grammar_flags(grammar, |this| statements.visit_mut_with(this));
        self.labels = labels;
    }

    pub(super) fn check_arrow_function(&mut self, arrow: &mut ArrowExpr) {
        let outer = self.grammar;
        let strict = outer.strict
            || matches!(&*arrow.body, ArrowFunctionBody::FunctionBody(it) if has_use_strict(&it.stmts));
        let head =
            GrammarFlags { strict, await_is_keyword: outer.await_is_keyword || arrow.is_async, ..outer };
        let is_simple = self.check_parameters(arrow.params.iter_mut(), head);
        let inner = GrammarFlags {
            strict,
            yield_is_keyword: false,
            await_is_keyword: arrow.is_async,
            can_await: arrow.is_async,
            in_parameters: false,
            can_return: true,
            can_break: false,
            can_continue: false,
            ..outer
        };
        match &mut *arrow.body {
            ArrowFunctionBody::FunctionBody(body) => self.check_function_body(body, is_simple, inner),
            ArrowFunctionBody::Expr(body) => self.with_grammar_flags(inner, |this| body.visit_mut_with(this)),
        }
    }

    pub(super) fn check_class(&mut self, name: Option<&Ident>, class: &mut Class) {
        self.check_decorators(&mut class.decorators);
        self.with_grammar_flags(GrammarFlags { strict: true, ..self.grammar }, |this| {
            if let Some(name) = name {
                this.check_identifier(name, IdentifierUsage::Binding);
            }
            class.super_class.visit_mut_with(this);
            for member in &mut class.body {
                this.check_class_member(member, class.super_class.is_some());
            }
        });
    }

    fn check_class_member(&mut self, member: &mut ClassMember, is_derived: bool) {
        let method = GrammarFlags {
            strict: true,
            has_new_target: true,
            has_super_property: true,
            ..GrammarFlags::default()
        };
        let initializer = GrammarFlags { forbids_arguments: true, ..method };
        let (decorators, value) = match member {
            ClassMember::Constructor(it) => {
                let inner = GrammarFlags { can_return: true, has_super_call: is_derived, ..method };
                let parameters = it.params.iter_mut().filter_map(|it| it.as_mut_param());
                let is_simple = self.check_parameters(parameters.map(|it| &mut it.pat), inner);
                return it.body.iter_mut().for_each(|body| self.check_function_body(body, is_simple, inner));
            }
            ClassMember::Method(it) => {
                self.forbid_accessor_keyword(it.span, it.is_static, it.key.span());
                self.check_class_key(&mut it.key, it.is_static);
                return self.check_class_method(it.kind, &mut it.function);
            }
            ClassMember::PrivateMethod(it) => {
                self.forbid_accessor_keyword(it.span, it.is_static, it.key.span);
                return self.check_class_method(it.kind, &mut it.function);
            }
            ClassMember::StaticBlock(it) => {
                return self.check_with_fresh_labels(
                    &mut it.body.stmts,
                    GrammarFlags { await_is_keyword: true, ..initializer },
                );
            }
            ClassMember::ClassProp(it) => {
                self.check_class_key(&mut it.key, it.is_static);
                (&mut it.decorators, &mut it.value)
            }
            ClassMember::PrivateProp(it) => (&mut it.decorators, &mut it.value),
            ClassMember::AutoAccessor(it) => {
                if let Key::Public(key) = &mut it.key {
                    self.check_class_key(key, it.is_static);
                }
                (&mut it.decorators, &mut it.value)
            }
            ClassMember::Empty(_) | ClassMember::TsIndexSignature(_) => return,
        };
        self.check_decorators(decorators);
        self.with_grammar_flags(initializer, |this| value.visit_mut_with(this));
    }

    fn check_class_method(&mut self, kind: MethodKind, method: &mut Function) {
        if kind == MethodKind::Setter {
            self.forbid_trailing_comma(method);
        }
        self.check_method(method);
    }

    /// #prod-PropertySetParameterList
    pub(super) fn forbid_trailing_comma(&mut self, setter: &Function) {
        let Some(parameter) = setter.params.last() else { return };
        let rest = skip_trivia(self.get_text_from(parameter.span.hi));
        if rest.starts_with(',') {
            let comma = Source::START + BytePos((self.source.text().len() - rest.len()) as u32);
            self.report_error(
                Span::new(comma, comma + BytePos(1)),
                "Setter parameter may not have a trailing comma",
            );
        }
    }

    /// swc reads `accessor` before a method, and drops it.
    fn forbid_accessor_keyword(&mut self, method: Span, is_static: bool, key: Span) {
        let modifiers = self.source.slice(method.with_hi(key.lo));
        let modifiers = modifiers.strip_prefix("static").filter(|_| is_static).map_or(modifiers, skip_trivia);
        if modifiers.starts_with("accessor") {
            self.report_unexpected_token(key);
        }
    }

    fn check_class_key(&mut self, key: &mut PropName, is_static: bool) {
        if is_static && is_named(key, "prototype") {
            self.report_error(key.span(), "Classes may not have a static property named 'prototype'");
        }
        key.visit_mut_with(self);
    }

    /// Checks `decorators` and removes them from `unattached_decorators`.
    fn check_decorators(&mut self, decorators: &mut [Decorator]) {
        for decorator in decorators {
            self.unattached_decorators.remove(&decorator.span.lo);
            decorator.expr.visit_mut_with(self);
            super::repair::parenthesize_decorator(decorator);
        }
    }
}
