//! Passing parsed values through a reviver, with their source text. #sec-internalizejsonproperty

use rustc_hash::FxHashMap;

use super::{new_root_holder, parse};
use crate::builtins::prelude::*;
use crate::object::Shape;

pub fn parse_and_revive(vm: &mut Vm, source: Str, function: Object) -> Completion<Value> {
    let records = vm.allocate_gc(ParseRecords::default());
    let value = parse::parse(vm, source, Some(records))?;
    let (root, source_key) = (new_root_holder(vm, value), vm.key("source"));
    let reviver = Reviver { function, source, records, context_shape: vm.get_shape_with_keys([source_key]) };
    reviver.internalize_property(vm, root, vm.name(Name::Empty), Some(0))
}

/// The original parsed values and their source ranges, in preorder. #sec-json-parse-record
#[derive(Default)]
pub struct ParseRecords(GcRefCell<Vec<ParseRecord>>);

#[derive(Clone, Copy)]
struct ParseRecord {
    key: Key,
    value: Value,
    start: u32,
    end: u32,
    /// The index of the first record that isn't nested in this one.
    next: usize,
}

mark_fields!(ParseRecords: 0; external_bytes: |records| records.0.borrow().capacity() * size_of::<ParseRecord>());
mark_fields!(ParseRecord: key, value; plain: start, end, next);

impl Gc<ParseRecords> {
    pub fn begin_record(self, key: Key, start: usize) -> usize {
        let mut records = self.0.borrow_mut(self);
        records.push(ParseRecord { key, value: Value::UNDEFINED, start: start as u32, end: 0, next: 0 });
        records.len() - 1
    }

    pub fn end_record(self, index: usize, value: Value, end: usize) {
        let mut records = self.0.borrow_mut(self);
        records[index] = ParseRecord { value, end: end as u32, next: records.len(), ..records[index] };
    }

    fn get_record(&self, index: usize) -> ParseRecord {
        self.0.borrow()[index]
    }

    fn iter_children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        let (mut next, end) = parent.map_or((0, 0), |parent| (parent + 1, self.get_record(parent).next));
        std::iter::from_fn(move || {
            let child = Some(next).filter(|&it| it < end)?;
            next = self.get_record(child).next;
            Some(child)
        })
    }
}

struct Reviver {
    function: Object,
    source: Str,
    records: Gc<ParseRecords>,
    context_shape: Gc<Shape>,
}

impl Reviver {
    fn internalize_property(
        &self,
        vm: &mut Vm,
        holder: Object,
        key: Key,
        record: Option<usize>,
    ) -> Completion<Value> {
        let value = vm.get(holder, key)?;
        let record = match record {
            Some(index) if vm.same_value(self.records.get_record(index).value, value)? => Some(index),
            _ => None,
        };
        let context = match record.filter(|_| !value.is_object()).map(|index| self.records.get_record(index))
        {
            Some(record) => {
                let source = vm.substring(self.source, record.start as usize..record.end as usize);
                vm.new_object_with_shape(self.context_shape, &[source.into()])
            }
            None => vm.new_object(),
        };
        if let Some(object) = value.as_object() {
            vm.with_stack_check(|vm| self.revive_members(vm, object, record))?;
        }
        let name = vm.key_to_value(key);
        vm.call(self.function, holder.into(), &[name, value, context.into()])
    }

    fn revive_members(&self, vm: &mut Vm, object: Object, record: Option<usize>) -> Completion<()> {
        let mut children = self.records.iter_children(record);
        if vm.is_array(object.into())? {
            let length = vm.length_of_array_like(object)?;
            return vm.for_each(0..length, |vm, index| {
                let key = vm.key(index);
                self.revive_member(vm, object, key, children.next())
            });
        }
        // For duplicate keys, the last record has the property's value.
        let children: FxHashMap<_, _> =
            children.map(|index| (self.records.get_record(index).key, index)).collect();
        let keys = vm.get_enumerable_own_keys(object)?;
        vm.for_each(keys, |vm, key| self.revive_member(vm, object, key, children.get(&key).copied()))
    }

    fn revive_member(&self, vm: &mut Vm, object: Object, key: Key, record: Option<usize>) -> Completion<()> {
        match self.internalize_property(vm, object, key, record)?.defined() {
            Some(value) => vm.try_create_data_property(object, key, value)?,
            None => vm.try_delete(object, key)?,
        };
        Ok(())
    }
}
