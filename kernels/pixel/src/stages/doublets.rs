//! Pairs of hits that a track from the beam could make.

use std::f32::consts::PI;

use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;
use vicugna::{Buffer, List};

use super::hits::{BIN_SHIFT, BINS, Hit, Hits, Searched};
use super::pushed;
use crate::cuts::{Pair, Pattern};
use crate::seeding::Seeder;

/// A hit with more doublets than this is searched twice.
const REMEMBERED: usize = 64;

#[device]
#[derive(Clone, Copy, Element)]
pub struct Doublet {
    pub inner: u32,
    pub outer: u32,
    pub pair: u32,
    /// The inner hit's r and z, which most of the tests for a triplet end with.
    pub start: [f32; 2],
}

pub struct Doublets<B: Backend> {
    pub doublets: List<Doublet, B>,
    pub len: usize,
    /// For each hit, the start and the end of those that end on it.
    pub ending: Buffer<[u32; 2], B>,
}

product!(Doublets { doublets, len, ending });

/// Whether the lengths of the two clusters suit a track of this slope.
#[device]
fn sizes_agree<T: Real<Scalar = f32>>(
    [inner, outer]: [T; 2],
    slope: T,
    pair: &Pair,
    cuts: &Pattern,
) -> T::Mask {
    let linear =
        |[constant, factor]: [f32; 2], x: T| T::splat(factor).mul_add(x, T::splat(constant));
    let predicted = linear(cuts.size, slope.abs()).floor();
    let is_off = |size: T, is_tested: u32| {
        (size - predicted).abs().greater_than(linear(cuts.size_tolerance, predicted))
            & Mask::uniform(is_tested != 0)
    };
    let (has_inner, has_outer) = (inner.greater_than(T::of(0.0)), outer.greater_than(T::of(0.0)));
    let differ =
        has_outer & (outer - inner).abs().greater_than(T::splat(pair.size_difference as f32));
    let inner_fails = inner.less_than(T::splat(pair.min_size as f32))
        | differ
        | is_off(inner, pair.predicts_size[0]);
    !((has_inner & inner_fails) | (has_outer & is_off(outer, pair.predicts_size[1])))
}

/// The hits among which doublets are sought, and the cuts.
#[device]
struct Search<'a> {
    cuts: Pattern,
    pairs: View<'a, Pair>,
    hits: SoaView<'a, Searched>,
    /// Where each bin of each layer starts, and the last one ends.
    bins: View<'a, u32>,
}

#[device]
impl Search<'_> {
    /// The lanes whose hit, from `first` on, makes a doublet with `outer`.
    ///
    /// No compiler may choose what to fuse here, as two searches must find the same.
    fn are_doublets<T: Real<Scalar = f32>>(
        &self,
        first: usize,
        outer: &Hit,
        pair: &Pair,
    ) -> T::Mask {
        let Self { cuts, hits, .. } = self;
        let of = |value: f32| T::splat(value);
        let (r, z) = (hits.r.lanes_from::<T>(first), hits.z.lanes_from::<T>(first));
        let (outer_r, outer_z) = (of(outer.r), of(outer.position[2]));
        let dr = outer_r - r;
        let points_at_beam = z.mul_add(outer_r, -r * outer_z).abs().at_most(of(cuts.z0) * dr);
        let is_near = points_at_beam
            & dr.at_most(of(pair.dr))
            & z.at_least(of(pair.z[0]))
            & z.at_most(of(pair.z[1]));
        if !is_near.any() {
            return is_near;
        }
        let turn = (hits.phi.lanes_from::<T>(first) - of(outer.phi.into())).abs();
        let turn = turn.min(of(65536.0) - turn);
        let angle = turn * of(PI / 32768.0);
        let is_stiff = (angle * angle * r.mul_add(-outer_r, of(4.0 * cuts.radius * cuts.radius)))
            .at_most(dr * dr);
        let sizes = [hits.size.lanes_from::<T>(first), of(outer.size.into())];
        is_near
            & turn.at_most(of(pair.phi as f32))
            & is_stiff
            & sizes_agree(sizes, (outer_z - z) / dr, pair, cuts)
    }

    /// Gives `found` the inner hit and the pair of each doublet that ends on `outer`.
    fn each_doublet<A: Acc>(&self, outer: &Hit, mut found: impl FnMut(u32, u32)) {
        for (index, pair) in self.pairs.iter().enumerate() {
            if pair.layers[1] != u32::from(outer.layer) {
                continue;
            }
            let pair = *pair;
            let layer = pair.layers[0] as usize * BINS;
            let phi = u32::from(outer.phi) + (1 << 16);
            let reach = pair.phi.min(1 << 15);
            let [low, high] = [phi - reach, phi + reach].map(|edge| (edge >> BIN_SHIFT) as usize);
            // The window may wrap around, but takes no bin twice.
            let mut bin = low % BINS;
            let mut bins_left = (high - low + 1).min(BINS);
            while bins_left > 0 {
                let count = bins_left.min(BINS - bin);
                let mut next = self.bins[layer + bin] as usize;
                let end = self.bins[layer + bin + count] as usize;
                while next < end {
                    let in_window = u32::MAX >> (32 - A::LANES.min(end - next).max(1));
                    let mut bits =
                        self.are_doublets::<A::F32>(next, outer, &pair).bits() & in_window;
                    while bits != 0 {
                        found(next as u32 + bits.trailing_zeros(), index as u32);
                        bits = if A::LANES == 1 { 0 } else { bits & (bits - 1) };
                    }
                    next += A::LANES;
                }
                bin = 0;
                bins_left -= count;
            }
        }
    }
}

#[kernel]
fn find_doublets<A: Acc>(
    acc: &A,
    search: Search,
    hits: View<Hit>,
    doublets: AtomicListView<Doublet>,
    mut ending: ViewMut<[u32; 2]>,
) {
    let mut remembered = [[0u32; 2]; REMEMBERED];
    for i in acc.elements(hits.len()) {
        let hit = hits[i];
        let mut count = 0;
        search.each_doublet::<A>(&hit, |inner, pair| {
            remembered[count % REMEMBERED] = [inner, pair];
            count += 1;
        });
        if count == 0 {
            continue;
        }
        let doublet = |inner: u32, pair: u32| {
            let start = [search.hits.r[inner as usize], search.hits.z[inner as usize]];
            Doublet { inner, outer: i.get() as u32, pair, start }
        };
        let first = doublets.push_many(count as u32, |slots| {
            if count <= REMEMBERED {
                for &[inner, pair] in &remembered[..count] {
                    slots.push(doublet(inner, pair));
                }
            } else {
                search.each_doublet::<A>(&hit, |inner, pair| slots.push(doublet(inner, pair)));
            }
        });
        if let Some(first) = first {
            ending[i] = [first as u32, (first + count) as u32];
        }
    }
}

pub async fn run<B: Backend>(
    step: &Step<B>,
    seeder: &Seeder,
    Hits { hits, bins, searched }: &Hits<B>,
) -> Result<Doublets<B>, Cause> {
    let queue = step.queue();
    let tables = seeder.tables(queue)?;
    let mut ending = Buffer::zeroed_on(queue, hits.len())?;
    loop {
        let mut doublets = List::unfilled(queue, seeder.doublets.room())?;
        let cuts = seeder.cuts.pattern;
        let search = Arguments::<Search, _> { cuts, pairs: &tables.pairs, hits: searched, bins };
        let task = find_doublets::task(search, hits, &mut doublets, &mut ending);
        queue.enqueue(WorkDiv::covering(hits.len()), task)?;
        let len = pushed(step, &doublets).await?;
        if seeder.doublets.check(len, doublets.len())? {
            return Ok(Doublets { doublets, len, ending });
        }
    }
}
