//! Selects the heading, the body and the listed keys for each kind of object.

use super::class::{Class, get_own_value, iterate_prototypes, unwrap_proxies};
use super::entries::CollectionEntries;
use super::primitive::get_style;
use super::style::{Style, highlight_regexp};
use super::{Inspector, as_rust_string, error};
use crate::encoding::{Decoder, Encoder};
use unsugar_runtime::extension::*;

/// The maximum number of user-defined prototypes whose data and accessor properties `%o` lists.
const MAX_SHOWN_PROTOTYPES: usize = 3;

pub struct Outline {
    /// The text before the opening bracket.
    pub heading: String,
    /// The style of `heading` if the object has no properties.
    pub style: Option<Style>,
    pub body: Body,
    /// The properties to list after the body, each with the object that owns it. They are rooted.
    pub keys: Vec<(Object, Key)>,
}

pub enum Body {
    /// There is only a heading, as for a function. Brackets appear only if there are properties.
    None,
    Properties,
    Array {
        length: u32,
    },
    TypedArray(Instance<TypedArray>),
    Collection(CollectionEntries),
    WeakCollection(CollectionEntries),
    Buffer(Instance<ArrayBuffer>),
    DataView(Instance<DataView>),
    Promise(Instance<Promise>),
    Text(Vec<String>),
}

impl Body {
    pub fn is_list(&self) -> bool {
        matches!(self, Self::Array { .. } | Self::TypedArray(_))
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::None | Self::Properties => true,
            Self::Array { length } => *length == 0,
            Self::TypedArray(view) => view.length().unwrap_or(0) == 0,
            Self::Collection(pairs) => pairs.total_count == 0 && !pairs.is_iterator,
            _ => false,
        }
    }
}

impl Inspector {
    pub fn build_outline(&mut self, vm: &mut Vm, object: Object, class: &Class) -> Completion<Outline> {
        let mut outline = match self.outline_sequence(vm, object, class) {
            Some((heading, body)) => {
                Outline { heading, style: None, body, keys: self.collect_named_keys(vm, object) }
            }
            None if object.kind() == Kind::StringWrapper && !class.is_named("Object") => {
                let heading = self.format_wrapper_heading(vm, unwrap_primitive(object.into()), class)?;
                Outline {
                    heading,
                    style: Some(Style::STRING),
                    body: Body::None,
                    keys: self.collect_stored_keys(vm, object)?,
                }
            }
            None if !object.is_callable() && !class.is_named("Object") && error::is_error(vm, object) => {
                let mut keys = self.collect_all_keys(vm, object)?;
                let heading = self.format_error_heading(vm, object, class, &mut keys)?;
                Outline { heading, style: None, body: Body::None, keys }
            }
            None => {
                let (heading, body) = self.outline_non_sequence(vm, object, class)?;
                Outline {
                    heading,
                    style: get_heading_style(object),
                    body,
                    keys: self.collect_all_keys(vm, object)?,
                }
            }
        };
        if self.options.shows_hidden {
            self.add_inherited_keys(vm, object, &mut outline.keys)?;
        }
        Ok(outline)
    }

    /// The heading and body of an array or a collection. `None` for other objects, and if `Symbol.iterator`
    /// is `undefined`.
    fn outline_sequence(&mut self, vm: &mut Vm, object: Object, class: &Class) -> Option<(String, Body)> {
        if object.kind() == Kind::Ordinary {
            return None;
        }
        let iterator = vm.peek_property(object, Name::SymbolIterator).and_then(Property::value);
        if class.constructor.is_some() && iterator.is_some_and(Value::is_undefined) {
            return None;
        }
        let sized = |size: usize| class.format_name(&format!("({size})")) + " ";
        if object.kind() == Kind::Array {
            let length = vm.get_array_length(object);
            let is_plain = class.is_named("Array") && class.tag.is_none();
            return Some((
                if is_plain { String::new() } else { sized(length as usize) },
                Body::Array { length },
            ));
        }
        if let Some(view) = object.data::<TypedArray>() {
            return Some((sized(view.length().unwrap_or(0)), Body::TypedArray(view)));
        }
        let pairs = CollectionEntries::from_object(vm, object, self.options.max_items)?;
        let heading = match (pairs.is_iterator, pairs.has_keys) {
            (false, _) => sized(pairs.total_count),
            (true, true) => format!("[{} Entries] ", pairs.collection),
            (true, false) => format!("[{} Iterator] ", pairs.collection),
        };
        Some((heading, Body::Collection(pairs)))
    }

    fn outline_non_sequence(
        &mut self,
        vm: &mut Vm,
        object: Object,
        class: &Class,
    ) -> Completion<(String, Body)> {
        if object.is_callable() {
            return Ok((self.format_function_heading(vm, object, class)?, Body::None));
        }
        if class.is_named("Object") {
            let heading = match object.kind() {
                Kind::Arguments | Kind::MappedArguments => "[Arguments] ".into(),
                _ if class.tag.is_some() => class.format_name("") + " ",
                _ => String::new(),
            };
            return Ok((heading, Body::Properties));
        }
        let primitive = unwrap_primitive(object.into());
        if !primitive.is_object() {
            return Ok((self.format_wrapper_heading(vm, primitive, class)?, Body::None));
        }
        let name = class.format_name("") + " ";
        if let Some(literal) = format_literal(vm, object, self.options.uses_colors)? {
            let is_plain = name.trim_end() == class.builtin_name;
            return Ok((if is_plain { literal } else { name + &literal }, Body::None));
        }
        let encoding = || String::from("encoding: 'utf-8'");
        let body = if let Some(buffer) = object.data() {
            Body::Buffer(buffer)
        } else if let Some(view) = object.data() {
            Body::DataView(view)
        } else if let Some(promise) = object.data() {
            Body::Promise(promise)
        } else if object.data::<WeakMap>().is_some() || object.data::<WeakSet>().is_some() {
            match self.options.shows_hidden {
                true => Body::WeakCollection(CollectionEntries::from_weak_collection(
                    vm,
                    object,
                    self.options.max_items,
                )),
                false => Body::Text(vec![self.stylize("<items unknown>", Style::SPECIAL)]),
            }
        } else if let Some(decoder) = object.data::<Decoder>() {
            let (fatal, ignores_bom) = (decoder.is_fatal, decoder.ignores_bom);
            Body::Text(vec![encoding(), format!("fatal: {fatal}"), format!("ignoreBOM: {ignores_bom}")])
        } else if object.data::<Encoder>().is_some() {
            return Ok((String::new(), Body::Text(vec![encoding()])));
        } else {
            Body::Properties
        };
        Ok((name, body))
    }

    fn format_wrapper_heading(&mut self, vm: &mut Vm, primitive: Value, class: &Class) -> Completion<String> {
        let kind = match primitive.unpack() {
            Unpacked::Boolean(_) => "Boolean",
            Unpacked::String(_) => "String",
            Unpacked::Symbol(_) => "Symbol",
            Unpacked::BigInt(_) => "BigInt",
            _ => "Number",
        };
        let subclass = match class.constructor.as_deref().unwrap_or("null prototype") {
            name if name == kind => String::new(),
            name => format!(" ({name})"),
        };
        let text = self.format_primitive(vm, primitive)?;
        Ok(format!("[{kind}{subclass}: {}]{}", self.strip_colors(&text), class.format_tag_suffix()))
    }

    fn is_shown(&self, attributes: Attributes) -> bool {
        self.options.shows_hidden || attributes.has(Attributes::ENUMERABLE)
    }

    fn collect_stored_keys(&self, vm: &mut Vm, object: Object) -> Completion<Vec<(Object, Key)>> {
        let keys = vm.collect_stored_keys(object, |_, attributes| self.is_shown(attributes))?;
        Ok(keys.into_iter().map(|key| (object, key)).collect())
    }

    fn collect_all_keys(&self, vm: &mut Vm, object: Object) -> Completion<Vec<(Object, Key)>> {
        if object.exotic().is_none() {
            return self.collect_stored_keys(vm, object);
        }
        let mut keys = vm.own_keys(object)?;
        keys.retain(|&key| match object.kind() {
            Kind::Namespace => !key.is_symbol(),
            _ => {
                vm.get_own_property(object, key).ok().flatten().is_some_and(|it| self.is_shown(it.attributes))
            }
        });
        Ok(keys.into_iter().map(|key| (object, key)).collect())
    }

    /// The own keys of `object` that are not indices. It does not visit the elements.
    fn collect_named_keys(&self, vm: &mut Vm, object: Object) -> Vec<(Object, Key)> {
        let is_array = object.kind() == Kind::Array;
        let length = (is_array && self.options.shows_hidden).then(|| vm.name(Name::Length));
        let mut entries = object.shape().collect_entries();
        entries.retain(|(key, slot)| {
            !key.is_private() && self.is_shown(slot.attributes) && key.as_index().is_none()
        });
        entries.sort_by_key(|(key, _)| key.is_symbol());
        length
            .into_iter()
            .chain(entries.iter().map(|it| it.0))
            .map(|key| (object, vm.root_value(key)))
            .collect()
    }

    fn add_inherited_keys(
        &self,
        vm: &mut Vm,
        object: Object,
        keys: &mut Vec<(Object, Key)>,
    ) -> Completion<()> {
        let mut seen: rustc_hash::FxHashSet<Key> = keys.iter().map(|it| it.1).collect();
        for prototype in iterate_prototypes(object).take(MAX_SHOWN_PROTOTYPES) {
            if get_own_value(vm, prototype, Name::Constructor).is_some_and(|it| it.data::<Native>().is_some())
            {
                break;
            }
            for key in vm.ordinary_own_keys(prototype)? {
                let value = vm.ordinary_get_own_property(prototype, key).and_then(Property::value);
                if value.and_then(Value::as_callable).is_none() && seen.insert(key) {
                    keys.push((vm.root_value(prototype), key));
                }
            }
        }
        Ok(())
    }
}

fn get_heading_style(object: Object) -> Option<Style> {
    match unwrap_primitive(object.into()) {
        _ if object.is_callable() => Some(Style::SPECIAL),
        _ if object.data::<Date>().is_some() => Some(Style::DATE),
        primitive => (!primitive.is_object()).then(|| get_style(primitive)),
    }
}

/// The source form of a Date or a RegExp, and `None` for other objects.
fn format_literal(vm: &mut Vm, object: Object, uses_colors: bool) -> Completion<Option<String>> {
    if let Some(regexp) = object.data::<RegExp>() {
        let (source, flags) = (regexp.get_escaped_source(vm)?.to_string(), regexp.flags().to_string());
        return Ok(Some(if uses_colors {
            highlight_regexp(&source, &flags)
        } else {
            format!("/{source}/{flags}")
        }));
    }
    Ok(object.data::<Date>().map(|date| date.to_iso_string().unwrap_or_else(|| "Invalid Date".into())))
}

impl Inspector {
    fn format_function_heading(
        &mut self,
        vm: &mut Vm,
        function: Object,
        class: &Class,
    ) -> Completion<String> {
        let code = function.data::<Closure>().map(|closure| closure.code);
        let tag = class.format_tag_suffix();
        if code.is_some_and(|it| it.bytecode.kind.is_class()) {
            let name = self.get_name(vm, function)?;
            let parent = match function.prototype() {
                Some(parent) => vm
                    .root_value(unwrap_proxies(parent))
                    .map(|it| self.get_name(vm, it))
                    .transpose()?
                    .flatten(),
                None => Some("[null prototype]".into()),
            };
            let parent = parent.map(|it| format!(" extends {it}")).unwrap_or_default();
            return Ok(format!("[class {}{tag}{parent}]", name.as_deref().unwrap_or("(anonymous)")));
        }
        let name = match self.get_value(vm, function, vm.name(Name::Name))? {
            name if let Some(name) = as_rust_string(vm, name) => Some(name).filter(|it| !it.is_empty()),
            _ if self.is_preview => None,
            name => {
                self.ancestors.push(function);
                let text = self.format_value(vm, name)?;
                self.ancestors.pop();
                Some(text)
            }
        };
        let kind = match code.map_or(FunctionKind::Plain, |it| it.bytecode.function_kind) {
            FunctionKind::Plain => "Function",
            FunctionKind::Generator => "GeneratorFunction",
            FunctionKind::Async => "AsyncFunction",
            FunctionKind::AsyncGenerator => "AsyncGeneratorFunction",
        };
        let name = name.map_or(" (anonymous)".into(), |name| format!(": {name}"));
        Ok(match &class.constructor {
            None => format!("[{kind} (null prototype){name}]{tag}"),
            Some(constructor) if constructor == kind => format!("[{kind}{name}]{tag}"),
            Some(constructor) => format!("[{kind}{name}] {constructor}{tag}"),
        })
    }
}
