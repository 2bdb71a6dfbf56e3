//! `Atomics` for one agent, where every access is atomic and only `waitAsync` can be notified.
//! #sec-atomics-object

use std::collections::{BTreeMap, hash_map};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::array::ArrayLikeReceiver;
use super::prelude::*;
use crate::object::{ElementKind, TypedArray};
use crate::vm::promise::Promise;

pub static ATOMICS: Builtin = Builtin::object().members(&[
    method("load", 2, load),
    method("store", 3, store),
    method("add", 3, |vm, _, args| read_modify_write(vm, args, u64::wrapping_add)),
    method("sub", 3, |vm, _, args| read_modify_write(vm, args, u64::wrapping_sub)),
    method("and", 3, |vm, _, args| read_modify_write(vm, args, |old, operand| old & operand)),
    method("or", 3, |vm, _, args| read_modify_write(vm, args, |old, operand| old | operand)),
    method("xor", 3, |vm, _, args| read_modify_write(vm, args, |old, operand| old ^ operand)),
    method("exchange", 3, |vm, _, args| read_modify_write(vm, args, |_, operand| operand)),
    method("compareExchange", 4, compare_exchange),
    method("isLockFree", 1, is_lock_free),
    method("wait", 4, wait),
    method("waitAsync", 4, wait_async),
    method("notify", 3, notify),
    method("pause", 0, |_, _, _| Ok(Value::UNDEFINED)),
    tag("Atomics"),
]);

const INVALID_INDEX: &str = "Invalid atomic access index";
/// The maximum time that `wait` sleeps between interrupt checks.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// One element of an integer typed array.
#[derive(Clone, Copy)]
struct AtomicElement {
    view: Instance<TypedArray>,
    index: u64,
}

/// Determines which typed arrays an operation accepts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AccessKind {
    Integer,
    Notify,
    Wait,
}

impl AtomicElement {
    /// Validates `args[0]` (array) and `args[1]` (index). #sec-validateintegertypedarray, #sec-validateatomicaccess
    fn from_args(vm: &mut Vm, args: Args, access: AccessKind) -> Completion<Self> {
        let (view, length) = Instance::<TypedArray>::require_with_length(vm, args.get(0))?;
        let expected = match view.kind {
            ElementKind::Int32 | ElementKind::BigInt64 => {
                (access == AccessKind::Wait && !view.buffer.shared).then_some("a shared")
            }
            _ if access != AccessKind::Integer => Some("an int32 or BigInt64"),
            kind => (kind.is_float() || kind == ElementKind::Uint8Clamped).then_some("an integer"),
        };
        if let Some(expected) = expected {
            return Err(
                vm.throw_type_error_about(args.get(0), |it| format!("{it} is not {expected} typed array"))
            );
        }
        match vm.to_index(args.get(1), INVALID_INDEX)? {
            index if index < length => Ok(Self { view, index }),
            _ => Err(vm.throw_range_error(INVALID_INDEX)),
        }
    }

    /// Applies ToBigInt or ToIntegerOrInfinity to `value`, according to the element kind.
    fn convert_operand(self, vm: &mut Vm, value: Value) -> Completion<Value> {
        let converted = self.view.kind.convert(vm, value)?;
        if converted.is_number() { Ok(vm.to_integer_or_infinity(converted)?.into()) } else { Ok(converted) }
    }

    /// Encodes `value` as element bytes, zero-padded to a `u64`. Wrapping arithmetic on it works in either byte order.
    fn to_word(self, vm: &mut Vm, value: Value) -> Completion<u64> {
        let mut bytes = [0; 8];
        self.view.kind.write(&mut bytes, self.convert_operand(vm, value)?);
        Ok(u64::from_ne_bytes(bytes))
    }

    /// Returns the old word. #sec-revalidateatomicaccess, #sec-getmodifysetvalueinbuffer
    fn update_word(self, vm: &mut Vm, compute_word: impl FnOnce(u64) -> u64) -> Completion<u64> {
        if self.index >= self.view.get_length(vm)? {
            return Err(vm.throw_range_error(INVALID_INDEX));
        }
        let (mut bytes, mut old) = (self.view.borrow_element_bytes(self.index..self.index + 1), [0; 8]);
        let size = bytes.len();
        old[..size].copy_from_slice(&bytes);
        bytes.copy_from_slice(&compute_word(u64::from_ne_bytes(old)).to_ne_bytes()[..size]);
        Ok(u64::from_ne_bytes(old))
    }

    /// Like `update_word`, but decodes the old word to a `Value`.
    fn exchange_value(self, vm: &mut Vm, compute_word: impl FnOnce(u64) -> u64) -> Completion<Value> {
        let old = self.update_word(vm, compute_word)?;
        Ok(self.view.kind.read(vm, &old.to_ne_bytes()))
    }

    fn get_address(self) -> Address {
        (self.view.buffer.object(), self.view.get_byte_range(self.index..self.index).start)
    }
}

/// #sec-atomics.load
fn load(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    AtomicElement::from_args(vm, args, AccessKind::Integer)?.exchange_value(vm, |old| old)
}

/// #sec-atomics.store
fn store(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let element = AtomicElement::from_args(vm, args, AccessKind::Integer)?;
    let value = element.convert_operand(vm, args.get(2))?;
    let word = element.to_word(vm, value)?;
    element.update_word(vm, |_| word).map(|_| value)
}

/// #sec-atomicreadmodifywrite
fn read_modify_write(vm: &mut Vm, args: Args, operation: fn(u64, u64) -> u64) -> Completion<Value> {
    let element = AtomicElement::from_args(vm, args, AccessKind::Integer)?;
    let operand = element.to_word(vm, args.get(2))?;
    element.exchange_value(vm, |old| operation(old, operand))
}

/// #sec-atomics.compareexchange
fn compare_exchange(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let element = AtomicElement::from_args(vm, args, AccessKind::Integer)?;
    let (expected, replacement) = (element.to_word(vm, args.get(2))?, element.to_word(vm, args.get(3))?);
    element.exchange_value(vm, |old| if old == expected { replacement } else { old })
}

/// #sec-atomics.islockfree
fn is_lock_free(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    Ok([1.0, 2.0, 4.0, 8.0].contains(&vm.to_integer_or_infinity(args.get(0))?).into())
}

enum WaitState {
    /// No wait is needed; holds the result string.
    Finished(&'static str),
    /// The element and the timeout; `None` is an infinite timeout.
    Pending(AtomicElement, Option<Duration>),
}

/// #sec-dowait
fn prepare_wait(vm: &mut Vm, args: Args) -> Completion<WaitState> {
    let element = AtomicElement::from_args(vm, args, AccessKind::Wait)?;
    let expected = element.to_word(vm, args.get(2))?;
    let milliseconds = vm.to_number(args.get(3))?;
    Ok(if element.update_word(vm, |old| old)? != expected {
        WaitState::Finished("not-equal")
    } else if milliseconds <= 0.0 {
        WaitState::Finished("timed-out")
    } else {
        WaitState::Pending(element, Duration::try_from_secs_f64(milliseconds / 1000.0).ok())
    })
}

/// #sec-atomics.wait
fn wait(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let timeout = match prepare_wait(vm, args)? {
        WaitState::Finished(outcome) => return Ok(vm.new_string(outcome).into()),
        WaitState::Pending(_, timeout) => timeout.ok_or_else(|| {
            vm.throw_type_error("Atomics.wait needs a timeout: there is no other thread to notify it")
        })?,
    };
    let start = Instant::now();
    while let Some(remaining) = timeout.checked_sub(start.elapsed()) {
        vm.poll()?;
        std::thread::sleep(remaining.min(POLL_INTERVAL));
    }
    Ok(vm.new_string("timed-out").into())
}

/// A buffer and a byte offset into it.
type Address = (Object, usize);

/// The pending calls of `waitAsync`. #sec-waiterlist-records
#[derive(Default)]
struct Waiters {
    /// Each list is keyed by waiter ID, which gives FIFO order.
    lists: GcRefCell<FxHashMap<Address, BTreeMap<u64, Waiter>>>,
    next_id: std::cell::Cell<u64>,
}

struct Waiter {
    promise: Instance<Promise>,
}

mark_fields!(Waiters: lists; plain: next_id; external_bytes: |waiters| {
    waiters.lists.borrow().values().map(|list| list.len() * 4 * size_of::<(u64, Waiter)>()).sum()
});
mark_fields!(Waiter: promise);

/// Resolves waiter `waiter_id` (the oldest if `None`) at `address` with `outcome`. Returns whether it existed.
fn wake_waiter(vm: &mut Vm, address: Address, waiter_id: Option<u64>, outcome: &str) -> bool {
    let waiters = vm.get_engine_state::<Waiters>();
    let mut lists = waiters.lists.borrow_for_removal();
    let hash_map::Entry::Occupied(mut list) = lists.entry(address) else { return false };
    let waiter_id = waiter_id.or(list.get().keys().next().copied());
    let Some(waiter) = waiter_id.and_then(|it| list.get_mut().remove(&it)) else { return false };
    if list.get().is_empty() {
        list.remove();
    }
    let outcome = vm.new_string(outcome);
    vm.settle_promise(waiter.promise, Ok(outcome.into()));
    true
}

/// #sec-atomics.waitasync
fn wait_async(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let value: Value = match prepare_wait(vm, args)? {
        WaitState::Finished(outcome) => vm.new_string(outcome).into(),
        WaitState::Pending(element, _timeout) => {
            let (waiters, promise) = (vm.get_engine_state::<Waiters>(), vm.new_promise());
            let waiter_id = waiters.next_id.replace(waiters.next_id.get() + 1);
            waiters
                .lists
                .borrow_mut(waiters)
                .entry(element.get_address())
                .or_default()
                .insert(waiter_id, Waiter { promise });
            promise.into()
        }
    };
    let result = vm.new_object();
    vm.put_data_property(result, "async", value.is_object(), Attributes::ALL);
    vm.put_data_property(result, Name::Value, value, Attributes::ALL);
    Ok(result.into())
}

/// #sec-atomics.notify
fn notify(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let address = AtomicElement::from_args(vm, args, AccessKind::Notify)?.get_address();
    let max_count = args.get(2).defined().map_or(Ok(u64::MAX), |count| vm.to_length(count))?;
    Ok((0..max_count).take_while(|_| wake_waiter(vm, address, None, "ok")).count().into())
}
