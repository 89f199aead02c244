//! Platforms and their devices.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use vicugna_simd::Level;
use vicugna_workdiv::Limits;

use crate::backend::DeviceDriver;
use crate::measure::Row;
use crate::resources::Resources;
use crate::timeline::{Point, Timeline};
use crate::{Backend, CacheStats, Error, Feature, QueueKind, Space, lock};

/// The dropped queues that a handle keeps for reuse. On a CPU each has a thread.
const MAX_IDLE_QUEUES: usize = 32;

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
        let driver = B::open(index, options)?;
        let resources = Resources::of(index, driver.info());
        Ok(Device(Arc::new(Handle { index, driver, resources, idle: Mutex::default() })))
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
    /// Whether it is a program that imitates a GPU, and so is slow.
    pub is_emulated: bool,
    /// What it cannot do.
    pub lacks: Vec<Feature>,
    /// The size of the largest buffer or collection that a kernel can take.
    pub max_view_bytes: usize,
    /// The largest work division that it runs.
    pub limits: Limits,
    /// How it runs kernels.
    pub accelerator: Accelerator,
}

impl DeviceInfo {
    /// Whether it has a feature.
    pub fn has(&self, feature: Feature) -> bool {
        !self.lacks.contains(&feature)
    }
}

/// How a device runs kernels: the host's handle on the `A` that they see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accelerator {
    /// The instruction set, on a CPU.
    pub simd: Option<Level>,
    /// The value of `A::LANES`.
    pub lanes: usize,
    /// The threads of a CPU backend, or the multiprocessors of a GPU. Under wgpu it can be a guess.
    pub units: usize,
    /// The threads in a warp.
    pub warp_size: usize,
    /// Whether it looks for races, overflow and other faults that other devices let pass.
    pub sanitizes: bool,
}

/// A handle on a device.
pub struct Device<B: Backend>(pub(crate) Arc<Handle<B>>);

pub(crate) struct Handle<B: Backend> {
    index: usize,
    pub driver: Arc<dyn DeviceDriver<B>>,
    pub resources: Arc<Resources<B>>,
    idle: Mutex<Vec<(QueueKind, Arc<Timeline<B>>)>>,
}

impl<B: Backend> Device<B> {
    /// Its index on its platform.
    pub fn index(&self) -> usize {
        self.0.index
    }

    /// What it is.
    pub fn info(&self) -> &DeviceInfo {
        self.0.driver.info()
    }

    /// The bytes that the driver has left, on the device or on its host. Cached blocks count as used.
    pub fn free_memory(&self, space: Space) -> Result<usize, Error> {
        self.0.driver.free_memory(space)
    }

    /// Blocks until the work so far on all its queues is done, and reports a failure of any.
    ///
    /// Each queue still reports its own failure at its next wait.
    pub fn wait(&self) -> Result<(), Error> {
        let ends: Vec<_> = self.0.resources.timelines().iter().map(Timeline::end).collect();
        ends.iter().try_for_each(|end| end.is_done().map(drop))?;
        ends.iter().try_for_each(Point::wait)?;
        ends.iter().find_map(Point::announce_failure).map_or(Ok(()), Err)
    }

    /// The state of the allocator's cache. On a CPU both spaces share one.
    pub fn cache_stats(&self, space: Space) -> CacheStats {
        self.0.resources.cache(space).stats
    }

    /// Sets the most bytes that are kept for reuse, and frees the rest. Zero turns the cache off.
    pub fn set_cache_limit(&self, space: Space, bytes: usize) {
        let mut cache = self.0.resources.cache(space);
        cache.stats.limit = bytes;
        let evicted = cache.shrink(bytes);
        drop(cache);
        drop(evicted);
    }

    /// The timeline for a new queue.
    pub(crate) fn timeline(&self, kind: QueueKind) -> Result<Arc<Timeline<B>>, Error> {
        let mut idle = lock(&self.0.idle);
        if let Some(found) = idle.iter().rposition(|idle| idle.0 == kind) {
            return Ok(idle.swap_remove(found).1);
        }
        drop(idle);
        let mut stream = self.0.driver.clone().stream(kind)?;
        let row = Row::open(self, &mut *stream)?;
        let timeline = Timeline::new(stream, row);
        self.0.resources.adopt(&timeline);
        Ok(timeline)
    }

    /// Keeps the timeline of a dropped queue, which has no work and no failure left.
    pub(crate) fn recycle(&self, kind: QueueKind, timeline: &Arc<Timeline<B>>) {
        let mut idle = lock(&self.0.idle);
        if idle.len() < MAX_IDLE_QUEUES {
            idle.push((kind, timeline.clone()));
        }
    }
}

impl<B: Backend> Clone for Device<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B: Backend> fmt::Debug for Device<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} device {} ({})", B::NAME, self.index(), self.info().name)
    }
}
