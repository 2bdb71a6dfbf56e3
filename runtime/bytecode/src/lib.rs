//! The instruction set, its compiler and its verifier. Compiled code belongs to no realm and refers to
//! no heap cell.
#![forbid(unsafe_code)]

pub mod compile;
mod listing;
pub mod number;
mod op;
mod operand;
pub mod probe;
mod role;
mod verify;

use std::ops::Range;
use std::sync::Arc;

pub use op::Op;
pub use operand::{
    CacheId, Comparison, ConstantId, FunctionId, ImmediateConstant, Int24, Jump, MethodRole, Reg, ResumeMode,
    ThrownErrorKind, TypeName,
};
pub use role::{Access, CacheKind, ConstantKind, Length, Operand};
use swc_atoms::Wtf8Atom;
use swc_common::{BytePos, Span};
use unsugar_syntax::scope::BindingKind;
use unsugar_syntax::{EvalContext, Source};
pub use verify::{Bytecode, VerifyError, Violation};

/// A WTF-8 string, which can contain lone surrogates.
pub type Text = Wtf8Atom;

/// The maximum number of property slots in an object's own cell, and of keys in a [`Constant::Keys`].
pub const MAX_INLINE_SLOTS: usize = 64;

/// An environment that is searched by name starts with two slots: its names, and its `with` object or
/// added variables.
const NAMED_ENV_SLOTS: usize = 2;

/// Inline caches and key lists only take names for which this is false.
fn may_be_array_index(name: &Text) -> bool {
    name.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

const _: () = {
    const fn assert_send_sync<T: Send + Sync>() {}
    assert_send_sync::<Bytecode>();
};

/// The contents of one script, module, `eval` or function. The engine runs it only as a verified
/// [`Bytecode`].
pub struct BytecodeData {
    pub name: Text,
    /// The property that an anonymous function is assigned to, which stack traces show.
    pub assigned_to: Span,
    pub kind: CodeKind,
    pub function_kind: FunctionKind,
    pub strict: bool,
    /// The instructions of class definitions in sloppy code, which are strict. Sorted and disjoint.
    pub strict_ranges: Box<[Range<u32>]>,
    /// The function's `length`.
    pub length: u16,
    /// Excludes a rest parameter.
    pub parameter_count: u16,
    pub register_count: u16,
    /// Set to `undefined` on entry. The compiler writes other registers before it reads them.
    pub cleared_registers: Range<u16>,
    /// A primitive `this` is replaced on entry.
    pub coerces_this: bool,
    /// The registers for the `arguments` object and the rest array, which the call creates before the
    /// other registers overwrite surplus arguments.
    pub arguments: Option<Reg>,
    pub rest: Option<Reg>,
    /// `arguments.callee` is the function, rather than an accessor that throws.
    pub has_callee: bool,
    pub ops: Box<[Op]>,
    pub constants: Box<[Constant]>,
    /// The property or variable name of each inline cache.
    pub cache_names: Box<[Text]>,
    pub functions: Box<[Arc<Bytecode>]>,
    /// Innermost first: the first handler that covers an instruction catches its exceptions.
    pub handlers: Box<[Handler]>,
    /// Source positions, sorted by instruction index. Each applies up to the next entry.
    pub positions: Box<[(u32, BytePos)]>,
    /// Sorted by instruction index: the span of the callee or iterable that an error message quotes.
    pub error_subjects: Box<[(u32, Span)]>,
    /// How each variable was resolved. Only filled in for listings.
    pub variables: Box<[(Text, String)]>,
    pub span: Span,
    pub source: Arc<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeKind {
    /// The stack frame below the host's calls, which has no instructions.
    Host,
    Script,
    Module,
    Eval,
    Function,
    Arrow,
    Method,
    BaseConstructor,
    DerivedConstructor,
}

impl CodeKind {
    /// Such code can run in any environment, or in none.
    pub fn is_top_level(self) -> bool {
        matches!(self, Self::Script | Self::Module | Self::Eval)
    }

    #[inline]
    pub fn is_class(self) -> bool {
        matches!(self, Self::BaseConstructor | Self::DerivedConstructor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Plain,
    Generator,
    Async,
    AsyncGenerator,
}

impl FunctionKind {
    pub fn new(is_async: bool, is_generator: bool) -> Self {
        match (is_async, is_generator) {
            (false, false) => Self::Plain,
            (false, true) => Self::Generator,
            (true, false) => Self::Async,
            (true, true) => Self::AsyncGenerator,
        }
    }
}

pub struct Handler {
    pub covers: Range<u32>,
    pub target: u32,
    pub exception: Reg,
}

pub enum Constant {
    Literal(Literal),
    /// The keys of an object literal.
    Keys(Box<[Text]>),
    RegExp {
        pattern: Text,
        flags: Text,
    },
    /// The cooked and raw strings of a tagged template.
    TemplateStrings(Box<[(Option<Text>, Text)]>),
    /// A hole until the code has computed the value, which was too large to fold.
    ComputedOnce,
    ScopeNames(Arc<ScopeNames>),
    Declarations(Box<[(Text, BindingKind)]>),
    /// Each parameter's environment slot, or `None` if a later parameter has the same name.
    ParameterSlots(Box<[Option<u16>]>),
    EvalContext(EvalContext),
    Probe(Box<probe::Probe>),
}

/// A value that is known at compile time.
#[derive(Clone)]
pub enum Literal {
    Immediate(ImmediateConstant),
    Number(f64),
    String(Text),
    BigInt(num_bigint::BigInt),
    Array(Box<[Literal]>),
    Object(Box<[(Text, Literal)]>),
}

/// The slot of each name in an environment that `eval` or `with` searches at run time.
pub struct ScopeNames {
    pub slots: rustc_hash::FxHashMap<Text, (u16, BindingKind)>,
    pub role: ScopeRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeRole {
    Block,
    /// Receives the `var` declarations of a sloppy `eval`.
    Variables,
    /// Holds parameters that contain expressions; an `eval` among them can't redeclare one.
    Parameters,
    With,
}

impl BytecodeData {
    /// Code with no instructions or registers.
    pub fn new(kind: CodeKind, span: Span, source: Arc<Source>) -> Self {
        Self {
            name: Text::default(),
            assigned_to: Span::default(),
            kind,
            function_kind: FunctionKind::Plain,
            strict: false,
            strict_ranges: Box::default(),
            length: 0,
            parameter_count: 0,
            register_count: 0,
            cleared_registers: 0..0,
            coerces_this: false,
            arguments: None,
            rest: None,
            has_callee: false,
            ops: Box::default(),
            constants: Box::default(),
            cache_names: Box::default(),
            functions: Box::default(),
            handlers: Box::default(),
            positions: Box::default(),
            error_subjects: Box::default(),
            variables: Box::default(),
            span,
            source,
        }
    }

    #[inline]
    pub fn is_constructor(&self) -> bool {
        self.kind.is_class() || (self.kind == CodeKind::Function && self.function_kind == FunctionKind::Plain)
    }

    /// Whether the instruction at index `op` is strict mode code. #sec-strict-mode-code
    #[inline]
    pub fn is_strict_at(&self, op: u32) -> bool {
        let first_candidate = || self.strict_ranges.partition_point(|range| range.end <= op);
        self.strict || self.strict_ranges.get(first_candidate()).is_some_and(|range| range.contains(&op))
    }

    /// Whether the function has `caller` and `arguments`: only a sloppy, plain `function` does.
    pub fn has_legacy_properties(&self) -> bool {
        !self.strict && self.kind == CodeKind::Function && self.function_kind == FunctionKind::Plain
    }

    /// The name in stack traces and listings.
    pub fn get_display_name(&self) -> String {
        match self.kind {
            CodeKind::Script => "<global>".into(),
            CodeKind::Module => "<module>".into(),
            CodeKind::Eval => "<eval>".into(),
            _ if !self.name.is_empty() => self.name.to_string_lossy().into(),
            _ if self.assigned_to.is_dummy() => "<anonymous>".into(),
            _ => self.source.slice(self.assigned_to).replace(".prototype.", "."),
        }
    }

    /// The source position of the instruction at index `op`.
    pub fn get_source_position(&self, op: u32) -> BytePos {
        let after = self.positions.partition_point(|entry| entry.0 <= op);
        after.checked_sub(1).map_or(self.span.lo, |index| self.positions[index].1)
    }

    pub fn get_error_subject(&self, op: u32) -> Option<Span> {
        let index = self.error_subjects.binary_search_by_key(&op, |entry| entry.0).ok()?;
        Some(self.error_subjects[index].1)
    }

    /// An estimate of the size, for the collector's memory accounting.
    #[inline]
    pub fn estimate_heap_bytes(&self) -> usize {
        size_of::<Self>() + 24 * self.ops.len() + self.constants.len() * size_of::<Constant>()
    }
}
