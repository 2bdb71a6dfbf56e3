//! A compiled module: its requests, import and export entries, and bytecode. #sec-parsemodule

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use swc_atoms::Atom;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{
    Decl, DefaultDecl, ExportSpecifier, Ident, ImportSpecifier, ModuleDecl, ModuleExportName, NamedExport,
    ObjectLit, PropName, Str,
};
use unsugar_syntax::scope::implicit::DEFAULT_EXPORT;
use unsugar_syntax::{Goal, Source, SyntaxError, bound_names, with_growing_stack};

use crate::bytecode::compile::Lowering;
use crate::compile::{self, ModuleCode};

/// Independent of any realm.
pub struct CompiledModule {
    pub source: Arc<Source>,
    /// `None` for a JSON module.
    pub code: Option<ModuleCode>,
    pub(super) entries: Entries,
}

#[derive(Default)]
pub(super) struct Entries {
    /// In source order, each with the span of its first specifier.
    pub requests: IndexMap<ModuleRequest, Span, FxBuildHasher>,
    /// Keyed by local name.
    pub imports: IndexMap<Atom, Import, FxBuildHasher>,
    pub exports: IndexMap<Atom, Export, FxBuildHasher>,
    /// The index in `requests` of each `export * from`.
    pub star_exports: Vec<usize>,
}

/// #sec-modulerequest-record
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ModuleRequest {
    pub specifier: String,
    /// The keys and values of the import attributes.
    pub attributes: Vec<(String, String)>,
}

#[derive(Clone)]
pub(super) struct Import {
    /// An index into `Entries::requests`.
    pub request: usize,
    /// `None` imports the namespace object.
    pub name: Option<Atom>,
    pub span: Span,
}

pub(super) enum Export {
    Local(Atom),
    Indirect(Import),
}

impl CompiledModule {
    pub fn new(source: &Arc<Source>, lower: Lowering) -> Result<Self, SyntaxError> {
        with_growing_stack(source, || {
            let mut parsed = compile::parse(source, &Goal::Module)?;
            let items = parsed.program.as_module().into_iter().flat_map(|module| &module.body);
            let entries = Entries::from_declarations(items.filter_map(|item| item.as_module_decl()));
            let code = Some(compile::compile_parsed_module(source, &mut parsed, lower, Default::default())?);
            Ok(Self { source: source.clone(), code, entries })
        })
    }

    /// A module with only a default export, whose binding the caller declares.
    /// #sec-create-default-export-synthetic-module
    pub(super) fn new_synthetic(name: &str) -> Self {
        let mut entries = Entries::default();
        entries.add_default_export(None);
        Self { source: Arc::new(Source::new(name, "")), code: None, entries }
    }
}

impl Entries {
    fn from_declarations<'a>(declarations: impl Iterator<Item = &'a ModuleDecl>) -> Self {
        let mut entries = Self::default();
        declarations.for_each(|declaration| entries.add_declaration(declaration));
        for export in entries.exports.values_mut() {
            if let Export::Local(name) = export
                && let Some(import) = entries.imports.get(name)
            {
                *export = Export::Indirect(import.clone());
            }
        }
        entries
    }

    fn add_declaration(&mut self, declaration: &ModuleDecl) {
        match declaration {
            ModuleDecl::Import(import) => {
                let request = self.add_request(&import.src, import.with.as_deref());
                for specifier in &import.specifiers {
                    let local = &specifier.local().sym;
                    let name = match specifier {
                        ImportSpecifier::Named(it) => {
                            Some(it.imported.as_ref().map_or_else(|| local.clone(), get_export_name))
                        }
                        ImportSpecifier::Default(_) => Some("default".into()),
                        ImportSpecifier::Namespace(_) => None,
                    };
                    self.imports.insert(local.clone(), Import { request, name, span: specifier.span() });
                }
            }
            ModuleDecl::ExportAll(export) => {
                let request = self.add_request(&export.src, export.with.as_deref());
                self.star_exports.push(request);
            }
            ModuleDecl::ExportNamed(export) => self.add_export_list(export),
            ModuleDecl::ExportDecl(export) => self.add_exported_declaration(&export.decl),
            ModuleDecl::ExportDefaultDecl(export) => self.add_default_export(match &export.decl {
                DefaultDecl::Class(it) => it.ident.as_ref(),
                DefaultDecl::Fn(it) => it.ident.as_ref(),
                DefaultDecl::TsInterfaceDecl(_) => None,
            }),
            ModuleDecl::ExportDefaultExpr(_) => self.add_default_export(None),
            _ => {}
        }
    }

    fn add_export_list(&mut self, export: &NamedExport) {
        let request = export.src.as_ref().map(|it| self.add_request(it, export.with.as_deref()));
        for specifier in &export.specifiers {
            let (exported, name) = match specifier {
                ExportSpecifier::Named(it) => {
                    (it.exported.as_ref().unwrap_or(&it.orig), Some(get_export_name(&it.orig)))
                }
                ExportSpecifier::Namespace(it) => (&it.name, None),
                ExportSpecifier::Default(_) => continue,
            };
            let entry = match request {
                Some(request) => Export::Indirect(Import { request, name, span: specifier.span() }),
                None => Export::Local(name.unwrap_or_default()),
            };
            self.exports.insert(get_export_name(exported), entry);
        }
    }

    fn add_exported_declaration(&mut self, declaration: &Decl) {
        let mut add_export =
            |name: &Ident| _ = self.exports.insert(name.sym.clone(), Export::Local(name.sym.clone()));
        match declaration {
            Decl::Class(it) => add_export(&it.ident),
            Decl::Fn(it) => add_export(&it.ident),
            Decl::Var(it) => {
                it.decls.iter().for_each(|declared| bound_names(&declared.name, &mut add_export))
            }
            _ => {}
        }
    }

    fn add_default_export(&mut self, name: Option<&Ident>) {
        let local = name.map_or(DEFAULT_EXPORT.into(), |it| it.sym.clone());
        self.exports.insert("default".into(), Export::Local(local));
    }

    /// Returns the index of the request, which is added unless an equal one exists.
    fn add_request(&mut self, specifier: &Str, attributes: Option<&ObjectLit>) -> usize {
        let to_string = |it: &Str| it.value.to_string_lossy().into_owned();
        let attributes = attributes.into_iter().flat_map(|it| &it.props).filter_map(|property| {
            let pair = property.as_prop()?.as_key_value()?;
            let key = match &pair.key {
                PropName::Ident(it) => it.sym.to_string(),
                other => to_string(other.as_str()?),
            };
            Some((key, to_string(pair.value.as_lit()?.as_str()?)))
        });
        let entry = self
            .requests
            .entry(ModuleRequest { specifier: to_string(specifier), attributes: attributes.collect() });
        let index = entry.index();
        entry.or_insert(specifier.span);
        index
    }
}

fn get_export_name(name: &ModuleExportName) -> Atom {
    name.atom().into_owned()
}
