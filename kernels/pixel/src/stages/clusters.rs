//! Pixels that touch, by sides or corners.

use vicugna::Buffer;
use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;

use super::digis::{Digi, Digis};
use super::{counted, sort_into_bins};
use crate::Setup;
use crate::detector::Sensor;

/// A module's columns are sorted into at most so many bins.
const BINS: usize = 256;

/// A cluster's extent in rows or in columns.
#[device]
#[derive(Clone, Copy, Element)]
pub struct Span {
    /// The lowest and the highest line.
    pub lines: [u16; 2],
    /// The charge in each.
    pub charges: [u32; 2],
}

#[device]
impl Span {
    fn add(&mut self, line: u16, charge: u32) {
        for (end, is_beyond) in [line < self.lines[0], line > self.lines[1]].into_iter().enumerate()
        {
            if is_beyond {
                self.lines[end] = line;
                self.charges[end] = 0;
            }
            if line == self.lines[end] {
                self.charges[end] = self.charges[end].saturating_add(charge);
            }
        }
    }
}

#[device]
#[derive(Clone, Copy, Element)]
pub struct Cluster {
    pub spans: [Span; 2],
    pub charge: u32,
    /// That of its highest pixel, or the first of those. It is the same on every backend and run.
    pub word: u32,
    pub module: u32,
}

pub struct Clusters<B: Backend> {
    pub clusters: Buffer<Cluster, B>,
    pub len: usize,
    pub digis: usize,
}

product!(Clusters { clusters, len, digis });

#[kernel]
fn sort_columns<A: Acc>(
    acc: &A,
    shift: u32,
    offsets: View<u32>,
    digis: View<Digi>,
    sorted: AtomicView<Digi>,
) {
    let places = shared!(acc, [u32; BINS]);
    for module in acc.independent_groups(offsets.len() - 1) {
        let (first, count) =
            (offsets[module] as usize, (offsets[module + 1] - offsets[module]) as usize);
        if count == 0 {
            continue;
        }
        let bin = |k: usize| Some((digis[first + k].column >> shift) as usize);
        let put = |place: usize, k: usize| sorted.set(first + place, digis[first + k]);
        sort_into_bins(acc, (count, &places), bin, put);
    }
}

/// Each digi has the distance to an earlier one of its cluster, or 0 if it is the root.
#[device]
fn root(mut digi: usize, behind: impl Fn(usize) -> u32) -> usize {
    loop {
        let distance = behind(digi);
        if distance == 0 {
            return digi;
        }
        digi -= distance as usize;
    }
}

/// Joins the trees of all pixels that touch. Only a root ever changes, so no barrier is needed.
#[kernel]
fn unite<A: Acc>(
    acc: &A,
    shift: u32,
    offsets: View<u32>,
    digis: View<Digi>,
    behind: AtomicView<u32>,
) {
    for i in acc.elements(offsets[offsets.len() - 1] as usize) {
        let own = digis[i];
        for j in i.get() + 1..offsets[own.module as usize + 1] as usize {
            let (row, column) = (digis[j].row, digis[j].column);
            if column >> shift > (own.column + 1) >> shift {
                break;
            }
            if (row.abs_diff(own.row) > 1) | (column.abs_diff(own.column) > 1) {
                continue;
            }
            let (mut a, mut b) = (i.get(), j);
            loop {
                a = root(a, |digi| behind.load(digi));
                b = root(b, |digi| behind.load(digi));
                if a == b || behind.compare_and_swap(a.max(b), 0, a.abs_diff(b) as u32) == 0 {
                    break;
                }
            }
        }
    }
}

/// Makes a list of each cluster, from its root. An entry is the next digi plus one, or 0 at the end.
#[kernel]
fn enlist<A: Acc>(acc: &A, behind: View<u32>, next: AtomicView<u32>) {
    for i in acc.elements(behind.len()) {
        if behind[i] != 0 {
            next.store(i.get(), next.swap(root(i.get(), |digi| behind[digi]), i.get() as u32 + 1));
        }
    }
}

#[kernel]
fn measure<A: Acc>(
    acc: &A,
    offsets: View<u32>,
    digis: View<Digi>,
    behind: View<u32>,
    next: View<u32>,
    sensors: View<Sensor>,
    clusters: AtomicView<Cluster>,
    counts: AtomicView<usize>,
) {
    let len = offsets[offsets.len() - 1] as usize;
    if acc.once_per_grid() {
        counts.set(1, len);
    }
    for i in acc.elements(len) {
        if behind[i] != 0 {
            continue;
        }
        let (mut highest, mut charge, mut entry) = (digis[i], 0u32, i.get() + 1);
        let mut spans =
            [highest.row, highest.column].map(|line| Span { lines: [line; 2], charges: [0; 2] });
        while entry != 0 {
            let digi = digis[entry - 1];
            spans[0].add(digi.row, digi.charge.into());
            spans[1].add(digi.column, digi.charge.into());
            charge = charge.saturating_add(digi.charge.into());
            if digi.charge > highest.charge
                || (digi.charge == highest.charge && digi.word < highest.word)
            {
                highest = digi;
            }
            entry = next[entry - 1] as usize;
        }
        if charge > sensors[highest.module as usize].threshold {
            let place = counts.fetch_add(0, 1);
            if place < clusters.len() {
                clusters.set(
                    place,
                    Cluster { spans, charge, word: highest.word, module: highest.module.into() },
                );
            }
        }
    }
}

pub async fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    input: &Digis<B>,
) -> Result<Clusters<B>, Cause> {
    let (queue, detector, words) = (step.queue(), setup.detector(), input.digis.len());
    let (offsets, each, tables) = (&input.offsets, WorkDiv::covering(words), setup.tables(queue)?);
    let shift = detector.axes[1].count.div_ceil(BINS as u32).next_power_of_two().ilog2();
    let (mut digis, mut behind, mut next) = (
        Buffer::zeroed_on(queue, words)?,
        Buffer::zeroed_on(queue, words)?,
        Buffer::zeroed_on(queue, words)?,
    );
    let sort = sort_columns::task(shift, offsets, &input.digis, &mut digis);
    queue.enqueue(WorkDiv::groups(detector.sensors.len(), 64), sort)?;
    queue.enqueue(each, unite::task(shift, offsets, &digis, &mut behind))?;
    queue.enqueue(each, enlist::task(&behind, &mut next))?;
    loop {
        let (mut clusters, mut counts) =
            (Buffer::zeroed_on(queue, setup.clusters.room())?, Buffer::zeroed_on(queue, 2)?);
        queue.enqueue(
            each,
            measure::task(
                offsets,
                &digis,
                &behind,
                &next,
                &tables.sensors,
                &mut clusters,
                &mut counts,
            ),
        )?;
        let [len, digis] = counted(step, counts).await?;
        if setup.clusters.check(len, clusters.len())? {
            return Ok(Clusters { clusters, len, digis });
        }
    }
}
