//! `Set`, and the operations on two sets. #sec-set-objects

use super::{CanonicalKey, IterationKind, Set, SetIterator};
use crate::builtins::iterator;
use crate::builtins::prelude::*;
use crate::vm::IteratorRecord;

pub static SET: Builtin =
    Builtin::constructor("Set", 0, Set::construct, Some(&PROTOTYPE)).members(&[species()]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&SET).members(&[
    method("has", 1, Set::has),
    method("add", 1, Set::add).builtin_id(BuiltinId::SetAdd),
    method("delete", 1, Set::delete),
    method("clear", 0, Set::clear),
    method("entries", 0, |vm, this, _| Set::create_iterator(vm, this, IterationKind::Entries)),
    method("forEach", 1, Set::for_each),
    getter("get size", Set::size),
    link("values", &VALUES),
    link("keys", &VALUES),
    method("union", 1, union),
    method("intersection", 1, intersection),
    method("difference", 1, difference),
    method("symmetricDifference", 1, symmetric_difference),
    method("isSubsetOf", 1, is_subset_of),
    method("isSupersetOf", 1, is_superset_of),
    method("isDisjointFrom", 1, is_disjoint_from),
    tag("Set"),
    link("[Symbol.iterator]", &VALUES),
]);

static VALUES: Builtin =
    Builtin::function("values", 0, |vm, this, _| Set::create_iterator(vm, this, IterationKind::Values));

pub static ITERATOR_PROTOTYPE: Builtin = Builtin::object()
    .inherits(&iterator::PROTOTYPE)
    .members(&[next_method(SetIterator::step_iterator), tag("Set Iterator")]);

/// Any object with `size`, `has` and `keys`. #sec-set-records
#[derive(Clone, Copy)]
struct SetRecord {
    object: Value,
    size: usize,
    has: Object,
    keys: Object,
}

/// Validates and returns the receiver and the argument of a binary set operation. #sec-getsetrecord
fn get_operands(vm: &mut Vm, this: Value, args: Args) -> Completion<(Instance<Set>, SetRecord)> {
    let (set, object) = (Set::require_receiver(vm, this)?, args.get(0));
    let Some(other) = object.as_object() else {
        return Err(vm.throw_type_error_about(object, |it| format!("{it} is not a set-like object")));
    };
    let size = vm.get(other, "size")?;
    let size = match vm.to_number(size)?.trunc() {
        size if size.is_nan() => return Err(vm.throw_type_error("The .size property must not be NaN")),
        size if size < 0.0 => return Err(vm.throw_range_error("The .size property must not be negative")),
        size => size as usize,
    };
    let mut get_method = |name| vm.get(other, name).and_then(|it| vm.require_callable(it));
    Ok((set, SetRecord { object, size, has: get_method("has")?, keys: get_method("keys")? }))
}

impl SetRecord {
    /// Calls the `has` method. Roots `member`, since the call may remove it from its set.
    fn call_has(self, vm: &mut Vm, member: Value) -> Completion<bool> {
        let member = vm.root_value(member);
        Ok(vm.call(self.has, self.object, &[member])?.to_boolean())
    }

    fn call_keys(self, vm: &mut Vm) -> Completion<IteratorRecord> {
        match vm.call(self.keys, self.object, &[])?.as_object() {
            Some(iterator) => vm.get_iterator_direct(iterator),
            None => Err(vm.throw_type_error("Result of the keys method is not an object")),
        }
    }

    /// Whether the `has` method returns `expected` for every member of `set`.
    fn check_all_members(self, vm: &mut Vm, set: Instance<Set>, expected: bool) -> Completion<bool> {
        let mismatch = vm.find_map(set.entries(), |vm, (member, _)| {
            Ok((self.call_has(vm, member)? != expected).then_some(()))
        });
        Ok(mismatch?.is_none())
    }

    /// Whether membership in `set` equals `expected` for every value that the `keys` method yields.
    fn check_all_keys(self, vm: &mut Vm, set: Instance<Set>, expected: bool) -> Completion<bool> {
        let keys = self.call_keys(vm)?;
        let all_match =
            vm.find_map(std::iter::repeat(()), |vm, ()| match vm.iterator_step_value(keys)? {
                Some(key) if set.contains(vm, key)? == expected => Ok(None),
                Some(_) => vm.iterator_close(keys.iterator).map(|()| Some(false)),
                None => Ok(Some(true)),
            })?;
        Ok(all_match == Some(true))
    }
}

fn copy_set(vm: &mut Vm, set: Instance<Set>) -> Completion<Instance<Set>> {
    let table = set.table.copy(vm)?;
    Ok(Set::with_table(vm, table))
}

/// Adds `member` to `set` if `is_included`; otherwise removes it.
fn set_membership(vm: &mut Vm, set: Instance<Set>, member: Value, is_included: bool) -> Completion<()> {
    if is_included {
        return set.insert(vm, member, member);
    }
    set.table.delete(CanonicalKey::new(vm, member)?);
    Ok(())
}

/// #sec-set.prototype.union
fn union(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (set, other) = get_operands(vm, this, args)?;
    let (keys, result) = (other.call_keys(vm)?, copy_set(vm, set)?);
    vm.drain_iterator(keys, |vm, key| set_membership(vm, result, key, true))?;
    Ok(result.into())
}

/// #sec-set.prototype.intersection
fn intersection(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (set, other) = get_operands(vm, this, args)?;
    let result = Set::create_instance(vm);
    if set.len() <= other.size {
        vm.for_each(set.entries(), |vm, (member, _)| {
            if other.call_has(vm, member)? { set_membership(vm, result, member, true) } else { Ok(()) }
        })?;
    } else {
        let keys = other.call_keys(vm)?;
        vm.drain_iterator(keys, |vm, key| {
            if set.contains(vm, key)? { set_membership(vm, result, key, true) } else { Ok(()) }
        })?;
    }
    Ok(result.into())
}

/// #sec-set.prototype.difference
fn difference(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (set, other) = get_operands(vm, this, args)?;
    let result = copy_set(vm, set)?;
    if set.len() <= other.size {
        vm.for_each(result.entries(), |vm, (member, _)| {
            if other.call_has(vm, member)? { set_membership(vm, result, member, false) } else { Ok(()) }
        })?;
    } else {
        let keys = other.call_keys(vm)?;
        vm.drain_iterator(keys, |vm, key| set_membership(vm, result, key, false))?;
    }
    Ok(result.into())
}

/// #sec-set.prototype.symmetricdifference
fn symmetric_difference(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (set, other) = get_operands(vm, this, args)?;
    let (keys, result) = (other.call_keys(vm)?, copy_set(vm, set)?);
    vm.drain_iterator(keys, |vm, key| {
        let is_in_both = set.contains(vm, key)?;
        set_membership(vm, result, key, !is_in_both)
    })?;
    Ok(result.into())
}

/// #sec-set.prototype.issubsetof
fn is_subset_of(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (set, other) = get_operands(vm, this, args)?;
    Ok((set.len() <= other.size && other.check_all_members(vm, set, true)?).into())
}

/// #sec-set.prototype.issupersetof
fn is_superset_of(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (set, other) = get_operands(vm, this, args)?;
    Ok((set.len() >= other.size && other.check_all_keys(vm, set, true)?).into())
}

/// #sec-set.prototype.isdisjointfrom
fn is_disjoint_from(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (set, other) = get_operands(vm, this, args)?;
    let check =
        if set.len() <= other.size { SetRecord::check_all_members } else { SetRecord::check_all_keys };
    Ok(check(other, vm, set, false)?.into())
}
