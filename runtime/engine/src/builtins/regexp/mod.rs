//! `RegExp` objects and their constructor. The matching itself is in [`crate::regexp`].
//! #sec-regexp-regular-expression-objects

mod escape;
mod exec;
mod legacy;
mod pattern;
mod protocol;
mod prototype;
mod replace;
mod state;

use super::prelude::*;
use crate::regexp::Flags;
use pattern::Pattern;
pub use prototype::PROTOTYPE;
use state::State;

pub static REGEXP: Builtin = Builtin::constructor("RegExp", 2, construct, Some(&PROTOTYPE))
    .members(legacy::STATICS)
    .and(&[method("escape", 1, escape::escape), species()]);

/// The internal slots of a RegExp object.
pub struct RegExp {
    pattern: Field<Gc<Pattern>>,
}

mark_fields!(RegExp: pattern);

impl ObjectData for RegExp {}

impl RegExp {
    /// `[[OriginalSource]]`, as accepted by [`create`]. The result is not rooted.
    pub fn source(&self) -> Str {
        self.pattern.get().source
    }

    pub fn flags(&self) -> Flags {
        self.pattern.get().flags()
    }

    /// Returns the value of the `source` property: the body of an equivalent literal.
    pub fn get_escaped_source(&self, vm: &mut Vm) -> Completion<Str> {
        escape::escape_pattern(vm, self.source())
    }
}

impl Instance<RegExp> {
    /// `lastIndex` is the first property, and can't be deleted or become an accessor.
    #[inline]
    fn last_index(self) -> Value {
        self.object().slots()[0].get()
    }

    /// Writes the `lastIndex` slot directly. The caller has checked that the property is writable.
    #[inline]
    fn store_last_index(self, index: usize) {
        self.object().slots()[0].set(self, index.into());
    }
}

/// #sec-regexp-pattern-flags
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    let (mut source, mut flags) = (args.get(0), args.get(1));
    let is_regexp_like = is_regexp(vm, source)?;
    if new_target.is_undefined()
        && is_regexp_like
        && flags.is_undefined()
        && vm.get_v(source, Name::Constructor)? == args.callee().into()
    {
        return Ok(source);
    }
    let mut reused_pattern = None;
    if let Some(regexp) = source.data::<RegExp>() {
        let pattern = vm.root_value(regexp.pattern.get());
        reused_pattern = flags.is_undefined().then_some(pattern);
        source = pattern.source.into();
    } else if is_regexp_like {
        source = vm.get_v(source, "source")?;
        flags = flags.defined().map_or_else(|| vm.get_v(args.get(0), Name::Flags), Ok)?;
    }
    let prototype = vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?;
    let pattern = reused_pattern.map_or_else(|| Pattern::from_values(vm, source, flags), Ok)?;
    Ok(allocate_regexp(vm, prototype, pattern).into())
}

/// #sec-regexpalloc
fn allocate_regexp(vm: &mut Vm, prototype: Object, pattern: Gc<Pattern>) -> Object {
    let regexp = vm.new_instance(prototype, RegExp { pattern: Field::new(pattern) }).object();
    vm.put_data_property(regexp, Name::LastIndex, 0, Attributes::WRITABLE);
    regexp
}

/// #sec-regexpcreate
pub fn create(vm: &mut Vm, source: Value, flags: Flags) -> Completion<Object> {
    let source = pattern::to_string_or_empty(vm, source)?;
    let pattern = Pattern::compile(vm, source, flags)?;
    Ok(instantiate_literal(vm, pattern.into()))
}

/// Compiles the pattern that a literal caches between evaluations. The result is never exposed to script.
pub fn compile_literal(vm: &mut Vm, source: Str, flags: Str) -> Completion<Value> {
    Ok(Pattern::from_values(vm, source.into(), flags.into())?.into())
}

/// A new RegExp object from the result of [`compile_literal`].
pub fn instantiate_literal(vm: &mut Vm, compiled: Value) -> Object {
    let prototype = State::get(vm).prototype;
    allocate_regexp(vm, prototype, compiled.as_gc().expect("a compiled literal is a pattern"))
}

/// #sec-isregexp
pub fn is_regexp(vm: &mut Vm, value: Value) -> Completion<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = vm.get(object, Name::SymbolMatch)?;
    Ok(matcher.defined().map_or(object.data::<RegExp>().is_some(), Value::to_boolean))
}

/// Throws a TypeError unless `this` is an object.
#[inline]
fn require_this_object(vm: &mut Vm, this: Value) -> Completion<Object> {
    this.as_object().ok_or_else(|| vm.throw_incompatible_receiver(this, "RegExp"))
}

/// The `flags` property, as a string.
pub fn get_flags(vm: &mut Vm, regexp: Object) -> Completion<Str> {
    let flags = vm.get(regexp, Name::Flags)?;
    vm.to_string(flags)
}

pub fn has_flag(flags: Str, letter: u8) -> bool {
    flags.units().iter().any(|unit| unit == letter.into())
}
