//! Builds the result of `replace` and `replaceAll`, for both string and RegExp patterns.

use std::ops::Range;

use super::search::find;
use crate::builtins::prelude::*;

const DOLLAR: Units = Units::Latin1(b"$");

/// The second argument of `replace`.
#[derive(Clone, Copy)]
pub enum Replacement {
    /// A string without `$`.
    Literal(Str),
    Template(Str),
    Function(Object),
}

impl Replacement {
    #[inline]
    pub fn new(vm: &mut Vm, value: Value) -> Completion<Self> {
        if let Some(function) = value.as_callable() {
            return Ok(Self::Function(function));
        }
        let string = vm.to_string(value)?;
        Ok(if find(string.units(), DOLLAR, 0)?.is_some() {
            Self::Template(string)
        } else {
            Self::Literal(string)
        })
    }
}

/// The parts of a match that a replacement template can reference.
pub struct Match<F> {
    pub range: Range<usize>,
    /// Includes capture 0, the whole match.
    pub capture_count: usize,
    pub capture: F,
    pub groups: Option<Object>,
}

/// Incrementally builds a copy of `subject` with its matches replaced.
///
/// A user-defined `exec` can report any range. A range that starts before the end of the previous one is
/// ignored, but its replacement is still computed.
pub struct Replacer {
    pub subject: Str,
    /// `None` until the first replacement.
    builder: Option<StringBuilder>,
    /// The length of the prefix of `subject` that is already copied or replaced.
    consumed_length: usize,
}

impl Replacer {
    pub fn new(subject: Str) -> Self {
        Self { subject, builder: None, consumed_length: 0 }
    }

    /// Copies `subject` up to `range.start`, then calls `write` to append the replacement for `range`.
    #[inline]
    fn splice(
        &mut self,
        vm: &mut Vm,
        range: Range<usize>,
        write: impl FnOnce(&mut Vm, &mut StringBuilder) -> Completion<()>,
    ) -> Completion<()> {
        if range.start < self.consumed_length {
            return write(vm, &mut StringBuilder::default());
        }
        let builder =
            self.builder.get_or_insert_with(|| StringBuilder::with_capacity(self.subject.len() + 16));
        builder.push(self.subject.units().slice(self.consumed_length..range.start));
        self.consumed_length = range.end;
        write(vm, builder)?;
        builder.check_status(vm)
    }

    #[inline]
    pub fn replace(&mut self, vm: &mut Vm, range: Range<usize>, replacement: Str) -> Completion<()> {
        self.splice(vm, range, |_, builder| {
            builder.push(replacement.units());
            Ok(())
        })
    }

    #[inline]
    pub fn replace_by_call(
        &mut self,
        vm: &mut Vm,
        range: Range<usize>,
        function: Object,
        arguments: &[Value],
    ) -> Completion<()> {
        let result = vm.call(function, Value::UNDEFINED, arguments)?;
        let replacement = vm.to_string(result)?;
        self.replace(vm, range, replacement)
    }

    /// #sec-getsubstitution
    pub fn substitute<'a>(
        &mut self,
        vm: &mut Vm,
        found: Match<impl Fn(usize) -> Option<Units<'a>>>,
        template: Str,
    ) -> Completion<()> {
        let (subject, mut rest) = (self.subject, template.units());
        self.splice(vm, found.range.clone(), |vm, builder| {
            let mut groups = found.groups;
            while let Some(dollar) = find(rest, DOLLAR, 0)? {
                builder.push(rest.slice(0..dollar));
                rest = rest.slice(dollar..rest.len());
                let length = match (rest.get(1).and_then(|unit| u8::try_from(unit).ok()), groups) {
                    (Some(b'<'), Some(object)) => push_named_capture(vm, builder, rest, object)?
                        .unwrap_or_else(|| {
                            // `rest` has no `>`, so skip the search for every later `$<`.
                            groups = None;
                            0
                        }),
                    (selector, _) => {
                        let (length, part) = selector
                            .and_then(|it| found.resolve_reference(it, rest, &subject))
                            .unwrap_or((1, DOLLAR));
                        builder.push(part);
                        length
                    }
                };
                rest = rest.slice(length..rest.len());
                vm.check_termination()?;
            }
            builder.push(rest);
            Ok(())
        })
    }

    pub fn finish(self, vm: &mut Vm) -> Completion<Value> {
        let Self { subject, builder: Some(mut builder), consumed_length } = self else {
            return Ok(self.subject.into());
        };
        let rest = consumed_length.min(subject.len())..subject.len();
        // Removing a prefix returns a slice: copying would make repeated removal quadratic.
        if builder.len() == 0 {
            return Ok(vm.substring(subject, rest).into());
        }
        builder.push(subject.units().slice(rest));
        Ok(builder.finish(vm)?.into())
    }
}

impl<'a, F: Fn(usize) -> Option<Units<'a>>> Match<F> {
    /// Returns the length and the substitution of the reference `$` + `selector` at the start of `template`.
    fn resolve_reference<'b>(
        &self,
        selector: u8,
        template: Units,
        subject: &'b Str,
    ) -> Option<(usize, Units<'b>)>
    where
        'a: 'b,
    {
        let digit = |index| Some(char::from_u32(template.get(index)?.into())?.to_digit(10)? as usize);
        let capture = |group| (self.capture)(group).unwrap_or(Units::Latin1(&[]));
        Some(match selector {
            b'$' => (2, DOLLAR),
            b'&' => (2, capture(0)),
            b'`' => (2, subject.units().slice(0..self.range.start)),
            b'\'' => (2, subject.units().slice(self.range.end.min(subject.len())..subject.len())),
            _ => {
                let first = digit(1)?;
                let two_digits =
                    digit(2).map(|second| first * 10 + second).filter(|&it| it < self.capture_count);
                let (length, group) = two_digits.map_or((2, first), |group| (3, group));
                (1..self.capture_count).contains(&group).then(|| (length, capture(group)))?
            }
        })
    }
}

/// Appends the capture for the `$<name>` that starts `template`. Returns the length of that reference.
fn push_named_capture(
    vm: &mut Vm,
    builder: &mut StringBuilder,
    template: Units,
    groups: Object,
) -> Completion<Option<usize>> {
    let Some(end) = find(template, Units::Latin1(b">"), 2)? else { return Ok(None) };
    if let Some(capture) = vm.get(groups, template.slice(2..end))?.defined() {
        builder.push(vm.to_string(capture)?.units());
    }
    Ok(Some(end + 1))
}
