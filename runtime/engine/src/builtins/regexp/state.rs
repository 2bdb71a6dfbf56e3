//! Per-realm RegExp state: the latest match, cached shapes and patterns, and the fast-path guard.

use std::cell::RefCell;
use std::ops::Range;

use super::pattern::{Pattern, PatternCache};
use super::prototype::GUARDED_SLOT_COUNT;
use super::{PROTOTYPE, RegExp};
use crate::builtins::prelude::*;
use crate::heap::MemoryReservation;
use crate::object::Shape;
use crate::regexp::{Scratch, SearchError, UNMATCHED};
use crate::value::with_units;

pub struct State {
    pub prototype: Object,
    original_slots: Gc<OriginalSlots>,
    /// The initial shape of a RegExp object.
    pub instance_shape: Gc<Shape>,
    /// The shape of an array with `index`, `input` and `groups`.
    pub result_shape: Gc<Shape>,
    pub pattern_cache: GcRefCell<PatternCache>,
    scratch: RefCell<Scratch>,
    /// The subject string of the latest successful search.
    pub subject: Field<Str>,
    /// `RegExp.input`: the subject, until script assigns something else.
    pub input: Field<Str>,
    /// The start and end of each capture of that search.
    offsets: RefCell<Vec<[u32; 2]>>,
}

mark_fields!(State: prototype, original_slots, instance_shape, result_shape, pattern_cache, subject, input; plain: scratch, offsets);

/// The initial values of the `RegExp.prototype` slots that the generic algorithms read.
///
/// Replacing, redefining or deleting a property changes its slot. Script cannot recreate the same slot values
/// under other keys, because the last one is an internal accessor pair, which script cannot reference.
struct OriginalSlots([Value; GUARDED_SLOT_COUNT]);

mark_fields!(OriginalSlots: 0);

pub fn record_original_slots(vm: &mut Vm, prototype: Object) {
    // No slot of the prototype is a hole, so `Unmodified::from_object` always fails if caches are disabled.
    let get_slot =
        |index: usize| if vm.caches.is_enabled() { prototype.slots()[index].get() } else { Value::HOLE };
    let slots = vm.allocate_gc(OriginalSlots(std::array::from_fn(get_slot)));
    vm.put_data_property(prototype, Name::OriginalSlots, slots, Attributes::NONE);
}

/// A RegExp on which the generic algorithms would run no script, so the fast paths are unobservable.
#[derive(Clone, Copy)]
pub struct Unmodified {
    pub regexp: Instance<RegExp>,
    /// Not rooted.
    pub pattern: Gc<Pattern>,
    pub state: Gc<State>,
}

impl Unmodified {
    #[inline]
    pub fn from_object(vm: &mut Vm, object: Object) -> Option<Self> {
        let (regexp, state) = (object.data::<RegExp>()?, State::get(vm));
        let slots = state.prototype.slots().first_chunk::<GUARDED_SLOT_COUNT>()?;
        let changed_bits = slots
            .iter()
            .zip(&state.original_slots.0)
            .fold(0, |bits, (current, original)| bits | current.get().bits() ^ original.bits());
        (changed_bits == 0 && object.shape() == state.instance_shape && regexp.last_index().is_number())
            .then(|| Self { regexp, pattern: regexp.pattern.get(), state })
    }
}

impl State {
    #[inline]
    pub fn get(vm: &mut Vm) -> Gc<Self> {
        vm.get_realm_state(Self::new)
    }

    #[cold]
    fn new(vm: &mut Vm) -> Self {
        let prototype = vm.get_intrinsic(&PROTOTYPE);
        let original_slots = vm.get_private_property(prototype, vm.name(Name::OriginalSlots));
        let (root, last_index) = (vm.get_root_shape(Some(prototype), Kind::Data), vm.name(Name::LastIndex));
        let result_keys = [Name::Index, Name::Input, Name::Groups].map(|name| vm.name(name));
        Self {
            prototype,
            original_slots: original_slots
                .and_then(|it| it.value()?.as_gc())
                .expect("`record_original_slots` ran when the prototype was created"),
            instance_shape: vm.get_shape_transition(root, last_index, Attributes::WRITABLE),
            result_shape: result_keys.into_iter().fold(vm.realm().shapes.array, |shape, key| {
                vm.get_shape_transition(shape, key, Attributes::ALL)
            }),
            pattern_cache: GcRefCell::default(),
            // Nothing else is allocated during a search, so the reservation is released immediately.
            scratch: RefCell::new(Scratch::new(|bytes| MemoryReservation::default().reserve_bytes(bytes))),
            subject: Field::new(vm.get_empty_string()),
            input: Field::new(vm.get_empty_string()),
            offsets: RefCell::new(vec![[0, 0]]),
        }
    }

    /// The number of captures of the latest match, including capture 0, the whole match.
    #[inline]
    pub fn capture_count(&self) -> usize {
        self.offsets.borrow().len()
    }

    /// Returns the range of capture `group` of the latest match, or `None` if the group is unmatched.
    #[inline]
    pub fn get_capture_range(&self, group: usize) -> Option<Range<usize>> {
        let &[start, end] = self.offsets.borrow().get(group)?;
        (start != UNMATCHED && end != UNMATCHED).then_some(start as usize..end as usize)
    }

    /// Appends every capture of the latest match to `array`, which must not be reachable from script.
    #[inline]
    pub fn push_captures(&self, vm: &mut Vm, array: Object) -> Completion<()> {
        for group in 0..self.capture_count() {
            let capture = self.get_capture(vm, group);
            vm.array_push(array, capture)?;
        }
        Ok(())
    }

    /// Returns every capture of the latest match, with spare capacity for a replacer's three trailing
    /// arguments.
    pub fn get_captures(&self, vm: &mut Vm) -> Vec<Value> {
        let mut captures = Vec::with_capacity(self.capture_count() + 3);
        captures.extend((0..self.capture_count()).map(|group| self.get_capture(vm, group)));
        captures
    }

    /// Returns capture `group` of the latest match as a string, or `undefined` if the group is unmatched.
    #[inline]
    pub fn get_capture(&self, vm: &mut Vm, group: usize) -> Value {
        self.get_capture_range(group)
            .map_or(Value::UNDEFINED, |range| vm.substring(self.subject.get(), range).into())
    }
}

/// Returns the number of code units by which #sec-advancestringindex advances `index`.
pub fn get_advance_length(subject: Str, index: u64, is_unicode: bool) -> usize {
    let character =
        usize::try_from(index).ok().filter(|_| is_unicode).and_then(|it| subject.units().code_point_at(it));
    character.map_or(1, |(_, length)| length)
}

impl Gc<State> {
    /// One iteration of a global search: finds a match and advances `from` past it.
    #[inline]
    pub fn search_next(
        self,
        vm: &mut Vm,
        pattern: &Pattern,
        subject: Str,
        from: &mut usize,
    ) -> Completion<Option<Range<usize>>> {
        Ok(self.search(vm, pattern, subject, *from)?.inspect(|found| {
            *from = found.end;
            if found.is_empty() {
                *from += get_advance_length(subject, found.end as u64, pattern.flags().is_either_unicode());
            }
        }))
    }

    /// Finds a match at or after `from` and records it as the latest match.
    pub fn search(
        self,
        vm: &mut Vm,
        pattern: &Pattern,
        subject: Str,
        from: usize,
    ) -> Completion<Option<Range<usize>>> {
        if from > subject.len() {
            return Ok(None);
        }
        let (scratch, interrupted) = (&mut *self.scratch.borrow_mut(), vm.interrupt_flag());
        match with_units!(subject.units(), units => pattern.regex.search(units, from, scratch, interrupted)) {
            Ok(None) => Ok(None),
            Ok(Some(captures)) => {
                self.subject.set(self, subject);
                self.input.set(self, subject);
                let mut offsets = self.offsets.borrow_mut();
                offsets.clear();
                offsets.extend_from_slice(captures.offsets().as_chunks().0);
                Ok(Some(captures.range()))
            }
            Err(SearchError::Interrupted) => Err(vm.terminate()),
            Err(error) => Err(vm.throw_range_error(error.to_string())),
        }
    }
}
