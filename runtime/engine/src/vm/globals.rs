//! Global and module-level bindings. Each is stored in a [`PropertyCell`], which inline caches refer to.

use unsugar_syntax::scope::BindingKind;

use super::{Completion, Throw, Vm};
use crate::bytecode::Text;
use crate::heap::Gc;
use crate::module::ModuleBinding;
use crate::object::{Attributes, Property, PropertyCell};
use crate::value::{Key, Value};

impl Vm {
    /// A binding of the running code's module, or a global `let`, `const` or `class`.
    fn find_declarative_binding(&self, key: Key) -> Option<ModuleBinding> {
        let find_lexical =
            || self.realm().lexicals.borrow().get(&key).map(|&cell| ModuleBinding { cell, is_import: false });
        self.get_module_binding(self.code().module, key).or_else(find_lexical)
    }

    /// The cell of the global object's own data property `key`. `None` also if caches are disabled.
    fn get_global_property_cell(&mut self, key: Key) -> Option<Gc<PropertyCell>> {
        self.caches.is_enabled().then(|| self.get_or_create_property_cell(self.realm().global, key))?
    }

    pub(super) fn is_declarative_global(&self, key: Key) -> bool {
        self.find_declarative_binding(key).is_some()
    }

    #[cold]
    pub fn throw_tdz_error(&mut self, name: &Text) -> Throw {
        self.throw_reference_error(match &*name.to_string_lossy() {
            "this" => "Must call super constructor in derived class before accessing 'this' or returning from derived constructor".into(),
            name => format!("Cannot access '{name}' before initialization"),
        })
    }

    #[cold]
    pub(super) fn throw_not_defined(&mut self, key: Key) -> Throw {
        self.throw_reference_error(format!("{key} is not defined"))
    }

    #[cold]
    pub(super) fn throw_constant_assignment(&mut self) -> Throw {
        self.throw_type_error("Assignment to constant variable.")
    }

    /// A top-level `let`, `const` or `class`, for the host. It reads as `undefined` in its TDZ.
    pub fn get_global_lexical(&mut self, key: Key) -> Option<Value> {
        let cell = *self.realm().lexicals.borrow().get(&key)?;
        Some(self.root_value(cell.value.get().unless_hole().unwrap_or_default()))
    }

    pub fn get_global_lexical_names(&self) -> Vec<Key> {
        self.realm().lexicals.borrow().keys().copied().collect()
    }

    pub(super) fn has_global(&mut self, cache_index: u32) -> Completion<bool> {
        let key = self.get_cache_key(self.code(), cache_index);
        Ok(self.is_declarative_global(key) || self.has_property(self.realm().global, key)?)
    }

    /// With `allows_undeclared`, as for `typeof`, an unresolvable name is `undefined`.
    pub(super) fn get_global(&mut self, cache_index: u32, allows_undeclared: bool) -> Completion<Value> {
        let code = self.code();
        let (key, global) = (self.get_cache_key(code, cache_index), code.realm.global);
        if let Some(cell) = self
            .find_declarative_binding(key)
            .map(|it| it.cell)
            .or_else(|| self.get_global_property_cell(key))
        {
            self.cache_global(code, cache_index, cell);
            return cell
                .value
                .get()
                .unless_hole()
                .ok_or_else(|| self.throw_tdz_error(&code.bytecode.cache_names[cache_index as usize]));
        }
        match self.has_property(global, key)? {
            true => self.enter_get(global, key, global.into()),
            false if allows_undeclared => Ok(Value::UNDEFINED),
            false => Err(self.throw_not_defined(key)),
        }
    }

    pub(super) fn set_global(&mut self, cache_index: u32, value: Value) -> Completion<()> {
        let code = self.code();
        let (key, global) = (self.get_cache_key(code, cache_index), code.realm.global);
        match self.find_declarative_binding(key) {
            Some(binding) if !binding.is_import && binding.cell.value.get().is_hole() => {
                Err(self.throw_tdz_error(&code.bytecode.cache_names[cache_index as usize]))
            }
            Some(binding) if binding.is_import || !binding.cell.writable.get() => {
                Err(self.throw_constant_assignment())
            }
            Some(binding) => {
                self.cache_global(code, cache_index, binding.cell);
                binding.cell.write(value);
                Ok(())
            }
            None => {
                match self.get_global_property_cell(key) {
                    Some(cell) => self.cache_global(code, cache_index, cell),
                    None if self.is_strict_code() && !self.has_property(global, key)? => {
                        return Err(self.throw_not_defined(key));
                    }
                    None => {}
                }
                self.put_value(global.into(), key, value, global.into())
            }
        }
    }

    pub(super) fn init_global(&mut self, cache_index: u32, value: Value) {
        let key = self.get_cache_key(self.code(), cache_index);
        self.find_declarative_binding(key)
            .expect("the binding is declared before its code runs")
            .cell
            .write(value);
    }

    /// Creates the global bindings of a script or an `eval`, or none of them if one conflicts.
    /// #sec-globaldeclarationinstantiation
    pub(super) fn declare_globals(
        &mut self,
        declarations: &[(Key, BindingKind)],
        is_deletable: bool,
    ) -> Completion<()> {
        let realm = self.realm();
        let is_lexical = |key| realm.lexicals.borrow().contains_key(&key);
        let is_non_configurable = |vm: &mut Self, key| {
            vm.get_own_attributes(realm.global, key).is_some_and(|it| !it.has(Attributes::CONFIGURABLE))
        };
        for &(key, kind) in declarations {
            if kind != BindingKind::BlockFunctionVar
                && (is_lexical(key) || (!kind.is_var() && is_non_configurable(self, key)))
            {
                return Err(self.throw_already_declared(key));
            }
        }
        for &(key, kind) in declarations {
            let can_declare = match (kind, self.get_own_attributes(realm.global, key)) {
                (BindingKind::Function | BindingKind::Var, None) => realm.global.is_marked_extensible(),
                (BindingKind::Function, Some(attributes)) => {
                    attributes.has(Attributes::CONFIGURABLE)
                        || (attributes.has(Attributes::WRITABLE) && attributes.has(Attributes::ENUMERABLE))
                }
                _ => true,
            };
            if !can_declare {
                return Err(self.throw_type_error(format!("Cannot declare the global '{key}'")));
            }
        }
        let initial_property =
            Property::data(Value::UNDEFINED, Attributes::ALL.with(Attributes::CONFIGURABLE, is_deletable));
        let (functions, others): (Vec<_>, Vec<_>) =
            declarations.iter().partition(|it| it.1 == BindingKind::Function);
        for (key, kind) in functions.into_iter().chain(others) {
            let is_new = self.get_own_attributes(realm.global, key).is_none();
            if !kind.is_var() {
                self.unlink_property(realm.global, key);
                realm
                    .lexicals
                    .borrow_mut(realm)
                    .insert(key, self.heap.allocate_gc(PropertyCell::new(Value::HOLE, !kind.is_constant())));
            } else if !is_lexical(key)
                && (is_new || (kind == BindingKind::Function && !is_non_configurable(self, key)))
            {
                self.define_own_property(realm.global, key, &initial_property.into())?;
            }
        }
        Ok(())
    }

    #[cold]
    pub(super) fn throw_already_declared(&mut self, key: Key) -> Throw {
        self.throw_syntax_error(format!("Identifier '{key}' has already been declared"))
    }
}
