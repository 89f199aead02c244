//! Registers with Rust's operators.

use std::ops;

use crate::{FloatRegister, MAX_LANES, MaskRegister, Precision, Register};

/// A condition per lane.
#[derive(Clone, Copy)]
pub struct Mask<M>(M);

/// An `f32` or `f64` per lane.
#[derive(Clone, Copy)]
pub struct Floats<R>(pub(crate) R);

/// A `u32` per lane. Its arithmetic wraps.
#[derive(Clone, Copy)]
pub struct Integers<R>(R);

macro_rules! operators {
    ($ty:ident<$bound:path>: $($trait:ident::$method:ident, $assign:ident::$assign_method:ident = $op:ident;)*) => {$(
        impl<R: $bound> ops::$trait for $ty<R> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$op(other.0))
            }
        }

        impl<R: $bound> ops::$assign for $ty<R> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                self.0 = self.0.$op(other.0);
            }
        }
    )*};
}

operators! { Mask<MaskRegister>:
    BitAnd::bitand, BitAndAssign::bitand_assign = and;
    BitOr::bitor, BitOrAssign::bitor_assign = or;
    BitXor::bitxor, BitXorAssign::bitxor_assign = xor;
}

impl<M: MaskRegister> ops::Not for Mask<M> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(true)
    }
}

impl<M: MaskRegister> Mask<M> {
    /// The same in every lane.
    #[inline(always)]
    pub fn splat(value: bool) -> Self {
        Self(M::splat(value))
    }

    /// Whether some lane holds.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any()
    }

    /// A bit for each lane, from the lowest.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0.bits()
    }
}

macro_rules! numbers {
    ($($ty:ident),*) => {$(
        operators! { $ty<Register>:
            Add::add, AddAssign::add_assign = add;
            Sub::sub, SubAssign::sub_assign = sub;
            Mul::mul, MulAssign::mul_assign = mul;
        }

        impl<R: Register> $ty<R> {
            /// The number of lanes.
            pub const LANES: usize = R::Mask::LANES;

            /// The same in every lane.
            #[inline(always)]
            pub fn splat(value: R::Scalar) -> Self {
                Self(R::splat(value))
            }

            /// The first [`Self::LANES`] of `values`.
            ///
            /// # Panics
            /// If there are fewer.
            #[inline(always)]
            pub fn load(values: &[R::Scalar]) -> Self {
                // SAFETY: a register is laid out as `LANES` scalars, and the slice has that many.
                Self(unsafe { values[..Self::LANES].as_ptr().cast::<R>().read_unaligned() })
            }

            /// Overwrites the first [`Self::LANES`] of `values`.
            ///
            /// # Panics
            /// If there are fewer.
            #[inline(always)]
            pub fn store(self, values: &mut [R::Scalar]) {
                // SAFETY: a register is laid out as `LANES` scalars, and the slice has that many.
                unsafe { values[..Self::LANES].as_mut_ptr().cast::<R>().write_unaligned(self.0) }
            }

            /// The lanes, followed by zeros.
            #[inline(always)]
            pub fn to_array(self) -> [R::Scalar; MAX_LANES] {
                let mut values = [R::Scalar::default(); MAX_LANES];
                self.store(&mut values);
                values
            }

            /// One lane.
            #[inline(always)]
            pub fn lane(self, index: usize) -> R::Scalar {
                self.to_array()[..Self::LANES][index]
            }

            /// Where `self == other`.
            #[inline(always)]
            pub fn equals(self, other: Self) -> Mask<R::Mask> {
                Mask(self.0.eq(other.0))
            }

            /// Where `self < other`.
            #[inline(always)]
            pub fn less_than(self, other: Self) -> Mask<R::Mask> {
                Mask(self.0.lt(other.0))
            }

            /// Where `self <= other`.
            #[inline(always)]
            pub fn at_most(self, other: Self) -> Mask<R::Mask> {
                Mask(self.0.le(other.0))
            }

            /// `a` where `mask` holds, and `b` elsewhere.
            #[inline(always)]
            pub fn select(mask: Mask<R::Mask>, a: Self, b: Self) -> Self {
                Self(a.0.select(b.0, mask.0))
            }
        }
    )*};
}

numbers!(Floats, Integers);

operators! { Floats<FloatRegister>:
    Div::div, DivAssign::div_assign = div;
}

/// No instruction set has a remainder, so it is taken lane by lane.
impl<R: FloatRegister> ops::Rem for Floats<R> {
    type Output = Self;

    #[inline(always)]
    fn rem(self, other: Self) -> Self {
        let mut values = self.to_array();
        let divisors = other.to_array();
        for lane in 0..Self::LANES {
            values[lane] = values[lane] % divisors[lane];
        }
        Self::load(&values)
    }
}

impl<R: FloatRegister> ops::RemAssign for Floats<R> {
    #[inline(always)]
    fn rem_assign(&mut self, other: Self) {
        *self = *self % other;
    }
}

impl<R: FloatRegister> ops::Neg for Floats<R> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0.xor(Self::of(-0.0).0))
    }
}

impl<R: FloatRegister> Floats<R> {
    /// `value`, rounded to this precision, in every lane.
    #[inline(always)]
    pub fn of(value: f64) -> Self {
        Self::splat(R::Scalar::of(value))
    }
}
