//! Applies a [`Plan`] to the tree. This file rewrites var scopes, which receive generated variables and
//! helpers.

mod closures;
mod declarations;
mod references;
mod statements;
mod visitor;

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::util::take::Take;
use swc_common::{BytePos, DUMMY_SP, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::VisitMutWith;
use unsugar_syntax::scope::{BindingId, ScopeId, ScopeKind, Scopes};

use super::analysis::is_sloppy_eval_root;
use super::helpers::{RuntimeHelper, Shadowing};
use super::plan::Plan;
use super::untouched::Changes;
use crate::Refusal;
use crate::lower::Annotator;
use crate::lower::build::*;
use crate::lower::hoisting::hoist_statement_vars;
use crate::lower::temporaries::Temporaries;

/// Returns the skipped statements, in the format of `Untouched::statements`. If `changes` is `None`, every
/// statement is visited.
pub(super) fn rewrite_program(
    program: &mut Program,
    scopes: &Scopes,
    plan: &Plan,
    temporaries: &mut Temporaries,
    annotator: Annotator,
    changes: Option<&Changes>,
) -> Result<FxHashMap<Span, BytePos>, Refusal> {
    let mut rewriter = Rewriter {
        scopes,
        plan,
        temporaries,
        annotator,
        changes,
        untouched: FxHashMap::default(),
        var_scope: OpenVarScope::default(),
        local_helpers: None,
        global_helpers: Vec::new(),
        helper_declarations: FxHashMap::default(),
        hoisted: Vec::new(),
        clock: 0,
        last_reference: vec![0; scopes.names().len()],
        last_eval: 0,
        refusal: None,
    };
    match program {
        Program::Script(script) if scopes[ScopeId::ROOT].kind == ScopeKind::Script => {
            rewriter.rewrite_global_code(&mut script.body);
        }
        Program::Script(script) => rewriter.rewrite_body(ScopeId::ROOT, &mut script.body),
        Program::Module(module) => rewriter.rewrite_module(&mut module.body),
    }
    rewriter.refusal.map_or(Ok(rewriter.untouched), Err)
}

struct Rewriter<'a, 'b> {
    scopes: &'a Scopes,
    plan: &'a Plan,
    temporaries: &'a mut Temporaries<'b>,
    annotator: Annotator<'a>,
    /// `None` while every statement must be visited.
    changes: Option<&'a Changes>,
    untouched: FxHashMap<Span, BytePos>,
    var_scope: OpenVarScope,
    /// The helpers to declare in the outermost open var scope, or in the body of a `with` that could shadow
    /// them.
    local_helpers: Option<Vec<(RuntimeHelper, Atom)>>,
    /// The helpers for a script's top-level bindings, which are declared as globals.
    global_helpers: Vec<(RuntimeHelper, Atom)>,
    /// Caches each parsed helper by its name and by whether it is declared in the body of a `with`.
    helper_declarations: FxHashMap<(Atom, bool), FnDecl>,
    /// The initialisation statements of the current block's functions.
    hoisted: Vec<Stmt>,
    clock: u32,
    /// The value of `clock` at the last reference to each name. `last_eval` is its value at the last direct
    /// `eval`.
    last_reference: Vec<u32>,
    last_eval: u32,
    refusal: Option<Refusal>,
}

#[derive(Default)]
struct OpenVarScope {
    /// A `var` declared here would escape the scope.
    forbids_vars: bool,
    /// The scope is a top-level statement of a script, which is being wrapped in an IIFE.
    is_wrapped: bool,
    /// The `var` declarations have been replaced with assignments, so source text cannot be copied.
    is_hoisted: bool,
    is_under_with: bool,
    /// The object of an enclosing `with` may be a proxy, which can intercept any name.
    is_under_possible_proxy: bool,
    /// The Annex B `var`s that are declared outside the wrapper, or that have setters.
    outer_vars: Vec<VarDeclarator>,
    setters: Vec<FnDecl>,
    setter_names: FxHashSet<Atom>,
}

impl Rewriter<'_, '_> {
    /// Records the statement at `span` as untouched and returns true if it contains no change. Advances
    /// `previous_end` to the end of `span`.
    fn skip_if_untouched(&mut self, span: Span, previous_end: &mut BytePos) -> bool {
        let previous_end = std::mem::replace(previous_end, span.hi);
        let is_untouched = !self.var_scope.is_hoisted && self.changes.is_some_and(|it| it.is_untouched(span));
        self.untouched.extend(is_untouched.then_some((span, previous_end)));
        is_untouched
    }

    /// Calls `visit` inside `var_scope`. Returns the `var` statement and the functions that the scope must
    /// declare.
    fn with_var_scope(
        &mut self,
        var_scope: OpenVarScope,
        visit: impl FnOnce(&mut Self),
    ) -> (Option<Stmt>, Vec<FnDecl>) {
        let is_outermost = self.local_helpers.is_none();
        self.local_helpers.get_or_insert_default();
        let outer = std::mem::replace(&mut self.var_scope, var_scope);
        visit(self);
        let OpenVarScope { outer_vars, mut setters, .. } = std::mem::replace(&mut self.var_scope, outer);
        if let Some(helpers) = self.local_helpers.take_if(|_| is_outermost) {
            setters.extend(self.declare_helpers(helpers, false));
        }
        ((!outer_vars.is_empty()).then(|| build_declaration(VarDeclKind::Var, outer_vars)), setters)
    }

    fn rewrite_body(&mut self, scope: ScopeId, statements: &mut Vec<Stmt>) {
        let (forbids_vars, directives) =
            (is_sloppy_eval_root(self.scopes, scope), count_directives(&*statements));
        let (mut prologue, mut parameters) = (None, Vec::new());
        let (outer_vars, functions) =
            self.with_var_scope(OpenVarScope { forbids_vars, ..OpenVarScope::default() }, |this| {
                (prologue, parameters) = (this.build_prologue(scope), this.build_catch_parameters(scope));
                this.rewrite_statement_list(statements);
            });
        if !forbids_vars {
            statements.splice(directives..directives, outer_vars.into_iter().chain(prologue));
            return statements.extend(functions.into_iter().map(Stmt::from));
        }
        let mut code = statements.split_off(directives);
        if !parameters.is_empty() || !functions.is_empty() {
            code = bind_catch_functions(
                functions,
                bind_catch_parameters(parameters, convert_functions_to_vars(code)),
            );
        }
        statements.extend(outer_vars.into_iter().chain(code));
    }

    fn rewrite_module(&mut self, items: &mut Vec<ModuleItem>) {
        let directives = count_directives(items.iter().map_while(ModuleItem::as_stmt));
        let mut prologue = None;
        let (_, functions) = self.with_var_scope(OpenVarScope::default(), |this| {
            prologue = this.build_prologue(ScopeId::ROOT);
            let mut previous_end = BytePos::DUMMY;
            for mut item in take(items) {
                let mut before = Vec::new();
                let span = if is_decorated_export(&item) { DUMMY_SP } else { item.span() };
                let is_untouched = this.skip_if_untouched(span, &mut previous_end);
                match &mut item {
                    _ if is_untouched => {}
                    ModuleItem::Stmt(statement) => this.rewrite_statement(statement, &mut before),
                    ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(ExportDecl {
                        decl: Decl::Var(var),
                        ..
                    })) => {
                        this.rewrite_declaration_in_place(var);
                    }
                    ModuleItem::ModuleDecl(other) => other.visit_mut_with(this),
                }
                items.extend(before.into_iter().map(Into::into).chain([item]));
            }
        });
        items.splice(directives..directives, prologue.map(Into::into));
        items.extend(functions.into_iter().map(|it| Stmt::from(it).into()));
    }

    fn rewrite_global_code(&mut self, statements: &mut Vec<Stmt>) {
        let (directives, var_scopes) = (count_directives(&*statements), &self.plan.analysis.var_scopes);
        let mut statement_scopes =
            var_scopes.iter().enumerate().filter(|it| it.1.statement_index.is_some()).peekable();
        let prologue = self.build_prologue(ScopeId::ROOT);
        let mut previous_end = BytePos::DUMMY;
        for (index, mut current) in take(statements).into_iter().enumerate() {
            let statement_scope = statement_scopes.next_if(|it| it.1.statement_index == Some(index));
            if self.skip_if_untouched(current.span(), &mut previous_end) {
                statements.push(current);
            } else if let Some((var_scope_index, var_scope)) = statement_scope {
                let is_wrapped = self.plan.var_scopes_to_wrap.contains(&var_scope_index);
                self.rewrite_global_statement(current, is_wrapped, var_scope.uses_this, statements);
            } else {
                self.rewrite_statement(&mut current, statements);
                statements.push(current);
            }
        }
        statements.splice(directives..directives, prologue);
        let helpers = take(&mut self.global_helpers);
        statements.extend(self.declare_helpers(helpers, false).into_iter().map(Stmt::from));
    }

    /// Rewrites the top-level statement `current` into `output`. If `is_wrapped`, an IIFE keeps its block
    /// bindings from becoming globals.
    fn rewrite_global_statement(
        &mut self,
        mut current: Stmt,
        is_wrapped: bool,
        uses_this: bool,
        output: &mut Vec<Stmt>,
    ) {
        let span = current.span();
        let outer_vars = if is_wrapped { hoist_statement_vars(&mut current) } else { Vec::new() };
        let mut code = Vec::new();
        let is_hoisted = !outer_vars.is_empty();
        let var_scope = OpenVarScope {
            forbids_vars: !is_wrapped,
            is_wrapped,
            is_hoisted,
            outer_vars,
            ..OpenVarScope::default()
        };
        let (outer_vars, functions) =
            self.with_var_scope(var_scope, |this| this.rewrite_statement(&mut current, &mut code));
        output.extend(outer_vars);
        match current {
            // In a function's body a leading string would be a directive.
            Stmt::Block(block) if is_wrapped && count_directives(&block.stmts) == 0 => {
                code.extend(block.stmts)
            }
            other => code.push(other),
        }
        if !is_wrapped {
            return output.extend(bind_catch_functions(functions, code));
        }
        self.annotator.annotate_span(span, |_| {
            "Put in a function, so that the variables of its blocks don't become globals.".into()
        });
        code.extend(functions.into_iter().map(Stmt::from));
        let callee = parenthesize(build_function(&[], code).into());
        let expr = if uses_this {
            build_call(build_member(DUMMY_SP, callee, "call").into(), [ThisExpr { span: DUMMY_SP }.into()])
        } else {
            build_call(callee, [])
        };
        output.push(ExprStmt { span, expr }.into());
    }

    /// Registers `helper` for declaration and returns its name. The helper is global if `binding` is.
    fn require_helper(&mut self, helper: RuntimeHelper, binding: Option<BindingId>) -> Atom {
        let is_global = |id: BindingId| self.scopes[self.scopes[id].scope].kind == ScopeKind::Script;
        let (list, name) = match &mut self.local_helpers {
            Some(list) if !binding.is_some_and(is_global) => {
                (list, self.temporaries.intern_name(helper.base_name(), self.plan.analysis.has_dynamic_scope))
            }
            // Other scripts share the global scope, so the name includes the source hash.
            _ => (
                &mut self.global_helpers,
                self.temporaries.intern_name(&format!("global_{}", helper.base_name()), true),
            ),
        };
        if list.iter().all(|it| it.0 != helper) {
            list.push((helper, name.clone()));
        }
        name
    }

    fn declare_helpers(&mut self, helpers: Vec<(RuntimeHelper, Atom)>, is_under_with: bool) -> Vec<FnDecl> {
        let shadows = if is_under_with { Shadowing::WithObject } else { Shadowing::Variables(self.scopes) };
        let declared = helpers.into_iter().map(|(helper, name)| {
            let declaration =
                self.helper_declarations.entry((name, is_under_with)).or_insert_with_key(|key| {
                    helper.build_declaration(
                        &key.0,
                        &self.temporaries.intern_name("undeclared", true),
                        shadows,
                    )
                });
            declaration.clone()
        });
        declared.collect()
    }

    fn intern_temporary(&mut self, base_name: &str) -> Atom {
        self.temporaries.intern_name(base_name, self.plan.analysis.has_dynamic_scope)
    }
}

/// Whether `item` exports a decorated class, whose decorators may lie outside `item.span()`.
fn is_decorated_export(item: &ModuleItem) -> bool {
    let class = match item.as_module_decl() {
        Some(ModuleDecl::ExportDecl(it)) => it.decl.as_class().map(|it| &it.class),
        Some(ModuleDecl::ExportDefaultDecl(it)) => it.decl.as_class().map(|it| &it.class),
        _ => None,
    };
    class.is_some_and(|it| !it.decorators.is_empty())
}

/// `try { throw value; } catch (name) { body }` for each of `parameters`, the first outermost.
fn bind_catch_parameters(parameters: Vec<(Atom, Box<Expr>)>, body: Vec<Stmt>) -> Vec<Stmt> {
    parameters.into_iter().rfold(body, |stmts, (name, arg)| {
        let block = BlockStmt { stmts: vec![ThrowStmt { span: DUMMY_SP, arg }.into()], ..Default::default() };
        let body = BlockStmt { stmts, ..Default::default() };
        let handler = CatchClause { span: DUMMY_SP, param: Some(build_ident(&name).into()), body };
        vec![TryStmt { span: DUMMY_SP, block, handler: Some(handler), finalizer: None }.into()]
    })
}

fn bind_catch_functions(functions: Vec<FnDecl>, body: Vec<Stmt>) -> Vec<Stmt> {
    let parameter =
        |it: FnDecl| (it.ident.sym.clone(), FnExpr { ident: Some(it.ident), function: it.function }.into());
    bind_catch_parameters(functions.into_iter().map(parameter).collect(), body)
}

/// Converts the function declarations in `statements` to leading `var`s. Inside a generated `catch` block
/// they would be block-scoped.
fn convert_functions_to_vars(mut statements: Vec<Stmt>) -> Vec<Stmt> {
    let mut functions = Vec::new();
    statements.retain_mut(|statement| {
        let Stmt::Decl(Decl::Fn(declared)) = skip_labels_mut(statement) else { return true };
        let variable = build_declarator(declared.ident.take(), Some(declared.function.take().into()));
        functions.push(build_declaration(VarDeclKind::Var, vec![variable]));
        false
    });
    functions.append(&mut statements);
    functions
}
