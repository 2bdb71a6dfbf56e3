//! Generators and async functions, which own their frame's registers while it is suspended.

use std::cell::Cell;
use std::collections::VecDeque;

use super::interpreter::Flow;
use super::promise::{Promise, Reaction};
use super::stack::CallFrame;
use super::{Code, Completion, Env, Vm};
use crate::builtins::generator;
pub use crate::bytecode::ResumeMode;
use crate::bytecode::{FunctionKind, ImmediateConstant, Reg};
use crate::heap::{Field, Gc, GcRefCell, mark_fields};
use crate::object::{Instance, ObjectData};
use crate::value::{Name, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    NotStarted,
    Yielded,
    /// Also while suspended at an `await`.
    Running,
    Done,
}

/// A generator object, or the internal state of an async function call.
pub struct Coroutine {
    pub code: Gc<Code>,
    pub state: Cell<State>,
    /// The first `live_count` are saved registers. The next two receive the resume value and [`ResumeMode`].
    registers: Field<Option<Env>>,
    live_count: Cell<u16>,
    /// The saved program counter, as a byte offset into the instructions.
    pc_offset: Cell<u32>,
    /// An async function's result.
    pub promise: Option<Instance<Promise>>,
    /// An async generator's pending `next`, `throw` and `return` calls.
    requests: Option<Gc<GcRefCell<VecDeque<Request>>>>,
}

mark_fields!(Coroutine: code, registers, promise, requests; plain: state, live_count, pc_offset);

impl ObjectData for Coroutine {}

#[derive(Clone, Copy)]
struct Request {
    resume_mode: ResumeMode,
    value: Value,
    promise: Instance<Promise>,
}

// The queue may have as much spare capacity as it has entries.
mark_fields!(Request: value, promise; plain: resume_mode; external_bytes: |_| 2 * size_of::<Self>());

impl Coroutine {
    pub fn function_kind(&self) -> FunctionKind {
        self.code.bytecode.function_kind
    }

    /// The promises of an async generator's pending requests. They are not rooted.
    pub fn iter_pending_promises(&self) -> impl Iterator<Item = Instance<Promise>> {
        let requests = self.requests;
        (0..).map_while(move |index| Some(requests?.borrow().get(index)?.promise))
    }

    /// True from the first suspension until completion.
    pub fn has_saved_frame(&self) -> bool {
        self.registers.get().is_some()
    }

    fn peek_request(&self) -> Option<Request> {
        self.requests?.borrow().front().copied()
    }

    fn set_done(&self) {
        self.state.set(State::Done);
        self.registers.take();
    }
}

/// The implementations of the coroutine instructions.
impl Vm {
    /// Panics unless `operand` is a coroutine of the running code, so a saved program counter always belongs
    /// to the code that resumes at it. The compiler guarantees that, and the verifier does not check it.
    #[inline(always)]
    fn to_own_coroutine(&self, operand: Value) -> Instance<Coroutine> {
        let coroutine = operand.data::<Coroutine>().filter(|it| it.code == self.code());
        coroutine.expect("the compiler stores the frame's coroutine in this register")
    }

    fn new_coroutine(&mut self, state: State, promise: Option<Instance<Promise>>) -> Coroutine {
        let code = self.code();
        let requests = (code.bytecode.function_kind == FunctionKind::AsyncGenerator)
            .then(|| self.allocate_gc(GcRefCell::default()));
        Coroutine {
            code,
            state: Cell::new(state),
            registers: Field::new(None),
            live_count: Cell::new(0),
            pc_offset: Cell::new(0),
            promise,
            requests,
        }
    }

    pub(super) fn start_async(&mut self) -> Instance<Coroutine> {
        let promise = self.new_promise();
        let coroutine = self.new_coroutine(State::Running, Some(promise));
        self.new_instance(None, coroutine)
    }

    /// #sec-runtime-semantics-evaluategeneratorbody
    pub(super) fn start_generator(&mut self, register: Reg) -> Flow {
        let default = if self.code().bytecode.function_kind == FunctionKind::Generator {
            &generator::PROTOTYPE
        } else {
            &generator::ASYNC_PROTOTYPE
        };
        let prototype =
            self.get_prototype_from_constructor(self.stack.frame().get_live_registers(1)[0], default)?;
        let coroutine = self.new_coroutine(State::NotStarted, None);
        let generator = self.new_instance(prototype, coroutine);
        self.store_call_result(register, Ok(generator.into()))?;
        self.suspend_coroutine(generator, register.plus(1));
        self.notify_observer(move |observer, vm| observer.record_generator_start(vm, generator));
        self.return_from_frame(generator.into())
    }

    /// Saves the registers below `end`.
    #[inline(always)]
    fn suspend_coroutine(&mut self, coroutine: Instance<Coroutine>, Reg(end): Reg) {
        let saved = coroutine.registers.get();
        let saved = saved.unwrap_or_else(|| {
            self.heap.new_env(None, coroutine.code.register_count.into(), |_| Value::UNDEFINED)
        });
        let frame = self.stack.frame();
        saved
            .slots()
            .iter()
            .zip(frame.get_live_registers(end))
            .for_each(|(slot, &value)| slot.set(saved, value));
        coroutine.registers.set(coroutine, Some(saved));
        coroutine.live_count.set(end);
        coroutine.pc_offset.set((frame.pc.addr() - frame.code.ops.addr()) as u32);
    }

    /// With `is_result`, `value` is an inner iterator's result object, which is returned unchanged.
    #[inline(never)]
    pub(super) fn yield_value(
        &mut self,
        coroutine: Value,
        mut value: Value,
        is_result: bool,
        dst: Reg,
    ) -> Flow {
        let coroutine = self.to_own_coroutine(coroutine);
        if coroutine.requests.is_some() {
            self.complete_request(coroutine, Ok(value), false)?;
            if let Some(request) = coroutine.peek_request() {
                self.store_call_result(dst, Ok(request.value))?;
                return self
                    .store_call_result(dst.plus(1), Ok(ImmediateConstant::from(request.resume_mode).into()));
            }
        } else if self.stack.frame().flags & CallFrame::YIELDS_UNWRAPPED == 0 && !is_result {
            value = self.new_iterator_result(value, false).into();
        }
        self.suspend_coroutine(coroutine, dst);
        coroutine.state.set(State::Yielded);
        if is_result && self.stack.frame().flags & CallFrame::YIELDS_UNWRAPPED != 0 {
            self.root_value(value);
            return self.return_from_frame_with(|vm| {
                if vm.get_v(value, Name::Done)?.to_boolean() {
                    Ok(Value::HOLE)
                } else {
                    vm.get_v(value, Name::Value)
                }
            });
        }
        self.return_from_frame(value)
    }

    /// #await
    pub(super) fn suspend_for_await(&mut self, coroutine: Value, value: Value, dst: Reg) -> Flow {
        let coroutine = self.to_own_coroutine(coroutine);
        self.await_value(value, Reaction::Resume(coroutine))?;
        self.suspend_coroutine(coroutine, dst);
        self.notify_observer(move |observer, vm| observer.record_await(vm, coroutine, value));
        self.return_from_frame(coroutine.promise.map(Value::from).unwrap_or_default())
    }

    pub(super) fn finish_coroutine(&mut self, coroutine: Value, outcome: Result<Value, Value>) -> Flow {
        let coroutine = self.to_own_coroutine(coroutine);
        if let Some(promise) = coroutine.promise {
            coroutine.set_done();
            self.settle_capability(promise.into(), outcome)?;
            return self.return_from_frame(promise.into());
        }
        if coroutine.requests.is_some() {
            self.complete_request(coroutine, outcome, true)?;
            self.drain_requests(coroutine)?;
            return self.return_from_frame(Value::UNDEFINED);
        }
        coroutine.set_done();
        let value = outcome.map_err(|error| self.throw(error))?;
        let result = if self.stack.frame().flags & CallFrame::YIELDS_UNWRAPPED == 0 {
            self.new_iterator_result(value, true).into()
        } else {
            Value::HOLE
        };
        self.return_from_frame(result)
    }
}

/// Resuming.
impl Vm {
    /// Restores and pushes the frame of `coroutine`: see [`Vm::enter_call`].
    #[inline(always)]
    fn resume_coroutine(
        &mut self,
        coroutine: Instance<Coroutine>,
        resume_mode: ResumeMode,
        value: Value,
        flags: u16,
    ) -> Completion<Value> {
        let (saved, registers) =
            (coroutine.registers.get().expect("a suspended coroutine has saved registers"), self.stack.top());
        self.reserve_registers(registers.wrapping_add(saved.slots().len()))?;
        let values = &saved.values()[..coroutine.live_count.get().into()];
        let has_yielded = coroutine.state.replace(State::Running) != State::NotStarted;
        // SAFETY: `reserve_registers` covered the code's registers, and the code was linked before it first ran.
        unsafe {
            // Volatile, so that a short copy does not become a `memcpy` call.
            values.iter().enumerate().for_each(|(index, &value)| registers.add(index).write_volatile(value));
            if has_yielded {
                registers
                    .add(values.len())
                    .cast::<[Value; 2]>()
                    .write([value, ImmediateConstant::from(resume_mode).into()]);
            }
            self.stack.push(coroutine.code, registers, Reg(0), flags).pc =
                coroutine.code.ops.byte_add(coroutine.pc_offset.get() as usize);
        }
        Ok(Value::FRAME_PUSHED)
    }

    fn resume_and_run(
        &mut self,
        coroutine: Instance<Coroutine>,
        resume_mode: ResumeMode,
        value: Value,
    ) -> Completion<()> {
        let started = self.resume_coroutine(coroutine, resume_mode, value, 0);
        self.finish_call(started).map(drop)
    }

    pub(super) fn resume_after_await(
        &mut self,
        coroutine: Instance<Coroutine>,
        outcome: Result<Value, Value>,
    ) -> Completion<()> {
        match outcome {
            // A completed async generator has awaited the argument of a `return` request.
            _ if coroutine.registers.get().is_none() => {
                self.complete_request(coroutine, outcome, true)?;
                self.drain_requests(coroutine)
            }
            Ok(value) => self.resume_and_run(coroutine, ResumeMode::Next, value),
            Err(error) => self.resume_and_run(coroutine, ResumeMode::Throw, error),
        }
    }

    /// `next`, `throw` or `return` of a generator: see [`Vm::enter_call`]. With `is_unwrapped`, the result is the
    /// yielded value or a hole. #sec-generatorresumeabrupt
    pub fn enter_generator(
        &mut self,
        this: Value,
        resume_mode: ResumeMode,
        value: Value,
        is_unwrapped: bool,
    ) -> Completion<Value> {
        let generator = this.data::<Coroutine>().filter(|it| it.function_kind() == FunctionKind::Generator);
        let generator = generator.ok_or_else(|| self.throw_incompatible_receiver(this, "Generator"))?;
        match (generator.state.get(), resume_mode) {
            (State::Running, _) => return Err(self.throw_type_error("Generator is already running")),
            (State::Yielded, _) | (State::NotStarted, ResumeMode::Next) => {
                return self.resume_coroutine(
                    generator,
                    resume_mode,
                    value,
                    if is_unwrapped { CallFrame::YIELDS_UNWRAPPED } else { 0 },
                );
            }
            (State::NotStarted | State::Done, _) => generator.set_done(),
        }
        match resume_mode {
            ResumeMode::Next if is_unwrapped => Ok(Value::HOLE),
            ResumeMode::Next => Ok(self.new_iterator_result(Value::UNDEFINED, true).into()),
            ResumeMode::Return => Ok(self.new_iterator_result(value, true).into()),
            ResumeMode::Throw => Err(self.throw(value)),
        }
    }

    /// `next`, `throw` or `return` of an async generator. #sec-asyncgeneratorenqueue
    pub fn enqueue_generator_request(
        &mut self,
        this: Value,
        resume_mode: ResumeMode,
        value: Value,
    ) -> Completion<Value> {
        let promise = self.new_promise();
        let Some((generator, requests)) = this.data::<Coroutine>().and_then(|it| Some((it, it.requests?)))
        else {
            let throw = self.throw_incompatible_receiver(this, "AsyncGenerator");
            let error = self.catch(throw)?;
            self.settle_promise(promise, Err(error));
            return Ok(promise.into());
        };
        requests.borrow_mut(requests).push_back(Request { resume_mode, value, promise });
        match (generator.state.get(), resume_mode) {
            (State::Running, _) => {}
            (State::Yielded, _) | (State::NotStarted, ResumeMode::Next) => {
                self.resume_and_run(generator, resume_mode, value)?
            }
            (State::NotStarted | State::Done, _) => self.drain_requests(generator)?,
        }
        Ok(promise.into())
    }

    /// #sec-asyncgeneratorcompletestep
    fn complete_request(
        &mut self,
        generator: Instance<Coroutine>,
        outcome: Result<Value, Value>,
        done: bool,
    ) -> Completion<()> {
        let request = generator
            .requests
            .and_then(|it| it.borrow_for_removal().pop_front())
            .expect("a running async generator has a pending request");
        let (promise, outcome) = (
            self.root_value(request.promise),
            outcome.map(|value| self.new_iterator_result(value, done).into()),
        );
        self.settle_capability(promise.into(), outcome)
    }

    /// Completes the requests of a `generator` that has finished or will never start. #sec-asyncgeneratordrainqueue
    fn drain_requests(&mut self, generator: Instance<Coroutine>) -> Completion<()> {
        generator.registers.take();
        generator.state.set(State::Running);
        while let Some(Request { resume_mode, value, .. }) = generator.peek_request() {
            let outcome = match resume_mode {
                ResumeMode::Next => Ok(Value::UNDEFINED),
                ResumeMode::Throw => Err(value),
                ResumeMode::Return => match self.await_value(value, Reaction::Resume(generator)) {
                    Ok(()) => return Ok(()),
                    Err(throw) => Err(self.catch(throw)?),
                },
            };
            self.complete_request(generator, outcome, true)?;
        }
        generator.set_done();
        Ok(())
    }
}
