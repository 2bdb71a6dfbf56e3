//! Function objects. Their `length`, `name` and `prototype` are materialized on first access.

use super::{Attributes, Instance, Object, ObjectData, Shape, flags};
use crate::builtins::generator;
use crate::bytecode::FunctionKind;
use crate::heap::{Field, Gc, Heap, Kind, mark_fields};
use crate::value::{Key, Name, StringBuilder, Value};
use crate::vm::{Args, Code, Completion, Env, Realm, Vm};

/// The second parameter is `this`; for a constructor it is `new.target` instead, `undefined` in a call.
pub type NativeFn = fn(&mut Vm, Value, Args) -> Completion<Value>;

/// An iterator's `next`, without the result object: `None` when done.
pub type StepFn = fn(&mut Vm, Value) -> Completion<Option<Value>>;

/// A function defined in JavaScript.
pub struct Closure {
    pub code: Gc<Code>,
    pub env: Option<Env>,
    /// `[[HomeObject]]`: `super` property lookups start at its prototype.
    pub home: Field<Option<Object>>,
    /// The root shape that `new` last used.
    instance_shape: Field<Option<Gc<Shape>>>,
}

mark_fields!(Closure: code, env, home, instance_shape);

impl ObjectData for Closure {
    const KIND: Kind = Kind::Closure;
}

/// A function written in Rust.
pub struct Native {
    pub function: NativeFn,
    pub realm: Gc<Realm>,
    pub name: &'static str,
    pub length: u8,
    pub builtin_id: BuiltinId,
    pub step: Option<StepFn>,
    /// See [`Args::get_capture`].
    pub captures: Option<Env>,
}

mark_fields!(Native: realm, captures; plain: function, name, length, builtin_id, step);

impl ObjectData for Native {
    const KIND: Kind = Kind::Native;
}

/// Identifies the built-in functions that fast paths check for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuiltinId {
    None,
    Eval,
    HasInstance,
    /// The `Array` constructor.
    Array,
    ArrayValues,
    ArrayIteratorNext,
    GeneratorNext,
    MapSet,
    SetAdd,
    TypedArrayLength,
    /// The default `get [Symbol.species]`, which returns `this`.
    Species,
    /// `%Iterator.prototype%[Symbol.iterator]`
    IteratorItself,
    PromiseThen,
}

pub struct Bound {
    pub target: Object,
    pub this: Value,
    pub arguments: Env,
}

mark_fields!(Bound: target, this, arguments);

impl ObjectData for Bound {
    const KIND: Kind = Kind::Bound;
}

/// After `length` and `name`. A constructor's `prototype` is not configurable, and compaction does not move it.
pub(super) const PROTOTYPE_SLOT: u32 = 2;

impl Value {
    #[inline(always)]
    pub fn builtin_id(self) -> BuiltinId {
        self.data::<Native>().map_or(BuiltinId::None, |native| native.builtin_id)
    }
}

impl Object {
    /// The values passed to [`Vm::new_function`].
    #[inline]
    pub fn get_captures(self) -> Env {
        self.data::<Native>().and_then(|it| it.captures).expect("the function was created with captures")
    }
}

impl Instance<Closure> {
    /// The shape for `this` when the closure is `new.target`, if it is cached and still valid.
    #[inline(always)]
    pub fn instance_shape(self) -> Option<Gc<Shape>> {
        // SAFETY: `instance_shape` is cached only after `prototype` was found in `PROTOTYPE_SLOT`.
        let prototype = || unsafe { self.object().get_slot_unchecked(PROTOTYPE_SLOT).get() };
        self.instance_shape.get().filter(|shape| Value::from(shape.prototype()) == prototype())
    }
}

impl Heap {
    /// The result is unrooted.
    #[inline(always)]
    pub fn new_closure(&mut self, code: Gc<Code>, env: Option<Env>) -> Instance<Closure> {
        let data = Closure { code, env, home: Field::new(None), instance_shape: Field::new(None) };
        let closure = self.new_instance(Kind::Closure, code.closure_shape, data, 0);
        closure.object().header().set_flags(code.closure_flags);
        closure
    }
}

impl Vm {
    /// Creates a built-in function that closes over `captures`: see [`Args::get_capture`].
    pub fn new_function(
        &mut self,
        name: &'static str,
        length: u8,
        function: NativeFn,
        captures: &[Value],
    ) -> Object {
        let captures = (!captures.is_empty()).then(|| self.heap.new_env_with(captures));
        self.new_native(Native {
            function,
            realm: self.realm(),
            name,
            length,
            builtin_id: BuiltinId::None,
            step: None,
            captures,
        })
    }

    /// Creates a built-in function with the name, length and captures of `sibling` that calls `function`.
    pub fn new_sibling_function(&mut self, sibling: Object, function: NativeFn) -> Object {
        self.new_native(Native {
            function,
            ..*sibling.data::<Native>().expect("`sibling` is a native function")
        })
    }

    pub fn new_native(&mut self, native: Native) -> Object {
        let function = self.heap.new_instance(Kind::Native, native.realm.shapes.function, native, 0);
        self.root_value(function.object())
    }

    /// The caller defines `length` and `name`. #sec-boundfunctioncreate
    pub fn new_bound_function(
        &mut self,
        target: Object,
        this: Value,
        arguments: &[Value],
    ) -> Completion<Object> {
        let prototype = self.get_prototype_of(target)?;
        let arguments = self.heap.new_env_with(arguments);
        let bound = self.new_instance(prototype, Bound { target, this, arguments }).object();
        if target.is_constructor() {
            bound.header().set_flags(flags::CONSTRUCTOR);
        }
        Ok(bound)
    }

    #[inline(always)]
    pub(super) fn materialize_for_key(&mut self, object: Object, key: Key) {
        if object.shape().is_lazy
            && [Name::Length, Name::Name, Name::Prototype].iter().any(|&it| self.name(it) == key)
        {
            self.materialize_function(object);
        }
    }

    #[inline(always)]
    pub fn materialize_if_lazy(&mut self, object: Object) {
        if object.shape().is_lazy {
            self.materialize_function(object);
        }
    }

    #[cold]
    fn materialize_function(&mut self, function: Object) {
        let shape = self.get_root_shape(function.prototype(), Kind::Ordinary);
        function.replace_empty_shape(shape);
        if let Some(native) = function.data::<Native>() {
            let name = self.new_string(native.name);
            return self.put_length_and_name(function, native.length.into(), name.into());
        }
        let Some(code) = function.data::<Closure>().map(|closure| closure.code) else { return };
        let name = self.intern_text(&code.bytecode.name);
        self.put_length_and_name(function, code.bytecode.length.into(), name.into());
        let parent_prototype = match code.bytecode.function_kind {
            FunctionKind::Generator => self.get_realm_intrinsic(code.realm, &generator::PROTOTYPE),
            FunctionKind::AsyncGenerator => self.get_realm_intrinsic(code.realm, &generator::ASYNC_PROTOTYPE),
            _ if function.is_constructor() && !code.bytecode.kind.is_class() => code.realm.object_prototype,
            _ => return,
        };
        let prototype = self.new_object_with_prototype(Some(parent_prototype));
        if function.is_constructor() {
            self.put_data_property(prototype, Name::Constructor, function, Attributes::HIDDEN);
        }
        self.put_data_property(function, Name::Prototype, prototype, Attributes::WRITABLE);
    }

    pub fn put_length_and_name(&mut self, function: Object, length: Value, name: Value) {
        self.put_data_property(function, Name::Length, length, Attributes::CONFIGURABLE);
        self.put_data_property(function, Name::Name, name, Attributes::CONFIGURABLE);
    }

    /// A non-empty `prefix` includes its trailing space. #sec-setfunctionname
    pub fn set_function_name(&mut self, function: Object, prefix: &str, key: Key) -> Completion<()> {
        let mut name = StringBuilder::default();
        name.push_str(prefix);
        match key.as_symbol().filter(|_| !key.is_private()).map(|symbol| symbol.description) {
            Some(None) => {}
            Some(Some(description)) => {
                name.push_str("[");
                name.push(description.units());
                name.push_str("]");
            }
            None => match key.as_atom() {
                Some(atom) => name.push(atom.units()),
                None => name.push_str(&key.to_string()),
            },
        }
        let name = name.finish(self)?;
        self.put_data_property(function, Name::Name, name, Attributes::CONFIGURABLE);
        Ok(())
    }

    /// The root shape for the `this` of a base constructor.
    pub fn get_shape_for_construct(&mut self, new_target: Object) -> Completion<Gc<Shape>> {
        let closure = new_target.data::<Closure>();
        if let Some(shape) = closure.and_then(Instance::instance_shape) {
            return Ok(shape);
        }
        let prototype =
            self.get_prototype_from_constructor(new_target.into(), &crate::builtins::object::PROTOTYPE)?;
        let shape = self.get_root_shape(Some(prototype), Kind::Ordinary);
        let slot = new_target.shape().find_slot(self.name(Name::Prototype));
        if let Some(closure) = closure.filter(|_| slot.is_some_and(|it| it.index == PROTOTYPE_SLOT))
            && self.caches.is_enabled()
        {
            closure.instance_shape.set(closure, Some(shape));
        }
        Ok(shape)
    }
}
