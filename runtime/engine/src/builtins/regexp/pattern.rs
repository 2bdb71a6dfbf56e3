//! Compiled patterns, which RegExp objects share, and the cache of recent ones.

use rustc_hash::FxHashMap;
use unsugar_syntax::regexp::MAX_LENGTH;

use super::State;
use crate::builtins::prelude::*;
use crate::heap::MemoryReservation;
use crate::regexp::{CompileError, Flags, Regex, parse_flags};

/// The cache is cleared when an insertion would exceed either limit.
const MAX_CACHED_PATTERNS: usize = 256;
const MAX_CACHED_BYTES: usize = 2 << 20;
/// The worst-case size of the syntax tree per code unit of the pattern.
const TREE_BYTES_PER_UNIT: usize = 128;

pub struct Pattern {
    pub source: Str,
    pub regex: Regex,
    /// The property key for each entry of `regex.group_names()`.
    pub group_keys: Vec<Key>,
    external_bytes: usize,
}

mark_fields!(Pattern: source, group_keys; plain: regex, external_bytes; external_bytes: |pattern| pattern.external_bytes);

impl Pattern {
    /// The conversions and checks of #sec-regexpinitialize
    pub fn from_values(vm: &mut Vm, source: Value, flags: Value) -> Completion<Gc<Self>> {
        let (source, letters) = (to_string_or_empty(vm, source)?, to_string_or_empty(vm, flags)?);
        match parse_flags(&letters.units().to_str()?) {
            Ok(flags) => Self::compile(vm, source, flags),
            Err(_) => {
                Err(vm
                    .throw_syntax_error(format!("Invalid flags supplied to RegExp constructor '{letters}'")))
            }
        }
    }

    pub fn compile(vm: &mut Vm, source: Str, flags: Flags) -> Completion<Gc<Self>> {
        let (state, source) = (State::get(vm), vm.intern(source));
        if let Some(&pattern) = state.pattern_cache.borrow().patterns.get(&(source.into(), flags)) {
            return Ok(vm.root_value(pattern));
        }
        // `MAX_LENGTH + 1` code units suffice for the parser to reject an overlong pattern.
        let units: Vec<u16> = source.units().iter().take(MAX_LENGTH + 1).collect();
        let _tree_reservation = vm.reserve_memory(units.len() * TREE_BYTES_PER_UNIT)?;
        let mut reservation = MemoryReservation::default();
        let reserve_bytes = &mut |bytes| reservation.reserve_bytes(bytes);
        let regex = match Regex::new(&units, flags, reserve_bytes, vm.interrupt_flag()) {
            Ok(regex) => regex,
            Err(CompileError::Syntax(error)) => {
                return Err(vm.throw_syntax_error(error.format_message(&units, flags)));
            }
            // A failed `reserve_bytes` has requested termination.
            Err(CompileError::Interrupted | CompileError::OutOfMemory) => return Err(vm.terminate()),
        };
        let group_keys = regex.group_names().iter().map(|group| vm.key(group.name.as_str())).collect();
        let external_bytes = regex.heap_bytes();
        vm.count_allocation(external_bytes);
        let pattern = vm.allocate_gc(Self { source, regex, group_keys, external_bytes });
        state.pattern_cache.borrow_mut(state).insert(pattern);
        Ok(pattern)
    }

    #[inline]
    pub fn flags(&self) -> Flags {
        self.regex.flags()
    }

    #[inline]
    pub fn has_flag(&self, flag: Flags) -> bool {
        self.flags().contains(flag)
    }
}

pub fn to_string_or_empty(vm: &mut Vm, value: Value) -> Completion<Str> {
    if value.is_undefined() { Ok(vm.get_empty_string()) } else { vm.to_string(value) }
}

#[derive(Default)]
pub struct PatternCache {
    /// Keyed by interned source and flags.
    patterns: FxHashMap<(Value, Flags), Gc<Pattern>>,
    bytes: usize,
}

impl PatternCache {
    fn insert(&mut self, pattern: Gc<Pattern>) {
        let bytes = pattern.external_bytes + pattern.source.len();
        if bytes > MAX_CACHED_BYTES {
            return;
        }
        if self.patterns.len() == MAX_CACHED_PATTERNS || self.bytes + bytes > MAX_CACHED_BYTES {
            *self = Self::default();
        }
        self.bytes += bytes;
        self.patterns.insert((pattern.source.into(), pattern.flags()), pattern);
    }
}

mark_fields!(PatternCache: patterns; plain: bytes);
