//! The host environment: the globals that ECMAScript does not define, such as `console` and the timers.
//!
//! To add a global, declare its [`Builtin`] in a module of this crate and add a row to `GLOBALS`. All code
//! here must follow the rooting rules of [`unsugar_runtime::extension`].
#![deny(unsafe_code)]

mod arguments;
mod base64;
mod clone;
mod console;
mod dom_exception;
mod encoding;
mod inspect;
mod performance;
mod test262;
mod timers;

use unsugar_runtime::extension::*;

/// The argument of [`unsugar_runtime::Host::new`] that gives an engine this host environment.
#[allow(unsafe_code)]
// SAFETY: this crate follows the rooting rules, which its tests check under collector stress. It exports
// nothing else, so neither a `Vm` nor a heap reference reaches other code.
pub static HOOKS: HostHooks = unsafe { HostHooks::register(&HOOK_TABLE) };

static HOOK_TABLE: HookTable = HookTable {
    globals: GLOBALS,
    install_test262: |vm| _ = test262::install_hooks(vm),
    inspect: inspect::inspect,
    preview: inspect::preview,
    format_key: |key| inspect::format_key(key).unwrap_or_else(|_| "...".into()),
    get_next_timer_deadline: timers::get_next_timer_deadline,
    run_next_timer: timers::run_next_timer,
    discard_timers: timers::discard_timers,
    get_timer_info: timers::get_timer_info,
};

static GLOBALS: &[Member] = &[
    lazy("console", &console::CONSOLE),
    lazy("print", &console::PRINT),
    lazy("setTimeout", &timers::SET_TIMEOUT),
    lazy("setInterval", &timers::SET_INTERVAL),
    lazy("setImmediate", &timers::SET_IMMEDIATE),
    lazy("clearTimeout", &timers::CLEAR_TIMEOUT),
    lazy("clearInterval", &timers::CLEAR_INTERVAL),
    lazy("clearImmediate", &timers::CLEAR_IMMEDIATE),
    lazy("queueMicrotask", &timers::QUEUE_MICROTASK),
    lazy("performance", &performance::PERFORMANCE),
    lazy("structuredClone", &clone::STRUCTURED_CLONE),
    lazy("TextEncoder", &encoding::TEXT_ENCODER),
    lazy("TextDecoder", &encoding::TEXT_DECODER),
    lazy("atob", &base64::ATOB),
    lazy("btoa", &base64::BTOA),
    lazy("DOMException", &dom_exception::DOM_EXCEPTION),
];
