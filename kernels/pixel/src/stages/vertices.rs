//! Vertices, where tracks are dense along the beam.
//!
//! Tracks are sorted by z, and one thread fits each vertex, so every sum has one order.

use vicugna::Buffer;
use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;

use super::fit::Track;
use super::sort_into_bins;
use crate::Setup;
use crate::cuts::Vertexing;

/// Of a millimetre each, around z = 0.
const BINS: usize = 512;
/// The label of a track that is in no vertex.
const NONE: u32 = u32::MAX;

/// A place on the beam line that tracks come from.
#[device]
#[derive(Clone, Copy, Debug, Element, serde::Deserialize, serde::Serialize)]
pub struct Vertex {
    /// Where it is.
    pub z: f32,
    /// The error of that, scaled by the scatter of its tracks.
    pub error: f32,
    /// The χ² of its tracks, which has a degree of freedom for all but one.
    pub chi2: f32,
    /// The sum of their pT².
    pub pt2: f32,
    /// Their number.
    pub tracks: u32,
}

pub struct Vertices<B: Backend> {
    /// By falling pT², and then unused ones, which have no tracks.
    pub vertices: Buffer<Vertex, B>,
    /// The vertex of each track plus one, or 0.
    pub of_track: Buffer<u32, B>,
}

product!(Vertices { vertices, of_track });

/// A track that is used.
#[device]
#[derive(Clone, Copy, Element)]
struct Entry {
    z: f32,
    variance: f32,
    pt2: f32,
    track: u32,
}

/// Sorts the tracks that are used by z, and counts them.
#[kernel]
fn sort_tracks<A: Acc>(
    acc: &A,
    cuts: Vertexing,
    tracks: View<Track>,
    binned: AtomicView<u32>,
    entries: AtomicView<Entry>,
    len: AtomicView<u32>,
) {
    let ends = shared!(acc, [u32; BINS]);
    let bin = |track: &Track| {
        let is_used = track.len >= cuts.min_hits && track.pt() >= cuts.min_pt;
        is_used.then(|| ((10.0 * track.zip + (BINS / 2) as f32) as usize).min(BINS - 1))
    };
    let put = |place: usize, i: usize| binned.set(place, i as u32);
    sort_into_bins(acc, (tracks.len(), &ends), |i: usize| bin(&tracks[i]), put);
    for i in acc.independent_group_elements(tracks.len()) {
        let own = &tracks[i];
        let Some(bin) = bin(own) else { continue };
        let first = if bin == 0 { 0 } else { ends.get(bin - 1) as usize };
        let mut place = first;
        for k in first..ends.get(bin) as usize {
            let other = &tracks[binned.get(k) as usize];
            place += usize::from(
                other.zip < own.zip || (other.zip == own.zip && other.hits[0] < own.hits[0]),
            );
        }
        entries.set(
            place,
            Entry {
                z: own.zip,
                variance: own.variances[4],
                pt2: own.pt() * own.pt(),
                track: i as u32,
            },
        );
    }
    if acc.once_per_block() {
        len.set(0, ends.get(BINS - 1));
    }
}

/// What is known of each entry. Every number is in a column of its own.
#[device]
#[derive(Clone, Copy)]
enum Column {
    Density,
    Parent,
    Root,
    /// For a root: how far its tree reaches down, and up.
    Below,
    Above,
    /// Its vertex, before they are sorted.
    Label,
}

const COLUMNS: usize = Column::Label as usize + 1;

#[device]
#[derive(Clone, Copy)]
struct Table<'a> {
    entries: View<'a, Entry>,
    len: usize,
    columns: AtomicView<'a, u32>,
}

#[device]
impl Table<'_> {
    fn at(&self, column: Column, i: usize) -> usize {
        column as usize * self.len + i
    }

    fn get(&self, column: Column, i: usize) -> u32 {
        self.columns.get(self.at(column, i))
    }

    fn set(&self, column: Column, i: usize, value: u32) {
        self.columns.set(self.at(column, i), value);
    }

    /// Visits each other entry that is close to `i`, with its distance.
    fn neighbours(&self, i: usize, cuts: &Vertexing, mut visit: impl FnMut(usize, f32)) {
        let (own, mut j) = (self.entries[i], i);
        while j > 0 && own.z - self.entries[j - 1].z <= cuts.distance {
            j -= 1;
        }
        while j < self.len && self.entries[j].z - own.z <= cuts.distance {
            let distance = (self.entries[j].z - own.z).abs();
            if j != i
                && distance * distance <= cuts.chi2 * (own.variance + self.entries[j].variance)
            {
                visit(j, distance);
            }
            j += 1;
        }
    }

    /// Visits each entry in the tree of `root`, with its z from there.
    fn members(&self, root: usize, mut visit: impl FnMut(usize, f32, f32)) {
        for i in root - self.get(Column::Below, root) as usize
            ..=root + self.get(Column::Above, root) as usize
        {
            if self.get(Column::Root, i) as usize == root {
                visit(
                    i,
                    self.entries[i].z - self.entries[root].z,
                    self.entries[i].variance.recip(),
                );
            }
        }
    }

    /// The weighted mean of the members with a label, and their weight.
    fn mean(&self, root: usize, label: u32) -> (f32, f32) {
        let (mut sum, mut total) = (0.0, 0.0);
        self.members(root, |i, z, weight| {
            if self.get(Column::Label, i) == label {
                sum += weight * z;
                total += weight;
            }
        });
        (sum / total, total)
    }

    /// Their vertex. Those whose χ² is above `limit` lose the label.
    fn fit(&self, root: usize, label: u32, limit: f32) -> Vertex {
        let (mean, total) = self.mean(root, label);
        let mut vertex =
            Vertex { z: self.entries[root].z + mean, error: 0.0, chi2: 0.0, pt2: 0.0, tracks: 0 };
        self.members(root, |i, z, weight| {
            let chi2 = weight * (z - mean) * (z - mean);
            if self.get(Column::Label, i) == label && chi2 > limit {
                self.set(Column::Label, i, NONE);
            } else if self.get(Column::Label, i) == label {
                vertex.chi2 += chi2;
                vertex.pt2 += self.entries[i].pt2;
                vertex.tracks += 1;
            }
        });
        let scatter =
            if vertex.tracks > 1 { vertex.chi2 / (vertex.tracks - 1) as f32 } else { 1.0 };
        Vertex { error: (scatter / total).sqrt(), ..vertex }
    }

    /// Gives the members above `border` the label `upper`, and the others `lower`. Tells whether any changed.
    fn divide(&self, root: usize, border: f32, [lower, upper]: [u32; 2]) -> bool {
        let mut has_changed = false;
        self.members(root, |i, z, _| {
            let (old, new) = (self.get(Column::Label, i), if z > border { upper } else { lower });
            if old != NONE && old != new {
                self.set(Column::Label, i, new);
                has_changed = true;
            }
        });
        has_changed
    }

    /// Tries to make two vertices of one, by weighted 2-means.
    fn split(&self, root: usize, labels: [u32; 2], least_chi2: f32) {
        let (mut border, mut chi2, mut rounds) = (self.mean(root, labels[0]).0, 0.0, 0);
        while rounds < 20 && self.divide(root, border, labels) {
            let [(low, low_weight), (high, high_weight)] =
                labels.map(|label| self.mean(root, label));
            border = 0.5 * (low + high);
            chi2 = (high - low) * (high - low) / (low_weight.recip() + high_weight.recip());
            rounds += 1;
        }
        // An empty half gives NaN.
        if chi2 < least_chi2 || chi2.is_nan() {
            self.divide(root, f32::INFINITY, labels);
        }
    }
}

/// Links each track to the nearest close one of higher density. A dense root makes a vertex of its tree.
#[device]
fn grow_trees<A: Acc>(acc: &A, table: &Table, cuts: &Vertexing) {
    for i in acc.independent_group_elements(table.len) {
        let mut density = 0;
        if table.entries[i].variance <= cuts.seed_error * cuts.seed_error {
            table.neighbours(i, cuts, |_, _| density += 1);
        }
        table.set(Column::Density, i, density);
    }
    acc.sync_block();
    for i in acc.independent_group_elements(table.len) {
        let (own, mut parent, mut least) = (table.get(Column::Density, i), i, f32::INFINITY);
        table.neighbours(i, cuts, |j, distance| {
            let density = table.get(Column::Density, j);
            if (density > own || (density == own && j < i)) && distance < least {
                parent = j;
                least = distance;
            }
        });
        table.set(Column::Parent, i, parent as u32);
    }
    acc.sync_block();
    for i in acc.independent_group_elements(table.len) {
        let mut root = i;
        while table.get(Column::Parent, root) as usize != root {
            root = table.get(Column::Parent, root) as usize;
        }
        table.set(Column::Root, i, root as u32);
        table.set(
            Column::Label,
            i,
            if table.get(Column::Density, root) >= cuts.density { 2 * root as u32 } else { NONE },
        );
        let side = if i < root { Column::Below } else { Column::Above };
        table.columns.fetch_max(table.at(side, root), i.abs_diff(root) as u32);
    }
    acc.sync_block();
}

/// The labels of a root's vertices are twice its index, and one more.
#[kernel]
fn find_vertices<A: Acc>(
    acc: &A,
    cuts: Vertexing,
    entries: View<Entry>,
    len: View<u32>,
    columns: AtomicView<u32>,
    found: AtomicView<(Vertex, u32)>,
    vertices: AtomicView<Vertex>,
    of_track: AtomicView<u32>,
) {
    let (table, count) = (Table { entries, len: len[0] as usize, columns }, shared!(acc, [u32; 1]));
    if acc.once_per_block() {
        count.set(0, 0);
    }
    grow_trees(acc, &table, &cuts);
    for root in acc.independent_group_elements(table.len) {
        if table.get(Column::Root, root) as usize != root {
            continue;
        }
        let labels = [2 * root as u32, 2 * root as u32 + 1];
        let first = table.fit(root, labels[0], cuts.outliers[0]);
        if first.tracks > 4 && first.chi2 >= cuts.split_chi2 * (first.tracks - 1) as f32 {
            table.split(root, labels, cuts.split_distance);
        }
        for label in labels {
            let vertex = table.fit(root, label, cuts.outliers[1]);
            if vertex.tracks > 0 {
                found.set(count.fetch_add(0, 1) as usize, (vertex, label));
            }
        }
    }
    acc.sync_block();
    for k in acc.independent_group_elements(count.get(0) as usize) {
        let ((own, label), mut rank) = (found.get(k), 0);
        for other in 0..count.get(0) as usize {
            let (other, other_label) = found.get(other);
            rank += u32::from(other.pt2 > own.pt2 || (other.pt2 == own.pt2 && other_label < label));
        }
        vertices.set(rank as usize, own);
        table.members(label as usize / 2, |i, _, _| {
            if table.get(Column::Label, i) == label {
                of_track.set(entries[i].track as usize, rank + 1);
            }
        });
    }
}

pub fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    tracks: &Buffer<Track, B>,
) -> Result<Vertices<B>, Cause> {
    let (queue, cuts, most, block) =
        (step.queue(), setup.cuts.vertexing, tracks.len(), WorkDiv::groups(1, 1024));
    let (mut binned, mut entries, mut len) = (
        Buffer::zeroed_on(queue, most)?,
        Buffer::zeroed_on(queue, most)?,
        Buffer::zeroed_on(queue, 1)?,
    );
    queue.enqueue(block, sort_tracks::task(cuts, tracks, &mut binned, &mut entries, &mut len))?;
    let (mut columns, mut found) =
        (Buffer::zeroed_on(queue, COLUMNS * most)?, Buffer::zeroed_on(queue, most)?);
    let (mut vertices, mut of_track) =
        (Buffer::zeroed_on(queue, most)?, Buffer::zeroed_on(queue, most)?);
    queue.enqueue(
        block,
        find_vertices::task(
            cuts,
            &entries,
            &len,
            &mut columns,
            &mut found,
            &mut vertices,
            &mut of_track,
        ),
    )?;
    Ok(Vertices { vertices, of_track })
}
