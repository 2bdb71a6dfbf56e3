//! Records which cache entries depend on a dictionary, and clears them when it changes.

use super::megamorphic::{MegamorphicCache, ROW_COUNT};
use super::{Caches, Lookup};
use crate::heap::{Gc, Marker};
use crate::object::{Object, Shape};
use crate::value::Key;
use crate::vm::Code;

const MAX_RECORDED_ROWS: usize = 64;

/// The cache entries that depend on one key of any watched dictionary.
#[derive(Default)]
pub(super) struct Dependents {
    /// The owner and index of each inline cache.
    inline_caches: Vec<(Gc<Code>, u32)>,
    /// Rows of the megamorphic cache. Once there are `MAX_RECORDED_ROWS`, any row may be dependent.
    row_indices: Vec<u16>,
}

impl Dependents {
    pub fn add_inline_cache(&mut self, code: Gc<Code>, cache_index: u32) {
        self.inline_caches.push((code, cache_index));
    }

    pub fn add_row(&mut self, row_index: u16) {
        if self.row_indices.len() < MAX_RECORDED_ROWS {
            self.row_indices.push(row_index);
        }
    }

    /// Keeps only the inline caches of live code, and returns whether there are any.
    pub fn retain_live(&mut self, marker: &Marker) -> bool {
        self.row_indices.clear();
        self.inline_caches.retain(|(code, _)| marker.is_live(*code));
        !self.inline_caches.is_empty()
    }

    fn invalidate(self, key: Key, megamorphic_cache: &mut MegamorphicCache) {
        for (code, cache_index) in self.inline_caches {
            code.inline_caches()[cache_index as usize].clear(code);
        }
        let invalidate_row = |row_index| megamorphic_cache.invalidate_row(row_index, key);
        if self.row_indices.len() == MAX_RECORDED_ROWS {
            (0..ROW_COUNT).for_each(invalidate_row);
        } else {
            self.row_indices.into_iter().for_each(invalidate_row);
        }
    }
}

impl Caches {
    /// Must be called whenever `dictionary` adds, removes, redefines or moves `key`.
    #[inline]
    pub(in crate::object) fn invalidate_key(&mut self, dictionary: Gc<Shape>, key: Key) {
        if dictionary.is_watched.get()
            && let Some(dependents) = self.dependents.remove(&key)
        {
            dependents.invalidate(key, &mut self.megamorphic_cache);
        }
    }

    /// Must be called whenever the prototype of `dictionary` changes. Invalidates every key.
    pub(in crate::object) fn invalidate_prototype_chain(&mut self, dictionary: Gc<Shape>) {
        if dictionary.is_watched.replace(false) {
            for (key, dependents) in std::mem::take(&mut self.dependents) {
                dependents.invalidate(key, &mut self.megamorphic_cache);
            }
        }
    }

    /// Watches every shape from `receiver` to the holder of `lookup`, and returns the dependents of `key`.
    pub(super) fn watch_prototype_chain(
        &mut self,
        receiver: Object,
        key: Key,
        lookup: Lookup,
    ) -> &mut Dependents {
        let holder = lookup.get_holder(receiver);
        for object in std::iter::successors(Some(receiver), |&it| it.prototype().filter(|_| it != holder)) {
            object.shape().is_watched.set(true);
        }
        self.dependents.entry(key).or_default()
    }
}
