//! Formats values as short previews, at an amortized cost that is independent of their size.

use super::Observer;
use super::parts::PartValue;
use super::recording::{TraceValue, UNINITIALIZED};
use crate::heap::Kind;
use crate::object::{Accessor, Object};
use crate::value::Value;
use crate::vm::{PreviewLimits, Vm};

const MAX_ITEMS: usize = 10;
const MAX_STRING_LENGTH: usize = 100;
/// If two nesting levels contain more values than this, only the first level is expanded.
const MAX_VALUES: usize = 40;
/// Flattening a rope and enumerating an object's keys take linear time. These constants bound that work: the
/// initial budget, and the amount added per preview.
const INITIAL_BUDGET: usize = 4 << 20;
const BUDGET_PER_PREVIEW: usize = 16;
const CODE_UNITS_PER_WORK_UNIT: usize = 32;

pub struct PreviewBudget {
    remaining: usize,
}

impl Default for PreviewBudget {
    fn default() -> Self {
        Self { remaining: INITIAL_BUDGET }
    }
}

#[derive(Default)]
struct Cost {
    value_count: usize,
    work: usize,
}

impl Observer {
    /// Formats `value` as the console prints an array element, but truncated and on one line.
    pub(super) fn describe_value(&mut self, vm: &mut Vm, value: Value) -> String {
        let text = match value.as_object() {
            _ if let Some(int) = value.as_int() => return itoa::Buffer::new().format(int).into(),
            _ if value.is_hole() => return UNINITIALIZED.into(),
            _ if value.as_gc::<Accessor>().is_some() => return "[Getter/Setter]".into(),
            Some(object) if object == vm.realm().global => return "globalThis".into(),
            Some(object) if !object.is_callable() && self.builtins.contains(vm, object) => {
                self.get_object_label(vm, object).to_string()
            }
            Some(object) if object.is_callable() && self.builtins.contains(vm, object) => {
                format_preview(vm, value, -1)
            }
            _ => self.preview_within_budget(vm, value),
        };
        self.estimated_bytes += text.len();
        text
    }

    pub(super) fn describe_trace_value(&mut self, vm: &mut Vm, trace_value: &TraceValue) -> String {
        match trace_value {
            TraceValue::Id(id) => self.describe_value(vm, self.nodes[*id as usize].value),
            TraceValue::Text(text) => text.to_string(),
        }
    }

    fn preview_within_budget(&mut self, vm: &mut Vm, value: Value) -> String {
        let (mut depth, mut cost) = (1, Cost::default());
        if !self.estimate_cost(value, 2, MAX_VALUES, &mut cost) {
            (depth, cost) = (0, Cost::default());
            self.estimate_cost(value, 1, usize::MAX, &mut cost);
        }
        self.preview_budget.remaining += BUDGET_PER_PREVIEW;
        let remaining_budget =
            self.preview_budget.remaining.checked_sub(cost.work.saturating_sub(MAX_VALUES));
        self.preview_budget.remaining = remaining_budget.unwrap_or(self.preview_budget.remaining);
        match (remaining_budget, value.as_string(), value.as_object()) {
            (None, Some(string), _) => format!("<string of {} characters>", string.len()),
            (None, _, Some(object)) => format!("[{}]", self.get_object_label(vm, object)),
            (None, ..) => "<very large BigInt>".into(),
            // An error's message can have line breaks.
            _ => format_preview(vm, value, depth).replace('\n', "\\n"),
        }
    }

    /// Adds the cost of expanding `levels` levels of `value` to `cost`, and returns whether at most `limit`
    /// values would be displayed.
    fn estimate_cost(&self, value: Value, levels: u32, limit: usize, cost: &mut Cost) -> bool {
        cost.value_count += 1;
        cost.work += value
            .as_string()
            .filter(|it| it.as_flat().is_none())
            .map_or(0, |it| it.len() / CODE_UNITS_PER_WORK_UNIT);
        cost.work +=
            value.as_bigint().map_or(0, |it| (it.bits() as usize / 64).pow(2) / CODE_UNITS_PER_WORK_UNIT);
        let Some(object) = value.as_object() else { return cost.value_count <= limit };
        cost.work += object.shape().slot_count() + estimate_element_cost(object);
        let Some(remaining_levels) = levels.checked_sub(1) else { return cost.value_count <= limit };
        self.collect_parts(object, MAX_ITEMS).into_iter().all(|part| match part.value {
            PartValue::Value(value) if part.is_enumerable && part.label != super::parts::PROTOTYPE => {
                self.estimate_cost(value, remaining_levels, limit, cost)
            }
            _ => true,
        })
    }
}

/// Estimates the work of scanning the elements of `object`. It is 0 for an array with a dense prefix, since
/// only that prefix is visited.
fn estimate_element_cost(object: Object) -> usize {
    let elements = object.element_values();
    let has_dense_prefix =
        object.kind() == Kind::Array && !elements.iter().take(MAX_ITEMS + 1).any(|it| it.is_hole());
    if has_dense_prefix { 0 } else { elements.len() / 4 }
}

fn format_preview(vm: &mut Vm, value: Value, depth: i32) -> String {
    let limits = PreviewLimits { depth, max_entries: MAX_ITEMS, max_string_length: MAX_STRING_LENGTH };
    (vm.hooks().preview)(vm, value, limits)
}
