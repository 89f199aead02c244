//! Algorithms for use inside kernels.
//!
//! Every thread of the warp or the block must call one. Operations must be associative, and are
//! applied in the order of the threads.

use vicugna_kernel::{Acc, Element, Shared, View, shared};
use vicugna_macros::device;

/// The warps whose totals a block combines at once.
const SLOTS: usize = 32;

/// What a scan tells one thread.
#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scan<T> {
    /// The combination of the values of the threads before it.
    pub exclusive: T,
    /// The same, with its own.
    pub inclusive: T,
    /// The combination of all.
    pub total: T,
}

/// The combination of this thread's `value` with those of the lanes below. `prepend` is given each
/// part of those in turn, the nearest first.
///
/// This is Sklansky's scan: the upper half of each group of lanes adds the total of the lower. The
/// results thus share their roundings, and a running sum of non-negative floats never falls.
#[device]
#[track_caller]
pub(crate) fn prefix<A: Acc, T: Element>(
    acc: &A,
    mut value: T,
    op: &impl Fn(T, T) -> T,
    mut prepend: impl FnMut(T),
) -> T {
    for step in 0..6 {
        let half = 1 << step;
        if half < acc.warp_size().min(acc.thread_count()) {
            let lane = acc.warp_lane();
            let is_upper = lane & half != 0;
            let lower =
                acc.shuffle(value, if is_upper { (lane ^ half) | (half - 1) } else { lane });
            if is_upper {
                value = op(lower, value);
                prepend(lower);
            }
        }
    }
    value
}

/// The last lane of this thread's warp, which need not be full.
#[device]
fn last_lane<A: Acc>(acc: &A) -> usize {
    let (size, threads) = (acc.warp_size(), acc.thread_count());
    if threads % size == 0 { size - 1 } else { size.min(threads - acc.warp_index() * size) - 1 }
}

/// The combination of the warp's values, in all its threads.
#[device]
#[track_caller]
pub fn warp_reduce<A: Acc, T: Element>(acc: &A, value: T, op: impl Fn(T, T) -> T) -> T {
    acc.shuffle(prefix(acc, value, &op, |_| {}), last_lane(acc))
}

/// A scan of the warp's values.
#[device]
#[track_caller]
pub fn warp_scan<A: Acc, T: Element>(
    acc: &A,
    value: T,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> Scan<T> {
    let inclusive = prefix(acc, value, &op, |_| {});
    let (below, total) = (acc.shuffle_up(inclusive, 1), acc.shuffle(inclusive, last_lane(acc)));
    Scan { exclusive: if acc.warp_lane() == 0 { identity } else { below }, inclusive, total }
}

/// A scan over the block's warps, each of which has one `value` in all its threads.
#[device]
#[track_caller]
pub(crate) fn scan_of_warps<A: Acc, T: Element>(
    acc: &A,
    value: T,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> Scan<T> {
    let (slots, own) = (shared!(acc, [T; SLOTS]), acc.warp_index());
    let warps = acc.thread_count().div_ceil(acc.warp_size());
    let (mut exclusive, mut total) = (identity, identity);
    let mut round = |first: usize| {
        // The slots may still be read for an earlier round or call.
        acc.sync_block();
        if acc.warp_lane() == 0 && own / SLOTS == first / SLOTS {
            slots.set(own % SLOTS, value);
        }
        acc.sync_block();
        for slot in 0..SLOTS.min(warps - first) {
            if first + slot == own {
                exclusive = total;
            }
            total = op(total, slots.get(slot));
        }
    };
    if warps <= SLOTS {
        round(0);
    } else {
        (0..warps).step_by(SLOTS).for_each(round);
    }
    Scan { exclusive, inclusive: op(exclusive, value), total }
}

/// The combination of the block's values, in all its threads.
#[device]
#[track_caller]
pub fn block_reduce<A: Acc, T: Element>(
    acc: &A,
    value: T,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> T {
    scan_of_warps(acc, warp_reduce(acc, value, &op), identity, &op).total
}

/// A scan of the block's values.
#[device]
#[track_caller]
pub fn block_scan<A: Acc, T: Element>(
    acc: &A,
    value: T,
    identity: T,
    op: impl Fn(T, T) -> T,
) -> Scan<T> {
    let lanes = warp_scan(acc, value, identity, &op);
    let Scan { exclusive: before, total, .. } = scan_of_warps(acc, lanes.total, identity, &op);
    Scan { exclusive: op(before, lanes.exclusive), inclusive: op(before, lanes.inclusive), total }
}

/// Sorts shared memory of any length, with a barrier before and after. It is not stable.
#[device]
#[track_caller]
pub fn block_sort<A: Acc, T: Element>(acc: &A, values: Shared<T>, is_less: impl Fn(T, T) -> bool) {
    // A bitonic network whose comparisons all point one way, so that missing elements stay at the end.
    let (mut size, mut bits) = (2, 1);
    acc.sync_block();
    while size / 2 < values.len() {
        for low in acc.independent_group_elements(values.len()) {
            let high = low ^ bits;
            if low < high && high < values.len() {
                let (a, b) = (values.get(low), values.get(high));
                if is_less(b, a) {
                    values.set(low, b);
                    values.set(high, a);
                }
            }
        }
        acc.sync_block();
        bits = if bits == size - 1 { size / 4 } else { bits / 2 };
        if bits == 0 {
            size *= 2;
            bits = size - 1;
        }
    }
}

/// The first index below `len` for which `is_before` fails, or `len`. It holds for none after that.
#[device]
pub fn partition_point(len: usize, is_before: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = low + (high - low) / 2;
        if is_before(middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// The first place of `value` in a sorted view.
#[device]
#[track_caller]
pub fn binary_search<T: Element + PartialOrd + PartialEq>(
    sorted: View<T>,
    value: T,
) -> Option<usize> {
    let place = partition_point(sorted.len(), |i| sorted[i] < value);
    (sorted.get(place)? == value).then_some(place)
}
