//! The backing store of typed arrays and data views. #sec-arraybuffer-objects

use std::cell::{Cell, RefCell, RefMut};

use super::{Instance, Object, ObjectData};
use crate::heap::mark_fields;
use crate::interruptible::for_each_chunk;
use crate::vm::{Completion, Throw, Vm};

pub struct ArrayBuffer {
    bytes: RefCell<Vec<u8>>,
    /// For a clone of a SharedArrayBuffer, the buffer whose `bytes` it uses instead of its own.
    owner: Option<Instance<ArrayBuffer>>,
    detached: Cell<bool>,
    /// Present if the buffer can be resized.
    pub max_byte_length: Option<usize>,
    /// A SharedArrayBuffer.
    pub shared: bool,
}

impl ObjectData for ArrayBuffer {}

mark_fields!(ArrayBuffer: owner; plain: bytes, detached, max_byte_length, shared;
    external_bytes: |buffer| buffer.bytes.borrow().capacity());

impl ArrayBuffer {
    /// Ensures that every element index of a view is a valid array index.
    pub const MAX_BYTES: u64 = u32::MAX as u64;

    #[inline]
    fn get_data_block(&self) -> &RefCell<Vec<u8>> {
        self.owner.as_ref().map_or(&self.bytes, |owner| &owner.bytes)
    }

    /// If true, the `bytes` of the two buffers can't be borrowed together.
    pub fn has_same_data_block(&self, other: &Self) -> bool {
        std::ptr::eq(self.get_data_block(), other.get_data_block())
    }

    /// Empty once detached. The borrow must end before script runs.
    #[inline]
    pub fn bytes(&self) -> RefMut<'_, [u8]> {
        RefMut::map(self.get_data_block().borrow_mut(), Vec::as_mut_slice)
    }

    #[inline]
    pub fn byte_length(&self) -> usize {
        self.get_data_block().borrow().len()
    }

    #[inline(always)]
    pub fn is_detached(&self) -> bool {
        self.detached.get()
    }

    /// Returns the bytes. #sec-detacharraybuffer
    pub fn detach(&self) -> Vec<u8> {
        self.detached.set(true);
        self.bytes.take()
    }

    /// Requires a `max_byte_length`: views cache raw pointers into fixed-length buffers.
    pub fn resize(&self, vm: &mut Vm, byte_length: usize) -> Completion<()> {
        assert!(self.max_byte_length.is_some());
        let growth = byte_length.saturating_sub(self.byte_length());
        vm.require_memory(growth)?;
        let capacity = self.get_data_block().borrow().capacity();
        let _reallocation_reservation =
            vm.reserve_memory(if byte_length > capacity { byte_length } else { 0 })?;
        if self.get_data_block().borrow_mut().try_reserve(growth).is_err() {
            return Err(vm.throw_buffer_allocation_failed());
        }
        vm.heap.count_allocation(growth);
        let mut bytes = self.get_data_block().borrow_mut();
        let retained_length = byte_length - growth;
        for_each_chunk(growth, |chunk| bytes.resize(retained_length + chunk.end, 0))
            .inspect_err(|_| bytes.truncate(retained_length))?;
        bytes.truncate(byte_length);
        Ok(())
    }
}

pub struct DataView {
    pub buffer: Instance<ArrayBuffer>,
    pub byte_offset: usize,
    /// `None` if the view tracks the length of the buffer.
    pub fixed_length: Option<usize>,
}

mark_fields!(DataView: buffer; plain: byte_offset, fixed_length);

impl ObjectData for DataView {}

impl DataView {
    /// `None` if the buffer is detached or the view is out of bounds. #sec-getviewbytelength
    #[inline]
    pub fn byte_length(&self) -> Option<usize> {
        let available = self.buffer.byte_length().checked_sub(self.byte_offset)?;
        Some(self.fixed_length.unwrap_or(available))
            .filter(|&it| it <= available && !self.buffer.is_detached())
    }
}

impl Vm {
    /// Allocates `len` zeroed bytes. May collect garbage. #sec-createbytedatablock
    pub fn allocate_zeroed_bytes(&mut self, len: u64) -> Completion<Vec<u8>> {
        let len = usize::try_from(len).ok().filter(|_| len <= ArrayBuffer::MAX_BYTES);
        self.require_memory(len.unwrap_or(0))?;
        len.and_then(|len| bytemuck::allocation::try_zeroed_vec(len).ok())
            .ok_or_else(|| self.throw_buffer_allocation_failed())
    }

    pub fn throw_buffer_allocation_failed(&mut self) -> Throw {
        self.throw_range_error("Array buffer allocation failed")
    }

    /// A new SharedArrayBuffer over the data block of `source`.
    pub fn clone_shared_buffer(
        &mut self,
        prototype: Object,
        source: Instance<ArrayBuffer>,
    ) -> Instance<ArrayBuffer> {
        let clone = ArrayBuffer {
            bytes: RefCell::default(),
            owner: source.owner.or(Some(source)),
            detached: Cell::new(false),
            max_byte_length: source.max_byte_length,
            shared: true,
        };
        self.new_instance(prototype, clone)
    }

    pub fn new_array_buffer(
        &mut self,
        prototype: Object,
        bytes: Vec<u8>,
        max_byte_length: Option<usize>,
        shared: bool,
    ) -> Instance<ArrayBuffer> {
        self.heap.count_allocation(bytes.capacity());
        self.new_instance(
            prototype,
            ArrayBuffer {
                bytes: RefCell::new(bytes),
                owner: None,
                detached: Cell::new(false),
                max_byte_length,
                shared,
            },
        )
    }
}
