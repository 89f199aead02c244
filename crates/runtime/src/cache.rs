//! The caching allocator.
//!
//! A buffer's block comes here as soon as its owner drops it, with the work that still uses it. The
//! next owner inherits that work as hazards, so reuse is always safe. Only speed decides who gets
//! a block: the queue that still uses it may, since it would not have to wait.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::backend::Allocation;
use crate::timeline::{Point, Timeline};

const SMALLEST_BLOCK: usize = 256;
/// Up to this size blocks are powers of two. Above it, rounding would waste too much.
const LARGEST_BIN: usize = 64 << 20;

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

/// Its methods return what they evict, so that it is freed after the cache's lock is released.
pub struct Cache {
    /// By size. None is empty unless it is a bin.
    blocks: BTreeMap<usize, Vec<Block>>,
    pub stats: CacheStats,
}

/// The size of the block that holds `bytes`.
pub fn block_size(bytes: usize) -> usize {
    if bytes <= LARGEST_BIN { bytes.next_power_of_two().max(SMALLEST_BLOCK) } else { bytes }
}

impl Cache {
    pub fn new(limit: usize) -> Self {
        Self { blocks: BTreeMap::new(), stats: CacheStats { limit, ..CacheStats::default() } }
    }

    /// A block that `queue` can use without waiting.
    pub fn take(&mut self, size: usize, queue: Option<&Arc<Timeline>>) -> Option<Block> {
        let is_past = |point: &Point| {
            queue.is_some_and(|queue| Arc::ptr_eq(queue, &point.timeline)) || point.is_retired()
        };
        let blocks = self.blocks.get_mut(&size)?;
        let block =
            blocks.remove(blocks.iter().rposition(|block| block.users.iter().all(is_past))?);
        if blocks.is_empty() && size > LARGEST_BIN {
            self.blocks.remove(&size);
        }
        self.stats.cached_bytes -= size;
        self.stats.hits += 1;
        self.count_live(size);
        Some(block)
    }

    /// Counts a block that the driver has allocated.
    pub fn count_miss(&mut self, size: usize) {
        self.stats.misses += 1;
        self.count_live(size);
    }

    fn count_live(&mut self, size: usize) {
        self.stats.live_bytes += size;
        self.stats.peak_bytes = self.stats.peak_bytes.max(self.stats.live_bytes);
    }

    #[must_use]
    pub fn put(&mut self, size: usize, block: Block) -> Vec<Block> {
        self.stats.live_bytes -= size;
        let Some(room) = self.stats.limit.checked_sub(size) else { return vec![block] };
        let evicted = self.shrink(room);
        self.blocks.entry(size).or_default().push(block);
        self.stats.cached_bytes += size;
        evicted
    }

    /// Evicts the largest blocks until at most `bytes` are left.
    #[must_use]
    pub fn shrink(&mut self, bytes: usize) -> Vec<Block> {
        let mut evicted = Vec::new();
        while self.stats.cached_bytes > bytes
            && let Some(mut largest) = self.blocks.last_entry()
        {
            if let Some(block) = largest.get_mut().pop() {
                self.stats.cached_bytes -= largest.key();
                evicted.push(block);
            }
            if largest.get().is_empty() {
                largest.remove();
            }
        }
        evicted
    }
}
