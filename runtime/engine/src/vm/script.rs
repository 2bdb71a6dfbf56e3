//! Compiles and runs source text: scripts, `eval` and the `Function` constructors.

use std::sync::Arc;

use swc_common::BytePos;
use swc_ecma_ast::{Expr, Stmt};
use unsugar_syntax::scope::analyze;
use unsugar_syntax::{EvalContext, Goal, Parsed, Source, SyntaxError, with_growing_stack};

use super::eval_cache::EvalRequest;
use super::{Completion, Env, Throw, Vm};
use crate::builtins::error::{ErrorKind, new_error_object};
use crate::builtins::generator;
use crate::bytecode::{Bytecode, FunctionKind};
use crate::compile::{self, Options};
use crate::interruptible::Interruptible;
use crate::object::Attributes;
use crate::value::{Name, StringBuilder, Units, Value};

impl Vm {
    /// Runs top-level code in the current realm. `module` is the record of its module, or `undefined`.
    pub fn run_code(&mut self, bytecode: Arc<Bytecode>, module: Value) -> Completion<Value> {
        let started = self.enter_code(bytecode, None, module);
        self.finish_call(started)
    }

    fn enter_code(&mut self, bytecode: Arc<Bytecode>, env: Option<Env>, module: Value) -> Completion<Value> {
        assert!(bytecode.kind.is_top_level(), "only top-level code is verified to run in any environment");
        let code = self.new_code(bytecode, self.realm(), module);
        let function = self.heap.new_closure(code, env).object();
        self.enter_call(function, Value::UNDEFINED, &[])
    }

    /// Creates a `Source` from `units` that script has supplied.
    pub fn create_dynamic_source(&mut self, name: &str, units: Units) -> Completion<Source> {
        let source = match units {
            Units::Latin1(_) => Source::new(name, units.to_utf8()?),
            Units::Wide(wide) => {
                wide.iter().copied().interruptibly(|units| Source::from_utf16(name, units))?
            }
        };
        Ok(source.made_by(&self.stack.frame().code.bytecode.source))
    }

    /// Throws `error`, with the original lone surrogates where its message quotes `source`.
    #[cold]
    pub fn throw_syntax_error_in(&mut self, source: &Source, error: &SyntaxError) -> Throw {
        self.throw_error_from_utf16(ErrorKind::Syntax, &source.restore_utf16(&error.message, error.span))
    }

    #[cold]
    pub(super) fn throw_error_from_utf16(&mut self, kind: ErrorKind, message: &[u16]) -> Throw {
        let (prototype, message) =
            (self.get_intrinsic(kind.get_prototype()), self.new_string_from(Units::Wide(message)));
        let error = new_error_object(self, prototype, Some(message), None);
        self.throw(error)
    }

    /// See [`Vm::enter_call`]. An indirect `eval` has the default context, no environment and no module. #sec-performeval
    pub fn enter_eval(
        &mut self,
        text: Value,
        context: EvalContext,
        env: Option<Env>,
        module: Value,
    ) -> Completion<Value> {
        let Some(text) = text.as_string() else { return Ok(text) };
        let text = self.flatten(text)?;
        let (goal, has_outer_scopes) = (Goal::Eval(context), env.is_some() || !module.is_undefined());
        let caller = self.code();
        let request = EvalRequest {
            text: text.units(),
            goal: &goal,
            has_outer_scopes,
            caller_source: &caller.bytecode.source,
        };
        if let Some(bytecode) = self.eval_cache.find(&request) {
            return self.enter_code(bytecode, env, module);
        }
        let source = self.create_dynamic_source("<eval>", text.units())?;
        let (owned_goal, options) =
            (goal.clone(), Options { keep_completion: true, has_outer_scopes, ..Options::default() });
        let bytecode = self.compile_for_script(&source, move |source, lower| {
            compile::compile_source(source, &owned_goal, lower, options)
        })?;
        self.eval_cache.insert(&request, &bytecode);
        self.enter_code(bytecode, env, module)
    }

    /// #sec-createdynamicfunction
    pub fn create_dynamic_function(
        &mut self,
        function_kind: FunctionKind,
        new_target: Value,
        arguments: &[Value],
    ) -> Completion<Value> {
        let mut text = StringBuilder::default();
        text.push_str(match function_kind {
            FunctionKind::Plain => "(function anonymous(",
            FunctionKind::Generator => "(function* anonymous(",
            FunctionKind::Async => "(async function anonymous(",
            FunctionKind::AsyncGenerator => "(async function* anonymous(",
        });
        let (body, parameters) =
            arguments.split_last().map_or((None, arguments), |(&body, rest)| (Some(body), rest));
        for (index, &parameter) in parameters.iter().enumerate() {
            text.push_str(if index == 0 { "" } else { "," });
            text.push(self.to_string(parameter)?.units());
        }
        text.push_str("\n) ");
        let body_start: usize =
            text.get_units(self)?.chars().interruptibly(|characters| characters.map(char::len_utf8).sum())?;
        text.push_str("{\n");
        if let Some(body) = body {
            text.push(self.to_string(body)?.units());
        }
        text.push_str("\n})");
        let units = text.get_units(self)?;

        let source = self.create_dynamic_source("<Function>", units)?;
        let options = Options { keep_completion: true, ..Options::default() };
        let bytecode = self.compile_for_script(&source, move |source, lower| {
            with_growing_stack(source, || {
                let mut parsed = compile::parse(source, &Goal::Script)?;
                validate_dynamic_function(&mut parsed, Source::START + BytePos(body_start as u32))?;
                compile::compile_parsed_script(source, &mut parsed, &Goal::Script, lower, options)
            })
        })?;
        let prototype = self
            .get_prototype_from_constructor(new_target, generator::get_function_prototype(function_kind))?;
        let function = self.run_code(bytecode, Value::UNDEFINED)?;
        let (object, name) = (self.to_object(function)?, self.new_string("anonymous"));
        self.put_data_property(object, Name::Name, name, Attributes::CONFIGURABLE);
        self.ordinary_set_prototype_of(object, Some(prototype));
        Ok(function)
    }
}

/// Checks that `parsed` is one function whose body starts at `body_start`, and removes its name binding.
fn validate_dynamic_function(parsed: &mut Parsed, body_start: BytePos) -> Result<(), SyntaxError> {
    if let Some([Stmt::Expr(statement)]) = parsed.program.as_mut_script().map(|it| &mut it.body[..])
        && let Expr::Fn(expr) = statement.expr.unwrap_parens_mut()
        && expr.function.body.as_ref().is_some_and(|body| body.span.lo == body_start)
    {
        expr.ident = None;
        // The analysis creates a binding for the name only if code can reference it.
        if parsed.scopes.binding_ids().any(|it| parsed.scopes[it].name == "anonymous") {
            parsed.scopes = analyze(&mut parsed.program, &Goal::Script)?;
        }
        return Ok(());
    }
    Err(SyntaxError::new(
        swc_common::DUMMY_SP,
        "The parameter list and the function body must each be valid syntax on their own",
    ))
}
