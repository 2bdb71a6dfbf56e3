//! The `String.prototype` methods that index, slice, trim, concatenate and pad.

use super::{get_this_rope, get_this_string, require_coercible, to_offset, to_position};
use crate::builtins::prelude::*;
use crate::value::{MAX_STRING_LENGTH, Rope};

/// Converts `this` to a string and the first argument to an index. A negative index wraps out of range.
#[inline(always)]
fn get_this_and_index(vm: &mut Vm, this: Value, args: Args) -> Completion<(Rope, usize)> {
    Ok((get_this_rope(vm, this, args)?, to_offset(vm, args.get(0))? as usize))
}

/// #sec-string.prototype.at
pub fn at(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, offset) = (get_this_rope(vm, this, args)?, to_offset(vm, args.get(0))?);
    let index = if offset < 0 { offset + string.len() as i32 } else { offset };
    Ok(vm
        .get_code_unit(string, index as usize)?
        .map_or(Value::UNDEFINED, |unit| vm.get_unit_string(unit).into()))
}

/// #sec-string.prototype.charat
pub fn char_at(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, index) = get_this_and_index(vm, this, args)?;
    Ok(vm
        .get_code_unit(string, index)?
        .map_or(vm.name(Name::Empty).into(), |unit| vm.get_unit_string(unit).into()))
}

/// #sec-string.prototype.charcodeat
pub fn char_code_at(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, index) = get_this_and_index(vm, this, args)?;
    Ok(vm.get_code_unit(string, index)?.map_or(Value::NAN, Value::from))
}

/// #sec-string.prototype.codepointat
pub fn code_point_at(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, index) = get_this_and_index(vm, this, args)?;
    let (window, offset) = vm.read_window(string, index, 2)?;
    Ok(window.units().code_point_at(offset).map_or(Value::UNDEFINED, |(code_point, _)| code_point.into()))
}

/// #sec-string.prototype.slice
pub fn slice(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let string = get_this_rope(vm, this, args)?;
    let start = to_relative_position(vm, args.get(0), string.len(), 0)?;
    let end = to_relative_position(vm, args.get(1), string.len(), string.len())?;
    Ok(vm.slice_rope(string, start..end.max(start))?.into())
}

/// #sec-string.prototype.substring
pub fn substring(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let string = get_this_rope(vm, this, args)?;
    let start = to_position(vm, args.get(0), string.len(), 0)?;
    let end = to_position(vm, args.get(1), string.len(), string.len())?;
    Ok(vm.slice_rope(string, start.min(end)..start.max(end))?.into())
}

/// #sec-string.prototype.substr
pub fn substr(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let string = get_this_rope(vm, this, args)?;
    let start = to_relative_position(vm, args.get(0), string.len(), 0)?;
    let length = to_position(vm, args.get(1), string.len() - start, string.len() - start)?;
    Ok(vm.slice_rope(string, start..start + length)?.into())
}

#[inline(always)]
fn to_relative_position(vm: &mut Vm, value: Value, len: usize, default: usize) -> Completion<usize> {
    Ok(vm.to_relative_index(value, len as u64, default as u64)? as usize)
}

/// #sec-trimstring
pub fn trim<const START: bool, const END: bool>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let string = get_this_string(vm, this, args)?;
    let rest = if START { string.units().trim_start()? } else { string.units() };
    let start = string.len() - rest.len();
    let length = if END { rest.trim_end()?.len() } else { rest.len() };
    Ok(vm.substring(string, start..start + length).into())
}

/// #sec-string.prototype.concat
pub fn concat(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    require_coercible(vm, this, args)?;
    let mut joined = vm.to_rope(this)?;
    for &argument in args.iter() {
        let next = vm.to_rope(argument)?;
        joined = vm.concat(joined, next)?;
    }
    Ok(joined.into())
}

/// #sec-string.prototype.repeat
pub fn repeat(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, count) = (get_this_string(vm, this, args)?, vm.to_number(args.get(0))?);
    if count <= -1.0 || count == f64::INFINITY {
        let formatted = vm.number_to_string(count);
        return Err(vm.throw_range_error(format!("Invalid count value: {formatted}")));
    }
    let length = string.len().saturating_mul(count as usize);
    let mut builder = create_builder(vm, length)?;
    builder.push_cycled(string.units(), length);
    Ok(builder.finish(vm)?.into())
}

/// Checks `length` against the maximum string length and the memory limit. May collect garbage.
fn create_builder(vm: &mut Vm, length: usize) -> Completion<StringBuilder> {
    if length > MAX_STRING_LENGTH {
        return Err(vm.throw_string_too_long());
    }
    vm.require_memory(length).map(|()| StringBuilder::default())
}

/// #sec-stringpaddingbuiltinsimpl
pub fn pad<const AT_START: bool>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let string = get_this_string(vm, this, args)?;
    let length = to_offset(vm, args.get(0))?.max(0) as usize;
    if length <= string.len() {
        return Ok(string.into());
    }
    let filler = args.get(1).defined().map(|it| vm.to_string(it)).transpose()?;
    let mut builder = create_builder(vm, if filler.is_some_and(Str::is_empty) { 0 } else { length })?;
    if !AT_START {
        builder.push(string.units());
    }
    builder.push_cycled(filler.as_ref().map_or(Units::Latin1(b" "), Str::units), length - string.len());
    if AT_START {
        builder.push(string.units());
    }
    Ok(builder.finish(vm)?.into())
}
