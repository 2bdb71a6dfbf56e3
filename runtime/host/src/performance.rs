//! `performance`. <https://w3c.github.io/hr-time/#sec-performance>

use std::time::Duration;

use unsugar_runtime::extension::*;

pub static PERFORMANCE: Builtin = Builtin::object().members(&[
    method("now", 0, |vm, _, _| Ok(to_milliseconds(vm.read_clock()).into())),
    getter("get timeOrigin", |vm, _, _| Ok(to_milliseconds(vm.clock().origin()).into())),
    tag("Performance"),
]);

pub fn to_milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}
