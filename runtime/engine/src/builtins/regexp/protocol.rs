//! The `RegExp.prototype` methods for `Symbol.match`, `Symbol.matchAll`, `Symbol.search` and `Symbol.split`.

use super::exec::{MatchFlags, builtin_exec, get_last_index, regexp_exec};
use super::state::{Unmodified, get_advance_length};
use super::{Pattern, REGEXP, get_flags, has_flag, require_this_object};
use crate::builtins::iterator;
use crate::builtins::prelude::*;
use crate::builtins::string::SplitResult;
use crate::regexp::Flags;

fn match_unmodified_regexp(vm: &mut Vm, unmodified: Unmodified, subject: Str) -> Completion<Option<Object>> {
    if !unmodified.pattern.has_flag(Flags::GLOBAL) {
        return builtin_exec(vm, unmodified.state, unmodified.regexp, subject);
    }
    unmodified.regexp.store_last_index(0);
    let mut from = 0;
    collect_matches(vm, |vm| {
        let found = unmodified.state.search_next(vm, &unmodified.pattern, subject, &mut from)?;
        Ok(found.map(|range| vm.substring(subject, range)))
    })
}

/// #sec-regexp.prototype-%symbol.match%
pub fn r#match(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let regexp = require_this_object(vm, this)?;
    let subject = vm.to_string(args.get(0))?;
    if let Some(unmodified) = Unmodified::from_object(vm, regexp) {
        return Ok(match_unmodified_regexp(vm, unmodified, subject)?.into());
    }
    let match_flags = MatchFlags::from_string(get_flags(vm, regexp)?);
    if !match_flags.is_global {
        return Ok(regexp_exec(vm, regexp, subject)?.into());
    }
    vm.set(regexp, Name::LastIndex, 0)?;
    let matches = collect_matches(vm, |vm| {
        regexp_exec(vm, regexp, subject)?
            .map(|result| match_flags.advance_past_match(vm, regexp, subject, result))
            .transpose()
    })?;
    Ok(matches.into())
}

/// Collects the results of `next` into an array until it returns `None`. Returns `None` if there is no match.
#[inline]
fn collect_matches(
    vm: &mut Vm,
    mut next: impl FnMut(&mut Vm) -> Completion<Option<Str>>,
) -> Completion<Option<Object>> {
    let Some(first) = next(vm)? else { return Ok(None) };
    let array = vm.new_array(&[first.into()]);
    while vm
        .with_handle_scope(|vm| next(vm)?.map(|matched| vm.array_push(array, matched)).transpose())?
        .is_some()
    {}
    Ok(Some(array))
}

/// #sec-regexp.prototype-%symbol.search%
pub fn search(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let regexp = require_this_object(vm, this)?;
    let subject = vm.to_string(args.get(0))?;
    if let Some(unmodified) = Unmodified::from_object(vm, regexp) {
        let found = unmodified.state.search(vm, &unmodified.pattern, subject, 0)?;
        return Ok(found.map_or(Value::int(-1), |found| found.start.into()));
    }
    let previous = ensure_last_index(vm, regexp, Value::int(0))?;
    let result = regexp_exec(vm, regexp, subject)?;
    ensure_last_index(vm, regexp, previous)?;
    result.map_or(Ok(Value::int(-1)), |result| vm.get(result, Name::Index))
}

/// Sets `lastIndex` to `expected` if it differs, and returns the previous value.
fn ensure_last_index(vm: &mut Vm, regexp: Object, expected: Value) -> Completion<Value> {
    let current = vm.get(regexp, Name::LastIndex)?;
    if !vm.same_value(current, expected)? {
        vm.set(regexp, Name::LastIndex, expected)?;
    }
    Ok(current)
}

/// Fast path: one forward search per separator, instead of a sticky match attempt at each index.
fn split_by_unmodified_regexp(
    vm: &mut Vm,
    unmodified: Unmodified,
    subject: Str,
    limit: Value,
) -> Completion<Value> {
    let Unmodified { mut pattern, state, .. } = unmodified;
    if pattern.has_flag(Flags::STICKY) {
        pattern = Pattern::compile(vm, pattern.source, pattern.flags().without(Flags::STICKY))?;
    }
    let mut substrings = SplitResult::new(vm, subject, limit)?;
    if substrings.is_full() || (subject.is_empty() && state.search(vm, &pattern, subject, 0)?.is_some()) {
        return Ok(substrings.array.into());
    }
    let mut from = 0;
    while from < subject.len() && !substrings.is_full() {
        vm.with_handle_scope(|vm| {
            match state.search_next(vm, &pattern, subject, &mut from)? {
                Some(found) if found.end == substrings.start => {}
                Some(found) if found.start < subject.len() => {
                    substrings.split_at_separator(vm, found)?;
                    for group in 1..state.capture_count() {
                        let capture = state.get_capture(vm, group);
                        substrings.push(vm, capture)?;
                    }
                    from = substrings.start;
                }
                _ => from = subject.len(),
            }
            Ok(())
        })?;
    }
    substrings.finish(vm)
}

/// #sec-regexp.prototype-%symbol.split%
pub fn split(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let regexp = require_this_object(vm, this)?;
    let (subject, limit) = (vm.to_string(args.get(0))?, args.get(1));
    if let Some(unmodified) = Unmodified::from_object(vm, regexp)
        && !limit.is_object()
        && has_default_species(vm)
    {
        return split_by_unmodified_regexp(vm, unmodified, subject, limit);
    }
    let constructor = vm.species_constructor(regexp, &REGEXP)?;
    let flags = get_flags(vm, regexp)?;
    let sticky = vm.new_string(if has_flag(flags, b'y') { "" } else { "y" });
    let sticky_flags = vm.concat(flags, sticky)?;
    let splitter = vm.construct(constructor, &[this, sticky_flags.into()], constructor)?;
    let mut substrings = SplitResult::new(vm, subject, limit)?;
    if substrings.is_full() || (subject.is_empty() && regexp_exec(vm, splitter, subject)?.is_some()) {
        return Ok(substrings.array.into());
    }
    let (mut position, is_unicode) = (0, MatchFlags::from_string(flags).is_unicode);
    while position < subject.len() && !substrings.is_full() {
        position = match vm
            .with_handle_scope(|vm| try_split_at(vm, splitter, subject, position, &mut substrings))?
        {
            true => substrings.start,
            false => position + get_advance_length(subject, position as u64, is_unicode),
        };
    }
    substrings.finish(vm)
}

/// Appends a substring and the captures, and returns `true`, if `splitter` matches a separator at `position`.
fn try_split_at(
    vm: &mut Vm,
    splitter: Object,
    subject: Str,
    position: usize,
    substrings: &mut SplitResult,
) -> Completion<bool> {
    vm.set(splitter, Name::LastIndex, position)?;
    let Some(result) = regexp_exec(vm, splitter, subject)? else { return Ok(false) };
    let end = get_last_index(vm, splitter)?.min(subject.len() as u64) as usize;
    if end == substrings.start {
        return Ok(false);
    }
    substrings.split_at_separator(vm, position..end)?;
    if !substrings.is_full() {
        let length = vm.length_of_array_like(result)?;
        vm.find_map(1..length, |vm, group| {
            let capture = vm.get(result, group)?;
            substrings.push(vm, capture)?;
            Ok(substrings.is_full().then_some(()))
        })?;
    }
    Ok(true)
}

fn has_default_species(vm: &mut Vm) -> bool {
    let constructor = vm.get_intrinsic(&REGEXP);
    let getter = vm.peek_property(constructor, Name::SymbolSpecies).and_then(|it| it.accessor()?.getter);
    Value::from(getter).builtin_id() == BuiltinId::Species
}

/// #sec-regexp-prototype-%symbol.matchall%
pub fn match_all(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let regexp = require_this_object(vm, this)?;
    let subject = vm.to_string(args.get(0))?;
    let constructor = vm.species_constructor(regexp, &REGEXP)?;
    let flags = get_flags(vm, regexp)?;
    let matcher = vm.construct(constructor, &[this, flags.into()], constructor)?;
    let last_index = get_last_index(vm, regexp)?;
    vm.set(matcher, Name::LastIndex, last_index)?;
    let prototype = vm.get_intrinsic(&ITERATOR_PROTOTYPE);
    let matches = RegExpStringIterator {
        regexp: Field::new(Some(matcher)),
        subject,
        match_flags: MatchFlags::from_string(flags),
    };
    Ok(vm.new_instance(prototype, matches).into())
}

static ITERATOR_PROTOTYPE: Builtin = Builtin::object()
    .inherits(&iterator::PROTOTYPE)
    .members(&[next_method(get_next_value), tag("RegExp String Iterator")]);

/// #sec-regexp-string-iterator-objects
struct RegExpStringIterator {
    /// `None` once the iterator is exhausted.
    regexp: Field<Option<Object>>,
    subject: Str,
    match_flags: MatchFlags,
}

mark_fields!(RegExpStringIterator: regexp, subject; plain: match_flags);

impl ObjectData for RegExpStringIterator {}

/// #sec-%regexpstringiteratorprototype%.next
fn get_next_value(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let matches = vm.require_this::<RegExpStringIterator>(this, "RegExp String Iterator")?;
    let Some(regexp) = vm.root_value(matches.regexp.get()) else { return Ok(None) };
    let result = regexp_exec(vm, regexp, matches.subject)?;
    match result {
        Some(result) if matches.match_flags.is_global => {
            matches.match_flags.advance_past_match(vm, regexp, matches.subject, result)?;
        }
        _ => _ = matches.regexp.take(),
    }
    Ok(result.map(Value::from))
}
