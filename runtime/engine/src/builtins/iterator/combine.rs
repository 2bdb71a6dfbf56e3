//! The static `Iterator` methods that combine several iterables into one lazy iterator.

use std::cell::Cell;

use super::adapt::step_inner_iterator;
use super::helper::{self, HelperBehavior, OpenIterators};
use super::{get_iterator_flattenable, get_option_index, require_object};
use crate::builtins::prelude::*;

/// #sec-iterator.concat
pub fn concat(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let mut iterables = Vec::with_capacity(args.len());
    for &iterable in args.iter() {
        require_object(vm, iterable, "Iterator.concat")?;
        let method = vm.get_method(iterable, Name::SymbolIterator)?;
        iterables.push((iterable, method.ok_or_else(|| vm.throw_not_iterable(iterable, "iterable"))?));
    }
    vm.count_allocation(size_of_val(iterables.as_slice()));
    let iterators = vm.allocate_gc(OpenIterators::new(vec![None]));
    Ok(helper::create_helper(vm, iterators, Concat { iterables, next_index: Cell::new(0) }))
}

struct Concat {
    /// Each iterable with its `Symbol.iterator` method.
    iterables: Vec<(Value, Object)>,
    next_index: Cell<usize>,
}

mark_fields!(Concat: iterables; plain: next_index);

impl HelperBehavior for Concat {
    fn advance(&self, vm: &mut Vm, iterators: Gc<OpenIterators>) -> Completion<Option<Value>> {
        step_inner_iterator(vm, iterators, 0, |vm| {
            let next = self.iterables.get(self.next_index.replace(self.next_index.get() + 1));
            next.map(|&(iterable, method)| vm.get_iterator_from_method(iterable, method)).transpose()
        })
    }
}

/// #sec-iterator.zip
pub fn zip(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    require_object(vm, args.get(0), "Iterator.zip")?;
    let (mode, padding_option) = read_options(vm, args.get(1))?;
    let (iterators, padding) = (vm.allocate_gc(OpenIterators::default()), vm.new_array(&[]));
    let inputs = vm.get_iterator(args.get(0))?;
    let open_next_iterator = |vm: &mut Vm| {
        let input = vm.iterator_step_value(inputs);
        let Some(input) = iterators.close_if_thrown(vm, input)? else { return Ok(false) };
        let record = get_iterator_flattenable(vm, input, "Iterator.zip");
        let record = iterators.close_if_thrown(vm, record);
        iterators.push(vm.close_if_thrown(inputs.iterator, record)?);
        Ok(true)
    };
    while vm.with_handle_scope(open_next_iterator)? {}
    if let Some(iterable) = padding_option {
        let completion = append_first_values(vm, padding, iterable, iterators.len());
        iterators.close_if_thrown(vm, completion)?;
    }
    Ok(helper::create_helper(vm, iterators, Zip { mode, padding, keys: None }))
}

fn append_first_values(vm: &mut Vm, array: Object, iterable: Object, count: usize) -> Completion<()> {
    let record = vm.get_iterator(iterable.into())?;
    for _ in 0..count {
        let Some(value) = vm.iterator_step_value(record)? else { return Ok(()) };
        vm.array_push(array, value)?;
    }
    vm.iterator_close(record.iterator)
}

/// #sec-iterator.zipkeyed
pub fn zip_keyed(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let inputs = require_object(vm, args.get(0), "Iterator.zipKeyed")?;
    let (mode, padding_option) = read_options(vm, args.get(1))?;
    let (iterators, padding, keys) =
        (vm.allocate_gc(OpenIterators::default()), vm.new_array(&[]), vm.new_array(&[]));
    let completion = vm.for_each_enumerable(
        inputs,
        |_| true,
        |vm, key, input| {
            if !input.is_undefined() {
                vm.array_push(keys, key)?;
                iterators.push(get_iterator_flattenable(vm, input, "Iterator.zipKeyed")?);
            }
            Ok(())
        },
    );
    iterators.close_if_thrown(vm, completion)?;
    if let Some(source) = padding_option {
        let completion = vm.for_each(0..iterators.len(), |vm, index| {
            vm.get(source, get_key(keys, index)).and_then(|value| vm.array_push(padding, value))
        });
        iterators.close_if_thrown(vm, completion)?;
    }
    Ok(helper::create_helper(vm, iterators, Zip { mode, padding, keys: Some(keys) }))
}

fn get_key(keys: Object, index: usize) -> Key {
    Key::from_stored(keys.element_values()[index])
}

/// The `mode` option, which determines how iterators of different lengths are handled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

/// Returns the `mode` and `padding` options.
fn read_options(vm: &mut Vm, options: Value) -> Completion<(Mode, Option<Object>)> {
    let require_optional_object = |vm: &mut Vm, value: Value| match value.as_object() {
        None if !value.is_undefined() => {
            Err(vm.throw_type_error_about(value, |it| format!("{it} is not an object")))
        }
        object => Ok(object),
    };
    let Some(options) = require_optional_object(vm, options)? else { return Ok((Mode::Shortest, None)) };
    let mode = vm.get(options, "mode")?;
    let mode = [Mode::Shortest, Mode::Longest, Mode::Strict]
        [get_option_index(vm, mode, &["shortest", "longest", "strict"])?];
    let padding = if mode == Mode::Longest { vm.get(options, "padding")? } else { Value::UNDEFINED };
    Ok((mode, require_optional_object(vm, padding)?))
}

/// #sec-IteratorZip
struct Zip {
    mode: Mode,
    /// An array of padding values by iterator index. It may be shorter than the iterator list.
    padding: Object,
    /// For `zipKeyed`, an array of the property keys of each result object.
    keys: Option<Object>,
}

mark_fields!(Zip: padding, keys; plain: mode);

impl HelperBehavior for Zip {
    fn advance(&self, vm: &mut Vm, iterators: Gc<OpenIterators>) -> Completion<Option<Value>> {
        let results =
            if self.keys.is_some() { vm.new_object_with_prototype(None) } else { vm.new_array(&[]) };
        let mut has_value = false;
        for index in 0..iterators.len() {
            let value = iterators.step_iterator(vm, index);
            let value = match (iterators.close_if_thrown(vm, value)?, self.mode) {
                (Some(value), _) => {
                    has_value = true;
                    value
                }
                (None, Mode::Longest) => self.padding.element(index).unwrap_or_default(),
                (None, Mode::Shortest) => return iterators.close_all(vm, Ok(None)),
                (None, Mode::Strict) => {
                    let completion = require_all_exhausted(vm, iterators, index);
                    return iterators.close_all(vm, completion.map(|()| None));
                }
            };
            match self.keys {
                Some(keys) => vm.put_keyed(results, get_key(keys, index), value)?,
                None => vm.array_push(results, value)?,
            }
        }
        Ok(has_value.then_some(results.into()))
    }
}

/// Throws unless all iterators are exhausted together. `exhausted_index` is the first exhausted one.
fn require_all_exhausted(
    vm: &mut Vm,
    iterators: Gc<OpenIterators>,
    exhausted_index: usize,
) -> Completion<()> {
    let length_mismatch_error =
        |vm: &mut Vm| vm.throw_type_error("In strict mode, all iterators must have the same length");
    if exhausted_index > 0 {
        return Err(length_mismatch_error(vm));
    }
    for (index, record) in (1..iterators.len()).filter_map(|index| Some((index, iterators.get(index)?))) {
        let result = vm.iterator_step(record);
        if let Ok(Some(_)) = result {
            return Err(length_mismatch_error(vm));
        }
        iterators.set(index, None);
        result?;
    }
    Ok(())
}
