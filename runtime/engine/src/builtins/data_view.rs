//! `DataView`. #sec-dataview-objects

use super::array_buffer::{require_attached_length, throw_detached_error};
use super::prelude::*;
use crate::object::{ArrayBuffer, DataView, ElementKind};

pub static DATA_VIEW: Builtin = Builtin::constructor("DataView", 1, construct, Some(&PROTOTYPE));

macro_rules! getters_and_setters {
    ($($kind:ident)+) => {[$(
        method(concat!("get", stringify!($kind)), 1, |vm, this, args| {
            get_view_value::<{ ElementKind::$kind.size() }>(vm, this, args, ElementKind::$kind)
        }),
        method(concat!("set", stringify!($kind)), 2, |vm, this, args| {
            set_view_value::<{ ElementKind::$kind.size() }>(vm, this, args, ElementKind::$kind)
        }),
    )+]};
}

pub static PROTOTYPE: Builtin = Builtin::prototype(&DATA_VIEW)
    .members(&[
        getter("get buffer", |vm, this, _| Ok(require_view(vm, this)?.buffer.into())),
        getter("get byteLength", get_byte_length),
        getter("get byteOffset", get_byte_offset),
        tag("DataView"),
    ])
    .and(&getters_and_setters!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64));

const OUT_OF_BOUNDS: &str = "Offset is outside the bounds of the DataView";

/// #sec-dataview-buffer-byteoffset-bytelength
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    vm.require_new(new_target, "DataView")?;
    let Some(buffer) = args.get(0).data::<ArrayBuffer>() else {
        return Err(vm.throw_type_error("First argument to DataView constructor must be an ArrayBuffer"));
    };
    let offset = vm.to_index(args.get(1), "Start offset is outside the bounds of the buffer")?;
    let check_bounds = |vm: &mut Vm, length: Option<u64>, buffer_length| match length {
        _ if offset > buffer_length => {
            Err(vm.throw_range_error(format!("Start offset {offset} is outside the bounds of the buffer")))
        }
        Some(length) if offset + length > buffer_length => {
            Err(vm.throw_range_error(format!("Invalid DataView length {length}")))
        }
        _ => Ok(()),
    };
    let buffer_length = require_attached_length(vm, buffer)?;
    check_bounds(vm, None, buffer_length)?;
    let length = args.get(2).defined().map(|it| vm.to_index(it, "Invalid DataView length")).transpose()?;
    check_bounds(vm, length, buffer_length)?;
    let prototype = vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?;
    let buffer_length = require_attached_length(vm, buffer)?;
    check_bounds(vm, length, buffer_length)?;
    let view = DataView { buffer, byte_offset: offset as usize, fixed_length: length.map(|it| it as usize) };
    Ok(vm.new_instance(prototype, view).into())
}

#[inline]
fn require_view(vm: &mut Vm, this: Value) -> Completion<Instance<DataView>> {
    vm.require_this(this, "DataView")
}

#[inline]
fn require_byte_length(vm: &mut Vm, view: Instance<DataView>) -> Completion<usize> {
    view.byte_length().ok_or_else(|| match view.buffer.is_detached() {
        true => throw_detached_error(vm),
        false => vm.throw_type_error("The DataView is outside the bounds of its buffer"),
    })
}

/// #sec-get-dataview.prototype.bytelength
fn get_byte_length(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let view = require_view(vm, this)?;
    require_byte_length(vm, view).map(Value::from)
}

/// #sec-get-dataview.prototype.byteoffset
fn get_byte_offset(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let view = require_view(vm, this)?;
    require_byte_length(vm, view).map(|_| view.byte_offset.into())
}

/// Returns the buffer offset of `index`, or throws if `index + size` exceeds the length of `view`.
#[inline]
fn get_buffer_offset(vm: &mut Vm, view: Instance<DataView>, index: u64, size: usize) -> Completion<usize> {
    if index + size as u64 > require_byte_length(vm, view)? as u64 {
        return Err(vm.throw_range_error(OUT_OF_BOUNDS));
    }
    Ok(view.byte_offset + index as usize)
}

/// Converts `bytes` between native byte order and the order that `little_endian` selects.
#[inline(always)]
fn convert_byte_order<const SIZE: usize>(bytes: &mut [u8; SIZE], little_endian: Value) {
    if little_endian.to_boolean() != cfg!(target_endian = "little") {
        bytes.reverse();
    }
}

/// #sec-getviewvalue
#[inline]
fn get_view_value<const SIZE: usize>(
    vm: &mut Vm,
    this: Value,
    args: Args,
    kind: ElementKind,
) -> Completion<Value> {
    let view = require_view(vm, this)?;
    let index = vm.to_index(args.get(0), OUT_OF_BOUNDS)?;
    let offset = get_buffer_offset(vm, view, index, SIZE)?;
    let mut bytes = [0; SIZE];
    bytes.copy_from_slice(&view.buffer.bytes()[offset..][..SIZE]);
    convert_byte_order(&mut bytes, args.get(1));
    Ok(kind.read(vm, &bytes))
}

/// #sec-setviewvalue
#[inline]
fn set_view_value<const SIZE: usize>(
    vm: &mut Vm,
    this: Value,
    args: Args,
    kind: ElementKind,
) -> Completion<Value> {
    let view = require_view(vm, this)?;
    let index = vm.to_index(args.get(0), OUT_OF_BOUNDS)?;
    let mut bytes = [0; SIZE];
    kind.write(&mut bytes, kind.convert(vm, args.get(1))?);
    convert_byte_order(&mut bytes, args.get(2));
    let offset = get_buffer_offset(vm, view, index, SIZE)?;
    view.buffer.bytes()[offset..][..SIZE].copy_from_slice(&bytes);
    Ok(Value::UNDEFINED)
}
