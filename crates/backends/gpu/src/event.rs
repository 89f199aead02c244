//! The driver's events, which are reused.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use vicugna_runtime::backend::{Marker, Timing};
use vicugna_runtime::{Error, lock};

use crate::Driver;
use crate::device::Gpu;
use crate::gather::HeldMarker;

const MAX_IDLE_EVENTS: usize = 1024;

pub struct GpuEvent<D: Driver> {
    gpu: Arc<Gpu<D>>,
    timing: Timing,
    /// It is taken on drop.
    handle: Option<D::Event>,
}

impl<D: Driver> GpuEvent<D> {
    /// # Safety
    /// The stream is alive, and is one of `gpu`'s.
    pub unsafe fn record(
        gpu: Arc<Gpu<D>>,
        stream: D::Stream,
        timing: Timing,
    ) -> Result<Self, Error> {
        let idle = lock(&gpu.idle_events[timing as usize]).pop();
        let mut handle = idle.map_or_else(|| gpu.driver.create_event(timing), Ok)?;
        // SAFETY: the caller's, and the handle is this event's own.
        let recorded = unsafe { gpu.driver.record_event(&mut handle, stream) };
        let event = Self { gpu, timing, handle: Some(handle) };
        recorded.map(|()| event)
    }

    pub fn handle(&self) -> &D::Event {
        self.handle.as_ref().expect("it is not dropped")
    }
}

/// Holds later work on `stream` back until `marker` is reached.
///
/// # Safety
/// The stream is alive, and is one of the driver's.
pub unsafe fn hold_back<D: Driver>(
    driver: &D,
    stream: D::Stream,
    marker: &Arc<dyn Marker>,
) -> Result<(), Error> {
    let any = &**marker as &dyn Any;
    let event = match any.downcast_ref::<HeldMarker<D>>() {
        Some(held) => Some(held.event()?),
        None => any.downcast_ref::<GpuEvent<D>>(),
    };
    match event {
        // SAFETY: both handles are alive, and the driver lets the event be reused afterwards.
        Some(event) => unsafe { driver.wait_for_event(stream, event.handle()) },
        None => marker.wait(),
    }
}

impl<D: Driver> Marker for GpuEvent<D> {
    fn wait(&self) -> Result<(), Error> {
        // SAFETY: the handle is this event's own.
        unsafe { self.gpu.driver.synchronize_event(self.handle()) }
    }

    fn is_reached(&self) -> bool {
        // SAFETY: the handle is this event's own.
        unsafe { !self.gpu.driver.is_event_pending(self.handle()) }
    }

    fn elapsed_since(&self, start: &dyn Marker) -> Result<Duration, Error> {
        let start: &Self = (start as &dyn Any).downcast_ref().ok_or(Error::NotRecorded)?;
        // SAFETY: both handles are alive. The driver refuses events of two devices.
        let milliseconds = unsafe { self.gpu.driver.milliseconds(start.handle(), self.handle())? };
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl<D: Driver> Drop for GpuEvent<D> {
    fn drop(&mut self) {
        let mut idle = lock(&self.gpu.idle_events[self.timing as usize]);
        if idle.len() < MAX_IDLE_EVENTS {
            idle.extend(self.handle.take());
        } else {
            // SAFETY: the handle is this event's own.
            unsafe { self.gpu.driver.destroy_event(self.handle()) }
        }
    }
}
