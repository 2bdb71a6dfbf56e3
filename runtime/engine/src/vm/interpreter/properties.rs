//! Handlers for property access, and their slow paths.
//!
//! The slow path of a store returns the stored value, unless it has pushed the frame of a setter.

use std::hint::cold_path;
use std::ops::ControlFlow::Continue;

use super::{Dispatch, Interpreter};
use crate::bytecode::Reg;
use crate::heap::Kind;
use crate::object::cache::InlineCache;
use crate::object::{BuiltinId, Object, Property, TypedArray, flags};
use crate::value::{Key, Name, Value};
use crate::vm::{Completion, Throw, Vm};

impl Interpreter<'_> {
    /// `is_method` selects the likelier cache hit: an inherited property, or an own one.
    #[inline(always)]
    pub(super) fn get_named(
        &mut self,
        dst: Reg,
        target: Value,
        cache_index: u32,
        is_method: bool,
    ) -> Dispatch {
        let cache = self.get_inline_cache(cache_index);
        if target.is_object()
            // SAFETY: `is_object` is tested first. `as_object` would add a null test to the most frequent instruction.
            && let Some(value) = cache.try_load_likely(unsafe { target.as_object_unchecked() }, is_method)
        {
            return self.set(dst, value);
        }
        cold_path();
        self.call_runtime(dst, |vm| vm.get_named(cache, cache_index, target))
    }

    #[inline(always)]
    pub(super) fn get_method(&mut self, window: Reg, target: Value, cache_index: u32) -> Dispatch {
        self.registers.set_next(window, target);
        self.get_named(window, target, cache_index, true)
    }

    #[inline(always)]
    pub(super) fn get_length(&mut self, dst: Reg, target: Value, cache_index: u32) -> Dispatch {
        if let Some(array) =
            target.as_object().filter(|it| it.kind() == Kind::Array && !it.header().has(flags::SPARSE))
        {
            self.set(dst, Value::int(array.elements().len() as i32))
        } else if let Some(string) = target.as_string() {
            self.set(dst, Value::int(string.len() as i32))
        } else if let Some(array) = target.data::<TypedArray>()
            && self.get_inline_cache(cache_index).has_builtin_length(array.object())
        {
            self.set(dst, array.length().unwrap_or(0))
        } else {
            self.get_named(dst, target, cache_index, false)
        }
    }

    #[inline(always)]
    pub(super) fn set_named(&mut self, target: Value, cache_index: u32, src: Reg) -> Dispatch {
        let (cache, value) = (self.get_inline_cache(cache_index), self.get(src));
        if let Some(object) = target.as_object()
            && cache.try_store(object, value)
        {
            return Continue(());
        }
        cold_path();
        self.call_runtime(src, |vm| vm.set_named(cache, cache_index, target, value))?;
        // A safepoint, because a store to `length` can allocate a whole element vector.
        self.poll()
    }

    #[inline(always)]
    pub(super) fn define_named(&mut self, object: Reg, cache_index: u32, src: Reg) -> Dispatch {
        let (object, value) = (self.registers.get_object(object), self.get(src));
        match self.get_inline_cache(cache_index).try_store(object, value) {
            true => Continue(()),
            false => self.exit_with_effect(move |vm, _| vm.define_named(cache_index, object, value)),
        }
    }

    #[inline(always)]
    pub(super) fn get_keyed(&mut self, dst: Reg, target: Value, key: Value) -> Dispatch {
        if let (Some(object), Some(index)) = (target.as_object(), key.as_int())
            && let Some(value) = try_get_element_fast(object, index as u32)
        {
            return self.set(dst, value);
        }
        cold_path();
        self.call_runtime(dst, |vm| vm.get_keyed(target, key))
    }

    #[inline(always)]
    pub(super) fn set_keyed(&mut self, target: Value, key: Value, src: Reg) -> Dispatch {
        let value = self.get(src);
        if let (Some(object), Some(index)) = (target.as_object(), key.as_int())
            && self.vm.try_set_element_fast(object, index as u32, value)
        {
            return Continue(());
        }
        cold_path();
        self.call_runtime(src, |vm| vm.set_keyed(target, key, value))?;
        // A safepoint, because the store can reallocate the elements or flatten `key`.
        self.poll()
    }

    #[inline(always)]
    pub(super) fn define_keyed(&mut self, object: Reg, key: Reg, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            let key = vm.to_property_key(registers.get(key))?;
            vm.create_data_property(registers.get_object(object), key, registers.get(src))
        })
    }

    /// A primitive `key` is left unconverted, since converting it again has no side effect.
    #[inline(always)]
    pub(super) fn convert_to_key(&mut self, dst: Reg, object: Reg, key: Reg) -> Dispatch {
        if !self.get(key).is_object() {
            return self.set(dst, self.get(key));
        }
        self.exit_with_result(dst, move |vm, registers| {
            let key = vm.convert_key_for_base(registers.get(object), registers.get(key), "read")?;
            Ok(vm.key_to_value(key))
        })
    }

    #[inline(always)]
    pub(super) fn has_keyed(&mut self, dst: Reg, object: Reg, key: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            vm.has_keyed(registers.get(object), registers.get(key))
        })
    }

    #[inline(always)]
    pub(super) fn delete_keyed(&mut self, dst: Reg, object: Reg, key: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            vm.delete_keyed(registers.get(object), registers.get(key))
        })
    }

    /// The three registers from `reference` hold `this`, the key and the base.
    #[inline(always)]
    pub(super) fn get_super(&mut self, dst: Reg, reference: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            let [this, key, base] = [0, 1, 2].map(|offset| registers.get(reference.plus(offset)));
            let (key, base) = (vm.convert_key_for_base(base, key, "read")?, vm.to_object(base)?);
            vm.enter_get(base, key, this)
        })
    }

    /// `reference` is as for [`Self::get_super`].
    #[inline(always)]
    pub(super) fn set_super(&mut self, reference: Reg, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            let [this, key, base] = [0, 1, 2].map(|offset| registers.get(reference.plus(offset)));
            let (value, key) = (registers.get(src), vm.convert_key_for_base(base, key, "set")?);
            vm.put_value(base, key, value, this)
        })
    }

    #[inline(always)]
    pub(super) fn check_coercible(&mut self, src: Reg) -> Dispatch {
        let value = self.get(src);
        match value.is_nullish() {
            true => self.exit_to_slow_path(move |vm, _| Err(vm.throw_cannot_destructure(value, None))),
            false => Continue(()),
        }
    }
}

impl Vm {
    /// The slow path of a load. Unless `target` is a cached primitive or hits in the megamorphic cache, it
    /// updates `cache`, whose index is `cache_index`.
    #[inline(never)]
    fn get_named(&mut self, cache: &InlineCache, cache_index: u32, target: Value) -> Completion<Value> {
        let cached_value = match target.as_object() {
            Some(_) if cache.should_update_cache() => None,
            Some(object) => self.caches.load(object, cache.key.get()),
            None => self.realm().get_cached_prototype(target).and_then(|prototype| cache.try_load(prototype)),
        };
        cached_value.map_or_else(|| self.get_named_and_update_cache(cache_index, target), Ok)
    }

    #[inline(never)]
    fn get_named_and_update_cache(&mut self, cache_index: u32, target: Value) -> Completion<Value> {
        let code = self.code();
        let key = self.get_cache_key(code, cache_index);
        if target.is_nullish() && code.bytecode.get_error_subject(self.stack.frame().op_index()).is_some() {
            return Err(self.throw_cannot_destructure(target, Some(key)));
        }
        let Some(object) = target.as_object().or_else(|| self.cache_primitive_prototype(target)) else {
            return self.enter_get_v(target, key);
        };
        let Some(lookup) = self.look_up_constant_key(object, key) else {
            return self.enter_get(object, key, target);
        };
        if lookup.is_direct() {
            self.cache_load(code, cache_index, object, lookup);
            return Ok(lookup.load(object));
        }
        let Some(property) = self.get_found_property(object, lookup) else { return Ok(Value::UNDEFINED) };
        let getter = property.accessor().and_then(|it| it.getter);
        if getter.is_some_and(|it| Value::from(it).builtin_id() == BuiltinId::TypedArrayLength)
            && target.data::<TypedArray>().is_some()
            && key == self.name(Name::Length)
            && !lookup.is_own()
        {
            self.cache_typed_array_length(code, cache_index, object, lookup);
        }
        self.enter_read_with_key(property, key, target)
    }

    #[inline(never)]
    fn set_named(
        &mut self,
        cache: &InlineCache,
        cache_index: u32,
        target: Value,
        value: Value,
    ) -> Completion<Value> {
        if !cache.should_update_cache()
            && let Some(object) = target.as_object()
            && let Some(lookup) = self.caches.probe(object.shape(), cache.key.get())
            && (lookup.overwrite(object, value)
                || self.try_set_with_lookup(object, cache.key.get(), lookup, value))
        {
            return Ok(value);
        }
        self.set_named_and_update_cache(cache_index, target, value)
    }

    #[inline(never)]
    fn set_named_and_update_cache(
        &mut self,
        cache_index: u32,
        target: Value,
        value: Value,
    ) -> Completion<Value> {
        let code = self.code();
        let key = self.get_cache_key(code, cache_index);
        if let Some(object) = target.as_object()
            && let Some(lookup) = self.look_up_constant_key(object, key)
        {
            self.cache_store(code, cache_index, object, lookup);
            if self.try_set_with_lookup(object, key, lookup, value) {
                return Ok(value);
            }
            if let Some(setter) =
                self.get_found_property(object, lookup).and_then(Property::accessor).and_then(|it| it.setter)
            {
                return self.enter_setter(setter, target, value);
            }
        }
        self.put_value(target, key, value, target).map(|()| value)
    }

    pub(super) fn enter_setter(&mut self, setter: Object, target: Value, value: Value) -> Completion<Value> {
        let pending_call = self.enter_call(setter, target, &[value]);
        self.discard_call_result(pending_call, value)
    }

    fn define_named(&mut self, cache_index: u32, object: Object, value: Value) -> Completion<()> {
        let code = self.code();
        let key = self.get_cache_key(code, cache_index);
        if object.has_plain_elements() && self.ordinary_get_own_property(object, key).is_none() {
            self.cache_transition(code, cache_index, object);
        }
        self.create_data_property(object, key, value)
    }

    /// Whether the current instruction is strict mode code.
    pub(in crate::vm) fn is_strict_code(&self) -> bool {
        let frame = self.stack.frame();
        frame.code.bytecode.is_strict_at(frame.op_index())
    }

    /// A failed assignment throws only in strict code. #sec-putvalue
    pub(in crate::vm) fn put_value(
        &mut self,
        base: Value,
        key: Key,
        value: Value,
        receiver: Value,
    ) -> Completion<()> {
        if base.is_nullish() {
            return Err(self.throw_nullish_base(base, key.into(), "set"));
        }
        let object = self.to_object(base)?;
        if self.try_set(object, key, value, receiver)? || !self.is_strict_code() {
            Ok(())
        } else {
            Err(self.throw_assignment_error(receiver, key))
        }
    }

    #[cold]
    fn throw_nullish_base(&mut self, base: Value, key: Value, verb: &str) -> Throw {
        let (key, participle) = (self.describe_value(key), if verb == "set" { "setting" } else { "reading" });
        self.throw_type_error_about(base, |it| {
            format!("Cannot {verb} properties of {it} ({participle} '{}')", key.trim_matches('"'))
        })
    }

    #[cold]
    fn throw_cannot_destructure(&mut self, value: Value, key: Option<Key>) -> Throw {
        let description = self.describe_value(value);
        // For a value without source text, such as an argument, the subject is the pattern itself.
        let subject = self.quote_subject().filter(|it| !it.starts_with(&[b'{'.into()]));
        let property = key.map(|key| format!("property '{key}' of ")).unwrap_or_default();
        self.throw_about_subject(
            subject,
            value,
            &format!("Cannot destructure {property}'"),
            &format!("' as it is {description}."),
        )
    }

    /// Throws for a nullish `base` before converting `key`. `verb` is "read" or "set", for the error message.
    #[inline]
    fn convert_key_for_base(&mut self, base: Value, key: Value, verb: &str) -> Completion<Key> {
        if base.is_nullish() {
            Err(self.throw_nullish_base(base, key, verb))
        } else {
            self.to_property_key(key)
        }
    }

    #[inline(never)]
    fn get_keyed(&mut self, target: Value, key: Value) -> Completion<Value> {
        if let (Some(string), Some(index)) = (target.as_string(), key.as_int())
            && let Some(unit) = self.get_code_unit(string, index as usize)?
        {
            return Ok(self.get_unit_string(unit).into());
        }
        let key = self.convert_key_for_base(target, key, "read")?;
        match target.as_object().and_then(|object| self.caches.load(object, key)) {
            Some(value) => Ok(value),
            None => self.enter_get_v(target, key),
        }
    }

    #[inline(never)]
    fn set_keyed(&mut self, target: Value, key: Value, value: Value) -> Completion<Value> {
        let key = self.convert_key_for_base(target, key, "set")?;
        self.put_value(target, key, value, target).map(|()| value)
    }

    /// `key in target`, also for a private name.
    fn has_keyed(&mut self, target: Value, key: Value) -> Completion<bool> {
        let Some(object) = target.as_object() else {
            let [key, target] = [key, target].map(|it| self.describe_value(it).trim_matches('"').to_owned());
            return Err(
                self.throw_type_error(format!("Cannot use 'in' operator to search for '{key}' in {target}"))
            );
        };
        let key = self.to_property_key(key)?;
        self.has_property(object, key)
    }

    fn delete_keyed(&mut self, target: Value, key: Value) -> Completion<bool> {
        let (object, key) = (self.to_object(target)?, self.to_property_key(key)?);
        if self.is_strict_code() {
            self.delete_property_or_throw(object, key).map(|()| true)
        } else {
            self.try_delete(object, key)
        }
    }

    /// Overwrites or appends a dense element, or stores into a typed array.
    #[inline(always)]
    fn try_set_element_fast(&self, object: Object, index: u32, value: Value) -> bool {
        match object.elements().get(index as usize) {
            Some(element) => {
                let is_writable = match element.get().is_hole() {
                    true => object.has_plain_elements() && self.can_fill_holes(object),
                    false => !object.header().has(flags::READONLY_ELEMENTS),
                };
                if is_writable {
                    element.set(object, value);
                }
                is_writable
            }
            None if let Some(array) = object.data::<TypedArray>() => array.try_set_element_fast(index, value),
            None => {
                index as usize == object.elements().len()
                    && object.has_plain_elements()
                    && self.can_fill_holes(object)
                    && object.try_push_element(value)
            }
        }
    }
}

/// Reads a dense or typed element. A negative key, cast to `index`, is out of bounds for both.
#[inline(always)]
fn try_get_element_fast(object: Object, index: u32) -> Option<Value> {
    match object.elements().get(index as usize) {
        Some(element) => element.get().unless_hole(),
        None => object.data::<TypedArray>()?.try_get_element_fast(index),
    }
}
