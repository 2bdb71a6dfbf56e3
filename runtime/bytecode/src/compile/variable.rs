//! Reading and writing variables, for each kind of storage.
//!
//! The compiler knows which bindings are initialised on every path to the current instruction. That
//! eliminates most TDZ checks, and the clearing of most variables on entry.

use swc_atoms::Atom;
use swc_ecma_ast::Ident;
use unsugar_syntax::scope::{BindingId, BindingKind, FunctionKind, HIDDEN_PREFIX, ScopeKind, implicit};

use super::Compiler;
use super::scope::Storage;
use crate::{CacheId, ImmediateConstant, Op, Reg, ThrownErrorKind};

/// How a name is accessed from the code being compiled.
#[derive(Clone)]
pub enum Variable {
    Local(BindingId),
    Global(Atom),
    /// `base` holds the result of `Resolve`, which is evaluated before the right-hand side.
    Resolved {
        name: Atom,
        base: Reg,
    },
}

impl Compiler<'_> {
    /// Emits `Resolve`, which allocates a temporary, if `ident` must be resolved at run time.
    pub(super) fn resolve_variable(&mut self, ident: &Ident) -> Variable {
        self.function.emitter.set_source_position(ident.span.lo);
        let reference = self.scopes.get_reference(ident);
        let storage = reference.binding.map(|binding| (binding, self.storage[binding.index()]));
        let variable = match storage {
            _ if reference.dynamic => self.emit_dynamic_lookup(&ident.sym),
            Some((_, Storage::Dynamic)) => self.emit_dynamic_lookup(&ident.sym),
            None if self.options.has_outer_scopes => self.emit_dynamic_lookup(&ident.sym),
            None | Some((_, Storage::Global)) => Variable::Global(ident.sym.clone()),
            Some((binding, _)) => Variable::Local(binding),
        };
        self.probe_lookup(ident, &variable);
        variable
    }

    /// Resolves a private name, or one of the [`implicit`] bindings.
    pub(super) fn resolve_hidden_variable(&mut self, name: &str) -> Variable {
        let name = Atom::from(name);
        let binding =
            self.scopes.lookup_binding(self.current.scope, &name).inspect(|&it| self.record_use(it));
        binding.map_or_else(|| self.emit_dynamic_lookup(&name), Variable::Local)
    }

    fn emit_dynamic_lookup(&mut self, name: &Atom) -> Variable {
        self.describe_variable(name, || "looked up by name".into());
        let (cache, base) = (self.function.emitter.add_inline_cache(name.clone()), self.allocate_temporary());
        self.emit(Op::Resolve { cache, dst: base, env: self.current.env });
        Variable::Resolved { name: name.clone(), base }
    }

    /// The binding that `ident` always refers to, if that is in a register.
    pub(super) fn find_register_binding(&self, ident: &Ident) -> Option<(BindingId, Reg)> {
        let binding = self.scopes.get_reference(ident).binding?;
        self.get_register(binding).map(|register| (binding, register))
    }

    pub(super) fn get_register(&self, binding: BindingId) -> Option<Reg> {
        if let Storage::Register(register) = self.storage[binding.index()] { Some(register) } else { None }
    }

    /// The register that `ident` can be assigned in directly, with no checks.
    pub(super) fn find_writable_register(&self, ident: &Ident) -> Option<(BindingId, Reg)> {
        self.find_register_binding(ident).filter(|&(binding, _)| {
            !self.scopes[binding].kind.is_constant() && !self.needs_tdz_check(binding)
        })
    }

    /// Returns the register of `variable`, or else loads it into `scratch` or a new temporary.
    pub(super) fn read_variable(&mut self, variable: &Variable, scratch: Option<Reg>) -> Reg {
        if let Variable::Local(binding) = *variable
            && let Some(register) = self.get_register(binding)
        {
            self.check_register_initialized(binding, register);
            return register;
        }
        let dst = scratch.unwrap_or_else(|| self.allocate_temporary());
        match variable {
            Variable::Local(binding) => {
                self.read_slot(*binding, dst);
                self.check_initialized(*binding, dst);
            }
            Variable::Global(name) => {
                let cache = self.get_global_cache(name, false);
                self.emit(Op::GetGlobal { cache, dst });
            }
            Variable::Resolved { name, base } => {
                let cache = self.function.emitter.add_inline_cache(name.clone());
                self.emit(Op::GetResolved { cache, dst, base: *base });
            }
        }
        dst
    }

    pub(super) fn read_variable_into(&mut self, variable: &Variable, dst: Reg) {
        // A failed check must leave a variable that is being assigned as it was.
        let may_fail_late = matches!(*variable, Variable::Local(binding) if self.needs_tdz_check(binding));
        let scratch = if may_fail_late { self.get_scratch_register(dst) } else { dst };
        let src = self.read_variable(variable, Some(scratch));
        self.emit(Op::Move { dst, src });
    }

    pub(super) fn read_hidden_variable(&mut self, name: &str) -> Reg {
        let variable = self.resolve_hidden_variable(name);
        self.read_variable(&variable, None)
    }

    pub(super) fn read_this(&mut self, scratch: Option<Reg>) -> Reg {
        if self.is_this_dynamic || self.scopes.find_this_function(self.current.scope).is_some() {
            let variable = self.resolve_hidden_variable(implicit::THIS);
            return self.read_variable(&variable, scratch);
        }
        let dst = scratch.unwrap_or_else(|| self.allocate_temporary());
        self.emit(Op::LoadGlobalThis { dst });
        dst
    }

    /// Returns a register with the value of `binding`, without a TDZ check.
    pub(super) fn read_unchecked(&mut self, binding: BindingId) -> Reg {
        self.get_register(binding).unwrap_or_else(|| {
            let dst = self.allocate_temporary();
            self.read_slot(binding, dst);
            dst
        })
    }

    fn read_slot(&mut self, binding: BindingId, dst: Reg) {
        let op = match self.locate_slot(binding) {
            (Ok(env), slot) => Op::GetSlot { dst, env, slot },
            (Err(0), slot) => Op::GetCaptured { dst, slot },
            (Err(depth), slot) => Op::GetOuter { dst, depth, slot },
        };
        self.emit(op);
    }

    /// The environment's register or, outside this function, its depth; and the slot.
    fn locate_slot(&mut self, binding: BindingId) -> (Result<Reg, u16>, u16) {
        let Storage::Slot { env, level, slot } = self.storage[binding.index()] else {
            unreachable!("a local without a register has a slot")
        };
        let Some(depth) = self.function.outer_level.checked_sub(level) else { return (Ok(env), slot) };
        self.describe_variable(&self.scopes[binding].name, || {
            format!("slot {slot} of the enclosing environment at depth {depth}")
        });
        (Err(self.function.emitter.narrow_operand(depth as usize)), slot)
    }

    pub(super) fn get_global_cache(&mut self, name: &Atom, writes: bool) -> CacheId {
        self.describe_variable(name, || "cell".into());
        let key = (name.clone(), writes);
        self.function.global_caches.get(&key).copied().unwrap_or_else(|| {
            let cache = self.function.emitter.add_inline_cache(name.clone());
            *self.function.global_caches.entry(key).or_insert(cache)
        })
    }

    fn needs_tdz_check(&self, binding: BindingId) -> bool {
        use BindingKind::*;
        let has_dead_zone = matches!(
            self.scopes[binding].kind,
            Let | Const | Using | Class | ClassName | CatchPattern | Parameter
        );
        !self.initialized[binding.index()] && (has_dead_zone || self.is_derived_this(binding))
    }

    fn is_derived_this(&self, binding: BindingId) -> bool {
        let binding = &self.scopes[binding];
        self.scopes[binding.scope].kind == ScopeKind::Function(FunctionKind::DerivedConstructor)
            && binding.name == implicit::THIS
    }

    /// Whether the binding can be initialised on some paths to an instruction and not on others.
    fn depends_on_path(&self, binding: BindingId) -> bool {
        let info = &self.scopes[binding];
        info.kind.is_var()
            || self.scopes[info.scope].kind == ScopeKind::Switch
            || self.is_derived_this(binding)
    }

    fn check_register_initialized(&mut self, binding: BindingId, register: Reg) {
        if self.initialized[binding.index()] {
            return;
        }
        if self.scopes[binding].kind.is_var() {
            return self.function.clear_on_entry(register);
        }
        if self.needs_tdz_check(binding) && !self.depends_on_path(binding) {
            // The declaration has not run yet in this activation of its scope.
            self.emit(Op::LoadImmediate { value: ImmediateConstant::Hole, dst: register });
        }
        self.check_initialized(binding, register);
    }

    fn check_initialized(&mut self, binding: BindingId, src: Reg) {
        if self.needs_tdz_check(binding) {
            let name = self.function.emitter.intern_string(&self.scopes[binding].name.clone().into());
            self.emit(Op::CheckInitialized { name, src });
            if self.depends_on_path(binding) || self.scopes[binding].captured {
                self.mark_initialized_on_path(binding);
            }
        }
    }

    /// Assigns `src` to `variable`, with the TDZ and constant checks.
    pub(super) fn write_variable(&mut self, variable: &Variable, src: Reg) {
        match variable {
            Variable::Local(binding) => {
                let kind = self.scopes[*binding].kind;
                if self.needs_tdz_check(*binding) {
                    self.read_variable(variable, None);
                }
                if !kind.is_constant() {
                    self.store_binding(*binding, src);
                    self.record_assignment(*binding);
                } else if kind != BindingKind::FunctionName || self.scopes[self.current.scope].strict {
                    self.emit_throw_error(ThrownErrorKind::Type, "Assignment to constant variable.");
                }
            }
            Variable::Global(name) => {
                let cache = self.get_global_cache(name, true);
                self.emit(Op::SetGlobal { cache, src });
            }
            Variable::Resolved { name, base } => {
                let cache = self.function.emitter.add_inline_cache(name.clone());
                self.emit(Op::SetResolved { cache, base: *base, src });
            }
        }
        self.probe_write(variable);
    }

    fn store_binding(&mut self, binding: BindingId, src: Reg) {
        let info = &self.scopes[binding];
        let op = match self.storage[binding.index()] {
            Storage::Register(dst) => Op::Move { dst, src },
            Storage::Slot { .. } => match self.locate_slot(binding) {
                (Ok(env), slot) => Op::SetSlot { env, slot, src },
                (Err(depth), slot) => Op::SetOuter { depth, slot, src },
            },
            _ if info.kind.is_var() => {
                Op::SetDeclared { cache: self.function.emitter.add_inline_cache(info.name.clone()), src }
            }
            _ => Op::InitGlobal { cache: self.function.emitter.add_inline_cache(info.name.clone()), src },
        };
        self.emit(op);
    }

    /// Initialises `binding` with `src`, which ends its TDZ.
    pub(super) fn initialize_binding(&mut self, binding: BindingId, src: Reg) {
        self.store_binding(binding, src);
        if self.depends_on_path(binding) {
            self.mark_initialized_on_path(binding);
        } else {
            self.initialized[binding.index()] = true;
        }
    }

    /// [`Self::initialize_binding`] with the value computed directly into the binding's register, if it
    /// has one.
    pub(super) fn initialize_binding_with(
        &mut self,
        binding: BindingId,
        compute: impl FnOnce(&mut Self, Reg),
    ) {
        let top = self.function.emitter.top;
        let dst = self.get_register(binding).unwrap_or_else(|| self.allocate_temporary());
        if self.get_register(binding).is_some() {
            self.with_protected_register(dst, compute)
        } else {
            compute(self, dst)
        }
        self.initialize_binding(binding, dst);
        self.function.emitter.top = top;
    }

    pub(super) fn record_assignment(&mut self, binding: BindingId) {
        if self.scopes[binding].kind.is_var() {
            self.mark_initialized_on_path(binding);
        }
    }

    fn mark_initialized_on_path(&mut self, binding: BindingId) {
        // A TDZ check that passes in the declaring function proves nothing about later activations of
        // the scope.
        let is_own_dead_zone = !self.depends_on_path(binding)
            && self.scopes[self.scopes[binding].scope].function == self.scopes[self.current.scope].function;
        if !is_own_dead_zone && !std::mem::replace(&mut self.initialized[binding.index()], true) {
            let position = self.function.emitter.next_op_index();
            self.function.initialized_on_path.push((position, binding));
        }
    }

    /// Forgets the initialisations after instruction `fork`, where a path that joins here branched off.
    pub(super) fn forget_initialized_since(&mut self, fork: u32) {
        while let Some((_, binding)) = self.function.initialized_on_path.pop_if(|it| it.0 > fork) {
            self.initialized[binding.index()] = false;
        }
    }

    pub(super) fn describe_binding(&mut self, binding: BindingId) {
        let storage = self.storage[binding.index()];
        self.describe_variable(&self.scopes[binding].name, || match storage {
            Storage::Register(register) => format!("register r{}", register.0),
            Storage::Slot { env, slot, .. } => format!("slot {slot} of the environment in r{}", env.0),
            Storage::Global => "cell".into(),
            Storage::Dynamic => "looked up by name".into(),
        });
    }

    fn describe_variable(&mut self, name: &Atom, format_storage: impl FnOnce() -> String) {
        if self.options.describe_variables {
            self.function.variables.insert((name.trim_start_matches(HIDDEN_PREFIX).into(), format_storage()));
        }
    }
}
