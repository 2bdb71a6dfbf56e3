//! Objects with a `Symbol.for('nodejs.util.inspect.custom')` method.

use super::class::{get_own_value, unwrap_proxies};
use super::{Inspector, Options, inspect_with};
use unsugar_runtime::extension::*;

/// The third argument of a custom method.
static INSPECT: Builtin = Builtin::function("inspect", 2, |vm, _, args| {
    let options = Options::default().with_overrides(vm, args.get(1))?;
    let mut text = StringBuilder::default();
    text.push_str(&inspect_with(vm, args.get(0), options)?);
    Ok(text.finish(vm)?.into())
});

struct CustomKey(Key);

mark_fields!(CustomKey: 0);

impl Inspector {
    /// The output of the custom inspection method of `object`, or `None` if it has none or that returns
    /// `this`.
    pub fn call_custom_method(&mut self, vm: &mut Vm, object: Object) -> Completion<Option<String>> {
        let Some(method) = self.find_custom_method(vm, object)? else { return Ok(None) };
        let depth = self.options.depth - self.level;
        let options = Options { depth, ..self.options }.to_object(vm);
        let inspect = vm.get_intrinsic(&INSPECT);
        let result = vm.call(method, object.into(), &[depth.into(), options.into(), inspect.into()])?;
        if result == object.into() {
            Ok(None)
        } else if result.is_object() {
            self.format_value(vm, result).map(Some)
        } else {
            Ok(Some(vm.to_string(result)?.to_string().replace('\n', &self.format_line_break())))
        }
    }

    fn find_custom_method(&self, vm: &mut Vm, object: Object) -> Completion<Option<Object>> {
        let Some(object) = vm.root_value(unwrap_proxies(object).filter(|_| self.options.calls_custom)) else {
            return Ok(None);
        };
        let key = vm.get_realm_state(|vm| {
            let description = vm.new_string("nodejs.util.inspect.custom");
            let symbol = symbol::get_registered_symbol(vm, description);
            CustomKey(vm.key(symbol))
        });
        let Some(method) = self.get_value(vm, object, key.0)?.as_callable() else { return Ok(None) };
        // As in Node, the method is not called on a class's prototype itself.
        let constructor = get_own_value(vm, object, Name::Constructor).and_then(Value::as_object);
        let is_prototype =
            constructor.and_then(|it| get_own_value(vm, it, Name::Prototype)) == Some(object.into());
        Ok((!is_prototype).then_some(method))
    }
}
