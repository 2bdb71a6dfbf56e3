//! The verifier, which checks everything that the interpreter relies on for memory safety.
//!
//! It does not check that a register holds an object, a closure or a coroutine: the interpreter does that
//! at run time. Nor need a register be written before it is read, since every register holds a valid value.

mod env_tree;
mod environments;
mod error;

use std::ops::Deref;

use swc_common::DUMMY_SP;
use unsugar_syntax::Source;

use crate::role::{Access, CacheKind, ConstantKind, Length, Operand};
use crate::{
    BytecodeData, CodeKind, Constant, Literal, MAX_INLINE_SLOTS, NAMED_ENV_SLOTS, Op, Reg, may_be_array_index,
};
use environments::{CapturedSlots, check_environments};
pub use error::{VerifyError, Violation};

/// [`BytecodeData`] that has passed the verifier, and is immutable.
pub struct Bytecode {
    data: BytecodeData,
    /// What the environment of each closure of this code must provide.
    captured_slots: CapturedSlots,
}

impl Deref for Bytecode {
    type Target = BytecodeData;

    #[inline(always)]
    fn deref(&self) -> &BytecodeData {
        &self.data
    }
}

impl Bytecode {
    /// Checks `data`. Its nested functions are verified already, and are not visited again.
    pub fn verify(data: BytecodeData) -> Result<Self, VerifyError> {
        let at_header = |violation| VerifyError { violation, op_index: None };
        check_header(&data).and_then(|()| check_tables(&data)).map_err(at_header)?;
        let mut cache_kinds = vec![None; data.cache_names.len()];
        for op_index in 0..data.ops.len() {
            check_instruction(&data, op_index, &mut cache_kinds).map_err(|it| it.with_op_index(op_index))?;
        }
        let captured_slots = check_environments(&data)?;
        if data.kind.is_top_level() && !captured_slots.is_empty() {
            return Err(at_header(Violation::TopLevelCapture));
        }
        Ok(Self { data, captured_slots })
    }

    /// The code of the frames below the host's calls. It has no instructions, so it must never be called:
    /// it is not [`CodeKind::is_top_level`], and the verifier rejects it as a nested function.
    pub fn for_host_frame() -> Self {
        let data = BytecodeData::new(CodeKind::Host, DUMMY_SP, Source::new("", "").into());
        Self { data, captured_slots: CapturedSlots::default() }
    }
}

#[inline(always)]
fn require_invariant(condition: bool, violation: Violation) -> Result<(), Violation> {
    if condition { Ok(()) } else { Err(violation) }
}

/// Checks the registers that a call initialises, and that execution cannot run past the last instruction.
fn check_header(code: &BytecodeData) -> Result<(), Violation> {
    require_invariant(code.kind != CodeKind::Host, Violation::CallableHostCode)?;
    let parameters_end = usize::from(Reg::FIRST_ARGUMENT.0) + usize::from(code.parameter_count);
    require_invariant(parameters_end <= code.register_count.into(), Violation::TooFewRegisters)?;
    if !code.cleared_registers.is_empty() {
        check_registers(
            code,
            Reg(code.cleared_registers.start),
            code.cleared_registers.len(),
            Access::Write,
        )?;
    }
    for register in [code.arguments, code.rest].into_iter().flatten() {
        check_registers(code, register, 1, Access::Write)?;
    }
    require_invariant(code.ops.last().is_some_and(|op| !op.falls_through()), Violation::FallsOffEnd)?;
    // A suspended frame stores its program counter as a 32-bit byte offset, which must reach every
    // instruction.
    require_invariant(u32::try_from(size_of_val(&*code.ops)).is_ok(), Violation::JumpOutOfRange)
}

fn check_tables(code: &BytecodeData) -> Result<(), Violation> {
    for handler in &code.handlers {
        let is_in_range =
            handler.covers.end as usize <= code.ops.len() && (handler.target as usize) < code.ops.len();
        require_invariant(is_in_range, Violation::HandlerOutOfRange)?;
        check_registers(code, handler.exception, 1, Access::Write)?;
    }
    // A key list is linked to a shape, which must have exactly one inline slot for each key.
    for constant in &code.constants {
        let Constant::Keys(keys) = constant else { continue };
        require_invariant(keys.len() <= MAX_INLINE_SLOTS, Violation::TooManyKeys)?;
        for (index, key) in keys.iter().enumerate() {
            require_invariant(!may_be_array_index(key), Violation::IndexAsName)?;
            require_invariant(!keys[..index].contains(key), Violation::DuplicateKey)?;
        }
    }
    require_invariant(!code.cache_names.iter().any(may_be_array_index), Violation::IndexAsName)?;
    require_invariant(code.functions.iter().all(|it| it.kind != CodeKind::Host), Violation::CallableHostCode)
}

/// `cache_kinds` has the kind with which earlier instructions used each inline cache.
#[inline(always)]
fn check_instruction(
    code: &BytecodeData,
    op_index: usize,
    cache_kinds: &mut [Option<CacheKind>],
) -> Result<(), Violation> {
    let (op, mut result) = (code.ops[op_index], Ok(()));
    op.for_each_operand(
        #[inline(always)]
        |_, operand| {
            result = result.and(check_operand(code, op_index, operand, cache_kinds));
        },
    );
    if let Op::Switch { case_count, .. } = op {
        // The interpreter takes these jumps without polling for interrupts, so they must not close a loop.
        let table = code.ops[op_index + 1..].get(..=case_count.into());
        let is_forward_jump = |op: &Op| matches!(op, Op::Jump { to } if to.get() >= 0);
        require_invariant(
            table.is_some_and(|it| it.iter().all(is_forward_jump)),
            Violation::InvalidJumpTable,
        )?;
    }
    result
}

#[inline(always)]
fn check_operand(
    code: &BytecodeData,
    op_index: usize,
    operand: Operand,
    cache_kinds: &mut [Option<CacheKind>],
) -> Result<(), Violation> {
    match operand {
        Operand::Registers { first, count, access } => {
            check_registers(code, first, get_length(code, count), access)
        }
        Operand::Env { register, .. } | Operand::EnvOrCaptured(register) => {
            check_registers(code, register, 1, Access::Read)
        }
        Operand::Jump(offset) => {
            require_invariant(get_jump_target(op_index, offset) < code.ops.len(), Violation::JumpOutOfRange)
        }
        Operand::Constant(index, kind) => check_constant(code, index, kind),
        Operand::InlineCache(index, kind) => {
            let used_kind = cache_kinds.get_mut(index).ok_or(Violation::CacheOutOfRange)?;
            require_invariant(*used_kind.get_or_insert(kind) == kind, Violation::CacheKindConflict)
        }
        Operand::Function(index) => {
            require_invariant(index < code.functions.len(), Violation::FunctionOutOfRange)
        }
        Operand::CapturedSlot { .. } | Operand::Immediate(_) => Ok(()),
    }
}

#[inline(always)]
fn check_registers(code: &BytecodeData, first: Reg, count: usize, access: Access) -> Result<(), Violation> {
    require_invariant(
        usize::from(first.0) + count <= code.register_count.into(),
        Violation::RegisterOutOfRange,
    )?;
    require_invariant(access == Access::Read || first != Reg::CALLEE, Violation::CalleeOverwritten)
}

/// The kinds whose linked values the interpreter replaces (`Boilerplate`, `RegExp`) share no constant
/// with another.
fn check_constant(code: &BytecodeData, index: usize, kind: ConstantKind) -> Result<(), Violation> {
    use ConstantKind::*;
    let accepted_kinds: &[_] = match code.constants.get(index).ok_or(Violation::ConstantOutOfRange)? {
        Constant::Literal(Literal::Array(_) | Literal::Object(_)) => &[Boilerplate],
        Constant::Literal(Literal::String(_)) => &[Value, String],
        Constant::Literal(_) | Constant::TemplateStrings(_) => &[Value],
        Constant::ComputedOnce => &[Value, ComputedOnce],
        Constant::Keys(_) => &[Keys],
        Constant::RegExp { .. } => &[RegExp],
        Constant::ScopeNames(_) => &[ScopeNames],
        Constant::Declarations(_) => &[Declarations],
        Constant::ParameterSlots(_) => &[ParameterSlots],
        Constant::EvalContext(_) => &[EvalContext],
        Constant::Probe(_) => &[Probe],
    };
    require_invariant(accepted_kinds.contains(&kind), Violation::WrongConstantKind)
}

/// A negative target wraps around to an index past the end.
#[inline(always)]
fn get_jump_target(op_index: usize, offset: i32) -> usize {
    (op_index + 1).wrapping_add_signed(offset as isize)
}

#[inline(always)]
fn get_length(code: &BytecodeData, length: Length) -> usize {
    match length {
        Length::Fixed(count) => count,
        Length::OfConstant(index) => code.constants.get(index).map_or(0, count_required_entries),
    }
}

/// The number of registers or environment slots that `constant` describes.
fn count_required_entries(constant: &Constant) -> usize {
    let extend = |count: usize, slot: u16| count.max(usize::from(slot) + 1);
    match constant {
        Constant::Keys(keys) => keys.len(),
        Constant::ScopeNames(names) => names.slots.values().map(|it| it.0).fold(NAMED_ENV_SLOTS, extend),
        Constant::ParameterSlots(slots) => slots.iter().flatten().copied().fold(0, extend),
        _ => 0,
    }
}
