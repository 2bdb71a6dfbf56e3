//! Indexes a recording's contexts, environments and objects, and formats their names for the views.

use std::fmt::Write;

use swc_common::Span;
use unsugar_runtime::recording::{
    ContextKind, EnvKind, Environment, Event, ExecutionContext, GLOBAL_OBJECT, Id, Object, ObjectKind,
    Recording, SourceLocation, TraceValue,
};
use unsugar_syntax::Source;

use super::Trace;

const MAX_OBJECT_WIDTH: usize = 30;
const ANONYMOUS: &str = "<anonymous>";

pub struct Catalog<'a> {
    pub trace: &'a Trace,
    pub recording: &'a Recording,
    contexts: Vec<&'a ExecutionContext>,
    nodes: Vec<NodeInfo<'a>>,
}

#[derive(Clone, Copy, Default)]
struct NodeInfo<'a> {
    env: Option<&'a Environment>,
    object: Option<&'a Object>,
    exit_step: Option<u32>,
    death_step: Option<u32>,
    /// The name of the first variable that referenced the node.
    first_name: Option<&'a str>,
}

impl<'a> Catalog<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        let mut catalog =
            Self { trace, recording: &trace.recording, contexts: Vec::new(), nodes: Vec::new() };
        let mut next_step = 1;
        for event in &trace.recording.events {
            match event {
                Event::Push(context) => catalog.contexts.push(context),
                Event::Env(env) => {
                    catalog.get_node_mut(env.id).env = Some(env);
                    let variables = env.scope.iter().flat_map(|it| &it.variables);
                    variables
                        .zip(&env.values)
                        .for_each(|(variable, value)| catalog.record_first_name(value, &variable.name));
                }
                Event::Write { name, value, .. } => catalog.record_first_name(value, name),
                Event::Object(object) => catalog.get_node_mut(object.id).object = Some(object),
                Event::Exit(id) => catalog.get_node_mut(*id).exit_step = Some(next_step),
                Event::Step(step) => {
                    step.unreachable
                        .iter()
                        .for_each(|&id| catalog.get_node_mut(id).death_step = Some(step.number));
                    next_step += 1;
                }
                _ => {}
            }
        }
        catalog
    }

    fn get_node_mut(&mut self, id: Id) -> &mut NodeInfo<'a> {
        self.nodes.resize(self.nodes.len().max(id as usize + 1), NodeInfo::default());
        &mut self.nodes[id as usize]
    }

    fn record_first_name(&mut self, value: &TraceValue, name: &'a str) {
        value.id().into_iter().for_each(|id| _ = self.get_node_mut(id).first_name.get_or_insert(name));
    }

    pub fn get_first_name(&self, id: Id) -> Option<&'a str> {
        self.nodes[id as usize].first_name
    }

    pub fn get_context(&self, number: u32) -> &'a ExecutionContext {
        self.contexts[number as usize - 1]
    }

    pub fn get_env(&self, id: Id) -> Option<&'a Environment> {
        self.nodes[id as usize].env
    }

    pub fn get_object(&self, id: Id) -> Option<&'a Object> {
        self.nodes[id as usize].object
    }

    /// Whether `id` is an environment with a captured variable that stays reachable after its scope exits.
    pub fn outlives_scope_exit(&self, id: Id) -> bool {
        let NodeInfo { env, exit_step, death_step, .. } = self.nodes[id as usize];
        let has_captured_variable = env
            .and_then(|it| it.scope.as_ref())
            .is_some_and(|it| it.variables.iter().any(|it| it.users.is_some()));
        has_captured_variable && exit_step.is_some() && death_step != exit_step
    }

    pub fn get_source(&self, location: SourceLocation) -> &'a Source {
        &self.recording.sources[location.source as usize]
    }

    pub fn get_line_number(&self, location: SourceLocation) -> u32 {
        self.get_source(location).position(location.span.lo).line
    }

    /// Formats `location` as "line 3", or as "line 3 of lib.js" outside the main source.
    pub fn format_line(&self, location: SourceLocation) -> String {
        match location.source {
            0 => format!("line {}", self.get_line_number(location)),
            _ => format!("line {} of {}", self.get_line_number(location), self.get_source(location).name()),
        }
    }

    /// Returns the location of `span`, which must be in the same source as `env`.
    pub fn locate_span(&self, env: &Environment, span: Span) -> SourceLocation {
        SourceLocation { source: env.location.map_or(0, |it| it.source), span }
    }

    /// Returns the source text at `location` on one line, truncated to `width` characters.
    pub fn format_code(&self, location: SourceLocation, width: usize) -> String {
        let text = self.get_source(location).slice(location.span);
        let start = &text[..text.floor_char_boundary(8 * width)];
        let mut line = start.split_whitespace().collect::<Vec<_>>().join(" ");
        line.extend((start.len() < text.len()).then_some('…'));
        truncate_text(line.trim_end_matches(';'), width)
    }

    /// Formats a member expression such as `list[0]` or `point.x`. `object` locates the object expression.
    pub fn format_member(&self, object: Option<SourceLocation>, key: &str) -> String {
        let is_identifier = !key.starts_with(|it: char| it.is_ascii_digit() || "'\"`[?".contains(it))
            && !key.starts_with("Symbol(");
        match object.map(|location| self.format_code(location, MAX_OBJECT_WIDTH)) {
            Some(object) if is_identifier => format!("{object}.{key}"),
            Some(object) => format!("{object}[{key}]"),
            None => key.into(),
        }
    }

    pub fn format_env_label(&self, env: &Environment) -> String {
        match env.kind {
            EnvKind::GlobalObject => "global object".into(),
            EnvKind::Global => "global".into(),
            EnvKind::Module | EnvKind::Function => env.name.to_string(),
            EnvKind::Body => format!("body of {}", env.name),
            EnvKind::Iteration => format!("iteration {}", env.iteration),
            EnvKind::Class => {
                let name = env.scope.iter().flat_map(|it| &it.variables).next();
                format!("class {}", name.map_or("", |it| &it.name))
            }
            EnvKind::Eval => "eval".into(),
            EnvKind::Block => "block".into(),
            EnvKind::Catch => "catch".into(),
            EnvKind::With => "with".into(),
            EnvKind::Loop => "loop head".into(),
        }
    }

    /// Formats `env` as, for example, "environment 0x00a of iteration 2".
    pub fn format_env_title(&self, env: &Environment) -> String {
        format!("environment {} of {}", format_address(env.id), self.format_env_owner(env, ""))
    }

    /// Names the function, module or block that created `env`, with identifiers enclosed in `quote`.
    pub fn format_env_owner(&self, env: &Environment, quote: &str) -> String {
        match env.kind {
            EnvKind::GlobalObject => "the global object".into(),
            EnvKind::Global => "the global scope".into(),
            EnvKind::Module => format!("the module {quote}{}{quote}", env.name),
            EnvKind::Function | EnvKind::Body => self.format_function_name(&env.name, env.location, quote),
            EnvKind::Iteration | EnvKind::Class => self.format_env_label(env),
            EnvKind::Eval | EnvKind::Catch | EnvKind::With => {
                format!("the {quote}{}{quote}", self.format_env_label(env))
            }
            EnvKind::Block | EnvKind::Loop => format!("the {}", self.format_env_label(env)),
        }
    }

    /// Formats the node `id` as its label and address, such as "Array 0x00a".
    pub fn format_title(&self, id: Id) -> String {
        match (self.get_env(id), self.get_object(id)) {
            (Some(_), _) if id == GLOBAL_OBJECT => "the global object".into(),
            (Some(env), _) => self.format_env_title(env),
            (_, Some(object)) if object.kind == ObjectKind::Function => {
                format!("function {} {}", object.label, format_address(id))
            }
            (_, object) => format!("{} {}", object.map_or("object", |it| &it.label), format_address(id)),
        }
    }

    /// Encloses `name` in `quote`, or describes the function if it has no name in the source text.
    pub fn format_function_name(&self, name: &str, location: Option<SourceLocation>, quote: &str) -> String {
        match (name, location) {
            (ANONYMOUS, Some(location)) => {
                format!("the anonymous function on {}", self.format_line(location))
            }
            ("<instance_members_initializer>", _) => "the class's field initialiser".into(),
            ("<static_initializer>", _) => "the class's static initialiser".into(),
            ("<static_block>", _) => "the static block".into(),
            _ => format!("{quote}{}{quote}", replace_backticks(name)),
        }
    }

    pub fn format_function(&self, function: &TraceValue, quote: &str) -> String {
        match function {
            TraceValue::Id(id) if self.get_object(*id).is_some_and(|it| &*it.label == "<built-in>") => self
                .get_first_name(*id)
                .map_or("a built-in function".into(), |name| format!("the built-in {quote}{name}{quote}")),
            TraceValue::Id(id) if let Some(object) = self.get_object(*id) => {
                let is_coroutine = object.kind == ObjectKind::Generator;
                let name =
                    object.label.split_once(if object.label.starts_with("call of ") { " of " } else { " " });
                self.format_function_name(
                    name.filter(|_| is_coroutine).map_or(&object.label, |it| it.1),
                    object.location,
                    quote,
                )
            }
            TraceValue::Id(_) => "a function".into(),
            TraceValue::Text(text) => {
                let name = text.strip_prefix("[Function: ").and_then(|it| it.strip_suffix(']'));
                format!("the built-in {quote}{}{quote}", name.unwrap_or(text))
            }
        }
    }

    /// Names the script, module, `eval` or function that runs in the execution context `number`.
    pub fn format_context_name(&self, number: u32, quote: &str) -> String {
        let context = self.get_context(number);
        match context.kind {
            ContextKind::Global => "the script".into(),
            ContextKind::Module => format!("the module {quote}{}{quote}", context.name),
            ContextKind::Eval { .. } => format!("the {quote}eval{quote} code"),
            ContextKind::Function => self.format_function_name(
                &context.name,
                context.function.and_then(|id| self.get_object(id)?.location),
                quote,
            ),
        }
    }
}

pub fn format_address(id: Id) -> String {
    format!("{id:#05x}")
}

pub fn truncate_text(text: &str, width: usize) -> String {
    match text.char_indices().nth(width).and(text.char_indices().nth(width - 1)) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.into(),
    }
}

/// Replaces each backtick in `text` with U+02CB, because backticks delimit code in a sentence.
pub fn replace_backticks(text: &str) -> String {
    text.replace('`', "\u{2cb}")
}

/// Joins `items` as "a, b and c".
pub fn join_with_and(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Yields the first `limit` of `items`, then "N more" if any were omitted.
pub fn truncate_list(
    items: impl ExactSizeIterator<Item = String>,
    limit: usize,
) -> impl Iterator<Item = String> {
    let omitted_count = items.len().saturating_sub(limit);
    items.take(limit).chain((omitted_count > 0).then(|| format!("{} more", format_number(omitted_count))))
}

/// Formats `count` with commas as thousands separators.
pub fn format_number(count: usize) -> String {
    let mut text = if count < 1000 { return count.to_string() } else { format_number(count / 1000) };
    _ = write!(text, ",{:03}", count % 1000);
    text
}

pub fn format_count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", format_number(count), if count == 1 { "" } else { "s" })
}
