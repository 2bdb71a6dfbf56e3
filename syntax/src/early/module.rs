//! Early errors of imports and exports.

use rustc_hash::FxHashSet;
use swc_atoms::{Atom, Wtf8Atom};
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitMutWith, VisitWith};

use super::Checker;
use super::names::IdentifierUsage;
use crate::trivia::skip_trivia;

impl Checker<'_> {
    pub(super) fn check_module(&mut self, module: &mut Module) {
        let mut exports = ExportedNames::default();
        for item in &mut module.body {
            match item {
                ModuleItem::Stmt(statement) => statement.visit_mut_with(self),
                ModuleItem::ModuleDecl(declaration) => {
                    self.check_module_declaration(declaration, &mut exports)
                }
            }
        }
        let mut seen = FxHashSet::default();
        if let Some((name, span)) = exports.0.iter().find(|it| !seen.insert(&it.0)) {
            self.report_error(*span, format!("Duplicate export of '{name}'"));
        }
    }

    fn check_module_declaration(&mut self, declaration: &mut ModuleDecl, exports: &mut ExportedNames) {
        match declaration {
            ModuleDecl::Import(import) => {
                self.check_import_phase(import.phase, import.span);
                self.require_semicolon(import.span);
                if let [ImportSpecifier::Default(only)] = &import.specifiers[..]
                    && let Some(after_comma) = skip_trivia(self.get_text_from(only.span.hi)).strip_prefix(',')
                {
                    self.require_condition(
                        skip_trivia(after_comma).starts_with('{'),
                        only.span,
                        "Unexpected token ','",
                    );
                }
                for specifier in &import.specifiers {
                    if let Some(name) = specifier.as_named().and_then(|it| it.imported.as_ref()) {
                        self.check_export_name(name);
                    }
                    self.check_shorthand(specifier.local(), IdentifierUsage::Binding);
                }
                self.check_module_request(&import.src, import.with.as_deref());
            }
            ModuleDecl::ExportAll(export) => self.check_module_request(&export.src, export.with.as_deref()),
            ModuleDecl::ExportNamed(export) => {
                self.require_semicolon(export.span);
                for specifier in &export.specifiers {
                    match specifier {
                        ExportSpecifier::Namespace(it) => exports.0.push(self.check_export_name(&it.name)),
                        ExportSpecifier::Named(it) => {
                            self.check_export_name(&it.orig);
                            exports.0.push(self.check_export_name(it.exported.as_ref().unwrap_or(&it.orig)));
                        }
                        ExportSpecifier::Default(it) => self.report_unexpected_token(it.span()),
                    }
                }
                if let Some(specifier) = &export.src {
                    self.check_module_request(specifier, export.with.as_deref());
                }
            }
            ModuleDecl::ExportDecl(export) => {
                self.check_declaration(&mut export.decl);
                match &export.decl {
                    Decl::Fn(FnDecl { ident, .. }) | Decl::Class(ClassDecl { ident, .. }) => {
                        exports.add_name(ident)
                    }
                    Decl::Var(it) if self.error.is_none() => it.visit_with(exports),
                    other => self.report_error(other.span(), "This declaration can not be exported"),
                }
            }
            ModuleDecl::ExportDefaultDecl(export) => {
                exports.0.push(("default".into(), export.span));
                match &mut export.decl {
                    DefaultDecl::Fn(it) => {
                        self.check_function_declaration(it.ident.as_ref(), &mut it.function)
                    }
                    other => other.visit_mut_with(self),
                }
            }
            ModuleDecl::ExportDefaultExpr(export) => {
                exports.0.push(("default".into(), export.span));
                export.expr.visit_mut_with(self);
            }
            other => self.report_error(other.span(), "Unexpected token in import or export"),
        }
    }

    pub(super) fn check_import_phase(&mut self, phase: ImportPhase, span: Span) {
        self.require_condition(
            phase == ImportPhase::Evaluation,
            span,
            "Source and deferred imports are not supported",
        );
    }

    fn check_export_name(&mut self, name: &ModuleExportName) -> (Atom, Span) {
        let literal = match name {
            ModuleExportName::Ident(it) => return (it.sym.clone(), it.span),
            ModuleExportName::Str(it) => it,
        };
        self.check_string_literal(literal);
        let text = literal.value.as_str();
        self.require_condition(
            text.is_some(),
            literal.span,
            "Invalid module export name: contains unpaired surrogate",
        );
        (text.unwrap_or_default().into(), literal.span)
    }

    /// swc reads the attributes as any object literal.
    fn check_module_request(&mut self, specifier: &Str, attributes: Option<&ObjectLit>) {
        self.check_string_literal(specifier);
        let Some(attributes) = attributes else { return };
        let mut seen = FxHashSet::default();
        for property in &attributes.props {
            let Some((key, value)) = parse_attribute(property) else {
                return self.report_error(property.span(), "An import attribute needs a name and a string");
            };
            self.check_string_literal(value);
            if !seen.insert(key.clone()) {
                self.report_error(
                    property.span(),
                    format!("Import attribute has duplicate key '{}'", key.to_string_lossy()),
                );
            }
        }
    }
}

fn parse_attribute(property: &PropOrSpread) -> Option<(Wtf8Atom, &Str)> {
    let KeyValueProp { key, value } = property.as_prop()?.as_key_value()?;
    let key = match key {
        PropName::Ident(it) => it.sym.clone().into(),
        other => other.as_str()?.value.clone(),
    };
    Some((key, value.as_lit()?.as_str()?))
}

/// #sec-static-semantics-exportednames
#[derive(Default)]
struct ExportedNames(Vec<(Atom, Span)>);

impl ExportedNames {
    fn add_name(&mut self, name: &Ident) {
        self.0.push((name.sym.clone(), name.span));
    }
}

impl Visit for ExportedNames {
    fn visit_binding_ident(&mut self, name: &BindingIdent) {
        self.add_name(name);
    }

    fn visit_expr(&mut self, _: &Expr) {}
}
