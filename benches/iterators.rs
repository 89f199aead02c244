//! Chains of core's iterators in a kernel, beside the loops that they stand for.

mod support;

use anyhow::{Result, ensure};
use vicugna::prelude::*;
use vicugna::{Backend, BackendKind, Buffer, Platform, Queue, with_backend};
use vicugna_benches::Timer;

use formulas::{Dot, Formula, Highest, LastRun, Pairs, Peaks, Selected};
use support::{Suite, print_ratio};

/// Windows overlap, so the samples stay in the caches and the instructions set the time.
const WIDTH: usize = 48;

#[device]
#[expect(clippy::needless_range_loop, reason = "the loops with indices are the baselines")]
mod formulas {
    pub trait Formula: 'static {
        fn by_chain(x: &[f32]) -> f32;
        fn by_loop(x: &[f32]) -> f32;
    }

    pub struct Dot;

    impl Formula for Dot {
        fn by_chain(x: &[f32]) -> f32 {
            x.iter().zip(x.iter().rev()).map(|(a, b)| a * b).sum()
        }

        fn by_loop(x: &[f32]) -> f32 {
            let mut sum = 0.0;
            for k in 0..x.len() {
                sum += x[k] * x[x.len() - 1 - k];
            }
            sum
        }
    }

    pub struct Selected;

    impl Formula for Selected {
        fn by_chain(x: &[f32]) -> f32 {
            x.iter().skip(1).step_by(2).filter(|x| **x > 20.0).map(|x| x * x).sum()
        }

        fn by_loop(x: &[f32]) -> f32 {
            let mut sum = 0.0;
            let mut k = 1;
            while k < x.len() {
                if x[k] > 20.0 {
                    sum += x[k] * x[k];
                }
                k += 2;
            }
            sum
        }
    }

    pub struct Highest;

    impl Formula for Highest {
        fn by_chain(x: &[f32]) -> f32 {
            let highest = x.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
            highest.map_or(0, |(place, _)| place) as f32
        }

        fn by_loop(x: &[f32]) -> f32 {
            let mut place = 0;
            let mut highest = x[0];
            for k in 1..x.len() {
                if x[k].total_cmp(&highest).is_ge() {
                    place = k;
                    highest = x[k];
                }
            }
            place as f32
        }
    }

    pub struct Peaks;

    impl Formula for Peaks {
        fn by_chain(x: &[f32]) -> f32 {
            x.windows(3).filter(|w| w[0] < w[1] && w[1] > w[2]).count() as f32
        }

        fn by_loop(x: &[f32]) -> f32 {
            let mut count = 0usize;
            for k in 2..x.len() {
                if x[k - 2] < x[k - 1] && x[k - 1] > x[k] {
                    count += 1;
                }
            }
            count as f32
        }
    }

    pub struct LastRun;

    impl Formula for LastRun {
        fn by_chain(x: &[f32]) -> f32 {
            x.iter().rev().copied().take_while(|x| *x < 63.0).fold(0.0, f32::max)
        }

        fn by_loop(x: &[f32]) -> f32 {
            let mut highest = 0.0f32;
            let mut k = x.len();
            while k > 0 && x[k - 1] < 63.0 {
                highest = highest.max(x[k - 1]);
                k -= 1;
            }
            highest
        }
    }

    pub struct Pairs;

    impl Formula for Pairs {
        fn by_chain(x: &[f32]) -> f32 {
            let pairs = (0..x.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            pairs.map(|(a, b)| (x[a] - x[b]).abs()).sum()
        }

        fn by_loop(x: &[f32]) -> f32 {
            let mut sum = 0.0;
            for a in 0..x.len() {
                for b in 0..a {
                    sum += (x[a] - x[b]).abs();
                }
            }
            sum
        }
    }
}

#[kernel]
fn slide<A: Acc, F: Formula, const BY_CHAIN: bool>(
    acc: &A,
    width: usize,
    samples: View<f32>,
    mut out: ViewMut<f32>,
) {
    for i in acc.elements(out.len()) {
        let window = &samples[i.get()..i.get() + width];
        out[i] = if BY_CHAIN { F::by_chain(window) } else { F::by_loop(window) };
    }
}

fn compare<B: Backend, F: Formula>(
    suite: &Suite,
    queue: &Queue<B>,
    group: &str,
    len: usize,
) -> Result<()> {
    // Small whole numbers have exact sums, whether or not a product is fused.
    let sample = |index: usize| (index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as f32;
    let samples: Vec<f32> = (0..len + WIDTH).map(sample).collect();
    let input = queue.upload(&samples)?;
    let time = |name, by_chain| -> Result<_> {
        let mut out: Buffer<f32, B> = queue.upload(&vec![-1.0; len])?;
        let rate = suite.timer(group, name).rate(len, &mut |times| {
            for _ in 0..times {
                let task = match by_chain {
                    true => slide::task::<F, true>(WIDTH, &input, &mut out),
                    false => slide::task::<F, false>(WIDTH, &input, &mut out),
                };
                queue.enqueue(WorkDiv::covering(len), task)?;
            }
            Ok(queue.wait()?)
        })?;
        let results = queue.download(&out)?;
        let is_right = |place: usize| results[place] == F::by_loop(&samples[place..][..WIDTH]);
        ensure!((0..len).step_by(101).all(is_right), "{group} by {name} is wrong");
        Ok(rate)
    };
    let chain = time("chain", true)?;
    print_ratio(&format!("{group}, chain over loop"), chain, time("loop", false)?);
    Ok(())
}

fn compare_all<B: Backend>(suite: &Suite, kind: BackendKind) -> Result<()> {
    let queue = Queue::new(&Platform::<B>::device(0)?)?;
    let len = if B::IS_NATIVE { 1 << 14 } else { 1 << 22 };
    let group = |name| format!("{kind}/{name}");
    compare::<B, Dot>(suite, &queue, &group("dot"), len)?;
    compare::<B, Selected>(suite, &queue, &group("selected"), len)?;
    compare::<B, Highest>(suite, &queue, &group("highest"), len)?;
    compare::<B, Peaks>(suite, &queue, &group("peaks"), len)?;
    compare::<B, LastRun>(suite, &queue, &group("last-run"), len)?;
    compare::<B, Pairs>(suite, &queue, &group("pairs"), len)
}

fn main() -> Result<()> {
    let suite = Suite::new();
    let left_out = [BackendKind::Checked, BackendKind::Rayon];
    for &kind in BackendKind::ALL.iter().filter(|kind| !left_out.contains(kind)) {
        match kind.device_count() {
            Ok(_) => with_backend!(kind, B => compare_all::<B>(&suite, kind))?,
            Err(error) => println!("skipped: {error}"),
        }
    }
    Ok(())
}
