//! Environments: the captured variables of one scope, and a pointer to the enclosing environment.

use std::ptr::NonNull;

use crate::heap::{Field, Header, Heap, Kind, Mark, Marker, impl_cell_handle};
use crate::value::Value;

#[repr(C)]
struct EnvCell {
    /// `len` counts the slots that follow.
    header: Header,
    parent: Option<Env>,
}

/// Also serves as a fixed-size list of values.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Env(NonNull<EnvCell>);

impl_cell_handle!(Env, EnvCell, mark_cell);

impl Env {
    /// `None` is the global scope.
    #[inline(always)]
    pub fn parent(self) -> Option<Self> {
        self.fields().parent
    }

    #[inline(always)]
    pub fn slots(&self) -> &[Field<Value>] {
        // SAFETY: `len` initialised slots follow the fixed part.
        unsafe {
            std::slice::from_raw_parts(self.0.add(1).cast().as_ptr(), self.fields().header.len.get() as usize)
        }
    }

    #[inline]
    pub fn set_slot(self, index: usize, value: Value) {
        self.slots()[index].set(self, value);
    }

    /// The slice must not be held across a write to any slot.
    #[inline(always)]
    pub fn values(&self) -> &[Value] {
        // SAFETY: `Field<Value>` has the layout of `Value`, and the length is that of `slots()`.
        unsafe { std::slice::from_raw_parts(self.slots().as_ptr().cast(), self.slots().len()) }
    }

    /// # Safety
    /// `index` is less than the number of slots.
    #[inline(always)]
    pub unsafe fn get_slot_unchecked(&self, index: u16) -> &Field<Value> {
        // SAFETY: the caller guarantees that `index` is in bounds, and `new_env` initialised every slot.
        unsafe { self.0.add(1).cast::<Field<Value>>().add(index.into()).as_ref() }
    }

    #[inline]
    pub fn mark_children(self, marker: &mut Marker) {
        self.parent().mark(marker);
        self.slots().mark(marker);
    }
}

/// The new environment is not rooted.
impl Heap {
    #[inline(always)]
    pub fn new_env(
        &mut self,
        parent: Option<Env>,
        slot_count: usize,
        initial_value: impl Fn(usize) -> Value,
    ) -> Env {
        let byte_count = size_of::<EnvCell>() + slot_count * size_of::<Value>();
        let cell =
            self.allocate_cell(byte_count, Header::new(Kind::Env, 0, 0, slot_count as u32)).cast::<EnvCell>();
        // SAFETY: `cell` was just allocated with space for `slot_count` slots.
        // The volatile writes prevent vectorisation of a loop that is usually short.
        unsafe {
            (&raw mut (*cell.as_ptr()).parent).write(parent);
            (0..slot_count).for_each(|index| {
                cell.add(1).cast::<Value>().add(index).write_volatile(initial_value(index))
            });
        }
        Env(cell)
    }

    pub fn new_env_with(&mut self, values: &[Value]) -> Env {
        self.new_env(None, values.len(), |index| values[index])
    }
}
