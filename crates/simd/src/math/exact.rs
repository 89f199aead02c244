//! Functions that are exact or correctly rounded.

use crate::{FloatRegister, Floats};

macro_rules! from_register {
    ($($method:ident),*) => {$(
        #[doc = concat!("As [`f32::", stringify!($method), "`].")]
        #[inline(always)]
        pub fn $method(self) -> Self {
            Self(self.0.$method())
        }
    )*};
}

impl<R: FloatRegister> Floats<R> {
    from_register!(sqrt, floor, ceil, round_ties_even);

    /// `self * factor + term`, rounded once on every instruction set but the portable one.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0.mul_add(factor.0, term.0))
    }

    /// As [`f32::abs`].
    #[inline(always)]
    pub fn abs(self) -> Self {
        self.flip(self.sign())
    }

    /// As [`f32::copysign`].
    #[inline(always)]
    pub fn copysign(self, sign: Self) -> Self {
        Self(self.abs().0.or(sign.sign().0))
    }

    /// As [`f32::min`]: a NaN loses.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::select(other.less_than(self) | !self.equals(self), other, self)
    }

    /// As [`f32::max`]: a NaN loses.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::select(self.less_than(other) | !self.equals(self), other, self)
    }
}
