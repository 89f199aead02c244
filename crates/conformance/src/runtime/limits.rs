//! Launches at the limits of devices and their compilers.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, Queue};

use crate::case::{Outcome, holds, same};

const HIGH: usize = 1 << 32;

#[kernel]
fn count_high<A: Acc>(acc: &A, len: usize, skips_low: bool, count: AtomicView<u32>) {
    for i in acc.elements(len) {
        if i.get() >= HIGH {
            count.fetch_add(0, 1);
        } else if skips_low {
            break;
        }
    }
}

pub fn index_past_u32<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut divisions = vec![(WorkDiv::new(2, 1, HIGH), true)];
    // Only a GPU visits so many indices quickly.
    if !queue.device().info().shares_host_memory && !queue.device().info().is_emulated {
        divisions.push((WorkDiv::covering(HIGH + 5), false));
    }
    for (division, skips_low) in divisions {
        let mut count = queue.upload(&[0])?;
        match queue.enqueue(division, count_high::task(HIGH + 5, skips_low, &mut count)) {
            Err(Error::WorkDiv { .. }) => {}
            launched => same(launched.and_then(|()| queue.download(&count))?, [5])?,
        }
    }
    let division = WorkDiv::new([HIGH, HIGH], 1, 1);
    let launched = queue.enqueue(division, count_high::task(0, true, &mut queue.upload(&[0])?));
    holds(matches!(launched, Err(Error::WorkDiv { .. })), launched)
}

macro_rules! binding_limits {
    ($($view:ident)*) => {
        #[kernel]
        fn sum_last<A: Acc>(_acc: &A, $($view: View<u32>,)* sum: AtomicView<u32>) {
            sum.set(0, $($view[$view.len() - 1] + )* 1);
        }

        /// More buffers than Metal binds, and 4 bytes more than WebGPU promises for one.
        pub fn binding_limits<B: Backend>(queue: &Queue<B>) -> Outcome {
            let large = Buffer::zeroed(queue.device(), (128 << 18) + 1)?;
            for (buffer, expected) in [(queue.upload(&[2])?, 65), (large, 1)] {
                let mut sum = queue.upload(&[0])?;
                $(let $view = &buffer;)*
                match queue.enqueue(WorkDiv::new(1, 1, 1), sum_last::task($($view,)* &mut sum)) {
                    Err(Error::Unsupported { .. }) => holds(queue.download(&sum).is_err(), "stale output")?,
                    launched => same(launched.and_then(|()| queue.download(&sum))?, [expected])?,
                }
            }
            Ok(())
        }
    };
}

binding_limits!(a b c d e f g h i j k l m n o p q r s t u v w x y z a2 b2 c2 d2 e2 f2);

#[device]
fn churn(seed: f32) -> f32 {
    let mut live: [f32; 200] = std::array::from_fn(|i| seed + i as f32);
    let mut rounds = seed;
    while rounds > 0.0 {
        unrolled::<200>(|i| live[i] += live[(i + 1) % 200]);
        rounds -= 1.0;
    }
    live[0] + live[199]
}

#[kernel]
fn hoard<A: Acc>(acc: &A, mut out: ViewMut<u32>) {
    let own = acc.dynamic_shared::<u32>();
    for i in acc.elements(out.len()) {
        let first = 64 * acc.thread_index();
        for k in 0..64 {
            own.set(first + k, (i.get() + k) as u32);
        }
        out[i] = own.get(first) + own.get(first + 63);
    }
}

pub fn automatic_block_size<B: Backend>(queue: &Queue<B>) -> Outcome {
    as_on_host!(queue, churn: f32 => f32, [0.0, 1.0, 3.0])?;
    // The second size fits only in blocks smaller than usual.
    for bytes in [256, 4096] {
        let mut out = Buffer::zeroed(queue.device(), 1000)?;
        let division = WorkDiv::covering(1000).with_shared_bytes_per_thread(bytes);
        queue.enqueue(division, hoard::task(&mut out))?;
        same(queue.download(&out)?, (0..1000).map(|i| 2 * i + 63))?;
    }
    Ok(())
}

#[kernel]
fn greedy<A: Acc>(acc: &A, at: usize, out: AtomicView<u32>) {
    let tile = shared!(acc, [u32; 1 << 17]);
    tile.set(at, 7);
    acc.sync_block();
    out.set(0, tile.get(at));
}

/// No GPU has so much shared memory. A CPU has, and must then give the result.
pub fn failed_compile<B: Backend>(queue: &Queue<B>) -> Outcome {
    for _ in 0..2 {
        let mut out = queue.upload(&[1])?;
        let launched = queue.enqueue(WorkDiv::new(1, 1, 1), greedy::task(100_000, &mut out));
        match (launched.and_then(|()| queue.wait()), queue.download(&out)) {
            (Ok(()), read) => same(read?, [7])?,
            (Err(Error::Compile { .. }), Err(Error::Poisoned(_))) => {}
            other => holds(false, other)?,
        }
    }
    Ok(())
}
