//! The instruction set. Each entry yields its encoding, its listing and the verifier's checks of its
//! operands.

use std::fmt;

use crate::operand::*;
use crate::role::*;

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $role:ident $(($argument:tt))?),* })*) => {
        /// One instruction, in eight bytes. The module `role` explains the operand types.
        #[derive(Clone, Copy)]
        #[repr(u8, align(8))]
        pub enum Op { $($(#[$doc])* $name { $($field: $role),* }),* }

        const _: () = { $(assert_wide_operand_is_first(&[$(size_of::<$role>()),*]);)* };

        impl Op {
            pub fn name(&self) -> &'static str {
                match self { $(Self::$name { .. } => stringify!($name)),* }
            }

            /// Calls `visit` with the name and the role of each operand, in declaration order.
            #[inline(always)]
            pub fn for_each_operand(self, mut visit: impl FnMut(&'static str, Operand)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $(visit(stringify!($field), describe_operand!($role $(($argument))?, $field));)*
                    })*
                }
            }

            /// Does nothing unless the instruction has a [`Jump`] operand.
            #[allow(unused_variables, reason = "only `Jump` operands are assigned")]
            pub(crate) fn set_jump(&mut self, offset: Jump) {
                match self { $(Self::$name { $($field),* } => { $(assign_if_jump!($role, $field, offset);)* })* }
            }
        }
    };
}

macro_rules! assign_if_jump {
    (Jump, $field:ident, $offset:ident) => {
        *$field = $offset
    };
    ($role:ident, $field:ident, $offset:ident) => {};
}

const _: () = assert!(size_of::<Op>() == 8);

/// The interpreter reads a 24-bit operand in one word with the opcode, so it must directly follow that.
const fn assert_wide_operand_is_first(operand_sizes: &[usize]) {
    let mut index = 1;
    while index < operand_sizes.len() {
        assert!(operand_sizes[index] != size_of::<Int24>(), "a 24-bit operand must be the first operand");
        index += 1;
    }
}

opcodes! {
    Move { dst: Write, src: Read }
    /// Copies `first` to `dst`, then `second` to the register after `dst`.
    MovePair { dst: Write(2), first: Read, second: Read }
    LoadImmediate { value: ImmediateConstant, dst: Write }
    LoadInt { dst: Write, value: i32 }
    LoadConstant { constant: Constant(Value), dst: Write }

    /// The first `var_count` slots start as `undefined`, and the others uninitialised.
    NewEnv { var_count: u8, dst: Write, parent: EnvOrCaptured, slot_count: u16 }
    GetSlot { dst: Write, env: Env(slot), slot: u16 }
    SetSlot { env: Env(slot), slot: u16, src: Read }
    /// Reads a slot of the running closure's captured environment.
    GetCaptured { dst: Write, slot: CapturedSlot(0) }
    /// Reads a slot of the environment `depth` links outside the captured one.
    GetOuter { dst: Write, depth: u16, slot: CapturedSlot(depth) }
    SetOuter { depth: u16, slot: CapturedSlot(depth), src: Read }
    /// Throws if `src` was read from a binding in its temporal dead zone (TDZ).
    CheckInitialized { name: Constant(String), src: Read }
    /// Also reads a module's imports and exports.
    GetGlobal { cache: Cache(GlobalLoad), dst: Write }
    SetGlobal { cache: Cache(GlobalStore), src: Read }

    GetNamed { cache: Cache(Load), dst: Write, object: Read }
    GetLength { cache: Cache(Length), dst: Write, object: Read }
    /// Puts the method in `window` and the object in the next register, ready for `Call`.
    GetMethod { cache: Cache(Load), window: Write(2), object: Read }
    SetNamed { cache: Cache(Store), object: Read, src: Read }
    /// Adds a property, as a literal or a class field does.
    DefineNamed { cache: Cache(Define), object: Read, src: Read }
    GetKeyed { dst: Write, object: Read, key: Read }
    SetKeyed { object: Read, key: Read, src: Read }
    GetElement { index: Int24, dst: Write, object: Read }
    SetElement { index: Int24, object: Read, src: Read }
    GetPrivate { dst: Write, object: Read, key: Read }
    SetPrivate { object: Read, key: Read, src: Read }
    /// Converts a key that is used twice. Like the access itself, throws if `object` is nullish.
    ToKey { dst: Write, object: Read, key: Read }

    Add { dst: Write, a: Read, b: Read }
    Subtract { dst: Write, a: Read, b: Read }
    Multiply { dst: Write, a: Read, b: Read }
    Divide { dst: Write, a: Read, b: Read }
    Remainder { dst: Write, a: Read, b: Read }
    And { dst: Write, a: Read, b: Read }
    Or { dst: Write, a: Read, b: Read }
    Xor { dst: Write, a: Read, b: Read }
    ShiftLeft { dst: Write, a: Read, b: Read }
    ShiftRight { dst: Write, a: Read, b: Read }
    ShiftRightUnsigned { dst: Write, a: Read, b: Read }
    AddInt { b: Int24, dst: Write, a: Read }
    SubtractInt { b: Int24, dst: Write, a: Read }
    MultiplyInt { b: Int24, dst: Write, a: Read }
    RemainderInt { b: Int24, dst: Write, a: Read }
    AndInt { b: Int24, dst: Write, a: Read }
    OrInt { b: Int24, dst: Write, a: Read }
    ShiftLeftInt { b: Int24, dst: Write, a: Read }
    ShiftRightInt { b: Int24, dst: Write, a: Read }
    ShiftRightUnsignedInt { b: Int24, dst: Write, a: Read }
    /// `++` or `--`, which unlike `AddInt` never concatenates, and takes BigInts.
    Increment { delta: i8, dst: Write, src: Read }
    /// `old = variable++`
    PostIncrement { delta: i8, old: Write, variable: ReadWrite }
    Negate { dst: Write, src: Read }
    BitNot { dst: Write, src: Read }
    Not { dst: Write, src: Read }
    ToNumber { dst: Write, src: Read }
    ToString { dst: Write, src: Read }
    TypeOf { dst: Write, src: Read }
    Compare { test: Comparison, dst: Write, a: Read, b: Read }
    InstanceOf { dst: Write, a: Read, b: Read }

    Jump { to: Jump }
    JumpIfTruthy { to: Jump, a: Read }
    JumpIfFalsy { to: Jump, a: Read }
    JumpIfNullish { to: Jump, a: Read }
    JumpUnlessNullish { to: Jump, a: Read }
    JumpIfImmediate { to: Jump, a: Read, b: ImmediateConstant }
    JumpUnlessImmediate { to: Jump, a: Read, b: ImmediateConstant }
    /// Jumps if `(typeof a === name) === when`.
    JumpOnType { to: Jump, a: Read, name: TypeName, when: bool }
    JumpIfLess { to: Jump, a: Read, b: Read }
    JumpUnlessLess { to: Jump, a: Read, b: Read }
    JumpIfLessEqual { to: Jump, a: Read, b: Read }
    JumpUnlessLessEqual { to: Jump, a: Read, b: Read }
    JumpIfGreater { to: Jump, a: Read, b: Read }
    JumpUnlessGreater { to: Jump, a: Read, b: Read }
    JumpIfGreaterEqual { to: Jump, a: Read, b: Read }
    JumpUnlessGreaterEqual { to: Jump, a: Read, b: Read }
    JumpIfEqual { to: Jump, a: Read, b: Read }
    JumpUnlessEqual { to: Jump, a: Read, b: Read }
    JumpIfStrictEqual { to: Jump, a: Read, b: Read }
    JumpUnlessStrictEqual { to: Jump, a: Read, b: Read }
    JumpIfLessInt { to: Jump, a: Read, b: i16 }
    JumpUnlessLessInt { to: Jump, a: Read, b: i16 }
    JumpIfLessEqualInt { to: Jump, a: Read, b: i16 }
    JumpUnlessLessEqualInt { to: Jump, a: Read, b: i16 }
    JumpIfGreaterInt { to: Jump, a: Read, b: i16 }
    JumpUnlessGreaterInt { to: Jump, a: Read, b: i16 }
    JumpIfGreaterEqualInt { to: Jump, a: Read, b: i16 }
    JumpUnlessGreaterEqualInt { to: Jump, a: Read, b: i16 }
    JumpIfEqualInt { to: Jump, a: Read, b: i16 }
    JumpUnlessEqualInt { to: Jump, a: Read, b: i16 }
    JumpIfStrictEqualInt { to: Jump, a: Read, b: i16 }
    JumpUnlessStrictEqualInt { to: Jump, a: Read, b: i16 }
    /// Takes jump `a - first` of the `case_count` that follow, or else the default jump after them.
    Switch { first: Int24, a: Read, case_count: u16 }

    /// `window` holds the callee, the next register `this`, and the ones after that the arguments.
    /// They become the callee's first registers.
    Call { dst: Write, window: Window(count), count: u16 }
    /// A call whose `this` is undefined.
    CallPlain { dst: Write, window: Window(count), count: u16 }
    New { dst: Write, window: Window(count), count: u16 }
    /// The window has `new.target` instead of `this`.
    Construct { dst: Write, window: Window(count), count: u16 }
    SuperConstructor { dst: Write, function: Read }
    LoadNewTarget { dst: Write }
    /// Runs the field initialisers of `class`.
    InitFields { class: Read, this: Read }
    /// Saves the registers below `dst`. Resuming writes the value to `dst` and the `ResumeMode` after it.
    Yield { is_result: bool, dst: Resume(2), coroutine: Read, src: Read }
    Return { src: Read }
    ReturnImmediate { value: ImmediateConstant }

    NewClosure { function: FunctionId, dst: Write, env: EnvOrCaptured }
    NewObject { dst: Write, capacity: u16 }
    /// An object with a constant list of keys, and the values from `first` on.
    NewObjectWith { keys: Constant(Keys), dst: Write, first: Read(keys) }
    NewArray { dst: Write, first: Read(count), count: u16 }

    /// Jumps with the next key in `dst`, or falls through if there is none.
    ForInNext { to: Jump, dst: Write, state: ReadWrite(4) }
    /// Fills `state` and the next register: with an iterator and its `next`, or an array and an index.
    IteratorOpen { state: Write(2), src: Read }
    /// With `ignores_errors`, the iterator's exceptions are discarded in favour of the pending one.
    IteratorClose { ignores_errors: bool, state: Read(2) }
    /// The next value of the iterator in `state`, or a hole.
    IteratorNext { dst: Write, state: ReadWrite(2) }
    /// For array patterns. `state` records when the iterator has ended or failed.
    TakeNext { dst: Write, state: ReadWrite(2) }

    /// Lets `eval` and `with` search `env`, by the names in a constant.
    NameEnv { names: Constant(ScopeNames), env: EnvFor(names) }
    /// Makes `env` the environment of a `with`.
    BindObject { env: Env(1), object: Read }
    /// Checks and creates the declarations of a script, or the variables of a sloppy `eval`.
    Declare { declarations: Constant(Declarations) }
    /// For `typeof`: an undeclared name is undefined.
    GetGlobalIfAny { cache: Cache(GlobalLoad), dst: Write }
    HasGlobal { cache: Cache(GlobalLoad), dst: Write }
    /// Initialises a lexical global or an export, which ends its TDZ.
    InitGlobal { cache: Cache(Name), src: Read }
    /// Stores a function in a variable that `Declare` created. Does nothing if a lexical binding has
    /// the name.
    SetDeclared { cache: Cache(Name), src: Read }
    /// Searches by name, and yields the environment or `with` object that has it.
    Resolve { cache: Cache(Name), dst: Write, env: EnvOrCaptured }
    GetResolved { cache: Cache(GlobalLoad), dst: Write, base: Read }
    GetResolvedIfAny { cache: Cache(GlobalLoad), dst: Write, base: Read }
    SetResolved { cache: Cache(GlobalStore), base: Read, src: Read }
    DeleteResolved { cache: Cache(Name), dst: Write, base: Read }
    /// The `this` for calling a name: a `with` object, or undefined.
    ThisOfResolved { dst: Write, base: Read }
    LoadGlobalThis { dst: Write }
    MapArguments { slots: Constant(ParameterSlots), arguments: ReadWrite, env: EnvFor(slots) }

    DefineKeyed { object: Read, key: Read, src: Read }
    /// Defines a method or accessor, and sets its `[[HomeObject]]`.
    DefineMethod { role: MethodRole, object: Read, key: Read, function: Read }
    /// `DefineMethod` for a non-enumerable property.
    DefineClassMethod { role: MethodRole, object: Read, key: Read, function: Read }
    /// Adds a private field, method, getter or setter.
    DefinePrivate { role: MethodRole, object: Read, key: Read, src: Read }
    NewPrivateName { name: Constant(String), dst: Write }
    HasPrivate { dst: Write, key: Read, object: Read }
    Has { dst: Write, key: Read, object: Read }
    Delete { dst: Write, object: Read, key: Read }
    /// `__proto__: src` in a literal.
    SetPrototype { object: Read, src: Read }
    /// Spread, and the rest of a pattern. `excluded` is an array of keys, or undefined.
    CopyProperties { object: Read, src: Read, excluded: Read }
    NameFunction { role: MethodRole, function: Read, key: Read }
    SetHome { function: Read, home: Read }
    /// Turns the closure in `class` into a class, and puts its prototype in the next register.
    /// `parent` is a hole without `extends`.
    NewClass { class: ReadWrite(2), parent: Read }
    SetFields { class: Read, function: Read }
    /// Loads the prototype of `function`'s home object, which is the base of `super.x`.
    SuperBase { dst: Write, function: Read }
    /// The registers from `reference` hold `this`, the key and the base.
    GetSuper { dst: Write, reference: Read(3) }
    SetSuper { reference: Read(3), src: Read }

    Exponentiate { dst: Write, a: Read, b: Read }
    /// Throws for a nullish value that is about to be destructured.
    CheckCoercible { src: Read }
    CheckIteratorResult { src: Read }

    /// A copy of a constant array or object literal.
    CopyLiteral { literal: Constant(Boilerplate), dst: Write }
    NewRegExp { pattern: Constant(RegExp), dst: Write }
    /// Stores a value that was too large to fold, for later `LoadConstant` instructions.
    StoreConstant { constant: Constant(ComputedOnce), src: Read }
    Append { array: Read, src: Read }
    AppendAll { array: Read, iterable: Read }

    /// The window's only argument is an array of the call's arguments.
    CallSpread { dst: Write, window: Window(1) }
    ConstructSpread { dst: Write, window: Window(1) }
    /// Like `CallSpread`, with the current environment after the array, for a direct `eval`.
    CallEval { context: Constant(EvalContext), dst: Write, window: Window(2) }
    Import { dst: Write, specifier: Read, options: Read }
    LoadImportMeta { dst: Write }

    Throw { src: Read }
    ThrowError { message: Constant(String), kind: ThrownErrorKind }

    /// Initialises the four registers of a `for-in` enumeration.
    ForInOpen { state: Write(4), src: Read }
    /// `IteratorOpen` without the fast path for arrays.
    GetIterator { is_async: bool, state: Write(2), src: Read }
    SkipNext { state: ReadWrite(2) }
    TakeRest { dst: Write, state: ReadWrite(2) }

    /// Suspends the frame, and returns its new generator, which is also put in `coroutine`.
    StartGenerator { coroutine: Resume(1) }
    StartAsync { coroutine: Write }
    Await { dst: Resume(2), coroutine: Read, src: Read }
    /// Ends a generator or async function, with a result or an error.
    Finish { threw: bool, coroutine: Read, src: Read }

    /// Adds `src` to the list of resources in `list`.
    AddResource { is_async: bool, list: ReadWrite, src: Read }
    /// Disposes of the last resource: `dst` gets what to await, if anything, and a hole at the end.
    DisposeNext { dst: Write, list: Read }
    /// Wraps `error` in a SuppressedError, unless it is a hole, and replaces it.
    Suppress { error: ReadWrite, src: Read }

    /// Only in code that is compiled for an observer.
    Observe { probe: Constant(Probe), env: Read, src: Read }
}

impl Op {
    /// Whether execution can continue with the next instruction.
    #[inline]
    pub fn falls_through(&self) -> bool {
        use Op::*;
        !matches!(
            self,
            Jump { .. }
                | Switch { .. }
                | Return { .. }
                | ReturnImmediate { .. }
                | Throw { .. }
                | ThrowError { .. }
                | Finish { .. }
        )
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
