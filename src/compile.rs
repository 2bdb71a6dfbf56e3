//! Compiles source text to a program that the runtime can run.

use std::sync::Arc;

use unsugar_runtime::{Error, Program, SourceError};
use unsugar_syntax::{Source, SyntaxError};

use crate::{Kind, lower};

/// Parses, lowers and compiles `source`. Every `kind` but a module is read as a script.
///
/// Without a `kind`, `source` is a module if it has module syntax. Unlike with
/// [`Context::compile`](crate::Context::compile), a script does not compute a completion value.
pub fn compile(source: Source, kind: Option<Kind>) -> Result<Program, Error> {
    as_script_or_module(source, kind, |source, is_module| match is_module {
        true => Program::module(source, lower::for_runtime),
        false => Program::script(source, lower::for_runtime),
    })
}

/// The disassembly of what [`compile`] produces: each function's variables, constants and instructions.
pub fn list_bytecode(source: Source, kind: Option<Kind>) -> Result<String, Error> {
    as_script_or_module(source, kind, |source, is_module| {
        Program::listing(source, is_module, lower::for_runtime)
    })
}

pub(crate) fn as_script_or_module<T>(
    source: Source,
    kind: Option<Kind>,
    compile: impl Fn(&Arc<Source>, bool) -> Result<T, SyntaxError>,
) -> Result<T, Error> {
    let source = Arc::new(source);
    let compile_as = |kind| compile(&source, kind == Kind::Module);
    kind.map_or_else(|| Kind::detect(&source, compile_as), compile_as)
        .map_err(|error| Error::Syntax(SourceError::new(error, &source)))
}
