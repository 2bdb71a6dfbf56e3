//! Which patterns are accepted, and the error for each that is not.

use super::*;

fn parse_pattern(pattern: &str, flags: &str) -> Result<Pattern, Error> {
    parse(&pattern.encode_utf16().collect::<Vec<_>>(), parse_flags(flags).unwrap())
}

#[test]
fn accepts_valid_patterns() {
    for (flags, patterns) in [
        (
            "",
            r"a{ a{1 } ] \c \k \8 \1 \u{ \x1 [\d-a] [\c] (?=a)* (?:^)* \p{x} (?i-ms:a) (?<𝒜>.)\k<\u{1d49c}>",
        ),
        ("", r"(?<a>.)|(?<a>.) (?:(?<a>.)|(?<a>.))|(?<a>.) \k<a>(?<a>.) a{99999999999999999999}"),
        ("u", r"\1() [\-] \0 \u{10FFFF} \p{Lu} \P{sc=Greek} \p{scx=Qaai} \p{space} \p{gc=punct}"),
        ("v", r"[] [^] [[a-z]--b] [\w&&\d&&1] [\q{ab|}] [^\q{a}] [^\q{ab}&&a] \p{RGI_Emoji} [\&&]"),
    ] {
        for pattern in patterns.split(' ') {
            assert_eq!(parse_pattern(pattern, flags).err(), None, "/{pattern}/{flags}");
        }
    }
}

#[test]
fn reports_early_errors() {
    for (error, flags, patterns) in [
        (Error::DuplicateGroupName, "", r"(?<a>.)(?<a>.) (?<a>(?<a>.)) (?<a>x|(?<a>.)) (?:(?<a>.)|b)(?<a>.)"),
        (Error::EscapeAtEnd, "", r"\ [\"),
        (Error::IncompleteQuantifier, "u", "a{1"),
        (Error::InvalidCharacterInClass, "v", "[(] [a&&&b] [a-]"),
        (Error::InvalidClass, "u", r"[\d-a]"),
        (Error::InvalidDecimalEscape, "u", r"\01 [\1]"),
        (Error::InvalidEscape, "u", r"\1 \a \- \x1"),
        (Error::InvalidFlagGroup, "", "(?-:a)"),
        (Error::InvalidGroup, "", "(? (?g:a) (?i)"),
        (Error::InvalidGroupName, "", r"(?<>a) (?<1>a) (?<a (?<\ud800>a)"),
        (Error::InvalidNamedReference, "", r"(?<a>.)\k"),
        (Error::InvalidPropertyName, "u", r"\p \p{lu} \p{Greek} \p{ASCII=Y} \p{RGI_Emoji} \p{sc=Zmth}"),
        (Error::InvalidQuantifier, "", "(?<=a)*"),
        (Error::InvalidSetOperation, "v", "[ab&&c] [a&&b--c] [a-c--b] [!!]"),
        (Error::InvalidUnicodeEscape, "u", r"\u1 \u{110000} \c"),
        (Error::LoneQuantifierBrackets, "u", "{ } ]"),
        (Error::NegatedClassWithStrings, "v", r"[^\q{ab}] [^[\p{RGI_Emoji}--a]]"),
        (Error::NothingToRepeat, "", r"* a** ^* \b+ {1}"),
        (Error::QuantifierOutOfOrder, "", "a{2,1}"),
        (Error::RangeOutOfOrder, "", "[b-a] [😀-😎]"),
        (Error::RepeatedFlag, "", "(?ii:a) (?i-i:a)"),
        (Error::UnknownGroupName, "u", r"\k<a>"),
        (Error::UnmatchedParenthesis, "", ")"),
        (Error::UnterminatedClass, "", "[ [a-"),
        (Error::UnterminatedGroup, "", "(a"),
    ] {
        for pattern in patterns.split(' ') {
            assert_eq!(parse_pattern(pattern, flags).err(), Some(error), "/{pattern}/{flags}");
        }
    }
}

#[test]
fn flags_are_checked_and_sorted() {
    assert_eq!(parse_flags("ysmigdv").unwrap().to_string(), "dgimsvy");
    for flags in ["gg", "uv", "x", "G"] {
        assert_eq!(parse_flags(flags), Err(InvalidFlags));
    }
}

#[test]
fn rejects_patterns_that_exceed_the_limits() {
    assert_eq!(parse_pattern(&"(".repeat(MAX_NESTING + 1), "").err(), Some(Error::TooDeep));
    assert_eq!(parse_pattern(&"[".repeat(MAX_NESTING + 1), "v").err(), Some(Error::TooDeep));
    assert_eq!(
        parse_pattern(&"()".repeat(MAX_CAPTURES as usize + 1), "").err(),
        Some(Error::TooManyCaptures)
    );
}
