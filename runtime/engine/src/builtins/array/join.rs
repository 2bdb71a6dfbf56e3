//! String conversion of arrays and typed arrays.

use rustc_hash::FxHashSet;

use super::ArrayLikeReceiver;
use crate::builtins::object;
use crate::builtins::prelude::*;
use crate::value::{MAX_STRING_LENGTH, number};

pub static TO_STRING: Builtin = Builtin::function("toString", 0, to_string);

/// The receivers of the `join` calls in progress, for cycle detection.
#[derive(Default)]
struct ActiveJoins(GcRefCell<FxHashSet<Object>>);

mark_fields!(ActiveJoins: 0);

/// #sec-array.prototype.tostring
fn to_string(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let items = vm.to_object(this)?;
    match vm.get(items, Name::Join)?.as_callable() {
        Some(join) => vm.call(join, items.into(), &[]),
        None => object::to_string(vm, items.into(), args),
    }
}

/// #sec-array.prototype.join
pub fn join<T: ArrayLikeReceiver>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (items, len) = T::require_with_length(vm, this)?;
    let separator = match args.get(0).defined() {
        Some(separator) => vm.to_string(separator)?,
        None => vm.get_unit_string(b','.into()),
    };
    join_items(vm, items, len, separator.units(), |_, item| Ok(item))
}

/// #sec-array.prototype.tolocalestring
pub fn to_locale_string<T: ArrayLikeReceiver>(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let (items, len) = T::require_with_length(vm, this)?;
    let method = vm.key("toLocaleString");
    join_items(vm, items, len, Units::Latin1(b","), |vm, item| vm.invoke(item, method, &[]))
}

/// A cyclic reference converts to the empty string, as in browsers. The specification would recurse forever.
fn join_items<T: ArrayLikeReceiver>(
    vm: &mut Vm,
    items: T,
    len: u64,
    separator: Units,
    convert_item: impl Fn(&mut Vm, Value) -> Completion<Value>,
) -> Completion<Value> {
    let total_separator_length = len.saturating_sub(1).saturating_mul(separator.len() as u64);
    if total_separator_length > MAX_STRING_LENGTH as u64 {
        return Err(vm.throw_string_too_long());
    }
    let active_joins = vm.get_engine_state::<ActiveJoins>();
    if len == 0 || !active_joins.0.borrow_mut(active_joins).insert(items.into()) {
        return Ok(vm.get_empty_string().into());
    }
    let mut builder = StringBuilder::with_capacity(total_separator_length as usize + 64);
    let completion = vm.for_each(0..len, |vm, index| {
        if index > 0 {
            builder.push(separator);
        }
        let item = items.get_item(vm, index)?;
        if !item.is_nullish() {
            let item = convert_item(vm, item)?;
            match item.as_number() {
                Some(number) => {
                    number::with_decimal_string(number, |it| builder.push(Units::Latin1(it.as_bytes())))
                }
                None => builder.push(vm.to_string(item)?.units()),
            }
        }
        builder.check_status(vm)
    });
    active_joins.0.borrow_for_removal().remove(&items.into());
    completion?;
    Ok(builder.finish(vm)?.into())
}
