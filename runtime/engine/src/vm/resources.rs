//! The resources of `using` declarations and disposable stacks. #sec-disposecapability-records

use std::cell::Cell;

use super::{Completion, Vm};
use crate::heap::{Gc, GcRefCell, mark_fields};
use crate::object::Object;
use crate::value::{Name, Value};

#[derive(Default)]
pub struct Resources {
    stack: GcRefCell<Vec<Resource>>,
    /// An `await using` resource was null or undefined, and its `await` is still pending.
    needs_await: Cell<bool>,
    has_awaited: Cell<bool>,
}

mark_fields!(Resources: stack; plain: needs_await, has_awaited;
    external_bytes: |resources| resources.stack.borrow().len() * RESOURCE_BYTES);

/// Includes the spare capacity of `Resources::stack`.
const RESOURCE_BYTES: usize = 2 * size_of::<Resource>();

#[derive(Clone, Copy)]
pub struct Resource {
    pub this: Value,
    /// `None` for `await using x = null`, which only awaits.
    pub dispose: Option<Object>,
    pub is_async: bool,
}

mark_fields!(Resource: this, dispose; plain: is_async);

impl Vm {
    pub fn new_resources(&mut self) -> Gc<Resources> {
        self.allocate_gc(Resources::default())
    }
}

impl Gc<Resources> {
    pub fn push(self, vm: &mut Vm, resource: Resource) {
        vm.heap.count_allocation(RESOURCE_BYTES);
        self.stack.borrow_mut(self).push(resource);
    }

    /// #sec-adddisposableresource
    pub fn add(self, vm: &mut Vm, value: Value, is_async: bool) -> Completion<()> {
        if is_async || !value.is_nullish() {
            let dispose =
                (!value.is_nullish()).then(|| get_dispose_method(vm, value, is_async)).transpose()?;
            self.push(vm, Resource { this: value, dispose, is_async });
        }
        Ok(())
    }

    /// Disposes of resources, newest first, until a value must be awaited (`Some`) or none is left.
    /// The caller repeats the call after an exception or an `await`. #sec-disposeresources
    pub fn dispose_until_await(self, vm: &mut Vm) -> Completion<Option<Value>> {
        loop {
            let next = self.stack.borrow().last().copied();
            if next.is_none_or(|it| !it.is_async) && self.needs_await.take() && !self.has_awaited.get() {
                return Ok(Some(Value::UNDEFINED));
            }
            let Some(Resource { this, dispose, is_async }) = self.stack.borrow_for_removal().pop() else {
                return Ok(None);
            };
            let Some(dispose) = dispose else {
                self.needs_await.set(true);
                continue;
            };
            let result = vm.call(dispose, this, &[])?;
            if is_async {
                self.has_awaited.set(true);
                return Ok(Some(result));
            }
        }
    }
}

/// #sec-getdisposemethod
fn get_dispose_method(vm: &mut Vm, value: Value, is_async: bool) -> Completion<Object> {
    if !value.is_object() {
        return Err(
            vm.throw_type_error_about(value, |it| format!("Cannot dispose {it}: it is not an object"))
        );
    }
    if is_async && let Some(method) = vm.get_method(value, Name::SymbolAsyncDispose)? {
        return Ok(method);
    }
    let method = vm
        .get_method(value, Name::SymbolDispose)?
        .ok_or_else(|| vm.throw_type_error("Symbol(Symbol.dispose) is not a function"))?;
    if !is_async {
        return Ok(method);
    }
    // The result of a synchronous `method` is not awaited, and its exception becomes a rejection.
    let call_as_async = |vm: &mut Vm, this, args: super::Args| {
        let (promise, method) = (vm.new_promise(), vm.require_callable(args.get_capture(0))?);
        let result = vm.call(method, this, &[]).map(|_| Value::UNDEFINED);
        let outcome = vm.catch_outcome(result)?;
        vm.settle_promise(promise, outcome);
        Ok(promise.into())
    };
    Ok(vm.new_function("", 0, call_as_async, &[method.into()]))
}
