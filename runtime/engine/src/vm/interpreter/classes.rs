//! Handlers for classes, methods and private members.

use std::ops::ControlFlow::Continue;

use super::{Dispatch, Interpreter};
use crate::bytecode::{ConstantId, MethodRole, Reg};
use crate::object::{Accessor, Attributes, Closure, Descriptor, Instance, Object, Property};
use crate::value::{Key, Name, Rope, SymbolKind, Value};
use crate::vm::{Completion, Vm};

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn new_class(&mut self, class: Reg, parent: Reg) -> Dispatch {
        self.exit_with_result(class.plus(1), move |vm, registers| {
            vm.new_class(registers.get_closure(class), registers.get(parent))
        })
    }

    #[inline(always)]
    pub(super) fn define_method(
        &mut self,
        role: MethodRole,
        object: Reg,
        key: Reg,
        function: Reg,
        is_enumerable: bool,
    ) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            let (object, method) = (registers.get_object(object), registers.get_closure(function));
            vm.define_method(role, object, registers.get(key), method, is_enumerable)
        })
    }

    #[inline(always)]
    pub(super) fn name_function(&mut self, role: MethodRole, function: Reg, key: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            let key = vm.to_property_key(registers.get(key))?;
            vm.set_function_name(registers.get_object(function), role.get_name_prefix(), key)
        })
    }

    #[inline(always)]
    pub(super) fn set_home(&mut self, function: Reg, home: Reg) -> Dispatch {
        self.exit_with_effect(move |_, registers| {
            let function = registers.get_closure(function);
            function.home.set(function, Some(registers.get_object(home)));
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn set_fields(&mut self, class: Reg, function: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            let class = registers.get_closure(class);
            class.code.has_fields.set(true);
            vm.put_data_property(
                class.object(),
                Name::InstanceFields,
                registers.get(function),
                Attributes::NONE,
            );
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn init_fields(&mut self, class: Reg, this: Reg) -> Dispatch {
        let (class, instance) = (self.registers.get_closure(class), self.get(this));
        match class.code.has_fields.get() {
            true => self.call_runtime(this, |vm| vm.init_fields(class.object(), instance)),
            false => Continue(()),
        }
    }

    #[inline(always)]
    pub(super) fn load_super_constructor(&mut self, dst: Reg, function: Reg) -> Dispatch {
        self.set(dst, self.registers.get_object(function).prototype())
    }

    #[inline(always)]
    pub(super) fn load_super_base(&mut self, dst: Reg, function: Reg) -> Dispatch {
        self.set(dst, self.registers.get_closure(function).home.get().and_then(Object::prototype))
    }

    #[inline(always)]
    pub(super) fn new_private_name(&mut self, dst: Reg, name: ConstantId) -> Dispatch {
        self.exit_with_result(dst, move |vm, _| {
            let description = vm.code().constants()[name.get() as usize].get();
            Ok(vm.new_symbol(description.as_string().and_then(Rope::as_flat), SymbolKind::Private))
        })
    }

    #[inline(always)]
    pub(super) fn define_private(&mut self, role: MethodRole, object: Reg, name: Reg, src: Reg) -> Dispatch {
        self.exit_with_effect(move |vm, registers| {
            vm.define_private(
                role,
                registers.get_object(object),
                to_private_key(registers.get(name)),
                registers.get(src),
            )
        })
    }

    #[inline(always)]
    pub(super) fn get_private(&mut self, dst: Reg, target: Value, name: Value) -> Dispatch {
        match target.as_object().and_then(|object| self.vm.caches.load_own(object, Key::from_stored(name))) {
            Some(value) => self.set(dst, value),
            None => self.call_runtime(dst, |vm| vm.get_private(target, to_private_key(name))),
        }
    }

    #[inline(always)]
    pub(super) fn set_private(&mut self, target: Value, name: Value, src: Reg) -> Dispatch {
        let value = self.get(src);
        if let Some(object) = target.as_object()
            && let Some(entry) = self.vm.caches.probe(object.shape(), Key::from_stored(name))
            && entry.overwrite(object, value)
        {
            return Continue(());
        }
        self.call_runtime(src, |vm| vm.set_private(target, to_private_key(name), value))
    }
}

impl Vm {
    /// Returns the prototype. `parent` is a hole without `extends`.
    fn new_class(&mut self, class: Instance<Closure>, parent: Value) -> Completion<Object> {
        let inherited = match parent.as_object().filter(|it| it.is_constructor()) {
            Some(parent) => {
                let inherited = self.get(parent, Name::Prototype)?;
                if !inherited.is_object() && !inherited.is_null() {
                    return Err(self.throw_type_error_about(inherited, |it| {
                        format!("Class extends value does not have valid prototype property {it}")
                    }));
                }
                self.put_prototype(class.object(), Some(parent));
                inherited.as_object()
            }
            None if parent.is_hole() => Some(self.realm().object_prototype),
            None if parent.is_null() => None,
            None => {
                return Err(self.throw_type_error_about(parent, |it| {
                    format!("Class extends value {it} is not a constructor or null")
                }));
            }
        };
        let prototype = self.heap.new_object(crate::heap::Kind::Ordinary, self.realm().shapes.object, &[], 0);
        self.make_dictionary(prototype);
        self.put_prototype(prototype, inherited);
        self.put_data_property(prototype, Name::Constructor, class, Attributes::HIDDEN);
        self.put_data_property(class.object(), Name::Prototype, prototype, Attributes::NONE);
        class.home.set(class, Some(prototype));
        Ok(prototype)
    }

    /// #sec-runtime-semantics-methoddefinitionevaluation
    fn define_method(
        &mut self,
        role: MethodRole,
        object: Object,
        key: Value,
        method: Instance<Closure>,
        enumerable: bool,
    ) -> Completion<()> {
        method.home.set(method, Some(object));
        let mut descriptor =
            Descriptor { enumerable: Some(enumerable), configurable: Some(true), ..Descriptor::default() };
        match role {
            MethodRole::Getter => descriptor.get = Some(Some(method.object())),
            MethodRole::Setter => descriptor.set = Some(Some(method.object())),
            MethodRole::Method | MethodRole::Field => {
                (descriptor.value, descriptor.writable) = (Some(method.into()), Some(true))
            }
        }
        let key = self.to_property_key(key)?;
        self.define_property_or_throw(object, key, &descriptor)
    }

    /// Returns `this`, unless it has pushed the frame of the field initialiser. #sec-initializeinstanceelements
    #[inline(never)]
    fn init_fields(&mut self, class: Object, this: Value) -> Completion<Value> {
        let Some(fields) =
            self.peek_property(class, Name::InstanceFields).and_then(|it| it.value()?.as_object())
        else {
            return Ok(this);
        };
        let started = self.enter_call(fields, this, &[]);
        self.discard_call_result(started, this)
    }

    /// #sec-privatefieldadd, #sec-privatemethodoraccessoradd
    fn define_private(&mut self, role: MethodRole, object: Object, key: Key, value: Value) -> Completion<()> {
        let attributes = if role == MethodRole::Field { Attributes::WRITABLE } else { Attributes::NONE };
        if matches!(role, MethodRole::Field | MethodRole::Method)
            && object.try_known_transition(key, attributes, value)
        {
            return Ok(());
        }
        let existing = self.get_private_property(object, key);
        let accessor = existing.map_or(Some(Accessor::default()), Property::accessor);
        let property = match (role, accessor) {
            (MethodRole::Field | MethodRole::Method, _) if existing.is_none() => {
                Property::data(value, attributes)
            }
            (MethodRole::Getter, Some(Accessor { getter: None, setter })) => {
                Property::new_accessor(self, Accessor { getter: value.as_object(), setter }, Attributes::NONE)
            }
            (MethodRole::Setter, Some(Accessor { getter, setter: None })) => {
                Property::new_accessor(self, Accessor { getter, setter: value.as_object() }, Attributes::NONE)
            }
            _ => {
                return Err(
                    self.throw_type_error(format!("Cannot initialize {key} twice on the same object"))
                );
            }
        };
        self.put_property(object, key, property)?;
        Ok(())
    }

    /// #sec-privateget
    #[inline(never)]
    fn get_private(&mut self, target: Value, key: Key) -> Completion<Value> {
        let found = target
            .as_object()
            .and_then(|object| Some((object, self.look_up_property(object, key).filter(|it| it.is_own())?)));
        match found.and_then(|(object, entry)| self.get_found_property(object, entry)) {
            Some(property) if property.accessor().is_some_and(|it| it.getter.is_none()) => {
                Err(self.throw_type_error(format!("'{key}' was defined without a getter")))
            }
            Some(property) => self.enter_read_property(property, target),
            None if target.is_nullish() => self.enter_get_v(target, key),
            None => Err(self.throw_type_error(format!(
                "Cannot read private member {key} from an object whose class did not declare it"
            ))),
        }
    }

    /// #sec-privateset
    #[inline(never)]
    fn set_private(&mut self, target: Value, key: Key, value: Value) -> Completion<Value> {
        let Some((object, entry)) = target
            .as_object()
            .and_then(|object| Some((object, self.look_up_property(object, key).filter(|it| it.is_own())?)))
        else {
            return Err(self.throw_type_error(format!(
                "Cannot write private member {key} to an object whose class did not declare it"
            )));
        };
        if self.try_set_with_lookup(object, key, entry, value) {
            return Ok(value);
        }
        match self.get_found_property(object, entry).and_then(Property::accessor).map(|it| it.setter) {
            Some(Some(setter)) => self.enter_setter(setter, target, value),
            Some(None) => Err(self.throw_type_error(format!("'{key}' was defined without a setter"))),
            None => Err(self.throw_type_error(format!("Private method '{key}' is not writable"))),
        }
    }
}

#[inline]
fn to_private_key(name: Value) -> Key {
    name.as_symbol().expect("the compiler stores a private name in this register").into()
}
