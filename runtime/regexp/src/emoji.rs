//! The Unicode properties of strings, all of which are categories of emoji.
//!
//! ICU4X has data for `Basic_Emoji` alone. The other sequences are in `emoji_sequences.txt`, one per
//! line, which a test keeps equal to the `emojis` crate's list. Linking that crate instead would add
//! thousands of names, and pointers for the loader to relocate at every start.

use icu_properties::EmojiSetData;
use icu_properties::props::BasicEmoji;
use unsugar_syntax::regexp::StringProperty;

const SEQUENCES: &str = include_str!("emoji_sequences.txt");

/// Every member of `property`, as code points.
pub(super) fn get_members(property: StringProperty) -> Vec<Vec<u32>> {
    let includes = |kind| property == kind || property == StringProperty::RgiEmoji;
    let code_points = |text: &str| text.chars().map(u32::from).collect();
    let sequences = SEQUENCES.lines().filter(|sequence| includes(classify_sequence(sequence)));
    let mut members: Vec<_> = sequences.map(code_points).collect();
    if includes(StringProperty::BasicEmoji) {
        let data = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        let basic = data.to_code_point_inversion_list_string_list();
        members.extend(basic.code_points().iter_chars().map(|c| vec![c.into()]));
        members.extend(basic.strings().iter().map(code_points));
    }
    members
}

fn classify_sequence(emoji: &str) -> StringProperty {
    match emoji.chars().next_back() {
        _ if emoji.contains('\u{200D}') => StringProperty::ZwjSequence,
        Some('\u{20E3}') => StringProperty::KeycapSequence,
        Some('\u{E007F}') => StringProperty::TagSequence,
        Some('\u{1F1E6}'..='\u{1F1FF}') => StringProperty::FlagSequence,
        Some('\u{1F3FB}'..='\u{1F3FF}') => StringProperty::ModifierSequence,
        _ => StringProperty::BasicEmoji,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With `UPDATE_EMOJI` set, this also rewrites the file.
    #[test]
    fn sequences_file_matches_emojis_crate() {
        let with_tones =
            |emoji: &'static emojis::Emoji| emoji.skin_tones().into_iter().flatten().chain([emoji]);
        let all = emojis::iter().flat_map(with_tones).map(emojis::Emoji::as_str);
        let sequences: std::collections::BTreeSet<_> =
            all.filter(|emoji| classify_sequence(emoji) != StringProperty::BasicEmoji).collect();
        if std::env::var_os("UPDATE_EMOJI").is_some() {
            let text: String = sequences.iter().flat_map(|sequence| [sequence, "\n"]).collect();
            std::fs::write("src/emoji_sequences.txt", text).unwrap();
        }
        assert!(SEQUENCES.lines().eq(sequences), "run this test with UPDATE_EMOJI=1");
    }
}
