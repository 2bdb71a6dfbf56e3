//! Lowers a syntax tree to terms: applies the flags, evaluates classes and joins literal text.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use unsugar_syntax::regexp::{Node, Pattern};

use super::budget::Budget;
use super::case::Case;
use super::char_set::CharSet;
use super::input::Direction;
use super::sets::{self, LINE_TERMINATORS, Members};
use super::term::{Boundary, Letter, Repeat, Term, TermKind};
use super::{CompileError, Flags};

pub(super) struct Lowered {
    pub root: Term,
    pub has_back_references: bool,
}

pub(super) fn lower_pattern(
    pattern: &Pattern,
    flags: Flags,
    budget: Budget,
) -> Result<Lowered, CompileError> {
    let mut lowering = Lowering {
        groups_by_name: pattern.group_names.iter().map(|name| (&*name.name, &*name.groups)).collect(),
        budget,
        has_back_references: false,
    };
    let root = lowering.lower_term(&pattern.root, flags)?;
    Ok(Lowered { root, has_back_references: lowering.has_back_references })
}

struct Lowering<'a, 'b> {
    groups_by_name: FxHashMap<&'a str, &'a [u32]>,
    budget: Budget<'b>,
    has_back_references: bool,
}

impl Lowering<'_, '_> {
    fn lower_term(&mut self, node: &Node, flags: Flags) -> Result<Term, CompileError> {
        self.budget.charge_bytes(Budget::BYTES_PER_TERM)?;
        let mut sequence = Sequence::default();
        self.append_node(node, flags, &mut sequence)?;
        Ok(sequence.into_term())
    }

    fn append_node(
        &mut self,
        node: &Node,
        flags: Flags,
        sequence: &mut Sequence,
    ) -> Result<(), CompileError> {
        let kind = match node {
            &Node::Char(character) => return self.append_character(character, flags, sequence),
            Node::Sequence(nodes) => {
                return nodes.iter().try_for_each(|node| self.append_node(node, flags, sequence));
            }
            Node::Modified { add, remove, body } => {
                return self.append_node(body, flags.with(*add).without(*remove), sequence);
            }
            Node::Repeat { max: 0, .. } => return Ok(()),
            Node::Repeat { min: 1, max: 1, body, .. } => return self.append_node(body, flags, sequence),
            Node::Dot if flags.contains(Flags::DOT_ALL) => TermKind::Set(CharSet::default().complement()),
            Node::Dot => TermKind::Set(CharSet::new(LINE_TERMINATORS.to_vec()).complement()),
            Node::Set(set) => {
                let members = sets::evaluate_set(set, flags, &mut self.budget)?;
                self.lower_class(members, flags)?
            }
            &Node::Assertion(assertion) => TermKind::Assertion(Boundary::new(
                assertion,
                flags.contains(Flags::MULTILINE),
                Case::from_flags(flags),
            )),
            Node::Alternation(nodes) => build_alternation(
                nodes.iter().map(|node| self.lower_term(node, flags)).collect::<Result<_, _>>()?,
            ),
            &Node::Capture { group, ref body } => {
                TermKind::Capture { group, body: Box::new(self.lower_term(body, flags)?) }
            }
            &Node::Look { behind, negated, ref body } => {
                let direction = if behind { Direction::Backward } else { Direction::Forward };
                TermKind::Look { direction, negated, body: Box::new(self.lower_term(body, flags)?) }
            }
            &Node::Repeat { min, max, greedy, ref groups, ref body } => {
                let body = self.lower_term(body, flags)?;
                if matches!(&body.kind, TermKind::Sequence(terms) if terms.is_empty()) {
                    return Ok(());
                }
                TermKind::Repeat(Box::new(Repeat { min, max, greedy, groups: groups.clone(), body }))
            }
            &Node::BackReference(group) => self.lower_back_reference(&[group], flags)?,
            Node::NamedReference(name) => {
                self.lower_back_reference(self.groups_by_name[name.as_str()], flags)?
            }
        };
        sequence.push(kind, flags, &mut self.budget)
    }

    fn append_character(
        &mut self,
        character: u32,
        flags: Flags,
        sequence: &mut Sequence,
    ) -> Result<(), CompileError> {
        let case = Case::from_flags(flags);
        let letter = match (case, u8::try_from(character)) {
            (Case::Sensitive, _) => to_standalone_unit(character, flags).map(|unit| [unit; 2]),
            (Case::Uppercase, Ok(c @ ..0x80)) => {
                Some([c.to_ascii_uppercase().into(), c.to_ascii_lowercase().into()])
            }
            _ => None,
        };
        if let Some(letter) = letter {
            sequence.text.push(letter);
            return Ok(());
        }
        sequence.push(
            TermKind::Set(case.add_case_equivalents(CharSet::new(vec![(character, character)]))),
            flags,
            &mut self.budget,
        )
    }

    /// A class tries its longest strings first, and the empty string last.
    fn lower_class(
        &mut self,
        Members { characters, strings }: Members,
        flags: Flags,
    ) -> Result<TermKind, CompileError> {
        if strings.is_empty() {
            return Ok(TermKind::Set(characters));
        }
        let mut strings = Vec::from_iter(strings);
        strings.sort_by_key(|string| Reverse(string.len()));
        let mut alternatives = Vec::with_capacity(strings.len() + 1);
        for string in &strings {
            let mut sequence = Sequence::default();
            for &character in string {
                self.append_character(character, flags, &mut sequence)?;
            }
            alternatives.push(sequence.into_term());
        }
        alternatives.insert(
            strings.partition_point(|string| !string.is_empty()),
            Term::new(TermKind::Set(characters)),
        );
        Ok(TermKind::Alternation(alternatives))
    }

    fn lower_back_reference(&mut self, groups: &[u32], flags: Flags) -> Result<TermKind, CompileError> {
        self.has_back_references = true;
        self.budget.charge_bytes(size_of_val(groups))?;
        Ok(TermKind::BackReference { groups: groups.into(), case: Case::from_flags(flags) })
    }
}

/// `a|b` becomes `[ab]`, which needs no backtracking.
fn build_alternation(alternatives: Vec<Term>) -> TermKind {
    match alternatives.iter().map(Term::to_set).collect::<Option<Vec<_>>>() {
        Some(sets) => TermKind::Set(CharSet::new(sets.iter().flat_map(CharSet::ranges).copied().collect())),
        None => TermKind::Alternation(alternatives),
    }
}

/// `character` as a code unit, unless that unit could match half of a character.
fn to_standalone_unit(character: u32, flags: Flags) -> Option<u16> {
    let is_surrogate = char::from_u32(character).is_none();
    u16::try_from(character).ok().filter(|_| !(is_surrogate && flags.is_either_unicode()))
}

#[derive(Default)]
struct Sequence {
    terms: Vec<Term>,
    /// Literal text that follows `terms`, and is not yet a term.
    text: Vec<Letter>,
}

impl Sequence {
    fn push(&mut self, kind: TermKind, flags: Flags, budget: &mut Budget) -> Result<(), CompileError> {
        if matches!(&kind, TermKind::Set(set) if self.push_as_text(set, flags).is_some()) {
            return Ok(());
        }
        self.flush_text();
        self.terms.push(Term::new(kind));
        budget.charge_bytes(Budget::BYTES_PER_TERM)
    }

    /// Succeeds for a set of one or two code units, or of one surrogate pair.
    fn push_as_text(&mut self, set: &CharSet, flags: Flags) -> Option<()> {
        let mut members = set.members();
        match (members.next()?, members.next(), members.next()) {
            (astral @ 0x10000.., None, _) if flags.is_either_unicode() => {
                self.text
                    .extend(char::from_u32(astral)?.encode_utf16(&mut [0; 2]).iter().map(|&unit| [unit; 2]));
            }
            (one, other, None) => self
                .text
                .push([to_standalone_unit(one, flags)?, to_standalone_unit(other.unwrap_or(one), flags)?]),
            _ => return None,
        }
        Some(())
    }

    fn flush_text(&mut self) {
        if !self.text.is_empty() {
            self.terms.push(Term::new(TermKind::Text(std::mem::take(&mut self.text))));
        }
    }

    fn into_term(mut self) -> Term {
        self.flush_text();
        if self.terms.len() == 1 { self.terms.remove(0) } else { Term::new(TermKind::Sequence(self.terms)) }
    }
}
