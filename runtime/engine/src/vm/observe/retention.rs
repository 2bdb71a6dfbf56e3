//! Computes the retaining path and variable statuses of each environment that is alive at the end.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::parts::Label;
use super::recording::{Id, RetainedEnv, RetainedVariable, RetentionStatus};
use super::search::{EDGES_PER_PATH_END, Edge, EdgeLabel, Search, SearchResult};
use super::{Observer, Snapshot};
use crate::vm::Vm;

impl Observer {
    /// Sets `recording.retained`, and returns whether each node is reachable, indexed by node id.
    pub(super) fn find_retained_envs(&mut self, vm: &mut Vm) -> Vec<bool> {
        let search = Search::run(self, vm);
        let suspended = search.visited.iter().filter_map(|it| self.get_suspended_context(it.value));
        let suspended: FxHashSet<_> = suspended
            .flat_map(|context| self.get_scope_chain(context.scope).take_while(|&id| id != context.base))
            .collect();
        for id in self.live_ids.clone() {
            let (Some(env), Some(&index)) =
                (self.as_env(id), search.indices.get(&self.nodes[id as usize].value))
            else {
                continue;
            };
            let is_suspended = suspended.contains(&id);
            if env.has_exited || is_suspended {
                let (path, closure) = self.build_retaining_path(&search, index);
                let variables = self.collect_retained_variables(vm, id, &search);
                self.recording.retained.push(RetainedEnv { env: id, is_suspended, path, closure, variables });
            }
        }
        self.record_pending_objects(vm);
        let is_builtin = |snapshot: &Snapshot| matches!(snapshot, Snapshot::Object(it) if it.is_builtin);
        self.nodes
            .iter()
            .map(|it| search.indices.contains_key(&it.value) || is_builtin(&it.snapshot))
            .collect()
    }

    /// Returns the path from a root to `search.visited[index]` and the last closure on it. Adds a node for
    /// each object on the path that has none.
    fn build_retaining_path(
        &mut self,
        search: &SearchResult,
        index: usize,
    ) -> (Vec<(Id, Rc<str>)>, Option<Id>) {
        let get_node_id = |this: &mut Self, index: usize| {
            let value = search.visited[index].value;
            if let Some(object) = value.as_object() { this.intern_object(object) } else { this.ids[&value] }
        };
        let end = &search.visited[index];
        let elided_edge = (end.head, EdgeLabel::Part(Label::Fixed("…")));
        let edges: Vec<_> = match end.depth > 2 * EDGES_PER_PATH_END + 1 {
            true => search
                .get_edges_to_root(index)
                .take(EDGES_PER_PATH_END)
                .chain([&elided_edge])
                .chain(search.get_edges_to_root(end.head))
                .collect(),
            false => search.get_edges_to_root(index).collect(),
        };
        let resolve_edge = |(from, edge_label): &Edge| match edge_label {
            EdgeLabel::Name(name) => (get_node_id(self, *from), Rc::from(&**name)),
            EdgeLabel::Part(label) => (get_node_id(self, *from), self.format_label(*label)),
        };
        (edges.into_iter().rev().map(resolve_edge).collect(), end.closure.map(|it| get_node_id(self, it)))
    }

    fn collect_retained_variables(
        &mut self,
        vm: &mut Vm,
        id: Id,
        search: &SearchResult,
    ) -> Vec<RetainedVariable> {
        let (env, mut variables) = (self.get_env(id), Vec::new());
        for (index, variable) in env.get_variables().iter().enumerate().filter(|it| it.1.is_referenced()) {
            let status = match variable.users {
                None if env.has_exited => RetentionStatus::Freed,
                _ if search.unused_variables.contains(&(id, index)) => RetentionStatus::Sibling,
                _ => RetentionStatus::Used,
            };
            let users = variable
                .users
                .as_ref()
                .filter(|_| status == RetentionStatus::Sibling)
                .map(|it| it.lock().clone());
            variables.push((
                variable.name.clone(),
                env.slots[index].trace_value.clone(),
                status,
                users.unwrap_or_default(),
            ));
        }
        // Any closure may look up a variable that `eval` has added.
        variables.extend(env.added.iter().map(|(name, recorded)| {
            (name.clone(), recorded.trace_value.clone(), RetentionStatus::Used, Vec::new())
        }));
        let describe_variable = |(name, trace_value, status, users)| RetainedVariable {
            name,
            value: self.describe_trace_value(vm, &trace_value),
            status,
            users,
        };
        variables.into_iter().map(describe_variable).collect()
    }
}
