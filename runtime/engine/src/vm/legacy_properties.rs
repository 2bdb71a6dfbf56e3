//! `caller` and `arguments` of sloppy functions, computed from the call stack as V8 computes them.
//!
//! The specification makes %ThrowTypeError% the getter of both on `Function.prototype`. One function
//! cannot determine which property was read, so the read is intercepted where its key is still known.

use super::stack::CallFrame;
use super::{Completion, Vm};
use crate::builtins::function::THROW_TYPE_ERROR;
use crate::bytecode::{CodeKind, Op, Reg};
use crate::object::{Closure, Native, Object, Property};
use crate::value::{Key, Value};

impl Vm {
    /// [`Vm::enter_read`] of the `property` found under `key`.
    #[inline]
    pub fn enter_read_with_key(
        &mut self,
        property: Property,
        key: Key,
        receiver: Value,
    ) -> Completion<Value> {
        if let Some(getter) = property.accessor().and_then(|it| it.getter)
            && let Some(closure) = receiver.data::<Closure>()
            && closure.code.bytecode.has_legacy_properties()
            && let Some(value) = self.get_legacy_property(closure.object(), key, getter)?
        {
            return Ok(value);
        }
        self.enter_read_property(property, receiver)
    }

    /// `None` unless `key` is `caller` or `arguments` and `getter` is %ThrowTypeError%.
    #[cold]
    fn get_legacy_property(
        &mut self,
        function: Object,
        key: Key,
        getter: Object,
    ) -> Completion<Option<Value>> {
        let is_thrower = getter
            .data::<Native>()
            .is_some_and(|it| getter == self.get_realm_intrinsic(it.realm, &THROW_TYPE_ERROR));
        let is_caller = key == self.key("caller");
        if !is_thrower || !(is_caller || key == self.key("arguments")) {
            return Ok(None);
        }
        let frames = self.stack.frames();
        let Some(index) = frames.iter().rposition(|frame| get_callee(frame) == Some(function.into())) else {
            return Ok(Some(Value::NULL));
        };
        if is_caller {
            return Ok(Some(find_sloppy_caller(&frames[..=index]).unwrap_or(Value::NULL)));
        }
        let frame = &frames[index];
        let (realm, callee) = (frame.code.realm, frame.code.bytecode.has_callee.then_some(function.into()));
        let Some(values) = collect_arguments(frame) else {
            let name = frame.code.bytecode.get_display_name();
            return Err(self.throw_type_error(format!(
                "Cannot read 'arguments' of {name}: the arguments beyond its parameters were not retained. Use the 'arguments' object in its body"
            )));
        };
        let arguments = self.new_arguments(realm, &values, callee);
        Ok(Some(self.root_value(arguments.into())))
    }
}

/// `None` for the frame of a script, module, `eval` or host call.
fn get_callee(frame: &CallFrame) -> Option<Value> {
    match frame.code.bytecode.kind {
        CodeKind::Host | CodeKind::Script | CodeKind::Module | CodeKind::Eval => None,
        _ => Some(get_register(frame, Reg::CALLEE)),
    }
}

fn get_register(frame: &CallFrame, Reg(index): Reg) -> Value {
    frame.get_live_registers(index + 1)[usize::from(index)]
}

fn get_current_op(frame: &CallFrame) -> Option<Op> {
    frame.code.bytecode.ops.get(frame.op_index() as usize).copied()
}

/// The function that called the last of `frames`, skipping `eval` frames.
/// `None` if that is strict, a built-in or top-level code. #sec-forbidden-extensions
fn find_sloppy_caller(frames: &[CallFrame]) -> Option<Value> {
    let [caller, callee] =
        frames.array_windows().rfind(|[caller, _]| caller.code.bytecode.kind != CodeKind::Eval)?;
    // A built-in has no frame. It is between the two if a call instruction led to a nested dispatch loop.
    let is_called_by_builtin = callee.flags & CallFrame::RETURNS_TO_NATIVE != 0
        && matches!(
            get_current_op(caller),
            Some(
                Op::Call { .. }
                    | Op::CallPlain { .. }
                    | Op::CallSpread { .. }
                    | Op::Construct { .. }
                    | Op::ConstructSpread { .. }
            )
        );
    get_callee(caller).filter(|_| !is_called_by_builtin && !caller.code.bytecode.strict)
}

/// The current values of the parameter registers of `frame`, followed by its surplus arguments.
/// `None` if there were surplus arguments and no `arguments` object or rest array holds them.
fn collect_arguments(frame: &CallFrame) -> Option<Vec<Value>> {
    let bytecode = &frame.code.bytecode;
    let argument_count = frame.argument_count as usize;
    let parameter_count = argument_count.min(bytecode.parameter_count.into());
    let mut values: Vec<_> =
        (0..parameter_count).map(|index| get_register(frame, Reg::FIRST_ARGUMENT.plus(index))).collect();
    if argument_count > parameter_count {
        let (register, first_index) =
            bytecode.arguments.map(|it| (it, parameter_count)).or(bytecode.rest.map(|it| (it, 0)))?;
        let holder = get_register(frame, register).as_object()?;
        values.extend(holder.elements().get(first_index..)?.iter().map(|element| element.get()));
    }
    Some(values.into_iter().map(|value| value.unless_hole().unwrap_or_default()).collect())
}
