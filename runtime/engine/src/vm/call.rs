//! Calling, constructing and returning, for the interpreter and for native code alike.
//!
//! A call's [`Window`] is a range of registers with the callee, `this` and the arguments. A closure's
//! frame starts at the window, so nothing is copied; a native function reads its arguments from it.

use std::hint::cold_path;
use std::ops::Deref;

use super::interpreter::Flow;
use super::stack::CallFrame;
use super::{Code, Completion, Throw, Vm};
use crate::bytecode::Reg;
use crate::heap::{Gc, Kind};
use crate::object::{Bound, Closure, Instance, Native, Object, Shape};
use crate::value::{Name, Value};

/// The maximum number of arguments that spread or `apply` can pass.
pub const MAX_ARGUMENTS: usize = 1 << 20;

/// The registers of one call: the callee, `this` (or `new.target`), then the arguments.
#[derive(Clone, Copy)]
pub(super) struct Window {
    start: *mut Value,
    argument_count: usize,
}

impl Window {
    /// # Safety
    /// The `argument_count + 2` registers from `start` are initialised, and nothing relies on the
    /// contents of these or later registers once the call has started. The result is used for one call.
    #[inline(always)]
    pub unsafe fn new(start: *mut Value, argument_count: usize) -> Self {
        Self { start, argument_count }
    }

    #[inline(always)]
    pub fn callee(self) -> Value {
        // SAFETY: `new` requires this register.
        unsafe { self.start.read() }
    }

    #[inline(always)]
    fn this(self) -> Value {
        // SAFETY: `new` requires this register.
        unsafe { self.start.add(1).read() }
    }

    #[inline(always)]
    pub fn set_this(self, this: Value) {
        // SAFETY: `new` requires this register.
        unsafe { self.start.add(1).write(this) }
    }
}

/// The arguments of a native function, valid until it returns. Dereferences to a slice.
#[derive(Clone, Copy)]
pub struct Args(Window);

impl Args {
    /// Argument `index`, or `undefined` if there are fewer.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.deref().get(index).copied().unwrap_or_default()
    }

    /// The arguments from `index` on.
    pub fn from(&self, index: usize) -> &[Value] {
        &self[index.min(self.len())..]
    }

    #[inline]
    pub fn callee(self) -> Object {
        // SAFETY: `Args` is only constructed after the callee was found to be an object.
        unsafe { self.0.callee().as_object_unchecked() }
    }

    /// Value `index` of those passed to [`Vm::new_function`].
    #[inline]
    pub fn get_capture(self, index: usize) -> Value {
        self.callee().get_captures().slots()[index].get()
    }

    pub fn set_capture(self, index: usize, value: Value) {
        self.callee().get_captures().set_slot(index, value);
    }
}

impl Deref for Args {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        // SAFETY: the window lies below `Stack::top` until the callee returns, so it is marked and not overwritten.
        unsafe { std::slice::from_raw_parts(self.0.start.add(2), self.0.argument_count) }
    }
}

/// Calls from native code.
impl Vm {
    /// #sec-call
    #[inline]
    pub fn call(&mut self, function: Object, this: Value, arguments: &[Value]) -> Completion<Value> {
        let started = self.enter_call(function, this, arguments);
        self.finish_call(started)
    }

    /// #sec-construct
    pub fn construct(
        &mut self,
        constructor: Object,
        arguments: &[Value],
        new_target: Object,
    ) -> Completion<Object> {
        let started = self.enter_construct(constructor, arguments, new_target);
        Ok(self.finish_call(started)?.as_object().expect("constructors return objects"))
    }

    /// Starts a call. If `function` is a closure, this only pushes its frame and returns [`Value::FRAME_PUSHED`].
    ///
    /// A native function may return that as its own result, which keeps the call in the dispatch loop.
    /// Any other caller must pass it to [`Vm::finish_call`] before using the VM again.
    #[inline]
    pub fn enter_call(&mut self, function: Object, this: Value, arguments: &[Value]) -> Completion<Value> {
        let window = self.build_window(function, this, &[], arguments)?;
        self.call_built_window(function, window)
    }

    /// [`Vm::enter_call`] with the arguments in the array-like object `list`, as `apply` takes them.
    pub fn enter_with_list(&mut self, function: Object, this: Value, list: Value) -> Completion<Value> {
        let window = self.build_window_from_list(function, this, list)?;
        self.call_built_window(function, window)
    }

    /// [`Vm::enter_call`] for `new`.
    pub fn enter_construct(
        &mut self,
        constructor: Object,
        arguments: &[Value],
        new_target: Object,
    ) -> Completion<Value> {
        let window = self.build_window(constructor, new_target.into(), &[], arguments)?;
        self.with_window_reserved(window, |vm| vm.construct_window(window))
    }

    /// Completes a call that returned `started`: runs the frame that it pushed, if any, and roots the result.
    #[inline]
    pub fn finish_call(&mut self, started: Completion<Value>) -> Completion<Value> {
        let value = if started? == Value::FRAME_PUSHED { self.run_pushed_frame()? } else { started? };
        Ok(self.root_value(value))
    }

    #[inline]
    fn run_pushed_frame(&mut self) -> Completion<Value> {
        self.stack.frame_mut().flags |= CallFrame::RETURNS_TO_NATIVE;
        let caller = self.stack.running.wrapping_sub(1);
        // SAFETY: `FRAME_PUSHED` is only returned after pushing a frame with bytecode.
        let result = self.with_stack_check(|vm| unsafe { vm.interpret() });
        self.stack.running = caller;
        result
    }

    /// Copies a call's operands to the free registers above the top frame.
    #[inline(always)]
    fn build_window(
        &mut self,
        callee: Object,
        this: Value,
        bound_arguments: &[Value],
        arguments: &[Value],
    ) -> Completion<Window> {
        let (start, argument_count) = (self.stack.top(), bound_arguments.len() + arguments.len());
        self.reserve_registers(start.wrapping_add(2 + argument_count))?;
        let mut next = start;
        for part in [&[callee.into(), this], bound_arguments, arguments] {
            for &value in part {
                // SAFETY: `reserve_registers` covered `next`. The volatile write keeps a short copy from becoming a `memcpy` call.
                unsafe { next.write_volatile(value) };
                next = next.wrapping_add(1);
            }
        }
        // SAFETY: the loop initialised the window, and registers from `Stack::top` on are unused.
        Ok(unsafe { Window::new(start, argument_count) })
    }

    /// [`Self::build_window`] for an array-like `list`. No borrow of its elements outlives the copy,
    /// so the callee may modify them.
    pub(super) fn build_window_from_list(
        &mut self,
        callee: Object,
        this: Value,
        list: Value,
    ) -> Completion<Window> {
        if let Some(object) = list.as_object()
            && let Some(length) = self.get_packed_length(object)
        {
            return self.build_window(callee, this, &[], &object.element_values()[..length]);
        }
        let arguments = self.create_list_from_array_like(list)?;
        self.build_window(callee, this, &[], &arguments)
    }

    /// The length of the array-like `object`, if that many dense elements without holes can be read from it.
    fn get_packed_length(&mut self, object: Object) -> Option<usize> {
        let length = match object.kind() {
            Kind::Array => self.get_array_length(object) as usize,
            _ => usize::try_from(self.peek_property(object, Name::Length)?.value()?.as_int()?).ok()?,
        };
        (length <= MAX_ARGUMENTS && !object.element_values().get(..length)?.contains(&Value::HOLE))
            .then_some(length)
    }

    /// Starts the call in a `window` that [`Self::build_window`] filled for `function`.
    #[inline(always)]
    fn call_built_window(&mut self, function: Object, window: Window) -> Completion<Value> {
        match function.data::<Closure>() {
            Some(closure) => self.call_closure(closure, window, Reg(0)).map(|_| Value::FRAME_PUSHED),
            None => self.with_window_reserved(window, |vm| vm.call_window(window)),
        }
    }

    /// Keeps a `window` above the top frame from being overwritten or collected while `call` runs.
    #[inline]
    pub(super) fn with_window_reserved(
        &mut self,
        window: Window,
        call: impl FnOnce(&mut Self) -> Completion<Value>,
    ) -> Completion<Value> {
        let end = window.start.wrapping_add(2 + window.argument_count);
        let outer_end = std::mem::replace(&mut self.stack.native_end, end);
        let result = self.with_stack_check(call);
        self.stack.native_end = outer_end;
        result
    }
}

/// The call protocol. Unless the callee is a closure, `window` must lie below [`super::stack::Stack::top`].
/// `result` is the caller's register for the return value.
impl Vm {
    /// Starts the call in `window`, for any kind of callee.
    #[inline(never)]
    pub(super) fn call_window(&mut self, window: Window) -> Completion<Value> {
        let callee = window.callee();
        if let Some(native) = callee.data::<Native>() {
            self.call_native(native, window)
        } else if let Some(closure) = callee.data::<Closure>() {
            self.call_closure(closure, window, Reg(0)).map(|_| Value::FRAME_PUSHED)
        } else if let Some(bound) = callee.data::<Bound>() {
            let window =
                self.build_window(bound.target, bound.this, bound.arguments.values(), &Args(window))?;
            self.call_built_window(bound.target, window)
        } else if let Some(proxy) = callee.as_callable().and_then(Object::exotic) {
            proxy.call(self, Args(window).callee(), window.this(), Args(window))
        } else {
            Err(self.throw_not_a_function(callee))
        }
    }

    /// Starts `new` for any kind of callee. `window` has `new.target` where a call has `this`.
    #[inline(never)]
    pub(super) fn construct_window(&mut self, window: Window) -> Completion<Value> {
        let constructor = window.callee().as_object().filter(|it| it.is_constructor());
        let (Some(constructor), Some(new_target)) = (constructor, window.this().as_object()) else {
            return Err(self.throw_not_a_constructor(window.callee()));
        };
        if let Some(closure) = constructor.data::<Closure>() {
            self.construct_closure(closure, window, new_target, Reg(0)).map(|_| Value::FRAME_PUSHED)
        } else if let Some(native) = constructor.data::<Native>() {
            self.run_native(native, new_target.into(), Args(window))
        } else if let Some(bound) = constructor.data::<Bound>() {
            let new_target = if new_target == constructor { bound.target } else { new_target };
            let window =
                self.build_window(bound.target, new_target.into(), bound.arguments.values(), &Args(window))?;
            self.with_window_reserved(window, |vm| vm.construct_window(window))
        } else {
            let proxy = constructor.exotic().expect("the only other constructors are proxies");
            Ok(proxy.construct(self, constructor, Args(window), new_target)?.into())
        }
    }

    /// `native` is the callee of `window`.
    #[inline(always)]
    pub(super) fn call_native(&mut self, native: Instance<Native>, window: Window) -> Completion<Value> {
        let this = if native.object().is_constructor() { Value::UNDEFINED } else { window.this() };
        self.run_native(native, this, Args(window))
    }

    #[inline(always)]
    fn run_native(&mut self, native: Instance<Native>, this: Value, args: Args) -> Completion<Value> {
        #[cold]
        fn run_in_own_realm(
            vm: &mut Vm,
            native: Instance<Native>,
            this: Value,
            args: Args,
        ) -> Completion<Value> {
            vm.with_realm(native.realm, |vm| {
                let started = (native.function)(vm, this, args);
                vm.finish_call(started)
            })
        }
        if native.realm == self.realm() {
            (native.function)(self, this, args)
        } else {
            run_in_own_realm(self, native, this, args)
        }
    }

    /// Pushes the frame of `closure`, the callee of `window`. #sec-ecmascript-function-objects-call-thisargument-argumentslist
    #[inline(always)]
    pub(super) fn call_closure(
        &mut self,
        closure: Instance<Closure>,
        window: Window,
        result: Reg,
    ) -> Completion<&CallFrame> {
        let code = closure.code;
        if code.is_class() {
            return Err(self.throw_class_called(code));
        }
        if code.coerces_this && !window.this().is_object() {
            let this = window.this();
            window.set_this(
                if this.is_nullish() { code.realm.global } else { self.wrap_this(code, this)? }.into(),
            );
        }
        Ok(self.push_frame(code, window, result, 0)?)
    }

    /// Pushes the frame of the constructor `closure`, the callee of `window`.
    /// #sec-ecmascript-function-objects-construct-argumentslist-newtarget
    #[inline(always)]
    pub(super) fn construct_closure(
        &mut self,
        closure: Instance<Closure>,
        window: Window,
        new_target: Object,
        result: Reg,
    ) -> Completion<&CallFrame> {
        let code = closure.code;
        let this = if code.is_derived {
            Value::HOLE
        } else {
            let cached_shape = new_target.data::<Closure>().and_then(Instance::instance_shape);
            let shape = cached_shape.map_or_else(|| self.find_instance_shape(new_target), Ok)?;
            self.heap.new_object(Kind::Ordinary, shape, &[], shape.size_hint().max(2)).into()
        };
        window.set_this(this);
        let frame = self.push_frame(code, window, result, CallFrame::CONSTRUCTS)?;
        frame.new_target.write(new_target.into());
        Ok(frame)
    }

    /// Does the part of the creation stage that needs no instructions: `arguments`, the rest
    /// parameter, missing parameters, and the variables that start as `undefined`.
    #[inline(always)]
    fn push_frame(
        &mut self,
        code: Gc<Code>,
        window: Window,
        result: Reg,
        flags: u16,
    ) -> Completion<&mut CallFrame> {
        // SAFETY: either branch ensures that `code` is linked and that its registers and frame are reserved.
        unsafe {
            if !code.needs_preparation()
                && self.stack.has_capacity(window.start.wrapping_add(code.register_count.into()))
            {
                code.clear_registers(window.start, window.argument_count);
            } else {
                cold_path();
                self.prepare_frame(code, window)?;
            }
            let frame = self.stack.push(code, window.start, result, flags);
            frame.argument_count = window.argument_count as u32;
            Ok(frame)
        }
    }

    /// Reserves the frame, links `code`, and initialises its registers.
    #[inline(never)]
    fn prepare_frame(&mut self, code: Gc<Code>, window: Window) -> Completion<()> {
        self.reserve_registers(window.start.wrapping_add(code.register_count.into()))?;
        let root_count = self.heap.root_stack.len();
        self.link_code(code);
        let (bytecode, args) = (&*code.bytecode, Args(window));
        let callee = bytecode.has_callee.then(|| window.callee());
        let arguments =
            bytecode.arguments.map(|register| (register, self.new_arguments(code.realm, &args, callee)));
        let rest = bytecode.rest.map(|register| {
            let array = self.heap.new_object(Kind::Array, code.realm.shapes.array, &[], 0);
            self.heap.init_elements(array, args.from(bytecode.parameter_count.into()));
            (register, array)
        });
        // SAFETY: the registers are reserved, and the verifier checked that both are below `register_count`.
        unsafe {
            code.clear_registers(window.start, window.argument_count);
            for (register, object) in [arguments, rest].into_iter().flatten() {
                window.start.add(register.0.into()).write(object.into());
            }
        }
        self.heap.root_stack.truncate(root_count);
        Ok(())
    }

    /// The result is not rooted.
    #[cold]
    #[inline(never)]
    fn find_instance_shape(&mut self, new_target: Object) -> Completion<Gc<Shape>> {
        self.with_temporary_roots(|vm| vm.get_shape_for_construct(new_target))
    }

    /// Wraps the primitive `this` in the realm of `code`. The result is not rooted. #sec-ordinarycallbindthis
    #[cold]
    #[inline(never)]
    fn wrap_this(&mut self, code: Gc<Code>, this: Value) -> Completion<Object> {
        self.with_temporary_roots(|vm| vm.with_realm(code.realm, |vm| vm.to_object(this)))
    }

    #[cold]
    #[inline(never)]
    fn throw_class_called(&mut self, code: Gc<Code>) -> Throw {
        let name = code.bytecode.name.to_string_lossy();
        let message = format!("Class constructor {name} cannot be invoked without 'new'");
        self.with_realm::<()>(code.realm, |vm| Err(vm.throw_type_error(message))).unwrap_err()
    }

    /// Pops the top frame, and passes `value` to its caller.
    #[inline(always)]
    pub(super) fn return_from_frame(&mut self, value: Value) -> Flow {
        self.return_from_frame_with(|_| Ok(value))
    }

    /// [`Self::return_from_frame`] with a result that `get_value` computes after the frame is popped.
    #[inline(always)]
    pub(super) fn return_from_frame_with(
        &mut self,
        get_value: impl FnOnce(&mut Self) -> Completion<Value>,
    ) -> Flow {
        let &CallFrame { code, result, flags, .. } = self.stack.frame();
        let mut value;
        if flags == 0 {
            self.stack.pop();
            value = get_value(self)?;
        } else {
            let this = self.registers().get(Reg::THIS);
            self.stack.pop();
            value = get_value(self)?;
            if flags & CallFrame::CONSTRUCTS != 0 && !value.is_object() {
                value = match value.is_undefined() && this.is_object() {
                    true => this,
                    false => self.check_constructor_result(code, this, value)?,
                };
            }
            if flags & CallFrame::RETURNS_TO_NATIVE != 0 {
                return Ok(Some(value));
            } else if flags & CallFrame::DISCARDS_RESULT != 0 {
                return Ok(None);
            }
        }
        self.registers().set(result, value);
        Ok(None)
    }

    /// The result of `new` when the constructor `code` returns the primitive `value`.
    #[cold]
    #[inline(never)]
    fn check_constructor_result(&mut self, code: Gc<Code>, this: Value, value: Value) -> Completion<Value> {
        if code.is_derived && !value.is_undefined() {
            return Err(self.throw_type_error("Derived constructors may only return object or undefined"));
        }
        this.unless_hole().ok_or_else(|| self.throw_tdz_error(&"this".into()))
    }
}
