//! The cellular automaton: doublets are linked into triplets, thinned by the fishbone, and followed
//! to their ends.

use vicugna::Buffer;
use vicugna::pipeline::{Cause, Step, product};
use vicugna::prelude::*;
use vicugna_matrix::{add_scaled, cross, dot};

use super::counted;
use super::doublets::{Doublet, Doublets};
use super::hits::{Hit, Hits};
use crate::Setup;
use crate::cuts::{Pair, Pattern};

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
    pub tuples: Buffer<Tuple, B>,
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

const LINKS: usize = 0;
const TUPLES: usize = 1;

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

#[kernel]
fn connect<A: Acc>(
    acc: &A,
    curvature: f32,
    pairs: View<Pair>,
    hits: View<Hit>,
    doublets: View<Doublet>,
    ending: View<[u32; 2]>,
    mut has_inner: ViewMut<u32>,
    lists: AtomicView<u32>,
    links: AtomicView<Link>,
    counts: AtomicView<usize>,
) {
    for i in acc.elements(lists.len()) {
        let Doublet { inner, outer, pair, start } = doublets[i];
        let (last, theta) = (hits[outer as usize], pairs[pair as usize].theta);
        let [first, end] = ending[inner as usize];
        for earlier in first as usize..end as usize {
            if !is_straight([doublets[earlier].start, start, [last.r, last.position[2]]], theta) {
                continue;
            }
            let triplet = [&hits[doublets[earlier].inner as usize], &hits[inner as usize], &last];
            if is_from_beam(triplet, curvature, pairs[doublets[earlier].pair as usize].tip) {
                has_inner[i] = 1;
                let place = counts.fetch_add(LINKS, 1);
                if place < links.len() {
                    links.set(
                        place,
                        Link {
                            doublet: i.get() as u32,
                            next: lists.swap(earlier, place as u32 + 1),
                        },
                    );
                }
            }
        }
    }
}

/// A track that hits a layer twice, or skips one, has two doublets in line. The longer goes.
#[kernel]
fn fishbone<A: Acc>(
    acc: &A,
    alignment: f32,
    hits: View<Hit>,
    doublets: View<Doublet>,
    ending: View<[u32; 2]>,
    has_inner: View<u32>,
    lists: View<u32>,
    mut is_alive: ViewMut<u32>,
) {
    let is_used = |doublet: usize| has_inner[doublet] | lists[doublet] != 0;
    for i in acc.elements(lists.len()) {
        if !is_used(i.get()) {
            continue;
        }
        let outer = doublets[i].outer as usize;
        let reach = |doublet: usize| {
            let inner = &hits[doublets[doublet].inner as usize];
            (add_scaled(inner.position, -1.0, hits[outer].position), inner.module)
        };
        let ((own, module), [first, end]) = (reach(i.get()), ending[outer]);
        let mut survives = true;
        for other in first as usize..end as usize {
            if is_used(other) {
                let (way, other_module) = reach(other);
                let (along, length, own_length) = (dot(own, way), dot(way, way), dot(own, own));
                survives &= !(other_module != module
                    && length < own_length
                    && along * along >= alignment * length * own_length);
            }
        }
        is_alive[i] = survives.into();
    }
}

/// Follows every path from each starting doublet, depth first, and keeps it where it ends.
#[kernel]
fn follow<A: Acc>(
    acc: &A,
    cuts: Pattern,
    limit: usize,
    pairs: View<Pair>,
    doublets: View<Doublet>,
    lists: View<u32>,
    links: View<Link>,
    is_alive: View<u32>,
    tuples: AtomicView<Tuple>,
    counts: AtomicView<usize>,
) {
    // The first entry of a list, from this one on, whose doublet is alive.
    let alive_from = |mut entry: u32| {
        while entry != 0 && is_alive[links[entry as usize - 1].doublet as usize] == 0 {
            entry = links[entry as usize - 1].next;
        }
        entry
    };
    for i in acc.elements(lists.len()) {
        if is_alive[i] == 0 || pairs[doublets[i].pair as usize].starts == 0 {
            continue;
        }
        // For each place on the path, the next entry to try there.
        let (mut hits, mut entries, mut len) = ([0; MAX_HITS], [0; MAX_HITS], 2);
        hits[0] = doublets[i].inner;
        hits[1] = doublets[i].outer;
        entries[2] = alive_from(lists[i]);
        while len >= 2 {
            if entries[len] == 0 {
                len -= 1;
                continue;
            }
            let Link { doublet, next } = links[entries[len] as usize - 1];
            entries[len] = alive_from(next);
            hits[len] = doublets[doublet as usize].outer;
            let onward = alive_from(lists[doublet as usize]);
            if onward != 0 && len + 1 < MAX_HITS {
                len += 1;
                entries[len] = onward;
            } else if len + 1 >= cuts.min_hits as usize {
                let place = counts.fetch_add(TUPLES, 1);
                if place < tuples.len() {
                    tuples.set(place, Tuple { hits, len: len as u32 + 1 });
                } else if place >= limit {
                    return;
                }
            }
        }
    }
}

pub async fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    Hits { hits, .. }: &Hits<B>,
    Doublets { doublets, len, ending }: &Doublets<B>,
) -> Result<Tuples<B>, Cause> {
    let (queue, cuts, each, tables) =
        (step.queue(), setup.cuts.pattern, WorkDiv::covering(*len), setup.tables(step.queue())?);
    loop {
        let flags = || Buffer::zeroed_on(queue, *len);
        let (mut has_inner, mut lists, mut is_alive) = (flags()?, flags()?, flags()?);
        let (mut links, mut tuples) = (
            Buffer::zeroed_on(queue, setup.links.room())?,
            Buffer::zeroed_on(queue, setup.tuples.room())?,
        );
        let (pairs, limit, mut counts) =
            (&tables.pairs, setup.tuples.limit, Buffer::zeroed_on(queue, 2)?);
        queue.enqueue(
            each,
            connect::task(
                cuts.curvature,
                pairs,
                hits,
                doublets,
                ending,
                &mut has_inner,
                &mut lists,
                &mut links,
                &mut counts,
            ),
        )?;
        queue.enqueue(
            each,
            fishbone::task(
                cuts.fishbone,
                hits,
                doublets,
                ending,
                &has_inner,
                &lists,
                &mut is_alive,
            ),
        )?;
        queue.enqueue(
            each,
            follow::task(
                cuts,
                limit,
                pairs,
                doublets,
                &lists,
                &links,
                &is_alive,
                &mut tuples,
                &mut counts,
            ),
        )?;
        let [linked, len] = counted(step, counts).await?;
        if setup.links.check(linked, links.len())? && setup.tuples.check(len, tuples.len())? {
            return Ok(Tuples { tuples, len });
        }
    }
}
