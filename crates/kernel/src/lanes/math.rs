//! The math functions as device code calls them on a CPU.
//!
//! std's would be calls that cannot be vectorised, with other bits than a gang gives. No trait can hide
//! a float's own methods, so the macros call these by other names: `sin_on_cpus` for `sin`.
#![expect(missing_docs, reason = "each method stands for the one of std that its name starts with")]

use num_complex::{Complex, ComplexFloat};
use vicugna_simd::{Floats, Math};

use super::{Accepts, RealRegister};

macro_rules! cpu_math {
    ($($alias:ident = $function:ident($($other:ident: $operand:ident)?);)*) => {
        pub trait CpuMath: Copy {
            $(fn $alias$(<$operand>)?(self $(, $other: $operand)?) -> Self $(where Self: Accepts<$operand>)?;)*

            fn sin_cos_on_cpus(self) -> (Self, Self);
            fn log_on_cpus<B>(self, base: B) -> Self where Self: Accepts<B>;
        }

        cpu_math!(@impl [] f32, Math; $($alias = $function($($other: $operand)?);)*);
        cpu_math!(@impl [] f64, Math; $($alias = $function($($other: $operand)?);)*);
        cpu_math!(@impl [R: RealRegister] Floats<R>, Self; $($alias = $function($($other: $operand)?);)*);
    };
    (@impl [$($params:tt)*] $ty:ty, $owner:ident; $($alias:ident = $function:ident($($other:ident: $operand:ident)?);)*) => {
        impl<$($params)*> CpuMath for $ty {
            $(
                #[inline(always)]
                fn $alias$(<$operand>)?(self $(, $other: $operand)?) -> Self $(where Self: Accepts<$operand>)? {
                    $owner::$function(self $(, <Self as Accepts<$operand>>::__as_lanes($other))?)
                }
            )*

            #[inline(always)]
            fn sin_cos_on_cpus(self) -> (Self, Self) {
                $owner::sin_cos(self)
            }

            #[inline(always)]
            fn log_on_cpus<B>(self, base: B) -> Self where Self: Accepts<B> {
                $owner::ln(self) / $owner::ln(<Self as Accepts<B>>::__as_lanes(base))
            }
        }
    };
}

cpu_math! {
    acos_on_cpus = acos();
    acosh_on_cpus = acosh();
    asin_on_cpus = asin();
    asinh_on_cpus = asinh();
    atan_on_cpus = atan();
    atan2_on_cpus = atan2(x: X);
    atanh_on_cpus = atanh();
    cbrt_on_cpus = cbrt();
    cos_on_cpus = cos();
    cosh_on_cpus = cosh();
    exp_on_cpus = exp();
    exp2_on_cpus = exp2();
    exp_m1_on_cpus = exp_m1();
    hypot_on_cpus = hypot(other: Other);
    ln_on_cpus = ln();
    ln_1p_on_cpus = ln_1p();
    log10_on_cpus = log10();
    log2_on_cpus = log2();
    powf_on_cpus = powf(exponent: Exponent);
    sin_on_cpus = sin();
    sinh_on_cpus = sinh();
    tan_on_cpus = tan();
    tanh_on_cpus = tanh();
}

/// The methods of `Complex` that have the name of a float's. They stay that crate's own.
pub trait ComplexCpuMath: Sized {
    fn exp_on_cpus(self) -> Self;
    fn ln_on_cpus(self) -> Self;
}

impl<T> ComplexCpuMath for Complex<T>
where
    Self: ComplexFloat,
{
    #[inline(always)]
    fn exp_on_cpus(self) -> Self {
        ComplexFloat::exp(self)
    }

    #[inline(always)]
    fn ln_on_cpus(self) -> Self {
        ComplexFloat::ln(self)
    }
}
