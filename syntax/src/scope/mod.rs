//! Scope analysis: resolves each name to its declaration, and determines which bindings are captured.
//!
//! The early errors, the lowering passes and the compiler share this analysis. It stores ids in the `ctxt`
//! fields that swc keeps for hygiene, so a modified tree must be analysed again.

mod declare;
mod resolve;
mod walk;

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::{BytePos, Span, SyntaxContext};
use swc_ecma_ast::{CallExpr, Callee, Expr, Ident, Lit, Program, Stmt};
use swc_ecma_visit::VisitMutWith;

use crate::{EvalContext, Goal, SyntaxError};

/// The names of bindings that exist without a declaration.
pub mod implicit {
    pub const THIS: &str = "this";
    pub const NEW_TARGET: &str = "new.target";
    /// The running function, through which `super` finds its parent.
    pub const CALLEE: &str = "%callee";
    pub const DEFAULT_EXPORT: &str = "*default*";

    /// Holds the computed key or the private method of a class's member until instances need it.
    pub fn format_class_member_name(index: usize) -> String {
        format!("%member{index}")
    }
}

/// The prefix of internal names, which are not valid identifiers. They bypass `with` and never become
/// globals.
pub const HIDDEN_PREFIX: char = '%';

/// Finds the scopes of `program`, and reports redeclared and undeclared names.
pub fn analyze(program: &mut Program, goal: &Goal) -> Result<Scopes, SyntaxError> {
    let mut analyzer = declare::Analyzer::new(program, goal);
    program.visit_mut_with(&mut analyzer);
    analyzer.finish_analysis()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BindingId(u32);

impl ScopeId {
    pub const ROOT: Self = Self(0);

    /// The scope that a block, static block, switch, class or function node opens, from its `ctxt`.
    pub fn from_ctxt(ctxt: SyntaxContext) -> Self {
        Self(ctxt.as_u32())
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BindingId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScopeKind {
    Script,
    Module,
    CommonJs,
    Eval,
    /// The parameters and, unless they contain expressions, the body too.
    Function(FunctionKind),
    /// The body of a function whose parameters contain expressions.
    Body,
    Block,
    Switch,
    /// The head of any kind of `for`.
    Loop,
    Catch,
    With,
    /// A class has two scopes: an outer one for its name, and an inner one for its private names.
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    Plain,
    Arrow,
    Method,
    BaseConstructor,
    DerivedConstructor,
    /// All the instance fields of a class.
    InstanceFields,
    /// All the static fields and static blocks of a class.
    StaticFields,
    /// Nested in [`Self::StaticFields`], whose `this` it uses.
    StaticBlock,
}

impl FunctionKind {
    pub fn has_own_this(self) -> bool {
        !matches!(self, Self::Arrow | Self::StaticBlock)
    }
}

#[derive(Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub span: Span,
    pub parent: Option<ScopeId>,
    /// The nearest function scope, this one included, or the root.
    pub function: ScopeId,
    /// In order of declaration.
    pub bindings: Vec<BindingId>,
    pub strict: bool,
    /// This scope or a nested one contains a direct `eval`.
    pub contains_eval: bool,
    /// A sloppy direct `eval` can add variables to this scope.
    pub extensible: bool,
    /// Some of the bindings are looked up by name, because of `eval` or `with`.
    pub has_dynamic_lookup: bool,
    /// The function's parameters alias the elements of `arguments`.
    pub maps_arguments: bool,
    has_simple_parameters: bool,
    /// A Bloom filter of the names that this scope binds or may bind lazily. See [`NameId::get_filter_bit`].
    name_filter: u64,
}

impl Scope {
    /// Whether `var` declarations are hoisted to this scope.
    pub fn is_var_scope(&self) -> bool {
        use ScopeKind::*;
        matches!(self.kind, Script | Module | CommonJs | Eval | Function(_) | Body)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Var,
    /// A function declared directly in a script, a function body or an `eval`.
    Function,
    /// A `var` that is declared only by a sloppy block-level function (Annex B.3.2).
    BlockFunctionVar,
    Parameter,
    Arguments,
    /// The name of a function expression, seen from inside it.
    FunctionName,
    Let,
    Const,
    Using,
    Class,
    /// The name of a class, seen from inside it.
    ClassName,
    /// A function declared in a block, a `case` or at the top of a module.
    LexicalFunction,
    /// A `catch` parameter that is a single name, which a `var` may repeat.
    CatchName,
    CatchPattern,
    Import,
    PrivateName,
    /// See [`implicit`].
    Implicit,
}

impl BindingKind {
    /// Whether a `var` of the same name may not be hoisted past it.
    pub fn is_lexical(self) -> bool {
        use BindingKind::*;
        matches!(self, Let | Const | Using | Class | LexicalFunction | CatchPattern | Import)
    }

    pub fn is_var(self) -> bool {
        matches!(self, Self::Var | Self::Function | Self::BlockFunctionVar)
    }

    pub fn is_constant(self) -> bool {
        use BindingKind::*;
        matches!(self, Const | Using | ClassName | Import | FunctionName)
    }
}

#[derive(Debug)]
pub struct Binding {
    /// Private names include their `#`.
    pub name: Atom,
    pub kind: BindingKind,
    pub scope: ScopeId,
    /// The first declaration's identifier.
    pub span: Span,
    /// Reachable from another function, or by name.
    pub captured: bool,
    /// Written by something other than a lexical declaration or parameter passing.
    pub reassigned: bool,
    pub referenced: bool,
    pub exported: bool,
    /// The `var` that receives this block-level function when its declaration is reached.
    pub hoists_to: Option<BindingId>,
}

/// One occurrence of an identifier, declarations included.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub scope: ScopeId,
    /// `None` for a name that this program doesn't declare.
    pub binding: Option<BindingId>,
    /// A property of a `with` object or a variable added by `eval` may shadow `binding` at run time.
    pub dynamic: bool,
    pub access: Access,
    name: NameId,
}

impl Reference {
    /// Equal for equal names, and below the length of [`Scopes::names`].
    pub fn name_index(&self) -> usize {
        self.name.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Reads a property of the value, and neither calls it nor lets the value escape.
    ReadProperty,
    Write,
    /// The identifier in a declaration that doesn't assign to an existing binding.
    Declare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct NameId(u32);

impl NameId {
    fn get_filter_bit(self) -> u64 {
        1 << (self.0 % u64::BITS)
    }
}

/// The result of [`analyze`].
#[derive(Debug, Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    bindings: Vec<Binding>,
    references: Vec<Reference>,
    names: FxHashMap<Atom, NameId>,
    declared: FxHashMap<(ScopeId, NameId), BindingId>,
    /// The scopes of nodes without a `ctxt` field.
    by_position: FxHashMap<(BytePos, ScopeKind), ScopeId>,
    /// The caller's context, if the root scope is that of an `eval`.
    outer: EvalContext,
}

impl std::ops::Index<ScopeId> for Scopes {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.index()]
    }
}

impl std::ops::Index<BindingId> for Scopes {
    type Output = Binding;

    fn index(&self, id: BindingId) -> &Binding {
        &self.bindings[id.index()]
    }
}

impl Scopes {
    /// Every scope, outer ones first.
    pub fn scope_ids(&self) -> impl ExactSizeIterator<Item = ScopeId> + use<> {
        (0..self.scopes.len() as u32).map(ScopeId)
    }

    pub fn binding_ids(&self) -> impl ExactSizeIterator<Item = BindingId> + use<> {
        (0..self.bindings.len() as u32).map(BindingId)
    }

    pub fn references(&self) -> &[Reference] {
        &self.references
    }

    /// The reference for `ident`, which must be in the analysed tree. Labels and property names aren't
    /// references.
    pub fn get_reference(&self, ident: &Ident) -> Reference {
        self.references[ident.ctxt.as_u32() as usize]
    }

    /// The scope opened by the node at `span`: a `for` with a lexical declaration, a `catch`, a
    /// `with`, a function's separate body, or (by a class's span) its members and its fields.
    pub fn find_scope_at(&self, span: Span, kind: ScopeKind) -> Option<ScopeId> {
        self.by_position.get(&(span.lo, kind)).copied()
    }

    /// Whether the program uses `name` for any variable, declared or not.
    pub fn uses_name(&self, name: &Atom) -> bool {
        self.names.contains_key(name)
    }

    /// The [`Reference::find_name_index`] of `name`, if the program uses it.
    pub fn find_name_index(&self, name: &Atom) -> Option<usize> {
        self.names.get(name).map(|it| it.0 as usize)
    }

    /// Every name that the program uses, with its index, in no order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = (&Atom, usize)> {
        self.names.iter().map(|(name, id)| (name, id.0 as usize))
    }

    pub fn find_declaration(&self, scope: ScopeId, name: &Atom) -> Option<BindingId> {
        self.declared.get(&(scope, *self.names.get(name)?)).copied()
    }

    pub fn lookup_binding(&self, from: ScopeId, name: &Atom) -> Option<BindingId> {
        let name = *self.names.get(name)?;
        self.iter_scope_chain(from).find_map(|scope| self.declared.get(&(scope, name)).copied())
    }

    /// `from` and the scopes around it, innermost first.
    pub fn iter_scope_chain(&self, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(from), |&scope| self[scope].parent)
    }

    /// The scope that receives a `var` declared in `from`.
    pub fn find_var_scope(&self, from: ScopeId) -> ScopeId {
        self.iter_scope_chain(from).find(|&scope| self[scope].is_var_scope()).unwrap_or(ScopeId::ROOT)
    }

    /// The nearest function that has a `this` of its own.
    pub fn find_this_function(&self, from: ScopeId) -> Option<(ScopeId, FunctionKind)> {
        self.iter_scope_chain(from).find_map(|scope| match self[scope].kind {
            ScopeKind::Function(kind) if kind.has_own_this() => Some((scope, kind)),
            _ => None,
        })
    }

    /// The syntax that is allowed in a direct `eval` in `scope`.
    pub fn build_eval_context(&self, scope: ScopeId) -> EvalContext {
        let mut context = self.outer.clone();
        context.strict = self[scope].strict;
        if let Some((_, kind)) = self.find_this_function(scope) {
            context.in_function = true;
            context.in_method = kind != FunctionKind::Plain;
            context.in_derived_constructor = kind == FunctionKind::DerivedConstructor;
            context.in_field_initializer =
                matches!(kind, FunctionKind::InstanceFields | FunctionKind::StaticFields);
        }
        let classes = self.iter_scope_chain(scope).filter(|&scope| self[scope].kind == ScopeKind::Class);
        let names = classes.flat_map(|class| &self[class].bindings).map(|&id| &self[id].name);
        context.private_names.extend(names.filter_map(|name| name.strip_prefix('#')).map(Atom::from));
        context
    }
}

/// Whether the directives at the start of `body` include `"use strict"`.
pub fn has_use_strict(body: &[Stmt]) -> bool {
    body.iter().map_while(get_directive).any(|raw| raw.len() >= 2 && &raw[1..raw.len() - 1] == "use strict")
}

/// The text, with its quotes, of a statement that is a directive if only directives precede it.
pub fn get_directive(statement: &Stmt) -> Option<&str> {
    match &*statement.as_expr()?.expr {
        Expr::Lit(Lit::Str(literal)) => literal.raw.as_deref(),
        _ => None,
    }
}

/// Whether `call` is a direct `eval`, provided that its callee evaluates to the built-in function.
pub fn is_direct_eval(call: &CallExpr) -> bool {
    matches!(&call.callee, Callee::Expr(callee) if callee.unwrap_parens().is_ident_ref_to("eval"))
}
