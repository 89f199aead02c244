//! Two registers used as one.
//!
//! Pairs give `f64` as many lanes as `f32`. They also interleave two independent chains of
//! instructions, which hides the latency of each.

use std::marker::PhantomData;

use crate::register::sealed::Sealed;
use crate::{FloatRegister, IntegerMask, MaskRegister, Register};

/// How the masks of two registers form one.
pub trait Join<Half>: Copy + 'static {
    type Whole: MaskRegister;
    fn join(low: Half, high: Half) -> Self::Whole;
    fn split(whole: Self::Whole) -> (Half, Half);
}

/// Keeps the two masks side by side.
#[derive(Clone, Copy)]
pub struct Apart;

impl<M: MaskRegister> Join<M> for Apart {
    type Whole = Pair<M>;

    #[inline(always)]
    fn join(low: M, high: M) -> Pair<M> {
        Pair::new(low, high)
    }

    #[inline(always)]
    fn split(whole: Pair<M>) -> (M, M) {
        (whole.0, whole.1)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pair<R, J = Apart>(R, R, PhantomData<J>);

impl<R, J> Pair<R, J> {
    #[inline(always)]
    fn new(low: R, high: R) -> Self {
        Self(low, high, PhantomData)
    }
}

impl<R, J> Sealed for Pair<R, J> {}

macro_rules! on_both {
    ($($method:ident($($argument:ident),*)),*) => {$(
        #[inline(always)]
        fn $method(self $(, $argument: Self)*) -> Self {
            Self::new(self.0.$method($($argument.0),*), self.1.$method($($argument.1),*))
        }
    )*};
}

macro_rules! compare_both {
    ($($method:ident),*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> J::Whole {
            J::join(self.0.$method(other.0), self.1.$method(other.1))
        }
    )*};
}

impl<M: MaskRegister> MaskRegister for Pair<M> {
    const LANES: usize = 2 * M::LANES;

    on_both!(and(other), or(other), xor(other));

    #[inline(always)]
    fn splat(value: bool) -> Self {
        Self::new(M::splat(value), M::splat(value))
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0.or(self.1).any()
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.bits() | self.1.bits() << M::LANES
    }
}

impl<M: IntegerMask> IntegerMask for Pair<M> {
    type U32 = Pair<M::U32>;
}

impl<R: Register, J: Join<R::Mask>> Register for Pair<R, J> {
    type Scalar = R::Scalar;
    type Mask = J::Whole;

    on_both!(add(other), sub(other), mul(other));
    compare_both!(eq, lt, le);

    #[inline(always)]
    fn splat(value: R::Scalar) -> Self {
        Self::new(R::splat(value), R::splat(value))
    }

    #[inline(always)]
    fn select(self, other: Self, mask: J::Whole) -> Self {
        let (low, high) = J::split(mask);
        Self::new(self.0.select(other.0, low), self.1.select(other.1, high))
    }
}

impl<R: FloatRegister, J: Join<R::Mask>> FloatRegister for Pair<R, J> {
    const FUSED: bool = R::FUSED;

    on_both!(div(other), mul_add(factor, term), sqrt(), floor(), ceil(), round_ties_even());
    on_both!(and(other), or(other), xor(other));

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self::new(self.0.shl(bits), self.1.shl(bits))
    }

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self::new(self.0.shr(bits), self.1.shr(bits))
    }
}
