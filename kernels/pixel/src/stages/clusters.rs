//! Pixels that touch, by sides or corners.

use std::cmp::Reverse;

use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;
use vicugna::{Buffer, List};

use super::digis::{Digi, Digis};
use super::{pushed, sort_into_bins};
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
    pub clusters: List<Cluster, B>,
    pub len: usize,
    pub digis: usize,
}

product!(Clusters { clusters, len, digis });

/// The digis of all modules.
#[device]
struct Modules<'a> {
    /// Module by module, and then unused ones.
    digis: View<'a, Digi>,
    /// Where each module's start, and the last one's end.
    offsets: View<'a, u32>,
}

#[device]
impl Modules<'_> {
    fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The index of a module's first digi, which is where those of the earlier modules end.
    fn start(&self, module: usize) -> usize {
        self.offsets[module] as usize
    }

    /// The number of digis that are used.
    fn total(&self) -> usize {
        self.start(self.count())
    }
}

/// Sorts the digis of each module by their column, without its lowest `shift` bits.
#[kernel]
fn sort_columns<A: Acc>(acc: &A, shift: u32, modules: Modules, sorted: AtomicView<Digi>) {
    let ends = shared!(acc, [u32; BINS]);
    for module in acc.independent_groups(modules.count()) {
        let first = modules.start(module);
        let count = modules.start(module + 1) - first;
        if count == 0 {
            continue;
        }
        let bin = |k: usize| Some(usize::from(modules.digis[first + k].column >> shift));
        let put = |place: usize, k: usize| sorted.set(first + place, modules.digis[first + k]);
        sort_into_bins(acc, count, ends, bin, put);
    }
}

/// Each digi has the distance to an earlier one of its cluster, or 0 if it is the root.
#[device]
fn root_of(mut digi: usize, behind: impl Fn(usize) -> u32) -> usize {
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
fn unite<A: Acc>(acc: &A, shift: u32, modules: Modules, behind: AtomicView<u32>) {
    for i in acc.elements(modules.total()) {
        let own = modules.digis[i];
        for j in i + 1..modules.start(usize::from(own.module) + 1) {
            let Digi { row, column, .. } = modules.digis[j];
            if column >> shift > (own.column + 1) >> shift {
                break;
            }
            if (row.abs_diff(own.row) > 1) | (column.abs_diff(own.column) > 1) {
                continue;
            }
            let (mut a, mut b) = (i.get(), j);
            loop {
                a = root_of(a, |digi| behind.load(digi));
                b = root_of(b, |digi| behind.load(digi));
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
            let root = root_of(i.get(), |digi| behind[digi]);
            next.store(i, next.swap(root, i.get() as u32 + 1));
        }
    }
}

/// Sums each cluster, and keeps those above their sensor's threshold.
#[kernel]
fn measure<A: Acc>(
    acc: &A,
    modules: Modules,
    behind: View<u32>,
    next: View<u32>,
    sensors: View<Sensor>,
    clusters: AtomicListView<Cluster>,
) {
    for i in acc.elements(modules.total()) {
        if behind[i] != 0 {
            continue;
        }
        let mut highest = modules.digis[i];
        let mut charge = 0u32;
        let mut entry = i + 1;
        let mut spans =
            [highest.row, highest.column].map(|line| Span { lines: [line; 2], charges: [0; 2] });
        while entry != 0 {
            let digi = modules.digis[entry - 1];
            spans[0].add(digi.row, digi.charge.into());
            spans[1].add(digi.column, digi.charge.into());
            charge = charge.saturating_add(digi.charge.into());
            if (digi.charge, Reverse(digi.word)) > (highest.charge, Reverse(highest.word)) {
                highest = digi;
            }
            entry = next[entry - 1] as usize;
        }
        let Digi { word, module, .. } = highest;
        if charge > sensors[usize::from(module)].threshold {
            clusters.push(Cluster { spans, charge, word, module: module.into() });
        }
    }
}

pub async fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    Digis { digis: unsorted, offsets, .. }: &Digis<B>,
) -> Result<Clusters<B>, Cause> {
    let queue = step.queue();
    let detector = setup.detector();
    let tables = setup.tables(queue)?;
    let words = unsorted.len();
    let each = WorkDiv::covering(words);
    let shift = detector.axes[1].count.div_ceil(BINS as u32).next_power_of_two().ilog2();
    let mut sorted = Buffer::zeroed_on(queue, words)?;
    let mut behind = Buffer::zeroed_on(queue, words)?;
    let mut next = Buffer::zeroed_on(queue, words)?;
    let modules = Arguments::<Modules, _> { digis: unsorted, offsets };
    let sort = sort_columns::task(shift, modules, &mut sorted);
    queue.enqueue(WorkDiv::groups(detector.sensors.len(), 64), sort)?;
    let modules = Arguments::<Modules, _> { digis: &sorted, offsets };
    queue.enqueue(each, unite::task(shift, modules, &mut behind))?;
    queue.enqueue(each, enlist::task(&behind, &mut next))?;
    let digis = queue.fetch(&*offsets.slice(detector.sensors.len()..)?)?;
    loop {
        let mut clusters = List::unfilled(queue, setup.clusters.room())?;
        let modules = Arguments::<Modules, _> { digis: &sorted, offsets };
        let task = measure::task(modules, &behind, &next, &tables.sensors, &mut clusters);
        queue.enqueue(each, task)?;
        let len = pushed(step, &clusters).await?;
        if setup.clusters.check(len, clusters.len())? {
            return Ok(Clusters { clusters, len, digis: digis.read()?[0] as usize });
        }
    }
}
