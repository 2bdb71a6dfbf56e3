//! The verifier's errors.

use std::fmt;

/// Why the verifier rejected a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub violation: Violation,
    /// `None` if the violation is in the function's header or tables.
    pub op_index: Option<usize>,
}

macro_rules! violations {
    ($($name:ident $message:literal)+) => {
        /// An invariant that bytecode violates.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Violation { $(#[doc = $message] $name),+ }

        impl Violation {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            fn get_message(self) -> &'static str {
                match self { $(Self::$name => $message),+ }
            }
        }
    };
}

violations! {
    CallableHostCode "the code of a host frame is used as a function"
    TooFewRegisters "the register count excludes the callee, `this` or a parameter"
    RegisterOutOfRange "a register is outside the frame"
    CalleeOverwritten "r0, which holds the callee, is overwritten"
    FallsOffEnd "execution can continue past the last instruction"
    JumpOutOfRange "a jump target is out of range"
    InvalidJumpTable "a `Switch` is not followed by a forward `Jump` for each case and the default"
    HandlerOutOfRange "an exception handler's range or target is outside the instructions"
    ConstantOutOfRange "a constant index is out of range"
    WrongConstantKind "a constant is not of the kind that the operand requires"
    TooManyKeys "a key list has more keys than an object has inline slots"
    DuplicateKey "a key list has a duplicate key"
    IndexAsName "a name in a key list or an inline cache starts with a digit"
    CacheOutOfRange "an inline cache index is out of range"
    CacheKindConflict "an inline cache is used for two kinds of access"
    FunctionOutOfRange "a function index is out of range"
    MissingEnvironment "a register does not hold an environment on every path"
    EnvironmentOrder "an environment's register is not above its parent's"
    SlotOutOfRange "a slot is outside its environment"
    CapturedSlotOutOfRange "a nested function accesses a slot outside an environment that it captures"
    TopLevelCapture "top-level code requires a captured environment"
}

impl Violation {
    pub(super) fn with_op_index(self, op_index: usize) -> VerifyError {
        VerifyError { violation: self, op_index: Some(op_index) }
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.violation.get_message())?;
        self.op_index.map_or(Ok(()), |index| write!(f, " (instruction {index})"))
    }
}

impl std::error::Error for VerifyError {}
