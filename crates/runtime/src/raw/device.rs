//! A device of any backend.

use std::any::TypeId;
use std::fmt;
use std::sync::{Arc, Mutex};

use crate::backend::DeviceDriver;
use crate::measure::Row;
use crate::resources::Resources;
use crate::timeline::{Point, Timeline};
use crate::{Backend, CacheStats, DeviceInfo, DeviceOptions, Error, QueueKind, Space, lock};

/// The dropped queues that a handle keeps for reuse. On a CPU each has a thread.
const MAX_IDLE_QUEUES: usize = 32;

type Open = fn(usize, &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error>;

/// The items of a [`Backend`], as values.
#[derive(Clone, Copy)]
pub(crate) struct BackendTable {
    pub id: TypeId,
    pub name: &'static str,
    pub queue: QueueKind,
    pub is_native: bool,
    device_count: fn() -> Result<usize, Error>,
    open: Open,
}

impl BackendTable {
    pub fn of<B: Backend>() -> Self {
        Self {
            id: TypeId::of::<B>(),
            name: B::NAME,
            queue: B::QUEUE,
            is_native: B::IS_NATIVE,
            device_count: B::device_count,
            open: B::open,
        }
    }
}

/// What a [`Device`](crate::Device) holds. Its methods are documented there.
#[derive(Clone)]
pub struct RawDevice(pub(crate) Arc<Handle>);

pub(crate) struct Handle {
    backend: BackendTable,
    index: usize,
    pub driver: Arc<dyn DeviceDriver>,
    pub resources: Arc<Resources>,
    idle: Mutex<Vec<(QueueKind, Arc<Timeline>)>>,
}

impl RawDevice {
    pub(crate) fn open(
        backend: BackendTable,
        index: usize,
        options: &DeviceOptions,
    ) -> Result<Self, Error> {
        let count = (backend.device_count)()?;
        if index >= count {
            return Err(Error::NoSuchDevice { backend: backend.name, index, count });
        }
        let driver = (backend.open)(index, options)?;
        let resources = Resources::of(backend.id, index, driver.info());
        Ok(Self(Arc::new(Handle { backend, index, driver, resources, idle: Mutex::default() })))
    }

    pub(crate) fn backend(&self) -> &BackendTable {
        &self.0.backend
    }

    pub(crate) fn index(&self) -> usize {
        self.0.index
    }

    pub(crate) fn info(&self) -> &DeviceInfo {
        self.0.driver.info()
    }

    pub(crate) fn wait(&self) -> Result<(), Error> {
        let ends: Vec<_> = self.0.resources.timelines().iter().map(Timeline::end).collect();
        ends.iter().try_for_each(|end| end.is_done().map(drop))?;
        ends.iter().try_for_each(Point::wait)?;
        ends.iter().find_map(Point::announce_failure).map_or(Ok(()), Err)
    }

    pub(crate) fn cache_stats(&self, space: Space) -> CacheStats {
        self.0.resources.cache(space).stats
    }

    pub(crate) fn set_cache_limit(&self, space: Space, bytes: usize) {
        let mut cache = self.0.resources.cache(space);
        cache.stats.limit = bytes;
        let evicted = cache.shrink(bytes);
        drop(cache);
        drop(evicted);
    }

    /// The timeline for a new queue.
    pub(crate) fn timeline(&self, kind: QueueKind) -> Result<Arc<Timeline>, Error> {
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
    pub(crate) fn recycle(&self, kind: QueueKind, timeline: &Arc<Timeline>) {
        let mut idle = lock(&self.0.idle);
        if idle.len() < MAX_IDLE_QUEUES {
            idle.push((kind, timeline.clone()));
        }
    }
}

impl fmt::Debug for RawDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} device {} ({})", self.backend().name, self.index(), self.info().name)
    }
}
