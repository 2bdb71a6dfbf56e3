//! `Array`. #sec-array-objects

mod copy;
mod from;
mod from_async;
mod items;
mod join;
mod mutate;
mod shared;
mod sort;

pub use from::Mapper;
pub use items::{ArrayLikeReceiver, Direction};
pub use join::TO_STRING;
pub use shared::{build_shared_members, to_absolute_index};
pub use sort::{require_comparator, sort_integers, sort_with_comparator};

use super::array_iterator::{self, IterationKind};
use super::prelude::*;
use crate::value::number::MAX_SAFE_INTEGER;

pub static ARRAY: Builtin =
    Builtin::constructor("Array", 1, construct, Some(&PROTOTYPE)).builtin_id(BuiltinId::Array).members(&[
        method("isArray", 1, |vm, _, args| Ok(vm.is_array(args.get(0))?.into())),
        method("from", 1, from::from),
        method("fromAsync", 1, from_async::from_async),
        method("of", 0, from::of),
        species(),
    ]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&ARRAY).and(&build_shared_members::<Object>()).members(&[
    method("concat", 1, copy::concat),
    method("copyWithin", 2, mutate::copy_within),
    method("fill", 1, mutate::fill),
    method("filter", 1, copy::filter),
    method("flat", 0, copy::flat),
    method("flatMap", 1, copy::flat_map),
    method("map", 1, copy::map),
    method("pop", 0, mutate::pop),
    method("push", 1, mutate::push),
    method("reverse", 0, mutate::reverse),
    method("shift", 0, mutate::shift),
    method("slice", 2, copy::slice),
    method("sort", 1, sort::sort),
    method("splice", 2, mutate::splice),
    method("toReversed", 0, copy::to_reversed),
    method("toSorted", 1, sort::to_sorted),
    method("toSpliced", 2, copy::to_spliced),
    link("toString", &TO_STRING),
    method("unshift", 1, mutate::unshift),
    link("values", &VALUES),
    method("with", 2, copy::with),
    link("[Symbol.iterator]", &VALUES),
    lazy("[Symbol.unscopables]", &UNSCOPABLES).attributes(Attributes::CONFIGURABLE),
]);

pub static VALUES: Builtin =
    Builtin::function("values", 0, values::<Object>).builtin_id(BuiltinId::ArrayValues);

/// #sec-array.prototype-%symbol.unscopables%
static UNSCOPABLES: Builtin = Builtin::object().then(|vm, object| {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap \
        includes keys toReversed toSorted toSpliced values";
    vm.put_prototype(object, None);
    NAMES.split(' ').for_each(|name| vm.put_data_property(object, name, true, Attributes::ALL));
});

/// #sec-array
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    let prototype = match new_target.as_object().filter(|&it| it != args.callee()) {
        Some(_) => Some(vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?),
        None => None,
    };
    let array = match args.get(0).as_number().filter(|_| args.len() == 1) {
        Some(length) if f64::from(length as u32) == length => vm.array_create(length as u64, None)?,
        Some(_) => return Err(vm.throw_invalid_array_length()),
        None => vm.new_array(&args),
    };
    if prototype.is_some() {
        vm.put_prototype(array, prototype);
    }
    Ok(array.into())
}

/// #sec-array.prototype.values
pub fn values<T: ArrayLikeReceiver>(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    create_iterator::<T>(vm, this, IterationKind::Values)
}

fn create_iterator<T: ArrayLikeReceiver>(
    vm: &mut Vm,
    this: Value,
    yields: IterationKind,
) -> Completion<Value> {
    let items = T::require_receiver(vm, this)?;
    Ok(array_iterator::create_array_iterator(vm, items.into(), yields, 0).into())
}

/// Returns the constructor that ArraySpeciesCreate calls, or `None` for ArrayCreate. #sec-arrayspeciescreate
fn get_array_species(vm: &mut Vm, original: Object) -> Completion<Option<Object>> {
    if original.kind() != Kind::Array && !vm.is_array(original.into())? {
        return Ok(None);
    }
    let mut species = vm.get(original, Name::Constructor)?;
    if let Some(constructor) = species.as_object() {
        if species.builtin_id() == BuiltinId::Array
            && (vm.get_function_realm(constructor)? != vm.realm() || has_builtin_species(vm, constructor))
        {
            return Ok(None);
        }
        species = vm.get(constructor, Name::SymbolSpecies)?;
        if species.is_null() {
            return Ok(None);
        }
    }
    species.defined().map(|it| vm.require_constructor(it)).transpose()
}

/// Whether `constructor` still has the built-in `Symbol.species` getter.
#[inline]
pub fn has_builtin_species(vm: &mut Vm, constructor: Object) -> bool {
    let accessor = vm.peek_property(constructor, Name::SymbolSpecies).and_then(Property::accessor);
    accessor.is_some_and(|it| Value::from(it.getter).builtin_id() == BuiltinId::Species)
}

/// Returns `new constructor(length)`, or an ordinary array if `constructor` is `None`.
#[inline]
fn create_array(vm: &mut Vm, constructor: Option<Object>, length: u64) -> Completion<Object> {
    match constructor {
        Some(constructor) => vm.construct(constructor, &[length.into()], constructor),
        None if length == 0 => Ok(vm.new_array(&[])),
        None => vm.array_create(length, None),
    }
}

/// #sec-arrayspeciescreate
#[inline]
fn array_species_create(vm: &mut Vm, original: Object, length: u64) -> Completion<Object> {
    let constructor = get_array_species(vm, original)?;
    create_array(vm, constructor, length)
}

/// CreateDataPropertyOrThrow for an index.
#[inline(always)]
fn define_item(vm: &mut Vm, array: Object, index: u64, value: Value) -> Completion<()> {
    if array.is_plain_array() {
        if let Some(element) = array.elements().get(index as usize) {
            element.set(array, value);
            return Ok(());
        }
        if index == array.elements().len() as u64 && vm.append_elements(array, &[value])? {
            return Ok(());
        }
    }
    vm.create_data_property(array, index, value)
}

/// `Set(array, "length", length, true)`
#[inline]
fn set_length(vm: &mut Vm, array: Object, length: u64) -> Completion<()> {
    if array.is_plain_array() && array.elements().len() as u64 == length {
        return Ok(());
    }
    vm.set(array, Name::Length, length)
}

/// Appends `value` to `list`, an array not yet exposed to script. Throws past the maximum dense length.
#[inline]
pub fn append_to_list(vm: &mut Vm, list: Object, value: Value) -> Completion<()> {
    if list.try_push_element(value) || vm.append_elements(list, &[value])? {
        Ok(())
    } else {
        Err(vm.throw_invalid_array_length())
    }
}

#[inline]
fn require_safe_length(vm: &mut Vm, length: u64) -> Completion<u64> {
    if length > MAX_SAFE_INTEGER { Err(vm.throw_type_error("Invalid array length")) } else { Ok(length) }
}
