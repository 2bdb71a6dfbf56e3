//! `DisposableStack` and `AsyncDisposableStack`. #sec-disposablestack-objects

use super::prelude::*;
use crate::vm::promise::{Promise, Reaction};
use crate::vm::{Resource, Resources};

pub static DISPOSABLE_STACK: Builtin =
    Builtin::constructor("DisposableStack", 0, construct::<false>, Some(&PROTOTYPE));
pub static ASYNC_DISPOSABLE_STACK: Builtin =
    Builtin::constructor("AsyncDisposableStack", 0, construct::<true>, Some(&ASYNC_PROTOTYPE));

static PROTOTYPE: Builtin = Builtin::prototype(&DISPOSABLE_STACK)
    .members(&DisposableStack::<false>::MEMBERS)
    .and(&[link("dispose", &DISPOSE), link("[Symbol.dispose]", &DISPOSE)]);
static ASYNC_PROTOTYPE: Builtin = Builtin::prototype(&ASYNC_DISPOSABLE_STACK)
    .members(&DisposableStack::<true>::MEMBERS)
    .and(&[link("disposeAsync", &DISPOSE_ASYNC), link("[Symbol.asyncDispose]", &DISPOSE_ASYNC)]);

static DISPOSE: Builtin = Builtin::function("dispose", 0, dispose);
static DISPOSE_ASYNC: Builtin = Builtin::function("disposeAsync", 0, dispose_async);

struct DisposableStack<const ASYNC: bool> {
    /// `None` after disposal or `move`.
    resources: Field<Option<Gc<Resources>>>,
}

mark_fields!([const ASYNC: bool] DisposableStack<ASYNC>: resources);

impl<const ASYNC: bool> ObjectData for DisposableStack<ASYNC> {}

/// #sec-disposablestack
fn construct<const ASYNC: bool>(vm: &mut Vm, new_target: Value, _: Args) -> Completion<Value> {
    vm.require_new(new_target, DisposableStack::<ASYNC>::CLASS_NAME)?;
    let prototype =
        vm.get_prototype_from_constructor(new_target, DisposableStack::<ASYNC>::get_prototype())?;
    let resources = Field::new(Some(vm.new_resources()));
    Ok(vm.new_instance(prototype, DisposableStack::<ASYNC> { resources }).into())
}

impl<const ASYNC: bool> DisposableStack<ASYNC> {
    const CLASS_NAME: &str = if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };
    const MEMBERS: [Member; 6] = [
        method("use", 1, Self::use_value),
        method("adopt", 2, Self::adopt),
        method("defer", 1, Self::defer),
        method("move", 0, Self::move_resources),
        getter("get disposed", |vm, this, _| {
            Ok(Self::require_this(vm, this)?.resources.get().is_none().into())
        }),
        tag(Self::CLASS_NAME),
    ];

    fn get_prototype() -> &'static Builtin {
        if ASYNC { &ASYNC_PROTOTYPE } else { &PROTOTYPE }
    }

    fn require_this(vm: &mut Vm, this: Value) -> Completion<Instance<Self>> {
        vm.require_this(this, Self::CLASS_NAME)
    }

    fn require_resources(vm: &mut Vm, this: Value) -> Completion<Gc<Resources>> {
        let resources = Self::require_this(vm, this)?.resources.get();
        vm.root_value(resources)
            .ok_or_else(|| vm.throw_reference_error(format!("{} is already disposed", Self::CLASS_NAME)))
    }

    /// #sec-disposablestack.prototype.use
    fn use_value(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        Self::require_resources(vm, this)?.add(vm, args.get(0), ASYNC)?;
        Ok(args.get(0))
    }

    /// #sec-disposablestack.prototype.adopt
    fn adopt(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        let (resources, callback) = (Self::require_resources(vm, this)?, vm.require_callable(args.get(1))?);
        let call_with_value = |vm: &mut Vm, value, args: Args| {
            let callback = vm.require_callable(args.get_capture(0))?;
            vm.call(callback, Value::UNDEFINED, &[value])
        };
        let dispose = Some(vm.new_function("", 0, call_with_value, &[callback.into()]));
        resources.push(vm, Resource { this: args.get(0), dispose, is_async: ASYNC });
        Ok(args.get(0))
    }

    /// #sec-disposablestack.prototype.defer
    fn defer(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        let (resources, callback) = (Self::require_resources(vm, this)?, vm.require_callable(args.get(0))?);
        resources.push(vm, Resource { this: Value::UNDEFINED, dispose: Some(callback), is_async: ASYNC });
        Ok(Value::UNDEFINED)
    }

    /// #sec-disposablestack.prototype.move
    fn move_resources(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
        let resources = Field::new(Some(Self::require_resources(vm, this)?));
        Self::require_this(vm, this)?.resources.take();
        let prototype = vm.get_intrinsic(Self::get_prototype());
        Ok(vm.new_instance(prototype, Self { resources }).into())
    }

    /// Marks `this` as disposed and takes its resources, which are empty if it was already disposed.
    fn start_disposal(vm: &mut Vm, this: Value) -> Completion<Gc<Disposal>> {
        let resources = Self::require_this(vm, this)?.resources.take().unwrap_or_else(|| vm.new_resources());
        Ok(vm.allocate_gc(Disposal { resources, error: Field::new(None) }))
    }
}

/// #sec-disposablestack.prototype.dispose
fn dispose(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let disposal = DisposableStack::<false>::start_disposal(vm, this)?;
    disposal.retry_until_ok(vm, |vm| disposal.resources.dispose_until_await(vm).map(drop))?;
    disposal.to_result().map_err(|error| vm.throw(error))
}

/// #sec-asyncdisposablestack.prototype.disposeAsync
fn dispose_async(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let (promise, disposal) = (vm.new_promise(), DisposableStack::<true>::start_disposal(vm, this));
    match vm.catch_outcome(disposal)? {
        Ok(disposal) => continue_disposal(vm, disposal, promise)?,
        Err(error) => vm.settle_promise(promise, Err(error)),
    }
    Ok(promise.into())
}

/// Disposes resources until one must be awaited. Settles `promise` when none remain.
fn continue_disposal(vm: &mut Vm, disposal: Gc<Disposal>, promise: Instance<Promise>) -> Completion<()> {
    fn on_settled(vm: &mut Vm, args: Args, error: Option<Value>) -> Completion<Value> {
        let captured = args.get_capture(0).as_gc::<Disposal>().zip(args.get_capture(1).data());
        let (disposal, promise) = captured.expect("continue_disposal captures the disposal and the promise");
        error.into_iter().for_each(|error| disposal.record_error(vm, error));
        continue_disposal(vm, disposal, promise).map(|()| Value::UNDEFINED)
    }
    let on_fulfilled =
        vm.new_function("", 0, |vm, _, args| on_settled(vm, args, None), &[disposal.into(), promise.into()]);
    let on_rejected =
        vm.new_sibling_function(on_fulfilled, |vm, _, args| on_settled(vm, args, Some(args.get(0))));
    let reaction =
        Reaction::Then { on_fulfilled: Some(on_fulfilled), on_rejected: Some(on_rejected), derived: None };
    disposal.retry_until_ok(vm, |vm| match disposal.resources.dispose_until_await(vm)? {
        Some(value) => vm.await_value(value, reaction),
        None => vm.settle_capability(promise.into(), disposal.to_result()),
    })
}

/// The state of a disposal in progress.
struct Disposal {
    resources: Gc<Resources>,
    /// The most recent error; a SuppressedError if there was more than one.
    error: Field<Option<Value>>,
}

mark_fields!(Disposal: resources, error);

impl Gc<Disposal> {
    /// Repeats `step` until it succeeds, and records its errors.
    fn retry_until_ok(&self, vm: &mut Vm, step: impl Fn(&mut Vm) -> Completion<()>) -> Completion<()> {
        let attempt = |vm: &mut Vm, _| {
            let result = step(vm);
            Ok(vm.catch_outcome(result)?.map_err(|error| self.record_error(vm, error)).ok())
        };
        vm.find_map(0u64.., attempt).map(drop)
    }

    fn record_error(self, vm: &mut Vm, error: Value) {
        let combined =
            self.error.get().map_or(error, |suppressed| vm.new_suppressed_error(error, suppressed).into());
        self.error.set(self, Some(combined));
    }

    fn to_result(self) -> Result<Value, Value> {
        self.error.get().map_or(Ok(Value::UNDEFINED), Err)
    }
}
