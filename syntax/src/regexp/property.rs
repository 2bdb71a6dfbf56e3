//! The names that `\p{…}` accepts.
//!
//! Spec: #sec-runtime-semantics-unicodematchproperty-p

use icu_properties::props::{GeneralCategoryGroup, Script, WhiteSpace};
use icu_properties::{CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, PropertyParser};

/// A property of code points.
#[derive(Clone, Copy, Debug)]
pub enum Property {
    Any,
    Ascii,
    Assigned,
    Binary(CodePointSetDataBorrowed<'static>),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtensions(Script),
}

impl Property {
    /// Looks up the text between the braces.
    pub(super) fn from_name(text: &str) -> Option<Self> {
        match text.split_once('=') {
            Some(("General_Category" | "gc", value)) => find_category(value),
            Some(("Script" | "sc", value)) => find_script(value).map(Self::Script),
            Some(("Script_Extensions" | "scx", value)) => find_script(value).map(Self::ScriptExtensions),
            Some(_) => None,
            None => find_category(text).or_else(|| find_binary_property(text)),
        }
    }
}

fn find_category(name: &str) -> Option<Property> {
    PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).map(Property::Category)
}

fn find_script(name: &str) -> Option<Script> {
    // ICU also knows ISO 15924 codes that Unicode gives no characters, such as `Zmth`.
    let has_characters =
        |&script: &Script| CodePointMapData::<Script>::new().iter_ranges_for_value(script).next().is_some();
    PropertyParser::<Script>::new().get_strict(name).filter(has_characters)
}

fn find_binary_property(name: &str) -> Option<Property> {
    match name {
        "Any" => Some(Property::Any),
        "ASCII" => Some(Property::Ascii),
        "Assigned" => Some(Property::Assigned),
        "space" => Some(Property::Binary(CodePointSetData::new::<WhiteSpace>())),
        _ => CodePointSetData::new_for_ecma262(name.as_bytes()).map(Property::Binary),
    }
}

/// A property of strings, which needs the `v` flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StringProperty {
    BasicEmoji,
    KeycapSequence,
    ModifierSequence,
    FlagSequence,
    TagSequence,
    ZwjSequence,
    RgiEmoji,
}

impl StringProperty {
    pub(super) fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "Basic_Emoji" => Self::BasicEmoji,
            "Emoji_Keycap_Sequence" => Self::KeycapSequence,
            "RGI_Emoji_Modifier_Sequence" => Self::ModifierSequence,
            "RGI_Emoji_Flag_Sequence" => Self::FlagSequence,
            "RGI_Emoji_Tag_Sequence" => Self::TagSequence,
            "RGI_Emoji_ZWJ_Sequence" => Self::ZwjSequence,
            "RGI_Emoji" => Self::RgiEmoji,
            _ => return None,
        })
    }
}
