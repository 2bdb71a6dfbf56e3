use boa_engine::{Context, JsArgs, JsObject, JsString, JsValue, NativeFunction, Source};

use crate::{Order, SCRIPT, Subject};

struct Boa {
    context: Context,
    add: JsObject,
    call_host: JsObject,
    pay: JsObject,
}

pub fn start() -> impl Subject {
    let mut context = Context::default();
    let host_add = NativeFunction::from_fn_ptr(|_, arguments, context| {
        Ok((arguments.get_or_undefined(0).to_i32(context)?
            + arguments.get_or_undefined(1).to_i32(context)?)
        .into())
    });
    context.register_global_builtin_callable("hostAdd".into(), 2, host_add).unwrap();
    context.eval(Source::from_bytes(SCRIPT)).unwrap();
    let [add, call_host, pay] = ["add", "callHost", "pay"].map(|name| {
        context.global_object().get(JsString::from(name), &mut context).unwrap().as_callable().unwrap()
    });
    Boa { context, add, call_host, pay }
}

fn call(function: &JsObject, arguments: &[JsValue], context: &mut Context) -> JsValue {
    function.call(&JsValue::undefined(), arguments, context).unwrap()
}

impl Subject for Boa {
    fn name(&self) -> &'static str {
        "boa_engine"
    }

    fn create(&self) -> i32 {
        Context::default().eval(Source::from_bytes("6 * 7")).unwrap().as_i32().unwrap()
    }

    fn call_script(&mut self, count: i32) -> i32 {
        (0..count)
            .fold(0, |sum, _| call(&self.add, &[sum.into(), 1.into()], &mut self.context).as_i32().unwrap())
    }

    fn call_host(&mut self, count: i32) -> i32 {
        call(&self.call_host, &[count.into()], &mut self.context).as_i32().unwrap()
    }

    /// Boa reaches serde by way of `serde_json::Value`.
    fn pay(&mut self, order: &Order) -> Order {
        let order = JsValue::from_json(&serde_json::to_value(order).unwrap(), &mut self.context).unwrap();
        let paid = call(&self.pay, &[order], &mut self.context);
        serde_json::from_value(paid.to_json(&mut self.context).unwrap().unwrap()).unwrap()
    }
}
