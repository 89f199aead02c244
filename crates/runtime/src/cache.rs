//! The caching allocator.
//!
//! A buffer's block comes here as soon as its owner drops it, with the work that still uses it. The
//! next owner inherits that work as hazards, so reuse is always safe. Only speed decides who gets
//! a block: the queue that still uses it may, since it would not have to wait.
//!
//! Each thread has a shelf on which it puts its blocks, and looks there first. So threads seldom wait for
//! each other, and work that is repeated gets the same addresses again.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

use crossbeam_utils::CachePadded;

use crate::backend::Allocation;
use crate::lock;
use crate::timeline::{Point, Timeline};

const SMALLEST_BLOCK: usize = 256;
/// Up to this size blocks are powers of two. Above it, rounding would waste too much.
const LARGEST_BIN: usize = 64 << 20;
/// More threads than this share shelves.
const SHELVES: usize = 32;

/// The state of the cache of one kind of memory. Sizes are those of blocks, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// What buffers hold.
    pub live_bytes: usize,
    /// The most that they have held.
    pub peak_bytes: usize,
    /// What is kept for reuse.
    pub cached_bytes: usize,
    /// The most that is kept.
    pub limit: usize,
    /// The allocations that reused a block.
    pub hits: u64,
    /// The allocations that the driver made.
    pub misses: u64,
}

pub struct Block {
    pub allocation: Arc<dyn Allocation>,
    /// The work of earlier owners, which may not be done.
    pub users: Vec<Point>,
}

/// Its methods return what they evict, so that it is freed with no lock held.
pub struct Cache {
    shelves: [CachePadded<Mutex<Shelf>>; SHELVES],
    /// The bytes that buffers hold. It is the only count that all threads change when they reuse blocks.
    live_bytes: CachePadded<AtomicUsize>,
    /// Those bytes, and the ones on the shelves.
    total_bytes: AtomicUsize,
    peak_bytes: AtomicUsize,
    limit: AtomicUsize,
    misses: AtomicU64,
}

#[derive(Default)]
struct Shelf {
    /// By size. None is empty unless it is a bin.
    blocks: BTreeMap<usize, Vec<Block>>,
    hits: u64,
}

/// The size of the block that holds `bytes`.
pub fn block_size(bytes: usize) -> usize {
    if bytes <= LARGEST_BIN { bytes.next_power_of_two().max(SMALLEST_BLOCK) } else { bytes }
}

/// The index of the calling thread's shelf.
fn own_shelf() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local! {
        static OWN: usize = THREADS.fetch_add(1, Relaxed) % SHELVES;
    }
    OWN.with(|own| *own)
}

impl Shelf {
    /// Removes the newest block of this size that passes `test`.
    fn remove(&mut self, size: usize, test: impl Fn(&Block) -> bool) -> Option<Block> {
        let blocks = self.blocks.get_mut(&size)?;
        let block = blocks.remove(blocks.iter().rposition(test)?);
        if blocks.is_empty() && size > LARGEST_BIN {
            self.blocks.remove(&size);
        }
        Some(block)
    }

    /// The size of the largest block.
    fn largest(&self) -> Option<usize> {
        self.blocks.iter().rfind(|(_, blocks)| !blocks.is_empty()).map(|(size, _)| *size)
    }
}

impl Cache {
    pub fn new(limit: usize) -> Self {
        Self {
            shelves: Default::default(),
            live_bytes: CachePadded::default(),
            total_bytes: AtomicUsize::new(0),
            peak_bytes: AtomicUsize::new(0),
            limit: AtomicUsize::new(limit),
            misses: AtomicU64::new(0),
        }
    }

    pub fn stats(&self) -> CacheStats {
        CacheStats {
            live_bytes: self.live_bytes.load(Relaxed),
            peak_bytes: self.peak_bytes.load(Relaxed),
            cached_bytes: self.cached_bytes(),
            limit: self.limit.load(Relaxed),
            hits: self.shelves.iter().map(|shelf| lock(shelf).hits).sum(),
            misses: self.misses.load(Relaxed),
        }
    }

    fn cached_bytes(&self) -> usize {
        self.total_bytes.load(Relaxed).saturating_sub(self.live_bytes.load(Relaxed))
    }

    #[must_use]
    pub fn set_limit(&self, bytes: usize) -> Vec<Block> {
        self.limit.store(bytes, Relaxed);
        self.shrink(bytes)
    }

    /// A block that `queue` can use without waiting.
    pub fn take(&self, size: usize, queue: Option<&Arc<Timeline>>) -> Option<Block> {
        let is_past = |point: &Point| {
            queue.is_some_and(|queue| Arc::ptr_eq(queue, &point.timeline)) || point.is_retired()
        };
        let (before, from_own) = self.shelves.split_at(own_shelf());
        let block = from_own.iter().chain(before).find_map(|shelf| {
            let mut shelf = lock(shelf);
            let block = shelf.remove(size, |block| block.users.iter().all(is_past))?;
            shelf.hits += 1;
            Some(block)
        })?;
        self.count_live(size);
        Some(block)
    }

    /// Counts a block that the driver has allocated.
    pub fn count_miss(&self, size: usize) {
        self.misses.fetch_add(1, Relaxed);
        self.count_live(size);
        self.total_bytes.fetch_add(size, Relaxed);
    }

    fn count_live(&self, size: usize) {
        let live = self.live_bytes.fetch_add(size, Relaxed) + size;
        if live > self.peak_bytes.load(Relaxed) {
            self.peak_bytes.fetch_max(live, Relaxed);
        }
    }

    /// Keeps a block for reuse. Older ones make room for it.
    #[must_use]
    pub fn put(&self, size: usize, block: Block) -> Vec<Block> {
        let limit = self.limit.load(Relaxed);
        if size > limit {
            self.total_bytes.fetch_sub(size, Relaxed);
            self.live_bytes.fetch_sub(size, Relaxed);
            return vec![block];
        }
        let could_overflow = || self.total_bytes.load(Relaxed) > limit;
        let mut evicted = if could_overflow() { self.shrink(limit - size) } else { Vec::new() };
        self.live_bytes.fetch_sub(size, Relaxed);
        lock(&self.shelves[own_shelf()]).blocks.entry(size).or_default().push(block);
        // Another thread may have taken the same room.
        if could_overflow() {
            evicted.extend(self.shrink(limit));
        }
        evicted
    }

    /// Evicts the largest blocks until at most `bytes` are left.
    #[must_use]
    pub fn shrink(&self, bytes: usize) -> Vec<Block> {
        let mut evicted = Vec::new();
        while self.cached_bytes() > bytes {
            let sizes = self.shelves.iter().filter_map(|it| Some((lock(it).largest()?, it)));
            let Some((size, shelf)) = sizes.max_by_key(|(size, _)| *size) else { break };
            if let Some(block) = lock(shelf).remove(size, |_| true) {
                self.total_bytes.fetch_sub(size, Relaxed);
                evicted.push(block);
            }
        }
        evicted
    }
}
