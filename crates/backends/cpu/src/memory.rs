//! Host memory.

use std::alloc::{self, Layout};
use std::sync::LazyLock;

use memmap2::MmapRaw;
use sysinfo::System;
use vicugna_runtime::backend::Allocation;

/// From this size on, memory comes straight from the kernel: zeroed for free, and in huge pages.
const MAP_FROM: usize = 1 << 20;

/// The machine's memory, or the container's if that is less.
pub static TOTAL: LazyLock<usize> = LazyLock::new(|| measure().0);

/// The bytes of host memory that can still be used without swapping or passing a container's limit.
pub fn free_host_memory() -> usize {
    measure().1
}

fn measure() -> (usize, usize) {
    let mut system = System::new();
    system.refresh_memory();
    if system.total_memory() == 0 {
        return (usize::MAX, usize::MAX);
    }
    // A container's file cache can be reclaimed, so only its resident memory counts as used.
    let (limit, used) =
        system.cgroup_limits().map_or((u64::MAX, 0), |group| (group.total_memory, group.rss));
    let free = system.available_memory().min(limit.saturating_sub(used));
    (system.total_memory().min(limit) as usize, free as usize)
}

pub fn allocate(bytes: usize) -> Option<Box<dyn Allocation>> {
    // The kernel may promise more than there is, and kill the process when it is touched.
    if bytes > *TOTAL {
        return None;
    }
    if bytes >= MAP_FROM {
        let map = MmapRaw::from(memmap2::MmapMut::map_anon(bytes).ok()?);
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        return Some(Box::new(Mapped(map)));
    }
    let layout = Layout::from_size_align(bytes.max(1), 64).ok()?;
    // SAFETY: the size is not zero.
    let address = unsafe { alloc::alloc_zeroed(layout) }.expose_provenance();
    (address != 0).then(|| Box::new(Heap { address, layout }) as _)
}

struct Mapped(MmapRaw);

impl Allocation for Mapped {
    fn address(&self) -> u64 {
        self.0.as_mut_ptr().expose_provenance() as u64
    }

    fn is_zeroed(&self) -> bool {
        true
    }
}

struct Heap {
    address: usize,
    layout: Layout,
}

impl Allocation for Heap {
    fn address(&self) -> u64 {
        self.address as u64
    }

    fn is_zeroed(&self) -> bool {
        true
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: `allocate` got this address for this layout.
        unsafe { alloc::dealloc(std::ptr::with_exposed_provenance_mut(self.address), self.layout) }
    }
}
