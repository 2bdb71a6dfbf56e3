//! The analyzer's traversal: the evaluation order and the side effects of each kind of node.

use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith, noop_visit_type};
use unsugar_syntax::scope::{BindingId, BindingKind, ScopeId, ScopeKind, implicit, is_direct_eval};

use super::Analyzer;
use super::references::may_expose_any_global;
use crate::lower::build::{can_name_function, is_anonymous_function};
use crate::lower::to_var::analysis::{LoopPart, get_observable_var};
use crate::lower::to_var::tdz::Origin;

impl Analyzer<'_> {
    /// The binding that `ident` declares, if its value is accessible only through static references.
    fn find_holder(&self, ident: &Ident) -> Option<BindingId> {
        use BindingKind::*;
        let reference = self.scopes.get_reference(ident);
        reference.binding.filter(|&id| {
            let binding = &self.scopes[id];
            matches!(binding.kind, Var | Function | Let | Const | Class | LexicalFunction)
                && !reference.dynamic
                && !self.scopes[binding.scope].contains_eval
        })
    }

    fn create_origin(&mut self, holder: Option<BindingId>) -> Origin {
        Origin { created_at: self.advance_order(), holder }
    }

    /// Visits `expr`, whose value is stored in `holder` and does not otherwise escape.
    fn visit_value(&mut self, expr: &Expr, holder: Option<BindingId>) {
        match expr {
            Expr::Ident(ident) => self.record_reference(ident, holder),
            Expr::Lit(it) => it.visit_with(self),
            Expr::Paren(it) => self.visit_value(&it.expr, holder),
            Expr::Unary(it) if matches!(*it.arg, Expr::Lit(Lit::Num(_))) => {}
            Expr::Tpl(it) if it.exprs.is_empty() => it.visit_with(self),
            Expr::Fn(it) => self.visit_closure(it.function.span, false, |this| {
                this.visit_function_value(&it.function, holder)
            }),
            Expr::Arrow(it) => self.visit_closure(it.span, true, |this| this.visit_arrow(it, holder)),
            Expr::Class(it) => self.visit_class_value(&it.class, holder),
            Expr::Object(it) if self.nesting.loop_depth > 0 && should_wrap_object(it) => {
                let has_arrow =
                    it.props.iter().any(|it| get_static_key_value(it).is_some_and(Expr::is_arrow));
                self.visit_closure(it.span, has_arrow, |this| this.visit_object_literal(it, holder));
            }
            Expr::Object(it) => self.visit_object_literal(it, holder),
            Expr::Array(it) => {
                for element in it.elems.iter().flatten() {
                    self.visit_value(&element.expr, holder.filter(|_| element.spread.is_none()));
                    self.current_point.effect_count += u32::from(element.spread.is_some());
                }
            }
            Expr::Unary(it) if it.op == UnaryOp::TypeOf && self.is_undeclared(&it.arg) => {
                it.arg.as_ident().inspect(|name| self.record_name_use(name, None));
                self.record_effect();
            }
            _ => {
                self.visit_operation(expr);
                self.record_effect();
            }
        }
    }

    fn visit_operation(&mut self, expr: &Expr) {
        match expr {
            Expr::Cond(it) => {
                it.test.visit_with(self);
                self.visit_branch(|this| it.cons.visit_with(this));
                self.visit_branch(|this| it.alt.visit_with(this));
            }
            Expr::Bin(it) if it.op.may_short_circuit() => {
                it.left.visit_with(self);
                self.visit_branch(|this| it.right.visit_with(this));
            }
            // An optional chain may short-circuit, and `delete` does not read an identifier.
            Expr::OptChain(_) | Expr::Unary(UnaryExpr { op: UnaryOp::Delete, .. }) => {
                self.visit_branch(|this| expr.visit_children_with(this));
            }
            _ => expr.visit_children_with(self),
        }
    }

    fn is_undeclared(&self, expr: &Expr) -> bool {
        expr.as_ident().is_some_and(|it| self.scopes.get_reference(it).binding.is_none())
    }

    fn visit_object_literal(&mut self, object: &ObjectLit, holder: Option<BindingId>) {
        for property in &object.props {
            match property.as_prop().map(|it| &**it) {
                Some(Prop::Shorthand(ident)) => self.record_reference(ident, holder),
                Some(Prop::KeyValue(it)) => {
                    it.key.visit_with(self);
                    self.visit_value(&it.value, holder);
                }
                Some(
                    Prop::Method(MethodProp { key, function })
                    | Prop::Getter(GetterProp { key, function, .. })
                    | Prop::Setter(SetterProp { key, function, .. }),
                ) => {
                    key.visit_with(self);
                    self.visit_function_value(function, holder);
                }
                _ => {
                    property.visit_children_with(self);
                    self.record_effect();
                }
            }
        }
    }

    fn visit_function_value(&mut self, function: &Function, holder: Option<BindingId>) {
        function.decorators.visit_with(self);
        let origin = self.create_origin(holder);
        self.visit_params_and_body(function, origin, None);
    }

    fn visit_params_and_body(
        &mut self,
        function: &Function,
        origin: Origin,
        declared_binding: Option<BindingId>,
    ) {
        self.visit_with_own_this(|this| {
            this.visit_function_scope(origin, declared_binding, |this| {
                function.params.visit_with(this);
                this.visit_body(ScopeId::from_ctxt(function.ctxt), function.body.as_ref());
            });
        });
    }

    fn visit_arrow(&mut self, arrow: &ArrowExpr, holder: Option<BindingId>) {
        self.analysis.has_arrows = true;
        let origin = self.create_origin(holder);
        self.visit_function_scope(origin, None, |this| {
            arrow.params.visit_with(this);
            match &*arrow.body {
                ArrowFunctionBody::FunctionBody(body) => {
                    this.visit_body(ScopeId::from_ctxt(arrow.ctxt), Some(body))
                }
                ArrowFunctionBody::Expr(body) => body.visit_with(this),
            }
        });
    }

    fn visit_body(&mut self, function: ScopeId, body: Option<&FunctionBody>) {
        let Some(body) = body else { return };
        if !self.scopes[function].strict && only_returns_this(body) {
            self.record_global_object_use();
        }
        self.visit_body_statements(
            self.scopes.find_scope_at(body.span, ScopeKind::Body).unwrap_or(function),
            &body.stmts,
        );
    }

    fn visit_body_statements(&mut self, scope: ScopeId, statements: &[Stmt]) {
        self.visit_var_scope(scope, None, |this| {
            this.enter_scope(scope);
            statements.visit_with(this);
        });
    }

    fn visit_class_value(&mut self, class: &Class, holder: Option<BindingId>) {
        self.analysis.has_arrows = true;
        // Static initialisers and decorators can access the class during its definition.
        let runs_code = !class.decorators.is_empty() || class.body.iter().any(runs_at_definition);
        let holder = holder.filter(|_| !runs_code);
        // Closures in the heritage and in computed keys can access the class through its inner name binding.
        let own_name = self.scopes[ScopeId::from_ctxt(class.ctxt)].bindings.first().copied();
        self.visit_closure(class.span, false, |this| {
            class.decorators.visit_with(this);
            class.super_class.visit_with(this);
            if let (Some(holder), Some(own_name)) = (holder, own_name) {
                this.read_graph
                    .record_read(holder, Origin { created_at: this.current_point, holder: Some(own_name) });
            }
            class.body.iter().for_each(|member| this.visit_member(member, holder));
        });
        self.current_point.effect_count += u32::from(runs_code || class.super_class.is_some());
    }

    fn visit_member(&mut self, member: &ClassMember, holder: Option<BindingId>) {
        let origin = self.create_origin(holder);
        let visit_nested = |this: &mut Self, visit: &dyn Fn(&mut Self)| {
            this.visit_with_own_this(|this| this.visit_function_scope(origin, None, visit));
        };
        match member {
            ClassMember::Constructor(it) => visit_nested(self, &|this| {
                it.params.visit_with(this);
                this.visit_body(ScopeId::from_ctxt(it.ctxt), it.body.as_ref());
            }),
            ClassMember::Method(it) => {
                it.key.visit_with(self);
                self.visit_function_value(&it.function, holder);
            }
            ClassMember::PrivateMethod(it) => self.visit_function_value(&it.function, holder),
            ClassMember::ClassProp(ClassProp { decorators, key, value, .. })
            | ClassMember::AutoAccessor(AutoAccessor { decorators, key: Key::Public(key), value, .. }) => {
                decorators.visit_with(self);
                key.visit_with(self);
                visit_nested(self, &|this| value.visit_with(this));
            }
            ClassMember::PrivateProp(PrivateProp { decorators, value, .. })
            | ClassMember::AutoAccessor(AutoAccessor { decorators, value, .. }) => {
                decorators.visit_with(self);
                visit_nested(self, &|this| value.visit_with(this));
            }
            // The scope analysis nests a static block's function inside the static initialiser's.
            ClassMember::StaticBlock(it) => visit_nested(self, &|this| {
                this.visit_function_scope(origin, None, |this| {
                    this.visit_body_statements(ScopeId::from_ctxt(it.body.ctxt), &it.body.stmts)
                });
            }),
            ClassMember::Empty(_) | ClassMember::TsIndexSignature(_) => {}
        }
    }

    fn visit_function_declaration(&mut self, ident: &Ident, function: &Function) {
        self.passed_checks.enter_hoisted_function();
        self.visit_hoisted_function(ident, function);
        self.passed_checks.exit_hoisted_function();
    }

    fn visit_hoisted_function(&mut self, ident: &Ident, function: &Function) {
        let reference = self.scopes.get_reference(ident);
        let created_at = self.analysis.scopes[reference.scope.index()].entered_at;
        let origin = Origin { created_at, holder: self.find_holder(ident) };
        let Some(id) = reference.binding.filter(|id| self.analysis.bindings[id.index()].is_lowered) else {
            return self.visit_params_and_body(function, origin, None);
        };
        self.analysis.forced_rewrites.push(ident.span.lo);
        let (binding, current_point) = (&self.scopes[id], self.advance_order());
        let info = self.binding_mut(id);
        info.declaration_count += 1;
        info.is_declared_first = current_point.effect_count == created_at.effect_count;
        info.uses_own_name = !binding.reassigned && can_name_function(&ident.sym);
        if let Some(var) = get_observable_var(self.scopes, id) {
            self.binding_mut(var).hoisted_function_count += 1;
            self.record_name_use(ident, Some(var));
            self.read_graph.record_read(id, Origin { created_at: current_point, holder: None });
        }
        self.visit_closure(function.span, false, |this| {
            this.visit_params_and_body(function, origin, Some(id))
        });
    }

    fn visit_class_declaration(&mut self, ident: &Ident, class: &Class) {
        self.visit_class_value(class, self.find_holder(ident));
        self.record_initialization(ident, true, false);
        if self
            .scopes
            .get_reference(ident)
            .binding
            .is_some_and(|id| self.analysis.bindings[id.index()].is_lowered)
        {
            self.analysis.forced_rewrites.push(ident.span.lo);
        }
    }

    fn record_initialization(&mut self, ident: &Ident, is_truthy_value: bool, is_in_pattern: bool) {
        let initialized_at = self.advance_order();
        let Some(id) = self.scopes.get_reference(ident).binding else { return };
        let info = self.binding_mut(id);
        (info.initialized_at, info.is_truthy_value, info.is_in_pattern) =
            (initialized_at, is_truthy_value, is_in_pattern);
    }

    fn record_declaration(
        &mut self,
        ident: &Ident,
        kind: VarDeclKind,
        is_truthy_value: bool,
        is_in_pattern: bool,
    ) {
        match kind {
            VarDeclKind::Var => self.record_var_target(ident),
            _ => self.record_initialization(ident, is_truthy_value, is_in_pattern),
        }
    }

    fn visit_declarators(&mut self, declaration: &VarDecl) {
        if declaration.kind != VarDeclKind::Var {
            self.analysis.copy_index.keywords.push(declaration.span.lo);
        }
        for VarDeclarator { name, init, .. } in &declaration.decls {
            let holder = name.as_ident().and_then(|it| self.find_holder(it));
            init.iter().for_each(|init| self.visit_value(init, holder));
            if declaration.kind == VarDeclKind::Const
                && self.scopes[ScopeId::ROOT].contains_eval
                && let Some(id) = name.as_ident().and_then(|it| self.scopes.get_reference(it).binding)
                && let Some(text) = init.as_ref().and_then(|it| self.evaluate_constant_string(it))
            {
                self.constant_strings.insert(id, text);
            }
            match name {
                Pat::Ident(ident) => self.record_declaration(
                    ident,
                    declaration.kind,
                    init.as_deref().is_some_and(is_truthy),
                    false,
                ),
                pattern => self.visit_binding_pattern(pattern, declaration.kind),
            }
        }
    }

    /// Defaults and keys run before the names that follow them are initialised.
    fn visit_binding_pattern(&mut self, pattern: &Pat, kind: VarDeclKind) {
        self.record_effect();
        match pattern {
            Pat::Ident(it) => self.record_declaration(it, kind, false, true),
            Pat::Rest(it) => self.visit_binding_pattern(&it.arg, kind),
            Pat::Assign(it) => {
                self.visit_branch(|this| it.right.visit_with(this));
                self.visit_binding_pattern(&it.left, kind);
            }
            Pat::Array(it) => {
                it.elems.iter().flatten().for_each(|element| self.visit_binding_pattern(element, kind))
            }
            Pat::Object(it) => it.props.iter().for_each(|property| match property {
                ObjectPatProp::KeyValue(it) => {
                    it.key.visit_with(self);
                    self.visit_binding_pattern(&it.value, kind);
                }
                ObjectPatProp::Assign(it) => {
                    self.visit_branch(|this| it.value.visit_with(this));
                    self.record_effect();
                    self.record_declaration(&it.key, kind, false, true);
                }
                ObjectPatProp::Rest(it) => self.visit_binding_pattern(&it.arg, kind),
            }),
            Pat::Expr(_) | Pat::Invalid(_) => {}
        }
        self.record_effect();
    }

    /// Calls `visit` for the loop at `span`, with a callback that sets the current [`LoopPart`].
    fn visit_loop(&mut self, span: Span, visit: impl FnOnce(&mut Self, &dyn Fn(&mut Self, LoopPart))) {
        let head = self.scopes.find_scope_at(span, ScopeKind::Loop);
        self.nesting.loop_depth += 1;
        head.inspect(|&head| self.enter_scope(head));
        visit(self, &|this, part| _ = head.inspect(|&head| this.scope_mut(head).part = part));
        self.nesting.loop_depth -= 1;
    }

    fn visit_for_in_of(&mut self, span: Span, head: &ForHead, subject: &Expr, body: &Stmt) {
        self.visit_loop(span, |this, set_part| {
            set_part(this, LoopPart::Subject);
            subject.visit_with(this);
            this.record_effect();
            set_part(this, LoopPart::Body);
            match head {
                ForHead::VarDecl(declaration) => this.visit_declarators(declaration),
                other => other.visit_with(this),
            }
            this.record_effect();
            body.visit_with(this);
        });
    }
}

impl Visit for Analyzer<'_> {
    noop_visit_type!();

    fn visit_expr(&mut self, expr: &Expr) {
        self.visit_value(expr, None);
    }

    /// A target of an assignment, or a parameter.
    fn visit_binding_ident(&mut self, ident: &BindingIdent) {
        self.record_reference(ident, None);
    }

    /// Called only for parameters and assignment targets, whose defaults are evaluated conditionally.
    fn visit_pat(&mut self, pattern: &Pat) {
        self.visit_branch(|this| pattern.visit_children_with(this));
    }

    fn visit_object_pat_prop(&mut self, property: &ObjectPatProp) {
        self.visit_branch(|this| property.visit_children_with(this));
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        if self.is_script() && (member.obj.is_this() || self.is_undeclared(&member.obj)) {
            self.property = member.prop.as_ident().map(|it| it.sym.clone());
        }
        member.obj.visit_with(self);
        self.property = None;
        member.prop.visit_with(self);
    }

    /// A pattern's targets are visited before the right-hand side, but are written after it.
    fn visit_assign_expr(&mut self, assignment: &AssignExpr) {
        let first = self.assignment_targets.len();
        let name = assignment.left.as_ident();
        if let Some(name) = name.filter(|_| assignment.op == AssignOp::Assign) {
            assignment.right.visit_with(self);
            self.record_reference(name, None);
            self.record_passed_check(name);
        } else {
            assignment.left.visit_with(self);
            name.inspect(|name| self.record_passed_check(name));
            match assignment.op.may_short_circuit() {
                true => self.visit_branch(|this| assignment.right.visit_with(this)),
                false => assignment.right.visit_with(self),
            }
        }
        let order = self.advance_order().order;
        for target in self.assignment_targets.drain(first..) {
            let info = &mut self.analysis.bindings[target.index()];
            info.last_write = info.last_write.max(order);
        }
    }

    fn visit_computed_prop_name(&mut self, key: &ComputedPropName) {
        key.expr.visit_with(self);
        self.record_effect();
    }

    fn visit_this_expr(&mut self, _: &ThisExpr) {
        self.last_uses.this_use = self.advance_order().order;
        // `this` is also the global object in a sloppy function that is called without a receiver.
        if self.non_arrow_depth == 0 || self.property.as_ref().is_some_and(|it| !may_expose_any_global(it)) {
            self.record_global_object_use();
        }
    }

    fn visit_super(&mut self, _: &Super) {
        self.last_uses.function_binding = self.advance_order().order;
    }

    fn visit_meta_prop_expr(&mut self, _: &MetaPropExpr) {
        self.last_uses.function_binding = self.advance_order().order;
    }

    fn visit_yield_expr(&mut self, expr: &YieldExpr) {
        expr.arg.visit_with(self);
        self.last_uses.unwrappable_use = self.advance_order().order;
    }

    fn visit_await_expr(&mut self, expr: &AwaitExpr) {
        expr.arg.visit_with(self);
        self.last_uses.unwrappable_use = self.advance_order().order;
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        call.visit_children_with(self);
        if is_direct_eval(call)
            && let Some(callee) = call.callee.as_expr().and_then(|it| it.unwrap_parens().as_ident())
        {
            self.record_direct_eval(call, callee);
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Expr(_) | Stmt::Decl(_) | Stmt::If(_) => statement.visit_children_with(self),
            _ => self.visit_branch(|this| statement.visit_children_with(this)),
        }
        let has_no_own_effect = match statement {
            Stmt::Decl(declaration) => !declaration.is_using(),
            Stmt::Empty(_) | Stmt::Expr(_) => true,
            _ => false,
        };
        self.current_point.effect_count += u32::from(!has_no_own_effect);
    }

    fn visit_if_stmt(&mut self, node: &IfStmt) {
        node.test.visit_with(self);
        self.visit_branch(|this| node.cons.visit_with(this));
        self.visit_branch(|this| node.alt.visit_with(this));
    }

    fn visit_str(&mut self, literal: &Str) {
        if literal.raw.as_ref().is_some_and(|it| it.len() != literal.value.len() + 2 && it.contains('\n')) {
            self.analysis.copy_index.multiline_literals.push(literal.span);
        }
    }

    fn visit_tpl_element(&mut self, part: &TplElement) {
        self.analysis.copy_index.multiline_literals.extend(part.raw.contains('\n').then_some(part.span));
    }

    /// Not called for the head of a `for in` or `for of`, which gets a value without an initialiser.
    fn visit_var_decl(&mut self, declaration: &VarDecl) {
        self.visit_declarators(declaration);
        for name in
            declaration.decls.iter().filter(|it| it.init.is_none()).filter_map(|it| it.name.as_ident())
        {
            self.scopes
                .get_reference(name)
                .binding
                .inspect(|&id| self.binding_mut(id).lacks_initializer = true);
        }
    }

    fn visit_fn_decl(&mut self, declaration: &FnDecl) {
        self.visit_function_declaration(&declaration.ident, &declaration.function);
    }

    fn visit_class_decl(&mut self, declaration: &ClassDecl) {
        self.visit_class_declaration(&declaration.ident, &declaration.class);
    }

    fn visit_default_decl(&mut self, declaration: &DefaultDecl) {
        // An anonymous default export cannot be referenced from this module.
        let export = self.scopes.find_declaration(ScopeId::ROOT, &implicit::DEFAULT_EXPORT.into());
        match declaration {
            DefaultDecl::Fn(FnExpr { ident: Some(name), function }) => {
                self.visit_function_declaration(name, function)
            }
            DefaultDecl::Class(ClassExpr { ident: Some(name), class }) => {
                self.visit_class_declaration(name, class)
            }
            DefaultDecl::Fn(it) => self.visit_function_value(&it.function, export),
            DefaultDecl::Class(it) => self.visit_class_value(&it.class, export),
            DefaultDecl::TsInterfaceDecl(_) => {}
        }
    }

    fn visit_block_stmt(&mut self, block: &BlockStmt) {
        self.enter_scope(ScopeId::from_ctxt(block.ctxt));
        self.visit_branch(|this| block.stmts.visit_with(this));
    }

    fn visit_switch_stmt(&mut self, switch: &SwitchStmt) {
        switch.discriminant.visit_with(self);
        let scope = ScopeId::from_ctxt(switch.body_ctxt);
        self.enter_scope(scope);
        switch.cases.iter().for_each(|case| self.visit_branch(|this| case.test.visit_with(this)));
        for case in &switch.cases {
            self.record_effect();
            self.scope_mut(scope).resumed_at = self.advance_order();
            self.visit_branch(|this| case.cons.visit_with(this));
        }
    }

    fn visit_with_stmt(&mut self, with: &WithStmt) {
        with.obj.visit_with(self);
        let outer = std::mem::replace(&mut self.nesting.is_under_with, true);
        with.body.visit_with(self);
        self.nesting.is_under_with = outer;
    }

    fn visit_while_stmt(&mut self, node: &WhileStmt) {
        self.visit_loop(node.span, |this, _| node.visit_children_with(this));
    }

    fn visit_do_while_stmt(&mut self, node: &DoWhileStmt) {
        self.visit_loop(node.span, |this, _| {
            this.visit_branch(|this| node.body.visit_with(this));
            node.test.visit_with(this);
        });
    }

    fn visit_for_stmt(&mut self, node: &ForStmt) {
        if let Some(head) = self.scopes.find_scope_at(node.span(), ScopeKind::Loop) {
            self.scope_mut(head).is_for_loop_head = true;
        }
        self.visit_loop(node.span, |this, set_part| {
            set_part(this, LoopPart::Initializer);
            node.init.visit_with(this);
            set_part(this, LoopPart::Body);
            node.test.visit_with(this);
            this.visit_branch(|this| node.body.visit_with(this));
            set_part(this, LoopPart::Update);
            node.update.visit_with(this);
        });
    }

    fn visit_for_in_stmt(&mut self, node: &ForInStmt) {
        self.visit_for_in_of(node.span, &node.left, &node.right, &node.body);
    }

    fn visit_for_of_stmt(&mut self, node: &ForOfStmt) {
        self.visit_for_in_of(node.span, &node.left, &node.right, &node.body);
    }
}

/// Whether to wrap `object` rather than each of its functions: either a function cannot be wrapped
/// separately, or all property values are simple.
fn should_wrap_object(object: &ObjectLit) -> bool {
    let is_simple = |it: &PropOrSpread| {
        it.as_prop().is_some_and(|it| it.is_shorthand())
            || matches!(
                get_static_key_value(it),
                Some(Expr::Ident(_) | Expr::Lit(_) | Expr::Fn(_) | Expr::Arrow(_))
            )
    };
    object.props.iter().any(requires_object_literal) || object.props.iter().all(is_simple)
}

fn get_static_key_value(property: &PropOrSpread) -> Option<&Expr> {
    property.as_prop()?.as_key_value().filter(|it| !it.key.is_computed()).map(|it| &*it.value)
}

/// Whether `body` is `{ return this; }`, the idiom for obtaining the global object.
fn only_returns_this(body: &FunctionBody) -> bool {
    matches!(&body.stmts[..], [Stmt::Return(ReturnStmt { arg: Some(value), .. })] if value.is_this())
}

/// Whether `property` defines a function whose home object or inferred name requires the literal.
fn requires_object_literal(property: &PropOrSpread) -> bool {
    match property.as_prop().map(|it| &**it) {
        Some(Prop::Method(_) | Prop::Getter(_) | Prop::Setter(_)) => true,
        Some(Prop::KeyValue(it)) => !it.key.is_ident() && is_anonymous_function(&it.value),
        _ => false,
    }
}

fn runs_at_definition(member: &ClassMember) -> bool {
    match member {
        ClassMember::StaticBlock(_) => true,
        ClassMember::Method(ClassMethod { function, .. })
        | ClassMember::PrivateMethod(PrivateMethod { function, .. }) => !function.decorators.is_empty(),
        ClassMember::ClassProp(ClassProp { is_static, value, decorators, .. })
        | ClassMember::PrivateProp(PrivateProp { is_static, value, decorators, .. })
        | ClassMember::AutoAccessor(AutoAccessor { is_static, value, decorators, .. }) => {
            !decorators.is_empty() || (*is_static && value.as_ref().is_some_and(|it| !it.is_lit()))
        }
        _ => false,
    }
}

fn is_truthy(value: &Expr) -> bool {
    match value.unwrap_parens() {
        Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) | Expr::Object(_) | Expr::Array(_) | Expr::New(_) => {
            true
        }
        Expr::Lit(Lit::Regex(_) | Lit::Bool(Bool { value: true, .. })) => true,
        Expr::Lit(Lit::Num(number)) => number.value != 0.0,
        Expr::Lit(Lit::Str(text)) => !text.value.is_empty(),
        _ => false,
    }
}
