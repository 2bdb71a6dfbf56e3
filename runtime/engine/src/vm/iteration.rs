//! Operations on iterators. #sec-operations-on-iterator-objects

use super::coroutine::ResumeMode;
use super::{Completion, Throw, Vm};
use crate::builtins::array_iterator;
use crate::heap::{Kind, mark_fields};
use crate::interruptible::chunks;
use crate::object::{BuiltinId, Native, Object};
use crate::value::{Name, Value};

#[derive(Clone, Copy)]
pub struct IteratorRecord {
    pub iterator: Object,
    pub next: Value,
}

mark_fields!(IteratorRecord: iterator, next);

impl Vm {
    /// #sec-createiterresultobject
    #[inline]
    pub fn new_iterator_result(&mut self, value: Value, done: bool) -> Object {
        self.new_object_with_shape(self.realm().shapes.iterator_result, &[value, done.into()])
    }

    /// #sec-getiterator
    pub fn get_iterator(&mut self, iterable: Value) -> Completion<IteratorRecord> {
        let method =
            if iterable.is_nullish() { iterable } else { self.get_v(iterable, Name::SymbolIterator)? };
        match method.as_callable() {
            Some(method) => self.get_iterator_from_method(iterable, method),
            None => Err(self.throw_not_iterable(iterable, "iterable")),
        }
    }

    /// #sec-getiteratorfrommethod
    pub fn get_iterator_from_method(
        &mut self,
        iterable: Value,
        method: Object,
    ) -> Completion<IteratorRecord> {
        match self.call(method, iterable, &[])?.as_object() {
            Some(iterator) => self.get_iterator_direct(iterator),
            None => Err(self.throw_type_error("Result of the Symbol.iterator method is not an object")),
        }
    }

    /// #sec-getiteratordirect
    pub fn get_iterator_direct(&mut self, iterator: Object) -> Completion<IteratorRecord> {
        Ok(IteratorRecord { iterator, next: self.get(iterator, Name::Next)? })
    }

    #[cold]
    pub fn throw_not_iterable(&mut self, value: Value, expected: &str) -> Throw {
        self.throw_about_subject(self.quote_subject(), value, "", &format!(" is not {expected}"))
    }

    pub fn require_iterator_result(&mut self, result: Value) -> Completion<Object> {
        result.as_object().ok_or_else(|| {
            self.throw_type_error_about(result, |it| format!("Iterator result {it} is not an object"))
        })
    }

    /// The next result object, or `None` if it is done. Does not read `value`. #sec-iteratorstep
    pub fn iterator_step(&mut self, record: IteratorRecord) -> Completion<Option<Object>> {
        let next = self.require_callable(record.next)?;
        let result = self.call(next, record.iterator.into(), &[])?;
        let result = self.require_iterator_result(result)?;
        Ok((!self.get(result, Name::Done)?.to_boolean()).then_some(result))
    }

    /// #sec-iteratorstepvalue
    #[inline]
    pub fn iterator_step_value(&mut self, record: IteratorRecord) -> Completion<Option<Value>> {
        let started = self.enter_iterator_step(record);
        Ok(self.finish_call(started)?.unless_hole())
    }

    /// The next value, or a hole if `record` is done. May push a generator's frame: see [`Vm::enter_call`].
    pub(super) fn enter_iterator_step(&mut self, record: IteratorRecord) -> Completion<Value> {
        let value = match record.next.data::<Native>().filter(|next| next.realm == self.realm()) {
            Some(next) if next.builtin_id == BuiltinId::GeneratorNext => {
                return self.enter_generator(
                    record.iterator.into(),
                    ResumeMode::Next,
                    Value::UNDEFINED,
                    true,
                );
            }
            Some(next) if let Some(step) = next.step => {
                self.with_stack_check(|vm| step(vm, record.iterator.into()))?
            }
            _ => self.iterator_step(record)?.map(|result| self.get(result, Name::Value)).transpose()?,
        };
        Ok(value.unwrap_or(Value::HOLE))
    }

    /// After a normal completion. #sec-iteratorclose
    pub fn iterator_close(&mut self, iterator: Object) -> Completion<()> {
        if let Some(method) = self.get_method(iterator.into(), Name::Return)? {
            let result = self.call(method, iterator.into(), &[])?;
            self.require_iterator_result(result)?;
        }
        Ok(())
    }

    /// Closes `iterator`, and discards any exception from its `return` method.
    pub fn close_iterator_ignoring_errors(&mut self, iterator: Object) -> Completion<()> {
        self.iterator_close(iterator).or_else(|throw| self.catch(throw).map(drop))
    }

    /// #sec-ifabruptcloseiterator
    #[inline]
    pub fn close_if_thrown<T>(&mut self, iterator: Object, result: Completion<T>) -> Completion<T> {
        result.or_else(|throw| {
            let error = self.catch(throw)?;
            self.close_iterator_ignoring_errors(iterator)?;
            Err(self.throw(error))
        })
    }

    /// Calls `visit` for each remaining value, in its own handle scope. Closes the iterator if `visit` throws.
    pub fn drain_iterator(
        &mut self,
        record: IteratorRecord,
        mut visit: impl FnMut(&mut Self, Value) -> Completion<()>,
    ) -> Completion<()> {
        let mut visit_next = |vm: &mut Self| {
            let Some(value) = vm.iterator_step_value(record)? else { return Ok(false) };
            let result = visit(vm, value);
            vm.close_if_thrown(record.iterator, result).map(|()| true)
        };
        while self.with_handle_scope(&mut visit_next)? {}
        Ok(())
    }

    /// `for (const value of iterable) visit(value)`
    pub fn for_of(
        &mut self,
        iterable: Value,
        visit: impl FnMut(&mut Self, Value) -> Completion<()>,
    ) -> Completion<()> {
        let record = self.get_iterator(iterable)?;
        self.drain_iterator(record, visit)
    }

    /// `array.push(...iterable)`, for an `array` that script has not observed.
    pub fn append_iterable(&mut self, array: Object, iterable: Value) -> Completion<()> {
        if let Some(source) =
            self.as_pristine_array(iterable).filter(|it| it.is_plain_array() && it.inherits_no_elements())
        {
            if array.is_plain_array() {
                self.require_memory(size_of_val(array.elements()) + size_of_val(source.elements()))?;
                self.reserve_elements(array, source.elements().len())?;
            }
            return chunks(source.elements().len()).try_for_each(|chunk| {
                source.elements()[chunk?]
                    .iter()
                    .try_for_each(|it| self.array_push(array, it.get().unless_hole().unwrap_or_default()))
            });
        }
        self.for_of(iterable, |vm, value| vm.array_push(array, value))
    }

    #[inline]
    pub(super) fn get_array_iterator_prototype(&mut self) -> Object {
        let realm = self.realm();
        self.get_frequent_intrinsic(&realm.array_iterator_prototype, &array_iterator::PROTOTYPE)
    }

    /// `value`, if it is an array whose `Symbol.iterator` and iterator `next` are the unmodified built-ins.
    #[inline]
    pub fn as_pristine_array(&mut self, value: Value) -> Option<Object> {
        let array = value.as_object().filter(|it| it.kind() == Kind::Array)?;
        let values = self.peek_data_value(array, Name::SymbolIterator)?.data::<Native>()?;
        let iterator_prototype = self.get_array_iterator_prototype();
        let next = self.peek_data_value(iterator_prototype, Name::Next)?;
        (values.builtin_id == BuiltinId::ArrayValues
            && values.realm == self.realm()
            && next.builtin_id() == BuiltinId::ArrayIteratorNext)
            .then_some(array)
    }
}
