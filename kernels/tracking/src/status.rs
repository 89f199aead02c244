//! How the work on a track ended.

use std::fmt;

use vicugna::prelude::*;

/// How the work on a track ended. Lanes and buffers hold it as a `u32`.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It reached its target, or was fitted.
    Ok,
    /// The steps ran out first, as they do for a surface that it never meets.
    StepLimit,
    /// It stopped within a millimetre of the edge of the field, or started outside.
    LeftField,
    /// A value is not finite, a variance is not positive or is lost in rounding, no step is short
    /// enough, or a fit does not converge.
    Diverged,
    /// Its first site has no hit, or its hits do not determine a direction, so that there is no seed.
    TooFewHits,
}

#[device]
impl Status {
    /// Its number, in every lane.
    pub fn lanes<U: Lanes<Scalar = u32>>(self) -> U {
        U::splat(self as u32)
    }

    /// `status`, with this one in the `failed` lanes that were still [`Self::Ok`].
    pub fn mark<U: Lanes<Scalar = u32>>(self, failed: U::Mask, status: U) -> U {
        (failed & status.equals(Self::Ok as u32)).select(self.lanes(), status)
    }
}

impl Status {
    /// Each of them, in the order of their numbers.
    pub const ALL: [Self; 5] =
        [Self::Ok, Self::StepLimit, Self::LeftField, Self::Diverged, Self::TooFewHits];

    /// The one with this number.
    pub fn of(number: u32) -> Self {
        Self::ALL.get(number as usize).copied().unwrap_or(Self::Diverged)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "ok",
            Self::StepLimit => "step-limit",
            Self::LeftField => "left-field",
            Self::Diverged => "diverged",
            Self::TooFewHits => "too-few-hits",
        })
    }
}
