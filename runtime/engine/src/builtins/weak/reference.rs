//! `WeakRef`. #sec-weak-ref-objects

use super::require_weakly_holdable;
use crate::builtins::prelude::*;

pub static WEAK_REF: Builtin = Builtin::constructor("WeakRef", 1, construct, Some(&PROTOTYPE));

static PROTOTYPE: Builtin =
    Builtin::prototype(&WEAK_REF).members(&[method("deref", 0, deref), tag("WeakRef")]);

pub struct WeakRef {
    /// `undefined` after the target has been collected.
    pub target: Field<Value>,
}

// SAFETY: `target` is weak, and `clear_dead` removes it once it is dead.
#[allow(unsafe_code)]
unsafe impl Mark for WeakRef {
    fn mark(&self, marker: &mut Marker) {
        let Self { target: _ } = self;
        marker.register_weak_container();
    }

    fn clear_dead(&self, marker: &mut Marker) {
        if !marker.is_live(self.target.get()) {
            self.target.take();
        }
    }
}

impl ObjectData for WeakRef {}

/// #sec-weak-ref-target
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    vm.require_new(new_target, "WeakRef")?;
    let target = require_weakly_holdable(vm, args.get(0), |it| format!("Invalid WeakRef target: {it}"))?;
    let prototype = vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?;
    vm.add_to_kept_objects(target);
    Ok(vm.new_instance(prototype, WeakRef { target: Field::new(target) }).into())
}

/// #sec-weak-ref.prototype.deref
fn deref(vm: &mut Vm, this: Value, _: Args) -> Completion<Value> {
    let target = vm.require_this::<WeakRef>(this, "WeakRef")?.target.get();
    vm.add_to_kept_objects(target);
    Ok(target)
}
