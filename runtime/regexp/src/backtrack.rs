//! The backtrack stack: choice points, and slot values to restore when backtracking.

use super::program::{Address, Slot};
use super::{Scratch, SearchError};

/// The maximum capacity that is retained between searches.
const RETAINED_ENTRIES: usize = 1 << 16;

/// An action, packed with its operand, and a value.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    packed_action: u32,
    pub value: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    /// Continue at the operand's address, with the value as the position.
    Resume,
    /// Write the value to the operand's slot.
    Restore,
    /// Resume the loop at the operand's address with its next position; the value is its previous position.
    Retry,
    /// Directly below the `Retry` of a greedy loop; the value is the loop's minimum end position.
    MinEnd,
}

impl Entry {
    #[inline(always)]
    pub fn action(self) -> Action {
        match self.packed_action & 3 {
            0 => Action::Resume,
            1 => Action::Restore,
            2 => Action::Retry,
            _ => Action::MinEnd,
        }
    }

    #[inline(always)]
    pub fn operand(self) -> usize {
        (self.packed_action >> 2) as usize
    }
}

pub(super) struct BacktrackStack {
    entries: Vec<Entry>,
    max_entries: usize,
    can_allocate: fn(usize) -> bool,
}

impl BacktrackStack {
    pub fn new(can_allocate: fn(usize) -> bool) -> Self {
        let max_entries = Scratch::DEFAULT_BACKTRACK_LIMIT / size_of::<Entry>();
        Self { entries: Vec::new(), max_entries, can_allocate }
    }

    pub fn set_limit(&mut self, bytes: usize) {
        // `EnterLook` stores the height in a 32-bit slot.
        self.max_entries = (bytes / size_of::<Entry>()).min(u32::MAX as usize);
        self.entries.shrink_to(self.max_entries);
    }

    #[inline(always)]
    pub fn reset(&mut self) {
        self.entries.clear();
        if self.entries.capacity() > RETAINED_ENTRIES {
            self.entries = Vec::new();
        }
    }

    #[inline(always)]
    pub fn height(&self) -> u32 {
        self.entries.len() as u32
    }

    #[inline(always)]
    pub fn push(&mut self, action: Action, operand: Address, value: u32) -> Result<(), SearchError> {
        let entry = Entry { packed_action: operand << 2 | action as u32, value };
        if self.entries.len() == self.entries.capacity() {
            return self.grow_and_push(entry);
        }
        self.entries.push(entry);
        Ok(())
    }

    #[cold]
    fn grow_and_push(&mut self, entry: Entry) -> Result<(), SearchError> {
        let height = self.entries.len();
        let additional = height.max(64).min(self.max_entries.saturating_sub(height));
        let is_allowed = (self.can_allocate)((height + additional) * size_of::<Entry>());
        if additional == 0 || !is_allowed || self.entries.try_reserve_exact(additional).is_err() {
            return Err(SearchError::BacktrackLimit);
        }
        self.entries.push(entry);
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Entry> {
        self.entries.pop()
    }

    /// Writes a slot so that backtracking undoes it.
    #[inline(always)]
    pub fn write_slot(&mut self, slots: &mut [u32], slot: Slot, value: u32) -> Result<(), SearchError> {
        let old_value = std::mem::replace(&mut slots[slot as usize], value);
        if old_value == value { Ok(()) } else { self.push(Action::Restore, slot, old_value) }
    }

    /// Removes the choice points above `height`. Writes to slots can still be undone.
    pub fn discard_choice_points(&mut self, height: u32) {
        self.entries.extract_if(height as usize.., |entry| entry.action() != Action::Restore).for_each(drop);
    }

    /// Removes the choice points above `height`, and undoes the writes to slots.
    pub fn unwind_to_height(&mut self, slots: &mut [u32], height: u32) {
        for entry in self.entries.drain(height as usize..).rev() {
            if entry.action() == Action::Restore {
                slots[entry.operand()] = entry.value;
            }
        }
    }
}
