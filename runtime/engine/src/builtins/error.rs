//! `Error` and its built-in subclasses. #sec-error-objects

use super::prelude::*;
use crate::object::{Accessor, PendingValue, PropertyCell};
use crate::value::Rope;
use crate::vm::StackTrace;

pub static ERROR: Builtin = Builtin::constructor(
    "Error",
    1,
    |vm, new_target, args| construct(vm, ErrorKind::Plain, new_target, args),
    Some(&PROTOTYPE),
)
.members(&[
    method("captureStackTrace", 2, capture_stack_trace),
    method("isError", 1, |_, _, args| Ok(args.get(0).data::<ErrorData>().is_some().into())),
    constant("stackTraceLimit", 10.0).attributes(Attributes::ALL),
]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&ERROR).members(&[
    text("name", "Error"),
    text("message", ""),
    method("toString", 0, to_string),
]);

macro_rules! error_kinds {
    ($($kind:ident $constructor:ident $prototype:ident $name:literal $length:literal)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ErrorKind { Plain, $($kind),+ }

        impl ErrorKind {
            pub fn from_name(name: &str) -> Option<Self> {
                match name { "Error" => Some(Self::Plain), $($name => Some(Self::$kind),)+ _ => None }
            }

            pub fn get_prototype(self) -> &'static Builtin {
                match self { Self::Plain => &PROTOTYPE, $(Self::$kind => &$prototype),+ }
            }
        }

        $(
            pub static $constructor: Builtin =
                Builtin::constructor($name, $length, |vm, new_target, args| construct(vm, ErrorKind::$kind, new_target, args), Some(&$prototype))
                    .inherits(&ERROR);
            static $prototype: Builtin =
                Builtin::prototype(&$constructor).inherits(&PROTOTYPE).members(&[text("name", $name), text("message", "")]);
        )+
    };
}

error_kinds! {
    Eval EVAL_ERROR EVAL_PROTOTYPE "EvalError" 1
    Range RANGE_ERROR RANGE_PROTOTYPE "RangeError" 1
    Reference REFERENCE_ERROR REFERENCE_PROTOTYPE "ReferenceError" 1
    Syntax SYNTAX_ERROR SYNTAX_PROTOTYPE "SyntaxError" 1
    Type TYPE_ERROR TYPE_PROTOTYPE "TypeError" 1
    Uri URI_ERROR URI_PROTOTYPE "URIError" 1
    Aggregate AGGREGATE_ERROR AGGREGATE_PROTOTYPE "AggregateError" 2
    Suppressed SUPPRESSED_ERROR SUPPRESSED_PROTOTYPE "SuppressedError" 3
}

#[derive(Default)]
pub struct ErrorData {
    /// The stack trace captured at construction.
    pub trace: Field<Option<Gc<StackTrace>>>,
}

mark_fields!(ErrorData: trace);

impl ObjectData for ErrorData {}

/// The stack trace omits the frame of `new_target` and the frames that it called.
pub fn new_error_object(
    vm: &mut Vm,
    prototype: Object,
    message: Option<Str>,
    new_target: Option<Object>,
) -> Object {
    let error = vm.new_instance(prototype, ErrorData::default());
    let trace = vm.capture_stack(error.object(), new_target);
    error.trace.set(error, Some(trace));
    define_stack_property(vm, error.object(), trace);
    if let Some(message) = message {
        vm.put_data_property(error.object(), Name::Message, message, Attributes::HIDDEN);
    }
    error.object()
}

/// Defines `stack`, which is formatted on the first read. Reading a data property can't run script,
/// so `stack` is an accessor, as it always is in V8, if `name` or `message` is an accessor.
fn define_stack_property(vm: &mut Vm, object: Object, trace: Gc<StackTrace>) {
    let (key, cell) = (vm.name(Name::Stack), PropertyCell::new_pending(PendingValue::Stack(trace)));
    let is_accessor = |name| vm.peek_property(object, name).is_some_and(|it| it.value().is_none());
    if ![Name::Name, Name::Message].into_iter().any(is_accessor) {
        vm.put_property_cell(object, key, cell, Attributes::HIDDEN);
        return;
    }
    fn get_captured_cell(args: Args) -> Gc<PropertyCell> {
        args.get_capture(0).as_gc().expect("the accessors of `stack` capture its property cell")
    }
    let captures = [vm.allocate_gc(cell).into()];
    let getter =
        vm.new_function("stack", 0, |vm, _, args| read_stack(vm, get_captured_cell(args)), &captures);
    let setter = vm.new_function(
        "stack",
        1,
        |_, _, args| {
            get_captured_cell(args).write(args.get(0));
            Ok(Value::UNDEFINED)
        },
        &captures,
    );
    let accessor = Accessor { getter: Some(getter), setter: Some(setter) };
    let property = Property::new_accessor(vm, accessor, Attributes::HIDDEN);
    vm.put_slot(object, key, property);
}

/// Reads `error.stack`. Unlike `[[Get]]`, it also runs `name` and `message` getters defined after construction.
pub fn get_stack(vm: &mut Vm, error: Object) -> Completion<Value> {
    let slot = error.shape().find_slot(vm.name(Name::Stack));
    match slot.and_then(|it| error.slots()[it.index as usize].get().as_gc::<PropertyCell>()) {
        Some(cell) => read_stack(vm, cell),
        None => vm.get(error, Name::Stack),
    }
}

fn read_stack(vm: &mut Vm, cell: Gc<PropertyCell>) -> Completion<Value> {
    if let Some(pending @ PendingValue::Stack(trace)) = cell.get_pending() {
        vm.root_value((cell, trace));
        // Formats `stack` without getters first, so a getter that reads it does not recurse.
        cell.read(vm);
        let summary = format_summary(vm, trace.get_error()).inspect_err(|_| cell.set_pending(pending))?;
        cell.write(trace.append_frames(vm, summary).into());
    }
    let stack = cell.read(vm);
    Ok(vm.root_value(stack))
}

pub fn define_suppressed_properties(vm: &mut Vm, wrapper: Object, error: Value, suppressed: Value) {
    vm.put_data_property(wrapper, "error", error, Attributes::HIDDEN);
    vm.put_data_property(wrapper, "suppressed", suppressed, Attributes::HIDDEN);
}

/// #sec-error-message, #sec-aggregate-error, #sec-suppressederror
fn construct(vm: &mut Vm, kind: ErrorKind, new_target: Value, args: Args) -> Completion<Value> {
    let prototype = vm.get_prototype_from_constructor(new_target, kind.get_prototype())?;
    let message_index = match kind {
        ErrorKind::Aggregate => 1,
        ErrorKind::Suppressed => 2,
        _ => 0,
    };
    let message = args.get(message_index).defined().map(|it| vm.to_string(it)).transpose()?;
    let error = new_error_object(vm, prototype, message, new_target.as_object());
    if kind == ErrorKind::Suppressed {
        define_suppressed_properties(vm, error, args.get(0), args.get(1));
    } else if let Some(options) = args.get(message_index + 1).as_object()
        && vm.has_property(options, Name::Cause)?
    {
        let cause = vm.get(options, Name::Cause)?;
        vm.put_data_property(error, Name::Cause, cause, Attributes::HIDDEN);
    }
    if kind == ErrorKind::Aggregate {
        let errors = vm.new_array(&[]);
        vm.append_iterable(errors, args.get(0))?;
        vm.put_data_property(error, "errors", errors, Attributes::HIDDEN);
    }
    Ok(error.into())
}

/// `Error.captureStackTrace`, a V8 extension that libraries call without feature detection.
fn capture_stack_trace(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let Some(object) = args.get(0).as_object() else {
        return Err(vm.throw_type_error_about(args.get(0), |it| format!("Invalid argument {it}")));
    };
    let trace = vm.capture_stack(object, args.get(1).as_object());
    vm.define_property_or_throw(
        object,
        Name::Stack,
        &Property::data(Value::UNDEFINED, Attributes::HIDDEN).into(),
    )?;
    if object.exotic().is_none() {
        define_stack_property(vm, object, trace);
    }
    Ok(Value::UNDEFINED)
}

/// #sec-error.prototype.tostring
fn to_string(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let error = this.as_object().ok_or_else(|| vm.throw_incompatible_receiver(this, "Error"))?;
    Ok(format_summary(vm, error)?.into())
}

/// Formats `error` as `name: message`.
pub fn format_summary(vm: &mut Vm, error: Object) -> Completion<Rope> {
    let mut get_string = |name, default| match vm.get(error, name)?.defined() {
        Some(value) => vm.to_string(value),
        None => Ok(vm.new_string(default)),
    };
    let (name, message) = (get_string(Name::Name, "Error")?, get_string(Name::Message, "")?);
    let separator = vm.new_string(if name.is_empty() || message.is_empty() { "" } else { ": " });
    let prefix = vm.concat(name, separator)?;
    vm.concat(prefix, message)
}
