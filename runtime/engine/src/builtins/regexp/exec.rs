//! Running a RegExp once: `exec`, `test`, and the arrays that describe a match.

use std::ops::Range;

use super::state::{Unmodified, get_advance_length};
use super::{Pattern, RegExp, State, has_flag, require_this_object};
use crate::builtins::prelude::*;
use crate::regexp::Flags;

/// #sec-regexp.prototype.exec
pub fn exec(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let regexp = vm.require_this::<RegExp>(this, "RegExp")?;
    let subject = vm.to_string(args.get(0))?;
    let state = State::get(vm);
    Ok(builtin_exec(vm, state, regexp, subject)?.into())
}

/// #sec-regexp.prototype.test
pub fn test(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let regexp = require_this_object(vm, this)?;
    let subject = vm.to_string(args.get(0))?;
    Ok(match Unmodified::from_object(vm, regexp) {
        Some(unmodified) => {
            search_from_last_index(vm, unmodified.state, unmodified.regexp, subject)?.is_some().into()
        }
        None => regexp_exec(vm, regexp, subject)?.is_some().into(),
    })
}

/// #sec-regexpexec
pub fn regexp_exec(vm: &mut Vm, regexp: Object, subject: Str) -> Completion<Option<Object>> {
    if let Some(unmodified) = Unmodified::from_object(vm, regexp) {
        return builtin_exec(vm, unmodified.state, unmodified.regexp, subject);
    }
    let Some(exec) = vm.get(regexp, Name::Exec)?.as_callable() else {
        let (regexp, state) = (vm.require_this::<RegExp>(regexp.into(), "RegExp")?, State::get(vm));
        return builtin_exec(vm, state, regexp, subject);
    };
    let result = vm.call(exec, regexp.into(), &[subject.into()])?;
    if result.is_object() || result.is_null() {
        return Ok(result.as_object());
    }
    Err(vm.throw_type_error_about(result, |it| format!("{it} is not an object or null")))
}

/// The flags that the generic algorithms read from a `flags` string.
#[derive(Clone, Copy)]
pub struct MatchFlags {
    pub is_global: bool,
    pub is_unicode: bool,
}

impl MatchFlags {
    pub fn from_string(flags: Str) -> Self {
        Self { is_global: has_flag(flags, b'g'), is_unicode: has_flag(flags, b'u') || has_flag(flags, b'v') }
    }

    /// Returns `result[0]` as a string. If it is empty, advances the `lastIndex` of `regexp` by one character.
    pub fn advance_past_match(
        self,
        vm: &mut Vm,
        regexp: Object,
        subject: Str,
        result: Object,
    ) -> Completion<Str> {
        let matched = vm.get(result, Key::index(0))?;
        let matched = vm.to_string(matched)?;
        if matched.is_empty() {
            let index = get_last_index(vm, regexp)?;
            vm.set(
                regexp,
                Name::LastIndex,
                index + get_advance_length(subject, index, self.is_unicode) as u64,
            )?;
        }
        Ok(matched)
    }
}

pub fn get_last_index(vm: &mut Vm, regexp: Object) -> Completion<u64> {
    let index = vm.get(regexp, Name::LastIndex)?;
    vm.to_length(index)
}

/// #sec-regexpbuiltinexec
#[inline]
pub fn builtin_exec(
    vm: &mut Vm,
    state: Gc<State>,
    regexp: Instance<RegExp>,
    subject: Str,
) -> Completion<Option<Object>> {
    let found = search_from_last_index(vm, state, regexp, subject)?;
    found.map(|found| create_match_array(vm, &state, &regexp.pattern.get(), found.start)).transpose()
}

/// RegExpBuiltinExec without allocating the result array. Returns the range of the match.
#[inline]
pub fn search_from_last_index(
    vm: &mut Vm,
    state: Gc<State>,
    regexp: Instance<RegExp>,
    subject: Str,
) -> Completion<Option<Range<usize>>> {
    let last_index = match regexp.last_index().as_int() {
        Some(index) => index.max(0) as usize,
        None => {
            let index = vm.root_value(regexp.last_index());
            vm.to_length(index)?.try_into().unwrap_or(usize::MAX)
        }
    };
    // Read after the conversion of `lastIndex`, which may call `compile`.
    let pattern = regexp.pattern.get();
    if !pattern.has_flag(Flags::GLOBAL) && !pattern.has_flag(Flags::STICKY) {
        return state.search(vm, &pattern, subject, 0);
    }
    let found = state.search(vm, &pattern, subject, last_index)?;
    let end = found.as_ref().map_or(0, |found| found.end);
    if regexp.object().shape() == state.instance_shape {
        regexp.store_last_index(end);
    } else {
        vm.set(regexp.object(), Name::LastIndex, end)?;
    }
    Ok(found)
}

/// The result of `exec` for the latest match.
fn create_match_array(vm: &mut Vm, state: &State, pattern: &Pattern, index: usize) -> Completion<Object> {
    let slots = [index.into(), state.subject.get().into(), Value::UNDEFINED];
    let array = vm.new_array_with_shape(state.result_shape, &slots, state.capture_count())?;
    state.push_captures(vm, array)?;
    if let Some(groups) = create_groups_object(vm, pattern, array.element_values()) {
        vm.put_data_property(array, Name::Groups, groups, Attributes::ALL);
    }
    if pattern.has_flag(Flags::HAS_INDICES) {
        let indices = create_indices_array(vm, state, pattern)?;
        vm.put_data_property(array, "indices", indices, Attributes::ALL);
    }
    Ok(array)
}

/// #sec-makematchindicesindexpairarray
fn create_indices_array(vm: &mut Vm, state: &State, pattern: &Pattern) -> Completion<Object> {
    let array = vm.new_array(&[]);
    for group in 0..state.capture_count() {
        let pair = state.get_capture_range(group).map(|it| vm.new_array(&[it.start.into(), it.end.into()]));
        vm.array_push(array, pair.map_or(Value::UNDEFINED, Value::from))?;
    }
    let groups = create_groups_object(vm, pattern, array.element_values());
    vm.put_data_property(array, Name::Groups, groups.map_or(Value::UNDEFINED, Value::from), Attributes::ALL);
    Ok(array)
}

/// Returns `None` if `pattern` has no named groups. `captures` holds `undefined` for each unmatched group.
#[inline]
pub fn create_groups_object(vm: &mut Vm, pattern: &Pattern, captures: &[Value]) -> Option<Object> {
    if pattern.group_keys.is_empty() {
        return None;
    }
    let groups = vm.new_object_with_prototype(None);
    for (name, &key) in pattern.regex.group_names().iter().zip(&pattern.group_keys) {
        let capture = name.groups.iter().find_map(|&group| captures[group as usize].defined());
        vm.put_data_property(groups, key, capture.unwrap_or_default(), Attributes::ALL);
    }
    Some(groups)
}
