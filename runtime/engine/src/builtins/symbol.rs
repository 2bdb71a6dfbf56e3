//! `Symbol`. #sec-symbol-objects

use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::object::unwrap_primitive;
use crate::value::{Symbol, SymbolKind};

macro_rules! well_known {
    ($property:literal, $name:ident) => {
        computed($property, |vm| vm.name(Name::$name).into()).fixed()
    };
}

pub static SYMBOL: Builtin = Builtin::constructor("Symbol", 0, construct, Some(&PROTOTYPE)).members(&[
    method("for", 1, symbol_for),
    method("keyFor", 1, key_for),
    well_known!("asyncIterator", SymbolAsyncIterator),
    well_known!("hasInstance", SymbolHasInstance),
    well_known!("isConcatSpreadable", SymbolIsConcatSpreadable),
    well_known!("iterator", SymbolIterator),
    well_known!("match", SymbolMatch),
    well_known!("matchAll", SymbolMatchAll),
    well_known!("replace", SymbolReplace),
    well_known!("search", SymbolSearch),
    well_known!("species", SymbolSpecies),
    well_known!("split", SymbolSplit),
    well_known!("toPrimitive", SymbolToPrimitive),
    well_known!("toStringTag", SymbolToStringTag),
    well_known!("unscopables", SymbolUnscopables),
    well_known!("dispose", SymbolDispose),
    well_known!("asyncDispose", SymbolAsyncDispose),
]);

pub static PROTOTYPE: Builtin = Builtin::prototype(&SYMBOL).members(&[
    method("toString", 0, to_string),
    method("valueOf", 0, value_of),
    getter("get description", get_description),
    tag("Symbol"),
    method("[Symbol.toPrimitive]", 1, value_of).attributes(Attributes::CONFIGURABLE),
]);

/// #sec-symbol-description
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    if !new_target.is_undefined() {
        return Err(vm.throw_type_error("Symbol is not a constructor"));
    }
    let description = args.get(0).defined().map(|it| vm.to_string(it)).transpose()?;
    Ok(vm.new_symbol(description, SymbolKind::Unique).into())
}

/// Maps interned descriptions to symbols, weakly. A registered symbol cannot be a weak key or target,
/// so replacing an unreachable one is not observable.
#[derive(Default)]
struct SymbolRegistry(GcRefCell<FxHashMap<Value, Gc<Symbol>>>);

// SAFETY: every entry is weak, and `clear_dead` removes those of dead symbols. A live symbol marks its key.
#[allow(unsafe_code)]
unsafe impl Mark for SymbolRegistry {
    fn mark(&self, marker: &mut Marker) {
        marker.register_weak_container();
    }

    fn clear_dead(&self, marker: &mut Marker) {
        super::weak::retain_entries(&mut self.0.borrow_for_removal(), |_, symbol| marker.is_live(*symbol));
    }
}

/// #sec-symbol.for
fn symbol_for(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let description = vm.to_string(args.get(0))?;
    Ok(get_registered_symbol(vm, description).into())
}

/// Returns the registered symbol for `description`, creating it if needed. The result is not rooted.
pub fn get_registered_symbol(vm: &mut Vm, description: Str) -> Gc<Symbol> {
    let (description, registry) = (vm.intern(description), vm.get_engine_state::<SymbolRegistry>());
    let mut symbols = registry.0.borrow_mut(registry);
    let create_symbol = || vm.new_symbol(Some(description), SymbolKind::Registered);
    *symbols.entry(description.into()).or_insert_with(create_symbol)
}

/// #sec-symbol.keyfor
fn key_for(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let Some(symbol) = args.get(0).as_symbol() else {
        return Err(vm.throw_type_error_about(args.get(0), |it| format!("{it} is not a symbol")));
    };
    let key = symbol.description.filter(|_| symbol.kind == SymbolKind::Registered);
    Ok(key.map_or(Value::UNDEFINED, Value::from))
}

/// #sec-thissymbolvalue
fn this_symbol_value(vm: &mut Vm, this: Value) -> Completion<Gc<Symbol>> {
    unwrap_primitive(this).as_symbol().ok_or_else(|| vm.throw_incompatible_receiver(this, "Symbol"))
}

/// #sec-symbol.prototype.description
fn get_description(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    Ok(this_symbol_value(vm, this)?.description.map_or(Value::UNDEFINED, Value::from))
}

/// #sec-symbol.prototype.tostring
fn to_string(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let symbol = this_symbol_value(vm, this)?;
    Ok(symbol_descriptive_string(vm, symbol)?.into())
}

/// #sec-symboldescriptivestring
pub fn symbol_descriptive_string(vm: &mut Vm, symbol: Gc<Symbol>) -> Completion<Str> {
    let mut builder = StringBuilder::default();
    builder.push_str("Symbol(");
    builder.push(symbol.description.unwrap_or(vm.get_empty_string()).units());
    builder.push_str(")");
    builder.finish(vm)
}

/// #sec-symbol.prototype.valueof
fn value_of(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    Ok(this_symbol_value(vm, this)?.into())
}
