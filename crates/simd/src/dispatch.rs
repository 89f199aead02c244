//! The choice of an instruction set.

use std::fmt;
use std::str::FromStr;

use crate::{Isa, MaskRegister, isa};

/// Work that is compiled once for each instruction set.
pub trait Job {
    /// The result.
    type Output;

    /// Does the work. Mark it `#[inline(always)]`.
    fn run<I: Isa>(self) -> Self::Output;
}

/// An instruction set, which this CPU may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// AVX-512 F, DQ, BW and VL.
    Avx512,
    /// AVX2 and FMA.
    Avx2,
    /// Arm's Advanced SIMD.
    Neon,
    /// Whatever the build's target has.
    Portable,
}

/// Why an instruction set cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LevelError {
    /// No instruction set has this name.
    #[error("{0:?} is not an instruction set; use avx512, avx2, neon or portable")]
    Unknown(String),
    /// The CPU lacks it.
    #[error("this CPU lacks {0}; the best that it has is {best}", best = Supported::best().level())]
    Absent(Level),
}

impl Level {
    /// Every level, the fastest first.
    pub const ALL: [Self; 4] = [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];

    /// The name, as [`FromStr`] reads it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Portable => "portable",
        }
    }

    /// Checks that this CPU has the level.
    pub fn supported(self) -> Result<Supported, LevelError> {
        let is_present = match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => isa::avx512::is_present(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => isa::avx2::is_present(),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => isa::neon::is_present(),
            level => level == Self::Portable,
        };
        if is_present { Ok(Supported(self)) } else { Err(LevelError::Absent(self)) }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Level {
    type Err = LevelError;

    fn from_str(name: &str) -> Result<Self, LevelError> {
        let found = Self::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| LevelError::Unknown(name.to_owned()))
    }
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Supported(Level);

impl Supported {
    /// All of them, the fastest first.
    pub fn all() -> impl Iterator<Item = Self> {
        Level::ALL.into_iter().filter_map(|level| level.supported().ok())
    }

    /// The fastest.
    pub fn best() -> Self {
        Self::all().next().unwrap_or(Self(Level::Portable))
    }

    /// Which one it is.
    pub fn level(self) -> Level {
        self.0
    }

    /// The number of lanes in its types.
    pub fn lanes(self) -> usize {
        struct Count;
        impl Job for Count {
            type Output = usize;
            fn run<I: Isa>(self) -> usize {
                I::Mask::LANES
            }
        }
        self.run(Count)
    }

    /// Runs `job` with this instruction set.
    #[inline]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `Level::supported` found these features before it made `self`.
            Level::Avx512 => unsafe { isa::avx512::run(job) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Level::Avx2 => unsafe { isa::avx2::run(job) },
            #[cfg(target_arch = "aarch64")]
            // SAFETY: as above.
            Level::Neon => unsafe { isa::neon::run(job) },
            _ => isa::portable::run(job),
        }
    }
}
