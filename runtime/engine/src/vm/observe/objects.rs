//! Object snapshots: when an object gets a node, which of its parts are listed, and how changes are recorded.

use std::rc::Rc;

use super::parts::{Label, MAX_PARTS, OMITTED, PROTOTYPE, Part, PartValue, get_own_value};
use super::recording::{self, Event, GLOBAL_OBJECT, Id, ObjectKind, SourceLocation, TraceValue};
use super::{EVENT_BYTES, Observer, RecordedValue, Snapshot};
use crate::builtins::collection::{Map, Set};
use crate::builtins::date::Date;
use crate::builtins::error::ErrorData;
use crate::builtins::regexp::RegExp;
use crate::builtins::weak::collections::{WeakMap, WeakSet};
use crate::bytecode::FunctionKind;
use crate::heap::Kind;
use crate::object::{Bound, Closure, Instance, Native, Object, flags, unwrap_primitive};
use crate::value::{Key, Name, Value};
use crate::vm::Vm;
use crate::vm::coroutine::Coroutine;
use crate::vm::promise::Promise;

/// Labels the console representation of an object whose state is not in its properties, such as a `Date`.
const SUMMARY: Label = Label::Fixed("[[Value]]");

#[derive(Default)]
pub struct ObjectSnapshot {
    pub label: Option<Rc<str>>,
    pub is_builtin: bool,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub label: Label,
    pub key: Rc<str>,
    pub recorded: RecordedValue,
}

impl Observer {
    /// Returns the node id of `object`, adding a node if it has none, and keeps it alive through the next
    /// step.
    pub(super) fn intern_object(&mut self, object: Object) -> Id {
        self.refresh_existing_timestamp(object.into()).unwrap_or_else(|| {
            let id = self.add_node(object.into(), Snapshot::Object(ObjectSnapshot::default()));
            self.pending_objects.push(id);
            id
        })
    }

    /// If `value` has a node, keeps it alive through the next step and returns its id.
    pub(super) fn refresh_existing_timestamp(&mut self, value: Value) -> Option<Id> {
        let (id, timestamp) = (*self.ids.get(&value)?, self.get_next_step() + 1);
        self.nodes[id as usize].timestamp = timestamp;
        Some(id)
    }

    pub(super) fn build_trace_value(&mut self, vm: &mut Vm, value: Value) -> TraceValue {
        match value.as_object() {
            Some(object) if self.ids.contains_key(&value) || !self.builtins.contains(vm, object) => {
                TraceValue::Id(self.intern_object(object))
            }
            _ => TraceValue::Text(self.describe_value(vm, value).into()),
        }
    }

    pub(super) fn record_value(&mut self, vm: &mut Vm, value: Value) -> RecordedValue {
        RecordedValue { value, trace_value: self.build_trace_value(vm, value) }
    }

    /// Returns a short label for `trace_value` that stays valid after the value is collected.
    pub(super) fn summarize_value(&self, trace_value: &TraceValue) -> Rc<str> {
        match trace_value {
            TraceValue::Text(text) => text.clone(),
            TraceValue::Id(id) => match &self.nodes[*id as usize].snapshot {
                Snapshot::Object(ObjectSnapshot { label: Some(label), .. }) => {
                    match self.nodes[*id as usize].value.as_callable() {
                        Some(_) => format!("[Function: {label}]").into(),
                        None => format!("[{label}]").into(),
                    }
                }
                Snapshot::Env(_) => "globalThis".into(),
                _ => "[Object]".into(),
            },
        }
    }

    fn get_object_snapshot_mut(&mut self, id: Id) -> &mut ObjectSnapshot {
        match &mut self.nodes[id as usize].snapshot {
            Snapshot::Object(snapshot) => snapshot,
            _ => unreachable!("expected the node of a live object"),
        }
    }

    /// Records an `Object` event for each pending node and, transitively, for the objects that it references.
    pub(super) fn record_pending_objects(&mut self, vm: &mut Vm) {
        while !self.pending_objects.is_empty() {
            for id in std::mem::take(&mut self.pending_objects) {
                self.record_object(vm, id);
            }
        }
    }

    fn record_object(&mut self, vm: &mut Vm, id: Id) {
        let object = self.nodes[id as usize].value.as_object().expect("pending nodes are objects");
        let closure = object.data::<Closure>();
        let code = closure.map(|it| it.code).or(object.data::<Coroutine>().map(|it| it.code));
        let location = code.map(|it| SourceLocation {
            source: self.intern_source(&it.bytecode.source),
            span: it.bytecode.span,
        });
        closure.into_iter().for_each(|it| _ = self.resolve_closure_env(it));
        let (is_builtin, label) = (self.builtins.contains(vm, object), self.get_object_label(vm, object));
        // Beyond the size limit the recording ends at the next step, so the properties are skipped.
        let parts = if self.estimated_bytes > self.limits.bytes {
            Vec::new()
        } else {
            self.get_visible_parts(vm, object, is_builtin)
        };
        let entries: Vec<_> = parts.into_iter().map(|part| self.create_entry(vm, id, part)).collect();
        let properties = entries.iter().map(|it| (it.key.clone(), it.recorded.trace_value.clone())).collect();
        self.estimated_bytes += entries.len() * EVENT_BYTES;
        self.record_event(Event::Object(Box::new(recording::Object {
            id,
            kind: get_object_kind(object),
            label: label.clone(),
            location,
            is_builtin,
            properties,
        })));
        *self.get_object_snapshot_mut(id) = ObjectSnapshot { label: Some(label), is_builtin, entries };
        // A function lists its `prototype` once that has a node, so the constructor must be refreshed.
        get_own_value(object, vm.name(Name::Constructor)).into_iter().for_each(|it| self.mark_dirty(it));
    }

    pub(super) fn get_function_name(&mut self, vm: &mut Vm, closure: Instance<Closure>) -> Rc<str> {
        let bytecode = &closure.code.bytecode;
        let name_property = get_own_value(closure.object(), vm.name(Name::Name)).and_then(Value::as_string);
        match name_property.filter(|it| bytecode.name.is_empty() && (1..100).contains(&it.len())) {
            Some(name) => vm.heap.flatten(name).unwrap_or(vm.get_empty_string()).to_string().into(),
            None => bytecode.get_observed_name().into(),
        }
    }

    pub(super) fn get_object_label(&mut self, vm: &mut Vm, object: Object) -> Rc<str> {
        let constructor = get_own_value(object, vm.name(Name::Constructor)).and_then(Value::as_callable);
        let label = if let Some(closure) = object.data::<Closure>() {
            return self.get_function_name(vm, closure);
        } else if let Some(coroutine) = object.data::<Coroutine>() {
            let kind = if coroutine.function_kind() == FunctionKind::Async { "call of" } else { "generator" };
            format!("{kind} {}", coroutine.code.bytecode.get_observed_name())
        } else if let Some(native) = object.data::<Native>() {
            if native.name.is_empty() { "<built-in>" } else { native.name }.into()
        } else if object.data::<Bound>().is_some() {
            vm.peek_utf8(object, Name::Name).unwrap_or_else(|| "bound".into())
        } else if constructor
            .is_some_and(|it| get_own_value(it, vm.name(Name::Prototype)) == Some(object.into()))
        {
            vm.get_constructor_name(object) + ".prototype"
        } else {
            match (
                get_object_kind(object),
                vm.peek_utf8(object, Name::SymbolToStringTag),
                vm.get_constructor_name(object),
            ) {
                (ObjectKind::Arguments, ..) => "Arguments".into(),
                (ObjectKind::Proxy, ..) => "Proxy".into(),
                (_, Some(tag), name) if name == "Object" || name == "Iterator" => tag,
                (.., name) => name,
            }
        };
        label.into()
    }

    /// Returns the parts of `object` to display, omitting those that every object of its kind has.
    fn get_visible_parts(&mut self, vm: &mut Vm, object: Object, is_builtin: bool) -> Vec<Part> {
        let mut parts = self.collect_parts(object, if is_builtin { 4 * MAX_PARTS } else { MAX_PARTS });
        parts.retain(|part| {
            let PartValue::Value(value) = part.value else { return !is_builtin };
            let is_native = value.as_object().is_some_and(|it| self.builtins.contains(vm, it));
            let is_named = |name| part.label.key() == Some(vm.name(name));
            match part.label.key() {
                _ if is_builtin => {
                    part.label.key().is_some() && !is_native && (part.is_enumerable || value.is_object())
                }
                None if part.label == PROTOTYPE => self.has_unusual_prototype(vm, object, is_native),
                None => true,
                Some(key) if key.is_private() => {
                    !is_named(Name::SparseLength)
                        && !is_named(Name::OriginalSlots)
                        && key.to_string().starts_with('#')
                }
                _ if part.is_enumerable => true,
                _ if object.is_callable() && is_named(Name::Prototype) => {
                    get_object_kind(object) == ObjectKind::Class
                        || self.is_prototype_modified(vm, object, value)
                }
                _ if object.is_callable() => !is_named(Name::Name) && !is_named(Name::Length),
                _ => {
                    !is_named(Name::Stack)
                        && !is_named(Name::LastIndex)
                        && (get_object_kind(object) != ObjectKind::Arguments || is_named(Name::Length))
                }
            }
        });
        let fields = Label::Key(vm.name(Name::InstanceFields));
        parts.iter_mut().filter(|it| it.label == fields).for_each(|it| it.label = Label::Fixed("[[Fields]]"));
        let value_part = |label, value| Part { label, value: PartValue::Value(value), is_enumerable: true };
        if object.kind() == Kind::Array && object.header().has(flags::SPARSE) {
            parts.insert(0, value_part(Label::Fixed("length"), vm.get_array_length(object).into()));
        } else if object.kind() == Kind::MappedArguments {
            // An element that aliases a parameter is stored as a hole.
            parts.retain(|it| it.label.key().and_then(Key::as_index).is_none());
            let keys = (0..object.element_values().len().min(MAX_PARTS) as u32).map(Key::index);
            let values = keys.filter_map(|key| {
                Some(value_part(Label::Key(key), vm.get_own_property(object, key).ok()??.value()?))
            });
            parts.splice(0..0, values.collect::<Vec<_>>());
        } else if object.data::<Date>().is_some()
            || object.data::<RegExp>().is_some()
            || object.kind() == Kind::Namespace
            || !unwrap_primitive(object.into()).is_object()
        {
            parts.extend((!is_builtin).then(|| value_part(SUMMARY, object.into())));
        }
        parts
    }

    fn has_unusual_prototype(&self, vm: &Vm, object: Object, is_native: bool) -> bool {
        match (get_object_kind(object), object.prototype()) {
            (ObjectKind::Generator | ObjectKind::Proxy, _) => false,
            (ObjectKind::Class, Some(parent)) => parent.is_constructor(),
            (_, Some(parent)) if is_native => {
                object.kind() == Kind::Ordinary && parent != vm.realm().object_prototype
            }
            _ => true,
        }
    }

    /// Whether `prototype` has a node or differs from the default `prototype` object of `function`.
    fn is_prototype_modified(&mut self, vm: &mut Vm, function: Object, prototype: Value) -> bool {
        let Some(object) = prototype.as_object().filter(|_| !self.ids.contains_key(&prototype)) else {
            return true;
        };
        let is_plain = object.prototype() == Some(vm.realm().object_prototype);
        match object.shape().slot_count() {
            // The default `prototype` of a generator function is empty and inherits from a built-in.
            0 => is_plain || !object.prototype().is_some_and(|it| self.builtins.contains(vm, it)),
            1 => !is_plain || get_own_value(object, vm.name(Name::Constructor)) != Some(function.into()),
            _ => true,
        }
    }

    fn create_entry(&mut self, vm: &mut Vm, referrer: Id, part: Part) -> Entry {
        Entry {
            label: part.label,
            key: self.format_label(part.label),
            recorded: self.record_part_value(vm, referrer, &part),
        }
    }

    fn record_part_value(&mut self, vm: &mut Vm, referrer: Id, part: &Part) -> RecordedValue {
        let trace_value =
            match part.value {
                PartValue::Value(object) if part.label == SUMMARY => {
                    TraceValue::Text(self.describe_value(vm, object).into())
                }
                PartValue::Value(value) => {
                    let recorded = self.record_value(vm, value);
                    recorded.trace_value.id().into_iter().for_each(|id| {
                        _ = self.nodes[id as usize].hidden_referrer.take_if(|it| *it == referrer)
                    });
                    return recorded;
                }
                PartValue::Node(id) => TraceValue::Id(id),
                PartValue::Text(text) => TraceValue::Text(text.into()),
                PartValue::More(count) => TraceValue::Text(format!("{count} more").into()),
            };
        RecordedValue { value: RecordedValue::INVALID, trace_value }
    }

    pub(super) fn refresh_object(&mut self, vm: &mut Vm, id: Id) {
        let Some(object) = self.nodes[id as usize].value.as_object() else { return };
        let is_builtin = self.get_object_snapshot_mut(id).is_builtin;
        let parts = self.get_visible_parts(vm, object, is_builtin);
        let mut entries = std::mem::take(&mut self.get_object_snapshot_mut(id).entries);
        let count_matching_prefix = |entries: &[Entry]| {
            entries.iter().zip(&parts).take_while(|(old, new)| old.label == new.label).count()
        };
        // The trace format only appends keys, so the keys after an inserted one are removed and added again.
        let prefix_length = count_matching_prefix(&entries);
        let mut removed: Vec<_> = entries
            .extract_if(prefix_length.., |old| {
                parts[prefix_length..].iter().all(|new| new.label != old.label)
            })
            .collect();
        removed.extend(entries.drain(count_matching_prefix(&entries)..));
        for Entry { key, recorded, .. } in removed {
            self.update_value_timestamp(&recorded.trace_value);
            self.record_property(id, key, None);
        }
        for (index, part) in parts.into_iter().enumerate() {
            let Some(old) = entries.get_mut(index) else {
                let new = self.create_entry(vm, id, part);
                self.record_property(id, new.key.clone(), Some(new.recorded.trace_value.clone()));
                entries.push(new);
                continue;
            };
            if matches!(part.value, PartValue::Value(value) if value == old.recorded.value) {
                continue;
            }
            let previous_value =
                std::mem::replace(&mut old.recorded, self.record_part_value(vm, id, &part)).trace_value;
            if previous_value != old.recorded.trace_value {
                self.update_value_timestamp(&previous_value);
                self.record_property(id, old.key.clone(), Some(old.recorded.trace_value.clone()));
            }
        }
        self.get_object_snapshot_mut(id).entries = entries;
    }

    fn record_property(&mut self, object: Id, key: Rc<str>, value: Option<TraceValue>) {
        self.update_timestamp(object);
        self.record_event(Event::Property { object, key, value });
    }

    /// Records that `referrer` may store `values` in parts that its snapshot omits, if the snapshot is
    /// truncated.
    pub(super) fn record_hidden_references(&mut self, referrer: Id, values: &[Value]) {
        let is_full = |it: &ObjectSnapshot| {
            it.entries.len() >= MAX_PARTS || it.entries.last().is_some_and(|it| it.label == OMITTED)
        };
        if referrer != GLOBAL_OBJECT && is_full(self.get_object_snapshot_mut(referrer)) {
            values.iter().for_each(|&value| self.set_hidden_referrer(referrer, value));
        }
    }

    pub(super) fn set_hidden_referrer(&mut self, referrer: Id, value: Value) {
        if let Some(&id) = self.ids.get(&value) {
            self.nodes[id as usize].hidden_referrer = Some(referrer);
        }
    }
}

fn get_object_kind(object: Object) -> ObjectKind {
    let is_collection = || {
        object.data::<Map>().is_some()
            || object.data::<Set>().is_some()
            || object.data::<WeakMap>().is_some()
            || object.data::<WeakSet>().is_some()
    };
    match object.kind() {
        Kind::Ordinary => ObjectKind::Object,
        Kind::Array | Kind::TypedArray => ObjectKind::Array,
        Kind::Arguments | Kind::MappedArguments => ObjectKind::Arguments,
        Kind::Proxy | Kind::CallableProxy => ObjectKind::Proxy,
        _ if object.data::<Closure>().is_some_and(|it| it.code.bytecode.kind.is_class()) => ObjectKind::Class,
        _ if object.is_callable() => ObjectKind::Function,
        _ if object.data::<ErrorData>().is_some() => ObjectKind::Error,
        _ if object.data::<Promise>().is_some() => ObjectKind::Promise,
        _ if object.data::<Coroutine>().is_some() => ObjectKind::Generator,
        _ if is_collection() => ObjectKind::Collection,
        _ => ObjectKind::Object,
    }
}
