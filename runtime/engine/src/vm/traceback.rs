//! Snapshots of the call stack, for `error.stack` and for uncaught exceptions.

use unsugar_syntax::Source;

use super::stack::CallFrame;
use super::{Code, Frame, Vm};
use crate::bytecode::CodeKind;
use crate::heap::{Gc, mark_fields};
use crate::object::{Object, Property};
use crate::value::{Name, Rope, Value};

/// The code and current instruction of one call frame.
#[derive(Clone, Copy)]
pub struct FrameLocation {
    code: Gc<Code>,
    op_index: u32,
    is_construct: bool,
}

mark_fields!(FrameLocation: code; plain: op_index, is_construct);

impl FrameLocation {
    fn from_frame(frame: &CallFrame) -> Option<Self> {
        let is_construct = frame.flags & CallFrame::CONSTRUCTS != 0;
        (frame.code.bytecode.kind != CodeKind::Host).then(|| Self {
            code: frame.code,
            op_index: frame.op_index(),
            is_construct,
        })
    }

    fn to_frame(self) -> Frame {
        let bytecode = &self.code.bytecode;
        let function =
            format!("{}{}", if self.is_construct { "new " } else { "" }, bytecode.get_display_name());
        let (source, position) =
            (Source::clone(&bytecode.source), bytecode.get_source_position(self.op_index));
        Frame { function, offset: source.offset(position), position: source.position(position), source }
    }
}

/// The call stack captured for an error. It is formatted only when it is read.
pub struct StackTrace {
    /// Its name and message are read at formatting time, as in V8: constructors set `name` after `super()`.
    error: Object,
    /// Innermost first.
    locations: Box<[FrameLocation]>,
}

mark_fields!(StackTrace: error, locations; external_bytes: |trace| size_of_val(&*trace.locations));

impl StackTrace {
    pub fn to_frames(&self) -> Vec<Frame> {
        self.locations.iter().map(|location| location.to_frame()).collect()
    }

    pub fn get_error(&self) -> Object {
        self.error
    }

    /// The stack text, with the error's name and message read without running script.
    pub fn to_text(&self, vm: &mut Vm) -> Rope {
        let summary = vm.peek_error_summary(self.error);
        self.append_frames(vm, summary)
    }

    pub fn append_frames(&self, vm: &mut Vm, summary: Rope) -> Rope {
        let frames = String::from_iter(self.locations.iter().map(|it| format!("\n    at {}", it.to_frame())));
        let frames = vm.new_string(&frames);
        vm.heap.concat(summary, frames.into()).unwrap_or(summary)
    }
}

/// The frames that `exception` has unwound, innermost first. A rethrow appends to them.
#[derive(Default)]
pub struct UnwoundFrames {
    exception: Value,
    locations: Vec<FrameLocation>,
    /// The call stack depth when the last location was appended.
    depth: usize,
}

mark_fields!(UnwoundFrames: exception, locations; plain: depth);

impl Vm {
    /// Approximates `Error.prototype.toString` of `error` without running script.
    pub fn peek_error_summary(&mut self, error: Object) -> Rope {
        let name = self.peek_rope(error, Name::Name).unwrap_or_else(|| self.new_string("Error").into());
        let Some(message) = self.peek_rope(error, Name::Message).filter(|it| !it.is_empty()) else {
            return name;
        };
        let separator = self.new_string(if name.is_empty() { "" } else { ": " });
        let summary = self.heap.concat(name, separator.into()).and_then(|it| self.heap.concat(it, message));
        self.root_value(summary.unwrap_or(name))
    }

    /// Captures the call stack for `error`, omitting the innermost call of `above` and its callees.
    pub fn capture_stack(&mut self, error: Object, above: Option<Object>) -> Gc<StackTrace> {
        let constructor = self.get_intrinsic(&crate::builtins::error::ERROR);
        let limit = self.peek_property(constructor, Name::StackTraceLimit).and_then(Property::value);
        let limit = limit.and_then(Value::as_number).unwrap_or(0.0) as usize;
        let frames = self.stack.frames();
        let is_call_of = |it: &CallFrame, function: Object| it.get_live_registers(1) == [function.into()];
        let end_index = above.and_then(|function| frames.iter().rposition(|it| is_call_of(it, function)));
        let locations: Box<[FrameLocation]> = frames[..end_index.unwrap_or(frames.len())]
            .iter()
            .rev()
            .filter_map(FrameLocation::from_frame)
            .take(limit)
            .collect();
        self.heap.count_allocation(size_of_val(&*locations));
        self.allocate_gc(StackTrace { error, locations })
    }

    /// Records that the pending exception has reached the top frame.
    pub(super) fn record_unwound_frame(&mut self) {
        let depth = self.stack.frames().len();
        let unwound = &self.unwound;
        // A `finally` or `catch` that rethrows the same value in the same frame appends no location.
        if unwound.exception != self.exception
            || depth > unwound.depth
            || (depth == unwound.depth && !self.is_rethrowing())
        {
            self.unwound.exception = self.exception;
            self.unwound.locations.clear();
        } else if depth == self.unwound.depth {
            return;
        }
        self.unwound.locations.extend(FrameLocation::from_frame(self.stack.frame()));
        self.unwound.depth = depth;
    }

    fn is_rethrowing(&self) -> bool {
        let frame = self.stack.frame();
        self.unwound
            .locations
            .last()
            .is_some_and(|last| last.code == frame.code && last.op_index < frame.op_index())
    }

    /// The frames that `exception` has unwound. Empty unless it is the latest exception.
    pub fn take_traceback(&mut self, exception: Value) -> Vec<Frame> {
        let unwound = std::mem::take(&mut self.unwound);
        unwound
            .locations
            .into_iter()
            .filter(|_| unwound.exception == exception)
            .map(FrameLocation::to_frame)
            .collect()
    }
}
