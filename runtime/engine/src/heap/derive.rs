//! The [`Mark`] trait, the macros that derive it, and its implementations for standard types.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::Marker;

/// Data that can refer to heap cells. Implement it with [`mark_fields`] or [`mark_variants`].
///
/// # Safety
/// `mark` must pass every reference in `self` to `marker`. A weak reference may be omitted if `mark`
/// calls [`Marker::register_weak_container`] and `clear_dead` removes it when its target is not live.
/// A manual implementation destructures `self` without `..`, so that a new field fails to compile.
pub unsafe trait Mark: 'static {
    fn mark(&self, marker: &mut Marker);

    /// Called after marking, if `mark` called [`Marker::register_weak_container`].
    fn clear_dead(&self, _: &mut Marker) {}
}

/// Compiles only for a `field` without heap references, since no handle and no `Value` is `Send`.
#[inline(always)]
pub fn assert_plain_data<T: Send>(_field: &T) {}

/// Implements [`Mark`] for a struct. It fails to compile unless every field is listed.
///
/// ```text
/// mark_fields!(Timer: callback, arguments; plain: id, delay);
/// mark_fields!([const IS_MAP: bool] Table<IS_MAP>: entries; external_bytes: |table| table.byte_count());
/// ```
///
/// The `plain` fields must be unable to hold a reference. `external_bytes` is the memory owned outside the heap.
#[macro_export]
macro_rules! mark_fields {
    (
        [$($generics:tt)*] $type:ty $(: $($field:tt),+)?
        $(; plain: $($plain:tt),+)?
        $(; external_bytes: $external_bytes:expr)?
    ) => {
        // SAFETY: the pattern is exhaustive, and each field is either marked or proven to be plain data.
        #[allow(unsafe_code)]
        unsafe impl<$($generics)*> $crate::extension::Mark for $type {
            #[inline]
            fn mark(&self, _marker: &mut $crate::extension::Marker) {
                let Self { $($($field: _,)+)? $($($plain: _,)+)? } = self;
                $($($crate::extension::Mark::mark(&self.$field, _marker);)+)?
                $($($crate::extension::assert_plain_data(&self.$plain);)+)?
                $(
                    let get_external_bytes: fn(&Self) -> usize = $external_bytes;
                    _marker.add_external_bytes(get_external_bytes(self));
                )?
            }
        }
    };
    ($($definition:tt)+) => { $crate::extension::mark_fields!([] $($definition)+); };
}
pub use mark_fields;

/// [`mark_fields`] for an enum: `mark_variants!(Source: Iterator { 0 }, ArrayLike { items; plain: length })`.
#[macro_export]
macro_rules! mark_variants {
    ($type:ty: $($variant:ident { $($field:tt),* $(; plain: $($plain:tt),+)? }),+ $(,)?) => {
        // SAFETY: the match is exhaustive, and each field is either marked or proven to be plain data.
        #[allow(unsafe_code)]
        unsafe impl $crate::extension::Mark for $type {
            fn mark(&self, marker: &mut $crate::extension::Marker) {
                match self {$(
                    Self::$variant { $($field: _,)* $($($plain: _,)+)? } => {
                        $(if let Self::$variant { $field: field, .. } = self {
                            $crate::extension::Mark::mark(field, marker);
                        })*
                        $($(if let Self::$variant { $plain: field, .. } = self {
                            $crate::extension::assert_plain_data(field);
                        })+)?
                    }
                )+}
            }
        }
    };
}
pub use mark_variants;

/// For the keys and other parts of containers that also hold references.
macro_rules! mark_plain_data {
    ($($type:ty),+) => {$(
        // SAFETY: `assert_plain_data` proves that there is nothing to mark.
        unsafe impl Mark for $type {
            #[inline(always)]
            fn mark(&self, _: &mut Marker) {
                assert_plain_data(self);
            }
        }
    )+};
}
mark_plain_data!(
    bool,
    u64,
    usize,
    String,
    std::any::TypeId,
    std::time::Duration,
    swc_atoms::Atom,
    unsugar_syntax::regexp::Flags
);

macro_rules! mark_items {
    ($([$($generics:tt)*] $collection:ty),+) => {$(
        // SAFETY: marks every item.
        unsafe impl<T: Mark, $($generics)*> Mark for $collection {
            #[inline]
            fn mark(&self, marker: &mut Marker) {
                marker.mark_each(self.iter(), T::mark);
            }
        }
    )+};
}
mark_items!([] Option<T>, [] [T], [const N: usize] [T; N], [] Vec<T>, [] VecDeque<T>, [S: 'static] HashSet<T, S>);

macro_rules! mark_entries {
    ($([$($generics:tt)*] $map:ty),+) => {$(
        // SAFETY: marks every key and value.
        unsafe impl<K: Mark, V: Mark, $($generics)*> Mark for $map {
            fn mark(&self, marker: &mut Marker) {
                marker.mark_each(self.iter(), |(key, value), marker| {
                    key.mark(marker);
                    value.mark(marker);
                });
            }
        }
    )+};
}
mark_entries!([S: 'static] HashMap<K, V, S>, [S: 'static] indexmap::IndexMap<K, V, S>, [] BTreeMap<K, V>);

// SAFETY: marks the one value.
unsafe impl<T: Mark + ?Sized> Mark for Box<T> {
    fn mark(&self, marker: &mut Marker) {
        (**self).mark(marker);
    }
}

// SAFETY: marks both values.
unsafe impl<A: Mark, B: Mark> Mark for (A, B) {
    #[inline]
    fn mark(&self, marker: &mut Marker) {
        self.0.mark(marker);
        self.1.mark(marker);
    }
}

// SAFETY: marks the value of either variant.
unsafe impl<T: Mark> Mark for Result<T, T> {
    fn mark(&self, marker: &mut Marker) {
        let (Ok(value) | Err(value)) = self;
        value.mark(marker);
    }
}
