//! Classes. #sec-runtime-semantics-classdefinitionevaluation
//!
//! The instance fields become one method, which the constructor calls, and the static fields and
//! blocks another, which is called once.

use std::sync::Arc;

use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use unsugar_syntax::scope::{BindingKind, FunctionKind, ScopeId, ScopeKind, implicit};

use super::Compiler;
use super::function::{Body, Naming};
use crate::probe::ProbeKind;
use crate::{Bytecode, CodeKind, ImmediateConstant, MethodRole, Op, Reg, Text};

impl Compiler<'_> {
    pub(super) fn compile_class(&mut self, class: &Class, naming: Naming, dst: Reg) {
        if let Some(decorator) = class.decorators.first() {
            self.report_error(decorator.span, "Decorators are not supported");
        }
        let scopes = self.scopes;
        let (outer, members) = (
            ScopeId::from_ctxt(class.ctxt),
            scopes.find_scope_at(class.span, ScopeKind::Class).expect("a class has both scopes"),
        );
        let (start, is_in_sloppy_code) =
            (self.function.emitter.next_op_index(), !scopes[self.current.scope].strict);
        self.with_scope(outer, |this| {
            let parent = if let Some(it) = &class.super_class {
                this.compile_operand(it)
            } else {
                this.load_immediate(ImmediateConstant::Hole)
            };
            this.with_scope(members, |this| {
                for &binding in
                    scopes[members].bindings.iter().filter(|&&it| scopes[it].kind == BindingKind::PrivateName)
                {
                    let name = this.function.emitter.intern_string(&scopes[binding].name.clone().into());
                    this.initialize_binding_with(binding, |this, dst| {
                        this.emit(Op::NewPrivateName { name, dst })
                    });
                }
                let constructor = this.function.emitter.allocate_registers(2);
                let bytecode = this.compile_constructor(class, naming);
                this.emit_new_closure(bytecode, constructor);
                this.emit_computed_name(constructor, naming);
                this.emit_at(
                    class.super_class.as_ref().map_or(class.span.lo, |it| it.span().lo),
                    Op::NewClass { class: constructor, parent },
                );
                class
                    .body
                    .iter()
                    .enumerate()
                    .for_each(|(index, member)| this.compile_class_member(member, index, constructor));
                if let Some(function) = this.compile_field_initializer(class, false, constructor.plus(1)) {
                    this.emit(Op::SetFields { class: constructor, function });
                }
                scopes[outer].bindings.iter().for_each(|&name| this.initialize_binding(name, constructor));
                this.probe_value(ProbeKind::Defined, class.span, constructor);
                if let Some(window) = this.compile_field_initializer(class, true, constructor) {
                    let receiver = this.allocate_temporary();
                    this.emit(Op::Move { dst: receiver, src: constructor });
                    this.emit_at(class.span.lo, Op::Call { dst: window, window, count: 0 });
                }
                this.emit(Op::Move { dst, src: constructor });
            });
        });
        // The heritage and the computed keys are strict, but run in the enclosing function's frame.
        if is_in_sloppy_code {
            self.function.emitter.mark_strict_since(start);
        }
    }

    fn compile_constructor(&mut self, class: &Class, naming: Naming) -> Arc<Bytecode> {
        let is_derived = class.super_class.is_some();
        let header = self.build_header(
            if is_derived { CodeKind::DerivedConstructor } else { CodeKind::BaseConstructor },
            class.span,
            naming,
        );
        let has_fields = class.body.iter().any(|member| is_field(member, false));
        if let Some(Constructor { ctxt, params, body: Some(body), .. }) =
            class.body.iter().find_map(ClassMember::as_constructor)
        {
            let parameters: Vec<_> = params.iter().filter_map(|it| Some(&it.as_param()?.pat)).collect();
            return self.compile_function(
                header,
                ScopeId::from_ctxt(*ctxt),
                &parameters,
                Body::Statements(body),
                has_fields && !is_derived,
            );
        }
        self.build_function(header, |this| {
            this.start_probing();
            this.emit_creation_probe();
            if is_derived {
                let (rest, window) = (this.allocate_temporary(), this.function.emitter.allocate_registers(3));
                this.function.bytecode.rest = Some(rest);
                this.emit(Op::SuperConstructor { dst: window, function: Reg::CALLEE });
                this.emit(Op::LoadNewTarget { dst: window.plus(1) });
                this.emit(Op::Move { dst: window.plus(2), src: rest });
                this.emit(Op::ConstructSpread { dst: Reg::THIS, window });
                this.probe_value(ProbeKind::BoundThis, class.span, Reg::THIS);
            }
            if has_fields {
                this.emit_init_fields(Reg::CALLEE, Reg::THIS);
            }
            this.probe_value(ProbeKind::Return { threw: false }, class.span, Reg::THIS);
            this.emit(Op::Return { src: Reg::THIS });
        })
    }

    pub(super) fn emit_init_fields(&mut self, class: Reg, this: Reg) {
        self.emit(Op::InitFields { class, this });
    }

    /// Defines a method, or stores a private method or computed key for the field initialiser.
    /// The register after `constructor` holds the prototype.
    fn compile_class_member(&mut self, member: &ClassMember, index: usize, constructor: Reg) {
        let top = self.function.emitter.top;
        let home = |is_static| if is_static { constructor } else { constructor.plus(1) };
        let stored_value = match member {
            ClassMember::Method(it) => {
                let (role, object) = (to_method_role(it.kind), home(it.is_static));
                let (key, function) = self.compile_method(
                    role,
                    &it.key,
                    &it.function,
                    self.strip_static_keyword(it.span, it.is_static),
                    object,
                );
                self.emit_at(it.span.lo, Op::DefineClassMethod { role, object, key, function });
                None
            }
            ClassMember::PrivateMethod(it) => {
                let (name, function) = (
                    to_method_role(it.kind).build_function_name(&format_private_name(&it.key)),
                    self.allocate_temporary(),
                );
                self.compile_closure(
                    &it.function,
                    CodeKind::Method,
                    self.strip_static_keyword(it.span, it.is_static),
                    Naming::Static(&name),
                    function,
                );
                self.emit(Op::SetHome { function, home: home(it.is_static) });
                Some(function)
            }
            ClassMember::ClassProp(ClassProp { decorators, .. })
            | ClassMember::PrivateProp(PrivateProp { decorators, .. })
                if !decorators.is_empty() =>
            {
                return self.report_error(decorators[0].span, "Decorators are not supported");
            }
            ClassMember::ClassProp(it) if it.key.is_computed() => {
                Some(self.compile_property_key(&it.key, constructor))
            }
            ClassMember::AutoAccessor(it) => {
                return self.report_error(it.span, "Auto-accessors are not supported");
            }
            _ => None,
        };
        if let Some(src) = stored_value {
            let binding = self
                .scopes
                .find_declaration(self.current.scope, &implicit::format_class_member_name(index).into());
            self.initialize_binding(binding.expect("the analysis declares a binding for this member"), src);
        }
        self.function.emitter.top = top;
    }

    /// `span` without a leading `static` and the trivia after it, which are not part of a method's
    /// source text.
    fn strip_static_keyword(&self, span: Span, is_static: bool) -> Span {
        let text = self.source.slice(span);
        let Some(mut rest) = text.strip_prefix("static").filter(|_| is_static) else { return span };
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
            rest = match (rest.strip_prefix("/*"), rest.strip_prefix("//")) {
                (Some(comment), _) => comment.split_once("*/").map_or("", |it| it.1),
                (_, Some(comment)) => comment.trim_start_matches(|c| !unsugar_syntax::is_line_terminator(c)),
                _ => return span.with_lo(span.lo + BytePos((text.len() - rest.len()) as u32)),
            };
        }
    }

    /// Returns a temporary with the closure that initialises the fields, or `None` if `class` has none.
    fn compile_field_initializer(&mut self, class: &Class, is_static: bool, home: Reg) -> Option<Reg> {
        let fields = || class.body.iter().enumerate().filter(|(_, member)| is_field(member, is_static));
        fields().next()?;
        let (kind, name) = if is_static {
            (FunctionKind::StaticFields, "<static_initializer>")
        } else {
            (FunctionKind::InstanceFields, "<instance_members_initializer>")
        };
        let scope = self.scopes.find_scope_at(class.span, ScopeKind::Function(kind))?;
        let bytecode = self.build_function(
            self.build_header(CodeKind::Method, class.span, Naming::Static(&name.into())),
            |this| {
                this.enter_function(scope, &[], false);
                this.emit_creation_probe();
                let (methods, others): (Vec<_>, Vec<_>) =
                    fields().partition(|(_, member)| member.is_private_method());
                methods
                    .into_iter()
                    .chain(others)
                    .for_each(|(index, member)| this.compile_field(member, index));
            },
        );
        let function = self.allocate_temporary();
        self.emit_new_closure(bytecode, function);
        self.emit(Op::SetHome { function, home });
        Some(function)
    }

    fn compile_field(&mut self, member: &ClassMember, index: usize) {
        let (top, object) = (self.function.emitter.top, Reg::THIS);
        let value = |this: &mut Self, value: &Option<Box<Expr>>, naming: Naming| match value {
            Some(value) => this.compile_named_operand(value, naming),
            None => this.load_immediate(ImmediateConstant::Undefined),
        };
        self.probe_begin(member);
        let op = match member {
            ClassMember::PrivateMethod(it) => {
                let (key, src) = (
                    self.read_private_name(&it.key),
                    self.read_hidden_variable(&implicit::format_class_member_name(index)),
                );
                Op::DefinePrivate { role: to_method_role(it.kind), object, key, src }
            }
            ClassMember::PrivateProp(it) => {
                let src = value(self, &it.value, Naming::Static(&format_private_name(&it.key)));
                Op::DefinePrivate {
                    role: MethodRole::Field,
                    object,
                    key: self.read_private_name(&it.key),
                    src,
                }
            }
            ClassMember::ClassProp(it) if let Some(name) = self.get_non_index_name(&it.key) => {
                let src = value(self, &it.value, Naming::Static(&name));
                Op::DefineNamed { cache: self.function.emitter.add_inline_cache(name), object, src }
            }
            ClassMember::ClassProp(it) => {
                let key = if it.key.is_computed() {
                    self.read_hidden_variable(&implicit::format_class_member_name(index))
                } else {
                    self.compile_property_key(&it.key, object)
                };
                Op::DefineKeyed {
                    object,
                    key,
                    src: value(self, &it.value, Naming::Computed(key, MethodRole::Field)),
                }
            }
            ClassMember::StaticBlock(block) => {
                let bytecode = self.build_function(
                    self.build_header(CodeKind::Arrow, block.span, Naming::Static(&"<static_block>".into())),
                    |this| {
                        this.start_probing();
                        this.enter_scope(ScopeId::from_ctxt(block.body.ctxt));
                        this.instantiate_functions(&block.body.stmts);
                        this.emit_creation_probe();
                        this.with_disposal(this.current.scope, |this| {
                            this.compile_statements(&block.body.stmts)
                        });
                    },
                );
                let window = self.function.emitter.allocate_registers(2);
                self.emit_new_closure(bytecode, window);
                Op::CallPlain { dst: window, window, count: 0 }
            }
            _ => return,
        };
        self.emit_at(member.span().lo, op);
        self.probe_value(ProbeKind::Defined, member.span(), object);
        self.probe_end(member);
        self.function.emitter.top = top;
    }
}

/// Whether the static (if `is_static`) or the instance field initialiser handles `member`.
fn is_field(member: &ClassMember, is_static: bool) -> bool {
    match member {
        ClassMember::ClassProp(it) => it.is_static == is_static,
        ClassMember::PrivateProp(it) => it.is_static == is_static,
        ClassMember::PrivateMethod(it) => it.is_static == is_static,
        ClassMember::StaticBlock(_) => is_static,
        _ => false,
    }
}

fn to_method_role(kind: MethodKind) -> MethodRole {
    match kind {
        MethodKind::Method => MethodRole::Method,
        MethodKind::Getter => MethodRole::Getter,
        MethodKind::Setter => MethodRole::Setter,
    }
}

fn format_private_name(name: &PrivateName) -> Text {
    format!("#{}", name.name).into()
}
