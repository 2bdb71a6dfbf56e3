//! The `String.prototype` methods that take a pattern and delegate to its well-known symbol method, if any.

use std::ops::Range;

use super::search::find;
use super::{Match, Replacement, Replacer, require_coercible, throw_method_error};
use crate::builtins::prelude::*;
use crate::builtins::regexp;
use crate::regexp::Flags;

/// #sec-string.prototype.match
pub fn r#match(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    delegate_to_regexp(vm, this, args, Name::SymbolMatch, Flags::default())
}

/// #sec-string.prototype.matchall
pub fn match_all(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    require_global_if_regexp(vm, this, args)?;
    delegate_to_regexp(vm, this, args, Name::SymbolMatchAll, Flags::GLOBAL)
}

/// #sec-string.prototype.search
pub fn search(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    delegate_to_regexp(vm, this, args, Name::SymbolSearch, Flags::default())
}

/// Calls the pattern's method `name`. A pattern without that method is first converted to a RegExp with
/// `flags`.
#[inline]
fn delegate_to_regexp(vm: &mut Vm, this: Value, args: Args, name: Name, flags: Flags) -> Completion<Value> {
    if let Some(method) = get_pattern_method(vm, this, args, name)? {
        return vm.enter_call(method, args.get(0), &[this]);
    }
    let string = vm.to_string(this)?;
    let regexp = regexp::create(vm, args.get(0), flags)?;
    vm.invoke(regexp.into(), name, &[string.into()])
}

#[inline]
fn get_pattern_method(vm: &mut Vm, this: Value, args: Args, name: Name) -> Completion<Option<Object>> {
    require_coercible(vm, this, args)?;
    if args.get(0).is_object() { vm.get_method(args.get(0), name) } else { Ok(None) }
}

fn require_global_if_regexp(vm: &mut Vm, this: Value, args: Args) -> Completion<()> {
    require_coercible(vm, this, args)?;
    if let Some(pattern) = args.get(0).as_object()
        && regexp::is_regexp(vm, pattern.into())?
    {
        let flags = vm.get(pattern, Name::Flags)?;
        if flags.is_nullish() || !regexp::has_flag(vm.to_string(flags)?, b'g') {
            return Err(throw_method_error(vm, args, "called with a non-global RegExp argument"));
        }
    }
    Ok(())
}

/// #sec-string.prototype.replace, #sec-string.prototype.replaceall
pub fn replace<const ALL: bool>(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    if ALL {
        require_global_if_regexp(vm, this, args)?;
    }
    if let Some(method) = get_pattern_method(vm, this, args, Name::SymbolReplace)? {
        return vm.enter_call(method, args.get(0), &[this, args.get(1)]);
    }
    let (subject, needle) = (vm.to_string(this)?, vm.to_string(args.get(0))?);
    let (replacement, mut replacer) = (Replacement::new(vm, args.get(1))?, Replacer::new(subject));
    let matches = find_occurrences(subject, needle).take(if ALL { usize::MAX } else { 1 });
    vm.for_each(matches, |vm, range| {
        let range = range?;
        match replacement {
            Replacement::Literal(literal) => replacer.replace(vm, range, literal),
            Replacement::Template(template) => {
                let capture = |_| Some(needle.units());
                replacer.substitute(vm, Match { range, capture_count: 1, capture, groups: None }, template)
            }
            Replacement::Function(function) => {
                let arguments = [needle.into(), range.start.into(), subject.into()];
                replacer.replace_by_call(vm, range, function, &arguments)
            }
        }
    })?;
    replacer.finish(vm)
}

/// Yields the non-overlapping ranges of `needle` in `subject`. An empty `needle` matches at every index.
#[inline]
fn find_occurrences(subject: Str, needle: Str) -> impl Iterator<Item = Result<Range<usize>, Interrupted>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let index = find(subject.units(), needle.units(), from).transpose()?;
        Some(index.map(|start| {
            from = start + needle.len().max(1);
            start..start + needle.len()
        }))
    })
}

/// #sec-string.prototype.split
pub fn split(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    if let Some(method) = get_pattern_method(vm, this, args, Name::SymbolSplit)? {
        return vm.enter_call(method, args.get(0), &[this, args.get(1)]);
    }
    let subject = vm.to_string(this)?;
    let mut substrings = SplitResult::new(vm, subject, args.get(1))?;
    let separator = vm.to_string(args.get(0))?;
    if separator.is_empty() {
        vm.for_each(subject.units().iter().take(substrings.remaining_count), |vm, unit| {
            let character = vm.get_unit_string(unit);
            substrings.push(vm, character.into())
        })?;
        return Ok(substrings.array.into());
    }
    if !args.get(0).is_undefined() {
        vm.for_each(find_occurrences(subject, separator).take(substrings.remaining_count), |vm, range| {
            substrings.split_at_separator(vm, range?)
        })?;
    }
    substrings.finish(vm)
}

/// Accumulates the result of `split`, discarding elements beyond its `limit` argument.
pub struct SplitResult {
    pub array: Object,
    /// The index in `subject` at which the next substring starts.
    pub start: usize,
    subject: Str,
    remaining_count: usize,
}

impl SplitResult {
    pub fn new(vm: &mut Vm, subject: Str, limit: Value) -> Completion<Self> {
        let remaining_count = limit.defined().map_or(Ok(u32::MAX), |limit| vm.to_uint32(limit))? as usize;
        Ok(Self { array: vm.new_array(&[]), start: 0, subject, remaining_count })
    }

    pub fn is_full(&self) -> bool {
        self.remaining_count == 0
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, value: Value) -> Completion<()> {
        if !self.is_full() {
            self.remaining_count -= 1;
            vm.array_push(self.array, value)?;
        }
        Ok(())
    }

    /// Appends `subject[start..separator.start]` and advances `start` to `separator.end`.
    #[inline]
    pub fn split_at_separator(&mut self, vm: &mut Vm, separator: Range<usize>) -> Completion<()> {
        let substring = vm.substring(self.subject, self.start..separator.start);
        self.start = separator.end;
        self.push(vm, substring.into())
    }

    /// Appends `subject[start..]` and returns the array.
    pub fn finish(mut self, vm: &mut Vm) -> Completion<Value> {
        self.split_at_separator(vm, self.subject.len()..self.subject.len())?;
        Ok(self.array.into())
    }
}
