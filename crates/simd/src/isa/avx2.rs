//! AVX2 with FMA: 16 lanes, in two registers of `f32`.

use std::arch::x86_64::*;

use crate::pair::{Join, Pair};
use crate::register::sealed::Sealed;
use crate::{FloatRegister, IntegerMask, Isa, Job, MaskRegister, Register};

pub enum Avx2 {}

impl Sealed for Avx2 {}

impl Isa for Avx2 {
    type Mask = Pair<Mask32>;
    type U32 = Pair<U32>;
    type F32 = Pair<F32>;
    type F64 = Pair<Pair<F64, Narrow>>;
}

pub fn is_present() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
pub fn run<J: Job>(job: J) -> J::Output {
    super::align_stack();
    job.run::<Avx2>()
}

registers!(Mask32(__m256), Mask64(__m256d), U32(__m256i), F32(__m256), F64(__m256d));

impl MaskRegister for Mask32 {
    const LANES: usize = 8;

    splat!(value: bool = _mm256_castsi256_ps(_mm256_set1_epi32(-i32::from(value))));
    intrinsics! {
        and(a, b) -> Self = _mm256_and_ps(a, b);
        or(a, b) -> Self = _mm256_or_ps(a, b);
        xor(a, b) -> Self = _mm256_xor_ps(a, b);
    }

    #[inline(always)]
    fn any(self) -> bool {
        // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
        unsafe { _mm256_movemask_ps(self.0) != 0 }
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
        unsafe { _mm256_movemask_ps(self.0) as u32 }
    }
}

impl IntegerMask for Mask32 {
    type U32 = U32;
}

impl MaskRegister for Mask64 {
    const LANES: usize = 4;

    splat!(value: bool = _mm256_castsi256_pd(_mm256_set1_epi32(-i32::from(value))));
    intrinsics! {
        and(a, b) -> Self = _mm256_and_pd(a, b);
        or(a, b) -> Self = _mm256_or_pd(a, b);
        xor(a, b) -> Self = _mm256_xor_pd(a, b);
    }

    #[inline(always)]
    fn any(self) -> bool {
        // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
        unsafe { _mm256_movemask_pd(self.0) != 0 }
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
        unsafe { _mm256_movemask_pd(self.0) as u32 }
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
        unsafe {
            let mixed = _mm256_shuffle_ps::<0b10_00_10_00>(
                _mm256_castpd_ps(low.0),
                _mm256_castpd_ps(high.0),
            );
            Mask32(_mm256_castpd_ps(_mm256_permute4x64_pd::<0b11_01_10_00>(_mm256_castps_pd(
                mixed,
            ))))
        }
    }

    #[inline(always)]
    fn split(whole: Mask32) -> (Mask64, Mask64) {
        // SAFETY: the masks prove that `Supported::run` checked the CPU.
        unsafe {
            let whole = _mm256_castps_si256(whole.0);
            let low = _mm256_cvtepi32_epi64(_mm256_castsi256_si128(whole));
            let high = _mm256_cvtepi32_epi64(_mm256_extracti128_si256::<1>(whole));
            (Mask64(_mm256_castsi256_pd(low)), Mask64(_mm256_castsi256_pd(high)))
        }
    }
}

impl Register for U32 {
    type Scalar = u32;
    type Mask = Mask32;

    splat!(value: u32 = _mm256_set1_epi32(value as i32));
    intrinsics! {
        add(a, b) -> Self = _mm256_add_epi32(a, b);
        sub(a, b) -> Self = _mm256_sub_epi32(a, b);
        mul(a, b) -> Self = _mm256_mullo_epi32(a, b);
        eq(a, b) -> Mask32 = _mm256_castsi256_ps(_mm256_cmpeq_epi32(a, b));
        lt(a, b) -> Mask32 = {
            let sign = _mm256_set1_epi32(i32::MIN);
            let (a, b) = (_mm256_xor_si256(a, sign), _mm256_xor_si256(b, sign));
            _mm256_castsi256_ps(_mm256_cmpgt_epi32(b, a))
        };
        le(a, b) -> Mask32 = _mm256_castsi256_ps(_mm256_cmpeq_epi32(_mm256_min_epu32(a, b), a));
        select(a, b; mask: Mask32) -> Self = _mm256_blendv_epi8(b, a, _mm256_castps_si256(mask.0));
    }
}

impl Register for F32 {
    type Scalar = f32;
    type Mask = Mask32;

    splat!(value: f32 = _mm256_set1_ps(value));
    intrinsics! {
        add(a, b) -> Self = _mm256_add_ps(a, b);
        sub(a, b) -> Self = _mm256_sub_ps(a, b);
        mul(a, b) -> Self = _mm256_mul_ps(a, b);
        eq(a, b) -> Mask32 = _mm256_cmp_ps::<_CMP_EQ_OQ>(a, b);
        lt(a, b) -> Mask32 = _mm256_cmp_ps::<_CMP_LT_OQ>(a, b);
        le(a, b) -> Mask32 = _mm256_cmp_ps::<_CMP_LE_OQ>(a, b);
        select(a, b; mask: Mask32) -> Self = _mm256_blendv_ps(b, a, mask.0);
    }
}

impl FloatRegister for F32 {
    const FUSED: bool = true;

    intrinsics! {
        div(a, b) -> Self = _mm256_div_ps(a, b);
        mul_add(a, b, c) -> Self = _mm256_fmadd_ps(a, b, c);
        sqrt(a) -> Self = _mm256_sqrt_ps(a);
        floor(a) -> Self = _mm256_round_ps::<_MM_FROUND_FLOOR>(a);
        ceil(a) -> Self = _mm256_round_ps::<_MM_FROUND_CEIL>(a);
        round_ties_even(a) -> Self = _mm256_round_ps::<_MM_FROUND_NINT>(a);
        and(a, b) -> Self = _mm256_and_ps(a, b);
        or(a, b) -> Self = _mm256_or_ps(a, b);
        xor(a, b) -> Self = _mm256_xor_ps(a, b);
        shl(a; n: u32) -> Self =
            _mm256_castsi256_ps(_mm256_sll_epi32(_mm256_castps_si256(a), _mm_cvtsi32_si128(n as i32)));
        shr(a; n: u32) -> Self =
            _mm256_castsi256_ps(_mm256_srl_epi32(_mm256_castps_si256(a), _mm_cvtsi32_si128(n as i32)));
    }
}

impl Register for F64 {
    type Scalar = f64;
    type Mask = Mask64;

    splat!(value: f64 = _mm256_set1_pd(value));
    intrinsics! {
        add(a, b) -> Self = _mm256_add_pd(a, b);
        sub(a, b) -> Self = _mm256_sub_pd(a, b);
        mul(a, b) -> Self = _mm256_mul_pd(a, b);
        eq(a, b) -> Mask64 = _mm256_cmp_pd::<_CMP_EQ_OQ>(a, b);
        lt(a, b) -> Mask64 = _mm256_cmp_pd::<_CMP_LT_OQ>(a, b);
        le(a, b) -> Mask64 = _mm256_cmp_pd::<_CMP_LE_OQ>(a, b);
        select(a, b; mask: Mask64) -> Self = _mm256_blendv_pd(b, a, mask.0);
    }
}

impl FloatRegister for F64 {
    const FUSED: bool = true;

    intrinsics! {
        div(a, b) -> Self = _mm256_div_pd(a, b);
        mul_add(a, b, c) -> Self = _mm256_fmadd_pd(a, b, c);
        sqrt(a) -> Self = _mm256_sqrt_pd(a);
        floor(a) -> Self = _mm256_round_pd::<_MM_FROUND_FLOOR>(a);
        ceil(a) -> Self = _mm256_round_pd::<_MM_FROUND_CEIL>(a);
        round_ties_even(a) -> Self = _mm256_round_pd::<_MM_FROUND_NINT>(a);
        and(a, b) -> Self = _mm256_and_pd(a, b);
        or(a, b) -> Self = _mm256_or_pd(a, b);
        xor(a, b) -> Self = _mm256_xor_pd(a, b);
        shl(a; n: u32) -> Self =
            _mm256_castsi256_pd(_mm256_sll_epi64(_mm256_castpd_si256(a), _mm_cvtsi32_si128(n as i32)));
        shr(a; n: u32) -> Self =
            _mm256_castsi256_pd(_mm256_srl_epi64(_mm256_castpd_si256(a), _mm_cvtsi32_si128(n as i32)));
    }
}
