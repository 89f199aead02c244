//! The cellular automaton: doublets are linked into triplets, thinned by the fishbone, and followed
//! to their ends.

use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;
use vicugna::{List, SoaBuffer};
use vicugna_matrix::{add_scaled, cross, dot};

use super::doublets::{Doublet, Doublets};
use super::hits::{Hit, Hits};
use super::pushed;
use crate::cuts::{Pair, Pattern};
use crate::seeding::Seeder;
use crate::seeding::Tables;

/// The most hits on a track. A longer chain of doublets is cut there.
pub const MAX_HITS: usize = 10;

/// Hits from the inside out.
#[device]
#[derive(Clone, Copy, Element)]
pub struct Tuple {
    pub hits: [u32; MAX_HITS],
    pub len: u32,
}

pub struct Tuples<B: Backend> {
    pub tuples: List<Tuple, B>,
    pub len: usize,
}

product!(Tuples { tuples, len });

/// An entry in the list of the doublets that continue another outward.
#[device]
#[derive(Clone, Copy, Element)]
struct Link {
    doublet: u32,
    /// The next entry plus one, or 0 at the end.
    next: u32,
}

/// What the automaton finds out about a doublet.
#[device]
#[derive(Clone, Copy, Soa)]
struct Cell {
    /// Whether it continues another outward.
    has_inner: bool,
    /// The first [`Link`] to those that continue it plus one, or 0 if none does.
    first_link: u32,
    /// Whether it is in a triplet, and has survived the fishbone.
    is_alive: bool,
}

/// The hits, the doublets between them, and the cuts.
#[device]
struct Network<'a> {
    cuts: Pattern,
    pairs: View<'a, Pair>,
    hits: View<'a, Hit>,
    doublets: ListView<'a, Doublet>,
    /// For each hit, the start and the end of the doublets that end on it.
    ending: View<'a, [u32; 2]>,
}

/// Whether three hits lie on a line in r and z.
#[device]
fn is_straight([a, b, c]: [[f32; 2]; 3], theta: f32) -> bool {
    let (near, far) = (add_scaled(b, -1.0, a), add_scaled(c, -1.0, a));
    cross(near, far) * cross(near, far) <= (theta * far[0]) * (theta * far[0]) * dot(far, far)
}

/// Whether their circle is wide enough, and passes near the beam. A straight line is no exception.
#[device]
fn is_from_beam(hits: [&Hit; 3], most_curvature: f32, most_tip: f32) -> bool {
    let [a, b, c] = hits.map(|hit| [hit.position[0], hit.position[1]]);
    let (back, on, chord) =
        (add_scaled(a, -1.0, b), add_scaled(c, -1.0, b), add_scaled(c, -1.0, a));
    let (p, q) = (dot(back, back), dot(on, on));
    let scale = (p * q * dot(chord, chord)).sqrt().recip();
    let curvature = 2.0 * cross(back, on) * scale;
    // The way from the middle hit to the centre, times the curvature.
    let normal = [(p * on[1] - q * back[1]) * scale, (q * back[0] - p * on[0]) * scale];
    let centre = add_scaled(normal, curvature, b);
    let tip = (2.0 * dot(normal, b) + curvature * dot(b, b)) / (1.0 + dot(centre, centre).sqrt());
    curvature.abs() <= most_curvature && tip.abs() < most_tip
}

/// Links each doublet to the earlier ones with which it makes a triplet.
#[kernel]
fn connect<A: Acc>(
    acc: &A,
    network: Network,
    mut has_inner: ViewMut<bool>,
    first_link: AtomicView<u32>,
    links: AtomicListView<Link>,
) {
    let Network { cuts, pairs, hits, doublets, ending } = network;
    let doublets = doublets.values();
    for i in acc.elements(has_inner.len()) {
        let Doublet { inner, outer, pair, start } = doublets[i];
        let last = hits[outer as usize];
        let theta = pairs[pair as usize].theta;
        let [first, end] = ending[inner as usize];
        for j in first as usize..end as usize {
            let earlier = &doublets[j];
            if !is_straight([earlier.start, start, [last.r, last.position[2]]], theta) {
                continue;
            }
            let triplet = [&hits[earlier.inner as usize], &hits[inner as usize], &last];
            if is_from_beam(triplet, cuts.curvature, pairs[earlier.pair as usize].tip) {
                has_inner[i] = true;
                let doublet = i.get() as u32;
                links.push_with(|link| Link { doublet, next: first_link.swap(j, link as u32 + 1) });
            }
        }
    }
}

/// A track that hits a layer twice, or skips one, has two doublets in line. The longer goes.
#[kernel]
fn fishbone<A: Acc>(
    acc: &A,
    network: Network,
    has_inner: View<bool>,
    first_link: View<u32>,
    mut is_alive: ViewMut<bool>,
) {
    let Network { cuts, hits, doublets, ending, .. } = network;
    let doublets = doublets.values();
    let is_used = |doublet: usize| has_inner[doublet] | (first_link[doublet] != 0);
    for i in acc.elements(is_alive.len()) {
        if !is_used(i.get()) {
            continue;
        }
        let outer = doublets[i].outer as usize;
        let reach = |doublet: usize| {
            let inner = &hits[doublets[doublet].inner as usize];
            (add_scaled(inner.position, -1.0, hits[outer].position), inner.module)
        };
        let (own, module) = reach(i.get());
        let own_length = dot(own, own);
        let [first, end] = ending[outer];
        let is_shorter_in_line = |other: usize| {
            let (way, other_module) = reach(other);
            let along = dot(own, way);
            let length = dot(way, way);
            other_module != module
                && length < own_length
                && along * along >= cuts.fishbone * length * own_length
        };
        let mut others = first as usize..end as usize;
        is_alive[i] = !others.any(|other| is_used(other) && is_shorter_in_line(other));
    }
}

/// Follows every path from each starting doublet, depth first, and keeps it where it ends. A thread
/// gives up once there are more than `limit`.
#[kernel]
fn follow<A: Acc>(
    acc: &A,
    network: Network,
    limit: usize,
    cells: SoaView<Cell>,
    links: ListView<Link>,
    tuples: AtomicListView<Tuple>,
) {
    if links.pushed() > links.len() {
        // The host starts again with more room.
        return;
    }
    let Network { cuts, pairs, doublets, .. } = network;
    let doublets = doublets.values();
    let links = links.values();
    // The first entry of a list, from this one on, whose doublet is alive.
    let alive_from = |mut entry: u32| {
        while entry != 0 && !cells.is_alive[links[entry as usize - 1].doublet as usize] {
            entry = links[entry as usize - 1].next;
        }
        entry
    };
    for i in acc.elements(cells.len()) {
        if !cells.is_alive[i] || pairs[doublets[i].pair as usize].starts == 0 {
            continue;
        }
        let mut hits = [0; MAX_HITS];
        hits[0] = doublets[i].inner;
        hits[1] = doublets[i].outer;
        let mut len = 2;
        // For each place on the path, the next entry to try there.
        let mut entries = [0; MAX_HITS];
        entries[2] = alive_from(cells.first_link[i]);
        while len >= 2 {
            if entries[len] == 0 {
                len -= 1;
                continue;
            }
            let Link { doublet, next } = links[entries[len] as usize - 1];
            entries[len] = alive_from(next);
            hits[len] = doublets[doublet as usize].outer;
            let onward = alive_from(cells.first_link[doublet as usize]);
            if onward != 0 && len + 1 < MAX_HITS {
                len += 1;
                entries[len] = onward;
            } else if len + 1 >= cuts.min_hits as usize {
                let has_room = tuples.push(Tuple { hits, len: len as u32 + 1 }).is_some();
                if !has_room && tuples.pushed() > limit {
                    return;
                }
            }
        }
    }
}

/// What the host passes for a [`Network`].
fn network<'a, B: Backend>(
    seeder: &Seeder,
    tables: &'a Tables<B>,
    Hits { hits, .. }: &'a Hits<B>,
    Doublets { doublets, ending, .. }: &'a Doublets<B>,
) -> Arguments<'a, Network<'a>, B> {
    Arguments::<Network, _> {
        cuts: seeder.cuts.pattern,
        pairs: &tables.pairs,
        hits,
        doublets,
        ending,
    }
}

pub async fn run<B: Backend>(
    step: &Step<B>,
    seeder: &Seeder,
    hits: &Hits<B>,
    doublets: &Doublets<B>,
) -> Result<Tuples<B>, Cause> {
    let queue = step.queue();
    let tables = seeder.tables(queue)?;
    let each = WorkDiv::covering(doublets.len);
    loop {
        let mut cells = SoaBuffer::<Cell, B>::zeroed_on(queue, doublets.len)?;
        let mut links = List::unfilled(queue, seeder.links.room())?;
        let mut tuples = List::unfilled(queue, seeder.tuples.room())?;
        let mut columns = cells.columns_mut();
        let all = network(seeder, &tables, hits, doublets);
        let task = connect::task(all, &mut columns.has_inner, &mut columns.first_link, &mut links);
        queue.enqueue(each, task)?;
        let all = network(seeder, &tables, hits, doublets);
        let task =
            fishbone::task(all, &columns.has_inner, &columns.first_link, &mut columns.is_alive);
        queue.enqueue(each, task)?;
        let all = network(seeder, &tables, hits, doublets);
        let task = follow::task(all, seeder.tuples.limit, &cells, &links, &mut tuples);
        queue.enqueue(each, task)?;
        let linked = queue.fetch(&links.pushed())?;
        let len = pushed(step, &tuples).await?;
        let linked = linked.read()?[0] as usize;
        if seeder.links.check(linked, links.len())? && seeder.tuples.check(len, tuples.len())? {
            return Ok(Tuples { tuples, len });
        }
    }
}
