//! `WeakMap` and `WeakSet`. Entries are ephemerons: a value is reachable only while its key is.
//! #sec-weakmap-objects, #sec-weakset-objects

use rustc_hash::FxHashMap;

use super::{require_weakly_holdable, retain_entries};
use crate::builtins::collection::add_from_iterable;
use crate::builtins::prelude::*;

pub static WEAK_MAP: Builtin = Builtin::constructor("WeakMap", 0, WeakMap::construct, Some(&MAP_PROTOTYPE));

static MAP_PROTOTYPE: Builtin = Builtin::prototype(&WEAK_MAP).members(&[
    method("delete", 1, WeakMap::delete),
    method("get", 1, get),
    method("set", 2, WeakMap::add),
    method("has", 1, WeakMap::has),
    method("getOrInsert", 2, get_or_insert),
    method("getOrInsertComputed", 2, get_or_insert_computed),
    tag("WeakMap"),
]);

pub static WEAK_SET: Builtin = Builtin::constructor("WeakSet", 0, WeakSet::construct, Some(&SET_PROTOTYPE));

static SET_PROTOTYPE: Builtin = Builtin::prototype(&WEAK_SET).members(&[
    method("delete", 1, WeakSet::delete),
    method("has", 1, WeakSet::has),
    method("add", 1, WeakSet::add),
    tag("WeakSet"),
]);

/// A WeakSet's values are `undefined`.
#[derive(Default)]
pub struct WeakCollection<const IS_MAP: bool>(GcRefCell<FxHashMap<Value, Value>>);

pub type WeakMap = WeakCollection<true>;
pub type WeakSet = WeakCollection<false>;

const ENTRY_BYTES: usize = size_of::<(Value, Value)>();

// SAFETY: every entry is an ephemeron, and `clear_dead` removes those with dead keys.
#[allow(unsafe_code)]
unsafe impl<const IS_MAP: bool> Mark for WeakCollection<IS_MAP> {
    fn mark(&self, marker: &mut Marker) {
        let Self(entries) = self;
        let entries = entries.borrow();
        marker.mark_each(entries.iter(), |(&key, &value), marker| {
            if value.as_cell().is_some() {
                marker.mark_ephemeron(key, value);
            }
        });
        marker.register_weak_container();
    }

    /// Reports only surviving entries as live memory; counting dead ones would delay the next collection.
    fn clear_dead(&self, marker: &mut Marker) {
        let mut entries = self.0.borrow_for_removal();
        retain_entries(&mut entries, |&key, _| marker.is_live(key));
        marker.add_external_bytes(entries.len() * 2 * ENTRY_BYTES);
    }
}

impl<const IS_MAP: bool> ObjectData for WeakCollection<IS_MAP> {}

impl<const IS_MAP: bool> WeakCollection<IS_MAP> {
    const NAME: &str = if IS_MAP { "WeakMap" } else { "WeakSet" };

    /// Returns the entries in unspecified order, unrooted.
    pub fn entries(&self) -> Vec<(Value, Value)> {
        self.0.borrow().iter().map(|(&key, &value)| (key, value)).collect()
    }

    #[inline]
    fn require_receiver(vm: &mut Vm, this: Value) -> Completion<Instance<Self>> {
        vm.require_this(this, Self::NAME)
    }

    #[inline]
    fn require_key(vm: &mut Vm, key: Value) -> Completion<Value> {
        let usage = if IS_MAP { "as weak map key" } else { "in weak set" };
        require_weakly_holdable(vm, key, |_| format!("Invalid value used {usage}"))
    }

    #[inline]
    fn get_value(&self, key: Value) -> Option<Value> {
        self.0.borrow().get(&key).copied()
    }

    #[inline]
    fn insert(collection: Instance<Self>, vm: &mut Vm, key: Value, value: Value) {
        if collection.0.borrow_mut(collection).insert(key, value).is_none() {
            vm.count_allocation(2 * ENTRY_BYTES);
        }
    }

    /// #sec-weakmap-iterable, #sec-weakset-iterable
    fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
        vm.require_new(new_target, Self::NAME)?;
        let default_prototype = if IS_MAP { &MAP_PROTOTYPE } else { &SET_PROTOTYPE };
        let prototype = vm.get_prototype_from_constructor(new_target, default_prototype)?;
        let collection = vm.new_instance(prototype, Self::default());
        add_from_iterable(vm, collection.object(), args.get(0), IS_MAP, |_, _, _, _| None)
    }

    /// #sec-weakmap.prototype.set, #sec-weakset.prototype.add
    fn add(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        let (collection, key) = (Self::require_receiver(vm, this)?, Self::require_key(vm, args.get(0))?);
        Self::insert(collection, vm, key, if IS_MAP { args.get(1) } else { Value::UNDEFINED });
        Ok(this)
    }

    /// #sec-weakmap.prototype.has, #sec-weakset.prototype.has
    fn has(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        Ok(Self::require_receiver(vm, this)?.get_value(args.get(0)).is_some().into())
    }

    /// #sec-weakmap.prototype.delete, #sec-weakset.prototype.delete
    fn delete(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        Ok(Self::require_receiver(vm, this)?.0.borrow_for_removal().remove(&args.get(0)).is_some().into())
    }
}

/// #sec-weakmap.prototype.get
fn get(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    Ok(WeakMap::require_receiver(vm, this)?.get_value(args.get(0)).unwrap_or_default())
}

/// #sec-weakmap.prototype.getorinsert
fn get_or_insert(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (map, key) = (WeakMap::require_receiver(vm, this)?, WeakMap::require_key(vm, args.get(0))?);
    let value = map.get_value(key).unwrap_or(args.get(1));
    WeakMap::insert(map, vm, key, value);
    Ok(value)
}

/// #sec-weakmap.prototype.getorinsertcomputed
fn get_or_insert_computed(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (map, key) = (WeakMap::require_receiver(vm, this)?, WeakMap::require_key(vm, args.get(0))?);
    let callback = vm.require_callable(args.get(1))?;
    let value = map.get_value(key).map_or_else(|| vm.call(callback, Value::UNDEFINED, &[key]), Ok)?;
    WeakMap::insert(map, vm, key, value);
    Ok(value)
}
