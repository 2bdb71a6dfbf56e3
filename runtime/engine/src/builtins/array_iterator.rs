//! The iterators of arrays and typed arrays. #sec-array-iterator-objects

use std::cell::Cell;

use super::iterator;
use super::prelude::*;
use crate::object::TypedArray;

pub static PROTOTYPE: Builtin = Builtin::object()
    .inherits(&iterator::PROTOTYPE)
    .members(&[next_method(step_iterator).builtin_id(BuiltinId::ArrayIteratorNext), tag("Array Iterator")]);

/// Whether a collection iterator yields keys, values or `[key, value]` entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

impl IterationKind {
    #[inline]
    pub fn select_result(self, vm: &mut Vm, key: Value, value: Value) -> Value {
        match self {
            Self::Keys => key,
            Self::Values => value,
            Self::Entries => vm.new_array(&[key, value]).into(),
        }
    }
}

struct ArrayIterator {
    /// `None` after the iterator is exhausted.
    array_like: Field<Option<Object>>,
    index: Cell<u64>,
    kind: IterationKind,
}

mark_fields!(ArrayIterator: array_like; plain: index, kind);

impl ObjectData for ArrayIterator {}

/// #sec-createarrayiterator
pub fn create_array_iterator(
    vm: &mut Vm,
    array_like: Object,
    kind: IterationKind,
    start_index: u64,
) -> Object {
    let prototype = vm.get_intrinsic(&PROTOTYPE);
    vm.new_instance(
        prototype,
        ArrayIterator { array_like: Field::new(Some(array_like)), index: Cell::new(start_index), kind },
    )
    .object()
}

/// #sec-%arrayiteratorprototype%.next
fn step_iterator(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = vm.require_this::<ArrayIterator>(this, "Array Iterator")?;
    let Some(array_like) = vm.root_value(iterator.array_like.get()) else { return Ok(None) };
    let index = iterator.index.get();
    let length = match array_like.data::<TypedArray>().map(|it| it.length()) {
        Some(Some(length)) => length as u64,
        Some(None) => {
            return Err(vm.throw_type_error("Cannot iterate over a detached or out-of-bounds typed array"));
        }
        None => vm.length_of_array_like(array_like)?,
    };
    if index >= length {
        iterator.array_like.take();
        return Ok(None);
    }
    iterator.index.set(index + 1);
    let value = match (iterator.kind, array_like.data::<TypedArray>()) {
        (IterationKind::Keys, _) => Value::UNDEFINED,
        (_, Some(array)) => array.get(vm, index as usize).unwrap_or_default(),
        (_, None) => vm.get(array_like, index)?,
    };
    Ok(Some(iterator.kind.select_result(vm, index.into(), value)))
}
