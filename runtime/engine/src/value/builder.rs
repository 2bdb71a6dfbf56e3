//! Builds a string incrementally, as Latin-1 until a code unit exceeds 0xFF.

use super::{MAX_STRING_LENGTH, Str, Units};
use crate::heap::MemoryReservation;
use crate::interruptible::{self, CHUNK_LENGTH, Interrupted, Interruptible, for_each_chunk};
use crate::vm::{Completion, Vm};

/// The maximum length that needs no `MemoryReservation`.
const MAX_UNRESERVED_LEN: usize = 1 << 10;

#[derive(Clone, Copy)]
enum BuildError {
    TooLong,
    Interrupted(Interrupted),
}

impl From<Interrupted> for BuildError {
    fn from(interrupted: Interrupted) -> Self {
        Self::Interrupted(interrupted)
    }
}

/// Errors are deferred: after an append fails, later ones are ignored, and every method that
/// reads the contents throws.
pub struct StringBuilder {
    latin1: Vec<u8>,
    /// If not empty, holds all the code units, and `latin1` is empty.
    wide: Vec<u16>,
    /// The length that `reservation` covers.
    reserved_len: usize,
    reservation: MemoryReservation,
    status: Result<(), BuildError>,
}

impl Default for StringBuilder {
    #[inline]
    fn default() -> Self {
        Self {
            latin1: Vec::new(),
            wide: Vec::new(),
            reserved_len: MAX_UNRESERVED_LEN,
            reservation: MemoryReservation::default(),
            status: Ok(()),
        }
    }
}

impl StringBuilder {
    pub fn with_capacity(units: usize) -> Self {
        Self { latin1: Vec::with_capacity(units.min(MAX_STRING_LENGTH)), ..Self::default() }
    }

    /// Reserves memory for the contents to grow to `len` by appending `units`.
    #[cold]
    fn reserve(&mut self, len: usize, units: Units) -> Result<(), BuildError> {
        if len > MAX_STRING_LENGTH {
            return Err(BuildError::TooLong);
        }
        interruptible::poll()?;
        self.reserved_len = (len + CHUNK_LENGTH.min(len / 16)).clamp(MAX_UNRESERVED_LEN, MAX_STRING_LENGTH);
        // Twice the unit size, since both reallocation and `finish` copy the contents.
        let bytes_per_unit = if !self.wide.is_empty() || units.needs_wide_storage()? { 4 } else { 2 };
        Ok(interruptible::reserve_working_memory(&mut self.reservation, self.reserved_len * bytes_per_unit)?)
    }

    /// Runs `append` unless an earlier one has failed, and records its error.
    #[inline(never)]
    fn try_append(&mut self, append: impl FnOnce(&mut Self) -> Result<(), BuildError>) {
        if let Err(error) = self.status.and_then(|()| append(self)) {
            (self.status, self.reserved_len) = (Err(error), 0);
        }
    }

    #[inline]
    pub fn get_units(&self, vm: &mut Vm) -> Completion<Units<'_>> {
        self.check_status(vm)?;
        Ok(if self.wide.is_empty() { Units::Latin1(&self.latin1) } else { Units::Wide(&self.wide) })
    }

    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "no caller tests for emptiness")]
    pub fn len(&self) -> usize {
        self.latin1.len() + self.wide.len()
    }

    /// Throws if an append has failed. Loops call this to exit early.
    #[inline]
    pub fn check_status(&self, vm: &mut Vm) -> Completion<()> {
        self.status.map_err(|error| match error {
            BuildError::TooLong => vm.throw_string_too_long(),
            BuildError::Interrupted(interrupted) => interrupted.into(),
        })
    }

    pub fn truncate(&mut self, len: usize) {
        self.latin1.truncate(len);
        self.wide.truncate(len);
    }

    #[inline]
    pub fn push(&mut self, units: Units) {
        let len = self.len() + units.len();
        if len <= self.reserved_len {
            return self.write(units);
        }
        self.try_append(|builder| {
            builder.reserve(len, units)?;
            builder.write_chunks(units)
        });
    }

    fn write_chunks(&mut self, units: Units) -> Result<(), BuildError> {
        units.chunks().try_for_each(|chunk| {
            self.write(chunk?);
            self.status
        })
    }

    #[inline]
    fn write(&mut self, units: Units) {
        match units {
            Units::Latin1(bytes) if self.wide.is_empty() => self.latin1.extend_from_slice(bytes),
            Units::Latin1(bytes) => self.wide.extend(bytes.iter().map(|&byte| u16::from(byte))),
            Units::Wide(wide) if self.wide.is_empty() && units.fits_latin1() => {
                self.latin1.extend(wide.iter().map(|&unit| unit as u8));
            }
            Units::Wide(wide) if self.latin1.is_empty() => self.wide.extend_from_slice(wide),
            Units::Wide(wide) => self.try_append(|builder| {
                if builder.latin1.len() > MAX_UNRESERVED_LEN {
                    interruptible::reserve_working_memory(
                        &mut builder.reservation,
                        4 * builder.reserved_len,
                    )?;
                }
                let latin1 = std::mem::take(&mut builder.latin1);
                for_each_chunk(latin1.len(), |chunk| {
                    builder.wide.extend(latin1[chunk].iter().map(|&it| u16::from(it)))
                })?;
                builder.wide.extend_from_slice(wide);
                Ok(())
            }),
        }
    }

    /// Repeats `units`, unless it is empty, until `len` units have been added.
    pub fn push_cycled(&mut self, units: Units, len: usize) {
        fn double_until<T: Copy>(text: &mut Vec<T>, start: usize, end: usize) -> Result<(), BuildError> {
            text.reserve(end - text.len());
            while text.len() < end {
                for_each_chunk((text.len() - start).min(end - text.len()), |chunk| {
                    text.extend_from_within(start + chunk.start..start + chunk.end)
                })?;
            }
            Ok(())
        }
        if units.is_empty() {
            return;
        }
        let (start, end) = (self.len(), self.len().saturating_add(len));
        self.try_append(|builder| {
            if end > builder.reserved_len {
                builder.reserve(end, units)?;
            }
            builder.write_chunks(units.slice(0..units.len().min(len)))?;
            match builder.wide.is_empty() {
                true => double_until(&mut builder.latin1, start, end),
                false => double_until(&mut builder.wide, start, end),
            }
        });
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) if self.wide.is_empty() && self.latin1.len() < self.reserved_len => {
                self.latin1.push(byte)
            }
            _ => self.push(Units::Wide(&[unit])),
        }
    }

    /// Lone surrogates are allowed.
    pub fn push_code_point(&mut self, code_point: u32) {
        match code_point.checked_sub(0x10000) {
            Some(offset) => {
                self.push(Units::Wide(&[0xD800 + (offset >> 10) as u16, 0xDC00 + (offset & 0x3FF) as u16]))
            }
            None => self.push_unit(code_point as u16),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push(Units::Latin1(text.as_bytes()));
        } else {
            self.try_append(|builder| {
                Ok(text
                    .encode_utf16()
                    .interruptibly(|units| units.for_each(|unit| builder.push_unit(unit)))?)
            });
        }
    }

    pub fn finish(&self, vm: &mut Vm) -> Completion<Str> {
        let units = self.get_units(vm)?;
        vm.new_long_string(units)
    }
}

impl std::fmt::Write for StringBuilder {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
