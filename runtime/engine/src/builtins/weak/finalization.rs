//! `FinalizationRegistry`. #sec-finalization-registry-objects

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{require_weakly_holdable, retain_entries};
use crate::builtins::prelude::*;

pub static FINALIZATION_REGISTRY: Builtin =
    Builtin::constructor("FinalizationRegistry", 1, construct, Some(&PROTOTYPE));

static PROTOTYPE: Builtin = Builtin::prototype(&FINALIZATION_REGISTRY).members(&[
    method("register", 2, register),
    method("unregister", 1, unregister),
    tag("FinalizationRegistry"),
]);

/// The approximate memory usage of one registration.
const REGISTRATION_BYTES: usize = 64;

pub struct FinalizationRegistry {
    callback: Object,
    /// The job that calls `callback`. It is preallocated because the collector cannot allocate.
    cleanup_job: Object,
    registrations: GcRefCell<Registrations>,
}

/// Registrations, keyed by sequential ID.
#[derive(Default)]
struct Registrations {
    last_id: u64,
    /// The target and held value of each registration whose target is live.
    active: BTreeMap<u64, (Value, Value)>,
    /// The held values whose targets have been collected.
    pending_cleanup: BTreeMap<u64, Value>,
    ids_by_token: FxHashMap<Value, Vec<u64>>,
    is_cleanup_queued: bool,
}

// SAFETY: targets and tokens are weak, and `clear_dead` removes the dead ones. All other references are marked.
#[allow(unsafe_code)]
unsafe impl Mark for FinalizationRegistry {
    fn mark(&self, marker: &mut Marker) {
        let Self { callback, cleanup_job, registrations } = self;
        let Registrations { active, pending_cleanup, ids_by_token: _, last_id: _, is_cleanup_queued: _ } =
            &*registrations.borrow();
        (*callback, *cleanup_job).mark(marker);
        active
            .values()
            .map(|(_, held_value)| held_value)
            .chain(pending_cleanup.values())
            .for_each(|it| it.mark(marker));
        marker.add_external_bytes((active.len() + pending_cleanup.len()) * REGISTRATION_BYTES);
        marker.register_weak_container();
    }

    fn clear_dead(&self, marker: &mut Marker) {
        let Registrations { active, pending_cleanup, ids_by_token, is_cleanup_queued, .. } =
            &mut *self.registrations.borrow_for_removal();
        let dead = active.extract_if(.., |_, (target, _)| !marker.is_live(*target));
        pending_cleanup.extend(dead.map(|(id, (_, held_value))| (id, held_value)));
        retain_entries(ids_by_token, |&token, ids| {
            ids.retain(|id| active.contains_key(id) || pending_cleanup.contains_key(id));
            marker.is_live(token) && !ids.is_empty()
        });
        if !pending_cleanup.is_empty() && !std::mem::replace(is_cleanup_queued, true) {
            marker.notifications.push(self.cleanup_job);
        }
    }
}

impl ObjectData for FinalizationRegistry {}

fn require_receiver(vm: &mut Vm, this: Value) -> Completion<Instance<FinalizationRegistry>> {
    vm.require_this(this, "FinalizationRegistry")
}

fn require_token(vm: &mut Vm, token: Value) -> Completion<Value> {
    require_weakly_holdable(vm, token, |it| format!("Invalid unregisterToken ('{it}')"))
}

/// #sec-finalization-registry-cleanup-callback
fn construct(vm: &mut Vm, new_target: Value, args: Args) -> Completion<Value> {
    vm.require_new(new_target, "FinalizationRegistry")?;
    let callback = vm.require_callable(args.get(0))?;
    let prototype = vm.get_prototype_from_constructor(new_target, &PROTOTYPE)?;
    let cleanup_job = vm.new_function("", 0, run_cleanup_job, &[Value::UNDEFINED]);
    let registry = vm.new_instance(
        prototype,
        FinalizationRegistry { callback, cleanup_job, registrations: GcRefCell::default() },
    );
    cleanup_job.get_captures().set_slot(0, registry.into());
    Ok(registry.into())
}

/// #sec-finalization-registry.prototype.register
fn register(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let registry = require_receiver(vm, this)?;
    let target = require_weakly_holdable(vm, args.get(0), |it| format!("Invalid finalization target: {it}"))?;
    if target == args.get(1) {
        return Err(vm.throw_type_error(
            "FinalizationRegistry.prototype.register: target and holdings must not be same",
        ));
    }
    let token = args.get(2).defined().map(|it| require_token(vm, it)).transpose()?;
    let Registrations { last_id, active, ids_by_token, .. } =
        &mut *registry.registrations.borrow_mut(registry);
    *last_id += 1;
    active.insert(*last_id, (target, args.get(1)));
    if let Some(token) = token {
        ids_by_token.entry(token).or_default().push(*last_id);
    }
    vm.count_allocation(REGISTRATION_BYTES);
    Ok(Value::UNDEFINED)
}

/// #sec-finalization-registry.prototype.unregister
fn unregister(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (registry, token) = (require_receiver(vm, this)?, require_token(vm, args.get(0))?);
    let mut registrations = registry.registrations.borrow_for_removal();
    let mut has_removed = false;
    for id in registrations.ids_by_token.remove(&token).unwrap_or_default() {
        has_removed |=
            registrations.active.remove(&id).is_some() || registrations.pending_cleanup.remove(&id).is_some();
    }
    Ok(has_removed.into())
}

/// #sec-cleanup-finalization-registry
fn run_cleanup_job(vm: &mut Vm, _: Value, args: Args) -> Completion<Value> {
    let registry = require_receiver(vm, args.get_capture(0))?;
    registry.registrations.borrow_for_removal().is_cleanup_queued = false;
    let run_next_callback = |vm: &mut Vm| {
        let Some((_, held_value)) = registry.registrations.borrow_for_removal().pending_cleanup.pop_first()
        else {
            return Ok(false);
        };
        vm.call(registry.callback, Value::UNDEFINED, &[held_value]).map(|_| true)
    };
    while vm.with_handle_scope(run_next_callback)? {}
    Ok(Value::UNDEFINED)
}
