//! Realms: a global object, global lexical bindings, and intrinsics that are created on first use.

use std::any::TypeId;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Code, Completion, Vm};
use crate::builtins::{self, Builtin};
use crate::bytecode::{Bytecode, Reg};
use crate::heap::{Field, Gc, GcRefCell, Kind, Mark, mark_fields};
use crate::object::{ArgumentsTemplate, Attributes, BuiltinId, Native, Object, PropertyCell, Shape};
use crate::value::{Key, Name, Value};

pub struct Realm {
    pub shapes: Shapes,
    pub global: Object,
    pub object_prototype: Object,
    /// Frequently used intrinsics, set on first use.
    string_prototype: Field<Option<Object>>,
    number_prototype: Field<Option<Object>>,
    pub(super) array_iterator_prototype: Field<Option<Object>>,
    pub arguments_template: Field<Option<Gc<ArgumentsTemplate>>>,
    /// Top-level `let`, `const` and `class`.
    pub(super) lexicals: GcRefCell<FxHashMap<Key, Gc<PropertyCell>>>,
    /// Keyed by [`Builtin::address`].
    pub(super) intrinsics: GcRefCell<FxHashMap<usize, Object>>,
    host_code: Field<Option<Gc<Code>>>,
    states: GcRefCell<States>,
}

/// The shapes of new objects, arrays, functions and iterator results.
pub struct Shapes {
    pub object: Gc<Shape>,
    pub array: Gc<Shape>,
    pub function: Gc<Shape>,
    pub iterator_result: Gc<Shape>,
}

mark_fields!(Shapes: object, array, function, iterator_result);

mark_fields!(Realm: shapes, global, object_prototype, string_prototype, number_prototype, array_iterator_prototype,
    arguments_template, lexicals, intrinsics, host_code, states);

impl Realm {
    /// The field for the prototype of a string or number. These have no own named property but `length`,
    /// so an inline cache can use the prototype as the receiver.
    #[inline(always)]
    fn get_prototype_field(&self, primitive: Value) -> Option<&Field<Option<Object>>> {
        match primitive.is_string() {
            true => Some(&self.string_prototype),
            false => primitive.is_number().then_some(&self.number_prototype),
        }
    }

    /// The result of an earlier [`Vm::cache_primitive_prototype`].
    #[inline(always)]
    pub(super) fn get_cached_prototype(&self, primitive: Value) -> Option<Object> {
        self.get_prototype_field(primitive)?.get()
    }
}

/// The state that built-ins keep between calls: one value of each type.
#[derive(Default)]
pub struct States(FxHashMap<TypeId, Value>);

mark_fields!(States: 0);

impl States {
    #[inline]
    fn get<T: Mark>(&self) -> Option<Gc<T>> {
        self.0.get(&TypeId::of::<T>())?.as_gc()
    }

    fn insert<T: Mark>(&mut self, state: Gc<T>) -> Gc<T> {
        self.0.insert(TypeId::of::<T>(), state.into());
        state
    }
}

impl Vm {
    #[inline(always)]
    pub fn realm(&self) -> Gc<Realm> {
        self.stack.frame().code.realm
    }

    /// The current realm's copy of a built-in object.
    #[inline]
    pub fn get_intrinsic(&mut self, builtin: &'static Builtin) -> Object {
        self.get_realm_intrinsic(self.realm(), builtin)
    }

    #[inline]
    pub fn get_realm_intrinsic(&mut self, realm: Gc<Realm>, builtin: &'static Builtin) -> Object {
        let existing = realm.intrinsics.borrow().get(&builtin.address()).copied();
        existing.unwrap_or_else(|| self.create_intrinsic(realm, builtin))
    }

    #[inline]
    pub(super) fn get_frequent_intrinsic(
        &mut self,
        field: &Field<Option<Object>>,
        builtin: &'static Builtin,
    ) -> Object {
        field.get().unwrap_or_else(|| {
            field.set(self.realm(), Some(self.get_intrinsic(builtin)));
            self.get_intrinsic(builtin)
        })
    }

    /// Returns the prototype of a string or a number, and stores it in the realm.
    pub(super) fn cache_primitive_prototype(&mut self, primitive: Value) -> Option<Object> {
        let realm = self.realm();
        let field = realm.get_prototype_field(primitive)?;
        field.set(realm, Some(self.get_primitive_prototype(primitive)));
        field.get()
    }

    #[cold]
    fn create_intrinsic(&mut self, realm: Gc<Realm>, builtin: &'static Builtin) -> Object {
        let object = builtin.allocate(self, realm);
        // Allocating its prototype may have registered `builtin` already.
        let registered = *realm.intrinsics.borrow_mut(realm).entry(builtin.address()).or_insert(object);
        if registered == object {
            builtin.install(self, realm, object);
        }
        registered
    }

    /// The engine's singleton `T`, such as the symbol registry.
    pub fn get_engine_state<T: Mark + Default>(&mut self) -> Gc<T> {
        self.states.get().unwrap_or_else(|| self.states.insert(self.heap.allocate_gc(T::default())))
    }

    /// The current realm's singleton `T`, such as its cached shapes.
    #[inline]
    pub fn get_realm_state<T: Mark>(&mut self, create_state: impl FnOnce(&mut Self) -> T) -> Gc<T> {
        let realm = self.realm();
        let existing = realm.states.borrow().get();
        existing.unwrap_or_else(|| {
            let state = create_state(self);
            realm.states.borrow_mut(realm).insert(self.heap.allocate_gc(state))
        })
    }

    pub fn with_realm<T>(
        &mut self,
        realm: Gc<Realm>,
        operation: impl FnOnce(&mut Self) -> Completion<T>,
    ) -> Completion<T> {
        let registers = self.stack.top();
        self.reserve_registers(registers)?;
        // SAFETY: `reserve_registers` succeeded for `registers`, and `host_code` has no instructions, so it needs no linking.
        unsafe {
            self.stack.push(
                realm.host_code.get().expect("`new_realm` sets `host_code`"),
                registers,
                Reg(0),
                0,
            )
        };
        let result = operation(self);
        self.stack.pop();
        result
    }

    pub(super) fn enter_first_realm(&mut self) {
        let realm = self.new_realm();
        self.replace_host_realm(realm);
    }

    /// Makes `realm` the one in which the host's calls run. No script may be running.
    pub fn replace_host_realm(&mut self, realm: Gc<Realm>) {
        self.stack.push_host_frame(realm.host_code.get().expect("`new_realm` sets `host_code`"));
    }

    /// Does not require a current realm. #sec-initializehostdefinedrealm
    pub fn new_realm(&mut self) -> Gc<Realm> {
        let root = self.get_root_shape(None, Kind::Ordinary);
        let object_prototype = self.heap.new_object(Kind::Ordinary, root, &[], 0);
        object_prototype.make_prototype_immutable(self);
        let object = self.get_root_shape(Some(object_prototype), Kind::Ordinary);
        let global = self.heap.new_object(Kind::Ordinary, object, &[], 0);
        self.make_dictionary(global);
        let root = self.get_root_shape(Some(object_prototype), Kind::Array);
        let array_prototype = self.heap.new_object(Kind::Array, root, &[], 0);
        let array = self.get_root_shape(Some(array_prototype), Kind::Array);
        let keys = [Name::Value, Name::Done].map(|name| self.name(name));
        let iterator_result = keys
            .into_iter()
            .fold(object, |shape, key| self.heap.get_or_add_transition(shape, key, Attributes::ALL));

        // `Function.prototype` needs the realm, whose shape for functions needs `Function.prototype`.
        let function = self.heap.allocate_gc(Shape::new_lazy_function(object_prototype));
        let realm = self.allocate_gc(Realm {
            shapes: Shapes { object, array, function, iterator_result },
            global,
            object_prototype,
            string_prototype: Field::new(None),
            number_prototype: Field::new(None),
            array_iterator_prototype: Field::new(None),
            arguments_template: Field::new(None),
            lexicals: GcRefCell::default(),
            intrinsics: GcRefCell::default(),
            host_code: Field::new(None),
            states: GcRefCell::default(),
        });
        let return_undefined = |_: &mut Self, _, _| Ok(Value::UNDEFINED);
        let function_prototype = self.new_native(Native {
            function: return_undefined,
            realm,
            name: "",
            length: 0,
            builtin_id: BuiltinId::None,
            step: None,
            captures: None,
        });
        self.complete_function_shape(function, function_prototype);

        let host = Bytecode::for_host_frame();
        realm.host_code.set(realm, Some(self.new_code(Arc::new(host), realm, Value::UNDEFINED)));
        let initial_intrinsics = [
            (&builtins::object::PROTOTYPE, object_prototype),
            (&builtins::function::PROTOTYPE, function_prototype),
            (&builtins::array::PROTOTYPE, array_prototype),
        ];
        realm
            .intrinsics
            .borrow_mut(realm)
            .extend(initial_intrinsics.map(|(builtin, object)| (builtin.address(), object)));
        initial_intrinsics.into_iter().for_each(|(builtin, object)| builtin.install(self, realm, object));
        builtins::global::GLOBAL.install(self, realm, global);
        self.hooks().globals.iter().for_each(|member| member.install(self, realm, global));
        self.put_data_property(global, "globalThis", global, Attributes::HIDDEN);
        realm
    }
}
