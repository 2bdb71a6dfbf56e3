//! `DOMException`: an error whose `name` identifies its kind.

use crate::arguments::to_string_or;
use unsugar_runtime::extension::*;

pub static DOM_EXCEPTION: Builtin = Builtin::constructor("DOMException", 0, construct, Some(&PROTOTYPE));

pub static PROTOTYPE: Builtin =
    Builtin::prototype(&DOM_EXCEPTION).inherits(&error::PROTOTYPE).members(&[tag("DOMException")]);

/// The names that have a legacy `code`.
const CODES: &[(&str, i32)] = &[
    ("IndexSizeError", 1),
    ("HierarchyRequestError", 3),
    ("WrongDocumentError", 4),
    ("InvalidCharacterError", 5),
    ("NoModificationAllowedError", 7),
    ("NotFoundError", 8),
    ("NotSupportedError", 9),
    ("InUseAttributeError", 10),
    ("InvalidStateError", 11),
    ("SyntaxError", 12),
    ("InvalidModificationError", 13),
    ("NamespaceError", 14),
    ("InvalidAccessError", 15),
    ("TypeMismatchError", 17),
    ("SecurityError", 18),
    ("NetworkError", 19),
    ("AbortError", 20),
    ("URLMismatchError", 21),
    ("QuotaExceededError", 22),
    ("TimeoutError", 23),
    ("InvalidNodeTypeError", 24),
    ("DataCloneError", 25),
];

fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    let constructor = vm.require_new(new_target, "DOMException")?;
    let message = to_string_or(vm, args.get(0), "")?;
    let name = to_string_or(vm, args.get(1), "Error")?;
    let prototype = vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?;
    let exception = error::new_error_object(vm, prototype, Some(message), Some(constructor));
    put_name(vm, exception, name);
    Ok(exception.into())
}

pub(super) fn throw_dom_exception(vm: &mut Vm, name: &str, message: &str) -> Throw {
    let (prototype, name, message) =
        (vm.get_intrinsic(&PROTOTYPE), vm.new_string(name), vm.new_string(message));
    let exception = error::new_error_object(vm, prototype, Some(message), None);
    put_name(vm, exception, name);
    vm.throw(exception)
}

pub(super) fn put_name(vm: &mut Vm, exception: Object, name: Str) {
    let code = CODES.iter().find(|it| name.units().as_ascii() == Some(it.0)).map_or(0, |it| it.1);
    vm.put_data_property(exception, Name::Name, name, Attributes::HIDDEN);
    vm.put_data_property(exception, "code", code, Attributes::CONFIGURABLE);
}
