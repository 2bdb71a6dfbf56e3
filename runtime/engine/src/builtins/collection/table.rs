//! The insertion-ordered hash table behind `Map` and `Set`.
//!
//! Entries are stored in a vector with a hash index. Deletion leaves a tombstone, and the vector is compacted
//! once tombstones are the majority. Iterators are not registered: entries have increasing serial numbers,
//! from which a [`Cursor`] recovers its position after compaction.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::builtins::prelude::*;

/// Four times V8's limit.
const MAX_ENTRIES: usize = 1 << 26;
/// A table with at most this many entries, including tombstones, has no hash index and is searched linearly.
const MAX_UNINDEXED_ENTRIES: usize = 8;

/// A value normalized so that equal keys, except BigInts, have equal bits.
///
/// It stays valid while the original value is rooted. #sec-canonicalizekeyedcollectionkey
#[derive(Clone, Copy)]
pub struct CanonicalKey(Value);

impl CanonicalKey {
    #[inline(always)]
    pub fn new(vm: &mut Vm, value: Value) -> Completion<Self> {
        Ok(Self(if value.has_identity() || value.as_int().is_some() {
            value
        } else if let Some(string) = value.as_string() {
            let string = vm.flatten(string)?;
            vm.intern(string).into()
        } else {
            // The addition turns -0 into 0.
            value.as_number().map_or(value, |number| Value::from(number + 0.0))
        }))
    }

    pub fn value(self) -> Value {
        self.0
    }

    #[inline(always)]
    fn hash(self, hasher: &DefaultHashBuilder) -> u64 {
        self.0.as_bigint().map_or_else(|| hasher.hash_one(self.0.bits()), |it| hasher.hash_one(&**it))
    }

    #[inline(always)]
    fn equals(self, other: Self) -> bool {
        self.0 == other.0
            || self.0.as_bigint().is_some_and(|a| other.0.as_bigint().is_some_and(|b| **a == **b))
    }
}

/// The position of an iteration over an [`OrderedTable`].
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// The serial number of the last visited entry, or 0.
    serial: u64,
    /// That entry's position when it was visited, plus 1.
    position: usize,
}

#[derive(Default)]
pub struct OrderedTable(GcRefCell<TableStorage>);

#[derive(Default)]
struct TableStorage {
    entries: Vec<Entry>,
    index: HashTable<u32>,
    hasher: DefaultHashBuilder,
    len: usize,
    last_serial: u64,
}

/// In a tombstone, `key` is a hole and `value` is a later position; all entries in between are tombstones.
#[derive(Clone, Copy)]
struct Entry {
    key: CanonicalKey,
    value: Value,
    serial: u64,
}

impl Entry {
    #[inline(always)]
    fn is_tombstone(&self) -> bool {
        self.key.0.is_hole()
    }
}

/// The keys and values that these methods return are not rooted.
impl OrderedTable {
    pub fn len(&self) -> usize {
        self.0.borrow().len
    }

    #[inline]
    pub fn get(&self, key: CanonicalKey) -> Option<Value> {
        let storage = self.0.borrow();
        storage.find_position(key).map(|position| storage.entries[position].value)
    }

    #[inline]
    pub fn has(&self, key: CanonicalKey) -> bool {
        self.get(key).is_some()
    }

    /// Inserts or updates the entry for `key`. An update preserves the insertion order.
    #[inline]
    pub fn set(&self, vm: &mut Vm, owner: impl Owner, key: CanonicalKey, value: Value) -> Completion<()> {
        let mut storage = self.0.borrow_mut(owner);
        if let Some(position) = storage.find_position(key) {
            storage.entries[position].value = value;
        } else if storage.len < MAX_ENTRIES {
            let old_bytes = storage.estimate_bytes();
            if storage.entries.len() == storage.entries.capacity() {
                // Growing copies the entries.
                vm.reserve_memory(old_bytes)?;
            }
            storage.append_entry(key, value)?;
            vm.count_allocation(storage.estimate_bytes().saturating_sub(old_bytes));
        } else {
            return Err(vm.throw_range_error("Map or Set maximum size exceeded"));
        }
        Ok(())
    }

    pub fn delete(&self, key: CanonicalKey) -> bool {
        self.0.borrow_for_removal().remove_entry(key).is_some()
    }

    pub fn clear(&self) {
        let mut storage = self.0.borrow_for_removal();
        *storage = TableStorage { last_serial: storage.last_serial, ..TableStorage::default() };
    }

    /// Returns the next live entry and advances `cursor`, which stays valid across mutations of the table.
    #[inline]
    pub fn next_entry(&self, cursor: &mut Cursor) -> Option<(CanonicalKey, Value)> {
        let mut storage = self.0.borrow_for_removal();
        let start = storage.resolve_cursor(*cursor);
        let position = storage.skip_tombstones(start);
        let entry = storage.entries.get(position)?;
        *cursor = Cursor { serial: entry.serial, position: position + 1 };
        Some((entry.key, entry.value))
    }

    /// Iterates over the entries after `cursor`. The table may be mutated during iteration.
    pub fn iter_from(&self, mut cursor: Cursor) -> impl Iterator<Item = (CanonicalKey, Value)> {
        std::iter::from_fn(move || self.next_entry(&mut cursor))
    }

    pub fn copy(&self, vm: &mut Vm) -> Completion<Self> {
        let original = self.0.borrow();
        let entries = interruptible::to_vec(&original.entries)?;
        let copy = TableStorage {
            entries,
            index: original.index.clone(),
            hasher: original.hasher.clone(),
            ..*original
        };
        vm.count_allocation(copy.estimate_bytes());
        Ok(Self(GcRefCell::new(copy)))
    }
}

impl TableStorage {
    #[inline(always)]
    fn is_indexed(&self) -> bool {
        self.entries.len() > MAX_UNINDEXED_ENTRIES
    }

    /// The approximate number of bytes allocated outside the GC heap.
    #[inline]
    fn estimate_bytes(&self) -> usize {
        self.entries.capacity() * (size_of::<Entry>() + 2 * size_of::<u32>())
    }

    #[inline(always)]
    fn find_position(&self, key: CanonicalKey) -> Option<usize> {
        if !self.is_indexed() {
            return self.entries.iter().position(|entry| key.equals(entry.key));
        }
        let position = self
            .index
            .find(key.hash(&self.hasher), |&position| key.equals(self.entries[position as usize].key))?;
        Some(*position as usize)
    }

    /// Changes nothing if interrupted.
    fn append_entry(&mut self, key: CanonicalKey, value: Value) -> Result<(), Interrupted> {
        let position = self.entries.len();
        if position >= MAX_UNINDEXED_ENTRIES {
            if self.index.len() == self.index.capacity() {
                self.index = self.build_index(self.entries.iter())?;
            }
            self.index.insert_unique(key.hash(&self.hasher), position as u32, |_| {
                unreachable!("the index has spare capacity")
            });
        }
        self.len += 1;
        self.last_serial += 1;
        self.entries.push(Entry { key, value, serial: self.last_serial });
        Ok(())
    }

    fn remove_entry(&mut self, key: CanonicalKey) -> Option<()> {
        let position = if self.is_indexed() {
            let found = self.index.find_entry(key.hash(&self.hasher), |&position| {
                key.equals(self.entries[position as usize].key)
            });
            found.ok()?.remove().0 as usize
        } else {
            self.entries.iter().position(|entry| key.equals(entry.key))?
        };
        let tombstone = &mut self.entries[position];
        tombstone.key = CanonicalKey(Value::HOLE);
        tombstone.value = (position + 1).into();
        self.len -= 1;
        if self.entries.len() > 2 * self.len + 2 {
            // If interrupted, the next removal tries again.
            _ = self.compact_entries();
        }
        Some(())
    }

    /// Changes nothing if interrupted.
    #[cold]
    fn compact_entries(&mut self) -> Result<(), Interrupted> {
        self.index = match self.len {
            ..=MAX_UNINDEXED_ENTRIES => HashTable::new(),
            _ => self.build_index(self.entries.iter().filter(|entry| !entry.is_tombstone()))?,
        };
        self.entries.retain(|entry| !entry.is_tombstone());
        self.entries.shrink_to(4 * self.len + MAX_UNINDEXED_ENTRIES);
        Ok(())
    }

    /// Builds an index with spare capacity. A sequential scan has better locality than rehashing.
    #[cold]
    fn build_index<'a>(
        &self,
        entries: impl Iterator<Item = &'a Entry>,
    ) -> Result<HashTable<u32>, Interrupted> {
        let mut index = HashTable::with_capacity(self.len + self.len / 2 + 1);
        for (position, entry) in (0..).zip(entries).filter(|(_, entry)| !entry.is_tombstone()) {
            interruptible::poll_at(index.len())?;
            index.insert_unique(entry.key.hash(&self.hasher), position, |_| {
                unreachable!("the index has spare capacity")
            });
        }
        Ok(index)
    }

    #[inline(always)]
    fn resolve_cursor(&self, cursor: Cursor) -> usize {
        let last = cursor.position.checked_sub(1);
        if last.is_none_or(|last| self.entries.get(last).is_some_and(|it| it.serial == cursor.serial)) {
            return cursor.position;
        }
        self.entries.partition_point(|entry| entry.serial <= cursor.serial)
    }

    /// Returns the position of the first live entry from `start` on. Caches it in the tombstone at `start`,
    /// so that repeatedly reading and deleting the oldest key does not take quadratic time.
    #[inline(always)]
    fn skip_tombstones(&mut self, start: usize) -> usize {
        let mut position = start;
        while let Some(tombstone) = self.entries.get(position).filter(|entry| entry.is_tombstone()) {
            position = tombstone.value.as_int().expect("a tombstone stores a position") as usize;
            self.entries[start].value = position.into();
        }
        position
    }
}

mark_fields!(OrderedTable: 0);
mark_fields!(TableStorage: entries; plain: index, hasher, len, last_serial; external_bytes: Self::estimate_bytes);
mark_fields!(Entry: key, value; plain: serial);
mark_fields!(CanonicalKey: 0);
