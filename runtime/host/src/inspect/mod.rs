//! Formats values as Node's `util.inspect` does. No proxy trap runs, and getters run only where Node runs
//! them: for names, `Symbol.toStringTag`, the properties of an error, and the `getters` option.
//!
//! An object is formatted in three steps: its [`outline`], its [`entries`], and their [`layout`].

mod class;
mod custom;
mod entries;
mod error;
mod layout;
mod options;
mod outline;
mod primitive;
mod style;

pub(super) use class::unwrap_proxies;
pub(super) use entries::CollectionEntries;
pub(super) use layout::measure_display_width;
pub use options::Options;
pub use primitive::format_key;
pub(super) use primitive::push_unquoted_text;

use rustc_hash::FxHashMap;

use options::Compact;
use outline::{Body, Outline};
use style::Style;
use unsugar_runtime::extension::*;

/// Each level indents its contents, so the output size is quadratic in the depth.
const MAX_DEPTH: i32 = 500;
/// A preview cannot throw a stack overflow, so its recursion must fit in the native stack's red zone.
const MAX_PREVIEW_DEPTH: i32 = 8;
/// Beyond this output size, objects are abbreviated. Shared objects could otherwise make it exponential.
const MAX_TEXT_BYTES: usize = 1 << 27;

/// Formats `value` as `console.log` does inside an array.
pub fn inspect(vm: &mut Vm, value: Value) -> Completion<String> {
    inspect_with(vm, value, Options::default())
}

pub fn inspect_with(vm: &mut Vm, value: Value, options: Options) -> Completion<String> {
    Inspector::new(options, false).format_value(vm, value)
}

/// Like [`inspect`], but on one line and without side effects: it does not run script, collect, throw or
/// add roots. An error is formatted without its stack.
pub fn preview(vm: &mut Vm, value: Value, limits: PreviewLimits) -> String {
    let options = Options {
        depth: limits.depth.min(MAX_PREVIEW_DEPTH),
        max_items: limits.max_entries,
        max_properties: limits.max_entries,
        max_string_length: limits.max_string_length,
        line_width: usize::MAX,
        calls_custom: false,
        ..Options::default()
    };
    Inspector::new(options, true).format_value(vm, value).unwrap_or_default()
}

struct Inspector {
    options: Options,
    is_preview: bool,
    /// The objects that are being formatted, outermost first.
    ancestors: Vec<Object>,
    /// The `<ref *n>` number of each object that contains itself.
    cycles: FxHashMap<Object, usize>,
    /// The current nesting depth.
    level: i32,
    /// The value of `level` inside the most recently expanded object.
    latest_level: i32,
    /// The column at which the current entries would start, on lines of their own.
    indentation: usize,
    /// The number of enclosing proxies whose target is being formatted.
    proxy_depth: i32,
    text_bytes: usize,
}

impl Inspector {
    fn new(options: Options, is_preview: bool) -> Self {
        Self {
            options: Options { depth: options.depth.min(MAX_DEPTH), ..options },
            is_preview,
            ancestors: Vec::new(),
            cycles: FxHashMap::default(),
            level: 0,
            latest_level: 0,
            indentation: 0,
            proxy_depth: 0,
            text_bytes: 0,
        }
    }

    fn format_value(&mut self, vm: &mut Vm, value: Value) -> Completion<String> {
        let outer_bytes = self.text_bytes;
        let text = vm.with_temporary_roots(|vm| match vm.root_value(value).as_object() {
            None => self.format_primitive(vm, value),
            Some(object) if self.is_preview => self.format_any_object(vm, object),
            Some(object) => {
                vm.poll().and_then(|()| vm.with_stack_check(|vm| self.format_any_object(vm, object)))
            }
        })?;
        self.text_bytes = outer_bytes + text.len();
        if !self.is_preview {
            // Layout copies the text.
            vm.reserve_memory(4 * self.text_bytes)?;
        }
        Ok(text)
    }

    /// `object[key]`, rooted. Returns `undefined` instead of running a proxy trap, or a getter in a preview.
    fn get_value(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<Value> {
        let value = match vm.peek_property(object, key) {
            Some(property) if self.is_preview => property.value().unwrap_or_default(),
            Some(property) => vm.read_property(property, object.into())?,
            None => Value::UNDEFINED,
        };
        Ok(vm.root_value(value))
    }

    /// Like [`Self::get_value`], but `None` if the getter throws.
    fn try_get_value(&self, vm: &mut Vm, object: Object, key: Key) -> Completion<Option<Value>> {
        let result = self.get_value(vm, object, key);
        Ok(vm.catch_outcome(result)?.ok())
    }

    /// `String(function.name)`, or `None` if the name is `undefined` or empty.
    fn get_name(&self, vm: &mut Vm, function: Object) -> Completion<Option<String>> {
        let name = self.get_value(vm, function, vm.name(Name::Name))?;
        let name = match name.as_object() {
            Some(_) if self.is_preview => None,
            Some(_) => Some(vm.to_string(name)?.to_string()),
            None => name.defined().map(|it| as_rust_string(vm, it).unwrap_or_else(|| vm.describe_value(it))),
        };
        Ok(name.filter(|it| !it.is_empty()))
    }

    fn format_any_object(&mut self, vm: &mut Vm, object: Object) -> Completion<String> {
        let parts = object.data::<Proxy>().map(|proxy| vm.root_value(proxy.target_and_handler.get()));
        if !(parts.is_some() && self.options.shows_proxy)
            && let Some(text) = self.call_custom_method(vm, object)?
        {
            return Ok(text);
        }
        match parts {
            None => self.format_object(vm, object),
            Some(None) => Ok(self.stylize("<Revoked Proxy>", Style::SPECIAL)),
            Some(Some((target, handler))) => self.format_proxy(vm, target, handler),
        }
    }

    fn format_proxy(&mut self, vm: &mut Vm, target: Object, handler: Object) -> Completion<String> {
        if self.proxy_depth > self.options.depth.max(MAX_PREVIEW_DEPTH) {
            return Ok("[Proxy]".into());
        }
        self.proxy_depth += 1;
        let text = if !self.options.shows_proxy {
            let target = self.format_value(vm, target.into())?;
            self.stylize("Proxy(", Style::SPECIAL) + &target + &self.stylize(")", Style::SPECIAL)
        } else if self.is_too_deep() {
            self.stylize("Proxy [Array]", Style::SPECIAL)
        } else {
            self.level += 1;
            let pair = self.with_indentation(|this| {
                Completion::Ok([
                    this.format_value(vm, target.into())?,
                    this.format_value(vm, handler.into())?,
                ])
            })?;
            let text = self.lay_out_entries(String::new(), "Proxy ", true, pair.into());
            self.level -= 1;
            text
        };
        self.proxy_depth -= 1;
        Ok(text)
    }

    fn format_object(&mut self, vm: &mut Vm, object: Object) -> Completion<String> {
        if self.ancestors.contains(&object) {
            let next_label = self.cycles.len() + 1;
            let label = *self.cycles.entry(vm.root_value(object)).or_insert(next_label);
            return Ok(self.stylize(format!("[Circular *{label}]"), Style::SPECIAL));
        }
        let class = self.classify_object(vm, object)?;
        let outline = self.build_outline(vm, object, &class)?;
        if outline.keys.is_empty() && outline.body.is_empty() {
            return Ok(match outline.body {
                Body::None => match outline.style {
                    Some(style) => self.stylize(outline.heading, style),
                    None => outline.heading,
                },
                _ => outline.heading + layout::get_brackets(outline.body.is_list()),
            });
        }
        if self.is_too_deep() {
            return Ok(if object.data::<RegExp>().is_some() {
                outline.heading
            } else {
                self.stylize(class.format_abbreviated_object(), Style::SPECIAL)
            });
        }
        self.ancestors.push(object);
        self.level += 1;
        self.latest_level = self.level;
        let entries = self.with_indentation(|this| this.format_entries(vm, object, &outline))?;
        self.ancestors.pop();
        let Outline { heading, body, .. } = outline;
        let (mut prefix, mut name) =
            if matches!(body, Body::None) { (heading, String::new()) } else { (String::new(), heading) };
        if let Some(label) = self.cycles.get(&object) {
            let reference = self.stylize(format!("<ref *{label}>"), Style::SPECIAL);
            match self.options.compact {
                Compact::Always => name = format!("{reference} {name}"),
                Compact::Levels(_) => prefix = format!("{reference} {prefix}").trim_end().into(),
            }
        }
        let text = self.lay_out_entries(prefix, &name, body.is_list(), entries);
        self.level -= 1;
        Ok(text)
    }

    fn is_too_deep(&self) -> bool {
        self.level > self.options.depth || self.text_bytes > MAX_TEXT_BYTES
    }

    fn with_indentation<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.indentation += 2;
        let result = body(self);
        self.indentation -= 2;
        result
    }
}

/// The text of `value`, if it is a string.
fn as_rust_string(vm: &mut Vm, value: Value) -> Option<String> {
    Some(vm.flatten(value.as_string()?).ok()?.to_string())
}

#[cfg(test)]
mod tests {
    use unsugar_runtime::{Host, Runtime};

    use super::*;

    static TABLE: HookTable =
        HookTable { globals: &[method("preview", 1, preview_argument)], ..crate::HOOK_TABLE };

    fn preview_argument(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
        let text = preview(vm, args.get(0), PreviewLimits { depth: 1, max_entries: 2, max_string_length: 3 });
        Ok(vm.new_string(&text).into())
    }

    #[test]
    fn preview_respects_limits_and_does_not_read_error_stack() {
        #[allow(unsafe_code)]
        // SAFETY: `preview_argument` keeps no reference beyond its call.
        let mut host = Host::new(|_, _| true, unsafe { HostHooks::register(&TABLE) });
        host.stresses_collector = true;
        let mut runtime = Runtime::new(host);
        let script = "list = ['abcdef', [0], true], error = new Error('early'), preview({ list: list, error: error, third: 0 })";
        assert_eq!(
            runtime.eval::<String>(script).unwrap(),
            "{ list: [ 'abc'... 3 more characters, [Array], ... 1 more item ], error: [Error: early], ... 1 more key }"
        );
        let stack: String = runtime.eval("error.message = 'late', error.stack").unwrap();
        assert_eq!(stack.lines().next(), Some("Error: late"));
    }
}
