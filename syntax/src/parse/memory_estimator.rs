//! Estimates, from its tokens, the peak memory for parsing, lowering and compiling a program.
//!
//! swc allocates from the global allocator, so a memory limit can't observe the tree itself.
//! `tests/memory_accounting.rs` checks the weights against a counting allocator.

use swc_ecma_parser::unstable::{Token, TokenAndSpan};

use super::stack;

/// A token's raw text, its value, and the lexer's buffer.
const BYTES_PER_TOKEN_BYTE: usize = 3;
/// The code with which lowering copies a binding for each iteration.
const LOOP_BINDING_BYTES: usize = 1792;
/// The native stack that a pass over the tree takes for each level of an expression.
const STACK_BYTES_PER_LEVEL: usize = 768;

#[derive(Clone)]
pub(super) struct MemoryEstimator {
    heap_bytes: usize,
    max_height: usize,
    /// The count of consecutive prefix operators up to the last token. Each is a level of the tree.
    prefix_count: usize,
    stack_start: usize,
    lowest_stack_position: usize,
}

impl MemoryEstimator {
    pub fn new() -> Self {
        let stack_start = stack::get_stack_pointer();
        Self {
            heap_bytes: 0,
            max_height: 0,
            prefix_count: 0,
            stack_start,
            lowest_stack_position: stack_start,
        }
    }

    #[inline(always)]
    pub fn add_token(&mut self, token: TokenAndSpan) {
        use Token::*;
        let is_prefix =
            matches!(token.token, Bang | Tilde | Plus | Minus | TypeOf | Void | Delete | Await | New);
        self.prefix_count = if is_prefix { self.prefix_count + 1 } else { 0 };
        self.record_height(self.prefix_count);
        let length = token.span.hi.0.saturating_sub(token.span.lo.0) as usize;
        self.heap_bytes += get_token_weight(token.token) + BYTES_PER_TOKEN_BYTE * length;
        self.lowest_stack_position = self.lowest_stack_position.min(stack::get_stack_pointer());
    }

    /// Call it for each name that the head of a `for` loop may declare with `let`.
    pub fn add_loop_binding(&mut self) {
        self.heap_bytes += LOOP_BINDING_BYTES;
    }

    #[inline(always)]
    pub fn record_height(&mut self, height: usize) {
        self.max_height = self.max_height.max(height);
    }

    pub fn estimate_bytes(&self) -> usize {
        let parser_stack_bytes = self.stack_start - self.lowest_stack_position;
        self.heap_bytes + parser_stack_bytes.max(self.max_height * STACK_BYTES_PER_LEVEL)
    }
}

/// The bytes of the nodes, scopes and instructions that `token` adds.
#[inline(always)]
fn get_token_weight(token: Token) -> usize {
    use Token::*;
    match token {
        RParen | RBracket | RBrace => 0,
        Comma | Dot | Colon => 48,
        Var | Let | Const | NoSubstitutionTemplateLiteral => 320,
        LBrace | Arrow | Function => 576,
        For => 1024,
        Class => 4096,
        _ => 112,
    }
}
