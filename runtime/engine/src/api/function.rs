//! Rust closures as script functions, and the conversion of argument lists in both directions.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::panic::PanicSafeDrop;
use super::{Context, Function, Result};
use crate::heap::{Mark, Marker};
use crate::object::{Attributes, Object};
use crate::value::{Name, Value as RawValue};
use crate::vm::{Args, Completion, Vm};

/// The arguments of a call to a script function: a tuple such as `()`, `(1,)` or `("a", 2)`, or a slice for
/// any number of one type.
pub trait Arguments: sealed::Arguments {}

impl<T: sealed::Arguments> Arguments for T {}

/// The parameters of a host function: a tuple such as `()`, `(String,)` or `(u32, Option<bool>)`, or a `Vec`
/// for all the arguments. Missing ones are `undefined`, and extra ones are ignored.
///
/// Neither this trait nor [`Arguments`] can be implemented in another crate.
pub trait Parameters: sealed::Parameters {}

impl<T: sealed::Parameters> Parameters for T {}

/// The methods receive a `&mut Vm`, so safe code in another crate must be unable to implement them.
mod sealed {
    use super::{RawValue, Result, Vm};

    pub trait Arguments {
        fn with_raw_values<T>(self, vm: &mut Vm, call: impl FnOnce(&mut Vm, &[RawValue]) -> T) -> Result<T>;
    }

    pub trait Parameters: Sized {
        const COUNT: u8;

        fn from_raw_values(vm: &mut Vm, arguments: &[RawValue]) -> Result<Self>;
    }
}

#[inline]
fn convert_parameter<T: DeserializeOwned>(vm: &mut Vm, arguments: &[RawValue], index: usize) -> Result<T> {
    let value = arguments.get(index).copied().unwrap_or_default();
    vm.export_argument(value).map_err(|error| error.prefix_path(|| format!("arguments[{index}]")))
}

macro_rules! impl_tuples {
    ($($count:literal ($($type:ident $index:tt),*))+) => {$(
        impl<$($type: Serialize),*> sealed::Arguments for ($($type,)*) {
            #[inline]
            fn with_raw_values<T>(self, vm: &mut Vm, call: impl FnOnce(&mut Vm, &[RawValue]) -> T) -> Result<T> {
                let values = [$(vm.import(&self.$index)?),*];
                Ok(call(vm, &values))
            }
        }

        impl<$($type: DeserializeOwned),*> sealed::Parameters for ($($type,)*) {
            const COUNT: u8 = $count;

            #[inline]
            fn from_raw_values(_vm: &mut Vm, _arguments: &[RawValue]) -> Result<Self> {
                Ok(($(convert_parameter::<$type>(_vm, _arguments, $index)?,)*))
            }
        }
    )+};
}

impl_tuples! {
    0 ()
    1 (A 0)
    2 (A 0, B 1)
    3 (A 0, B 1, C 2)
    4 (A 0, B 1, C 2, D 3)
    5 (A 0, B 1, C 2, D 3, E 4)
    6 (A 0, B 1, C 2, D 3, E 4, F 5)
    7 (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    8 (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

impl<A: Serialize> sealed::Arguments for &[A] {
    fn with_raw_values<T>(self, vm: &mut Vm, call: impl FnOnce(&mut Vm, &[RawValue]) -> T) -> Result<T> {
        let values = self.iter().map(|it| vm.import(it)).collect::<Result<Vec<_>>>()?;
        Ok(call(vm, &values))
    }
}

impl<A: DeserializeOwned> sealed::Parameters for Vec<A> {
    const COUNT: u8 = 0;

    fn from_raw_values(vm: &mut Vm, arguments: &[RawValue]) -> Result<Self> {
        vm.charge_conversion(arguments.len() * size_of::<A>())?;
        (0..arguments.len()).map(|index| convert_parameter(vm, arguments, index)).collect()
    }
}

/// A host function with its types erased.
pub(super) struct HostFunction {
    length: u8,
    /// The bytes of the converted values that `call` has captured.
    captured_bytes: usize,
    call: PanicSafeDrop<Box<ErasedClosure>>,
}

type ErasedClosure = dyn Fn(&mut Vm, &[RawValue]) -> Result<RawValue>;

impl HostFunction {
    pub fn new<P: Parameters>(body: impl Fn(&mut Vm, P) -> Result<RawValue> + 'static) -> Self {
        let call = move |vm: &mut Vm, arguments: &[RawValue]| {
            let parameters = P::from_raw_values(vm, arguments)?;
            body(vm, parameters)
        };
        Self { length: P::COUNT, captured_bytes: 0, call: PanicSafeDrop::new(Box::new(call)) }
    }

    pub fn from_closure<P: Parameters, R: Serialize>(
        body: impl Fn(&mut Context, P) -> Result<R> + 'static,
    ) -> Self {
        Self::new(move |vm, parameters| {
            let result = body(Context::from_vm(vm), parameters)?;
            vm.import(&result)
        })
    }
}

/// The value that a host function's object captures. Several realms may share the function.
struct SharedHostFunction(Rc<HostFunction>);

// SAFETY: host code refers to cells only through handles, which are roots.
unsafe impl Mark for SharedHostFunction {
    fn mark(&self, marker: &mut Marker) {
        marker.add_external_bytes(self.0.captured_bytes);
    }
}

impl Vm {
    pub(super) fn new_host_function(&mut self, name: &str, body: impl Into<Rc<HostFunction>>) -> Object {
        let body = self.allocate_gc(SharedHostFunction(body.into()));
        let function = self.new_function("", body.0.length, call_host_function, &[body.into()]);
        let name = self.new_string(name);
        self.put_data_property(function, Name::Name, name, Attributes::CONFIGURABLE);
        function
    }
}

fn call_host_function(vm: &mut Vm, this: RawValue, args: Args) -> Completion<RawValue> {
    let body = args.get_capture(0).as_gc::<SharedHostFunction>().expect("captured by `new_host_function`");
    // `outer_this` stays rooted by the registers of its call.
    let outer_this = std::mem::replace(&mut vm.api_mut().this, this);
    let result = vm.account_for_host_call(|vm| vm.catch_host_panic(|vm| (body.0.call)(vm, &args)));
    vm.api_mut().this = outer_this;
    result?.map_err(|error| vm.throw_from_host(error))
}

impl Context {
    /// Adds a global function that runs `body`. See [`Self::function`].
    pub fn register<P: Parameters, R: Serialize>(
        &mut self,
        name: &str,
        body: impl Fn(&mut Context, P) -> Result<R> + 'static,
    ) -> Result<()> {
        let function = self.function(name, body)?;
        self.set_global(name, function)
    }

    /// Adds a global function that returns a promise. See [`Self::async_function`].
    pub fn register_async<P: Parameters, R: Serialize + 'static, F: Future<Output = Result<R>> + 'static>(
        &mut self,
        name: &str,
        body: impl Fn(&mut Context, P) -> F + 'static,
    ) -> Result<()> {
        let function = self.async_function(name, body)?;
        self.set_global(name, function)
    }

    /// A script function that runs `body`.
    ///
    /// Arguments that don't match `P` are a `TypeError`, and an `Err` is thrown. A panic terminates script
    /// and resumes from the host's outermost call; the engine stays usable.
    pub fn function<P: Parameters, R: Serialize>(
        &mut self,
        name: &str,
        body: impl Fn(&mut Context, P) -> Result<R> + 'static,
    ) -> Result<Function> {
        let captured_bytes = self.vm().take_converted_bytes(&body);
        self.create_function(name, HostFunction { captured_bytes, ..HostFunction::from_closure(body) })
    }

    /// A script function that returns a promise, which the output of `body`'s future settles.
    ///
    /// The engine's event loop polls the future, with the waker of whoever awaits that loop.
    pub fn async_function<P: Parameters, R: Serialize + 'static, F: Future<Output = Result<R>> + 'static>(
        &mut self,
        name: &str,
        body: impl Fn(&mut Context, P) -> F + 'static,
    ) -> Result<Function> {
        let captured_bytes = self.vm().take_converted_bytes(&body);
        let start = move |vm: &mut Vm, arguments: &[RawValue]| {
            // As with any async function, invalid arguments reject the promise.
            let future =
                P::from_raw_values(vm, arguments).map(|parameters| body(Context::from_vm(vm), parameters));
            let owned_bytes = future.as_ref().map_or(0, |future| vm.take_converted_bytes(future));
            Ok(vm.start_task(async { future?.await }, owned_bytes).into())
        };
        self.create_function(
            name,
            HostFunction { length: P::COUNT, captured_bytes, call: PanicSafeDrop::new(Box::new(start)) },
        )
    }

    fn create_function(&mut self, name: &str, body: HostFunction) -> Result<Function> {
        self.vm().run_api_call(|vm| {
            vm.heap.count_allocation(body.captured_bytes);
            let function = vm.new_host_function(name, body);
            Ok(Function(vm.create_handle(function)))
        })
    }

    /// The `this` of the host function that is running.
    pub fn this<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.vm()
            .run_api_call(|vm| vm.export(vm.api().this).map_err(|error| error.prefix_path(|| "this".into())))
    }
}
