//! Scalar types and their constants.

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named as in Rust")]
pub enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Scalar {
    /// The size in memory.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The bits that hold the value.
    pub fn bits(self) -> u32 {
        if self == Self::Bool { 1 } else { self.bytes() as u32 * 8 }
    }

    /// The unsigned integer type of the same size.
    pub fn unsigned(self) -> Self {
        [Self::U8, Self::U16, Self::U32, Self::U64][self.bytes().ilog2() as usize]
    }

    /// Whether this is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is an integer type.
    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    /// Whether this is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> (i128, i128) {
        let count = 1 << self.bits();
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }
}

/// A scalar known while tracing. Equality is that of the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    ty: Scalar,
    bits: u64,
}

impl Constant {
    /// The constant whose representation is the low end of `bits`.
    pub fn from_bits(ty: Scalar, bits: u64) -> Self {
        Self { ty, bits: bits & (u64::MAX >> (64 - ty.bits())) }
    }

    /// `value as ty`.
    pub fn integer(ty: Scalar, value: i128) -> Self {
        match ty {
            Scalar::F32 => (value as f32).into(),
            Scalar::F64 => (value as f64).into(),
            _ => Self::from_bits(ty, value as u64),
        }
    }

    /// `value as ty`.
    pub fn float(ty: Scalar, value: f64) -> Self {
        match ty {
            Scalar::F32 => (value as f32).into(),
            Scalar::F64 => value.into(),
            _ => {
                let (min, max) = ty.range();
                Self::integer(ty, (value as i128).clamp(min, max))
            }
        }
    }

    /// The type.
    pub fn ty(self) -> Scalar {
        self.ty
    }

    /// The representation, extended with zeros.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The value of an integer or a `bool`.
    pub fn as_integer(self) -> i128 {
        let unused = 64 - self.ty.bits();
        if self.ty.is_signed() {
            ((self.bits << unused) as i64 >> unused).into()
        } else {
            self.bits.into()
        }
    }

    /// The value of a float.
    pub fn as_float(self) -> f64 {
        match self.ty {
            Scalar::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }
}

impl From<bool> for Constant {
    fn from(value: bool) -> Self {
        Self::from_bits(Scalar::Bool, value.into())
    }
}

impl From<usize> for Constant {
    fn from(value: usize) -> Self {
        Self::from_bits(Scalar::U64, value as u64)
    }
}

impl From<f32> for Constant {
    fn from(value: f32) -> Self {
        Self::from_bits(Scalar::F32, value.to_bits().into())
    }
}

impl From<f64> for Constant {
    fn from(value: f64) -> Self {
        Self::from_bits(Scalar::F64, value.to_bits())
    }
}
