//! What not every device can do.

use std::fmt;

/// Something that a device may lack. `DeviceInfo::has` tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// Kernels with `f64`.
    Float64,
    /// Atomics on 64 bits.
    Atomics64,
    /// `Acc::fence_device`.
    DeviceFence,
    /// Arithmetic on subnormal floats. A device that lacks it takes them for zeros.
    Subnormals,
    /// Warps of several threads. A device that lacks them has warps of one.
    Warps,
    /// `Event::elapsed_since`.
    EventTimes,
    /// `Queue::enqueue_native`.
    NativeCalls,
    /// Local arrays of [`Feature::LARGE_LOCAL_BYTES`] in each thread, with computed indices.
    LargeLocalArrays,
}

impl Feature {
    /// All of them.
    pub const ALL: &[Self] = {
        use Feature::*;
        &[
            Float64,
            Atomics64,
            DeviceFence,
            Subnormals,
            Warps,
            EventTimes,
            NativeCalls,
            LargeLocalArrays,
        ]
    };

    /// The size of [`Self::LargeLocalArrays`].
    pub const LARGE_LOCAL_BYTES: usize = 64 << 10;
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Float64 => "f64",
            Self::Atomics64 => "64-bit atomics",
            Self::DeviceFence => "fences across blocks",
            Self::Subnormals => "subnormal floats",
            Self::Warps => "warps of several threads",
            Self::EventTimes => "timed events",
            Self::NativeCalls => "native calls",
            Self::LargeLocalArrays => "local arrays of 64 KiB",
        })
    }
}

/// Which of a backend's devices have a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// All of them.
    Always,
    /// Those with this.
    With(&'static str),
    /// None.
    Never,
}
