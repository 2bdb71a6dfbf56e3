//! The constructors and prototypes of generators and async functions. #sec-control-abstraction-objects

use super::prelude::*;
use super::{async_iterator, function, iterator};
use crate::bytecode::FunctionKind;
use crate::vm::coroutine::ResumeMode;

/// Returns the `[[Prototype]]` of functions of `function_kind`.
pub fn get_function_prototype(function_kind: FunctionKind) -> &'static Builtin {
    match function_kind {
        FunctionKind::Plain => &function::PROTOTYPE,
        FunctionKind::Generator => &GENERATOR_FUNCTION_PROTOTYPE,
        FunctionKind::Async => &ASYNC_FUNCTION_PROTOTYPE,
        FunctionKind::AsyncGenerator => &ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
    }
}

const fn readonly_link(name: &'static str, builtin: &'static Builtin) -> Member {
    link(name, builtin).attributes(Attributes::CONFIGURABLE)
}

macro_rules! function_kinds {
    ($($function_kind:ident $name:literal $constructor:ident $function_prototype:ident $($instance_prototype:ident)?;)+) => {$(
        static $constructor: Builtin =
            Builtin::constructor($name, 1, |vm, new_target, args| vm.create_dynamic_function(FunctionKind::$function_kind, new_target, &args), Some(&$function_prototype))
                .inherits(&function::FUNCTION);
        static $function_prototype: Builtin = Builtin::object()
            .inherits(&function::PROTOTYPE)
            .members(&[$(readonly_link("prototype", &$instance_prototype),)? readonly_link("constructor", &$constructor), tag($name)]);
    )+};
}

function_kinds! {
    Generator "GeneratorFunction" GENERATOR_FUNCTION GENERATOR_FUNCTION_PROTOTYPE PROTOTYPE;
    Async "AsyncFunction" ASYNC_FUNCTION ASYNC_FUNCTION_PROTOTYPE;
    AsyncGenerator "AsyncGeneratorFunction" ASYNC_GENERATOR_FUNCTION ASYNC_GENERATOR_FUNCTION_PROTOTYPE ASYNC_PROTOTYPE;
}

pub static PROTOTYPE: Builtin = Builtin::object().inherits(&iterator::PROTOTYPE).members(&[
    readonly_link("constructor", &GENERATOR_FUNCTION_PROTOTYPE),
    method("next", 1, |vm, this, args| vm.enter_generator(this, ResumeMode::Next, args.get(0), false))
        .builtin_id(BuiltinId::GeneratorNext),
    method("return", 1, |vm, this, args| vm.enter_generator(this, ResumeMode::Return, args.get(0), false)),
    method("throw", 1, |vm, this, args| vm.enter_generator(this, ResumeMode::Throw, args.get(0), false)),
    tag("Generator"),
]);

pub static ASYNC_PROTOTYPE: Builtin = Builtin::object().inherits(&async_iterator::PROTOTYPE).members(&[
    readonly_link("constructor", &ASYNC_GENERATOR_FUNCTION_PROTOTYPE),
    method("next", 1, |vm, this, args| vm.enqueue_generator_request(this, ResumeMode::Next, args.get(0))),
    method("return", 1, |vm, this, args| vm.enqueue_generator_request(this, ResumeMode::Return, args.get(0))),
    method("throw", 1, |vm, this, args| vm.enqueue_generator_request(this, ResumeMode::Throw, args.get(0))),
    tag("AsyncGenerator"),
]);
