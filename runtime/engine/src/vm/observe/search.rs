//! Computes final reachability by a breadth-first search from the roots, including the parts that snapshots
//! omit.
//!
//! A variable of an exited environment is traversed only once a closure that uses it has been visited.
//! Captured variables that remain when the worklist is empty are unused, and seed the next round.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::Span;

use super::environments::EnvSnapshot;
use super::parts::{Label, PartValue, is_opaque};
use super::recording::{EnvKind, GLOBAL_LEXICAL, GLOBAL_OBJECT, Id, Scope};
use super::{Observer, Snapshot};
use crate::builtins::weak::collections::WeakMap;
use crate::object::{Closure, Instance, Object};
use crate::value::Value;
use crate::vm::Vm;

/// The number of edges kept at each end of an elided path.
pub const EDGES_PER_PATH_END: usize = 8;

const WEAK_VALUE: EdgeLabel = EdgeLabel::Part(Label::Fixed("[[WeakMap value]]"));

#[derive(Clone)]
pub enum EdgeLabel {
    Name(Atom),
    Part(Label),
}

/// The index in `visited` of the referrer, and the label of its reference.
pub type Edge = (usize, EdgeLabel);

pub struct ReachedValue {
    pub value: Value,
    /// The edge by which `value` was first reached, or `None` for a root.
    parent_edge: Option<Edge>,
    pub depth: usize,
    /// The index of the last closure on the path from the root.
    pub closure: Option<usize>,
    /// The index of the value at most `EDGES_PER_PATH_END` edges from the root that ends the path's prefix.
    pub head: usize,
}

pub struct Search<'a> {
    observer: &'a Observer,
    result: SearchResult,
    /// The worklist is `result.visited[processed_count..]`.
    processed_count: usize,
    /// The WeakMap values whose keys have not been visited yet, grouped by key.
    pending_weak_values: FxHashMap<Value, Vec<Value>>,
    has_opaque_object: bool,
    /// The exited environments visited in the current round.
    exited_envs: Vec<Id>,
    /// The environment id and variable index of each variable that a visited closure uses.
    used_variables: FxHashSet<(Id, usize)>,
    /// The environment id, source index and span of each closure that has been processed.
    visited_closures: FxHashSet<(Id, Option<u32>, Span)>,
    /// For each scope, the span of each capturing function and the index of the captured variable, sorted by
    /// span.
    uses_by_scope: FxHashMap<*const Scope, Rc<[(Span, usize)]>>,
}

#[derive(Default)]
pub struct SearchResult {
    pub visited: Vec<ReachedValue>,
    pub indices: FxHashMap<Value, usize>,
    /// The captured variables that are not used by any closure that can still run.
    pub unused_variables: FxHashSet<(Id, usize)>,
}

impl SearchResult {
    /// Returns the edges on the path to `visited[index]`, last edge first.
    pub fn get_edges_to_root(&self, index: usize) -> impl Iterator<Item = &Edge> {
        std::iter::successors(self.visited[index].parent_edge.as_ref(), |edge| {
            self.visited[edge.0].parent_edge.as_ref()
        })
    }
}

impl<'a> Search<'a> {
    pub fn run(observer: &'a Observer, vm: &Vm) -> SearchResult {
        let (result, pending_weak_values, exited_envs, used_variables, visited_closures, uses_by_scope) =
            Default::default();
        let mut search = Self {
            observer,
            result,
            processed_count: 0,
            pending_weak_values,
            has_opaque_object: false,
            exited_envs,
            used_variables,
            visited_closures,
            uses_by_scope,
        };
        let modules = observer
            .live_ids
            .iter()
            .copied()
            .filter(|&id| observer.as_env(id).is_some_and(|it| it.kind == EnvKind::Module));
        let referenced = observer
            .context_stack
            .iter()
            .flat_map(|it| it.get_root_ids())
            .chain(observer.queues.get_root_ids());
        [GLOBAL_OBJECT, GLOBAL_LEXICAL]
            .into_iter()
            .chain(modules)
            .chain(referenced)
            .for_each(|id| search.enqueue_node(id, None));
        search.drain_worklist();
        // Intrinsics are enqueued last, so that paths start at the program's own roots where possible.
        let mut intrinsics: Vec<_> =
            vm.realm().intrinsics.borrow().iter().map(|(&table, &object)| (table, object)).collect();
        intrinsics.sort_unstable_by_key(|it| it.0);
        intrinsics.into_iter().for_each(|it| search.enqueue_value(it.1.into(), None));
        search.visit_unused_variables();
        if search.has_opaque_object {
            // Any other object that survived collection may be referenced by an opaque object.
            for &id in observer.live_ids.iter().filter(|&&id| observer.as_env(id).is_none()) {
                search.enqueue_node(id, None);
                search.drain_worklist();
            }
            search.visit_unused_variables();
        }
        search.result
    }

    fn enqueue_value(&mut self, value: Value, parent_edge: Option<Edge>) {
        let SearchResult { visited, indices, .. } = &mut self.result;
        let index = visited.len();
        if *indices.entry(value).or_insert(index) != index {
            return;
        }
        let parent = parent_edge.as_ref().map(|it| &visited[it.0]);
        let depth = parent.map_or(0, |it| it.depth + 1);
        let closure = value.data::<Closure>().map(|_| index).or(parent.and_then(|it| it.closure));
        let head = parent.filter(|_| depth > EDGES_PER_PATH_END).map_or(index, |it| it.head);
        visited.push(ReachedValue { value, parent_edge, depth, closure, head });
    }

    fn enqueue_node(&mut self, id: Id, parent_edge: Option<Edge>) {
        let node = &self.observer.nodes[id as usize];
        if !matches!(node.snapshot, Snapshot::Dead(_)) {
            self.enqueue_value(node.value, parent_edge);
        }
    }

    /// Enqueues the value of the variable at index `variable` in environment `id`, if that environment has
    /// been visited.
    fn enqueue_variable(&mut self, id: Id, variable: usize) {
        let (env, node) = (self.observer.get_env(id), &self.observer.nodes[id as usize]);
        if let Some(&index) =
            self.result.indices.get(&node.value).filter(|_| env.slots[variable].value.is_object())
        {
            self.enqueue_value(
                env.slots[variable].value,
                Some((index, EdgeLabel::Name(env.get_variables()[variable].name.clone()))),
            );
        }
    }

    fn visit_unused_variables(&mut self) {
        self.drain_worklist();
        while !self.exited_envs.is_empty() {
            for id in std::mem::take(&mut self.exited_envs) {
                for (variable, declared) in self.observer.get_env(id).get_variables().iter().enumerate() {
                    if declared.users.is_some() && !self.used_variables.contains(&(id, variable)) {
                        self.result.unused_variables.insert((id, variable));
                        self.enqueue_variable(id, variable);
                    }
                }
            }
            self.drain_worklist();
        }
    }

    fn drain_worklist(&mut self) {
        while let Some(value) = self.result.visited.get(self.processed_count).map(|it| it.value) {
            let index = self.processed_count;
            self.processed_count += 1;
            for referenced in self.pending_weak_values.remove(&value).unwrap_or_default() {
                self.enqueue_value(referenced, Some((index, WEAK_VALUE)));
            }
            if let Some((id, env)) =
                self.observer.ids.get(&value).and_then(|&id| Some((id, self.observer.as_env(id)?)))
            {
                self.visit_env(index, id, env);
            }
            value.as_object().into_iter().for_each(|object| self.visit_object(index, object));
        }
    }

    fn visit_env(&mut self, index: usize, id: Id, env: &EnvSnapshot) {
        self.exited_envs.extend(env.has_exited.then_some(id));
        for variable in 0..env.slots.len() {
            if !env.has_exited || self.used_variables.contains(&(id, variable)) {
                self.enqueue_variable(id, variable);
            }
        }
        for (name, recorded) in env.added.iter().filter(|it| it.1.value.is_object()) {
            self.enqueue_value(recorded.value, Some((index, EdgeLabel::Name(name.clone()))));
        }
        let create_edge = |name| Some((index, EdgeLabel::Part(Label::Fixed(name))));
        env.object.iter().for_each(|it| self.enqueue_value(it.value, create_edge("[[Object]]")));
        env.parent.into_iter().for_each(|parent| self.enqueue_node(parent, create_edge("[[Parent]]")));
    }

    fn visit_object(&mut self, index: usize, object: Object) {
        self.has_opaque_object |= is_opaque(object, self.observer.hooks);
        for part in self.observer.collect_parts(object, usize::MAX) {
            match part.value {
                PartValue::Value(referenced) if referenced.is_object() => {
                    self.enqueue_value(referenced, Some((index, EdgeLabel::Part(part.label))))
                }
                PartValue::Node(id) => self.enqueue_node(id, Some((index, EdgeLabel::Part(part.label)))),
                _ => {}
            }
        }
        object.data().into_iter().for_each(|closure| self.mark_captured_variables_used(closure));
        let mut entries = object.data::<WeakMap>().map_or(Vec::new(), |it| it.entries());
        entries.retain(|it| it.1.is_object());
        entries.sort_by_key(|it| self.observer.ids.get(&it.0));
        for (key, referenced) in entries {
            match self.result.indices.get(&key) {
                Some(&key) => self.enqueue_value(referenced, Some((key, WEAK_VALUE))),
                None if key.is_object() => self.pending_weak_values.entry(key).or_default().push(referenced),
                None => self.enqueue_value(referenced, Some((index, WEAK_VALUE))),
            }
        }
    }

    /// Marks as used the variables captured by `closure` or a function nested in it. A closure from an `eval`
    /// may use any variable.
    fn mark_captured_variables_used(&mut self, closure: Instance<Closure>) {
        let (observer, closure_span) = (self.observer, closure.code.bytecode.span);
        let source = observer.source_numbers.get(&Arc::as_ptr(&closure.code.bytecode.source)).copied();
        for id in observer.find_recorded_env(closure).into_iter().flat_map(|it| observer.get_scope_chain(it))
        {
            let env = observer.get_env(id);
            let Some(scope) =
                env.scope.as_ref().filter(|_| self.visited_closures.insert((id, source, closure_span)))
            else {
                break;
            };
            let variable_uses = self
                .uses_by_scope
                .entry(Arc::as_ptr(scope))
                .or_insert_with(|| collect_variable_uses(scope))
                .clone();
            let enclosed_uses = match source == Some(env.source) {
                true => {
                    &variable_uses[variable_uses.partition_point(|it| it.0.lo < closure_span.lo)
                        ..variable_uses.partition_point(|it| it.0.lo < closure_span.hi)]
                }
                false => &variable_uses[..],
            };
            for &(_, variable) in
                enclosed_uses.iter().filter(|it| source != Some(env.source) || closure_span.contains(it.0))
            {
                if self.used_variables.insert((id, variable)) {
                    self.enqueue_variable(id, variable);
                }
            }
        }
    }
}

fn collect_variable_uses(scope: &Scope) -> Rc<[(Span, usize)]> {
    let mut variable_uses = Vec::new();
    for (index, users) in
        scope.variables.iter().enumerate().filter_map(|(index, it)| Some((index, it.users.as_ref()?)))
    {
        variable_uses.extend(users.lock().iter().map(|user| (user.span, index)));
    }
    variable_uses.sort_by_key(|it| it.0.lo);
    variable_uses.into()
}
