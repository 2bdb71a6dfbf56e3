//! `RegExp.prototype`: its table, its accessors, `toString` and `compile`.

use super::state::{Unmodified, record_original_slots};
use super::{Pattern, REGEXP, RegExp, State, exec, get_flags, protocol, replace, require_this_object};
use crate::builtins::prelude::*;
use crate::regexp::Flags;

pub static PROTOTYPE: Builtin = Builtin::prototype(&REGEXP)
    .members(GUARDED_MEMBERS)
    .and(&[
        getter("get source", get_source),
        method("compile", 2, compile),
        method("toString", 0, to_string),
        method("test", 1, exec::test),
        method("[Symbol.matchAll]", 1, protocol::match_all),
        method("[Symbol.replace]", 2, replace::replace),
        method("[Symbol.search]", 1, protocol::search),
        method("[Symbol.split]", 2, protocol::split),
    ])
    .then(record_original_slots);

/// The properties that the generic algorithms read, except `constructor`, which occupies the preceding slot.
const GUARDED_MEMBERS: &[Member] = &[
    method("exec", 1, exec::exec),
    method("[Symbol.match]", 1, protocol::r#match),
    getter("get dotAll", |vm, this, _| get_flag(vm, this, Flags::DOT_ALL)),
    getter("get flags", get_flags_string),
    getter("get global", |vm, this, _| get_flag(vm, this, Flags::GLOBAL)),
    getter("get hasIndices", |vm, this, _| get_flag(vm, this, Flags::HAS_INDICES)),
    getter("get ignoreCase", |vm, this, _| get_flag(vm, this, Flags::IGNORE_CASE)),
    getter("get multiline", |vm, this, _| get_flag(vm, this, Flags::MULTILINE)),
    getter("get sticky", |vm, this, _| get_flag(vm, this, Flags::STICKY)),
    getter("get unicode", |vm, this, _| get_flag(vm, this, Flags::UNICODE)),
    getter("get unicodeSets", |vm, this, _| get_flag(vm, this, Flags::UNICODE_SETS)),
];

pub const GUARDED_SLOT_COUNT: usize = 1 + GUARDED_MEMBERS.len();

const FLAG_PROPERTIES: [(&str, &str); 8] = [
    ("hasIndices", "d"),
    ("global", "g"),
    ("ignoreCase", "i"),
    ("multiline", "m"),
    ("dotAll", "s"),
    ("unicode", "u"),
    ("unicodeSets", "v"),
    ("sticky", "y"),
];

/// Returns `None` if `this` is `RegExp.prototype`, and throws if it is any other non-RegExp.
fn get_this_regexp(vm: &mut Vm, this: Value) -> Completion<Option<Instance<RegExp>>> {
    match this.data() {
        None if this != State::get(vm).prototype.into() => {
            Err(vm.throw_incompatible_receiver(this, "RegExp"))
        }
        regexp => Ok(regexp),
    }
}

/// #sec-regexphasflag
fn get_flag(vm: &mut Vm, this: Value, flag: Flags) -> Completion<Value> {
    Ok(get_this_regexp(vm, this)?.map_or(Value::UNDEFINED, |regexp| regexp.flags().contains(flag).into()))
}

/// #sec-get-regexp.prototype.flags
fn get_flags_string(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let regexp = require_this_object(vm, this)?;
    if let Some(unmodified) = Unmodified::from_object(vm, regexp) {
        return Ok(vm.new_string(&unmodified.pattern.flags().to_string()).into());
    }
    let mut letters = String::new();
    for (name, letter) in FLAG_PROPERTIES {
        if vm.get(regexp, name)?.to_boolean() {
            letters.push_str(letter);
        }
    }
    Ok(vm.new_string(&letters).into())
}

/// #sec-get-regexp.prototype.source
fn get_source(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let source = get_this_regexp(vm, this)?.map_or(vm.get_empty_string(), |regexp| regexp.source());
    Ok(super::escape::escape_pattern(vm, source)?.into())
}

/// #sec-regexp.prototype.tostring
fn to_string(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let regexp = require_this_object(vm, this)?;
    let source = vm.get(regexp, "source")?;
    let mut builder = StringBuilder::default();
    for part in [vm.to_string(source)?, get_flags(vm, regexp)?] {
        builder.push_str("/");
        builder.push(part.units());
    }
    Ok(builder.finish(vm)?.into())
}

/// #sec-regexp.prototype.compile
fn compile(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let regexp = vm.require_this::<RegExp>(this, "RegExp")?;
    regexp.pattern.set(
        regexp,
        match args.get(0).data::<RegExp>() {
            Some(other) if args.get(1).is_undefined() => other.pattern.get(),
            Some(_) => {
                return Err(
                    vm.throw_type_error("Cannot supply flags when constructing one RegExp from another")
                );
            }
            None => Pattern::from_values(vm, args.get(0), args.get(1))?,
        },
    );
    vm.set(regexp.object(), Name::LastIndex, 0)?;
    Ok(this)
}
