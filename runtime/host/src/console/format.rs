//! Formats the arguments of `console.log`, substituting `%s` and the other format specifiers.

use crate::inspect::{Options, inspect, inspect_with, push_unquoted_text, unwrap_proxies};
use unsugar_runtime::extension::*;

/// Large enough that most lines need one allocation.
const INITIAL_LINE_CAPACITY: usize = 128;

pub fn format_values(vm: &mut Vm, values: &[Value]) -> Completion<String> {
    let mut text = String::with_capacity(INITIAL_LINE_CAPACITY);
    let Some((&first, mut rest)) = values.split_first() else { return Ok(text) };
    push_value(vm, &mut text, first)?;
    if first.is_string() && !rest.is_empty() && text.contains('%') {
        text = substitute_specifiers(vm, &text, &mut rest)?;
    }
    push_remaining_values(vm, &mut text, rest)?;
    Ok(text)
}

/// Appends each of `values` to `text`, preceded by a space.
pub fn push_remaining_values(vm: &mut Vm, text: &mut String, values: &[Value]) -> Completion<()> {
    values.iter().try_for_each(|&value| {
        text.push(' ');
        push_value(vm, text, value)
    })
}

fn push_value(vm: &mut Vm, text: &mut String, value: Value) -> Completion<()> {
    reserve_line_memory(vm, text, value)?;
    if value.is_object() {
        text.push_str(&inspect(vm, value)?);
    } else {
        push_unquoted_text(vm, text, value)?;
    }
    Ok(())
}

/// Checks that the memory limit allows `text` to be reallocated with `next` appended.
fn reserve_line_memory(vm: &mut Vm, text: &str, next: Value) -> Completion<()> {
    let next = next.as_string().map(|it| vm.flatten(it)).transpose()?;
    let estimate_utf8_bytes =
        |it: Str| it.len() * if it.len() > CHUNK_LENGTH && it.units().as_ascii().is_some() { 1 } else { 3 };
    vm.reserve_memory(2 * (text.len() + next.map_or(0, estimate_utf8_bytes))).map(drop)
}

/// Replaces the specifiers in `template`, consuming their arguments from the front of `values`.
fn substitute_specifiers(vm: &mut Vm, template: &str, values: &mut &[Value]) -> Completion<String> {
    let mut text = String::with_capacity(INITIAL_LINE_CAPACITY);
    let mut characters = template.chars().peekable();
    while let Some(character) = characters.next() {
        vm.check_termination()?;
        if character != '%' || characters.next_if_eq(&'%').is_some() {
            text.push(character);
        } else if let Some((&value, rest)) = values.split_first()
            && let Some(specifier) = characters.next_if(|&it| "sdifjoOc".contains(it))
        {
            *values = rest;
            push_converted_value(vm, &mut text, specifier, value)?;
        } else {
            text.push('%');
        }
    }
    Ok(text)
}

fn push_converted_value(vm: &mut Vm, text: &mut String, specifier: char, value: Value) -> Completion<()> {
    reserve_line_memory(vm, text, value)?;
    let push_inspected = |vm: &mut Vm, text: &mut String, depth, shows_hidden| {
        let options = Options { depth, shows_hidden, shows_proxy: shows_hidden, ..Options::default() };
        inspect_with(vm, value, options).map(|it| text.push_str(&it))
    };
    let converted = match (specifier, value.unpack()) {
        ('c', _) => return Ok(()),
        ('o', _) => return push_inspected(vm, text, 4, true),
        ('O', _) => return push_inspected(vm, text, Options::default().depth, false),
        ('s', Unpacked::Object(object)) if !has_custom_to_string(vm, object) => {
            return push_inspected(vm, text, 0, false);
        }
        ('s', Unpacked::Object(_)) => vm.to_string(value)?.into(),
        ('j', _) => to_json(vm, value)?,
        ('s', _) | ('d' | 'i', Unpacked::BigInt(_)) => value,
        (_, Unpacked::Symbol(_)) => Value::NAN,
        ('d', _) => vm.to_number(value)?.into(),
        _ => {
            let parse =
                vm.get_intrinsic(if specifier == 'i' { &number::PARSE_INT } else { &number::PARSE_FLOAT });
            vm.call(parse, Value::UNDEFINED, &[value])?
        }
    };
    push_unquoted_text(vm, text, converted)
}

/// Whether `object` is a function, or has a `toString` or `Symbol.toPrimitive` method defined by script.
fn has_custom_to_string(vm: &mut Vm, object: Object) -> bool {
    let Some(object) = unwrap_proxies(object) else { return false };
    object.is_callable()
        || [Name::ToString, Name::SymbolToPrimitive].into_iter().any(|name| {
            let method =
                vm.peek_property(object, name).and_then(Property::value).and_then(Value::as_callable);
            method.is_some_and(|it| it.data::<Native>().is_none())
        })
}

fn to_json(vm: &mut Vm, value: Value) -> Completion<Value> {
    let stringify = vm.new_function("stringify", 3, json::stringify, &[]);
    let result = vm.call(stringify, Value::UNDEFINED, &[value]);
    vm.catch_outcome(result)?.or_else(|thrown| {
        let message = thrown.as_object().and_then(|it| vm.peek_utf8(it, Name::Message));
        match message.is_some_and(|it| it.starts_with(json::CIRCULAR_MESSAGE)) {
            true => Ok(vm.new_string("[Circular]").into()),
            false => Err(vm.throw(thrown)),
        }
    })
}
