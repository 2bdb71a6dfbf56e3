//! `$262`, the host-defined functions that test262 requires.

use unsugar_syntax::Source;

use unsugar_runtime::extension::*;

static HARNESS: Builtin = Builtin::object().members(&[
    method("createRealm", 0, create_realm),
    method("detachArrayBuffer", 1, detach_array_buffer),
    method("evalScript", 1, eval_script),
    method("gc", 0, gc),
]);

/// Adds `$262` to the current realm.
pub fn install_hooks(vm: &mut Vm) -> Object {
    let (harness, global) = (vm.get_intrinsic(&HARNESS), vm.realm().global);
    vm.put_data_property(harness, "global", global, Attributes::HIDDEN);
    vm.put_data_property(global, "$262", harness, Attributes::HIDDEN);
    harness
}

fn create_realm(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    let realm = vm.new_realm();
    vm.with_realm(realm, |vm| Ok(install_hooks(vm).into()))
}

fn detach_array_buffer(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    vm.require_this::<ArrayBuffer>(args.get(0), "ArrayBuffer")?.detach();
    Ok(Value::NULL)
}

fn eval_script(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let text = vm.to_string(args.get(0))?;
    let source = Source::from_utf16("<evalScript>", text.units().iter());
    vm.evaluate_script(&source)
}

fn gc(vm: &mut Vm, _: Value, _: Args) -> Completion<Value> {
    vm.collect_garbage();
    Ok(Value::UNDEFINED)
}
