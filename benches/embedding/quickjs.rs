use rquickjs::{Context, Function, Persistent, Runtime};

use crate::{Order, SCRIPT, Subject};

/// The functions must be dropped before the context.
struct QuickJs {
    add: Persistent<Function<'static>>,
    call_host: Persistent<Function<'static>>,
    pay: Persistent<Function<'static>>,
    context: Context,
}

fn new_context() -> Context {
    Context::full(&Runtime::new().unwrap()).unwrap()
}

pub fn start() -> impl Subject {
    let context = new_context();
    let [add, call_host, pay] = context.with(|it| {
        it.globals().set("hostAdd", Function::new(it.clone(), |a: i32, b: i32| a + b).unwrap()).unwrap();
        it.eval::<(), _>(SCRIPT).unwrap();
        ["add", "callHost", "pay"]
            .map(|name| Persistent::save(&it, it.globals().get::<_, Function>(name).unwrap()))
    });
    QuickJs { add, call_host, pay, context }
}

impl Subject for QuickJs {
    fn name(&self) -> &'static str {
        "rquickjs"
    }

    fn create(&self) -> i32 {
        new_context().with(|it| it.eval("6 * 7").unwrap())
    }

    /// All in one `with`, which is the quickest way.
    fn call_script(&mut self, count: i32) -> i32 {
        self.context.with(|it| {
            let add = self.add.clone().restore(&it).unwrap();
            (0..count).fold(0, |sum, _| add.call((sum, 1)).unwrap())
        })
    }

    fn call_host(&mut self, count: i32) -> i32 {
        self.context.with(|it| self.call_host.clone().restore(&it).unwrap().call((count,)).unwrap())
    }

    fn pay(&mut self, order: &Order) -> Order {
        self.context.with(|it| {
            let order = rquickjs_serde::to_value(it.clone(), order).unwrap();
            rquickjs_serde::from_value(self.pay.clone().restore(&it).unwrap().call((order,)).unwrap())
                .unwrap()
        })
    }
}
