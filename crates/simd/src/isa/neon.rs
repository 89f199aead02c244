//! NEON: 8 lanes, in two registers of `f32`.

use std::arch::aarch64::*;

use crate::pair::{Join, Pair};
use crate::register::sealed::Sealed;
use crate::{FloatRegister, IntegerMask, Isa, Job, MaskRegister, Register};

pub enum Neon {}

impl Sealed for Neon {}

impl Isa for Neon {
    type Mask = Pair<Mask32>;
    type U32 = Pair<U32>;
    type F32 = Pair<F32>;
    type F64 = Pair<Pair<F64, Narrow>>;
}

pub fn is_present() -> bool {
    std::arch::is_aarch64_feature_detected!("neon")
}

#[target_feature(enable = "neon")]
pub fn run<J: Job>(job: J) -> J::Output {
    job.run::<Neon>()
}

registers!(Mask32(uint32x4_t), Mask64(uint64x2_t));
registers!(U32(uint32x4_t), F32(float32x4_t), F64(float64x2_t));

impl MaskRegister for Mask32 {
    const LANES: usize = 4;

    splat!(value: bool = vdupq_n_u32(u32::from(value).wrapping_neg()));
    intrinsics! {
        and(a, b) -> Self = vandq_u32(a, b);
        or(a, b) -> Self = vorrq_u32(a, b);
        xor(a, b) -> Self = veorq_u32(a, b);
    }

    #[inline(always)]
    fn any(self) -> bool {
        // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
        unsafe { vmaxvq_u32(self.0) != 0 }
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
        unsafe { vaddvq_u32(vandq_u32(self.0, vld1q_u32([1, 2, 4, 8].as_ptr()))) }
    }
}

impl IntegerMask for Mask32 {
    type U32 = U32;
}

impl MaskRegister for Mask64 {
    const LANES: usize = 2;

    splat!(value: bool = vdupq_n_u64(u64::from(value).wrapping_neg()));
    intrinsics! {
        and(a, b) -> Self = vandq_u64(a, b);
        or(a, b) -> Self = vorrq_u64(a, b);
        xor(a, b) -> Self = veorq_u64(a, b);
    }

    #[inline(always)]
    fn any(self) -> bool {
        // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
        unsafe { vmaxvq_u32(vreinterpretq_u32_u64(self.0)) != 0 }
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
        unsafe { vaddvq_u64(vandq_u64(self.0, vld1q_u64([1, 2].as_ptr()))) as u32 }
    }
}

/// Packs the masks of two `f64` registers into that of one `f32` register.
#[derive(Clone, Copy)]
pub struct Narrow;

impl Join<Mask64> for Narrow {
    type Whole = Mask32;

    #[inline(always)]
    fn join(low: Mask64, high: Mask64) -> Mask32 {
        // SAFETY: the masks prove that `Supported::run` checked the CPU.
        unsafe { Mask32(vuzp1q_u32(vreinterpretq_u32_u64(low.0), vreinterpretq_u32_u64(high.0))) }
    }

    #[inline(always)]
    fn split(whole: Mask32) -> (Mask64, Mask64) {
        // SAFETY: the masks prove that `Supported::run` checked the CPU.
        unsafe {
            let (low, high) = (vzip1q_u32(whole.0, whole.0), vzip2q_u32(whole.0, whole.0));
            (Mask64(vreinterpretq_u64_u32(low)), Mask64(vreinterpretq_u64_u32(high)))
        }
    }
}

impl Register for U32 {
    type Scalar = u32;
    type Mask = Mask32;

    splat!(value: u32 = vdupq_n_u32(value));
    intrinsics! {
        add(a, b) -> Self = vaddq_u32(a, b);
        sub(a, b) -> Self = vsubq_u32(a, b);
        mul(a, b) -> Self = vmulq_u32(a, b);
        eq(a, b) -> Mask32 = vceqq_u32(a, b);
        lt(a, b) -> Mask32 = vcltq_u32(a, b);
        le(a, b) -> Mask32 = vcleq_u32(a, b);
        select(a, b; mask: Mask32) -> Self = vbslq_u32(mask.0, a, b);
    }
}

impl Register for F32 {
    type Scalar = f32;
    type Mask = Mask32;

    splat!(value: f32 = vdupq_n_f32(value));
    intrinsics! {
        add(a, b) -> Self = vaddq_f32(a, b);
        sub(a, b) -> Self = vsubq_f32(a, b);
        mul(a, b) -> Self = vmulq_f32(a, b);
        eq(a, b) -> Mask32 = vceqq_f32(a, b);
        lt(a, b) -> Mask32 = vcltq_f32(a, b);
        le(a, b) -> Mask32 = vcleq_f32(a, b);
        select(a, b; mask: Mask32) -> Self = vbslq_f32(mask.0, a, b);
    }
}

impl FloatRegister for F32 {
    const FUSED: bool = true;

    intrinsics! {
        div(a, b) -> Self = vdivq_f32(a, b);
        mul_add(a, b, c) -> Self = vfmaq_f32(c, a, b);
        sqrt(a) -> Self = vsqrtq_f32(a);
        floor(a) -> Self = vrndmq_f32(a);
        ceil(a) -> Self = vrndpq_f32(a);
        round_ties_even(a) -> Self = vrndnq_f32(a);
        and(a, b) -> Self =
            vreinterpretq_f32_u32(vandq_u32(vreinterpretq_u32_f32(a), vreinterpretq_u32_f32(b)));
        or(a, b) -> Self =
            vreinterpretq_f32_u32(vorrq_u32(vreinterpretq_u32_f32(a), vreinterpretq_u32_f32(b)));
        xor(a, b) -> Self =
            vreinterpretq_f32_u32(veorq_u32(vreinterpretq_u32_f32(a), vreinterpretq_u32_f32(b)));
        shl(a; n: u32) -> Self =
            vreinterpretq_f32_u32(vshlq_u32(vreinterpretq_u32_f32(a), vdupq_n_s32(n as i32)));
        shr(a; n: u32) -> Self =
            vreinterpretq_f32_u32(vshlq_u32(vreinterpretq_u32_f32(a), vdupq_n_s32(-(n as i32))));
    }
}

impl Register for F64 {
    type Scalar = f64;
    type Mask = Mask64;

    splat!(value: f64 = vdupq_n_f64(value));
    intrinsics! {
        add(a, b) -> Self = vaddq_f64(a, b);
        sub(a, b) -> Self = vsubq_f64(a, b);
        mul(a, b) -> Self = vmulq_f64(a, b);
        eq(a, b) -> Mask64 = vceqq_f64(a, b);
        lt(a, b) -> Mask64 = vcltq_f64(a, b);
        le(a, b) -> Mask64 = vcleq_f64(a, b);
        select(a, b; mask: Mask64) -> Self = vbslq_f64(mask.0, a, b);
    }
}

impl FloatRegister for F64 {
    const FUSED: bool = true;

    intrinsics! {
        div(a, b) -> Self = vdivq_f64(a, b);
        mul_add(a, b, c) -> Self = vfmaq_f64(c, a, b);
        sqrt(a) -> Self = vsqrtq_f64(a);
        floor(a) -> Self = vrndmq_f64(a);
        ceil(a) -> Self = vrndpq_f64(a);
        round_ties_even(a) -> Self = vrndnq_f64(a);
        and(a, b) -> Self =
            vreinterpretq_f64_u64(vandq_u64(vreinterpretq_u64_f64(a), vreinterpretq_u64_f64(b)));
        or(a, b) -> Self =
            vreinterpretq_f64_u64(vorrq_u64(vreinterpretq_u64_f64(a), vreinterpretq_u64_f64(b)));
        xor(a, b) -> Self =
            vreinterpretq_f64_u64(veorq_u64(vreinterpretq_u64_f64(a), vreinterpretq_u64_f64(b)));
        shl(a; n: u32) -> Self =
            vreinterpretq_f64_u64(vshlq_u64(vreinterpretq_u64_f64(a), vdupq_n_s64(n as i64)));
        shr(a; n: u32) -> Self =
            vreinterpretq_f64_u64(vshlq_u64(vreinterpretq_u64_f64(a), vdupq_n_s64(-(n as i64))));
    }
}
