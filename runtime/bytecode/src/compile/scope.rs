//! Entering a scope: storage for each of its bindings, and an environment if any are captured.

use std::sync::Arc;

use swc_ecma_ast::{Decl, DefaultDecl, FnDecl, Module, ModuleDecl, ModuleItem, Stmt};
use unsugar_syntax::scope::{Binding, BindingId, BindingKind, HIDDEN_PREFIX, ScopeId, ScopeKind, implicit};

use super::Compiler;
use super::function::Naming;
use crate::{CodeKind, Constant, ImmediateConstant, NAMED_ENV_SLOTS, Op, Reg, ScopeNames, ScopeRole, Text};

/// Beyond this many registers, variables are stored in the environment, which leaves registers for
/// expressions.
const MAX_VARIABLE_REGISTERS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Register(Reg),
    /// `level` is the environment's nesting depth in the program. Register `env` holds it in the
    /// function that created it.
    Slot {
        env: Reg,
        level: u32,
        slot: u16,
    },
    /// A global, or a variable of the module.
    Global,
    /// A variable that a sloppy `eval` adds to its caller.
    Dynamic,
}

#[derive(Clone, Copy)]
pub struct ScopeState {
    pub scope: ScopeId,
    /// The innermost environment, where `Reg::CALLEE` stands for the closure's.
    pub env: Reg,
    pub level: u32,
}

impl ScopeState {
    pub const ROOT: Self = Self { scope: ScopeId::ROOT, env: Reg::CALLEE, level: 0 };
}

impl Compiler<'_> {
    pub(super) fn with_scope(&mut self, scope: ScopeId, body: impl FnOnce(&mut Self)) {
        let (outer, top) = (self.current, self.function.emitter.top);
        self.enter_scope(scope);
        body(self);
        (self.current, self.function.emitter.top) = (outer, top);
    }

    pub(super) fn enter_scope(&mut self, id: ScopeId) {
        self.enter_scope_with(id, &[], None);
    }

    /// `preassigned` has the bindings with a preassigned register, which they use unless they are captured.
    pub(super) fn enter_scope_with(
        &mut self,
        id: ScopeId,
        preassigned: &[(BindingId, Reg)],
        role: Option<ScopeRole>,
    ) {
        let scope = &self.scopes[id];
        self.current.scope = id;
        for &binding in &scope.bindings {
            self.storage[binding.index()] = Storage::Global;
        }
        for &(binding, register) in preassigned {
            self.storage[binding.index()] = Storage::Register(register);
        }
        let mut in_env = Vec::new();
        for &binding in &scope.bindings {
            let info = &self.scopes[binding];
            self.initialized[binding.index()] = false;
            if let Some(storage) = self.get_external_storage(info) {
                self.storage[binding.index()] = storage;
            } else if info.captured || self.is_watched(info) {
                in_env.push(binding);
            } else if self.storage[binding.index()] == Storage::Global {
                if self.function.emitter.top > MAX_VARIABLE_REGISTERS && scope.kind != ScopeKind::Module {
                    in_env.push(binding);
                } else {
                    self.allocate_binding_register(binding);
                }
            }
        }
        let is_observed_call = self.is_observed && matches!(scope.kind, ScopeKind::Function(_));
        if !in_env.is_empty() || scope.extensible || scope.kind == ScopeKind::With || is_observed_call {
            let parent = self.current.env;
            self.create_env(in_env, role);
            self.describe_env(parent);
        }
        if self.options.describe_variables {
            scope.bindings.iter().for_each(|&binding| self.describe_binding(binding));
        }
    }

    /// The storage of `binding` if it is a top-level binding that other code can access.
    fn get_external_storage(&self, binding: &Binding) -> Option<Storage> {
        let scope = &self.scopes[binding.scope];
        let is_shared = binding.captured
            || binding.exported
            || self.is_watched(binding)
            || matches!(binding.kind, BindingKind::Import | BindingKind::LexicalFunction);
        match scope.kind {
            ScopeKind::Script if !binding.name.starts_with(HIDDEN_PREFIX) => Some(Storage::Global),
            ScopeKind::Module if is_shared || scope.bindings.len() > MAX_VARIABLE_REGISTERS => {
                Some(Storage::Global)
            }
            ScopeKind::Eval if !scope.strict && binding.kind.is_var() => {
                Some(if self.options.has_outer_scopes { Storage::Dynamic } else { Storage::Global })
            }
            _ => None,
        }
    }

    pub(super) fn list_external_declarations(&self) -> Vec<(Text, BindingKind)> {
        let bindings = self.scopes[ScopeId::ROOT].bindings.iter().map(|&id| &self.scopes[id]);
        bindings
            .filter(|it| self.get_external_storage(it).is_some())
            .map(|it| (it.name.clone().into(), it.kind))
            .collect()
    }

    fn allocate_binding_register(&mut self, binding: BindingId) {
        let dst = self.allocate_temporary();
        self.storage[binding.index()] = Storage::Register(dst);
        match self.scopes[self.current.scope].kind {
            // Only in a `switch` does it depend on the path whether a lexical declaration has run.
            ScopeKind::Switch => self.emit(Op::LoadImmediate { value: ImmediateConstant::Hole, dst }),
            // The parameters' expressions have used these registers since the call cleared them.
            ScopeKind::Body if self.scopes[binding].kind.is_var() => {
                self.emit(Op::LoadImmediate { value: ImmediateConstant::Undefined, dst });
                self.initialized[binding.index()] = true;
            }
            _ => {}
        }
    }

    fn create_env(&mut self, mut bindings: Vec<BindingId>, role: Option<ScopeRole>) {
        let scope = &self.scopes[self.current.scope];
        let is_named = scope.has_dynamic_lookup || scope.kind == ScopeKind::With;
        let first_slot = if is_named { NAMED_ENV_SLOTS } else { 0 };
        bindings.sort_by_key(|&binding| !self.scopes[binding].kind.is_var());
        let vars_end = first_slot + bindings.partition_point(|&binding| self.scopes[binding].kind.is_var());

        let (env, level) = (self.allocate_temporary(), self.current.level + 1);
        let (var_count, slot_count) = (
            vars_end.min(u8::MAX.into()) as u8,
            self.function.emitter.narrow_operand(first_slot + bindings.len()),
        );
        self.emit(Op::NewEnv { var_count, dst: env, parent: self.current.env, slot_count });
        (self.current.env, self.current.level) = (env, level);
        if vars_end > var_count.into() {
            let src = self.load_immediate(ImmediateConstant::Undefined);
            (var_count.into()..vars_end as u16).for_each(|slot| self.emit(Op::SetSlot { env, slot, src }));
            self.function.emitter.top -= 1;
        }
        let slots =
            bindings.into_iter().enumerate().map(|(index, binding)| (binding, (first_slot + index) as u16));
        slots
            .clone()
            .for_each(|(binding, slot)| self.storage[binding.index()] = Storage::Slot { env, level, slot });
        if is_named {
            let role = match scope.kind {
                ScopeKind::With => ScopeRole::With,
                _ if scope.extensible => role.unwrap_or(ScopeRole::Variables),
                _ => ScopeRole::Block,
            };
            let slots = slots
                .map(|(id, slot)| (self.scopes[id].name.clone().into(), (slot, self.scopes[id].kind)))
                .collect();
            let names = self
                .function
                .emitter
                .add_constant(Constant::ScopeNames(Arc::new(ScopeNames { slots, role })));
            self.emit(Op::NameEnv { names, env });
        }
    }

    /// The end of a scope's creation stage: its function declarations get their values.
    pub(super) fn instantiate_functions(&mut self, statements: &[Stmt]) {
        for declaration in statements.iter().filter_map(as_function_declaration) {
            self.instantiate_function(&declaration.ident.sym, &declaration.function);
        }
    }

    pub(super) fn instantiate_module_functions(&mut self, module: &Module) {
        for item in &module.body {
            match item {
                ModuleItem::Stmt(statement) => self.instantiate_functions(std::slice::from_ref(statement)),
                ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(export)) if let Decl::Fn(it) = &export.decl => {
                    self.instantiate_function(&it.ident.sym, &it.function);
                }
                ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(export))
                    if let DefaultDecl::Fn(it) = &export.decl =>
                {
                    let name =
                        it.ident.as_ref().map_or(implicit::DEFAULT_EXPORT.into(), |ident| ident.sym.clone());
                    self.instantiate_function(&name, &it.function);
                }
                _ => {}
            }
        }
    }

    fn instantiate_function(&mut self, name: &swc_atoms::Atom, function: &swc_ecma_ast::Function) {
        let binding =
            self.scopes.find_declaration(self.current.scope, name).expect("the analysis declared it here");
        let name = Text::from(if name == implicit::DEFAULT_EXPORT { "default".into() } else { name.clone() });
        self.initialize_binding_with(binding, |this, dst| {
            this.compile_closure(function, CodeKind::Function, function.span, Naming::Static(&name), dst)
        });
    }
}

fn as_function_declaration(mut statement: &Stmt) -> Option<&FnDecl> {
    while let Stmt::Labeled(labeled) = statement {
        statement = &labeled.body;
    }
    statement.as_decl()?.as_fn_decl()
}
