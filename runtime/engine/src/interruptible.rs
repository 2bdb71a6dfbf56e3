//! Polling for termination in loops whose length script controls.
//!
//! An interruptible operation returns `Result<T, Interrupted>`, and `?` converts the error to a
//! [`Throw`](crate::vm::Throw) that script cannot catch. The loops here poll once per [`CHUNK_LENGTH`]
//! items, so shorter ones always complete.
#![forbid(unsafe_code)]

use std::ops::Range;

use crate::heap::{MemoryReservation, Signals, is_termination_requested};

/// A few milliseconds of the slowest work. Base64 needs multiples of 3 and 4, and typed arrays of 8.
pub const CHUNK_LENGTH: usize = 3 << 16;

/// An operation ended early because of a time limit, a memory limit or an interrupt.
///
/// Only this module constructs it, and only once termination is requested. The request stays in effect
/// until the host's outermost call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted(());

/// Fails if termination is requested. Never collects garbage.
#[inline]
pub fn poll() -> Result<(), Interrupted> {
    if is_termination_requested() { Err(Interrupted(())) } else { Ok(()) }
}

/// [`poll`], if the operation covers more than [`CHUNK_LENGTH`] items.
#[inline]
pub fn poll_if_long(item_count: usize) -> Result<(), Interrupted> {
    if item_count > CHUNK_LENGTH { poll() } else { Ok(()) }
}

/// [`poll`] at regular intervals of a loop's `index`.
#[inline(always)]
pub fn poll_at(index: usize) -> Result<(), Interrupted> {
    if (index + 1).is_multiple_of(CHUNK_LENGTH.next_power_of_two()) { poll() } else { Ok(()) }
}

/// Grows `reservation` to `bytes` in total, or requests termination if that exceeds the memory limit.
#[inline]
pub fn reserve_working_memory(reservation: &mut MemoryReservation, bytes: usize) -> Result<(), Interrupted> {
    if reservation.reserve_bytes(bytes) { Ok(()) } else { Err(Interrupted(())) }
}

/// Runs `work` with termination requests and the limit on working memory masked.
pub fn run_to_completion<T>(work: impl FnOnce() -> Result<T, Interrupted>) -> T {
    Signals::default()
        .with_thread_state(usize::MAX, work)
        .expect("nothing can signal the temporary `Signals`")
}

/// Splits `0..len` into ranges of [`CHUNK_LENGTH`], and polls before each if there are several.
#[inline]
pub fn chunks(len: usize) -> impl DoubleEndedIterator<Item = Result<Range<usize>, Interrupted>> {
    (0..len.div_ceil(CHUNK_LENGTH)).map(move |index| {
        poll_if_long(len).map(|()| index * CHUNK_LENGTH..len.min((index + 1) * CHUNK_LENGTH))
    })
}

/// Calls `visit` with each of the [`chunks`] of `0..len`.
#[inline]
pub fn for_each_chunk(len: usize, mut visit: impl FnMut(Range<usize>)) -> Result<(), Interrupted> {
    chunks(len).try_for_each(|chunk| chunk.map(&mut visit))
}

/// The first result that `search` gives for one of the `chunks`.
#[inline]
pub fn find_in_chunks<T>(
    mut chunks: impl Iterator<Item = Result<Range<usize>, Interrupted>>,
    mut search: impl FnMut(Range<usize>) -> Result<Option<T>, Interrupted>,
) -> Result<Option<T>, Interrupted> {
    chunks.find_map(|chunk| chunk.and_then(&mut search).transpose()).transpose()
}

pub trait Interruptible: Iterator + Sized {
    /// Passes the items to `consume`. If termination ends them early, the result of `consume` is discarded,
    /// so it must have no effect that depends on having reached the end.
    #[inline]
    fn interruptibly<T>(self, consume: impl FnOnce(Polling<Self>) -> T) -> Result<T, Interrupted> {
        let mut status = Ok(());
        let result = consume(Polling { items: self, count_until_poll: CHUNK_LENGTH, status: &mut status });
        status.map(|()| result)
    }

    /// The number of leading items that satisfy `predicate`.
    #[inline]
    fn count_while(self, predicate: impl FnMut(&Self::Item) -> bool) -> Result<usize, Interrupted> {
        self.interruptibly(|items| items.take_while(predicate).count())
    }
}

impl<I: Iterator> Interruptible for I {}

/// The iterator of [`Interruptible::interruptibly`].
pub struct Polling<'a, I> {
    items: I,
    count_until_poll: usize,
    status: &'a mut Result<(), Interrupted>,
}

impl<I: Iterator> Iterator for Polling<'_, I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        if self.count_until_poll == 0 {
            *self.status = poll();
            self.status.ok()?;
            self.count_until_poll = CHUNK_LENGTH;
        }
        self.count_until_poll -= 1;
        self.items.next()
    }
}

/// Copies `source` to the start of `target`, which is at least as long.
#[inline]
pub fn copy_slice<T: Copy>(target: &mut [T], source: &[T]) -> Result<(), Interrupted> {
    for_each_chunk(source.len(), |chunk| target[chunk.clone()].copy_from_slice(&source[chunk]))
}

#[inline]
pub fn extend_vec<T: Copy>(target: &mut Vec<T>, source: &[T]) -> Result<(), Interrupted> {
    target.reserve(source.len());
    for_each_chunk(source.len(), |chunk| target.extend_from_slice(&source[chunk]))
}

#[inline]
pub fn to_vec<T: Copy>(source: &[T]) -> Result<Vec<T>, Interrupted> {
    let mut copy = Vec::new();
    extend_vec(&mut copy, source).map(|()| copy)
}

#[inline]
pub fn copy_within<T: Copy>(items: &mut [T], from: Range<usize>, to: usize) -> Result<(), Interrupted> {
    let mut chunks = chunks(from.len());
    let copy_chunk = |chunk: Result<Range<usize>, _>| {
        chunk.map(|it| items.copy_within(from.start + it.start..from.start + it.end, to + it.start))
    };
    if to < from.start { chunks.try_for_each(copy_chunk) } else { chunks.rev().try_for_each(copy_chunk) }
}

/// If interrupted, `items` is a permutation of its previous contents.
#[inline]
pub fn reverse_slice<T>(items: &mut [T]) -> Result<(), Interrupted> {
    let (front, back) = items.split_at_mut(items.len() / 2);
    let end = back.len();
    for_each_chunk(front.len(), |chunk| {
        let mirrored = back[end - chunk.end..end - chunk.start].iter_mut().rev();
        front[chunk].iter_mut().zip(mirrored).for_each(|(a, b)| std::mem::swap(a, b));
    })
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Runs `work`, whose argument requests termination.
    pub fn with_interrupt<T>(work: impl FnOnce(&dyn Fn()) -> T) -> T {
        let signals = Signals::default();
        signals.with_thread_state(usize::MAX, || work(&|| signals.request_termination()))
    }

    #[test]
    fn chunked_operations_match_slice_methods() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in [0, 1, CHUNK_LENGTH + 1, 2 * CHUNK_LENGTH, 3 * CHUNK_LENGTH + 7] {
            let mut expected = Vec::from_iter((0..len).map(|_| random.u32(..)));
            let mut actual = to_vec(&expected).unwrap();
            for (from, to) in [(0..len - len / 8, len / 8), (len / 8..len, 0)] {
                expected.copy_within(from.clone(), to);
                copy_within(&mut actual, from, to).unwrap();
            }
            expected.reverse();
            reverse_slice(&mut actual).unwrap();
            assert!(actual == expected, "{len}");
        }
    }

    #[test]
    fn iteration_fails_within_one_chunk_of_an_interrupt() {
        let mut visited_count = 0;
        let result = with_interrupt(|interrupt| {
            (0..9 * CHUNK_LENGTH).count_while(|&index| {
                if index == CHUNK_LENGTH + 5 {
                    interrupt();
                }
                visited_count += 1;
                true
            })
        });
        assert_eq!((result, visited_count), (Err(Interrupted(())), 2 * CHUNK_LENGTH));
    }

    #[test]
    fn scans_of_long_strings_are_interruptible() {
        use crate::value::{Units, number};
        let [spaces, digits] = (*b" 1").map(|byte| vec![byte; 2 * CHUNK_LENGTH]);
        let (spaces, digits) = (Units::Latin1(&spaces), Units::Latin1(&digits));
        with_interrupt(|interrupt| {
            interrupt();
            assert!(spaces.trim_start().is_err() && spaces.trim_end().is_err());
            assert!(spaces.compare(spaces).is_err());
            assert!(spaces.to_utf8().is_err());
            assert!(number::string_to_number(digits).is_err());
            assert_eq!(run_to_completion(|| number::string_to_number(digits)), f64::INFINITY);
        });
    }

    #[test]
    fn only_operations_longer_than_a_chunk_are_interrupted() {
        with_interrupt(|interrupt| {
            interrupt();
            assert_eq!(to_vec(&vec![7u8; CHUNK_LENGTH]).map(|it| it.len()), Ok(CHUNK_LENGTH));
            assert_eq!(to_vec(&vec![7u8; CHUNK_LENGTH + 1]).map(|it| it.len()), Err(Interrupted(())));
        });
    }
}
