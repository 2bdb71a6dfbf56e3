//! The types that encode operands.

/// A register of the current stack frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reg(pub u16);

impl Reg {
    pub const CALLEE: Self = Self(0);
    pub const THIS: Self = Self(1);
    pub const FIRST_ARGUMENT: Self = Self(2);

    #[inline(always)]
    pub fn plus(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count as u16))
    }
}

macro_rules! wide_operands {
    ($($(#[$doc:meta])* $name:ident)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        pub struct $name([u8; 3]);

        impl $name {
            /// `None` if `value` needs more than 24 bits.
            pub fn new(value: impl TryInto<i32>) -> Option<Self> {
                let value = value.try_into().ok().filter(|it| (-(1 << 23)..1 << 23).contains(it))?;
                let [low, middle, high, _] = value.to_le_bytes();
                Some(Self([low, middle, high]))
            }

            #[inline]
            pub fn get(self) -> i32 {
                i32::from_le_bytes([0, self.0[0], self.0[1], self.0[2]]) >> 8
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.get().fmt(f)
            }
        }
    )+};
}

wide_operands! {
    Int24
    /// An offset in instructions, relative to the instruction after the jump.
    Jump
    ConstantId
    /// The index of an inline cache and of its name.
    CacheId
    FunctionId
}

/// The values that need no constant. Each discriminant is the engine's encoding of the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ImmediateConstant {
    Undefined = 0xA,
    Null = 0x2,
    True = 0xE,
    False = 0x6,
    Hole = 0x12,
}

impl From<bool> for ImmediateConstant {
    fn from(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }
}

/// How a suspended frame is resumed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResumeMode {
    Next,
    Throw,
    Return,
}

impl From<ResumeMode> for ImmediateConstant {
    #[inline]
    fn from(resume_mode: ResumeMode) -> Self {
        match resume_mode {
            ResumeMode::Next => Self::Undefined,
            ResumeMode::Throw => Self::False,
            ResumeMode::Return => Self::True,
        }
    }
}

/// A result of `typeof`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    Undefined,
    Object,
    Boolean,
    Number,
    String,
    Symbol,
    BigInt,
    Function,
}

/// The error types that compiled code throws by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThrownErrorKind {
    Reference,
    Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    StrictEqual,
    StrictNotEqual,
}

/// How a value is defined on an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodRole {
    Field,
    Method,
    Getter,
    Setter,
}

impl MethodRole {
    pub fn get_name_prefix(self) -> &'static str {
        match self {
            Self::Field | Self::Method => "",
            Self::Getter => "get ",
            Self::Setter => "set ",
        }
    }
}
