//! Decides which functions keep an `arguments` object only so that `f.arguments` can be read.
//!
//! A callee's registers overwrite the arguments beyond its parameters, and copying those in every
//! call would slow down code that never reads them. The search is textual: a false match costs
//! an allocation per call and changes no result.

use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::BytecodeData;

/// The reads of a property named `arguments` in one source text.
pub struct LegacyArgumentsReads<'a> {
    /// The identifier before each read: `f` for `object.f.arguments`.
    receiver_names: FxHashSet<&'a str>,
    /// The text also reads `caller`, which can return any function.
    walks_stack: bool,
}

impl<'a> LegacyArgumentsReads<'a> {
    pub fn find(text: &'a str) -> Self {
        let receiver_names: FxHashSet<_> = find_receiver_names(text, "arguments").collect();
        let walks_stack = !receiver_names.is_empty() && find_receiver_names(text, "caller").next().is_some();
        Self { receiver_names, walks_stack }
    }

    /// Whether the receiver of one of the reads may be `function`.
    pub fn may_target(&self, function: &BytecodeData) -> bool {
        !self.receiver_names.is_empty()
            && function.has_legacy_properties()
            && (self.walks_stack || self.receiver_names.contains(get_last_word(&function.get_display_name())))
    }
}

/// The word before each `.property`, `?.property` and `["property"]` in `text`.
fn find_receiver_names<'a>(text: &'a str, property: &'a str) -> impl Iterator<Item = &'a str> {
    memmem::find_iter(text.as_bytes(), property).filter_map(move |start| {
        let (before, after) = (text[..start].trim_ascii_end(), &text[start + property.len()..]);
        let receiver = [".", "[\"", "['"].iter().find_map(|it| before.strip_suffix(it))?;
        let is_spread = receiver.ends_with("..");
        (!is_spread && !after.starts_with(is_word_character))
            .then(|| get_last_word(receiver.trim_end_matches(['?', '.']).trim_ascii_end()))
    })
}

fn get_last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word_character).len()..]
}

fn is_word_character(character: char) -> bool {
    !character.is_ascii() || character.is_ascii_alphanumeric() || matches!(character, '_' | '$')
}
