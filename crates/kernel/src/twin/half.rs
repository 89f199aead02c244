//! `f16` and `bf16`. To the tracer each is its bits, and arithmetic goes through `f32`, as in `half`.

use half::{bf16, f16};
use vicugna_ir::trace::Value;
use vicugna_ir::{Scalar, Shown, UnaryOp};
use vicugna_macros::device;

use super::builtin::{convert, identity};
use super::traits::DefaultMethods;
use super::{Lift, Printable};

#[device(unsafe twins_only)]
pub trait HalfMethods: Sized {
    #[builtin(unsafe { identity })]
    fn from_bits(bits: u16) -> Self;
    #[builtin(unsafe { identity })]
    fn to_bits(self) -> u16;
    fn from_f32(value: f32) -> Self;
    fn to_f32(self) -> f32;

    fn to_f64(self) -> f64 {
        self.to_f32() as f64
    }

    fn is_nan(self) -> bool {
        self.to_f32().is_nan()
    }

    fn is_finite(self) -> bool {
        self.to_f32().is_finite()
    }
}

#[device(unsafe twins_only)]
impl HalfMethods for f16 {
    #[builtin(unsafe { |t, a| convert(t, UnaryOp::ToF16, Scalar::U16, a) })]
    fn from_f32(value: f32) -> Self {}

    #[builtin(unsafe { |t, a| convert(t, UnaryOp::FromF16, Scalar::F32, a) })]
    fn to_f32(self) -> f32 {}
}

#[device(unsafe twins_only)]
impl HalfMethods for bf16 {
    fn from_f32(value: f32) -> Self {
        let bits = value.to_bits();
        let rounded =
            if value.is_nan() { bits | 0x40_0000 } else { bits + 0x7fff + (bits >> 16) % 2 };
        Self::from_bits((rounded >> 16) as u16)
    }

    fn to_f32(self) -> f32 {
        f32::from_bits((self.to_bits() as u32) << 16)
    }
}

macro_rules! half_operators {
    ($ty:ident: $($trait:ident, $assign:ident: $op:tt),*) => {
        $(
            #[device(unsafe twins_only)]
            impl $trait for $ty {
                fn apply(self, other: Self) -> Self {
                    Self::from_f32(self.to_f32() $op other.to_f32())
                }
            }

            #[device(unsafe twins_only)]
            impl $assign for $ty {
                fn apply(&mut self, other: Self) {
                    *self = *self $op other;
                }
            }
        )*

        #[device(unsafe twins_only)]
        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        #[device(unsafe twins_only)]
        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }
        }
    };
}

macro_rules! halves {
    ($($ty:ident),*) => {$(
        half_operators! { $ty:
            Add, AddAssign: +, Sub, SubAssign: -, Mul, MulAssign: *, Div, DivAssign: /
        }

        #[device(unsafe twins_only)]
        impl Neg for $ty {
            fn neg(self) -> Self {
                Self::from_bits(self.to_bits() ^ 0x8000)
            }
        }

        #[device(unsafe twins_only)]
        impl From<$ty> for f32 {
            fn from(value: $ty) -> f32 {
                value.to_f32()
            }
        }

        // SAFETY: the provided twin is the default that the host computes.
        unsafe impl DefaultMethods for $ty {}

        // SAFETY: the twins of its methods expect just this shape.
        unsafe impl Lift for $ty {
            fn lift(&self) -> Value {
                self.to_bits().lift()
            }
        }

        impl Printable for $ty {
            type Plain = Self;

            unsafe fn decode(shown: Shown<'_>) -> Option<Self> {
                Some(Self::from_bits(shown.bits() as u16))
            }
        }
    )*};
}

halves!(f16, bf16);
