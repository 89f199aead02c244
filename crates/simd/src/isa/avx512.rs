//! AVX-512 as Skylake has it: 32 lanes, in two registers of `f32`.

use std::arch::x86_64::*;

use crate::pair::{Join, Pair};
use crate::register::sealed::Sealed;
use crate::{FloatRegister, IntegerMask, Isa, Job, MaskRegister, Register};

pub enum Avx512 {}

impl Sealed for Avx512 {}

impl Isa for Avx512 {
    type Mask = Pair<Mask32>;
    type U32 = Pair<U32>;
    type F32 = Pair<F32>;
    type F64 = Pair<Pair<F64, Narrow>>;
}

pub fn is_present() -> bool {
    super::avx2::is_present()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
}

#[target_feature(enable = "avx512f,avx512dq,avx512bw,avx512vl,avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
pub fn run<J: Job>(job: J) -> J::Output {
    super::align_stack();
    job.run::<Avx512>()
}

registers!(Mask32(__mmask16), Mask64(__mmask8), U32(__m512i), F32(__m512), F64(__m512d));

impl MaskRegister for Mask32 {
    const LANES: usize = 16;

    splat!(value: bool = _cvtu32_mask16(u32::from(value).wrapping_neg()));
    intrinsics! {
        and(a, b) -> Self = _kand_mask16(a, b);
        or(a, b) -> Self = _kor_mask16(a, b);
        xor(a, b) -> Self = _kxor_mask16(a, b);
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.into()
    }
}

impl IntegerMask for Mask32 {
    type U32 = U32;
}

impl MaskRegister for Mask64 {
    const LANES: usize = 8;

    splat!(value: bool = _cvtu32_mask8(u32::from(value).wrapping_neg()));
    intrinsics! {
        and(a, b) -> Self = _kand_mask8(a, b);
        or(a, b) -> Self = _kor_mask8(a, b);
        xor(a, b) -> Self = _kxor_mask8(a, b);
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.into()
    }
}

/// Packs the masks of two `f64` registers into that of one `f32` register.
#[derive(Clone, Copy)]
pub struct Narrow;

impl Join<Mask64> for Narrow {
    type Whole = Mask32;

    #[inline(always)]
    fn join(low: Mask64, high: Mask64) -> Mask32 {
        Mask32(u16::from(low.0) | (u16::from(high.0) << 8))
    }

    #[inline(always)]
    fn split(whole: Mask32) -> (Mask64, Mask64) {
        (Mask64(whole.0 as u8), Mask64((whole.0 >> 8) as u8))
    }
}

impl Register for U32 {
    type Scalar = u32;
    type Mask = Mask32;

    splat!(value: u32 = _mm512_set1_epi32(value as i32));
    intrinsics! {
        add(a, b) -> Self = _mm512_add_epi32(a, b);
        sub(a, b) -> Self = _mm512_sub_epi32(a, b);
        mul(a, b) -> Self = _mm512_mullo_epi32(a, b);
        eq(a, b) -> Mask32 = _mm512_cmpeq_epu32_mask(a, b);
        lt(a, b) -> Mask32 = _mm512_cmplt_epu32_mask(a, b);
        le(a, b) -> Mask32 = _mm512_cmple_epu32_mask(a, b);
        select(a, b; mask: Mask32) -> Self = _mm512_mask_blend_epi32(mask.0, b, a);
    }
}

impl Register for F32 {
    type Scalar = f32;
    type Mask = Mask32;

    splat!(value: f32 = _mm512_set1_ps(value));
    intrinsics! {
        add(a, b) -> Self = _mm512_add_ps(a, b);
        sub(a, b) -> Self = _mm512_sub_ps(a, b);
        mul(a, b) -> Self = _mm512_mul_ps(a, b);
        eq(a, b) -> Mask32 = _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(a, b);
        lt(a, b) -> Mask32 = _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b);
        le(a, b) -> Mask32 = _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a, b);
        select(a, b; mask: Mask32) -> Self = _mm512_mask_blend_ps(mask.0, b, a);
    }
}

impl FloatRegister for F32 {
    const FUSED: bool = true;

    intrinsics! {
        div(a, b) -> Self = _mm512_div_ps(a, b);
        mul_add(a, b, c) -> Self = _mm512_fmadd_ps(a, b, c);
        sqrt(a) -> Self = _mm512_sqrt_ps(a);
        floor(a) -> Self = _mm512_roundscale_ps::<_MM_FROUND_FLOOR>(a);
        ceil(a) -> Self = _mm512_roundscale_ps::<_MM_FROUND_CEIL>(a);
        round_ties_even(a) -> Self = _mm512_roundscale_ps::<_MM_FROUND_NINT>(a);
        and(a, b) -> Self = _mm512_and_ps(a, b);
        or(a, b) -> Self = _mm512_or_ps(a, b);
        xor(a, b) -> Self = _mm512_xor_ps(a, b);
        shl(a; n: u32) -> Self =
            _mm512_castsi512_ps(_mm512_sll_epi32(_mm512_castps_si512(a), _mm_cvtsi32_si128(n as i32)));
        shr(a; n: u32) -> Self =
            _mm512_castsi512_ps(_mm512_srl_epi32(_mm512_castps_si512(a), _mm_cvtsi32_si128(n as i32)));
    }
}

impl Register for F64 {
    type Scalar = f64;
    type Mask = Mask64;

    splat!(value: f64 = _mm512_set1_pd(value));
    intrinsics! {
        add(a, b) -> Self = _mm512_add_pd(a, b);
        sub(a, b) -> Self = _mm512_sub_pd(a, b);
        mul(a, b) -> Self = _mm512_mul_pd(a, b);
        eq(a, b) -> Mask64 = _mm512_cmp_pd_mask::<_CMP_EQ_OQ>(a, b);
        lt(a, b) -> Mask64 = _mm512_cmp_pd_mask::<_CMP_LT_OQ>(a, b);
        le(a, b) -> Mask64 = _mm512_cmp_pd_mask::<_CMP_LE_OQ>(a, b);
        select(a, b; mask: Mask64) -> Self = _mm512_mask_blend_pd(mask.0, b, a);
    }
}

impl FloatRegister for F64 {
    const FUSED: bool = true;

    intrinsics! {
        div(a, b) -> Self = _mm512_div_pd(a, b);
        mul_add(a, b, c) -> Self = _mm512_fmadd_pd(a, b, c);
        sqrt(a) -> Self = _mm512_sqrt_pd(a);
        floor(a) -> Self = _mm512_roundscale_pd::<_MM_FROUND_FLOOR>(a);
        ceil(a) -> Self = _mm512_roundscale_pd::<_MM_FROUND_CEIL>(a);
        round_ties_even(a) -> Self = _mm512_roundscale_pd::<_MM_FROUND_NINT>(a);
        and(a, b) -> Self = _mm512_and_pd(a, b);
        or(a, b) -> Self = _mm512_or_pd(a, b);
        xor(a, b) -> Self = _mm512_xor_pd(a, b);
        shl(a; n: u32) -> Self =
            _mm512_castsi512_pd(_mm512_sll_epi64(_mm512_castpd_si512(a), _mm_cvtsi32_si128(n as i32)));
        shr(a; n: u32) -> Self =
            _mm512_castsi512_pd(_mm512_srl_epi64(_mm512_castpd_si512(a), _mm_cvtsi32_si128(n as i32)));
    }
}
