//! Formats a program's error with its source location and traceback.

use unsugar::{Diagnostic, Error, Exception, Frame, SourceError};

use crate::stdio;

/// A longer traceback keeps this many lines at each end.
const EDGE_LINE_COUNT: usize = 15;

pub fn report_error(error: &Error) {
    stdio::print_error(render_error(error).trim_end_matches('\n'));
}

/// Renders `error` for standard error, with a trailing newline.
pub fn render_error(error: &Error) -> String {
    let mut lines = Vec::new();
    write_error(&mut lines, error);
    lines.join("\n") + "\n"
}

fn write_error(lines: &mut Vec<String>, error: &Error) {
    let mut write_source_error = |name, SourceError { message, source, span }: &SourceError| {
        lines.push(stdio::render_diagnostic(&Diagnostic { name, message, source, span: *span }));
    };
    match error {
        Error::Syntax(error) => write_source_error("SyntaxError", error),
        Error::Import(error) => write_source_error("Error", error),
        Error::Uncaught(exception) => write_exception(lines, exception),
        Error::UnhandledRejection(exception) => {
            write_exception(lines, exception);
            lines.push("note: a promise was rejected with this, and nothing handled it".into());
        }
        _ => lines.push(format!("error: {error}")),
    }
}

fn write_exception(lines: &mut Vec<String>, exception: &Exception) {
    match exception.traceback.first() {
        Some(frame) => lines.push(stdio::render_diagnostic(&Diagnostic {
            name: exception.name.as_deref().unwrap_or("Uncaught"),
            message: &exception.message,
            source: &frame.source,
            span: frame.span(),
        })),
        None => lines.push(exception.to_string()),
    }
    write_frames(lines, &exception.traceback);
    if !exception.origin.is_empty() {
        lines.push("first made".into());
        write_frames(lines, &exception.origin);
    }
    write_causes(lines, exception);
}

fn write_causes(lines: &mut Vec<String>, exception: &Exception) {
    for cause in &exception.causes {
        let description = if cause.name.is_some() { &cause.to_string() } else { &cause.message };
        lines.push(format!("caused by {description}"));
        write_frames(lines, &cause.traceback);
        write_causes(lines, cause);
    }
}

fn write_frames(lines: &mut Vec<String>, frames: &[Frame]) {
    let is_same_call = |a: &Frame, b: &Frame| a.offset == b.offset && a.source.name() == b.source.name();
    let mut runs: Vec<&[Frame]> = frames.chunk_by(is_same_call).collect();
    if runs.len() > 2 * EDGE_LINE_COUNT + 1 {
        let outermost = runs.split_off(runs.len() - EDGE_LINE_COUNT);
        let omitted_count: usize = runs.drain(EDGE_LINE_COUNT..).map(<[_]>::len).sum();
        runs.into_iter().for_each(|run| write_repeated_frames(lines, run));
        lines.push(format!("    ... {omitted_count} more contexts"));
        runs = outermost;
    }
    runs.into_iter().for_each(|run| write_repeated_frames(lines, run));
}

/// Every frame in `run` has the same source location.
fn write_repeated_frames(lines: &mut Vec<String>, run: &[Frame]) {
    let printed_count = if run.len() > 3 { 1 } else { run.len() };
    run[..printed_count].iter().for_each(|frame| lines.push(format!("    at {frame}")));
    if printed_count < run.len() {
        lines.push(format!("    ... the same {} more times", run.len() - printed_count));
    }
}
