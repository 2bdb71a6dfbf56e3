//! A module's imports and exports, and which of its top-level bindings refer to which.

use rustc_hash::FxHashMap;
use swc_common::{BytePos, Span};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith, noop_visit_type};
use unsugar_syntax::scope::{Access, ScopeId, Scopes, implicit, is_direct_eval};
use unsugar_syntax::{Goal, Source, bound_names, parse, with_growing_stack};

/// What [`find_early_uses`](super::find_early_uses) needs to know about one module.
#[derive(Default)]
pub struct ModuleSummary {
    pub(super) specifiers: Vec<String>,
    pub(super) imports: FxHashMap<String, Import>,
    pub(super) exports: FxHashMap<String, Export>,
    /// The indices in `specifiers` of each `export * from`.
    pub(super) star_exports: Vec<usize>,
    /// The end of the declarator of each top-level `let` and `const`.
    pub(super) lexical_ends: FxHashMap<String, BytePos>,
    /// The uses that may run while the module is evaluated, in source order.
    pub(super) immediate_uses: Vec<Use>,
    /// For each top-level binding, the uses in the functions that it is initialised with.
    pub(super) deferred_uses: FxHashMap<String, Vec<Use>>,
}

pub(super) struct Import {
    pub specifier_index: usize,
    /// `None` for the namespace object.
    pub name: Option<String>,
}

pub(super) enum Export {
    Local(String),
    Indirect(Import),
}

/// A reference to a top-level binding.
pub(super) struct Use {
    pub name: String,
    /// The `property` of `name.property`.
    pub property: Option<String>,
    pub span: Span,
}

impl ModuleSummary {
    /// Returns an empty summary if `source` is not a valid module.
    pub fn new(source: &Source) -> Self {
        with_growing_stack(source, || {
            let Ok(parsed) = parse(source, &Goal::Module, None) else { return Self::default() };
            let mut collector = Collector { scopes: &parsed.scopes, summary: Self::default(), owner: None };
            parsed.program.as_module().iter().flat_map(|it| &it.body).for_each(|it| collector.add_item(it));
            collector.summary.immediate_uses.sort_by_key(|it| it.span.lo);
            collector.summary
        })
    }
}

struct Collector<'a> {
    scopes: &'a Scopes,
    summary: ModuleSummary,
    /// The binding that must be read before the visited code can run.
    owner: Option<String>,
}

impl Collector<'_> {
    fn add_item(&mut self, item: &ModuleItem) {
        match item {
            ModuleItem::Stmt(Stmt::Decl(declaration)) => self.add_declaration(declaration, false),
            ModuleItem::Stmt(statement) => statement.visit_with(self),
            ModuleItem::ModuleDecl(declaration) => match declaration {
                ModuleDecl::Import(import) => self.add_import(import),
                ModuleDecl::ExportDecl(export) => self.add_declaration(&export.decl, true),
                ModuleDecl::ExportNamed(export) => self.add_named_export(export),
                ModuleDecl::ExportAll(export) => {
                    let index = self.add_specifier(&export.src);
                    self.summary.star_exports.push(index);
                }
                ModuleDecl::ExportDefaultExpr(export) => {
                    self.add_local_export("default", implicit::DEFAULT_EXPORT);
                    self.add_value(implicit::DEFAULT_EXPORT, &export.expr);
                }
                ModuleDecl::ExportDefaultDecl(ExportDefaultDecl { decl: DefaultDecl::Fn(it), .. }) => {
                    let name = self.add_default_export(it.ident.as_ref());
                    self.add_deferred_reference(name, &*it.function);
                }
                ModuleDecl::ExportDefaultDecl(ExportDefaultDecl { decl: DefaultDecl::Class(it), .. }) => {
                    let name = self.add_default_export(it.ident.as_ref());
                    self.add_class(name, &it.class);
                }
                _ => {}
            },
        }
    }

    fn add_specifier(&mut self, specifier: &Str) -> usize {
        self.summary.specifiers.push(specifier.value.to_string_lossy().into_owned());
        self.summary.specifiers.len() - 1
    }

    fn add_import(&mut self, import: &ImportDecl) {
        let specifier_index = self.add_specifier(&import.src);
        for specifier in &import.specifiers {
            let name = match specifier {
                ImportSpecifier::Named(it) => {
                    Some(it.imported.as_ref().map_or_else(|| it.local.sym.to_string(), get_export_name))
                }
                ImportSpecifier::Default(_) => Some("default".into()),
                ImportSpecifier::Namespace(_) => None,
            };
            self.summary.imports.insert(specifier.local().sym.to_string(), Import { specifier_index, name });
        }
    }

    fn add_named_export(&mut self, export: &NamedExport) {
        let specifier_index = export.src.as_ref().map(|it| self.add_specifier(it));
        for specifier in &export.specifiers {
            let (exported, name) = match specifier {
                ExportSpecifier::Named(it) => {
                    (it.exported.as_ref().unwrap_or(&it.orig), Some(get_export_name(&it.orig)))
                }
                ExportSpecifier::Namespace(it) => (&it.name, None),
                ExportSpecifier::Default(_) => continue,
            };
            let export = match specifier_index {
                Some(specifier_index) => Export::Indirect(Import { specifier_index, name }),
                None => Export::Local(name.unwrap_or_default()),
            };
            self.summary.exports.insert(get_export_name(exported), export);
        }
    }

    fn add_local_export(&mut self, exported: &str, local: &str) {
        self.summary.exports.insert(exported.into(), Export::Local(local.into()));
    }

    /// Returns the local name.
    fn add_default_export<'a>(&mut self, name: Option<&'a Ident>) -> &'a str {
        let name = name.map_or(implicit::DEFAULT_EXPORT, |it| &it.sym);
        self.add_local_export("default", name);
        name
    }

    fn add_declaration(&mut self, declaration: &Decl, is_exported: bool) {
        let mut names = Vec::new();
        match declaration {
            Decl::Fn(it) => {
                names.push(it.ident.sym.clone());
                self.add_deferred_reference(&it.ident.sym, &*it.function);
            }
            Decl::Class(it) => {
                names.push(it.ident.sym.clone());
                self.add_class(&it.ident.sym, &it.class);
            }
            Decl::Var(var) => {
                for declarator in &var.decls {
                    bound_names(&declarator.name, &mut |name| {
                        names.push(name.sym.clone());
                        if var.kind != VarDeclKind::Var {
                            self.summary.lexical_ends.insert(name.sym.to_string(), declarator.span.hi);
                        }
                    });
                    match (&declarator.name, &declarator.init) {
                        (Pat::Ident(name), Some(value)) => self.add_value(&name.sym, value),
                        _ => declarator.visit_with(self),
                    }
                }
            }
            _ => declaration.visit_with(self),
        }
        names.iter().filter(|_| is_exported).for_each(|name| self.add_local_export(name, name));
    }

    /// Adds the uses in `value`, which initialises the binding `owner`.
    fn add_value(&mut self, owner: &str, value: &Expr) {
        match value.unwrap_parens() {
            Expr::Fn(_) | Expr::Arrow(_) => self.add_deferred_reference(owner, value),
            Expr::Class(it) => self.add_class(owner, &it.class),
            Expr::Object(object) => {
                for property in &object.props {
                    match property.as_prop().map(|it| &**it) {
                        Some(Prop::KeyValue(it)) if !it.key.is_computed() => self.add_value(owner, &it.value),
                        Some(Prop::Method(it)) if !it.key.is_computed() => {
                            self.add_deferred_reference(owner, it)
                        }
                        _ => property.visit_with(self),
                    }
                }
            }
            _ => value.visit_with(self),
        }
    }

    fn add_class(&mut self, owner: &str, class: &Class) {
        let is_literal = |value: &Option<Box<Expr>>| value.as_ref().is_none_or(|it| it.is_lit());
        let runs_no_code = |member: &ClassMember| match member {
            ClassMember::Constructor(_) | ClassMember::Empty(_) => true,
            ClassMember::Method(it) => !it.key.is_computed() && it.function.decorators.is_empty(),
            ClassMember::PrivateMethod(it) => it.function.decorators.is_empty(),
            ClassMember::ClassProp(it) => {
                !it.key.is_computed() && it.decorators.is_empty() && (!it.is_static || is_literal(&it.value))
            }
            ClassMember::PrivateProp(it) => {
                it.decorators.is_empty() && (!it.is_static || is_literal(&it.value))
            }
            _ => false,
        };
        if !class.decorators.is_empty() || !class.body.iter().all(runs_no_code) {
            return class.visit_with(self);
        }
        class.super_class.visit_with(self);
        self.add_deferred_reference(owner, &class.body);
    }

    fn add_deferred_reference(&mut self, owner: &str, node: &impl VisitWith<Self>) {
        self.owner = Some(owner.into());
        node.visit_with(self);
        self.owner = None;
    }

    fn add_reference(&mut self, ident: &Ident, property: Option<String>) {
        let reference = self.scopes.get_reference(ident);
        if reference.access != Access::Declare
            && reference.binding.is_some_and(|id| self.scopes[id].scope == ScopeId::ROOT)
        {
            self.add_use(Use { name: ident.sym.to_string(), property, span: ident.span });
        }
    }

    fn add_use(&mut self, binding_use: Use) {
        match &self.owner {
            Some(owner) => self.summary.deferred_uses.entry(owner.clone()).or_default().push(binding_use),
            None => self.summary.immediate_uses.push(binding_use),
        }
    }
}

impl Visit for Collector<'_> {
    noop_visit_type!();

    fn visit_ident(&mut self, ident: &Ident) {
        self.add_reference(ident, None);
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        match (&*member.obj, &member.prop) {
            (Expr::Ident(object), MemberProp::Ident(property)) => {
                self.add_reference(object, Some(property.sym.to_string()))
            }
            _ => member.visit_children_with(self),
        }
    }

    /// The source text of a direct `eval` may name any import or function.
    fn visit_call_expr(&mut self, call: &CallExpr) {
        call.visit_children_with(self);
        if is_direct_eval(call) {
            let scopes = self.scopes;
            let bindings = scopes[ScopeId::ROOT].bindings.iter().map(|&id| &scopes[id]);
            for binding in bindings {
                self.add_use(Use { name: binding.name.to_string(), property: None, span: call.span });
            }
        }
    }

    // Labels are not references.
    fn visit_labeled_stmt(&mut self, statement: &LabeledStmt) {
        statement.body.visit_with(self);
    }

    fn visit_break_stmt(&mut self, _: &BreakStmt) {}

    fn visit_continue_stmt(&mut self, _: &ContinueStmt) {}
}

fn get_export_name(name: &ModuleExportName) -> String {
    name.atom().to_string()
}
