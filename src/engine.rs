//! The embedding entry point, which combines the runtime, the lowering and the host environment.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use serde::de::DeserializeOwned;
use unsugar_runtime::{Host, Runtime};

use crate::{
    Context, Error, InterruptHandle, Kind, ModuleLoader, Output, Program, Realm, Result, Source, SourceError,
    SyntaxError, Value, lower,
};

/// Runs JavaScript. A script has no access outside the engine, except to what you register.
///
/// Most methods are those of [`Context`], to which it dereferences. An engine stays on its thread,
/// shares nothing with any other, and frees everything when it is dropped.
///
/// # Calling script
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use unsugar::{Engine, Function};
///
/// #[derive(Debug, PartialEq, Serialize, Deserialize)]
/// struct Point { x: f64, y: f64 }
///
/// let mut engine = Engine::new();
/// let scale: Function = engine.eval("({ x, y }, factor) => ({ x: x * factor, y: y * factor })")?;
/// let scaled: Point = engine.call(&scale, (Point { x: 1.0, y: 2.0 }, 10))?;
/// assert_eq!(scaled, Point { x: 10.0, y: 20.0 });
///
/// let error = engine.call::<Point>(&scale, ()).unwrap_err();
/// let exception = error.exception().unwrap();
/// assert_eq!(exception.name.as_deref(), Some("TypeError"));
/// assert_eq!(exception.traceback[0].position.line, 1);
/// # Ok::<(), unsugar::Error>(())
/// ```
///
/// # Exposing Rust functions and data
///
/// ```
/// use std::cell::Cell;
/// use unsugar::{Class, Engine, Error};
///
/// struct Counter(Cell<u32>);
///
/// let mut engine = Engine::new();
/// engine.register("parse", |_, (text,): (String,)| text.parse::<u32>().map_err(Error::new))?;
/// engine.register_class(
///     &Class::new("Counter")
///         .constructor(|_, (start,): (u32,)| Ok(Counter(Cell::new(start))))
///         .method("add", |_, counter, (step,): (u32,)| Ok(counter.0.update(|it| it.saturating_add(step))))
///         .getter("count", |_, counter| Ok(counter.0.get())),
/// )?;
/// assert_eq!(engine.eval::<u32>("const it = new Counter(parse('40')); it.add(2); it.count")?, 42);
/// # Ok::<(), unsugar::Error>(())
/// ```
pub struct Engine(Runtime);

impl Engine {
    /// An engine without limits, console output or modules to import.
    pub fn new() -> Self {
        Self::builder().build()
    }

    pub fn builder() -> EngineBuilder {
        EngineBuilder {
            host: Host::new(lower::for_runtime, unsugar_host::HOOKS),
            time_limit: None,
            memory_limit: None,
            ignores_unhandled_rejections: false,
        }
    }

    /// [`compile`](crate::compile()) within the engine's limits.
    pub fn compile_as(&mut self, source: Source, kind: Option<Kind>) -> Result<Program> {
        // Only a syntax error makes `Kind::detect` try the other kind.
        let mut compile = |kind| match self.0.compile_program(&source, kind == Kind::Module) {
            Err(Error::Syntax(error)) => Err(SyntaxError::new(error.span, error.message)),
            result => Ok(result),
        };
        let result = match kind {
            Some(kind) => compile(kind),
            None => Kind::detect(&source, compile),
        };
        result.map_err(|error| Error::Syntax(SourceError::new(error, &source)))?
    }

    /// Evaluates a module to completion, including top-level `await`, and returns its exports.
    ///
    /// ```
    /// use unsugar::{Engine, Source, Value};
    ///
    /// let mut engine = Engine::new();
    /// let exports: Value = engine.eval_module(Source::new("greet.js", "export const greet = it => `Hi ${it}`"))?;
    /// assert_eq!(engine.call_method::<String>(&exports, "greet", ("Ada",))?, "Hi Ada");
    /// # Ok::<(), unsugar::Error>(())
    /// ```
    pub fn eval_module<T: DeserializeOwned>(&mut self, source: Source) -> Result<T> {
        self.0.eval_module(source)
    }

    /// Runs promise jobs, timers and the futures of async host functions until none is left, or
    /// until one fails. It blocks the thread while it waits.
    pub fn run_event_loop(&mut self) -> Result<()> {
        self.0.run_event_loop()
    }

    /// [`Self::run_event_loop`] on any executor. The future may be dropped at any time.
    pub async fn run_event_loop_async(&mut self) -> Result<()> {
        self.0.run_event_loop_async().await
    }

    /// The [`Error::UnhandledRejection`]s that [`Self::run_event_loop`] has yet to report, oldest first.
    /// It runs no promise job or timer, and yields nothing while promise jobs are queued.
    ///
    /// ```
    /// let mut engine = unsugar::Engine::new();
    /// let promise = engine.eval("Promise.reject(1); Promise.reject(2); Promise.resolve(3)")?;
    /// assert_eq!(engine.resolve::<i32>(&promise)?, 3);
    /// assert_eq!(engine.take_unhandled_rejections().count(), 2);
    /// # Ok::<(), unsugar::Error>(())
    /// ```
    pub fn take_unhandled_rejections(&mut self) -> impl Iterator<Item = Error> {
        self.0.take_unhandled_rejections()
    }

    /// Runs the event loop until `value` has settled, and returns the result of `await value`.
    ///
    /// The rejections of other promises are left for [`Self::run_event_loop`] or
    /// [`Self::take_unhandled_rejections`].
    pub fn resolve<T: DeserializeOwned>(&mut self, value: &Value) -> Result<T> {
        self.0.resolve(value)
    }

    /// [`Self::resolve`] on any executor. The future may be dropped at any time.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// let mut engine = unsugar::Engine::new();
    /// engine.register_async("lookUp", |_, (id,): (u32,)| async move { Ok(format!("user {id}")) })?;
    /// let promise = engine.eval("Promise.all([1, 2].map(lookUp))")?;
    /// assert_eq!(engine.resolve_async::<Vec<String>>(&promise).await?, ["user 1", "user 2"]);
    /// # Ok::<(), unsugar::Error>(())
    /// # }).unwrap();
    /// ```
    pub async fn resolve_async<T: DeserializeOwned>(&mut self, value: &Value) -> Result<T> {
        self.0.resolve_async(value).await
    }

    /// A fresh global scope, for [`Self::switch_realm`]. It has no host functions yet.
    ///
    /// An engine's realms share its heap, its limits and its event loop, and values may pass between them.
    ///
    /// ```
    /// use unsugar::{Engine, Source};
    ///
    /// let mut engine = Engine::new();
    /// let program = engine.compile(Source::new("rule.js", "const total = price * 2; total"))?;
    /// for price in [1, 2, 3] {
    ///     let realm = engine.new_realm()?;
    ///     engine.switch_realm(&realm)?;
    ///     engine.set_global("price", price)?;
    ///     assert_eq!(engine.evaluate::<i32>(&program)?, price * 2);
    /// }
    /// # Ok::<(), unsugar::Error>(())
    /// ```
    pub fn new_realm(&mut self) -> Result<Realm> {
        self.0.new_realm()
    }

    /// Makes `realm` current for later calls, and returns the previous realm.
    pub fn switch_realm(&mut self, realm: &Realm) -> Result<Realm> {
        self.0.switch_realm(realm)
    }

    /// A handle with which any thread can terminate this engine's script.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.0.interrupt_handle()
    }

    /// Changes [`EngineBuilder::time_limit`].
    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.0.set_time_limit(limit);
    }

    /// The bytes that were live after the last collection. [`Context::collect_garbage`] forces one.
    pub fn memory_in_use(&self) -> usize {
        self.0.memory_in_use()
    }

    /// Adds `$262` and ignores unhandled rejections, as the test262 suite requires.
    pub fn expose_test262(&mut self) {
        self.0.expose_test262();
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Engine {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.0
    }
}

impl DerefMut for Engine {
    #[inline]
    fn deref_mut(&mut self) -> &mut Context {
        &mut self.0
    }
}

/// Configures the limits and services of an [`Engine`].
#[must_use]
pub struct EngineBuilder {
    host: Host,
    time_limit: Option<Duration>,
    memory_limit: Option<usize>,
    ignores_unhandled_rejections: bool,
}

impl EngineBuilder {
    /// Ends each call into the engine that takes longer than `limit`, including waiting time, with
    /// [`Error::TimeLimit`]. Script can't catch that.
    ///
    /// ```
    /// use std::time::Duration;
    /// use unsugar::{Engine, Error};
    ///
    /// let mut engine = Engine::builder().time_limit(Duration::from_millis(20)).build();
    /// assert!(matches!(engine.eval::<()>("for (;;) try { for (;;); } catch {}"), Err(Error::TimeLimit(_))));
    /// ```
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Ends a call with [`Error::MemoryLimit`] when the live data of script exceeds `bytes`. Script can't
    /// catch that.
    ///
    /// ```
    /// use unsugar::{Engine, Error};
    ///
    /// let mut engine = Engine::builder().memory_limit(8 << 20).build();
    /// assert!(matches!(engine.eval::<()>("for (const all = [];;) all.push({})"), Err(Error::MemoryLimit(_))));
    /// assert_eq!(engine.eval::<i32>("6 * 7")?, 42);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Where the console writes, such as `|_: Stream, text: &str| io::stdout().write_all(text.as_bytes())`.
    /// Without it, output is discarded.
    pub fn output(mut self, output: impl Output + 'static) -> Self {
        self.host.output = Box::new(output);
        self
    }

    /// Resolves and loads imports. Without it, every import fails.
    pub fn loader(mut self, loader: impl ModuleLoader + 'static) -> Self {
        self.host.loader = Box::new(loader);
        self
    }

    /// Time starts at a fixed date, and jumps to each timer instead of waiting for it.
    pub fn virtual_clock(mut self) -> Self {
        self.host.has_virtual_clock = true;
        self
    }

    /// The event loop continues after an unhandled rejection.
    pub fn ignore_unhandled_rejections(self) -> Self {
        Self { ignores_unhandled_rejections: true, ..self }
    }

    /// Collects garbage at every safepoint. That is slow, and serves to find missing roots in the engine.
    pub fn stress_collector(mut self, is_stressed: bool) -> Self {
        self.host.stresses_collector = is_stressed;
        self
    }

    /// Repeats every property and global lookup instead of caching it. That is slow, and serves to find
    /// bugs in the engine: a script must behave the same in both modes.
    pub fn disable_inline_caches(mut self, is_disabled: bool) -> Self {
        self.host.disables_inline_caches = is_disabled;
        self
    }

    pub fn build(self) -> Engine {
        let mut runtime = Runtime::new(self.host);
        runtime.set_time_limit(self.time_limit);
        if let Some(bytes) = self.memory_limit {
            runtime.set_memory_limit(bytes);
        }
        if self.ignores_unhandled_rejections {
            runtime.ignore_unhandled_rejections();
        }
        Engine(runtime)
    }
}
