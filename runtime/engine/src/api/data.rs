//! Rust data in script objects, and the classes that define its methods.

use std::any::{Any, type_name};
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;

use serde::de;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::function::HostFunction;
use super::panic::PanicSafeDrop;
use super::{Context, Error, Function, Parameters, Result, Value};
use crate::heap::{Field, Gc, Mark, Marker};
use crate::object::{Accessor, Attributes, Object, ObjectData, Property, flags};
use crate::value::Name;
use crate::vm::Vm;

/// A handle to a script object that holds a `T`, and that dereferences to it.
///
/// Script can't see the `T` or forge one. It is dropped when the object has been collected, or the
/// engine dropped, and no `Data` is left. For data that changes, use a `Cell` or a `RefCell`.
pub struct Data<T> {
    object: Value,
    content: Rc<T>,
}

impl<T> Data<T> {
    pub fn object(&self) -> &Value {
        &self.object
    }
}

impl<T> Deref for Data<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.content
    }
}

impl<T> Clone for Data<T> {
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), content: self.content.clone() }
    }
}

pub(super) struct HostData {
    pub content: PanicSafeDrop<Rc<dyn Any>>,
    /// See [`Class::heap_size`].
    measure: Option<HeapSizeFn>,
    /// The heap memory that `content` owns: the result of `measure`, or else what was converted into it.
    owned_bytes: Cell<usize>,
    /// Without `measure`: the part of `owned_bytes` that each setter was last given, by member index.
    assigned_bytes: RefCell<Vec<(usize, usize)>>,
}

type HeapSizeFn = Rc<dyn Fn(&dyn Any) -> usize>;

impl HostData {
    fn set_owned_bytes(&self, vm: &mut Vm, bytes: usize) {
        // Bounded, so that the collector's sum over all objects can't overflow.
        let bytes = bytes.min(u32::MAX as usize);
        vm.heap.count_allocation(bytes.saturating_sub(self.owned_bytes.replace(bytes)));
    }

    /// Updates `owned_bytes` after the host's code has had access to the content.
    fn measure_content(&self, vm: &mut Vm) {
        if let Some(measure) = &self.measure {
            self.set_owned_bytes(vm, measure(&**self.content));
        }
    }

    /// Replaces the bytes that the setter at `member_index` was last given with `bytes`.
    fn record_assignment(&self, vm: &mut Vm, member_index: usize, bytes: usize) {
        let mut assigned_bytes = self.assigned_bytes.borrow_mut();
        let previous_bytes = assigned_bytes.extract_if(.., |it| it.0 == member_index).map(|it| it.1).sum();
        assigned_bytes.extend((bytes > 0).then_some((member_index, bytes)));
        self.set_owned_bytes(vm, self.owned_bytes.get().saturating_sub(previous_bytes) + bytes);
    }
}

// SAFETY: host code refers to cells only through handles, which are roots.
unsafe impl Mark for HostData {
    fn mark(&self, marker: &mut Marker) {
        marker.add_external_bytes(size_of_val::<dyn Any>(&**self.content) + self.owned_bytes.get());
    }
}

impl ObjectData for HostData {}

/// Like [`super::handle::HANDLE_TYPE_NAME`], but also requests the object's content in [`PENDING_CONTENT`].
pub(super) const DATA_TYPE_NAME: &str = "$unsugar::Data";

thread_local! {
    pub(super) static PENDING_CONTENT: Cell<Option<Rc<dyn Any>>> = const { Cell::new(None) };
}

impl<T> Serialize for Data<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.object.serialize(serializer)
    }
}

impl<'de, T: 'static> Deserialize<'de> for Data<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let object = Value::deserialize_handle(deserializer, DATA_TYPE_NAME)?;
        match PENDING_CONTENT.take().and_then(|it| it.downcast().ok()) {
            Some(content) => Ok(Self { object, content }),
            None => Err(de::Error::invalid_type(
                object.type_of().to_unexpected(),
                &&*describe_expected_data::<T>(),
            )),
        }
    }
}

fn describe_expected_data<T>() -> String {
    let path = type_name::<T>().split('<').next().unwrap_or_default();
    format!("an object with {} data", path.rsplit("::").next().unwrap_or_default())
}

/// The constructor and methods of the objects that hold a `T`. One class can serve many realms.
pub struct Class<T> {
    name: String,
    constructor: Rc<HostFunction>,
    members: Vec<(String, Member)>,
    measure: Option<HeapSizeFn>,
    content_type: PhantomData<T>,
}

enum Member {
    Method(Rc<HostFunction>),
    Accessor { getter: Rc<HostFunction>, setter: Option<Rc<HostFunction>> },
}

impl<T: 'static> Class<T> {
    /// Without a [`Self::constructor`], only the host can create instances.
    pub fn new(name: &str) -> Self {
        let illegal_constructor = HostFunction::new(|_, ()| Err(Error::type_error("Illegal constructor")));
        Self {
            name: name.into(),
            constructor: illegal_constructor.into(),
            members: Vec::new(),
            measure: None,
            content_type: PhantomData,
        }
    }

    /// Sets the function that `new` calls. Script may extend the class.
    pub fn constructor<P: Parameters>(
        self,
        create_content: impl Fn(&mut Context, P) -> Result<T> + 'static,
    ) -> Self {
        let name = self.name.clone();
        let construct = HostFunction::new(move |vm, parameters| {
            // A constructor receives `new.target` as its `this` argument.
            let prototype = vm.require_new(vm.api().this, &name).and_then(|it| vm.get(it, Name::Prototype));
            let prototype = vm.convert_completion(prototype)?.as_object();
            let content = create_content(Context::from_vm(vm), parameters)?;
            Ok(vm.new_host_data(prototype, Rc::new(content)).into())
        });
        Self { constructor: construct.into(), ..self }
    }

    pub fn method<P: Parameters, R: Serialize>(
        self,
        name: &str,
        body: impl Fn(&mut Context, &T, P) -> Result<R> + 'static,
    ) -> Self {
        self.with_member(name, Member::Method(wrap_method(body)))
    }

    /// A property that script can only read.
    pub fn getter<R: Serialize>(
        self,
        name: &str,
        get: impl Fn(&mut Context, &T) -> Result<R> + 'static,
    ) -> Self {
        let getter = wrap_method(move |context, content, ()| get(context, content));
        self.with_member(name, Member::Accessor { getter, setter: None })
    }

    /// A property that script can read and assign.
    pub fn property<R: Serialize, V: de::DeserializeOwned>(
        self,
        name: &str,
        get: impl Fn(&mut Context, &T) -> Result<R> + 'static,
        set: impl Fn(&mut Context, &T, V) -> Result<()> + 'static,
    ) -> Self {
        let getter = wrap_method(move |context, content, ()| get(context, content));
        let member_index = self.members.len();
        let setter = wrap_method(move |context, content, (value,)| {
            set(context, content, value)?;
            let vm = context.vm();
            if let Some(holder) = vm.api().this.data::<HostData>().filter(|it| it.measure.is_none()) {
                let bytes = vm.take_converted_bytes(content);
                holder.record_assignment(vm, member_index, bytes);
            }
            Ok(())
        });
        self.with_member(name, Member::Accessor { getter, setter: Some(setter) })
    }

    /// Reports to the memory limit how many bytes an instance owns beyond its `size_of`. `measure` is called
    /// when an instance is created, and after each of its methods and accessors.
    ///
    /// Without it, an instance counts as what was converted for its constructor and last assigned to
    /// each of its properties.
    pub fn heap_size(self, measure: fn(&T) -> usize) -> Self {
        Self { measure: Some(Rc::new(move |content| content.downcast_ref().map_or(0, measure))), ..self }
    }

    fn with_member(mut self, name: &str, member: Member) -> Self {
        self.members.push((name.into(), member));
        self
    }
}

fn wrap_method<T: 'static, P: Parameters, R: Serialize>(
    body: impl Fn(&mut Context, &T, P) -> Result<R> + 'static,
) -> Rc<HostFunction> {
    Rc::new(HostFunction::from_closure(move |context, parameters| {
        // The call's registers keep the object alive.
        let holder = context.vm().api().this.data::<HostData>();
        let content = holder.as_ref().and_then(|it| it.content.downcast_ref());
        let content = content
            .ok_or_else(|| Error::type_error(format!("this is not {}", describe_expected_data::<T>())))?;
        let result = body(context, content, parameters);
        holder.inspect(|it| it.measure_content(context.vm()));
        result
    }))
}

/// The per-realm state of the [`Class`] for `T`.
struct ClassState<T> {
    prototype: Field<Option<Object>>,
    measure: RefCell<Option<HeapSizeFn>>,
    content_type: PhantomData<T>,
}

// SAFETY: `measure` is host code, which refers to cells only through handles.
unsafe impl<T: 'static> Mark for ClassState<T> {
    fn mark(&self, marker: &mut Marker) {
        let Self { prototype, measure: _, content_type: _ } = self;
        prototype.mark(marker);
    }
}

impl Vm {
    fn get_class_state<T: 'static>(&mut self) -> Gc<ClassState<T>> {
        self.get_realm_state(|_| ClassState {
            prototype: Field::new(None),
            measure: RefCell::default(),
            content_type: PhantomData,
        })
    }

    fn new_host_data<T: 'static>(&mut self, prototype: Option<Object>, content: Rc<T>) -> Object {
        let class = self.get_class_state::<T>();
        let prototype = prototype.or(class.prototype.get()).unwrap_or(self.realm().object_prototype);
        let converted_bytes = self.take_converted_bytes::<T>(&content);
        let data = HostData {
            content: PanicSafeDrop::new(content),
            measure: class.measure.borrow().clone(),
            owned_bytes: Cell::new(0),
            assigned_bytes: RefCell::default(),
        };
        self.heap.count_allocation(size_of::<T>());
        data.set_owned_bytes(self, converted_bytes);
        data.measure_content(self);
        self.new_instance(prototype, data).object()
    }
}

impl Context {
    /// An object that holds `content`, with the methods of the realm's [`Class`] for `T` if it has one.
    pub fn new_data<T: 'static>(&mut self, content: T) -> Result<Data<T>> {
        let content = Rc::new(content);
        self.vm().run_api_call(|vm| {
            let object = vm.new_host_data(None, content.clone());
            Ok(Data { object: vm.create_handle(object), content })
        })
    }

    /// [`Self::define_class`], with the constructor as a global.
    pub fn register_class<T: 'static>(&mut self, class: &Class<T>) -> Result<()> {
        let constructor = self.define_class(class)?;
        self.set_global(&class.name, constructor)
    }

    /// Makes `class` the current realm's class for `T`, and returns its constructor.
    pub fn define_class<T: 'static>(&mut self, class: &Class<T>) -> Result<Function> {
        self.vm().run_api_call(|vm| {
            let (constructor, prototype) =
                (vm.new_host_function(&class.name, class.constructor.clone()), vm.new_object());
            constructor.header().set_flags(flags::CONSTRUCTOR);
            vm.put_data_property(constructor, Name::Prototype, prototype, Attributes::NONE);
            vm.put_data_property(prototype, Name::Constructor, constructor, Attributes::HIDDEN);
            for (name, member) in &class.members {
                let mut create_function = |prefix, body: &Rc<HostFunction>| {
                    vm.new_host_function(&format!("{prefix}{name}"), body.clone())
                };
                let property = match member {
                    Member::Method(body) => Property::data(create_function("", body), Attributes::HIDDEN),
                    Member::Accessor { getter, setter } => {
                        let (getter, setter) = (
                            Some(create_function("get ", getter)),
                            setter.as_ref().map(|it| create_function("set ", it)),
                        );
                        Property::new_accessor(vm, Accessor { getter, setter }, Attributes::CONFIGURABLE)
                    }
                };
                let key = vm.key(name.as_str());
                vm.put_property(prototype, key, property)?;
            }
            let state = vm.get_class_state::<T>();
            state.prototype.set(state, Some(prototype));
            state.measure.replace(class.measure.clone());
            Ok(Function(vm.create_handle(constructor)))
        })
    }
}
