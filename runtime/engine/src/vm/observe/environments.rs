//! Records environments. One is added when a probe first runs in it, and exited when a probe runs outside it.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use swc_atoms::Atom;
use unsugar_syntax::Source;
use unsugar_syntax::scope::BindingKind;

use super::parts::get_own_value;
use super::recording::{
    Declared, EnvKind, Environment, Event, GLOBAL_LEXICAL, GLOBAL_OBJECT, Id, Scope, TraceValue,
};
use super::{EVENT_BYTES, Observer, RecordedValue, Snapshot};
use crate::bytecode::CodeKind;
use crate::object::{Closure, Instance};
use crate::value::Value;
use crate::vm::{Env, Vm};

/// The slot of a named environment that stores a `with` object or the variables that `eval` added.
const OBJECT_SLOT: usize = 1;
/// The maximum number of global object properties scanned for new variables per refresh.
const MAX_SEARCHED_GLOBALS: usize = 1000;

pub struct EnvSnapshot {
    pub kind: EnvKind,
    pub parent: Option<Id>,
    /// The number of ancestor environments.
    depth: u32,
    /// The engine's environment, module record or global object.
    engine_value: Value,
    pub source: u32,
    pub scope: Option<Arc<Scope>>,
    /// One for each variable of `scope`.
    pub slots: Vec<RecordedValue>,
    /// Globals, a module's variables, and those that `eval` has declared.
    pub added: IndexMap<Atom, RecordedValue, FxBuildHasher>,
    pub object: Option<RecordedValue>,
    /// A function's `this` value, and a summary of it for use after it is collected.
    pub this: Option<(TraceValue, Rc<str>)>,
    pub has_exited: bool,
}

impl EnvSnapshot {
    fn new(kind: EnvKind, engine_value: Value, source: u32) -> Self {
        let (slots, added) = Default::default();
        Self {
            kind,
            parent: None,
            depth: 0,
            engine_value,
            source,
            scope: None,
            slots,
            added,
            object: None,
            this: None,
            has_exited: false,
        }
    }

    pub fn get_variables(&self) -> &[Declared] {
        self.scope.as_ref().map_or(&[], |it| &it.variables)
    }

    pub fn find_slot(&self, name: &Atom) -> Option<(usize, &RecordedValue)> {
        self.scope.as_ref()?.index_by_name.get(name).map(|&index| (index, &self.slots[index]))
    }

    pub fn declares(&self, name: &Atom) -> bool {
        self.find_slot(name).is_some()
    }

    pub fn is_var_scope(&self) -> bool {
        matches!(
            self.kind,
            EnvKind::GlobalObject | EnvKind::Function | EnvKind::Body | EnvKind::Module | EnvKind::Eval
        )
    }

    pub fn captures_nothing(&self) -> bool {
        self.object.is_none()
            && self.added.is_empty()
            && self.get_variables().iter().all(|it| it.users.is_none())
    }

    /// Returns all bindings, or after the environment has exited only the captured and dynamically added
    /// ones.
    pub fn get_live_bindings(&self) -> impl Iterator<Item = (&Atom, &RecordedValue)> {
        let declared = self
            .get_variables()
            .iter()
            .zip(&self.slots)
            .filter(|it| !self.has_exited || it.0.users.is_some());
        declared.map(|(variable, recorded)| (&variable.name, recorded)).chain(&self.added)
    }

    /// Returns the current value of `name` in the VM's environment, or `None` if there is no such binding.
    pub fn read_binding(&self, vm: &mut Vm, name: &Atom) -> Option<Value> {
        let env = self.engine_value.as_env();
        if let Some((index, _)) = self.find_slot(name) {
            return Some(env?.values()[usize::from(self.get_variables()[index].slot?)]);
        }
        let binding_object = match self.kind {
            EnvKind::GlobalObject => self.engine_value.as_object()?,
            EnvKind::Global => {
                let key = vm.key(&**name);
                return Some(vm.realm().lexicals.borrow().get(&key)?.value.get());
            }
            EnvKind::Module => {
                let key = vm.key(&**name);
                return Some(vm.get_module_binding(self.engine_value, key)?.cell.value.get());
            }
            _ if self.scope.as_ref()?.is_extensible => env?.values()[OBJECT_SLOT].as_object()?,
            _ => return None,
        };
        get_own_value(binding_object, vm.key(&**name))
    }
}

impl Observer {
    pub(super) fn as_env(&self, id: Id) -> Option<&EnvSnapshot> {
        if let Snapshot::Env(env) = &self.nodes[id as usize].snapshot { Some(env) } else { None }
    }

    pub(super) fn get_env(&self, id: Id) -> &EnvSnapshot {
        self.as_env(id).expect("a scope chain is alive while its context runs")
    }

    pub(super) fn get_env_mut(&mut self, id: Id) -> &mut EnvSnapshot {
        match &mut self.nodes[id as usize].snapshot {
            Snapshot::Env(env) => env,
            _ => unreachable!("a scope chain is alive while its context runs"),
        }
    }

    /// Returns `env` and its ancestors, innermost first.
    pub(super) fn get_scope_chain(&self, env: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(env), |&id| self.get_env(id).parent)
    }

    /// Returns the nearest environment in the scope chain of `env` that binds `name`. If `is_var`, only `var`
    /// scopes are searched.
    pub(super) fn find_declaring_env(&self, vm: &mut Vm, env: Id, name: &Atom, is_var: bool) -> Option<Id> {
        let mut declaring_envs =
            self.get_scope_chain(env).filter(|&id| !is_var || self.get_env(id).is_var_scope());
        declaring_envs.find(|&id| self.get_env(id).read_binding(vm, name).is_some())
    }

    pub(super) fn add_global_envs(&mut self, vm: &mut Vm) {
        let realm = vm.realm();
        self.builtins.global_slots = vm.make_dictionary(realm.global).fix_slot_indices();
        self.add_top_level_env(EnvSnapshot::new(EnvKind::GlobalObject, realm.global.into(), 0), None, "");
        self.add_top_level_env(EnvSnapshot::new(EnvKind::Global, realm.into(), 0), Some(GLOBAL_OBJECT), "");
    }

    pub(super) fn intern_module_env(&mut self, module: Value, source: &Arc<Source>) -> Id {
        self.ids.get(&module).copied().unwrap_or_else(|| {
            let snapshot = EnvSnapshot::new(EnvKind::Module, module, self.intern_source(source));
            self.add_top_level_env(snapshot, Some(GLOBAL_LEXICAL), source.name())
        })
    }

    /// Records a global or module environment, initially without bindings, and returns its id.
    fn add_top_level_env(&mut self, snapshot: EnvSnapshot, parent: Option<Id>, name: &str) -> Id {
        let (kind, id) = (snapshot.kind, self.add_env(snapshot, parent));
        let env = Environment {
            id,
            kind,
            name: name.into(),
            iteration: 0,
            parent,
            location: None,
            object: None,
            scope: None,
            values: Vec::new(),
        };
        self.record_event(Event::Env(Box::new(env)));
        id
    }

    fn add_env(&mut self, snapshot: EnvSnapshot, parent: Option<Id>) -> Id {
        let depth = parent.map_or(0, |it| self.get_env(it).depth + 1);
        self.add_node(
            snapshot.engine_value,
            Snapshot::Env(Box::new(EnvSnapshot { parent, depth, ..snapshot })),
        )
    }

    /// Returns the nearest environment in the scope chain of `closure` that has a node.
    pub(super) fn find_recorded_env(&self, closure: Instance<Closure>) -> Option<Id> {
        let chain = std::iter::successors(closure.env, |it| it.parent()).map(Value::from);
        chain.chain(closure.code.module.defined()).find_map(|it| self.ids.get(&it).copied())
    }

    pub(super) fn resolve_closure_env(&mut self, closure: Instance<Closure>) -> Id {
        self.find_recorded_env(closure).unwrap_or_else(|| self.get_top_level_env(closure))
    }

    /// Makes `env`, which `scope` describes, the running context's environment.
    pub(super) fn set_current_env(&mut self, vm: &mut Vm, env: Option<Env>, scope: Option<&Arc<Scope>>) {
        let (old, new) = (self.get_top_context().scope, self.resolve_env(vm, env, scope));
        if new == old {
            return;
        }
        let (mut common_ancestor, mut other) = (old, new);
        while common_ancestor != other {
            let deeper = if self.get_env(common_ancestor).depth >= self.get_env(other).depth {
                &mut common_ancestor
            } else {
                &mut other
            };
            *deeper = self.get_env(*deeper).parent.unwrap_or(GLOBAL_OBJECT);
        }
        self.exit_envs_until(vm, common_ancestor);
        let state = self.get_top_context();
        state.scope = new;
        let context = state.number;
        self.record_event(Event::Scope { context, env: new });
    }

    fn resolve_env(&mut self, vm: &mut Vm, env: Option<Env>, scope: Option<&Arc<Scope>>) -> Id {
        let Some((env, scope)) = env.zip(scope) else { return self.get_top_context().base };
        if let Some(&id) = self.ids.get(&env.into()) {
            return id;
        }
        let parent = self.resolve_env(vm, env.parent(), scope.parent.as_ref());
        if scope.is_shown { self.add_local_env(vm, env, scope, parent) } else { parent }
    }

    fn add_local_env(&mut self, vm: &mut Vm, env: Env, scope: &Arc<Scope>, mut parent: Id) -> Id {
        let (kind, state) = (scope.kind, self.get_top_context());
        let (name, location, this, arguments) =
            (state.name.clone(), state.locate_span(scope.span), state.this.clone(), state.arguments.clone());
        let previous_count = state
            .iteration_counts
            .iter()
            .position(|it| it.0 == scope.span.lo)
            .map(|it| state.iteration_counts.swap_remove(it).1);
        let iteration = if kind == EnvKind::Iteration { previous_count.unwrap_or(0) + 1 } else { 0 };
        state.iteration_counts.extend((iteration > 0).then_some((scope.span.lo, iteration)));
        // Lowering nests iteration environments inside the loop head's. Skip the head unless it is captured.
        let outer = self.get_env(parent);
        if iteration > 0 && outer.kind == EnvKind::Loop && outer.captures_nothing() {
            parent = outer.parent.unwrap_or(parent);
        }

        let has_this = kind == EnvKind::Function && vm.code().bytecode.kind != CodeKind::Arrow;
        let this = has_this.then(|| (this.clone(), self.summarize_value(&this)));
        let snapshot = EnvSnapshot { this, ..EnvSnapshot::new(kind, env.into(), location.source) };
        let id = self.add_env(snapshot, Some(parent));
        let record_variable = |variable: &Declared| match variable.slot {
            Some(slot) => self.record_value(vm, env.values()[usize::from(slot)]),
            None => RecordedValue {
                value: RecordedValue::INVALID,
                trace_value: TraceValue::Text(arguments.clone()),
            },
        };
        let slots: Vec<_> = scope.variables.iter().map(record_variable).collect();
        let object = (kind == EnvKind::With).then(|| self.record_value(vm, env.values()[OBJECT_SLOT]));
        self.estimated_bytes += slots.len() * EVENT_BYTES;
        self.record_event(Event::Env(Box::new(Environment {
            id,
            kind,
            name,
            iteration,
            parent: Some(parent),
            location: Some(location),
            object: object.as_ref().map(|it| it.trace_value.clone()),
            scope: Some(scope.clone()),
            values: slots.iter().map(|it| it.trace_value.clone()).collect(),
        })));
        let snapshot = self.get_env_mut(id);
        (snapshot.scope, snapshot.slots, snapshot.object) = (Some(scope.clone()), slots, object);
        id
    }

    /// Exits the running context's environments up to but excluding `outer`, and clears their uncaptured
    /// variables, which `run` would have kept in registers.
    pub(super) fn exit_envs_until(&mut self, vm: &mut Vm, outer: Id) {
        while self.get_top_context().scope != outer {
            let id = self.get_top_context().scope;
            self.refresh_env(vm, id);
            self.record_event(Event::Exit(id));
            self.update_timestamp(id);
            self.get_env_mut(id).has_exited = true;
            for index in 0..self.get_env(id).slots.len() {
                let env = self.get_env(id);
                let (Declared { slot: Some(slot), users: None, .. }, Some(engine_value)) =
                    (&env.get_variables()[index], env.engine_value.as_env())
                else {
                    continue;
                };
                engine_value.set_slot(usize::from(*slot), Value::UNDEFINED);
                let trace_value = env.slots[index].trace_value.clone();
                trace_value.id().into_iter().for_each(|referenced_id| self.update_timestamp(referenced_id));
                self.get_env_mut(id).slots[index] = RecordedValue {
                    value: Value::UNDEFINED,
                    trace_value: TraceValue::Text(self.summarize_value(&trace_value)),
                };
            }
            self.get_top_context().scope = self.get_env(id).parent.unwrap_or(outer);
        }
    }

    pub(super) fn refresh_env(&mut self, vm: &mut Vm, id: Id) {
        let env = self.get_env(id);
        let is_stale = |(name, recorded): &(&Atom, &RecordedValue)| {
            env.read_binding(vm, name).unwrap_or(RecordedValue::INVALID) != recorded.value
        };
        let mut stale_names: Vec<_> =
            env.get_live_bindings().filter(is_stale).map(|it| it.0.clone()).collect();
        if let Some(global) = env.engine_value.as_object() {
            let keys = global.shape().get_entry_range(self.builtins.global_slots, MAX_SEARCHED_GLOBALS);
            let names = keys.into_iter().filter_map(|it| Some(Atom::from(it.0.as_atom()?.to_string())));
            stale_names.extend(names.filter(|it| !env.added.contains_key(it)));
        }
        for name in stale_names {
            self.refresh_binding(vm, id, &name, Some(BindingKind::Var), false);
        }
    }

    /// Returns the value of `name` in environment `id`, recording a write if it changed or `force_record` is
    /// set. `kind` applies if the binding is new.
    pub(super) fn refresh_binding(
        &mut self,
        vm: &mut Vm,
        id: Id,
        name: &Atom,
        kind: Option<BindingKind>,
        force_record: bool,
    ) -> Option<Value> {
        let Some(value) = self.get_env(id).read_binding(vm, name) else {
            if let Some(old) = self.get_env_mut(id).added.shift_remove(name) {
                self.update_value_timestamp(&old.trace_value);
                self.record_event(Event::Unbind { env: id, name: name.clone() });
            }
            return None;
        };
        let new = self.record_value(vm, value);
        let (trace_value, env) = (new.trace_value.clone(), self.get_env_mut(id));
        let old = match env.find_slot(name) {
            Some((index, _)) => Some(std::mem::replace(&mut env.slots[index], new)),
            None => env.added.insert(name.clone(), new),
        };
        if force_record || old.as_ref().is_none_or(|it| it.trace_value != trace_value) {
            old.iter().for_each(|it| self.update_value_timestamp(&it.trace_value));
            self.update_timestamp(id);
            let kind = old.is_none().then(|| kind.unwrap_or(BindingKind::Import));
            self.record_event(Event::Write { env: id, name: name.clone(), value: trace_value, kind });
        }
        Some(value)
    }

    /// Returns the names declared in environment `id` with their formatted values, excluding implicit
    /// bindings.
    pub(super) fn describe_bindings(&mut self, vm: &mut Vm, id: Id) -> Vec<(Atom, String)> {
        self.refresh_env(vm, id);
        let Some(scope) = self.get_env(id).scope.clone() else { return Vec::new() };
        let explicit_variables =
            scope.variables.iter().enumerate().filter(|it| it.1.kind != BindingKind::Implicit);
        let describe_variable = |(index, variable): (usize, &Declared)| {
            let trace_value = self.get_env(id).slots[index].trace_value.clone();
            (variable.name.clone(), self.describe_trace_value(vm, &trace_value))
        };
        explicit_variables.map(describe_variable).collect()
    }
}
