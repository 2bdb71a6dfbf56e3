//! The recursive-descent JSON parser.
//!
//! Members are buffered in an [`ArrayBuilder`] or [`ObjectBuilder`], so that each array and object is
//! allocated once, at its final size.

use super::parse_error::ParseErrorKind;
use super::revive::ParseRecords;
use super::{CodeUnit, ESCAPES};
use crate::builtins::prelude::*;
use crate::object::{ArrayBuilder, ObjectBuilder};
use crate::value::with_units;
use crate::vm::Throw;

/// Every integer with at most this many digits is exactly representable as `f64`.
const MAX_EXACT_DIGITS: usize = 15;
/// Elements beyond this count are appended to the allocated array instead of being buffered.
const MAX_BUFFERED_ELEMENTS: usize = 1 << 12;

/// Parses `source_text`, appending each value's source range to `records`, if given. The result is rooted.
pub fn parse(vm: &mut Vm, source_text: Str, records: Option<Gc<ParseRecords>>) -> Completion<Value> {
    with_units!(source_text.units(), source => {
        Parser { source, index: 0, unescaped: StringBuilder::default(), records }.parse_document(vm)
    })
}

struct Parser<'a, U> {
    source: &'a [U],
    index: usize,
    unescaped: StringBuilder,
    records: Option<Gc<ParseRecords>>,
}

impl<U: CodeUnit> Parser<'_, U> {
    fn parse_document(&mut self, vm: &mut Vm) -> Completion<Value> {
        let value = self.parse_value(vm, Key::NONE)?;
        self.peek_token()?;
        if self.index < self.source.len() {
            Err(self.throw_error(vm, ParseErrorKind::TrailingCharacters))
        } else {
            Ok(value)
        }
    }

    /// `key` is the property key of the value in its parent object, or `Key::NONE`. The result is rooted.
    fn parse_value(&mut self, vm: &mut Vm, key: Key) -> Completion<Value> {
        let token = self.peek_token()?;
        let record = self.records.map(|records| (records, records.begin_record(key, self.index)));
        vm.poll()?;
        let value = match token {
            b'"' => {
                let units = self.parse_string(vm)?;
                vm.new_long_string(units)?.into()
            }
            b'-' | b'0'..=b'9' => self.parse_number(vm)?,
            b'{' => vm.with_stack_check(|vm| self.parse_object(vm))?.into(),
            b'[' => vm.with_stack_check(|vm| self.parse_array(vm))?.into(),
            b't' => self.parse_keyword(vm, b"true", Value::TRUE)?,
            b'f' => self.parse_keyword(vm, b"false", Value::FALSE)?,
            b'n' => self.parse_keyword(vm, b"null", Value::NULL)?,
            _ => return Err(self.throw_error(vm, ParseErrorKind::UnexpectedToken)),
        };
        if let Some((records, index)) = record {
            records.end_record(index, value, self.index);
        }
        Ok(value)
    }

    fn parse_array(&mut self, vm: &mut Vm) -> Completion<Object> {
        self.index += 1;
        let mut builder = ArrayBuilder::new(vm);
        let mut has_more = !self.consume_token(b']')?;
        while has_more && builder.element_count() < MAX_BUFFERED_ELEMENTS {
            let element = self.parse_value(vm, Key::NONE)?;
            builder.push(vm, element);
            has_more = self.has_more_elements(vm)?;
        }
        let array = builder.finish(vm);
        while has_more {
            vm.with_temporary_roots(|vm| {
                self.parse_value(vm, Key::NONE).and_then(|it| vm.array_push(array, it))
            })?;
            has_more = self.has_more_elements(vm)?;
        }
        Ok(array)
    }

    /// Follows shape transitions until the builder rejects a key, then defines the rest individually.
    fn parse_object(&mut self, vm: &mut Vm) -> Completion<Object> {
        self.index += 1;
        if self.consume_token(b'}')? {
            return Ok(vm.new_object());
        }
        let mut builder = ObjectBuilder::new(vm);
        let mut pending_key = loop {
            let shape = builder.shape();
            let key = self.parse_key(vm, shape.slot_count() == 0, shape.predict_next_key())?;
            if !builder.try_add_property(vm, key, |vm| self.parse_value(vm, key))? {
                break Some(key);
            }
            if !self.has_more_properties(vm)? {
                break None;
            }
        };
        let object = builder.finish(vm);
        while let Some(key) = pending_key {
            vm.with_temporary_roots(|vm| -> Completion<()> {
                vm.root_value(key);
                let value = self.parse_value(vm, key)?;
                Ok(vm.put_keyed(object, key, value)?)
            })?;
            pending_key =
                self.has_more_properties(vm)?.then(|| self.parse_key(vm, false, None)).transpose()?;
        }
        Ok(object)
    }

    /// Parses a key and its colon. Matching `predicted_key` avoids hashing. The result is not rooted.
    #[inline]
    fn parse_key(&mut self, vm: &mut Vm, is_first: bool, predicted_key: Option<Key>) -> Completion<Key> {
        if self.peek_token()? != b'"' {
            let message = if is_first {
                "Expected property name or '}'"
            } else {
                "Expected double-quoted property name"
            };
            return Err(self.throw_error(vm, ParseErrorKind::Message(message)));
        }
        let units = self.parse_string(vm)?;
        let key = predicted_key
            .filter(|key| key.as_atom().is_some_and(|it| it.units() == units))
            .unwrap_or_else(|| vm.with_temporary_roots(|vm| vm.key(units)));
        if !self.consume_token(b':')? {
            return Err(self.throw_error(vm, ParseErrorKind::Message("Expected ':' after property name")));
        }
        Ok(key)
    }

    #[inline]
    fn has_more_elements(&mut self, vm: &mut Vm) -> Completion<bool> {
        self.parse_separator(vm, b']', "Expected ',' or ']' after array element")
    }

    #[inline]
    fn has_more_properties(&mut self, vm: &mut Vm) -> Completion<bool> {
        self.parse_separator(vm, b'}', "Expected ',' or '}' after property value")
    }

    #[inline]
    fn parse_separator(
        &mut self,
        vm: &mut Vm,
        closing_bracket: u8,
        error_message: &'static str,
    ) -> Completion<bool> {
        let token = self.peek_token()?;
        if token != b',' && token != closing_bracket {
            return Err(self.throw_error(vm, ParseErrorKind::Message(error_message)));
        }
        self.index += 1;
        Ok(token == b',')
    }

    #[inline]
    fn parse_string(&mut self, vm: &mut Vm) -> Completion<Units<'_>> {
        let start = self.index + 1;
        self.index = start + U::count_unescaped(&self.source[start..])?;
        let plain = U::as_units(&self.source[start..self.index]);
        if self.consume_byte(b'"') { Ok(plain) } else { self.parse_escaped_string(vm, plain) }
    }

    #[inline(never)]
    fn parse_escaped_string(&mut self, vm: &mut Vm, start: Units) -> Completion<Units<'_>> {
        self.unescaped.truncate(0);
        self.unescaped.push(start);
        while self.consume_byte(b'\\') {
            let unit = self.parse_escape(vm)?;
            self.unescaped.push_unit(unit);
            let rest = &self.source[self.index..];
            let plain = &rest[..U::count_unescaped(rest)?];
            self.unescaped.push(U::as_units(plain));
            self.index += plain.len();
            self.unescaped.check_status(vm)?;
        }
        if self.consume_byte(b'"') {
            return self.unescaped.get_units(vm);
        }
        let is_at_end = self.index == self.source.len();
        let message =
            if is_at_end { "Unterminated string" } else { "Bad control character in string literal" };
        Err(self.throw_error(vm, ParseErrorKind::Message(message)))
    }

    fn parse_escape(&mut self, vm: &mut Vm) -> Completion<u16> {
        if self.consume_byte(b'u') {
            return (0..4).try_fold(0, |unit, _| {
                let digit = char::from(self.peek()).to_digit(16);
                let digit = digit
                    .ok_or_else(|| self.throw_error(vm, ParseErrorKind::Message("Bad Unicode escape")))?;
                self.index += 1;
                Ok(unit << 4 | digit as u16)
            });
        }
        match ESCAPES.iter().chain(&[(b'/', b'/')]).find(|(letter, _)| self.consume_byte(*letter)) {
            Some(&(_, character)) => Ok(character.into()),
            None if self.index == self.source.len() => {
                Err(self.throw_error(vm, ParseErrorKind::UnexpectedToken))
            }
            None => Err(self.throw_error(vm, ParseErrorKind::Message("Bad escaped character"))),
        }
    }

    fn parse_number(&mut self, vm: &mut Vm) -> Completion<Value> {
        let (start, mut digits) = (self.index, 0);
        let sign = if self.consume_byte(b'-') { -1.0 } else { 1.0 };
        let integer_digits = match self.consume_byte(b'0') {
            true if self.peek().is_ascii_digit() => {
                return Err(self.throw_error(vm, ParseErrorKind::UnexpectedToken));
            }
            true => 0,
            false => self.parse_digits(vm, &mut digits, "No number after minus sign")?,
        };
        let fraction_digits = if self.consume_byte(b'.') {
            self.parse_digits(vm, &mut digits, "Unterminated fractional number")?
        } else {
            0
        };
        if self.consume_byte(b'e') || self.consume_byte(b'E') {
            _ = self.consume_byte(b'+') || self.consume_byte(b'-');
            self.parse_digits(vm, &mut digits, "Exponent part is missing a number")?;
        } else if integer_digits + fraction_digits <= MAX_EXACT_DIGITS {
            // Both operands are exact, so the quotient is rounded correctly.
            return Ok((sign * digits as f64 / 10i64.pow(fraction_digits as u32) as f64).into());
        }
        Ok(crate::value::number::string_to_number(U::as_units(&self.source[start..self.index]))?.into())
    }

    /// Accumulates one or more decimal digits into `number`, wrapping on overflow. Returns the digit count.
    #[inline]
    fn parse_digits(
        &mut self,
        vm: &mut Vm,
        number: &mut i64,
        error_message: &'static str,
    ) -> Completion<usize> {
        let start = self.index;
        while let digit @ b'0'..=b'9' = self.peek() {
            *number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.advance()?;
        }
        if self.index > start {
            Ok(self.index - start)
        } else {
            Err(self.throw_error(vm, ParseErrorKind::Message(error_message)))
        }
    }

    #[inline]
    fn parse_keyword(&mut self, vm: &mut Vm, keyword: &[u8], value: Value) -> Completion<Value> {
        if keyword.iter().all(|&it| self.consume_byte(it)) {
            Ok(value)
        } else {
            Err(self.throw_error(vm, ParseErrorKind::UnexpectedToken))
        }
    }

    /// Returns the code unit at `index`, clamped to a byte, or 0 at the end of `source`.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.source.get(self.index).map_or(0, |unit| unit.to_saturated_byte())
    }

    #[inline(always)]
    fn consume_byte(&mut self, expected: u8) -> bool {
        let is_match = self.peek() == expected;
        self.index += usize::from(is_match);
        is_match
    }

    /// Increments `index` and polls for interrupts, for loops of unbounded length.
    #[inline(always)]
    fn advance(&mut self) -> Result<(), Interrupted> {
        self.index += 1;
        interruptible::poll_at(self.index)
    }

    /// Skips white space and returns the next code unit without consuming it.
    #[inline(always)]
    fn peek_token(&mut self) -> Result<u8, Interrupted> {
        loop {
            match self.peek() {
                b' ' | b'\n' | b'\r' | b'\t' => self.advance()?,
                token => return Ok(token),
            }
        }
    }

    #[inline(always)]
    fn consume_token(&mut self, expected: u8) -> Result<bool, Interrupted> {
        self.peek_token()?;
        Ok(self.consume_byte(expected))
    }

    #[cold]
    fn throw_error(&self, vm: &mut Vm, kind: ParseErrorKind) -> Throw {
        kind.format_message(U::as_units(self.source), self.index)
            .map_or_else(Throw::from, |it| vm.throw_syntax_error(it))
    }
}
