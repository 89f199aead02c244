//! Backends whose identity is known only at run time.
//!
//! Code that is generic over [`Backend`] is compiled once for each. A large body of such code can
//! be compiled just twice instead: for the backends that run rustc's code, and for those that trace.

use std::sync::Arc;

use crate::backend::DeviceDriver;
use crate::{Backend, Device, DeviceOptions, Error, QueueKind};

/// Stands for any backend with this [`Backend::IS_NATIVE`]. Its devices come from [`AnyDevice::of`].
#[derive(Debug)]
pub enum AnyBackend<const IS_NATIVE: bool> {}

// SAFETY: it opens no device. Each that it is given belongs to a backend that keeps the contract.
unsafe impl<const IS_NATIVE: bool> Backend for AnyBackend<IS_NATIVE> {
    const NAME: &'static str = "any";
    const QUEUE: QueueKind = QueueKind::NonBlocking;
    const IS_NATIVE: bool = IS_NATIVE;

    fn device_count() -> Result<usize, Error> {
        Err(no_platform())
    }

    fn open(_: usize, _: &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error> {
        Err(no_platform())
    }
}

fn no_platform() -> Error {
    let reason = "it has no devices of its own; pass one to `AnyDevice::of`".to_owned();
    Error::Unavailable { backend: AnyBackend::<true>::NAME, reason }
}

/// A device of any backend.
#[derive(Clone, Debug)]
pub enum AnyDevice {
    /// One that runs the functions that rustc compiled.
    Native(Device<AnyBackend<true>>),
    /// One that traces kernels.
    Traced(Device<AnyBackend<false>>),
}

impl AnyDevice {
    /// Another handle on `device`.
    pub fn of<B: Backend>(device: &Device<B>) -> Self {
        if B::IS_NATIVE {
            Self::Native(Device::from_raw(device.raw()).clone())
        } else {
            Self::Traced(Device::from_raw(device.raw()).clone())
        }
    }
}
