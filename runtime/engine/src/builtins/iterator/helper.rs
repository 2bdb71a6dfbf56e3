//! The lazy iterators returned by `map`, `zip` and similar methods. #sec-iterator-helper-objects
//!
//! The specification defines them as generators. Here each implements [`HelperBehavior::advance`].

use std::cell::Cell;

use crate::builtins::prelude::*;
use crate::vm::IteratorRecord;

static PROTOTYPE: Builtin = Builtin::object().inherits(&super::PROTOTYPE).members(&[
    next_method(step_helper),
    method("return", 0, close_helper),
    tag("Iterator Helper"),
]);

/// The state and stepping logic of one kind of iterator helper.
pub trait HelperBehavior: Mark {
    /// Returns the next value. Not called again after it throws or returns `None`.
    fn advance(&self, vm: &mut Vm, iterators: Gc<OpenIterators>) -> Completion<Option<Value>>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GeneratorState {
    SuspendedStart,
    SuspendedYield,
    Running,
    Completed,
}

struct IteratorHelper {
    state: Cell<GeneratorState>,
    iterators: Gc<OpenIterators>,
    behavior: Box<dyn HelperBehavior>,
}

mark_fields!(IteratorHelper: iterators, behavior; plain: state);

impl ObjectData for IteratorHelper {}

pub fn create_helper(vm: &mut Vm, iterators: Gc<OpenIterators>, behavior: impl HelperBehavior) -> Value {
    let prototype = vm.get_intrinsic(&PROTOTYPE);
    vm.count_allocation(size_of_val(&behavior) + iterators.estimate_bytes());
    vm.new_instance(
        prototype,
        IteratorHelper {
            state: Cell::new(GeneratorState::SuspendedStart),
            iterators,
            behavior: Box::new(behavior),
        },
    )
    .into()
}

/// #sec-generatorvalidate
#[inline]
fn validate_helper(vm: &mut Vm, this: Value) -> Completion<Instance<IteratorHelper>> {
    let helper = vm.require_this::<IteratorHelper>(this, "Iterator Helper")?;
    if helper.state.get() == GeneratorState::Running {
        Err(vm.throw_type_error("Generator is already running"))
    } else {
        Ok(helper)
    }
}

/// #sec-%iteratorhelperprototype%.next
fn step_helper(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let helper = validate_helper(vm, this)?;
    if helper.state.get() == GeneratorState::Completed {
        return Ok(None);
    }
    helper.state.set(GeneratorState::Running);
    let result = helper.behavior.advance(vm, helper.iterators);
    helper.state.set(if matches!(result, Ok(Some(_))) {
        GeneratorState::SuspendedYield
    } else {
        GeneratorState::Completed
    });
    result
}

/// #sec-%iteratorhelperprototype%.return
fn close_helper(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let helper = validate_helper(vm, this)?;
    let state = helper.state.get();
    if state != GeneratorState::Completed {
        helper.state.set(if state == GeneratorState::SuspendedStart {
            GeneratorState::Completed
        } else {
            GeneratorState::Running
        });
        let completion = helper.iterators.close_all(vm, Ok(()));
        helper.state.set(GeneratorState::Completed);
        completion?;
    }
    Ok(vm.new_iterator_result(Value::UNDEFINED, true).into())
}

/// A helper's underlying iterators, which it must close on early exit. Exhausted ones are `None`.
#[derive(Default)]
pub struct OpenIterators(GcRefCell<Vec<Option<IteratorRecord>>>);

mark_fields!(OpenIterators: 0; external_bytes: Self::estimate_bytes);

impl OpenIterators {
    pub fn new(records: Vec<Option<IteratorRecord>>) -> Self {
        Self(GcRefCell::new(records))
    }

    fn estimate_bytes(&self) -> usize {
        self.0.borrow().capacity() * size_of::<Option<IteratorRecord>>()
    }

    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<IteratorRecord> {
        self.0.borrow()[index]
    }
}

impl Gc<OpenIterators> {
    pub fn set(self, index: usize, record: Option<IteratorRecord>) {
        self.0.borrow_mut(self)[index] = record;
    }

    pub fn push(self, record: IteratorRecord) {
        self.0.borrow_mut(self).push(Some(record));
    }

    /// Steps the iterator at `index`, and clears that slot if it is exhausted or throws.
    #[inline]
    pub fn step_iterator(self, vm: &mut Vm, index: usize) -> Completion<Option<Value>> {
        let Some(record) = self.get(index) else { return Ok(None) };
        let value = vm.iterator_step_value(record);
        if !matches!(value, Ok(Some(_))) {
            self.set(index, None);
        }
        value
    }

    /// Closes the iterators in reverse order. The first exception takes precedence. #sec-iteratorcloseall
    pub fn close_all<T>(&self, vm: &mut Vm, mut result: Completion<T>) -> Completion<T> {
        for record in (0..self.len()).rev().filter_map(|index| self.get(index)) {
            result = match result {
                Ok(value) => vm.iterator_close(record.iterator).map(|()| value),
                thrown => vm.close_if_thrown(record.iterator, thrown),
            };
        }
        result
    }

    #[inline]
    pub fn close_if_thrown<T>(&self, vm: &mut Vm, result: Completion<T>) -> Completion<T> {
        if result.is_ok() { result } else { self.close_all(vm, result) }
    }
}
