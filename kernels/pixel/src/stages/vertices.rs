//! Vertices, where tracks are dense along the beam.
//!
//! Tracks are sorted by z, and one thread fits each vertex, so every sum has one order.

use vicugna::pipeline::{Cause, product};
use vicugna::prelude::*;
use vicugna::{Buffer, List, Queue, SoaBuffer};

use super::fit::Track;
use super::sort_into_bins;
use crate::cuts::Vertexing;

/// Of a millimetre each, around z = 0.
const BINS: usize = 512;
/// The label of a track that is in no vertex.
const NONE: u32 = u32::MAX;
const MOST_SPLIT_ROUNDS: usize = 20;

/// A place on the beam line that tracks come from.
#[device]
#[derive(Clone, Copy, Debug, Element, Soa, serde::Deserialize, serde::Serialize)]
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

/// The vertices of an event.
pub struct Vertices<B: Backend> {
    /// By falling pT², and then unused ones, which have no tracks.
    pub vertices: Buffer<Vertex, B>,
    /// The vertex of each track plus one, or 0.
    pub of_track: Buffer<u32, B>,
}

product!(Vertices { vertices, of_track });

/// What the search for vertices needs of a track.
#[device]
#[derive(Clone, Copy)]
pub struct OnBeam {
    /// Where it passes the beam.
    pub z: f32,
    /// The variance of that.
    pub variance: f32,
    /// Its transverse momentum.
    pub pt: f32,
    /// The number of its hits.
    pub hits: u32,
    /// A number that no other track has, and that orders tracks of equal z.
    pub identity: u64,
}

/// A track that can be in a vertex.
#[device]
pub trait BeamTrack: Element {
    /// The millimetres in its unit of length.
    const UNIT: f32;

    /// Where it passes the beam.
    fn on_beam(&self) -> OnBeam;
}

#[device]
impl BeamTrack for Track {
    const UNIT: f32 = 10.0;

    fn on_beam(&self) -> OnBeam {
        OnBeam {
            z: self.zip,
            variance: self.variances[4],
            pt: self.pt(),
            hits: self.len,
            identity: self.identity(),
        }
    }
}

/// A track that is used.
#[device]
#[derive(Clone, Copy, Soa)]
struct Entry {
    z: f32,
    variance: f32,
    /// The inverse of the variance.
    weight: f32,
    pt2: f32,
    track: u32,
}

/// Sorts the tracks that are used by z, and counts them.
#[kernel]
fn sort_tracks<A: Acc, T: BeamTrack>(
    acc: &A,
    cuts: Vertexing,
    tracks: ListView<T>,
    binned: AtomicView<u32>,
    entries: AtomicSoaView<Entry>,
) {
    let ends = shared!(acc, [u32; BINS]);
    let tracks = tracks.values();
    let bin = |track: OnBeam| {
        let is_used = track.hits >= cuts.min_hits && track.pt >= cuts.min_pt;
        is_used.then(|| ((T::UNIT * track.z + (BINS / 2) as f32) as usize).min(BINS - 1))
    };
    let put = |place: usize, i: usize| binned.set(place, i as u32);
    sort_into_bins(acc, tracks.len(), ends, |i: usize| bin(tracks[i].on_beam()), put);
    for i in acc.independent_group_elements(tracks.len()) {
        let own = tracks[i].on_beam();
        let Some(bin) = bin(own) else { continue };
        let first = if bin == 0 { 0 } else { ends.get(bin - 1) as usize };
        let others =
            (first..ends.get(bin) as usize).map(|k| tracks[binned.get(k) as usize].on_beam());
        let is_before = |other: &OnBeam| (other.z, other.identity) < (own.z, own.identity);
        let place = first + others.filter(is_before).count();
        let OnBeam { z, variance, pt, .. } = own;
        let weight = variance.recip();
        entries.set_row(place, Entry { z, variance, weight, pt2: pt * pt, track: i as u32 });
    }
    if acc.once_per_block() {
        entries.set_filled(ends.get(BINS - 1) as usize);
    }
}

/// An entry's place in the tree of its vertex.
#[device]
#[derive(Clone, Copy, Soa)]
struct Node {
    /// The number of close entries, if it can be a seed.
    density: u32,
    parent: u32,
    root: u32,
    /// For a root: how far its tree reaches down, and up.
    below: u32,
    above: u32,
    /// Its vertex, before they are sorted.
    label: u32,
}

/// A vertex, before they are sorted.
#[device]
#[derive(Clone, Copy, Soa)]
struct Found {
    vertex: Vertex,
    label: u32,
}

/// An entry as the fit of a vertex sees it.
#[device]
struct Member {
    index: usize,
    label: u32,
    /// From the root of the tree.
    z: f32,
    weight: f32,
    pt2: f32,
}

/// A weighted mean of z.
#[device]
#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f32,
    weight: f32,
    count: u32,
}

#[device]
impl Mean {
    fn add_if(&mut self, counts: bool, member: &Member) {
        if counts {
            self.sum += member.weight * member.z;
            self.weight += member.weight;
            self.count += 1;
        }
    }

    fn value(&self) -> f32 {
        self.sum / self.weight
    }
}

/// The entries, and the trees that join them.
#[device]
struct Forest<'a> {
    entries: SoaView<'a, Entry>,
    nodes: AtomicSoaView<'a, Node>,
}

#[device]
impl Forest<'_> {
    /// Visits each other entry that is close to `i`, with its distance.
    fn neighbours(&self, i: usize, cuts: &Vertexing, mut visit: impl FnMut(usize, f32)) {
        let (z, variance) = (self.entries.z, self.entries.variance);
        let len = self.entries.filled();
        let own = self.entries.row(i);
        let mut j = i;
        while j > 0 && own.z - z[j - 1] <= cuts.distance {
            j -= 1;
        }
        while j < len && z[j] - own.z <= cuts.distance {
            let distance = (z[j] - own.z).abs();
            if j != i && distance * distance <= cuts.chi2 * (own.variance + variance[j]) {
                visit(j, distance);
            }
            j += 1;
        }
    }

    /// Visits each entry from the lowest to the highest in the tree of `root`, whatever its own tree.
    fn around(&self, root: usize, mut visit: impl FnMut(Member)) {
        let Self { entries, nodes } = self;
        let origin = entries.z[root];
        let first = root - nodes.below.get(root) as usize;
        let end = root + nodes.above.get(root) as usize + 1;
        for index in first..end {
            let Entry { z, weight, pt2, .. } = entries.row(index);
            visit(Member { index, label: nodes.label.get(index), z: z - origin, weight, pt2 });
        }
    }

    /// The vertex of the members with a label. Those whose χ² is above `limit` lose it.
    fn fit(&self, root: usize, label: u32, limit: f32) -> Vertex {
        let mut all = Mean::default();
        self.around(root, |member| all.add_if(member.label == label, &member));
        let mean = all.value();
        let mut vertex =
            Vertex { z: self.entries.z[root] + mean, error: 0.0, chi2: 0.0, pt2: 0.0, tracks: 0 };
        self.around(root, |member| {
            let chi2 = member.weight * (member.z - mean) * (member.z - mean);
            if member.label == label && chi2 > limit {
                self.nodes.label.set(member.index, NONE);
            } else if member.label == label {
                vertex.chi2 += chi2;
                vertex.pt2 += member.pt2;
                vertex.tracks += 1;
            }
        });
        let scatter =
            if vertex.tracks > 1 { vertex.chi2 / (vertex.tracks - 1) as f32 } else { 1.0 };
        Vertex { error: (scatter / all.weight).sqrt(), ..vertex }
    }

    /// The means of the members with a label that lie up to `border`, and above it.
    fn halves(&self, root: usize, label: u32, border: f32) -> [Mean; 2] {
        let mut lower = Mean::default();
        let mut upper = Mean::default();
        self.around(root, |member| {
            let is_above = member.z > border;
            lower.add_if(member.label == label && !is_above, &member);
            upper.add_if(member.label == label && is_above, &member);
        });
        [lower, upper]
    }

    /// Tries to make two vertices of one, by weighted 2-means. The upper one gets the second label.
    fn split(&self, root: usize, labels: [u32; 2], least_chi2: f32) -> bool {
        let mut next_border = self.halves(root, labels[0], f32::INFINITY)[0].value();
        let mut border = f32::INFINITY;
        let mut above = 0;
        let mut chi2 = 0.0;
        for _ in 0..MOST_SPLIT_ROUNDS {
            let [lower, upper] = self.halves(root, labels[0], next_border);
            if upper.count == above {
                break;
            }
            above = upper.count;
            border = next_border;
            next_border = 0.5 * (lower.value() + upper.value());
            let gap = upper.value() - lower.value();
            chi2 = gap * gap / (lower.weight.recip() + upper.weight.recip());
        }
        // An empty half gives NaN.
        let is_split = chi2 >= least_chi2;
        if is_split {
            self.around(root, |member| {
                if member.label == labels[0] && member.z > border {
                    self.nodes.label.set(member.index, labels[1]);
                }
            });
        }
        is_split
    }
}

/// Links each track to the nearest close one of higher density. A dense root makes a vertex of its tree.
#[device]
fn grow_trees<A: Acc>(acc: &A, forest: &Forest, cuts: &Vertexing) {
    let Forest { entries, nodes } = forest;
    let len = entries.filled();
    for i in acc.independent_group_elements(len) {
        let mut density = 0;
        if entries.variance[i] <= cuts.seed_error * cuts.seed_error {
            forest.neighbours(i, cuts, |_, _| density += 1);
        }
        nodes.density.set(i, density);
    }
    acc.sync_block();
    for i in acc.independent_group_elements(len) {
        let own = nodes.density.get(i);
        let mut parent = i;
        let mut least = f32::INFINITY;
        forest.neighbours(i, cuts, |j, distance| {
            let density = nodes.density.get(j);
            if (density > own || (density == own && j < i)) && distance < least {
                parent = j;
                least = distance;
            }
        });
        nodes.parent.set(i, parent as u32);
    }
    acc.sync_block();
    for i in acc.independent_group_elements(len) {
        let mut root = i;
        while nodes.parent.get(root) as usize != root {
            root = nodes.parent.get(root) as usize;
        }
        nodes.root.set(i, root as u32);
        let is_dense = nodes.density.get(root) >= cuts.density;
        nodes.label.set(i, if is_dense { 2 * root as u32 } else { NONE });
        let side = if i < root { nodes.below } else { nodes.above };
        side.fetch_max(root, i.abs_diff(root) as u32);
    }
    acc.sync_block();
}

/// The labels of a root's vertices are twice its index, and one more. `ranks` gets the place of each label's
/// vertex plus one. The launch has one block.
#[kernel]
fn find_vertices<A: Acc>(
    acc: &A,
    cuts: Vertexing,
    forest: Forest,
    found: AtomicSoaView<Found>,
    ranks: AtomicView<u32>,
    vertices: AtomicView<Vertex>,
    of_track: AtomicView<u32>,
) {
    let Forest { entries, nodes } = &forest;
    if acc.once_per_block() {
        found.set_filled(0);
    }
    grow_trees(acc, &forest, &cuts);
    for root in acc.independent_group_elements(entries.filled()) {
        if nodes.root.get(root) as usize != root {
            continue;
        }
        let labels = [2 * root as u32, 2 * root as u32 + 1];
        let first = forest.fit(root, labels[0], cuts.outliers[0]);
        let is_split = first.tracks > 4
            && first.chi2 >= cuts.split_chi2 * (first.tracks - 1) as f32
            && forest.split(root, labels, cuts.split_distance);
        for label in labels[0]..=labels[usize::from(is_split)] {
            let vertex = forest.fit(root, label, cuts.outliers[1]);
            if vertex.tracks > 0 {
                found.push(Found { vertex, label });
            }
        }
    }
    acc.sync_block();
    let count = found.filled();
    for k in acc.independent_group_elements(count) {
        let Found { vertex, label } = found.row(k);
        let is_before = |&other: &usize| {
            let pt2 = found.vertex.pt2.get(other);
            pt2 > vertex.pt2 || (pt2 == vertex.pt2 && found.label.get(other) < label)
        };
        let rank = (0..count).filter(is_before).count();
        vertices.set(rank, vertex);
        ranks.set(label as usize, rank as u32 + 1);
    }
    acc.sync_block();
    for i in acc.independent_group_elements(entries.filled()) {
        let label = nodes.label.get(i);
        if label != NONE {
            of_track.set(entries.track[i] as usize, ranks.get(label as usize));
        }
    }
}

impl<B: Backend> Vertices<B> {
    /// Enqueues the search among `tracks`.
    pub fn find<T: BeamTrack>(
        queue: &Queue<B>,
        cuts: Vertexing,
        tracks: &List<T, B>,
    ) -> Result<Self, Cause> {
        let most = tracks.len();
        let block = WorkDiv::groups(1, 1024);
        let mut binned = Buffer::zeroed_on(queue, most)?;
        let mut entries = SoaBuffer::zeroed_on(queue, most)?;
        queue.enqueue(block, sort_tracks::task(cuts, tracks, &mut binned, &mut entries))?;

        let mut nodes = SoaBuffer::zeroed_on(queue, most)?;
        let mut found = SoaBuffer::zeroed_on(queue, most)?;
        let mut ranks = Buffer::zeroed_on(queue, 2 * most)?;
        let mut vertices = Buffer::zeroed_on(queue, most)?;
        let mut of_track = Buffer::zeroed_on(queue, most)?;
        let forest = Arguments::<Forest, _> { entries: &entries, nodes: &mut nodes };
        let task =
            find_vertices::task(cuts, forest, &mut found, &mut ranks, &mut vertices, &mut of_track);
        queue.enqueue(block, task)?;
        Ok(Self { vertices, of_track })
    }
}
