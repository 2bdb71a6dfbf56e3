//! Handlers for exceptions, coroutines, `using` declarations and probes.

use std::ops::ControlFlow::Break;

use super::{Dispatch, Interpreter, reject_constant_kind};
use crate::builtins::error::ErrorKind;
use crate::bytecode::{Constant, ConstantId, Reg, ThrownErrorKind};
use crate::value::Value;
use crate::vm::Resources;

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn throw_value(&mut self, src: Reg) -> Dispatch {
        self.exit_to_slow_path(move |vm, registers| Err(vm.throw(registers.get(src))))
    }

    #[inline(always)]
    pub(super) fn throw_error(&mut self, kind: ThrownErrorKind, message: ConstantId) -> Dispatch {
        self.exit_to_slow_path(move |vm, _| {
            let kind = match kind {
                ThrownErrorKind::Reference => ErrorKind::Reference,
                ThrownErrorKind::Type => ErrorKind::Type,
            };
            Err(vm.throw_error(kind, &vm.code().get_string_constant(message).to_string_lossy()))
        })
    }

    #[inline(always)]
    pub(super) fn start_generator(&mut self, coroutine: Reg) -> Dispatch {
        self.exit_to_slow_path(move |vm, _| vm.start_generator(coroutine))
    }

    #[inline(always)]
    pub(super) fn start_async(&mut self, coroutine: Reg) -> Dispatch {
        self.exit_with_result(coroutine, |vm, _| Ok(vm.start_async()))
    }

    #[inline(always)]
    pub(super) fn yield_value(
        &mut self,
        dst: Reg,
        coroutine: Value,
        value: Value,
        is_result: bool,
    ) -> Dispatch {
        self.save_pc();
        Break(self.vm.yield_value(coroutine, value, is_result, dst))
    }

    #[inline(always)]
    pub(super) fn await_value(&mut self, dst: Reg, coroutine: Reg, src: Reg) -> Dispatch {
        self.exit_to_slow_path(move |vm, registers| {
            vm.suspend_for_await(registers.get(coroutine), registers.get(src), dst)
        })
    }

    #[inline(always)]
    pub(super) fn finish_coroutine(&mut self, coroutine: Reg, src: Reg, has_thrown: bool) -> Dispatch {
        self.exit_to_slow_path(move |vm, registers| {
            let value = registers.get(src);
            vm.finish_coroutine(registers.get(coroutine), if has_thrown { Err(value) } else { Ok(value) })
        })
    }

    /// Register `list` gets its resource list when the first resource is added.
    #[inline(always)]
    pub(super) fn add_resource(&mut self, list: Reg, src: Reg, is_async: bool) -> Dispatch {
        self.exit_with_result(list, move |vm, registers| {
            let resources = registers.get(list).as_gc().unwrap_or_else(|| vm.new_resources());
            resources.add(vm, registers.get(src), is_async).map(|()| resources)
        })
    }

    #[inline(always)]
    pub(super) fn dispose_next(&mut self, dst: Reg, list: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            let Some(resources) = registers.get(list).as_gc::<Resources>() else { return Ok(Value::HOLE) };
            Ok(resources.dispose_until_await(vm)?.unwrap_or(Value::HOLE))
        })
    }

    #[inline(always)]
    pub(super) fn suppress_error(&mut self, error: Reg, src: Reg) -> Dispatch {
        self.exit_with_result(error, move |vm, registers| {
            let (suppressed, latest) = (registers.get(error).unless_hole(), registers.get(src));
            Ok(suppressed.map_or(latest, |suppressed| vm.new_suppressed_error(latest, suppressed).into()))
        })
    }

    #[inline(always)]
    pub(super) fn run_probe(&mut self, probe: ConstantId, env: Reg, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            let code = vm.code();
            let Constant::Probe(probe) = code.get_constant(probe) else { reject_constant_kind() };
            vm.run_probe(probe, registers.get(env).as_env(), src)
        })
    }
}
