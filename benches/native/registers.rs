//! Operators for x86's vector registers, one or two at a time, and the forms of `fit.rs` in them.

use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Neg, Sub};

use vicugna::Simd;

use super::intrinsics::fit;

pub trait Wide:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const LANES: usize;
    type Mask: Copy;

    fn of(value: f32) -> Self;
    fn load(from: &[f32]) -> Self;
    fn store(self, to: &mut [f32]);
    fn fma(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    /// Only the sign bit.
    fn sign(self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn shl(self, bits: i32) -> Self;
    fn is_negative(self) -> Self::Mask;
    fn below(self, other: Self) -> Self::Mask;
    fn either(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
}

macro_rules! methods {
    ($($name:ident $parameters:tt -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name $parameters -> $result {
            // SAFETY: the types are private, and `forms` uses them only where the CPU has them.
            // Loads and stores take a slice of their length.
            unsafe { $body }
        }
    )*};
}

macro_rules! operators {
    ($type:ident: $($operator:ident $name:ident $intrinsic:ident),*) => {$(
        impl $operator for $type {
            type Output = Self;
            methods! { $name(self, other: Self) -> Self = Self($intrinsic(self.0, other.0)); }
        }
    )*};
}

#[derive(Clone, Copy)]
struct Zmm(__m512);

operators!(Zmm: Add add _mm512_add_ps, Sub sub _mm512_sub_ps, Mul mul _mm512_mul_ps, Div div _mm512_div_ps);

impl Neg for Zmm {
    type Output = Self;
    methods! { neg(self) -> Self = Self(_mm512_sub_ps(_mm512_set1_ps(-0.0), self.0)); }
}

impl Wide for Zmm {
    const LANES: usize = 16;
    type Mask = __mmask16;

    methods! {
        of(value: f32) -> Self = Self(_mm512_set1_ps(value));
        load(from: &[f32]) -> Self = Self(_mm512_loadu_ps(from[..16].as_ptr()));
        store(self, to: &mut [f32]) -> () = _mm512_storeu_ps(to[..16].as_mut_ptr(), self.0);
        fma(self, factor: Self, term: Self) -> Self = Self(_mm512_fmadd_ps(self.0, factor.0, term.0));
        sqrt(self) -> Self = Self(_mm512_sqrt_ps(self.0));
        abs(self) -> Self = Self(_mm512_abs_ps(self.0));
        sign(self) -> Self = Self(_mm512_and_ps(self.0, _mm512_set1_ps(-0.0)));
        xor(self, other: Self) -> Self = Self(_mm512_xor_ps(self.0, other.0));
        shl(self, bits: i32) -> Self =
            Self(_mm512_castsi512_ps(_mm512_sll_epi32(_mm512_castps_si512(self.0), _mm_cvtsi32_si128(bits))));
        is_negative(self) -> __mmask16 = _mm512_movepi32_mask(_mm512_castps_si512(self.0));
        below(self, other: Self) -> __mmask16 = _mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0);
        either(a: __mmask16, b: __mmask16) -> __mmask16 = _kor_mask16(a, b);
        select(mask: __mmask16, yes: Self, no: Self) -> Self = Self(_mm512_mask_blend_ps(mask, no.0, yes.0));
    }
}

#[derive(Clone, Copy)]
struct Ymm(__m256);

operators!(Ymm: Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);

impl Neg for Ymm {
    type Output = Self;
    methods! { neg(self) -> Self = Self(_mm256_sub_ps(_mm256_set1_ps(-0.0), self.0)); }
}

/// A mask is the sign bits.
impl Wide for Ymm {
    const LANES: usize = 8;
    type Mask = __m256;

    methods! {
        of(value: f32) -> Self = Self(_mm256_set1_ps(value));
        load(from: &[f32]) -> Self = Self(_mm256_loadu_ps(from[..8].as_ptr()));
        store(self, to: &mut [f32]) -> () = _mm256_storeu_ps(to[..8].as_mut_ptr(), self.0);
        fma(self, factor: Self, term: Self) -> Self = Self(_mm256_fmadd_ps(self.0, factor.0, term.0));
        sqrt(self) -> Self = Self(_mm256_sqrt_ps(self.0));
        abs(self) -> Self = Self(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0));
        sign(self) -> Self = Self(_mm256_and_ps(self.0, _mm256_set1_ps(-0.0)));
        xor(self, other: Self) -> Self = Self(_mm256_xor_ps(self.0, other.0));
        shl(self, bits: i32) -> Self =
            Self(_mm256_castsi256_ps(_mm256_sll_epi32(_mm256_castps_si256(self.0), _mm_cvtsi32_si128(bits))));
        below(self, other: Self) -> __m256 = _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0);
        either(a: __m256, b: __m256) -> __m256 = _mm256_or_ps(a, b);
        select(mask: __m256, yes: Self, no: Self) -> Self = Self(_mm256_blendv_ps(no.0, yes.0, mask));
    }

    #[inline(always)]
    fn is_negative(self) -> __m256 {
        self.0
    }
}

/// Two registers, whose independent instructions hide each other's latency.
#[derive(Clone, Copy)]
struct Two<V>(V, V);

macro_rules! on_both {
    ($($name:ident($($argument:ident),*);)*) => {$(
        #[inline(always)]
        fn $name(self $(, $argument: Self)*) -> Self {
            Self(self.0.$name($($argument.0),*), self.1.$name($($argument.1),*))
        }
    )*};
    ($($operator:ident $name:ident $arguments:tt),*) => {$(
        impl<V: Wide> $operator for Two<V> {
            type Output = Self;
            on_both!($name $arguments;);
        }
    )*};
}

on_both!(Add add(b), Sub sub(b), Mul mul(b), Div div(b), Neg neg());

impl<V: Wide> Wide for Two<V> {
    const LANES: usize = 2 * V::LANES;
    type Mask = [V::Mask; 2];

    on_both!(fma(b, c); sqrt(); abs(); sign(); xor(b););

    #[inline(always)]
    fn of(value: f32) -> Self {
        Self(V::of(value), V::of(value))
    }

    #[inline(always)]
    fn load(from: &[f32]) -> Self {
        Self(V::load(from), V::load(&from[V::LANES..]))
    }

    #[inline(always)]
    fn store(self, to: &mut [f32]) {
        self.0.store(to);
        self.1.store(&mut to[V::LANES..]);
    }

    #[inline(always)]
    fn shl(self, bits: i32) -> Self {
        Self(self.0.shl(bits), self.1.shl(bits))
    }

    #[inline(always)]
    fn is_negative(self) -> Self::Mask {
        [self.0.is_negative(), self.1.is_negative()]
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self::Mask {
        [self.0.below(other.0), self.1.below(other.1)]
    }

    #[inline(always)]
    fn either(a: Self::Mask, b: Self::Mask) -> Self::Mask {
        [V::either(a[0], b[0]), V::either(a[1], b[1])]
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(V::select(mask[0], yes.0, no.0), V::select(mask[1], yes.1, no.1))
    }
}

/// Asks for the batch of `COLUMNS` that lies so many further on.
#[inline(always)]
pub fn prefetch<const COLUMNS: usize>(batch: &[f32], ahead: usize) {
    for line in 0..2 * COLUMNS {
        let address = batch.as_ptr().wrapping_add(32 * COLUMNS * ahead + 16 * line);
        // SAFETY: every x86-64 has it, and it takes any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
}

/// A fit of the seeds through the hits in a field.
pub type Form = fn(f32, &[f32], &[f32], &mut [f32]);

/// The fit in one register and in two, if this CPU has the instruction set.
pub fn forms<const DISK: bool>(simd: Simd) -> Vec<Form> {
    macro_rules! form {
        ($features:literal, $type:ty) => {{
            #[target_feature(enable = $features)]
            fn run<const DISK: bool>(field: f32, seeds: &[f32], hits: &[f32], fits: &mut [f32]) {
                fit::<$type, DISK>(field, seeds, hits, fits);
            }
            // SAFETY: the match below has found the features.
            |field, seeds, hits, fits| unsafe { run::<DISK>(field, seeds, hits, fits) }
        }};
    }
    match simd.supported().map(|found| found.level()) {
        Ok(Simd::Avx512) => {
            vec![form!("avx512f,avx512dq", Zmm), form!("avx512f,avx512dq", Two<Zmm>)]
        }
        Ok(Simd::Avx2) => vec![form!("avx2,fma", Ymm), form!("avx2,fma", Two<Ymm>)],
        _ => Vec::new(),
    }
}
