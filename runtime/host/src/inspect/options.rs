//! The options of `console.dir`, and their conversion from and to a script object.

use super::style::Style;
use unsugar_runtime::extension::*;

/// The limit that `null` and `Infinity` convert to.
pub const UNLIMITED: usize = u32::MAX as usize;

/// The `stylize` option of a custom inspection method. Its capture is the `colors` option.
fn stylize(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let style_name = vm.to_string(args.get(1))?.to_string();
    let Some(style) = Style::from_name(&style_name).filter(|_| args.get_capture(0).to_boolean()) else {
        return Ok(args.get(0));
    };
    let mut text = StringBuilder::default();
    text.push_str(&style.apply(&vm.to_string(args.get(0))?.units().to_str()?));
    Ok(text.finish(vm)?.into())
}

#[derive(Clone, Copy)]
pub struct Options {
    /// The number of nesting levels that are expanded below the value. At -1, the value itself is
    /// abbreviated.
    pub depth: i32,
    /// The maximum number of entries shown for each array or collection.
    pub max_items: usize,
    /// The maximum number of properties shown for each object.
    pub max_properties: usize,
    pub max_string_length: usize,
    /// `usize::MAX` keeps everything on one line.
    pub line_width: usize,
    pub compact: Compact,
    /// Adds non-enumerable properties and the entries of weak collections.
    pub shows_hidden: bool,
    /// Shows a proxy as its target and its handler.
    pub shows_proxy: bool,
    /// Calls an object's `Symbol.for('nodejs.util.inspect.custom')` method.
    pub calls_custom: bool,
    pub uses_colors: bool,
    /// Writes `1_000` for `1000`.
    pub separates_digits: bool,
    pub sort_order: SortOrder,
    pub getters: Getters,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Compact {
    /// An object goes on one line only if it nests fewer levels than this. `compact: false` is 0.
    Levels(i32),
    /// `compact: true`: brackets share a line with the first and the last entry.
    Always,
}

#[derive(Clone, Copy)]
pub enum SortOrder {
    Unsorted,
    CodeUnits,
    /// The function is rooted.
    Comparator(Object),
}

/// Which accessor properties are shown with the result of their getter.
#[derive(Clone, Copy, PartialEq)]
pub enum Getters {
    None,
    All,
    WithoutSetter,
    WithSetter,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            depth: 2,
            max_items: 100,
            max_properties: usize::MAX,
            max_string_length: 10_000,
            line_width: 80,
            compact: Compact::Levels(3),
            shows_hidden: false,
            shows_proxy: false,
            calls_custom: true,
            uses_colors: false,
            separates_digits: false,
            sort_order: SortOrder::Unsorted,
            getters: Getters::None,
        }
    }
}

impl Options {
    /// Overrides `self` with the properties of `options`, if that is an object. `null` removes a limit.
    pub fn with_overrides(mut self, vm: &mut Vm, options: Value) -> Completion<Self> {
        let Some(options) = options.as_object() else { return Ok(self) };
        let mut limit = |name| match vm.get(options, name)? {
            Value::NULL => Ok(Some(f64::INFINITY)),
            value => value.defined().map(|it| vm.to_number(it)).transpose(),
        };
        self.depth = limit("depth")?.map_or(self.depth, |it| it.max(-1.0) as i32);
        for (name, field) in [
            ("maxArrayLength", &mut self.max_items),
            ("maxStringLength", &mut self.max_string_length),
            ("breakLength", &mut self.line_width),
        ] {
            *field = limit(name)?.map_or(*field, |it| it as u32 as usize);
        }
        for (name, field) in [
            ("showHidden", &mut self.shows_hidden),
            ("showProxy", &mut self.shows_proxy),
            ("customInspect", &mut self.calls_custom),
            ("colors", &mut self.uses_colors),
            ("numericSeparator", &mut self.separates_digits),
        ] {
            *field = vm.get(options, name)?.defined().map_or(*field, Value::to_boolean);
        }
        self.compact = match vm.get(options, "compact")? {
            Value::UNDEFINED => self.compact,
            Value::TRUE => Compact::Always,
            levels => Compact::Levels(levels.as_number().unwrap_or(0.0) as i32),
        };
        self.sort_order = match vm.get(options, "sorted")? {
            Value::UNDEFINED => self.sort_order,
            Value::TRUE => SortOrder::CodeUnits,
            sorted if sorted.to_boolean() => SortOrder::Comparator(vm.require_callable(sorted)?),
            _ => SortOrder::Unsorted,
        };
        self.getters = match vm.get(options, "getters")? {
            Value::UNDEFINED => self.getters,
            Value::TRUE => Getters::All,
            getters => match vm.to_string(getters)?.units().as_ascii() {
                Some("get") => Getters::WithoutSetter,
                Some("set") => Getters::WithSetter,
                _ => Getters::None,
            },
        };
        Ok(self)
    }

    /// The second argument of a custom inspection method.
    pub(super) fn to_object(self, vm: &mut Vm) -> Object {
        let object = vm.new_object();
        let limit = |limit| Value::from(if limit >= UNLIMITED { f64::INFINITY } else { limit as f64 });
        let compact = match self.compact {
            Compact::Always => Value::TRUE,
            Compact::Levels(0) => Value::FALSE,
            Compact::Levels(levels) => levels.into(),
        };
        let sorted = match self.sort_order {
            SortOrder::Unsorted => Value::FALSE,
            SortOrder::CodeUnits => Value::TRUE,
            SortOrder::Comparator(comparator) => comparator.into(),
        };
        let getters = match self.getters {
            Getters::None => Value::FALSE,
            Getters::All => Value::TRUE,
            Getters::WithoutSetter => vm.new_string("get").into(),
            Getters::WithSetter => vm.new_string("set").into(),
        };
        for (name, value) in [
            ("stylize", vm.new_function("stylize", 2, stylize, &[self.uses_colors.into()]).into()),
            ("showHidden", self.shows_hidden.into()),
            ("depth", self.depth.into()),
            ("colors", self.uses_colors.into()),
            ("customInspect", self.calls_custom.into()),
            ("showProxy", self.shows_proxy.into()),
            ("maxArrayLength", limit(self.max_items)),
            ("maxStringLength", limit(self.max_string_length)),
            ("breakLength", limit(self.line_width)),
            ("compact", compact),
            ("sorted", sorted),
            ("getters", getters),
            ("numericSeparator", self.separates_digits.into()),
        ] {
            vm.put_data_property(object, name, value, Attributes::ALL);
        }
        object
    }
}
