//! The virtual machine: call frames, environments, jobs, and the interpreter.

mod async_iteration;
mod call;
mod clock;
mod code;
mod code_size;
mod collect;
pub mod compile;
pub mod coroutine;
mod dynamic_scope;
mod env;
mod error;
mod error_object;
mod eval_cache;
mod globals;
mod hooks;
mod host;
mod interpreter;
mod iteration;
mod jobs;
mod legacy_properties;
mod location;
mod memory;
mod native_stack;
pub mod observe;
pub mod promise;
mod realm;
mod resources;
mod script;
mod stack;
mod termination;
mod traceback;
mod unwind;

pub use call::{Args, MAX_ARGUMENTS};
pub use clock::Clock;
pub use code::Code;
pub use collect::Rootable;
pub use env::Env;
pub use error::{Completion, Throw};
pub use hooks::{HookTable, HostHooks, PreviewLimits, TimerEvent, TimerInfo, TimerKind};
pub use host::{Host, ModuleLoader, Output, Stream};
pub use iteration::IteratorRecord;
pub use jobs::Job;
pub use location::{Frame, SourceError};
pub use memory::SMALL_BYTES;
pub use realm::Realm;
pub use resources::{Resource, Resources};
pub use termination::HostFailure;
pub use traceback::StackTrace;

use std::hash::{BuildHasher, RandomState};

use crate::heap::{Heap, Mark};
use crate::object::cache::Caches;
use crate::value::{Atoms, Value};

/// The state of one engine. Native code receives it as `&mut Vm`.
///
/// A heap value that one of its methods returns is rooted until the native function returns, unless the
/// method's documentation says otherwise. Long loops release their roots with [`Vm::for_each`].
pub struct Vm {
    stack: stack::Stack,
    native_stack: native_stack::NativeStack,
    pub(crate) heap: Heap,
    pub(crate) atoms: Atoms,
    pub(crate) caches: Caches,
    /// The exception of the pending [`Throw`], or a hole during termination.
    exception: Value,
    /// The frames that the latest exception has unwound.
    unwound: traceback::UnwoundFrames,
    jobs: jobs::Jobs,
    states: realm::States,
    eval_cache: eval_cache::EvalCache,
    compiled_sources: compile::CompiledSources,
    compiler_thread: compile::CompilerThread,
    host_failure: Option<HostFailure>,
    clock: Clock,
    /// The generator behind `Math.random`.
    pub(crate) random: fastrand::Rng,
    pub(crate) host: Host,
    pub(crate) embedder_data: Box<dyn EmbedderData>,
    observer: Option<Box<observe::Observer>>,
}

/// The state that the embedding API attaches to a VM. Its references are roots.
pub trait EmbedderData: Mark {
    /// The bytes of the Rust values that were converted from script values and are still in use.
    fn get_converted_bytes(&self) -> usize;

    /// Whether another thread can request termination.
    fn is_interruptible(&self) -> bool;
}

impl Vm {
    /// Creates a VM with one realm, which is current.
    pub(crate) fn new<T: EmbedderData>(host: Host, create_embedder_data: fn(&Heap) -> T) -> Self {
        // Not left to collection, which a short-lived engine may never reach, nor to `drop`, which may run
        // after the thread-local store is destroyed.
        compile::release_interned_strings();
        let mut heap = Heap::new(host.stresses_collector);
        let mut vm = Self {
            stack: stack::Stack::new(),
            native_stack: native_stack::NativeStack::default(),
            atoms: Atoms::new(&mut heap),
            caches: Caches::new(&mut heap, !host.disables_inline_caches),
            embedder_data: Box::new(create_embedder_data(&heap)),
            heap,
            exception: Value::UNDEFINED,
            unwound: traceback::UnwoundFrames::default(),
            jobs: jobs::Jobs::default(),
            states: realm::States::default(),
            eval_cache: eval_cache::EvalCache::default(),
            clock: Clock::new(host.has_virtual_clock),
            compiled_sources: compile::CompiledSources::default(),
            compiler_thread: compile::CompilerThread::default(),
            host_failure: None,
            // `Rng::new` would draw its seed from the thread-local generator, which the host shares.
            random: fastrand::Rng::with_seed(RandomState::new().hash_one(())),
            host,
            observer: None,
        };
        vm.enter_first_realm();
        vm.heap.root_stack.clear();
        vm
    }
}
