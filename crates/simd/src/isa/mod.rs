//! One file per instruction set, each with the same four types.

/// Implements methods as expressions over intrinsics. `a`, `b` and `c` name the raw registers.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($($method:ident($a:ident $(, $b:ident)* $(; $extra:ident: $ty:ty)?) -> $out:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $b: Self)* $(, $extra: $ty)?) -> $out {
            let ($a, $($b,)*) = (self.0, $($b.0,)*);
            // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
            unsafe { <$out>::wrap($body) }
        }
    )*};
}

/// Implements `splat` as an expression over intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! splat {
    ($value:ident: $ty:ty = $body:expr) => {
        #[inline(always)]
        fn splat($value: $ty) -> Self {
            // SAFETY: this type reaches code only through `Supported::run`, which checked the CPU.
            Self(unsafe { $body })
        }
    };
}

/// Declares wrappers of raw registers.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! registers {
    ($($name:ident($raw:ty)),*) => {$(
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name($raw);

        impl crate::register::sealed::Sealed for $name {}

        impl $name {
            #[inline(always)]
            fn wrap(raw: $raw) -> Self {
                Self(raw)
            }
        }
    )*};
}

/// Makes the caller align its frame to a cache line. LLVM does not do so for spills alone, and then
/// most spills of a wide register straddle two lines.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn align_stack() {
    #[repr(align(64))]
    struct Line([u8; 1]);
    std::hint::black_box(&mut Line([0]).0);
}

#[cfg(target_arch = "x86_64")]
pub mod avx2;
#[cfg(target_arch = "x86_64")]
pub mod avx512;
#[cfg(target_arch = "aarch64")]
pub mod neon;
pub mod portable;
