//! Compiles terms to instructions. Each term is emitted once, however often it repeats.

use unsugar_syntax::regexp::UNBOUNDED;

use super::char_set::CharSet;
use super::class::Class;
use super::filter::{BUCKET_COUNT, Filter};
use super::input::Direction::{self, Backward, Forward};
use super::lower::Lowered;
use super::program::{Address, Instruction, LazyRun, Program, Run, Slot};
use super::term::{Repeat, Term, TermKind};

/// With fewer alternatives, testing each guard is as fast as a jump table.
const MIN_SWITCH_ALTERNATIVES: usize = 4;

pub(super) fn emit_program(lowered: &Lowered, capture_count: usize) -> Program {
    let mut emitter = Emitter {
        code: Vec::with_capacity(16),
        slot_count: capture_count as Slot * 2,
        has_back_references: lowered.has_back_references,
    };
    emitter.emit_term(
        &lowered.root,
        TermOptions { direction: Forward, follow: Filter::ALL, is_on_every_path: true },
    );
    emitter.emit_instruction(Instruction::Match);
    Program { code: emitter.code.into(), slot_count: emitter.slot_count as usize }
}

#[derive(Clone, Copy)]
struct TermOptions {
    direction: Direction,
    /// The units that can follow the term. Admits every unit when `direction` is backward.
    follow: Filter,
    /// Whether every match passes through the term exactly once.
    is_on_every_path: bool,
}

impl TermOptions {
    fn get_entry_filter(self, term: &Term) -> Filter {
        if self.direction == Forward { term.get_entry_filter(self.follow) } else { Filter::ALL }
    }
}

struct Emitter {
    code: Vec<Instruction>,
    slot_count: Slot,
    has_back_references: bool,
}

impl Emitter {
    fn emit_term(&mut self, term: &Term, options: TermOptions) {
        let direction = options.direction;
        let instruction = match &term.kind {
            TermKind::Text(letters) => match (direction, letters.as_slice()) {
                (Forward, &[letter]) => Instruction::Letter(letter),
                (Forward, letters) => Instruction::Text(letters.into()),
                (Backward, letters) => Instruction::TextBackward(letters.into()),
            },
            TermKind::Set(set) if direction == Forward => Instruction::Class(Box::new(Class::new(set))),
            TermKind::Set(set) => Instruction::ClassBackward(Box::new(Class::new(set))),
            &TermKind::Assertion(boundary) => Instruction::Assert(boundary),
            &TermKind::BackReference { ref groups, case } => {
                Instruction::BackReference { case, direction, groups: groups.clone() }
            }
            TermKind::Sequence(terms) => return self.emit_sequence(terms, options),
            TermKind::Alternation(terms) => return self.emit_alternation(terms, options),
            TermKind::Capture { group, body } => return self.emit_capture(*group, body, options),
            &TermKind::Look { direction, negated, ref body } => match body.to_set() {
                Some(set) => Instruction::Peek { direction, negated, class: Box::new(Class::new(&set)) },
                None => return self.emit_lookaround(direction, negated, body, options),
            },
            TermKind::Repeat(repeat) => return self.emit_repeat(repeat, options),
        };
        self.emit_instruction(instruction);
    }

    fn emit_sequence(&mut self, terms: &[Term], options: TermOptions) {
        if options.direction == Backward {
            return terms.iter().rev().for_each(|term| self.emit_term(term, options));
        }
        let mut follows = vec![options.follow; terms.len()];
        for index in (1..terms.len()).rev() {
            follows[index - 1] = terms[index].get_entry_filter(follows[index]);
        }
        for (term, follow) in terms.iter().zip(follows) {
            self.emit_term(term, TermOptions { follow, ..options });
        }
    }

    fn emit_alternation(&mut self, terms: &[Term], options: TermOptions) {
        let Some((last, others)) = terms.split_last() else { return };
        let options = TermOptions { is_on_every_path: false, ..options };
        let switch = (terms.len() >= MIN_SWITCH_ALTERNATIVES).then(|| self.emit_placeholder());
        let mut later_filters = vec![options.get_entry_filter(last); others.len()];
        for index in (1..others.len()).rev() {
            later_filters[index - 1] = later_filters[index] | options.get_entry_filter(&others[index]);
        }
        let mut branches = Vec::with_capacity(terms.len());
        let mut exits = Vec::with_capacity(others.len());
        for (term, later_filter) in others.iter().zip(later_filters) {
            let branch = self.emit_placeholder();
            self.emit_term(term, options);
            exits.push(self.emit_placeholder());
            self.patch_placeholder(
                branch,
                build_branch(
                    (branch + 1, options.get_entry_filter(term)),
                    (self.get_next_address(), later_filter),
                ),
            );
            branches.push(branch);
        }
        branches.push(self.get_next_address());
        self.emit_term(last, options);
        for exit in exits {
            self.patch_placeholder(exit, Instruction::Jump(self.get_next_address()));
        }
        if let Some(switch) = switch {
            let guards = terms.iter().map(|term| options.get_entry_filter(term));
            self.patch_placeholder(
                switch,
                build_switch(branches.iter().map(|branch| branch - switch).zip(guards)),
            );
        }
    }

    fn emit_capture(&mut self, group: u32, body: &Term, options: TermOptions) {
        let is_stale_value_unobservable = options.is_on_every_path && !self.has_back_references;
        let store = if is_stale_value_unobservable { Instruction::Mark } else { Instruction::Save };
        let (start, end) = (group * 2, group * 2 + 1);
        let (before, after) = if options.direction == Forward { (start, end) } else { (end, start) };
        self.emit_instruction(store(before));
        self.emit_term(body, options);
        self.emit_instruction(store(after));
    }

    fn emit_lookaround(&mut self, direction: Direction, negated: bool, body: &Term, options: TermOptions) {
        let body_options = TermOptions {
            direction,
            follow: Filter::ALL,
            is_on_every_path: options.is_on_every_path && !negated,
        };
        let slot = self.allocate_slots(2);
        self.emit_instruction(Instruction::EnterLook(slot));
        if negated {
            let branch = self.emit_placeholder();
            self.emit_term(body, body_options);
            self.emit_instruction(Instruction::RejectLook(slot));
            self.patch_placeholder(
                branch,
                build_branch(
                    (branch + 1, body_options.get_entry_filter(body)),
                    (self.get_next_address(), options.follow),
                ),
            );
        } else {
            self.emit_term(body, body_options);
            self.emit_instruction(Instruction::AcceptLook(slot));
        }
    }

    fn emit_repeat(&mut self, repeat: &Repeat, options: TermOptions) {
        let &Repeat { min, max, greedy, ref body, .. } = repeat;
        if options.direction == Forward
            && let Some(set) = body.to_set()
        {
            let follow = options.follow;
            let run = |max| Box::new(Run { class: Class::new(&set), min, max, follow });
            if min == max || body.first & follow == Filter::NONE {
                return self.emit_instruction(Instruction::Possessive(run(max)));
            } else if greedy {
                return self.emit_instruction(Instruction::Greedy(run(max)));
            } else if max == UNBOUNDED {
                if min > 0 {
                    self.emit_instruction(Instruction::Possessive(run(min)));
                }
                return self.emit_instruction(build_lazy_run(&set, follow));
            }
        }
        self.emit_general_repeat(repeat, options);
    }

    /// #sec-runtime-semantics-repeatmatcher-abstract-operation
    fn emit_general_repeat(&mut self, repeat: &Repeat, options: TermOptions) {
        let &Repeat { min, max, greedy, ref body, .. } = repeat;
        let follow = if max == 1 { options.follow } else { options.follow | body.first };
        let body_options = TermOptions { follow, is_on_every_path: false, ..options };
        let build_loop_branch = |start, exit| {
            let (enter, skip) = ((start, body_options.get_entry_filter(body)), (exit, options.follow));
            if greedy { build_branch(enter, skip) } else { build_branch(skip, enter) }
        };
        let start_slot = (body.min_length == 0).then(|| self.allocate_slots(1));
        let needs_counter = match (min, max) {
            (0, 1 | UNBOUNDED) => false,
            (1, UNBOUNDED) => start_slot.is_some(),
            _ => true,
        };
        if needs_counter {
            let counter = self.allocate_slots(1);
            self.emit_instruction(Instruction::ResetCounter(counter));
            let (head, branch) = (self.emit_placeholder(), self.emit_placeholder());
            self.emit_iteration(repeat, start_slot, body_options);
            self.emit_instruction(Instruction::CountIteration { counter, min, start: start_slot, head });
            self.patch_placeholder(
                head,
                Instruction::TestCounter { counter, min, max, exit: self.get_next_address() },
            );
            return self.patch_placeholder(branch, build_loop_branch(branch + 1, self.get_next_address()));
        }
        let first_branch = (min == 0).then(|| self.emit_placeholder());
        let start = self.get_next_address();
        self.emit_iteration(repeat, start_slot, body_options);
        self.code.extend(start_slot.map(Instruction::RequireProgress));
        if max == UNBOUNDED {
            self.emit_instruction(build_loop_branch(start, self.get_next_address() + 1));
        }
        if let Some(branch) = first_branch {
            self.patch_placeholder(branch, build_loop_branch(start, self.get_next_address()));
        }
    }

    fn emit_iteration(&mut self, repeat: &Repeat, start_slot: Option<Slot>, options: TermOptions) {
        self.code.extend(start_slot.map(Instruction::Save));
        // A group that encloses the whole body is overwritten by each iteration, so it needs no clearing.
        let overwritten =
            matches!(repeat.body.kind, TermKind::Capture { group, .. } if group == repeat.groups.start);
        let first_group = repeat.groups.start + u32::from(overwritten && !self.has_back_references);
        if repeat.max > 1 && first_group < repeat.groups.end {
            self.emit_instruction(Instruction::Clear(first_group * 2..repeat.groups.end * 2));
        }
        self.emit_term(&repeat.body, options);
    }

    fn allocate_slots(&mut self, count: Slot) -> Slot {
        self.slot_count += count;
        self.slot_count - count
    }

    fn get_next_address(&self) -> Address {
        self.code.len() as Address
    }

    fn emit_instruction(&mut self, instruction: Instruction) {
        self.code.push(instruction);
    }

    /// Emits a placeholder for an instruction whose targets are not yet known.
    fn emit_placeholder(&mut self) -> Address {
        self.emit_instruction(Instruction::Match);
        self.get_next_address() - 1
    }

    fn patch_placeholder(&mut self, placeholder: Address, instruction: Instruction) {
        self.code[placeholder as usize] = instruction;
    }
}

fn build_branch(first: (Address, Filter), second: (Address, Filter)) -> Instruction {
    Instruction::Branch { targets: [first.0, second.0], guards: Box::new([first.1, second.1]) }
}

fn build_lazy_run(set: &CharSet, follow: Filter) -> Instruction {
    Instruction::Lazy(Box::new(LazyRun {
        class: Class::new(set),
        skippable: Class::from_difference(set, follow),
        follow,
    }))
}

/// `alternatives` yields the jump distance and the guard of each alternative. Distances are 16 bits; a bucket
/// that no alternative in that range admits jumps to the last one in range, whose branch tries the rest.
fn build_switch(alternatives: impl Iterator<Item = (u32, Filter)> + Clone) -> Instruction {
    let in_range = alternatives.map_while(|(distance, guard)| Some((u16::try_from(distance).ok()?, guard)));
    let max_distance = in_range.clone().last().map_or(1, |(distance, _)| distance);
    let mut distances = Box::new([max_distance; BUCKET_COUNT]);
    let mut unassigned = Filter::ALL;
    for (distance, guard) in in_range {
        (guard & unassigned).buckets().for_each(|bucket| distances[bucket] = distance);
        unassigned = unassigned & guard.complement();
    }
    Instruction::Switch(distances)
}
