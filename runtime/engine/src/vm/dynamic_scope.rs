//! Run-time resolution of identifiers in scopes that direct `eval` or `with` makes dynamic.
//!
//! Slot 0 of such an environment holds its binding names. Slot 1 holds its extension object: the
//! object of a `with` statement, or an object with the variables that `eval` has declared.

use unsugar_syntax::scope::{BindingKind, HIDDEN_PREFIX, implicit};

use super::code::BindingNames;
use super::{Completion, Env, Vm};
use crate::bytecode::{CodeKind, ScopeRole, Text};
use crate::heap::{Field, Gc};
use crate::object::{Attributes, Object};
use crate::value::{Key, Name, Value};

#[derive(Clone, Copy)]
struct NamedEnvironment {
    env: Env,
    names: Gc<BindingNames>,
}

impl NamedEnvironment {
    fn from_env(env: Env) -> Option<Self> {
        Some(Self { env, names: env.values().first()?.as_gc()? })
    }

    fn iterate_chain(env: Option<Env>) -> impl Iterator<Item = Self> {
        std::iter::successors(env, |env| env.parent()).filter_map(Self::from_env)
    }

    fn get_extension(&self) -> Option<Object> {
        self.env.values()[1].as_object()
    }

    /// The extension object, if `eval` has declared `key` in it.
    fn find_eval_variable_holder(&self, key: Key) -> Option<Object> {
        self.get_extension().filter(|it| it.shape().find_slot(key).is_some())
    }

    fn find_binding(&self, name: &Text) -> Option<(&Field<Value>, BindingKind)> {
        self.names.0.slots.get(name).map(|&(slot, kind)| (&self.env.slots()[usize::from(slot)], kind))
    }

    /// The slot that `var name` redeclares. A function expression's own name is shadowed instead.
    fn find_var_slot(&self, name: &Text) -> Option<&Field<Value>> {
        self.find_binding(name).filter(|it| it.1 != BindingKind::FunctionName).map(|it| it.0)
    }
}

/// The scope in which a sloppy `eval` declares a `var`.
enum VarTarget {
    Function(NamedEnvironment),
    Global,
    /// A lexical binding or a parameter in an intervening scope has the same name.
    Conflict,
}

fn find_var_target(env: Option<Env>, name: &Text) -> VarTarget {
    for scope in NamedEnvironment::iterate_chain(env) {
        let (role, kind) = (scope.names.0.role, scope.find_binding(name).map(|it| it.1));
        let is_parameter = role == ScopeRole::Parameters
            && matches!(kind, Some(BindingKind::Parameter | BindingKind::Arguments));
        if is_parameter || kind.is_some_and(BindingKind::is_lexical) {
            return VarTarget::Conflict;
        }
        if matches!(role, ScopeRole::Variables | ScopeRole::Parameters) {
            return VarTarget::Function(scope);
        }
    }
    VarTarget::Global
}

impl Vm {
    fn get_cache_name(&mut self, cache_index: u32) -> (Text, Key) {
        (
            self.code().bytecode.cache_names[cache_index as usize].clone(),
            self.get_cache_key(self.code(), cache_index),
        )
    }

    /// The environment or `with` object that binds the name, or `undefined` for the global scope.
    /// #sec-getidentifierreference
    pub(super) fn resolve_binding(&mut self, cache_index: u32, env: Option<Env>) -> Completion<Value> {
        let (name, key) = self.get_cache_name(cache_index);
        let is_hidden = |name: &str| {
            name.starts_with([HIDDEN_PREFIX, '#']) || [implicit::THIS, implicit::NEW_TARGET].contains(&name)
        };
        for scope in NamedEnvironment::iterate_chain(env) {
            match scope.get_extension().filter(|_| scope.names.0.role == ScopeRole::With) {
                Some(object)
                    if !name.as_str().is_some_and(is_hidden) && self.has_with_binding(object, key)? =>
                {
                    return Ok(object.into());
                }
                None if scope.find_binding(&name).is_some()
                    || scope.find_eval_variable_holder(key).is_some() =>
                {
                    return Ok(scope.env.into());
                }
                _ => {}
            }
        }
        Ok(Value::UNDEFINED)
    }

    /// `[[HasProperty]]` for an identifier, whose absence is cached too.
    fn has_named_property(&mut self, object: Object, key: Key) -> Completion<bool> {
        match self.look_up_constant_key(object, key) {
            Some(lookup) => Ok(self.get_found_property(object, lookup).is_some()),
            None => self.has_property(object, key),
        }
    }

    /// #sec-object-environment-records-hasbinding-n
    fn has_with_binding(&mut self, object: Object, key: Key) -> Completion<bool> {
        if !self.has_named_property(object, key)? {
            return Ok(false);
        }
        self.get_if_present(object, self.name(Name::SymbolUnscopables))?
            .unwrap_or_default()
            .as_object()
            .map_or(Ok(true), |unscopables| Ok(!self.get(unscopables, key)?.to_boolean()))
    }

    /// The binding may have been deleted since it was resolved, which is an error in strict code.
    fn check_binding_exists(&mut self, object: Object, key: Key) -> Completion<bool> {
        let exists = self.has_named_property(object, key)?;
        if exists || !self.is_strict_code() { Ok(exists) } else { Err(self.throw_not_defined(key)) }
    }

    pub(super) fn get_resolved_binding(
        &mut self,
        cache_index: u32,
        base: Value,
        allows_undeclared: bool,
    ) -> Completion<Value> {
        let ((name, key), scope) =
            (self.get_cache_name(cache_index), base.as_env().and_then(NamedEnvironment::from_env));
        if let Some(scope) = scope.filter(|it| it.find_eval_variable_holder(key).is_none())
            && let Some((slot, _)) = scope.find_binding(&name)
        {
            return slot.get().unless_hole().ok_or_else(|| self.throw_tdz_error(&name));
        }
        match scope.and_then(|it| it.get_extension()).or(base.as_object()) {
            Some(object) if self.check_binding_exists(object, key)? => {
                self.enter_get(object, key, object.into())
            }
            Some(_) => Ok(Value::UNDEFINED),
            None => self.get_global(cache_index, allows_undeclared),
        }
    }

    pub(super) fn set_resolved_binding(
        &mut self,
        cache_index: u32,
        base: Value,
        value: Value,
    ) -> Completion<()> {
        let ((name, key), scope) =
            (self.get_cache_name(cache_index), base.as_env().and_then(NamedEnvironment::from_env));
        if let Some(scope) = scope.filter(|it| it.find_eval_variable_holder(key).is_none())
            && let Some((slot, kind)) = scope.find_binding(&name)
        {
            match kind {
                // Only `super()` writes an implicit binding.
                BindingKind::Implicit if !slot.get().is_hole() => {
                    return Err(self.throw_reference_error("Super constructor may only be called once"));
                }
                BindingKind::Implicit => slot.set(scope.env, value),
                _ if slot.get().is_hole() => return Err(self.throw_tdz_error(&name)),
                BindingKind::FunctionName if !self.is_strict_code() => {}
                _ if kind.is_constant() => return Err(self.throw_constant_assignment()),
                _ => slot.set(scope.env, value),
            }
            return Ok(());
        }
        let Some(object) = scope.and_then(|it| it.get_extension()).or(base.as_object()) else {
            return self.set_global(cache_index, value);
        };
        self.check_binding_exists(object, key)?;
        self.put_value(object.into(), key, value, object.into())
    }

    pub(super) fn delete_resolved_binding(&mut self, cache_index: u32, base: Value) -> Completion<bool> {
        let (_, key) = self.get_cache_name(cache_index);
        let object = match base.as_env().and_then(NamedEnvironment::from_env) {
            Some(scope) => scope.find_eval_variable_holder(key),
            None => {
                base.as_object().or_else(|| (!self.is_declarative_global(key)).then(|| self.realm().global))
            }
        };
        object.map_or(Ok(false), |object| self.try_delete(object, key))
    }

    /// The creation stage of a script, or of a sloppy `eval` in `env`. #sec-evaldeclarationinstantiation
    pub(super) fn instantiate_declarations(
        &mut self,
        declarations: &[(Text, BindingKind)],
        env: Option<Env>,
    ) -> Completion<()> {
        let (mut globals, mut eval_variables) = (Vec::new(), Vec::new());
        for (name, kind) in declarations {
            let key = self.key(name);
            match find_var_target(env, name) {
                VarTarget::Global => globals.push((key, *kind)),
                VarTarget::Function(scope)
                    if scope.find_var_slot(name).is_none()
                        && scope.find_eval_variable_holder(key).is_none() =>
                {
                    eval_variables.push((scope, key))
                }
                VarTarget::Conflict if *kind != BindingKind::BlockFunctionVar => {
                    return Err(self.throw_already_declared(key));
                }
                VarTarget::Function(_) | VarTarget::Conflict => {}
            }
        }
        for (scope, key) in eval_variables {
            let variables = scope.get_extension().unwrap_or_else(|| self.new_object_with_prototype(None));
            scope.env.set_slot(1, variables.into());
            self.put_data_property(variables, key, Value::UNDEFINED, Attributes::ALL);
        }
        self.declare_globals(&globals, self.code().bytecode.kind == CodeKind::Eval)
    }

    /// Assigns a variable that `instantiate_declarations` created, skipping `with` objects and `catch` parameters.
    pub(super) fn set_declared_variable(
        &mut self,
        cache_index: u32,
        env: Option<Env>,
        value: Value,
    ) -> Completion<()> {
        let (name, key) = self.get_cache_name(cache_index);
        let object = match find_var_target(env, &name) {
            VarTarget::Function(scope) if let Some(slot) = scope.find_var_slot(&name) => {
                slot.set(scope.env, value);
                None
            }
            VarTarget::Function(scope) => scope.get_extension(),
            VarTarget::Global if !self.is_declarative_global(key) => Some(self.realm().global),
            VarTarget::Global | VarTarget::Conflict => None,
        };
        object.map_or(Ok(()), |object| self.try_set(object, key, value, object.into()).map(drop))
    }
}
