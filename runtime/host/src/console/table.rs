//! `console.table`.

use indexmap::IndexMap;

use super::{write_line, write_values};
use crate::arguments::throw_invalid_argument;
use crate::inspect::{CollectionEntries, Options, inspect_with, measure_display_width};
use unsugar_runtime::extension::*;

/// A cell shows only the class name of an object with more keys than this.
const MAX_KEYS_IN_CELL: usize = 2;
const MAX_ITEMS_IN_CELL: usize = 3;

struct Column {
    title: String,
    /// May be shorter than the row count; the missing cells are empty.
    cells: Vec<String>,
}

impl Column {
    fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), cells: Vec::new() }
    }

    fn set_cell(&mut self, row: usize, text: String) {
        self.cells.resize(row, String::new());
        self.cells.push(text);
    }
}

pub fn table(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let selected_keys = args.get(1).defined().map(|list| read_selected_keys(vm, list)).transpose()?;
    let Some(data) = args.get(0).as_object().filter(|it| !it.is_callable()) else {
        return write_values(vm, Stream::Output, &[args.get(0)]);
    };
    let columns = match CollectionEntries::from_object(vm, data, usize::MAX) {
        Some(pairs) => build_collection_columns(vm, &pairs)?,
        None => build_property_columns(vm, data, selected_keys.as_deref())?,
    };
    let text = render_table(vm, &columns)?;
    write_line(vm, Stream::Output, text)
}

fn read_selected_keys(vm: &mut Vm, list: Value) -> Completion<Vec<Key>> {
    if !vm.is_array(list)? {
        return Err(throw_invalid_argument(vm, "properties", "an instance of Array", list));
    }
    vm.create_list_from_array_like(list)?.into_iter().map(|name| vm.to_property_key(name)).collect()
}

fn build_collection_columns(vm: &mut Vm, pairs: &CollectionEntries) -> Completion<Vec<Column>> {
    let [mut indices, mut keys, mut values] = ["(iteration index)", "Key", "Values"].map(Column::new);
    let mut text_bytes = 0;
    for (row, &(key, value)) in pairs.shown.iter().enumerate() {
        vm.check_termination()?;
        indices.set_cell(row, row.to_string());
        if pairs.has_keys {
            keys.set_cell(row, format_cell(vm, key, &mut text_bytes)?);
        }
        values.set_cell(row, format_cell(vm, value, &mut text_bytes)?);
    }
    Ok([Some(indices), pairs.has_keys.then_some(keys), Some(values)].into_iter().flatten().collect())
}

/// A row for each property of `data`, and a column for each key that some row has.
fn build_property_columns(
    vm: &mut Vm,
    data: Object,
    selected_keys: Option<&[Key]>,
) -> Completion<Vec<Column>> {
    let [mut indices, mut primitives] = ["(index)", "Values"].map(Column::new);
    let (mut columns, mut text_bytes) = (IndexMap::<Key, Column>::new(), 0);
    for (row, index) in vm.get_enumerable_own_keys(data)?.into_iter().enumerate() {
        vm.poll()?;
        indices.set_cell(row, index.to_string());
        let value = vm.get(data, index)?;
        let item = value.as_object();
        let keys = match (selected_keys, item) {
            (Some(selected_keys), _) => selected_keys.to_vec(),
            (None, Some(item)) => vm.get_enumerable_own_keys(item)?,
            (None, None) => {
                primitives.set_cell(row, format_cell(vm, value, &mut text_bytes)?);
                continue;
            }
        };
        for key in keys {
            let column = columns.entry(key).or_insert_with(|| Column::new(key.to_string()));
            if let Some(item) = item
                && vm.get_own_property(item, key)?.is_some()
            {
                let value = vm.get(item, key)?;
                text_bytes += (row - column.cells.len().min(row)) * size_of::<String>();
                column.set_cell(row, format_cell(vm, value, &mut text_bytes)?);
            }
        }
    }
    columns.sort_by_key(|key, _| key.as_index().unwrap_or(u32::MAX));
    let primitives = Some(primitives).filter(|it| !it.cells.is_empty());
    Ok([indices].into_iter().chain(columns.into_values()).chain(primitives).collect())
}

/// Formats `value`, and adds its size to `text_bytes`, the running total for the memory limit.
fn format_cell(vm: &mut Vm, value: Value, text_bytes: &mut usize) -> Completion<String> {
    let is_list = vm.is_array(value)? || value.data::<TypedArray>().is_some();
    let is_large = match value.as_object().filter(|it| !is_list && !it.is_callable()) {
        Some(object) => vm.get_enumerable_own_keys(object)?.len() > MAX_KEYS_IN_CELL,
        None => false,
    };
    let depth = if is_large { -1 } else { 0 };
    let options =
        Options { depth, max_items: MAX_ITEMS_IN_CELL, line_width: usize::MAX, ..Options::default() };
    let text = inspect_with(vm, value, options)?;
    *text_bytes += text.len() + 4 * size_of::<String>();
    vm.reserve_memory(2 * *text_bytes).map(|_| text)
}

fn render_table(vm: &mut Vm, columns: &[Column]) -> Completion<String> {
    let width = |it: &Column| {
        it.cells.iter().chain([&it.title]).map(|it| measure_display_width(it)).max().unwrap_or(0)
    };
    let widths: Vec<usize> = columns.iter().map(width).collect();
    vm.reserve_memory(
        4 * (columns[0].cells.len() + 4) * widths.iter().map(|width| width + 5).sum::<usize>(),
    )?;
    let render_border = |left, junction, right| {
        format!(
            "{left}{}{right}",
            widths.iter().map(|it| "─".repeat(it + 2)).collect::<Vec<_>>().join(junction)
        )
    };
    let render_row = |get_text: &dyn Fn(&Column) -> &str| {
        let padded = |(text, width): (&str, &usize)| {
            format!("│ {text}{} ", " ".repeat(width - measure_display_width(text)))
        };
        columns.iter().map(get_text).zip(&widths).map(padded).collect::<String>() + "│"
    };
    let mut lines =
        vec![render_border("┌", "┬", "┐"), render_row(&|it| &it.title), render_border("├", "┼", "┤")];
    for row in 0..columns[0].cells.len() {
        vm.check_termination()?;
        lines.push(render_row(&|it| it.cells.get(row).map_or("", String::as_str)));
    }
    lines.push(render_border("└", "┴", "┘"));
    Ok(lines.join("\n"))
}
