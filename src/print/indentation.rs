//! Computes indentation from open brackets: a line is one level deeper than the line of its innermost
//! bracket.
//!
//! The code generator's own depth adds a level for each list, even if several open on one line.

pub(super) struct Indentation {
    innermost: Bracket,
    outer: Vec<Bracket>,
    /// The level of the current line or, after [`Self::close_bracket`], of the line that opened the bracket.
    level: usize,
    /// The code generator's list depth.
    list_depth: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Bracket {
    /// The level of the line that opens the bracket. `inner_level` is the level of the enclosed lines.
    outer_level: usize,
    inner_level: usize,
    /// The bracket encloses statements or members, so continuation lines get an extra level.
    is_brace: bool,
    /// The bracket opens an object literal that is printed on one line.
    pub is_flat: bool,
    /// A line break follows the bracket in the source, so the closing bracket also starts a line.
    pub is_multiline: bool,
    /// The code generator's list depth outside the statements of the current `case`.
    case_depth: Option<usize>,
    /// The number of `do` statements directly inside the bracket whose `while` is not yet printed.
    pub open_do_count: u32,
    /// The bracket encloses the test of a `do` statement.
    pub is_do_while_test: bool,
    /// A template literal is open directly inside the bracket.
    pub is_in_template: bool,
}

impl Indentation {
    pub fn new() -> Self {
        Self {
            innermost: Bracket { is_brace: true, ..Bracket::default() },
            outer: Vec::new(),
            level: 0,
            list_depth: 0,
        }
    }

    pub fn innermost(&mut self) -> &mut Bracket {
        &mut self.innermost
    }

    pub fn level(&self) -> usize {
        self.level
    }

    pub fn open_bracket(&mut self, is_brace: bool) -> &mut Bracket {
        let bracket =
            Bracket { outer_level: self.level, inner_level: self.level + 1, is_brace, ..Bracket::default() };
        self.outer.push(std::mem::replace(&mut self.innermost, bracket));
        &mut self.innermost
    }

    /// Pops the innermost bracket. Must be called before the closing token is written.
    pub fn close_bracket(&mut self) -> Bracket {
        let outer = self.outer.pop().unwrap_or(self.innermost);
        let closed = std::mem::replace(&mut self.innermost, outer);
        self.level = closed.outer_level;
        closed
    }

    /// Sets the level for a line that does not start with a closing bracket.
    pub fn start_line(&mut self, is_continuation: bool) {
        let Bracket { inner_level, is_brace, is_multiline, case_depth, .. } = self.innermost;
        self.level = inner_level
            + usize::from(case_depth.is_some())
            + usize::from(is_continuation && is_brace && !is_multiline);
    }

    pub fn start_list(&mut self, follows_colon: bool) {
        if follows_colon {
            self.innermost.case_depth = Some(self.list_depth);
        }
        self.list_depth += 1;
    }

    pub fn end_list(&mut self) {
        self.list_depth -= 1;
        self.innermost.case_depth.take_if(|it| *it == self.list_depth);
    }
}
