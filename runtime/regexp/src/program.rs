//! The matcher's instructions.

use std::ops::Range;

use super::case::Case;
use super::class::Class;
use super::filter::{BUCKET_COUNT, Filter};
use super::input::Direction;
use super::term::{Boundary, Letter};

/// An index into the instructions.
pub(super) type Address = u32;

/// An index into the capture offsets and registers.
pub(super) type Slot = u32;

pub(super) struct Program {
    pub code: Box<[Instruction]>,
    pub slot_count: usize,
}

/// An instruction either fails, which backtracks to the latest choice point, or continues with the next instruction.
#[repr(u8)]
pub(super) enum Instruction {
    Letter(Letter),
    Text(Box<[Letter]>),
    TextBackward(Box<[Letter]>),
    Class(Box<Class>),
    ClassBackward(Box<Class>),
    /// A lookaround of one character.
    Peek {
        direction: Direction,
        negated: bool,
        class: Box<Class>,
    },
    Assert(Boundary),
    BackReference {
        case: Case,
        direction: Direction,
        groups: Box<[u32]>,
    },

    /// Matches the longest run and never backtracks, since no shorter run can lead to a match.
    Possessive(Box<Run>),
    /// Matches the longest run; backtracking shortens it to the next position that `follow` admits.
    Greedy(Box<Run>),
    /// Matches the shortest run; backtracking extends it to the next position that `follow` admits.
    Lazy(Box<LazyRun>),

    Jump(Address),
    /// Jumps to the first target, and on failure to the second. Skips any whose guard rejects the next unit.
    Branch {
        targets: [Address; 2],
        guards: Box<[Filter; 2]>,
    },
    /// Jumps ahead, by a distance for each bucket, to the first alternative whose guard admits it.
    Switch(Box<[u16; BUCKET_COUNT]>),

    /// Stores the position; backtracking restores the old value.
    Save(Slot),
    /// Stores the position without a backtrack entry, in a slot that every path to a match writes again.
    Mark(Slot),
    /// Unsets slots; backtracking restores them.
    Clear(Range<Slot>),
    /// Fails if the position is the one saved, which ends a loop whose body matched nothing.
    RequireProgress(Slot),

    ResetCounter(Slot),
    /// Below `min` iterations skips the `Branch` that follows, and at `max` jumps to `exit`.
    TestCounter {
        counter: Slot,
        min: u32,
        max: u32,
        exit: Address,
    },
    /// Counts an iteration and jumps to `head`. After `min` iterations, fails if the position equals slot `start`.
    CountIteration {
        counter: Slot,
        min: u32,
        start: Option<Slot>,
        head: Address,
    },

    /// Stores the height of the backtrack stack in the slot, and the position in the next slot.
    EnterLook(Slot),
    /// Discards the choice points pushed since `EnterLook`, and restores its position.
    AcceptLook(Slot),
    /// Undoes everything since `EnterLook`, and fails.
    RejectLook(Slot),

    Match,
}

/// A loop over single characters.
pub(super) struct Run {
    pub class: Class,
    pub min: u32,
    pub max: u32,
    pub follow: Filter,
}

/// A lazy loop over single characters, with no minimum or maximum.
pub(super) struct LazyRun {
    pub class: Class,
    /// Members of `class` that `follow` rejects.
    pub skippable: Class,
    pub follow: Filter,
}

impl Program {
    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.code) + self.code.iter().map(Instruction::heap_bytes).sum::<usize>()
    }
}

impl Instruction {
    fn heap_bytes(&self) -> usize {
        match self {
            Self::Text(letters) | Self::TextBackward(letters) => size_of_val(&**letters),
            Self::Class(class) | Self::ClassBackward(class) | Self::Peek { class, .. } => {
                size_of::<Class>() + class.heap_bytes()
            }
            Self::BackReference { groups, .. } => size_of_val(&**groups),
            Self::Possessive(run) | Self::Greedy(run) => size_of::<Run>() + run.class.heap_bytes(),
            Self::Lazy(run) => size_of::<LazyRun>() + run.class.heap_bytes() + run.skippable.heap_bytes(),
            Self::Branch { guards, .. } => size_of_val(&**guards),
            Self::Switch(distances) => size_of_val(&**distances),
            _ => 0,
        }
    }
}
