//! Regions in memory that other code has allocated.

use std::sync::Arc;

use super::{Access, Region, Space};
use crate::backend::Allocation;
use crate::{Error, RawDevice};

struct ForeignMemory {
    address: u64,
    _keeper: Box<dyn Send + Sync>,
}

impl Allocation for ForeignMemory {
    fn address(&self) -> u64 {
        self.address
    }

    fn is_zeroed(&self) -> bool {
        false
    }
}

impl Region {
    pub(super) fn foreign(
        device: &RawDevice,
        space: Space,
        address: u64,
        bytes: usize,
        keeper: Box<dyn Send + Sync>,
    ) -> Result<Self, Error> {
        device.check_process()?;
        if bytes == 0 {
            return Ok(Self::new(device, space, None, 0, Default::default()));
        }
        if address == 0 {
            return Err(Error::ForeignMemory("the pointer is null".into()));
        }
        device.0.driver.check_foreign(space, address)?;
        let memory = Arc::new(ForeignMemory { address, _keeper: keeper });
        let region = Self::new(device, space, Some(memory), bytes, Default::default());
        Ok(Self { is_foreign: true, ..region })
    }

    fn overlaps(&self, other: &Self) -> bool {
        let end = |region: &Self| region.address().saturating_add(region.bytes as u64);
        self.address().max(other.address()) < end(self).min(end(other))
    }
}

/// Refuses work that writes memory which it also reaches through another region. The borrow checker
/// rules that out unless one of the two is foreign.
pub(crate) fn check_overlaps(regions: &[(Arc<Region>, Access)]) -> Result<(), Error> {
    for (foreign, access) in regions.iter().filter(|(region, _)| region.whole().is_foreign) {
        for (other, other_access) in regions {
            let is_written = *access != Access::Read || *other_access != Access::Read;
            let is_sibling = std::ptr::eq(foreign.whole(), other.whole());
            if is_written && !is_sibling && foreign.overlaps(other) {
                return Err(Error::Overlap);
            }
        }
    }
    Ok(())
}
