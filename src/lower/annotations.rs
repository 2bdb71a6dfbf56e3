//! The annotations of `--explain`. The passes collect them, and the printer emits each as a comment above its
//! line.
//!
//! Identifiers are the only source text in an annotation, so it cannot terminate its comment.

use std::cell::RefCell;

use swc_common::{BytePos, DUMMY_SP, Span};
use unsugar_syntax::{MAX_SOURCE_BYTES, Parsed, Source};

use super::causes::Causes;

/// The first synthetic position, beyond the end of any source. Anchors identify generated nodes to the
/// printer.
pub(crate) const FIRST_ANCHOR: BytePos = BytePos(MAX_SOURCE_BYTES as u32 + 2);

/// Smaller anchors are reserved for the printer.
const FIRST_ANNOTATION_ANCHOR: u32 = FIRST_ANCHOR.0 + 8;

pub(crate) struct Annotation {
    /// The position of the annotated token: a source position or an anchor.
    pub position: BytePos,
    pub message: String,
}

pub(crate) struct AnnotationCollector<'a> {
    causes: Causes<'a>,
    annotations: RefCell<Vec<Annotation>>,
}

impl<'a> AnnotationCollector<'a> {
    /// `parsed` must not have been lowered yet.
    pub fn new(parsed: &Parsed, source: &'a Source) -> Self {
        Self { causes: Causes::find(parsed, source), annotations: RefCell::default() }
    }

    pub fn into_annotations(self) -> Vec<Annotation> {
        self.annotations.into_inner()
    }
}

/// A handle to the [`AnnotationCollector`], or `None` without `--explain`. Messages are formatted only if it
/// is enabled.
#[derive(Clone, Copy, Default)]
pub(crate) struct Annotator<'a>(pub Option<&'a AnnotationCollector<'a>>);

impl Annotator<'_> {
    pub const DISABLED: Self = Self(None);

    pub(super) fn is_enabled(self) -> bool {
        self.0.is_some()
    }

    /// Annotates the source token at the start of `span`. Ignores generated spans.
    pub(super) fn annotate_span(self, span: Span, message: impl FnOnce(&Causes) -> String) {
        if let Some(collector) = self.0.filter(|_| !span.is_dummy() && span.lo < FIRST_ANCHOR) {
            collector
                .annotations
                .borrow_mut()
                .push(Annotation { position: span.lo, message: message(&collector.causes) });
        }
    }

    /// Adds an annotation for a generated identifier, and returns the span that the identifier must be given.
    pub(super) fn annotate_generated_node(self, message: impl FnOnce() -> String) -> Span {
        let Some(collector) = self.0 else { return DUMMY_SP };
        let mut annotations = collector.annotations.borrow_mut();
        let position = BytePos(FIRST_ANNOTATION_ANCHOR + annotations.len() as u32);
        annotations.push(Annotation { position, message: message() });
        Span::new(position, position)
    }
}
