//! The choice of a backend at run time.

use std::fmt;
use std::str::FromStr;

use crate::auto::{Verdict, consider, say_once};
use crate::{AnyDevice, Backend, Error, Feature, Platform, with_backend};

/// The backends that are features of the same name.
const OPTIONAL: [&str; 5] = ["checked", "cuda", "hip", "rayon", "wgpu"];

/// One of the backends in this build.
///
/// It parses from a backend's name, or from `auto` for [`Self::best`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendKind {
    /// The interpreter that looks for faults.
    #[cfg(feature = "checked")]
    Checked,
    /// One CPU thread.
    Serial,
    /// All CPU cores.
    #[cfg(feature = "rayon")]
    Rayon,
    /// Any GPU that has Vulkan, Metal or DX12.
    #[cfg(feature = "wgpu")]
    Wgpu,
    /// AMD GPUs.
    #[cfg(feature = "hip")]
    Hip,
    /// NVIDIA GPUs.
    #[cfg(feature = "cuda")]
    Cuda,
}

impl BackendKind {
    /// All of them, from the slowest to the fastest.
    pub const ALL: &[Self] = &[
        #[cfg(feature = "checked")]
        Self::Checked,
        Self::Serial,
        #[cfg(feature = "rayon")]
        Self::Rayon,
        #[cfg(feature = "wgpu")]
        Self::Wgpu,
        #[cfg(feature = "hip")]
        Self::Hip,
        #[cfg(feature = "cuda")]
        Self::Cuda,
    ];

    /// The fastest that has a device: a real GPU if there is one, or else the CPU.
    ///
    /// If it passes over a GPU, it says why on standard error, once in a process.
    pub fn best() -> Self {
        Self::best_with(&[])
    }

    /// [`Self::best`] among those whose first device has all these features.
    ///
    /// ```
    /// use vicugna::{BackendKind, Feature};
    ///
    /// let device = BackendKind::best_with(&[Feature::Float64]).device(0)?;
    /// assert!(vicugna::with_device!(device, device => device.info().has(Feature::Float64)));
    /// # Ok::<(), vicugna::Error>(())
    /// ```
    pub fn best_with(needs: &[Feature]) -> Self {
        for &kind in Self::ALL.iter().rev() {
            match with_backend!(kind, B => consider::<B>(needs)) {
                Verdict::Suitable => return kind,
                Verdict::Absent => {}
                Verdict::PassedOver(reason) => say_once(reason),
            }
        }
        Self::Serial
    }

    /// The backend of this name, or for `auto` the best that has these features.
    pub fn named(name: &str, needs: &[Feature]) -> Result<Self, Error> {
        if name.eq_ignore_ascii_case("auto") {
            return Ok(Self::best_with(needs));
        }
        let found = Self::ALL.iter().find(|kind| kind.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            if let Some(backend) =
                OPTIONAL.into_iter().find(|known| known.eq_ignore_ascii_case(name))
            {
                let reason = format!("this build lacks it; build with `--features {backend}`");
                return Error::Unavailable { backend, reason };
            }
            let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
            Error::UnknownBackend {
                name: name.to_owned(),
                known: format!("auto, {}", names.join(", ")),
            }
        })
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        with_backend!(self, B => B::NAME)
    }

    /// The number of its devices. If there is none, the error says what is missing.
    pub fn device_count(self) -> Result<usize, Error> {
        with_backend!(self, B => B::device_count())
    }

    /// Opens one of its devices, for [`with_device!`](crate::with_device).
    pub fn device(self, index: usize) -> Result<AnyDevice, Error> {
        with_backend!(self, B => Ok(AnyDevice::of(&Platform::<B>::device(index)?)))
    }
}

impl fmt::Display for BackendKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for BackendKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::named(name, &[])
    }
}

/// Evaluates an expression with a type name bound to the backend that a [`BackendKind`] stands for.
///
/// ```
/// use vicugna::{Backend, BackendKind, Error, Platform, with_backend};
///
/// fn describe<B: Backend>() -> Result<String, Error> {
///     Ok(format!("{} lanes", Platform::<B>::device(0)?.info().accelerator.lanes))
/// }
///
/// let kind: BackendKind = "auto".parse()?;
/// assert!(with_backend!(kind, B => describe::<B>())?.ends_with("lanes"));
/// # Ok::<(), Error>(())
/// ```
#[macro_export]
macro_rules! with_backend {
    ($kind:expr, $backend:ident => $body:expr) => {{
        let kind: $crate::BackendKind = $kind;
        $crate::__private::arms::cuda!(Cuda, cuda_async, kind, $backend => $body,
        $crate::__private::arms::hip!(Hip, hip_async, kind, $backend => $body,
        $crate::__private::arms::wgpu!(Wgpu, wgpu_async, kind, $backend => $body,
        $crate::__private::arms::rayon!(Rayon, rayon_async, kind, $backend => $body,
        $crate::__private::arms::checked!(Checked, checked_sync, kind, $backend => $body, {
            let _ = kind;
            type $backend = $crate::serial_sync::Backend;
            $body
        })))))
    }};
}

/// Evaluates an expression with a name bound to the typed device in an [`AnyDevice`].
///
/// The expression is compiled twice, however many backends the build has.
///
/// ```
/// use vicugna::prelude::*;
/// use vicugna::{BackendKind, Queue, with_device};
///
/// let values = with_device!(BackendKind::best().device(0)?, device => {
///     let queue = Queue::new(&device)?;
///     queue.download(&queue.upload(&[1, 2])?)?
/// });
/// assert_eq!(values, [1, 2]);
/// # Ok::<(), vicugna::Error>(())
/// ```
#[macro_export]
macro_rules! with_device {
    ($any:expr, $device:ident => $body:expr) => {
        match $any {
            $crate::AnyDevice::Native($device) => $body,
            $crate::AnyDevice::Traced($device) => $body,
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __backend_arm {
    ($variant:ident, $namespace:ident, $kind:ident, $backend:ident => $body:expr, $otherwise:expr) => {
        if $kind == $crate::BackendKind::$variant {
            type $backend = $crate::$namespace::Backend;
            $body
        } else {
            $otherwise
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __skipped_arm {
    ($variant:ident, $namespace:ident, $kind:ident, $backend:ident => $body:expr, $otherwise:expr) => {
        $otherwise
    };
}

/// The arms of [`with_backend!`]. A `cfg` inside that macro would test the features of its caller.
pub mod arms {
    #[cfg(feature = "checked")]
    pub use crate::__backend_arm as checked;
    #[cfg(feature = "cuda")]
    pub use crate::__backend_arm as cuda;
    #[cfg(feature = "rayon")]
    pub use crate::__backend_arm as rayon;
    #[cfg(feature = "hip")]
    pub use crate::__backend_arm as hip;
    #[cfg(feature = "wgpu")]
    pub use crate::__backend_arm as wgpu;
    #[cfg(not(feature = "checked"))]
    pub use crate::__skipped_arm as checked;
    #[cfg(not(feature = "cuda"))]
    pub use crate::__skipped_arm as cuda;
    #[cfg(not(feature = "rayon"))]
    pub use crate::__skipped_arm as rayon;
    #[cfg(not(feature = "hip"))]
    pub use crate::__skipped_arm as hip;
    #[cfg(not(feature = "wgpu"))]
    pub use crate::__skipped_arm as wgpu;
}
