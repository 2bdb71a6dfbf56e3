//! The syntax tree of a pattern.

use std::ops::Range;

use super::{Flags, Property, StringProperty, with_stack_for_nesting};

/// The `max` of a quantifier without one. Larger counts saturate to it, as no string is that long.
pub const UNBOUNDED: u32 = u32::MAX;

#[derive(Debug)]
pub struct Pattern {
    pub root: Node,
    /// The number of capturing groups, not counting the whole match.
    pub group_count: u32,
    /// In order of first appearance.
    pub group_names: Vec<GroupName>,
    /// How deeply groups and classes nest, for [`with_stack_for_nesting`].
    pub depth: usize,
}

impl Drop for Pattern {
    fn drop(&mut self) {
        with_stack_for_nesting(self.depth, || self.root = Node::Sequence(Vec::new()));
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: String,
    /// The groups with this name, ascending. At most one of them takes part in a match.
    pub groups: Vec<u32>,
}

#[derive(Debug)]
pub enum Node {
    /// A code point under `u` or `v`, otherwise a code unit.
    Char(u32),
    Dot,
    Set(Set),
    Assertion(Assertion),
    Sequence(Vec<Node>),
    Alternation(Vec<Node>),
    /// Groups are numbered from 1.
    Capture {
        group: u32,
        body: Box<Node>,
    },
    /// `(?i-m:…)`
    Modified {
        add: Flags,
        remove: Flags,
        body: Box<Node>,
    },
    Look {
        behind: bool,
        negated: bool,
        body: Box<Node>,
    },
    /// `groups` are the capturing groups inside `body`.
    Repeat {
        min: u32,
        max: u32,
        greedy: bool,
        groups: Range<u32>,
        body: Box<Node>,
    },
    BackReference(u32),
    NamedReference(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    Start,
    End,
    WordBoundary,
    NotWordBoundary,
}

/// A character class, or a part of one.
#[derive(Debug)]
pub enum Set {
    /// Both ends are included.
    Range(u32, u32),
    Escape {
        escape: ClassEscape,
        negated: bool,
    },
    /// `\q{ab|c}`
    Strings(Vec<Vec<u32>>),
    StringProperty(StringProperty),
    Class {
        negated: bool,
        operator: SetOperator,
        operands: Vec<Set>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum ClassEscape {
    Digit,
    Space,
    Word,
    Property(Property),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    Intersection,
    Difference,
}

impl Set {
    /// #sec-static-semantics-maycontainstrings
    pub(super) fn may_contain_strings(&self) -> bool {
        match self {
            Self::Range(..) | Self::Escape { .. } | Self::Class { negated: true, .. } => false,
            Self::Strings(strings) => strings.iter().any(|string| string.len() != 1),
            Self::StringProperty(_) => true,
            Self::Class { operator, operands, .. } => operator.may_yield_strings(operands),
        }
    }
}

impl SetOperator {
    pub(super) fn may_yield_strings(self, operands: &[Set]) -> bool {
        match self {
            Self::Union => operands.iter().any(Set::may_contain_strings),
            Self::Intersection => operands.iter().all(Set::may_contain_strings),
            Self::Difference => operands.first().is_some_and(Set::may_contain_strings),
        }
    }
}
