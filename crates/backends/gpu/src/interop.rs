//! The memory and streams of other libraries.

use std::sync::Arc;

use vicugna_runtime::backend::{ForeignStreams, Marker, Timing};
use vicugna_runtime::{Error, Space};

use crate::Driver;
use crate::device::Gpu;
use crate::event::{GpuEvent, hold_back};

/// The calls of a driver whose streams `S` and whose pointers are those of the vendor's libraries.
pub trait Interop<S> {
    /// The stream that those libraries know by this handle.
    fn stream_of(&self, handle: usize) -> S;

    /// The handle by which they know a stream.
    fn handle_of(&self, stream: S) -> usize;

    /// As [`DeviceDriver::check_foreign`](vicugna_runtime::backend::DeviceDriver::check_foreign).
    fn check_pointer(&self, space: Space, address: u64) -> Result<(), Error>;

    /// Blocks until all work on the device is done.
    fn synchronize(&self) -> Result<(), Error>;
}

impl<D: Driver> Gpu<D> {
    pub(crate) fn interop(&self) -> Result<&dyn Interop<D::Stream>, Error> {
        let reason = "this backend has no pointers; upload the data instead";
        self.driver.interop().ok_or_else(|| Error::ForeignMemory(reason.into()))
    }
}

impl<D: Driver> ForeignStreams for Gpu<D> {
    unsafe fn record(self: Arc<Self>, stream: usize) -> Result<Arc<dyn Marker>, Error> {
        let stream = self.interop()?.stream_of(stream);
        // SAFETY: the caller vouches for the stream.
        Ok(Arc::new(unsafe { GpuEvent::record(self, stream, Timing::Off)? }))
    }

    unsafe fn hold(&self, stream: usize, marker: &Arc<dyn Marker>) -> Result<(), Error> {
        // SAFETY: the caller vouches for the stream.
        unsafe { hold_back(&self.driver, self.interop()?.stream_of(stream), marker) }
    }

    fn synchronize(&self) -> Result<(), Error> {
        self.interop()?.synchronize()
    }
}
