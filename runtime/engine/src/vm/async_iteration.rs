//! Operations on asynchronous iterators.

use super::{Completion, IteratorRecord, Vm};
use crate::builtins::async_iterator::wrap_sync_iterator;
use crate::value::{Name, Value};

impl Vm {
    /// #sec-getiterator
    pub fn get_async_iterator(&mut self, iterable: Value) -> Completion<IteratorRecord> {
        if iterable.is_nullish() {
            return Err(self.throw_not_iterable(iterable, "async iterable"));
        }
        if let Some(method) = self.get_method(iterable, Name::SymbolAsyncIterator)? {
            return self.get_iterator_from_method(iterable, method);
        }
        let record = self.get_iterator(iterable)?;
        self.create_async_from_sync_iterator(record)
    }

    /// #sec-createasyncfromsynciterator
    pub fn create_async_from_sync_iterator(&mut self, record: IteratorRecord) -> Completion<IteratorRecord> {
        let iterator = wrap_sync_iterator(self, record);
        self.get_iterator_direct(iterator)
    }
}
