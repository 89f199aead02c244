//! A device of any backend.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use crate::backend::DeviceDriver;
use crate::fork::Process;
use crate::measure::Row;
use crate::resources::Resources;
use crate::timeline::{Point, Timeline};
use crate::{Backend, CacheStats, DeviceInfo, DeviceOptions, Error, QueueKind, Space, lock};

/// The dropped queues that a handle keeps for reuse. On a CPU each has a thread.
const MAX_IDLE_QUEUES: usize = 32;

type Open = fn(usize, &DeviceOptions) -> Result<Arc<dyn DeviceDriver>, Error>;

/// The process that first opened a GPU of each backend. No driver works in its children.
static GPU_OWNERS: Mutex<BTreeMap<TypeId, Process>> = Mutex::new(BTreeMap::new());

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

/// Every buffer changes its count of references. The alignment keeps that out of the fields' cache lines.
#[repr(align(128))]
pub(crate) struct Handle {
    backend: BackendTable,
    index: usize,
    pub driver: Arc<dyn DeviceDriver>,
    pub resources: Arc<Resources>,
    /// The only process that can use it, if it is a GPU.
    owner: Option<Process>,
    idle: Mutex<Vec<(QueueKind, Arc<Timeline>)>>,
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.owner.is_some_and(Process::is_ancestor) {
            // To free them would call a driver that does not work in this process.
            let idle = std::mem::take(&mut *lock(&self.idle));
            std::mem::forget((self.driver.clone(), self.resources.clone(), idle));
        }
    }
}

impl RawDevice {
    pub(crate) fn open(
        backend: BackendTable,
        index: usize,
        options: &DeviceOptions,
    ) -> Result<Self, Error> {
        lock(&GPU_OWNERS).get(&backend.id).map_or(Ok(()), |owner| owner.check())?;
        let count = (backend.device_count)()?;
        if index >= count {
            return Err(Error::NoSuchDevice { backend: backend.name, index, count });
        }
        let driver = (backend.open)(index, options)?;
        let resources = Resources::of(backend.id, index, driver.info());
        let owner = (!driver.info().shares_host_memory).then(Process::current);
        lock(&GPU_OWNERS).extend(owner.map(|owner| (backend.id, owner)));
        let idle = Mutex::default();
        Ok(Self(Arc::new(Handle { backend, index, driver, resources, owner, idle })))
    }

    /// Refuses a GPU that was inherited from a parent process.
    pub(crate) fn check_process(&self) -> Result<(), Error> {
        self.0.owner.map_or(Ok(()), Process::check)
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
        self.check_process()?;
        let ends: Vec<_> = self.0.resources.timelines().iter().map(Timeline::end).collect();
        ends.iter().try_for_each(|end| end.is_done().map(drop))?;
        ends.iter().try_for_each(Point::wait)?;
        ends.iter().find_map(Point::announce_failure).map_or(Ok(()), Err)
    }

    pub(crate) fn cache_stats(&self, space: Space) -> CacheStats {
        self.0.resources.cache(space).stats()
    }

    pub(crate) fn set_cache_limit(&self, space: Space, bytes: usize) {
        let evicted = self.0.resources.cache(space).set_limit(bytes);
        drop(evicted);
    }

    /// The timeline for a new queue.
    pub(crate) fn timeline(&self, kind: QueueKind) -> Result<Arc<Timeline>, Error> {
        self.check_process()?;
        let mut idle = lock(&self.0.idle);
        idle.retain(|(_, timeline)| !timeline.process.is_ancestor());
        if let Some(found) = idle.iter().rposition(|idle| idle.0 == kind) {
            return Ok(idle.swap_remove(found).1);
        }
        drop(idle);
        let mut stream = self.0.driver.clone().stream(kind)?;
        let row = Row::open(self, &mut *stream)?;
        let timeline = Timeline::new(stream, kind, row);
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
