//! Assembles one function: instructions, labels, registers and tables.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use swc_common::{BytePos, Span};

use crate::{
    Bytecode, BytecodeData, CacheId, Constant, ConstantId, FunctionId, Handler, Jump, Literal, Op, Reg, Text,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(u32);

#[derive(Clone, Copy)]
struct LabelState {
    position: u32,
    /// The lowest index of a jump to this label.
    earliest_source: u32,
}

/// A jump whose offset is set once all labels are bound.
struct PendingJump {
    from: u32,
    label: Label,
    /// The interpreter takes it without polling for interrupts, so it must stay a forward jump.
    is_table_entry: bool,
}

/// An operand that overflows its encoding is replaced by a default value, and makes `finish` fail.
#[derive(Default)]
pub struct Emitter {
    ops: Vec<Op>,
    labels: Vec<LabelState>,
    jumps: Vec<PendingJump>,
    /// Instructions before this one can't be merged with later ones.
    barrier: u32,
    handlers: Vec<Handler>,
    strict_ranges: Vec<Range<u32>>,
    positions: Vec<(u32, BytePos)>,
    subjects: Vec<(u32, Span)>,
    constants: Vec<Constant>,
    strings: FxHashMap<Text, ConstantId>,
    numbers: FxHashMap<u64, ConstantId>,
    inline_caches: Vec<Text>,
    functions: Vec<Arc<Bytecode>>,
    /// The first free register.
    pub top: usize,
    register_count: usize,
    overflowed: bool,
}

impl Emitter {
    pub fn next_op_index(&self) -> u32 {
        self.ops.len() as u32
    }

    #[inline]
    pub fn emit(&mut self, op: Op) {
        let can_merge = self.next_op_index() > self.barrier;
        match (self.ops.last_mut(), op) {
            (_, Op::Move { dst, src }) if dst == src => {}
            (Some(last), Op::Move { dst: next, src: second })
                if can_merge
                    && let Op::Move { dst, src: first } = *last
                    && next == dst.plus(1) =>
            {
                *last = Op::MovePair { dst, first, second };
            }
            _ => self.ops.push(op),
        }
    }

    /// Sets the source position of the following instructions. A dummy position, from generated code,
    /// is ignored.
    pub fn set_source_position(&mut self, at: BytePos) {
        let op_index = self.next_op_index();
        match self.positions.last_mut() {
            _ if at.is_dummy() => {}
            Some(last) if last.0 == op_index || last.1 == at => last.1 = at,
            _ => self.positions.push((op_index, at)),
        }
    }

    /// Records the span that the next instruction's error message quotes.
    pub fn set_error_subject(&mut self, subject: Span) {
        if !subject.is_dummy() {
            self.subjects.push((self.next_op_index(), subject));
        }
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(LabelState { position: u32::MAX, earliest_source: u32::MAX });
        Label(self.labels.len() as u32 - 1)
    }

    /// Emits the jump that `op` builds from a placeholder offset, which `finish` replaces.
    pub fn emit_jump(&mut self, label: Label, op: impl FnOnce(Jump) -> Op) {
        let op_index = self.next_op_index();
        let target = &mut self.labels[label.0 as usize];
        target.earliest_source = target.earliest_source.min(op_index);
        self.jumps.push(PendingJump { from: op_index, label, is_table_entry: false });
        self.ops.push(op(Jump::default()));
    }

    /// Emits one entry of the table after a `Switch`. `label` must be bound later.
    pub fn emit_table_entry(&mut self, label: Label) {
        self.emit_jump(label, |to| Op::Jump { to });
        self.jumps.last_mut().expect("pushed above").is_table_entry = true;
    }

    /// Binds `label` to the next instruction. Returns the index of the first jump to it, or `u32::MAX`.
    pub fn bind_label(&mut self, label: Label) -> u32 {
        let op_index = self.mark_block_boundary();
        self.labels[label.0 as usize].position = op_index;
        self.labels[label.0 as usize].earliest_source
    }

    /// Returns the index of the next instruction, and keeps that from being merged with the previous one.
    pub fn mark_block_boundary(&mut self) -> u32 {
        self.barrier = self.next_op_index();
        self.barrier
    }

    /// Makes the next instruction the exception handler for `covers`.
    pub fn add_handler(&mut self, covers: Range<u32>, exception: Reg) {
        let target = self.mark_block_boundary();
        self.handlers.push(Handler { covers, target, exception });
    }

    /// Marks the instructions from index `start` up to the current position as strict mode code.
    pub fn mark_strict_since(&mut self, start: u32) {
        self.strict_ranges.push(start..self.next_op_index());
    }

    pub fn allocate_registers(&mut self, count: usize) -> Reg {
        let first = self.top;
        self.top += count;
        self.register_count = self.register_count.max(self.top);
        Reg(first as u16)
    }

    pub fn narrow_operand<T: TryFrom<usize> + Default>(&mut self, value: usize) -> T {
        self.unwrap_operand(value.try_into().ok())
    }

    fn unwrap_operand<T: Default>(&mut self, operand: Option<T>) -> T {
        self.overflowed |= operand.is_none();
        operand.unwrap_or_default()
    }

    pub fn add_constant(&mut self, constant: Constant) -> ConstantId {
        self.constants.push(constant);
        self.unwrap_operand(ConstantId::new(self.constants.len() - 1))
    }

    pub fn intern_string(&mut self, text: &Text) -> ConstantId {
        self.strings.get(text).copied().unwrap_or_else(|| {
            let id = self.add_constant(Constant::Literal(Literal::String(text.clone())));
            *self.strings.entry(text.clone()).or_insert(id)
        })
    }

    pub fn intern_number(&mut self, number: f64) -> ConstantId {
        self.numbers.get(&number.to_bits()).copied().unwrap_or_else(|| {
            let id = self.add_constant(Constant::Literal(Literal::Number(number)));
            *self.numbers.entry(number.to_bits()).or_insert(id)
        })
    }

    pub fn add_inline_cache(&mut self, name: impl Into<Text>) -> CacheId {
        self.inline_caches.push(name.into());
        self.unwrap_operand(CacheId::new(self.inline_caches.len() - 1))
    }

    pub fn add_function(&mut self, function: Arc<Bytecode>) -> FunctionId {
        self.functions.push(function);
        self.unwrap_operand(FunctionId::new(self.functions.len() - 1))
    }

    /// Moves the instructions and tables to `bytecode`. Returns false if an operand overflowed.
    pub fn finish(mut self, bytecode: &mut BytecodeData) -> bool {
        bytecode.register_count = self.narrow_operand(self.register_count);
        // Later jumps are resolved first, so that a jump to an unconditional jump can be threaded to
        // its target.
        for PendingJump { from, label, is_table_entry } in std::mem::take(&mut self.jumps).into_iter().rev() {
            let mut position = i64::from(self.labels[label.0 as usize].position);
            if let Some(Op::Jump { to }) = self.ops.get(position as usize).filter(|_| position > from.into())
                && (to.get() >= 0 || !is_table_entry)
            {
                position += 1 + i64::from(to.get());
            }
            let offset = self.unwrap_operand(Jump::new(position - i64::from(from) - 1));
            self.ops[from as usize].set_jump(offset);
        }
        bytecode.ops = self.ops.into();
        bytecode.constants = self.constants.into();
        bytecode.cache_names = self.inline_caches.into();
        bytecode.functions = self.functions.into();
        bytecode.handlers = self.handlers.into();
        bytecode.strict_ranges = self.strict_ranges.into();
        bytecode.positions = self.positions.into();
        bytecode.error_subjects = self.subjects.into();
        !self.overflowed
    }
}
