//! Iterating over a string's code points. #sec-string-iterator-objects

use std::cell::Cell;

use super::get_this_string;
use crate::builtins::iterator;
use crate::builtins::prelude::*;

static PROTOTYPE: Builtin = Builtin::object()
    .inherits(&iterator::PROTOTYPE)
    .members(&[next_method(get_next_value), tag("String Iterator")]);

struct StringIterator {
    string: Str,
    next_index: Cell<usize>,
}

mark_fields!(StringIterator: string; plain: next_index);

impl ObjectData for StringIterator {}

/// #sec-string.prototype-%symbol.iterator%
pub fn create_iterator(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, prototype) = (get_this_string(vm, this, args)?, vm.get_intrinsic(&PROTOTYPE));
    Ok(vm.new_instance(prototype, StringIterator { string, next_index: Cell::new(0) }).into())
}

/// #sec-%stringiteratorprototype%.next
fn get_next_value(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = vm.require_this::<StringIterator>(this, "String Iterator")?;
    let (units, start) = (iterator.string.units(), iterator.next_index.get());
    Ok(units.code_point_at(start).map(|(_, length)| {
        iterator.next_index.set(start + length);
        vm.new_string_from(units.slice(start..start + length)).into()
    }))
}
