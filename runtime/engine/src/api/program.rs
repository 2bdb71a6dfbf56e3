//! Compiled scripts and modules, which belong to no engine.

use std::sync::Arc;

use unsugar_syntax::{Goal, Source};

use crate::bytecode::Bytecode;
use crate::bytecode::compile::Lowering;
use crate::module::CompiledModule;

/// A compiled script or module. Any number of engines can run it.
#[derive(Clone)]
pub struct Program(pub(super) Compiled);

#[derive(Clone)]
pub(super) enum Compiled {
    Script(Arc<Bytecode>),
    Module(Arc<CompiledModule>),
}

impl Program {
    pub fn script(source: &Arc<Source>, lower: Lowering) -> Result<Self, unsugar_syntax::SyntaxError> {
        Ok(Self(Compiled::Script(crate::compile::compile_source(
            source,
            &Goal::Script,
            lower,
            Default::default(),
        )?)))
    }

    /// Its imports are loaded when it is run.
    pub fn module(source: &Arc<Source>, lower: Lowering) -> Result<Self, unsugar_syntax::SyntaxError> {
        Ok(Self(Compiled::Module(Arc::new(CompiledModule::new(source, lower)?))))
    }

    /// The variables, constants and instructions that a script or module is compiled to.
    pub fn listing(
        source: &Arc<Source>,
        is_module: bool,
        lower: Lowering,
    ) -> Result<String, unsugar_syntax::SyntaxError> {
        let options = crate::compile::Options { describe_variables: true, ..Default::default() };
        if !is_module {
            return Ok(crate::compile::compile_source(source, &Goal::Script, lower, options)?.to_string());
        }
        unsugar_syntax::with_growing_stack(source, || {
            let code = crate::compile::compile_parsed_module(
                source,
                &mut crate::compile::parse(source, &Goal::Module)?,
                lower,
                options,
            )?;
            Ok(format!("{}\n{}", code.body, code.initialize))
        })
    }
}
