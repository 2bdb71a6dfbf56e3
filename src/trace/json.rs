//! The JSON Lines view, which `docs/trace-format.md` describes.

use std::time::Duration;

use serde::ser::{Serialize, SerializeMap, Serializer};
use unsugar_runtime::Stream;
use unsugar_runtime::recording::{
    ContextKind, Declared, EnvKind, Environment, Event, ObjectKind, RetainedEnv, RetentionStatus,
    SourceLocation, Step, StepKind, Suspension, Task, TraceValue, User,
};
use unsugar_syntax::scope::BindingKind;

use super::Ending;
use super::catalog::Catalog;

const VERSION: u32 = 1;

/// Builds a serializable JSON object. A field written as `key ? value` is omitted if `value` is `None`.
macro_rules! object {
    ($($key:literal $(? $optional:expr)? $(=> $value:expr)?),* $(,)?) => {
        object!(@nest $(($key, $($optional)? $(Some($value))?))*)
    };
    (@nest) => { Fields(("", None::<()>), ()) };
    (@nest $first:tt $($rest:tt)*) => { Fields($first, object!(@nest $($rest)*)) };
}

/// A heterogeneous list of fields: the first key and value, followed by `Rest`.
struct Fields<T, Rest>((&'static str, Option<T>), Rest);

trait MapEntries {
    fn serialize_entries<M: SerializeMap>(&self, _: &mut M) -> Result<(), M::Error> {
        Ok(())
    }
}

impl MapEntries for () {}

impl<T: Serialize, Rest: MapEntries> MapEntries for Fields<T, Rest> {
    fn serialize_entries<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        let Self((key, value), rest) = self;
        value.iter().try_for_each(|value| map.serialize_entry(key, value))?;
        rest.serialize_entries(map)
    }
}

impl<T: Serialize, Rest: MapEntries> Serialize for Fields<T, Rest> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.serialize_entries(&mut map)?;
        map.end()
    }
}

struct JsonValue<'a>(&'a TraceValue);

impl Serialize for JsonValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            TraceValue::Id(id) => id.serialize(serializer),
            TraceValue::Text(text) => text.serialize(serializer),
        }
    }
}

/// Serializes as a JSON object whose keys are in creation-stage order.
struct Bindings<'a>(&'a [(swc_atoms::Atom, String)]);

impl Serialize for Bindings<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name.as_str(), value)))
    }
}

struct JsonWriter<'a> {
    catalog: &'a Catalog<'a>,
    lines: Vec<u8>,
}

/// Appends one JSON line for `$event` to `$writer`.
macro_rules! write_line {
    ($writer:ident, $event:literal, $($fields:tt)*) => {{
        serde_json::to_writer(&mut $writer.lines, &object!("event" => $event, $($fields)*)).expect("serializing to a Vec cannot fail");
        $writer.lines.push(b'\n');
    }};
}

pub fn render_json(catalog: &Catalog) -> String {
    let (trace, mut writer) = (catalog.trace, JsonWriter { catalog, lines: Vec::new() });
    let (source, (desugared, links)) = (trace.get_main_source(), trace.desugar_main_source());
    write_line!(writer, "trace", "version" => VERSION, "file" => source.name(), "source" => source.text(), "desugared" => desugared,
        "links" => links, "stepLimit" => trace.step_limit);
    trace.recording.events.iter().for_each(|event| writer.write_event(event));
    trace.recording.retained.iter().for_each(|retained| writer.write_retained_objects(retained));
    let reason = match trace.ending {
        Ending::Finished => "finished",
        Ending::Failed(_) => "error",
        Ending::StepLimit => "step-limit",
        Ending::TimeLimit => "time-limit",
        Ending::MemoryLimit => "memory-limit",
    };
    write_line!(writer, "end", "steps" => trace.steps(), "reason" => reason, "text" => catalog.describe_ending("`"));
    String::from_utf8(writer.lines).expect("JSON is UTF-8")
}

impl JsonWriter<'_> {
    fn write_event(&mut self, event: &Event) {
        let catalog = self.catalog;
        match event {
            Event::Source(number) => {
                let source = &catalog.recording.sources[*number as usize];
                write_line!(self, "source", "source" => number, "name" => source.name(), "text" => source.text());
            }
            Event::Step(step) => self.write_step(step),
            Event::Push(context) => {
                let (kind, is_direct) = match context.kind {
                    ContextKind::Global => ("global", None),
                    ContextKind::Module => ("module", None),
                    ContextKind::Function => ("function", None),
                    ContextKind::Eval { is_direct } => ("eval", Some(is_direct)),
                };
                write_line!(self, "push", "context" => context.number, "kind" => kind, "name" => &*context.name, "function" ? context.function,
                    "calling" ? context.calling, "direct" ? is_direct, "this" => JsonValue(&context.this));
            }
            Event::Scope { context, env } => write_line!(self, "scope", "context" => context, "env" => env),
            Event::This { context, value } => {
                write_line!(self, "this", "context" => context, "value" => JsonValue(value))
            }
            Event::Suspend { context, reason } => {
                write_line!(self, "suspend", "context" => context, "reason" => if *reason == Suspension::Await { "await" } else { "yield" })
            }
            Event::Resume { context } => write_line!(self, "resume", "context" => context),
            Event::Pop { context, outcome } => {
                write_line!(self, "pop", "context" => context, "value" ? outcome.as_ref().ok().map(JsonValue), "thrown" ? outcome.as_ref().err().map(JsonValue))
            }
            Event::Throw(value) => write_line!(self, "throw", "value" => JsonValue(value)),
            Event::Env(env) => self.write_env(env),
            Event::Write { env, name, value, kind } => {
                write_line!(self, "write", "env" => env, "name" => name.as_str(), "value" => JsonValue(value), "kind" ? kind.map(get_binding_kind_name))
            }
            Event::Unbind { env, name } => write_line!(self, "unbind", "env" => env, "name" => name.as_str()),
            Event::Lookup { name, path, found } => {
                write_line!(self, "lookup", "name" => name.as_str(), "path" => path, "found" => found)
            }
            Event::Exit(env) => write_line!(self, "exit", "env" => env),
            Event::Object(object) => {
                let properties: Vec<_> =
                    object.properties.iter().map(|(key, value)| (&**key, JsonValue(value))).collect();
                write_line!(self, "object", "id" => object.id, "kind" => get_object_kind_name(object.kind), "label" => &*object.label,
                    "at" ? get_range(catalog, object.location), "source" ? get_source_index(object.location), "builtin" ? object.is_builtin.then_some(true),
                    "properties" => properties);
            }
            Event::Property { object, key, value } => {
                write_line!(self, "property", "object" => object, "key" => &**key, "value" ? value.as_ref().map(JsonValue))
            }
            Event::Enqueue(task) => {
                write_line!(self, "enqueue", "queue" => get_queue_name(task), "task" => task.number, "label" => catalog.describe_task_action(task, ""),
                    "holds" => &task.root_ids, "due" ? task.kind.get_due_time().map(to_milliseconds))
            }
            Event::Dequeue { task, is_cancelled } => {
                write_line!(self, "dequeue", "queue" => get_queue_name(task), "task" => task.number, "cancelled" ? is_cancelled.then_some(true))
            }
            Event::Clock(time) => write_line!(self, "clock", "time" => to_milliseconds(*time)),
            Event::Output { stream, text } => {
                write_line!(self, "output", "text" => text, "stream" ? (*stream == Stream::Error).then_some("stderr"))
            }
        }
    }

    fn write_step(&mut self, step: &Step) {
        if let StepKind::Created { context, bindings } = &step.kind {
            write_line!(self, "created", "context" => context, "bindings" => Bindings(bindings));
        }
        if !step.unreachable.is_empty() {
            write_line!(self, "unreachable", "ids" => &step.unreachable);
        }
        write_line!(self, "step", "step" => step.number, "kind" => get_step_kind_name(&step.kind), "context" ? step.context,
            "at" ? get_range(self.catalog, step.location), "source" ? get_source_index(step.location), "text" => self.catalog.describe_step(step));
    }

    fn write_env(&mut self, env: &Environment) {
        let catalog = self.catalog;
        let get_capturers = |variable: &Declared| {
            let users = variable.users.as_ref()?.lock();
            let serialize_capturer = |it: &User| {
                let location = catalog.locate_span(env, it.span);
                object!("name" => it.name.to_string(), "line" => catalog.get_line_number(location), "at" ? get_range(catalog, Some(location)))
            };
            Some(users.iter().map(serialize_capturer).collect::<Vec<_>>())
        };
        let variables = env.scope.iter().flat_map(|it| &it.variables).zip(&env.values);
        let bindings = variables.map(|(variable, value)| {
            object!("name" => variable.name.as_str(), "kind" => get_binding_kind_name(variable.kind), "value" => JsonValue(value), "capturedBy" ? get_capturers(variable))
        });
        write_line!(self, "env", "id" => env.id, "kind" => get_env_kind_name(env.kind), "label" => catalog.format_env_label(env), "parent" ? env.parent,
            "at" ? get_range(catalog, env.location), "source" ? get_source_index(env.location), "object" ? env.object.as_ref().map(JsonValue),
            "bindings" => bindings.collect::<Vec<_>>());
    }

    fn write_retained_objects(&mut self, retained: &RetainedEnv) {
        let catalog = self.catalog;
        let path: Vec<_> =
            retained.path.iter().map(|(id, via)| object!("id" => id, "via" => &**via)).collect();
        let closure = retained.closure.and_then(|id| catalog.get_object(id));
        let closure = closure.map(
            |it| object!("id" => it.id, "name" => &*it.label, "line" ? it.location.map(|location| catalog.get_line_number(location))),
        );
        let variables = retained.variables.iter().map(|variable| {
            let status = match variable.status {
                RetentionStatus::Used => "used",
                RetentionStatus::Sibling => "sibling",
                RetentionStatus::Freed => "freed",
            };
            object!("name" => variable.name.as_str(), "text" => &variable.value, "status" => status)
        });
        write_line!(self, "retained", "env" => retained.env, "suspended" ? retained.is_suspended.then_some(true), "path" => path, "closure" ? closure,
            "variables" => variables.collect::<Vec<_>>(), "text" => catalog.describe_retained_env(retained));
    }
}

fn get_range(catalog: &Catalog, location: Option<SourceLocation>) -> Option<[u32; 4]> {
    let location = location.filter(|it| !it.span.is_dummy())?;
    let [start, end] =
        [location.span.lo, location.span.hi].map(|it| catalog.get_source(location).position(it));
    Some([start.line, start.column, end.line, end.column])
}

fn get_source_index(location: Option<SourceLocation>) -> Option<u32> {
    location.map(|it| it.source).filter(|&it| it != 0)
}

/// Converts `time` to milliseconds, as an integer if it has no fractional part.
fn to_milliseconds(time: Duration) -> Option<serde_json::Number> {
    match time.as_micros() as u64 {
        micros if micros.is_multiple_of(1000) => Some((micros / 1000).into()),
        micros => serde_json::Number::from_f64(micros as f64 / 1000.0),
    }
}

fn get_queue_name(task: &Task) -> &'static str {
    if task.kind.get_due_time().is_some() { "timer" } else { "microtask" }
}

fn get_step_kind_name(kind: &StepKind) -> &'static str {
    use StepKind::*;
    match kind {
        Pushed { .. } => "call",
        Created { .. } => "created",
        Calling | Ran | Tested { .. } | Switched(_) | Repeated | Caught { env: None, .. } => "statement",
        Entered { .. } | Caught { .. } => "scope",
        Wrote(_) | Stored { .. } | Changed { .. } | BoundThis(_) => "write",
        Printed { .. } => "output",
        Returned { .. } => "return",
        Threw { .. } => "throw",
        Unwound { .. } => "unwind",
        Suspended { .. } => "suspend",
        Resumed { .. } => "resume",
        Queued(_) | Cancelled(_) => "queue",
        Started(_) => "task",
        End => "end",
    }
}

fn get_env_kind_name(kind: EnvKind) -> &'static str {
    match kind {
        EnvKind::GlobalObject => "global-object",
        EnvKind::Global => "global",
        EnvKind::Module => "module",
        EnvKind::Function | EnvKind::Body => "function",
        EnvKind::Eval => "eval",
        EnvKind::Block => "block",
        EnvKind::Class => "class",
        EnvKind::Catch => "catch",
        EnvKind::With => "with",
        EnvKind::Loop => "loop",
        EnvKind::Iteration => "iteration",
    }
}

fn get_binding_kind_name(kind: BindingKind) -> &'static str {
    use BindingKind::*;
    match kind {
        Var | BlockFunctionVar => "var",
        Let | CatchName | CatchPattern => "let",
        Const | Using | FunctionName | ClassName | PrivateName => "const",
        Function | LexicalFunction => "function",
        Class => "class",
        Parameter => "parameter",
        Arguments => "arguments",
        Import => "import",
        Implicit => "this",
    }
}

fn get_object_kind_name(kind: ObjectKind) -> &'static str {
    match kind {
        ObjectKind::Object => "object",
        ObjectKind::Array => "array",
        ObjectKind::Function => "function",
        ObjectKind::Class => "class",
        ObjectKind::Arguments => "arguments",
        ObjectKind::Error => "error",
        ObjectKind::Promise => "promise",
        ObjectKind::Generator => "generator",
        ObjectKind::Collection => "collection",
        ObjectKind::Proxy => "proxy",
    }
}
