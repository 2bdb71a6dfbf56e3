//! Prints untouched statements by copying their source text, with `var` for `let` and `const`.
//!
//! Adjacent statements are merged into a run, which a `debugger` placeholder replaces in the tree.

use rustc_hash::FxHashMap;
use swc_common::{BytePos, Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith, noop_visit_type};
use unsugar_syntax::Source;

use super::TokenOrigin;
use crate::lower::{CopyIndex, Untouched};

pub(super) struct CopiedRuns<'a> {
    source: &'a Source,
    untouched: Untouched,
    /// Keyed by start position.
    runs: FxHashMap<BytePos, Run>,
}

struct Run {
    span: Span,
    items: Vec<ModuleItem>,
    /// The source text has no final semicolon, and another statement follows.
    needs_semicolon: bool,
}

impl<'a> CopiedRuns<'a> {
    pub fn new(source: &'a Source, untouched: Untouched) -> Self {
        Self { source, untouched, runs: FxHashMap::default() }
    }

    /// Replaces each run of untouched statements in `list` with a placeholder.
    pub fn extract_runs<T: From<Stmt> + Into<ModuleItem> + Spanned>(&mut self, list: &mut Vec<T>) {
        if self.untouched.statements.is_empty() {
            return;
        }
        let statements = &self.untouched.statements;
        let mut rest = std::mem::take(list).into_iter().peekable();
        while let Some(first) = rest.next() {
            let mut span = first.span();
            if !statements.contains_key(&span) {
                list.push(first);
                continue;
            }
            let mut items = vec![first.into()];
            while let Some(next) = rest.next_if(|it| statements.get(&it.span()) == Some(&span.hi)) {
                span.hi = next.span_hi();
                items.push(next.into());
            }
            let needs_semicolon = rest.peek().is_some()
                && !self.source.slice(span).ends_with(';')
                && !items.last().is_some_and(ends_in_body);
            self.runs.insert(span.lo, Run { span, items, needs_semicolon });
            list.push(Stmt::from(DebuggerStmt { span }).into());
        }
    }

    /// The spans of all runs, sorted by position.
    pub fn get_spans(&self) -> Vec<Span> {
        let mut spans: Vec<_> = self.runs.values().map(|it| it.span).collect();
        spans.sort_by_key(|it| it.lo);
        spans
    }

    pub fn has_run_at(&self, start: BytePos) -> bool {
        self.runs.contains_key(&start)
    }

    /// Detects the source's indentation unit, so that printed code matches the copied code around it.
    pub fn detect_indent(&self) -> Option<&'a str> {
        let lines = self.source.text().lines().take(2000).filter(|it| !it.trim().is_empty());
        let mut pairs = lines
            .clone()
            .zip(lines.skip(1))
            .filter(|it| it.0.trim_end().ends_with('{') && !self.runs.is_empty());
        pairs.find_map(|(outer, inner)| {
            get_indentation(inner)
                .strip_prefix(get_indentation(outer))
                .filter(|it| (1..=8).contains(&it.len()))
        })
    }

    /// Appends the run at `start` to a line that begins with `new_indentation`. Returns its span.
    pub fn write_run(
        &self,
        start: BytePos,
        new_indentation: &str,
        text: &mut String,
        origins: Option<&mut Vec<TokenOrigin>>,
    ) -> Span {
        let (run, source) = (&self.runs[&start], self.source);
        let CopyIndex { keywords, multiline_literals } = &self.untouched.copy_index;
        let mut tokens = TokenCollector(Vec::new());
        if origins.is_some() {
            run.items.visit_with(&mut tokens);
            tokens.0.sort();
            tokens.0.dedup_by_key(|it| it.0);
            tokens.0.retain(|it| it.0 >= start);
        }
        let keywords = &keywords[keywords.partition_point(|&it| it < start)..];
        let code = source.slice(run.span);
        let mut copier = Copier {
            code,
            start,
            keywords,
            tokens: &tokens.0,
            text,
            origins,
            has_carriage_returns: memchr::memchr(b'\r', code.as_bytes()).is_some(),
        };
        let mut literals =
            multiline_literals[multiline_literals.partition_point(|it| it.hi < start)..].iter().peekable();
        let (mut old_indentation, mut from) = (None, 0);
        for end in memchr::memchr_iter(b'\n', code.as_bytes()) {
            let old = *old_indentation.get_or_insert_with(|| get_indentation_at(source, start));
            if old == new_indentation && !copier.has_carriage_returns {
                break;
            }
            copier.copy_range(from, end - usize::from(code[..end].ends_with('\r')));
            copier.text.push('\n');
            from = end + 1;
            let (position, rest) = (start + BytePos(from as u32), &code[from..]);
            while literals.next_if(|it| it.hi < position).is_some() {}
            if !rest.starts_with(['\r', '\n']) && literals.peek().is_none_or(|it| it.lo >= position) {
                from += rest.bytes().zip(old.bytes()).take_while(|it| it.0 == it.1).count();
                copier.text.push_str(new_indentation);
            }
        }
        copier.copy_range(from, code.len());
        if run.needs_semicolon {
            text.push(';');
        }
        run.span
    }
}

/// Copies one run to `text`. The `from` and `to` parameters of its methods are byte offsets in `code`.
struct Copier<'a> {
    code: &'a str,
    start: BytePos,
    has_carriage_returns: bool,
    /// The positions of the `let` and `const` keywords that are not yet copied.
    keywords: &'a [BytePos],
    tokens: &'a [(BytePos, TokenKind)],
    text: &'a mut String,
    origins: Option<&'a mut Vec<TokenOrigin>>,
}

impl Copier<'_> {
    fn to_offset(&self, position: BytePos) -> usize {
        (position - self.start).0 as usize
    }

    fn copy_range(&mut self, mut from: usize, to: usize) {
        while let [keyword, rest @ ..] = self.keywords
            && let keyword = self.to_offset(*keyword)
            && keyword < to
        {
            self.record_origins(from, keyword + 1);
            self.copy_verbatim(from, keyword);
            self.text.push_str("var");
            from =
                keyword + if self.code[keyword..].starts_with("let") { "let".len() } else { "const".len() };
            self.keywords = rest;
        }
        self.record_origins(from, to);
        self.copy_verbatim(from, to);
    }

    /// Records the origins of the tokens in `code[from..to]`. Must be called before that range is appended.
    fn record_origins(&mut self, from: usize, to: usize) {
        while let [(position, kind), rest @ ..] = self.tokens
            && self.to_offset(*position) < to
        {
            let offset = self.text.len() + self.to_offset(*position).saturating_sub(from);
            if let Some(origins) = &mut self.origins {
                origins.push(TokenOrigin {
                    offset,
                    position: Some(*position),
                    is_name: *kind == TokenKind::Name,
                });
            }
            self.tokens = rest;
        }
    }

    fn copy_verbatim(&mut self, from: usize, to: usize) {
        match &self.code[from..to] {
            chunk if self.has_carriage_returns => self.text.push_str(&chunk.replace('\r', "\n")),
            chunk => self.text.push_str(chunk),
        }
    }
}

/// If several nodes start at one position, the earliest variant takes precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TokenKind {
    Name,
    Other,
}

/// Collects the positions in copied text that need a source map entry.
struct TokenCollector(Vec<(BytePos, TokenKind)>);

impl Visit for TokenCollector {
    noop_visit_type!();

    fn visit_ident(&mut self, name: &Ident) {
        self.0.push((name.span.lo, TokenKind::Name));
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.0.push((name.span.lo, TokenKind::Name));
    }

    fn visit_span(&mut self, span: &Span) {
        self.0.push((span.lo, TokenKind::Other));
    }
}

fn get_indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn get_indentation_at(source: &Source, position: BytePos) -> &str {
    get_indentation(source.text()[..source.offset(position)].rsplit('\n').next().unwrap_or_default())
}

/// Whether `item` ends in a closing brace that takes no semicolon.
fn ends_in_body(item: &ModuleItem) -> bool {
    let has_body = |declaration: &Decl| declaration.is_fn_decl() || declaration.is_class();
    let mut statement = match item {
        ModuleItem::Stmt(statement) => statement,
        ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(export)) => return has_body(&export.decl),
        ModuleItem::ModuleDecl(other) => return other.is_export_default_decl(),
    };
    loop {
        statement = match statement {
            Stmt::If(it) => it.alt.as_ref().unwrap_or(&it.cons),
            Stmt::For(ForStmt { body, .. })
            | Stmt::ForIn(ForInStmt { body, .. })
            | Stmt::ForOf(ForOfStmt { body, .. })
            | Stmt::While(WhileStmt { body, .. })
            | Stmt::With(WithStmt { body, .. })
            | Stmt::Labeled(LabeledStmt { body, .. }) => body,
            Stmt::Decl(declaration) => return has_body(declaration),
            other => return matches!(other, Stmt::Block(_) | Stmt::Try(_) | Stmt::Switch(_)),
        }
    }
}
