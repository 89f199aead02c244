//! Functions that are exact or correctly rounded.

use crate::{FloatRegister, Floats, Mask};

macro_rules! from_register {
    ($($method:ident),*) => {$(
        #[doc = concat!("As [`f32::", stringify!($method), "`].")]
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $method(self) -> Self {
            Self(self.0.$method())
        }
    )*};
}

impl<R: FloatRegister> Floats<R> {
    from_register!(sqrt, floor, ceil, round_ties_even);

    /// `self * factor + term`, rounded once on every instruction set but the portable one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0.mul_add(factor.0, term.0))
    }

    /// As [`f32::abs`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn abs(self) -> Self {
        self.flip(self.sign())
    }

    /// As [`f32::copysign`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn copysign(self, sign: Self) -> Self {
        Self(self.abs().0.or(sign.sign().0))
    }

    /// As [`f32::is_sign_negative`]: the sign bit, also of a zero or a NaN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_sign_negative(self) -> Mask<R::Mask> {
        Self::of(1.0).flip(self.sign()).less_than(Self::of(0.0))
    }

    /// As [`f32::signum`]: ±1, also for a zero, but NaN for a NaN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn signum(self) -> Self {
        Self::select(self.equals(self), Self::of(1.0).flip(self.sign()), self)
    }

    /// As [`f32::trunc`], exactly.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn trunc(self) -> Self {
        self.abs().floor().flip(self.sign())
    }

    /// As [`f32::fract`], exactly.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    /// As [`f32::round`], exactly: a tie goes away from zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn round(self) -> Self {
        let x = self.abs();
        let below = x.floor();
        // Adding a half before the floor would round, and carry the number just under ½ to 1.
        let up = Self::of(0.5).at_most(x - below);
        Self::select(up, below + Self::of(1.0), below).flip(self.sign())
    }

    /// As [`f32::min`]: a NaN loses.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn min(self, other: Self) -> Self {
        Self::select(other.less_than(self) | !self.equals(self), other, self)
    }

    /// As [`f32::max`]: a NaN loses.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn max(self, other: Self) -> Self {
        Self::select(self.less_than(other) | !self.equals(self), other, self)
    }
}
