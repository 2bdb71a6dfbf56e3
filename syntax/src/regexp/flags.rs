//! The flags of a regular expression.

use std::fmt::{self, Write};

/// Reads flags such as `gi`. Each may come once, and `u` excludes `v`.
pub fn parse_flags(text: &str) -> Result<Flags, InvalidFlags> {
    let mut flags = Flags::default();
    for letter in text.chars() {
        match Flags::from_letter(letter) {
            Some(flag) if !flags.contains(flag) => flags = flags.with(flag),
            _ => return Err(InvalidFlags),
        }
    }
    if flags.contains(Flags::UNICODE.with(Flags::UNICODE_SETS)) { Err(InvalidFlags) } else { Ok(flags) }
}

/// A set of flags. It displays as `RegExp.prototype.flags` does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

/// In the order of their bits.
const LETTERS: &str = "dgimsuvy";

impl Flags {
    pub const HAS_INDICES: Self = Self(1);
    pub const GLOBAL: Self = Self(1 << 1);
    pub const IGNORE_CASE: Self = Self(1 << 2);
    pub const MULTILINE: Self = Self(1 << 3);
    pub const DOT_ALL: Self = Self(1 << 4);
    pub const UNICODE: Self = Self(1 << 5);
    pub const UNICODE_SETS: Self = Self(1 << 6);
    pub const STICKY: Self = Self(1 << 7);

    pub fn from_letter(letter: char) -> Option<Self> {
        LETTERS.find(letter).map(|bit| Self(1 << bit))
    }

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the pattern and the input are read as code points, under `u` or `v`.
    pub const fn is_either_unicode(self) -> bool {
        self.contains(Self::UNICODE) || self.contains(Self::UNICODE_SETS)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut present = LETTERS.chars().enumerate().filter(|(bit, _)| self.contains(Self(1 << bit)));
        present.try_for_each(|(_, letter)| f.write_char(letter))
    }
}

/// An unknown or repeated flag, or both `u` and `v`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidFlags;

impl fmt::Display for InvalidFlags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Invalid regular expression flags")
    }
}

impl std::error::Error for InvalidFlags {}
