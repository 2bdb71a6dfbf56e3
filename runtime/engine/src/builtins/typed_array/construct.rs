//! Typed array construction. #sec-typedarray-constructors

use super::{View, bytes, class_of};
use crate::builtins::array::{ArrayLikeReceiver, Mapper, append_to_list, has_builtin_species};
use crate::builtins::array_buffer::{self, require_attached_length};
use crate::builtins::prelude::*;
use crate::object::{ArrayBuffer, ElementKind, TypedArray};

/// #sec-typedarray
pub fn construct(vm: &mut Vm, new_target: Value, args: Args, kind: ElementKind) -> Completion<Value> {
    let class = class_of(kind);
    vm.require_new(new_target, class.name)?;
    let Some(source) = args.get(0).as_object() else {
        let length = to_typed_array_length(vm, args.get(0))?;
        let prototype = vm.get_prototype_from_constructor(new_target, &class.prototype)?;
        return allocate_view(vm, prototype, kind, length).map(Value::from);
    };
    let prototype = vm.get_prototype_from_constructor(new_target, &class.prototype)?;
    let view;
    if let Some(buffer) = source.data::<ArrayBuffer>() {
        let data = create_buffer_view(vm, kind, buffer, args.get(1), args.get(2))?;
        view = vm.new_instance(prototype, data);
    } else if let Some(source) = source.data::<TypedArray>() {
        let length = source.get_length(vm)?;
        view = allocate_view(vm, prototype, kind, length)?;
        require_same_content_type(vm, source, view)?;
        bytes::copy_elements(vm, source, length, view, 0)?;
    } else {
        // Storing numbers runs no script, so a plain array of numbers needs no intermediate copy.
        let numbers = vm.as_pristine_array(source.into()).filter(|it| it.is_plain_array());
        let (items, length) = match numbers.filter(|it| it.element_values().iter().all(|it| it.is_number())) {
            Some(array) => (array, array.get_length(vm)?),
            None => to_array_like(vm, source.into())?,
        };
        view = allocate_view(vm, prototype, kind, length)?;
        copy_array_like(vm, items, length, view, 0)?;
    }
    Ok(view.into())
}

/// #sec-%typedarray%
pub fn construct_abstract(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    Err(vm.throw_type_error("Abstract class TypedArray not directly constructable"))
}

/// Creates a typed array whose new buffer owns `bytes`. Their length must be a multiple of `kind.size()`.
pub fn create_typed_array(vm: &mut Vm, kind: ElementKind, bytes: Vec<u8>) -> View {
    let prototype = vm.get_intrinsic(&class_of(kind).prototype);
    create_with_prototype(vm, prototype, kind, bytes)
}

fn create_with_prototype(vm: &mut Vm, prototype: Object, kind: ElementKind, bytes: Vec<u8>) -> View {
    let length = bytes.len() / kind.size();
    let buffer = array_buffer::create_array_buffer(vm, bytes);
    vm.new_instance(prototype, TypedArray::new(buffer, kind, 0, Some(length)))
}

/// #sec-allocatetypedarraybuffer
fn allocate_view(vm: &mut Vm, prototype: Object, kind: ElementKind, length: u64) -> Completion<View> {
    let bytes = vm.allocate_zeroed_bytes(length * kind.size() as u64)?;
    Ok(create_with_prototype(vm, prototype, kind, bytes))
}

/// #sec-typedarray-create-same-type
pub(super) fn create_zeroed(vm: &mut Vm, kind: ElementKind, length: u64) -> Completion<View> {
    let prototype = vm.get_intrinsic(&class_of(kind).prototype);
    allocate_view(vm, prototype, kind, length)
}

/// ToIndex, with `length` in the error message.
fn to_typed_array_length(vm: &mut Vm, length: Value) -> Completion<u64> {
    let length = vm.to_integer_or_infinity(length)?;
    if (0.0..=ArrayBuffer::MAX_BYTES as f64).contains(&length) {
        return Ok(length as u64);
    }
    let length_string = vm.number_to_string(length);
    Err(vm.throw_range_error(format!("Invalid typed array length: {length_string}")))
}

/// #sec-initializetypedarrayfromarraybuffer
pub(super) fn create_buffer_view(
    vm: &mut Vm,
    kind: ElementKind,
    buffer: Instance<ArrayBuffer>,
    offset: Value,
    length: Value,
) -> Completion<TypedArray> {
    let element_size = kind.size() as u64;
    let alignment_error = |vm: &mut Vm, quantity| {
        vm.throw_range_error(format!(
            "{quantity} of {} should be a multiple of {element_size}",
            class_of(kind).name
        ))
    };
    let offset = vm.to_index(offset, "Start offset is outside the bounds of the buffer")?;
    if offset % element_size != 0 {
        return Err(alignment_error(vm, "start offset"));
    }
    let length = length.defined().map(|it| vm.to_index(it, "Invalid typed array length")).transpose()?;
    let buffer_length = require_attached_length(vm, buffer)?;
    let length = match length {
        Some(length) if offset + length * element_size > buffer_length => {
            return Err(vm.throw_range_error(format!("Invalid typed array length: {length}")));
        }
        Some(length) => Some(length),
        None if offset > buffer_length => {
            return Err(
                vm.throw_range_error(format!("Start offset {offset} is outside the bounds of the buffer"))
            );
        }
        None if buffer.max_byte_length.is_some() => None,
        None if buffer_length % element_size != 0 => return Err(alignment_error(vm, "byte length")),
        None => Some((buffer_length - offset) / element_size),
    };
    Ok(TypedArray::new(buffer, kind, offset as usize, length.map(|it| it as usize)))
}

/// Returns a list of the values of `source` if it is iterable, or else `source` itself, with its length.
fn to_array_like(vm: &mut Vm, source: Value) -> Completion<(Object, u64)> {
    let list = vm.new_array(&[]);
    if vm.as_pristine_array(source).is_some_and(Object::is_plain_array) {
        vm.append_iterable(list, source)?;
    } else if let Some(method) = vm.get_method(source, Name::SymbolIterator)? {
        let iterator = vm.get_iterator_from_method(source, method)?;
        vm.drain_iterator(iterator, |vm, item| append_to_list(vm, list, item))?;
    } else {
        return Object::require_with_length(vm, source);
    }
    Object::require_with_length(vm, list.into())
}

/// Copies the first `count` items of `source` to `offset` in `target`.
pub(super) fn copy_array_like(
    vm: &mut Vm,
    source: Object,
    count: u64,
    target: View,
    offset: u64,
) -> Completion<()> {
    for (from, to) in (0..count).zip(offset..) {
        interruptible::poll_at(from as usize)?;
        if !source.element(from as usize).is_some_and(|item| target.try_set_element_fast(to as u32, item)) {
            vm.with_handle_scope(|vm| {
                let item = source.get_item(vm, from)?;
                target.set(vm, to as usize, item)
            })?;
        }
    }
    Ok(())
}

/// #sec-%typedarray%.from
pub fn from(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let constructor = vm.require_constructor(this)?;
    let mapper = Mapper::from_args(vm, args)?;
    let (items, length) = to_array_like(vm, args.get(0))?;
    let view = create_with_length(vm, constructor, length)?;
    if mapper.is_identity() {
        return copy_array_like(vm, items, length, view, 0).map(|()| view.into());
    }
    vm.for_each(0..length, |vm, index| {
        let item = items.get_item(vm, index)?;
        let mapped = mapper.apply(vm, item, index)?;
        view.set(vm, index as usize, mapped)
    })?;
    Ok(view.into())
}

/// #sec-%typedarray%.of
pub fn of(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let constructor = vm.require_constructor(this)?;
    let view = create_with_length(vm, constructor, args.len() as u64)?;
    vm.for_each(args.iter().enumerate(), |vm, (index, &item)| view.set(vm, index, item))?;
    Ok(view.into())
}

/// #sec-typedarraycreatefromctor
pub(super) fn create_from_constructor(
    vm: &mut Vm,
    constructor: Object,
    arguments: &[Value],
) -> Completion<View> {
    let result = vm.construct(constructor, arguments, constructor)?;
    View::require_receiver(vm, result.into())
}

fn create_with_length(vm: &mut Vm, constructor: Object, length: u64) -> Completion<View> {
    let view = create_from_constructor(vm, constructor, &[length.into()])?;
    if view.get_length(vm)? < length {
        return Err(
            vm.throw_type_error("Derived TypedArray constructor created an array which was too small")
        );
    }
    Ok(view)
}

/// Returns the species constructor of `exemplar`, or `None` if the intrinsic one for its kind applies.
pub(super) fn get_custom_species(vm: &mut Vm, exemplar: View) -> Completion<Option<Object>> {
    let class = &class_of(exemplar.kind).constructor;
    let default_constructor = vm.get_intrinsic(class);
    let constructor = vm.peek_property(exemplar.object(), Name::Constructor).and_then(Property::value);
    if constructor == Some(default_constructor.into()) && has_builtin_species(vm, default_constructor) {
        return Ok(None);
    }
    vm.species_constructor(exemplar.object(), class).map(Some)
}

/// #typedarray-species-create
pub(super) fn species_create(vm: &mut Vm, exemplar: View, length: u64) -> Completion<View> {
    let Some(species) = get_custom_species(vm, exemplar)? else {
        return create_zeroed(vm, exemplar.kind, length);
    };
    let view = create_with_length(vm, species, length)?;
    require_same_content_type(vm, exemplar, view).map(|()| view)
}

pub(super) fn require_same_content_type(vm: &mut Vm, a: View, b: View) -> Completion<()> {
    if a.kind.is_bigint() == b.kind.is_bigint() {
        return Ok(());
    }
    Err(vm.throw_type_error("Cannot mix BigInt and other types, use explicit conversions"))
}
