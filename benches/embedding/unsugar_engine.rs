use unsugar::{Engine, Function};

use crate::{Order, SCRIPT, Subject};

struct Unsugar {
    engine: Engine,
    add: Function,
    call_host: Function,
    pay: Function,
}

pub fn start() -> impl Subject {
    let mut engine = Engine::new();
    engine.register("hostAdd", |_, (a, b): (i32, i32)| Ok(a + b)).unwrap();
    engine.eval::<()>(SCRIPT).unwrap();
    let [add, call_host, pay] = ["add", "callHost", "pay"].map(|name| engine.global(name).unwrap());
    Unsugar { engine, add, call_host, pay }
}

impl Subject for Unsugar {
    fn name(&self) -> &'static str {
        "unsugar"
    }

    fn create(&self) -> i32 {
        Engine::new().eval("6 * 7").unwrap()
    }

    fn call_script(&mut self, count: i32) -> i32 {
        (0..count).fold(0, |sum, _| self.engine.call(&self.add, (sum, 1)).unwrap())
    }

    fn call_host(&mut self, count: i32) -> i32 {
        self.engine.call(&self.call_host, (count,)).unwrap()
    }

    fn pay(&mut self, order: &Order) -> Order {
        self.engine.call(&self.pay, (order,)).unwrap()
    }
}
