//! Formats each step as lines of the text view.

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use unsugar_runtime::Stream;
use unsugar_runtime::recording::{
    ContextKind, EnvKind, Environment, Event, GLOBAL_LEXICAL, GLOBAL_OBJECT, Id, ObjectKind, Step, StepKind,
    Suspension, Task, TraceValue, UNINITIALIZED, VariableWrite,
};

use super::MAX_VALUE_WIDTH;
use crate::trace::catalog::{
    Catalog, format_address, format_number, join_with_and, truncate_list, truncate_text,
};

const MAX_CODE_WIDTH: usize = 50;
/// The maximum width of `this`, and of each argument if together they exceed `MAX_VALUE_WIDTH`.
const MAX_ARGUMENT_WIDTH: usize = 36;
/// The width at which a list of bindings wraps.
const MAX_LIST_WIDTH: usize = 90;
const MAX_LISTED_BINDINGS: usize = 20;

pub struct StepFormatter<'a> {
    catalog: &'a Catalog<'a>,
    includes_lookups: bool,
    /// Maps each context number to its innermost environment.
    current_envs: FxHashMap<u32, Id>,
    /// The events since the previous step.
    pending_events: Vec<&'a Event>,
}

impl<'a> StepFormatter<'a> {
    pub fn new(catalog: &'a Catalog<'a>, includes_lookups: bool) -> Self {
        Self { catalog, includes_lookups, current_envs: FxHashMap::default(), pending_events: Vec::new() }
    }

    pub fn apply_event(&mut self, event: &'a Event) {
        match event {
            Event::Step(_) => self.pending_events.clear(),
            Event::Scope { context, env } => _ = self.current_envs.insert(*context, *env),
            Event::Pop { context, .. } => _ = self.current_envs.remove(context),
            _ => self.pending_events.push(event),
        }
    }

    /// Formats the pending lookups that searched more than one environment, if `includes_lookups` is set.
    pub fn format_lookups(&self) -> Vec<String> {
        let format_lookup = |event: &&Event| {
            let Event::Lookup { name, path, found } = event else { return None };
            let path: Vec<_> = path
                .iter()
                .filter_map(|&id| self.catalog.get_env(id))
                .map(|it| self.catalog.format_env_label(it))
                .collect();
            let result = if *found { "" } else { " → not found" };
            (path.len() > 1).then(|| format!("looks up {name}: {}{result}", path.join(" → ")))
        };
        if self.includes_lookups {
            self.pending_events.iter().filter_map(format_lookup).collect()
        } else {
            Vec::new()
        }
    }

    /// Returns the lines for `step`, which are empty for steps that the text view does not display.
    pub fn format_step(&self, step: &Step) -> Vec<String> {
        let catalog = self.catalog;
        let code = || {
            step.location.map(|location| catalog.format_code(location, MAX_CODE_WIDTH)).unwrap_or_default()
        };
        let line = match &step.kind {
            StepKind::Calling | StepKind::End => return Vec::new(),
            StepKind::Pushed { context, arguments, this, is_construct } => {
                self.format_context_heading(step, *context, arguments, this, *is_construct)
            }
            StepKind::Created { context, bindings } => {
                let shows_arguments = self.should_show_arguments(*context);
                return format_bindings(
                    "creation stage: ",
                    bindings.iter().filter(|it| shows_arguments || it.0 != "arguments").collect(),
                );
            }
            StepKind::Ran => code(),
            StepKind::Tested { value, is_truthy } if value == &is_truthy.to_string() => {
                format!("{} is {value}", code())
            }
            StepKind::Tested { value, is_truthy } => {
                format!("{} is {}, so {is_truthy}", code(), truncate_text(value, MAX_ARGUMENT_WIDTH))
            }
            StepKind::Switched(value) => format!("switch on {}", truncate_value(value)),
            StepKind::Repeated => "the loop goes round again".into(),
            StepKind::Entered { env, bindings } => {
                return catalog
                    .get_env(*env)
                    .map_or(Vec::new(), |env| self.format_scope_entry(env, bindings));
            }
            StepKind::Caught { value, .. } => format!("catches {}", truncate_value(value)),
            StepKind::Wrote(writes) => return writes.iter().map(|it| self.format_write(step, it)).collect(),
            StepKind::Stored { object, object_location, key, value, is_own } => {
                let location_note = if *is_own { "in" } else { "not stored under that key in" };
                let line = format!(
                    "{} = {}  ({location_note} {})",
                    catalog.format_member(*object_location, key),
                    truncate_value(value),
                    catalog.format_title(*object)
                );
                return [line].into_iter().chain(self.format_mapped_parameter(*object, value)).collect();
            }
            StepKind::Changed { object, value } => {
                format!("{}: {} is now {}", code(), catalog.format_title(*object), truncate_value(value))
            }
            StepKind::BoundThis(this) => format!("this = {}", truncate_value(this)),
            StepKind::Printed { stream, text } => {
                let prefix = if *stream == Stream::Error { "error>" } else { "output>" };
                return text
                    .strip_suffix('\n')
                    .unwrap_or(text)
                    .split('\n')
                    .map(|line| format!("{prefix} {line}"))
                    .collect();
            }
            StepKind::Returned { context, env, value } => {
                let retention_note = env
                    .filter(|&it| catalog.outlives_scope_exit(it))
                    .map(|it| format!("; its environment {} lives on", format_address(it)));
                match catalog.get_context(*context).kind {
                    ContextKind::Global | ContextKind::Module => "done".into(),
                    _ => format!("returns {}{}", truncate_value(value), retention_note.unwrap_or_default()),
                }
            }
            StepKind::Threw { value, is_rethrow: false } => format!("throws {}", truncate_value(value)),
            StepKind::Threw { .. } => "finally is done, so the exception goes on".into(),
            StepKind::Unwound { rejects_promise: false, .. } => "popped by the exception".into(),
            StepKind::Unwound { .. } => "popped by the exception, which rejects its promise".into(),
            StepKind::Suspended { reason: Suspension::Start, .. } => {
                "suspended until the first next()".into()
            }
            StepKind::Suspended { reason: Suspension::Yield, value, .. } => {
                format!("suspended: yields {}", truncate_value(value))
            }
            StepKind::Suspended { value, .. } => format!("suspended: awaits {}", truncate_value(value)),
            StepKind::Resumed { context, value } => {
                let with_clause = value
                    .as_deref()
                    .filter(|it| *it != "undefined")
                    .map(|it| format!(" with {}", truncate_value(it)));
                format!("{} resumes{}", self.format_context_label(*context), with_clause.unwrap_or_default())
            }
            StepKind::Queued(task) => format!("queues {}", self.format_task(task)),
            StepKind::Started(task) => format!("runs {}", self.format_task(task)),
            StepKind::Cancelled(task) => format!("cancels {}", self.format_task(task)),
        };
        vec![line]
    }

    /// Lists the retained environments that become unreachable at `step`, and the named objects that do if
    /// there is such an environment or `step` is a write.
    pub fn format_garbage(&self, step: &Step) -> Option<String> {
        let catalog = self.catalog;
        let retained_envs = step
            .unreachable
            .iter()
            .filter(|&&id| catalog.outlives_scope_exit(id))
            .filter_map(|&id| catalog.get_env(id));
        let mut descriptions: Vec<_> = retained_envs
            .filter(|it| it.kind != EnvKind::Class)
            .map(|it| catalog.format_env_title(it))
            .collect();
        let is_write =
            matches!(step.kind, StepKind::Wrote(_) | StepKind::Stored { .. } | StepKind::Changed { .. });
        if is_write || !descriptions.is_empty() {
            let objects = step.unreachable.iter().filter_map(|&id| catalog.get_object(id));
            descriptions.extend(objects.filter(|it| it.kind != ObjectKind::Function).filter_map(|it| {
                Some(format!("{} (once {})", catalog.format_title(it.id), catalog.get_first_name(it.id)?))
            }));
        }
        (!descriptions.is_empty())
            .then(|| format!("garbage now: {}", join_with_and(truncate_list(descriptions.into_iter(), 3))))
    }

    fn format_context_label(&self, context: u32) -> String {
        let context = self.catalog.get_context(context);
        match context
            .function
            .and_then(|id| self.catalog.get_object(id)?.location)
            .filter(|_| &*context.name == "<anonymous>")
        {
            Some(location) => format!("<function on {}>", self.catalog.format_line(location)),
            None => context.name.to_string(),
        }
    }

    fn format_context_heading(
        &self,
        step: &Step,
        number: u32,
        arguments: &[String],
        this: &str,
        is_construct: bool,
    ) -> String {
        let context = self.catalog.get_context(number);
        match (context.kind, context.calling) {
            (ContextKind::Global, _) => "global context".into(),
            (ContextKind::Module, _) => format!("module {}", context.name),
            (ContextKind::Eval { is_direct }, calling) => {
                let code = step
                    .location
                    .map(|location| self.catalog.format_code(location, MAX_CODE_WIDTH))
                    .unwrap_or_default();
                match calling.filter(|_| is_direct) {
                    Some(calling) => {
                        format!("eval(`{code}`), calling context: {}", self.format_context_label(calling))
                    }
                    None => format!("eval(`{code}`), indirect: it sees only the globals"),
                }
            }
            (ContextKind::Function, _) => {
                let fits_on_line = arguments.iter().map(|it| it.len() + 2).sum::<usize>() <= MAX_VALUE_WIDTH
                    || arguments.len() == 1;
                let arguments = arguments.iter().map(|it| {
                    truncate_text(it, if fits_on_line { MAX_VALUE_WIDTH } else { MAX_ARGUMENT_WIDTH })
                });
                let arguments = arguments.collect::<Vec<_>>().join(", ");
                let uses_this = step.location.is_some_and(|location| {
                    self.catalog.get_source(location).slice(location.span).contains("this")
                });
                let this = (uses_this && this != UNINITIALIZED)
                    .then(|| format!(", this = {}", truncate_text(this, MAX_ARGUMENT_WIDTH)));
                format!(
                    "{}{}({arguments}){}",
                    if is_construct { "new " } else { "" },
                    self.format_context_label(number),
                    this.unwrap_or_default()
                )
            }
        }
    }

    /// Returns the environments that `context` created, innermost first.
    fn get_own_envs(&self, context: u32) -> impl Iterator<Item = &'a Environment> {
        let (catalog, innermost) =
            (self.catalog, self.current_envs.get(&context).and_then(|&id| self.catalog.get_env(id)));
        let is_eval = matches!(catalog.get_context(context).kind, ContextKind::Eval { .. });
        let source = catalog.get_context(context).source;
        let chain = std::iter::successors(innermost, move |it| {
            catalog.get_env(it.parent.filter(|_| it.kind != EnvKind::Function)?)
        });
        chain.take_while(move |it| !is_eval || it.location.is_some_and(|location| location.source == source))
    }

    /// Whether the creation stage of `context` lists `arguments`: always in the full view, and otherwise only
    /// if the function references it or hoists a declaration.
    fn should_show_arguments(&self, context: u32) -> bool {
        let mut variables =
            self.get_own_envs(context).filter_map(|it| it.scope.as_ref()).flat_map(|it| &it.variables);
        self.includes_lookups
            || variables.any(|it| it.kind.is_var() || (it.name == "arguments" && it.is_referenced()))
    }

    fn format_scope_entry(&self, env: &Environment, bindings: &[(Atom, String)]) -> Vec<String> {
        if let Some(object) = env.object.as_ref().and_then(TraceValue::id) {
            return vec![format!("with: {} joins the scope chain", self.catalog.format_title(object))];
        }
        let separator = if env.scope.as_ref().is_some_and(|it| it.is_copy) { ", copying" } else { ":" };
        format_bindings(
            &format!(
                "new environment {} for {}{separator} ",
                format_address(env.id),
                self.catalog.format_env_owner(env, "")
            ),
            bindings.iter().collect(),
        )
    }

    /// Formats a variable write, naming its environment unless that is the running context's nearest one that
    /// declares `name`.
    fn format_write(
        &self,
        step: &Step,
        VariableWrite { env, name, value, is_new }: &VariableWrite,
    ) -> String {
        let declares = |it: &&Environment| {
            it.id == *env || it.scope.iter().flat_map(|it| &it.variables).any(|it| it.name == *name)
        };
        let nearest_env = step.context.and_then(|it| self.get_own_envs(it).find(declares));
        let location_note = match *env {
            _ if *is_new => "  (never declared, so a new global)".into(),
            _ if nearest_env.is_some_and(|it| it.id == *env) => String::new(),
            GLOBAL_OBJECT | GLOBAL_LEXICAL => "  (global)".into(),
            env => format!("  (in {})", self.catalog.format_title(env)),
        };
        format!("{name} = {}{location_note}", truncate_value(value))
    }

    /// Formats the write to the parameter that aliases an element of `object`, if that is an `arguments`
    /// object.
    fn format_mapped_parameter(&self, object: Id, value: &str) -> Option<String> {
        self.catalog.get_object(object).filter(|it| it.kind == ObjectKind::Arguments)?;
        self.pending_events.iter().find_map(|event| match event {
            Event::Write { name, .. } => {
                Some(format!("{name} = {}  (tied to that argument)", truncate_value(value)))
            }
            _ => None,
        })
    }

    fn format_task(&self, task: &Task) -> String {
        let name = match task.kind.get_due_time() {
            Some(due) => {
                format!("timer {} (due at {} ms)", task.number, format_number(due.as_millis() as usize))
            }
            None => format!("microtask {}", task.number),
        };
        format!("{name}: {}", self.catalog.describe_task_action(task, ""))
    }
}

fn truncate_value(value: &str) -> String {
    truncate_text(value, MAX_VALUE_WIDTH)
}

/// Formats `prefix` followed by `bindings`, wrapped at `MAX_LIST_WIDTH`.
fn format_bindings(prefix: &str, bindings: Vec<&(Atom, String)>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in truncate_list(
        bindings.iter().map(|(name, value)| format!("{name} = {}", truncate_value(value))),
        MAX_LISTED_BINDINGS,
    ) {
        match lines.last_mut() {
            None => lines.push(format!("{prefix}{item}")),
            Some(line) if line.chars().count() + item.chars().count() < MAX_LIST_WIDTH => {
                *line += &format!(", {item}")
            }
            Some(line) => {
                line.push(',');
                lines.push(format!("{:1$}{item}", "", prefix.len()));
            }
        }
    }
    lines
}
