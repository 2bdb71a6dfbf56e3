//! Evaluates character classes to their members.
//!
//! Under `i`, every set is closed under case, so the matcher never has to fold its input.
//! Spec: #sec-compiletocharset

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use unsugar_syntax::regexp::{ClassEscape, Property, Set, SetOperator};

use super::budget::Budget;
use super::case::Case;
use super::char_set::{CharSet, LAST_CODE_POINT};
use super::{CompileError, Flags, emoji};

pub(super) const LINE_TERMINATORS: [(u32, u32); 3] = [(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)];
pub(super) const WORD: [(u32, u32); 4] = [(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)];
const DIGITS: (u32, u32) = (0x30, 0x39);
const SPACES: [(u32, u32); 10] = [
    (0x09, 0x0D),
    (0x20, 0x20),
    (0xA0, 0xA0),
    (0x1680, 0x1680),
    (0x2000, 0x200A),
    (0x2028, 0x2029),
    (0x202F, 0x202F),
    (0x205F, 0x205F),
    (0x3000, 0x3000),
    (0xFEFF, 0xFEFF),
];

#[derive(Default)]
pub(super) struct Members {
    pub characters: CharSet,
    /// In canonical case, and never of length one.
    pub strings: BTreeSet<Vec<u32>>,
}

impl From<CharSet> for Members {
    fn from(characters: CharSet) -> Self {
        Self { characters, strings: BTreeSet::new() }
    }
}

pub(super) fn evaluate_set(set: &Set, flags: Flags, budget: &mut Budget) -> Result<Members, CompileError> {
    let case = Case::from_flags(flags);
    let members = match set {
        &Set::Range(first, last) => case.add_case_equivalents(CharSet::new(vec![(first, last)])).into(),
        &Set::Escape { escape, negated } => {
            if matches!(escape, ClassEscape::Property(_)) {
                budget.charge_bytes(Budget::BYTES_PER_PROPERTY)?;
            }
            get_escape_members(escape, negated, flags).into()
        }
        Set::Strings(strings) => get_string_members(strings, case),
        &Set::StringProperty(property) => get_string_members(&emoji::get_members(property), case),
        Set::Class { negated, operator, operands } => {
            let members = match (operator, operands.as_slice()) {
                (SetOperator::Union, _) | (_, []) => evaluate_union(operands, flags, budget)?,
                (_, [first, rest @ ..]) => {
                    evaluate_intersection_or_difference(first, *operator, rest, flags, budget)?
                }
            };
            if *negated { members.characters.complement().into() } else { members }
        }
    };
    budget.charge_bytes(members.estimate_bytes())?;
    Ok(members)
}

impl Members {
    fn estimate_bytes(&self) -> usize {
        size_of_val(self.characters.ranges()) + self.strings.len() * Budget::BYTES_PER_TERM
    }
}

fn evaluate_union(operands: &[Set], flags: Flags, budget: &mut Budget) -> Result<Members, CompileError> {
    let mut literal_ranges = Vec::with_capacity(operands.len());
    let mut evaluated_ranges = Vec::new();
    let mut strings = BTreeSet::new();
    for operand in operands {
        if let &Set::Range(first, last) = operand {
            literal_ranges.push((first, last));
        } else {
            let members = evaluate_set(operand, flags, budget)?;
            evaluated_ranges.extend_from_slice(members.characters.ranges());
            strings.extend(members.strings);
        }
    }
    let mut characters = Case::from_flags(flags).add_case_equivalents(CharSet::new(literal_ranges));
    if !evaluated_ranges.is_empty() {
        evaluated_ranges.extend_from_slice(characters.ranges());
        characters = CharSet::new(evaluated_ranges);
    }
    Ok(Members { characters, strings })
}

fn evaluate_intersection_or_difference(
    first: &Set,
    operator: SetOperator,
    rest: &[Set],
    flags: Flags,
    budget: &mut Budget,
) -> Result<Members, CompileError> {
    let is_intersection = operator == SetOperator::Intersection;
    let mut members = evaluate_set(first, flags, budget)?;
    for operand in rest {
        budget.charge_bytes(members.estimate_bytes())?;
        let other = evaluate_set(operand, flags, budget)?;
        let removed = if is_intersection { other.characters.complement() } else { other.characters };
        members.characters = members.characters.without(&removed);
        members.strings.retain(|string| other.strings.contains(string) == is_intersection);
    }
    Ok(members)
}

fn get_string_members(strings: &[Vec<u32>], case: Case) -> Members {
    let singles = strings.iter().filter(|string| string.len() == 1).map(|string| string[0]..=string[0]);
    let others = strings.iter().filter(|string| string.len() != 1);
    Members {
        characters: case.add_case_equivalents(singles.collect()),
        strings: others.map(|string| string.iter().map(|&c| case.canonicalize(c)).collect()).collect(),
    }
}

fn get_escape_members(escape: ClassEscape, negated: bool, flags: Flags) -> CharSet {
    let case = Case::from_flags(flags);
    let set = match escape {
        ClassEscape::Digit => CharSet::new(vec![DIGITS]),
        ClassEscape::Space => CharSet::new(SPACES.to_vec()),
        ClassEscape::Word => case.add_case_equivalents(CharSet::new(WORD.to_vec())),
        // Under `iu` the complement comes first, so `\P{Lu}` matches `A` by way of `a`.
        ClassEscape::Property(property) if negated && !flags.contains(Flags::UNICODE_SETS) => {
            return case.add_case_equivalents(get_property_members(property).complement());
        }
        ClassEscape::Property(property) => case.add_case_equivalents(get_property_members(property)),
    };
    if negated { set.complement() } else { set }
}

fn get_property_members(property: Property) -> CharSet {
    match property {
        Property::Any => CharSet::new(vec![(0, LAST_CODE_POINT)]),
        Property::Ascii => CharSet::new(vec![(0, 0x7F)]),
        Property::Assigned => get_category_members(GeneralCategoryGroup::Unassigned).complement(),
        Property::Binary(set) => set.iter_ranges().collect(),
        Property::Category(group) => get_category_members(group),
        Property::Script(script) => CodePointMapData::<Script>::new().iter_ranges_for_value(script).collect(),
        Property::ScriptExtensions(script) => {
            ScriptWithExtensions::new().get_script_extensions_ranges(script).collect()
        }
    }
}

fn get_category_members(group: GeneralCategoryGroup) -> CharSet {
    // Walking ICU's trie costs far more than compiling the rest of a pattern, so it is done once.
    static RUNS: LazyLock<Vec<(RangeInclusive<u32>, GeneralCategory)>> = LazyLock::new(|| {
        CodePointMapData::<GeneralCategory>::new().iter_ranges().map(|run| (run.range, run.value)).collect()
    });
    RUNS.iter().filter(|(_, category)| group.contains(*category)).map(|(range, _)| range.clone()).collect()
}
