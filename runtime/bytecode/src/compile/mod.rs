//! The compiler, from a lowered tree to bytecode, in one pass.
//!
//! It has no code for the per-iteration bindings of a C-style loop or for `var` initialisers:
//! the lowering has made those explicit.

mod assignment;
mod call;
mod class;
mod condition;
mod control;
mod emitter;
mod expression;
mod fold;
mod function;
mod generator;
mod legacy_arguments;
mod literal;
mod loops;
mod pattern;
mod probes;
mod scope;
mod statement;
mod variable;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{Decl, Module, Program, Script, Stmt};
use unsugar_syntax::scope::{BindingId, BindingKind, ScopeId, Scopes, analyze};
use unsugar_syntax::{Goal, Parsed, Source, SyntaxError};

use crate::probe::Users;
use crate::{Bytecode, BytecodeData, CodeKind, Constant, FunctionKind, Op, Text};
use function::FunctionState;
use legacy_arguments::LegacyArgumentsReads;
use scope::{ScopeState, Storage};

/// Rewrites a tree into the form that the engine runs, and returns whether its scopes must be analysed again.
/// If the flag is set, the tree's last statement must be an expression that gives the completion value.
pub type Lowering = fn(&mut Parsed, bool) -> bool;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// The code returns its completion value.
    pub keep_completion: bool,
    /// The code is a direct `eval` inside a non-global scope, so its free names are resolved at run time.
    pub has_outer_scopes: bool,
    /// Fills in [`BytecodeData::variables`].
    pub describe_variables: bool,
}

/// A module's code. Its imports, exports and captured top-level bindings are variables, which the
/// code finds by name through its module record.
pub struct ModuleCode {
    /// The variables to create before `initialize` runs: imports aside, `var`s are undefined and the
    /// rest uninitialised.
    pub variables: Vec<(Text, BindingKind)>,
    /// Creates the top-level functions. It is run once, when the module is linked.
    pub initialize: Arc<Bytecode>,
    /// Its `function_kind` is `Async` if the module has a top-level `await`, and then running it gives
    /// a promise.
    pub body: Arc<Bytecode>,
}

/// Lowers and compiles `parsed`, and fails between steps if `is_interrupted`. Call it inside
/// `with_growing_stack`.
pub fn compile_script(
    source: &Arc<Source>,
    parsed: &mut Parsed,
    goal: &Goal,
    lower: Lowering,
    options: Options,
    is_interrupted: fn() -> bool,
) -> Result<Arc<Bytecode>, SyntaxError> {
    let kind = if matches!(goal, Goal::Eval(_)) { CodeKind::Eval } else { CodeKind::Script };
    let awaits = *goal == Goal::AsyncScript && generator::has_top_level_await(&parsed.program);
    lower_and_compile(source, parsed, goal, lower, options, is_interrupted, |compiler, program| {
        compiler.compile_script(
            program.as_mut_script().expect("the tree was parsed with this goal"),
            kind,
            FunctionKind::new(awaits, false),
        )
    })
}

/// Lowers and compiles `parsed`, and fails between steps if `is_interrupted`. Call it inside
/// `with_growing_stack`.
pub fn compile_module(
    source: &Arc<Source>,
    parsed: &mut Parsed,
    lower: Lowering,
    options: Options,
    is_interrupted: fn() -> bool,
) -> Result<ModuleCode, SyntaxError> {
    lower_and_compile(source, parsed, &Goal::Module, lower, options, is_interrupted, |compiler, program| {
        compiler.compile_module(program.as_module().expect("the tree was parsed with this goal"))
    })
}

fn lower_and_compile<T>(
    source: &Arc<Source>,
    parsed: &mut Parsed,
    goal: &Goal,
    lower: Lowering,
    options: Options,
    is_interrupted: fn() -> bool,
    compile: impl FnOnce(&mut Compiler, &mut Program) -> T,
) -> Result<T, SyntaxError> {
    let check_termination = || if is_interrupted() { Err(SyntaxError::stopped()) } else { Ok(()) };
    check_termination()?;
    if lower(parsed, options.keep_completion) {
        check_termination()?;
        // The old analysis is dropped first, to lower peak memory.
        parsed.scopes = Scopes::default();
        parsed.scopes = analyze(&mut parsed.program, goal)?;
    }
    check_termination()?;
    let scopes = &parsed.scopes;
    let mut compiler = Compiler {
        scopes,
        source,
        options,
        is_this_dynamic: matches!(goal, Goal::Eval(context) if context.in_function),
        storage: vec![Storage::Global; scopes.binding_ids().len()],
        initialized: vec![false; scopes.binding_ids().len()],
        current: ScopeState::ROOT,
        function: FunctionState::new(
            BytecodeData::new(CodeKind::Host, parsed.program.span(), source.clone()),
            0,
        ),
        error: None,
        verification_error: None,
        is_observed: parsed.is_observed,
        users: FxHashMap::default(),
        legacy_arguments_reads: LegacyArgumentsReads::find(source.text()),
    };
    let compiled = compile(&mut compiler, &mut parsed.program);
    compiler.error.or(compiler.verification_error).map_or(Ok(compiled), Err)
}

struct Compiler<'a> {
    scopes: &'a Scopes,
    source: &'a Arc<Source>,
    options: Options,
    /// The code is a direct `eval` in a function, so `this` is resolved at run time.
    is_this_dynamic: bool,
    /// Indexed by `BindingId`.
    storage: Vec<Storage>,
    /// Indexed by `BindingId`: whether it is initialised on every path to the current instruction.
    initialized: Vec<bool>,
    /// The scope being compiled.
    current: ScopeState,
    /// The function being compiled.
    function: FunctionState,
    /// The error for the first construct that cannot be compiled.
    error: Option<SyntaxError>,
    /// The first function that the verifier rejected, which is expected after an `error`.
    verification_error: Option<SyntaxError>,
    /// See [`probes`].
    is_observed: bool,
    users: FxHashMap<BindingId, Users>,
    legacy_arguments_reads: LegacyArgumentsReads<'a>,
}

impl Compiler<'_> {
    fn report_error(&mut self, span: Span, message: &str) {
        self.error.get_or_insert_with(|| SyntaxError::new(span, message));
    }

    fn compile_top_level(
        &mut self,
        kind: CodeKind,
        function_kind: FunctionKind,
        span: Span,
        body: impl FnOnce(&mut Self),
    ) -> Arc<Bytecode> {
        let strict = self.scopes[ScopeId::ROOT].strict;
        self.build_function(
            BytecodeData { function_kind, strict, ..BytecodeData::new(kind, span, self.source.clone()) },
            body,
        )
    }

    /// #sec-globaldeclarationinstantiation, #sec-evaldeclarationinstantiation
    fn compile_script(
        &mut self,
        script: &mut Script,
        kind: CodeKind,
        function_kind: FunctionKind,
    ) -> Arc<Bytecode> {
        let body = |this: &mut Self| {
            // The script that wraps the source text of `new Function` is hidden from the observer.
            if kind == CodeKind::Eval || this.source.origin() == this.source.name() {
                this.start_probing();
            }
            this.enter_scope(ScopeId::ROOT);
            let declarations = this.list_external_declarations();
            if !declarations.is_empty() {
                let declarations =
                    this.function.emitter.add_constant(Constant::Declarations(declarations.into()));
                this.emit(Op::Declare { declarations });
            }
            for statement in &mut script.body {
                this.instantiate_functions(std::slice::from_ref(statement));
                // A tree is many times the size of its bytecode, so dropping it lowers peak memory.
                if let Stmt::Decl(Decl::Fn(declaration)) = statement {
                    declaration.function.body = None;
                }
            }
            this.emit_creation_probe();
            match script.body.split_last() {
                Some((Stmt::Expr(last), rest)) if this.options.keep_completion => {
                    this.compile_statements(rest);
                    this.probe_begin(last);
                    this.compile_return(Some(&last.expr));
                }
                _ => this.compile_statements(&script.body),
            }
        };
        self.compile_top_level(kind, function_kind, script.span, |this| this.with_coroutine(body))
    }

    /// #sec-source-text-module-record-initialize-environment
    fn compile_module(&mut self, module: &Module) -> ModuleCode {
        let function_kind = FunctionKind::new(generator::has_top_level_await(module), false);
        let body = self.compile_top_level(CodeKind::Module, function_kind, module.span, |this| {
            this.start_probing();
            this.with_coroutine(|this| {
                this.enter_scope(ScopeId::ROOT);
                this.emit_creation_probe();
                this.with_disposal(ScopeId::ROOT, |this| {
                    module.body.iter().for_each(|item| this.compile_module_item(item))
                });
            });
        });
        let initialize = self.compile_top_level(CodeKind::Module, FunctionKind::Plain, module.span, |this| {
            this.instantiate_module_functions(module)
        });
        let variables =
            self.list_external_declarations().into_iter().filter(|it| it.1 != BindingKind::Import).collect();
        ModuleCode { variables, initialize, body }
    }
}
