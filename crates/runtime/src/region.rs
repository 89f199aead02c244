//! Untyped memory that knows which work uses it.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use crate::backend::Allocation;
use crate::cache::{Block, block_size};
use crate::timeline::{Point, Timeline, Work};
use crate::{Backend, Device, Error, Queue, lock};

/// The address of every empty region: aligned, and never accessed.
const DANGLING: u64 = 256;

/// Where memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// On the host; pinned, if the device is a GPU.
    Host,
    /// On the device.
    Device,
}

impl Space {
    /// The error for an allocation that does not fit.
    pub fn out_of_memory(self, bytes: u128) -> Error {
        Error::OutOfMemory { bytes, memory: if self == Self::Host { "host" } else { "device" } }
    }
}

/// What work does to a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reads it.
    Read,
    /// May read and write any part.
    Update,
    /// Writes all of it, and reads nothing.
    Overwrite,
}

/// An allocation. It reads as zeros until it is written.
pub struct Region<B: Backend> {
    allocation: Option<Arc<dyn Allocation>>,
    bytes: usize,
    device: Device<B>,
    space: Space,
    /// Locked before any timeline.
    users: Mutex<Users<B>>,
    /// Why the contents are invalid, as of the work that has been retired. Locked last.
    pub(crate) poison: Mutex<Option<Arc<Error>>>,
}

struct Users<B: Backend> {
    /// The memory has yet to be zeroed or overwritten.
    is_raw: bool,
    /// The host or a second queue uses the region, so it pays to mark the end of each use.
    is_shared: bool,
    writer: Option<Point<B>>,
    /// The last reader on each queue, since the writer. At first, the work of the block's earlier owners.
    readers: Vec<Point<B>>,
}

impl<B: Backend> Users<B> {
    /// The work that must be done before an access may start.
    fn blockers(&self, access: Access) -> impl Iterator<Item = &Point<B>> {
        let readers = if access == Access::Read && !self.is_raw { &[] } else { &self.readers[..] };
        self.writer.iter().chain(readers).filter(|point| !point.is_retired())
    }
}

/// The one owner of a region. Dropping it hands the memory to the allocator's cache.
pub struct Owner<B: Backend> {
    region: Arc<Region<B>>,
    is_from_cache: bool,
}

impl<B: Backend> Owner<B> {
    /// Allocates `bytes`.
    pub fn new(device: &Device<B>, space: Space, bytes: u128) -> Result<Self, Error> {
        Self::allocate(device, space, bytes, None)
    }

    /// Allocates `bytes`, perhaps in device memory that earlier work on `queue` still uses.
    pub fn on(queue: &Queue<B>, space: Space, bytes: u128) -> Result<Self, Error> {
        // The host would have to wait for such a block.
        let timeline = (space == Space::Device).then(|| queue.timeline());
        Self::allocate(queue.device(), space, bytes, timeline)
    }

    fn allocate(
        device: &Device<B>,
        space: Space,
        bytes: u128,
        queue: Option<&Arc<Timeline<B>>>,
    ) -> Result<Self, Error> {
        let bytes = isize::try_from(bytes).map_err(|_| space.out_of_memory(bytes))?.unsigned_abs();
        if bytes == 0 {
            return Ok(Self { region: Region::new(device, space, None, 0), is_from_cache: false });
        }
        let (driver, resources) = (&device.0.driver, &device.0.resources);
        let (block, is_zeroed) = resources.allocate(driver, space, block_size(bytes), queue)?;
        let region = Region::new(device, space, Some(block.allocation), bytes);
        {
            let mut users = lock(&region.users);
            (users.readers, users.is_raw) = (block.users, !is_zeroed);
        }
        Ok(Self { region, is_from_cache: true })
    }

    /// Takes memory as it is, with its contents.
    ///
    /// # Safety
    /// It has `bytes` initialised bytes that the device can address, aligned for all later uses.
    pub unsafe fn adopt(device: &Device<B>, memory: Arc<dyn Allocation>, bytes: usize) -> Self {
        Self {
            region: Region::new(device, Space::Device, Some(memory), bytes),
            is_from_cache: false,
        }
    }
}

impl<B: Backend> Deref for Owner<B> {
    type Target = Arc<Region<B>>;

    fn deref(&self) -> &Arc<Region<B>> {
        &self.region
    }
}

impl<B: Backend> Drop for Owner<B> {
    fn drop(&mut self) {
        let Region { allocation, bytes, device, space, .. } = &*self.region;
        let Some(allocation) = allocation.as_ref().filter(|_| self.is_from_cache) else { return };
        let users = lock(&self.users).blockers(Access::Overwrite).cloned().collect();
        let block = Block { allocation: allocation.clone(), users };
        let evicted = device.0.resources.cache(*space).put(block_size(*bytes), block);
        drop(evicted);
    }
}

impl<B: Backend> Region<B> {
    fn new(
        device: &Device<B>,
        space: Space,
        allocation: Option<Arc<dyn Allocation>>,
        bytes: usize,
    ) -> Arc<Self> {
        let is_shared = space == Space::Host;
        let users = Users { is_raw: false, is_shared, writer: None, readers: Vec::new() };
        let (device, users, poison) = (device.clone(), Mutex::new(users), Mutex::new(None));
        Arc::new(Self { allocation, bytes, device, space, users, poison })
    }

    /// Its memory, if it has any.
    pub fn allocation(&self) -> Option<&dyn Allocation> {
        self.allocation.as_deref()
    }

    /// The size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The device that allocated it.
    pub fn device(&self) -> &Device<B> {
        &self.device
    }

    /// Whether the host can address it.
    pub fn is_on_host(&self) -> bool {
        self.space == Space::Host || self.device.info().shares_host_memory
    }

    pub(crate) fn address(&self) -> u64 {
        self.allocation.as_ref().map_or(DANGLING, |allocation| allocation.address())
    }

    pub(crate) fn is_reachable_from(&self, device: &Device<B>) -> bool {
        self.space == Space::Host || self.device.index() == device.index()
    }

    /// Waits until the host may access the region, and returns its start.
    ///
    /// # Safety
    /// The host can address the region. Unless it only reads, the caller has the only access to it
    /// outside queues; and if it overwrites, it does so before anything reads.
    pub unsafe fn acquire(&self, access: Access) -> Result<*mut u8, Error> {
        let start = std::ptr::with_exposed_provenance_mut::<u8>(self.address() as usize);
        loop {
            let mut users = lock(&self.users);
            let Some(blocker) = users.blockers(access).next().cloned() else {
                if std::mem::take(&mut users.is_raw) && access != Access::Overwrite {
                    // SAFETY: no work uses the memory, and the lock keeps it so.
                    unsafe { start.write_bytes(0, self.bytes) };
                }
                break;
            };
            drop(users);
            blocker.wait()?;
        }
        let mut poison = lock(&self.poison);
        poison.take_if(|_| access == Access::Overwrite);
        poison.clone().map_or(Ok(start), |cause| Err(Error::Poisoned(cause)))
    }

    /// Adds to `work` what it must wait for before it accesses this region on `timeline`.
    pub(crate) fn prepare(
        self: &Arc<Self>,
        timeline: &Arc<Timeline<B>>,
        access: Access,
        work: &mut Work<B>,
    ) -> Result<(), Error> {
        let mut users = lock(&self.users);
        let is_foreign = |point: &&Point<B>| !Arc::ptr_eq(&point.timeline, timeline);
        users.is_shared |=
            users.writer.iter().chain(&users.readers).any(|point| is_foreign(&point));
        work.after.extend(users.blockers(access).filter(is_foreign).cloned());
        work.is_marked |= users.is_shared;
        if users.is_raw && access != Access::Overwrite {
            // Not an overwrite, which would lift the poison of a copy that was refused.
            let regions = vec![(self.clone(), Access::Update)];
            let zeroing = Work { regions, after: work.after.clone(), ..Work::default() };
            let (address, bytes) = (self.address(), self.bytes);
            // SAFETY: the work holds the region, and comes after all that has used its memory.
            let (point, submitted) =
                timeline.push(zeroing, move |stream, _| unsafe { stream.zero(address, bytes) });
            users.writer = Some(point);
            users.readers.clear();
            submitted?;
            users.is_raw = false;
        }
        Ok(())
    }

    /// Notes the work at `point` as a user. It has not run if it was refused.
    pub(crate) fn note(&self, point: &Point<B>, access: Access, was_refused: bool) {
        let mut users = lock(&self.users);
        users.is_raw &= was_refused;
        if access == Access::Read {
            // Two threads may note their reads on one queue in either order.
            let is_same = |reader: &Point<B>| Arc::ptr_eq(&reader.timeline, &point.timeline);
            users.readers.retain(|reader| !reader.is_retired() || is_same(reader));
            match users.readers.iter_mut().find(|reader| is_same(reader)) {
                Some(reader) => reader.ticket = reader.ticket.max(point.ticket),
                None => users.readers.push(point.clone()),
            }
        } else {
            users.writer = Some(point.clone());
            users.readers.clear();
        }
    }
}
