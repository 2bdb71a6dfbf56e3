//! Handlers for calls, construction and returns. `vm/call.rs` has the protocol that they share with native code.

use std::ops::ControlFlow::{Break, Continue};

use super::{Dispatch, Interpreter, Registers, exit_on_throw, get_frame_state, reject_constant_kind};
use crate::bytecode::{Constant, ConstantId, Reg};
use crate::object::{BuiltinId, Closure, Native, Object};
use crate::value::Value;
use crate::vm::call::Window;
use crate::vm::{Completion, Vm};

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn call(&mut self, dst: Reg, window: Window) -> Dispatch {
        let callee = window.callee();
        if let Some(closure) = callee.data::<Closure>() {
            self.save_pc();
            let frame = exit_on_throw(self.vm.call_closure(closure, window, dst))?;
            (self.pc, self.registers, self.inline_caches) = get_frame_state(frame);
        } else if let Some(native) = callee.data::<Native>() {
            self.call_runtime(dst, |vm| vm.call_native(native, window))?;
        } else {
            return self.exit_with_result(dst, move |vm, _| {
                vm.require_callee(window.callee(), Object::is_callable, "function")?;
                vm.call_window(window)
            });
        }
        self.poll()
    }

    #[inline(always)]
    pub(super) fn call_plain(&mut self, dst: Reg, window: Window) -> Dispatch {
        window.set_this(Value::UNDEFINED);
        self.call(dst, window)
    }

    #[inline(always)]
    pub(super) fn construct(&mut self, dst: Reg, window: Window, new_target: Value) -> Dispatch {
        if let Some(closure) = window.callee().data::<Closure>()
            && closure.object().is_constructor()
            && let Some(new_target) = new_target.as_object()
        {
            self.save_pc();
            let frame = exit_on_throw(self.vm.construct_closure(closure, window, new_target, dst))?;
            (self.pc, self.registers, self.inline_caches) = get_frame_state(frame);
            return self.poll();
        }
        window.set_this(new_target);
        self.exit_with_result(dst, move |vm, _| {
            vm.require_callee(window.callee(), Object::is_constructor, "constructor")?;
            vm.construct_window(window)
        })
    }

    #[inline(always)]
    pub(super) fn call_spread(&mut self, dst: Reg, window: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| vm.call_spread(registers, window))
    }

    #[inline(always)]
    pub(super) fn construct_spread(&mut self, dst: Reg, window: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            let constructor =
                vm.require_callee(registers.get(window), Object::is_constructor, "constructor")?;
            let (new_target, list) = (registers.get(window.plus(1)), registers.get(window.plus(2)));
            let window = vm.build_window_from_list(constructor, new_target, list)?;
            vm.with_window_reserved(window, |vm| vm.construct_window(window))
        })
    }

    /// A direct `eval` if the callee is the current realm's `eval`, and otherwise an ordinary call.
    #[inline(always)]
    pub(super) fn call_eval(&mut self, dst: Reg, window: Reg, context: ConstantId) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            let (code, callee) = (vm.code(), registers.get(window).data::<Native>());
            if !callee.is_some_and(|it| it.builtin_id == BuiltinId::Eval && it.realm == code.realm) {
                return vm.call_spread(registers, window);
            }
            let Constant::EvalContext(context) = code.get_constant(context) else { reject_constant_kind() };
            let source_text = registers.get_object(window.plus(2)).element(0).unwrap_or_default();
            let env = registers.get(window.plus(3)).as_env().or(registers.get_callee().env);
            vm.enter_eval(source_text, context.clone(), env, code.module)
        })
    }

    #[inline(always)]
    pub(super) fn load_new_target(&mut self, dst: Reg) -> Dispatch {
        self.set(dst, self.vm.stack.frame().new_target().unwrap_or_default())
    }

    #[inline(always)]
    pub(super) fn return_value(&mut self, value: Value) -> Dispatch {
        match self.vm.return_from_frame(value) {
            Ok(None) => self.load_frame(),
            flow => return Break(flow),
        }
        Continue(())
    }

    #[inline(always)]
    pub(super) fn import_module(&mut self, dst: Reg, specifier: Reg, options: Reg) -> Dispatch {
        self.exit_with_result(dst, move |vm, registers| {
            vm.evaluate_import_call(vm.code(), registers.get(specifier), registers.get(options))
        })
    }

    #[inline(always)]
    pub(super) fn load_import_meta(&mut self, dst: Reg) -> Dispatch {
        self.exit_with_result(dst, |vm, _| vm.get_import_meta(vm.code().module))
    }
}

impl Vm {
    /// `window` holds the callee, `this` and an array of the arguments.
    fn call_spread(&mut self, registers: Registers, window: Reg) -> Completion<Value> {
        let function = self.require_callee(registers.get(window), Object::is_callable, "function")?;
        self.enter_with_list(function, registers.get(window.plus(1)), registers.get(window.plus(2)))
    }

    /// Throws a TypeError that quotes the callee's source text unless `predicate` accepts `callee`.
    #[inline]
    fn require_callee(
        &mut self,
        callee: Value,
        predicate: fn(Object) -> bool,
        expected: &str,
    ) -> Completion<Object> {
        callee.as_object().filter(|&it| predicate(it)).ok_or_else(|| {
            self.throw_about_subject(self.quote_subject(), callee, "", &format!(" is not a {expected}"))
        })
    }
}
