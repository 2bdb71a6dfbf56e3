//! Generates the plain-language sentence for each step, each retained environment and the end of a trace.

use swc_atoms::Atom;
use unsugar_runtime::recording::{
    ContextKind, EnvKind, Environment, GLOBAL_OBJECT, Id, RetainedEnv, RetainedVariable, RetentionStatus,
    Step, StepKind, Suspension, Task, TaskKind, UNINITIALIZED, User, VariableWrite,
};
use unsugar_runtime::{Error, Stream};

use super::Ending;
use super::catalog::{
    Catalog, format_address, format_count, format_number, join_with_and, replace_backticks, truncate_list,
    truncate_text,
};

/// The maximum width of a quoted value or source excerpt, in characters.
const MAX_CODE_WIDTH: usize = 60;
const MAX_LISTED_ITEMS: usize = 6;

fn quote_code(text: &str) -> String {
    format!("`{}`", replace_backticks(&truncate_text(text, MAX_CODE_WIDTH)))
}

fn capitalize_sentence(sentence: String) -> String {
    match sentence.chars().next().filter(char::is_ascii_lowercase) {
        Some(first) => format!("{}{}", first.to_ascii_uppercase(), &sentence[1..]),
        None => sentence,
    }
}

impl Catalog<'_> {
    pub fn describe_step(&self, step: &Step) -> String {
        let code = || {
            step.location
                .map_or("the code".into(), |location| quote_code(&self.format_code(location, MAX_CODE_WIDTH)))
        };
        let name = |context: &u32| self.format_context_name(*context, "`");
        let sentence = match &step.kind {
            StepKind::Calling => format!("evaluating {}", code()),
            StepKind::Pushed { context, arguments, this, is_construct } => {
                self.describe_push(*context, arguments, this, *is_construct)
            }
            StepKind::Created { context, bindings } if bindings.is_empty() => {
                format!("the creation stage of {} has nothing to declare", name(context))
            }
            StepKind::Created { context, bindings } => {
                format!("creation stage of {}: {}", name(context), describe_bindings(bindings))
            }
            StepKind::Ran => format!("{} runs", code()),
            StepKind::Tested { value, is_truthy } if value == &is_truthy.to_string() => {
                format!("{} is {value}", code())
            }
            StepKind::Tested { value, is_truthy } => {
                format!("{} is {}, which counts as {is_truthy}", code(), quote_code(value))
            }
            StepKind::Switched(value) => format!("the `switch` looks for the case {}", quote_code(value)),
            StepKind::Repeated => "the loop goes round again".into(),
            StepKind::Entered { env, bindings } => self.describe_scope_entry(*env, bindings),
            StepKind::Caught { value, .. } => {
                format!("`catch` receives {}, and the unwinding stops", quote_code(value))
            }
            StepKind::Wrote(writes) => join_with_and(truncate_list(
                writes.iter().map(|it| self.describe_write(it)),
                MAX_LISTED_ITEMS,
            )),
            StepKind::Stored { object, object_location, key, value, is_own } => {
                let (member, value, object) = (
                    quote_code(&self.format_member(*object_location, key)),
                    quote_code(value),
                    self.format_title(*object),
                );
                match is_own {
                    true => format!("{member} becomes {value}, in {object}"),
                    false => format!(
                        "{value} is assigned to {member}, but {object} doesn't store it under that key"
                    ),
                }
            }
            StepKind::Changed { object, value } => {
                format!("{} changes {} to {}", code(), self.format_title(*object), quote_code(value))
            }
            StepKind::BoundThis(this) => format!("`super()` has returned, so `this` is {}", quote_code(this)),
            StepKind::Printed { stream, text } => {
                let stream_name =
                    if *stream == Stream::Error { "the console's error stream" } else { "the console" };
                match text.trim_end_matches('\n') {
                    "" => format!("{stream_name} shows an empty line"),
                    text => format!("{stream_name} shows {}", quote_code(&text.replace('\n', " ⏎ "))),
                }
            }
            StepKind::Returned { context, env, value } => self.describe_return(*context, *env, value),
            StepKind::Threw { value, is_rethrow: false } => format!("{} is thrown", quote_code(value)),
            StepKind::Threw { value, .. } => {
                format!("`finally` is done, so {} goes on unwinding the stack", quote_code(value))
            }
            StepKind::Unwound { context, rejects_promise: false } => {
                format!("{} doesn't catch the exception, so its context is popped", name(context))
            }
            StepKind::Unwound { context, .. } => {
                format!(
                    "{} doesn't catch the exception, so its context is popped and its promise is rejected",
                    name(context)
                )
            }
            StepKind::Suspended { context, reason: Suspension::Start, .. } => {
                format!(
                    "{} hands back a generator, which keeps its context until the first `next()`",
                    name(context)
                )
            }
            StepKind::Suspended { context, reason, value } => {
                let verb = if *reason == Suspension::Await { "awaits" } else { "yields" };
                format!(
                    "{} {verb} {}: its context leaves the stack, and keeps its variables",
                    name(context),
                    quote_code(value)
                )
            }
            StepKind::Resumed { context, value } => {
                let with_clause = value
                    .as_deref()
                    .filter(|it| *it != "undefined")
                    .map(|it| format!(" with {}", quote_code(it)));
                format!(
                    "{} is back on the stack, and resumes{}",
                    name(context),
                    with_clause.unwrap_or_default()
                )
            }
            StepKind::Queued(task) => match task.kind.get_due_time() {
                Some(due) => format!(
                    "a timer is set to {}, due at {} ms",
                    self.describe_task_action(task, "`"),
                    format_number(due.as_millis() as usize)
                ),
                None => format!("a microtask is queued to {}", self.describe_task_action(task, "`")),
            },
            StepKind::Started(task) => match task.kind.get_due_time() {
                Some(_) => format!(
                    "the stack and the microtask queue are empty, so the next timer fires, to {}",
                    self.describe_task_action(task, "`")
                ),
                None => {
                    format!(
                        "the stack is empty, so the next microtask runs, to {}",
                        self.describe_task_action(task, "`")
                    )
                }
            },
            StepKind::Cancelled(task) => {
                format!("the timer to {} is cancelled", self.describe_task_action(task, "`"))
            }
            StepKind::End => return self.describe_ending("`"),
        };
        capitalize_sentence(sentence) + "."
    }

    fn describe_push(&self, number: u32, arguments: &[String], this: &str, is_construct: bool) -> String {
        let (context, name) = (self.get_context(number), self.format_context_name(number, "`"));
        match (context.kind, context.calling) {
            (ContextKind::Global, _) => "the script starts: the global context is pushed".into(),
            (ContextKind::Module, _) => format!("{name} starts: its context is pushed"),
            (ContextKind::Eval { is_direct: true }, Some(calling)) => {
                format!(
                    "a direct `eval` pushes a context that sees the variables of its calling context, {}",
                    self.format_context_name(calling, "`")
                )
            }
            (ContextKind::Eval { .. }, _) => {
                "an indirect `eval` pushes a context that sees only the globals".into()
            }
            (ContextKind::Function, _) => {
                let with_clause = if arguments.is_empty() {
                    String::new()
                } else {
                    format!(" with {}", quote_code(&arguments.join(", ")))
                };
                let this = match this {
                    "undefined" | "globalThis" | UNINITIALIZED => String::new(),
                    this => format!(", in which `this` is {}", quote_code(this)),
                };
                format!(
                    "{name} is called{}{with_clause}: a context is pushed{this}",
                    if is_construct { " by `new`" } else { "" }
                )
            }
        }
    }

    fn describe_scope_entry(&self, id: Id, bindings: &[(Atom, String)]) -> String {
        let Some(env) = self.get_env(id) else { return String::new() };
        match (env.kind, env.object.as_ref().and_then(|it| it.id())) {
            (EnvKind::With, object) => {
                format!(
                    "`with` puts {} at the front of the scope chain",
                    object.map_or("its object".into(), |it| self.format_title(it))
                )
            }
            (EnvKind::Iteration, _) if env.scope.as_ref().is_some_and(|it| it.is_copy) => {
                format!(
                    "iteration {} gets a copy of the loop's environment: {}",
                    env.iteration,
                    describe_bindings(bindings)
                )
            }
            (EnvKind::Iteration, _) => {
                format!(
                    "iteration {} gets an environment of its own: {}",
                    env.iteration,
                    describe_bindings(bindings)
                )
            }
            (EnvKind::Loop, _) => {
                format!("the loop's head gets an environment: {}", describe_bindings(bindings))
            }
            _ => format!("the block gets an environment: {}", describe_bindings(bindings)),
        }
    }

    fn describe_write(&self, VariableWrite { env, name, value, is_new }: &VariableWrite) -> String {
        match *env {
            GLOBAL_OBJECT if *is_new => {
                format!(
                    "{} was never declared, so it becomes a global, with {}",
                    quote_code(name),
                    quote_code(value)
                )
            }
            env => format!(
                "{} in {} becomes {}",
                quote_code(name),
                self.format_env_name(env, "`"),
                quote_code(value)
            ),
        }
    }

    fn describe_return(&self, context: u32, env: Option<Id>, value: &str) -> String {
        let name = self.format_context_name(context, "`");
        let outcome = match self.get_context(context).kind {
            ContextKind::Global | ContextKind::Module => "has run to its end".into(),
            ContextKind::Eval { .. } => format!("ends with the value {}", quote_code(value)),
            ContextKind::Function => format!("returns {}", quote_code(value)),
        };
        let retention_clause = env
            .filter(|&it| self.outlives_scope_exit(it))
            .map(|it| format!(", but a closure keeps its environment {} alive", format_address(it)));
        format!("{name} {outcome}: its context is popped{}", retention_clause.unwrap_or_default())
    }

    /// Describes what `task` does, as a verb phrase that can follow "to".
    pub fn describe_task_action(&self, task: &Task, quote: &str) -> String {
        match (task.kind, task.function.as_ref().map(|it| self.format_function(it, quote))) {
            (TaskKind::Continuation, Some(function)) => format!("resume {function}"),
            (_, Some(function)) => format!("call {function}"),
            (TaskKind::Adoption, None) => "make a promise follow the one that it was resolved with".into(),
            (TaskKind::Reaction { is_fulfilled: false }, None) => {
                "pass a rejection on to the next promise".into()
            }
            (_, None) => "pass a value on to the next promise".into(),
        }
    }

    /// Names the environment `id` by its owner, followed by its address if it has a source location.
    pub fn format_env_name(&self, id: Id, quote: &str) -> String {
        match self.get_env(id) {
            Some(env) if env.location.is_some() => {
                format!("{} ({})", self.format_env_owner(env, quote), format_address(id))
            }
            env => env.map_or_else(|| format_address(id), |it| self.format_env_owner(it, quote)),
        }
    }

    /// Lists the functions that captured `variable`, which is declared in `env`.
    pub fn format_capturers(&self, env: &Environment, variable: &RetainedVariable, quote: &str) -> String {
        let user = |user: &User| {
            let location = self.locate_span(env, user.span);
            match self.format_function_name(&user.name, Some(location), quote) {
                name if name.starts_with("the anonymous") => name,
                name => format!("{name} on {}", self.format_line(location)),
            }
        };
        join_with_and(truncate_list(variable.users.iter().map(user), 3))
    }

    /// Explains why the unusable `variable` is retained, as a clause that follows "kept only because".
    pub fn describe_leak_cause(&self, env: &Environment, variable: &RetainedVariable, quote: &str) -> String {
        let capturers = self.format_capturers(env, variable, quote);
        match &variable.users[..] {
            [] => format!("{quote}with{quote} or {quote}arguments{quote} could reach it"),
            users if users.iter().all(|it| it.is_eval) => {
                format!("the direct {capturers} could have used it")
            }
            _ => format!("{capturers} once captured it"),
        }
    }

    /// Names the closure or suspended context that keeps the environment of `retained` reachable.
    pub fn describe_retainer(&self, retained: &RetainedEnv, quote: &str) -> String {
        let closure = retained.closure.and_then(|id| self.get_object(id)).filter(|_| !retained.is_suspended);
        match closure.and_then(|it| Some((it, it.location?))) {
            Some((closure, location)) if closure.label.starts_with('<') => {
                format!("the closure on {}", self.format_line(location))
            }
            Some((closure, location)) => format!(
                "the closure {quote}{}{quote} on {}",
                replace_backticks(&closure.label),
                self.format_line(location)
            ),
            None if retained.is_suspended => "a suspended context".into(),
            None => "what refers to it".into(),
        }
    }

    pub fn describe_retained_env(&self, retained: &RetainedEnv) -> String {
        let Some(env) = self.get_env(retained.env) else { return String::new() };
        let with_status = |status| retained.variables.iter().filter(move |it| it.status == status);
        let used: Vec<_> = with_status(RetentionStatus::Used).map(|it| quote_code(&it.name)).collect();
        let mut sentence = format!(
            "The environment of {} is kept alive by {}",
            self.format_env_name(env.id, "`"),
            self.describe_retainer(retained, "`")
        );
        if !used.is_empty() {
            let verb = if used.len() == 1 { "is" } else { "are" };
            sentence += &format!(
                "; {} {verb} still in use",
                join_with_and(truncate_list(used.into_iter(), MAX_LISTED_ITEMS))
            );
        }
        for variable in with_status(RetentionStatus::Sibling).take(MAX_LISTED_ITEMS) {
            sentence += &format!(
                "; {} is kept only because {}",
                quote_code(&variable.name),
                self.describe_leak_cause(env, variable, "`")
            );
        }
        sentence + "."
    }

    pub fn describe_ending(&self, quote: &str) -> String {
        let steps = format_count(self.recording.steps as usize, "step");
        let quote_error = |error: &dyn ToString| {
            format!(
                "{quote}{}{quote}",
                replace_backticks(&truncate_text(&error.to_string().replace('\n', " "), 4 * MAX_CODE_WIDTH))
            )
        };
        match &self.trace.ending {
            Ending::Finished => format!("The program has finished, after {steps}."),
            Ending::Failed(Error::Uncaught(exception)) => {
                format!("The program ends after {steps}, because nothing catches {}.", quote_error(exception))
            }
            Ending::Failed(Error::UnhandledRejection(exception)) => {
                format!(
                    "The program ends after {steps}, because nothing handles the rejection with {}.",
                    quote_error(exception)
                )
            }
            Ending::Failed(error) => format!("The program ends after {steps}, with {}.", quote_error(error)),
            Ending::StepLimit => {
                format!("The trace stops here, at the step limit of {steps}; the program had not finished.")
            }
            Ending::TimeLimit => format!(
                "The trace stops here, at the time limit, after {steps}; the program had not finished."
            ),
            Ending::MemoryLimit => format!(
                "The trace stops here, at the memory limit, after {steps}; the program had not finished."
            ),
        }
    }
}

/// Describes the initial values of `bindings`, grouping those that are `undefined` or uninitialized.
fn describe_bindings(bindings: &[(Atom, String)]) -> String {
    let describe_group = |expected_value: &str, state: &str| {
        let names: Vec<_> =
            bindings.iter().filter(|it| it.1 == expected_value).map(|it| quote_code(&it.0)).collect();
        let verb = if names.len() == 1 { "is" } else { "are" };
        (!names.is_empty()).then(|| {
            format!("{} {verb} {state}", join_with_and(truncate_list(names.into_iter(), MAX_LISTED_ITEMS)))
        })
    };
    let is_initialized = |(name, value): &&(Atom, String)| {
        value != "undefined" && value != UNINITIALIZED && (name != "arguments" || bindings.len() == 1)
    };
    let initialized: Vec<_> = bindings.iter().filter(is_initialized).collect();
    let initialized = truncate_list(
        initialized.iter().map(|(name, value)| format!("{} is {}", quote_code(name), quote_code(value))),
        MAX_LISTED_ITEMS,
    );
    initialized
        .chain(describe_group("undefined", "`undefined`"))
        .chain(describe_group(UNINITIALIZED, "not initialised yet"))
        .collect::<Vec<_>>()
        .join("; ")
}
