//! Weak references, weak collections and finalization. #sec-managing-memory

pub mod collections;
pub mod finalization;
pub mod reference;

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::value::SymbolKind;

/// Throws unless `value` can be held weakly. `format_message` receives its description. #sec-canbeheldweakly
#[inline]
fn require_weakly_holdable(
    vm: &mut Vm,
    value: Value,
    format_message: impl FnOnce(&str) -> String,
) -> Completion<Value> {
    if value.is_object() || value.as_symbol().is_some_and(|it| it.kind != SymbolKind::Registered) {
        return Ok(value);
    }
    Err(vm.throw_type_error_about(value, format_message))
}

/// `retain` for a weak table. Also shrinks `table`, so that later collections do not scan empty buckets.
pub fn retain_entries<K: Eq + Hash, V>(
    table: &mut FxHashMap<K, V>,
    should_retain: impl FnMut(&K, &mut V) -> bool,
) {
    // Uses the length before removal, so that a table that refills between collections need not grow again.
    let min_capacity = 2 * table.len();
    table.retain(should_retain);
    table.shrink_to(min_capacity);
}
