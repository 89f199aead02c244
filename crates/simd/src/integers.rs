//! Division, bit operations and shifts of integers. They are loops over the lanes, which the
//! compiler turns into one instruction where the instruction set has one.

use std::ops;

use crate::{Integers, Register};

macro_rules! lane_by_lane {
    ($($trait:ident::$method:ident, $assign:ident::$assign_method:ident = |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl<R: Register<Scalar = u32>> ops::$trait for Integers<R> {
            type Output = Self;

            #[inline(always)]
            #[track_caller]
            fn $method(self, other: Self) -> Self {
                let mut values = self.to_array();
                let others = other.to_array();
                for lane in 0..Self::LANES {
                    let ($a, $b) = (values[lane], others[lane]);
                    values[lane] = $result;
                }
                Self::load(&values)
            }
        }

        impl<R: Register<Scalar = u32>> ops::$assign for Integers<R> {
            #[inline(always)]
            #[track_caller]
            fn $assign_method(&mut self, other: Self) {
                *self = ops::$trait::$method(*self, other);
            }
        }
    )*};
}

lane_by_lane! {
    Div::div, DivAssign::div_assign = |a, b| a / b;
    Rem::rem, RemAssign::rem_assign = |a, b| a % b;
    BitAnd::bitand, BitAndAssign::bitand_assign = |a, b| a & b;
    BitOr::bitor, BitOrAssign::bitor_assign = |a, b| a | b;
    BitXor::bitxor, BitXorAssign::bitxor_assign = |a, b| a ^ b;
    Shl::shl, ShlAssign::shl_assign = |a, b| a.wrapping_shl(b);
    Shr::shr, ShrAssign::shr_assign = |a, b| a.wrapping_shr(b);
}

impl<R: Register<Scalar = u32>> ops::Not for Integers<R> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ u32::MAX
    }
}
