//! The operations that are available both outside the engine and in a host function.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use unsugar_syntax::{Goal, Source};

use super::{Arguments, Compiled, Error, Function, Program, Result, Value};
use crate::compile;
use crate::module::CompiledModule;
use crate::object::Object;
use crate::value::Value as RawValue;
use crate::vm::compile::{CompileJob, CompiledCode};
use crate::vm::{Completion, SourceError, Vm};

/// Access to an engine in its current realm. An `Engine` dereferences to it, and host functions receive it.
///
/// Arguments are converted with [`Serialize`] and results with [`DeserializeOwned`]. Use [`Value`] as the
/// result type to get a handle, and `()` to ignore the result.
// Unsized, so that safe code can't swap two engines while one of them runs.
#[repr(transparent)]
pub struct Context([Vm]);

impl Context {
    #[inline]
    pub(super) fn from_vm(vm: &mut Vm) -> &mut Self {
        // SAFETY: `Context` is a `repr(transparent)` wrapper of `[Vm]`.
        unsafe { &mut *(std::ptr::from_mut(std::slice::from_mut(vm)) as *mut Self) }
    }

    pub(super) fn from_shared_vm(vm: &Vm) -> &Self {
        // SAFETY: as in `from_vm`.
        unsafe { &*(std::ptr::from_ref(std::slice::from_ref(vm)) as *const Self) }
    }

    #[inline]
    pub(super) fn vm(&mut self) -> &mut Vm {
        &mut self.0[0]
    }

    /// Runs `code` as a script, and returns its completion value. Promise jobs and timers stay queued.
    pub fn eval<T: DeserializeOwned>(&mut self, code: &str) -> Result<T> {
        self.eval_source(Source::new("<script>", code))
    }

    /// [`Self::eval`] for a named source, whose name appears in errors.
    pub fn eval_source<T: DeserializeOwned>(&mut self, source: Source) -> Result<T> {
        self.vm().run_api_call(|vm| {
            let context = Self::from_vm(vm);
            let program = context.compile(source)?;
            context.evaluate(&program)
        })
    }

    /// Compiles a script once, for any realm of any engine.
    pub fn compile(&mut self, source: Source) -> Result<Program> {
        self.compile_script(&source, Goal::Script)
    }

    /// [`Self::compile`] for a module. Its imports are loaded when it is run.
    pub fn compile_module(&mut self, source: Source) -> Result<Program> {
        let module = self.run_compile_job(&source, CompiledModule::new)?;
        Ok(Program(Compiled::Module(Arc::new(module))))
    }

    pub(super) fn compile_script(&mut self, source: &Source, goal: Goal) -> Result<Program> {
        let script = self
            .run_compile_job(source, move |source, lower| compile::compile_for_value(source, &goal, lower))?;
        Ok(Program(Compiled::Script(script)))
    }

    pub(super) fn run_compile_job<T: CompiledCode>(
        &mut self,
        source: &Source,
        job: impl CompileJob<T>,
    ) -> Result<T> {
        self.vm().run_api_call(|vm| {
            let compiled = vm.compile_within_limits(source, job);
            vm.convert_completion(compiled)?.map_err(|error| Error::Syntax(SourceError::new(error, source)))
        })
    }

    /// Runs a script and returns its completion value, or a module and returns its exports.
    ///
    /// A module runs up to its first `await`, and the event loop does the rest.
    pub fn evaluate<T: DeserializeOwned>(&mut self, program: &Program) -> Result<T> {
        self.vm().run_api_call(|vm| {
            let (value, _) = vm.start_program(program)?;
            vm.export(value)
        })
    }

    /// [`Self::evaluate`] without the result.
    pub fn run(&mut self, program: &Program) -> Result<()> {
        self.evaluate(program)
    }

    /// Reads the global binding `name`: a top-level `let`, `const` or `class`, or a property of the global
    /// object. An unbound name is `undefined`.
    pub fn global<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.vm().run_and_export(|vm| {
            let key = vm.key(name);
            Ok(vm.get_global_lexical(key).map_or_else(|| vm.get(vm.realm().global, key), Ok))
        })
    }

    /// Sets a property of the global object.
    pub fn set_global(&mut self, name: &str, value: impl Serialize) -> Result<()> {
        let global = self.global_object();
        self.set(&global, name, value)
    }

    pub fn global_object(&mut self) -> Value {
        let global = self.vm().realm().global;
        self.vm().create_handle(global)
    }

    /// `target[key]`
    pub fn get<T: DeserializeOwned>(&mut self, target: &Value, key: &str) -> Result<T> {
        self.vm().run_and_export(|vm| vm.resolve_handle(target).map(|target| vm.get_v(target, key)))
    }

    /// `target[key] = value`, as strict code does it.
    pub fn set(&mut self, target: &Value, key: &str, value: impl Serialize) -> Result<()> {
        self.vm().run_and_export(|vm| {
            let (target, value) = (vm.resolve_object(target)?, vm.import(&value)?);
            Ok(vm.set(target, key, value).map(|()| RawValue::UNDEFINED))
        })
    }

    /// `function(...arguments)`
    #[inline]
    pub fn call<T: DeserializeOwned>(&mut self, function: &Function, arguments: impl Arguments) -> Result<T> {
        self.call_with_this(function, &Value::UNDEFINED, arguments)
    }

    /// `function.call(this, ...arguments)`
    #[inline]
    pub fn call_with_this<T: DeserializeOwned>(
        &mut self,
        function: &Function,
        this: &Value,
        arguments: impl Arguments,
    ) -> Result<T> {
        self.vm().run_and_export(|vm| {
            let (function, this) = (vm.resolve_object(function)?, vm.resolve_handle(this)?);
            arguments.with_raw_values(vm, |vm, arguments| vm.call(function, this, arguments))
        })
    }

    /// `target[name](...arguments)`
    pub fn call_method<T: DeserializeOwned>(
        &mut self,
        target: &Value,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<T> {
        self.vm().run_and_export(|vm| {
            let (target, method) = vm.resolve_handle(target).map(|it| (it, vm.get_v(it, name)))?;
            let method = vm.convert_completion(method)?.as_callable();
            let method = method.ok_or_else(|| Error::type_error(format!("{name} is not a function")))?;
            arguments.with_raw_values(vm, |vm, arguments| vm.call(method, target, arguments))
        })
    }

    /// `new class(...arguments)`
    pub fn construct<T: DeserializeOwned>(
        &mut self,
        class: &Function,
        arguments: impl Arguments,
    ) -> Result<T> {
        self.vm().run_and_export(|vm| {
            let class = vm.resolve_object(class)?;
            arguments.with_raw_values(vm, |vm, arguments| Ok(vm.construct(class, arguments, class)?.into()))
        })
    }

    /// An empty object, such as a namespace for host functions.
    pub fn new_object(&mut self) -> Result<Value> {
        self.vm().run_and_export(|vm| Ok(Ok(vm.new_object().into())))
    }

    /// Converts a Rust value to a script value.
    pub fn to_value(&mut self, value: impl Serialize) -> Result<Value> {
        self.vm().run_and_export(|vm| vm.import(&value).map(Ok))
    }

    /// Converts a script value to a Rust value. Getters and proxy traps run.
    pub fn from_value<T: DeserializeOwned>(&mut self, value: &Value) -> Result<T> {
        self.vm().run_and_export(|vm| vm.resolve_handle(value).map(Ok))
    }

    /// `Object.is(a, b)`
    pub fn same_value(&mut self, a: &Value, b: &Value) -> Result<bool> {
        self.vm().run_api_call(|vm| {
            let (a, b) = (vm.resolve_handle(a)?, vm.resolve_handle(b)?);
            Ok(vm.same_value(a, b)?)
        })
    }

    /// Formats `value` as `console.log` does inside an array.
    pub fn inspect(&mut self, value: &Value) -> Result<String> {
        self.vm().run_api_call(|vm| {
            let text = vm.resolve_handle(value).map(|it| (vm.hooks().inspect)(vm, it))?;
            vm.convert_completion(text)
        })
    }

    /// Runs a full collection, which drops unreachable host data. The engine also collects automatically.
    pub fn collect_garbage(&mut self) -> Result<()> {
        self.vm().run_api_call(|vm| {
            vm.collect_garbage();
            Ok(())
        })
    }
}

impl Vm {
    /// Runs `body` as an API call, and converts its result to a `T`.
    #[inline]
    fn run_and_export<T: DeserializeOwned>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Result<Completion<RawValue>>,
    ) -> Result<T> {
        self.run_api_call(|vm| {
            let result = body(vm)?;
            let value = vm.convert_completion(result)?;
            vm.export(value)
        })
    }

    #[inline]
    fn resolve_object(&mut self, handle: &Value) -> Result<Object> {
        let value = self.resolve_handle(handle)?;
        value
            .as_object()
            .ok_or_else(|| Error::type_error(format!("{} is not an object", self.describe_value(value))))
    }
}
