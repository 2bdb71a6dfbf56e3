//! Runs a program against the input, backtracking through a stack on the heap.
//!
//! Every loop, whether of the pattern or of a scan, polls the interrupt flag.

use unsugar_syntax::regexp::UNBOUNDED;

use super::backtrack::{Action, BacktrackStack};
use super::case::{Case, FOLDED_INTO_ASCII};
use super::filter::get_bucket_at;
use super::input::Direction::{self, Backward, Forward};
use super::input::{CodeUnit, Input};
use super::program::{Address, Instruction, LazyRun, Run};
use super::sets::{LINE_TERMINATORS, WORD};
use super::term::{Boundary, Letter};
use super::{Captures, Regex, Scratch, SearchError, UNMATCHED};

/// Stores the captures of the first match in `scratch.slots`.
pub(super) fn find_match<U: CodeUnit>(
    regex: &Regex,
    input: Input<U>,
    from: usize,
    Scratch { slots, backtrack }: &mut Scratch,
) -> Result<bool, SearchError> {
    let from = from - usize::from(input.get_split_pair(from).is_some());
    let Some(mut start) = regex.start.find_next_candidate(input, from)? else { return Ok(false) };
    slots.clear();
    slots.resize(regex.program.slot_count, UNMATCHED);
    loop {
        if let Some(end) = attempt_match(&regex.program.code, input, start, slots, backtrack)? {
            slots[..2].copy_from_slice(&[start as u32, end as u32]);
            return Ok(true);
        }
        let Some(from) = regex.start.get_resume_position(input, start)? else { return Ok(false) };
        let Some(next) = regex.start.find_next_candidate(input, from)? else { return Ok(false) };
        start = next;
    }
}

/// The end of the match that starts at `position`.
#[inline(always)]
fn attempt_match<U: CodeUnit>(
    code: &[Instruction],
    input: Input<U>,
    mut position: usize,
    slots: &mut [u32],
    stack: &mut BacktrackStack,
) -> Result<Option<usize>, SearchError> {
    let mut pc = 0;
    'run: loop {
        macro_rules! jump {
            ($target:expr) => {{
                pc = $target as usize;
                continue 'run;
            }};
        }
        /// Continues with the next instruction at `$position`, unless that is `None`.
        macro_rules! advance {
            ($position:expr) => {
                if let Some(next) = $position {
                    position = next;
                    jump!(pc + 1)
                }
            };
        }

        // An arm that ends without jumping has failed.
        match &code[pc] {
            Instruction::Letter(letter) => {
                advance!(
                    input.units.get(position).filter(|unit| unit.is_any_of(*letter)).map(|_| position + 1)
                );
            }
            Instruction::Text(letters) => {
                advance!(has_text(input, position, letters).then(|| position + letters.len()))
            }
            Instruction::TextBackward(letters) => {
                advance!(
                    position.checked_sub(letters.len()).filter(|&start| has_text(input, start, letters))
                );
            }
            Instruction::Class(class) => advance!(class.match_character(input, position, Forward)),
            Instruction::ClassBackward(class) => advance!(class.match_character(input, position, Backward)),
            Instruction::Peek { direction, negated, class } => {
                if class.match_character(input, position, *direction).is_some() != *negated {
                    jump!(pc + 1)
                }
            }
            Instruction::Assert(boundary) => {
                if is_boundary(*boundary, input, position) {
                    jump!(pc + 1)
                }
            }
            Instruction::BackReference { case, direction, groups } => {
                advance!(match_back_reference(input, position, Captures(slots), groups, *case, *direction)?);
            }
            Instruction::Possessive(run) => {
                advance!(run.class.match_run(input, position, run.min, run.max)?.map(|(_, end)| end));
            }
            Instruction::Greedy(run) => {
                if let Some((min_end, end)) = run.class.match_run(input, position, run.min, run.max)? {
                    advance!(shorten_greedy_run(run, pc, input, min_end, end, stack)?);
                }
            }
            Instruction::Lazy(run) => advance!(extend_lazy_run(run, pc, input, position, stack)?),
            Instruction::Jump(target) => jump!(*target),
            Instruction::Branch { targets, guards } => {
                input.poll_interrupt()?;
                let bucket = get_bucket_at(input, position);
                match (guards[0].admits(bucket), guards[1].admits(bucket)) {
                    (true, true) => {
                        stack.push(Action::Resume, targets[1], position as u32)?;
                        jump!(targets[0])
                    }
                    (true, false) => jump!(targets[0]),
                    (false, true) => jump!(targets[1]),
                    (false, false) => {}
                }
            }
            Instruction::Switch(distances) => {
                jump!(pc + usize::from(distances[get_bucket_at(input, position)]))
            }
            Instruction::Save(slot) => {
                stack.write_slot(slots, *slot, position as u32)?;
                jump!(pc + 1)
            }
            Instruction::Mark(slot) => {
                slots[*slot as usize] = position as u32;
                jump!(pc + 1)
            }
            Instruction::Clear(range) => {
                range.clone().try_for_each(|slot| stack.write_slot(slots, slot, UNMATCHED))?;
                jump!(pc + 1)
            }
            Instruction::RequireProgress(slot) => {
                if slots[*slot as usize] != position as u32 {
                    jump!(pc + 1)
                }
            }
            Instruction::ResetCounter(counter) => {
                stack.write_slot(slots, *counter, 0)?;
                jump!(pc + 1)
            }
            &Instruction::TestCounter { counter, min, max, exit } => match slots[counter as usize] {
                count if count < min => jump!(pc + 2),
                count if count == max && max != UNBOUNDED => jump!(exit),
                _ => jump!(pc + 1),
            },
            &Instruction::CountIteration { counter, min, start, head } => {
                input.poll_interrupt()?;
                let count = slots[counter as usize];
                if count < min || start.is_none_or(|start| slots[start as usize] != position as u32) {
                    stack.write_slot(slots, counter, count.saturating_add(1))?;
                    jump!(head)
                }
            }
            &Instruction::EnterLook(slot) => {
                slots[slot as usize] = stack.height();
                slots[slot as usize + 1] = position as u32;
                jump!(pc + 1)
            }
            &Instruction::AcceptLook(slot) => {
                stack.discard_choice_points(slots[slot as usize]);
                position = slots[slot as usize + 1] as usize;
                jump!(pc + 1)
            }
            &Instruction::RejectLook(slot) => stack.unwind_to_height(slots, slots[slot as usize]),
            Instruction::Match => return Ok(Some(position)),
        }

        while let Some(entry) = stack.pop() {
            input.poll_interrupt()?;
            if entry.action() == Action::Restore {
                slots[entry.operand()] = entry.value;
                continue;
            }
            (pc, position) = (entry.operand(), entry.value as usize);
            if entry.action() == Action::Resume {
                continue 'run;
            }
            match &code[pc] {
                Instruction::Greedy(run) => {
                    let min_end = stack.pop().map_or(position, |min_end| min_end.value as usize);
                    advance!(shorten_greedy_run(run, pc, input, min_end, position - 1, stack)?);
                }
                Instruction::Lazy(run) => {
                    if let Some(next) = run.class.match_character(input, position, Forward) {
                        advance!(extend_lazy_run(run, pc, input, next, stack)?);
                    }
                }
                _ => unreachable!("only `Greedy` and `Lazy` push a `Retry` entry"),
            }
        }
        return Ok(None);
    }
}

/// The last position in `min_end..=end` that `run.follow` admits. Pushes a choice point for earlier ones.
#[inline(always)]
fn shorten_greedy_run<U: CodeUnit>(
    run: &Run,
    pc: usize,
    input: Input<U>,
    min_end: usize,
    mut end: usize,
    stack: &mut BacktrackStack,
) -> Result<Option<usize>, SearchError> {
    while !run.follow.admits(get_bucket_at(input, end)) || input.get_split_pair(end).is_some() {
        if end <= min_end {
            return Ok(None);
        }
        input.poll_interrupt()?;
        end -= 1;
    }
    if end > min_end {
        stack.push(Action::MinEnd, 0, min_end as u32)?;
        stack.push(Action::Retry, pc as Address, end as u32)?;
    }
    Ok(Some(end))
}

/// The first position at or after `position` that `run.follow` admits. Pushes a choice point for later ones.
#[inline(always)]
fn extend_lazy_run<U: CodeUnit>(
    run: &LazyRun,
    pc: usize,
    input: Input<U>,
    mut position: usize,
    stack: &mut BacktrackStack,
) -> Result<Option<usize>, SearchError> {
    loop {
        position = run.skippable.skip_members(input, position)?;
        if run.follow.admits(get_bucket_at(input, position)) {
            stack.push(Action::Retry, pc as Address, position as u32)?;
            return Ok(Some(position));
        }
        let Some(next) = run.class.match_character(input, position, Forward) else { return Ok(None) };
        position = next;
    }
}

#[inline(always)]
fn has_text<U: CodeUnit>(input: Input<U>, start: usize, letters: &[Letter]) -> bool {
    let units = input.units.get(start..start + letters.len());
    units.is_some_and(|units| units.iter().zip(letters).all(|(unit, letter)| unit.is_any_of(*letter)))
}

#[inline(always)]
fn is_boundary<U: CodeUnit>(boundary: Boundary, input: Input<U>, position: usize) -> bool {
    let is_in =
        |ranges: &[(u32, u32)], unit| ranges.iter().any(|&(first, last)| (first..=last).contains(&unit));
    let ends_line = |unit| is_in(&LINE_TERMINATORS, unit);
    match boundary {
        Boundary::InputStart => position == 0,
        Boundary::InputEnd => position == input.units.len(),
        Boundary::LineStart => input.get_unit_before(position).is_none_or(ends_line),
        Boundary::LineEnd => input.get_unit_at(position).is_none_or(ends_line),
        Boundary::Word { negated, case } => {
            let is_word = |unit| {
                is_in(&WORD, unit)
                    || (case == Case::Folded && FOLDED_INTO_ASCII.iter().any(|pair| pair.1 == unit))
            };
            let differs = input.get_unit_before(position).is_some_and(is_word)
                != input.get_unit_at(position).is_some_and(is_word);
            differs != negated
        }
    }
}

/// #sec-backreference-matcher
#[inline(never)]
fn match_back_reference<U: CodeUnit>(
    input: Input<U>,
    mut position: usize,
    captures: Captures,
    groups: &[u32],
    case: Case,
    direction: Direction,
) -> Result<Option<usize>, SearchError> {
    let captured = groups.iter().find_map(|&group| captures.get(group as usize)).unwrap_or(0..0);
    let captured = Input { units: &input.units[captured], ..input };
    let mut cursor = if direction == Forward { 0 } else { captured.units.len() };
    while let Some((expected, next_cursor)) = captured.read_character(cursor, direction) {
        input.poll_interrupt()?;
        match input.read_character(position, direction) {
            Some((actual, next))
                if actual == expected || case.canonicalize(actual) == case.canonicalize(expected) =>
            {
                (cursor, position) = (next_cursor, next);
            }
            _ => return Ok(None),
        }
    }
    Ok(Some(position))
}
