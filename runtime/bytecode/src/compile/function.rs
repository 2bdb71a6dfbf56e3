//! Functions: their creation stage, their parameters and their body. #sec-functiondeclarationinstantiation

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as ast, ArrowExpr, ArrowFunctionBody, Expr, Pat, Stmt};
use unsugar_syntax::SyntaxError;
use unsugar_syntax::scope::{BindingId, BindingKind, ScopeId, ScopeKind, implicit};

use super::Compiler;
use super::control::Control;
use super::emitter::Emitter;
use super::pattern::BindingMode;
use super::probes::ProbeState;
use super::scope::Storage;
use crate::{
    Bytecode, BytecodeData, CacheId, CodeKind, Constant, FunctionKind, MethodRole, Op, Reg, ScopeRole, Text,
};

/// The state of one function's compilation.
pub struct FunctionState {
    pub bytecode: BytecodeData,
    pub emitter: Emitter,
    /// The level of the closure's environment.
    pub outer_level: u32,
    pub controls: Vec<Control>,
    /// The labels of the statement about to be compiled.
    pub pending_labels: Vec<Atom>,
    /// The variable being assigned, which must keep its old value until the last step.
    pub protected: Option<Reg>,
    pub coroutine: Option<Reg>,
    /// The resources of the innermost scope with `using`, and whether any is from `await using`.
    pub resources: Option<(Reg, bool)>,
    /// Bindings known to be initialised, each with the index of the instruction from which that holds.
    pub initialized_on_path: Vec<(u32, BindingId)>,
    /// Keyed by name, and by whether the cache is for stores.
    pub global_caches: FxHashMap<(Atom, bool), CacheId>,
    pub variables: IndexSet<(Text, String), rustc_hash::FxBuildHasher>,
    pub probes: ProbeState,
}

impl FunctionState {
    pub fn new(bytecode: BytecodeData, outer_level: u32) -> Self {
        let mut emitter = Emitter::default();
        emitter
            .allocate_registers(usize::from(Reg::FIRST_ARGUMENT.0) + usize::from(bytecode.parameter_count));
        Self {
            bytecode,
            emitter,
            outer_level,
            controls: Vec::new(),
            pending_labels: Vec::new(),
            protected: None,
            coroutine: None,
            resources: None,
            initialized_on_path: Vec::new(),
            global_caches: FxHashMap::default(),
            variables: IndexSet::default(),
            probes: ProbeState::default(),
        }
    }

    pub fn clear_on_entry(&mut self, Reg(register): Reg) {
        let range = &mut self.bytecode.cleared_registers;
        let end = register.saturating_add(1);
        *range = if range.start == range.end {
            register..end
        } else {
            range.start.min(register)..range.end.max(end)
        };
    }
}

/// Where an anonymous function or class gets its name.
#[derive(Clone, Copy)]
pub enum Naming<'a> {
    None,
    /// The `name` is empty, but stack traces show the assignment target with this span.
    AssignedTo(Span),
    Static(&'a Text),
    Computed(Reg, MethodRole),
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Statements(&'a ast::FunctionBody),
    Expression(&'a Expr),
}

impl Compiler<'_> {
    /// Compiles `body` as a function nested in the current scope, and verifies it.
    pub(super) fn build_function(
        &mut self,
        bytecode: BytecodeData,
        body: impl FnOnce(&mut Self),
    ) -> Arc<Bytecode> {
        let (outer_scope, span) = (self.current, bytecode.span);
        let outer =
            Box::new(std::mem::replace(&mut self.function, FunctionState::new(bytecode, outer_scope.level)));
        self.current.env = Reg::CALLEE;
        body(self);
        if self.function.coroutine.is_none() {
            self.compile_return(None);
        }
        self.forget_initialized_since(0);
        self.current = outer_scope;
        let FunctionState { mut bytecode, emitter, variables, .. } =
            std::mem::replace(&mut self.function, *outer);
        bytecode.variables = variables.into_iter().collect();
        if !emitter.finish(&mut bytecode) {
            self.report_error(span, "This function is too large: it needs more than 65,535 registers or slots in one scope, or 8 million instructions");
        }
        Arc::new(Bytecode::verify(bytecode).unwrap_or_else(|error| {
            let message = format!("Internal error: this code compiled to invalid bytecode: {error}");
            self.verification_error.get_or_insert(SyntaxError::new(span, message));
            // A placeholder, which the verifier also rejects in the enclosing function.
            Bytecode::for_host_frame()
        }))
    }

    pub(super) fn build_header(&self, kind: CodeKind, span: Span, naming: Naming) -> BytecodeData {
        let mut header = BytecodeData::new(kind, span, self.source.clone());
        header.strict = true;
        match naming {
            Naming::Static(name) => header.name = name.clone(),
            Naming::AssignedTo(target) => header.assigned_to = target,
            Naming::None | Naming::Computed(..) => {}
        }
        header
    }

    pub(super) fn emit_new_closure(&mut self, bytecode: Arc<Bytecode>, dst: Reg) {
        let function = self.function.emitter.add_function(bytecode);
        self.emit(Op::NewClosure { function, dst, env: self.current.env });
    }

    pub(super) fn emit_computed_name(&mut self, function: Reg, naming: Naming) {
        if let Naming::Computed(key, role) = naming {
            self.emit(Op::NameFunction { role, function, key });
        }
    }

    /// `span` is the source text that `toString` returns.
    pub(super) fn compile_closure(
        &mut self,
        function: &ast::Function,
        kind: CodeKind,
        span: Span,
        naming: Naming,
        dst: Reg,
    ) {
        if let Some(decorator) = function.decorators.first() {
            self.report_error(decorator.span, "Decorators are not supported");
        }
        let Some(body) = &function.body else { return };
        let header = BytecodeData {
            function_kind: FunctionKind::new(function.is_async, function.is_generator),
            ..self.build_header(kind, span, naming)
        };
        let parameters: Vec<_> = function.params.iter().map(|it| &it.pat).collect();
        let bytecode = self.compile_function(
            header,
            ScopeId::from_ctxt(function.ctxt),
            &parameters,
            Body::Statements(body),
            false,
        );
        self.emit_new_closure(bytecode, dst);
        self.emit_computed_name(dst, naming);
    }

    pub(super) fn compile_arrow(&mut self, arrow: &ArrowExpr, naming: Naming, dst: Reg) {
        let body = match &*arrow.body {
            ArrowFunctionBody::FunctionBody(body) => Body::Statements(body),
            ArrowFunctionBody::Expr(body) => Body::Expression(body),
        };
        let header = BytecodeData {
            function_kind: FunctionKind::new(arrow.is_async, false),
            ..self.build_header(CodeKind::Arrow, arrow.span, naming)
        };
        let bytecode = self.compile_function(
            header,
            ScopeId::from_ctxt(arrow.ctxt),
            &arrow.params.iter().collect::<Vec<_>>(),
            body,
            false,
        );
        self.emit_new_closure(bytecode, dst);
        self.emit_computed_name(dst, naming);
    }

    /// With `inits_fields`, the function is the constructor of a base class that has instance fields.
    pub(super) fn compile_function(
        &mut self,
        mut header: BytecodeData,
        scope: ScopeId,
        parameters: &[&Pat],
        body: Body,
        inits_fields: bool,
    ) -> Arc<Bytecode> {
        header.strict = self.scopes[scope].strict;
        header.parameter_count =
            self.function.emitter.narrow_operand(parameters.iter().filter(|it| !it.is_rest()).count());
        header.length = parameters.iter().take_while(|it| !it.is_rest() && !it.is_assign()).count() as u16;
        header.has_callee = !header.strict && parameters.iter().all(|it| it.is_ident());
        let body_span = match body {
            Body::Statements(body) => body.span,
            Body::Expression(body) => body.span(),
        };
        let body_scope = self
            .scopes
            .find_scope_at(body_span, ScopeKind::Body)
            .filter(|&it| self.scopes[it].parent == Some(scope));
        self.build_function(header, |this| {
            this.enter_function(scope, parameters, body_scope.is_some());
            if inits_fields {
                this.emit_init_fields(Reg::CALLEE, Reg::THIS);
            }
            let bind_parameters = |this: &mut Self| {
                this.bind_parameters(parameters);
                body_scope.into_iter().for_each(|scope| this.enter_separate_body(scope));
                if let Body::Statements(body) = body {
                    this.instantiate_functions(&body.stmts);
                }
                this.emit_creation_probe();
            };
            let run_body = |this: &mut Self| match body {
                Body::Statements(body) => {
                    this.with_disposal(this.current.scope, |this| this.compile_statements(&body.stmts))
                }
                Body::Expression(body) => {
                    this.probe_begin(body);
                    this.compile_return(Some(body));
                }
            };
            // An async function rejects for an error in its parameters, where a generator throws.
            if this.function.bytecode.function_kind == FunctionKind::Async {
                this.with_coroutine(|this| {
                    bind_parameters(this);
                    run_body(this);
                });
            } else {
                bind_parameters(this);
                this.with_coroutine(run_body);
            }
        })
    }

    /// Compiles `statements` as the body of the scope that has just been entered.
    pub(super) fn compile_scope_body(&mut self, statements: &[Stmt]) {
        self.instantiate_functions(statements);
        self.probe_block();
        self.with_disposal(self.current.scope, |this| this.compile_statements(statements));
    }

    /// Enters the function scope `id`, and initialises its implicit bindings, such as `this` and `arguments`.
    pub(super) fn enter_function(&mut self, id: ScopeId, parameters: &[&Pat], has_separate_body: bool) {
        let scopes = self.scopes;
        self.start_probing();
        if parameters.last().is_some_and(|it| it.is_rest()) {
            self.function.bytecode.rest = Some(self.allocate_temporary());
        }
        let mut preassigned = Vec::new();
        for &binding in &scopes[id].bindings {
            let register = match (scopes[binding].kind, &*scopes[binding].name) {
                (BindingKind::Implicit, implicit::THIS) => {
                    self.function.bytecode.coerces_this = !scopes[id].strict;
                    Reg::THIS
                }
                (BindingKind::Implicit, implicit::NEW_TARGET) => {
                    let dst = self.allocate_temporary();
                    self.emit(Op::LoadNewTarget { dst });
                    dst
                }
                (BindingKind::Implicit | BindingKind::FunctionName, _) => Reg::CALLEE,
                (BindingKind::Arguments, _) => {
                    *self.function.bytecode.arguments.insert(self.function.emitter.allocate_registers(1))
                }
                _ => continue,
            };
            preassigned.push((binding, register));
        }
        if self.function.bytecode.arguments.is_none()
            && self.legacy_arguments_reads.may_target(&self.function.bytecode)
        {
            self.function.bytecode.arguments = Some(self.allocate_temporary());
        }
        self.retain_call_values();
        let implicit_count = preassigned.len();
        let bindings: Vec<_> = parameters.iter().map(|it| self.get_parameter_binding(it)).collect();
        // A rest parameter's register follows the others.
        preassigned.extend(
            bindings
                .iter()
                .enumerate()
                .filter_map(|(index, it)| Some(((*it)?, Reg::FIRST_ARGUMENT.plus(index)))),
        );
        self.enter_scope_with(id, &preassigned, has_separate_body.then_some(ScopeRole::Parameters));
        for &(binding, register) in &preassigned[..implicit_count] {
            if register != Reg::THIS || self.function.bytecode.kind != CodeKind::DerivedConstructor {
                self.initialize_binding(binding, register);
            }
        }
        if scopes[id].maps_arguments {
            self.map_arguments(&bindings);
        }
    }

    /// The binding of a parameter that is one name, with or without a default.
    fn get_parameter_binding(&self, parameter: &Pat) -> Option<BindingId> {
        let name = match parameter {
            Pat::Assign(it) => &it.left,
            Pat::Rest(it) => &it.arg,
            name => name,
        };
        self.scopes.get_reference(&name.as_ident()?.id).binding
    }

    /// #sec-createmappedargumentsobject
    fn map_arguments(&mut self, parameters: &[Option<BindingId>]) {
        let mut seen = rustc_hash::FxHashSet::default();
        let slot_of = |binding: &Option<BindingId>| match self.storage
            [binding.filter(|&it| seen.insert(it))?.index()]
        {
            Storage::Slot { slot, .. } => Some(slot),
            _ => None,
        };
        let mut slots: Box<[_]> = parameters.iter().rev().map(slot_of).collect();
        slots.reverse();
        let slots = self.function.emitter.add_constant(Constant::ParameterSlots(slots));
        if let (Some(arguments), Some(binding)) = (
            self.function.bytecode.arguments,
            self.scopes.lookup_binding(self.current.scope, &"arguments".into()),
        ) {
            self.emit(Op::MapArguments { slots, arguments, env: self.current.env });
            self.initialize_binding(binding, arguments);
        }
    }

    fn bind_parameters(&mut self, parameters: &[&Pat]) {
        for (index, &parameter) in parameters.iter().enumerate() {
            let src = Reg::FIRST_ARGUMENT.plus(index);
            match self.get_parameter_binding(parameter).filter(|_| parameter.is_ident()) {
                // Of two parameters with one name, the later one's register is the variable.
                Some(binding) if self.get_register(binding).is_some() => {
                    self.initialized[binding.index()] = true
                }
                _ => self.bind_pattern(
                    parameter.as_rest().map_or(parameter, |it| &it.arg),
                    src,
                    BindingMode::Declaration,
                ),
            }
        }
    }

    /// A `var` that has the name of a parameter starts as a copy of it.
    fn enter_separate_body(&mut self, scope: ScopeId) {
        let (scopes, function) = (self.scopes, self.current.scope);
        self.enter_scope(scope);
        for &binding in scopes[scope].bindings.iter().filter(|&&it| scopes[it].kind == BindingKind::Var) {
            let outer = scopes.find_declaration(function, &scopes[binding].name);
            if let Some(outer) = outer.filter(|&it| scopes[it].kind != BindingKind::FunctionName) {
                let src = self.read_unchecked(outer);
                self.initialize_binding(binding, src);
            }
        }
    }
}
