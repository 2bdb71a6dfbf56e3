//! Finds the `sourceMappingURL` comment of generated code.

use unsugar_syntax::is_line_terminator;

const KEY: &str = "sourceMappingURL=";
/// A comment with one of these may be the end of a string or template literal.
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// #sec-JavaScriptExtractSourceMapURL: the last link, if only comments and white space follow it.
pub fn extract_url(code: &str) -> Option<&str> {
    // Each candidate is scanned only up to the following one, which keeps the search linear.
    let mut limit = code.len();
    for key_index in memchr::memmem::rfind_iter(code.as_bytes(), KEY) {
        let Some(before) = code[..key_index].trim_end().strip_suffix(['#', '@']) else { continue };
        let Some(before) = before.strip_suffix("//").or_else(|| before.strip_suffix("/*")) else { continue };
        let candidate = code.get(before.len()..limit).unwrap_or_default();
        limit = before.len();
        if let Some((text, rest)) = split_comment(candidate)
            && let Some(url) = parse_url_comment(text)
        {
            let end = before.len() + candidate.len() - rest.len();
            return has_only_comments(&code[end..]).then_some(url);
        }
    }
    None
}

/// The URL, if the text of a comment is a link to a source map.
pub fn parse_url_comment(text: &str) -> Option<&str> {
    let url = text.strip_prefix(['#', '@'])?.trim_start().strip_prefix(KEY)?.trim_end();
    (!url.is_empty() && !url.contains(QUOTES)).then_some(url)
}

/// The text of the comment that `code` starts with, and the code after that comment.
fn split_comment(code: &str) -> Option<(&str, &str)> {
    match code.strip_prefix("//") {
        Some(rest) => Some(rest.split_once(is_line_terminator).unwrap_or((rest, ""))),
        None => code.strip_prefix("/*")?.split_once("*/"),
    }
}

fn has_only_comments(mut code: &str) -> bool {
    loop {
        code = code.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
        match split_comment(code) {
            Some((_, rest)) => code = rest,
            None => return code.is_empty(),
        }
    }
}
