//! Platforms and their devices.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, Weak};

use vicugna_simd::Level;

use crate::backend::DeviceDriver;
use crate::timeline::Timeline;
use crate::{Backend, Error, Space, lock};

/// The devices of one backend.
#[derive(Debug)]
pub struct Platform<B>(PhantomData<B>);

impl<B: Backend> Platform<B> {
    /// The number of devices. If there is none, the error says what is missing.
    pub fn device_count() -> Result<usize, Error> {
        B::device_count()
    }

    /// A device, with default options.
    pub fn device(index: usize) -> Result<Device<B>, Error> {
        Self::device_with(index, &DeviceOptions::default())
    }

    /// A device. All handles with one index share their buffers, whatever their options.
    pub fn device_with(index: usize, options: &DeviceOptions) -> Result<Device<B>, Error> {
        let count = B::device_count()?;
        if index >= count {
            return Err(Error::NoSuchDevice { backend: B::NAME, index, count });
        }
        Ok(Device { index, driver: B::open(index, options)?, timelines: Arc::default() })
    }

    /// Every device.
    pub fn devices() -> Result<Vec<Device<B>>, Error> {
        (0..B::device_count()?).map(Self::device).collect()
    }
}

/// How a CPU device runs kernels. Other devices ignore it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceOptions {
    /// The threads of a parallel backend. By default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The instruction set. By default the one in `VICUGNA_SIMD`, or else the best.
    pub simd: Option<Level>,
    /// The threads in a warp: a power of two up to 64. By default 32.
    pub warp_size: Option<usize>,
}

/// What a device is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// The name that its maker gives it.
    pub name: String,
    /// The size of its memory in bytes.
    pub memory: usize,
    /// Whether its memory is the host's, so that a host buffer moves to it without a copy.
    pub shares_host_memory: bool,
    /// How it runs kernels.
    pub accelerator: Accelerator,
}

/// How a device runs kernels: the host's handle on the `A` that they see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accelerator {
    /// The instruction set, on a CPU.
    pub simd: Option<Level>,
    /// The value of `A::LANES`.
    pub lanes: usize,
    /// The threads of a CPU backend, or the multiprocessors of a GPU.
    pub units: usize,
    /// The threads in a warp.
    pub warp_size: usize,
    /// Whether it looks for races, overflow and other faults that other devices let pass.
    pub sanitizes: bool,
}

/// A handle on a device.
pub struct Device<B: Backend> {
    index: usize,
    pub(crate) driver: Arc<dyn DeviceDriver<B>>,
    /// Those of the queues made from this handle and its clones.
    timelines: Arc<Mutex<Vec<Weak<Timeline<B>>>>>,
}

impl<B: Backend> Device<B> {
    /// Its index on its platform.
    pub fn index(&self) -> usize {
        self.index
    }

    /// What it is.
    pub fn info(&self) -> &DeviceInfo {
        self.driver.info()
    }

    /// The bytes that can still be allocated, on the device or on its host.
    pub fn free_memory(&self, space: Space) -> Result<usize, Error> {
        self.driver.free_memory(space)
    }

    pub(crate) fn adopt(&self, timeline: &Arc<Timeline<B>>) {
        let mut timelines = lock(&self.timelines);
        timelines.retain(|timeline| timeline.strong_count() > 0);
        timelines.push(Arc::downgrade(timeline));
    }

    pub(crate) fn timelines(&self) -> Vec<Arc<Timeline<B>>> {
        lock(&self.timelines).iter().filter_map(Weak::upgrade).collect()
    }
}

impl<B: Backend> Clone for Device<B> {
    fn clone(&self) -> Self {
        Self { index: self.index, driver: self.driver.clone(), timelines: self.timelines.clone() }
    }
}

impl<B: Backend> fmt::Debug for Device<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} device {} ({})", B::NAME, self.index, self.info().name)
    }
}
