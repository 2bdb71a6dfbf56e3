//! Linear-time substring search.

use std::ops::Range;

use memchr::{memchr, memmem, memrchr};

use super::{get_method_name, get_this_rope, get_this_string, to_position};
use crate::builtins::prelude::*;
use crate::builtins::regexp::is_regexp;
use crate::heap::MemoryReservation;
use crate::interruptible::find_in_chunks;
use crate::regexp::find_pair;
use crate::value::{Rope, with_units};

/// The maximum needle length for which a full comparison at each candidate index is fast enough.
const MAX_SHORT_NEEDLE: usize = 32;

/// #sec-string.prototype.indexof
pub fn index_of(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, needle) = (get_this_string(vm, this, args)?, vm.to_string(args.get(0))?);
    let from = to_position(vm, args.get(1), string.len(), 0)?;
    Ok(find(string.units(), needle.units(), from)?.map_or(Value::int(-1), Value::from))
}

/// #sec-string.prototype.lastindexof
pub fn last_index_of(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, needle) = (get_this_string(vm, this, args)?, vm.to_string(args.get(0))?);
    let position = vm.to_number(args.get(1))?;
    let last_start = if position.is_nan() { usize::MAX } else { position as usize };
    let end = last_start.saturating_add(needle.len()).min(string.len());
    Ok(find_last(string.units().slice(0..end), needle.units())?.map_or(Value::int(-1), Value::from))
}

/// #sec-string.prototype.includes
pub fn includes(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, needle) = get_this_and_needle(vm, this, args)?;
    let from = to_position(vm, args.get(1), string.len(), 0)?;
    Ok(find(vm.flatten(string)?.units(), needle.units(), from)?.is_some().into())
}

/// #sec-string.prototype.startswith
pub fn starts_with(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, needle) = get_this_and_needle(vm, this, args)?;
    let start = to_position(vm, args.get(1), string.len(), 0)?;
    Ok((start + needle.len() <= string.len() && matches_at(vm, string, start, needle)?).into())
}

/// #sec-string.prototype.endswith
pub fn ends_with(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (string, needle) = get_this_and_needle(vm, this, args)?;
    let end = to_position(vm, args.get(1), string.len(), string.len())?;
    Ok((needle.len() <= end && matches_at(vm, string, end - needle.len(), needle)?).into())
}

/// `start + needle.len()` is at most the length of `string`.
#[inline]
fn matches_at(vm: &mut Vm, string: Rope, start: usize, needle: Str) -> Completion<bool> {
    let (window, offset) = vm.read_window(string, start, needle.len())?;
    Ok(window.units().slice(offset..offset + needle.len()) == needle.units())
}

#[inline]
fn get_this_and_needle(vm: &mut Vm, this: Value, args: Args) -> Completion<(Rope, Str)> {
    let string = get_this_rope(vm, this, args)?;
    if args.get(0).is_object() && is_regexp(vm, args.get(0))? {
        let name = get_method_name(args);
        return Err(vm.throw_type_error(format!(
            "First argument to String.prototype.{name} must not be a regular expression"
        )));
    }
    Ok((string, vm.to_string(args.get(0))?))
}

/// The index of a match, if there is one.
type SearchResult = Result<Option<usize>, Interrupted>;

/// #sec-stringindexof
#[inline]
pub fn find(haystack: Units, needle: Units, from: usize) -> SearchResult {
    if from + needle.len() > haystack.len() {
        return Ok(None);
    }
    let rest = haystack.slice(from..haystack.len());
    let found = match rest.len() {
        ..=CHUNK_LENGTH => find_in_one_pass(rest, needle),
        _ if needle.len() > CHUNK_LENGTH => find_long_needle(rest.iter(), needle.iter()),
        len => find_in_chunks(chunks(len - needle.len() + 1), |starts| {
            find_in_window(rest, needle, starts, find_in_one_pass)
        }),
    }?;
    Ok(found.map(|index| from + index))
}

fn find_last(haystack: Units, needle: Units) -> SearchResult {
    let Some(last_start) = haystack.len().checked_sub(needle.len()) else { return Ok(None) };
    if needle.len() > CHUNK_LENGTH {
        return find_last_long_needle(haystack, needle);
    }
    find_in_chunks(chunks(last_start + 1).rev(), |starts| {
        find_in_window(haystack, needle, starts, find_last_unchunked)
    })
}

/// Applies `search` to the slice of `haystack` that contains every match starting in `starts`.
#[inline]
fn find_in_window(
    haystack: Units,
    needle: Units,
    starts: Range<usize>,
    search: impl Fn(Units, Units) -> SearchResult,
) -> SearchResult {
    let window = haystack.slice(starts.start..starts.end - 1 + needle.len());
    Ok(search(window, needle)?.map(|index| starts.start + index))
}

#[inline]
fn find_in_one_pass(haystack: Units, needle: Units) -> SearchResult {
    Ok(match (haystack, needle) {
        (Units::Latin1(haystack), Units::Latin1(&[byte])) => memchr(byte, haystack),
        (Units::Latin1(haystack), Units::Latin1(needle)) => memmem::find(haystack, needle),
        _ if needle.len() <= MAX_SHORT_NEEDLE => find_short_needle(haystack, needle),
        _ => find_long_needle(haystack.iter(), needle.iter())?,
    })
}

fn find_last_unchunked(haystack: Units, needle: Units) -> SearchResult {
    Ok(match (haystack, needle) {
        (Units::Latin1(haystack), Units::Latin1(&[byte])) => memrchr(byte, haystack),
        (Units::Latin1(haystack), Units::Latin1(needle)) => memmem::rfind(haystack, needle),
        _ if needle.len() <= MAX_SHORT_NEEDLE => (0..=haystack.len() - needle.len()).rfind(|&start| {
            needle.is_empty()
                || (haystack.get(start) == needle.get(0)
                    && haystack.slice(start..start + needle.len()) == needle)
        }),
        _ => find_last_long_needle(haystack, needle)?,
    })
}

fn find_last_long_needle(haystack: Units, needle: Units) -> SearchResult {
    Ok(find_long_needle(haystack.iter().rev(), needle.iter().rev())?
        .map(|index| haystack.len() - needle.len() - index))
}

/// Compares `needle` wherever its first and last code units match. Requires `needle.len() <= haystack.len()`.
fn find_short_needle(haystack: Units, needle: Units) -> Option<usize> {
    let Some(last_offset) = needle.len().checked_sub(1) else { return Some(0) };
    let (first, last) = (needle.get(0)?, needle.get(last_offset)?);
    let mut start = 0;
    loop {
        start += with_units!(haystack, units => find_pair(&units[start..], &units[start + last_offset..], |a, b| {
            (u16::from(a) == first) & (u16::from(b) == last)
        }))?;
        if last_offset < 2 || haystack.slice(start..start + needle.len()) == needle {
            return Some(start);
        }
        start += 1;
    }
}

/// Knuth-Morris-Pratt, for a needle that isn't empty.
fn find_long_needle(
    haystack: impl Iterator<Item = u16>,
    needle: impl ExactSizeIterator<Item = u16>,
) -> SearchResult {
    let table_bytes = needle.len() * (2 * size_of::<u16>() + size_of::<u32>());
    interruptible::reserve_working_memory(&mut MemoryReservation::default(), table_bytes)?;
    let needle: Vec<u16> = needle.interruptibly(|units| units.collect())?;
    // The failure function: for each prefix of `needle`, the length of its longest proper prefix that is a
    // suffix.
    let mut borders = vec![0u32; needle.len()];
    let extend = |borders: &[u32], mut matched: usize, unit: u16| {
        while matched > 0 && needle[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(needle[matched] == unit)
    };
    for index in 1..needle.len() {
        interruptible::poll_at(index)?;
        borders[index] = extend(&borders, borders[index - 1] as usize, needle[index]) as u32;
    }
    let mut matched = 0;
    let last = haystack.interruptibly(|mut haystack| {
        haystack.position(|unit| {
            matched = extend(&borders, matched, unit);
            matched == needle.len()
        })
    })?;
    Ok(last.map(|last| last + 1 - needle.len()))
}
