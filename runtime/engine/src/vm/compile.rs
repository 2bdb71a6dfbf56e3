//! Compiling within an engine's limits.
//!
//! Lexing one huge token and dropping a syntax tree cannot be interrupted, so a long source is compiled on a
//! background thread. On termination the engine stops waiting, and that thread exits at its next poll.
//!
//! The syntax tree is working memory, which the parser estimates as it reads. The source text and its
//! bytecode are live data for as long as any of that bytecode is referenced.

use std::panic;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use unsugar_syntax::{Goal, Source, SyntaxError};

use super::code_size::count_bytecode_bytes;
use super::{Completion, Vm};
use crate::bytecode::Bytecode;
use crate::bytecode::compile::Lowering;
use crate::compile;
use crate::heap::{MemoryReservation, Signals};
use crate::module::CompiledModule;
use crate::value::Value;

/// A shorter source compiles in about a millisecond.
const MIN_BACKGROUND_SOURCE_BYTES: usize = 16 << 10;
const TERMINATION_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The result of a [`CompileJob`].
pub trait CompiledCode: Send + 'static {
    /// All of them have the same source.
    fn get_top_level_functions(&self) -> Vec<&Bytecode>;
}

impl CompiledCode for Arc<Bytecode> {
    fn get_top_level_functions(&self) -> Vec<&Bytecode> {
        vec![self]
    }
}

impl CompiledCode for CompiledModule {
    fn get_top_level_functions(&self) -> Vec<&Bytecode> {
        self.code.iter().flat_map(|code| [&*code.body, &*code.initialize]).collect()
    }
}

/// The sources that the engine has compiled, each with the size in bytes of its text and bytecode.
#[derive(Default)]
pub(super) struct CompiledSources(Vec<(Weak<Source>, usize)>);

impl CompiledSources {
    /// Also removes the entries of sources that have been freed.
    pub fn count_live_bytes(&mut self) -> usize {
        self.0.retain(|(source, _)| source.strong_count() > 0);
        self.0.iter().map(|(_, bytes)| bytes).sum()
    }
}

/// A [`Source`] without its text, and its entry in [`CompiledSources`].
const SOURCE_OVERHEAD_BYTES: usize = 256;
/// The lexer copies a token before the parser can estimate its size.
const LEXER_BYTES_PER_SOURCE_BYTE: usize = 2;

/// A function that compiles a source with the given lowering, on any thread.
pub trait CompileJob<T>:
    Fn(&Arc<Source>, Lowering) -> Result<T, SyntaxError> + Clone + Send + 'static
{
}
impl<T, F: Fn(&Arc<Source>, Lowering) -> Result<T, SyntaxError> + Clone + Send + 'static> CompileJob<T>
    for F
{
}

/// The channel disconnects when the latest compiler thread exits. An abandoned thread holds its syntax tree
/// until then, so the next compilation waits for it.
#[derive(Default)]
pub(super) struct CompilerThread(Option<Receiver<()>>);

/// Frees the unreferenced strings that the parser has interned in its thread-local store.
pub fn release_interned_strings() {
    swc_atoms::hstr::global_atom_store_gc();
}

impl Vm {
    /// Compiles `source` as a script, runs it in the current realm, and returns its completion value.
    pub fn evaluate_script(&mut self, source: &Source) -> Completion<Value> {
        let script = self.compile_for_script(source, |source, lower| {
            compile::compile_for_value(source, &Goal::Script, lower)
        })?;
        self.run_code(script, Value::UNDEFINED)
    }

    pub(crate) fn compile_within_limits<T: CompiledCode>(
        &mut self,
        source: &Source,
        job: impl CompileJob<T>,
    ) -> Completion<Result<T, SyntaxError>> {
        let (source, lower, source_bytes) = (source.clone(), self.host.lower, source.text().len());
        let _source_reservation = self.reserve_memory(source_bytes)?;
        self.reserve_memory(LEXER_BYTES_PER_SOURCE_BYTE * source_bytes)?;
        let uses_thread =
            source_bytes >= MIN_BACKGROUND_SOURCE_BYTES && self.embedder_data.is_interruptible();
        let job = move || job(&Arc::new(source), lower);
        let thread_result = if uses_thread { self.run_on_compiler_thread(job.clone())? } else { None };
        let compiled = thread_result.unwrap_or_else(job);
        self.check_termination()?;
        self.heap.count_allocation(source_bytes);
        if self.heap.limit.is_set()
            && let Ok(code) = &compiled
            && let functions = code.get_top_level_functions()
            && let Some(source) = functions.first().map(|it| Arc::downgrade(&it.source))
        {
            let code_bytes = SOURCE_OVERHEAD_BYTES + count_bytecode_bytes(functions);
            self.heap.count_allocation(code_bytes);
            self.compiled_sources.0.push((source, source_bytes + code_bytes));
        }
        Ok(compiled)
    }

    /// [`Self::compile_within_limits`] for a source that script has supplied. A syntax error is thrown.
    pub(crate) fn compile_for_script(
        &mut self,
        source: &Source,
        job: impl CompileJob<Arc<Bytecode>>,
    ) -> Completion<Arc<Bytecode>> {
        self.compile_within_limits(source, job)?.map_err(|error| self.throw_syntax_error_in(source, &error))
    }

    /// Returns `None` if the thread cannot be spawned.
    fn run_on_compiler_thread<T: CompiledCode>(
        &mut self,
        job: impl FnOnce() -> Result<T, SyntaxError> + Send + 'static,
    ) -> Completion<Option<Result<T, SyntaxError>>> {
        self.wait_for_compiler_thread()?;
        let (signals, (sender, receiver)) = (Arc::new(Signals::default()), mpsc::channel());
        let (thread_signals, available_bytes) = (signals.clone(), MemoryReservation::get_available_bytes());
        let Ok(thread) = thread::Builder::new().name("unsugar compiler".into()).spawn(move || {
            let _sender = sender;
            thread_signals.with_thread_state(available_bytes, job)
        }) else {
            return Ok(None);
        };
        self.compiler_thread = CompilerThread(Some(receiver));
        self.wait_for_compiler_thread().inspect_err(|_| signals.request_termination())?;
        if signals.exhausted.load(Ordering::SeqCst) {
            return Err(self.throw_out_of_memory());
        }
        Ok(Some(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))))
    }

    fn wait_for_compiler_thread(&mut self) -> Completion<()> {
        while let Some(receiver) = &self.compiler_thread.0
            && receiver.recv_timeout(TERMINATION_POLL_INTERVAL) == Err(RecvTimeoutError::Timeout)
        {
            self.check_termination()?;
        }
        Ok(())
    }
}
