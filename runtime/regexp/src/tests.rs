//! Matching results in both encodings, and the limits.

use std::sync::atomic::{AtomicBool, Ordering};

use unsugar_syntax::regexp::MAX_NESTING;

use super::*;

fn encode_utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn compile_pattern(pattern: &str, flags: &str) -> Result<Regex, CompileError> {
    Regex::new(&encode_utf16(pattern), parse_flags(flags).unwrap(), &mut |_| true, &AtomicBool::new(false))
}

/// The capture offsets, which must not depend on the encoding.
fn search_offsets(regex: &Regex, units: &[u16], from: usize) -> Result<Option<Vec<u32>>, SearchError> {
    let (mut scratch, interrupt) = (Scratch::new(|_| true), AtomicBool::new(false));
    let owned = |captures: Option<Captures>| captures.map(|captures| captures.offsets().to_vec());
    let wide = regex.search(units, from, &mut scratch, &interrupt).map(owned);
    if let Ok(latin1) = units.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<_>, _>>() {
        assert_eq!(regex.search(&latin1, from, &mut scratch, &interrupt).map(owned), wide);
    }
    wide
}

fn search_range(pattern: &str, flags: &str, units: &[u16], from: usize) -> Option<Range<usize>> {
    let offsets = search_offsets(&compile_pattern(pattern, flags).unwrap(), units, from).unwrap()?;
    Some(Captures(&offsets).range())
}

/// Each row is a pattern, flags, an input and its captures joined by commas.
/// `-` is an unmatched group, and `null` is no match.
fn assert_captures(rows: &[(&str, &str, &str, &str)]) {
    for &(pattern, flags, input, expected) in rows {
        let (regex, units) = (compile_pattern(pattern, flags).unwrap(), encode_utf16(input));
        let actual = search_offsets(&regex, &units, 0).unwrap().map_or("null".into(), |offsets| {
            let text = |group| {
                Captures(&offsets)
                    .get(group)
                    .map_or("-".into(), |range| String::from_utf16_lossy(&units[range]))
            };
            (0..regex.capture_count()).map(text).collect::<Vec<_>>().join(",")
        });
        assert_eq!(actual, expected, "/{pattern}/{flags} on {input:?}");
    }
}

#[test]
fn alternatives_and_quantifiers_match_in_priority_order() {
    assert_captures(&[
        ("a|ab", "", "abc", "a"),
        ("((a)|(ab))((c)|(bc))", "", "abc", "abc,a,a,-,bc,-,bc"),
        ("if|in|int|for|", "", "for", "for"),
        ("a[a-z]{2,4}", "", "abcdefg", "abcde"),
        ("a[a-z]{2,4}?", "", "abcdefg", "abc"),
        ("<.+?>", "", "<><a>", "<><a>"),
        (r"(\w+)\d", "", "ab12 c", "ab12,ab1"),
        ("(aa|aabaac|ba|b|c)*", "", "aabaac", "aaba,ba"),
        ("(?:ab){2,3}", "", "ab abababab", "ababab"),
        ("(?:(?:ab){2}c){2}", "", "ababcababc", "ababcababc"),
        ("(?:ab){0,4000000000}", "", "abab", "abab"),
        ("(?:(?:ab){100000}){100000}", "", "abab", "null"),
        ("b", "y", "ab", "null"),
    ]);
}

#[test]
fn iterations_reset_captures_and_must_advance() {
    assert_captures(&[
        ("(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", "zaacbbbcac,z,ac,a,-,c"),
        ("(?:(a)|b)*", "", "ab", "ab,-"),
        ("(a*)*", "", "b", ",-"),
        ("(a*)+", "", "b", ","),
        ("(a*)?", "", "b", ",-"),
        ("(?:|a){2,}", "", "aa", "aa"),
        ("(?=(a))??a", "", "a", "a,-"),
    ]);
}

#[test]
fn assertions_and_back_references_match_as_specified() {
    assert_captures(&[
        ("^b$", "", "a\nb", "null"),
        ("^b$", "m", "a\u{2028}b\r", "b"),
        (r"\bb\B.", "", "abc bd", "bd"),
        (r"(?=(a+))a*b\1", "", "baaabac", "aba,a"),
        (r"(.*?)a(?!(a+)b\2c)\2(.*)", "", "baaabaac", "baaabaac,ba,-,abaac"),
        ("(?=(a))b|a", "", "a", "a,-"),
        (r"(?<=(\d+)(\d+))$", "", "1053", ",1,053"),
        (r"(?<=\1(a))b", "", "ab aab", "b,a"),
        (r"(?<!ab)c.", "", "abc1 c2", "c2"),
        (r"(a\1)+", "", "aa", "aa,a"),
        (r"(\w+)-\1", "i", "xab-AB", "ab-AB,ab"),
        (r"(?:(?<n>a)|(?<n>b))\k<n>", "", "abb", "bb,-,b"),
    ]);
}

#[test]
fn case_folding_follows_flags_and_modifiers() {
    assert_captures(&[
        ("straße", "i", "STRAßE", "STRAßE"),
        ("ÿµ", "i", "ŸΜ", "ŸΜ"),
        ("σ+", "i", "Σςσ", "Σςσ"),
        ("[a-z]", "i", "ſ\u{212A}", "null"),
        ("[a-z]+", "iu", "ſ\u{212A}", "ſ\u{212A}"),
        (r"\W|a\b", "iu", "aſ", "null"),
        ("𐐀", "iu", "𐐨", "𐐨"),
        ("\u{390}", "iu", "\u{1FD3}", "\u{1FD3}"),
        (r"\P{Lu}", "iu", "A", "A"),
        (r"\P{Lu}", "iv", "Aa", "null"),
        ("(?i:a(?-i:b))c", "", "ABc AbC Abc", "Abc"),
        ("(?s:.).", "", "\n\na", "\na"),
    ]);
}

#[test]
fn unicode_modes_match_code_points_and_set_operations() {
    assert_captures(&[
        ("^.$", "", "😀", "null"),
        ("^.{2}$", "u", "😀a", "😀a"),
        ("(.+)(.)", "u", "a😀", "a😀,a,😀"),
        (r"\ud83d|\ude00", "u", "😀", "null"),
        ("(?<=^.)a", "u", "😀a", "a"),
        (r"\p{sc=Greek}+\p{Nd}", "u", "aβγ٣", "βγ٣"),
        (r"[\p{L}--[a-z]]+", "v", "aéBc", "éB"),
        (r"[\w&&[^\d]]+", "v", "1a_2", "a_"),
        (r"[\q{ab|abc|}a]", "v", "abc", "abc"),
        (r"[\q{ab|cd}--\q{AB}]", "iv", "abCD", "CD"),
        (r"\p{RGI_Emoji}+", "v", "a👩🏽‍🚀🇧🇪1️⃣😀1", "👩🏽‍🚀🇧🇪1️⃣😀"),
        (r"\p{RGI_Emoji_Flag_Sequence}", "v", "😀🇦🇦", "null"),
    ]);
}

#[test]
fn search_starts_at_the_given_index() {
    assert_eq!(search_range("a", "", &encode_utf16("aba"), 1), Some(2..3));
    assert_eq!(search_range("a", "y", &encode_utf16("aba"), 1), None);
    assert_eq!(search_range("^a", "", &encode_utf16("aa"), 1), None);
    assert_eq!(search_range("", "", &encode_utf16("a"), 1), Some(1..1));
    assert_eq!(search_range("", "", &encode_utf16("a"), 2), None);
    assert_eq!(search_range(".", "uy", &encode_utf16("😀"), 1), Some(0..2));
}

#[test]
fn finds_matches_that_start_before_their_literal_text() {
    let input = encode_utf16(&("-".repeat(100) + "xid=1 &id=2 😀😀id=3"));
    assert_eq!(search_range("(^|&)id=", "", &input, 0), Some(106..110));
    assert_eq!(search_range("(^|&)id=", "", &input[..111], 0), Some(106..110));
    assert_eq!(search_range("[a-z]{0,3}id=", "", &input, 0), Some(100..104));
    assert_eq!(search_range("..id=3", "u", &input, 0), Some(112..120));
    assert_eq!(search_range(".?id=4", "", &input, 0), None);
}

#[test]
fn group_names_map_to_group_indices() {
    let regex = compile_pattern("(?<b>.)(.)|(?<a>.)(?<b>.)", "").unwrap();
    let names: Vec<_> = regex.group_names().iter().map(|name| (&*name.name, &*name.groups)).collect();
    assert_eq!(names, [("b", &[1, 4][..]), ("a", &[3])]);
}

#[test]
fn searches_long_inputs() {
    let length = 10 << 20;
    let input = encode_utf16(&("ab".repeat(length / 2) + "x"));
    assert_eq!(search_range("(?:a|b)*", "", &input, 0), Some(0..length));
    assert_eq!(search_range("(?:ab|ba)*", "", &input, 0), Some(0..length));
    assert_eq!(search_range("[^]*?x", "", &input, 0), Some(0..length + 1));
    assert_eq!(search_range("[ab]+$", "", &input, 0), None);
    // The prefix straddles two chunks of the scan.
    assert_eq!(search_range("abx", "", &input, 1), Some(length - 2..length + 1));
}

#[test]
fn switch_reaches_alternatives_beyond_16_bit_distances() {
    let pattern = (0..30_000).map(|n| format!("a{n}|")).collect::<String>() + "zz";
    assert_eq!(search_range(&pattern, "", &encode_utf16("-zz"), 0), Some(1..3));
}

#[test]
fn interrupted_search_returns_an_error() {
    let (regex, interrupt) = (compile_pattern("(a*)*b", "").unwrap(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let search =
            scope.spawn(|| regex.search(&[b'a'; 100], 0, &mut Scratch::new(|_| true), &interrupt).err());
        interrupt.store(true, Ordering::Relaxed);
        assert_eq!(search.join().unwrap(), Some(SearchError::Interrupted));
    });
}

#[test]
fn exceeding_the_backtrack_limit_returns_an_error() {
    let (regex, mut scratch) = (compile_pattern("(a|b)*", "").unwrap(), Scratch::new(|_| true));
    scratch.set_backtrack_limit(1000);
    let mut search = |input: &[u8]| {
        Ok(regex.search(input, 0, &mut scratch, &AtomicBool::new(false))?.map(Captures::range))
    };
    assert_eq!(search(&[b'a'; 1000]), Err(SearchError::BacktrackLimit));
    assert_eq!(search(b"ab"), Ok(Some(0..2)));
}

#[test]
fn search_fails_when_the_caller_denies_memory() {
    let (regex, mut scratch) = (compile_pattern("(a|b)*", "").unwrap(), Scratch::new(|bytes| bytes <= 1024));
    let error = regex.search(&[b'a'; 1000], 0, &mut scratch, &AtomicBool::new(false)).err();
    assert_eq!(error, Some(SearchError::BacktrackLimit));
}

#[test]
fn compilation_reports_an_interrupt_or_denied_memory() {
    let get_error = |max_bytes: usize, is_interrupted: bool| {
        let (pattern, flags) = (encode_utf16(r"\p{L}"), parse_flags("u").unwrap());
        Regex::new(&pattern, flags, &mut |bytes| bytes <= max_bytes, &AtomicBool::new(is_interrupted)).err()
    };
    assert_eq!(get_error(1 << 20, false), None);
    assert_eq!(get_error(1 << 20, true), Some(CompileError::Interrupted));
    assert_eq!(get_error(1 << 10, false), Some(CompileError::OutOfMemory));
}

#[test]
fn pattern_over_the_compile_budget_is_rejected() {
    assert_eq!(
        compile_pattern(&r"\p{Alphabetic}".repeat(5000), "u").err(),
        Some(SyntaxError::TooLarge.into())
    );
}

#[test]
fn maximum_nesting_does_not_overflow_a_small_stack() {
    let nest = || {
        for (open, close) in [("(x|y?", ")+?"), ("(?=a|", ")"), ("[[b]", "]")] {
            let pattern = |depth| open.repeat(depth) + "a" + &close.repeat(depth);
            assert!(search_range(&pattern(MAX_NESTING - 1), "v", &encode_utf16("a"), 0).is_some());
            assert_eq!(
                compile_pattern(&pattern(MAX_NESTING + 1), "v").err(),
                Some(SyntaxError::TooDeep.into())
            );
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(nest).unwrap().join().unwrap();
}
