//! Lets a GPU's block learn the total of all earlier tiles during its own launch, so that a scan or a filter
//! reads its items once. This is the decoupled look-back of Merrill and Garland (2016).
//!
//! Each tile has a word, in which its block publishes first its own total and then the running total. A block
//! that waits too long for an earlier one computes that total itself. So the launch ends in whatever order
//! the blocks run, and even if some fail.
//!
//! The order in which totals are combined depends on timing, so only integers are scanned in this way.

use vicugna_kernel::{Acc, AtomicView, Element, integer_from_u32, integer_to_u32, shared};
use vicugna_macros::device;
use vicugna_memory::Buffer;
use vicugna_runtime::{Backend, Error, Feature, Queue};
use vicugna_workdiv::WorkDiv;

use crate::block::warp_reduce;
use crate::plan::ROUNDS;

/// What a tile's word has above its total. It is 0 until the tile's block has written it.
const OWN_TOTAL: u64 = 1 << 32;
const RUNNING_TOTAL: u64 = 2 << 32;
/// How often a block reads the words again before it stops waiting. That takes about a millisecond.
const PATIENCE: u32 = 2048;

/// A launch whose blocks look back.
pub struct LookBack<B: Backend> {
    pub division: WorkDiv,
    /// One for each tile.
    pub words: Buffer<u64, B>,
}

/// Whether totals of this type fit in a tile's word, and come out the same in any order.
pub const fn suits<T: Element>() -> bool {
    T::IS_INTEGER && size_of::<T>() <= size_of::<u32>()
}

pub const THREADS: usize = 512;

impl<B: Backend> LookBack<B> {
    /// For `len` places, unless the device cannot do it or one tile would hold them.
    pub fn new(queue: &Queue<B>, len: usize) -> Result<Option<Self>, Error> {
        let info = queue.device().info();
        let needs = [Feature::Atomics64, Feature::DeviceFence, Feature::Warps];
        let threads = THREADS;
        let tiles = len.div_ceil(threads * ROUNDS);
        let is_possible = needs.into_iter().all(|feature| info.has(feature))
            && threads <= info.limits.threads_per_block
            && tiles <= info.limits.blocks.0[2];
        if !is_possible || tiles < 2 {
            return Ok(None);
        }
        let words = Buffer::zeroed_on(queue, tiles)?;
        Ok(Some(Self { division: WorkDiv::new(tiles, threads, 1), words }))
    }
}

/// The combination of all tiles before this block's, whose own is `total`. The whole block must call it.
///
/// `item` gives what a place adds to a total, for the tiles that this block has to do again.
#[device]
pub fn before_tile<A: Acc, T: Element>(
    acc: &A,
    words: AtomicView<u64>,
    total: T,
    identity: T,
    op: impl Fn(T, T) -> T,
    item: impl Fn(usize) -> T,
) -> T {
    let result = shared!(acc, [T; 1]);
    if acc.warp_index() == 0 {
        let publish = |kind: u64, value: T| {
            if acc.warp_lane() == 0 {
                words.store(acc.block_index(), kind | u64::from(integer_to_u32(value)));
            }
        };
        publish(OWN_TOTAL, total);
        let before = earlier_tiles(acc, words, identity, &op, &item);
        publish(RUNNING_TOTAL, op(before, total));
        if acc.warp_lane() == 0 {
            result.set(0, before);
        }
    }
    acc.sync_block();
    result.get(0)
}

/// Goes back to the nearest running total. Each lane of the warp reads one tile's word at a time.
#[device]
fn earlier_tiles<A: Acc, T: Element>(
    acc: &A,
    words: AtomicView<u64>,
    identity: T,
    op: &impl Fn(T, T) -> T,
    item: &impl Fn(usize) -> T,
) -> T {
    let lane = acc.warp_lane();
    let highest_lane = |lanes: u64| 63 - (lanes | 1).leading_zeros() as usize;
    let word_of = |kind: u64, value: T| kind | u64::from(integer_to_u32(value));
    let mut before = identity;
    let mut end = acc.block_index();
    let mut reads = 0;
    let mut word = 0;
    while end > 0 {
        let tile_of = |lane: usize| (end + lane).checked_sub(acc.warp_size());
        if word == 0 {
            word = tile_of(lane).map_or(word_of(RUNNING_TOTAL, identity), |tile| words.load(tile));
        }
        let missing = acc.warp_ballot(word == 0);
        let running = acc.warp_ballot(word >= RUNNING_TOTAL);

        // No tile before a running total matters.
        if missing <= running {
            let counts = lane >= highest_lane(running);
            let own = if counts { integer_from_u32(word as u32, identity) } else { identity };
            before = op(warp_reduce(acc, own, op), before);
            end = if running == 0 { end.saturating_sub(acc.warp_size()) } else { 0 };
            word = 0;
        } else if reads < PATIENCE {
            reads += 1;
        } else {
            let late = highest_lane(missing);
            let total = tile_total(acc, tile_of(late).unwrap_or(0), identity, op, item);
            if lane == late {
                word = word_of(OWN_TOTAL, total);
            }
        }
    }
    before
}

/// The total of a whole tile, as one warp computes it.
#[device]
fn tile_total<A: Acc, T: Element>(
    acc: &A,
    tile: usize,
    identity: T,
    op: &impl Fn(T, T) -> T,
    item: &impl Fn(usize) -> T,
) -> T {
    let places = acc.thread_count() * ROUNDS;
    let share = places / acc.warp_size();
    let first = tile * places + acc.warp_lane() * share;
    let mut total = identity;
    for place in first..first + share {
        total = op(total, item(place));
    }
    warp_reduce(acc, total, op)
}

#[cfg(test)]
mod tests {
    use vicugna_checked::Checked;
    use vicugna_macros::library_kernel as kernel;
    use vicugna_memory::Transfer;
    use vicugna_runtime::Platform;

    use super::*;

    const TILES: usize = 40;
    const PLACES: usize = 32 * ROUNDS;

    /// Each place adds its index. Only the first and the last block publish anything.
    #[kernel]
    fn with_silent_blocks<A: Acc>(acc: &A, words: AtomicView<u64>, found: AtomicView<u32>) {
        let tile = acc.block_index();
        if tile == 0 || tile == TILES - 1 {
            let total = (tile * PLACES..(tile + 1) * PLACES).sum::<usize>() as u32;
            let before = before_tile(acc, words, total, 0, |a, b| a + b, |place| place as u32);
            found.store(tile, before);
        }
    }

    #[test]
    fn a_block_does_the_work_of_those_that_never_publish() -> Result<(), Error> {
        let queue = Queue::new(&Platform::<Checked>::device(0)?)?;
        let mut words = Buffer::zeroed_on(&queue, TILES)?;
        let mut found = Buffer::zeroed_on(&queue, TILES)?;
        let task = with_silent_blocks::task(&mut words, &mut found);
        queue.enqueue(WorkDiv::new(TILES, 32, 1), task)?;
        let expected: usize = (0..(TILES - 1) * PLACES).sum();
        assert_eq!(queue.download(&found)?[TILES - 1], expected as u32);
        Ok(())
    }
}
