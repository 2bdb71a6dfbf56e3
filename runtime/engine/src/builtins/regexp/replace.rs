//! `RegExp.prototype[Symbol.replace]`.

use std::ops::Range;

use super::exec::{MatchFlags, create_groups_object, regexp_exec, search_from_last_index};
use super::state::Unmodified;
use super::{Pattern, get_flags, require_this_object};
use crate::builtins::prelude::*;
use crate::builtins::string::{Match, Replacement, Replacer};
use crate::regexp::Flags;
use crate::vm::MAX_ARGUMENTS;

fn replace_with_unmodified_regexp(
    vm: &mut Vm,
    unmodified: Unmodified,
    subject: Str,
    replacement: Replacement,
) -> Completion<Value> {
    let (mut replacer, mut from) = (Replacer::new(subject), 0);
    if !vm.root_value(unmodified.pattern).has_flag(Flags::GLOBAL) {
        if let Some(found) = search_from_last_index(vm, unmodified.state, unmodified.regexp, subject)? {
            replace_latest_match(vm, unmodified, found, replacement, &mut replacer)?;
        }
        return replacer.finish(vm);
    }
    unmodified.regexp.store_last_index(0);
    if let Replacement::Function(function) = replacement {
        call_for_each_match(vm, unmodified, function, &mut replacer)?;
    } else {
        while let Some(found) = unmodified.state.search_next(vm, &unmodified.pattern, subject, &mut from)? {
            vm.with_handle_scope(|vm| {
                replace_latest_match(vm, unmodified, found, replacement, &mut replacer)
            })?;
        }
    }
    replacer.finish(vm)
}

#[inline]
fn replace_latest_match(
    vm: &mut Vm,
    Unmodified { state, pattern, .. }: Unmodified,
    range: Range<usize>,
    replacement: Replacement,
    replacer: &mut Replacer,
) -> Completion<()> {
    let subject = replacer.subject;
    match replacement {
        Replacement::Literal(literal) => replacer.replace(vm, range, literal),
        Replacement::Template(template) => {
            let captures = if pattern.group_keys.is_empty() { Vec::new() } else { state.get_captures(vm) };
            let groups = create_groups_object(vm, &pattern, &captures);
            let capture = |group| state.get_capture_range(group).map(|range| subject.units().slice(range));
            replacer.substitute(
                vm,
                Match { range, capture_count: state.capture_count(), capture, groups },
                template,
            )
        }
        Replacement::Function(function) => {
            let mut arguments = state.get_captures(vm);
            arguments.push(range.start.into());
            push_trailing_arguments(vm, &pattern, subject, &mut arguments);
            replacer.replace_by_call(vm, range, function, &arguments)
        }
    }
}

/// Finds every match before calling `function`, like the generic algorithm: `RegExp.$1` makes the order
/// observable.
fn call_for_each_match(
    vm: &mut Vm,
    unmodified: Unmodified,
    function: Object,
    replacer: &mut Replacer,
) -> Completion<()> {
    let (subject, mut from) = (replacer.subject, 0);
    // One record per match: its captures, followed by its start index.
    let (records, record_length) = (vm.new_array(&[]), unmodified.pattern.regex.capture_count() + 1);
    while let Some(found) = unmodified.state.search_next(vm, &unmodified.pattern, subject, &mut from)? {
        vm.with_handle_scope(|vm| {
            unmodified.state.push_captures(vm, records)?;
            vm.array_push(records, found.start)
        })?;
    }
    if vm.get_array_length(records) as usize != records.elements().len() {
        return Err(vm.throw_range_error("Too many matches"));
    }
    let mut arguments = Vec::new();
    vm.for_each(0..records.elements().len() / record_length, |vm, record_index| {
        arguments.clear();
        arguments
            .extend_from_slice(&records.element_values()[record_index * record_length..][..record_length]);
        let start =
            arguments[record_length - 1].as_int().expect("a record ends with the match index") as usize;
        let end = start + arguments[0].as_string().expect("capture 0 is a string").len();
        push_trailing_arguments(vm, &unmodified.pattern, subject, &mut arguments);
        replacer.replace_by_call(vm, start..end, function, &arguments)
    })
}

/// Appends `subject` and the groups object, if any, to `arguments`, which holds the captures and the index.
#[inline]
fn push_trailing_arguments(vm: &mut Vm, pattern: &Pattern, subject: Str, arguments: &mut Vec<Value>) {
    arguments.push(subject.into());
    arguments.extend(create_groups_object(vm, pattern, arguments).map(Value::from));
}

/// #sec-regexp.prototype-%symbol.replace%
pub fn replace(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let regexp = require_this_object(vm, this)?;
    let subject = vm.to_string(args.get(0))?;
    let replacement = Replacement::new(vm, args.get(1))?;
    if let Some(unmodified) = Unmodified::from_object(vm, regexp) {
        return replace_with_unmodified_regexp(vm, unmodified, subject, replacement);
    }
    let match_flags = MatchFlags::from_string(get_flags(vm, regexp)?);
    if match_flags.is_global {
        vm.set(regexp, Name::LastIndex, 0)?;
    }
    let results = vm.new_array(&[]);
    while vm.with_handle_scope(|vm| {
        let Some(result) = regexp_exec(vm, regexp, subject)? else { return Ok(false) };
        vm.array_push(results, result)?;
        if match_flags.is_global {
            match_flags.advance_past_match(vm, regexp, subject, result)?;
        }
        Ok(match_flags.is_global)
    })? {}
    let (mut replacer, count) = (Replacer::new(subject), vm.get_array_length(results));
    vm.for_each(0..count, |vm, index| {
        let result = vm.get(results, index)?;
        let result = vm.to_object(result)?;
        replace_result(vm, result, replacement, &mut replacer)
    })?;
    replacer.finish(vm)
}

/// Replaces the match described by `result`, an arbitrary object that an `exec` method returned.
fn replace_result(
    vm: &mut Vm,
    result: Object,
    replacement: Replacement,
    replacer: &mut Replacer,
) -> Completion<()> {
    let capture_count = vm.length_of_array_like(result)?;
    let matched = vm.get(result, Key::index(0))?;
    let matched = vm.to_string(matched)?;
    let position = vm.get(result, Name::Index)?;
    let position = (vm.to_integer_or_infinity(position)? as usize).min(replacer.subject.len());
    let mut captures = vec![Some(matched)];
    for group in 1..capture_count {
        if captures.len() > MAX_ARGUMENTS {
            return Err(vm.throw_range_error("Too many captures"));
        }
        let capture = vm.get(result, group)?.defined();
        captures.push(capture.map(|it| vm.to_string(it)).transpose()?);
    }
    let (range, groups) = (position..position + matched.len(), vm.get(result, Name::Groups)?.defined());
    match replacement {
        Replacement::Literal(template) | Replacement::Template(template) => {
            let groups = groups.map(|it| vm.to_object(it)).transpose()?;
            let capture = |group: usize| captures[group].as_ref().map(Str::units);
            replacer.substitute(vm, Match { range, capture_count: captures.len(), capture, groups }, template)
        }
        Replacement::Function(function) => {
            let captures = captures.iter().map(|it| it.map_or(Value::UNDEFINED, Value::from));
            let arguments: Vec<_> =
                captures.chain([position.into(), replacer.subject.into()]).chain(groups).collect();
            replacer.replace_by_call(vm, range, function, &arguments)
        }
    }
}
