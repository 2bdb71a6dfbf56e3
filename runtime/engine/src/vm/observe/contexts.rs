//! Records the lifecycle of execution contexts: push, creation stage, suspension, resumption and pop.

use std::rc::Rc;

use swc_atoms::Atom;
use swc_common::{BytePos, Span};
use unsugar_syntax::scope::BindingKind;

use super::Observer;
use super::recording::{
    ContextKind, EnvKind, Event, ExecutionContext, GLOBAL_LEXICAL, GLOBAL_OBJECT, Id, SourceLocation,
    StepKind, Suspension, TraceValue,
};
use crate::bytecode::{CodeKind, Reg};
use crate::object::{Closure, Instance};
use crate::value::Value;
use crate::vm::Vm;
use crate::vm::coroutine::Coroutine;
use crate::vm::promise::Promise;

/// A call's arguments are listed up to this number.
const MAX_ARGUMENTS: usize = 10;

/// The observer's state for one execution context.
pub struct ContextState {
    pub number: u32,
    /// The number of VM call frames while this context is running.
    pub depth: usize,
    pub name: Rc<str>,
    pub function: Option<Id>,
    pub this: TraceValue,
    /// The outer environment in which the context started. The context did not create it.
    pub base: Id,
    pub scope: Id,
    /// The source range of the context's function, script or module.
    pub code: SourceLocation,
    /// The span of the current statement, and the step count at its start.
    pub statement: Option<(Span, u32)>,
    /// The call that the context is currently making.
    pub call: Option<PendingCall>,
    /// The display text of the `arguments` object, used if the function never references it.
    pub arguments: Rc<str>,
    /// The iteration count of each loop, keyed by the loop's start position.
    pub iteration_counts: Vec<(BytePos, u32)>,
}

pub struct PendingCall {
    pub span: Span,
    /// The step count at the start of the call.
    pub start_step_count: u32,
    pub is_eval: bool,
    /// If the callee is a built-in: the nodes of its receiver, itself and its arguments, which it may mutate.
    pub operand_ids: Vec<Id>,
}

impl ContextState {
    pub fn get_location(&self) -> SourceLocation {
        let span = self.call.as_ref().map(|it| it.span).or(self.statement.map(|it| it.0));
        // Between statements, use the last character of the context's code.
        let end =
            self.code.span.with_lo(self.code.span.lo.max(BytePos(self.code.span.hi.0.saturating_sub(1))));
        self.locate_span(span.unwrap_or(end))
    }

    pub fn locate_span(&self, span: Span) -> SourceLocation {
        SourceLocation { span, ..self.code }
    }

    pub fn get_root_ids(&self) -> impl Iterator<Item = Id> + use<> {
        [Some(self.scope), self.function, self.this.id()].into_iter().flatten()
    }
}

impl TraceValue {
    pub fn id(&self) -> Option<Id> {
        if let Self::Id(id) = self { Some(*id) } else { None }
    }
}

pub fn read_register(vm: &Vm, register: Reg) -> Value {
    vm.stack.frame().get_live_registers(u16::MAX)[usize::from(register.0)]
}

impl Observer {
    pub(super) fn get_top_context(&mut self) -> &mut ContextState {
        self.context_stack.last_mut().expect("probes run in a context")
    }

    pub(super) fn is_tracking_top_frame(&self, vm: &Vm) -> bool {
        self.context_stack.last().is_some_and(|it| it.depth == vm.stack.frames().len())
    }

    /// Records a `Calling` step for the running context before another is pushed, unless its current call or
    /// statement has already recorded a step.
    fn record_caller_location(&mut self, vm: &mut Vm) {
        let Some(state) = self.context_stack.last() else { return };
        let (start_step_count, operand_ids) = match &state.call {
            Some(call) => (Some(call.start_step_count), &call.operand_ids[..]),
            None => (state.statement.map(|it| it.1), &[][..]),
        };
        self.dirty_ids.extend(operand_ids);
        if start_step_count == Some(self.recording.steps) {
            self.record_step(vm, StepKind::Calling);
        }
    }

    pub(super) fn push_context(&mut self, vm: &mut Vm) {
        self.record_caller_location(vm);
        let callee: Instance<Closure> =
            read_register(vm, Reg::CALLEE).data().expect("the callee of a bytecode frame is a closure");
        let bytecode = &callee.code.bytecode;
        let caller = self.context_stack.last();
        let is_direct = caller.is_some_and(|it| it.call.as_ref().is_some_and(|call| call.is_eval));
        let (calling, caller_this) = (caller.map(|it| it.number), caller.map(|it| it.this.clone()));
        let code = SourceLocation { source: self.intern_source(&bytecode.source), span: bytecode.span };
        let base = self.resolve_closure_env(callee);
        let (kind, name) = match bytecode.kind {
            CodeKind::Script => (ContextKind::Global, "global".into()),
            CodeKind::Module => (ContextKind::Module, bytecode.source.name().into()),
            CodeKind::Eval => (ContextKind::Eval { is_direct }, "eval".into()),
            _ => (ContextKind::Function, self.get_function_name(vm, callee)),
        };
        let this = match bytecode.kind {
            CodeKind::Eval if is_direct && let Some(this) = caller_this => this,
            CodeKind::Script | CodeKind::Module | CodeKind::Eval | CodeKind::Arrow => {
                self.resolve_lexical_this(vm, base)
            }
            _ => self.build_trace_value(vm, read_register(vm, Reg::THIS)),
        };
        let function = (kind == ContextKind::Function).then(|| self.intern_object(callee.object()));
        let arguments = self.describe_arguments(vm, bytecode.arguments.or(bytecode.rest));
        self.context_count += 1;
        let context = self.context_count;
        let calling = calling.filter(|_| bytecode.kind == CodeKind::Eval);
        self.record_event(Event::Push(Box::new(ExecutionContext {
            number: context,
            kind,
            name: name.clone(),
            source: code.source,
            this: this.clone(),
            function,
            calling,
        })));
        if kind != ContextKind::Function || bytecode.arguments.is_none() {
            self.record_event(Event::Scope { context, env: base });
        }
        let this_text = self.describe_trace_value(vm, &this);
        self.context_stack.push(ContextState {
            number: context,
            depth: vm.stack.frames().len(),
            name,
            function,
            this,
            base,
            scope: base,
            code,
            statement: None,
            call: None,
            arguments: format_arguments_object(&arguments).into(),
            iteration_counts: Vec::new(),
        });
        let is_construct = vm.stack.frame().new_target().is_some();
        self.record_step_at(
            vm,
            StepKind::Pushed { context, arguments, this: this_text, is_construct },
            Some(code),
        );
    }

    fn describe_arguments(&mut self, vm: &mut Vm, arguments_register: Option<Reg>) -> Vec<String> {
        let Some(object) = arguments_register.and_then(|it| read_register(vm, it).as_object()) else {
            return Vec::new();
        };
        let count = object.element_values().len();
        let descriptions = (0..count.min(MAX_ARGUMENTS))
            .map(|index| self.describe_value(vm, object.element_values()[index]));
        descriptions
            .chain((count > MAX_ARGUMENTS).then(|| format!("... {} more", count - MAX_ARGUMENTS)))
            .collect()
    }

    /// Returns the `this` value that an arrow function, `eval` or top-level code inherits from the scope
    /// chain of `env`.
    fn resolve_lexical_this(&mut self, vm: &mut Vm, env: Id) -> TraceValue {
        let owner = self
            .get_scope_chain(env)
            .find(|&id| self.get_env(id).this.is_some() || self.get_env(id).kind == EnvKind::Module);
        let Some(owner) = owner else { return TraceValue::Id(GLOBAL_OBJECT) };
        let owner = self.get_env(owner);
        match (owner.read_binding(vm, &"this".into()), &owner.this) {
            (Some(captured), _) => self.build_trace_value(vm, captured),
            // No closure captured `this`, so the object may already have been collected.
            (None, Some((TraceValue::Id(id), label))) if owner.has_exited && *id != GLOBAL_OBJECT => {
                TraceValue::Text(label.clone())
            }
            (None, Some((this, _))) => this.clone(),
            (None, None) => self.build_trace_value(vm, Value::UNDEFINED),
        }
    }

    pub(super) fn bind_this(&mut self, vm: &mut Vm, this: Value) {
        let (value, text) = (self.build_trace_value(vm, this), self.describe_value(vm, this));
        let is_unbound = |state: &&mut ContextState| matches!(&state.this, TraceValue::Text(it) if &**it == super::recording::UNINITIALIZED);
        let mut bound_contexts = Vec::new();
        // An arrow function or an `eval` binds the `this` of the constructor around it too.
        for state in self.context_stack.iter_mut().rev().take_while(is_unbound) {
            state.this = value.clone();
            bound_contexts.push((state.number, state.scope));
            if state.function.is_some_and(|id| {
                self.nodes[id as usize].value.as_object().is_some_and(|it| it.is_constructor())
            }) {
                break;
            }
        }
        for (context, scope) in bound_contexts {
            self.record_event(Event::This { context, value: value.clone() });
            let owner = self.get_scope_chain(scope).find(|&id| self.get_env(id).this.is_some());
            if let Some(env) = owner {
                self.get_env_mut(env).this = Some((value.clone(), self.summarize_value(&value)));
                self.dirty_ids.push(env);
            }
        }
        self.record_step(vm, StepKind::BoundThis(text));
        self.get_top_context().call = None;
    }

    /// Records the end of the creation stage. `outer_declarations` are the names that it declared outside the
    /// context's own environments.
    pub(super) fn record_creation_stage(&mut self, vm: &mut Vm, outer_declarations: &[(Atom, BindingKind)]) {
        let &mut ContextState { number: context, base, scope, code, .. } = self.get_top_context();
        let mut bindings = Vec::new();
        for (name, kind) in outer_declarations {
            let declaring_env = self.find_declaring_env(vm, base, name, kind.is_var());
            if let Some(value) = declaring_env
                .and_then(|declaring_env| self.refresh_binding(vm, declaring_env, name, Some(*kind), false))
            {
                bindings.push((name.clone(), self.describe_value(vm, value)));
            }
        }
        let own_envs: Vec<_> = self.get_scope_chain(scope).take_while(|&id| id != base).collect();
        for &env in own_envs.iter().rev() {
            let env_bindings = self.describe_bindings(vm, env);
            bindings.retain(|old| own_envs.len() == 1 || !self.get_env(env).declares(&old.0));
            bindings.extend(env_bindings);
        }
        self.record_step_at(vm, StepKind::Created { context, bindings }, Some(code));
    }

    pub(super) fn record_return(&mut self, vm: &mut Vm, mut value: Value) {
        let is_construct = vm.stack.frame().new_target().is_some();
        if let Some(this) = self.get_top_context().this.id().filter(|_| is_construct && !value.is_object()) {
            value = self.nodes[this as usize].value;
        }
        let &mut ContextState { number: context, base, scope, .. } = self.get_top_context();
        let env = self.get_scope_chain(scope).take_while(|&id| id != base).last();
        let (location, trace_value, value) = (
            self.get_top_context().get_location(),
            self.build_trace_value(vm, value),
            self.describe_value(vm, value),
        );
        self.pop_context(vm, Ok(trace_value));
        self.record_step_at(vm, StepKind::Returned { context, env, value }, Some(location));
    }

    fn pop_context(&mut self, vm: &mut Vm, outcome: Result<TraceValue, TraceValue>) {
        let base = self.get_top_context().base;
        self.exit_envs_until(vm, base);
        let state = self.remove_running_context();
        self.record_event(Event::Pop { context: state.number, outcome });
    }

    fn remove_running_context(&mut self) -> ContextState {
        let state = self.context_stack.pop().expect("a context is running");
        state.get_root_ids().for_each(|id| self.update_timestamp(id));
        state
    }

    /// Records the throw of `vm.exception`, unless it is already propagating. Called before the running frame
    /// is searched for a handler.
    pub fn record_throw(&mut self, vm: &mut Vm) {
        let Some(exception) = vm.get_catchable_exception() else { return };
        if self.thrown.as_ref().is_some_and(|it| it.1) {
            return;
        }
        let (trace_value, value) =
            (self.build_trace_value(vm, exception), self.describe_value(vm, exception));
        let is_between_statements =
            self.context_stack.last().is_some_and(|it| it.statement.is_none() && it.call.is_none());
        let is_rethrow = is_between_statements && self.thrown.as_ref().is_some_and(|it| it.0 == trace_value);
        self.record_event(Event::Throw(trace_value.clone()));
        self.thrown = Some((trace_value, true));
        self.dirty_ids.extend(
            self.context_stack
                .last()
                .and_then(|it| it.call.as_ref())
                .into_iter()
                .flat_map(|it| &it.operand_ids),
        );
        self.record_step(vm, StepKind::Threw { value, is_rethrow });
    }

    /// Records that the VM popped a call frame that had no handler for `vm.exception`.
    pub fn record_unwind(&mut self, vm: &mut Vm) {
        if vm.get_catchable_exception().is_some()
            && self.context_stack.last().is_some_and(|it| it.depth > vm.stack.frames().len())
        {
            self.pop_for_exception(vm, vm.exception, false);
        }
    }

    pub(super) fn pop_for_exception(&mut self, vm: &mut Vm, exception: Value, rejects_promise: bool) {
        let (context, location, trace_value) = (
            self.get_top_context().number,
            self.get_top_context().get_location(),
            self.build_trace_value(vm, exception),
        );
        self.pop_context(vm, Err(trace_value));
        self.record_step_at(vm, StepKind::Unwound { context, rejects_promise }, Some(location));
    }

    pub fn record_generator_start(&mut self, vm: &mut Vm, generator: Instance<Coroutine>) {
        if self.is_tracking_top_frame(vm) {
            let state = self.get_top_context();
            state.statement = Some((state.code.span, 0));
            self.suspend_context(vm, generator.into(), Suspension::Start, Value::UNDEFINED);
        }
    }

    /// Records that the running context is suspended in `coroutine` until `value` settles.
    pub fn record_await(&mut self, vm: &mut Vm, coroutine: Instance<Coroutine>, value: Value) {
        if self.is_tracking_top_frame(vm) {
            if let Some(promise) = value.data::<Promise>() {
                let promise_id = self.intern_object(promise.object());
                self.dirty_ids.push(promise_id);
            }
            self.suspend_context(vm, coroutine.into(), Suspension::Await, value);
        }
    }

    pub(super) fn suspend_context(
        &mut self,
        vm: &mut Vm,
        coroutine: Value,
        reason: Suspension,
        value: Value,
    ) {
        let (location, text) = (self.get_top_context().get_location(), self.describe_value(vm, value));
        let state = self.remove_running_context();
        let (context, id) = (state.number, self.intern_object(coroutine.as_object().expect("a coroutine")));
        self.suspended.insert(id, state);
        self.dirty_ids.push(id);
        self.record_event(Event::Suspend { context, reason });
        self.record_step_at(vm, StepKind::Suspended { context, reason, value: text }, Some(location));
    }

    pub(super) fn resume_context(&mut self, vm: &mut Vm, coroutine: Value, resume_value: Option<Value>) {
        let Some(&id) = self.ids.get(&coroutine).filter(|id| self.suspended.contains_key(id)) else { return };
        self.record_caller_location(vm);
        let Some(mut state) = self.suspended.remove(&id) else { return };
        let context = state.number;
        state.depth = vm.stack.frames().len();
        self.context_stack.push(state);
        self.dirty_ids.push(id);
        self.record_event(Event::Resume { context });
        let value = resume_value.map(|it| self.describe_value(vm, it));
        self.record_step(vm, StepKind::Resumed { context, value });
        if resume_value.is_none() {
            self.get_top_context().statement = None;
        }
    }

    /// Returns the context suspended in `coroutine`. A generator that is closed before it starts has none,
    /// although it was never resumed.
    pub(super) fn get_suspended_context(&self, coroutine: Value) -> Option<&ContextState> {
        coroutine.data::<Coroutine>().filter(|it| it.has_saved_frame())?;
        self.suspended.get(self.ids.get(&coroutine)?)
    }

    /// Returns the environment of the module that contains `closure`, or the global lexical environment for a
    /// script.
    pub(super) fn get_top_level_env(&mut self, closure: Instance<Closure>) -> Id {
        match closure.code.module.defined() {
            Some(module) => self.intern_module_env(module, &closure.code.bytecode.source),
            None => GLOBAL_LEXICAL,
        }
    }
}

/// Formats `arguments` as the console prints an `arguments` object.
fn format_arguments_object(arguments: &[String]) -> String {
    let entry = |(index, text): (usize, &String)| {
        if index < MAX_ARGUMENTS { format!("'{index}': {text}") } else { text.clone() }
    };
    match arguments.iter().enumerate().map(entry).collect::<Vec<_>>().join(", ") {
        entries if entries.is_empty() => "[Arguments] {}".into(),
        entries => format!("[Arguments] {{ {entries} }}"),
    }
}
