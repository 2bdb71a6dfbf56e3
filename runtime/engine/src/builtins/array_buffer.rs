//! `ArrayBuffer` and `SharedArrayBuffer`, which share an implementation because there is only one agent.
//! #sec-arraybuffer-objects, #sec-sharedarraybuffer-objects

use super::prelude::*;
use crate::object::{ArrayBuffer, DataView, TypedArray};
use crate::vm::Throw;

pub static ARRAY_BUFFER: Builtin =
    Builtin::constructor("ArrayBuffer", 1, construct::<false>, Some(&PROTOTYPE))
        .members(&[method("isView", 1, is_view), species()]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&ARRAY_BUFFER).members(&[
    getter("get byteLength", get_byte_length::<false>),
    method("slice", 2, slice::<false>),
    getter("get maxByteLength", get_max_byte_length::<false>),
    getter("get resizable", is_resizable::<false>),
    method("resize", 1, resize::<false>),
    method("transfer", 0, |vm, this, args| copy_and_detach(vm, this, args.get(0), true)),
    method("transferToFixedLength", 0, |vm, this, args| copy_and_detach(vm, this, args.get(0), false)),
    getter("get detached", |vm, this, _| Ok(require_buffer(vm, this, false)?.is_detached().into())),
    tag("ArrayBuffer"),
]);

pub static SHARED_ARRAY_BUFFER: Builtin =
    Builtin::constructor("SharedArrayBuffer", 1, construct::<true>, Some(&SHARED_PROTOTYPE))
        .members(&[species()]);

pub static SHARED_PROTOTYPE: Builtin = Builtin::prototype(&SHARED_ARRAY_BUFFER).members(&[
    getter("get byteLength", get_byte_length::<true>),
    method("slice", 2, slice::<true>),
    getter("get maxByteLength", get_max_byte_length::<true>),
    getter("get growable", is_resizable::<true>),
    method("grow", 1, resize::<true>),
    tag("SharedArrayBuffer"),
]);

const INVALID_LENGTH: &str = "Invalid array buffer length";

fn get_class_name(shared: bool) -> &'static str {
    if shared { "SharedArrayBuffer" } else { "ArrayBuffer" }
}

/// Creates a fixed-length, unshared ArrayBuffer that owns `bytes`.
pub fn create_array_buffer(vm: &mut Vm, bytes: Vec<u8>) -> Instance<ArrayBuffer> {
    let prototype = vm.get_intrinsic(&PROTOTYPE);
    vm.new_array_buffer(prototype, bytes, None, false)
}

#[cold]
pub fn throw_detached_error(vm: &mut Vm) -> Throw {
    vm.throw_type_error("Cannot perform this operation on a detached ArrayBuffer")
}

/// Returns the byte length of `buffer`, or throws a TypeError if it is detached.
pub fn require_attached_length(vm: &mut Vm, buffer: Instance<ArrayBuffer>) -> Completion<u64> {
    if buffer.is_detached() { Err(throw_detached_error(vm)) } else { Ok(buffer.byte_length() as u64) }
}

fn require_buffer(vm: &mut Vm, value: Value, shared: bool) -> Completion<Instance<ArrayBuffer>> {
    let buffer = value.data::<ArrayBuffer>().filter(|it| it.shared == shared);
    buffer.ok_or_else(|| vm.throw_incompatible_receiver(value, get_class_name(shared)))
}

/// #sec-arraybuffer-length, #sec-sharedarraybuffer-length
fn construct<const SHARED: bool>(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    vm.require_new(new_target, get_class_name(SHARED))?;
    let length = vm.to_index(args.get(0), INVALID_LENGTH)?;
    let max_length = get_max_byte_length_option(vm, args.get(1))?;
    if max_length.is_some_and(|max| length > max) {
        return Err(vm.throw_range_error("Invalid array buffer max length"));
    }
    let prototype =
        vm.get_prototype_from_constructor(new_target, if SHARED { &SHARED_PROTOTYPE } else { &PROTOTYPE })?;
    if max_length.is_some_and(|max| max > ArrayBuffer::MAX_BYTES) {
        return Err(vm.throw_buffer_allocation_failed());
    }
    let bytes = vm.allocate_zeroed_bytes(length)?;
    Ok(vm.new_array_buffer(prototype, bytes, max_length.map(|max| max as usize), SHARED).into())
}

/// #sec-getarraybuffermaxbytelengthoption
fn get_max_byte_length_option(vm: &mut Vm, options: Value) -> Completion<Option<u64>> {
    let Some(options) = options.as_object() else { return Ok(None) };
    let max = vm.get(options, "maxByteLength")?.defined();
    max.map(|max| vm.to_index(max, "Invalid array buffer max length")).transpose()
}

/// #sec-arraybuffer.isview
fn is_view(_: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    Ok((args.get(0).data::<TypedArray>().is_some() || args.get(0).data::<DataView>().is_some()).into())
}

/// #sec-get-arraybuffer.prototype.bytelength
fn get_byte_length<const SHARED: bool>(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    Ok(require_buffer(vm, this, SHARED)?.byte_length().into())
}

/// #sec-get-arraybuffer.prototype.maxbytelength
fn get_max_byte_length<const SHARED: bool>(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let buffer = require_buffer(vm, this, SHARED)?;
    Ok(buffer.max_byte_length.filter(|_| !buffer.is_detached()).unwrap_or(buffer.byte_length()).into())
}

/// #sec-get-arraybuffer.prototype.resizable, #sec-get-sharedarraybuffer.prototype.growable
fn is_resizable<const SHARED: bool>(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    Ok(require_buffer(vm, this, SHARED)?.max_byte_length.is_some().into())
}

/// #sec-arraybuffer.prototype.resize, #sec-sharedarraybuffer.prototype.grow
fn resize<const SHARED: bool>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let buffer = require_buffer(vm, this, SHARED)?;
    let Some(max_length) = buffer.max_byte_length else {
        return Err(vm.throw_type_error(format!("This {} has no maxByteLength", get_class_name(SHARED))));
    };
    let length = vm.to_index(args.get(0), INVALID_LENGTH)?;
    let old_length = require_attached_length(vm, buffer)?;
    if length > max_length as u64 || (SHARED && length < old_length) {
        return Err(vm.throw_range_error(INVALID_LENGTH));
    }
    buffer.resize(vm, length as usize).map(|()| Value::UNDEFINED)
}

/// #sec-arraybuffer.prototype.slice, #sec-sharedarraybuffer.prototype.slice
fn slice<const SHARED: bool>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let buffer = require_buffer(vm, this, SHARED)?;
    let length = require_attached_length(vm, buffer)?;
    let range = vm.to_relative_range(args.get(0), args.get(1), length)?;
    let count = range.end - range.start;
    let species =
        vm.species_constructor(buffer.object(), if SHARED { &SHARED_ARRAY_BUFFER } else { &ARRAY_BUFFER })?;
    let result = vm.construct(species, &[count.into()], species)?;
    let copy = require_buffer(vm, result.into(), SHARED)?;
    if require_attached_length(vm, copy)? < count {
        return Err(vm.throw_type_error("ArrayBuffer subclass returned too short a buffer"));
    }
    if copy.has_same_data_block(&buffer) {
        return Err(vm.throw_type_error("ArrayBuffer subclass returned this from species constructor"));
    }
    let end = range.end.min(require_attached_length(vm, buffer)?);
    if let Some(bytes) = buffer.bytes().get(range.start as usize..end as usize) {
        interruptible::copy_slice(&mut copy.bytes(), bytes)?;
    }
    Ok(result.into())
}

/// #sec-arraybuffercopyanddetach
fn copy_and_detach(vm: &mut Vm, this: Value, length: Value, keep_resizable: bool) -> Completion<Value> {
    let buffer = require_buffer(vm, this, false)?;
    let length = length.defined().map(|it| vm.to_index(it, INVALID_LENGTH)).transpose()?;
    let old_length = require_attached_length(vm, buffer)?;
    let (length, max_length) =
        (length.unwrap_or(old_length), buffer.max_byte_length.filter(|_| keep_resizable));
    if max_length.is_some_and(|max| length > max as u64) {
        return Err(vm.throw_range_error(INVALID_LENGTH));
    }
    let mut bytes;
    if length > old_length {
        bytes = vm.allocate_zeroed_bytes(length)?;
        interruptible::copy_slice(&mut bytes, &buffer.bytes())?;
        buffer.detach();
    } else {
        bytes = buffer.detach();
        bytes.truncate(length as usize);
        bytes.shrink_to_fit();
    }
    let prototype = vm.get_intrinsic(&PROTOTYPE);
    Ok(vm.new_array_buffer(prototype, bytes, max_length, false).into())
}
