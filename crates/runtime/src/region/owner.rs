//! Where a region's memory comes from, and where it goes.

use std::ops::Deref;
use std::sync::atomic::Ordering;
use std::sync::{Arc, RwLock};

use super::{Access, Loan, Region, Space};
use crate::backend::Allocation;
use crate::cache::{Block, block_size};
use crate::timeline::Timeline;
use crate::{Error, RawDevice, RawQueue, lock};

/// The one owner of a region. Dropping it hands the memory to the allocator's cache.
pub struct Owner {
    region: Arc<Region>,
    is_from_cache: bool,
}

impl Owner {
    /// Allocates `bytes`.
    pub fn new(device: &RawDevice, space: Space, bytes: u128) -> Result<Self, Error> {
        Self::allocate(device, space, bytes, None)
    }

    /// Allocates `bytes`, perhaps in device memory that earlier work on `queue` still uses.
    pub fn on(queue: &RawQueue, space: Space, bytes: u128) -> Result<Self, Error> {
        // The host would have to wait for such a block.
        let timeline = (space == Space::Device).then(|| queue.timeline());
        Self::allocate(queue.device(), space, bytes, timeline)
    }

    fn allocate(
        device: &RawDevice,
        space: Space,
        bytes: u128,
        queue: Option<&Arc<Timeline>>,
    ) -> Result<Self, Error> {
        device.check_process()?;
        let bytes = isize::try_from(bytes).map_err(|_| space.out_of_memory(bytes))?.unsigned_abs();
        if bytes == 0 {
            return Ok(Self {
                region: Arc::new(Region::new(device, space, None, 0, Default::default())),
                is_from_cache: false,
            });
        }
        let (driver, resources) = (&device.0.driver, &device.0.resources);
        let (block, is_zeroed) = resources.allocate(driver, space, block_size(bytes), queue)?;
        let region =
            Region::new(device, space, Some(block.allocation), bytes, (block.users, !is_zeroed));
        Ok(Self { region: Arc::new(region), is_from_cache: true })
    }

    /// Takes memory as it is, with its contents.
    ///
    /// # Safety
    /// It has `bytes` that the device can address, valid and aligned for all later uses.
    pub unsafe fn adopt(device: &RawDevice, memory: Arc<dyn Allocation>, bytes: usize) -> Self {
        let region = Region::new(device, Space::Device, Some(memory), bytes, Default::default());
        Self { region: Arc::new(region), is_from_cache: false }
    }

    /// Takes memory that other code has allocated, and keeps `keeper` until no work uses it.
    ///
    /// # Safety
    /// While `keeper` lives, `address` has `bytes` that are valid and aligned for all later uses.
    /// Other code, and work on another region there, does not race with work on this one.
    pub unsafe fn foreign(
        device: &RawDevice,
        space: Space,
        address: u64,
        bytes: usize,
        keeper: Box<dyn Send + Sync>,
    ) -> Result<Self, Error> {
        let region = Region::foreign(device, space, address, bytes, keeper)?;
        Ok(Self { region: Arc::new(region), is_from_cache: false })
    }

    /// [`Self::adopt`], until [`Region::recall`].
    ///
    /// # Safety
    /// As for that, and the region is recalled before the memory goes, though not by a host task.
    pub unsafe fn borrow(device: &RawDevice, memory: Arc<dyn Allocation>, bytes: usize) -> Self {
        // SAFETY: the caller's.
        let owner = unsafe { Self::adopt(device, memory, bytes) };
        owner.loan.get_or_init(|| RwLock::new(true));
        owner
    }

    /// The `bytes` from `offset` on, as a region of their own.
    ///
    /// # Safety
    /// With no loan, the part is only read, and only while this owner is borrowed. A loan comes from
    /// this region's [`Region::lend_parts`], called under an exclusive borrow, and no byte that is
    /// written through one of its parts is accessed through another.
    ///
    /// # Panics
    /// If the bytes do not lie inside the region.
    pub unsafe fn part(&self, offset: usize, bytes: usize, loan: Option<Loan>) -> Self {
        Self { region: self.region.part(offset, bytes, loan), is_from_cache: false }
    }
}

impl Deref for Owner {
    type Target = Arc<Region>;

    fn deref(&self) -> &Arc<Region> {
        &self.region
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let Region { allocation, bytes, device, space, .. } = &*self.region;
        if device.check_process().is_err() {
            // To free it would call a driver that does not work in this process.
            std::mem::forget(self.region.clone());
            return;
        }
        self.recall_parts();
        self.is_abandoned.store(true, Ordering::Relaxed);
        let Some(allocation) = allocation.as_ref().filter(|_| self.is_from_cache) else { return };
        let users = lock(&self.users).blockers(Access::Overwrite).cloned().collect();
        let block = Block { allocation: allocation.clone(), users };
        let evicted = device.0.resources.cache(*space).put(block_size(*bytes), block);
        drop(evicted);
    }
}
