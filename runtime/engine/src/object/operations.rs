//! Operations on objects. #sec-operations-on-objects

use super::{Attributes, Bound, BuiltinId, Closure, Descriptor, Native, Object, Property};
use crate::builtins::{self, Builtin, proxy};
use crate::heap::{Gc, Kind};
use crate::value::{IntoKey, Key, Name, Unpacked, Value};
use crate::vm::{Completion, MAX_ARGUMENTS, Realm, Throw, Vm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntegrityLevel {
    Sealed,
    Frozen,
}

impl Vm {
    /// #sec-getv
    #[inline]
    pub fn get_v(&mut self, value: Value, key: impl IntoKey) -> Completion<Value> {
        let key = self.key(key);
        let call_result = self.enter_get_v(value, key);
        self.finish_call(call_result)
    }

    /// `get_v`, which may push a getter's frame instead of returning a value: see [`Vm::enter_call`].
    pub fn enter_get_v(&mut self, value: Value, key: Key) -> Completion<Value> {
        if let Some(object) = value.as_object() {
            return self.enter_get(object, key, value);
        }
        if value.is_nullish() {
            return Err(self.throw_type_error_about(value, |it| {
                format!("Cannot read properties of {it} (reading '{key}')")
            }));
        }
        if let Some(string) = value.as_string()
            && let Some(property) = self.get_own_string_property(string, key)?
        {
            return Ok(property.slot);
        }
        let prototype = self.get_primitive_prototype(value);
        self.enter_get(prototype, key, value)
    }

    pub fn get_primitive_prototype(&mut self, value: Value) -> Object {
        self.get_intrinsic(match value.unpack() {
            Unpacked::String(_) => &builtins::string::PROTOTYPE,
            Unpacked::Number(_) => &builtins::number::PROTOTYPE,
            Unpacked::Symbol(_) => &builtins::symbol::PROTOTYPE,
            Unpacked::BigInt(_) => &builtins::bigint::PROTOTYPE,
            _ => &builtins::boolean::PROTOTYPE,
        })
    }

    /// `Set(object, key, value, true)`. #sec-set-o-p-v-throw
    #[inline]
    pub fn set(&mut self, object: Object, key: impl IntoKey, value: impl Into<Value>) -> Completion<()> {
        let key = self.key(key);
        if self.try_set(object, key, value.into(), object.into())? {
            Ok(())
        } else {
            Err(self.throw_assignment_error(object.into(), key))
        }
    }

    #[cold]
    pub fn throw_assignment_error(&mut self, target: Value, key: Key) -> Throw {
        let object = target.as_object().unwrap_or_else(|| self.get_primitive_prototype(target));
        let (kind, description) = (self.name(Self::type_of(target)), self.describe_value(target));
        let message = match self.peek_property(object, key) {
            None if proxy::is_proxy(object) => {
                format!("'set' on proxy: trap returned falsish for property '{key}'")
            }
            Some(it) if it.accessor().is_some() => {
                format!("Cannot set property {key} of {description} which has only a getter")
            }
            Some(it)
                if it.is_writable()
                    && !target.is_object()
                    && self.peek_string_property(target, key).is_none() =>
            {
                format!("Cannot create property '{key}' on {kind} '{}'", description.trim_matches('"'))
            }
            Some(it) if it.is_writable() && target.is_object() => {
                format!("Cannot add property {key}, object is not extensible")
            }
            _ => {
                format!(
                    "Cannot assign to read only property '{key}' of {kind} '{}'",
                    description.trim_matches('"')
                )
            }
        };
        self.throw_type_error(message)
    }

    fn peek_string_property(&mut self, value: Value, key: Key) -> Option<Property> {
        self.get_own_string_property(value.as_string()?, key).ok()?
    }

    /// #sec-createdataproperty
    pub fn try_create_data_property(&mut self, object: Object, key: Key, value: Value) -> Completion<bool> {
        let property = Property::data(value, Attributes::ALL);
        let can_skip_validation = object.has_plain_elements()
            && self.ordinary_get_own_property(object, key).is_none_or(Property::is_configurable);
        if can_skip_validation {
            self.put_property(object, key, property)?;
            return Ok(true);
        }
        self.define_own_property(object, key, &property.into())
    }

    /// #sec-createdatapropertyorthrow
    #[inline]
    pub fn create_data_property(
        &mut self,
        object: Object,
        key: impl IntoKey,
        value: impl Into<Value>,
    ) -> Completion<()> {
        let key = self.key(key);
        if self.try_create_data_property(object, key, value.into())? {
            Ok(())
        } else {
            Err(self.throw_define_error(object, key))
        }
    }

    /// #sec-definepropertyorthrow
    pub fn define_property_or_throw(
        &mut self,
        object: Object,
        key: impl IntoKey,
        descriptor: &Descriptor,
    ) -> Completion<()> {
        let key = self.key(key);
        if self.define_own_property(object, key, descriptor)? {
            Ok(())
        } else {
            Err(self.throw_define_error(object, key))
        }
    }

    #[cold]
    fn throw_define_error(&mut self, object: Object, key: Key) -> Throw {
        let message = if proxy::is_proxy(object) {
            format!("'defineProperty' on proxy: trap returned falsish for property '{key}'")
        } else if object.is_marked_extensible() || self.ordinary_get_own_property(object, key).is_some() {
            format!("Cannot redefine property: {key}")
        } else {
            format!("Cannot define property {key}, object is not extensible")
        };
        self.throw_type_error(message)
    }

    /// #sec-deletepropertyorthrow
    pub fn delete_property_or_throw(&mut self, object: Object, key: impl IntoKey) -> Completion<()> {
        let key = self.key(key);
        if self.try_delete(object, key)? {
            return Ok(());
        }
        Err(self
            .throw_type_error_about(object.into(), |it| format!("Cannot delete property '{key}' of {it}")))
    }

    /// #sec-getmethod
    pub fn get_method(&mut self, value: Value, key: impl IntoKey) -> Completion<Option<Object>> {
        let method = self.get_v(value, key)?;
        (!method.is_nullish()).then(|| self.require_callable(method)).transpose()
    }

    /// #sec-invoke
    pub fn invoke(&mut self, value: Value, key: impl IntoKey, arguments: &[Value]) -> Completion<Value> {
        let method = self.get_v(value, key)?;
        let method = self.require_callable(method)?;
        self.call(method, value, arguments)
    }

    /// #sec-hasownproperty
    pub fn has_own_property(&mut self, object: Object, key: impl IntoKey) -> Completion<bool> {
        Ok(self.get_own_property(object, key)?.is_some())
    }

    /// #sec-setintegritylevel
    pub fn set_integrity_level(&mut self, object: Object, level: IntegrityLevel) -> Completion<bool> {
        if !self.prevent_extensions(object)? {
            return Ok(false);
        }
        if object.exotic().is_none() {
            self.ordinary_restrict_properties(object, level);
            return Ok(true);
        }
        for key in self.own_keys(object)? {
            self.check_termination()?;
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if level == IntegrityLevel::Frozen {
                let Some(property) = self.get_own_property(object, key)? else { continue };
                descriptor.writable = property.value().map(|_| false);
            }
            self.define_property_or_throw(object, key, &descriptor)?;
        }
        Ok(true)
    }

    /// #sec-lengthofarraylike
    #[inline]
    pub fn length_of_array_like(&mut self, object: Object) -> Completion<u64> {
        if object.kind() == Kind::Array {
            return Ok(self.get_array_length(object).into());
        }
        let length = self.get(object, Name::Length)?;
        self.to_length(length)
    }

    /// The values are rooted. #sec-createlistfromarraylike
    pub fn create_list_from_array_like(&mut self, value: Value) -> Completion<Vec<Value>> {
        let Some(object) = value.as_object() else {
            return Err(self.throw_type_error("CreateListFromArrayLike called on non-object"));
        };
        let length = self.length_of_array_like(object)?;
        if length > MAX_ARGUMENTS as u64 {
            return Err(self.throw_too_many_arguments());
        }
        (0..length).map(|index| self.get(object, index)).collect()
    }

    /// The enumerable string keys that `Object.keys` returns, rooted.
    pub fn get_enumerable_own_keys(&mut self, object: Object) -> Completion<Vec<Key>> {
        if object.exotic().is_none() {
            return Ok(self.collect_stored_keys(object, |key, attributes| {
                !key.is_symbol() && attributes.has(Attributes::ENUMERABLE)
            })?);
        }
        let mut keys = Vec::new();
        for key in self.own_keys(object)? {
            self.check_termination()?;
            if !key.is_symbol() && self.get_own_property(object, key)?.is_some_and(Property::is_enumerable) {
                keys.push(key);
            }
        }
        Ok(keys)
    }

    /// Reads each own enumerable property whose key passes `filter`, as spread and `Object.entries` do.
    pub fn for_each_enumerable(
        &mut self,
        object: Object,
        filter: impl Fn(Key) -> bool,
        mut visit: impl FnMut(&mut Self, Key, Value) -> Completion<()>,
    ) -> Completion<()> {
        let mut visit_if_enumerable = |vm: &mut Self, key, property: Option<Property>| {
            let Some(property) = property.filter(|it| it.is_enumerable()) else { return Ok(()) };
            let value = match property.value() {
                Some(value) if object.exotic().is_none() => vm.root_value(value),
                _ => vm.get(object, key)?,
            };
            visit(vm, key, value)
        };
        if let Some(enumeration_cache) = self.get_enumeration_cache(object) {
            let shape = self.root_value(object.shape());
            return self.for_each(
                enumeration_cache.properties.iter().filter(|it| filter(it.0)),
                |vm, &(key, slot)| {
                    let property = match object.shape() == shape {
                        true => Some(vm.read_slot(object, slot)),
                        false => vm.ordinary_get_own_property(object, key),
                    };
                    visit_if_enumerable(vm, key, property)
                },
            );
        }
        let keys = self.own_keys(object)?;
        self.for_each(keys.into_iter().filter(|&key| filter(key)), |vm, key| {
            let property = vm.get_own_property(object, key)?;
            visit_if_enumerable(vm, key, property)
        })
    }

    /// #sec-isarray
    pub fn is_array(&mut self, value: Value) -> Completion<bool> {
        let Some(mut object) = value.as_object() else { return Ok(false) };
        while let Some(target) = proxy::get_proxy_target(self, object, "IsArray")? {
            object = target;
        }
        Ok(object.kind() == Kind::Array)
    }

    /// #sec-instanceofoperator
    #[inline(never)]
    pub fn instance_of(&mut self, value: Value, target: Value) -> Completion<bool> {
        if let Some(function) = target.as_callable().filter(|it| it.kind() != Kind::Bound)
            && self
                .peek_data_value(function, Name::SymbolHasInstance)
                .is_some_and(|it| it.builtin_id() == BuiltinId::HasInstance)
            && let Some(prototype) =
                self.peek_data_value(function, Name::Prototype).and_then(Value::as_object)
        {
            return value.as_object().map_or(Ok(false), |object| self.inherits_from(object, prototype));
        }
        if !target.is_object() {
            return Err(self.throw_type_error("Right-hand side of 'instanceof' is not an object"));
        }
        match self.get_method(target, Name::SymbolHasInstance)? {
            Some(method) if Value::from(method).builtin_id() == BuiltinId::HasInstance => {
                self.ordinary_has_instance(target, value)
            }
            Some(method) => Ok(self.call(method, target, &[value])?.to_boolean()),
            None if target.as_callable().is_some() => self.ordinary_has_instance(target, value),
            None => Err(self.throw_type_error("Right-hand side of 'instanceof' is not callable")),
        }
    }

    /// #sec-ordinaryhasinstance
    pub fn ordinary_has_instance(&mut self, constructor: Value, value: Value) -> Completion<bool> {
        let Some(constructor) = constructor.as_callable() else { return Ok(false) };
        if let Some(bound) = constructor.data::<Bound>() {
            return self.with_stack_check(|vm| vm.instance_of(value, bound.target.into()));
        }
        let Some(object) = value.as_object() else { return Ok(false) };
        let prototype = self.get(constructor, Name::Prototype)?;
        let Some(prototype) = prototype.as_object() else {
            return Err(self.throw_type_error_about(prototype, |it| {
                format!("Function has non-object prototype '{it}' in instanceof check")
            }));
        };
        self.inherits_from(object, prototype)
    }

    #[inline]
    pub fn inherits_from(&mut self, mut object: Object, ancestor: Object) -> Completion<bool> {
        while object.exotic().is_none() {
            match object.prototype() {
                Some(prototype) if prototype != ancestor => object = prototype,
                end => return Ok(end.is_some()),
            }
        }
        let mut proxy_count = 0;
        while let Some(prototype) = self.get_prototype_of(object)? {
            if prototype == ancestor {
                return Ok(true);
            }
            self.count_proxy_in_chain(object, &mut proxy_count)?;
            object = prototype;
        }
        Ok(false)
    }

    /// Increments `proxy_count` if `object` is a proxy. Throws past a limit, as proxies can make a chain infinite.
    #[inline]
    pub fn count_proxy_in_chain(&mut self, object: Object, proxy_count: &mut usize) -> Completion<()> {
        *proxy_count += usize::from(proxy::is_proxy(object));
        if *proxy_count > 100_000 { Err(self.throw_stack_overflow()) } else { Ok(()) }
    }

    /// #sec-speciesconstructor
    pub fn species_constructor(&mut self, object: Object, default: &'static Builtin) -> Completion<Object> {
        let species = match self.get(object, Name::Constructor)?.defined().map(Value::as_object) {
            Some(Some(constructor)) => self.get(constructor, Name::SymbolSpecies)?,
            Some(None) => return Err(self.throw_type_error("The .constructor property is not an object")),
            None => Value::UNDEFINED,
        };
        if species.is_nullish() { Ok(self.get_intrinsic(default)) } else { self.require_constructor(species) }
    }

    /// Returns `default` if `new_target` is `undefined`, as in a call. #sec-getprototypefromconstructor
    pub fn get_prototype_from_constructor(
        &mut self,
        new_target: Value,
        default: &'static Builtin,
    ) -> Completion<Object> {
        let Some(constructor) = new_target.as_object() else { return Ok(self.get_intrinsic(default)) };
        if let Some(prototype) = self.get(constructor, Name::Prototype)?.as_object() {
            return Ok(prototype);
        }
        let realm = self.get_function_realm(constructor)?;
        Ok(self.get_realm_intrinsic(realm, default))
    }

    /// #sec-getfunctionrealm
    pub fn get_function_realm(&mut self, mut function: Object) -> Completion<Gc<Realm>> {
        while let Some(target) = proxy::get_proxy_target(self, function, "GetFunctionRealm")?
            .or(function.data::<Bound>().map(|it| it.target))
        {
            function = target;
        }
        let realm = function
            .data::<Closure>()
            .map(|it| it.code.realm)
            .or(function.data::<Native>().map(|it| it.realm));
        Ok(realm.unwrap_or(self.realm()))
    }
}
