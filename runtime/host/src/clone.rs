//! `structuredClone`. <https://html.spec.whatwg.org/#structuredserializeinternal>
//!
//! Each copy is created empty and filled from an explicit work stack, so nesting uses no native stack.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::arguments::{get_option, require_first_argument, throw_invalid_argument};
use crate::dom_exception;
use unsugar_runtime::extension::*;

pub static STRUCTURED_CLONE: Builtin = Builtin::function("structuredClone", 1, structured_clone);

fn structured_clone(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let value = require_first_argument(vm, args, "value")?;
    let transferred = read_transfer_list(vm, args.get(1))?;
    let cloner = Cloner(vm.allocate_gc(CloneState::default()));
    let copy = cloner.copy_value(vm, value)?;
    while !cloner.0.steps.borrow().is_empty() {
        vm.with_handle_scope(|vm| cloner.run_next_step(vm))?;
    }
    vm.check_termination()?;
    let buffers = || transferred.elements().iter().filter_map(|it| it.get().data::<ArrayBuffer>());
    if buffers().any(|it| it.is_detached()) {
        return Err(throw_detached_error(vm));
    }
    buffers().for_each(|it| drop(it.detach()));
    Ok(copy)
}

/// Validates `options.transfer`, and returns it as an array of distinct ArrayBuffers.
fn read_transfer_list(vm: &mut Vm, options: Value) -> Completion<Object> {
    let buffers = vm.new_array(&[]);
    if let Some(list) = get_option(vm, options, "transfer")?.defined() {
        vm.append_iterable(buffers, list)?;
    }
    let mut seen = FxHashSet::default();
    for value in buffers.elements().iter().map(Field::get) {
        if !value.is_object() {
            return Err(throw_invalid_argument(vm, "options.transfer", "a list of objects", value));
        } else if value.data::<ArrayBuffer>().is_none_or(|it| it.shared) {
            return Err(throw_data_clone_error(vm, "Found invalid value in transferList."));
        } else if !seen.insert(value) {
            return Err(throw_data_clone_error(vm, "Transfer list contains duplicate ArrayBuffer"));
        }
    }
    Ok(buffers)
}

#[derive(Clone, Copy)]
struct Cloner(Gc<CloneState>);

#[derive(Default)]
struct CloneState {
    copies: GcRefCell<FxHashMap<Object, Object>>,
    /// A stack: the last step runs next.
    steps: GcRefCell<Vec<CloneStep>>,
}

/// A value to copy, and the location in `target` that receives the copy.
#[derive(Clone, Copy)]
enum CloneStep {
    Property { source: Object, target: Object, key: Key },
    Entry { target: Instance<Map>, key: Value, value: Value },
    Member { target: Instance<Set>, value: Value },
    Cause { target: Object, value: Value },
}

mark_variants!(CloneStep: Property { source, target, key }, Entry { target, key, value }, Member { target, value }, Cause { target, value });
mark_fields!(CloneState: copies, steps; external_bytes: |state| {
    state.copies.borrow().capacity() * size_of::<(Object, Object)>() + state.steps.borrow().capacity() * size_of::<CloneStep>()
});

impl Cloner {
    fn run_next_step(self, vm: &mut Vm) -> Completion<()> {
        let Some(step) = self.0.steps.borrow_for_removal().pop() else { return Ok(()) };
        match step {
            CloneStep::Property { source, target, key } => {
                vm.root_value(key);
                // A getter may have deleted the property since its key was listed.
                let Some(property) = vm.get_own_property(source, key)? else { return Ok(()) };
                let value = vm.read_property(property, source.into())?;
                let copy = self.copy_value(vm, value)?;
                vm.create_data_property(target, key, copy)
            }
            CloneStep::Entry { target, key, value } => {
                vm.root_value((key, value));
                // The key's steps are pushed last, so that they run first.
                let (value, key) = (self.copy_value(vm, value)?, self.copy_value(vm, key)?);
                target.insert(vm, key, value)
            }
            CloneStep::Member { target, value } => {
                let copy = self.copy_value(vm, value)?;
                target.insert(vm, copy, copy)
            }
            CloneStep::Cause { target, value } => {
                let copy = self.copy_value(vm, value)?;
                vm.put_data_property(target, Name::Cause, copy, Attributes::HIDDEN);
                Ok(())
            }
        }
    }

    fn copy_value(self, vm: &mut Vm, value: Value) -> Completion<Value> {
        match vm.root_value(value).unpack() {
            Unpacked::Object(object) => Ok(self.copy_object(vm, object)?.into()),
            Unpacked::Symbol(_) => Err(throw_uncloneable(vm, value)),
            _ => Ok(value),
        }
    }

    fn copy_object(self, vm: &mut Vm, source: Object) -> Completion<Object> {
        if let Some(&copy) = self.0.copies.borrow().get(&source) {
            return Ok(copy);
        }
        let copy = match source.kind() {
            Kind::Ordinary | Kind::Array => self.start_properties(vm, source)?,
            _ => self.start_builtin(vm, source)?,
        };
        self.0.copies.borrow_mut(self.0).insert(source, copy);
        Ok(copy)
    }

    fn push_steps(self, vm: &mut Vm, count: usize, steps: impl Iterator<Item = CloneStep>) -> Completion<()> {
        let mut stack = self.0.steps.borrow_mut(self.0);
        let start = stack.len();
        vm.reserve_memory(2 * (start + count) * size_of::<CloneStep>())?;
        steps.interruptibly(|steps| stack.extend(steps))?;
        interruptible::reverse_slice(&mut stack[start..])?;
        Ok(())
    }

    fn start_properties(self, vm: &mut Vm, source: Object) -> Completion<Object> {
        let target = if source.kind() == Kind::Array {
            let length = vm.get_array_length(source);
            vm.array_create(length.into(), None)?
        } else {
            vm.new_object()
        };
        let keys = vm.get_enumerable_own_keys(source)?;
        self.push_steps(
            vm,
            keys.len(),
            keys.into_iter().map(|key| CloneStep::Property { source, target, key }),
        )?;
        Ok(target)
    }

    fn start_builtin(self, vm: &mut Vm, source: Object) -> Completion<Object> {
        let primitive = unwrap_primitive(source.into());
        if let Some(map) = source.data::<Map>() {
            let target = Map::create_instance(vm);
            self.push_steps(
                vm,
                map.len(),
                map.entries().map(|(key, value)| CloneStep::Entry { target, key, value }),
            )?;
            Ok(target.into())
        } else if let Some(set) = source.data::<Set>() {
            let target = Set::create_instance(vm);
            self.push_steps(
                vm,
                set.len(),
                set.entries().map(|(value, _)| CloneStep::Member { target, value }),
            )?;
            Ok(target.into())
        } else if let Some(date) = source.data::<Date>() {
            Ok(Date::create_date(vm, date.time()))
        } else if let Some(regexp) = source.data::<RegExp>() {
            regexp::create(vm, regexp.source().into(), regexp.flags())
        } else if let Some(error) = source.data::<ErrorData>() {
            self.start_error(vm, error)
        } else if let Some(buffer) = source.data::<ArrayBuffer>() {
            copy_buffer(vm, buffer)
        } else if let Some(view) = source.data::<TypedArray>().filter(|it| it.length().is_some()) {
            let buffer = self.copy_view_buffer(vm, view.buffer)?;
            let prototype = vm.get_intrinsic(&typed_array::class_of(view.kind).prototype);
            let copy = TypedArray::new(buffer, view.kind, view.byte_offset, view.fixed_length);
            Ok(vm.new_instance(prototype, copy).into())
        } else if let Some(view) = source.data::<DataView>().filter(|it| it.byte_length().is_some()) {
            let buffer = self.copy_view_buffer(vm, view.buffer)?;
            let prototype = vm.get_intrinsic(&data_view::PROTOTYPE);
            Ok(vm.new_instance(prototype, DataView { buffer, ..*view }).into())
        } else if !primitive.is_object() && primitive.as_symbol().is_none() {
            vm.to_object(primitive)
        } else {
            Err(throw_uncloneable(vm, source.into()))
        }
    }

    fn copy_view_buffer(
        &self,
        vm: &mut Vm,
        buffer: Instance<ArrayBuffer>,
    ) -> Completion<Instance<ArrayBuffer>> {
        let copy = self.copy_object(vm, buffer.into())?.data::<ArrayBuffer>();
        // A getter may have resized the buffer since it was copied, and the view must fit the copy.
        copy.filter(|it| it.byte_length() >= buffer.byte_length())
            .ok_or_else(|| throw_uncloneable(vm, buffer.into()))
    }

    /// Copies the message, the stack and the cause, into an error of the standard kind that `name` selects.
    fn start_error(self, vm: &mut Vm, source: Instance<ErrorData>) -> Completion<Object> {
        let object = source.object();
        let name = vm.get(object, Name::Name)?;
        let name = vm.to_string(name)?;
        let get_own_value =
            |vm: &mut Vm, name| vm.get_own_property(object, name).map(|it| it.and_then(Property::value));
        let message = get_own_value(vm, Name::Message)?.map(|it| vm.to_string(it)).transpose()?;
        let dom_prototype = vm.get_intrinsic(&dom_exception::PROTOTYPE);
        let is_dom_exception = vm.inherits_from(object, dom_prototype)?;
        // HTML serializes only `Error` and the six native error types by name.
        let kind = ErrorKind::from_name(&name.units().to_str()?)
            .filter(|it| !matches!(it, ErrorKind::Aggregate | ErrorKind::Suppressed))
            .unwrap_or(ErrorKind::Plain);
        let prototype = if is_dom_exception { dom_prototype } else { vm.get_intrinsic(kind.get_prototype()) };
        let target = error::new_error_object(vm, prototype, message, None);
        if is_dom_exception {
            dom_exception::put_name(vm, target, name);
        }
        if let Some(copy) = target.data::<ErrorData>() {
            copy.trace.set(copy, source.trace.get());
        }
        let stack = error::get_stack(vm, object)?;
        vm.put_data_property(
            target,
            Name::Stack,
            if stack.is_string() { stack } else { Value::UNDEFINED },
            Attributes::HIDDEN,
        );
        let cause = get_own_value(vm, Name::Cause)?.map(|value| CloneStep::Cause { target, value });
        self.push_steps(vm, 1, cause.into_iter())?;
        Ok(target)
    }
}

fn copy_buffer(vm: &mut Vm, buffer: Instance<ArrayBuffer>) -> Completion<Object> {
    if buffer.is_detached() {
        return Err(throw_detached_error(vm));
    }
    if buffer.shared {
        let prototype = vm.get_intrinsic(&array_buffer::SHARED_PROTOTYPE);
        return Ok(vm.clone_shared_buffer(prototype, buffer).into());
    }
    let mut bytes = vm.allocate_zeroed_bytes(buffer.byte_length() as u64)?;
    interruptible::copy_slice(&mut bytes, &buffer.bytes())?;
    let prototype = vm.get_intrinsic(&array_buffer::PROTOTYPE);
    Ok(vm.new_array_buffer(prototype, bytes, buffer.max_byte_length, false).into())
}

fn throw_uncloneable(vm: &mut Vm, value: Value) -> Throw {
    let message = format!("{} could not be cloned.", vm.describe_value(value));
    throw_data_clone_error(vm, &message)
}

fn throw_detached_error(vm: &mut Vm) -> Throw {
    throw_data_clone_error(vm, "An ArrayBuffer is detached and could not be cloned.")
}

fn throw_data_clone_error(vm: &mut Vm, message: &str) -> Throw {
    dom_exception::throw_dom_exception(vm, "DataCloneError", message)
}
