//! Character classes, in their classic form and with the set operations of the `v` flag.

use super::escape::EscapeLocation;
use super::parser::Parser;
use super::{Error, Set, SetOperator};

impl Parser<'_> {
    /// After `[`.
    pub fn parse_class(&mut self) -> Result<Set, Error> {
        let negated = self.consume_if('^');
        let (operator, operands) = if self.unicode_sets {
            self.parse_set_expression()?
        } else {
            (SetOperator::Union, self.parse_class_ranges()?)
        };
        if negated && operator.may_yield_strings(&operands) {
            return Err(Error::NegatedClassWithStrings);
        }
        Ok(Set::Class { negated, operator, operands })
    }

    fn parse_class_ranges(&mut self) -> Result<Vec<Set>, Error> {
        let mut items = Vec::new();
        while !self.consume_if(']') {
            let first = self.parse_class_atom()?;
            if self.peek_at(1) == Some(']') || !self.consume_if('-') {
                items.push(first);
                continue;
            }
            let last = self.parse_class_atom()?;
            match create_range(&first, &last) {
                // Annex B reads `[\d-x]` as three members.
                Err(Error::InvalidClass) if !self.unicode => {
                    items.extend([first, create_singleton('-'.into()), last])
                }
                range => items.push(range?),
            }
        }
        Ok(items)
    }

    fn parse_class_atom(&mut self) -> Result<Set, Error> {
        if self.next_char().ok_or(Error::UnterminatedClass)? != '\\' {
            return Ok(create_singleton(self.finish_character(self.unicode)));
        }
        self.parse_escaped_member()
    }

    fn parse_escaped_member(&mut self) -> Result<Set, Error> {
        match self.parse_class_escape(EscapeLocation::InClass)? {
            Some(set) => Ok(set),
            None => self.parse_character_escape(EscapeLocation::InClass).map(create_singleton),
        }
    }

    fn parse_set_expression(&mut self) -> Result<(SetOperator, Vec<Set>), Error> {
        if self.consume_if(']') {
            return Ok((SetOperator::Union, Vec::new()));
        }
        let first = self.parse_set_operand()?;
        match self.peek_operator() {
            SetOperator::Union => Ok((SetOperator::Union, self.parse_set_union(first)?)),
            operator => Ok((operator, self.parse_set_operation(operator, first)?)),
        }
    }

    fn peek_operator(&self) -> SetOperator {
        match (self.peek(), self.peek_at(1)) {
            (Some('&'), Some('&')) => SetOperator::Intersection,
            (Some('-'), Some('-')) => SetOperator::Difference,
            _ => SetOperator::Union,
        }
    }

    fn parse_set_union(&mut self, mut operand: Set) -> Result<Vec<Set>, Error> {
        let mut operands = Vec::new();
        loop {
            if self.peek_operator() == SetOperator::Union && self.consume_if('-') {
                operand = create_range(&operand, &self.parse_set_operand()?)?;
            }
            operands.push(operand);
            if self.consume_if(']') {
                return Ok(operands);
            }
            if self.peek_operator() != SetOperator::Union {
                return Err(Error::InvalidSetOperation);
            }
            operand = self.parse_set_operand()?;
        }
    }

    fn parse_set_operation(&mut self, operator: SetOperator, first: Set) -> Result<Vec<Set>, Error> {
        let mut operands = vec![first];
        while !self.consume_if(']') {
            self.peek().ok_or(Error::UnterminatedClass)?;
            if self.peek_operator() != operator {
                return Err(Error::InvalidSetOperation);
            }
            self.position += 2;
            if operator == SetOperator::Intersection && self.peek() == Some('&') {
                return Err(Error::InvalidCharacterInClass);
            }
            operands.push(self.parse_set_operand()?);
        }
        Ok(operands)
    }

    fn parse_set_operand(&mut self) -> Result<Set, Error> {
        if self.consume_if('[') {
            return self.parse_nested_construct(Self::parse_class);
        }
        if self.consume_if('\\') {
            if self.consume_if('q') {
                return self.parse_class_strings();
            }
            return self.parse_escaped_member();
        }
        self.parse_set_character().map(create_singleton)
    }

    /// After `\q`.
    fn parse_class_strings(&mut self) -> Result<Set, Error> {
        if !self.consume_if('{') {
            return Err(Error::InvalidEscape);
        }
        let mut strings = Vec::new();
        loop {
            let mut string = Vec::new();
            while !matches!(self.peek(), Some('|' | '}')) {
                string.push(self.parse_set_character()?);
            }
            strings.push(string);
            if self.next_char() == Some('}') {
                return Ok(Set::Strings(strings));
            }
        }
    }

    fn parse_set_character(&mut self) -> Result<u32, Error> {
        match self.next_char().ok_or(Error::UnterminatedClass)? {
            '\\' => self.parse_character_escape(EscapeLocation::InClass),
            c if "()[]{}/-|".contains(c) => Err(Error::InvalidCharacterInClass),
            c if self.peek() == Some(c) && "&!#$%*+,.:;<=>?@^`~".contains(c) => {
                Err(Error::InvalidSetOperation)
            }
            _ => Ok(self.finish_character(true)),
        }
    }
}

fn create_singleton(character: u32) -> Set {
    Set::Range(character, character)
}

fn create_range(first: &Set, last: &Set) -> Result<Set, Error> {
    match (first, last) {
        (&Set::Range(low, _), &Set::Range(high, _)) if low <= high => Ok(Set::Range(low, high)),
        (Set::Range(..), Set::Range(..)) => Err(Error::RangeOutOfOrder),
        _ => Err(Error::InvalidClass),
    }
}
