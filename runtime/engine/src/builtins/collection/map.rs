//! `Map`. #sec-map-objects

use super::{CanonicalKey, IterationKind, Map, MapIterator};
use crate::builtins::entries::group_by;
use crate::builtins::iterator;
use crate::builtins::prelude::*;

pub static MAP: Builtin = Builtin::constructor("Map", 0, Map::construct, Some(&PROTOTYPE))
    .members(&[method("groupBy", 2, group_into_map), species()]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&MAP).members(&[
    method("get", 1, get),
    method("set", 2, Map::add).builtin_id(BuiltinId::MapSet),
    method("has", 1, Map::has),
    method("delete", 1, Map::delete),
    method("clear", 0, Map::clear),
    link("entries", &ENTRIES),
    method("forEach", 1, Map::for_each),
    method("keys", 0, |vm, this, _| Map::create_iterator(vm, this, IterationKind::Keys)),
    getter("get size", Map::size),
    method("values", 0, |vm, this, _| Map::create_iterator(vm, this, IterationKind::Values)),
    method("getOrInsert", 2, get_or_insert),
    method("getOrInsertComputed", 2, get_or_insert_computed),
    tag("Map"),
    link("[Symbol.iterator]", &ENTRIES),
]);

static ENTRIES: Builtin =
    Builtin::function("entries", 0, |vm, this, _| Map::create_iterator(vm, this, IterationKind::Entries));

pub static ITERATOR_PROTOTYPE: Builtin = Builtin::object()
    .inherits(&iterator::PROTOTYPE)
    .members(&[next_method(MapIterator::step_iterator), tag("Map Iterator")]);

/// #sec-map.groupby
fn group_into_map(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let groups = Map::create_instance(vm);
    group_by(vm, args, |vm, key| {
        let group = get_or_insert_with(vm, groups, key, |vm, _| Ok(vm.new_array(&[]).into()))?;
        Ok(group.as_object().expect("every value in `groups` is an array"))
    })?;
    Ok(groups.into())
}

/// #sec-map.prototype.get
fn get(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    Ok(Map::require_receiver(vm, this)?.table.get(CanonicalKey::new(vm, args.get(0))?).unwrap_or_default())
}

/// #sec-map.prototype.getorinsert
fn get_or_insert(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let map = Map::require_receiver(vm, this)?;
    get_or_insert_with(vm, map, args.get(0), |_, _| Ok(args.get(1)))
}

/// #sec-map.prototype.getorinsertcomputed
fn get_or_insert_computed(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (map, callback) = (Map::require_receiver(vm, this)?, vm.require_callable(args.get(1))?);
    get_or_insert_with(vm, map, args.get(0), |vm, key| vm.call(callback, Value::UNDEFINED, &[key]))
}

fn get_or_insert_with(
    vm: &mut Vm,
    map: Instance<Map>,
    key: Value,
    compute: impl FnOnce(&mut Vm, Value) -> Completion<Value>,
) -> Completion<Value> {
    let key = CanonicalKey::new(vm, key)?;
    if let Some(value) = map.table.get(key) {
        return Ok(value);
    }
    let value = compute(vm, key.value())?;
    map.table.set(vm, map, key, value).map(|()| value)
}
