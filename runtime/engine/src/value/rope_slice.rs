//! Reads part of a concatenation without flattening all of it.
//!
//! In `text += piece; (text + "!").endsWith(suffix)`, flattening the temporary would copy `text` in every
//! iteration. A partial read descends to the leaves instead, and flattens only the nodes at
//! `MAX_DESCENT_DEPTH`. Those are earlier values of `text`, whose buffer grows in place.
#![forbid(unsafe_code)]

use std::ops::Range;

use super::{Rope, Str};
use crate::vm::{Completion, Vm};

/// Any read flattens a shorter concatenation.
pub(super) const MIN_PARTIAL_READ_LENGTH: usize = 1024;
/// Exceeds the number of operands that one expression usually adds to a string.
pub(super) const MAX_DESCENT_DEPTH: usize = 32;
/// Copying this many code units costs about as much as one partial read.
const UNITS_PER_READ: usize = 256;
/// A concatenation is flattened once its slices total this many times its length.
const MAX_SLICED_LENGTH_FACTOR: usize = 4;

impl Vm {
    /// The code unit at `index`, or `None` if `index` is out of range.
    #[inline(always)]
    pub fn get_code_unit(&mut self, string: Rope, index: usize) -> Completion<Option<u16>> {
        let (window, offset) = self.read_window(string, index, 1)?;
        Ok(window.units().get(offset))
    }

    /// A flat string that has the code units of `string` at `start..start + count`, clamped to its length,
    /// and the offset in it that corresponds to `start`.
    #[inline(always)]
    pub fn read_window(&mut self, string: Rope, start: usize, count: usize) -> Completion<(Str, usize)> {
        match string.as_flat() {
            Some(flat) => Ok((flat, start)),
            None => Ok((self.copy_window(string, start, count)?, 0)),
        }
    }

    #[cold]
    fn copy_window(&mut self, string: Rope, start: usize, count: usize) -> Completion<Str> {
        let start = start.min(string.len());
        let window = self.slice_concatenation(string, start..string.len().min(start + count))?;
        self.flatten(window)
    }

    /// [`Vm::substring`] for a string that may not be flat.
    #[inline]
    pub fn slice_rope(&mut self, string: Rope, range: Range<usize>) -> Completion<Rope> {
        match string.as_flat() {
            Some(flat) => Ok(self.substring(flat, range).into()),
            None => self.slice_concatenation(string, range),
        }
    }

    /// Flattens `string` once the partial reads have cost as much as flattening does.
    #[inline(never)]
    fn slice_concatenation(&mut self, string: Rope, range: Range<usize>) -> Completion<Rope> {
        let cost = usize::from(string.read_cost().get())
            + 1
            + range.len() / (UNITS_PER_READ * MAX_SLICED_LENGTH_FACTOR);
        let is_partial = string.len() >= MIN_PARTIAL_READ_LENGTH && cost <= string.len() / UNITS_PER_READ;
        let Some(cost) = u16::try_from(cost).ok().filter(|_| is_partial) else {
            return self.slice_node(string, range, 0);
        };
        string.read_cost().set(cost);
        // Frees the nodes of a string that keeps growing, even if no read reaches that depth.
        self.flatten(string.find_main_node(MAX_DESCENT_DEPTH).0)?;
        let slice = self.slice_node(string, range, MAX_DESCENT_DEPTH)?;
        // The slice inherits `cost`, so that repeating `text = text.slice(1)` ends with a flat string.
        if slice.as_flat().is_none() {
            slice.read_cost().set(cost);
        }
        Ok(slice)
    }

    /// Flattens the nodes at `max_depth` that `range` overlaps.
    fn slice_node(&mut self, mut node: Rope, mut range: Range<usize>, max_depth: usize) -> Completion<Rope> {
        for remaining_depth in (0..max_depth).rev() {
            if node.as_flat().is_some() {
                break;
            }
            if range.len() == node.len() {
                return Ok(self.root_value(node));
            }
            let (left, right) = node.children();
            if range.end <= left.len() {
                node = left;
            } else if range.start >= left.len() {
                (node, range) = (right, range.start - left.len()..range.end - left.len());
            } else {
                let prefix = self.slice_node(left, range.start..left.len(), remaining_depth)?;
                let suffix = self.slice_node(right, 0..range.end - left.len(), remaining_depth)?;
                return self.concat(prefix, suffix);
            }
        }
        let flat = self.flatten(node)?;
        let slice = self.substring(flat, range);
        Ok(self.root_value(slice).into())
    }
}
