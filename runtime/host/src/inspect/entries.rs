//! Formats each element, entry and property of an object.

use super::layout::{Entries, measure_display_width};
use super::options::{Compact, Getters, SortOrder};
use super::outline::{Body, Outline};
use super::primitive::format_count;
use super::style::Style;
use super::{Inspector, as_rust_string};
use unsugar_runtime::extension::*;

/// The entries of a collection, or the remaining entries of a collection iterator.
pub struct CollectionEntries {
    pub collection: &'static str,
    pub is_iterator: bool,
    /// If false, only the second value of each pair is shown.
    pub has_keys: bool,
    pub total_count: usize,
    /// The leading entries, up to the limit. They are rooted.
    pub shown: Vec<(Value, Value)>,
}

impl CollectionEntries {
    pub fn from_object(vm: &mut Vm, object: Object, limit: usize) -> Option<Self> {
        Self::from_kind::<true>(vm, object, limit).or_else(|| Self::from_kind::<false>(vm, object, limit))
    }

    /// The entries of a WeakMap or a WeakSet, in no order.
    pub fn from_weak_collection(vm: &mut Vm, object: Object, limit: usize) -> Self {
        let map_entries = object.data::<WeakMap>().map(|it| it.entries());
        let has_keys = map_entries.is_some();
        let entries = map_entries.or_else(|| Some(object.data::<WeakSet>()?.entries())).unwrap_or_default();
        let select = |&(key, value): &_| (key, if has_keys { value } else { key });
        let shown = entries.iter().take(limit).map(|pair| vm.root_value(select(pair))).collect();
        let collection = if has_keys { "WeakMap" } else { "WeakSet" };
        Self { collection, is_iterator: false, has_keys, total_count: entries.len(), shown }
    }

    fn from_kind<const IS_MAP: bool>(vm: &mut Vm, object: Object, limit: usize) -> Option<Self> {
        let collection = if IS_MAP { "Map" } else { "Set" };
        if let Some(source) = object.data::<Collection<IS_MAP>>() {
            let shown = source.entries().take(limit).map(|pair| vm.root_value(pair)).collect();
            return Some(Self {
                collection,
                is_iterator: false,
                has_keys: IS_MAP,
                total_count: source.len(),
                shown,
            });
        }
        let iterator = object.data::<CollectionIterator<IS_MAP>>()?;
        let remaining = iterator.remaining();
        let select =
            |&(key, value): &_| (key, if iterator.yields == IterationKind::Keys { key } else { value });
        let shown = remaining.iter().take(limit).map(|pair| vm.root_value(select(pair))).collect();
        let has_keys = iterator.yields == IterationKind::Entries;
        Some(Self { collection, is_iterator: true, has_keys, total_count: remaining.len(), shown })
    }
}

impl Inspector {
    pub fn format_entries(&mut self, vm: &mut Vm, object: Object, outline: &Outline) -> Completion<Entries> {
        let mut texts = Vec::new();
        match &outline.body {
            Body::None | Body::Properties => {}
            Body::Array { length } => texts = self.format_array(vm, object, *length)?,
            Body::TypedArray(view) => texts = self.format_typed_array(vm, *view)?,
            Body::Collection(pairs) => texts = self.format_collection(vm, pairs)?,
            Body::WeakCollection(pairs) => {
                texts = self.format_collection(vm, pairs)?;
                sort_texts(vm, &mut texts[..pairs.shown.len()], SortOrder::CodeUnits)?;
            }
            Body::Buffer(buffer) => texts = self.format_buffer(vm, buffer)?,
            Body::DataView(view) => {
                texts.push(self.format_size(vm, "byteLength", view.byte_length().unwrap_or(0))?);
                texts.push(self.format_size(vm, "byteOffset", view.byte_offset)?);
                texts.push(
                    self.stylize("[buffer]", Style::STRING)
                        + ": "
                        + &self.format_value(vm, view.buffer.into())?,
                );
            }
            Body::Promise(promise) => texts.push(match promise.outcome() {
                None => self.stylize("<pending>", Style::SPECIAL),
                Some(Ok(value)) => self.format_value(vm, value)?,
                Some(Err(reason)) => {
                    self.stylize("<rejected>", Style::SPECIAL) + " " + &self.format_value(vm, reason)?
                }
            }),
            Body::Text(fixed) => texts.clone_from(fixed),
        }
        let first_sorted_index = if outline.body.is_list() { texts.len() } else { 0 };
        for &(holder, key) in outline.keys.iter().take(self.options.max_properties) {
            texts.extend(self.format_property(vm, object, holder, key, outline.body.is_list())?);
        }
        sort_texts(vm, &mut texts[first_sorted_index..], self.options.sort_order)?;
        texts.extend(format_overflow(outline.keys.len().saturating_sub(self.options.max_properties), "key"));
        // As in Node, the list must have a numeric element at the index of every entry, including the extra
        // keys.
        let holds_number = |index| {
            let element = vm.ordinary_get_own_property(object, Key::index(index)).and_then(Property::value);
            element.is_some_and(|it| it.is_number() || it.as_bigint().is_some())
        };
        let are_numbers = match outline.body {
            Body::Array { .. } => (0..texts.len() as u32).all(holds_number),
            Body::TypedArray(view) => view.length() >= Some(texts.len()),
            _ => false,
        };
        Ok(Entries { texts, are_numbers })
    }

    /// Consecutive holes are formatted as one entry.
    fn format_array(&mut self, vm: &mut Vm, array: Object, length: u32) -> Completion<Vec<String>> {
        let limit = self.options.max_items;
        let mut indices = find_first_indices(array, limit).into_iter().peekable();
        let mut texts = Vec::new();
        let mut next = 0;
        while next < length && texts.len() < limit {
            let element =
                indices.next_if_eq(&next).and_then(|it| vm.ordinary_get_own_property(array, Key::index(it)));
            if let Some(element) = element {
                texts.push(self.format_property_value(vm, array, element)?);
                next += 1;
            } else {
                let end = indices.peek().copied().unwrap_or(length);
                let holes = format!("<{}>", format_count((end - next) as usize, "empty item"));
                texts.push(self.stylize(holes, Style::UNDEFINED));
                next = end;
            }
        }
        texts.extend(format_overflow((length - next) as usize, "item"));
        Ok(texts)
    }

    fn format_typed_array(&mut self, vm: &mut Vm, view: Instance<TypedArray>) -> Completion<Vec<String>> {
        let length = view.length().unwrap_or(0);
        let shown = length.min(self.options.max_items);
        let element = |index| view.get(vm, index).map(|value| self.format_primitive(vm, value));
        let mut texts = (0..shown).filter_map(element).collect::<Completion<Vec<_>>>()?;
        texts.extend(format_overflow(length - shown, "item"));
        if self.options.shows_hidden {
            let sizes = [
                ("BYTES_PER_ELEMENT", view.kind.size()),
                ("length", length),
                ("byteLength", length * view.kind.size()),
                ("byteOffset", view.byte_offset),
            ];
            for (name, size) in sizes {
                texts.push(self.format_size(vm, name, size)?);
            }
            let byte_length = self.format_primitive(vm, (view.buffer.byte_length() as f64).into())?;
            let label = self.stylize("[buffer]", Style::STRING);
            texts.push(format!("{label}: ArrayBuffer {{ [byteLength]: {byte_length} }}"));
        }
        Ok(texts)
    }

    /// Returns `[name]: size`.
    fn format_size(&self, vm: &mut Vm, name: &str, size: usize) -> Completion<String> {
        Ok(self.stylize(format!("[{name}]"), Style::STRING)
            + ": "
            + &self.format_primitive(vm, (size as f64).into())?)
    }

    fn format_collection(&mut self, vm: &mut Vm, pairs: &CollectionEntries) -> Completion<Vec<String>> {
        let entry = |&(key, value): &_| match (pairs.has_keys, pairs.is_iterator) {
            (false, _) => self.format_value(vm, value),
            (true, false) => Ok(self.format_value(vm, key)? + " => " + &self.format_value(vm, value)?),
            (true, true) => {
                let pair = [self.format_value(vm, key)?, self.format_value(vm, value)?];
                Ok(self.lay_out_entries(String::new(), "", true, pair.into()))
            }
        };
        pairs
            .shown
            .iter()
            .map(entry)
            .chain(format_overflow(pairs.total_count - pairs.shown.len(), "item").map(Ok))
            .collect()
    }

    fn format_buffer(&self, vm: &mut Vm, buffer: &ArrayBuffer) -> Completion<Vec<String>> {
        let bytes = buffer.bytes();
        let mut shown: Vec<_> =
            bytes.iter().take(self.options.max_items).map(|it| format!("{it:02x}")).collect();
        shown.extend(format_overflow(bytes.len() - shown.len(), "byte"));
        let contents = match buffer.is_detached() {
            true => self.stylize("(detached)", Style::SPECIAL),
            false => format!("{}: <{}>", self.stylize("[Uint8Contents]", Style::SPECIAL), shown.join(" ")),
        };
        Ok(vec![contents, self.format_size(vm, "byteLength", bytes.len())?])
    }

    /// Returns `key: value`, or `None` if script has deleted the property since `key` was listed.
    fn format_property(
        &mut self,
        vm: &mut Vm,
        receiver: Object,
        holder: Object,
        key: Key,
        is_in_list: bool,
    ) -> Completion<Option<String>> {
        if holder.data::<Namespace>().is_some_and(|it| it.is_uninitialized(vm, key)) {
            return Ok(Some(
                self.format_key(key, true)? + ": " + &self.stylize("<uninitialized>", Style::SPECIAL),
            ));
        }
        // V8 keeps an error's stack behind an accessor.
        if self.options.shows_hidden && key == vm.name(Name::Stack) && holder.data::<ErrorData>().is_some() {
            return Ok(Some(format!("[stack]: {}", self.stylize("[Getter/Setter]", Style::SPECIAL))));
        }
        let Some(property) = vm.get_own_property(holder, key)? else { return Ok(None) };
        // With `compact: true`, a value is indented one more column, and starts a line if it is too wide.
        let is_compact = self.options.compact == Compact::Always && !is_in_list && property.value().is_some();
        self.indentation += usize::from(is_compact);
        let text = self.format_property_value(vm, receiver, property)?;
        let is_wrapped =
            is_compact && measure_display_width(&self.strip_colors(&text)) > self.options.line_width;
        let gap = if is_wrapped { &self.format_line_break() } else { " " };
        self.indentation -= usize::from(is_compact);
        Ok(Some(self.format_key(key, property.is_enumerable())? + ":" + gap + &text))
    }

    fn format_property_value(
        &mut self,
        vm: &mut Vm,
        receiver: Object,
        property: Property,
    ) -> Completion<String> {
        let (getter, label, selection) = match property.accessor().map(|it| (it.getter, it.setter)) {
            Some((Some(getter), Some(_))) => (getter, "Getter/Setter", Getters::WithSetter),
            Some((Some(getter), None)) => (getter, "Getter", Getters::WithoutSetter),
            Some((None, Some(_))) => return Ok(self.stylize("[Setter]", Style::SPECIAL)),
            _ => return self.format_value(vm, property.value().unwrap_or_default()),
        };
        let bare_label = self.stylize(format!("[{label}]"), Style::SPECIAL);
        if ![Getters::All, selection].contains(&self.options.getters) {
            return Ok(bare_label);
        }
        let result = vm.call(getter, receiver.into(), &[]);
        let text = match vm.catch_outcome(result)? {
            Ok(value) if value.is_object() => return Ok(bare_label + " " + &self.format_value(vm, value)?),
            Ok(value) => self.format_value(vm, value)?,
            Err(thrown) => format!("<Inspection threw ({})>", self.format_value(vm, thrown)?),
        };
        Ok(self.stylize(format!("[{label}:"), Style::SPECIAL)
            + " "
            + &text
            + &self.stylize("]", Style::SPECIAL))
    }
}

/// A stable sort.
fn sort_texts(vm: &mut Vm, texts: &mut [String], order: SortOrder) -> Completion<()> {
    match order {
        SortOrder::Unsorted => {}
        SortOrder::CodeUnits => texts.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16())),
        SortOrder::Comparator(comparator) => {
            let mut strings: Vec<Value> = texts.iter().map(|it| vm.new_string(it).into()).collect();
            array::sort_with_comparator(vm, &mut strings, comparator)?;
            for (text, string) in texts.iter_mut().zip(strings) {
                *text = as_rust_string(vm, string).unwrap_or_default();
            }
        }
    }
    Ok(())
}

/// The lowest indices that have an element, in order.
fn find_first_indices(array: Object, limit: usize) -> Vec<u32> {
    if array.header().has(flags::SPARSE) {
        let mut indices: Vec<_> =
            array.shape().collect_entries().iter().filter_map(|it| it.0.as_index()).collect();
        indices.sort_unstable();
        return indices;
    }
    (0..array.elements().len() as u32)
        .filter(|&it| array.element(it as usize).is_some())
        .take(limit)
        .collect()
}

pub fn format_overflow(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("... {}", format_count(count, &format!("more {noun}"))))
}
