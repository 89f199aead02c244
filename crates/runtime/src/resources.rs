//! What all handles on one device share: its queues, its memory and its tunings.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use crate::backend::DeviceDriver;
use crate::cache::{Block, Cache};
use crate::measure::Tunings;
use crate::timeline::{Point, Timeline};
use crate::{DeviceInfo, Error, Space, lock};

/// By default a cache keeps at most this part of the device's memory.
const CACHE_SHARE: usize = 8;
/// Other processes need the host's memory too.
const MAX_HOST_CACHE: usize = 2 << 30;

type Registry = BTreeMap<(TypeId, usize), Weak<Resources>>;

pub struct Resources {
    timelines: Mutex<Vec<Weak<Timeline>>>,
    pub tunings: Tunings,
    host: Cache,
    /// None if the device uses the host's memory.
    device: Option<Cache>,
}

impl Resources {
    /// Those of a device. They last as long as any handle or buffer.
    pub fn of(backend: TypeId, index: usize, info: &DeviceInfo) -> Arc<Self> {
        static OPEN: Mutex<Registry> = Mutex::new(BTreeMap::new());
        let key = (backend, index);
        let mut open = lock(&OPEN);
        let known = open.get(&key).and_then(Weak::upgrade);
        known.unwrap_or_else(|| {
            let limit = info.memory / CACHE_SHARE;
            let resources = Arc::new(Self {
                timelines: Mutex::default(),
                tunings: Tunings::default(),
                host: Cache::new(limit.min(MAX_HOST_CACHE)),
                device: (!info.shares_host_memory).then(|| Cache::new(limit)),
            });
            open.insert(key, Arc::downgrade(&resources));
            resources
        })
    }

    pub fn adopt(&self, timeline: &Arc<Timeline>) {
        let mut timelines = lock(&self.timelines);
        timelines.retain(|timeline| timeline.strong_count() > 0);
        timelines.push(Arc::downgrade(timeline));
    }

    pub fn timelines(&self) -> Vec<Arc<Timeline>> {
        let timelines = lock(&self.timelines);
        timelines.iter().filter_map(Weak::upgrade).filter(|it| !it.process.is_ancestor()).collect()
    }

    pub fn cache(&self, space: Space) -> &Cache {
        self.device.as_ref().filter(|_| space == Space::Device).unwrap_or(&self.host)
    }

    /// A block of `size` that `queue` can use at once, and whether it holds zeros.
    pub fn allocate(
        &self,
        driver: &Arc<dyn DeviceDriver>,
        space: Space,
        size: usize,
        queue: Option<&Arc<Timeline>>,
    ) -> Result<(Block, bool), Error> {
        let reuse = || self.cache(space).take(size, queue);
        // Work that is done may not have retired, and so still hold blocks.
        let reused = reuse().or_else(|| {
            self.timelines().iter().for_each(Timeline::poll);
            reuse()
        });
        if let Some(block) = reused {
            return Ok((block, false));
        }
        let allocation = match driver.clone().allocate(space, size) {
            Err(Error::OutOfMemory { .. }) => {
                self.reclaim(space)?;
                driver.clone().allocate(space, size)
            }
            other => other,
        }?;
        self.cache(space).count_miss(size);
        let is_zeroed = allocation.is_zeroed();
        Ok((Block { allocation: allocation.into(), users: Vec::new() }, is_zeroed))
    }

    /// Frees all that no buffer owns, unless a host task stands before the work that holds it.
    pub fn reclaim(&self, space: Space) -> Result<(), Error> {
        let evicted = self.cache(space).shrink(0);
        drop(evicted);
        self.timelines()
            .iter()
            .filter_map(Timeline::end_on_device)
            .try_for_each(|end| Point::wait(&end))
    }
}
