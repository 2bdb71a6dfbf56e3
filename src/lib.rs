//! A JavaScript desugaring transpiler and runtime.
//!
//! An [`Engine`] runs scripts, within configurable limits:
//!
//! ```
//! use std::time::Duration;
//!
//! let mut engine = unsugar::Engine::builder().time_limit(Duration::from_secs(5)).build();
//! engine.register("double", |_, (number,): (f64,)| Ok(number * 2.0))?;
//! assert_eq!(engine.eval::<Vec<u32>>("[1, 2, 3].map(double)")?, [2, 4, 6]);
//! # Ok::<(), unsugar::Error>(())
//! ```
//!
//! [`transpile`] makes their scoping explicit:
//!
//! ```
//! use unsugar::{Source, TranspileOptions, transpile};
//!
//! let source = Source::new("example.js", "greet(); var name = 'you'; function greet() {}");
//! let output = transpile(&source, &TranspileOptions::default())?;
//! assert_eq!(output.code, "var name;\nfunction greet() {}\ngreet();\nname = 'you';\n");
//! # Ok::<(), unsugar::TranspileError>(())
//! ```
#![forbid(unsafe_code)]

mod compile;
mod diagnostic;
mod engine;
mod kind;
pub mod lower;
mod print;
mod source_map;
mod trace;
mod transpile;

pub use compile::{compile, list_bytecode};
pub use diagnostic::Diagnostic;
pub use engine::{Engine, EngineBuilder};
pub use kind::Kind;
pub use lower::Refusal;
pub use source_map::{Original, SourceMap, SourceMapError};
pub use trace::{Ending, Trace, TraceOptions, trace};
pub use transpile::{TranspileError, TranspileOptions, Transpiled, transpile};
pub use unsugar_runtime::{
    Arguments, Class, Context, Data, Error, Exception, Frame, Function, InterruptHandle, ModuleLoader,
    Output, Parameters, Program, Realm, Result, SourceError, Stream, Type, Value,
};
pub use unsugar_syntax::{Position, Source, SyntaxError};
