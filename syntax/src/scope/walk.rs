//! Walks the tree, and records each node's scopes, declarations and references.

use swc_atoms::Atom;
use swc_common::{Span, Spanned, SyntaxContext};
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith};

use super::declare::Analyzer;
use super::{
    Access, BindingKind, FunctionKind, ScopeId, ScopeKind, has_use_strict, implicit, is_direct_eval,
};

/// How the names in a pattern are declared and accessed.
#[derive(Clone, Copy)]
struct PatternMode {
    declares: Option<BindingKind>,
    access: Access,
    exported: bool,
}

impl PatternMode {
    const ASSIGNED: Self = Self { declares: None, access: Access::Write, exported: false };

    fn for_declaration(kind: BindingKind) -> Self {
        Self { declares: Some(kind), access: Access::Declare, exported: false }
    }
}

enum CallableBody<'a> {
    Statements(&'a mut FunctionBody),
    Expression(&'a mut Expr),
}

impl Analyzer {
    fn visit_pattern_name(&mut self, ident: &mut Ident, mode: PatternMode) {
        if let Some(kind) = mode.declares {
            let id = self.declare_binding(&ident.sym, ident.span, kind);
            self.binding_mut(id).exported |= mode.exported;
        }
        self.add_reference(ident, mode.access);
    }

    fn visit_pattern(&mut self, pattern: &mut Pat, mode: PatternMode) {
        match pattern {
            Pat::Ident(it) => self.visit_pattern_name(&mut it.id, mode),
            Pat::Array(it) => self.visit_array_pattern(it, mode),
            Pat::Object(it) => self.visit_object_pattern(it, mode),
            Pat::Rest(it) => self.visit_pattern(&mut it.arg, mode),
            Pat::Assign(it) => {
                self.visit_pattern(&mut it.left, mode);
                it.right.visit_mut_with(self);
            }
            Pat::Expr(it) => self.visit_reference_expression(it, Access::Write),
            Pat::Invalid(_) => {}
        }
    }

    fn visit_array_pattern(&mut self, pattern: &mut ArrayPat, mode: PatternMode) {
        pattern.elems.iter_mut().flatten().for_each(|element| self.visit_pattern(element, mode));
    }

    fn visit_object_pattern(&mut self, pattern: &mut ObjectPat, mode: PatternMode) {
        for property in &mut pattern.props {
            match property {
                ObjectPatProp::KeyValue(it) => {
                    it.key.visit_mut_with(self);
                    self.visit_pattern(&mut it.value, mode);
                }
                ObjectPatProp::Assign(it) => {
                    self.visit_pattern_name(&mut it.key.id, mode);
                    it.value.visit_mut_with(self);
                }
                ObjectPatProp::Rest(it) => self.visit_pattern(&mut it.arg, mode),
            }
        }
    }

    /// An expression used as a reference: written, deleted or called.
    fn visit_reference_expression(&mut self, expr: &mut Expr, access: Access) {
        match expr.unwrap_parens_mut() {
            Expr::Ident(ident) => self.add_reference(ident, access),
            Expr::Member(member) => member.visit_mut_children_with(self),
            other => other.visit_mut_with(self),
        }
    }

    fn visit_declaration(&mut self, declaration: &mut Decl, exported: bool) {
        match declaration {
            Decl::Var(it) => self.visit_variable_declaration(it, exported, false),
            Decl::Using(it) => it.visit_mut_with(self),
            Decl::Fn(it) => self.visit_function_declaration(&mut it.ident, &mut it.function, exported),
            Decl::Class(it) => self.visit_class_declaration(&mut it.ident, &mut it.class, exported),
            _ => {}
        }
    }

    fn visit_variable_declaration(&mut self, declaration: &mut VarDecl, exported: bool, in_loop_head: bool) {
        let kind = match declaration.kind {
            VarDeclKind::Var => BindingKind::Var,
            VarDeclKind::Let => BindingKind::Let,
            VarDeclKind::Const => BindingKind::Const,
        };
        for declarator in &mut declaration.decls {
            let assigns = kind == BindingKind::Var && (in_loop_head || declarator.init.is_some());
            let access = if assigns { Access::Write } else { Access::Declare };
            self.visit_pattern(&mut declarator.name, PatternMode { declares: Some(kind), access, exported });
            declarator.init.visit_mut_with(self);
        }
    }

    fn visit_function_declaration(&mut self, ident: &mut Ident, function: &mut Function, exported: bool) {
        let id = self.declare_function(&ident.sym, ident.span, !function.is_async && !function.is_generator);
        self.binding_mut(id).exported |= exported;
        self.add_reference(ident, Access::Declare);
        self.visit_function(function, FunctionKind::Plain);
    }

    fn visit_class_declaration(&mut self, ident: &mut Ident, class: &mut Class, exported: bool) {
        self.visit_pattern_name(
            ident,
            PatternMode { exported, ..PatternMode::for_declaration(BindingKind::Class) },
        );
        self.visit_class(class, Some(ident));
    }

    fn declare_default_export(&mut self, span: Span) {
        let id = self.declare_binding(&implicit::DEFAULT_EXPORT.into(), span, BindingKind::Let);
        self.binding_mut(id).exported = true;
    }

    fn visit_function(&mut self, function: &mut Function, kind: FunctionKind) -> ScopeId {
        function.decorators.visit_mut_with(self);
        let parameters = function.params.iter_mut().map(|it| &mut it.pat).collect();
        let body = function.body.as_mut().map(CallableBody::Statements);
        self.visit_parameters_and_body(kind, function.span, &mut function.ctxt, parameters, body)
    }

    fn visit_parameters_and_body(
        &mut self,
        kind: FunctionKind,
        span: Span,
        ctxt: &mut SyntaxContext,
        parameters: Vec<&mut Pat>,
        body: Option<CallableBody>,
    ) -> ScopeId {
        let id = self.add_scope_by_ctxt(ScopeKind::Function(kind), span, ctxt);
        let scope = self.scope_mut(id);
        scope.strict |= matches!(&body, Some(CallableBody::Statements(body)) if has_use_strict(&body.stmts));
        scope.has_simple_parameters = parameters.iter().all(|it| it.is_ident());
        let has_expressions = parameters.iter().any(|it| contains_expression(it));
        self.with_scope(id, |this| {
            if kind == FunctionKind::DerivedConstructor {
                // Every return from a derived constructor checks that `this` is initialised.
                this.add_implicit_reference(implicit::THIS);
            }
            for parameter in parameters {
                this.visit_pattern(parameter, PatternMode::for_declaration(BindingKind::Parameter));
            }
            let mut visit_body = |span, visit: &mut dyn FnMut(&mut Self)| {
                let scope =
                    if has_expressions { this.add_scope_by_position(ScopeKind::Body, span) } else { id };
                this.with_scope(scope, visit);
            };
            match body {
                Some(CallableBody::Statements(body)) => {
                    visit_body(body.span, &mut |it| body.stmts.visit_mut_with(it))
                }
                Some(CallableBody::Expression(body)) => {
                    visit_body(body.span(), &mut |it| body.visit_mut_with(it))
                }
                None => {}
            }
        });
        id
    }

    fn visit_class(&mut self, class: &mut Class, name: Option<&Ident>) {
        class.decorators.visit_mut_with(self);
        let scope = self.add_scope_by_ctxt(ScopeKind::Class, class.span, &mut class.ctxt);
        self.with_scope(scope, |this| {
            if let Some(name) = name {
                this.declare_binding(&name.sym, name.span, BindingKind::ClassName);
            }
            class.super_class.visit_mut_with(this);
            // The heritage sees the class's name, but not its private names.
            let members = this.add_scope_by_position(ScopeKind::Class, class.span);
            this.with_scope(members, |this| {
                let fields = [FunctionKind::InstanceFields, FunctionKind::StaticFields]
                    .map(|kind| this.add_scope_by_position(ScopeKind::Function(kind), class.span));
                for (index, member) in class.body.iter_mut().enumerate() {
                    this.visit_class_member(member, index, fields, class.super_class.is_some());
                }
            });
        });
    }

    /// `fields` holds the scopes of the instance fields and of the static ones.
    fn visit_class_member(
        &mut self,
        member: &mut ClassMember,
        index: usize,
        fields: [ScopeId; 2],
        derived: bool,
    ) {
        let visit_field = |this: &mut Self, is_static: bool, value: &mut Option<Box<Expr>>| {
            this.with_scope(fields[usize::from(is_static)], |this| value.visit_mut_with(this));
        };
        let declare_member_binding = |this: &mut Self, is_static: bool, span: Span| {
            let name = Atom::from(implicit::format_class_member_name(index));
            this.declare_binding(&name, span, BindingKind::Implicit);
            this.with_scope(fields[usize::from(is_static)], |this| {
                _ = this.add_reference_by_name(&name, Access::Read)
            });
        };
        let declare_private_key = |this: &mut Self, key: &mut PrivateName, kind, is_static: bool| {
            this.declare_private(key, kind, is_static);
            this.with_scope(fields[usize::from(is_static)], |this| key.visit_mut_with(this));
        };
        match member {
            ClassMember::Constructor(it) => {
                let kind =
                    if derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor };
                let parameters =
                    it.params.iter_mut().filter_map(|it| it.as_mut_param()).map(|it| &mut it.pat);
                self.visit_parameters_and_body(
                    kind,
                    it.span,
                    &mut it.ctxt,
                    parameters.collect(),
                    it.body.as_mut().map(CallableBody::Statements),
                );
            }
            ClassMember::Method(it) => it.visit_mut_children_with(self),
            ClassMember::PrivateMethod(it) => {
                declare_private_key(self, &mut it.key, it.kind, it.is_static);
                declare_member_binding(self, it.is_static, it.span);
                it.function.visit_mut_with(self);
            }
            ClassMember::ClassProp(it) => {
                it.decorators.visit_mut_with(self);
                it.key.visit_mut_with(self);
                if it.key.is_computed() {
                    declare_member_binding(self, it.is_static, it.span);
                }
                visit_field(self, it.is_static, &mut it.value);
            }
            ClassMember::PrivateProp(it) => {
                it.decorators.visit_mut_with(self);
                declare_private_key(self, &mut it.key, MethodKind::Method, it.is_static);
                visit_field(self, it.is_static, &mut it.value);
            }
            ClassMember::AutoAccessor(it) => {
                it.decorators.visit_mut_with(self);
                match &mut it.key {
                    Key::Private(key) => declare_private_key(self, key, MethodKind::Method, it.is_static),
                    Key::Public(key) => key.visit_mut_with(self),
                }
                visit_field(self, it.is_static, &mut it.value);
            }
            ClassMember::StaticBlock(it) => self.with_scope(fields[1], |this| {
                let kind = ScopeKind::Function(FunctionKind::StaticBlock);
                let scope = this.add_scope_by_ctxt(kind, it.span, &mut it.body.ctxt);
                this.with_scope(scope, |this| it.body.stmts.visit_mut_with(this));
            }),
            ClassMember::Empty(_) | ClassMember::TsIndexSignature(_) => {}
        }
    }

    fn add_implicit_reference(&mut self, name: &str) {
        self.add_reference_by_name(&name.into(), Access::Read);
    }

    fn add_loop_scope(&mut self, span: Span, is_lexical: bool) -> ScopeId {
        if is_lexical { self.add_scope_by_position(ScopeKind::Loop, span) } else { self.current }
    }

    /// `iterated_value` is evaluated in the scope of the bindings of `head`, which are then in their TDZ.
    fn visit_for_in_or_of(
        &mut self,
        span: Span,
        head: &mut ForHead,
        iterated_value: &mut Expr,
        body: &mut Stmt,
    ) {
        let is_lexical =
            head.is_using_decl() || head.as_var_decl().is_some_and(|it| it.kind != VarDeclKind::Var);
        let scope = self.add_loop_scope(span, is_lexical);
        self.with_scope(scope, |this| {
            match head {
                ForHead::VarDecl(it) => this.visit_variable_declaration(it, false, true),
                ForHead::UsingDecl(it) => it.visit_mut_with(this),
                ForHead::Pat(it) => this.visit_pattern(it, PatternMode::ASSIGNED),
            }
            iterated_value.visit_mut_with(this);
            body.visit_mut_with(this);
        });
    }
}

/// #sec-static-semantics-containsexpression
fn contains_expression(pattern: &Pat) -> bool {
    match pattern {
        Pat::Assign(_) => true,
        Pat::Rest(it) => contains_expression(&it.arg),
        Pat::Array(it) => it.elems.iter().flatten().any(contains_expression),
        Pat::Object(it) => it.props.iter().any(|property| match property {
            ObjectPatProp::KeyValue(it) => it.key.is_computed() || contains_expression(&it.value),
            ObjectPatProp::Assign(it) => it.value.is_some(),
            ObjectPatProp::Rest(it) => contains_expression(&it.arg),
        }),
        Pat::Ident(_) | Pat::Expr(_) | Pat::Invalid(_) => false,
    }
}

impl VisitMut for Analyzer {
    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Ident(ident) => self.add_reference(ident, Access::Read),
            Expr::This(_) => self.add_implicit_reference(implicit::THIS),
            Expr::MetaProp(it) if it.kind == MetaPropKind::NewTarget => {
                self.add_implicit_reference(implicit::NEW_TARGET)
            }
            Expr::Member(member) => {
                match &mut *member.obj {
                    Expr::Ident(object) => self.add_reference(object, Access::ReadProperty),
                    object => object.visit_mut_with(self),
                }
                member.prop.visit_mut_with(self);
            }
            Expr::Update(it) => self.visit_reference_expression(&mut it.arg, Access::Write),
            Expr::Unary(it) if it.op == UnaryOp::Delete => {
                self.visit_reference_expression(&mut it.arg, Access::Read)
            }
            Expr::TaggedTpl(it) => {
                self.visit_reference_expression(&mut it.tag, Access::Read);
                it.tpl.visit_mut_with(self);
            }
            _ => expr.visit_mut_children_with(self),
        }
    }

    fn visit_mut_call_expr(&mut self, call: &mut CallExpr) {
        if is_direct_eval(call) {
            self.eval_scopes.push(self.current);
        }
        match &mut call.callee {
            Callee::Expr(callee) => self.visit_reference_expression(callee, Access::Read),
            Callee::Super(callee) => {
                callee.visit_mut_with(self);
                self.add_implicit_reference(implicit::NEW_TARGET);
            }
            Callee::Import(_) => {}
        }
        call.args.visit_mut_with(self);
    }

    fn visit_mut_opt_call(&mut self, call: &mut OptCall) {
        self.visit_reference_expression(&mut call.callee, Access::Read);
        call.args.visit_mut_with(self);
    }

    fn visit_mut_super(&mut self, _: &mut Super) {
        self.add_implicit_reference(implicit::THIS);
        self.add_implicit_reference(implicit::CALLEE);
    }

    fn visit_mut_private_name(&mut self, name: &mut PrivateName) {
        let reference = self.add_reference_by_name(&format!("#{}", name.name).into(), Access::Read);
        self.required_references.push((reference, name.span));
    }

    fn visit_mut_prop(&mut self, property: &mut Prop) {
        match property {
            Prop::Shorthand(ident) => self.add_reference(ident, Access::Read),
            _ => property.visit_mut_children_with(self),
        }
    }

    fn visit_mut_assign_target(&mut self, target: &mut AssignTarget) {
        match target {
            AssignTarget::Simple(SimpleAssignTarget::Ident(it)) => {
                self.add_reference(&mut it.id, Access::Write)
            }
            AssignTarget::Simple(SimpleAssignTarget::Paren(it)) => {
                self.visit_reference_expression(&mut it.expr, Access::Write)
            }
            AssignTarget::Pat(AssignTargetPat::Array(it)) => {
                self.visit_array_pattern(it, PatternMode::ASSIGNED)
            }
            AssignTarget::Pat(AssignTargetPat::Object(it)) => {
                self.visit_object_pattern(it, PatternMode::ASSIGNED)
            }
            _ => target.visit_mut_children_with(self),
        }
    }

    /// Called only for methods and accessors.
    fn visit_mut_function(&mut self, method: &mut Function) {
        self.visit_function(method, FunctionKind::Method);
    }

    fn visit_mut_fn_expr(&mut self, expr: &mut FnExpr) {
        let scope = self.visit_function(&mut expr.function, FunctionKind::Plain);
        if let Some(ident) = &expr.ident {
            let name = self.intern_name(&ident.sym);
            self.function_names.insert(scope, (name, ident.span));
            self.scope_mut(scope).name_filter |= name.get_filter_bit();
        }
    }

    fn visit_mut_arrow_expr(&mut self, arrow: &mut ArrowExpr) {
        let body = match &mut *arrow.body {
            ArrowFunctionBody::FunctionBody(it) => CallableBody::Statements(it),
            ArrowFunctionBody::Expr(it) => CallableBody::Expression(it),
        };
        self.visit_parameters_and_body(
            FunctionKind::Arrow,
            arrow.span,
            &mut arrow.ctxt,
            arrow.params.iter_mut().collect(),
            Some(body),
        );
    }

    fn visit_mut_class_expr(&mut self, expr: &mut ClassExpr) {
        self.visit_class(&mut expr.class, expr.ident.as_ref());
    }

    fn visit_mut_decl(&mut self, declaration: &mut Decl) {
        self.visit_declaration(declaration, false);
    }

    fn visit_mut_var_decl(&mut self, declaration: &mut VarDecl) {
        self.visit_variable_declaration(declaration, false, false);
    }

    fn visit_mut_using_decl(&mut self, declaration: &mut UsingDecl) {
        for declarator in &mut declaration.decls {
            self.visit_pattern(&mut declarator.name, PatternMode::for_declaration(BindingKind::Using));
            declarator.init.visit_mut_with(self);
        }
    }

    fn visit_mut_block_stmt(&mut self, block: &mut BlockStmt) {
        let scope = self.add_scope_by_ctxt(ScopeKind::Block, block.span, &mut block.ctxt);
        self.with_scope(scope, |this| block.stmts.visit_mut_with(this));
    }

    fn visit_mut_switch_stmt(&mut self, switch: &mut SwitchStmt) {
        switch.discriminant.visit_mut_with(self);
        let scope = self.add_scope_by_ctxt(ScopeKind::Switch, switch.span, &mut switch.body_ctxt);
        self.with_scope(scope, |this| switch.cases.visit_mut_with(this));
    }

    fn visit_mut_catch_clause(&mut self, clause: &mut CatchClause) {
        let scope = self.add_scope_by_position(ScopeKind::Catch, clause.span);
        self.with_scope(scope, |this| {
            if let Some(pattern) = &mut clause.param {
                let kind =
                    if pattern.is_ident() { BindingKind::CatchName } else { BindingKind::CatchPattern };
                this.visit_pattern(pattern, PatternMode::for_declaration(kind));
            }
            clause.body.visit_mut_with(this);
        });
    }

    fn visit_mut_with_stmt(&mut self, with: &mut WithStmt) {
        with.obj.visit_mut_with(self);
        let scope = self.add_scope_by_position(ScopeKind::With, with.span);
        self.with_scope(scope, |this| with.body.visit_mut_with(this));
    }

    fn visit_mut_for_stmt(&mut self, node: &mut ForStmt) {
        let is_lexical =
            matches!(&node.init, Some(VarDeclOrExpr::VarDecl(it)) if it.kind != VarDeclKind::Var);
        let scope = self.add_loop_scope(node.span, is_lexical);
        self.with_scope(scope, |this| node.visit_mut_children_with(this));
    }

    fn visit_mut_for_in_stmt(&mut self, node: &mut ForInStmt) {
        self.visit_for_in_or_of(node.span, &mut node.left, &mut node.right, &mut node.body);
    }

    fn visit_mut_for_of_stmt(&mut self, node: &mut ForOfStmt) {
        self.visit_for_in_or_of(node.span, &mut node.left, &mut node.right, &mut node.body);
    }

    fn visit_mut_module_decl(&mut self, declaration: &mut ModuleDecl) {
        match declaration {
            ModuleDecl::Import(import) => {
                for specifier in &mut import.specifiers {
                    self.visit_pattern_name(
                        specifier.local_mut(),
                        PatternMode::for_declaration(BindingKind::Import),
                    );
                }
            }
            ModuleDecl::ExportDecl(export) => self.visit_declaration(&mut export.decl, true),
            ModuleDecl::ExportNamed(export) if export.src.is_none() => {
                for specifier in export.specifiers.iter_mut().filter_map(|it| it.as_mut_named()) {
                    if let ModuleExportName::Ident(local) = &mut specifier.orig {
                        self.required_references.push((self.analysis.references.len(), local.span));
                        self.add_reference(local, Access::Read);
                    }
                }
            }
            ModuleDecl::ExportDefaultDecl(export) => match &mut export.decl {
                DefaultDecl::Fn(FnExpr { ident: Some(name), function }) => {
                    self.visit_function_declaration(name, function, true)
                }
                DefaultDecl::Class(ClassExpr { ident: Some(name), class }) => {
                    self.visit_class_declaration(name, class, true)
                }
                anonymous => {
                    self.declare_default_export(export.span);
                    anonymous.visit_mut_with(self);
                }
            },
            ModuleDecl::ExportDefaultExpr(export) => {
                self.declare_default_export(export.span);
                export.expr.visit_mut_with(self);
            }
            _ => {}
        }
    }
}
