//! Allocation of arrays and objects at their final size.
//!
//! A builder buffers its values on the root stack, so they stay rooted and need no allocation of their own.
//! Builders nest like handle scopes: adding a value, or finishing, releases every root created since the
//! previous addition. A builder must finish within the handle scope that created it.

use super::{Attributes, Kind, Object, Shape};
use crate::heap::Gc;
use crate::interruptible::Interrupted;
use crate::value::{Key, Value};
use crate::vm::{Completion, Vm};

/// Buffers the elements of an array in `root_stack[start..end]`.
pub struct ArrayBuilder {
    start: usize,
    end: usize,
}

impl ArrayBuilder {
    #[inline]
    pub fn new(vm: &Vm) -> Self {
        Self { start: vm.heap.root_stack.len(), end: vm.heap.root_stack.len() }
    }

    #[inline]
    pub fn element_count(&self) -> usize {
        self.end - self.start
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, value: Value) {
        vm.heap.root_stack.truncate(self.end);
        vm.heap.root_stack.push(value);
        self.end += 1;
    }

    /// Allocates the array. The result is rooted.
    #[inline]
    pub fn finish(self, vm: &mut Vm) -> Object {
        self.finish_with(vm, |vm, values| {
            let array = vm.heap.new_object(Kind::Array, vm.realm().shapes.array, &[], 0);
            vm.heap.init_elements(array, values);
            array
        })
    }

    /// Replaces the buffered values with the result of `allocate`, which must neither root nor collect.
    #[inline]
    fn finish_with(self, vm: &mut Vm, allocate: impl FnOnce(&mut Vm, &[Value]) -> Object) -> Object {
        let mut root_stack = std::mem::take(&mut vm.heap.root_stack);
        let object = allocate(vm, &root_stack[self.start..self.end]);
        root_stack.truncate(self.start);
        vm.heap.root_stack = root_stack;
        vm.root_value(object)
    }
}

/// Buffers the properties of a plain object that has a shared shape.
pub struct ObjectBuilder {
    shape: Gc<Shape>,
    /// `shape`, followed by the value of each slot.
    roots: ArrayBuilder,
}

impl ObjectBuilder {
    #[inline]
    pub fn new(vm: &mut Vm) -> Self {
        let (shape, mut roots) = (vm.realm().shapes.object, ArrayBuilder::new(vm));
        roots.push(vm, shape.into());
        Self { shape, roots }
    }

    #[inline]
    pub fn shape(&self) -> Gc<Shape> {
        self.shape
    }

    /// Adds `key`, which is rooted while `get_value` runs. Returns `false` without calling `get_value` if `key`
    /// is an index or a duplicate, or if the inline slots are full. After an error, discard the builder.
    #[inline]
    pub fn try_add_property(
        &mut self,
        vm: &mut Vm,
        key: Key,
        get_value: impl FnOnce(&mut Vm) -> Completion<Value>,
    ) -> Completion<bool> {
        let Some(shape) = vm.heap.try_add_key(self.shape, key) else { return Ok(false) };
        self.shape = shape;
        vm.heap.root_stack[self.roots.start] = shape.into();
        let value = get_value(vm)?;
        self.roots.push(vm, value);
        Ok(true)
    }

    /// Allocates the object. The result is rooted.
    #[inline]
    pub fn finish(self, vm: &mut Vm) -> Object {
        self.roots.finish_with(vm, |vm, roots| vm.heap.new_object(Kind::Ordinary, self.shape, &roots[1..], 0))
    }
}

impl Vm {
    /// Returns the shared shape that extends `shape` with `key`. The result is not rooted.
    pub fn get_shape_transition(&mut self, shape: Gc<Shape>, key: Key, attributes: Attributes) -> Gc<Shape> {
        self.heap.get_or_add_transition(shape, key, attributes)
    }

    /// Allocates a rooted, empty array with the property values `slots` and capacity for `capacity` elements.
    #[inline]
    pub fn new_array_with_shape(
        &mut self,
        shape: Gc<Shape>,
        slots: &[Value],
        capacity: usize,
    ) -> Result<Object, Interrupted> {
        let array = self.heap.new_object(Kind::Array, shape, slots, 0);
        self.reserve_elements(array, capacity).map(|()| self.root_value(array))
    }
}
