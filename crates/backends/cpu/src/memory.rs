//! Host memory.

use std::alloc::{self, Layout};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::MmapRaw;
use sysinfo::{CGroupLimits, ProcessRefreshKind, ProcessesToUpdate, System};
use vicugna_runtime::backend::Allocation;

/// From this size on, memory comes straight from the kernel: zeroed for free, and in huge pages.
const MAP_FROM: usize = 1 << 20;
const HUGE_PAGE: usize = 2 << 20;
/// Such buffers start at one of so many places in their first page, so many bytes apart. At one place, the
/// same element of each would compete for one set of the cache, and loads would wait for unrelated stores.
const PLACES: usize = 16;
const STAGGER: usize = 4096 + 256;

/// The machine's memory, or the container's if that is less.
pub static TOTAL: LazyLock<usize> = LazyLock::new(|| measure().0);

/// The bytes of host memory that can still be used without swapping or passing a container's limit.
pub fn free_host_memory() -> usize {
    measure().1
}

fn measure() -> (usize, usize) {
    const UNKNOWN: (usize, usize) = (usize::MAX, usize::MAX);
    let Ok(mut system) = System::new() else { return UNKNOWN };
    system.refresh_memory();
    if system.total_memory() == 0 {
        return UNKNOWN;
    }
    // A container's file cache can be reclaimed, so only its resident memory counts as used.
    let group = own_group(&mut system).or_else(|| system.cgroup_limits());
    let (limit, used) = group.map_or((u64::MAX, 0), |group| (group.total_memory, group.rss));
    let free = system.available_memory().min(limit.saturating_sub(used));
    (system.total_memory().min(limit) as usize, free as usize)
}

/// The limits of this process's control group. A batch system such as Slurm nests that in the system's.
fn own_group(system: &mut System) -> Option<CGroupLimits> {
    let id = sysinfo::get_current_pid().ok()?;
    let details = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, details);
    system.process(id)?.cgroup_limits()
}

pub fn allocate(bytes: usize) -> Option<Box<dyn Allocation>> {
    // The kernel may promise more than there is, and kill the process when it is touched.
    if bytes > *TOTAL {
        return None;
    }
    if bytes >= MAP_FROM {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let offset = COUNT.fetch_add(1, Ordering::Relaxed) % PLACES * STAGGER;
        // Linux aligns a mapping to huge pages only if its size is a multiple of theirs.
        let padded = bytes.checked_add(offset)?;
        let padded =
            if bytes < HUGE_PAGE { padded } else { padded.checked_next_multiple_of(HUGE_PAGE)? };
        let map = MmapRaw::from(memmap2::MmapMut::map_anon(padded).ok()?);
        // The padding gets no huge page, so it takes no memory.
        #[cfg(target_os = "linux")]
        let _ = map.advise_range(memmap2::Advice::HugePage, 0, bytes);
        return Some(Box::new(Mapped { map, offset }));
    }
    let layout = Layout::from_size_align(bytes.max(1), 64).ok()?;
    // SAFETY: the size is not zero.
    let address = unsafe { alloc::alloc_zeroed(layout) }.expose_provenance();
    (address != 0).then(|| Box::new(Heap { address, layout }) as _)
}

struct Mapped {
    map: MmapRaw,
    offset: usize,
}

impl Allocation for Mapped {
    fn address(&self) -> u64 {
        (self.map.as_mut_ptr().expose_provenance() + self.offset) as u64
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
