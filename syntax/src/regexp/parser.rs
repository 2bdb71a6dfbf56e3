//! Alternatives, groups and quantifiers. Escapes and classes have files of their own.

use rustc_hash::FxHashMap;

use super::{
    Assertion, Error, Flags, GroupName, MAX_CAPTURES, MAX_LENGTH, MAX_NESTING, Node, Pattern, UNBOUNDED,
    combine_surrogates, with_stack_for_nesting,
};

/// Parses a pattern and reports its first early error.
pub fn parse(pattern: &[u16], flags: Flags) -> Result<Pattern, Error> {
    if pattern.len() > MAX_LENGTH {
        return Err(Error::TooLarge);
    }
    let prescan = Prescan::scan_pattern(pattern, flags);
    let depth = prescan.depth.min(MAX_NESTING);
    if !crate::parse::can_provide_stack(super::get_stack_bytes(depth)) {
        return Err(Error::OutOfAddressSpace);
    }
    with_stack_for_nesting(depth, || {
        let mut parser = Parser {
            source: pattern,
            unicode: flags.is_either_unicode(),
            unicode_sets: flags.contains(Flags::UNICODE_SETS),
            prescan,
            next_group: 1,
            ..Parser::default()
        };
        let root = parser.parse_disjunction()?;
        if parser.peek().is_some() {
            return Err(Error::UnmatchedParenthesis);
        }
        if !parser.referenced_names.iter().all(|name| parser.declared_names.contains_key(name)) {
            return Err(Error::UnknownGroupName);
        }
        let group_count = parser.next_group - 1;
        Ok(Pattern { root, group_count, group_names: parser.group_names, depth: parser.prescan.depth })
    })
}

/// Collected before parsing: the meaning of `\1` and `\k` depends on it, and so does the stack size.
#[derive(Default)]
pub(super) struct Prescan {
    pub group_count: u32,
    pub has_named_groups: bool,
    depth: usize,
}

impl Prescan {
    fn scan_pattern(pattern: &[u16], flags: Flags) -> Self {
        let mut prescan = Self::default();
        let (mut open_groups, mut open_classes) = (0_usize, 0_usize);
        let mut position = 0;
        while let Some(c) = get_syntax_char(pattern, position) {
            position += 1;
            let peek_at = |distance| get_syntax_char(pattern, position + distance);
            open_groups += usize::from(c == '(' && open_classes == 0);
            match c {
                '\\' => position += 1,
                '[' if open_classes == 0 || flags.contains(Flags::UNICODE_SETS) => open_classes += 1,
                ']' => open_classes = open_classes.saturating_sub(1),
                _ if open_classes > 0 => {}
                ')' => open_groups = open_groups.saturating_sub(1),
                '(' if peek_at(0) != Some('?') => prescan.group_count += 1,
                '(' if peek_at(1) == Some('<') && !matches!(peek_at(2), Some('=' | '!')) => {
                    prescan.group_count += 1;
                    prescan.has_named_groups = true;
                }
                _ => {}
            }
            prescan.depth = prescan.depth.max(open_groups + open_classes);
        }
        prescan
    }
}

/// The unit at `position`, for comparing with punctuation. Surrogates read as U+FFFD.
fn get_syntax_char(source: &[u16], position: usize) -> Option<char> {
    source.get(position).map(|&unit| char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
}

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub source: &'a [u16],
    pub position: usize,
    /// Set by `u` and by `v`.
    pub unicode: bool,
    pub unicode_sets: bool,
    pub prescan: Prescan,
    pub referenced_names: Vec<String>,
    next_group: u32,
    depth: usize,
    group_names: Vec<GroupName>,
    declared_names: FxHashMap<String, GroupDeclaration>,
    /// Outermost first. Kept only when the pattern has named groups.
    open_disjunctions: Vec<OpenDisjunction>,
}

/// The most recent group with a given name.
struct GroupDeclaration {
    index_in_group_names: usize,
    position: usize,
}

struct OpenDisjunction {
    start: usize,
    alternative_start: usize,
}

impl Parser<'_> {
    fn parse_disjunction(&mut self) -> Result<Node, Error> {
        if self.prescan.has_named_groups {
            let start = self.position;
            self.open_disjunctions.push(OpenDisjunction { start, alternative_start: start });
        }
        let mut node = self.parse_alternative()?;
        if self.peek() == Some('|') {
            let mut alternatives = vec![node];
            while self.consume_if('|') {
                if let Some(open) = self.open_disjunctions.last_mut() {
                    open.alternative_start = self.position;
                }
                alternatives.push(self.parse_alternative()?);
            }
            node = Node::Alternation(alternatives);
        }
        self.open_disjunctions.pop();
        Ok(node)
    }

    fn parse_alternative(&mut self) -> Result<Node, Error> {
        let mut terms = Vec::new();
        while !matches!(self.peek(), None | Some('|' | ')')) {
            terms.push(self.parse_term()?);
        }
        Ok(Node::Sequence(terms))
    }

    fn parse_term(&mut self) -> Result<Node, Error> {
        let first_group = self.next_group;
        let atom = self.parse_atom()?;
        if matches!(atom, Node::Assertion(_)) {
            return Ok(atom);
        }
        let Some((min, max)) = self.parse_quantifier()? else { return Ok(atom) };
        if matches!(atom, Node::Look { behind, .. } if behind || self.unicode) {
            return Err(Error::InvalidQuantifier);
        }
        let greedy = !self.consume_if('?');
        Ok(Node::Repeat { min, max, greedy, groups: first_group..self.next_group, body: Box::new(atom) })
    }

    fn parse_atom(&mut self) -> Result<Node, Error> {
        if self.peek() == Some('{') && self.parse_braced_bounds().is_some() {
            return Err(Error::NothingToRepeat);
        }
        match self.next_char() {
            Some('^') => Ok(Node::Assertion(Assertion::Start)),
            Some('$') => Ok(Node::Assertion(Assertion::End)),
            Some('.') => Ok(Node::Dot),
            Some('(') => self.parse_nested_construct(Self::parse_group),
            Some('[') => self.parse_nested_construct(Self::parse_class).map(Node::Set),
            Some('\\') => self.parse_atom_escape(),
            Some('*' | '+' | '?') => Err(Error::NothingToRepeat),
            Some('{' | '}' | ']') if self.unicode => Err(Error::LoneQuantifierBrackets),
            _ => Ok(Node::Char(self.finish_character(self.unicode))),
        }
    }

    fn parse_quantifier(&mut self) -> Result<Option<(u32, u32)>, Error> {
        let bounds = match self.peek() {
            Some('*') => (0, UNBOUNDED),
            Some('+') => (1, UNBOUNDED),
            Some('?') => (0, 1),
            Some('{') => {
                let saturate = |count| u32::try_from(count).unwrap_or(UNBOUNDED);
                return match self.parse_braced_bounds() {
                    Some((min, max)) if min > max => Err(Error::QuantifierOutOfOrder),
                    Some((min, max)) => Ok(Some((saturate(min), saturate(max)))),
                    None if self.unicode => Err(Error::IncompleteQuantifier),
                    None => Ok(None),
                };
            }
            _ => return Ok(None),
        };
        self.position += 1;
        Ok(Some(bounds))
    }

    /// At `{`: parses `{n}`, `{n,}` or `{n,m}`. Otherwise consumes nothing and returns `None`.
    fn parse_braced_bounds(&mut self) -> Option<(u64, u64)> {
        self.try_parse(|parser| {
            parser.position += 1;
            let min = parser.parse_number(10)?;
            let max = if parser.consume_if(',') { parser.parse_number(10).unwrap_or(u64::MAX) } else { min };
            parser.consume_if('}').then_some((min, max))
        })
    }

    /// After `(`.
    fn parse_group(&mut self) -> Result<Node, Error> {
        if !self.consume_if('?') {
            return self.parse_capture_group();
        }
        let behind = self.consume_if('<');
        if let Some(sign @ ('=' | '!')) = self.peek() {
            self.position += 1;
            return Ok(Node::Look { behind, negated: sign == '!', body: self.parse_group_body()? });
        }
        if behind {
            let name = self.parse_group_name()?;
            self.declare_group_name(name)?;
            return self.parse_capture_group();
        }
        let (add, remove) = self.parse_modifiers()?;
        let body = self.parse_group_body()?;
        Ok(if add.with(remove) == Flags::default() { *body } else { Node::Modified { add, remove, body } })
    }

    fn parse_capture_group(&mut self) -> Result<Node, Error> {
        let group = self.next_group;
        if group > MAX_CAPTURES {
            return Err(Error::TooManyCaptures);
        }
        self.next_group += 1;
        Ok(Node::Capture { group, body: self.parse_group_body()? })
    }

    fn parse_group_body(&mut self) -> Result<Box<Node>, Error> {
        let body = self.parse_disjunction()?;
        if self.consume_if(')') { Ok(Box::new(body)) } else { Err(Error::UnterminatedGroup) }
    }

    /// After `(?`: reads the flags to add and to remove, and the colon.
    fn parse_modifiers(&mut self) -> Result<(Flags, Flags), Error> {
        let (mut add, mut remove) = (Flags::default(), Flags::default());
        let mut removing = false;
        loop {
            match self.next_char() {
                Some(':') if removing && add.with(remove) == Flags::default() => {
                    return Err(Error::InvalidFlagGroup);
                }
                Some(':') => return Ok((add, remove)),
                Some('-') if removing => return Err(Error::MultipleFlagDashes),
                Some('-') => removing = true,
                Some(letter @ ('i' | 'm' | 's')) => {
                    let flag = Flags::from_letter(letter).filter(|&flag| !add.with(remove).contains(flag));
                    let target_flags = if removing { &mut remove } else { &mut add };
                    *target_flags = target_flags.with(flag.ok_or(Error::RepeatedFlag)?);
                }
                _ => return Err(Error::InvalidGroup),
            }
        }
    }

    /// Names the next group. #sec-mightbothparticipate
    fn declare_group_name(&mut self, name: String) -> Result<(), Error> {
        let Some(previous) = self.declared_names.get_mut(&name) else {
            let index_in_group_names = self.group_names.len();
            self.group_names.push(GroupName { name: name.clone(), groups: vec![self.next_group] });
            self.declared_names
                .insert(name, GroupDeclaration { index_in_group_names, position: self.position });
            return Ok(());
        };
        // If this group is exclusive with the last group named `name`, it is also exclusive with the earlier
        // ones.
        let common_disjunction = self.open_disjunctions.iter().rfind(|open| open.start < previous.position);
        if common_disjunction.is_none_or(|open| open.alternative_start < previous.position) {
            return Err(Error::DuplicateGroupName);
        }
        previous.position = self.position;
        self.group_names[previous.index_in_group_names].groups.push(self.next_group);
        Ok(())
    }

    pub fn parse_nested_construct<T>(
        &mut self,
        parse: fn(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth == MAX_NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Runs `read`, and restores `position` if it returns `None`.
    pub fn try_parse<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let result = read(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }

    /// One or more digits. The value saturates.
    pub fn parse_number(&mut self, radix: u32) -> Option<u64> {
        let mut value = u64::from(self.parse_digit(radix)?);
        while let Some(digit) = self.parse_digit(radix) {
            value = value.saturating_mul(radix.into()).saturating_add(digit.into());
        }
        Some(value)
    }

    pub fn parse_digit(&mut self, radix: u32) -> Option<u32> {
        self.try_parse(|parser| parser.next_char()?.to_digit(radix))
    }

    /// The character that starts with the unit just read.
    pub fn finish_character(&mut self, join_surrogates: bool) -> u32 {
        let unit = u32::from(self.source[self.position - 1]);
        let trail = self.source.get(self.position).filter(|_| join_surrogates);
        let pair = trail.and_then(|&trail| combine_surrogates(unit, trail.into()));
        self.position += usize::from(pair.is_some());
        pair.unwrap_or(unit)
    }

    pub fn peek(&self) -> Option<char> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, distance: usize) -> Option<char> {
        get_syntax_char(self.source, self.position + distance)
    }

    pub fn next_char(&mut self) -> Option<char> {
        self.peek().inspect(|_| self.position += 1)
    }

    pub fn consume_if(&mut self, expected: char) -> bool {
        let found = self.peek() == Some(expected);
        self.position += usize::from(found);
        found
    }
}
