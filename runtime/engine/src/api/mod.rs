//! The embedding API. Heap values cross this boundary only as handles.

mod context;
mod convert;
mod data;
mod entry;
mod error;
mod evaluation;
mod event_loop;
mod function;
mod handle;
mod interactive;
mod panic;
mod program;
mod recording;
mod state;
mod tasks;
mod watchdog;

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use unsugar_syntax::{Goal, Source};

pub use context::Context;
pub use data::{Class, Data};
pub use error::{Error, Exception, Result};
pub use function::{Arguments, Parameters};
pub use handle::{Function, Realm, Type, Value};
pub use program::Program;
pub use watchdog::InterruptHandle;

use crate::vm::{Host, Vm};
use program::Compiled;
use state::ApiState;

/// An engine. It has the methods of [`Context`], and those that require that no script is running.
pub struct Runtime {
    vm: Box<Vm>,
    reports_rejections: bool,
}

impl Runtime {
    pub fn new(host: Host) -> Self {
        Self { vm: Box::new(Vm::new(host, ApiState::new)), reports_rejections: true }
    }

    /// Adds `$262` and ignores unhandled rejections, as test262 requires.
    pub fn expose_test262(&mut self) {
        self.ignore_unhandled_rejections();
        let install_test262 = self.vm.hooks().install_test262;
        self.vm.with_temporary_roots(install_test262);
    }

    pub fn ignore_unhandled_rejections(&mut self) {
        self.reports_rejections = false;
    }

    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.vm.api_mut().time_limit = limit;
    }

    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.vm.heap.set_limit(bytes);
    }

    /// The bytes that were live after the last collection.
    pub fn memory_in_use(&self) -> usize {
        self.vm.heap.live_bytes()
    }

    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.vm.api().watchdog.interrupt_handle()
    }

    /// [`Program::script`] or [`Program::module`] within the engine's limits.
    pub fn compile_program(&mut self, source: &Source, is_module: bool) -> Result<Program> {
        if is_module {
            return self.compile_module(source.clone());
        }
        let script = self.run_compile_job(source, |source, lower| {
            crate::compile::compile_source(source, &Goal::Script, lower, Default::default())
        })?;
        Ok(Program(Compiled::Script(script)))
    }

    pub fn new_realm(&mut self) -> Result<Realm> {
        self.vm.run_api_call(|vm| {
            let realm = vm.new_realm();
            Ok(Realm(vm.create_handle(realm)))
        })
    }

    /// Makes `realm` current, and returns the previous realm.
    pub fn switch_realm(&mut self, realm: &Realm) -> Result<Realm> {
        self.vm.run_api_call(|vm| {
            let (realm, previous) = (vm.resolve_realm(realm)?, vm.realm());
            vm.replace_host_realm(realm);
            Ok(Realm(vm.create_handle(previous)))
        })
    }
}

impl Deref for Runtime {
    type Target = Context;

    fn deref(&self) -> &Context {
        Context::from_shared_vm(&self.vm)
    }
}

impl DerefMut for Runtime {
    #[inline]
    fn deref_mut(&mut self) -> &mut Context {
        Context::from_vm(&mut self.vm)
    }
}
