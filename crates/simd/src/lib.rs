//! Lane types that wrap vector registers, and the choice of an instruction set at run time.
//!
//! The types of an instruction set cannot be named. They reach code only as the [`Isa`] parameter
//! of a [`Job`], which [`Supported::run`] starts after checking the CPU. Holding one therefore
//! proves that its instructions exist, and that is what makes their operations safe.
//!
//! Everything that a job calls must be `#[inline(always)]`. A function that is not inlined still
//! gives the right result, but is compiled without the instruction set and is many times slower.
//!
//! ```
//! use vicugna_simd::{Floats, Isa, Job, Supported};
//!
//! struct Hypotenuse(f32, f32);
//!
//! impl Job for Hypotenuse {
//!     type Output = f32;
//!
//!     #[inline(always)]
//!     fn run<I: Isa>(self) -> f32 {
//!         let (a, b) = (Floats::<I::F32>::splat(self.0), Floats::splat(self.1));
//!         (a * a + b * b).sqrt().lane(0)
//!     }
//! }
//!
//! assert_eq!(Supported::best().run(Hypotenuse(3.0, 4.0)), 5.0);
//! ```

mod dispatch;
mod integers;
mod isa;
mod lanes;
mod math;
mod pair;
mod register;
mod scalars;

pub use dispatch::{Job, Level, LevelError, Supported};
pub use lanes::{Floats, Integers, Mask};
#[doc(hidden)]
pub use math::Coefficients;
pub use math::{Formula, Function, Math, Operation, Step};
pub use register::{FloatRegister, IntegerMask, Isa, MaskRegister, Precision, Register};

/// No instruction set has more lanes than this, and each one's count divides it.
pub const MAX_LANES: usize = 32;

/// Starts to bring the cache line at `address` closer. Any address is allowed.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
