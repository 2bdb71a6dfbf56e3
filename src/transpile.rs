//! The transpiler's entry point: parses, lowers and prints a source text.

use std::fmt;

use unsugar_syntax::{Source, SyntaxError, parse, with_growing_stack};

use crate::lower::{AnnotationCollector, Annotator};
use crate::print::{Comments, PrintOptions, Printed, print, print_eval_source};
use crate::source_map::Positions;
use crate::{Diagnostic, Kind, Refusal, SourceMap, lower};

/// Rewrites `source` so that its loops' bindings and its hoisting are explicit, or so that it has
/// only `var`s.
pub fn transpile(source: &Source, options: &TranspileOptions) -> Result<Transpiled, TranspileError> {
    let (kind, printed) = lower_and_print(source, options)?;
    let map = options.source_map.then(|| SourceMap::new(source, &printed));
    Ok(Transpiled { code: printed.text, kind, map })
}

/// Returns a trace's `desugared` and `links`: the transpiled code and, for each token that comes from
/// `source`, `[line, column, desugared line, desugared column]`, counted from 1.
pub(crate) fn transpile_with_links(
    source: &Source,
    kind: Option<Kind>,
) -> Result<(String, Vec<[u32; 4]>), TranspileError> {
    let options = TranspileOptions { kind, source_map: true, ..TranspileOptions::default() };
    let (_, Printed { text, origins }) = lower_and_print(source, &options)?;
    let (mut input, mut output) = (Positions::new(source.text()), Positions::new(&text));
    let links = origins.iter().filter_map(|token| {
        let (from, to) =
            (input.get_position(source.offset(token.position?)), output.get_position(token.offset));
        Some([from.0, from.1, to.0, to.1].map(|it| it + 1))
    });
    let links = links.collect();
    Ok((text, links))
}

fn lower_and_print(source: &Source, options: &TranspileOptions) -> Result<(Kind, Printed), TranspileError> {
    let parse_as = |kind: Kind| {
        let comments = Comments::default();
        parse(source, &kind.goal(), Some(&comments)).map(|parsed| (kind, parsed, comments))
    };
    with_growing_stack(source, || {
        let (kind, mut parsed, comments) =
            options.kind.map_or_else(|| Kind::detect(source, parse_as), parse_as)?;
        let collector = options.explain.then(|| AnnotationCollector::new(&parsed, source));
        let annotator = Annotator(collector.as_ref());
        let mut print_options = PrintOptions {
            records_origins: options.source_map,
            leaks_tree: options.leak_memory,
            ..PrintOptions::default()
        };
        if options.to_var {
            print_options.untouched =
                lower::to_var(&mut parsed, source, &kind.goal(), annotator, print_eval_source)?;
        } else {
            lower::for_printing(&mut parsed, source, kind == Kind::Eval, annotator)?;
        }
        print_options.annotations = collector.map(AnnotationCollector::into_annotations).unwrap_or_default();
        drop(parsed.scopes);
        Ok((kind, print(parsed.program, source, comments, print_options)))
    })
}

#[derive(Clone, Debug, Default)]
pub struct TranspileOptions {
    /// If `None`, the source is a module if it has module syntax, and otherwise a script.
    pub kind: Option<Kind>,
    /// Convert `let` and `const` to `var`, and remove the block scope of classes and functions, instead of
    /// running the loop and hoisting passes.
    pub to_var: bool,
    /// Put a comment at each rewrite, which says what was done and why.
    pub explain: bool,
    /// Fill in [`Transpiled::map`].
    pub source_map: bool,
    /// Don't free the syntax tree, which saves some time in a process that is about to end.
    pub leak_memory: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transpiled {
    pub code: String,
    /// The kind that the source was parsed as.
    pub kind: Kind,
    /// Maps `code` to the source. `code` has no `sourceMappingURL` comment: see [`SourceMap::link`].
    pub map: Option<SourceMap>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TranspileError {
    Syntax(SyntaxError),
    Refused(Refusal),
}

impl TranspileError {
    /// Returns a printable diagnostic with the error's position in `source`.
    pub fn diagnostic<'a>(&'a self, source: &'a Source) -> Diagnostic<'a> {
        let (name, message, span) = match self {
            Self::Syntax(error) => ("SyntaxError", &error.message, error.span),
            Self::Refused(refusal) => ("Refused", &refusal.message, refusal.span),
        };
        Diagnostic { name, message, source, span }
    }
}

impl From<SyntaxError> for TranspileError {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error)
    }
}

impl From<Refusal> for TranspileError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl fmt::Display for TranspileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(error) => error.fmt(f),
            Self::Refused(refusal) => f.write_str(&refusal.message),
        }
    }
}

impl std::error::Error for TranspileError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_map_hoisted_code_to_source_positions() {
        let source = Source::new("", "'\u{1f600}'.at(); f();\r\nfunction f() {}");
        let (text, links) = transpile_with_links(&source, None).unwrap();
        assert_eq!(text, "function f() {}\n'\u{1f600}'.at();\nf();\n");
        assert!(links.contains(&[2, 10, 1, 10]) && links.contains(&[1, 12, 3, 1]), "{links:?}");
        assert!(links.is_sorted_by_key(|it| (it[2], it[3])));
    }
}
