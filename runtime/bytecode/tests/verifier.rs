//! Each invariant of the verifier, violated by one mutation of a valid program.

use std::sync::Arc;

use swc_common::DUMMY_SP;
use unsugar_bytecode::Violation::*;
use unsugar_bytecode::*;
use unsugar_syntax::Source;

const REGISTER_COUNT: u16 = 12;
const ENV: Reg = Reg(3);
const TEMP: Reg = Reg(6);
const LAST: Reg = Reg(REGISTER_COUNT - 1);
const NOP: Op = Op::Move { dst: TEMP, src: TEMP };
const RETURN: Op = Op::Return { src: TEMP };
const NEW_ENV: Op = Op::NewEnv { var_count: 0, dst: ENV, parent: Reg::CALLEE, slot_count: 2 };
const READ_ENV: Op = Op::GetSlot { dst: TEMP, env: ENV, slot: 1 };

/// Instructions of the valid program that mutations replace.
const BEFORE_ENV: usize = 0;
const IN_LOOP: usize = 4;
const IN_TRY: usize = 6;

fn build_jump(offset: i32) -> Op {
    Op::Jump { to: Jump::new(offset).unwrap() }
}

fn build_branch(offset: i32) -> Op {
    Op::JumpIfTruthy { to: Jump::new(offset).unwrap(), a: TEMP }
}

fn to_constant(index: i32) -> ConstantId {
    ConstantId::new(index).unwrap()
}

fn to_cache(index: i32) -> CacheId {
    CacheId::new(index).unwrap()
}

fn build_closure(function_index: i32, env: Reg) -> Op {
    Op::NewClosure { function: FunctionId::new(function_index).unwrap(), dst: TEMP, env }
}

fn build_keys(keys: impl IntoIterator<Item = impl ToString>) -> Constant {
    Constant::Keys(keys.into_iter().map(|it| it.to_string().into()).collect())
}

fn build_code(kind: CodeKind, ops: &[Op]) -> BytecodeData {
    let empty = BytecodeData::new(kind, DUMMY_SP, Arc::new(Source::new("", "")));
    BytecodeData { register_count: REGISTER_COUNT, ops: ops.into(), ..empty }
}

/// A function that reads `slot` of the captured environment at `depth`.
fn build_capturing_function(depth: u16, slot: u16) -> Arc<Bytecode> {
    let code = build_code(CodeKind::Function, &[Op::GetOuter { dst: TEMP, depth, slot }, RETURN]);
    Arc::new(Bytecode::verify(code).unwrap())
}

fn build_valid_program() -> BytecodeData {
    let ops = [
        NOP,
        NEW_ENV,
        build_closure(0, ENV),
        // 3: a loop
        READ_ENV,
        NOP,
        build_branch(-3),
        // 6: covered by the handler
        NOP,
        Op::GetNamed { cache: to_cache(0), dst: TEMP, object: TEMP },
        // 8: a jump table
        Op::Switch { first: Int24::default(), a: TEMP, case_count: 1 },
        build_jump(1),
        build_jump(0),
        RETURN,
        // 12: the handler
        READ_ENV,
        RETURN,
    ];
    BytecodeData {
        constants: [
            build_keys(["a", "b"]),
            Constant::Literal(Literal::Array([].into())),
            Constant::ParameterSlots([Some(2)].into()),
            Constant::Literal(Literal::Number(0.5)),
        ]
        .into(),
        cache_names: ["name".into()].into(),
        functions: [build_capturing_function(0, 1)].into(),
        handlers: [Handler { covers: 6..8, target: 12, exception: TEMP }].into(),
        ..build_code(CodeKind::Script, &ops)
    }
}

type Mutation = Box<dyn FnOnce(&mut BytecodeData)>;

fn list_mutations() -> Vec<(Violation, Mutation)> {
    let edit = |mutate: fn(&mut BytecodeData)| -> Mutation { Box::new(mutate) };
    let replace = |index: usize, op: Op| -> Mutation { Box::new(move |code| code.ops[index] = op) };
    let (dst, src, r0) = (TEMP, TEMP, Reg::CALLEE);
    vec![
        (CallableHostCode, edit(|it| it.kind = CodeKind::Host)),
        (CallableHostCode, edit(|it| it.functions[0] = Bytecode::for_host_frame().into())),
        (TooFewRegisters, edit(|it| it.parameter_count = REGISTER_COUNT - 1)),
        (RegisterOutOfRange, edit(|it| it.cleared_registers = 2..REGISTER_COUNT + 1)),
        (RegisterOutOfRange, edit(|it| it.arguments = Some(LAST.plus(1)))),
        (RegisterOutOfRange, edit(|it| it.rest = Some(LAST.plus(1)))),
        (RegisterOutOfRange, edit(|it| it.handlers[0].exception = LAST.plus(1))),
        (RegisterOutOfRange, replace(0, Op::Move { dst, src: LAST.plus(1) })),
        (RegisterOutOfRange, replace(0, Op::MovePair { dst: LAST, first: src, second: src })),
        (RegisterOutOfRange, replace(0, Op::GetMethod { cache: to_cache(0), window: LAST, object: src })),
        (RegisterOutOfRange, replace(0, Op::Call { dst, window: TEMP, count: 5 })),
        (RegisterOutOfRange, replace(0, Op::CallSpread { dst, window: Reg(10) })),
        (RegisterOutOfRange, replace(0, Op::NewArray { dst, first: LAST, count: u16::MAX })),
        (RegisterOutOfRange, replace(0, Op::NewObjectWith { keys: to_constant(0), dst, first: LAST })),
        (RegisterOutOfRange, replace(0, Op::ForInOpen { state: Reg(9), src })),
        (RegisterOutOfRange, replace(0, Op::IteratorNext { dst, state: LAST })),
        (RegisterOutOfRange, replace(0, Op::Await { dst: LAST, coroutine: src, src })),
        (RegisterOutOfRange, replace(0, Op::NewClass { class: LAST, parent: src })),
        (RegisterOutOfRange, replace(0, Op::GetSuper { dst, reference: Reg(10) })),
        (CalleeOverwritten, edit(|it| it.cleared_registers = 0..2)),
        (CalleeOverwritten, edit(|it| it.rest = Some(Reg::CALLEE))),
        (CalleeOverwritten, edit(|it| it.handlers[0].exception = Reg::CALLEE)),
        (CalleeOverwritten, replace(0, Op::Move { dst: r0, src })),
        (CalleeOverwritten, replace(0, Op::Call { dst, window: r0, count: 0 })),
        (CalleeOverwritten, replace(0, Op::Await { dst: r0, coroutine: src, src })),
        (FallsOffEnd, edit(|it| it.ops = [].into())),
        (FallsOffEnd, replace(13, NOP)),
        (JumpOutOfRange, replace(0, build_jump(-2))),
        (JumpOutOfRange, replace(13, build_jump(0))),
        (InvalidJumpTable, replace(10, NOP)),
        (InvalidJumpTable, replace(9, build_jump(-2))),
        (InvalidJumpTable, replace(13, Op::Switch { first: Int24::default(), a: src, case_count: 0 })),
        (HandlerOutOfRange, edit(|it| it.handlers[0].target = 14)),
        (HandlerOutOfRange, edit(|it| it.handlers[0].covers.end = 15)),
        (ConstantOutOfRange, replace(0, Op::LoadConstant { constant: to_constant(4), dst })),
        (ConstantOutOfRange, replace(0, Op::LoadConstant { constant: to_constant(-1), dst })),
        (WrongConstantKind, replace(0, Op::LoadConstant { constant: to_constant(1), dst })),
        (WrongConstantKind, replace(0, Op::StoreConstant { constant: to_constant(0), src })),
        (WrongConstantKind, replace(0, Op::CopyLiteral { literal: to_constant(3), dst })),
        (WrongConstantKind, replace(0, Op::NewObjectWith { keys: to_constant(3), dst, first: src })),
        (
            TooManyKeys,
            edit(|it| it.constants[0] = build_keys((0..=MAX_INLINE_SLOTS).map(|index| format!("k{index}")))),
        ),
        (DuplicateKey, edit(|it| it.constants[0] = build_keys(["a", "b", "a"]))),
        (IndexAsName, edit(|it| it.constants[0] = build_keys(["0"]))),
        (IndexAsName, edit(|it| it.cache_names[0] = "0".into())),
        (CacheOutOfRange, replace(0, Op::GetGlobal { cache: to_cache(1), dst })),
        (CacheKindConflict, replace(0, Op::GetGlobal { cache: to_cache(0), dst })),
        (CacheKindConflict, replace(0, Op::SetNamed { cache: to_cache(0), object: src, src })),
        (FunctionOutOfRange, replace(2, build_closure(1, ENV))),
        // No `NewEnv` at all, a read before it, and a path around it.
        (MissingEnvironment, replace(1, NOP)),
        (MissingEnvironment, replace(BEFORE_ENV, READ_ENV)),
        (MissingEnvironment, replace(BEFORE_ENV, build_branch(1))),
        (MissingEnvironment, replace(0, Op::GetSlot { dst, env: r0, slot: 0 })),
        (
            MissingEnvironment,
            combine(replace(0, Op::Resolve { cache: to_cache(0), dst, env: src }), replace(7, NOP)),
        ),
        // Only the loop's back edge leads from these to a read.
        (MissingEnvironment, combine(replace(IN_LOOP, Op::Move { dst: ENV, src }), replace(12, NOP))),
        (
            MissingEnvironment,
            combine(
                replace(IN_LOOP, Op::MovePair { dst: Reg(2), first: src, second: src }),
                replace(12, NOP),
            ),
        ),
        // Only the exception handler does from these.
        (MissingEnvironment, replace(IN_TRY, Op::Move { dst: ENV, src })),
        (MissingEnvironment, replace(IN_TRY, Op::Call { dst, window: Reg(1), count: 0 })),
        (MissingEnvironment, replace(IN_TRY, Op::Await { dst: Reg(1), coroutine: src, src })),
        (MissingEnvironment, edit(|it| it.handlers[0].exception = ENV)),
        (MissingEnvironment, edit(|it| it.handlers[0].covers.start = 0)),
        (
            EnvironmentOrder,
            replace(IN_TRY, Op::NewEnv { var_count: 0, dst: Reg(2), parent: ENV, slot_count: 1 }),
        ),
        (SlotOutOfRange, replace(IN_LOOP, Op::SetSlot { env: ENV, slot: 2, src })),
        (
            SlotOutOfRange,
            replace(IN_LOOP, Op::MapArguments { slots: to_constant(2), arguments: src, env: ENV }),
        ),
        (CapturedSlotOutOfRange, edit(|it| it.functions[0] = build_capturing_function(0, 2))),
        (TopLevelCapture, replace(0, Op::GetCaptured { dst, slot: 0 })),
        (TopLevelCapture, replace(2, build_closure(0, r0))),
        (TopLevelCapture, edit(|it| it.functions[0] = build_capturing_function(1, 0))),
    ]
}

fn combine(first: Mutation, second: Mutation) -> Mutation {
    Box::new(|code| {
        first(code);
        second(code);
    })
}

fn find_violation(code: BytecodeData) -> Option<Violation> {
    Bytecode::verify(code).err().map(|it| it.violation)
}

#[test]
fn unmutated_program_is_accepted() {
    assert_eq!(find_violation(build_valid_program()), None);
}

#[test]
fn each_mutation_is_rejected_with_its_violation() {
    for (index, (expected, mutate)) in list_mutations().into_iter().enumerate() {
        let mut code = build_valid_program();
        mutate(&mut code);
        assert_eq!(find_violation(code), Some(expected), "mutation {index}");
    }
}

#[test]
fn every_violation_has_a_mutation() {
    let mutations = list_mutations();
    for violation in Violation::ALL {
        assert!(mutations.iter().any(|it| it.0 == *violation), "{violation:?}");
    }
}

/// Environment `level` has `level + 1` slots. One path leaves all environments from `kept_count` on.
#[test]
fn merge_keeps_exactly_the_common_environments_of_a_deep_chain() {
    const DEPTH: u16 = 24;
    let to_register = |level: u16| TEMP.plus(usize::from(level) + 1);
    let build_chain = |levels: std::ops::Range<u16>| {
        levels.map(move |level| Op::NewEnv {
            var_count: 0,
            dst: to_register(level),
            parent: level.checked_sub(1).map_or(Reg::CALLEE, to_register),
            slot_count: level + 1,
        })
    };
    for (kept_count, level) in (0..DEPTH).flat_map(|count| (0..DEPTH).map(move |level| (count, level))) {
        for slot in [level, level + 1] {
            let mut ops: Vec<_> = build_chain(0..DEPTH).collect();
            ops.push(build_branch((DEPTH - kept_count).into()));
            ops.extend(build_chain(kept_count..DEPTH));
            ops.extend([Op::GetSlot { dst: TEMP, env: to_register(level), slot }, RETURN]);
            let code = BytecodeData { register_count: 2 * DEPTH, ..build_code(CodeKind::Script, &ops) };
            let expected = if level >= kept_count {
                Some(MissingEnvironment)
            } else {
                (slot > level).then_some(SlotOutOfRange)
            };
            assert_eq!(find_violation(code), expected, "{kept_count} kept, level {level}, slot {slot}");
        }
    }
}
