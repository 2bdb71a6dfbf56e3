//! The megamorphic cache: a direct-mapped table from shape and key to [`Lookup`], shared by all code.
//!
//! It is not marked. Every collection clears it.

use super::{Caches, Lookup};
use crate::heap::Gc;
use crate::object::{Object, Shape};
use crate::value::{Key, Value};

pub(super) const ROW_COUNT: u16 = 2048;

#[derive(Clone, Copy)]
struct Row {
    key: Key,
    /// `None` in an empty row.
    shape: Option<Gc<Shape>>,
    lookup: Lookup,
}

pub(super) struct MegamorphicCache(Box<[Row; ROW_COUNT as usize]>);

impl MegamorphicCache {
    pub fn new() -> Self {
        // SAFETY: zero bits are a row without a shape or a holder, whose key is only ever compared.
        Self(unsafe { Box::new_zeroed().assume_init() })
    }

    /// Returns the index of the overwritten row.
    pub fn insert(&mut self, shape: Gc<Shape>, key: Key, lookup: Lookup) -> u16 {
        let row_index = compute_row_index(shape, key);
        self.0[row_index] = Row { key, shape: Some(shape), lookup };
        row_index as u16
    }

    /// Empties row `row_index` if it is for `key`.
    pub fn invalidate_row(&mut self, row_index: u16, key: Key) {
        let row = &mut self.0[usize::from(row_index)];
        row.shape.take_if(|_| row.key == key);
    }

    pub fn clear(&mut self) {
        // Empty rows are not written, so that unused pages stay uncommitted.
        self.0.iter_mut().filter(|row| row.shape.is_some()).for_each(|row| row.shape = None);
    }
}

#[inline(always)]
fn compute_row_index(shape: Gc<Shape>, key: Key) -> usize {
    let hash = (Value::from(shape).bits() ^ Value::from(key).bits() << 3).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (hash >> (64 - ROW_COUNT.ilog2())) as usize
}

impl Caches {
    /// The megamorphic cache's entry for `shape` and `key`.
    #[inline(always)]
    pub fn probe(&self, shape: Gc<Shape>, key: Key) -> Option<Lookup> {
        let row = self.megamorphic_cache.0[compute_row_index(shape, key)];
        (row.key == key && row.shape == Some(shape)).then_some(row.lookup)
    }

    /// The value of the data property `key`, on a hit in the megamorphic cache.
    #[inline(always)]
    pub fn load(&self, object: Object, key: Key) -> Option<Value> {
        self.probe(object.shape(), key).filter(|it| it.is_direct()).map(|it| it.load(object))
    }

    /// [`Caches::load`] for a private name, which is never inherited and whose absence is an error.
    #[inline(always)]
    pub fn load_own(&self, object: Object, key: Key) -> Option<Value> {
        let lookup = self.probe(object.shape(), key)?;
        (lookup.is_own() && lookup.is_direct()).then(|| lookup.load(object))
    }
}
