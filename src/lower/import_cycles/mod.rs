//! Finds where an import cycle may use a `let` or `const` in its temporal dead zone.
//!
//! ```text
//! a.mjs:  import "./b.mjs"; export const limit = 1;
//! b.mjs:  import { limit } from "./a.mjs"; console.log(limit + 1);
//! ```
//!
//! Run from `a.mjs` this throws a ReferenceError, but with `var limit` it prints `NaN`.
//!
//! Pitfall: any module of a cycle may be the entry point, so any other may be unevaluated when one
//!          runs. Its function declarations can be called nevertheless.
//! Spec:    #sec-innermoduleevaluation

mod summary;

use rustc_hash::FxHashSet;

use super::Refusal;
pub use summary::ModuleSummary;
use summary::{Export, Import, Use};

/// Returns the first possible early use in each of `modules`, with that module's index.
///
/// `resolve(index, specifier)` returns the index of the module that `modules[index]` imports as
/// `specifier`, or `None` if that is not in `modules`.
pub fn find_early_uses(
    modules: &[ModuleSummary],
    resolve: impl Fn(usize, &str) -> Option<usize>,
) -> Vec<(usize, Refusal)> {
    let dependencies: Vec<Vec<_>> = (modules.iter().enumerate())
        .map(|(index, module)| module.specifiers.iter().map(|it| resolve(index, it)).collect())
        .collect();
    let graph = Graph { modules, components: find_components(&dependencies), dependencies };
    (0..modules.len()).filter_map(|index| Some((index, graph.find_early_use(index)?))).collect()
}

struct Graph<'a> {
    modules: &'a [ModuleSummary],
    /// For each module and each of its specifiers, the imported module.
    dependencies: Vec<Vec<Option<usize>>>,
    /// For each module, an identifier of its strongly connected component.
    components: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target<'a> {
    /// A top-level binding, with the property that is read from it, if that is known.
    Binding(&'a str, Option<&'a str>),
    /// An export, or all exports.
    Export(Option<&'a str>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node<'a> {
    module: usize,
    target: Target<'a>,
    /// The path to this node includes an import. Other paths get their checks when the module is lowered.
    is_via_import: bool,
}

impl<'a> Graph<'a> {
    /// Searches everything that the evaluation of the module `root` may read or call.
    fn find_early_use(&self, root: usize) -> Option<Refusal> {
        let dependencies = self.dependencies[root].iter().flatten().copied();
        let (cyclic, evaluated): (FxHashSet<_>, FxHashSet<_>) =
            dependencies.partition(|&it| self.components[it] == self.components[root]);
        if cyclic.is_empty() {
            return None;
        }
        let mut visited = FxHashSet::default();
        for root_use in &self.modules[root].immediate_uses {
            let mut pending = vec![Node { module: root, target: get_target(root_use), is_via_import: false }];
            while let Some(node) = pending.pop() {
                if evaluated.contains(&node.module) || !visited.insert(node) {
                    continue;
                }
                if let Target::Binding(name, _) = node.target
                    && let Some(&end) = self.modules[node.module].lexical_ends.get(name)
                    && node.is_via_import
                    && (node.module != root || root_use.span.lo < end)
                {
                    let message = format!(
                        "because of an import cycle, this may use `{name}` before it is initialised, which as a \
                         `var` would not throw. Move the use into a function that runs later, or break the cycle"
                    );
                    return Some(Refusal { message, span: root_use.span });
                }
                self.push_successors(node, &mut pending);
            }
        }
        None
    }

    fn push_successors(&self, node: Node<'a>, pending: &mut Vec<Node<'a>>) {
        let module = &self.modules[node.module];
        let follow = |specifier_index: usize, name| {
            let module = self.dependencies[node.module][specifier_index]?;
            Some(Node { module, target: Target::Export(name), is_via_import: true })
        };
        let follow_export = |export: &'a Export| match export {
            Export::Local(name) => Some(Node { target: Target::Binding(name, None), ..node }),
            Export::Indirect(import) => follow(import.specifier_index, import.name.as_deref()),
        };
        match node.target {
            Target::Binding(name, property) => match module.imports.get(name) {
                Some(Import { specifier_index, name }) => {
                    pending.extend(follow(*specifier_index, name.as_deref().or(property)))
                }
                None => {
                    let uses = module.deferred_uses.get(name).into_iter().flatten();
                    pending.extend(uses.map(|it| Node { target: get_target(it), ..node }));
                }
            },
            Target::Export(Some(name)) if let Some(export) = module.exports.get(name) => {
                pending.extend(follow_export(export));
            }
            Target::Export(name) => {
                pending.extend(module.exports.values().filter(|_| name.is_none()).filter_map(follow_export));
                pending.extend(module.star_exports.iter().filter_map(|&index| follow(index, name)));
            }
        }
    }
}

fn get_target(binding_use: &Use) -> Target<'_> {
    Target::Binding(&binding_use.name, binding_use.property.as_deref())
}

/// Kosaraju's algorithm, without recursion. Returns a representative of each module's component.
fn find_components(dependencies: &[Vec<Option<usize>>]) -> Vec<usize> {
    let module_count = dependencies.len();
    let (mut postorder, mut is_visited) = (Vec::new(), vec![false; module_count]);
    let mut importers = vec![Vec::new(); module_count];
    let mut stack: Vec<_> = (0..module_count).map(|module| (module, false)).collect();
    while let Some((module, is_finished)) = stack.pop() {
        if is_finished {
            postorder.push(module);
        } else if !std::mem::replace(&mut is_visited[module], true) {
            stack.push((module, true));
            for &dependency in dependencies[module].iter().flatten() {
                importers[dependency].push(module);
                stack.push((dependency, false));
            }
        }
    }
    let mut components = vec![None; module_count];
    for &representative in postorder.iter().rev() {
        let mut pending = vec![representative];
        while let Some(module) = pending.pop() {
            if components[module].is_none() {
                components[module] = Some(representative);
                pending.extend(&importers[module]);
            }
        }
    }
    components.into_iter().flatten().collect()
}
