//! Handlers for `for-in`. #sec-enumerate-object-properties
//!
//! The state is four registers: the keys, how many have been used, the object, and its shape if
//! no key can have been deleted while it has that.

use rustc_hash::FxHashSet;

use super::{Dispatch, Interpreter, Registers};
use crate::bytecode::Reg;
use crate::heap::Gc;
use crate::interruptible::Interruptible;
use crate::object::{EnumerationCache, Object, flags};
use crate::value::{Key, Value};
use crate::vm::{Completion, Vm};

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn open_keys(&mut self, state: Reg, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| vm.open_keys(registers, state, registers.get(src)))
    }

    /// Jumps with the next key in `dst`, or falls through after the last.
    #[inline(always)]
    pub(super) fn jump_with_next_key(&mut self, dst: Reg, state: Reg) -> Dispatch {
        let registers = self.registers;
        match try_next_key_fast(registers, state) {
            Some(key) => self.jump_if(key.inspect(|&key| registers.set(dst, key)).is_some()),
            None => self.exit_to_slow_path(move |vm, registers| {
                let key = vm.find_next_key(registers, state)?.inspect(|&key| registers.set(dst, key));
                vm.jump_if(key.is_some())
            }),
        }
    }
}

/// The next key, or `Some(None)` at the end. `None` if the shape has changed, so a key may have been deleted.
#[inline(always)]
fn try_next_key_fast(registers: Registers, state: Reg) -> Option<Option<Value>> {
    let is_unchanged = registers
        .get(state.plus(2))
        .as_object()
        .is_some_and(|it| Value::from(it.shape()) == registers.get(state.plus(3)));
    is_unchanged.then(|| take_key(registers, state))
}

#[inline(always)]
fn take_key(registers: Registers, state: Reg) -> Option<Value> {
    let index = registers.get(state.plus(1)).as_int()?;
    registers.set(state.plus(1), index + 1);
    let keys = registers.get(state).as_gc::<EnumerationCache>()?;
    keys.enumerable_names.get(index as usize).copied()
}

impl Vm {
    fn open_keys(&mut self, registers: Registers, state: Reg, subject: Value) -> Completion<()> {
        let object = if subject.is_nullish() {
            self.new_object_with_prototype(None)
        } else {
            self.to_object(subject)?
        };
        let shape_keys = self.get_keys_from_shape(object);
        let keys = shape_keys.map_or_else(|| self.collect_chain_keys(object), Ok)?;
        registers.set(state, keys);
        registers.set(state.plus(1), 0);
        registers.set(state.plus(2), object);
        registers.set(
            state.plus(3),
            if shape_keys.is_some() && !object.shape().is_dictionary() {
                object.shape().into()
            } else {
                Value::UNDEFINED
            },
        );
        Ok(())
    }

    /// For an object without elements, whose prototypes add nothing.
    fn get_keys_from_shape(&mut self, object: Object) -> Option<Gc<EnumerationCache>> {
        let is_plain =
            |it: Object| it.elements().is_empty() && !it.header().has(flags::SPARSE) && it.exotic().is_none();
        let mut prototypes = std::iter::successors(object.prototype(), |it| it.prototype());
        (is_plain(object)
            && prototypes.all(|it| {
                is_plain(it)
                    && self
                        .get_shape_enumeration_cache(it)
                        .is_some_and(|keys| keys.enumerable_names.is_empty())
            }))
        .then(|| self.get_shape_enumeration_cache(object))?
    }

    /// Indices stay numbers until they are used.
    fn collect_chain_keys(&mut self, object: Object) -> Completion<Gc<EnumerationCache>> {
        let (mut keys, mut proxies, mut shadowing) =
            (self.get_enumerable_own_keys(object)?, 0, FxHashSet::<Key>::default());
        let (mut unrecorded, mut link) = (vec![object], object);
        while let Some(prototype) = self.get_prototype_of(link)? {
            self.count_proxy_in_chain(link, &mut proxies)?;
            let inherited = self.get_enumerable_own_keys(prototype)?;
            // Most prototypes have nothing to be shadowed.
            if !inherited.is_empty() {
                for nearer in unrecorded.drain(..) {
                    self.own_keys(nearer)?
                        .into_iter()
                        .interruptibly(|nearer_keys| shadowing.extend(nearer_keys))?;
                }
                inherited.into_iter().interruptibly(|inherited| {
                    keys.extend(inherited.filter(|key| !shadowing.contains(key)))
                })?;
            }
            unrecorded.push(prototype);
            link = prototype;
        }
        self.heap.count_allocation(size_of_val(&*keys));
        Ok(self.allocate_gc(EnumerationCache::from_keys(&keys)))
    }

    fn find_next_key(&mut self, registers: Registers, state: Reg) -> Completion<Option<Value>> {
        let object = self.to_object(registers.get(state.plus(2)))?;
        if object.shape().get_enumeration_cache().is_some_and(|it| Value::from(it) == registers.get(state)) {
            return Ok(take_key(registers, state));
        }
        while let Some(key) = take_key(registers, state).map(Key::from_stored) {
            if crate::builtins::proxy::is_proxy(object) || self.has_property(object, key)? {
                return Ok(Some(self.key_to_value(key)));
            }
        }
        Ok(None)
    }
}
