//! Skips white space and comments, for checks on tokens that swc's tree does not record.

use crate::is_line_terminator;

/// `text` from its first token on. It must start where `-->` can only be a comment.
pub(crate) fn skip_trivia(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/").map_or("", |(_, after)| after);
        } else if ["//", "<!--", "-->"].iter().any(|start| text.starts_with(start)) {
            text = text.trim_start_matches(|c| !is_line_terminator(c));
        } else {
            return text;
        }
    }
}

/// `text` from its first token on, or `None` if a line ends before that token.
pub(crate) fn skip_trivia_in_line(text: &str) -> Option<&str> {
    let rest = skip_trivia(text);
    (!text[..text.len() - rest.len()].contains(is_line_terminator)).then_some(rest)
}
