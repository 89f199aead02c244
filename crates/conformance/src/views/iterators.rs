//! Loops over a whole view.

use vicugna::Queue;
use vicugna::prelude::*;

use crate::case::{Outcome, same};

/// The same text runs over views in the kernel, and over slices on the host.
macro_rules! digest {
    ($name:ident, $pairs:ty, $weights:ty $(, $device:meta)?) => {
        $(#[$device])?
        fn $name(pairs: $pairs, weights: $weights) -> [u32; 4] {
            let mut hash = 0u32;
            for (k, (pair, weight)) in pairs.iter().skip(1).zip(weights.iter().rev()).enumerate() {
                hash = hash.wrapping_mul(31) ^ (u32::from(pair[1]) * weight + k as u32);
            }
            let thirds = pairs.iter().step_by(3).map(|pair| u32::from(pair[0])).sum::<u32>();
            [hash, thirds, weights.iter().copied().take(5).sum(), pairs.iter().skip(2).count() as u32]
        }
    };
}

digest!(of_views, &View<[u8; 2]>, &View<u32>, device);
digest!(of_slices, &[[u8; 2]], &[u32]);

#[kernel]
fn iterate<A: Acc>(acc: &A, pairs: View<[u8; 2]>, weights: View<u32>, mut out: ViewMut<[u32; 4]>) {
    for i in acc.elements(out.len()) {
        out[i] = of_views(&pairs, &weights);
    }
}

pub fn view_iterators<B: Backend>(queue: &Queue<B>) -> Outcome {
    for (len, other) in [(0, 0), (1, 4), (9, 0), (100, 37)] {
        let pairs: Vec<_> = (0..len).map(|i: u8| [i, i.wrapping_mul(7)]).collect();
        let weights: Vec<u32> = (3..3 + other).collect();
        let mut out = queue.upload(&[[9; 4]])?;
        let (on_device, its_weights) = (queue.upload(&pairs)?, queue.upload(&weights)?);
        queue.enqueue(WorkDiv::covering(1), iterate::task(&on_device, &its_weights, &mut out))?;
        same(queue.download(&out)?, [of_slices(&pairs, &weights)])?;
    }
    Ok(())
}
