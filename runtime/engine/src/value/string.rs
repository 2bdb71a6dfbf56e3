//! Strings: Latin-1 or UTF-16, stored inline, shared with another cell, or as a lazy concatenation.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::ptr::NonNull;

use super::rope_slice::{MAX_DESCENT_DEPTH, MIN_PARTIAL_READ_LENGTH};
use super::{StringBuilder, Units, Value, with_units};
use crate::heap::{Field, Header, Heap, Kind, Mark, Marker, impl_cell_handle};
use crate::interruptible::{self, CHUNK_LENGTH, Interrupted, for_each_chunk};
use crate::vm::{Completion, Throw, Vm};

/// The same limit as V8's.
pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;
/// Shorter strings are copied rather than shared.
const MIN_SHARED_LENGTH: usize = 25;
/// A string of this length fits within any memory limit.
const MAX_UNCHECKED_LENGTH: usize = 1 << 20;

const WIDE: u8 = 1;
/// The units belong to `owner`.
const SHARED: u8 = 2;
const ATOM: u8 = 4;
/// An atom that is an array index.
const INDEX: u8 = 8;
/// The flags of a [`GrowableBuffer`].
const GREW_AT_START: u8 = 1;
const GREW_AT_END: u8 = 2;
const INLINE_UNITS_OFFSET: usize = std::mem::offset_of!(StringCell, owner);

#[repr(C)]
struct StringCell {
    header: Header,
    /// Null in a concatenation that hasn't been flattened.
    units: Field<*mut u8>,
    /// A concatenation's left child, an atom's hash, or the cached atom equal to this string.
    link: Field<Value>,
    /// A concatenation's right child, or the cell that stores the units. Inline units start here instead.
    owner: Field<NonNull<Header>>,
}

/// The header of a flattened concatenation's buffer. The bytes from `first_used` to `header.len` are in use.
/// A later concatenation can extend either end in place, which keeps `s += x; s[i]` linear.
#[repr(C)]
struct GrowableBuffer {
    header: Header,
    first_used: Cell<u32>,
    capacity: u32,
}

/// Any string, including a concatenation that has not been flattened.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Rope(NonNull<StringCell>);

/// A string whose units are contiguous.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Str(Rope);

impl_cell_handle!(Rope, StringCell, mark_cell);

impl Rope {
    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: handles are only used while their cell is reachable.
        unsafe { self.cell().as_ref() }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.header().len.get() as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn is_wide(self) -> bool {
        self.header().has(WIDE)
    }

    #[inline(always)]
    pub fn as_flat(self) -> Option<Str> {
        (!self.fields().units.get().is_null()).then_some(Str(self))
    }

    /// Distinct atoms have different contents.
    #[inline(always)]
    pub fn is_atom(self) -> bool {
        self.header().has(ATOM)
    }

    /// The atom equal to this string, if it is known without an intern table lookup.
    #[inline(always)]
    pub fn get_cached_atom(self) -> Option<Str> {
        if self.is_atom() {
            return Some(Str(self));
        }
        self.as_flat()?;
        self.fields().link.get().as_string().map(Str)
    }

    /// For a concatenation: the cost of the partial reads that have not flattened it.
    pub(super) fn read_cost(&self) -> &Cell<u16> {
        &self.header().extra
    }

    pub(super) fn children(self) -> (Rope, Rope) {
        let left = self.fields().link.get().as_string().expect("a concatenation has a left child");
        (left, Rope(self.fields().owner.get().cast()))
    }

    /// Descends into the longer child at most `max_depth` times. Returns that node and its offset.
    pub(super) fn find_main_node(mut self, max_depth: usize) -> (Rope, usize) {
        let (mut offset, mut depth) = (0, 0);
        while self.as_flat().is_none() && depth < max_depth {
            let (left, right) = self.children();
            (self, offset) =
                if left.len() >= right.len() { (left, offset) } else { (right, offset + left.len()) };
            depth += 1;
        }
        (self, offset)
    }

    /// Makes a concatenation flat. `units` points to its code units, in the cell `owner`.
    fn set_flat_units(self, units: *mut u8, owner: NonNull<Header>) {
        self.fields().units.set(self, units);
        self.fields().link.set(self, Value::UNDEFINED);
        self.fields().owner.set(self, owner);
    }

    /// The buffer that stores the units, if it is growable. `self` must be flat.
    fn get_growable_buffer(&self) -> Option<&GrowableBuffer> {
        let owner = self.header().has(SHARED).then(|| self.fields().owner.get())?;
        // SAFETY: a flat string's owner is a string or a `GrowableBuffer`, and only the latter has `Kind::Buffer`.
        unsafe { (owner.as_ref().kind == Kind::Buffer).then(|| owner.cast::<GrowableBuffer>().as_ref()) }
    }

    pub fn mark_children(self, marker: &mut Marker) {
        self.fields().link.mark(marker);
        if self.header().has(SHARED) {
            // SAFETY: a live string's owner is live.
            unsafe { marker.mark_cell(self.fields().owner.get()) }
        }
    }
}

impl Str {
    /// The units do not move while this string is reachable, even across calls into script.
    #[inline(always)]
    pub fn units(&self) -> Units<'_> {
        let (start, len) = (self.0.fields().units.get(), self.len());
        // SAFETY: a flat string points at `len` immutable units of its width, which it keeps alive.
        unsafe {
            if self.0.is_wide() {
                Units::Wide(std::slice::from_raw_parts(start.cast(), len))
            } else {
                Units::Latin1(std::slice::from_raw_parts(start, len))
            }
        }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// `self` must be an atom.
    #[inline(always)]
    pub(super) fn is_array_index(self) -> bool {
        self.0.header().has(INDEX)
    }

    /// `self` must be an atom.
    #[inline]
    pub(super) fn atom_hash(self) -> u32 {
        self.0.fields().link.get().bits() as u32
    }

    /// An atom owns its units and is Latin-1 if possible, unless it is longer than `CHUNK_LENGTH`.
    pub(super) fn can_become_atom(self) -> bool {
        self.len() > CHUNK_LENGTH
            || (!self.0.header().has(SHARED) && (!self.0.is_wide() || !self.units().fits_latin1()))
    }

    pub(super) fn convert_to_atom(self, hash: u32) {
        self.0.header().set_flags(if self.units().to_array_index().is_some() { ATOM | INDEX } else { ATOM });
        self.0.fields().link.set(self.0, Value::int(hash as i32));
    }

    pub(super) fn cache_atom(self, atom: Str) {
        self.0.fields().link.set(self.0, atom.into());
    }
}

impl From<Str> for Rope {
    #[inline(always)]
    fn from(string: Str) -> Self {
        string.0
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.units().fmt(f)
    }
}

// SAFETY: `mark` marks the string's cell, which is the only reference.
unsafe impl Mark for Str {
    fn mark(&self, marker: &mut Marker) {
        self.0.mark(marker);
    }
}

/// Copies `units` to index `offset` of `buffer`, which is UTF-16 if `wide` and Latin-1 otherwise.
///
/// # Safety
/// `buffer` is valid for writes of `offset + units.len()` units. Unless `wide`, `units` fits Latin-1.
#[inline]
unsafe fn write_units(buffer: *mut u8, wide: bool, offset: usize, units: Units) {
    // SAFETY: every write is below index `offset + units.len()`, for which the caller allocated `buffer`.
    unsafe {
        match (units, wide) {
            (Units::Latin1(bytes), false) => {
                buffer.add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
            }
            (Units::Wide(units), false) => {
                units
                    .iter()
                    .enumerate()
                    .for_each(|(index, &unit)| buffer.add(offset + index).write(unit as u8));
            }
            (_, true) => with_units!(units, units => {
                let buffer = buffer.cast::<u16>().add(offset);
                units.iter().enumerate().for_each(|(index, &unit)| buffer.add(index).write(unit.into()));
            }),
        }
    }
}

/// An interruptible [`write_units`].
///
/// # Safety
/// As for [`write_units`].
#[inline]
unsafe fn write_in_chunks(
    buffer: *mut u8,
    wide: bool,
    offset: usize,
    units: Units,
) -> Result<(), Interrupted> {
    // SAFETY: each chunk lies within `units`, for which the caller guarantees the capacity and width.
    for_each_chunk(units.len(), |chunk| unsafe {
        write_units(buffer, wide, offset + chunk.start, units.slice(chunk))
    })
}

/// These methods do not root their results.
impl Heap {
    /// A string with the units of all `parts` inline.
    #[inline]
    pub fn copy_string(&mut self, parts: &[Units]) -> Str {
        let len = parts.iter().map(|part| part.len()).sum::<usize>();
        let wide = !parts.iter().all(|part| part.fits_latin1());
        let ((string, buffer), mut offset) = (self.new_uninit_string(len, wide), 0);
        for &part in parts {
            // SAFETY: the cell was allocated for `len` units, and is `wide` if any part needs that.
            unsafe { write_units(buffer, wide, offset, part) };
            offset += part.len();
        }
        string
    }

    fn copy_long_string(&mut self, units: Units) -> Result<Str, Interrupted> {
        let wide = units.needs_wide_storage()?;
        let (string, buffer) = self.new_uninit_string(units.len(), wide);
        // SAFETY: the cell was allocated for `units.len()` units, and is `wide` if `units` needs that.
        unsafe { write_in_chunks(buffer, wide, 0, units) }.map(|()| string)
    }

    /// Returns the string and a pointer to its `len` uninitialised units.
    #[inline]
    fn new_uninit_string(&mut self, len: usize, wide: bool) -> (Str, *mut u8) {
        assert!(len <= MAX_STRING_LENGTH);
        let bytes = INLINE_UNITS_OFFSET + (len << usize::from(wide));
        let cell =
            self.allocate_cell(bytes, Header::new(Kind::String, if wide { WIDE } else { 0 }, 0, len as u32));
        let string = Rope(cell.cast());
        let buffer = cell.as_ptr().cast::<u8>().wrapping_add(INLINE_UNITS_OFFSET);
        string.fields().units.set(string, buffer);
        string.fields().link.set(string, Value::UNDEFINED);
        (Str(string), buffer)
    }

    #[inline]
    fn new_shared_string(
        &mut self,
        wide: bool,
        len: usize,
        units: *mut u8,
        link: Value,
        owner: NonNull<Header>,
    ) -> Rope {
        let flags = if wide { SHARED | WIDE } else { SHARED };
        let cell =
            self.allocate_cell(size_of::<StringCell>(), Header::new(Kind::String, flags, 0, len as u32));
        let string = Rope(cell.cast());
        string.fields().units.set(string, units);
        string.fields().link.set(string, link);
        string.fields().owner.set(string, owner);
        string
    }

    /// `None` if the result would be too long.
    #[inline]
    pub fn concat(&mut self, left: Rope, right: Rope) -> Option<Rope> {
        let len = left.len() + right.len();
        Some(if left.is_empty() {
            right
        } else if right.is_empty() {
            left
        } else if len < MIN_SHARED_LENGTH {
            self.copy_string(&[Str(left).units(), Str(right).units()]).0
        } else if len <= MAX_UNCHECKED_LENGTH
            || self.check_string_size(len, left.is_wide() || right.is_wide())
        {
            self.new_shared_string(
                left.is_wide() || right.is_wide(),
                len,
                std::ptr::null_mut(),
                left.into(),
                right.cell(),
            )
        } else {
            return None;
        })
    }

    /// Flattening does not check the memory limit, so concatenation checks it in advance.
    #[inline(never)]
    fn check_string_size(&self, len: usize, is_wide: bool) -> bool {
        let fits = len << usize::from(is_wide) < self.limit.max_cell_bytes;
        if !fits && len <= MAX_STRING_LENGTH {
            self.signals.terminate_for_memory_limit();
        }
        fits && len <= MAX_STRING_LENGTH
    }

    /// If interrupted, `string` is unchanged.
    #[inline]
    pub fn flatten(&mut self, string: Rope) -> Result<Str, Interrupted> {
        string.as_flat().map_or_else(|| self.flatten_concatenation(string), Ok)
    }

    #[inline(never)]
    fn flatten_concatenation(&mut self, rope: Rope) -> Result<Str, Interrupted> {
        interruptible::poll_if_long(rope.len())?;
        let (buffer, owner) = self.reserve_buffer(rope);
        // Filling from the end keeps the work list short for the usual, left-leaning shape.
        let (mut end, mut next, mut pending) = (rope.len(), Some(rope), Vec::new());
        while let Some(part) = next.take().or_else(|| pending.pop()) {
            interruptible::poll_if_long(rope.len())?;
            let (left, right) = if part.as_flat().is_some() {
                (None, part)
            } else {
                (Some(part.children().0), part.children().1)
            };
            if let Some(right) = right.as_flat() {
                end -= right.len();
                if right.0.fields().units.get() != buffer.wrapping_add(end << usize::from(rope.is_wide())) {
                    // SAFETY: `reserve_buffer` returned space for `rope.len()` units, wide if any part is.
                    unsafe { write_in_chunks(buffer, rope.is_wide(), end, right.units()) }?;
                }
                next = left;
            } else {
                pending.extend(left);
                next = Some(right);
            }
        }
        // If `rope` is a temporary, its main node outlives it. Sharing the buffer saves traversing that node again.
        if rope.len() >= MIN_PARTIAL_READ_LENGTH
            && let (part, offset) = rope.find_main_node(MAX_DESCENT_DEPTH)
            && part.as_flat().is_none()
            && part.is_wide() == rope.is_wide()
            && part.len() >= rope.len() / 2
        {
            part.set_flat_units(buffer.wrapping_add(offset << usize::from(rope.is_wide())), owner);
        }
        rope.set_flat_units(buffer, owner);
        Ok(Str(rope))
    }

    /// The destination for the units of `rope`, and its owning cell. Extends the main node's buffer if possible.
    fn reserve_buffer(&mut self, rope: Rope) -> (*mut u8, NonNull<Header>) {
        const HEADER_BYTES: usize = size_of::<GrowableBuffer>();
        let shift = usize::from(rope.is_wide());
        let (main, offset) = rope.find_main_node(usize::MAX);
        let (bytes, before) = (rope.len() << shift, offset << shift);
        let after = bytes - before - (main.len() << shift);
        let (mut spare_before, mut spare_after) = (0, 0);
        if let Some(growable) = main.get_growable_buffer().filter(|_| main.is_wide() == rope.is_wide()) {
            let (units, owner) = (main.fields().units.get(), main.fields().owner.get());
            let start = units.addr() - owner.addr().get();
            let end = start + (main.len() << shift);
            if (before == 0 || start == growable.first_used.get() as usize)
                && (after == 0 || end == growable.header.len.get() as usize)
            {
                if HEADER_BYTES + before <= start && end + after <= growable.capacity as usize {
                    growable.first_used.update(|it| it - before as u32);
                    growable.header.len.update(|it| it + after as u32);
                    return (units.wrapping_sub(before), owner);
                }
                // The new buffer has spare capacity at each end that has been extended.
                let ends = [
                    before > 0 || growable.header.has(GREW_AT_START),
                    after > 0 || growable.header.has(GREW_AT_END),
                ];
                let spare = bytes.min(self.limit.max_cell_bytes.saturating_sub(bytes + 64));
                let spare_per_end = (spare / (usize::from(ends[0]) + usize::from(ends[1]))) & !1;
                [spare_before, spare_after] = ends.map(|grows| if grows { spare_per_end } else { 0 });
            }
        }
        let (start, capacity) = (
            HEADER_BYTES + spare_before,
            Self::get_cell_size(HEADER_BYTES + spare_before + bytes + spare_after),
        );
        let flags =
            if spare_before > 0 { GREW_AT_START } else { 0 } | if spare_after > 0 { GREW_AT_END } else { 0 };
        let owner = self.allocate_cell(capacity, Header::new(Kind::Buffer, flags, 0, (start + bytes) as u32));
        // SAFETY: `owner` was just allocated, and is larger than a `GrowableBuffer`.
        let growable = unsafe { owner.cast::<GrowableBuffer>().as_mut() };
        (growable.first_used, growable.capacity) = (Cell::new(start as u32), capacity as u32);
        (owner.as_ptr().cast::<u8>().wrapping_add(start), owner)
    }
}

impl Vm {
    /// `text` must be known to be short. Otherwise use [`Vm::new_long_string_from_utf8`].
    pub fn new_string(&mut self, text: &str) -> Str {
        if text.is_ascii() && text.len() <= MAX_STRING_LENGTH {
            return self.new_string_from(Units::Latin1(text.as_bytes()));
        }
        self.new_string_from(Units::Wide(&Vec::from_iter(text.encode_utf16().take(MAX_STRING_LENGTH))))
    }

    /// [`Vm::new_string`] for `text` of any length.
    pub fn new_long_string_from_utf8(&mut self, text: &str) -> Completion<Str> {
        if text.is_ascii() && text.len() <= MAX_STRING_LENGTH {
            return self.new_long_string(Units::Latin1(text.as_bytes()));
        }
        let mut builder = StringBuilder::with_capacity(text.len());
        builder.push_str(text);
        builder.finish(self)
    }

    #[inline]
    pub fn new_string_from(&mut self, units: Units) -> Str {
        match (units.len(), units.get(0)) {
            (_, None) => self.get_empty_string(),
            (1, Some(unit)) => self.get_unit_string(unit),
            _ => {
                let string = self.heap.copy_string(&[units]);
                self.root_value(string)
            }
        }
    }

    /// [`Vm::new_string_from`] for `units` of any length. Interruptible.
    #[inline]
    pub fn new_long_string(&mut self, units: Units) -> Completion<Str> {
        if units.len() <= CHUNK_LENGTH {
            return Ok(self.new_string_from(units));
        }
        let string = self.heap.copy_long_string(units)?;
        Ok(self.root_value(string))
    }

    /// A long substring shares the units of `string`.
    pub fn substring(&mut self, string: Str, range: Range<usize>) -> Str {
        let units = string.units().slice(range.clone());
        if units.len() == string.len() {
            return string;
        }
        if units.len() < MIN_SHARED_LENGTH {
            return self.new_string_from(units);
        }
        let Str(rope) = string;
        let start = rope.fields().units.get().wrapping_add(range.start << usize::from(rope.is_wide()));
        let owner = if rope.header().has(SHARED) { rope.fields().owner.get() } else { rope.cell() };
        let substring =
            self.heap.new_shared_string(rope.is_wide(), units.len(), start, Value::UNDEFINED, owner);
        self.root_value(Str(substring))
    }

    pub fn concat(&mut self, left: impl Into<Rope>, right: impl Into<Rope>) -> Completion<Rope> {
        match self.heap.concat(left.into(), right.into()) {
            Some(rope) => Ok(self.root_value(rope)),
            None => Err(self.throw_string_too_long()),
        }
    }

    #[inline]
    pub fn flatten(&mut self, string: Rope) -> Completion<Str> {
        Ok(self.heap.flatten(string)?)
    }

    pub fn throw_string_too_long(&mut self) -> Throw {
        self.throw_range_error("Invalid string length")
    }
}
