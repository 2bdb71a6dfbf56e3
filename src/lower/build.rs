//! Builders and predicates for AST nodes. A built node has a dummy span unless one is passed in.

use swc_atoms::Atom;
use swc_common::{DUMMY_SP, Span, Spanned};
use swc_ecma_ast::*;
use unsugar_syntax::scope::get_directive;

pub fn build_ident(name: &Atom) -> Ident {
    Ident::new_no_ctxt(name.clone(), DUMMY_SP)
}

/// An identifier whose span is `anchor`, which attaches an `--explain` annotation to it.
pub fn build_anchored_ident(name: &Atom, anchor: Span) -> Ident {
    Ident::new_no_ctxt(name.clone(), anchor)
}

pub fn build_read(name: &Atom) -> Box<Expr> {
    build_ident(name).into()
}

pub fn build_boolean(value: bool) -> Box<Expr> {
    Lit::Bool(Bool { span: DUMMY_SP, value }).into()
}

pub fn build_zero() -> Box<Expr> {
    Lit::Num(Number { span: DUMMY_SP, value: 0.0, raw: None }).into()
}

/// `void 0`, since a program may declare its own `undefined`.
pub fn build_undefined() -> Box<Expr> {
    UnaryExpr { span: DUMMY_SP, op: UnaryOp::Void, arg: build_zero() }.into()
}

pub fn parenthesize(expr: Box<Expr>) -> Box<Expr> {
    ParenExpr { span: DUMMY_SP, expr }.into()
}

pub fn build_not(operand: Box<Expr>) -> Box<Expr> {
    let span = operand.span();
    let binds_tighter = matches!(*operand, Expr::Ident(_) | Expr::Member(_) | Expr::Call(_) | Expr::Paren(_));
    let arg = if binds_tighter { operand } else { parenthesize(operand) };
    UnaryExpr { span, op: UnaryOp::Bang, arg }.into()
}

/// Builds `a, b, c`. Returns a single expression unchanged, and `None` if `exprs` is empty.
pub fn build_sequence(exprs: impl IntoIterator<Item = Box<Expr>>) -> Option<Box<Expr>> {
    let mut exprs: Vec<_> = exprs.into_iter().collect();
    match &exprs[..] {
        [first, .., last] => Some(SeqExpr { span: first.span().with_hi(last.span_hi()), exprs }.into()),
        _ => exprs.pop(),
    }
}

pub fn build_name_assignment(name: &Atom, value: Box<Expr>) -> Box<Expr> {
    let right = if value.is_seq() { parenthesize(value) } else { value };
    AssignExpr { span: DUMMY_SP, op: AssignOp::Assign, left: build_ident(name).into(), right }.into()
}

/// Builds `target = value`, the expression form of a declarator.
pub fn build_assignment(span: Span, target: Pat, value: Box<Expr>) -> AssignExpr {
    let left = AssignTarget::try_from(target).expect("a declaration binds a name or a pattern");
    AssignExpr { span, op: AssignOp::Assign, left, right: value }
}

pub fn build_string(text: &str) -> Box<Expr> {
    Lit::Str(text.into()).into()
}

pub fn build_array(elements: impl IntoIterator<Item = Box<Expr>>) -> Box<Expr> {
    ArrayLit { span: DUMMY_SP, elems: elements.into_iter().map(|it| Some(it.into())).collect() }.into()
}

pub fn build_object(properties: impl IntoIterator<Item = Prop>) -> Box<Expr> {
    ObjectLit { span: DUMMY_SP, props: properties.into_iter().map(|it| Box::new(it).into()).collect() }.into()
}

pub fn build_member(span: Span, obj: Box<Expr>, name: &str) -> MemberExpr {
    MemberExpr { span, obj, prop: IdentName::from(name).into() }
}

pub fn build_call(callee: Box<Expr>, arguments: impl IntoIterator<Item = Box<Expr>>) -> Box<Expr> {
    let args = arguments.into_iter().map(Into::into).collect();
    CallExpr { callee: callee.into(), args, ..Default::default() }.into()
}

pub fn build_function(parameters: &[Atom], stmts: Vec<Stmt>) -> Box<Function> {
    let params = parameters.iter().map(|it| Pat::from(build_ident(it)).into()).collect();
    Box::new(Function { params, body: Some(FunctionBody { span: DUMMY_SP, stmts }), ..Default::default() })
}

pub fn build_return(value: Box<Expr>) -> Stmt {
    ReturnStmt { span: DUMMY_SP, arg: Some(value) }.into()
}

pub fn build_statement(expr: Box<Expr>) -> Stmt {
    ExprStmt { span: expr.span(), expr }.into()
}

pub fn build_block(span: Span, stmts: Vec<Stmt>) -> Stmt {
    BlockStmt { span, stmts, ..Default::default() }.into()
}

/// Returns the element of `statements` if there is exactly one, and otherwise a block of them.
pub fn build_single_statement(statements: Vec<Stmt>) -> Stmt {
    match <[Stmt; 1]>::try_from(statements) {
        Ok([only]) => only,
        Err(several) => build_block(DUMMY_SP, several),
    }
}

pub fn build_if(test: Box<Expr>, then: Stmt, otherwise: Option<Stmt>) -> Stmt {
    IfStmt { span: DUMMY_SP, test, cons: Box::new(then), alt: otherwise.map(Box::new) }.into()
}

pub fn build_declarator(name: impl Into<Pat>, init: Option<Box<Expr>>) -> VarDeclarator {
    VarDeclarator { span: DUMMY_SP, name: name.into(), init, definite: false }
}

pub fn build_declaration(kind: VarDeclKind, decls: Vec<VarDeclarator>) -> Stmt {
    VarDecl { kind, decls, ..Default::default() }.into()
}

pub fn build_let(name: impl Into<Pat>, init: Option<Box<Expr>>) -> Stmt {
    build_declaration(VarDeclKind::Let, vec![build_declarator(name, init)])
}

/// The statement under any labels.
pub fn skip_labels(mut statement: &Stmt) -> &Stmt {
    while let Stmt::Labeled(labelled) = statement {
        statement = &labelled.body;
    }
    statement
}

pub fn skip_labels_mut(mut statement: &mut Stmt) -> &mut Stmt {
    while let Stmt::Labeled(labelled) = statement {
        statement = &mut labelled.body;
    }
    statement
}

/// How many of `statements` form the directive prologue.
pub fn count_directives<'a>(statements: impl IntoIterator<Item = &'a Stmt>) -> usize {
    statements.into_iter().map_while(get_directive).count()
}

/// #sec-isanonymousfunctiondefinition
pub fn is_anonymous_function(expr: &Expr) -> bool {
    matches!(
        expr.unwrap_parens(),
        Expr::Arrow(_) | Expr::Fn(FnExpr { ident: None, .. }) | Expr::Class(ClassExpr { ident: None, .. })
    )
}

/// `(0, f)`: assigned directly, an anonymous function would take the temporary's name.
pub fn keep_anonymous(value: Box<Expr>) -> Box<Expr> {
    if is_anonymous_function(&value) {
        SeqExpr { span: DUMMY_SP, exprs: vec![build_zero(), value] }.into()
    } else {
        value
    }
}

/// Whether any function or class expression, in any code, may have the identifier `name`.
pub fn can_name_function(name: &Atom) -> bool {
    !name.is_reserved() && !name.is_reserved_in_strict_mode(true) && !name.is_reserved_in_strict_bind()
}

/// Whether the object of a `with` may be, or inherit from, a proxy.
pub fn may_be_proxy(object: &Expr) -> bool {
    object.unwrap_parens().as_object().is_none_or(|it| it.props.iter().any(sets_prototype))
}

fn sets_prototype(property: &PropOrSpread) -> bool {
    match property.as_prop().and_then(|it| it.as_key_value()).map(|it| &it.key) {
        Some(PropName::Ident(key)) => key.sym == "__proto__",
        Some(PropName::Str(key)) => key.value == "__proto__",
        _ => false,
    }
}
