//! The legacy static properties, such as `RegExp.$1`. A search records offsets; the getters slice lazily.

use std::ops::Range;

use super::State;
use crate::builtins::prelude::*;

pub const STATICS: &[Member] = &[
    getter("get input", get_input).setter("set input", set_input),
    getter("get $_", get_input).setter("set $_", set_input),
    getter("get lastMatch", get_capture::<0>),
    getter("get $&", get_capture::<0>),
    getter("get lastParen", get_last_paren),
    getter("get $+", get_last_paren),
    getter("get leftContext", get_left_context),
    getter("get $`", get_left_context),
    getter("get rightContext", get_right_context),
    getter("get $'", get_right_context),
    getter("get $1", get_capture::<1>),
    getter("get $2", get_capture::<2>),
    getter("get $3", get_capture::<3>),
    getter("get $4", get_capture::<4>),
    getter("get $5", get_capture::<5>),
    getter("get $6", get_capture::<6>),
    getter("get $7", get_capture::<7>),
    getter("get $8", get_capture::<8>),
    getter("get $9", get_capture::<9>),
];

fn get_input(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    Ok(State::get(vm).input.get().into())
}

fn set_input(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let input = vm.to_string(args.get(0))?;
    let state = State::get(vm);
    state.input.set(state, input);
    Ok(Value::UNDEFINED)
}

fn get_capture<const GROUP: usize>(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    slice_subject(vm, |state| state.get_capture_range(GROUP))
}

fn get_last_paren(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    slice_subject(vm, |state| state.get_capture_range((1..state.capture_count()).next_back()?))
}

fn get_left_context(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    slice_subject(vm, |state| Some(0..state.get_capture_range(0)?.start))
}

fn get_right_context(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    slice_subject(vm, |state| Some(state.get_capture_range(0)?.end..state.subject.get().len()))
}

fn slice_subject(vm: &mut Vm, get_range: impl FnOnce(&State) -> Option<Range<usize>>) -> Completion<Value> {
    let state = State::get(vm);
    Ok(vm.substring(state.subject.get(), get_range(&state).unwrap_or_default()).into())
}
