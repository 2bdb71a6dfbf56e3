//! The keys of a large shape or a dictionary, indexed by slot and by hash.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::Attributes;
use super::shape::Slot;
use crate::heap::mark_fields;
use crate::value::Key;

/// The hash table stores only slot indices, so that a large table fits in the CPU cache.
#[derive(Clone, Default)]
pub struct KeyTable {
    slots: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// `Key::NONE` where a key was removed.
    keys: Vec<Key>,
    attributes: Vec<Attributes>,
    /// The number of `keys` that are array indices.
    index_key_count: u32,
    /// Compaction does not move the keys in slots below this index.
    pub fixed_slot_count: u32,
}

impl KeyTable {
    /// Assigns `entries` consecutive slots from 0; `Key::NONE` leaves its slot vacant.
    pub fn from_entries(entries: &[(Key, Slot)]) -> Self {
        let mut table = Self {
            slots: HashTable::with_capacity(entries.len()),
            keys: Vec::with_capacity(entries.len()),
            attributes: Vec::with_capacity(entries.len()),
            ..Self::default()
        };
        entries.iter().for_each(|&(key, slot)| table.push(key, slot.attributes));
        table
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn slot_count(&self) -> usize {
        self.keys.len()
    }

    pub fn has_index_keys(&self) -> bool {
        self.index_key_count > 0
    }

    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<Slot> {
        let &index = self.slots.find(self.hasher.hash_one(key), |&index| self.keys[index as usize] == key)?;
        Some(Slot { index, attributes: self.attributes[index as usize] })
    }

    pub fn iter_entries_from(&self, first_slot: usize) -> impl Iterator<Item = (Key, Slot)> {
        let slots = self.keys.iter().zip(&self.attributes).enumerate().skip(first_slot);
        slots
            .map(|(index, (&key, &attributes))| (key, Slot { index: index as u32, attributes }))
            .filter(|entry| entry.0 != Key::NONE)
    }

    /// Assigns the next slot to `key`, which must not be in the table.
    pub fn push(&mut self, key: Key, attributes: Attributes) {
        if key != Key::NONE {
            self.slots.insert_unique(self.hasher.hash_one(key), self.keys.len() as u32, |&index| {
                self.hasher.hash_one(self.keys[index as usize])
            });
        }
        self.index_key_count += u32::from(key.as_index().is_some());
        self.keys.push(key);
        self.attributes.push(attributes);
    }

    pub fn set_attributes(&mut self, slot: Slot) {
        self.attributes[slot.index as usize] = slot.attributes;
    }

    pub fn remove(&mut self, slot: Slot) {
        let key = std::mem::replace(&mut self.keys[slot.index as usize], Key::NONE);
        self.index_key_count -= u32::from(key.as_index().is_some());
        self.slots
            .find_entry(self.hasher.hash_one(key), |&index| index == slot.index)
            .expect("the slot has a key")
            .remove();
    }
}

mark_fields!(KeyTable: keys; plain: slots, hasher, attributes, fixed_slot_count, index_key_count; external_bytes: |table| {
    table.slots.allocation_size() + table.keys.capacity() * (size_of::<Key>() + size_of::<Attributes>())
});
