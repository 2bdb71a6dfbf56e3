//! The environments that one function creates, as a tree with a node for each `NewEnv` instruction.

use rustc_hash::FxHashMap;

use crate::Reg;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeId(u32);

impl NodeId {
    /// The closure's captured environment, whose register is `r0`.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Copy)]
struct Node {
    parent: NodeId,
    /// A skew-binary jump pointer to an ancestor, which makes searches logarithmic in the depth.
    skip: NodeId,
    /// Higher than the parent's, so `depth` cannot overflow.
    register: Reg,
    depth: u16,
    slot_count: u16,
}

const ROOT_NODE: Node =
    Node { parent: NodeId::ROOT, skip: NodeId::ROOT, register: Reg::CALLEE, depth: 0, slot_count: 0 };

#[derive(Default)]
pub struct EnvTree {
    /// Without the root, so that a function that creates no environment allocates nothing.
    nodes: Vec<Node>,
    node_by_op_index: FxHashMap<usize, NodeId>,
}

impl EnvTree {
    #[inline]
    fn get_node(&self, id: NodeId) -> &Node {
        id.0.checked_sub(1).map_or(&ROOT_NODE, |index| &self.nodes[index as usize])
    }

    /// The number of environments from `id` up to the root, which is not counted.
    pub fn get_depth(&self, id: NodeId) -> u16 {
        self.get_node(id).depth
    }

    pub fn get_slot_count(&self, id: NodeId) -> u16 {
        self.get_node(id).slot_count
    }

    /// The node of the `NewEnv` at `op_index`. Every visit passes the same `parent`, since the
    /// instruction's state only moves to ancestors.
    pub fn get_or_insert(
        &mut self,
        op_index: usize,
        parent: NodeId,
        register: Reg,
        slot_count: u16,
    ) -> NodeId {
        let Node { depth, skip: middle, .. } = *self.get_node(parent);
        let far = self.get_node(middle).skip;
        let has_equal_skips = depth - self.get_depth(middle) == self.get_depth(middle) - self.get_depth(far);
        let skip = if has_equal_skips { far } else { parent };
        *self.node_by_op_index.entry(op_index).or_insert_with(|| {
            self.nodes.push(Node { parent, skip, register, depth: depth + 1, slot_count });
            NodeId(self.nodes.len() as u32)
        })
    }

    /// The nearest of `id` and its ancestors that satisfies `predicate`, which must hold for the root
    /// and for every ancestor of a node that it holds for.
    #[inline]
    fn find_nearest(&self, mut id: NodeId, predicate: impl Fn(&Node) -> bool) -> NodeId {
        while let node = self.get_node(id)
            && !predicate(node)
        {
            id = if predicate(self.get_node(node.skip)) { node.parent } else { node.skip };
        }
        id
    }

    /// The node `distance` links above `id`. `distance` must be at most the depth of `id`.
    pub fn get_ancestor(&self, id: NodeId, distance: u16) -> NodeId {
        let depth = self.get_depth(id) - distance;
        self.find_nearest(id, |node| node.depth <= depth)
    }

    /// The nearest of `id` and its ancestors whose register is below `register_end`, which must not be 0.
    pub fn find_below(&self, id: NodeId, register_end: usize) -> NodeId {
        self.find_nearest(id, |node| usize::from(node.register.0) < register_end)
    }

    /// The one of `id` and its ancestors that is in `register`.
    pub fn find(&self, id: NodeId, register: Reg) -> Option<NodeId> {
        Some(self.find_below(id, usize::from(register.0) + 1))
            .filter(|&it| self.get_node(it).register == register)
    }

    /// What remains of state `id` after `count` registers from `first`, which is not `r0`, are written.
    pub fn overwrite_registers(&self, id: NodeId, first: Reg, count: usize) -> NodeId {
        let nearest = self.find_below(id, usize::from(first.0) + count);
        if self.get_node(nearest).register < first { id } else { self.find_below(nearest, first.0.into()) }
    }

    pub fn find_common_ancestor(&self, a: NodeId, b: NodeId) -> NodeId {
        let depth = self.get_depth(a).min(self.get_depth(b));
        let [mut a, mut b] = [a, b].map(|id| self.find_nearest(id, |node| node.depth <= depth));
        while a != b {
            let (left, right) = (self.get_node(a), self.get_node(b));
            (a, b) =
                if left.skip == right.skip { (left.parent, right.parent) } else { (left.skip, right.skip) };
        }
        a
    }
}
