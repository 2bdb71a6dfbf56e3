//! Handlers for registers, constants, environment slots, globals and dynamic scopes.

use std::ops::ControlFlow::Continue;

use super::{Dispatch, Interpreter, reject_constant_kind};
use crate::bytecode::{Constant, ConstantId, Reg};
use crate::value::Value;
use crate::vm::Env;

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn move_pair(&mut self, dst: Reg, first: Reg, second: Reg) -> Dispatch {
        self.set(dst, self.get(first))?;
        self.registers.set_next(dst, self.get(second));
        Continue(())
    }

    /// The heap value of constant `index`, which is an operand of the current instruction.
    #[inline(always)]
    pub(super) fn get_linked_constant(&self, index: u32) -> Value {
        // SAFETY: the code is running, and the verifier checked `index`.
        unsafe { self.vm.code().get_constant_unchecked(index as usize) }
    }

    #[inline(always)]
    pub(super) fn load_constant(&mut self, dst: Reg, index: u32) -> Dispatch {
        self.set(dst, self.get_linked_constant(index))
    }

    #[inline(always)]
    pub(super) fn store_constant(&mut self, constant: ConstantId, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            vm.code().constants()[constant.get() as usize].set(vm.code(), registers.get(src));
            Ok(())
        })
    }

    /// The first `var_count` slots start as `undefined`, and the others in their temporal dead zone.
    #[inline(always)]
    pub(super) fn new_env(&mut self, dst: Reg, parent: Reg, slot_count: u16, var_count: u8) -> Dispatch {
        let initial_value = |slot| if slot < var_count.into() { Value::UNDEFINED } else { Value::HOLE };
        let parent = self.registers.get_env_or_captured(parent);
        let env = self.vm.heap.new_env(parent, slot_count.into(), initial_value);
        self.set(dst, env)
    }

    #[inline(always)]
    pub(super) fn get_slot(&mut self, dst: Reg, env: Env, slot: u16) -> Dispatch {
        // SAFETY: the verifier checked `slot` against the length of the environment that the operands name.
        self.set(dst, unsafe { env.get_slot_unchecked(slot) }.get())
    }

    #[inline(always)]
    pub(super) fn set_slot(&mut self, env: Env, slot: u16, src: Reg) -> Dispatch {
        // SAFETY: the verifier checked `slot` against the length of the environment that the operands name.
        unsafe { env.get_slot_unchecked(slot) }.set(env, self.get(src));
        Continue(())
    }

    /// The TDZ check.
    #[inline(always)]
    pub(super) fn check_initialized(&mut self, name: ConstantId, src: Reg) -> Dispatch {
        if self.get(src).is_hole() {
            return self.exit_to_slow_path(move |vm, _| {
                Err(vm.throw_tdz_error(vm.code().get_string_constant(name)))
            });
        }
        Continue(())
    }

    #[inline(always)]
    pub(super) fn map_arguments(&mut self, slots: ConstantId, arguments: Reg, env: Reg) -> Dispatch {
        self.exit_with_result(arguments, move |vm, registers| {
            let code = vm.code();
            let Constant::ParameterSlots(slots) = code.get_constant(slots) else { reject_constant_kind() };
            Ok(vm.map_arguments(registers.get_object(arguments), registers.get_env(env), slots))
        })
    }

    #[inline(always)]
    pub(super) fn get_global(&mut self, dst: Reg, cache_index: u32) -> Dispatch {
        match self
            .get_inline_cache(cache_index)
            .get_global_cell()
            .and_then(|cell| cell.value.get().unless_hole())
        {
            Some(value) => self.set(dst, value),
            None => self.exit_with_result(dst, move |vm, _| vm.get_global(cache_index, false)),
        }
    }

    #[inline(always)]
    pub(super) fn get_global_if_any(&mut self, dst: Reg, cache_index: u32) -> Dispatch {
        self.exit_with_result(dst, move |vm, _| vm.get_global(cache_index, true))
    }

    #[inline(always)]
    pub(super) fn has_global(&mut self, dst: Reg, cache_index: u32) -> Dispatch {
        self.exit_with_result(dst, move |vm, _| vm.has_global(cache_index))
    }

    #[inline(always)]
    pub(super) fn set_global(&mut self, cache_index: u32, src: Reg) -> Dispatch {
        match self.get_inline_cache(cache_index).get_global_cell() {
            Some(cell) if cell.writable.get() && !cell.value.get().is_hole() => {
                cell.value.set(cell, self.get(src));
                Continue(())
            }
            _ => self.exit_with_effect(move |vm, registers| vm.set_global(cache_index, registers.get(src))),
        }
    }

    #[inline(always)]
    pub(super) fn init_global(&mut self, cache_index: u32, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            vm.init_global(cache_index, registers.get(src));
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn declare(&mut self, declarations: ConstantId) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            let code = vm.code();
            let Constant::Declarations(names) = code.get_constant(declarations) else {
                reject_constant_kind()
            };
            vm.instantiate_declarations(names, registers.get_callee().env)
        })
    }

    #[inline(always)]
    pub(super) fn set_declared(&mut self, cache_index: u32, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            vm.set_declared_variable(cache_index, registers.get_callee().env, registers.get(src))
        })
    }

    #[inline(always)]
    pub(super) fn load_global_this(&mut self, dst: Reg) -> Dispatch {
        let code = self.vm.code();
        self.set(dst, if code.module.is_undefined() { code.realm.global.into() } else { Value::UNDEFINED })
    }

    #[inline(always)]
    pub(super) fn name_env(&mut self, names: ConstantId, env: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            registers.get_env(env).set_slot(0, vm.code().constants()[names.get() as usize].get());
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn bind_object(&mut self, env: Reg, object: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            let object = vm.to_object(registers.get(object))?;
            registers.get_env(env).set_slot(1, object.into());
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn resolve(&mut self, dst: Reg, cache_index: u32, env: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            vm.resolve_binding(cache_index, registers.get_env_or_captured(env))
        })
    }

    /// With `allows_undeclared`, as for `typeof`, an unresolvable name is `undefined`.
    #[inline(always)]
    pub(super) fn get_resolved(
        &mut self,
        dst: Reg,
        cache_index: u32,
        base: Reg,
        allows_undeclared: bool,
    ) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            vm.get_resolved_binding(cache_index, registers.get(base), allows_undeclared)
        })
    }

    #[inline(always)]
    pub(super) fn set_resolved(&mut self, cache_index: u32, base: Reg, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            vm.set_resolved_binding(cache_index, registers.get(base), registers.get(src))
        })
    }

    #[inline(always)]
    pub(super) fn delete_resolved(&mut self, dst: Reg, cache_index: u32, base: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            vm.delete_resolved_binding(cache_index, registers.get(base))
        })
    }

    #[inline(always)]
    pub(super) fn load_this_of_resolved(&mut self, dst: Reg, base: Reg) -> Dispatch {
        let base = self.get(base);
        self.set(dst, if base.is_object() { base } else { Value::UNDEFINED })
    }
}
