//! The dispatch loop: each arm decodes an instruction's operands and calls its handler.

use std::convert::Infallible;
use std::ops::ControlFlow;

use super::{Flow, Interpreter};
use crate::bytecode::Comparison::*;
use crate::bytecode::Op;
use crate::value::Arithmetic::*;
use crate::value::Value;

impl Interpreter<'_> {
    /// Executes instructions until a handler exits.
    ///
    /// # Safety
    /// `self` was loaded from the top frame, which has bytecode.
    #[inline(always)]
    pub(super) unsafe fn dispatch(&mut self) -> ControlFlow<Flow, Infallible> {
        self.pc = self.pc.wrapping_add(1);
        loop {
            // SAFETY: the verifier checked that control stays within the instructions.
            let op = unsafe { &*self.pc };
            // One load and a shift decode the 24-bit operand, where its three bytes would take two loads.
            // SAFETY: only arms whose instruction has such an operand, which follows the opcode, call this.
            let wide = || unsafe { read_wide_operand(op) };
            let index = || wide() as u32 & 0xFF_FFFF;
            let (registers, int) = (self.registers, Value::int);
            let get = |register| registers.get(register);
            match *op {
                Op::Move { dst, src } => self.set(dst, get(src))?,
                Op::MovePair { dst, first, second } => self.move_pair(dst, first, second)?,
                Op::LoadImmediate { value, dst } => self.set(dst, value)?,
                Op::LoadInt { dst, value } => self.set(dst, int(value))?,
                Op::LoadConstant { dst, .. } => self.load_constant(dst, index())?,
                Op::StoreConstant { constant, src } => self.store_constant(constant, src)?,

                Op::NewEnv { var_count, dst, parent, slot_count } => {
                    self.new_env(dst, parent, slot_count, var_count)?
                }
                Op::GetSlot { dst, env, slot } => self.get_slot(dst, registers.get_env(env), slot)?,
                Op::SetSlot { env, slot, src } => self.set_slot(registers.get_env(env), slot, src)?,
                Op::GetCaptured { dst, slot } => self.get_slot(dst, registers.get_outer_env(0), slot)?,
                Op::GetOuter { dst, depth, slot } => {
                    self.get_slot(dst, registers.get_outer_env(depth), slot)?
                }
                Op::SetOuter { depth, slot, src } => {
                    self.set_slot(registers.get_outer_env(depth), slot, src)?
                }
                Op::CheckInitialized { name, src } => self.check_initialized(name, src)?,
                Op::MapArguments { slots, arguments, env } => self.map_arguments(slots, arguments, env)?,

                Op::GetGlobal { dst, .. } => self.get_global(dst, index())?,
                Op::GetGlobalIfAny { dst, .. } => self.get_global_if_any(dst, index())?,
                Op::HasGlobal { dst, .. } => self.has_global(dst, index())?,
                Op::SetGlobal { src, .. } => self.set_global(index(), src)?,
                Op::InitGlobal { src, .. } => self.init_global(index(), src)?,
                Op::Declare { declarations } => self.declare(declarations)?,
                Op::SetDeclared { src, .. } => self.set_declared(index(), src)?,
                Op::LoadGlobalThis { dst } => self.load_global_this(dst)?,

                Op::NameEnv { names, env } => self.name_env(names, env)?,
                Op::BindObject { env, object } => self.bind_object(env, object)?,
                Op::Resolve { dst, env, .. } => self.resolve(dst, index(), env)?,
                Op::GetResolved { dst, base, .. } => self.get_resolved(dst, index(), base, false)?,
                Op::GetResolvedIfAny { dst, base, .. } => self.get_resolved(dst, index(), base, true)?,
                Op::SetResolved { base, src, .. } => self.set_resolved(index(), base, src)?,
                Op::DeleteResolved { dst, base, .. } => self.delete_resolved(dst, index(), base)?,
                Op::ThisOfResolved { dst, base } => self.load_this_of_resolved(dst, base)?,

                Op::GetNamed { dst, object, .. } => self.get_named(dst, get(object), index(), false)?,
                Op::GetMethod { window, object, .. } => self.get_method(window, get(object), index())?,
                Op::GetLength { dst, object, .. } => self.get_length(dst, get(object), index())?,
                Op::SetNamed { object, src, .. } => self.set_named(get(object), index(), src)?,
                Op::DefineNamed { object, src, .. } => self.define_named(object, index(), src)?,
                Op::GetKeyed { dst, object, key } => self.get_keyed(dst, get(object), get(key))?,
                Op::GetElement { dst, object, .. } => self.get_keyed(dst, get(object), int(wide()))?,
                Op::SetKeyed { object, key, src } => self.set_keyed(get(object), get(key), src)?,
                Op::SetElement { object, src, .. } => self.set_keyed(get(object), int(wide()), src)?,
                Op::DefineKeyed { object, key, src } => self.define_keyed(object, key, src)?,
                Op::ToKey { dst, object, key } => self.convert_to_key(dst, object, key)?,
                Op::Has { dst, key, object } | Op::HasPrivate { dst, key, object } => {
                    self.has_keyed(dst, object, key)?
                }
                Op::Delete { dst, object, key } => self.delete_keyed(dst, object, key)?,
                Op::GetSuper { dst, reference } => self.get_super(dst, reference)?,
                Op::SetSuper { reference, src } => self.set_super(reference, src)?,

                Op::Add { dst, a, b } => self.add(dst, get(a), get(b))?,
                Op::AddInt { dst, a, .. } => self.add(dst, get(a), int(wide()))?,
                Op::Subtract { dst, a, b } => self.subtract(dst, get(a), get(b))?,
                Op::SubtractInt { dst, a, .. } => self.subtract(dst, get(a), int(wide()))?,
                Op::Multiply { dst, a, b } => self.multiply(dst, get(a), get(b))?,
                Op::MultiplyInt { dst, a, .. } => self.multiply(dst, get(a), int(wide()))?,
                Op::Divide { dst, a, b } => self.divide(dst, get(a), get(b))?,
                Op::Remainder { dst, a, b } => self.compute_remainder(dst, get(a), get(b))?,
                Op::RemainderInt { dst, a, .. } => self.compute_remainder(dst, get(a), int(wide()))?,
                Op::Exponentiate { dst, a, b } => self.apply_generic(Exponentiate, dst, get(a), get(b))?,
                Op::And { dst, a, b } => self.apply_bitwise(And, dst, get(a), get(b))?,
                Op::AndInt { dst, a, .. } => self.apply_bitwise(And, dst, get(a), int(wide()))?,
                Op::Or { dst, a, b } => self.apply_bitwise(Or, dst, get(a), get(b))?,
                Op::OrInt { dst, a, .. } => self.apply_bitwise(Or, dst, get(a), int(wide()))?,
                Op::Xor { dst, a, b } => self.apply_bitwise(Xor, dst, get(a), get(b))?,
                Op::ShiftLeft { dst, a, b } => self.apply_bitwise(ShiftLeft, dst, get(a), get(b))?,
                Op::ShiftLeftInt { dst, a, .. } => self.apply_bitwise(ShiftLeft, dst, get(a), int(wide()))?,
                Op::ShiftRight { dst, a, b } => self.apply_bitwise(ShiftRight, dst, get(a), get(b))?,
                Op::ShiftRightInt { dst, a, .. } => {
                    self.apply_bitwise(ShiftRight, dst, get(a), int(wide()))?
                }
                Op::ShiftRightUnsigned { dst, a, b } => {
                    self.apply_bitwise(ShiftRightUnsigned, dst, get(a), get(b))?
                }
                Op::ShiftRightUnsignedInt { dst, a, .. } => {
                    self.apply_bitwise(ShiftRightUnsigned, dst, get(a), int(wide()))?
                }
                Op::Increment { delta, dst, src } => self.increment(dst, get(src), delta)?,
                Op::PostIncrement { delta, old, variable } => self.post_increment(old, variable, delta)?,
                Op::Negate { dst, src } => self.negate(dst, get(src))?,
                Op::BitNot { dst, src } => self.invert_bits(dst, get(src))?,
                Op::Not { dst, src } => self.set(dst, !get(src).to_boolean())?,
                Op::ToNumber { dst, src } => self.convert_to_number(dst, get(src))?,
                Op::ToString { dst, src } => self.convert_to_string(dst, get(src))?,
                Op::TypeOf { dst, src } => self.load_type_name(dst, get(src))?,
                Op::Compare { test, dst, a, b } => self.compare(test, dst, get(a), get(b))?,
                Op::InstanceOf { dst, a, b } => self.test_instance_of(dst, get(a), get(b))?,

                Op::Jump { .. } => self.jump_if(true)?,
                Op::JumpIfTruthy { a, .. } => self.jump_if(get(a).to_boolean())?,
                Op::JumpIfFalsy { a, .. } => self.jump_if(!get(a).to_boolean())?,
                Op::JumpIfNullish { a, .. } => self.jump_if(get(a).is_nullish())?,
                Op::JumpUnlessNullish { a, .. } => self.jump_if(!get(a).is_nullish())?,
                Op::JumpIfImmediate { a, b, .. } => self.jump_if(get(a) == b.into())?,
                Op::JumpUnlessImmediate { a, b, .. } => self.jump_if(get(a) != b.into())?,
                Op::JumpOnType { a, name, when, .. } => self.jump_on_type(get(a), name, when)?,
                Op::JumpIfLess { a, b, .. } => self.branch(Less, get(a), get(b), true)?,
                Op::JumpUnlessLess { a, b, .. } => self.branch(Less, get(a), get(b), false)?,
                Op::JumpIfLessEqual { a, b, .. } => self.branch(LessEqual, get(a), get(b), true)?,
                Op::JumpUnlessLessEqual { a, b, .. } => self.branch(LessEqual, get(a), get(b), false)?,
                Op::JumpIfGreater { a, b, .. } => self.branch(Greater, get(a), get(b), true)?,
                Op::JumpUnlessGreater { a, b, .. } => self.branch(Greater, get(a), get(b), false)?,
                Op::JumpIfGreaterEqual { a, b, .. } => self.branch(GreaterEqual, get(a), get(b), true)?,
                Op::JumpUnlessGreaterEqual { a, b, .. } => {
                    self.branch(GreaterEqual, get(a), get(b), false)?
                }
                Op::JumpIfEqual { a, b, .. } => self.branch(Equal, get(a), get(b), true)?,
                Op::JumpUnlessEqual { a, b, .. } => self.branch(Equal, get(a), get(b), false)?,
                Op::JumpIfStrictEqual { a, b, .. } => self.branch(StrictEqual, get(a), get(b), true)?,
                Op::JumpUnlessStrictEqual { a, b, .. } => self.branch(StrictEqual, get(a), get(b), false)?,
                Op::JumpIfLessInt { a, b, .. } => self.branch(Less, get(a), b.into(), true)?,
                Op::JumpUnlessLessInt { a, b, .. } => self.branch(Less, get(a), b.into(), false)?,
                Op::JumpIfLessEqualInt { a, b, .. } => self.branch(LessEqual, get(a), b.into(), true)?,
                Op::JumpUnlessLessEqualInt { a, b, .. } => self.branch(LessEqual, get(a), b.into(), false)?,
                Op::JumpIfGreaterInt { a, b, .. } => self.branch(Greater, get(a), b.into(), true)?,
                Op::JumpUnlessGreaterInt { a, b, .. } => self.branch(Greater, get(a), b.into(), false)?,
                Op::JumpIfGreaterEqualInt { a, b, .. } => {
                    self.branch(GreaterEqual, get(a), b.into(), true)?
                }
                Op::JumpUnlessGreaterEqualInt { a, b, .. } => {
                    self.branch(GreaterEqual, get(a), b.into(), false)?
                }
                Op::JumpIfEqualInt { a, b, .. } => self.branch(Equal, get(a), b.into(), true)?,
                Op::JumpUnlessEqualInt { a, b, .. } => self.branch(Equal, get(a), b.into(), false)?,
                Op::JumpIfStrictEqualInt { a, b, .. } => self.jump_on_int(get(a), b, true)?,
                Op::JumpUnlessStrictEqualInt { a, b, .. } => self.jump_on_int(get(a), b, false)?,
                Op::Switch { a, case_count, .. } => self.switch(get(a), wide(), case_count)?,

                Op::Call { dst, window, count } => self.call(dst, registers.get_window(window, count))?,
                Op::CallPlain { dst, window, count } => {
                    self.call_plain(dst, registers.get_window(window, count))?
                }
                Op::New { dst, window, count } => {
                    self.construct(dst, registers.get_window(window, count), get(window))?
                }
                Op::Construct { dst, window, count } => {
                    self.construct(dst, registers.get_window(window, count), get(window.plus(1)))?
                }
                Op::CallSpread { dst, window } => self.call_spread(dst, window)?,
                Op::ConstructSpread { dst, window } => self.construct_spread(dst, window)?,
                Op::CallEval { context, dst, window } => self.call_eval(dst, window, context)?,
                Op::LoadNewTarget { dst } => self.load_new_target(dst)?,
                Op::Return { src } => self.return_value(get(src))?,
                Op::ReturnImmediate { value } => self.return_value(value.into())?,
                Op::Import { dst, specifier, options } => self.import_module(dst, specifier, options)?,
                Op::LoadImportMeta { dst } => self.load_import_meta(dst)?,

                Op::NewClosure { dst, env, .. } => self.new_closure(dst, index(), env)?,
                Op::NewObject { dst, capacity } => self.new_object(dst, capacity)?,
                Op::NewObjectWith { dst, first, .. } => self.new_object_with(dst, index(), first)?,
                Op::NewArray { dst, first, count } => self.new_array(dst, first, count)?,
                Op::CopyLiteral { literal, dst } => self.copy_literal(dst, literal)?,
                Op::NewRegExp { pattern, dst } => self.new_regexp(dst, pattern)?,
                Op::SetPrototype { object, src } => self.set_prototype(object, src)?,
                Op::CopyProperties { object, src, excluded } => {
                    self.copy_properties(object, src, excluded)?
                }
                Op::Append { array, src } => self.append_element(array, src)?,
                Op::AppendAll { array, iterable } => self.append_all(array, iterable)?,

                Op::NewClass { class, parent } => self.new_class(class, parent)?,
                Op::DefineMethod { role, object, key, function } => {
                    self.define_method(role, object, key, function, true)?
                }
                Op::DefineClassMethod { role, object, key, function } => {
                    self.define_method(role, object, key, function, false)?
                }
                Op::NameFunction { role, function, key } => self.name_function(role, function, key)?,
                Op::SetHome { function, home } => self.set_home(function, home)?,
                Op::SetFields { class, function } => self.set_fields(class, function)?,
                Op::InitFields { class, this } => self.init_fields(class, this)?,
                Op::SuperConstructor { dst, function } => self.load_super_constructor(dst, function)?,
                Op::SuperBase { dst, function } => self.load_super_base(dst, function)?,
                Op::NewPrivateName { name, dst } => self.new_private_name(dst, name)?,
                Op::DefinePrivate { role, object, key, src } => {
                    self.define_private(role, object, key, src)?
                }
                Op::GetPrivate { dst, object, key } => self.get_private(dst, get(object), get(key))?,
                Op::SetPrivate { object, key, src } => self.set_private(get(object), get(key), src)?,

                Op::ForInOpen { state, src } => self.open_keys(state, src)?,
                Op::ForInNext { dst, state, .. } => self.jump_with_next_key(dst, state)?,
                Op::IteratorOpen { state, src } => self.open_iterator(state, src)?,
                Op::GetIterator { is_async, state, src } => self.get_iterator(state, src, is_async)?,
                Op::IteratorNext { dst, state } => self.step_iterator(dst, state)?,
                Op::IteratorClose { ignores_errors, state } => self.close_iterator(state, ignores_errors)?,
                Op::TakeNext { dst, state } => self.take_next(dst, state)?,
                Op::SkipNext { state } => self.skip_next(state)?,
                Op::TakeRest { dst, state } => self.take_rest(dst, state)?,
                Op::CheckIteratorResult { src } => self.check_iterator_result(src)?,
                Op::CheckCoercible { src } => self.check_coercible(src)?,

                Op::Throw { src } => self.throw_value(src)?,
                Op::ThrowError { message, kind } => self.throw_error(kind, message)?,
                Op::StartGenerator { coroutine } => self.start_generator(coroutine)?,
                Op::StartAsync { coroutine } => self.start_async(coroutine)?,
                Op::Yield { is_result, dst, coroutine, src } => {
                    self.yield_value(dst, get(coroutine), get(src), is_result)?
                }
                Op::Await { dst, coroutine, src } => self.await_value(dst, coroutine, src)?,
                Op::Finish { threw, coroutine, src } => self.finish_coroutine(coroutine, src, threw)?,
                Op::AddResource { is_async, list, src } => self.add_resource(list, src, is_async)?,
                Op::DisposeNext { dst, list } => self.dispose_next(dst, list)?,
                Op::Suppress { error, src } => self.suppress_error(error, src)?,
                Op::Observe { probe, env, src } => self.run_probe(probe, env, src)?,
            }
            // Advancing last, rather than first, lets the operands and the increment share one machine register.
            self.pc = self.pc.wrapping_add(1);
        }
    }
}

/// The signed 24-bit operand of `op`.
///
/// # Safety
/// `op` has such an operand, so that its first four bytes are initialised.
#[inline(always)]
pub(super) unsafe fn read_wide_operand(op: &Op) -> i32 {
    // SAFETY: `Op` is aligned to eight bytes, and the caller guarantees that the first four are no padding.
    i32::from_le(unsafe { std::ptr::from_ref(op).cast::<i32>().read() }) >> 8
}
