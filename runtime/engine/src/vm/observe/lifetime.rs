//! The step at which each environment and object becomes garbage, by the Merlin method.
//!
//! A node's timestamp is updated whenever it is used or loses a reference. An unreachable node died at the
//! latest timestamp among itself and the unreachable nodes that reach it.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::parts::{Label, PartValue};
use super::recording::{Event, Id, TraceValue};
use super::{Observer, RecordedValue, Snapshot};
use crate::heap::{Mark, Marker};
use crate::value::Value;

impl Observer {
    /// Records that node `id` is used or loses a reference in the next step.
    pub(super) fn update_timestamp(&mut self, id: Id) {
        self.extend_lifetime(id, self.get_next_step());
    }

    pub(super) fn update_value_timestamp(&mut self, trace_value: &TraceValue) {
        trace_value.id().into_iter().for_each(|id| self.update_timestamp(id));
    }

    pub(super) fn extend_lifetime(&mut self, id: Id, step: u32) {
        let timestamp = &mut self.nodes[id as usize].timestamp;
        *timestamp = step.max(*timestamp);
    }

    /// Marks the values that the recorded contexts, tasks and dirty nodes reference. After termination the VM
    /// has unwound its stack, but the recording must keep the last state.
    pub fn mark_roots(&self, marker: &mut Marker) {
        let contexts = self.context_stack.iter().chain(self.suspended.values().filter(|_| self.is_halted));
        let roots = contexts
            .flat_map(|it| it.get_root_ids())
            .chain(self.queues.get_root_ids())
            .chain(self.dirty_ids.iter().copied());
        roots.for_each(|id| self.nodes[id as usize].value.mark(marker));
    }

    /// Clears the weak references to unmarked values. Must be called between marking and sweeping, while dead
    /// cells can still be read.
    pub fn clear_dead_references(&mut self, marker: &Marker) {
        let dead_ids: Vec<_> =
            self.live_ids.extract_if(.., |&mut id| !marker.is_live(self.nodes[id as usize].value)).collect();
        let mut visited = FxHashSet::default();
        let references: Vec<_> = dead_ids
            .iter()
            .map(|&id| self.get_referenced_nodes(id, |it| !marker.is_live(it) && visited.insert(it)))
            .collect();
        for (id, references) in dead_ids.into_iter().zip(references) {
            self.mark_node_dead(id, references);
        }
        let clear_if_dead = |recorded: &mut RecordedValue| {
            recorded.value =
                if marker.is_live(recorded.value) { recorded.value } else { RecordedValue::INVALID }
        };
        for &id in &self.live_ids {
            match &mut self.nodes[id as usize].snapshot {
                Snapshot::Env(env) => {
                    env.slots.iter_mut().chain(env.added.values_mut()).for_each(clear_if_dead)
                }
                Snapshot::Object(object) => {
                    for entry in &mut object.entries {
                        clear_if_dead(&mut entry.recorded);
                        if entry.label.key().is_some_and(|key| !marker.is_live(key)) {
                            entry.label = Label::Fixed("");
                        }
                    }
                }
                Snapshot::Dead(_) => {}
            }
        }
    }

    fn mark_node_dead(&mut self, id: Id, references: Box<[Id]>) {
        let node = &mut self.nodes[id as usize];
        self.ids.remove(&std::mem::replace(&mut node.value, Value::UNDEFINED));
        node.snapshot = Snapshot::Dead(references);
        self.suspended.remove(&id);
    }

    /// Returns the nodes that `id` references in its snapshot, or through unrecorded objects for which
    /// `should_traverse` returns true.
    fn get_referenced_nodes(&self, id: Id, mut should_traverse: impl FnMut(Value) -> bool) -> Box<[Id]> {
        let node = &self.nodes[id as usize];
        let mut references: Vec<_> = match &node.snapshot {
            Snapshot::Dead(references) => return references.clone(),
            Snapshot::Env(env) => {
                let values = env.get_live_bindings().map(|it| it.1).chain(&env.object);
                return values.filter_map(|it| it.trace_value.id()).chain(env.parent).collect();
            }
            Snapshot::Object(object) => {
                object.entries.iter().filter_map(|it| it.recorded.trace_value.id()).collect()
            }
        };
        let mut pending = Vec::from_iter(node.value.as_object());
        while let Some(object) = pending.pop() {
            for part in self.collect_parts(object, usize::MAX) {
                match part.value {
                    PartValue::Node(id) => references.push(id),
                    PartValue::Value(value) if let Some(&id) = self.ids.get(&value) => references.push(id),
                    PartValue::Value(value) => {
                        pending.extend(value.as_object().filter(|_| should_traverse(value)))
                    }
                    PartValue::Text(_) | PartValue::More(_) => {}
                }
            }
        }
        references.sort_unstable();
        references.dedup();
        references.into()
    }

    /// Sets each step's `unreachable` list. `is_reachable` is indexed by node id, and is true for the nodes
    /// that are alive at the end.
    pub(super) fn compute_death_steps(&mut self, is_reachable: &[bool]) {
        let mut dead_ids: Vec<_> =
            (1..self.nodes.len() as Id).filter(|&id| !is_reachable[id as usize]).collect();
        for &id in &dead_ids {
            if let Some(referrer) = self.nodes[id as usize].hidden_referrer {
                self.extend_lifetime(id, self.nodes[referrer as usize].timestamp);
            }
        }
        dead_ids.sort_by_key(|&id| Reverse(self.nodes[id as usize].timestamp));
        let (mut has_death_step, mut visited) = (is_reachable.to_vec(), FxHashSet::default());
        let mut deaths = Vec::with_capacity(dead_ids.len());
        for latest in dead_ids {
            let (step, mut pending) =
                (self.nodes[latest as usize].timestamp.min(self.recording.steps), vec![latest]);
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut has_death_step[id as usize], true) {
                    deaths.push((step, id));
                    pending.extend(self.get_referenced_nodes(id, |it| visited.insert(it)));
                }
            }
        }
        deaths.sort_unstable();
        let mut deaths = deaths.into_iter().peekable();
        for event in &mut self.recording.events {
            if let Event::Step(step) = event {
                step.unreachable =
                    std::iter::from_fn(|| deaths.next_if(|it| it.0 <= step.number)).map(|it| it.1).collect();
            }
        }
    }
}
