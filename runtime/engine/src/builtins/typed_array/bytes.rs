//! Bulk operations on the elements of typed arrays, which never run script.

use bytemuck::Pod;
use num_traits::PrimInt;

use super::View;
use crate::builtins::array::{Direction, sort_integers};
use crate::builtins::prelude::*;
use crate::object::ElementKind;
use crate::value::number;

/// Evaluates `$body` with `$word` as the unsigned integer type of `$size` bytes.
macro_rules! with_word_type {
    ($size:expr, $word:ident => $body:expr) => {
        with_word_type!($size, $word => $body, 1 => u8, 2 => u16, 4 => u32, _ => u64)
    };
    ($size:expr, $word:ident => $body:expr, $($bytes:pat => $type:ty),+) => {
        match $size {$(
            $bytes => {
                type $word = $type;
                $body
            }
        )+}
    };
}

/// Calls `edit` on `bytes` viewed as words: in place if `bytes` is aligned, otherwise on a copy.
fn edit_words<T: Pod>(
    bytes: &mut [u8],
    edit: impl FnOnce(&mut [T]) -> Result<(), Interrupted>,
) -> Result<(), Interrupted> {
    if let Ok(words) = bytemuck::try_cast_slice_mut(bytes) {
        return edit(words);
    }
    let mut words = bytemuck::pod_collect_to_vec(bytes);
    edit(&mut words)?;
    bytes.copy_from_slice(bytemuck::cast_slice(&words));
    Ok(())
}

/// Sets every element of `bytes` to `value`, which must already be converted for `kind`.
pub fn fill_elements(bytes: &mut [u8], kind: ElementKind, value: Value) -> Result<(), Interrupted> {
    let pattern = &mut [0; 8][..kind.size()];
    kind.write(pattern, value);
    with_word_type!(kind.size(), Word => {
        edit_words::<Word>(bytes, |words| {
            for_each_chunk(words.len(), |chunk| words[chunk].fill(bytemuck::pod_read_unaligned(pattern)))
        })
    })
}

pub fn reverse_elements(bytes: &mut [u8], kind: ElementKind) -> Result<(), Interrupted> {
    with_word_type!(kind.size(), Word => edit_words::<Word>(bytes, interruptible::reverse_slice))
}

/// Returns the index of the first element in `direction` equal to `pattern`. `bytes` begins at index `start`.
pub fn find_element(
    bytes: &[u8],
    pattern: &[u8],
    start: u64,
    direction: Direction,
) -> Result<Option<u64>, Interrupted> {
    if let (&[byte], Direction::Ascending) = (pattern, direction) {
        return interruptible::find_in_chunks(chunks(bytes.len()), |chunk| {
            let chunk_start = start + chunk.start as u64;
            Ok(memchr::memchr(byte, &bytes[chunk]).map(|offset| chunk_start + offset as u64))
        });
    }
    with_word_type!(pattern.len(), Word => {
        let expected: Word = bytemuck::pod_read_unaligned(pattern);
        direction.find_index(bytes.as_chunks().0, start, |&element| Word::from_ne_bytes(element) == expected)
    })
}

/// Sorts in numeric order, with -0 before 0 and NaN last. #sec-comparetypedarrayelements
pub fn sort_elements(bytes: &mut [u8], kind: ElementKind) -> Result<(), Interrupted> {
    match kind {
        ElementKind::Float16 => edit_words(bytes, |it| sort_floats(it, number::to_float16(f64::INFINITY))),
        ElementKind::Float32 => edit_words(bytes, |it| sort_floats(it, f32::INFINITY.to_bits())),
        ElementKind::Float64 => edit_words(bytes, |it| sort_floats(it, f64::INFINITY.to_bits())),
        _ => with_word_type!(kind.size(), Word => edit_words::<Word>(bytes, |words| {
            let negatives_start = sort_by_bits(words)?;
            if kind.is_signed() {
                words.rotate_left(negatives_start);
            }
            Ok(())
        })),
    }
}

/// Sorts `words` as unsigned integers. Returns the index of the first word with its top bit set.
fn sort_by_bits<T: PrimInt>(words: &mut [T]) -> Result<usize, Interrupted> {
    sort_integers(words)?;
    Ok(words.partition_point(|word| word.leading_zeros() > 0))
}

/// Sorts floats by their bit patterns, which order floats of the same sign by magnitude.
fn sort_floats<T: PrimInt>(words: &mut [T], infinity: T) -> Result<(), Interrupted> {
    for_each_chunk(words.len(), |chunk| {
        for word in &mut words[chunk] {
            let magnitude = *word & T::max_value() >> 1;
            if magnitude > infinity {
                *word = magnitude;
            }
        }
    })?;
    let negatives_start = sort_by_bits(words)?;
    interruptible::reverse_slice(&mut words[..negatives_start])?;
    interruptible::reverse_slice(words)
}

/// Copies the first `count` elements of `source` to `offset` in `target`. The ranges may overlap.
///
/// Both ranges must be in bounds, and both arrays must have the same content type (Number or BigInt).
pub fn copy_elements(vm: &mut Vm, source: View, count: u64, target: View, offset: u64) -> Completion<()> {
    let (from, to) = (source.get_byte_range(0..count), target.get_byte_range(offset..offset + count));
    let is_same_buffer = source.buffer.has_same_data_block(&target.buffer);
    let (from_kind, to_kind) = (source.kind, target.kind);
    match (conversion_preserves_bits(from_kind, to_kind), is_same_buffer) {
        (true, true) => interruptible::copy_within(&mut target.buffer.bytes(), from, to.start)?,
        (true, false) => {
            interruptible::copy_slice(&mut target.buffer.bytes()[to], &source.buffer.bytes()[from])?
        }
        (false, false) => convert_elements(
            vm,
            &source.buffer.bytes()[from],
            from_kind,
            &mut target.buffer.bytes()[to],
            to_kind,
        )?,
        (false, true) => {
            let mut original = vm.allocate_zeroed_bytes(from.len() as u64)?;
            interruptible::copy_slice(&mut original, &source.buffer.bytes()[from])?;
            convert_elements(vm, &original, from_kind, &mut target.buffer.bytes()[to], to_kind)?;
        }
    }
    Ok(())
}

fn conversion_preserves_bits(from: ElementKind, to: ElementKind) -> bool {
    let clamps = from == ElementKind::Int8 && to == ElementKind::Uint8Clamped;
    from == to || (from.size() == to.size() && !from.is_float() && !to.is_float() && !clamps)
}

fn convert_elements(
    vm: &mut Vm,
    source: &[u8],
    from: ElementKind,
    target: &mut [u8],
    to: ElementKind,
) -> Result<(), Interrupted> {
    let pairs = source.chunks_exact(from.size()).zip(target.chunks_exact_mut(to.size()));
    pairs.interruptibly(|pairs| pairs.for_each(|(old, new)| to.write(new, from.read(vm, old))))
}
