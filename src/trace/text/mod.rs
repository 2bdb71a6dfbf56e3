//! The text view: a line for each step that changes something, indented by the context stack.

mod folding;
mod formatter;
mod retention;

use std::fmt::Write;

use rustc_hash::FxHashSet;
use unsugar_runtime::recording::{ContextKind, Event, SourceLocation, Step, StepKind};

use super::catalog::{Catalog, format_count, join_with_and};
use folding::{Folding, MAX_UNFOLDED_STEPS};
use formatter::StepFormatter;

const MAX_VALUE_WIDTH: usize = 70;
/// Deeper contexts are numbered instead of indented.
const MAX_INDENT_DEPTH: usize = 20;

/// Renders the text view. If `is_full`, no step is omitted and variable lookups are included.
pub fn render_text(catalog: &Catalog, is_full: bool) -> String {
    let mut writer = TextWriter {
        catalog,
        formatter: StepFormatter::new(catalog, is_full),
        text: "line\n".into(),
        stack: Vec::new(),
        folding: (!is_full && catalog.recording.steps > MAX_UNFOLDED_STEPS).then(Folding::default),
        omitted: OmittedSteps::default(),
        output_locations: FxHashSet::default(),
        has_secondary_source: false,
    };
    for event in &catalog.recording.events {
        if let Event::Step(step) = event {
            writer.write_step(step);
        }
        writer.formatter.apply_event(event);
    }
    let mut text = writer.text;
    if writer.has_secondary_source {
        text.push_str("\nA line marked * is in the text of an eval, or in another module.");
    }
    _ = write!(text, "\n{}\n", catalog.describe_ending(""));
    retention::write_retention_report(catalog, is_full, &mut text);
    escape_control_characters(text)
}

/// Escapes control characters other than LF and tab, so that `text` cannot inject terminal escape sequences.
fn escape_control_characters(text: String) -> String {
    let is_control = |it: char| it.is_control() && it != '\n' && it != '\t';
    if !text.contains(is_control) {
        return text;
    }
    let mut escaped = String::with_capacity(text.len());
    text.chars()
        .for_each(|it| if is_control(it) { escaped.extend(it.escape_default()) } else { escaped.push(it) });
    escaped
}

struct TextWriter<'a> {
    catalog: &'a Catalog<'a>,
    formatter: StepFormatter<'a>,
    text: String,
    stack: Vec<OpenContext>,
    folding: Option<Folding>,
    omitted: OmittedSteps,
    /// The source locations that have already produced output.
    output_locations: FxHashSet<Option<SourceLocation>>,
    has_secondary_source: bool,
}

/// A context on the stack.
struct OpenContext {
    /// The source location of the context's most recent step.
    location: Option<SourceLocation>,
    /// The number of visible contexts up to and including this one.
    depth: usize,
}

/// Counts of the steps omitted since the previous summary line.
#[derive(Default)]
struct OmittedSteps {
    step_count: usize,
    call_count: usize,
    output_count: usize,
    depth: usize,
    /// Whether an output line was written between the omitted steps.
    has_output: bool,
}

/// Whether a line opens, continues or closes the vertical bar of its context.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Opens,
    Inside,
    Closes,
}

impl Edge {
    fn from_step_kind(kind: &StepKind) -> Self {
        match kind {
            StepKind::Pushed { .. } | StepKind::Resumed { .. } => Self::Opens,
            StepKind::Returned { .. } | StepKind::Unwound { .. } | StepKind::Suspended { .. } => Self::Closes,
            _ => Self::Inside,
        }
    }
}

impl TextWriter<'_> {
    fn get_visible_depth(&self) -> usize {
        self.stack.last().map_or(0, |it| it.depth)
    }

    fn write_step(&mut self, step: &Step) {
        let (edge, previous_location) =
            (Edge::from_step_kind(&step.kind), self.stack.last().and_then(|it| it.location));
        let is_visible =
            self.folding.as_mut().is_none_or(|it| it.should_show_step(self.catalog, step, previous_location));
        if is_visible {
            self.write_step_prefix(step, previous_location);
        } else {
            self.omit_step(step);
        }
        match (edge, self.stack.last_mut()) {
            (Edge::Opens, _) => self.stack.push(OpenContext {
                location: None,
                depth: self.get_visible_depth() + usize::from(is_visible),
            }),
            (Edge::Inside, Some(context)) if !matches!(step.kind, StepKind::Created { .. }) => {
                context.location = step.location
            }
            _ => {}
        }
        if is_visible {
            let location = match step.kind {
                StepKind::Pushed { context, .. } | StepKind::Returned { context, .. }
                    if !self.is_function_context(context) =>
                {
                    previous_location.filter(|_| edge == Edge::Opens)
                }
                StepKind::Pushed { .. } | StepKind::Resumed { .. } => previous_location.or(step.location),
                StepKind::Created { .. } => None,
                _ => step.location,
            };
            for (index, line) in self.formatter.format_step(step).iter().enumerate() {
                self.write_line(
                    location.filter(|_| index == 0),
                    self.get_visible_depth(),
                    if index == 0 { edge } else { Edge::Inside },
                    line,
                );
            }
        }
        if edge == Edge::Closes {
            self.stack.pop();
        }
        if let Some(garbage) = is_visible.then(|| self.formatter.format_garbage(step)).flatten() {
            self.write_line(None, self.get_visible_depth(), Edge::Inside, &garbage);
        }
    }

    fn is_function_context(&self, context: u32) -> bool {
        self.catalog.get_context(context).kind == ContextKind::Function
    }

    /// Writes the pending omission summary and the lookups that precede the visible `step`.
    fn write_step_prefix(&mut self, step: &Step, previous_location: Option<SourceLocation>) {
        match step.kind {
            StepKind::Calling => {}
            // Repeated outputs share one summary, which is written after the last of them.
            StepKind::Printed { .. }
                if !self.output_locations.insert(step.location) && self.omitted.step_count > 0 =>
            {
                if !std::mem::replace(&mut self.omitted.has_output, true) {
                    self.write_line(None, self.omitted.depth, Edge::Inside, "…");
                }
            }
            _ => self.write_omission_summary(),
        }
        let location =
            if Edge::from_step_kind(&step.kind) == Edge::Opens { previous_location } else { step.location };
        self.formatter
            .format_lookups()
            .iter()
            .for_each(|line| self.write_line(location, self.get_visible_depth(), Edge::Inside, line));
    }

    fn omit_step(&mut self, step: &Step) {
        if self.omitted.step_count == 0 {
            self.omitted.depth = self.get_visible_depth();
        }
        self.omitted.step_count += 1;
        self.omitted.call_count += usize::from(matches!(step.kind, StepKind::Pushed { .. }));
        self.omitted.output_count += usize::from(matches!(step.kind, StepKind::Printed { .. }));
    }

    fn write_omission_summary(&mut self) {
        let OmittedSteps { step_count, call_count, output_count, depth, .. } =
            std::mem::take(&mut self.omitted);
        if step_count > 0 {
            let details = [(call_count, "call"), (output_count, "output")]
                .into_iter()
                .filter(|it| it.0 > 0)
                .map(|it| format_count(it.0, it.1));
            let details =
                Some(join_with_and(details)).filter(|it| !it.is_empty()).map(|it| format!(", with {it}"));
            self.write_line(
                None,
                depth,
                Edge::Inside,
                &format!("… {}{}", format_count(step_count, "more step"), details.unwrap_or_default()),
            );
        }
    }

    fn write_line(&mut self, location: Option<SourceLocation>, depth: usize, edge: Edge, text: &str) {
        let number = location.filter(|it| !it.span.is_dummy()).map_or(String::new(), |location| {
            self.has_secondary_source |= location.source != 0;
            format!(
                "{}{}",
                if location.source == 0 { "" } else { "*" },
                self.catalog.get_line_number(location)
            )
        });
        let corner = match edge {
            _ if depth == 0 => "",
            Edge::Opens => "┌ ",
            Edge::Inside => "│ ",
            Edge::Closes => "└ ",
        };
        let bars = "│ ".repeat(depth.min(MAX_INDENT_DEPTH).saturating_sub(1));
        let level = if depth > MAX_INDENT_DEPTH { format!("[{depth}] ") } else { String::new() };
        _ = writeln!(self.text, "{}", format!("{number:>4}  {bars}{corner}{level}{text}").trim_end());
    }
}
