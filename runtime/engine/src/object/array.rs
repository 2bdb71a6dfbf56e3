//! Array objects, whose `length` is the number of their dense elements. #sec-array-exotic-objects

use super::elements::MAX_PREALLOCATED_LENGTH;
use super::{Attributes, Descriptor, Object, Property, flags, is_compatible_descriptor};
use crate::builtins::array::sort_integers;
use crate::heap::Kind;
use crate::interruptible::{self, Interrupted};
use crate::value::{Key, Name, Value};
use crate::vm::{Completion, Throw, Vm};

impl Object {
    /// An array whose `length` is the number of its elements, which may be changed directly.
    /// It can have holes: see [`Object::inherits_no_elements`].
    #[inline(always)]
    pub fn is_plain_array(self) -> bool {
        self.kind() == Kind::Array && !self.header().has(flags::RESTRICTED)
    }
}

impl Vm {
    /// The array is rooted, so native code also uses it as a GC-visible list. #sec-createarrayfromlist
    #[inline]
    pub fn new_array(&mut self, values: &[Value]) -> Object {
        let array = self.heap.new_object(Kind::Array, self.realm().shapes.array, &[], 0);
        self.heap.init_elements(array, values);
        self.root_value(array)
    }

    /// #sec-arraycreate
    pub fn array_create(&mut self, length: u64, prototype: Option<Object>) -> Completion<Object> {
        let length = u32::try_from(length).map_err(|_| self.throw_invalid_array_length())?;
        let array = self.new_array(&[]);
        if prototype.is_some() && prototype != array.prototype() {
            self.put_prototype(array, prototype);
        }
        self.put_array_length(array, length)?;
        Ok(array)
    }

    pub fn throw_invalid_array_length(&mut self) -> Throw {
        self.throw_range_error("Invalid array length")
    }

    /// Appends `value` without validation. `array` must not have been exposed to script.
    #[inline]
    pub fn array_push(&mut self, array: Object, value: impl Into<Value>) -> Completion<()> {
        let value = value.into();
        if !array.try_push_element(value) {
            let length = self.get_array_length(array);
            self.put_element(array, length.min(u32::MAX - 1), Property::data(value, Attributes::ALL))?;
        }
        Ok(())
    }

    /// `array` must have [`Kind::Array`].
    #[inline]
    pub fn get_array_length(&mut self, array: Object) -> u32 {
        if !array.header().has(flags::SPARSE) {
            return array.header().len.get();
        }
        let length = self.get_private_property(array, self.name(Name::SparseLength));
        length.and_then(|it| it.slot.as_number()).unwrap_or_default() as u32
    }

    #[inline(always)]
    pub(super) fn is_array_length(&self, object: Object, key: Key) -> bool {
        object.kind() == Kind::Array && key == self.name(Name::Length)
    }

    pub(super) fn get_array_length_property(&mut self, array: Object) -> Property {
        let attributes =
            Attributes::NONE.with(Attributes::WRITABLE, !array.header().has(flags::READONLY_LENGTH));
        Property::data(self.get_array_length(array), attributes)
    }

    /// #sec-arraysetlength
    pub(super) fn define_array_length(&mut self, array: Object, descriptor: &Descriptor) -> Completion<bool> {
        let mut length = None;
        if let Some(value) = descriptor.value {
            let uint32_length = self.to_uint32(value)?;
            if f64::from(uint32_length) != self.to_number(value)? {
                return Err(self.throw_invalid_array_length());
            }
            length = Some(uint32_length);
        }
        let current = self.get_array_length_property(array);
        let descriptor = Descriptor { value: length.map(Value::from), ..*descriptor };
        if !is_compatible_descriptor(self, true, &descriptor, Some(current))? {
            return Ok(false);
        }
        let succeeded = length.map_or(Ok(true), |length| self.put_array_length(array, length))?;
        if descriptor.writable == Some(false) {
            array.header().set_flags(flags::READONLY_LENGTH);
        }
        Ok(succeeded)
    }

    /// Returns `false` if a non-configurable element prevents truncation to `length`.
    fn put_array_length(&mut self, array: Object, length: u32) -> Result<bool, Interrupted> {
        let old_length = self.get_array_length(array);
        // Dense holes in a prototype would make `inherits_no_elements` false for its instances.
        let can_stay_dense = length <= old_length
            || (length as usize <= MAX_PREALLOCATED_LENGTH && !array.shape().is_prototype.get());
        if can_stay_dense && !array.header().has(flags::SPARSE | flags::NON_CONFIGURABLE_ELEMENTS) {
            return self.resize_elements(array, length as usize);
        }
        self.make_sparse(array)?;
        let mut removed_indices: Vec<u32> = match old_length.saturating_sub(length) as usize {
            removed_count if removed_count <= array.shape().key_count() => (length..old_length).collect(),
            _ => array
                .shape()
                .collect_entries()
                .iter()
                .filter_map(|it| it.0.as_index())
                .filter(|&it| it >= length)
                .collect(),
        };
        sort_integers(&mut removed_indices)?;
        // Deletes from the end, so after a failure or interrupt the length is the highest remaining index + 1.
        let mut status = Ok(());
        let last_retained_index =
            removed_indices.into_iter().rev().enumerate().find_map(|(deleted_count, index)| {
                status = interruptible::poll_at(deleted_count);
                (status.is_err() || !self.ordinary_delete(array, Key::index(index))).then_some(index)
            });
        self.put_data_property(
            array,
            Name::SparseLength,
            last_retained_index.map_or(length, |index| index + 1),
            Attributes::WRITABLE,
        );
        status.map(|()| last_retained_index.is_none())
    }
}
