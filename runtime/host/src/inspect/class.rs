//! The class name of an object, from its constructor and its `Symbol.toStringTag`.

use std::iter::successors;

use super::{Inspector, as_rust_string};
use unsugar_runtime::extension::*;

/// A prototype chain that includes a proxy can be cyclic.
const MAX_PROTOTYPE_CHAIN_LENGTH: usize = 256;
/// The maximum number of prototypes without a constructor that a name lists.
const MAX_ANONYMOUS_PROTOTYPES: usize = 3;

pub struct Class {
    /// `None` for an object without a prototype.
    pub constructor: Option<String>,
    /// `None` if the tag is listed as a property.
    pub tag: Option<String>,
    /// The name to use if `constructor` is `None`.
    pub builtin_name: &'static str,
}

impl Inspector {
    pub fn classify_object(&self, vm: &mut Vm, object: Object) -> Completion<Class> {
        let constructor = self
            .find_constructor_name(vm, object)?
            .map_or_else(|| describe_prototype_chain(vm, object), |it| Ok(Some(it)))?;
        let view = object.data::<TypedArray>().map(|it| typed_array::class_of(it.kind).name);
        let key = vm.name(Name::SymbolToStringTag);
        let tag = self.try_get_value(vm, object, key)?.and_then(|it| as_rust_string(vm, it));
        let own_tag = vm.ordinary_get_own_property(object, key);
        let is_listed = own_tag.is_some_and(|it| self.options.shows_hidden || it.is_enumerable());
        let tag = tag.or_else(|| view.map(String::from)).filter(|it| !it.is_empty() && !is_listed);
        Ok(Class { constructor, tag, builtin_name: view.unwrap_or_else(|| get_builtin_name(object)) })
    }

    /// The nearest constructor with a name, of which `object` is an instance.
    fn find_constructor_name(&self, vm: &mut Vm, object: Object) -> Completion<Option<String>> {
        // A `name` getter can change the prototype chain, so each holder is rooted before it runs.
        let mut next_holder = Some(object);
        for _ in 0..=MAX_PROTOTYPE_CHAIN_LENGTH {
            let Some(holder) = vm.root_value(next_holder) else { break };
            if let Some(constructor) = get_own_constructor(vm, holder, object)
                && let Some(name) = self.get_name(vm, constructor)?
            {
                return Ok(Some(name));
            }
            next_holder = holder.prototype().and_then(unwrap_proxies);
        }
        Ok(None)
    }
}

impl Class {
    pub fn is_named(&self, name: &str) -> bool {
        self.constructor.as_deref() == Some(name)
    }

    /// As in `Stack(2) [Set]`, where `size` is `(2)`.
    pub fn format_name(&self, size: &str) -> String {
        let tag = self.format_tag_suffix();
        match &self.constructor {
            Some(constructor)
                if let Some(qualified) = &self.tag
                    && qualified
                        .rsplit_once('.')
                        .is_some_and(|it| !it.0.is_empty() && it.1 == constructor) =>
            {
                format!("{qualified}{size}")
            }
            Some(constructor) => format!("{constructor}{size}{tag}"),
            None => format!("[{}{size}: null prototype]{tag}", self.builtin_name),
        }
    }

    /// ` [tag]`, or an empty string if the tag is absent or equals the name.
    pub fn format_tag_suffix(&self) -> String {
        let name = self.constructor.as_deref().unwrap_or(self.builtin_name);
        self.tag.as_ref().filter(|tag| *tag != name).map(|tag| format!(" [{tag}]")).unwrap_or_default()
    }

    /// The output for an object beyond the depth limit, such as `[Object]`.
    pub fn format_abbreviated_object(&self) -> String {
        match self.constructor {
            Some(_) => format!("[{}]", self.format_name("")),
            None if self.builtin_name == "Module" => "[Object: null prototype] [Module]".into(),
            None => self.format_name(""),
        }
    }
}

/// The innermost proxy target of `object`, or `None` if a proxy is revoked. The result is not rooted.
pub fn unwrap_proxies(mut object: Object) -> Option<Object> {
    while let Some(proxy) = object.data::<Proxy>() {
        object = proxy.target_and_handler.get()?.0;
    }
    Some(object)
}

/// The prototypes of `object`, nearest first. They are not rooted.
pub fn iterate_prototypes(object: Object) -> impl Iterator<Item = Object> {
    successors(Some(object), |it| unwrap_proxies(it.prototype()?)).skip(1).take(MAX_PROTOTYPE_CHAIN_LENGTH)
}

pub fn get_own_value(vm: &mut Vm, object: Object, name: Name) -> Option<Value> {
    vm.ordinary_get_own_property(object, vm.name(name))?.value()
}

/// The own `constructor` of `holder`, rooted, if `instance` inherits from its `prototype`.
fn get_own_constructor(vm: &mut Vm, holder: Object, instance: Object) -> Option<Object> {
    let constructor = unwrap_proxies(get_own_value(vm, holder, Name::Constructor)?.as_callable()?)?;
    let prototype = unwrap_proxies(get_own_value(vm, constructor, Name::Prototype)?.as_object()?)?;
    iterate_prototypes(instance).any(|it| it == prototype).then(|| vm.root_value(constructor))
}

/// The name of an object that has prototypes but no constructor.
fn describe_prototype_chain(vm: &mut Vm, object: Object) -> Completion<Option<String>> {
    let Some((anonymous_count, root)) = iterate_prototypes(object).enumerate().last() else {
        return Ok(None);
    };
    let is_empty =
        vm.collect_stored_keys(root, |_, attributes| attributes.has(Attributes::ENUMERABLE))?.is_empty();
    let root = match anonymous_count {
        0..MAX_ANONYMOUS_PROTOTYPES => {
            format!("[Object: null prototype]{}", if is_empty { " {}" } else { "" })
        }
        _ => "Complex prototype".into(),
    };
    let inner =
        (0..anonymous_count.min(MAX_ANONYMOUS_PROTOTYPES)).fold(root, |inner, _| format!("Object <{inner}>"));
    Ok(Some(format!("{} <{inner}>", get_builtin_name(object))))
}

fn get_builtin_name(object: Object) -> &'static str {
    match object.kind() {
        Kind::Ordinary => "Object",
        Kind::Array => "Array",
        Kind::Namespace => "Module",
        _ if object.is_callable() => "Function",
        _ if object.data::<Map>().is_some() => "Map",
        _ if object.data::<Set>().is_some() => "Set",
        _ if object.data::<ErrorData>().is_some() => "Error",
        _ if object.data::<Date>().is_some() => "Date",
        _ if object.data::<RegExp>().is_some() => "RegExp",
        _ if object.data::<Promise>().is_some() => "Promise",
        _ if object.data::<WeakMap>().is_some() => "WeakMap",
        _ if object.data::<WeakSet>().is_some() => "WeakSet",
        _ if object.data::<ArrayBuffer>().is_some() => "ArrayBuffer",
        _ if object.data::<DataView>().is_some() => "DataView",
        _ => "Object",
    }
}
