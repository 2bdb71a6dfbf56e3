//! Escape sequences and group names.

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use super::parser::Parser;
use super::{Assertion, ClassEscape, Error, Node, Property, Set, StringProperty, combine_surrogates};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EscapeLocation {
    InClass,
    OutsideClass,
}

impl Parser<'_> {
    /// After a backslash outside a class.
    pub fn parse_atom_escape(&mut self) -> Result<Node, Error> {
        if self.consume_if('b') {
            return Ok(Node::Assertion(Assertion::WordBoundary));
        }
        if self.consume_if('B') {
            return Ok(Node::Assertion(Assertion::NotWordBoundary));
        }
        if (self.unicode || self.prescan.has_named_groups) && self.consume_if('k') {
            if !self.consume_if('<') {
                return Err(Error::InvalidNamedReference);
            }
            let name = self.parse_group_name()?;
            self.referenced_names.push(name.clone());
            return Ok(Node::NamedReference(name));
        }
        if matches!(self.peek(), Some('1'..='9')) {
            let groups = 1..=self.prescan.group_count;
            match self
                .try_parse(|parser| parser.parse_number(10)?.try_into().ok().filter(|n| groups.contains(n)))
            {
                Some(group) => return Ok(Node::BackReference(group)),
                None if self.unicode => return Err(Error::InvalidEscape),
                None => {}
            }
        }
        match self.parse_class_escape(EscapeLocation::OutsideClass)? {
            Some(set) => Ok(Node::Set(set)),
            None => self.parse_character_escape(EscapeLocation::OutsideClass).map(Node::Char),
        }
    }

    /// After a backslash: parses a class escape such as `\d` or `\p{…}`. Otherwise consumes nothing and
    /// returns `None`.
    pub fn parse_class_escape(&mut self, location: EscapeLocation) -> Result<Option<Set>, Error> {
        let negated = self.peek().is_some_and(|letter| letter.is_ascii_uppercase());
        let escape = match self.peek() {
            Some('d' | 'D') => ClassEscape::Digit,
            Some('s' | 'S') => ClassEscape::Space,
            Some('w' | 'W') => ClassEscape::Word,
            Some('p' | 'P') if self.unicode => {
                self.position += 1;
                return self.parse_property(negated).map(Some).ok_or(match location {
                    EscapeLocation::InClass => Error::InvalidClassPropertyName,
                    EscapeLocation::OutsideClass => Error::InvalidPropertyName,
                });
            }
            _ => return Ok(None),
        };
        self.position += 1;
        Ok(Some(Set::Escape { escape, negated }))
    }

    fn parse_property(&mut self, negated: bool) -> Option<Set> {
        self.consume_if('{').then_some(())?;
        let mut name = String::new();
        while !self.consume_if('}') {
            name.push(self.next_char()?);
        }
        match StringProperty::from_name(&name) {
            Some(property) => (self.unicode_sets && !negated).then_some(Set::StringProperty(property)),
            None => Some(Set::Escape { escape: ClassEscape::Property(Property::from_name(&name)?), negated }),
        }
    }

    /// After a backslash: an escape that stands for one character.
    pub fn parse_character_escape(&mut self, location: EscapeLocation) -> Result<u32, Error> {
        let in_class = location == EscapeLocation::InClass;
        let c = self.next_char().ok_or(Error::EscapeAtEnd)?;
        match c {
            'b' => Ok(0x08),
            't' => Ok(0x09),
            'n' => Ok(0x0A),
            'v' => Ok(0x0B),
            'f' => Ok(0x0C),
            'r' => Ok(0x0D),
            'c' => self.parse_control_escape(location),
            '0' if !matches!(self.peek(), Some('0'..='9')) => Ok(0),
            '0'..='7' if self.unicode => Err(Error::InvalidDecimalEscape),
            '0'..='7' => Ok(self.parse_legacy_octal(c as u32 - '0' as u32)),
            'x' => {
                self.parse_hex_digits(2).or((!self.unicode).then_some(c.into())).ok_or(Error::InvalidEscape)
            }
            'u' if self.unicode => self.parse_unicode_escape().ok_or(Error::InvalidUnicodeEscape),
            'u' => Ok(self.parse_hex_digits(4).unwrap_or(c.into())),
            'k' if self.prescan.has_named_groups => Err(Error::InvalidEscape),
            _ if !self.unicode => Ok(self.finish_character(false)),
            _ if "^$\\.*+?()[]{}|/".contains(c) || (in_class && c == '-') => Ok(c.into()),
            _ if in_class && self.unicode_sets && "&!#%,:;<=>@`~".contains(c) => Ok(c.into()),
            _ => Err(Error::InvalidEscape),
        }
    }

    fn parse_control_escape(&mut self, location: EscapeLocation) -> Result<u32, Error> {
        let legacy_class = location == EscapeLocation::InClass && !self.unicode;
        let is_control = |c: &char| c.is_ascii_alphabetic() || (legacy_class && matches!(c, '0'..='9' | '_'));
        match self.try_parse(|parser| parser.next_char().filter(is_control)) {
            Some(letter) => Ok(u32::from(letter) % 32),
            None if self.unicode => Err(Error::InvalidUnicodeEscape),
            None => {
                // The backslash stands for itself, and the `c` is read again.
                self.position -= 1;
                Ok('\\'.into())
            }
        }
    }

    fn parse_legacy_octal(&mut self, first: u32) -> u32 {
        let more_digits = if first < 4 { 2 } else { 1 };
        (0..more_digits).map_while(|_| self.parse_digit(8)).fold(first, |value, digit| value * 8 + digit)
    }

    fn parse_hex_digits(&mut self, count: usize) -> Option<u32> {
        self.try_parse(|parser| (0..count).try_fold(0, |value, _| Some(value * 16 + parser.parse_digit(16)?)))
    }

    /// After `\u`, in its Unicode form: braces are allowed, and two escaped surrogates join.
    fn parse_unicode_escape(&mut self) -> Option<u32> {
        if self.consume_if('{') {
            let value = u32::try_from(self.parse_number(16)?).ok()?;
            return (value <= char::MAX.into() && self.consume_if('}')).then_some(value);
        }
        let lead = self.parse_hex_digits(4)?;
        let pair = self.try_parse(|parser| {
            (parser.consume_if('\\') && parser.consume_if('u')).then_some(())?;
            combine_surrogates(lead, parser.parse_hex_digits(4)?)
        });
        Some(pair.unwrap_or(lead))
    }

    /// After `<`: reads the name and the `>`.
    pub fn parse_group_name(&mut self) -> Result<String, Error> {
        let mut name = String::new();
        loop {
            let code_point = match self.next_char().ok_or(Error::InvalidGroupName)? {
                '>' if !name.is_empty() => return Ok(name),
                '\\' if self.consume_if('u') => {
                    self.parse_unicode_escape().ok_or(Error::InvalidUnicodeEscape)?
                }
                _ => self.finish_character(true),
            };
            let allowed = |&c: &char| match c {
                '$' | '_' => true,
                _ if name.is_empty() => CodePointSetData::new::<IdStart>().contains(c),
                _ => CodePointSetData::new::<IdContinue>().contains(c),
            };
            name.push(char::from_u32(code_point).filter(allowed).ok_or(Error::InvalidGroupName)?);
        }
    }
}
