//! Warps, at each width that a device can have.

use vicugna::prelude::*;
use vicugna::{Buffer, DeviceOptions, Queue};

use crate::case::{Outcome, reopened, same};

/// Runs `check` at the widths 1, 32 and 64. A GPU keeps its own.
fn at_each_width<B: Backend>(
    queue: &Queue<B>,
    check: impl Fn(&Queue<B>, usize) -> Outcome,
) -> Outcome {
    [1, 32, 64].into_iter().try_for_each(|width| {
        let queue =
            reopened(queue, DeviceOptions { warp_size: Some(width), ..DeviceOptions::default() })?;
        let accelerator = queue.device().info().accelerator;
        check(
            &queue,
            if accelerator.simd.is_some() || accelerator.sanitizes {
                width
            } else {
                accelerator.warp_size
            },
        )
    })
}

#[kernel]
fn scan<A: Acc>(acc: &A, mut values: ViewMut<[u32; 2]>) {
    let totals = shared!(acc, [u32; 128]);
    for i in acc.elements(values.len()) {
        let (mut sum, mut distance) = (values[i][0], 1);
        while distance < acc.warp_size() {
            let below = acc.shuffle_up(sum, distance);
            sum += if acc.warp_lane() >= distance { below } else { 0 };
            distance *= 2;
        }
        if acc.warp_lane() == acc.warp_size() - 1 {
            totals.set(acc.warp_index(), sum);
        }
        acc.sync_block();
        values[i] = [
            (0..acc.warp_index()).fold(sum, |sum, warp| sum + totals.get(warp)),
            acc.warp_ballot(true).count_ones(),
        ];
    }
}

pub fn warp_width<B: Backend>(queue: &Queue<B>) -> Outcome {
    at_each_width(queue, |queue, width| {
        let mut values = queue.upload(&[[1, 0]; 128])?;
        queue.enqueue(WorkDiv::new(1, 128, 1), scan::task(&mut values))?;
        same(queue.download(&values)?, (1..=128).map(|sum| [sum, width as u32]))
    })
}

#[kernel]
fn poll<A: Acc>(acc: &A, mut out: ViewMut<[u64; 4]>) {
    // The last threads end at once, and the last warp is not full.
    for i in acc.elements(out.len()) {
        let own = i.get();
        out[i] = [
            acc.active_mask(),
            acc.warp_ballot(own % 3 == 0),
            acc.warp_all(own != 40).into(),
            acc.warp_any(own == 66).into(),
        ];
    }
}

pub fn warp_votes<B: Backend>(queue: &Queue<B>) -> Outcome {
    at_each_width(queue, |queue, width| {
        let mut out = Buffer::zeroed(queue.device(), 70)?;
        queue.enqueue(WorkDiv::new(1, 75, 1), poll::task(&mut out))?;
        let expected = (0..70).map(|own| {
            let warp = own / width * width..70.min((own / width + 1) * width);
            let ballot = |step: usize| {
                warp.clone().filter(|i| i % step == 0).map(|i| 1 << (i % width)).sum()
            };
            [ballot(1), ballot(3), (!warp.contains(&40)).into(), warp.contains(&66).into()]
        });
        same(queue.download(&out)?, expected)
    })
}

#[kernel]
fn shuffles<A: Acc>(acc: &A, mut out: ViewMut<[i64; 5]>) {
    let (slots, own) = (shared!(acc, [i64; 128]), acc.thread_index());
    slots.set(own, own as i64);
    acc.sync_warp();
    for i in acc.elements(out.len()) {
        out[i] = [
            acc.shuffle((own as i64) << 40, own + 5) >> 40,
            acc.shuffle_up(own as f32, 3) as i64,
            -i64::from(acc.shuffle_down(-(own as i8), 2)),
            acc.shuffle_xor(own as f64, 17) as i64,
            slots.get(own ^ (acc.warp_size() - 1)),
        ];
    }
}

pub fn warp_shuffles<B: Backend>(queue: &Queue<B>) -> Outcome {
    at_each_width(queue, |queue, width| {
        let mut out = Buffer::zeroed(queue.device(), 128)?;
        queue.enqueue(WorkDiv::new(1, [2, 64], 1), shuffles::task(&mut out))?;
        let expected = (0..128).map(|own: usize| {
            let (first, lane) = (own / width * width, own % width);
            let sources =
                [(lane + 5) % width, lane.wrapping_sub(3), lane + 2, lane ^ 17, width - 1 - lane];
            sources.map(|source| if source < width { first + source } else { own } as i64)
        });
        same(queue.download(&out)?, expected)
    })
}
