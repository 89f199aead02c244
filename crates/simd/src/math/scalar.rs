//! The formulas of the lanes on plain numbers. They give the bits of any instruction set that fuses.

use crate::isa::portable::One;
use crate::{FloatRegister, Floats};

macro_rules! functions {
    ($($variant:ident = $function:ident($($other:ident)?),)*) => {
        /// A math function that has a formula.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[expect(missing_docs, reason = "named after std's methods")]
        pub enum Function {
            $($variant),*
        }

        impl Function {
            /// Every function, at the index that it casts to.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The function of `first`, and of `second` if it takes two arguments.
            pub(super) fn on_lanes<R: FloatRegister>(self, first: Floats<R>, second: Floats<R>) -> Floats<R> {
                match self {
                    $(Self::$variant => first.$function($({ let $other = second; $other })?)),*
                }
            }
        }

        /// Vicugna's math functions on `f32` and `f64`. Outside code that is compiled for an instruction
        /// set, each fused product is a call, and they are several times slower than std's.
        pub trait Math: Sized {
            $(
                #[doc = concat!("As [`Floats::", stringify!($function), "`].")]
                fn $function(self $(, $other: Self)?) -> Self;
            )*

            /// As [`Floats::sin_cos`].
            fn sin_cos(self) -> (Self, Self);

            /// Any function of `self`, and of `second` if it takes two arguments.
            fn apply(self, function: Function, second: Self) -> Self;
        }

        functions!(@impl f32; $($function($($other)?))*);
        functions!(@impl f64; $($function($($other)?))*);
    };
    (@impl $ty:ty; $($function:ident($($other:ident)?))*) => {
        impl Math for $ty {
            $(
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn $function(self $(, $other: Self)?) -> Self {
                    Floats::<One<$ty, true>>::splat(self).$function($(Floats::splat($other))?).lane(0)
                }
            )*

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn sin_cos(self) -> (Self, Self) {
                let (sin, cos) = Floats::<One<$ty, true>>::splat(self).sin_cos();
                (sin.lane(0), cos.lane(0))
            }

            fn apply(self, function: Function, second: Self) -> Self {
                function.on_lanes::<One<$ty, true>>(Floats::splat(self), Floats::splat(second)).lane(0)
            }
        }
    };
}

functions! {
    Acos = acos(),
    Acosh = acosh(),
    Asin = asin(),
    Asinh = asinh(),
    Atan = atan(),
    Atan2 = atan2(x),
    Atanh = atanh(),
    Cbrt = cbrt(),
    Cos = cos(),
    Cosh = cosh(),
    Erf = erf(),
    Exp = exp(),
    Exp2 = exp2(),
    ExpM1 = exp_m1(),
    Hypot = hypot(other),
    Ln = ln(),
    Ln1p = ln_1p(),
    Log10 = log10(),
    Log2 = log2(),
    Powf = powf(exponent),
    Sin = sin(),
    Sinh = sinh(),
    Tan = tan(),
    Tanh = tanh(),
}
