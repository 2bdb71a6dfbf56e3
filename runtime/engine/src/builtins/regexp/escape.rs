//! `RegExp.escape`, and the escaping of a pattern for the `source` property.

use std::fmt::Write;

use crate::builtins::prelude::*;
use crate::value::is_white_space;

/// #sec-regexp.escape
pub fn escape(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let input =
        args.get(0).as_string().ok_or_else(|| vm.throw_type_error("Input argument must be a string"))?;
    let input = vm.flatten(input)?;
    let mut escaped = StringBuilder::with_capacity(input.len());
    vm.for_each(char::decode_utf16(input.units().iter()), |vm, decoded| {
        // Writing to a `StringBuilder` is infallible; `check_status` and `finish` report an excessive length.
        let _ = match decoded {
            // A leading letter or digit could continue an escape that comes before it.
            Ok(c)
                if (escaped.len() == 0 && c.is_ascii_alphanumeric())
                    || ",-=<>#&!%:;@~'`\" \u{A0}".contains(c) =>
            {
                write!(escaped, "\\x{:02x}", u32::from(c))
            }
            Ok(c) if "^$\\.*+?()[]{}|/".contains(c) => write!(escaped, "\\{c}"),
            Ok(c @ '\t'..='\r') => write!(escaped, "\\{}", char::from(b"tnvfr"[c as usize - 9])),
            Ok(c) if u16::try_from(c).is_ok_and(is_white_space) => write!(escaped, "\\u{:04x}", u32::from(c)),
            Ok(c) => escaped.write_char(c),
            Err(surrogate) => write!(escaped, "\\u{:04x}", surrogate.unpaired_surrogate()),
        };
        escaped.check_status(vm)
    })?;
    Ok(escaped.finish(vm)?.into())
}

/// #sec-escaperegexppattern
pub fn escape_pattern(vm: &mut Vm, source: Str) -> Completion<Str> {
    if source.is_empty() {
        return Ok(vm.new_string("(?:)"));
    }
    let mut builder = StringBuilder::with_capacity(source.len());
    let (mut in_class, mut is_escaped) = (false, false);
    for unit in source.units().iter() {
        let character = char::from_u32(unit.into()).unwrap_or_default();
        let escape_suffix = match character {
            '/' if !in_class => Some("/"),
            '\n' => Some("n"),
            '\r' => Some("r"),
            '\u{2028}' => Some("u2028"),
            '\u{2029}' => Some("u2029"),
            '[' | ']' if !is_escaped => {
                in_class = character == '[';
                None
            }
            _ => None,
        };
        match escape_suffix {
            Some(escape_suffix) => {
                builder.push_str(if is_escaped { "" } else { "\\" });
                builder.push_str(escape_suffix);
            }
            None => builder.push_unit(unit),
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    if builder.get_units(vm)? == source.units() { Ok(vm.root_value(source)) } else { builder.finish(vm) }
}
