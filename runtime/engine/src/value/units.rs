//! A borrowed slice of UTF-16 code units, stored as Latin-1 or as UTF-16.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

use crate::heap::MemoryReservation;
use crate::interruptible::{self, CHUNK_LENGTH, Interrupted, Interruptible, chunks};

/// `Wide` may hold only Latin-1 units, so equality does not depend on the variant.
#[derive(Clone, Copy)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Wide(&'a [u16]),
}

/// `with_units!(units, slice => body)` compiles `body` once for `&[u8]` and once for `&[u16]`.
macro_rules! with_units {
    ($units:expr, $slice:ident => $body:expr) => {
        match $units {
            $crate::value::Units::Latin1($slice) => $body,
            #[allow(clippy::useless_conversion, clippy::unnecessary_cast)]
            $crate::value::Units::Wide($slice) => $body,
        }
    };
}
pub(crate) use with_units;

impl<'a> Units<'a> {
    #[inline]
    pub fn len(self) -> usize {
        with_units!(self, units => units.len())
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<u16> {
        with_units!(self, units => units.get(index).map(|&unit| u16::from(unit)))
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Latin1(units) => Self::Latin1(&units[range]),
            Self::Wide(units) => Self::Wide(&units[range]),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| with_units!(self, units => u16::from(units[index])))
    }

    /// See [`chunks`].
    pub fn chunks(self) -> impl Iterator<Item = Result<Self, Interrupted>> {
        chunks(self.len()).map(move |range| Ok(self.slice(range?)))
    }

    /// Lone surrogates become U+FFFD.
    pub fn chars(self) -> impl Iterator<Item = char> + 'a {
        char::decode_utf16(self.iter()).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// The code point at `index`, a lone surrogate included, and its length in code units.
    pub fn code_point_at(self, index: usize) -> Option<(u32, usize)> {
        let first = u32::from(self.get(index)?);
        Some(match (first, self.get(index + 1).map(u32::from)) {
            (0xD800..=0xDBFF, Some(second @ 0xDC00..=0xDFFF)) => {
                (0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00), 2)
            }
            _ => (first, 1),
        })
    }

    /// `None` unless this is `Latin1` and all units are ASCII.
    pub fn as_ascii(self) -> Option<&'a str> {
        match self {
            Self::Latin1(bytes) if bytes.is_ascii() => std::str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    /// The result has no spare capacity. The caller accounts for its memory.
    pub fn to_utf8(self) -> Result<String, Interrupted> {
        let mut text = String::with_capacity(self.len());
        self.append_to(&mut text)?;
        text.shrink_to_fit();
        Ok(text)
    }

    /// Borrows ASCII text, and converts other text subject to [`Self::check_quotable`].
    #[inline]
    pub fn to_str(self) -> Result<Cow<'a, str>, Interrupted> {
        match self.as_ascii() {
            Some(ascii) => Ok(ascii.into()),
            None => self.check_quotable().and_then(|()| self.to_utf8()).map(Cow::from),
        }
    }

    /// Lone surrogates become U+FFFD.
    pub fn append_to(self, text: &mut String) -> Result<(), Interrupted> {
        match self {
            Self::Latin1(_) => self.chunks().try_for_each(|chunk| {
                chunk.map(|chunk| match chunk.as_ascii() {
                    Some(ascii) => text.push_str(ascii),
                    None => text.extend(chunk.chars()),
                })
            }),
            Self::Wide(_) => self.chars().interruptibly(|characters| text.extend(characters)),
        }
    }

    /// Fails if the memory limit is too low to escape these units and copy them into a message.
    pub fn check_quotable(self) -> Result<(), Interrupted> {
        const BYTES_PER_UNIT: usize = 16;
        if self.len() <= CHUNK_LENGTH {
            return Ok(());
        }
        interruptible::reserve_working_memory(&mut MemoryReservation::default(), self.len() * BYTES_PER_UNIT)
    }

    /// The inverse of [`Self::fits_latin1`], for text of any length.
    pub fn needs_wide_storage(self) -> Result<bool, Interrupted> {
        self.chunks().try_fold(false, |is_wide, chunk| Ok(is_wide || !chunk?.fits_latin1()))
    }

    pub fn fits_latin1(self) -> bool {
        match self {
            Self::Latin1(_) => true,
            Self::Wide(units) => {
                units.chunks(64).all(|chunk| chunk.iter().fold(0, |all, unit| all | unit) <= 0xFF)
            }
        }
    }

    pub fn trim_start(self) -> Result<Self, Interrupted> {
        Ok(self.slice(self.iter().count_while(|&unit| is_white_space(unit))?..self.len()))
    }

    pub fn trim_end(self) -> Result<Self, Interrupted> {
        Ok(self.slice(0..self.len() - self.iter().rev().count_while(|&unit| is_white_space(unit))?))
    }

    /// Compares by code units.
    #[inline]
    pub fn compare(self, other: Self) -> Result<Ordering, Interrupted> {
        let compare_chunks = |a: Self, b: Self| match (a, b) {
            (Self::Latin1(a), Self::Latin1(b)) => a.cmp(b),
            _ => with_units!(a, a => with_units!(b, b => {
                a.iter().map(|&it| u16::from(it)).cmp(b.iter().map(|&it| u16::from(it)))
            })),
        };
        let common_len = self.len().min(other.len());
        if common_len <= CHUNK_LENGTH {
            return Ok(compare_chunks(self, other));
        }
        for range in chunks(common_len) {
            let range = range?;
            let (a, b) = (self.slice(range.clone()), other.slice(range));
            if a != b {
                return Ok(compare_chunks(a, b));
            }
        }
        Ok(self.len().cmp(&other.len()))
    }

    /// #sec-array-index
    pub fn to_array_index(self) -> Option<u32> {
        let first = self.get(0)?;
        if !(1..=10).contains(&self.len()) || (first == u16::from(b'0') && self.len() > 1) {
            return None;
        }
        let digit = |unit: u16| char::from_u32(unit.into())?.to_digit(10);
        let index = self.iter().try_fold(0u64, |index, unit| Some(index * 10 + u64::from(digit(unit)?)))?;
        u32::try_from(index).ok().filter(|&index| index != u32::MAX)
    }
}

/// #prod-StrWhiteSpaceChar
pub fn is_white_space(unit: u16) -> bool {
    matches!(
        unit,
        0x09..=0x0D | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF
    )
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Latin1(a), Self::Latin1(b)) => a == b,
            (Self::Wide(a), Self::Wide(b)) => a == b,
            (Self::Latin1(latin1), Self::Wide(wide)) | (Self::Wide(wide), Self::Latin1(latin1)) => {
                let is_same = |(a, b): (&[u8], &[u16])| {
                    a.iter().zip(b).fold(true, |all, (&a, &b)| all & (u16::from(a) == b))
                };
                latin1.len() == wide.len() && latin1.chunks(64).zip(wide.chunks(64)).all(is_same)
            }
        }
    }
}

/// For ASCII text only.
impl PartialEq<&str> for Units<'_> {
    fn eq(&self, ascii: &&str) -> bool {
        *self == Units::Latin1(ascii.as_bytes())
    }
}

impl Eq for Units<'_> {}

/// For messages only. `Display` cannot report [`Interrupted`], so the text is then elided as `...`.
/// Use [`Units::to_str`] for text that script can observe.
impl fmt::Display for Units<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_str().unwrap_or("...".into()))
    }
}
