//! Inserts a comment at every token boundary of the golden programs, and finds it beside the same token.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use unsugar::{Kind, Source, TranspileOptions, transpile};

/// One run has a comment at every `STRIDE`th boundary.
const STRIDE: usize = 7;

/// Each comment, with the white space that has the same effect on parsing.
const COMMENTS: [(&str, &str); 4] =
    [(" /*MARKER*/ ", " "), (" /*MARKER\n*/ ", "\n"), (" //MARKER\n", "\n"), ("\n//MARKER\n", "\n")];

const PUNCTUATORS: [&str; 33] = [
    ">>>=", "===", "!==", "**=", "<<=", ">>=", ">>>", "&&=", "||=", "??=", "...", "=>", "==", "!=", "<=",
    ">=", "++", "--", "&&", "||", "??", "?.", "**", "<<", ">>", "+=", "-=", "*=", "/=", "%=", "&=", "|=",
    "^=",
];

/// Returns the tokens and comments of `text`. A `/` after `=`, `(`, `,` or `case` starts a regular expression.
fn tokenize(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::<&str>::new(), text.trim_start());
    // For each open brace, whether it is that of a template's substitution.
    let mut braces = Vec::new();
    let is_word = |it: char| it.is_alphanumeric() || "_$#".contains(it);
    while let Some(first) = rest.chars().next() {
        let find_end = |delimiters: &[&str]| {
            let mut index = 1;
            loop {
                let bytes = &rest.as_bytes()[index..];
                if let Some(delimiter) = delimiters.iter().find(|it| bytes.starts_with(it.as_bytes())) {
                    return index + delimiter.len();
                }
                index += if bytes[0] == b'\\' { 2 } else { 1 };
            }
        };
        let length = match first {
            _ if rest.starts_with("//") || rest.starts_with("#!") => rest.find('\n').unwrap_or(rest.len()),
            _ if rest.starts_with("/*") => rest.find("*/").unwrap() + 2,
            '/' if matches!(tokens.iter().rfind(|it| !is_comment(it)), Some(&("=" | "(" | "," | "case"))) => {
                let end = find_end(&["/"]);
                rest.len() - rest[end..].trim_start_matches(is_word).len()
            }
            '"' | '\'' => find_end(&[&rest[..1]]),
            '`' => find_end(&["`", "${"]),
            '}' if braces.pop() == Some(true) => find_end(&["`", "${"]),
            '0'..='9' => rest.find(|it| !is_word(it) && it != '.').unwrap_or(rest.len()),
            _ if is_word(first) => rest.find(|it| !is_word(it)).unwrap_or(rest.len()),
            _ => PUNCTUATORS.iter().find(|it| rest.starts_with(**it)).map_or(1, |it| it.len()),
        };
        let token = &rest[..length];
        if token.ends_with('{') && !is_comment(token) {
            braces.push(token != "{");
        }
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    tokens
}

fn is_comment(token: &str) -> bool {
    ["//", "/*", "#!"].iter().any(|it| token.starts_with(it))
}

/// The tokens of `text`, without comments and without the hash of the source that ends some names.
fn get_code_tokens(text: &str) -> Vec<&str> {
    let is_hash = |suffix: &str| suffix.len() == 8 && suffix.bytes().all(|it| it.is_ascii_hexdigit());
    let tokens = tokenize(text).into_iter().filter(|it| !is_comment(it));
    tokens
        .map(|token| {
            token.rsplit_once('_').filter(|it| is_hash(it.1.trim_end_matches('"'))).map_or(token, |it| it.0)
        })
        .collect()
}

fn is_same_token(input: Option<&str>, output: Option<&str>) -> bool {
    let (Some(input), Some(output)) = (input, output) else { return input == output };
    input == output
        || (input == "," && output == ";")
        || (matches!(input, "let" | "const") && output == "var")
        || output
            .strip_prefix(input)
            .and_then(|it| it.strip_prefix('_'))
            .is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()))
}

/// Whether a pass may remove `token`: it is a separator, or the keyword of a declaration.
fn is_removable(token: Option<&str>) -> bool {
    matches!(token, None | Some("var" | "let" | "const" | "," | ";"))
}

/// Returns a description of each comment that is beside neither of its tokens.
fn check_program(path: &Path, to_var: bool) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap();
    let kind = if path.to_string_lossy().ends_with(".eval.js") {
        Kind::Eval
    } else {
        Kind::from_extension(path).unwrap_or(Kind::Script)
    };
    let options = TranspileOptions { kind: Some(kind), to_var, source_map: true, ..Default::default() };
    let transpile_text = |text: &str| transpile(&Source::new("", text), &options).map(|it| it.code);
    let tokens: Vec<_> = tokenize(&text).into_iter().filter(|it| !is_comment(it)).collect();
    let get_neighbors = |index: usize| (tokens[..index].last().copied(), tokens.get(index).copied());
    let insert = |indices: &[usize], insertion: &str| {
        let mut result = text.clone();
        for &index in indices.iter().rev() {
            let offset = tokens.get(index).map_or(text.len(), |it| it.as_ptr().addr() - text.as_ptr().addr());
            result.insert_str(offset, &insertion.replace("MARKER", &format!("<{index}>")));
        }
        result
    };
    let mut moved_comments = Vec::new();
    if transpile_text(&text).is_err() {
        assert!(to_var, "{} is not transpiled", path.display());
        return moved_comments;
    }
    for (comment, white_space) in COMMENTS {
        for first_index in 0..STRIDE {
            let is_allowed = |&index: &usize| white_space == " " || allows_line_break(get_neighbors(index));
            let indices: Vec<_> = (first_index..=tokens.len()).step_by(STRIDE).filter(is_allowed).collect();
            let expected = transpile_text(&insert(&indices, white_space)).unwrap();
            let output = transpile_text(&insert(&indices, comment)).unwrap();
            assert_eq!(get_code_tokens(&output), get_code_tokens(&expected), "{output}");
            assert_eq!(reprint(&output, kind), reprint(&expected, kind), "{output}");
            let output_tokens = tokenize(&output);
            for index in indices {
                let marker = format!("<{index}>");
                let parts: Vec<_> = output_tokens.split(|it| it.contains(&marker)).collect();
                assert_eq!(parts.len(), 2, "{marker} is not printed once in:\n{output}");
                let output_previous = parts[0].iter().copied().rfind(|it| !is_comment(it));
                let output_next = parts[1].iter().copied().find(|it| !is_comment(it));
                let (previous, next) = get_neighbors(index);
                let follows_generated_semicolon = white_space == "\n"
                    && matches!(parts[0], [.., token, ";"] if is_same_token(previous, Some(token)));
                let precedes_declared_name = matches!(next, Some("var" | "let" | "const"))
                    && is_same_token(tokens.get(index + 1).copied(), output_next);
                if !is_same_token(previous, output_previous)
                    && !is_same_token(next, output_next)
                    && !(is_removable(previous) && is_removable(next))
                    && !follows_generated_semicolon
                    && !precedes_declared_name
                {
                    moved_comments.push(format!(
                        "{} (to_var: {to_var}): {comment:?} before token {index} moved from {previous:?} {next:?} \
                         to {output_previous:?} {output_next:?}",
                        path.file_name().unwrap().display()
                    ));
                }
            }
        }
    }
    moved_comments
}

fn allows_line_break((previous, next): (Option<&str>, Option<&str>)) -> bool {
    !matches!(previous, Some("return" | "throw" | "yield" | "break" | "continue" | "async" | "accessor"))
        && !matches!(next, Some("=>" | "++" | "--"))
}

/// Parses `output` and prints it again, which shows any semicolon that a line break inserts.
fn reprint(output: &str, kind: Kind) -> String {
    let kind = Some(if kind == Kind::Eval { Kind::Script } else { kind });
    let result = transpile(&Source::new("", output), &TranspileOptions { kind, ..Default::default() });
    get_code_tokens(&result.unwrap_or_else(|error| panic!("{error} in:\n{output}")).code).join(" ")
}

#[test]
fn comment_at_each_token_boundary_stays_beside_its_token() {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transpile")).unwrap();
    let paths: Vec<_> = entries.map(|it| it.unwrap().path()).collect();
    assert!(!paths.is_empty());
    let mut moved_comments: Vec<_> = paths
        .par_iter()
        .flat_map_iter(|path| [false, true].into_iter().flat_map(|to_var| check_program(path, to_var)))
        .collect();
    moved_comments.sort();
    let moved_inline_comments: Vec<_> =
        moved_comments.iter().filter(|it| it.contains(COMMENTS[0].0)).collect();
    assert!(moved_inline_comments.is_empty(), "{moved_inline_comments:#?}");
    // A comment with a line break goes above the code that replaces its statement, or above a
    // generated `return`. The snapshot lists each such case.
    insta::assert_snapshot!(moved_comments.join("\n"));
}

#[test]
fn comments_stay_with_rewritten_code() {
    for (text, to_var, expected) in [
        ("import(`./a.js` /* webpackIgnore: true */);", false, "import(`./a.js` /* webpackIgnore: true */);"),
        (
            "import(/* webpackIgnore: true */ `./${a}.js`);",
            false,
            "import(/* webpackIgnore: true */ `./${a}.js`);",
        ),
        ("for (let i = 0; /*#__PURE__*/ f(i); i++) g(() => i);", false, "!/*#__PURE__*/ f(i)"),
        ("for (let i = 0; /*#__PURE__*/\nf(i) < 2; i++) g(() => i);", false, "!(/*#__PURE__*/ f(i) < 2)"),
        ("function f() { g(); // c\n var a = 1; }", false, "g(); // c"),
        ("var a = 1, // c\n b = 2;", false, "a = 1; // c"),
        ("var a = 1, b = /*#__PURE__*/ new B();", false, "b = /*#__PURE__*/ new B();"),
        ("for (;;) { let f; g(() => { f = /*#__PURE__*/ f(); }); }", true, "/*#__PURE__*/ (0, f.value)()"),
    ] {
        let output = transpile(&Source::new("", text), &TranspileOptions { to_var, ..Default::default() })
            .unwrap()
            .code;
        assert!(output.contains(expected), "{output}");
    }
}
