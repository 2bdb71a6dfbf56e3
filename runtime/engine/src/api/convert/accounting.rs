//! Accounts for the Rust values that conversions produce.
//!
//! A converted value is working memory until its conversion returns, or for an argument until the host
//! function returns. A future, host object or closure that the call creates takes over its bytes as live data.

use std::collections::HashMap;

use crate::api::{Error, Result};
use crate::heap::MemoryReservation;
use crate::vm::{SMALL_BYTES, Vm};

#[derive(Default)]
pub(in crate::api) struct ConversionAccounting {
    /// The bytes of the conversions in progress, and of the arguments of the active host functions.
    pub held_bytes: usize,
    /// Covers `held_bytes`.
    reservation: MemoryReservation,
    /// The bytes converted for the innermost host function that have no owner yet. `None` outside one.
    unowned_bytes: Option<usize>,
}

impl Vm {
    /// Charges `bytes` to the memory limit, before a conversion allocates them. Never collects.
    #[inline]
    pub(in crate::api) fn charge_conversion(&mut self, bytes: usize) -> Result<()> {
        let (has_limit, limit_bytes) = (self.heap.limit.is_set(), self.heap.limit.bytes);
        let accounting = &mut self.api_mut().conversions;
        accounting.held_bytes += bytes;
        if let Some(unowned_bytes) = &mut accounting.unowned_bytes {
            *unowned_bytes = unowned_bytes.saturating_add(bytes);
        }
        if accounting.held_bytes > SMALL_BYTES
            && has_limit
            && (accounting.held_bytes > limit_bytes
                || !accounting.reservation.try_reserve_bytes(accounting.held_bytes))
        {
            self.heap.signals.terminate_for_memory_limit();
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    /// Runs `body`, then releases the working memory that its conversions were charged.
    #[inline]
    pub(super) fn with_conversion_scope<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let held_bytes = self.api().conversions.held_bytes;
        let result = body(self);
        self.api_mut().conversions.held_bytes = held_bytes;
        self.api_mut().conversions.reservation.shrink_to(held_bytes);
        result
    }

    /// Runs `call`, which converts the arguments of a host function and calls it.
    #[inline]
    pub(in crate::api) fn account_for_host_call<T>(&mut self, call: impl FnOnce(&mut Self) -> T) -> T {
        let outer_bytes = self.api_mut().conversions.unowned_bytes.replace(0);
        let result = self.with_conversion_scope(call);
        let unowned_bytes = std::mem::replace(&mut self.api_mut().conversions.unowned_bytes, outer_bytes);
        // The function may have stored them in an existing object, which only a collection frees.
        self.heap.count_allocation(unowned_bytes.unwrap_or(0));
        result
    }

    /// Transfers the bytes converted for the running host function to `owner`, and returns their count.
    /// A type without a destructor owns no memory, and gets none.
    pub(in crate::api) fn take_converted_bytes<T>(&mut self, _owner: &T) -> usize {
        let unowned_bytes = self.api_mut().conversions.unowned_bytes.as_mut();
        unowned_bytes.filter(|_| std::mem::needs_drop::<T>()).map_or(0, std::mem::take)
    }
}

/// Where a Rust container stores its members.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    /// In the container's own bytes, as a struct or a tuple does.
    Inline,
    /// In an allocation of its own, as a `Vec` or a map does.
    Allocated,
}

/// Counts the slots that a map allocates as its entries arrive.
pub(super) struct MapCapacity {
    storage: Storage,
    entry_count: usize,
    slot_count: usize,
    min_slot_count: usize,
    /// The slots that the current entry adds.
    pub added_slot_count: usize,
}

impl MapCapacity {
    pub fn new<Container>(storage: Storage) -> Self {
        // serde doesn't name the container. A B-tree's first node has 11 slots, and a hash table's 4.
        let is_hash_table = size_of::<Container>() >= size_of::<HashMap<(), ()>>();
        let min_slot_count = if is_hash_table { 4 } else { 11 };
        Self { storage, entry_count: 0, slot_count: 0, min_slot_count, added_slot_count: 0 }
    }

    /// Either kind of map may be half empty.
    pub fn add_entry(&mut self) {
        if self.storage == Storage::Allocated {
            self.entry_count += 1;
            self.added_slot_count = self.min_slot_count.max(2 * self.entry_count) - self.slot_count;
            self.slot_count += self.added_slot_count;
        }
    }
}
