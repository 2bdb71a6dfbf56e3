//! Rewrites reads and writes of bindings: renaming, unboxing, and TDZ and `const` checks.

use swc_atoms::Atom;
use swc_common::util::take::Take;
use swc_common::{DUMMY_SP, Span};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;
use unsugar_syntax::scope::{Access, BindingId, BindingKind, ScopeId};

use super::Rewriter;
use crate::lower::build::*;
use crate::lower::to_var::explain;
use crate::lower::to_var::helpers::RuntimeHelper;
use crate::lower::to_var::plan::{Storage, TdzGuard};
use crate::lower::to_var::tdz::TdzCheck;

/// The property name of a box, and of the accessor objects that replace an assignment target.
const VALUE: &str = "value";

pub(super) fn build_box(value: Box<Expr>) -> Box<Expr> {
    build_object([KeyValueProp { key: IdentName::from(VALUE).into(), value }.into()])
}

pub(super) fn build_box_access(span: Span, object: Box<Expr>) -> MemberExpr {
    build_member(span, object, VALUE)
}

/// A reference that must be rewritten.
#[derive(Clone, Copy)]
pub(super) struct ChangedReference {
    id: BindingId,
    check: TdzCheck,
    access: Access,
}

impl<'a> Rewriter<'a, '_> {
    pub(super) fn get_name(&self, id: BindingId) -> &'a Atom {
        self.plan[id].renamed.as_ref().unwrap_or(&self.scopes[id].name)
    }

    pub(super) fn resolve_changed_reference(&mut self, ident: &Ident) -> Option<ChangedReference> {
        let reference = self.scopes.get_reference(ident);
        self.clock += 1;
        self.last_reference[reference.name_index()] = self.clock;
        let index = ident.ctxt.as_u32() as usize;
        let id = reference.binding.filter(|_| self.plan.requires_rewrite(self.scopes, index))?;
        Some(ChangedReference { id, check: self.plan.analysis.checks[index], access: reference.access })
    }

    fn is_const_write(&self, changed: ChangedReference) -> bool {
        changed.access == Access::Write && self.scopes[changed.id].kind == BindingKind::Const
    }

    /// Builds an unchecked access to the storage of `id`, with the span of `ident`.
    pub(super) fn build_storage_access(&self, id: BindingId, ident: Ident) -> Box<Expr> {
        let (span, name) = (ident.span, Ident { sym: self.get_name(id).clone(), ..ident }.into());
        if self.plan[id].storage.is_box() { build_box_access(span, name).into() } else { name }
    }

    pub(super) fn build_checked_read(&mut self, changed: ChangedReference, ident: &Ident) -> Box<Expr> {
        let value = self.build_storage_access(changed.id, ident.clone());
        match (changed.check, self.plan[changed.id].guard) {
            (TdzCheck::None, _) => value,
            (TdzCheck::Throws, _) => self.build_tdz_throw(changed, ident),
            (_, TdzGuard::Falsy) => {
                parenthesize(build_binary(BinaryOp::LogicalOr, value, self.build_tdz_throw(changed, ident)))
            }
            _ => self.build_tdz_conditional(changed, ident, value),
        }
    }

    /// `(x === dead_zone ? dead_zone("x") : action)`
    fn build_tdz_conditional(
        &mut self,
        changed: ChangedReference,
        ident: &Ident,
        action: Box<Expr>,
    ) -> Box<Expr> {
        let sentinel = build_read(&self.require_helper(RuntimeHelper::DeadZone, Some(changed.id)));
        let test =
            build_binary(BinaryOp::EqEqEq, self.build_storage_access(changed.id, ident.clone()), sentinel);
        let cons = self.build_tdz_throw(changed, ident);
        parenthesize(CondExpr { span: DUMMY_SP, test, cons, alt: action }.into())
    }

    fn build_tdz_throw(
        &mut self,
        ChangedReference { id, check, .. }: ChangedReference,
        ident: &Ident,
    ) -> Box<Expr> {
        self.annotator
            .annotate_span(ident.span, |causes| explain::describe_check(causes, self.scopes, ident, check));
        let helper = Ident::new_no_ctxt(self.require_helper(RuntimeHelper::DeadZone, Some(id)), ident.span);
        build_call(helper.into(), [build_string(&ident.sym)])
    }

    /// Builds an assignment target that throws exactly when a write to the binding would.
    fn build_assignment_target(&mut self, changed: ChangedReference, ident: &Ident) -> Box<Expr> {
        let ChangedReference { id, check, access } = changed;
        let mut storage = self.build_storage_access(id, ident.clone());
        if access == Access::Declare && self.plan[id].storage == Storage::Box {
            return storage.expect_member().obj;
        }
        if self.is_const_write(changed) && check != TdzCheck::Throws {
            self.annotator.annotate_span(ident.span, |_| {
                format!("`{}` was a `const`, so assigning to it must throw.", ident.sym)
            });
            let helper =
                Ident::new_no_ctxt(self.require_helper(RuntimeHelper::ReadOnly, Some(id)), ident.span);
            storage = build_box_access(ident.span, build_call(helper.into(), [storage])).into();
        }
        if check == TdzCheck::None {
            return storage;
        }
        let (parameter, key) = (self.intern_temporary(VALUE), PropName::from(IdentName::from(VALUE)));
        let getter = build_function(&[], vec![build_return(self.build_checked_read(changed, ident))]);
        let mut setter_body = vec![build_statement(self.build_checked_read(changed, ident))];
        if check != TdzCheck::Throws {
            setter_body.push(build_statement(
                build_assignment(DUMMY_SP, as_pattern(storage), build_read(&parameter)).into(),
            ));
        }
        let accessors = [
            GetterProp { span: DUMMY_SP, key: key.clone(), function: getter }.into(),
            SetterProp { span: DUMMY_SP, key, function: build_function(&[parameter], setter_body) }.into(),
        ];
        build_box_access(ident.span, parenthesize(build_object(accessors))).into()
    }

    /// Whether the TDZ check can be a separate read, instead of the accessor from
    /// [`Self::build_assignment_target`].
    fn can_check_separately(&self, changed: ChangedReference) -> bool {
        changed.check == TdzCheck::AtRunTime && !self.is_const_write(changed)
    }

    pub(super) fn rewrite_expression(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Ident(ident) => {
                if let Some(changed) = self.resolve_changed_reference(ident) {
                    let is_write = changed.access == Access::Write;
                    *expr = *if is_write {
                        self.build_assignment_target(changed, ident)
                    } else {
                        self.build_checked_read(changed, ident)
                    };
                }
            }
            Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) | Expr::Object(_) => self.rewrite_closure(expr),
            Expr::Assign(_) | Expr::Update(_) => self.rewrite_assignment(expr),
            Expr::Unary(UnaryExpr { op: UnaryOp::Delete, arg, span }) if arg.unwrap_parens().is_ident() => {
                let span = *span;
                if arg.unwrap_parens().as_ident().and_then(|it| self.resolve_changed_reference(it)).is_some()
                {
                    *expr = Lit::Bool(Bool { span, value: false }).into();
                }
            }
            _ => expr.visit_mut_children_with(self),
        }
    }

    /// Rewrites `expr`, which is an assignment or an update expression.
    fn rewrite_assignment(&mut self, expr: &mut Expr) {
        let name = match &*expr {
            Expr::Assign(it) => it.left.as_ident().map(|it| &it.id),
            Expr::Update(it) => it.arg.as_ident(),
            _ => None,
        };
        let Some(name) = name.cloned() else { return expr.visit_mut_children_with(self) };
        let changed = self.resolve_changed_reference(&name);
        let mut check = changed.filter(|&it| self.can_check_separately(it));
        let target = changed.map(|changed| match check {
            Some(_) => self.build_storage_access(changed.id, name.clone()),
            None => self.build_assignment_target(changed, &name),
        });
        match expr {
            Expr::Assign(it) => {
                if it.op == AssignOp::Assign || it.op.may_short_circuit() {
                    self.rewrite_named_value(&mut it.right, &name.sym, changed.is_some());
                } else {
                    self.rewrite_expression(&mut it.right);
                }
                if let Some(target) = target {
                    it.left = target.try_into().expect("a target is a name or a property");
                }
                // The right-hand side is evaluated before the TDZ error is thrown.
                if let Some(changed) =
                    check.take_if(|_| it.op == AssignOp::Assign && !self.is_reorderable(&it.right))
                {
                    let check = self.build_checked_read(changed, &name);
                    let first = ComputedPropName { span: DUMMY_SP, expr: build_zero() };
                    it.right = MemberExpr {
                        span: DUMMY_SP,
                        obj: build_array([it.right.take(), check]),
                        prop: first.into(),
                    }
                    .into();
                }
            }
            Expr::Update(it) if let Some(target) = target => it.arg = target,
            _ => {}
        }
        if let Some(changed) = check {
            *expr = *self.build_tdz_conditional(changed, &name, Box::new(expr.take()));
        }
    }

    /// Whether evaluating the rewritten `value` after a TDZ check, instead of before it, is unobservable.
    fn is_reorderable(&self, value: &Expr) -> bool {
        match value {
            Expr::Lit(_) | Expr::Fn(_) | Expr::Arrow(_) => true,
            Expr::Unary(it) => matches!(*it.arg, Expr::Lit(Lit::Num(_))),
            Expr::Array(it) => it.elems.is_empty(),
            Expr::Object(it) => it.props.is_empty(),
            Expr::Ident(it) => {
                let reference = self.scopes.get_reference(it);
                let is_local = |id: BindingId| self.scopes[id].scope != ScopeId::ROOT;
                !reference.dynamic && reference.binding.map_or(it.sym == "undefined", is_local)
            }
            _ => false,
        }
    }

    /// Rewrites `target` together with `value`, its initialiser or default.
    pub(super) fn rewrite_target_and_value(&mut self, target: &mut Pat, value: Option<&mut Expr>) {
        let Pat::Ident(BindingIdent { id: ident, .. }) = target else {
            target.visit_mut_children_with(self);
            return value.into_iter().for_each(|value| self.rewrite_expression(value));
        };
        let changed = self.resolve_changed_reference(ident);
        if let Some(value) = value {
            self.rewrite_named_value(value, &ident.sym, changed.is_some());
        }
        if let Some(changed) = changed {
            *target = as_pattern(self.build_assignment_target(changed, ident));
        }
    }
}

fn build_binary(op: BinaryOp, left: Box<Expr>, right: Box<Expr>) -> Box<Expr> {
    BinExpr { span: DUMMY_SP, op, left, right }.into()
}

fn as_pattern(target: Box<Expr>) -> Pat {
    match *target {
        Expr::Ident(ident) => ident.into(),
        _ => Pat::Expr(target),
    }
}
