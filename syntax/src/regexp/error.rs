//! The early errors of a pattern, with V8's messages.

use std::fmt;

use super::{Flags, MAX_CAPTURES, MAX_NESTING};

const MAX_QUOTED_UNITS: usize = 1000;

/// An early error in a pattern. It displays as the reason alone; see [`Error::format_message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    DuplicateGroupName,
    EscapeAtEnd,
    IncompleteQuantifier,
    InvalidCharacterInClass,
    InvalidClass,
    InvalidClassPropertyName,
    InvalidDecimalEscape,
    InvalidEscape,
    InvalidFlagGroup,
    InvalidGroup,
    InvalidGroupName,
    InvalidNamedReference,
    InvalidPropertyName,
    InvalidQuantifier,
    InvalidSetOperation,
    InvalidUnicodeEscape,
    LoneQuantifierBrackets,
    MultipleFlagDashes,
    NegatedClassWithStrings,
    NothingToRepeat,
    QuantifierOutOfOrder,
    RangeOutOfOrder,
    RepeatedFlag,
    TooDeep,
    OutOfAddressSpace,
    TooLarge,
    TooManyCaptures,
    UnknownGroupName,
    UnmatchedParenthesis,
    UnterminatedClass,
    UnterminatedGroup,
}

impl Error {
    /// The whole message of the `SyntaxError`: `Invalid regular expression: /(/g: Unterminated group`.
    pub fn format_message(self, pattern: &[u16], flags: Flags) -> String {
        let (quoted, rest) = pattern.split_at(pattern.len().min(MAX_QUOTED_UNITS));
        let (quoted, ellipsis) = (String::from_utf16_lossy(quoted), if rest.is_empty() { "" } else { "..." });
        format!("Invalid regular expression: /{quoted}{ellipsis}/{flags}: {self}")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DuplicateGroupName => "Duplicate capture group name",
            Self::EscapeAtEnd => "\\ at end of pattern",
            Self::IncompleteQuantifier => "Incomplete quantifier",
            Self::InvalidCharacterInClass => "Invalid character in character class",
            Self::InvalidClass => "Invalid character class",
            Self::InvalidClassPropertyName => "Invalid property name in character class",
            Self::InvalidDecimalEscape => "Invalid decimal escape",
            Self::InvalidEscape => "Invalid escape",
            Self::InvalidFlagGroup => "Invalid flag group",
            Self::InvalidGroup => "Invalid group",
            Self::InvalidGroupName => "Invalid capture group name",
            Self::InvalidNamedReference => "Invalid named reference",
            Self::InvalidPropertyName => "Invalid property name",
            Self::InvalidQuantifier => "Invalid quantifier",
            Self::InvalidSetOperation => "Invalid set operation in character class",
            Self::InvalidUnicodeEscape => "Invalid Unicode escape",
            Self::LoneQuantifierBrackets => "Lone quantifier brackets",
            Self::MultipleFlagDashes => "Multiple dashes in flag group",
            Self::NegatedClassWithStrings => "Negated character class may contain strings",
            Self::NothingToRepeat => "Nothing to repeat",
            Self::QuantifierOutOfOrder => "numbers out of order in {} quantifier",
            Self::RangeOutOfOrder => "Range out of order in character class",
            Self::RepeatedFlag => "Repeated flag in flag group",
            Self::OutOfAddressSpace => "Not enough address space to reserve a stack for the nested groups",
            Self::TooDeep => return write!(f, "Groups and classes nest more than {MAX_NESTING} deep"),
            Self::TooLarge => "Regular expression too large",
            Self::TooManyCaptures => return write!(f, "Too many captures (the limit is {MAX_CAPTURES})"),
            Self::UnknownGroupName => "Invalid named capture referenced",
            Self::UnmatchedParenthesis => "Unmatched ')'",
            Self::UnterminatedClass => "Unterminated character class",
            Self::UnterminatedGroup => "Unterminated group",
        })
    }
}

impl std::error::Error for Error {}
