//! Operand roles: how an instruction uses each of its operands.
//!
//! An operand in `opcodes!` has one of the aliases below as its type, or else a plain type from `operand`.
//! An argument in parentheses is a literal or the name of another operand of the same instruction.

use std::fmt;

use crate::{CacheId, ConstantId, Reg};

/// `Read(count)` reads `count` consecutive registers. If `count` is a key list, there is one for each key.
pub type Read = Reg;
/// `Write(count)` writes `count` consecutive registers.
pub type Write = Reg;
/// `ReadWrite(count)` may read and write each of `count` consecutive registers.
pub type ReadWrite = Reg;
/// `Window(argument_count)` has a callee, `this` and the arguments. The call clobbers every register
/// from it on.
pub type Window = Reg;
/// `Resume(count)` has `count` registers written. The frame is suspended, and later registers are not saved.
pub type Resume = Reg;
/// `Env(slot)` holds an environment that has that slot.
pub type Env = Reg;
/// `EnvFor(constant)` holds an environment that has every slot that the constant names.
pub type EnvFor = Reg;
/// Holds an environment, or is `r0` for the running closure's captured environment, which may be absent.
pub type EnvOrCaptured = Reg;
/// `CapturedSlot(depth)` is a slot of the environment `depth` links outside the running closure's.
pub type CapturedSlot = u16;
/// `Constant(kind)` indexes a constant of that [`ConstantKind`].
pub type Constant = ConstantId;
/// `Cache(kind)` indexes an inline cache of that [`CacheKind`].
pub type Cache = CacheId;

/// An operand together with its role.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Registers {
        first: Reg,
        count: Length,
        access: Access,
    },
    Env {
        register: Reg,
        slot_count: Length,
    },
    EnvOrCaptured(Reg),
    CapturedSlot {
        depth: u16,
        slot: u16,
    },
    /// The offset from the next instruction.
    Jump(i32),
    Constant(usize, ConstantKind),
    InlineCache(usize, CacheKind),
    Function(usize),
    /// A value for which every bit pattern of its type is valid.
    Immediate(&'a dyn fmt::Debug),
}

/// What an instruction does to a range of registers. The aliases of the same names have the details.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    Window,
    Resume,
}

/// A number of registers or slots.
#[derive(Clone, Copy)]
pub enum Length {
    Fixed(usize),
    /// The number that the constant at this index requires.
    OfConstant(usize),
}

impl From<u16> for Length {
    #[inline(always)]
    fn from(count: u16) -> Self {
        Self::Fixed(count.into())
    }
}

impl From<ConstantId> for Length {
    #[inline(always)]
    fn from(constant: ConstantId) -> Self {
        Self::OfConstant(constant.get() as usize)
    }
}

/// The constants that an operand accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantKind {
    /// One that is linked to a JavaScript value: a primitive, template strings or a `ComputedOnce`.
    Value,
    String,
    /// An array or object literal.
    Boilerplate,
    Keys,
    RegExp,
    ComputedOnce,
    ScopeNames,
    Declarations,
    ParameterSlots,
    EvalContext,
    Probe,
}

/// The meaning of an inline cache's entries. All instructions that share a cache must agree on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheKind {
    Load,
    /// A load that can also record the `length` getter of typed arrays.
    Length,
    Store,
    Define,
    GlobalLoad,
    GlobalStore,
    /// Only the name is used.
    Name,
}

/// The [`Operand`] for a role and the variable that holds the operand's value.
macro_rules! describe_operand {
    (Read, $first:ident) => {
        describe_operand!(Read(1), $first)
    };
    (Write, $first:ident) => {
        describe_operand!(Write(1), $first)
    };
    (ReadWrite, $first:ident) => {
        describe_operand!(ReadWrite(1), $first)
    };
    (Window($count:tt), $first:ident) => {
        Operand::Registers {
            first: $first,
            count: Length::Fixed($count as usize + 2),
            access: Access::Window,
        }
    };
    (Env($slot:tt), $register:ident) => {
        Operand::Env { register: $register, slot_count: Length::Fixed($slot as usize + 1) }
    };
    (EnvFor($constant:ident), $register:ident) => {
        Operand::Env { register: $register, slot_count: $constant.into() }
    };
    (EnvOrCaptured, $register:ident) => {
        Operand::EnvOrCaptured($register)
    };
    (CapturedSlot($depth:tt), $slot:ident) => {
        Operand::CapturedSlot { depth: $depth, slot: $slot }
    };
    (Constant($kind:ident), $id:ident) => {
        Operand::Constant($id.get() as usize, ConstantKind::$kind)
    };
    (Cache($kind:ident), $id:ident) => {
        Operand::InlineCache($id.get() as usize, CacheKind::$kind)
    };
    ($access:ident($count:tt), $first:ident) => {
        Operand::Registers { first: $first, count: Length::from($count), access: Access::$access }
    };
    (Jump, $offset:ident) => {
        Operand::Jump($offset.get())
    };
    (FunctionId, $id:ident) => {
        Operand::Function($id.get() as usize)
    };
    // These types would escape the verifier's checks.
    (Reg, $value:ident) => {
        compile_error!("a register operand needs a role")
    };
    (ConstantId, $value:ident) => {
        compile_error!("use `Constant(kind)`")
    };
    (CacheId, $value:ident) => {
        compile_error!("use `Cache(kind)`")
    };
    ($type:ident, $value:ident) => {
        Operand::Immediate(&$value)
    };
}

pub(crate) use describe_operand;
