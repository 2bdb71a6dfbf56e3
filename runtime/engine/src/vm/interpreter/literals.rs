//! Handlers for function, object, array and regular expression literals, and for spread.

use super::{Dispatch, Interpreter, reject_constant_kind};
use crate::builtins::regexp;
use crate::bytecode::{Constant, ConstantId, Reg};
use crate::heap::{Field, Gc, Kind};
use crate::object::{Object, Shape};
use crate::value::Value;
use crate::vm::{Completion, Vm};

/// States of a literal's constant other than a boilerplate object: evaluated once, or not copyable slot by slot.
const BUILT_ONCE: Value = Value::TRUE;
const ALWAYS_BUILT: Value = Value::FALSE;

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn new_closure(&mut self, dst: Reg, function_index: u32, env: Reg) -> Dispatch {
        let code = self.vm.get_nested_code(self.vm.code(), function_index as usize);
        let closure = self.vm.heap.new_closure(code, self.registers.get_env_or_captured(env));
        self.set(dst, closure)
    }

    #[inline(always)]
    pub(super) fn new_object(&mut self, dst: Reg, capacity: u16) -> Dispatch {
        let shape = self.vm.realm().shapes.object;
        let object = self.vm.heap.new_object(Kind::Ordinary, shape, &[], capacity.into());
        self.set(dst, object)
    }

    #[inline(always)]
    pub(super) fn new_object_with(&mut self, dst: Reg, keys_index: u32, first: Reg) -> Dispatch {
        // SAFETY: the verifier checked that the constant is a key list, which is linked to a shape with one slot
        // for each key, and that as many registers follow `first`.
        let shape = unsafe {
            Gc::<Shape>::from_cell(self.get_linked_constant(keys_index).as_cell().unwrap_unchecked())
        };
        let object = self.vm.heap.new_object(
            Kind::Ordinary,
            shape,
            self.registers.get_range(first, shape.slot_count()),
            0,
        );
        self.set(dst, object)
    }

    #[inline(always)]
    pub(super) fn new_array(&mut self, dst: Reg, first: Reg, count: u16) -> Dispatch {
        let shape = self.vm.realm().shapes.array;
        let array = self.vm.heap.new_object(Kind::Array, shape, &[], 0);
        self.vm.heap.init_elements(array, self.registers.get_range(first, count.into()));
        self.set(dst, array)
    }

    #[inline(always)]
    pub(super) fn copy_literal(&mut self, dst: Reg, literal: ConstantId) -> Dispatch {
        self.exit_with_result(dst, move |vm, _| Ok(vm.copy_literal(literal)))
    }

    #[inline(always)]
    pub(super) fn new_regexp(&mut self, dst: Reg, pattern: ConstantId) -> Dispatch {
        self.exit_with_result(dst, move |vm, _| vm.instantiate_regexp_literal(pattern))
    }

    /// A `src` that is neither an object nor null is ignored.
    #[inline(always)]
    pub(super) fn set_prototype(&mut self, object: Reg, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            let prototype = registers.get(src);
            if prototype.is_object() || prototype.is_null() {
                vm.put_prototype(registers.get_object(object), prototype.as_object());
            }
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn copy_properties(&mut self, object: Reg, src: Reg, excluded: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            vm.copy_data_properties(registers.get_object(object), registers.get(src), registers.get(excluded))
        })
    }

    #[inline(always)]
    pub(super) fn append_element(&mut self, array: Reg, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            vm.array_push(registers.get_object(array), registers.get(src))?;
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn append_all(&mut self, array: Reg, iterable: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            vm.append_iterable(registers.get_object(array), registers.get(iterable))
        })
    }
}

impl Vm {
    /// The second evaluation of literal `id` stores a boilerplate for later ones to copy. Large literals are
    /// usually evaluated once, and so are never held twice.
    fn copy_literal(&mut self, id: ConstantId) -> Value {
        let code = self.code();
        let boilerplate = &code.constants()[id.get() as usize];
        if let Some(boilerplate) = boilerplate.get().as_object() {
            return self.copy_boilerplate(boilerplate).into();
        }
        let Constant::Literal(literal) = code.get_constant(id) else { reject_constant_kind() };
        let built = self.build_literal(literal);
        match (boilerplate.get(), built.as_object()) {
            (Value::HOLE, _) => boilerplate.set(code, BUILT_ONCE),
            (BUILT_ONCE, Some(built)) if is_copyable(built) => {
                boilerplate.set(code, self.copy_boilerplate(built).into())
            }
            _ => boilerplate.set(code, ALWAYS_BUILT),
        }
        built
    }

    fn copy_boilerplate(&mut self, boilerplate: Object) -> Object {
        let copy =
            self.heap.new_object(boilerplate.kind(), boilerplate.shape(), boilerplate.slot_values(), 0);
        self.heap.init_elements(copy, boilerplate.element_values());
        for field in copy.slots().iter().chain(copy.elements()) {
            if let Some(inner) = field.get().as_object() {
                field.set(copy, self.copy_boilerplate(inner).into());
            }
        }
        copy
    }

    fn instantiate_regexp_literal(&mut self, id: ConstantId) -> Completion<Value> {
        let code = self.code();
        let compiled = &code.constants()[id.get() as usize];
        if compiled.get().is_hole() {
            let Constant::RegExp { pattern, flags } = code.get_constant(id) else { reject_constant_kind() };
            let (pattern, flags) = (self.intern_text(pattern), self.intern_text(flags));
            compiled.set(code, regexp::compile_literal(self, pattern, flags)?);
        }
        Ok(regexp::instantiate_literal(self, compiled.get()).into())
    }

    /// `excluded` is an array of primitive keys, or undefined. #sec-copydataproperties
    fn copy_data_properties(&mut self, target: Object, source: Value, excluded: Value) -> Completion<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let (source, excluded) = (self.to_object(source)?, excluded.as_object());
        if excluded.is_none() && self.try_clone_properties(target, source) {
            return Ok(());
        }
        let excluded = excluded
            .iter()
            .flat_map(Object::element_values)
            .map(|&key| self.to_property_key(key))
            .collect::<Completion<Vec<_>>>()?;
        self.for_each_enumerable(
            source,
            |key| !excluded.contains(&key),
            |vm, key, value| vm.create_data_property(target, key, value),
        )
    }
}

fn is_copyable(object: Object) -> bool {
    let mut inner =
        object.slots().iter().chain(object.elements()).map(Field::get).filter_map(Value::as_object);
    !object.shape().is_dictionary() && inner.all(is_copyable)
}
