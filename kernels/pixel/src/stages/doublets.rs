//! Pairs of hits that a track from the beam could make.

use std::f32::consts::PI;

use vicugna::Buffer;
use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;

use super::counted;
use super::hits::{BIN_SHIFT, BINS, COLUMNS, Hit, Hits};
use crate::Setup;
use crate::cuts::{Pair, Pattern};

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
    pub doublets: Buffer<Doublet, B>,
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

/// The lanes whose hit makes a doublet with `outer`. `inner` gives a column of those hits.
///
/// No compiler may choose what to fuse here, as two searches must find the same.
#[device]
fn are_doublets<T: Real<Scalar = f32>>(
    inner: impl Fn(usize) -> T,
    outer: &Hit,
    pair: &Pair,
    cuts: &Pattern,
) -> T::Mask {
    let of = |value: f32| T::splat(value);
    let (r, z, outer_r, outer_z) = (inner(0), inner(1), of(outer.r), of(outer.position[2]));
    let dr = outer_r - r;
    let points_at_beam = z.mul_add(outer_r, -r * outer_z).abs().at_most(of(cuts.z0) * dr);
    let is_near = points_at_beam
        & dr.at_most(of(pair.dr))
        & z.at_least(of(pair.z[0]))
        & z.at_most(of(pair.z[1]));
    if !is_near.any() {
        return is_near;
    }
    let turn = (inner(2) - of(outer.phi.into())).abs();
    let turn = turn.min(of(65536.0) - turn);
    let angle = turn * of(PI / 32768.0);
    let is_stiff =
        (angle * angle * r.mul_add(-outer_r, of(4.0 * cuts.radius * cuts.radius))).at_most(dr * dr);
    let sizes = [inner(3), of(outer.size.into())];
    is_near
        & turn.at_most(of(pair.phi as f32))
        & is_stiff
        & sizes_agree(sizes, (outer_z - z) / dr, pair, cuts)
}

/// Gives `found` the inner hit and the pair of each doublet that ends on `outer`.
#[device]
fn search<A: Acc>(
    outer: &Hit,
    (columns, bins): (&View<f32>, &View<u32>),
    (pairs, cuts): (&View<Pair>, &Pattern),
    mut found: impl FnMut(u32, u32),
) {
    for index in 0..pairs.len() {
        if pairs[index].layers[1] != u32::from(outer.layer) {
            continue;
        }
        let (pair, phi) = (pairs[index], u32::from(outer.phi) + (1 << 16));
        let (reach, layer) = (pair.phi.min(1 << 15), pair.layers[0] as usize * BINS);
        let (low, high) =
            (((phi - reach) >> BIN_SHIFT) as usize, ((phi + reach) >> BIN_SHIFT) as usize);
        // The window may wrap around, but takes no bin twice.
        let (mut first, mut left) = (low % BINS, (high - low + 1).min(BINS));
        while left > 0 {
            let count = left.min(BINS - first);
            let (mut next, end) =
                (bins[layer + first] as usize, bins[layer + first + count] as usize);
            while next < end {
                let inner =
                    |k: usize| columns.lanes_from::<A::F32>(k * (columns.len() / COLUMNS) + next);
                let in_window = u32::MAX >> (32 - A::LANES.min(end - next).max(1));
                let mut bits = are_doublets(inner, outer, &pair, cuts).bits() & in_window;
                while bits != 0 {
                    found(next as u32 + bits.trailing_zeros(), index as u32);
                    bits = if A::LANES == 1 { 0 } else { bits & (bits - 1) };
                }
                next += A::LANES;
            }
            first = 0;
            left -= count;
        }
    }
}

#[kernel]
fn find_doublets<A: Acc>(
    acc: &A,
    cuts: Pattern,
    pairs: View<Pair>,
    hits: View<Hit>,
    columns: View<f32>,
    bins: View<u32>,
    doublets: AtomicView<Doublet>,
    mut ending: ViewMut<[u32; 2]>,
    total: AtomicView<usize>,
) {
    let mut remembered = [[0u32; 2]; REMEMBERED];
    for i in acc.elements(hits.len()) {
        let (hit, outer, mut count) = (hits[i], i.get() as u32, 0);
        search::<A>(&hit, (&columns, &bins), (&pairs, &cuts), |inner, pair| {
            remembered[count % REMEMBERED] = [inner, pair];
            count += 1;
        });
        let first = if count > 0 { total.fetch_add(0, count) } else { 0 };
        if first + count > doublets.len() {
            continue;
        }
        ending[i] = [first as u32, (first + count) as u32];
        let doublet = |inner: u32, pair: u32| {
            let start = [0, 1].map(|k| columns[k * (columns.len() / COLUMNS) + inner as usize]);
            Doublet { inner, outer, pair, start }
        };
        if count <= REMEMBERED {
            for place in first..first + count {
                let [inner, pair] = remembered[place - first];
                doublets.set(place, doublet(inner, pair));
            }
        } else {
            let mut place = first;
            search::<A>(&hit, (&columns, &bins), (&pairs, &cuts), |inner, pair| {
                doublets.set(place, doublet(inner, pair));
                place += 1;
            });
        }
    }
}

pub async fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    Hits { hits, bins, columns }: &Hits<B>,
) -> Result<Doublets<B>, Cause> {
    let (queue, cuts) = (step.queue(), setup.cuts.pattern);
    let (tables, mut ending) = (setup.tables(queue)?, Buffer::zeroed_on(queue, hits.len())?);
    loop {
        let (mut doublets, mut total) =
            (Buffer::zeroed_on(queue, setup.doublets.room())?, Buffer::zeroed_on(queue, 1)?);
        let task = find_doublets::task(
            cuts,
            &tables.pairs,
            hits,
            columns,
            bins,
            &mut doublets,
            &mut ending,
            &mut total,
        );
        queue.enqueue(WorkDiv::covering(hits.len()), task)?;
        let [len] = counted(step, total).await?;
        if setup.doublets.check(len, doublets.len())? {
            return Ok(Doublets { doublets, len, ending });
        }
    }
}
