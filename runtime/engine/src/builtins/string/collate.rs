//! `localeCompare`: a small collation that agrees with Unicode's default on ordinary Latin text.
//!
//! Compares base letters, then accents, then case. Other scripts sort after Latin, by code point. Locales are
//! ignored; only the options `numeric` and `sensitivity` are read.

use std::cmp::Ordering;

use icu_casemap::CaseMapper;
use icu_normalizer::DecomposingNormalizer;
use icu_properties::props::{Alphabetic, GeneralCategory, GeneralCategoryGroup, Uppercase, WhiteSpace};
use icu_properties::{CodePointMapData, CodePointSetData};

use super::get_this_string;
use crate::builtins::prelude::*;
use crate::heap::MemoryReservation;

/// The non-ignorable ASCII characters in collation order. An uppercase letter has the rank of its lowercase
/// form.
const ASCII_ORDER: &[u8] =
    b"\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";

/// The 1-based index of each byte in `ASCII_ORDER`, or 0 if the byte is ignorable or not ASCII.
const ASCII_RANKS: [u8; 256] = {
    let (mut ranks, mut index) = ([0; 256], 0);
    while index < ASCII_ORDER.len() {
        ranks[ASCII_ORDER[index] as usize] = index as u8 + 1;
        ranks[ASCII_ORDER[index].to_ascii_uppercase() as usize] = index as u8 + 1;
        index += 1;
    }
    ranks
};

/// Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, slash,
/// cedilla, ogonek, macron. Other marks come after these.
const ACCENT_ORDER: &str =
    "\u{301}\u{300}\u{306}\u{302}\u{30C}\u{30A}\u{308}\u{30B}\u{303}\u{307}\u{338}\u{327}\u{328}\u{304}";

/// #sec-string.prototype.localecompare
pub fn locale_compare(vm: &mut Vm, this: Value, args: Args) -> Completion<Value> {
    let (a, b) = (get_this_string(vm, this, args)?, vm.to_string(args.get(0))?);
    let options = args.get(2).as_object().map(|it| Options::from_object(vm, it)).transpose()?;
    let order = match (a.units(), b.units(), options) {
        (Units::Latin1(a), Units::Latin1(b), None)
            if let Some(order) = a.iter().zip(b).interruptibly(|pairs| compare_ascii(a, b, pairs))? =>
        {
            order
        }
        (a, b, _) => compare_sort_keys(a, b, options.unwrap_or(Options::DEFAULT))?,
    };
    Ok(Value::int(order as i32))
}

#[derive(Clone, Copy)]
struct Options {
    /// Runs of digits compare as numbers.
    numeric: bool,
    accents: bool,
    case: bool,
}

impl Options {
    const DEFAULT: Self = Self { numeric: false, accents: true, case: true };

    fn from_object(vm: &mut Vm, options: Object) -> Completion<Self> {
        let numeric = vm.get(options, "numeric")?.to_boolean();
        let sensitivity = vm.get(options, "sensitivity")?.defined().map(|it| vm.to_string(it)).transpose()?;
        let (accents, case) = match sensitivity.as_ref().map(Str::units) {
            Some(it) if it == "base" => (false, false),
            Some(it) if it == "accent" => (true, false),
            Some(it) if it == "case" => (false, true),
            Some(it) if it != "variant" => {
                return Err(
                    vm.throw_range_error(format!("Value {it} out of range for the sensitivity option"))
                );
            }
            _ => (true, true),
        };
        Ok(Self { numeric, accents, case })
    }
}

/// `None` if a character isn't in `ASCII_ORDER`. `pairs` is `a` zipped with `b`.
fn compare_ascii<'a>(a: &[u8], b: &[u8], pairs: impl Iterator<Item = (&'a u8, &'a u8)>) -> Option<Ordering> {
    let rank = |byte: u8| Some(ASCII_RANKS[usize::from(byte)]).filter(|&rank| rank != 0);
    let mut case_order = Ordering::Equal;
    for (&x, &y) in pairs {
        match rank(x)?.cmp(&rank(y)?) {
            Ordering::Equal => case_order = case_order.then(y.cmp(&x)),
            order => return Some(order),
        }
    }
    match a.get(b.len()).or(b.get(a.len())) {
        Some(&extra) => rank(extra).map(|_| a.len().cmp(&b.len())),
        None => Some(case_order),
    }
}

fn compare_sort_keys(a: Units, b: Units, options: Options) -> Result<Ordering, Interrupted> {
    let (a, b) = (SortKey::new(a, options.numeric)?, SortKey::new(b, options.numeric)?);
    let if_enabled = |is_enabled, order| if is_enabled { order } else { Ordering::Equal };
    Ok((a.primary_weights.cmp(&b.primary_weights))
        .then(if_enabled(options.accents, a.accents.cmp(&b.accents)))
        .then(if_enabled(options.case, a.uppercase_flags.cmp(&b.uppercase_flags))))
}

#[derive(Default)]
struct SortKey {
    /// For each character, a rank from `ASCII_RANKS` and a tiebreaker among characters of that rank.
    primary_weights: Vec<(u8, u32)>,
    /// For each character, a 0 followed by the ranks of its accents.
    accents: Vec<u32>,
    uppercase_flags: Vec<bool>,
    reservation: MemoryReservation,
}

/// Includes the spare capacity of the vectors.
const KEY_BYTES_PER_CHARACTER: usize = 32;

impl SortKey {
    fn new(units: Units, numeric: bool) -> Result<Self, Interrupted> {
        units.chars().interruptibly(|characters| Self::from_chars(characters, numeric))?
    }

    fn from_chars(characters: impl Iterator<Item = char>, numeric: bool) -> Result<Self, Interrupted> {
        let mut key = Self::default();
        let mut characters = DecomposingNormalizer::new_nfd().normalize_iter(characters).peekable();
        while let Some(character) = characters.next() {
            interruptible::reserve_working_memory(
                &mut key.reservation,
                key.accents.len() * KEY_BYTES_PER_CHARACTER,
            )?;
            if numeric && character.is_ascii_digit() {
                let rest = std::iter::from_fn(|| characters.next_if(char::is_ascii_digit));
                let digits: Vec<_> =
                    [character].into_iter().chain(rest).skip_while(|&it| it == '0').collect();
                key.primary_weights.push((ASCII_RANKS[usize::from(b'0')], digits.len() as u32));
                digits.into_iter().for_each(|digit| key.push(digit, false));
                continue;
            }
            let lowercase = CaseMapper::new().simple_lowercase(character);
            let is_uppercase = CodePointSetData::new::<Uppercase>().contains(character);
            match get_expansion(lowercase) {
                Some(expansion) => expansion.chars().for_each(|part| key.push(part, is_uppercase)),
                None => key.push(lowercase, is_uppercase),
            }
        }
        Ok(key)
    }

    fn push(&mut self, character: char, is_uppercase: bool) {
        let sort_after = |ascii: u8| (ASCII_RANKS[usize::from(ascii)], u32::from(character));
        self.primary_weights.push(match character {
            '\0'..='\x7F' if ASCII_RANKS[character as usize] != 0 => (ASCII_RANKS[character as usize], 0),
            '\0'..='\u{9F}' | '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' => {
                return;
            }
            '\u{300}'..='\u{36F}' => {
                let rank = ACCENT_ORDER.chars().position(|it| it == character);
                return self.accents.push(rank.map_or(character.into(), |rank| rank as u32 + 1));
            }
            'ı' => sort_after(b'i'),
            '\u{2010}'..='\u{2015}' => sort_after(b'-'),
            '¡' => sort_after(b'!'),
            '¿' => sort_after(b'?'),
            '¢'..='¥' | '\u{20A0}'..='\u{20CF}' => sort_after(b'$'),
            _ if is_alphanumeric(character) => sort_after(b'z'),
            _ if CodePointSetData::new::<WhiteSpace>().contains(character) => sort_after(b' '),
            _ => sort_after(b'~'),
        });
        self.accents.push(0);
        self.uppercase_flags.push(is_uppercase);
    }
}

fn is_alphanumeric(character: char) -> bool {
    CodePointSetData::new::<Alphabetic>().contains(character)
        || GeneralCategoryGroup::Number.contains(CodePointMapData::<GeneralCategory>::new().get(character))
}

/// Returns the letters and combining marks that `lowercase` sorts as, if it lacks a canonical decomposition.
fn get_expansion(lowercase: char) -> Option<&'static str> {
    Some(match lowercase {
        'æ' => "a\u{36F}e",
        'œ' => "o\u{36F}e",
        'ß' => "s\u{36F}s",
        'ø' => "o\u{338}",
        'đ' => "d\u{335}",
        'ð' => "d\u{36F}",
        'ħ' => "h\u{335}",
        'ł' => "l\u{335}",
        '‘' | '’' => "'\u{36F}",
        '“' | '”' => "\"\u{36F}",
        _ => return None,
    })
}
