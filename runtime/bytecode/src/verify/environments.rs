//! Checks that each environment operand holds an environment with enough slots, on every path.
//!
//! Environments nest like a stack, and each has a higher register than its parent. So the abstract state
//! before an instruction is one node of an [`EnvTree`]: that node and its ancestors are in their registers.
//! Where paths merge, the state is their common ancestor. The operands were bounds-checked before this pass.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::env_tree::{EnvTree, NodeId};
use super::{VerifyError, Violation, get_jump_target, get_length, require_invariant};
use crate::role::{Access, Operand};
use crate::{BytecodeData, Handler, Op, Reg};

/// For each depth at which a function or its nested functions access captured slots, the highest such slot.
/// Sorted by depth.
#[derive(Default)]
pub struct CapturedSlots(Vec<(u16, u16)>);

impl CapturedSlots {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn insert(&mut self, depth: u16, slot: u16) {
        match self.0.binary_search_by_key(&depth, |it| it.0) {
            Ok(index) => self.0[index].1 = self.0[index].1.max(slot),
            Err(index) => self.0.insert(index, (depth, slot)),
        }
    }
}

/// Returns what `code` requires of its closure's environment.
pub fn check_environments(code: &BytecodeData) -> Result<CapturedSlots, VerifyError> {
    let mut checker = Checker { code, tree: EnvTree::default(), captured_slots: CapturedSlots::default() };
    if code.ops.iter().any(|op| matches!(op, Op::NewEnv { .. })) {
        checker.run_data_flow()?;
    } else {
        for (op_index, &op) in code.ops.iter().enumerate() {
            checker.check_reads(op, NodeId::ROOT).map_err(|it| it.with_op_index(op_index))?;
        }
    }
    Ok(checker.captured_slots)
}

struct Checker<'a> {
    code: &'a BytecodeData,
    tree: EnvTree,
    captured_slots: CapturedSlots,
}

impl Checker<'_> {
    /// Visits each reachable instruction, and again whenever its state moves to an ancestor.
    fn run_data_flow(&mut self) -> Result<(), VerifyError> {
        let code = self.code;
        let handler_indices = find_handler_indices(code);
        let mut flow =
            DataFlow { states: vec![None; code.ops.len()], pending: BinaryHeap::new(), next: None };
        flow.merge_state(&self.tree, 0, NodeId::ROOT);
        while let Some((op_index, mut state)) = flow.pop() {
            let op = code.ops[op_index];
            self.check_reads(op, state).map_err(|it| it.with_op_index(op_index))?;
            let mut jump_target = None;
            op.for_each_operand(
                #[inline(always)]
                |_, operand| match operand {
                    Operand::Registers { first, access: Access::Window | Access::Resume, .. } => {
                        state = self.tree.find_below(state, first.0.into());
                    }
                    Operand::Registers { first, count, access: Access::Write | Access::ReadWrite } => {
                        state = self.tree.overwrite_registers(state, first, get_length(code, count));
                    }
                    Operand::Jump(offset) => jump_target = Some(get_jump_target(op_index, offset)),
                    _ => {}
                },
            );
            // An instruction may have written its registers when it throws.
            if let Some(&Some(handler_index)) = handler_indices.get(op_index) {
                let Handler { target, exception, .. } = code.handlers[handler_index as usize];
                flow.merge_state(
                    &self.tree,
                    target as usize,
                    self.tree.overwrite_registers(state, exception, 1),
                );
            }
            match op {
                Op::NewEnv { dst, parent, slot_count, .. } => {
                    require_invariant(dst > parent, Violation::EnvironmentOrder)
                        .map_err(|it| it.with_op_index(op_index))?;
                    let parent =
                        self.find_env_or_captured(state, parent).map_err(|it| it.with_op_index(op_index))?;
                    state = self.tree.get_or_insert(op_index, parent, dst, slot_count);
                }
                Op::Switch { case_count, .. } => {
                    (0..=case_count.into())
                        .for_each(|case: usize| flow.merge_state(&self.tree, op_index + 1 + case, state));
                }
                _ => {}
            }
            if let Some(target) = jump_target {
                flow.merge_state(&self.tree, target, state);
            }
            if op.falls_through() {
                flow.merge_state(&self.tree, op_index + 1, state);
            }
        }
        Ok(())
    }

    /// Checks the environments that `op` reads in `state`, and records the captured slots that it accesses.
    #[inline(always)]
    fn check_reads(&mut self, op: Op, state: NodeId) -> Result<(), Violation> {
        let mut result = Ok(());
        op.for_each_operand(
            #[inline(always)]
            |_, operand| match operand {
                Operand::Env { register, slot_count } => {
                    result =
                        result.and(self.check_slot_count(state, register, get_length(self.code, slot_count)));
                }
                Operand::EnvOrCaptured(register) => {
                    result = result.and(self.find_env_or_captured(state, register).map(drop))
                }
                Operand::CapturedSlot { depth, slot } => self.captured_slots.insert(depth, slot),
                _ => {}
            },
        );
        if let Op::NewClosure { function, env, .. } = op {
            self.check_closure(function.get() as usize, self.find_env_or_captured(state, env)?)?;
        }
        result
    }

    fn find_env_or_captured(&self, state: NodeId, register: Reg) -> Result<NodeId, Violation> {
        self.tree.find(state, register).ok_or(Violation::MissingEnvironment)
    }

    fn check_slot_count(&self, state: NodeId, register: Reg, slot_count: usize) -> Result<(), Violation> {
        require_invariant(register != Reg::CALLEE, Violation::MissingEnvironment)?;
        let env = self.find_env_or_captured(state, register)?;
        require_invariant(slot_count <= self.tree.get_slot_count(env).into(), Violation::SlotOutOfRange)
    }

    /// The slots of nested function `function_index` that lie beyond `env` and its ancestors become
    /// this function's.
    fn check_closure(&mut self, function_index: usize, env: NodeId) -> Result<(), Violation> {
        for &(depth, slot) in &self.code.functions[function_index].captured_slots.0 {
            match depth.checked_sub(self.tree.get_depth(env)) {
                Some(outer_depth) => self.captured_slots.insert(outer_depth, slot),
                None => {
                    let slot_count = self.tree.get_slot_count(self.tree.get_ancestor(env, depth));
                    require_invariant(slot < slot_count, Violation::CapturedSlotOutOfRange)?;
                }
            }
        }
        Ok(())
    }
}

/// The state before each instruction that has been reached, and the instructions to visit.
struct DataFlow {
    states: Vec<Option<NodeId>>,
    /// Lowest index first, so that a loop converges before the code after it is visited.
    pending: BinaryHeap<Reverse<usize>>,
    /// The latest pending instruction, which keeps straight-line code out of the heap.
    next: Option<usize>,
}

impl DataFlow {
    #[inline]
    fn merge_state(&mut self, tree: &EnvTree, op_index: usize, state: NodeId) {
        let merged = Some(self.states[op_index].map_or(state, |old| tree.find_common_ancestor(old, state)));
        if std::mem::replace(&mut self.states[op_index], merged) != merged
            && let Some(earlier) = self.next.replace(op_index)
        {
            self.pending.push(Reverse(earlier));
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<(usize, NodeId)> {
        let op_index = match (self.next.take(), self.pending.peek_mut()) {
            (Some(next), Some(mut lowest)) if lowest.0 < next => std::mem::replace(&mut lowest.0, next),
            (Some(next), _) => next,
            (None, lowest) => std::collections::binary_heap::PeekMut::pop(lowest?).0,
        };
        Some((op_index, self.states[op_index]?))
    }
}

/// For each instruction, the index of the first handler that covers it. Empty if `code` has no handlers.
fn find_handler_indices(code: &BytecodeData) -> Vec<Option<u32>> {
    let op_count = if code.handlers.is_empty() { 0 } else { code.ops.len() };
    let mut handler_indices = vec![None; op_count];
    // The instructions from `index` up to `assigned_ends[index]` have a handler, so an outer one skips them.
    let mut assigned_ends = vec![0; op_count];
    for (handler_index, handler) in (0..).zip(&code.handlers) {
        let mut index = handler.covers.start;
        while index < handler.covers.end {
            handler_indices[index as usize].get_or_insert(handler_index);
            let end = assigned_ends[index as usize];
            assigned_ends[index as usize] = handler.covers.end.max(end);
            index = end.max(index + 1);
        }
    }
    handler_indices
}
