//! The shared implementation of `Map`, `Set` and their iterators. #sec-keyed-collections

pub mod map;
pub mod set;
mod table;

use std::cell::Cell;

use table::{CanonicalKey, Cursor, OrderedTable};

use super::array_iterator::IterationKind;
use super::entries::add_entries_from_iterable;
use super::prelude::*;

/// A `Map`, or a `Set` that stores each member as both key and value.
#[derive(Default)]
pub struct Collection<const IS_MAP: bool> {
    table: OrderedTable,
}

pub type Map = Collection<true>;
pub type Set = Collection<false>;

mark_fields!([const IS_MAP: bool] Collection<IS_MAP>: table);

impl<const IS_MAP: bool> ObjectData for Collection<IS_MAP> {}

impl<const IS_MAP: bool> Instance<Collection<IS_MAP>> {
    /// A Set ignores `value`.
    #[inline]
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> Completion<()> {
        let key = CanonicalKey::new(vm, key)?;
        self.table.set(vm, self, key, if IS_MAP { value } else { key.value() })
    }
}

impl<const IS_MAP: bool> Collection<IS_MAP> {
    const NAME: &str = if IS_MAP { "Map" } else { "Set" };

    fn get_prototype_builtin() -> &'static Builtin {
        if IS_MAP { &map::PROTOTYPE } else { &set::PROTOTYPE }
    }

    /// Creates an empty collection with the intrinsic prototype.
    pub fn create_instance(vm: &mut Vm) -> Instance<Self> {
        Self::with_table(vm, OrderedTable::default())
    }

    fn with_table(vm: &mut Vm, table: OrderedTable) -> Instance<Self> {
        let prototype = vm.get_intrinsic(Self::get_prototype_builtin());
        vm.new_instance(prototype, Self { table })
    }

    #[inline]
    fn require_receiver(vm: &mut Vm, this: Value) -> Completion<Instance<Self>> {
        vm.require_this(this, Self::NAME)
    }

    #[expect(clippy::len_without_is_empty, reason = "no caller tests for emptiness")]
    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// Iterates over the keys and values, unrooted. Script may mutate the collection during iteration.
    pub fn entries(&self) -> impl Iterator<Item = (Value, Value)> {
        self.table.iter_from(Cursor::default()).map(|(key, value)| (key.value(), value))
    }

    #[inline]
    fn contains(&self, vm: &mut Vm, key: Value) -> Completion<bool> {
        Ok(self.table.has(CanonicalKey::new(vm, key)?))
    }

    /// #sec-map-iterable, #sec-set-iterable
    fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
        vm.require_new(new_target, Self::NAME)?;
        let prototype = vm.get_prototype_from_constructor(new_target, Self::get_prototype_builtin())?;
        let collection = vm.new_instance(prototype, Self::default());
        let builtin_id = if IS_MAP { BuiltinId::MapSet } else { BuiltinId::SetAdd };
        add_from_iterable(vm, collection.object(), args.get(0), IS_MAP, |vm, adder, key, value| {
            (Value::from(adder).builtin_id() == builtin_id).then(|| collection.insert(vm, key, value))
        })
    }

    /// #sec-map.prototype.set, #sec-set.prototype.add
    fn add(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        Self::require_receiver(vm, this)?.insert(vm, args.get(0), args.get(1))?;
        Ok(this)
    }

    /// #sec-map.prototype.has, #sec-set.prototype.has
    fn has(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        Ok(Self::require_receiver(vm, this)?.contains(vm, args.get(0))?.into())
    }

    /// #sec-map.prototype.delete, #sec-set.prototype.delete
    fn delete(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        Ok(Self::require_receiver(vm, this)?.table.delete(CanonicalKey::new(vm, args.get(0))?).into())
    }

    /// #sec-map.prototype.clear, #sec-set.prototype.clear
    fn clear(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
        Self::require_receiver(vm, this)?.table.clear();
        Ok(Value::UNDEFINED)
    }

    /// #sec-get-map.prototype.size, #sec-get-set.prototype.size
    fn size(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
        Ok(Self::require_receiver(vm, this)?.len().into())
    }

    /// #sec-map.prototype.foreach, #sec-set.prototype.foreach
    fn for_each(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
        let (collection, callback) = (Self::require_receiver(vm, this)?, vm.require_callable(args.get(0))?);
        vm.for_each(collection.entries(), |vm, (key, value)| {
            vm.call(callback, args.get(1), &[value, key, this]).map(drop)
        })?;
        Ok(Value::UNDEFINED)
    }

    /// #sec-createmapiterator, #sec-createsetiterator
    fn create_iterator(vm: &mut Vm, this: Value, yields: IterationKind) -> Completion<Value> {
        let collection = Field::new(Some(Self::require_receiver(vm, this)?));
        let prototype =
            vm.get_intrinsic(if IS_MAP { &map::ITERATOR_PROTOTYPE } else { &set::ITERATOR_PROTOTYPE });
        Ok(vm
            .new_instance(prototype, CollectionIterator { collection, cursor: Cell::default(), yields })
            .into())
    }
}

/// Adds the items of `iterable` to `collection`, for the `Map`, `Set`, `WeakMap` and `WeakSet` constructors.
///
/// `try_add_fast` receives the `set` or `add` method and an entry; `None` falls back to calling the method.
pub fn add_from_iterable(
    vm: &mut Vm,
    collection: Object,
    iterable: Value,
    is_map: bool,
    try_add_fast: impl Fn(&mut Vm, Object, Value, Value) -> Option<Completion<()>>,
) -> Completion<Value> {
    if iterable.is_nullish() {
        return Ok(collection.into());
    }
    let adder = vm.get(collection, if is_map { Name::Set } else { Name::Add })?;
    let adder = vm.require_callable(adder)?;
    let add = |vm: &mut Vm, key, value| {
        let arguments = &[key, value][..1 + usize::from(is_map)];
        try_add_fast(vm, adder, key, value)
            .unwrap_or_else(|| vm.call(adder, collection.into(), arguments).map(drop))
    };
    if is_map {
        add_entries_from_iterable(vm, iterable, add)?;
    } else {
        vm.for_of(iterable, |vm, member| add(vm, member, member))?;
    }
    Ok(collection.into())
}

pub struct CollectionIterator<const IS_MAP: bool> {
    /// `None` once the iterator is exhausted.
    collection: Field<Option<Instance<Collection<IS_MAP>>>>,
    cursor: Cell<Cursor>,
    pub yields: IterationKind,
}

pub type MapIterator = CollectionIterator<true>;
pub type SetIterator = CollectionIterator<false>;

mark_fields!([const IS_MAP: bool] CollectionIterator<IS_MAP>: collection; plain: cursor, yields);

impl<const IS_MAP: bool> ObjectData for CollectionIterator<IS_MAP> {}

impl<const IS_MAP: bool> CollectionIterator<IS_MAP> {
    /// Returns the remaining keys and values, unrooted, without advancing the iterator.
    pub fn remaining(&self) -> Vec<(Value, Value)> {
        let Some(collection) = self.collection.get() else { return Vec::new() };
        collection.table.iter_from(self.cursor.get()).map(|(key, value)| (key.value(), value)).collect()
    }

    /// #sec-%mapiteratorprototype%.next, #sec-%setiteratorprototype%.next
    fn step_iterator(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
        let iterator = vm.require_this::<Self>(this, if IS_MAP { "Map Iterator" } else { "Set Iterator" })?;
        let mut cursor = iterator.cursor.get();
        let Some((key, value)) = iterator.collection.get().and_then(|it| it.table.next_entry(&mut cursor))
        else {
            iterator.collection.take();
            return Ok(None);
        };
        iterator.cursor.set(cursor);
        Ok(Some(iterator.yields.select_result(vm, key.value(), value)))
    }
}
