//! Temporal dead zone (TDZ) analysis: decides whether a closure can run while a binding that it uses is
//! uninitialised.
//!
//! A closure can run as soon as it is created. If it is stored directly in a variable, its *holder*, it
//! cannot run before the holder is read; and a read inside another closure counts only from when that closure
//! can run. One traversal of these edges computes the earliest read of every holder.
//!
//! A use that is dominated by a TDZ check of the same binding needs no check either.

use unsugar_syntax::scope::BindingId;

use super::analysis::ProgramPoint;

/// The TDZ check that a reference requires.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum TdzCheck {
    #[default]
    None,
    /// The binding may be in its TDZ.
    AtRunTime,
    /// The binding is in its TDZ whenever the reference is evaluated.
    Throws,
    /// A function's reference to its own name, which is neither checked nor renamed.
    OwnName,
}

/// The earliest point at which some code can run, relative to the function that declares a binding.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub created_at: ProgramPoint,
    pub holder: Option<BindingId>,
}

/// The bindings whose checks have passed on every path to the current point.
pub(super) struct PassedChecks {
    /// For each binding, the epoch in which it was last checked.
    epochs: Vec<u32>,
    /// The previous entry of `epochs` for each call of [`Self::add`].
    undo_log: Vec<(BindingId, u32)>,
    /// The nesting depth of hoisted functions, plus one. Such a function can run before the checks above it.
    epoch: u32,
}

impl PassedChecks {
    pub fn new(binding_count: usize) -> Self {
        Self { epochs: vec![0; binding_count], undo_log: Vec::new(), epoch: 1 }
    }

    pub fn contains(&self, id: BindingId) -> bool {
        self.epochs[id.index()] == self.epoch
    }

    pub fn add(&mut self, id: BindingId) {
        self.undo_log.push((id, std::mem::replace(&mut self.epochs[id.index()], self.epoch)));
    }

    pub fn count(&self) -> usize {
        self.undo_log.len()
    }

    pub fn truncate(&mut self, count: usize) {
        while self.undo_log.len() > count
            && let Some((id, epoch)) = self.undo_log.pop()
        {
            self.epochs[id.index()] = epoch;
        }
    }

    pub fn enter_hoisted_function(&mut self) {
        self.epoch += 1;
    }

    pub fn exit_hoisted_function(&mut self) {
        self.epoch -= 1;
    }
}

/// A graph from each holder to the bindings that its closures read. Nodes are indexed by [`BindingId`], and
/// the last node is the global object.
pub(super) struct ReadGraph {
    /// The earliest point at which each node is read.
    earliest_reads: Vec<ProgramPoint>,
    /// For each node, the index in `edges` of the head of its adjacency list.
    first_edges: Vec<u32>,
    /// Linked adjacency lists: the target node, and the index of the same holder's previous edge.
    edges: Vec<(u32, u32)>,
}

const NO_EDGE: u32 = u32::MAX;

impl ReadGraph {
    pub fn new(binding_count: usize) -> Self {
        let node_count = binding_count + 1;
        Self {
            earliest_reads: vec![ProgramPoint::NEVER; node_count],
            first_edges: vec![NO_EDGE; node_count],
            edges: Vec::new(),
        }
    }

    pub fn record_read(&mut self, binding: BindingId, origin: Origin) {
        self.record_node_read(binding.index(), origin);
    }

    pub fn record_global_object_read(&mut self, origin: Origin) {
        self.record_node_read(self.get_global_object_index(), origin);
    }

    pub fn add_global(&mut self, binding: BindingId) {
        self.add_edge(self.get_global_object_index(), binding.index());
    }

    fn get_global_object_index(&self) -> usize {
        self.earliest_reads.len() - 1
    }

    fn record_node_read(&mut self, node: usize, origin: Origin) {
        match origin.holder {
            Some(holder) => self.add_edge(holder.index(), node),
            None => self.earliest_reads[node] = self.earliest_reads[node].min(origin.created_at),
        }
    }

    fn add_edge(&mut self, from: usize, to: usize) {
        let previous = std::mem::replace(&mut self.first_edges[from], self.edges.len() as u32);
        self.edges.push((to as u32, previous));
    }

    /// Propagates the earliest reads along the edges. Consumes the edges, so every read must be recorded
    /// first.
    pub fn propagate_reads(&mut self) {
        let is_source = |&node: &usize| {
            self.earliest_reads[node] != ProgramPoint::NEVER && self.first_edges[node] != NO_EDGE
        };
        let mut sources: Vec<_> = (0..self.earliest_reads.len()).filter(is_source).collect();
        sources.sort_unstable_by_key(|&node| self.earliest_reads[node]);
        let mut pending = Vec::new();
        for source in sources {
            let point = self.earliest_reads[source];
            pending.push(source);
            while let Some(node) = pending.pop() {
                let mut edge = std::mem::replace(&mut self.first_edges[node], NO_EDGE);
                while let Some(&(next, previous)) = self.edges.get(edge as usize) {
                    let next = next as usize;
                    self.earliest_reads[next] = self.earliest_reads[next].min(point);
                    pending.push(next);
                    edge = previous;
                }
            }
        }
    }

    /// Whether code from `origin` can run before a binding that is initialised at `initialized_at`.
    pub fn runs_before(&self, origin: Origin, initialized_at: ProgramPoint) -> bool {
        let start = origin
            .holder
            .map_or(origin.created_at, |holder| self.earliest_reads[holder.index()].max(origin.created_at));
        start.order <= initialized_at.order && start.effect_count != initialized_at.effect_count
    }
}
