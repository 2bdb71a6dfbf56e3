//! Binds each import to the cell of the export that it resolves to. #sec-moduledeclarationlinking
//!
//! A module's cells are allocated when it is loaded, so import cycles need no special handling.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::entries::{Export, Import};
use super::{Module, ModuleBinding, ModuleError};
use crate::heap::{Gc, GcOnceCell, GcRefCell, mark_fields, mark_variants};
use crate::object::PropertyCell;
use crate::vm::SourceError;
use crate::vm::Vm;

/// A module with more `export *` declarations than this indexes their names instead of searching each one.
const MAX_UNINDEXED_STAR_EXPORTS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resolution {
    Missing,
    Found(Gc<PropertyCell>),
    Ambiguous,
}

/// Keeps long chains of re-exports and wide `export *` lists from taking quadratic time.
#[derive(Default)]
pub(super) struct ExportCache {
    resolved: GcRefCell<FxHashMap<Atom, Resolution>>,
    star_export_index: GcOnceCell<StarExportIndex>,
}

mark_fields!(ExportCache: resolved, star_export_index);
mark_variants!(Resolution: Missing {}, Found { 0 }, Ambiguous {});

/// Each name reachable through `export *`, with the module that exports it, or `None` if several do.
type StarExportIndex = FxHashMap<Atom, Option<Gc<Module>>>;

impl Vm {
    /// Loads and links `root` and its transitive dependencies. On failure, no module is marked as linked.
    pub(super) fn link_module(&mut self, root: Gc<Module>) -> Result<(), ModuleError> {
        let unlinked = self.load_graph(root)?;
        unlinked.iter().try_for_each(|&module| self.bind_imports(module))?;
        self.for_each(&unlinked, |vm, &module| match &module.compiled.code {
            Some(code) => vm.run_code(code.initialize.clone(), module.into()).map(drop),
            None => Ok(()),
        })?;
        unlinked.iter().for_each(|module| module.evaluation.mark_linked());
        Ok(())
    }

    /// #sec-source-text-module-record-initialize-environment
    fn bind_imports(&mut self, module: Gc<Module>) -> Result<(), ModuleError> {
        self.poll()?;
        let entries = &module.compiled.entries;
        for export in entries.exports.values() {
            if let Export::Indirect(import) = export {
                self.resolve_import(module, import)?;
            }
        }
        for (local, import) in &entries.imports {
            let (name, cell) = (self.key(&**local), self.resolve_import(module, import)?);
            module.bindings.borrow_mut(module).insert(name, ModuleBinding { cell, is_import: true });
        }
        Ok(())
    }

    fn resolve_import(
        &mut self,
        module: Gc<Module>,
        import: &Import,
    ) -> Result<Gc<PropertyCell>, ModuleError> {
        let exporter = module.dependencies()[import.request];
        let Some(name) = &import.name else { return Ok(self.get_namespace_cell(exporter)) };
        let reason = match self.resolve_export(exporter, name) {
            Resolution::Found(cell) => return Ok(cell),
            Resolution::Missing => "does not provide an export named",
            Resolution::Ambiguous => "contains conflicting star exports for name",
        };
        let (request, _) = module
            .compiled
            .entries
            .requests
            .get_index(import.request)
            .expect("`import.request` is an index into the module's requests");
        Err(ModuleError::Syntax(SourceError {
            message: format!("The requested module '{}' {reason} '{name}'", request.specifier),
            source: (*module.compiled.source).clone(),
            span: import.span,
        }))
    }

    /// Follows every path of re-exports: the name is ambiguous if they end in different cells.
    /// #sec-resolveexport
    pub(super) fn resolve_export(&mut self, module: Gc<Module>, name: &Atom) -> Resolution {
        let (mut result, mut visited) = (Resolution::Missing, FxHashSet::default());
        let mut pending = vec![(module, name.clone())];
        while let Some(query) = pending.pop() {
            if visited.insert(query.clone()) {
                result = match (result, self.follow_export(query, &mut pending)) {
                    (Resolution::Missing, resolution) | (resolution, Resolution::Missing) => resolution,
                    (first, second) if first == second => first,
                    _ => Resolution::Ambiguous,
                };
            }
        }
        module.exports.resolved.borrow_mut(module).insert(name.clone(), result);
        result
    }

    /// Resolves `name` in the export entries of `module` alone, and pushes its re-exports onto `pending`.
    fn follow_export(
        &mut self,
        (module, name): (Gc<Module>, Atom),
        pending: &mut Vec<(Gc<Module>, Atom)>,
    ) -> Resolution {
        if let Some(&cached) = module.exports.resolved.borrow().get(&name) {
            return cached;
        }
        match module.compiled.entries.exports.get(&name) {
            Some(Export::Local(local)) => {
                let local = self.key(&**local);
                return Resolution::Found(module.bindings.borrow()[&local].cell);
            }
            Some(Export::Indirect(Import { request, name: None, .. })) => {
                return Resolution::Found(self.get_namespace_cell(module.dependencies()[*request]));
            }
            Some(Export::Indirect(Import { request, name: Some(name), .. })) => {
                pending.push((module.dependencies()[*request], name.clone()));
            }
            None if name == "default" => {}
            None => {
                match module.uses_star_export_index().then(|| module.get_star_export_index().get(&name)) {
                    Some(None) => {}
                    Some(Some(&Some(exporter))) => pending.push((exporter, name)),
                    _ => pending.extend(module.get_star_exported_modules().map(|it| (it, name.clone()))),
                }
            }
        }
        Resolution::Missing
    }
}

impl Gc<Module> {
    /// Includes ambiguous names. #sec-getexportednames
    pub(super) fn get_exported_names(&self) -> impl Iterator<Item = &Atom> {
        let own_exports = &self.compiled.entries.exports;
        own_exports
            .keys()
            .chain(self.get_star_export_index().keys().filter(|&name| !own_exports.contains_key(name)))
    }

    fn get_star_exported_modules(&self) -> impl Iterator<Item = Gc<Module>> {
        self.compiled.entries.star_exports.iter().map(|&request| self.dependencies()[request])
    }

    fn uses_star_export_index(&self) -> bool {
        self.exports.star_export_index.get().is_some()
            || self.compiled.entries.star_exports.len() > MAX_UNINDEXED_STAR_EXPORTS
    }

    fn get_star_export_index(&self) -> &StarExportIndex {
        self.exports.star_export_index.get_or_init(*self, || {
            let (mut names, mut visited) = (StarExportIndex::default(), FxHashSet::default());
            let mut pending: Vec<_> = self.get_star_exported_modules().collect();
            while let Some(module) = pending.pop() {
                if visited.insert(module) {
                    for name in module.compiled.entries.exports.keys().filter(|&name| name != "default") {
                        names
                            .entry(name.clone())
                            .and_modify(|exporter| *exporter = None)
                            .or_insert(Some(module));
                    }
                    pending.extend(module.get_star_exported_modules());
                }
            }
            names
        })
    }
}
