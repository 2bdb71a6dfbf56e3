//! Identifier characters follow ICU4X's Unicode version, as regular expressions do. swc's is later.

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};
use swc_common::Span;
use swc_ecma_ast::{Ident, IdentName, PrivateName, Program};
use swc_ecma_visit::{Visit, VisitWith};

use crate::{Source, SyntaxError};

/// #prod-IdentifierName, for a `name` without escapes.
pub(crate) fn is_identifier_name(name: &str) -> bool {
    let mut characters = name.chars();
    characters.next().is_some_and(is_identifier_start) && characters.all(is_identifier_part)
}

fn is_identifier_start(character: char) -> bool {
    matches!(character, '$' | '_') || CodePointSetData::new::<IdStart>().contains(character)
}

fn is_identifier_part(character: char) -> bool {
    character == '$' || CodePointSetData::new::<IdContinue>().contains(character)
}

/// Reports the first name that only swc accepts. The tree is walked only if `source` has such a character.
pub(super) fn check_identifiers(program: &Program, source: &Source) -> Result<(), SyntaxError> {
    let is_from_later_unicode = |character| {
        (Ident::is_valid_start(character) && !is_identifier_start(character))
            || (Ident::is_valid_continue(character) && !is_identifier_part(character))
    };
    let text = source.text();
    if text.is_ascii() || !text.chars().filter(|it| !it.is_ascii()).any(is_from_later_unicode) {
        return Ok(());
    }
    let mut finder = InvalidNameFinder { span: None };
    program.visit_with(&mut finder);
    finder.span.map_or(Ok(()), |span| Err(SyntaxError::new(span, "Invalid or unexpected token")))
}

struct InvalidNameFinder {
    span: Option<Span>,
}

impl InvalidNameFinder {
    fn check_name(&mut self, name: &str, span: Span) {
        if !name.is_ascii() && !is_identifier_name(name) {
            self.span.get_or_insert(span);
        }
    }
}

impl Visit for InvalidNameFinder {
    fn visit_ident(&mut self, name: &Ident) {
        self.check_name(&name.sym, name.span);
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.check_name(&name.sym, name.span);
    }

    fn visit_private_name(&mut self, name: &PrivateName) {
        self.check_name(&name.name, name.span);
    }
}
