//! Runs the parser and the bytecode compiler under the time and memory limits of the current thread.

use std::sync::Arc;

use unsugar_syntax::{Goal, Parsed, Source, SyntaxError, parse_until, with_growing_stack};

use crate::bytecode::Bytecode;
use crate::bytecode::compile::{Lowering, compile_module, compile_script};
pub use crate::bytecode::compile::{ModuleCode, Options};
use crate::heap::{MemoryReservation, has_memory_limit, is_termination_requested};

/// Parses, lowers and compiles a script or the text of an `eval`.
pub fn compile_source(
    source: &Arc<Source>,
    goal: &Goal,
    lower: Lowering,
    options: Options,
) -> Result<Arc<Bytecode>, SyntaxError> {
    with_growing_stack(source, || {
        compile_parsed_script(source, &mut parse(source, goal)?, goal, lower, options)
    })
}

/// [`compile_source`] for a script whose completion value is the result.
pub fn compile_for_value(
    source: &Arc<Source>,
    goal: &Goal,
    lower: Lowering,
) -> Result<Arc<Bytecode>, SyntaxError> {
    compile_source(source, goal, lower, Options { keep_completion: true, ..Options::default() })
}

/// Fails if termination is requested, and requests it if the estimated memory for parsing and
/// compiling `source` exceeds the memory limit.
pub fn parse(source: &Source, goal: &Goal) -> Result<Parsed, SyntaxError> {
    parse_until(source, goal, None, has_memory_limit(), |estimated_bytes| {
        !MemoryReservation::default().reserve_bytes(estimated_bytes) || is_termination_requested()
    })
}

/// Lowers and compiles `parsed`. Call it inside `with_growing_stack`.
pub fn compile_parsed_script(
    source: &Arc<Source>,
    parsed: &mut Parsed,
    goal: &Goal,
    lower: Lowering,
    options: Options,
) -> Result<Arc<Bytecode>, SyntaxError> {
    compile_script(source, parsed, goal, lower, options, is_termination_requested)
}

/// Lowers and compiles `parsed`. Call it inside `with_growing_stack`.
pub fn compile_parsed_module(
    source: &Arc<Source>,
    parsed: &mut Parsed,
    lower: Lowering,
    options: Options,
) -> Result<ModuleCode, SyntaxError> {
    compile_module(source, parsed, lower, options, is_termination_requested)
}
