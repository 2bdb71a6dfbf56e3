//! ANSI colours for the `colors` option, as in Node's `util.inspect.styles`.

use std::borrow::Cow;

use super::Inspector;

/// The SGR parameters that turn a style on and off.
#[derive(Clone, Copy)]
pub struct Style(u8, u8);

impl Style {
    pub const SPECIAL: Self = Self(36, 39);
    pub const NUMBER: Self = Self(33, 39);
    pub const UNDEFINED: Self = Self(90, 39);
    pub const NULL: Self = Self(1, 22);
    pub const STRING: Self = Self(32, 39);
    pub const DATE: Self = Self(35, 39);
    /// Indexed by the nesting depth of a token in a regular expression.
    const REGEXP: [Self; 5] = [Self::STRING, Self(31, 39), Self::NUMBER, Self::SPECIAL, Self::DATE];

    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "special" => Self::SPECIAL,
            "number" | "bigint" | "boolean" => Self::NUMBER,
            "undefined" => Self::UNDEFINED,
            "null" => Self::NULL,
            "string" | "symbol" => Self::STRING,
            "date" => Self::DATE,
            "module" => Self(4, 24),
            _ => return None,
        })
    }

    pub fn apply(self, text: &str) -> String {
        format!("\x1b[{}m{text}\x1b[{}m", self.0, self.1)
    }
}

impl Inspector {
    pub fn stylize(&self, text: impl Into<String>, style: Style) -> String {
        if self.options.uses_colors { style.apply(&text.into()) } else { text.into() }
    }

    /// Removes SGR escape sequences, which take no columns.
    pub fn strip_colors<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if !self.options.uses_colors {
            return text.into();
        }
        let mut parts = text.split("\x1b[");
        let first = parts.next();
        first.into_iter().chain(parts.map(|it| it.split_once('m').map_or(it, |it| it.1))).collect()
    }
}

/// Colours each token of `/source/flags` by its kind and nesting depth.
pub fn highlight_regexp(source: &str, flags: &str) -> String {
    let mut output = String::new();
    let mut emit = |token: &str, depth: isize| {
        if !token.is_empty() {
            output += &Style::REGEXP[depth.rem_euclid(Style::REGEXP.len() as isize) as usize].apply(token);
        }
    };
    emit("/", 0);
    let (mut rest, mut depth, mut is_in_class, mut previous) = (source, 1, false, "");
    while !rest.is_empty() {
        let token = &rest[..get_token_length(rest, is_in_class)];
        rest = &rest[token.len()..];
        match token.as_bytes() {
            [b'\\', b'u' | b'p' | b'P' | b'k', .., b'}' | b'>'] => {
                let base = depth - isize::from(token.ends_with('>'));
                let (start, end) = (3, token.len() - 1);
                emit(&token[..start], base);
                emit(&token[start..end], base + 1);
                emit(&token[end..], base);
            }
            b"]" if is_in_class => {
                (depth, is_in_class) = (depth - 1, false);
                emit(token, depth);
            }
            b"-" if is_in_class && previous != "[" && !rest.starts_with(']') => emit(token, depth + 1),
            _ if is_in_class => emit(token, depth),
            b"[" | b"(" => {
                emit(token, depth);
                (depth, is_in_class) = (depth + 1, token == "[");
            }
            b")" => {
                depth -= 1;
                emit(token, depth);
            }
            [b'{', .., b'}'] => {
                emit("{", depth);
                for (index, bound) in token[1..token.len() - 1].split(',').enumerate() {
                    emit(if index > 0 { "," } else { "" }, depth + 1);
                    emit(bound, depth + 2);
                }
                emit("}", depth);
            }
            [b'|' | b'+' | b'*' | b'?' | b',' | b'^' | b'$'] => emit(token, depth + 3),
            b"." => emit(token, depth + 2),
            _ => emit(token, depth + 1),
        }
        previous = token;
        if token == "(" && rest.starts_with('?') {
            let length = get_group_prefix_length(rest);
            let (prefix, after) = rest.split_at(length);
            match prefix.strip_prefix("?<").and_then(|it| it.strip_suffix('>')) {
                Some(name) => {
                    [("?<", -1), (name, 0), (">", -1)].into_iter().for_each(|it| emit(it.0, depth + it.1))
                }
                None => emit(prefix, depth - isize::from(length > 1)),
            }
            rest = after;
        }
    }
    emit("/", depth - 1);
    emit(flags, depth);
    output
}

/// The byte length of the escape, counted quantifier or character at the start of `source`.
fn get_token_length(source: &str, is_in_class: bool) -> usize {
    let span = |start: usize, accepts: fn(char) -> bool| {
        source[start..].find(|it| !accepts(it)).map_or(source.len(), |length| start + length)
    };
    let through = |end: usize, delimiter| source[end..].starts_with(delimiter).then_some(end + 1);
    let is_name = |it: char| it.is_alphanumeric() || "_$=".contains(it);
    let characters = |count| source.chars().take(count).map(char::len_utf8).sum();
    match source.as_bytes() {
        [b'\\', b'u' | b'p' | b'P', b'{', ..] => through(span(3, is_name), '}').unwrap_or(2),
        [b'\\', b'k', b'<', ..] if !is_in_class => through(span(3, is_name), '>').unwrap_or(2),
        [b'\\', b'x', ..] => characters(4),
        [b'\\', b'0'..=b'9', ..] if !is_in_class => span(1, |it| it.is_ascii_digit()),
        [b'\\', ..] => characters(2),
        [b'{', b'0'..=b'9' | b',', ..] if !is_in_class => {
            through(span(1, |it| it.is_ascii_digit() || it == ','), '}').unwrap_or(1)
        }
        _ => characters(1),
    }
}

/// The byte length of `?:`, `?<=`, `?<name>` and the like at the start of `source`.
fn get_group_prefix_length(source: &str) -> usize {
    match source.as_bytes() {
        [_, b':' | b'=' | b'!', ..] => 2,
        [_, b'<', b'=' | b'!', ..] => 3,
        [_, b'<', ..] => source.find('>').map_or(2, |end| end + 1),
        _ => 1,
    }
}
