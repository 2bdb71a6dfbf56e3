//! Detects whether a block's binding would, as a `var`, shadow an outer variable that its function uses.

use unsugar_syntax::scope::{ScopeId, Scopes};

/// For each name, the outermost scope that its references have resolved to since any program point.
pub(super) struct NameReferences {
    /// For each name, a monotonic stack of (order, resolved scope), where `None` is an unresolved reference.
    /// A reference pops the entries whose scope is not further out than its own.
    by_name: Vec<Vec<(u32, Option<ScopeId>)>>,
    /// For each name, whether a block declares it. Other names are never queried.
    is_tracked: Vec<bool>,
}

impl NameReferences {
    pub fn new(scopes: &Scopes) -> Self {
        let mut is_tracked = vec![false; scopes.names().len()];
        for binding in
            scopes.binding_ids().map(|id| &scopes[id]).filter(|it| !scopes[it.scope].is_var_scope())
        {
            scopes.find_name_index(&binding.name).inspect(|&name| is_tracked[name] = true);
        }
        Self { by_name: vec![Vec::new(); is_tracked.len()], is_tracked }
    }

    pub fn record_reference(&mut self, name: usize, order: u32, resolved_scope: Option<ScopeId>) {
        if !self.is_tracked[name] {
            return;
        }
        let references = &mut self.by_name[name];
        while references.pop_if(|it| it.1 >= resolved_scope).is_some() {}
        references.push((order, resolved_scope));
    }

    /// Whether a reference to `name` after the order `start` resolved to `scope` or an enclosing scope.
    pub fn has_reference_reaching(&self, name: usize, start: u32, scope: ScopeId) -> bool {
        let references = &self.by_name[name];
        references.get(references.partition_point(|it| it.0 < start)).is_some_and(|it| it.1 <= Some(scope))
    }
}
