//! Lays out entries on one line, in columns, or one per line.

use std::iter::repeat_n;

use unicode_width::UnicodeWidthChar;

use super::Inspector;
use super::options::{Compact, UNLIMITED};

/// The width reserved on a line for the preceding key.
const MARGIN: usize = 10;
const MIN_ENTRIES_IN_COLUMNS: usize = 7;
const MAX_COLUMNS: usize = 15;
/// The column count is also limited to this times the `compact` option.
const COLUMNS_PER_LEVEL: usize = 4;
/// The height-to-width ratio of a character, used to make a block of columns roughly square.
const CHARACTER_ASPECT: f64 = 2.5;
const SEPARATOR: &str = ", ";

pub struct Entries {
    pub texts: Vec<String>,
    /// Numeric columns are right-aligned.
    pub are_numbers: bool,
}

impl From<[String; 2]> for Entries {
    fn from(pair: [String; 2]) -> Self {
        Self { texts: pair.into(), are_numbers: false }
    }
}

impl Inspector {
    /// Returns `prefix name{ entries }`. A non-empty `name` ends with a space.
    pub fn lay_out_entries(&self, mut prefix: String, name: &str, is_list: bool, entries: Entries) -> String {
        let Compact::Levels(levels) = self.options.compact else {
            return self.lay_out_compactly(&prefix, name, is_list, &entries.texts);
        };
        let rows =
            if is_list && levels > 0 { self.group_into_columns(&entries, levels as usize) } else { None };
        let is_one_line = self.options.line_width == usize::MAX
            || (rows.is_none()
                && (self.latest_level - self.level).max(0) < levels
                && self.fits_on_one_line([&prefix, name], &entries.texts));
        let (padding, indent) = if is_one_line { (" ".into(), "") } else { (self.format_line_break(), "  ") };
        let (gap, (open, close)) =
            (if prefix.is_empty() { "" } else { " " }, get_brackets(is_list).split_at(1));
        let mut lines = rows.unwrap_or(entries.texts).into_iter();
        prefix.extend([gap, name, open, &padding, indent, &lines.next().unwrap_or_default()]);
        lines.for_each(|line| prefix.extend([",", &padding, indent, &line]));
        prefix + &padding + close
    }

    /// The layout for [`Compact::Always`].
    fn lay_out_compactly(&self, prefix: &str, name: &str, is_list: bool, texts: &[String]) -> String {
        let (gap, (open, close)) =
            (if prefix.is_empty() { "" } else { " " }, get_brackets(is_list).split_at(1));
        let width: usize =
            texts.iter().map(|it| self.strip_colors(it).encode_utf16().count().max(1) + 1).sum();
        let is_one_line = !prefix.contains('\n')
            && match self.options.line_width {
                UNLIMITED.. => !texts.iter().any(|it| it.contains('\n')),
                line_width => width <= line_width,
            };
        let separator = if is_one_line { " ".into() } else { self.format_line_break() + "  " };
        let padding = if prefix.is_empty() && name.is_empty() { " " } else { &separator };
        format!("{name}{open}{gap}{prefix}{padding}{} {close}", texts.join(&format!(",{separator}")))
    }

    pub fn format_line_break(&self) -> String {
        ['\n'].into_iter().chain(repeat_n(' ', self.indentation)).collect()
    }

    fn fits_on_one_line(&self, heading: [&str; 2], texts: &[String]) -> bool {
        let fixed = self.indentation + MARGIN + "{".len() + texts.len() * SEPARATOR.len();
        let mut parts = texts.iter().map(|it| self.strip_colors(it)).chain(heading.map(Into::into));
        let left = self.options.line_width.checked_sub(fixed).and_then(|available_width| {
            parts.try_fold(available_width, |available_width, part| {
                // A UTF-16 unit takes at most three bytes.
                let cannot_fit = part.len() / 3 > available_width || part.contains('\n');
                if cannot_fit { None } else { available_width.checked_sub(part.encode_utf16().count()) }
            })
        });
        left.is_some()
    }

    /// Groups short entries of similar width into rows, or returns `None`. `... n more items` gets its own
    /// row.
    fn group_into_columns(&self, entries: &Entries, levels: usize) -> Option<Vec<String>> {
        let Entries { texts, are_numbers } = entries;
        if texts.len() < MIN_ENTRIES_IN_COLUMNS || self.options.line_width == usize::MAX {
            return None;
        }
        let (cells, rest) = texts.split_at(texts.len() - usize::from(texts.len() > self.options.max_items));
        let widths: Vec<usize> =
            cells.iter().map(|it| measure_display_width(&self.strip_colors(it))).collect();
        let columns =
            self.compute_column_count(&widths, texts.len())?.min(levels.saturating_mul(COLUMNS_PER_LEVEL));
        let column_width = |column| widths.iter().skip(column).step_by(columns).max().copied().unwrap_or(0);
        let column_widths: Vec<usize> = (0..columns).map(column_width).collect();
        let row = |(cells, widths): (&[String], &[usize])| {
            let mut row = String::new();
            for (column, cell) in cells.iter().enumerate() {
                let gap = column_widths[column] - widths[column];
                let (before, after) = if *are_numbers { (gap, 0) } else { (0, gap) };
                row.extend(repeat_n(' ', before).chain(cell.chars()));
                if column + 1 < cells.len() {
                    row.extend(SEPARATOR.chars().chain(repeat_n(' ', after)));
                }
            }
            row
        };
        Some(cells.chunks(columns).zip(widths.chunks(columns)).map(row).chain(rest.iter().cloned()).collect())
    }

    fn compute_column_count(&self, widths: &[usize], entry_count: usize) -> Option<usize> {
        let available_width = self.options.line_width.checked_sub(self.indentation)?;
        let cell = widths.iter().max()? + SEPARATOR.len();
        let total = widths.iter().sum::<usize>() + widths.len() * SEPARATOR.len();
        let is_even = total > 5 * cell || cell <= 8;
        if 3 * cell >= available_width || !is_even {
            return None;
        }
        // Bias toward narrower columns if most entries are narrower than the widest.
        let unevenness = (cell as f64 - total as f64 / entry_count as f64).sqrt();
        let typical = (cell as f64 - 3.0 - unevenness).max(1.0);
        let square = ((CHARACTER_ASPECT * typical * widths.len() as f64).sqrt() / typical).round();
        Some((square as usize).min(available_width / cell).min(MAX_COLUMNS)).filter(|&count| count > 1)
    }
}

pub fn get_brackets(is_list: bool) -> &'static str {
    if is_list { "[]" } else { "{}" }
}

/// The width of `text` in terminal columns.
pub fn measure_display_width(text: &str) -> usize {
    text.chars().map(|it| it.width().unwrap_or(0)).sum()
}
