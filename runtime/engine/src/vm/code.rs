//! Bytecode linked to one realm: its constants as heap values, and its inline caches.

use std::cell::Cell;
use std::sync::Arc;

use super::{Realm, Vm};
use crate::builtins::generator;
use crate::bytecode::{Bytecode, CodeKind, Constant, FunctionKind, Literal, Op, Reg, ScopeNames};
use crate::heap::{Field, Gc, GcOnceCell, Mark, Marker, mark_fields};
use crate::interruptible;
use crate::object::cache::InlineCache;
use crate::object::{Attributes, IntegrityLevel, Shape, flags};
use crate::value::{Key, Value};

/// The fields that a call reads are copied from `bytecode`, which saves an indirection.
#[repr(C)]
pub struct Code {
    pub ops: *const Op,
    pub(super) inline_caches_start: Cell<*const InlineCache>,
    pub register_count: u16,
    parameters_end: u16,
    cleared_start: u16,
    cleared_end: u16,
    pub(super) coerces_this: bool,
    pub(super) is_derived: bool,
    /// Whether any class created from this code has instance fields.
    pub(super) has_fields: Cell<bool>,
    entry_flags: Cell<u8>,
    pub closure_flags: u8,
    pub realm: Gc<Realm>,
    pub closure_shape: Gc<Shape>,
    /// Created at the first call, since most functions of a large script are never called.
    linked: GcOnceCell<Linked>,
    pub bytecode: Arc<Bytecode>,
    /// The record of the module that the code is part of, or `undefined`.
    pub module: Value,
}

/// In `Code::entry_flags`: the code is not linked yet, or has an `arguments` object or a rest parameter.
const NEEDS_PREPARATION: u8 = 1;
/// In `Code::entry_flags`: the code is a class constructor, so a call without `new` throws.
const IS_CLASS: u8 = 2;

struct Linked {
    /// A hole for a constant whose value is created by the instruction that uses it.
    constants: Box<[Field<Value>]>,
    inline_caches: Box<[InlineCache]>,
    functions: Box<[Field<Option<Gc<Code>>>]>,
}

mark_fields!(Linked: constants, inline_caches, functions);

/// A [`ScopeNames`] that an environment can refer to.
pub struct BindingNames(pub Arc<ScopeNames>);

mark_fields!(BindingNames; plain: 0);

// SAFETY: `ops` and `inline_caches_start` point into `bytecode` and `linked`, and the other ignored fields are plain data.
unsafe impl Mark for Code {
    fn mark(&self, marker: &mut Marker) {
        let Self {
            realm,
            closure_shape,
            linked,
            bytecode,
            module,
            ops: _,
            inline_caches_start: _,
            register_count: _,
            parameters_end: _,
            cleared_start: _,
            cleared_end: _,
            coerces_this: _,
            is_derived: _,
            has_fields: _,
            entry_flags: _,
            closure_flags: _,
        } = self;
        realm.mark(marker);
        closure_shape.mark(marker);
        module.mark(marker);
        linked.mark(marker);
        marker.add_external_bytes(
            bytecode.estimate_heap_bytes() + linked.get().map_or(0, |it| size_of_val(&*it.inline_caches)),
        );
    }
}

impl Code {
    #[inline(always)]
    pub(super) fn needs_preparation(&self) -> bool {
        self.entry_flags.get() & NEEDS_PREPARATION != 0
    }

    #[inline(always)]
    pub(super) fn is_class(&self) -> bool {
        self.entry_flags.get() & IS_CLASS != 0
    }

    #[inline(always)]
    fn linked(&self) -> &Linked {
        self.linked.get().expect("code is linked before it runs")
    }

    #[inline(always)]
    pub fn inline_caches(&self) -> &[InlineCache] {
        &self.linked().inline_caches
    }

    #[inline(always)]
    pub fn constants(&self) -> &[Field<Value>] {
        &self.linked().constants
    }

    /// # Safety
    /// The code is running, and `index` is an operand of one of its instructions.
    #[inline(always)]
    pub(super) unsafe fn get_constant_unchecked(&self, index: usize) -> Value {
        // SAFETY: running code is linked, and the verifier checked `index`.
        unsafe { self.linked.get().unwrap_unchecked().constants.get_unchecked(index).get() }
    }

    /// Sets missing parameters and unassigned variables to `undefined`.
    ///
    /// # Safety
    /// `registers` is valid for writes of `register_count` values.
    #[inline(always)]
    pub(super) unsafe fn clear_registers(&self, registers: *mut Value, argument_count: usize) {
        let missing_parameters =
            usize::from(Reg::FIRST_ARGUMENT.0) + argument_count..self.parameters_end.into();
        for range in [missing_parameters, self.cleared_start.into()..self.cleared_end.into()] {
            for register in range {
                // SAFETY: both ranges end within `register_count`, for which the caller reserved `registers`.
                // The volatile write prevents vectorisation of these short loops.
                unsafe { registers.add(register).write_volatile(Value::UNDEFINED) }
            }
        }
    }
}

impl Vm {
    /// The result is not rooted.
    pub fn new_code(&mut self, bytecode: Arc<Bytecode>, realm: Gc<Realm>, module: Value) -> Gc<Code> {
        let closure_shape = match bytecode.function_kind {
            FunctionKind::Plain => realm.shapes.function,
            function_kind => {
                let prototype =
                    self.get_realm_intrinsic(realm, generator::get_function_prototype(function_kind));
                self.get_lazy_function_shape(prototype)
            }
        };
        self.heap.count_allocation(bytecode.estimate_heap_bytes());
        self.heap.allocate_gc(Code {
            ops: bytecode.ops.as_ptr(),
            inline_caches_start: Cell::new(std::ptr::null()),
            register_count: bytecode.register_count,
            parameters_end: Reg::FIRST_ARGUMENT.0 + bytecode.parameter_count,
            cleared_start: bytecode.cleared_registers.start,
            cleared_end: bytecode.cleared_registers.end,
            coerces_this: bytecode.coerces_this,
            has_fields: Cell::new(false),
            entry_flags: Cell::new(NEEDS_PREPARATION | if bytecode.kind.is_class() { IS_CLASS } else { 0 }),
            is_derived: bytecode.kind == CodeKind::DerivedConstructor,
            closure_flags: if bytecode.is_constructor() { flags::CONSTRUCTOR } else { 0 },
            realm,
            closure_shape,
            linked: GcOnceCell::default(),
            bytecode,
            module,
        })
    }

    /// The code of a function nested in running `code`.
    #[inline(always)]
    pub(super) fn get_nested_code(&mut self, code: Gc<Code>, index: usize) -> Gc<Code> {
        #[cold]
        fn create_nested_code(vm: &mut Vm, code: Gc<Code>, index: usize) -> Gc<Code> {
            let nested = vm.new_code(code.bytecode.functions[index].clone(), code.realm, code.module);
            code.linked().functions[index].set(code, Some(nested));
            nested
        }
        code.linked().functions[index].get().unwrap_or_else(|| create_nested_code(self, code, index))
    }

    #[inline]
    pub(super) fn link_code(&mut self, code: Gc<Code>) {
        if code.linked.get().is_none() {
            self.link_constants_and_caches(code);
        }
    }

    #[cold]
    fn link_constants_and_caches(&mut self, code: Gc<Code>) {
        let bytecode = &code.bytecode;
        let linked = code.linked.get_or_init(code, || Linked {
            constants: bytecode
                .constants
                .iter()
                .map(|it| Field::new(self.link_constant(code.realm, it)))
                .collect(),
            inline_caches: bytecode.cache_names.iter().map(|_| InlineCache::default()).collect(),
            functions: bytecode.functions.iter().map(|_| Field::new(None)).collect(),
        });
        self.heap.count_allocation(size_of_val(&*linked.inline_caches));
        code.inline_caches_start.set(linked.inline_caches.as_ptr());
        if bytecode.arguments.is_none() && bytecode.rest.is_none() {
            code.entry_flags.set(code.entry_flags.get() & !NEEDS_PREPARATION);
        }
    }

    fn link_constant(&mut self, realm: Gc<Realm>, constant: &Constant) -> Value {
        match constant {
            Constant::Literal(Literal::Array(_) | Literal::Object(_)) => Value::HOLE,
            Constant::Literal(literal) => self.build_literal(literal),
            Constant::Keys(keys) => {
                let add_key = |shape, key| {
                    let key = self.key(key);
                    self.heap.get_or_add_transition(shape, key, Attributes::ALL)
                };
                keys.iter().fold(realm.shapes.object, add_key).into()
            }
            Constant::TemplateStrings(strings) => {
                // #sec-gettemplateobject
                let (cooked, raw): (Vec<Value>, Vec<Value>) = strings
                    .iter()
                    .map(|(cooked_text, raw_text)| {
                        let cooked = cooked_text
                            .as_ref()
                            .map_or(Value::UNDEFINED, |text| self.intern_text(text).into());
                        (cooked, Value::from(self.intern_text(raw_text)))
                    })
                    .unzip();
                let [cooked, raw] = [cooked, raw].map(|values| self.new_array(&values));
                self.put_data_property(cooked, "raw", raw, Attributes::NONE);
                for array in [cooked, raw] {
                    self.put_prototype(array, realm.shapes.array.prototype());
                    self.ordinary_prevent_extensions(array);
                    self.ordinary_restrict_properties(array, IntegrityLevel::Frozen);
                }
                cooked.into()
            }
            Constant::ScopeNames(names) => self.heap.allocate_gc(BindingNames(names.clone())).into(),
            _ => Value::HOLE,
        }
    }

    /// The depth of a literal is limited by the compiler.
    pub(super) fn build_literal(&mut self, literal: &Literal) -> Value {
        match literal {
            Literal::Immediate(immediate) => (*immediate).into(),
            Literal::Number(number) => (*number).into(),
            Literal::String(text) => self.intern_text(text).into(),
            Literal::BigInt(value) => self.new_bigint(value.clone()).into(),
            Literal::Array(elements) => {
                let elements: Vec<_> = elements.iter().map(|it| self.build_literal(it)).collect();
                self.new_array(&elements).into()
            }
            Literal::Object(properties) => {
                let object = self.new_object();
                for (key, value) in properties {
                    let value = self.build_literal(value);
                    // The result is cached, and the size of the source text bounds the work.
                    interruptible::run_to_completion(|| self.put_keyed(object, key, value));
                }
                object.into()
            }
        }
    }

    /// The key of inline cache `index`, interned on first use. `code` must be linked.
    #[inline]
    pub(super) fn get_cache_key(&mut self, code: Gc<Code>, index: u32) -> Key {
        let cache = &code.inline_caches()[index as usize];
        if cache.key.get() == Key::NONE {
            cache.key.set(code, self.key(&code.bytecode.cache_names[index as usize]));
        }
        cache.key.get()
    }
}
