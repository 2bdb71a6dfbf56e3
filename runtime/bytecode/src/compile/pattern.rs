//! Destructuring, for declarations and for assignments.

use swc_common::{DUMMY_SP, Span, Spanned};
use swc_ecma_ast::{ArrayPat, Expr, Ident, ObjectPat, ObjectPatProp, Pat, PropName};
use unsugar_syntax::scope::BindingId;

use super::Compiler;
use super::assignment::{InterveningCode, PropertyKey, Reference};
use super::function::Naming;
use crate::{ImmediateConstant, Op, Reg, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BindingMode {
    Declaration,
    Assignment,
}

/// The destination of one value. A reference is evaluated before the value is read.
enum Target<'a> {
    Binding(BindingId),
    Reference(Reference),
    Nested(&'a Pat),
}

/// A target, with its default value and the name for an anonymous function in that default.
struct Element<'a> {
    target: Target<'a>,
    default: Option<&'a Expr>,
    name: Option<Text>,
}

impl Compiler<'_> {
    /// `src` is overwritten if the pattern has a default.
    pub(super) fn bind_pattern(&mut self, pattern: &Pat, src: Reg, mode: BindingMode) {
        let top = self.function.emitter.top;
        let element = self.compile_element(pattern, mode);
        self.assign_element(element, src, mode);
        self.function.emitter.top = top;
    }

    /// `subject` is the span that an error message quotes.
    pub(super) fn compile_destructuring(
        &mut self,
        pattern: &Pat,
        src: Reg,
        subject: Span,
        mode: BindingMode,
    ) {
        match pattern {
            Pat::Array(array) => self.compile_array_pattern(array, src, subject, mode),
            Pat::Object(object) => self.compile_object_pattern(object, src, subject, mode),
            _ => {}
        }
    }

    fn compile_element<'p>(&mut self, pattern: &'p Pat, mode: BindingMode) -> Element<'p> {
        let (pattern, default) =
            pattern.as_assign().map_or((pattern, None), |it| (&*it.left, Some(&*it.right)));
        match pattern {
            Pat::Ident(name) => self.compile_named_element(&name.id, default, mode),
            Pat::Expr(target) if let Expr::Ident(name) = &**target => {
                self.compile_named_element(name, default, mode)
            }
            Pat::Expr(target) => Element {
                target: Target::Reference(self.compile_reference(
                    target,
                    Some(InterveningCode::Anything),
                    false,
                )),
                default,
                name: None,
            },
            nested => Element { target: Target::Nested(nested), default, name: None },
        }
    }

    fn compile_named_element<'p>(
        &mut self,
        name: &Ident,
        default: Option<&'p Expr>,
        mode: BindingMode,
    ) -> Element<'p> {
        let target = match mode {
            BindingMode::Declaration => Target::Binding(self.get_declared_binding(name)),
            BindingMode::Assignment => {
                Target::Reference(Reference::Variable(self.resolve_variable(name), name.span.lo))
            }
        };
        Element { target, default, name: default.map(|_| name.sym.clone().into()) }
    }

    /// The register to fetch an element's value into.
    fn get_element_register(&mut self, element: &Element) -> Reg {
        match element.target {
            Target::Binding(binding)
                if element.default.is_none()
                    && let Some(register) = self.get_register(binding) =>
            {
                register
            }
            _ => self.allocate_temporary(),
        }
    }

    fn assign_element(&mut self, element: Element, src: Reg, mode: BindingMode) {
        if let Some(default) = element.default {
            let naming = element.name.as_ref().map_or(Naming::None, Naming::Static);
            self.emit_skippable(
                |to| Op::JumpUnlessImmediate { to, a: src, b: ImmediateConstant::Undefined },
                |this| {
                    this.with_protected_register(src, |this, dst| {
                        this.compile_named_value(default, naming, dst)
                    })
                },
            );
        }
        match element.target {
            Target::Binding(binding) => self.initialize_binding(binding, src),
            Target::Reference(reference) => self.emit_store(&reference, src),
            Target::Nested(pattern) => self.compile_destructuring(pattern, src, DUMMY_SP, mode),
        }
    }

    pub(super) fn compile_array_pattern(
        &mut self,
        pattern: &ArrayPat,
        src: Reg,
        subject: Span,
        mode: BindingMode,
    ) {
        let (top, state) = (self.function.emitter.top, self.function.emitter.allocate_registers(2));
        self.function.emitter.set_source_position(pattern.span.lo);
        self.function.emitter.set_error_subject(subject);
        self.emit(Op::IteratorOpen { state, src });
        let guarded = self.compile_guarded_region(|this| {
            for element in &pattern.elems {
                let top = this.function.emitter.top;
                let (rest, element) = match element {
                    Some(Pat::Rest(rest)) => (true, Some(this.compile_element(&rest.arg, mode))),
                    other => (false, other.as_ref().map(|it| this.compile_element(it, mode))),
                };
                let dst = if let Some(element) = &element {
                    this.get_element_register(element)
                } else {
                    this.allocate_temporary()
                };
                this.emit_at(
                    pattern.span.lo,
                    match (rest, &element) {
                        (true, _) => Op::TakeRest { dst, state },
                        (_, Some(_)) => Op::TakeNext { dst, state },
                        (_, None) => Op::SkipNext { state },
                    },
                );
                element.into_iter().for_each(|element| this.assign_element(element, dst, mode));
                this.function.emitter.top = top;
            }
        });
        self.emit(Op::IteratorClose { ignores_errors: false, state });
        self.emit_skippable(
            |to| Op::Jump { to },
            |this| this.emit_iterator_close_stubs(guarded, state, false),
        );
        self.function.emitter.top = top;
    }

    pub(super) fn compile_object_pattern(
        &mut self,
        pattern: &ObjectPat,
        object: Reg,
        subject: Span,
        mode: BindingMode,
    ) {
        let top = self.function.emitter.top;
        self.function.emitter.set_source_position(pattern.span.lo);
        let mut first_read_checks =
            pattern.props.first().is_some_and(|first| self.is_read_first(first, mode));
        if !first_read_checks {
            self.function.emitter.set_error_subject(subject);
            self.emit(Op::CheckCoercible { src: object });
        }
        let excluded = pattern.props.last().filter(|it| it.is_rest()).map(|_| self.allocate_temporary());
        excluded.into_iter().for_each(|dst| self.emit(Op::NewArray { dst, first: dst, count: 0 }));
        for property in &pattern.props {
            let top = self.function.emitter.top;
            let (key, element) = match property {
                ObjectPatProp::KeyValue(it) => {
                    (Some(self.compile_pattern_key(&it.key, object)), self.compile_element(&it.value, mode))
                }
                ObjectPatProp::Assign(it) => (
                    Some(PropertyKey::Name(it.key.id.sym.clone().into())),
                    self.compile_named_element(&it.key.id, it.value.as_deref(), mode),
                ),
                ObjectPatProp::Rest(it) => (None, self.compile_element(&it.arg, mode)),
            };
            let dst = self.get_element_register(&element);
            match (key.map(|key| Reference::Property { object, key, at: property.span().lo }), excluded) {
                (Some(reference), excluded) => {
                    if std::mem::take(&mut first_read_checks) {
                        self.function.emitter.set_error_subject(if subject.is_dummy() {
                            pattern.span
                        } else {
                            subject
                        });
                    }
                    self.emit_load(&reference, dst);
                    if let Some(array) = excluded {
                        let (_, src) = self.load_object_and_key(&reference);
                        self.emit(Op::Append { array, src });
                    }
                }
                (None, excluded) => {
                    self.emit(Op::NewObject { dst, capacity: 4 });
                    self.emit(Op::CopyProperties {
                        object: dst,
                        src: object,
                        excluded: excluded.unwrap_or(dst),
                    });
                }
            }
            self.assign_element(element, dst, mode);
            self.function.emitter.top = top;
        }
        self.function.emitter.top = top;
    }

    /// Whether no side effect precedes the read of `property`, so that the read can replace `CheckCoercible`.
    fn is_read_first(&self, property: &ObjectPatProp, mode: BindingMode) -> bool {
        let name = match property {
            ObjectPatProp::KeyValue(it) if it.key.is_ident() => it.value.as_ident().map(|it| &it.id),
            ObjectPatProp::Assign(it) => Some(&it.key.id),
            _ => return false,
        };
        mode == BindingMode::Declaration
            || (!self.options.has_outer_scopes
                && name.is_some_and(|it| !self.scopes.get_reference(it).dynamic))
    }

    fn compile_pattern_key(&mut self, key: &PropName, object: Reg) -> PropertyKey {
        match self.get_non_index_name(key) {
            Some(name) => PropertyKey::Name(name),
            None => PropertyKey::Computed(self.compile_property_key(key, object)),
        }
    }
}
