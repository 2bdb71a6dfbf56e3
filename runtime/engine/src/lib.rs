//! The engine: compiles lowered trees to bytecode and runs them.

mod api;
mod builtins;
mod compile;
pub mod extension;
mod heap;
mod interruptible;
mod module;
mod object;
mod value;
mod vm;

use unsugar_bytecode as bytecode;
use unsugar_regexp as regexp;

pub use api::{
    Arguments, Class, Context, Data, Error, Exception, Function, InterruptHandle, Parameters, Program, Realm,
    Result, Runtime, Type, Value,
};
pub use bytecode::compile::Lowering;
pub use vm::observe::recording;
pub use vm::{Frame, Host, ModuleLoader, Output, SourceError, Stream};
