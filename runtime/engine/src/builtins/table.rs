//! Built-in objects as static tables. A realm instantiates each object on first use.

use crate::heap::Gc;
use crate::object::{
    Accessor, Attributes, BuiltinId, Native, NativeFn, Object, PendingValue, Property, PropertyCell, StepFn,
    flags,
};
use crate::value::{Key, Value};
use crate::vm::{Args, Completion, Realm, Vm};

/// One intrinsic object. Declare it as a `static`, since its address is its identity.
pub struct Builtin {
    kind: BuiltinKind,
    parent: Option<&'static Builtin>,
    /// A constructor's prototype, or a prototype's constructor.
    prototype_or_constructor: Option<&'static Builtin>,
    members: &'static [Member],
    shared_members: &'static [Member],
    initializer: Option<fn(&mut Vm, Object)>,
}

#[derive(Clone, Copy)]
enum BuiltinKind {
    Object,
    /// A wrapper object for the primitive that the function returns.
    Wrapper(fn(&mut Vm) -> Value),
    Function(Function),
    Constructor(Function),
}

#[derive(Clone, Copy)]
struct Function {
    name: &'static str,
    length: u8,
    body: NativeFn,
    builtin_id: BuiltinId,
    step: Option<StepFn>,
}

impl Function {
    const fn new(name: &'static str, length: u8, body: NativeFn) -> Self {
        Self { name, length, body, builtin_id: BuiltinId::None, step: None }
    }

    fn allocate(self, vm: &mut Vm, realm: Gc<Realm>) -> Object {
        let Self { name, length, body: function, builtin_id, step } = self;
        vm.new_native(Native { function, realm, name, length, builtin_id, step, captures: None })
    }
}

impl Builtin {
    const fn new(kind: BuiltinKind, prototype_or_constructor: Option<&'static Builtin>) -> Self {
        Self {
            kind,
            parent: None,
            prototype_or_constructor,
            members: &[],
            shared_members: &[],
            initializer: None,
        }
    }

    /// An ordinary object, such as `Math`.
    pub const fn object() -> Self {
        Self::new(BuiltinKind::Object, None)
    }

    /// An ordinary object with a `constructor` property.
    pub const fn prototype(constructor: &'static Builtin) -> Self {
        Self::new(BuiltinKind::Object, Some(constructor))
    }

    /// A function that is global, or that several properties share.
    pub const fn function(name: &'static str, length: u8, body: NativeFn) -> Self {
        Self::new(BuiltinKind::Function(Function::new(name, length, body)), None)
    }

    /// `body` receives `new.target` as its `this` parameter: `undefined` if called without `new`.
    pub const fn constructor(
        name: &'static str,
        length: u8,
        body: NativeFn,
        prototype: Option<&'static Builtin>,
    ) -> Self {
        Self::new(BuiltinKind::Constructor(Function::new(name, length, body)), prototype)
    }

    /// Makes the object a wrapper for `primitive`, as the Boolean, Number and String prototypes are.
    pub const fn wrapping(self, primitive: fn(&mut Vm) -> Value) -> Self {
        Self { kind: BuiltinKind::Wrapper(primitive), ..self }
    }

    /// Sets `[[Prototype]]` to `parent` instead of `Object.prototype` or `Function.prototype`.
    pub const fn inherits(self, parent: &'static Builtin) -> Self {
        Self { parent: Some(parent), ..self }
    }

    pub const fn members(self, members: &'static [Member]) -> Self {
        Self { members, ..self }
    }

    /// Adds a second member table, which may be shared with another built-in.
    pub const fn and(self, shared_members: &'static [Member]) -> Self {
        Self { shared_members, ..self }
    }

    /// `initializer` runs after the members are installed. It must not run script or use the current realm.
    pub const fn then(self, initializer: fn(&mut Vm, Object)) -> Self {
        Self { initializer: Some(initializer), ..self }
    }

    pub const fn builtin_id(mut self, builtin_id: BuiltinId) -> Self {
        if let BuiltinKind::Function(function) | BuiltinKind::Constructor(function) = &mut self.kind {
            function.builtin_id = builtin_id;
        }
        self
    }

    pub fn address(&'static self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn allocate(&self, vm: &mut Vm, realm: Gc<Realm>) -> Object {
        let parent = self.parent.map(|parent| vm.get_realm_intrinsic(realm, parent));
        let object = match self.kind {
            BuiltinKind::Object => vm.new_object_with_shape(realm.shapes.object, &[]),
            BuiltinKind::Wrapper(primitive) => {
                let primitive = primitive(vm);
                vm.new_wrapper(primitive, realm.object_prototype)
            }
            BuiltinKind::Function(function) | BuiltinKind::Constructor(function) => {
                function.allocate(vm, realm)
            }
        };
        if matches!(self.kind, BuiltinKind::Constructor(_)) {
            object.header().set_flags(flags::CONSTRUCTOR);
        }
        if parent.is_some() {
            vm.put_prototype(object, parent);
        }
        object
    }

    pub fn install(&self, vm: &mut Vm, realm: Gc<Realm>, object: Object) {
        if self.prototype_or_constructor.is_some() || !self.members.is_empty() {
            vm.make_dictionary(object);
        }
        match (self.kind, self.prototype_or_constructor) {
            (BuiltinKind::Constructor(_), Some(prototype)) => {
                link("prototype", prototype).fixed().install(vm, realm, object)
            }
            (_, Some(constructor)) => link("constructor", constructor).install(vm, realm, object),
            (_, None) => {}
        }
        self.members.iter().chain(self.shared_members).for_each(|member| member.install(vm, realm, object));
        if let Some(initializer) = self.initializer {
            initializer(vm, object);
        }
    }
}

/// One property. A name such as `"[Symbol.iterator]"` means the well-known symbol.
#[derive(Clone, Copy)]
pub struct Member {
    name: &'static str,
    value: MemberValue,
    attributes: Attributes,
}

#[derive(Clone, Copy)]
enum MemberValue {
    Method(Function),
    Accessor(Function, Option<Function>),
    Number(f64),
    String(&'static str),
    Computed(fn(&mut Vm) -> Value),
    Link(&'static Builtin),
    LazyLink(&'static Builtin),
}

pub const fn method(name: &'static str, length: u8, body: NativeFn) -> Member {
    Member {
        name,
        value: MemberValue::Method(Function::new(name, length, body)),
        attributes: Attributes::HIDDEN,
    }
}

/// An iterator's `next`. Loops call `step` directly, and so allocate no result objects.
pub const fn next_method(step: StepFn) -> Member {
    fn next(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        let step = args.callee().data::<Native>().and_then(|it| it.step).expect("next_method sets `step`");
        let value = step(vm, this)?;
        Ok(vm.new_iterator_result(value.unwrap_or_default(), value.is_none()).into())
    }
    let function = Function { step: Some(step), ..Function::new("next", 0, next) };
    Member { name: "next", value: MemberValue::Method(function), attributes: Attributes::HIDDEN }
}

/// `name` is the function name, such as `"get size"`.
pub const fn getter(name: &'static str, body: NativeFn) -> Member {
    let value = MemberValue::Accessor(Function::new(name, 0, body), None);
    Member { name: name.split_at("get ".len()).1, value, attributes: Attributes::CONFIGURABLE }
}

/// `get [Symbol.species]`
pub const fn species() -> Member {
    getter("get [Symbol.species]", |_, this, _| Ok(this)).builtin_id(BuiltinId::Species)
}

/// A non-writable, non-configurable number property.
pub const fn constant(name: &'static str, value: f64) -> Member {
    Member { name, value: MemberValue::Number(value), attributes: Attributes::NONE }
}

pub const fn text(name: &'static str, value: &'static str) -> Member {
    Member { name, value: MemberValue::String(value), attributes: Attributes::HIDDEN }
}

/// `[Symbol.toStringTag]`
pub const fn tag(value: &'static str) -> Member {
    text("[Symbol.toStringTag]", value).attributes(Attributes::CONFIGURABLE)
}

/// `value` must not run script or use the current realm.
pub const fn computed(name: &'static str, value: fn(&mut Vm) -> Value) -> Member {
    Member { name, value: MemberValue::Computed(value), attributes: Attributes::HIDDEN }
}

/// A property whose value is the intrinsic `builtin`.
pub const fn link(name: &'static str, builtin: &'static Builtin) -> Member {
    Member { name, value: MemberValue::Link(builtin), attributes: Attributes::HIDDEN }
}

/// Like [`link`], but instantiates `builtin` on the first read. Used for globals.
pub const fn lazy(name: &'static str, builtin: &'static Builtin) -> Member {
    Member { name, value: MemberValue::LazyLink(builtin), attributes: Attributes::HIDDEN }
}

impl Member {
    pub const fn attributes(self, attributes: Attributes) -> Self {
        Self { attributes, ..self }
    }

    /// Neither writable nor configurable.
    pub const fn fixed(self) -> Self {
        self.attributes(Attributes::NONE)
    }

    /// Adds a setter, named like `"set size"`, to a [`getter`].
    pub const fn setter(mut self, name: &'static str, body: NativeFn) -> Self {
        if let MemberValue::Accessor(_, setter) = &mut self.value {
            *setter = Some(Function::new(name, 1, body));
        }
        self
    }

    pub const fn builtin_id(mut self, builtin_id: BuiltinId) -> Self {
        if let MemberValue::Method(function) | MemberValue::Accessor(function, _) = &mut self.value {
            function.builtin_id = builtin_id;
        }
        self
    }

    fn intern_key(&self, vm: &mut Vm) -> Key {
        let description = self.name.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        description.and_then(|it| vm.find_well_known_symbol(it)).unwrap_or_else(|| vm.key(self.name))
    }

    pub fn install(&self, vm: &mut Vm, realm: Gc<Realm>, object: Object) {
        let key = self.intern_key(vm);
        let value = match self.value {
            MemberValue::Method(function) => function.allocate(vm, realm).into(),
            MemberValue::Number(number) => number.into(),
            MemberValue::String(string) => vm.new_string(string).into(),
            MemberValue::Computed(value) => value(vm),
            MemberValue::Link(builtin) => vm.get_realm_intrinsic(realm, builtin).into(),
            MemberValue::LazyLink(builtin) => {
                return vm.put_property_cell(
                    object,
                    key,
                    PropertyCell::new_pending(PendingValue::Builtin(realm, builtin)),
                    self.attributes,
                );
            }
            MemberValue::Accessor(getter, setter) => {
                let accessor = Accessor {
                    getter: Some(getter.allocate(vm, realm)),
                    setter: setter.map(|it| it.allocate(vm, realm)),
                };
                let property = Property::new_accessor(vm, accessor, self.attributes);
                return vm.put_slot(object, key, property);
            }
        };
        vm.put_data_property(object, key, value, self.attributes);
    }
}
