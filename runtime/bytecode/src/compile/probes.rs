//! Code for an observer: every variable is in an environment, and probes report each event.
//!
//! Without an observer, nothing here emits anything. Generated code, which has no span, gets no probes.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::{BytePos, DUMMY_SP, Span, Spanned};
use swc_ecma_ast::{Decl, Expr, ExprOrSpread, Ident, MemberExpr, Pat, Stmt, UnaryExpr, UnaryOp, VarDeclKind};
use unsugar_syntax::bound_names;
use unsugar_syntax::scope::FunctionKind::{BaseConstructor, DerivedConstructor, Method, Plain};
use unsugar_syntax::scope::{Binding, BindingId, BindingKind, HIDDEN_PREFIX, ScopeId, ScopeKind, implicit};

use super::Compiler;
use super::assignment::Reference;
use super::emitter::Label;
use super::scope::Storage;
use super::variable::Variable;
use crate::probe::{Declared, EnvKind, Probe, ProbeKind, Scope, User, Users};
use crate::{CodeKind, Constant, Op, Reg};

/// The state of one function's probes.
#[derive(Default)]
pub struct ProbeState {
    is_enabled: bool,
    /// Keyed by the environment's register.
    scopes: FxHashMap<u16, Arc<Scope>>,
    /// The span of each member expression's object, keyed by the start of its key.
    objects: FxHashMap<BytePos, Span>,
    /// The scope being entered is the TDZ scope of a loop's subject.
    pub in_subject_scope: bool,
}

/// Scopes.
impl Compiler<'_> {
    /// Whether `binding` must be in an environment for the observer to read, even if it is not captured.
    pub(super) fn is_watched(&self, binding: &Binding) -> bool {
        use BindingKind::*;
        self.is_observed
            && !binding.name.starts_with(HIDDEN_PREFIX)
            && !matches!(binding.kind, Implicit | PrivateName | ClassName)
    }

    /// Describes the environment that has just been created inside the one in `parent`.
    pub(super) fn describe_env(&mut self, parent: Reg) {
        if !self.is_observed {
            return;
        }
        let scope = &self.scopes[self.current.scope];
        let mut variables: Vec<_> =
            scope.bindings.iter().filter_map(|&id| self.describe_declared_variable(id)).collect();
        let kind = self.get_env_kind();
        let has_arguments =
            matches!(scope.kind, ScopeKind::Function(Plain | Method | BaseConstructor | DerivedConstructor));
        if has_arguments && self.scopes.find_declaration(self.current.scope, &"arguments".into()).is_none() {
            variables.push(Declared {
                name: "arguments".into(),
                kind: BindingKind::Arguments,
                users: None,
                slot: None,
            });
        }
        variables.sort_by_key(|it| get_creation_rank(it.kind));
        let is_needed = matches!(kind, EnvKind::Function | EnvKind::With) || scope.extensible;
        let described = Scope {
            kind,
            span: if kind == EnvKind::Function { self.function.bytecode.span } else { scope.span },
            index_by_name: variables.iter().enumerate().map(|(index, it)| (it.name.clone(), index)).collect(),
            parent: self.function.probes.scopes.get(&parent.0).cloned(),
            is_shown: (is_needed || !variables.is_empty()) && !self.function.probes.in_subject_scope,
            is_copy: kind == EnvKind::Iteration && scope.kind == ScopeKind::Block,
            is_extensible: scope.extensible,
            variables,
        };
        self.function.probes.scopes.insert(self.current.env.0, Arc::new(described));
    }

    fn describe_declared_variable(&mut self, id: BindingId) -> Option<Declared> {
        let binding = &self.scopes[id];
        let Storage::Slot { slot, .. } = self.storage[id.index()] else { return None };
        let is_visible = self.is_watched(binding)
            || binding.kind == BindingKind::ClassName
            || binding.name == implicit::THIS;
        is_visible.then(|| Declared {
            name: binding.name.clone(),
            kind: binding.kind,
            users: binding.captured.then(|| self.get_users(id)),
            slot: Some(slot),
        })
    }

    /// The two blocks that a lowered loop becomes both have the loop's span.
    fn get_env_kind(&self) -> EnvKind {
        let scope = &self.scopes[self.current.scope];
        match scope.kind {
            ScopeKind::Function(_) => EnvKind::Function,
            ScopeKind::Body => EnvKind::Body,
            ScopeKind::Class => EnvKind::Class,
            ScopeKind::Catch => EnvKind::Catch,
            ScopeKind::With => EnvKind::With,
            ScopeKind::Loop => EnvKind::Iteration,
            ScopeKind::Block if self.source.slice(scope.span).starts_with("for") => {
                let is_inner = scope.parent.is_some_and(|it| {
                    self.scopes[it].kind == ScopeKind::Block && self.scopes[it].span == scope.span
                });
                if is_inner { EnvKind::Iteration } else { EnvKind::Loop }
            }
            ScopeKind::Block | ScopeKind::Switch => EnvKind::Block,
            ScopeKind::Script | ScopeKind::Module | ScopeKind::CommonJs | ScopeKind::Eval => EnvKind::Eval,
        }
    }

    fn get_users(&mut self, binding: BindingId) -> Users {
        self.users.entry(binding).or_default().clone()
    }

    /// Records that the current function references `binding`.
    pub(super) fn record_use(&mut self, binding: BindingId) {
        let function_of = |scope: ScopeId| self.scopes[scope].function;
        if self.is_observed && function_of(self.scopes[binding].scope) != function_of(self.current.scope) {
            let (users, span) = (self.get_users(binding), self.function.bytecode.span);
            let mut users = users.lock();
            // Users recorded since this function started lie within its span.
            if !users.iter().rev().take_while(|it| span.contains(it.span)).any(|it| it.span == span) {
                users.push(User {
                    name: self.function.bytecode.get_observed_name().into(),
                    span,
                    is_eval: false,
                });
            }
        }
    }

    pub(super) fn record_direct_eval(&mut self, span: Span) {
        if self.is_observed {
            let (scopes, user) = (self.scopes, User { name: "eval".into(), span, is_eval: true });
            for &binding in
                scopes.iter_scope_chain(self.current.scope).flat_map(|scope| &scopes[scope].bindings)
            {
                self.get_users(binding).lock().push(user.clone());
            }
        }
    }
}

fn get_creation_rank(kind: BindingKind) -> u8 {
    use BindingKind::*;
    match kind {
        Implicit | FunctionName => 0,
        Arguments => 1,
        Parameter => 2,
        Function | LexicalFunction => 3,
        Var | BlockFunctionVar => 4,
        _ => 5,
    }
}

/// Probes.
impl Compiler<'_> {
    #[inline]
    pub(super) fn probe_event(&mut self, kind: ProbeKind, span: Span) {
        self.probe_value(kind, span, Reg::CALLEE);
    }

    #[inline]
    pub(super) fn probe_value(&mut self, kind: ProbeKind, span: Span, src: Reg) {
        if self.function.probes.is_enabled {
            self.emit_probe(kind, span, src);
        }
    }

    #[cold]
    fn emit_probe(&mut self, kind: ProbeKind, span: Span, src: Reg) {
        let (env, coroutine) = (self.current.env, self.function.coroutine);
        let probe = Probe { kind, span, scope: self.function.probes.scopes.get(&env.0).cloned(), coroutine };
        let probe = self.function.emitter.add_constant(Constant::Probe(Box::new(probe)));
        self.emit(Op::Observe { probe, env, src });
    }

    /// Emits the `Enter` probe. The observer ignores the frames of code that lacks it.
    pub(super) fn start_probing(&mut self) {
        self.function.probes.is_enabled = self.is_observed;
        self.probe_event(ProbeKind::Enter, self.function.bytecode.span);
    }

    /// The observer shows `this` and the arguments, even if the code does not use them.
    pub(super) fn retain_call_values(&mut self) {
        if self.function.probes.is_enabled {
            self.function.bytecode.coerces_this =
                !self.function.bytecode.strict && self.function.bytecode.kind != CodeKind::Arrow;
            self.function.bytecode.arguments =
                self.function.bytecode.arguments.or_else(|| Some(self.allocate_temporary()));
        }
    }

    pub(super) fn is_probing(&self) -> bool {
        self.function.probes.is_enabled
    }

    pub(super) fn emit_creation_probe(&mut self) {
        if self.function.probes.is_enabled {
            let outside = if self.function.bytecode.kind.is_top_level() {
                self.list_external_declarations()
            } else {
                Vec::new()
            };
            let mut outside: Vec<_> =
                outside.iter().map(|(name, kind)| (Atom::from(name.to_string_lossy()), *kind)).collect();
            outside.sort_by_key(|it| get_creation_rank(it.1));
            self.probe_event(ProbeKind::Created(outside.into()), self.function.bytecode.span);
        }
    }

    /// Reports a block after its functions are instantiated. A loop iteration is reported later, once
    /// its variables are copied.
    pub(super) fn probe_block(&mut self) {
        if self.function.probes.is_enabled && self.get_env_kind() != EnvKind::Iteration {
            self.emit_entry_probe();
        }
    }

    /// Emits the `Entered` probe if the current scope has a visible environment.
    pub(super) fn emit_entry_probe(&mut self) {
        if self.function.probes.is_enabled {
            let (scope, span) =
                (self.function.probes.scopes.get(&self.current.env.0), self.scopes[self.current.scope].span);
            if scope.is_some_and(|it| it.is_shown && it.span == span && it.kind == self.get_env_kind()) {
                self.probe_event(ProbeKind::Entered, span);
            }
        }
    }

    #[inline]
    pub(super) fn probe_begin(&mut self, node: &impl Spanned) {
        if self.function.probes.is_enabled && !node.span().is_dummy() {
            self.probe_event(ProbeKind::Begin, node.span());
        }
    }

    #[inline]
    pub(super) fn probe_end(&mut self, node: &impl Spanned) {
        if self.function.probes.is_enabled && !node.span().is_dummy() {
            self.probe_event(ProbeKind::End, node.span());
        }
    }

    /// Returns whether [`Self::probe_end`] must follow the statement.
    #[inline]
    pub(super) fn probe_statement_begin(&mut self, statement: &Stmt) -> bool {
        let ends = match statement {
            _ if !self.function.probes.is_enabled => return false,
            Stmt::Expr(it) if !it.expr.is_lit() => true,
            Stmt::Decl(Decl::Var(it)) if it.kind != VarDeclKind::Var => true,
            Stmt::Decl(Decl::Class(_) | Decl::Using(_)) | Stmt::Debugger(_) => true,
            Stmt::Return(_) | Stmt::Throw(_) | Stmt::Break(_) | Stmt::Continue(_) => false,
            _ => return false,
        };
        self.probe_begin(statement);
        if statement.is_break_stmt() || statement.is_continue_stmt() {
            self.probe_end(statement);
        }
        ends
    }

    /// [`Self::compile_for_effect`] for a part of a loop's head.
    pub(super) fn compile_loop_clause(&mut self, clause: &Expr) {
        self.probe_begin(clause);
        self.compile_for_effect(clause);
        self.probe_end(clause);
    }

    /// [`Self::compile_branch`] for the condition of a statement.
    pub(super) fn compile_condition(&mut self, test: &Expr, when: bool, target: Label) {
        match test {
            _ if !self.function.probes.is_enabled => self.compile_branch(test, when, target),
            // The lowering's own `!` has its operand's span.
            Expr::Unary(not) if not.op == UnaryOp::Bang && is_generated(not) => self.compile_condition(
                not.arg.as_paren().filter(|it| it.span.is_dummy()).map_or(&not.arg, |it| &it.expr),
                !when,
                target,
            ),
            _ if test.span().is_dummy() => self.compile_branch(test, when, target),
            _ => {
                let top = self.function.emitter.top;
                self.probe_begin(test);
                let a = self.compile_operand(test);
                self.probe_value(ProbeKind::Tested, test.span(), a);
                self.function.emitter.emit_jump(target, |to| {
                    if when { Op::JumpIfTruthy { to, a } } else { Op::JumpIfFalsy { to, a } }
                });
                self.function.emitter.top = top;
            }
        }
    }

    #[inline]
    pub(super) fn probe_lookup(&mut self, ident: &Ident, variable: &Variable) {
        if self.function.probes.is_enabled && !ident.span.is_dummy() && ident.sym != "undefined" {
            self.scopes.get_reference(ident).binding.into_iter().for_each(|binding| self.record_use(binding));
            let base = get_resolved_base(variable);
            let kind = ProbeKind::Lookup { name: ident.sym.clone(), is_dynamic: base.is_some() };
            self.probe_value(kind, ident.span, base.unwrap_or(Reg::CALLEE));
        }
    }

    #[inline]
    pub(super) fn probe_write(&mut self, variable: &Variable) {
        if self.function.probes.is_enabled {
            let name = match variable {
                Variable::Local(binding) => &self.scopes[*binding].name,
                Variable::Global(name) | Variable::Resolved { name, .. } => name,
            };
            if !name.starts_with(HIDDEN_PREFIX) && name != implicit::THIS {
                let base = get_resolved_base(variable);
                let kind = ProbeKind::Wrote { names: [name.clone()].into(), is_dynamic: base.is_some() };
                self.probe_value(kind, DUMMY_SP, base.unwrap_or(Reg::CALLEE));
            }
        }
    }

    /// Reports the names that `pattern` initialised. A declarator without a `span` only copies a loop's
    /// variables.
    #[inline]
    pub(super) fn emit_declaration_probe(&mut self, pattern: &Pat, span: Span) {
        if self.function.probes.is_enabled && !span.is_dummy() {
            let mut names = Vec::new();
            bound_names(pattern, &mut |it| names.push(it.sym.clone()));
            if !names.is_empty() {
                self.probe_event(ProbeKind::Wrote { names: names.into(), is_dynamic: false }, span);
            }
        }
    }

    pub(super) fn emit_initialization_probe(&mut self, binding: BindingId, span: Span) {
        let names = [self.scopes[binding].name.clone()].into();
        self.probe_event(ProbeKind::Wrote { names, is_dynamic: false }, span);
    }

    /// Reports a loop iteration, after the generated declaration that copies its variables.
    pub(super) fn probe_iteration(&mut self) {
        if self.function.probes.is_enabled && self.get_env_kind() == EnvKind::Iteration {
            self.emit_entry_probe();
        }
    }

    #[inline]
    pub(super) fn record_member_span(&mut self, member: &MemberExpr) {
        if self.function.probes.is_enabled {
            self.function.probes.objects.insert(member.prop.span().lo, member.obj.span());
        }
    }

    #[inline]
    pub(super) fn probe_store(&mut self, reference: &Reference, value: Reg) {
        match *reference {
            _ if !self.function.probes.is_enabled => {}
            Reference::Property { at, .. } => {
                let top = self.function.emitter.top;
                let (object, key) = self.load_object_and_key(reference);
                self.probe_value(ProbeKind::Stored { key, value }, self.function.probes.objects[&at], object);
                self.function.emitter.top = top;
            }
            Reference::Super(this, _) => self.probe_value(ProbeKind::MaybeModified, DUMMY_SP, this),
            Reference::Variable(..) | Reference::Invalid => {}
        }
    }

    /// Emits the probe before `call`. Its span extends from `callee` to the parenthesis after `arguments`.
    #[inline]
    pub(super) fn probe_call(&mut self, callee: Span, arguments: &[ExprOrSpread], call: Op) {
        if !self.function.probes.is_enabled {
            return;
        }
        let (window, has_this, count) = match call {
            Op::Call { window, count, .. } => (window, true, Some(count)),
            Op::CallPlain { window, count, .. }
            | Op::New { window, count, .. }
            | Op::Construct { window, count, .. } => (window, false, Some(count)),
            Op::CallSpread { window, .. }
            | Op::CallEval { window, .. }
            | Op::ConstructSpread { window, .. } => (window, true, None),
            _ => return,
        };
        let end = arguments.last().map_or(callee.hi, |it| it.expr.span().hi);
        let rest = &self.source.text()[self.source.offset(end)..];
        let closing = rest
            .find(|it: char| !it.is_whitespace() && !"?.(,".contains(it))
            .filter(|&at| rest[at..].starts_with(')'));
        let end = closing
            .filter(|&at| !arguments.is_empty() || rest[..at].contains('('))
            .map_or(end, |at| end + BytePos(at as u32 + 1));
        self.probe_value(ProbeKind::Call { has_this, count }, callee.with_hi(end), window);
    }
}

fn is_generated(not: &UnaryExpr) -> bool {
    not.arg.span().is_dummy() || not.arg.span() == not.span
}

fn get_resolved_base(variable: &Variable) -> Option<Reg> {
    if let Variable::Resolved { base, .. } = variable { Some(*base) } else { None }
}
