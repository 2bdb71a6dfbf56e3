//! Selects the repeated steps that the default text view omits.
//!
//! Steps are counted by source location and call path, so a function is displayed again for each location
//! that calls it. A recursive call reuses the call path of the outer call.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;
use unsugar_runtime::recording::{SourceLocation, Step, StepKind};

use crate::trace::catalog::Catalog;

/// A trace with at most this many steps is not folded.
pub const MAX_UNFOLDED_STEPS: u32 = 300;
const MAX_REPEATS: u32 = 6;
/// Higher than `MAX_REPEATS`, because output is more informative than the steps that produce it.
const MAX_OUTPUT_REPEATS: u32 = 100;
/// After this many visible steps, only output and new exceptions are displayed.
const MAX_VISIBLE_STEPS: u32 = 1_000;

/// Identifies a sequence of nested calls: 0 for the empty stack, otherwise 1 + an index into `call_paths`.
type CallPathId = usize;

#[derive(Default)]
pub struct Folding {
    /// The parent path, call location and callee location of each call path.
    call_paths: Vec<(CallPathId, Option<SourceLocation>, Option<SourceLocation>)>,
    call_path_cache: FxHashMap<(CallPathId, Option<SourceLocation>, Option<SourceLocation>), CallPathId>,
    counts: FxHashMap<(CallPathId, Option<SourceLocation>, Discriminant<StepKind>), u32>,
    stack: Vec<FoldingFrame>,
    /// Whether the most recently dequeued task is omitted, along with the context that it pushes.
    is_task_hidden: bool,
    visible_step_count: u32,
}

/// The folding state of an execution context on the stack.
#[derive(Clone, Copy)]
struct FoldingFrame {
    call_path: CallPathId,
    is_visible: bool,
    /// Set when a step is omitted. While it is set, only steps that occur for the first time are displayed.
    is_skipping: bool,
}

impl Folding {
    /// Must be called for every step in order. `call_location` is the location of the running context before
    /// `step`.
    pub fn should_show_step(
        &mut self,
        catalog: &Catalog,
        step: &Step,
        call_location: Option<SourceLocation>,
    ) -> bool {
        let callback_location = match &step.kind {
            StepKind::Queued(task) | StepKind::Started(task) => {
                task.function.as_ref().and_then(|it| catalog.get_object(it.id()?)?.location)
            }
            _ => None,
        };
        let FoldingFrame { call_path, is_visible, is_skipping } = self
            .stack
            .last()
            .copied()
            .unwrap_or(FoldingFrame { call_path: 0, is_visible: !self.is_task_hidden, is_skipping: false });
        let can_show = is_visible && self.visible_step_count < MAX_VISIBLE_STEPS;
        let limit = if is_skipping { 1 } else { MAX_REPEATS };
        let should_show = match step.kind {
            StepKind::Returned { .. } | StepKind::Unwound { .. } | StepKind::Suspended { .. } => {
                self.stack.pop().is_some_and(|it| it.is_visible)
            }
            StepKind::Pushed { .. } | StepKind::Resumed { .. } => {
                let call_path = self.extend_call_path(call_path, call_location, step.location);
                let is_visible =
                    self.increment_count(call_path, step.location, &step.kind) <= limit && can_show;
                self.stack.push(FoldingFrame { call_path, is_visible, is_skipping: false });
                is_visible
            }
            StepKind::Started(_) => {
                self.is_task_hidden = self.increment_count(0, callback_location, &step.kind) > MAX_REPEATS
                    || self.visible_step_count >= MAX_VISIBLE_STEPS;
                !self.is_task_hidden
            }
            StepKind::End => true,
            StepKind::Created { .. } => can_show,
            StepKind::Printed { .. } => {
                self.increment_count(0, step.location, &step.kind) <= MAX_OUTPUT_REPEATS
            }
            StepKind::Threw { .. } => self.increment_count(call_path, step.location, &step.kind) <= limit,
            _ => {
                let should_show =
                    self.increment_count(call_path, step.location.or(callback_location), &step.kind) <= limit
                        && can_show;
                self.stack.last_mut().into_iter().for_each(|frame| frame.is_skipping = !should_show);
                should_show
            }
        };
        self.visible_step_count += u32::from(should_show);
        should_show
    }

    fn increment_count(
        &mut self,
        call_path: CallPathId,
        location: Option<SourceLocation>,
        kind: &StepKind,
    ) -> u32 {
        let location = location.map(merge_secondary_sources);
        let count = self.counts.entry((call_path, location, discriminant(kind))).or_default();
        *count += 1;
        *count
    }

    fn extend_call_path(
        &mut self,
        call_path: CallPathId,
        call_location: Option<SourceLocation>,
        callee_location: Option<SourceLocation>,
    ) -> CallPathId {
        let (call_location, callee_location) =
            (call_location.map(merge_secondary_sources), callee_location.map(merge_secondary_sources));
        *self.call_path_cache.entry((call_path, call_location, callee_location)).or_insert_with(|| {
            let mut ancestors =
                std::iter::successors(Some(call_path), |&it| Some(self.call_paths[it.checked_sub(1)?].0));
            let recursive_path = ancestors.find(|&it| it > 0 && self.call_paths[it - 1].2 == callee_location);
            recursive_path.unwrap_or_else(|| {
                self.call_paths.push((call_path, call_location, callee_location));
                self.call_paths.len()
            })
        })
    }
}

/// Maps every source but the main one to index 1, so that repeated `eval`s of the same source text share
/// counts.
fn merge_secondary_sources(location: SourceLocation) -> SourceLocation {
    SourceLocation { source: location.source.min(1), ..location }
}
