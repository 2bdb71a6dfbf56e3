//! Date parsing: the ISO format, and the legacy formats that V8 accepts. #sec-date.parse
//!
//! In a legacy format, colon-separated numbers are the time, a signed number after the time is the UTC offset,
//! and up to three other numbers are the date. Parenthesized comments are ignored, as are words before the
//! first number, except month names.

use super::calendar::{make_time_value, time_clip};
use super::format::MONTHS;
use super::zone;
use crate::value::{Units, is_white_space};

/// Time zone abbreviations and their UTC offsets in hours.
const ZONES: [(&str, i64); 12] = [
    ("z", 0),
    ("ut", 0),
    ("utc", 0),
    ("gmt", 0),
    ("edt", -4),
    ("est", -5),
    ("cdt", -5),
    ("cst", -6),
    ("mdt", -6),
    ("mst", -7),
    ("pdt", -7),
    ("pst", -8),
];
/// The year of a legacy date that specifies none.
const DEFAULT_YEAR: i64 = 2001;
const MAX_LENGTH: usize = 1 << 16;

/// Returns the time value of `input`, or NaN if it is not a valid date.
pub fn parse_date(input: Units) -> f64 {
    if input.len() > MAX_LENGTH {
        return f64::NAN;
    }
    let narrowed: Vec<u8>;
    let rest = match input {
        Units::Latin1(bytes) if bytes.is_ascii() => bytes,
        _ => {
            let narrow = |unit: u16| if is_white_space(unit) { b' ' } else { unit.min(0xFF) as u8 };
            narrowed = input.iter().map(narrow).collect();
            &narrowed
        }
    };
    Parser { rest, ..Parser::default() }.parse().map_or(f64::NAN, time_clip)
}

/// Up to `N` numbers.
#[derive(Clone, Copy)]
struct Components<const N: usize> {
    values: [i64; N],
    len: usize,
}

impl<const N: usize> Default for Components<N> {
    fn default() -> Self {
        Self { values: [0; N], len: 0 }
    }
}

impl<const N: usize> Components<N> {
    fn push(&mut self, value: i64) -> Option<()> {
        *self.values.get_mut(self.len)? = value;
        self.len += 1;
        Some(())
    }

    fn push_last(&mut self, value: i64) -> Option<()> {
        self.push(value).map(|()| self.len = N)
    }
}

#[derive(Clone, Default)]
struct Parser<'a> {
    rest: &'a [u8],
    date: Components<3>,
    is_iso: bool,
    named_month: Option<i64>,
    /// The year is in the format of `toString`, so the two-digit year mapping does not apply.
    has_full_year: bool,
    time: Components<4>,
    is_pm: Option<bool>,
    /// The UTC offset in minutes, positive east of Greenwich.
    offset: Option<i64>,
    /// The sign of a UTC offset whose minutes have not been parsed yet.
    offset_sign: Option<i64>,
    has_seen_number: bool,
}

impl<'a> Parser<'a> {
    fn parse(mut self) -> Option<f64> {
        if self.rest.starts_with(b"-000000") {
            return None;
        }
        self.read_iso_date();
        self.has_seen_number = self.date.len > 0;
        if self.is_iso && self.rest.is_empty() {
            self.offset = Some(0);
        } else if self.has_seen_number
            && self.try_read(|it| it.read_word().eq_ignore_ascii_case(b"t").then_some(())).is_some()
        {
            self.read_iso_time()?;
        }
        while !self.rest.is_empty() {
            self.read_legacy_token()?;
        }
        let ([year, month, day], [hour, minute, second, millisecond]) =
            (self.resolve_date()?, self.resolve_time()?);
        let local_time =
            make_time_value([year, month - 1, day, hour, minute, second, millisecond].map(|it| it as f64));
        Some(
            self.offset
                .map_or_else(|| zone::to_utc(local_time), |offset| local_time - offset as f64 * 60_000.0),
        )
    }

    /// Consumes the longest prefix of the input that matches a prefix of `YYYY-MM-DD`.
    fn read_iso_date(&mut self) {
        let year = self.try_read(|it| match it.read_sign() {
            Some(sign) => Some(sign * it.read_digits(6)?),
            None => it.read_digits(4),
        });
        let Some(year) = year else { return };
        self.date.push(year);
        self.is_iso = true;
        for max in [12, 31] {
            if !self.consume_byte(b'-') {
                return;
            }
            match self.try_read(|it| it.read_digits(2).filter(|component| (1..=max).contains(component))) {
                Some(component) => _ = self.date.push(component),
                None => return self.is_iso = false,
            }
        }
    }

    fn read_iso_time(&mut self) -> Option<()> {
        let hour = self.read_digits(2)?;
        let minute = self.consume_byte(b':').then(|| self.read_digits(2))??;
        self.time.values = [hour, minute, 0, 0];
        if self.consume_byte(b':') {
            self.time.values[2] = self.read_digits(2)?;
            if self.consume_byte(b'.') {
                self.time.values[3] = self.read_milliseconds()?;
            }
        }
        if self.consume_byte(b'Z') || self.consume_byte(b'z') {
            self.offset = Some(0);
        } else if let Some(sign) = self.read_sign() {
            let (hours, minutes) = match self.read_number()? {
                (hours_and_minutes, 4) => (hours_and_minutes / 100, hours_and_minutes % 100),
                (hours, 2) if self.consume_byte(b':') => (hours, self.read_digits(2)?),
                _ => return None,
            };
            self.offset = Some((hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes))?);
        }
        self.rest.is_empty().then_some(())
    }

    fn read_legacy_token(&mut self) -> Option<()> {
        self.is_iso = false;
        if let Some((number, digit_count)) = self.read_number() {
            self.has_seen_number = true;
            return self.assign_number(number, digit_count);
        }
        if let word @ [_, ..] = self.read_word() {
            return self.assign_word(word);
        }
        match self.read_sign() {
            Some(sign) if self.offset == Some(0) || self.time.len > 0 => self.read_legacy_offset(sign),
            Some(-1) if self.is_expecting_year() => {
                let (year, _) = self.read_number().filter(|&(_, digit_count)| digit_count >= 4)?;
                self.has_full_year = true;
                self.date.push(-year)
            }
            Some(_) => (!self.has_seen_number).then_some(()),
            None if self.consume_byte(b')') => (!self.has_seen_number).then_some(()),
            None => {
                self.skip_ignored_text();
                Some(())
            }
        }
    }

    fn is_expecting_year(&self) -> bool {
        self.named_month.is_some() && self.date.len == 1 && is_day_of_month(self.date.values[0])
    }

    fn assign_number(&mut self, number: i64, digit_count: usize) -> Option<()> {
        if self.consume_byte(b':') {
            self.time.push(number)?;
            if self.consume_byte(b':') {
                return (self.time.len == 1).then(|| self.time.push(0))?;
            }
            self.consume_byte(b'.');
            return Some(());
        }
        let continues_time = matches!((self.time.len, number), (1 | 2, 0..60) | (3, 0..1000));
        if self.consume_byte(b'.') && continues_time {
            self.time.push(number)?;
            let milliseconds = self.read_milliseconds()?;
            self.time.push_last(milliseconds)
        } else if let Some(sign) = self.offset_sign.take_if(|_| number < 60) {
            self.offset = Some(self.offset? + sign * number);
            Some(())
        } else if continues_time {
            self.time.push_last(number)?;
            let has_valid_terminator =
                self.rest.first().is_none_or(|next| b" \t\n\x0B\x0C\r+-".contains(next));
            (has_valid_terminator || self.clone().read_word().eq_ignore_ascii_case(b"z")).then_some(())
        } else {
            self.has_full_year |= digit_count >= 4 && self.is_expecting_year();
            self.consume_byte(b'-');
            self.date.push(number)
        }
    }

    fn assign_word(&mut self, word: &[u8]) -> Option<()> {
        let is_word = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        let has_prefix =
            |name: &&str| word.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()));
        if self.time.len > 0 && (is_word("am") || is_word("pm")) {
            self.is_pm = Some(is_word("pm"));
        } else if let Some(month) = MONTHS.iter().position(has_prefix) {
            self.named_month = Some(month as i64 + 1);
            self.consume_byte(b'-');
        } else if self.has_seen_number {
            self.offset = Some(ZONES.iter().find(|(name, _)| is_word(name))?.1 * 60);
            self.offset_sign = None;
        } else if self.rest.first().is_some_and(u8::is_ascii_digit) {
            return None;
        }
        Some(())
    }

    fn read_legacy_offset(&mut self, sign: i64) -> Option<()> {
        let (number, digit_count) = self.read_number().unwrap_or_default();
        self.offset_sign = self.rest.starts_with(b":").then_some(sign);
        let minutes = match digit_count {
            _ if self.offset_sign.is_some() => number * 60,
            1 | 2 => number * 60,
            3 | 4 => number / 100 * 60 + number % 100,
            _ => return None,
        };
        self.offset = Some(sign * minutes);
        Some(())
    }

    /// Returns the year, the 1-based month and the day, or `None` if they are out of range.
    fn resolve_date(&self) -> Option<[i64; 3]> {
        let component = |index: usize| self.date.values[..self.date.len].get(index).copied();
        let (first, second) = (component(0)?, component(1).unwrap_or(1));
        let starts_with_year = self.is_iso || !is_day_of_month(first);
        let [year, month, day] = match self.named_month {
            Some(month) if starts_with_year => [first, month, second],
            Some(month) => [component(1).unwrap_or(DEFAULT_YEAR), month, first],
            None if starts_with_year => [first, second, component(2).unwrap_or(1)],
            None => [component(2).unwrap_or(DEFAULT_YEAR), first, second],
        };
        let year = match year {
            _ if self.is_iso || self.has_full_year => year,
            0..50 => year + 2000,
            50..100 => year + 1900,
            _ => year,
        };
        ((1..=12).contains(&month) && is_day_of_month(day)).then_some([year, month, day])
    }

    fn resolve_time(&self) -> Option<[i64; 4]> {
        let mut time = self.time.values;
        if let Some(is_pm) = self.is_pm {
            time[0] = (time[0] <= 12).then(|| time[0] % 12 + 12 * i64::from(is_pm))?;
        }
        matches!(time, [0..24, 0..60, 0..60, 0..1000] | [24, 0, 0, 0]).then_some(time)
    }
}

/// The tokenizer.
impl<'a> Parser<'a> {
    /// Consumes nothing unless `read` succeeds.
    fn try_read<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.rest;
        read(self).or_else(|| {
            self.rest = start;
            None
        })
    }

    fn take_while(&mut self, mut predicate: impl FnMut(u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.iter().take_while(|&&it| predicate(it)).count());
        taken
    }

    fn consume_byte(&mut self, expected: u8) -> bool {
        self.rest.strip_prefix(&[expected]).map(|rest| self.rest = rest).is_some()
    }

    /// Skips one character, or a parenthesized comment, which may be nested.
    fn skip_ignored_text(&mut self) {
        let mut depth = 0;
        self.take_while(|it| {
            depth += i32::from(it == b'(') - i32::from(it == b')');
            depth > 0
        });
        self.rest.split_off_first();
    }

    fn read_sign(&mut self) -> Option<i64> {
        if self.consume_byte(b'-') { Some(-1) } else { self.consume_byte(b'+').then_some(1) }
    }

    fn read_word(&mut self) -> &'a [u8] {
        self.take_while(|it| it >= b'A')
    }

    /// Consumes a run of digits. Returns its value, saturated at 2^32, and the digit count.
    fn read_number(&mut self) -> Option<(i64, usize)> {
        let digits = self.take_while(|it| it.is_ascii_digit());
        let value = digits.iter().fold(0, |value, digit| (value * 10 + i64::from(digit - b'0')).min(1 << 32));
        (!digits.is_empty()).then_some((value, digits.len()))
    }

    fn read_digits(&mut self, count: usize) -> Option<i64> {
        self.read_number().filter(|&(_, digit_count)| digit_count == count).map(|(value, _)| value)
    }

    /// Consumes the fraction digits of a second, truncated to milliseconds.
    fn read_milliseconds(&mut self) -> Option<i64> {
        let digits = self.take_while(|it| it.is_ascii_digit());
        let value = digits.iter().zip([100, 10, 1]).map(|(digit, unit)| i64::from(digit - b'0') * unit).sum();
        (!digits.is_empty()).then_some(value)
    }
}

fn is_day_of_month(number: i64) -> bool {
    (1..=31).contains(&number)
}
