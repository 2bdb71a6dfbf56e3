//! Translates each probe into events and steps.

use swc_atoms::Atom;
use swc_common::Span;
use unsugar_syntax::scope::BindingKind;

use super::Observer;
use super::contexts::{PendingCall, read_register};
use super::parts::{MAX_PARTS, get_own_value};
use super::recording::{EnvKind, Event, GLOBAL_OBJECT, Id, StepKind, Suspension, VariableWrite};
use crate::builtins::weak::collections::WeakMap;
use crate::bytecode::probe::{Probe, ProbeKind};
use crate::bytecode::{FunctionKind, Reg};
use crate::heap::Kind;
use crate::object::{Bound, BuiltinId, Closure};
use crate::value::{Key, Name, Value};
use crate::vm::promise::Promise;
use crate::vm::{Env, Vm};

impl Observer {
    pub(super) fn handle_probe(&mut self, vm: &mut Vm, probe: &Probe, env: Option<Env>, src: Reg) {
        let (value, span) = (read_register(vm, src), probe.span);
        let coroutine = probe.coroutine.map(|it| read_register(vm, it)).unwrap_or_default();
        if !matches!(probe.kind, ProbeKind::Return { threw: true }) {
            self.end_exception_propagation();
        }
        match probe.kind {
            ProbeKind::Enter => return self.push_context(vm),
            ProbeKind::Resume => {
                return self.resume_context(vm, coroutine, (src != Reg::CALLEE).then_some(value));
            }
            _ if !self.is_tracking_top_frame(vm) => return,
            // In a lowered loop this runs between iterations, outside any source-level environment.
            ProbeKind::NextIteration => return self.record_empty_iteration(vm, span),
            _ => self.set_current_env(vm, env, probe.scope.as_ref()),
        }
        let (step_count, scope) = (self.recording.steps, self.get_top_context().scope);
        let is_own_scope = probe.scope.as_ref().is_some_and(|it| it.is_shown && it.span == span);
        match &probe.kind {
            ProbeKind::Enter | ProbeKind::Resume | ProbeKind::NextIteration => {}
            ProbeKind::Created(outer_declarations) => self.record_creation_stage(vm, outer_declarations),
            ProbeKind::Return { threw: false } => self.record_return(vm, value),
            ProbeKind::Return { threw: true } => {
                let rejects_promise = vm.code().bytecode.function_kind != FunctionKind::Generator;
                self.pop_for_exception(vm, value, rejects_promise);
                if rejects_promise {
                    self.end_exception_propagation();
                }
            }
            ProbeKind::Yield => self.suspend_context(vm, coroutine, Suspension::Yield, value),
            ProbeKind::BoundThis => self.bind_this(vm, value),

            ProbeKind::Begin => self.get_top_context().statement = Some((span, step_count)),
            ProbeKind::End => {
                if self.get_top_context().statement == Some((span, step_count)) {
                    self.record_step(vm, StepKind::Ran);
                }
                self.get_top_context().statement = None;
            }
            ProbeKind::Tested | ProbeKind::Switched => {
                let (text, is_truthy) = (self.describe_value(vm, value), value.to_boolean());
                let is_test = matches!(probe.kind, ProbeKind::Tested);
                self.record_step(
                    vm,
                    if is_test {
                        StepKind::Tested { value: text, is_truthy }
                    } else {
                        StepKind::Switched(text)
                    },
                );
                self.get_top_context().statement = None;
            }
            ProbeKind::Loop => self.get_top_context().iteration_counts.retain(|it| it.0 != span.lo),
            ProbeKind::Temporary => {
                self.ids.get(&value).copied().into_iter().for_each(|id| self.update_timestamp(id));
                self.get_top_context().statement = None;
            }

            ProbeKind::Entered => {
                let (bindings, location) =
                    (self.describe_bindings(vm, scope), self.get_top_context().locate_span(span));
                self.record_step_at(vm, StepKind::Entered { env: scope, bindings }, Some(location));
            }
            ProbeKind::Caught => {
                let env = is_own_scope.then_some(scope);
                self.dirty_ids.extend(env);
                self.refresh_existing_timestamp(value);
                let (value, location) =
                    (self.describe_value(vm, value), self.get_top_context().locate_span(span));
                self.record_step_at(vm, StepKind::Caught { env, value }, Some(location));
            }
            ProbeKind::Defined => {
                self.dirty_ids.extend(is_own_scope.then_some(scope));
                self.mark_dirty(value);
            }

            ProbeKind::Lookup { name, is_dynamic } => {
                self.record_lookup(vm, name, is_dynamic.then_some(value))
            }
            ProbeKind::Wrote { is_dynamic: true, names } if value.is_object() => {
                let key = vm.key(&*names[0]);
                let stored = value.as_object().and_then(|it| get_own_value(it, key));
                self.record_property_store(vm, value, Some(key), stored.unwrap_or_default(), None);
            }
            ProbeKind::Wrote { names, .. } => {
                let declaring_envs = names
                    .iter()
                    .filter_map(|name| Some((self.find_declaring_env(vm, scope, name, false)?, name)));
                let declaring_envs = declaring_envs.collect();
                self.record_variable_writes(vm, declaring_envs, span);
            }
            ProbeKind::Hoisted(name) => {
                let declaring_envs = Vec::from_iter(
                    self.find_declaring_env(vm, scope, name, true).map(|declaring_env| (declaring_env, name)),
                );
                self.record_variable_writes(vm, declaring_envs, span);
            }
            ProbeKind::Unbound(name) => {
                for env in self.get_scope_chain(scope).collect::<Vec<_>>() {
                    self.dirty_ids
                        .extend(self.get_env(env).object.as_ref().and_then(|it| it.trace_value.id()));
                    if self.get_env(env).added.contains_key(name) {
                        self.refresh_binding(vm, env, name, None, false);
                    }
                }
            }
            ProbeKind::Stored { key, value: stored } => {
                let key = read_register(vm, *key);
                let key = Key::try_from_value(key)
                    .or_else(|| vm.to_property_key(Some(key).filter(|it| !it.is_object())?).ok());
                self.record_property_store(vm, value, key, read_register(vm, *stored), Some(span));
            }
            ProbeKind::MaybeModified => {
                let object = self.ids.get(&value).copied();
                self.record_object_changes(vm, object.as_slice());
            }
            ProbeKind::Call { has_this, count } => self.record_call_start(vm, span, src, *has_this, *count),
            ProbeKind::Called => {
                let operand_ids =
                    self.get_top_context().call.as_mut().map(|it| std::mem::take(&mut it.operand_ids));
                self.record_object_changes(vm, &operand_ids.unwrap_or_default());
                self.get_top_context().call = None;
            }
        }
    }

    /// Records a step if the iteration of `body` recorded none, so that every infinite loop reaches the step
    /// limit.
    fn record_empty_iteration(&mut self, vm: &mut Vm, body: Span) {
        if self.step_count_at_last_iteration == self.recording.steps {
            let location = (!body.is_dummy()).then(|| self.get_top_context().locate_span(body));
            self.record_step_at(vm, StepKind::Repeated, location);
        }
        self.step_count_at_last_iteration = self.recording.steps;
    }

    fn end_exception_propagation(&mut self) {
        if let Some((_, is_propagating @ true)) = &mut self.thrown {
            *is_propagating = false;
            if let Some(state) = self.context_stack.last_mut() {
                (state.call, state.statement) = (None, None);
            }
        }
    }

    /// Records the environments searched to resolve `name`. For a dynamic lookup, `base` is the object in
    /// which the VM found it.
    fn record_lookup(&mut self, vm: &mut Vm, name: &Atom, base: Option<Value>) {
        let (mut path, mut found) = (Vec::new(), false);
        for id in self.get_scope_chain(self.context_stack[self.context_stack.len() - 1].scope) {
            path.push(id);
            found = match &self.get_env(id).object {
                Some(object) => base == Some(object.value),
                None => self.get_env(id).declares(name) || self.get_env(id).read_binding(vm, name).is_some(),
            };
            if found {
                break;
            }
        }
        if !found {
            let (global, key) = (vm.realm().global, vm.key(&**name));
            found = std::iter::successors(Some(global), |it| it.prototype())
                .any(|it| it.shape().find_slot(key).is_some());
        } else if let Some(&module) = path.last().filter(|&&id| self.get_env(id).kind == EnvKind::Module) {
            // Another module may have written to it.
            self.refresh_binding(vm, module, name, None, false);
        }
        let recent_events =
            self.recording.events.iter().rev().take(8).take_while(|it| !matches!(it, Event::Step(_)));
        let mut recent_lookups = recent_events.filter_map(|it| {
            if let Event::Lookup { name, path, .. } = it { Some((name, path)) } else { None }
        });
        if !recent_lookups.any(|it| it.0 == name && **it.1 == path) {
            self.estimated_bytes += path.len() * size_of::<Id>();
            self.record_event(Event::Lookup { name: name.clone(), path: path.into(), found });
        }
    }

    /// Records a write to each variable in `declaring_envs`. The step is located at the current statement, or
    /// at `span` if there is none.
    fn record_variable_writes(&mut self, vm: &mut Vm, declaring_envs: Vec<(Id, &Atom)>, span: Span) {
        let mut writes = Vec::new();
        for (env, name) in declaring_envs {
            let is_new = !self.get_env(env).declares(name) && !self.get_env(env).added.contains_key(name);
            let Some(value) = self.refresh_binding(vm, env, name, Some(BindingKind::Var), true) else {
                continue;
            };
            writes.push(VariableWrite {
                env,
                name: name.clone(),
                value: self.describe_value(vm, value),
                is_new,
            });
            // A parameter may alias an element of `arguments`.
            let arguments =
                self.get_env(env).find_slot(&"arguments".into()).and_then(|it| it.1.trace_value.id());
            self.dirty_ids.extend(arguments);
        }
        let state = self.get_top_context();
        let location = if state.statement.is_some() || span.is_dummy() {
            state.get_location()
        } else {
            state.locate_span(span)
        };
        if !writes.is_empty() {
            self.record_step_at(vm, StepKind::Wrote(writes), Some(location));
        }
    }

    /// Records the assignment of `value` to `target[key]`. `object_span` is the span of the object
    /// expression.
    fn record_property_store(
        &mut self,
        vm: &mut Vm,
        target: Value,
        key: Option<Key>,
        value: Value,
        object_span: Option<Span>,
    ) {
        let Some(object) = target.as_object() else { return };
        let id = self.ids.get(&target).copied().unwrap_or_else(|| self.intern_object(object));
        self.update_timestamp(id);
        let name = key.and_then(Key::as_atom).map(|it| Atom::from(it.to_string()));
        let changed = match name.filter(|_| id == GLOBAL_OBJECT) {
            Some(name) => self.refresh_binding(vm, id, &name, Some(BindingKind::Var), true).is_some(),
            None => self.refresh_node(vm, id),
        };
        if object.kind() == Kind::MappedArguments {
            self.dirty_ids.extend(
                self.get_scope_chain(self.context_stack[self.context_stack.len() - 1].scope)
                    .collect::<Vec<_>>(),
            );
        }
        self.record_hidden_references(id, &[value]);
        let is_own = match key {
            _ if matches!(object.kind(), Kind::TypedArray | Kind::MappedArguments) => true,
            Some(key) if object.kind() == Kind::Array && key == vm.name(Name::Length) => true,
            Some(key) => get_own_value(object, key) == Some(value),
            None => changed,
        };
        let (key, value) =
            (key.map_or("?".into(), |it| self.format_key(it).to_string()), self.describe_value(vm, value));
        let object_location = object_span.map(|it| self.get_top_context().locate_span(it));
        self.record_step(vm, StepKind::Stored { object: id, object_location, key, value, is_own });
    }

    /// Refreshes `objects`, and records a step for the first changed one that is neither a promise nor a
    /// function.
    fn record_object_changes(&mut self, vm: &mut Vm, objects: &[Id]) {
        let changed: Vec<_> = objects.iter().copied().filter(|&id| self.refresh_node(vm, id)).collect();
        let is_data = |value: Value| value.data::<Promise>().is_none() && value.as_callable().is_none();
        if let Some(&object) = changed.iter().find(|&&id| is_data(self.nodes[id as usize].value)) {
            let value = self.describe_value(vm, self.nodes[object as usize].value);
            self.record_step(vm, StepKind::Changed { object, value });
        }
    }

    fn record_call_start(
        &mut self,
        vm: &mut Vm,
        span: Span,
        call_window: Reg,
        has_this: bool,
        count: Option<u16>,
    ) {
        let (callee, mut operand_ids) = (read_register(vm, call_window), Vec::new());
        if callee.data::<Closure>().is_none() {
            let this = match callee.data::<Bound>() {
                Some(bound) => bound.this,
                None if has_this => read_register(vm, call_window.plus(1)),
                None => Value::UNDEFINED,
            };
            let mut values = vec![this, callee];
            match (count, count.is_none().then(|| read_register(vm, call_window.plus(2)).as_object())) {
                (Some(count), _) => values
                    .extend((0..count.into()).map(|index| read_register(vm, call_window.plus(2 + index)))),
                (_, list) => {
                    values.extend(list.flatten().iter().flat_map(|it| it.element_values()).take(MAX_PARTS))
                }
            }
            operand_ids = values.iter().filter_map(|it| self.ids.get(it).copied()).collect();
            operand_ids.iter().for_each(|&id| self.update_timestamp(id));
            match (self.ids.get(&this), values.get(2).and_then(|key| self.ids.get(key)), values.get(3)) {
                // A WeakMap's value lives as long as its key.
                (_, Some(&key), Some(value)) if this.data::<WeakMap>().is_some() => {
                    self.set_hidden_referrer(key, *value)
                }
                (Some(&receiver), ..) => self.record_hidden_references(receiver, &values[2..]),
                _ => {}
            }
        }
        let start_step_count = self.recording.steps;
        self.get_top_context().call = Some(PendingCall {
            span,
            start_step_count,
            is_eval: callee.builtin_id() == BuiltinId::Eval && count.is_none(),
            operand_ids,
        });
    }
}
