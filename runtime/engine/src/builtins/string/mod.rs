//! The `String` constructor, its prototype's members, and shared argument conversions. #sec-string-objects

mod collate;
mod html;
mod iterator;
mod parts;
mod patterns;
mod replace;
mod search;
mod unicode;

use super::boolean::wrap_if_constructed;
use super::prelude::*;
use super::symbol::symbol_descriptive_string;
use crate::object::{Native, unwrap_primitive};
use crate::value::Rope;
use crate::vm::Throw;
pub use patterns::SplitResult;
pub use replace::{Match, Replacement, Replacer};

pub static STRING: Builtin = Builtin::constructor("String", 1, construct, Some(&PROTOTYPE)).members(&[
    method("fromCharCode", 1, from_char_code),
    method("fromCodePoint", 1, from_code_point),
    method("raw", 1, raw),
]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&STRING)
    .wrapping(|vm| vm.get_empty_string().into())
    .members(&[
        method("at", 1, parts::at),
        method("charAt", 1, parts::char_at),
        method("charCodeAt", 1, parts::char_code_at),
        method("codePointAt", 1, parts::code_point_at),
        method("concat", 1, parts::concat),
        method("endsWith", 1, search::ends_with),
        method("includes", 1, search::includes),
        method("indexOf", 1, search::index_of),
        method("isWellFormed", 0, unicode::is_well_formed),
        method("lastIndexOf", 1, search::last_index_of),
        method("localeCompare", 1, collate::locale_compare),
        method("match", 1, patterns::r#match),
        method("matchAll", 1, patterns::match_all),
        method("normalize", 0, unicode::normalize),
        method("padEnd", 1, parts::pad::<false>),
        method("padStart", 1, parts::pad::<true>),
        method("repeat", 1, parts::repeat),
        method("replace", 2, patterns::replace::<false>),
        method("replaceAll", 2, patterns::replace::<true>),
        method("search", 1, patterns::search),
        method("slice", 2, parts::slice),
        method("split", 2, patterns::split),
        method("startsWith", 1, search::starts_with),
        method("substr", 2, parts::substr),
        method("substring", 2, parts::substring),
        method("toLocaleLowerCase", 0, unicode::to_lower_case),
        method("toLocaleUpperCase", 0, unicode::to_upper_case),
        method("toLowerCase", 0, unicode::to_lower_case),
        method("toString", 0, value_of),
        method("toUpperCase", 0, unicode::to_upper_case),
        method("toWellFormed", 0, unicode::to_well_formed),
        method("trim", 0, parts::trim::<true, true>),
        link("trimEnd", &TRIM_END),
        link("trimLeft", &TRIM_START),
        link("trimRight", &TRIM_END),
        link("trimStart", &TRIM_START),
        method("valueOf", 0, value_of),
        method("[Symbol.iterator]", 0, iterator::create_iterator),
    ])
    .and(html::METHODS);

static TRIM_START: Builtin = Builtin::function("trimStart", 0, parts::trim::<true, false>);
static TRIM_END: Builtin = Builtin::function("trimEnd", 0, parts::trim::<false, true>);

/// #sec-string-constructor-string-value
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    let string = match args.get(0).as_symbol() {
        Some(symbol) if new_target.is_undefined() => symbol_descriptive_string(vm, symbol)?.into(),
        _ if args.is_empty() => vm.get_empty_string().into(),
        _ => vm.to_rope(args.get(0))?.into(),
    };
    wrap_if_constructed(vm, new_target, &PROTOTYPE, string)
}

/// #sec-string.fromcharcode
fn from_char_code(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    if let [code] = *args {
        let unit = vm.to_int32(code)? as u16;
        return Ok(vm.get_unit_string(unit).into());
    }
    let mut builder = StringBuilder::with_capacity(args.len());
    for &code in args.iter() {
        builder.push_unit(vm.to_int32(code)? as u16);
    }
    Ok(builder.finish(vm)?.into())
}

/// #sec-string.fromcodepoint
fn from_code_point(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let mut builder = StringBuilder::with_capacity(args.len());
    for &code in args.iter() {
        let number = vm.to_number(code)?;
        if f64::from(number as u32) != number || number as u32 > char::MAX.into() {
            let formatted = vm.number_to_string(number);
            return Err(vm.throw_range_error(format!("Invalid code point {formatted}")));
        }
        builder.push_code_point(number as u32);
    }
    Ok(builder.finish(vm)?.into())
}

/// #sec-string.raw
fn raw(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let cooked = vm.to_object(args.get(0))?;
    let literals = vm.get(cooked, "raw")?;
    let literals = vm.to_object(literals)?;
    let count = vm.length_of_array_like(literals)?;
    let (mut builder, mut substitutions) = (StringBuilder::default(), args.from(1).iter());
    vm.for_each(0..count, |vm, index| {
        let literal = vm.get(literals, index)?;
        builder.push(vm.to_string(literal)?.units());
        if let Some(&substitution) = substitutions.next().filter(|_| index + 1 < count) {
            builder.push(vm.to_string(substitution)?.units());
        }
        builder.check_status(vm)
    })?;
    Ok(builder.finish(vm)?.into())
}

/// #sec-thisstringvalue
fn value_of(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    Some(unwrap_primitive(this))
        .filter(|it| it.is_string())
        .ok_or_else(|| vm.throw_incompatible_receiver(this, "String"))
}

/// Applies RequireObjectCoercible and ToString to `this`, and flattens the result.
#[inline(always)]
fn get_this_string(vm: &mut Vm, this: Value, args: Args) -> Completion<Str> {
    let string = get_this_rope(vm, this, args)?;
    vm.flatten(string)
}

/// [`get_this_string`] without flattening, for methods that read only part of the receiver.
#[inline(always)]
fn get_this_rope(vm: &mut Vm, this: Value, args: Args) -> Completion<Rope> {
    if let Some(string) = this.as_string() {
        return Ok(string);
    }
    require_coercible(vm, this, args)?;
    vm.to_rope(this)
}

/// #sec-requireobjectcoercible
#[inline(always)]
fn require_coercible(vm: &mut Vm, this: Value, args: Args) -> Completion<()> {
    if this.is_nullish() { Err(throw_method_error(vm, args, "called on null or undefined")) } else { Ok(()) }
}

fn get_method_name(args: Args) -> &'static str {
    args.callee().data::<Native>().map_or("", |native| native.name)
}

#[cold]
fn throw_method_error(vm: &mut Vm, args: Args, problem: &str) -> Throw {
    vm.throw_type_error(format!("String.prototype.{} {problem}", get_method_name(args)))
}

/// ToIntegerOrInfinity, saturated to `i32`, whose range exceeds the maximum string length.
#[inline(always)]
fn to_offset(vm: &mut Vm, value: Value) -> Completion<i32> {
    value.as_int().map_or_else(|| Ok(vm.to_integer_or_infinity(value)? as i32), Ok)
}

/// Converts `value` to an index clamped to `0..=len`. Returns `default` if `value` is undefined.
#[inline(always)]
fn to_position(vm: &mut Vm, value: Value, len: usize, default: usize) -> Completion<usize> {
    Ok(if value.is_undefined() { default } else { len.min(to_offset(vm, value)?.max(0) as usize) })
}
