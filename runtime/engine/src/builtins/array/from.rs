//! `Array.from` and `Array.of`.

use super::copy::copy_with_replacement;
use super::{ArrayLikeReceiver, create_array, define_item, set_length};
use crate::builtins::prelude::*;

/// The optional second and third arguments of the `from` functions.
#[derive(Clone, Copy)]
pub struct Mapper {
    function: Option<Object>,
    this: Value,
}

mark_fields!(Mapper: function, this);

impl Mapper {
    pub fn from_args(vm: &mut Vm, args: Args) -> Completion<Self> {
        let function = args.get(1).defined().map(|it| vm.require_callable(it)).transpose()?;
        Ok(Self { function, this: args.get(2) })
    }

    pub fn is_identity(self) -> bool {
        self.function.is_none()
    }

    #[inline]
    pub fn apply(self, vm: &mut Vm, item: Value, index: u64) -> Completion<Value> {
        self.function.map_or(Ok(item), |function| vm.call(function, self.this, &[item, index.into()]))
    }
}

/// Returns `this` if it is a constructor other than this realm's `Array`.
pub(super) fn as_custom_constructor(vm: &mut Vm, this: Value) -> Option<Object> {
    this.as_object().filter(|&it| it.is_constructor() && it != vm.get_intrinsic(&super::ARRAY))
}

/// Returns `new constructor()`, or an ordinary array if `constructor` is `None`.
pub(super) fn create_empty_array(vm: &mut Vm, constructor: Option<Object>) -> Completion<Object> {
    match constructor {
        Some(constructor) => vm.construct(constructor, &[], constructor),
        None => Ok(vm.new_array(&[])),
    }
}

/// #sec-array.from
pub fn from(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (source, mapper) = (args.get(0), Mapper::from_args(vm, args)?);
    let constructor = as_custom_constructor(vm, this);
    if constructor.is_none()
        && mapper.is_identity()
        && let Some(array) =
            vm.as_pristine_array(source).filter(|it| it.is_plain_array() && it.inherits_no_elements())
    {
        return Ok(copy_with_replacement(vm, array, array.elements().len() as u64, 0..0, &[])?.into());
    }
    if source.is_nullish() {
        return Err(vm.throw_not_iterable(source, "iterable"));
    }
    let mut length = 0;
    let mut append_mapped = |vm: &mut Vm, result, item| {
        let mapped = mapper.apply(vm, item, length)?;
        define_item(vm, result, length, mapped).map(|()| length += 1)
    };
    let result;
    if let Some(method) = vm.get_method(source, Name::SymbolIterator)? {
        result = create_empty_array(vm, constructor)?;
        let iterator = vm.get_iterator_from_method(source, method)?;
        vm.drain_iterator(iterator, |vm, item| append_mapped(vm, result, item))?;
    } else {
        let (items, len) = Object::require_with_length(vm, source)?;
        result = create_array(vm, constructor, len)?;
        if constructor.is_none() {
            vm.hint_element_count(result, len as usize);
        }
        vm.for_each(0..len, |vm, index| {
            let item = items.get_item(vm, index)?;
            append_mapped(vm, result, item)
        })?;
    }
    set_length(vm, result, length)?;
    Ok(result.into())
}

/// #sec-array.of
pub fn of(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (constructor, len) = (as_custom_constructor(vm, this), args.len() as u64);
    let result = create_array(vm, constructor, len)?;
    vm.for_each((0..).zip(args.iter()), |vm, (index, &item)| define_item(vm, result, index, item))?;
    set_length(vm, result, len)?;
    Ok(result.into())
}
