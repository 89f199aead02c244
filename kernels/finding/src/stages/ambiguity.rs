//! Selects tracks, and chooses among those that have hits in common.

use vicugna::prelude::*;
use vicugna::{Buffer, Error, List, Queue};
use vicugna_pixel::seeding::{Claim, auction};

use super::candidate::{Candidate, Stage};
use super::measurements::Sorted;
use crate::cuts::Selection;
use crate::{MAX_SITES, Track};

/// A NaN fails.
#[device]
fn is_selected(candidate: &Candidate, cuts: &Selection) -> bool {
    let Candidate { perigee, errors, .. } = candidate;
    candidate.stage == Stage::Fitted
        && candidate.sites.hits() >= cuts.min_hits
        && candidate.score >= cuts.min_score
        && candidate.chi2 <= cuts.chi2 * candidate.ndf as f32
        && perigee.pt() >= cuts.min_pt
        && perigee.d0.abs() <= cuts.d0
        && errors.to_array().iter().all(|error| *error > 0.0 && error.is_finite())
}

/// A track that passes the selection. Its hits are still the places of sorted measurements.
#[device]
#[derive(Clone, Copy, Element)]
struct Contender {
    track: Track,
    score: f32,
}

#[kernel]
fn select_candidates<A: Acc>(
    acc: &A,
    cuts: Selection,
    candidates: View<Candidate>,
    contenders: AtomicListView<Contender>,
) {
    for i in acc.elements(candidates.len()) {
        let candidate = &candidates[i];
        if !is_selected(candidate, &cuts) {
            continue;
        }
        let Candidate { perigee, errors, chi2, ndf, score, .. } = *candidate;
        let mut track =
            Track { perigee, errors, chi2, ndf, holes: 0, len: 0, hits: [0; MAX_SITES] };
        for site in candidate.sites.get() {
            track.holes += u32::from(site.is_hole());
            if site.has_hit() {
                track.hits[track.len as usize] = site.index() as u32;
                track.len += 1;
            }
        }
        contenders.push(Contender { track, score });
    }
}

/// The launch has one block.
#[kernel]
fn resolve_ambiguities<A: Acc>(
    acc: &A,
    may_share: u32,
    contenders: ListView<Contender>,
    mut ranks: ViewMut<u64>,
    bids: AtomicView<u64>,
    kept: AtomicListView<u32>,
) {
    let contenders = contenders.values();
    let claim_of = |i: usize| {
        // Scores that pass the selection are not negative, so their bits are in their order.
        let merit = contenders[i].score.to_bits();
        Claim { class: 1, merit, hits: contenders[i].track.len as usize, may_share, persists: true }
    };
    let hit_of = |i: usize, k: usize| contenders[i].track.hits[k] as usize;
    let keep = |i: usize| {
        kept.push(i as u32);
    };
    auction(acc, contenders.len(), claim_of, hit_of, &mut ranks, bids, keep);
}

/// Marks the hits of the tracks that are kept, and appends those tracks with the index of each hit in the event.
#[kernel]
fn collect_tracks<A: Acc>(
    acc: &A,
    kept: ListView<u32>,
    contenders: ListView<Contender>,
    origins: View<u32>,
    is_taken: AtomicView<bool>,
    tracks: AtomicListView<Track>,
) {
    for i in acc.elements(kept.values().len()) {
        let mut track = contenders.values()[kept.values()[i] as usize].track;
        for k in 0..track.len as usize {
            let place = track.hits[k] as usize;
            is_taken.set(place, true);
            track.hits[k] = origins[place];
        }
        assert!(tracks.push(track).is_some(), "there are more tracks than the measurements allow");
    }
}

/// The most tracks of an event, as each has some measurements that no better one has.
pub fn most_tracks(cuts: &Selection, measurements: usize) -> usize {
    measurements / (cuts.min_hits - cuts.shared_hits) as usize
}

/// Appends the best candidates to `tracks`, and takes their measurements out of the later rounds.
pub fn run<B: Backend>(
    queue: &Queue<B>,
    cuts: Selection,
    candidates: &Buffer<Candidate, B>,
    event: &mut Sorted<B>,
    tracks: &mut List<Track, B>,
) -> Result<(), Error> {
    let len = candidates.len();
    let mut contenders = List::unfilled(queue, len)?;
    queue.enqueue(
        WorkDiv::covering(len),
        select_candidates::task(cuts, candidates, &mut contenders),
    )?;

    let mut ranks = Buffer::zeroed_on(queue, len)?;
    let mut bids = Buffer::zeroed_on(queue, event.measurements.len())?;
    let mut kept = List::unfilled(queue, len)?;
    let task =
        resolve_ambiguities::task(cuts.shared_hits, &contenders, &mut ranks, &mut bids, &mut kept);
    queue.enqueue(WorkDiv::groups(1, 1024), task)?;
    queue.enqueue(
        WorkDiv::up_to(len),
        collect_tracks::task(&kept, &contenders, &event.origins, &mut event.is_taken, tracks),
    )
}
