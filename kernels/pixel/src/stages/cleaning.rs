//! Chooses among tracks that have hits in common.
//!
//! The result is that of taking tracks one by one, the longest and then the best first, unless they
//! have a hit that is taken. So it does not depend on the order in which threads run. Two cuts on
//! |tip| refine that:
//!
//! - Close particles can merge into one cluster, so a track of four hits or more may share one hit with
//!   better tracks of its length.
//! - A triplet that has a hit of any better track is mostly a fake, even if that track is not kept.

use vicugna::pipeline::{Cause, Step};
use vicugna::prelude::*;
use vicugna::{Buffer, List};

use super::fit::Track;
use super::hits::{Hit, Hits};
use crate::Setup;
use crate::cuts::Selection;

/// The bid on a hit that a track has won, less the length of that track. It is above every rank.
const TAKEN: u64 = 15 << 60;
/// The rank of a track that has been kept or dropped.
const SETTLED: u64 = 0;

/// In each round, every open track bids for its hits, and one that wins them all is kept. The launch
/// has one block.
#[kernel]
fn auction<A: Acc>(
    acc: &A,
    cuts: Selection,
    tracks: ListView<Track>,
    mut ranks: ViewMut<u64>,
    bids: AtomicView<u64>,
    kept: AtomicListView<u32>,
) {
    let tracks = tracks.values();
    for i in acc.elements(tracks.len()) {
        let Track { tip, chi2, len, .. } = tracks[i];
        let fault = if cuts.ranks_by_tip != 0 { tip } else { chi2 };
        ranks[i] = u64::from(len) << 60 | u64::from(!fault.abs().to_bits()) << 28 | i.get() as u64;
    }
    loop {
        for i in acc.elements(tracks.len()) {
            if ranks[i] != SETTLED {
                for hit in hits_of(&tracks[i]) {
                    bids.fetch_max(hit, ranks[i]);
                }
            }
        }
        acc.sync_block();
        for i in acc.elements(tracks.len()) {
            let rank = ranks[i];
            if rank != SETTLED && can_have_hits(&tracks[i], &cuts, bids, |bid: u64| bid == rank) {
                for hit in hits_of(&tracks[i]) {
                    bids.store(hit, TAKEN + u64::from(tracks[i].len));
                }
                ranks[i] = SETTLED;
                kept.push(i.get() as u32);
            }
        }
        acc.sync_block();
        let mut is_open = false;
        for i in acc.elements(tracks.len()) {
            let track = &tracks[i];
            let bids_again = ranks[i] != SETTLED
                && (track.len > 3 || track.tip.abs() < cuts.contested_tip)
                && can_have_hits(track, &cuts, bids, |bid: u64| bid < TAKEN);
            if bids_again {
                for hit in hits_of(track).filter(|hit| bids.load(*hit) < TAKEN) {
                    bids.store(hit, 0);
                }
                is_open = true;
            } else {
                ranks[i] = SETTLED;
            }
        }
        if !acc.sync_block_or(is_open) {
            break;
        }
    }
}

/// The indices of the hits of a track that is not yet cleaned.
#[device]
fn hits_of(track: &Track) -> impl Iterator<Item = usize> {
    track.words().iter().map(|&hit| hit as usize)
}

/// Whether the bid on each of a track's hits leaves that hit to it, but for one that it may share.
#[device]
fn can_have_hits(
    track: &Track,
    cuts: &Selection,
    bids: AtomicView<u64>,
    is_available: impl Fn(u64) -> bool,
) -> bool {
    let mut may_share = track.len > 3 && track.tip.abs() < cuts.shared_tip;
    for hit in hits_of(track) {
        let bid = bids.load(hit);
        if may_share && bid == TAKEN + u64::from(track.len) {
            may_share = false;
        } else if !is_available(bid) {
            return false;
        }
    }
    true
}

/// Copies the tracks that are kept, with the word of each hit in place of its index.
#[kernel]
fn collect<A: Acc>(
    acc: &A,
    kept: ListView<u32>,
    candidates: ListView<Track>,
    hits: View<Hit>,
    tracks: AtomicListView<Track>,
) {
    for i in acc.elements(kept.values().len()) {
        let mut track = candidates.values()[kept.values()[i] as usize];
        for (k, hit) in track.hits.iter_mut().enumerate() {
            *hit = if k < track.len as usize { hits[*hit as usize].word } else { 0 };
        }
        tracks.push(track);
    }
}

pub fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    Hits { hits, .. }: &Hits<B>,
    candidates: &List<Track, B>,
) -> Result<List<Track, B>, Cause> {
    let queue = step.queue();
    let mut ranks = Buffer::zeroed_on(queue, candidates.len())?;
    let mut bids = Buffer::zeroed_on(queue, hits.len())?;
    let mut kept = List::unfilled(queue, candidates.len())?;
    let task = auction::task(setup.cuts.selection, candidates, &mut ranks, &mut bids, &mut kept);
    queue.enqueue(WorkDiv::groups(1, 1024), task)?;
    let mut tracks = List::unfilled(queue, candidates.len())?;
    let task = collect::task(&kept, candidates, hits, &mut tracks);
    queue.enqueue(WorkDiv::up_to(candidates.len()), task)?;
    Ok(tracks)
}
