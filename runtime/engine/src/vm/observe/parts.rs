//! Enumerates an object's parts (elements, properties and internal slots) without running script or
//! allocating on the GC heap.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Observer;
use super::recording::{GLOBAL_LEXICAL, Id};
use crate::builtins::collection::{Map, Set};
use crate::builtins::proxy::Proxy;
use crate::heap::Kind;
use crate::object::{Accessor, Attributes, Bound, Closure, Native, Object, PropertyCell, TypedArray, flags};
use crate::value::{Key, Value};
use crate::vm::HookTable;
use crate::vm::Vm;
use crate::vm::coroutine::Coroutine;
use crate::vm::promise::{Promise, Reaction};

/// The maximum number of elements, entries or properties of each kind in an object's snapshot.
pub const MAX_PARTS: usize = 50;
const MAX_KEY_LENGTH: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    /// A data property or element. The keys in all variants are weak references.
    Key(Key),
    Getter(Key),
    Setter(Key),
    /// Displayed verbatim.
    Fixed(&'static str),
    /// Displayed as `[[Name 0]]`.
    Numbered(&'static str, usize),
}

pub const PROTOTYPE: Label = Label::Fixed("[[Prototype]]");
pub const OMITTED: Label = Label::Fixed("…");

#[derive(Clone, Copy)]
pub enum PartValue {
    Value(Value),
    Node(Id),
    Text(&'static str),
    /// The number of omitted parts.
    More(usize),
}

pub struct Part {
    pub label: Label,
    pub value: PartValue,
    pub is_enumerable: bool,
}

/// Identifies the realm's built-in objects.
#[derive(Default)]
pub struct Builtins {
    intrinsics: FxHashSet<Object>,
    /// The realm's intrinsic count when `intrinsics` was last updated.
    cached_count: usize,
    /// How many slots the global object had before the program ran.
    pub global_slots: usize,
}

impl Builtins {
    pub fn contains(&mut self, vm: &Vm, object: Object) -> bool {
        let realm = vm.realm();
        let intrinsics = realm.intrinsics.borrow();
        if std::mem::replace(&mut self.cached_count, intrinsics.len()) != intrinsics.len() {
            self.intrinsics.extend(intrinsics.values());
        }
        self.intrinsics.contains(&object) || object.data::<Native>().is_some_and(|it| it.captures.is_none())
    }
}

/// Returns the value or accessor pair of the own property `key`. A lazily initialized property yields a hole.
pub fn get_own_value(object: Object, key: Key) -> Option<Value> {
    let element = key.as_index().and_then(|index| object.element(index as usize));
    element.or_else(|| {
        object.shape().find_slot(key).map(|slot| get_slot_value(object, slot.index, slot.attributes))
    })
}

fn get_slot_value(object: Object, index: u32, attributes: Attributes) -> Value {
    let value = object.slot_values()[index as usize];
    value
        .as_gc::<PropertyCell>()
        .filter(|_| attributes.has(Attributes::INDIRECT))
        .map_or(value, |it| it.value.get())
}

struct PartCollector {
    list: Vec<Part>,
    limit: usize,
    omitted_count: usize,
}

impl PartCollector {
    fn add_part(&mut self, label: Label, value: PartValue) {
        self.list.push(Part { label, value, is_enumerable: true });
    }

    fn add_internal_slot(&mut self, name: &'static str, value: impl Into<Value>) {
        self.add_part(Label::Fixed(name), PartValue::Value(value.into()));
    }

    fn add_numbered_parts(&mut self, name: &'static str, total: usize, values: impl Iterator<Item = Value>) {
        for (index, value) in values.take(self.limit).enumerate() {
            self.add_part(Label::Numbered(name, index), PartValue::Value(value));
        }
        self.omitted_count += total.saturating_sub(self.limit);
    }

    fn add_list(&mut self, name: &'static str, values: &[Value]) {
        self.add_numbered_parts(name, values.len(), values.iter().copied());
    }

    fn add_elements(&mut self, object: Object) {
        let view = object.data::<TypedArray>();
        let count = view.map_or(object.element_values().len(), |it| it.length().unwrap_or(0));
        // A typed array holds no objects.
        let listed_count = count.min(if view.is_some() { MAX_PARTS } else { self.limit });
        for index in 0..listed_count {
            if let Some(value) =
                view.map_or_else(|| object.element(index), |it| it.try_get_element_fast(index as u32))
            {
                self.add_part(Label::Key(Key::index(index as u32)), PartValue::Value(value));
            }
        }
        self.omitted_count += count - listed_count;
    }

    fn add_properties(&mut self, object: Object, limit: usize) {
        let shape = object.shape();
        for (key, slot) in shape.get_entry_range(0, limit) {
            let (value, is_enumerable) = (
                get_slot_value(object, slot.index, slot.attributes),
                slot.attributes.has(Attributes::ENUMERABLE),
            );
            let labelled_values = match value.as_gc::<Accessor>() {
                Some(pair) => [
                    (Label::Getter(key), pair.getter.map(Value::from)),
                    (Label::Setter(key), pair.setter.map(Value::from)),
                ],
                None => [(Label::Key(key), value.unless_hole()), (Label::Key(key), None)],
            };
            let parts = labelled_values.into_iter().filter_map(|(label, value)| {
                Some(Part { label, value: PartValue::Value(value?), is_enumerable })
            });
            self.list.extend(parts);
        }
        if shape.is_dictionary() {
            self.omitted_count += shape.key_count().saturating_sub(limit);
        } else {
            self.omitted_count += shape.slot_count().saturating_sub(limit);
        }
    }

    fn add_promise_state(&mut self, promise: &Promise) {
        let state =
            promise.outcome().map_or("pending", |it| if it.is_ok() { "fulfilled" } else { "rejected" });
        self.add_part(Label::Fixed("[[PromiseState]]"), PartValue::Text(state));
        if let Some(Ok(result) | Err(result)) = promise.outcome() {
            self.add_internal_slot("[[PromiseResult]]", result);
        }
        let reactions: Vec<_> = promise.reactions().take(self.limit).collect();
        for (index, reaction) in reactions.into_iter().rev().enumerate() {
            for (name, object) in get_reaction_parts(reaction) {
                self.add_part(Label::Numbered(name, index), PartValue::Value(object.into()));
            }
        }
    }
}

pub fn get_reaction_parts(reaction: Reaction) -> impl Iterator<Item = (&'static str, Object)> {
    let parts = match reaction {
        Reaction::Resume(coroutine) => [Some(coroutine.object()), None, None],
        Reaction::Then { on_fulfilled, on_rejected, derived } => {
            [on_fulfilled, on_rejected, derived.map(|it| it.promise)]
        }
    };
    ["Reaction", "On rejection", "Settles"]
        .into_iter()
        .zip(parts)
        .filter_map(|(name, object)| Some((name, object?)))
}

/// Whether `object` may reference objects that [`Observer::collect_parts`] does not enumerate.
pub fn is_opaque(object: Object, hooks: &HookTable) -> bool {
    use crate::builtins::{date::Date, error::ErrorData, regexp::RegExp, weak::collections::*};
    macro_rules! is_any {
        ($($type:ty),+) => { $(object.data::<$type>().is_some())||+ };
    }
    match object.data::<Native>() {
        Some(native) => native.captures.is_some_and(|it| {
            it.values().iter().any(|it| it.as_cell().is_some() && !it.is_object() && !it.is_string())
        }),
        None => {
            object.kind() == Kind::Data
                && !is_any!(Map, Set, WeakMap, WeakSet, Promise, Date, RegExp, ErrorData)
                && (hooks.get_timer_info)(object).is_none()
        }
    }
}

impl Observer {
    /// Returns the parts of `object`, with at most `limit` of each kind.
    pub(super) fn collect_parts(&self, object: Object, limit: usize) -> Vec<Part> {
        let mut parts = PartCollector { list: Vec::new(), limit, omitted_count: 0 };
        parts.add_internal_slot("[[Prototype]]", object.prototype());
        match object.kind() {
            Kind::Ordinary | Kind::Arguments => {}
            Kind::Array if object.header().has(flags::SPARSE) => {}
            Kind::Array => parts.add_internal_slot("length", object.element_values().len()),
            _ => self.collect_internal_parts(object, &mut parts),
        }
        parts.add_elements(object);
        parts.add_properties(object, limit);
        if parts.omitted_count > 0 {
            parts.add_part(OMITTED, PartValue::More(parts.omitted_count));
        }
        parts.list
    }

    fn collect_internal_parts(&self, object: Object, parts: &mut PartCollector) {
        if let Some(closure) = object.data::<Closure>() {
            parts.add_part(
                Label::Fixed("[[Environment]]"),
                PartValue::Node(self.find_recorded_env(closure).unwrap_or(GLOBAL_LEXICAL)),
            );
            // Other engines also drop the home object of a method that does not use `super`.
            let bytecode = &closure.code.bytecode;
            if let Some(home) = closure.home.get().filter(|_| {
                !bytecode.kind.is_class() && bytecode.source.slice(bytecode.span).contains("super")
            }) {
                parts.add_internal_slot("[[HomeObject]]", home);
            }
        } else if let Some(native) = object.data::<Native>() {
            let captures =
                native.captures.iter().flat_map(|it| it.values()).copied().filter(|it| it.is_object());
            parts.add_numbered_parts("Holds", 0, captures);
        } else if let Some(bound) = object.data::<Bound>() {
            parts.add_internal_slot("[[BoundTarget]]", bound.target);
            parts.add_internal_slot("[[BoundThis]]", bound.this);
            parts.add_list("Argument", bound.arguments.values());
        } else if let Some(promise) = object.data::<Promise>() {
            parts.add_promise_state(&promise);
        } else if let Some(coroutine) = object.data::<Coroutine>() {
            if let Some(frame) = self.get_suspended_context(object.into()) {
                parts.add_part(Label::Fixed("[[Suspended]]"), PartValue::Node(frame.scope));
                frame
                    .function
                    .into_iter()
                    .for_each(|id| parts.add_part(Label::Fixed("[[Function]]"), PartValue::Node(id)));
                frame
                    .this
                    .id()
                    .filter(|&id| id > GLOBAL_LEXICAL)
                    .into_iter()
                    .for_each(|id| parts.add_part(Label::Fixed("[[This]]"), PartValue::Node(id)));
            }
            coroutine.promise.into_iter().for_each(|promise| parts.add_internal_slot("[[Promise]]", promise));
            parts.add_numbered_parts("Request", 0, coroutine.iter_pending_promises().map(Value::from));
        } else if let Some(map) = object.data::<Map>() {
            for (index, (key, value)) in map.entries().take(parts.limit).enumerate() {
                parts.add_part(Label::Numbered("Key", index), PartValue::Value(key));
                parts.add_part(Label::Numbered("Value", index), PartValue::Value(value));
            }
            parts.omitted_count += map.len().saturating_sub(parts.limit);
        } else if let Some(set) = object.data::<Set>() {
            parts.add_numbered_parts("Value", set.len(), set.entries().map(|it| it.1));
        } else if let Some((target, handler)) =
            object.data::<Proxy>().and_then(|it| it.target_and_handler.get())
        {
            parts.add_internal_slot("[[Target]]", target);
            parts.add_internal_slot("[[Handler]]", handler);
        } else if let Some(timer) = (self.hooks.get_timer_info)(object) {
            parts.add_internal_slot("[[Callback]]", timer.callback);
            parts.add_list("Argument", &timer.arguments);
        }
    }

    pub(super) fn format_key(&self, key: Key) -> Rc<str> {
        match key.as_atom() {
            Some(name) if name.len() > MAX_KEY_LENGTH => {
                format!(
                    "'{}'... {} more characters",
                    name.units().slice(0..MAX_KEY_LENGTH),
                    name.len() - MAX_KEY_LENGTH
                )
            }
            _ if key.is_private() || key.as_index().is_some() => key.to_string(),
            _ => (self.hooks.format_key)(key),
        }
        .into()
    }

    pub(super) fn format_label(&self, label: Label) -> Rc<str> {
        match label {
            Label::Key(key) => self.format_key(key),
            Label::Getter(key) => format!("get {}", self.format_key(key)).into(),
            Label::Setter(key) => format!("set {}", self.format_key(key)).into(),
            Label::Fixed(name) => name.into(),
            Label::Numbered(name, index) => format!("[[{name} {index}]]").into(),
        }
    }
}

impl Label {
    pub fn key(self) -> Option<Key> {
        match self {
            Self::Key(key) | Self::Getter(key) | Self::Setter(key) => Some(key),
            Self::Fixed(_) | Self::Numbered(..) => None,
        }
    }
}
