//! Plain Rust for any CPU: 4 lanes, which the compiler vectorises as far as it can.

use crate::pair::Pair;
use crate::register::sealed::Sealed;
use crate::{FloatRegister, IntegerMask, Isa, Job, MaskRegister, Register};

pub enum Portable {}

impl Sealed for Portable {}

impl Isa for Portable {
    type Mask = Pair<Pair<One<bool>>>;
    type U32 = Pair<Pair<One<u32>>>;
    type F32 = Pair<Pair<One<f32>>>;
    type F64 = Pair<Pair<One<f64>>>;
}

#[inline(never)]
pub fn run<J: Job>(job: J) -> J::Output {
    job.run::<Portable>()
}

/// One lane. Without the instruction, a fused product is a slow library call, so lanes do without it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct One<T, const FUSED: bool = false>(T);

impl<T, const FUSED: bool> Sealed for One<T, FUSED> {}

macro_rules! scalar {
    ($($method:ident($a:ident $(, $b:ident)* $(; $extra:ident: $ty:ty)?) -> $out:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $b: Self)* $(, $extra: $ty)?) -> $out {
            let ($a, $($b,)*) = (self.0, $($b.0,)*);
            One($body)
        }
    )*};
}

impl MaskRegister for One<bool> {
    const LANES: usize = 1;

    scalar! {
        and(a, b) -> Self = a & b;
        or(a, b) -> Self = a | b;
        xor(a, b) -> Self = a ^ b;
    }

    #[inline(always)]
    fn splat(value: bool) -> Self {
        One(value)
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.into()
    }
}

impl IntegerMask for One<bool> {
    type U32 = One<u32>;
}

macro_rules! register {
    ($ty:ty: $add:path, $sub:path, $mul:path) => {
        impl<const FUSED: bool> Register for One<$ty, FUSED> {
            type Scalar = $ty;
            type Mask = One<bool>;

            scalar! {
                add(a, b) -> Self = $add(a, b);
                sub(a, b) -> Self = $sub(a, b);
                mul(a, b) -> Self = $mul(a, b);
                eq(a, b) -> One<bool> = a == b;
                lt(a, b) -> One<bool> = a < b;
                le(a, b) -> One<bool> = a <= b;
                select(a, b; mask: One<bool>) -> Self = if mask.0 { a } else { b };
            }

            #[inline(always)]
            fn splat(value: $ty) -> Self {
                One(value)
            }
        }
    };
}

macro_rules! float_register {
    ($($ty:ident),*) => {$(
        register!($ty: std::ops::Add::add, std::ops::Sub::sub, std::ops::Mul::mul);

        impl<const FUSED: bool> FloatRegister for One<$ty, FUSED> {
            const FUSED: bool = FUSED;

            scalar! {
                div(a, b) -> Self = a / b;
                mul_add(a, b, c) -> Self = if FUSED { a.mul_add(b, c) } else { a * b + c };
                sqrt(a) -> Self = a.sqrt();
                floor(a) -> Self = a.floor();
                ceil(a) -> Self = a.ceil();
                round_ties_even(a) -> Self = a.round_ties_even();
                and(a, b) -> Self = $ty::from_bits(a.to_bits() & b.to_bits());
                or(a, b) -> Self = $ty::from_bits(a.to_bits() | b.to_bits());
                xor(a, b) -> Self = $ty::from_bits(a.to_bits() ^ b.to_bits());
                shl(a; n: u32) -> Self = $ty::from_bits(a.to_bits() << n);
                shr(a; n: u32) -> Self = $ty::from_bits(a.to_bits() >> n);
            }
        }
    )*};
}

register!(u32: u32::wrapping_add, u32::wrapping_sub, u32::wrapping_mul);
float_register!(f32, f64);
