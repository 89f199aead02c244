//! The order between a queue and the streams of other code.

use std::sync::Arc;

use super::{RawDevice, RawQueue};
use crate::Error;
use crate::backend::ForeignStreams;
use crate::timeline::Work;

impl RawDevice {
    /// The driver's streams. A device that has none takes only the null `stream`, which stands for the host.
    fn streams_for(&self, stream: usize) -> Result<Option<Arc<dyn ForeignStreams>>, Error> {
        self.check_process()?;
        match self.0.driver.clone().foreign_streams() {
            None if stream != 0 => Err(Error::NoStreams(self.backend().name)),
            streams => Ok(streams),
        }
    }

    pub(crate) fn wait_for_streams(&self) -> Result<(), Error> {
        self.streams_for(0)?.map_or(Ok(()), |streams| streams.synchronize())
    }
}

impl RawQueue {
    /// # Safety
    /// The stream is alive, and is the device's.
    pub(crate) unsafe fn start_after(&self, stream: usize) -> Result<(), Error> {
        let Some(streams) = self.device().streams_for(stream)? else { return Ok(()) };
        // SAFETY: the caller vouches for the stream.
        let marker = unsafe { streams.record(stream)? };
        let timeline = self.own_timeline()?;
        let (point, outcome) =
            timeline.push(Work::default(), None, move |own, _| own.wait_for(&marker));
        self.complete(&point, 0, outcome)
    }

    /// # Safety
    /// The stream is alive, and is the device's.
    pub(crate) unsafe fn finish_before(&self, stream: usize) -> Result<(), Error> {
        let Some(streams) = self.device().streams_for(stream)? else { return self.end().wait() };
        let Some(marker) = self.end().device_marker()? else { return Ok(()) };
        // SAFETY: the caller vouches for the stream, and the marker is this device's.
        unsafe { streams.hold(stream, &marker) }
    }

    pub(crate) fn native_stream(&self) -> Result<Option<usize>, Error> {
        Ok(self.own_timeline()?.native_handle())
    }
}
