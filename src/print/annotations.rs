//! Converts `--explain` annotations to comments, and finds the output line for each.

use swc_common::DUMMY_SP;
use swc_common::comments::{Comment, CommentKind};

use super::writer::WriterOutput;
use crate::lower::{Annotation, FIRST_ANCHOR};

/// Annotations are wrapped at about this many bytes.
const WRAP_WIDTH: usize = 90;

/// Returns line comments, each with the start offset of the line that it precedes.
pub(super) fn convert_to_comments(
    annotations: Vec<Annotation>,
    writer_output: &WriterOutput,
) -> Vec<(usize, Comment)> {
    if annotations.is_empty() {
        return Vec::new();
    }
    let get_line_index = |offset| writer_output.lines.partition_point(|it| it.start <= offset) - 1;
    let origins =
        writer_output.printed.origins.iter().filter_map(|it| Some((it.position?, get_line_index(it.offset))));
    let mut token_lines: Vec<_> = origins.chain(writer_output.anchors.iter().copied()).collect();
    token_lines.sort();
    // If a source token was removed, the next source token is used. An anchor must match exactly.
    let find_line = |annotation: &Annotation| {
        let &(position, line) =
            token_lines.get(token_lines.partition_point(|it| it.0 < annotation.position))?;
        (position == annotation.position || position < FIRST_ANCHOR).then_some(line)
    };
    let mut placed: Vec<_> = annotations.iter().filter_map(|it| Some((find_line(it)?, it))).collect();
    placed.sort_by_key(|(line, annotation)| (*line, annotation.position));
    let mut seen = rustc_hash::FxHashSet::default();
    placed.retain(|(line, annotation)| seen.insert((*line, &annotation.message)));
    let comment = |text: String| Comment { kind: CommentKind::Line, span: DUMMY_SP, text: text.into() };
    let rows = placed
        .into_iter()
        .flat_map(|(line, annotation)| wrap_text(&annotation.message).into_iter().map(move |it| (line, it)));
    rows.map(|(line, row)| {
        (writer_output.lines.get(line).map_or(writer_output.printed.text.len(), |it| it.start), comment(row))
    })
    .collect()
}

/// Wraps `text` at [`WRAP_WIDTH`]. Each row starts with a space.
fn wrap_text(text: &str) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match rows.last_mut() {
            Some(row) if row.len() + word.len() <= WRAP_WIDTH => row.extend([" ", word]),
            _ => rows.push(format!(" {word}")),
        }
    }
    rows
}
