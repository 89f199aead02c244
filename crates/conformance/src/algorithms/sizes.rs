//! Every algorithm on random values, at awkward lengths.

use vicugna::algorithms::{Key, SUM};
use vicugna::prelude::*;
use vicugna::{List, Queue};

use super::{affordable, random};
use crate::case::{Outcome, same};

pub fn prime_sizes<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut lengths =
        [1, 2, 31, 33, 257, 65_537, 1_000_003].map(|len| affordable(queue, len)).to_vec();
    lengths.dedup();
    lengths.into_iter().try_for_each(|len| agree(queue, &random(1, len), u32::MAX / 3))
}

/// Seeded lengths of every magnitude, with filters that keep from nothing to everything.
pub fn random_chains<B: Backend>(queue: &Queue<B>) -> Outcome {
    let mut rng = Philox::new(2, 0);
    for round in 0..affordable(queue, 1 << 16).ilog2() as usize {
        let len = rng.next_u32() as usize % (1 << round);
        let cut = [0, u32::MAX, rng.next_u32(), rng.next_u32() / 100][round % 4];
        // Every other list has many equal values.
        let mask = if round % 2 == 0 { u32::MAX } else { 0x8100_0301 };
        agree(queue, &random(3, len).iter().map(|x| x & mask).collect::<Vec<_>>(), cut)?;
    }
    Ok(())
}

/// Applies one affine map after another, which is associative but does not commute.
#[device]
fn compose(f: [u32; 2], g: [u32; 2]) -> [u32; 2] {
    [f[0].wrapping_mul(g[0]), f[1].wrapping_mul(g[0]).wrapping_add(g[1])]
}

fn agree<B: Backend>(queue: &Queue<B>, values: &[u32], cut: u32) -> Outcome {
    let buffer = queue.upload(values)?;
    let (all, host) = (|| queue.iter(&buffer), || values.iter().copied());
    let below = closure!([cut: u32] |x: u32| -> bool { x < cut });
    let kept = || host().filter(|&x| x < cut);

    let small = closure!(|x: u32| -> u32 { x >> 24 });
    same(all().map(small).collect::<Vec<_>>()?, host().map(|x| x >> 24))?;
    let list: List<u32, B> = all().filter(below).collect()?;
    same(list.to_vec(queue)?, kept())?;
    same([queue.iter(&list).map(small).sum()?], [kept().map(|x| x >> 24).sum()])?;
    same([all().filter(below).count()?], [kept().count()])?;
    same([all().arg_min()?], [host().enumerate().min_by_key(|&(_, x)| x)])?;

    let affine = closure!(|x: u32| -> [u32; 2] { [x | 1, x] });
    let op = closure!(compose as fn([u32; 2], [u32; 2]) -> [u32; 2]);
    let running =
        host().scan([1, 0], |total, x| Some(std::mem::replace(total, compose(*total, [x | 1, x]))));
    same(all().map(affine).exclusive_scan::<Vec<_>>([1, 0], op)?, running)?;
    same(
        [all().map(affine).reduce([1, 0], op)?],
        [host().map(|x| [x | 1, x]).fold([1, 0], compose)],
    )?;
    let sums = host().scan(0, |total, x| {
        *total += x >> 24;
        Some(*total)
    });
    same(all().map(small).inclusive_scan::<Vec<_>>(0, SUM)?, sums)?;

    let mut sorted: Vec<_> = kept().collect();
    sorted.sort_unstable();
    same(all().filter(below).sorted::<Vec<_>>()?, sorted)?;
    let mut stable: Vec<_> = host().enumerate().collect();
    stable.sort_by_key(|&(_, x)| (x >> 20) as i8);
    let key = closure!(|_index: usize, x: u32| -> i8 { (x >> 20) as i8 });
    same(all().enumerate().sorted_by_key::<Vec<_>>(key)?, stable)?;
    bins_agree(queue, values, if cut.is_multiple_of(2) { 7 } else { 5000 })
}

fn bins_agree<B: Backend>(queue: &Queue<B>, values: &[u32], bins: usize) -> Outcome {
    let mut groups = vec![Vec::new(); bins];
    values.iter().for_each(|&x| groups[x as usize % bins].push(x));
    let bin = closure!([bins: usize] |x: u32| -> usize { x as usize % bins });
    let counts = queue.iter(values).map(bin).histogram(bins)?;
    same(queue.download(&counts)?, groups.iter().map(|group| group.len() as u32))?;

    let found = queue.iter(values).map(bin).zip(values).associate(bins)?;
    let (offsets, mut members) = (queue.download(&found.offsets)?, found.values.to_vec(queue)?);
    same(
        offsets.windows(2).map(|ends| ends[1] - ends[0]).collect::<Vec<_>>(),
        queue.download(&counts)?,
    )?;
    for (ends, group) in offsets.windows(2).zip(&mut groups) {
        members[ends[0] as usize..ends[1] as usize].sort_unstable();
        group.sort_unstable();
    }
    same(members, groups.concat())
}

pub fn sort_keys<B: Backend>(queue: &Queue<B>) -> Outcome {
    fn sorted<B: Backend, K: Key>(queue: &Queue<B>, keys: &[K]) -> Outcome<Vec<K>> {
        Ok(queue.iter(keys).sorted()?)
    }
    for len in [20, 300] {
        let edges = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN];
        let mut floats: Vec<_> =
            random(4, len).iter().map(|&x| x as i32 as f32 / 7.0).chain(edges).collect();
        let found = sorted(queue, &floats)?;
        floats.sort_by(f32::total_cmp);
        same(
            found.iter().map(|x| x.to_bits()).collect::<Vec<_>>(),
            floats.iter().map(|x| x.to_bits()),
        )?;

        let mut wide: Vec<_> =
            random(5, len).iter().map(|&x| i64::from(x as i32) * i64::from(x >> 1)).collect();
        let found = sorted(queue, &wide)?;
        wide.sort_unstable();
        same(found, wide)?;
    }
    Ok(())
}
