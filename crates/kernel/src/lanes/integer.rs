//! Integers in lanes.

use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign, Not, Rem,
    RemAssign, Shl, ShlAssign, Shr, ShrAssign,
};

use vicugna_macros::device;
use vicugna_simd::{IntegerMask, Integers, Register};

use super::{IntegerOnTheLeft, Lanes};

/// `u32`, or lanes of it. Each operator takes other lanes, or a `u32` on either side.
///
/// A divisor of zero is a failure in any lane, even in an idle one.
///
/// ```
/// # use vicugna_kernel::IntegerLanes;
/// fn row_and_column<U: IntegerLanes>(pixel: U, width: u32) -> (U, U) {
///     (pixel / width, pixel % width)
/// }
///
/// assert_eq!(row_and_column(7u32, 3), (2, 1));
/// ```
#[device(unsafe sealed)]
pub trait IntegerLanes:
    Lanes<Scalar = u32>
    + IntegerOnTheLeft<Self>
    + Not<Output = Self>
    + Div<Output = Self>
    + Div<u32, Output = Self>
    + DivAssign
    + DivAssign<u32>
    + Rem<Output = Self>
    + Rem<u32, Output = Self>
    + RemAssign
    + RemAssign<u32>
    + BitAnd<Output = Self>
    + BitAnd<u32, Output = Self>
    + BitAndAssign
    + BitAndAssign<u32>
    + BitOr<Output = Self>
    + BitOr<u32, Output = Self>
    + BitOrAssign
    + BitOrAssign<u32>
    + BitXor<Output = Self>
    + BitXor<u32, Output = Self>
    + BitXorAssign
    + BitXorAssign<u32>
    + Shl<Output = Self>
    + Shl<u32, Output = Self>
    + ShlAssign
    + ShlAssign<u32>
    + Shr<Output = Self>
    + Shr<u32, Output = Self>
    + ShrAssign
    + ShrAssign<u32>
{
}

impl IntegerLanes for u32 {}

impl<R: Register<Scalar = u32, Mask: IntegerMask>> IntegerLanes for Integers<R> {}
