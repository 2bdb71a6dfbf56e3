//! Finds a named property on a prototype chain, with a result that holds for the receiver's whole shape.

use crate::heap::Kind;
use crate::object::shape::Slot;
use crate::object::{Attributes, Object, Property};
use crate::value::{Key, Name, Value};
use crate::vm::Vm;

/// The location of one key for receivers of one shape. It is valid until script runs or an object changes.
#[derive(Clone, Copy)]
pub struct Lookup {
    /// `None` for an own property. Otherwise a prototype, or `Caches::absent_holder`.
    pub(super) holder: Option<Object>,
    slot: Slot,
}

impl Lookup {
    #[inline(always)]
    pub fn is_own(self) -> bool {
        self.holder.is_none()
    }

    /// Whether the slot holds the value itself, and not an accessor pair or a property cell.
    #[inline(always)]
    pub fn is_direct(self) -> bool {
        self.slot.attributes.is_direct()
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        self.slot
    }

    #[inline(always)]
    pub(super) fn get_holder(self, receiver: Object) -> Object {
        self.holder.unwrap_or(receiver)
    }

    /// Whether a change to a dictionary can invalidate this result.
    #[inline]
    pub(super) fn depends_on_dictionary(self, receiver: Object) -> bool {
        !self.is_own() || receiver.shape().is_dictionary()
    }

    /// The content of the slot. `receiver` must have the shape that was looked up.
    #[inline(always)]
    pub fn load(self, receiver: Object) -> Value {
        // SAFETY: `search_prototype_chain` found the slot in the holder's shape, and `key_changed` removes
        // a cached result before that slot moves.
        unsafe { self.get_holder(receiver).get_slot_unchecked(self.slot.index).get() }
    }

    /// Stores `value` and returns `true` if the property is an own, direct, writable one.
    /// `receiver` must have the shape that was looked up.
    #[inline(always)]
    pub fn overwrite(self, receiver: Object, value: Value) -> bool {
        let is_writable = self.is_own() && self.is_direct() && self.slot.attributes.has(Attributes::WRITABLE);
        if is_writable {
            // SAFETY: as in `load`, with `receiver` as the holder.
            unsafe { receiver.get_slot_unchecked(self.slot.index).set(receiver, value) };
        }
        is_writable
    }
}

impl Vm {
    /// Locates `key` for `object`. `None` means that the caller must use the general internal method:
    /// `key` is an index or an array's `length`, an exotic object intercepts it, or caches are disabled.
    #[inline(always)]
    pub fn look_up_property(&mut self, object: Object, key: Key) -> Option<Lookup> {
        self.caches.probe(object.shape(), key).or_else(|| self.search_prototype_chain(object, key, false))
    }

    /// [`Vm::look_up_property`] for a `key` that is constant at its call site, so that its absence is cached too.
    #[inline]
    pub fn look_up_constant_key(&mut self, object: Object, key: Key) -> Option<Lookup> {
        self.caches.probe(object.shape(), key).or_else(|| self.search_prototype_chain(object, key, true))
    }

    /// The property that `lookup` found for `object`, or `None` if it is absent. The result is not rooted.
    #[inline]
    pub fn get_found_property(&mut self, object: Object, lookup: Lookup) -> Option<Property> {
        let holder = lookup.get_holder(object);
        (holder != self.caches.absent_holder).then(|| self.read_slot(holder, lookup.slot))
    }

    /// Handles a miss in the megamorphic cache. With `is_constant_key`, every result that is not an own
    /// property is inserted there, and its prototype chain is watched.
    #[inline(never)]
    fn search_prototype_chain(&mut self, object: Object, key: Key, is_constant_key: bool) -> Option<Lookup> {
        // Private names have no general path, so they are searched even if caches are disabled.
        if key.as_index().is_some() || !(self.caches.is_enabled || key.is_private()) {
            return None;
        }
        let (mut holder, absent_holder) = (object, self.caches.absent_holder);
        let slot = loop {
            if holder.get_interceptor(key).is_some()
                || (holder.kind() == Kind::Array && key == self.name(Name::Length))
            {
                return None;
            }
            self.materialize_for_key(holder, key);
            match (holder.shape().find_slot(key), holder.prototype()) {
                (Some(slot), _) => break slot,
                (None, Some(prototype)) if !key.is_private() => holder = prototype,
                (None, _) => {
                    holder = absent_holder;
                    break Slot { index: 0, attributes: Attributes::ALL };
                }
            }
        };
        let lookup = Lookup { holder: (holder != object).then_some(holder), slot };
        // A dictionary that is not a prototype changes often, which would invalidate its rows.
        let is_stable = !object.shape().is_dictionary() || object.shape().is_prototype.get();
        let should_cache = if is_constant_key {
            is_stable || !lookup.is_own()
        } else {
            is_stable && (holder != absent_holder || key.is_symbol())
        };
        if should_cache && self.caches.is_enabled {
            let row_index = self.caches.megamorphic_cache.insert(object.shape(), key, lookup);
            if lookup.depends_on_dictionary(object) {
                self.caches.watch_prototype_chain(object, key, lookup).add_row(row_index);
            }
        }
        Some(lookup)
    }
}
