//! The operations that an instruction set supplies. Everything else is built on them.

use crate::math::Coefficients;

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// The registers of one instruction set. All have the same number of lanes.
pub trait Isa: sealed::Sealed + 'static {
    /// A condition per lane.
    type Mask: IntegerMask<U32 = Self::U32>;
    /// Lanes of `u32`.
    type U32: Register<Scalar = u32, Mask = Self::Mask>;
    /// Lanes of `f32`.
    type F32: FloatRegister<Scalar = f32, Mask = Self::Mask>;
    /// Lanes of `f64`.
    type F64: FloatRegister<Scalar = f64, Mask = Self::Mask>;
}

/// A condition per lane.
#[expect(missing_docs, reason = "lane-wise forms of the operators on `bool`")]
pub trait MaskRegister: sealed::Sealed + Copy + 'static {
    /// The number of lanes.
    const LANES: usize;
    fn splat(value: bool) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn any(self) -> bool;
    /// A bit for each lane, from the lowest.
    fn bits(self) -> u32;
}

/// A mask that also serves a register of `u32`.
pub trait IntegerMask: MaskRegister {
    /// That register.
    type U32: Register<Scalar = u32, Mask = Self>;
}

/// Numbers in lanes, laid out in memory as an array of them.
#[expect(missing_docs, reason = "lane-wise forms of the operators on numbers")]
pub trait Register: sealed::Sealed + Copy + 'static {
    /// The type of a lane.
    type Scalar: Copy + Default + 'static;
    /// The result of a comparison.
    type Mask: MaskRegister;
    fn splat(value: Self::Scalar) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn eq(self, other: Self) -> Self::Mask;
    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    /// `self` where `mask` holds, and `other` elsewhere.
    fn select(self, other: Self, mask: Self::Mask) -> Self;
}

/// Floating-point numbers in lanes.
#[expect(missing_docs, reason = "lane-wise forms of the methods of floats and of their bits")]
pub trait FloatRegister: Register<Scalar: Precision> {
    /// Whether [`Self::mul_add`] rounds only once.
    const FUSED: bool;
    fn div(self, other: Self) -> Self;
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn round_ties_even(self) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn shl(self, bits: u32) -> Self;
    fn shr(self, bits: u32) -> Self;
}

/// `f32` or `f64`.
pub trait Precision:
    Coefficients + Copy + Into<f64> + std::ops::Rem<Output = Self> + 'static
{
    /// `value as Self`.
    fn of(value: f64) -> Self;
}

impl Precision for f32 {
    #[inline(always)]
    fn of(value: f64) -> f32 {
        value as f32
    }
}

impl Precision for f64 {
    #[inline(always)]
    fn of(value: f64) -> f64 {
        value
    }
}
