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
use crate::cuts::Selection;
use crate::seeding::Seeder;

/// The bid on a hit that a track has won, less the class of that track. It is above every rank.
const TAKEN: u64 = 15 << 60;
/// The rank of a track that has been kept or dropped.
const SETTLED: u64 = 0;

/// The terms on which a track bids for its hits.
#[device]
#[derive(Clone, Copy)]
pub struct Claim {
    /// From 1 to 14, or 0 if it does not bid. A higher class wins.
    pub class: u32,
    /// Within a class, the higher wins.
    pub merit: u32,
    /// The number of its hits.
    pub hits: usize,
    /// How many of them better tracks of its class may have too.
    pub may_share: u32,
    /// Whether it bids again after it has lost to a track that was not kept.
    pub persists: bool,
}

/// Gives `keep` the index of each track that wins, among the first `count`. `ranks` has room for each.
///
/// In each round, every open track bids for its hits, and one that wins them all is kept. `hit_of` takes a track and
/// a place on it. `bids` starts with a zero for each hit, and the launch has one block.
#[device]
pub fn auction<A: Acc>(
    acc: &A,
    count: usize,
    claim_of: impl Fn(usize) -> Claim,
    hit_of: impl Fn(usize, usize) -> usize,
    ranks: &mut ViewMut<u64>,
    bids: AtomicView<u64>,
    keep: impl Fn(usize),
) {
    for i in acc.elements(count) {
        let Claim { class, merit, .. } = claim_of(i.get());
        let rank = u64::from(class) << 60 | u64::from(merit) << 28 | i.get() as u64;
        ranks[i] = if class == 0 { SETTLED } else { rank };
    }
    loop {
        for i in acc.elements(count) {
            if ranks[i] != SETTLED {
                for k in 0..claim_of(i.get()).hits {
                    bids.fetch_max(hit_of(i.get(), k), ranks[i]);
                }
            }
        }
        acc.sync_block();
        for i in acc.elements(count) {
            let rank = ranks[i];
            let claim = claim_of(i.get());
            let bid_on = |k: usize| bids.load(hit_of(i.get(), k));
            if rank != SETTLED && can_have_hits(&claim, bid_on, |bid: u64| bid == rank) {
                for k in 0..claim.hits {
                    bids.store(hit_of(i.get(), k), TAKEN + u64::from(claim.class));
                }
                ranks[i] = SETTLED;
                keep(i.get());
            }
        }
        acc.sync_block();
        let mut is_open = false;
        for i in acc.elements(count) {
            let claim = claim_of(i.get());
            let bid_on = |k: usize| bids.load(hit_of(i.get(), k));
            let bids_again = ranks[i] != SETTLED
                && claim.persists
                && can_have_hits(&claim, bid_on, |bid: u64| bid < TAKEN);
            if bids_again {
                for k in (0..claim.hits).filter(|k| bid_on(*k) < TAKEN) {
                    bids.store(hit_of(i.get(), k), 0);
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

/// Whether the bid on each of a track's hits leaves that hit to it, but for those that it may share.
#[device]
fn can_have_hits(
    claim: &Claim,
    bid_on: impl Fn(usize) -> u64,
    is_available: impl Fn(u64) -> bool,
) -> bool {
    let mut may_share = claim.may_share;
    for k in 0..claim.hits {
        let bid = bid_on(k);
        if may_share > 0 && bid == TAKEN + u64::from(claim.class) {
            may_share -= 1;
        } else if !is_available(bid) {
            return false;
        }
    }
    true
}

#[kernel]
fn clean<A: Acc>(
    acc: &A,
    cuts: Selection,
    tracks: ListView<Track>,
    mut ranks: ViewMut<u64>,
    bids: AtomicView<u64>,
    kept: AtomicListView<u32>,
) {
    let tracks = tracks.values();
    let claim_of = |i: usize| {
        let Track { tip, chi2, len, .. } = tracks[i];
        let fault = if cuts.ranks_by_tip != 0 { tip } else { chi2 };
        Claim {
            class: len,
            merit: !fault.abs().to_bits(),
            hits: len as usize,
            may_share: u32::from(len > 3 && tip.abs() < cuts.shared_tip),
            persists: len > 3 || tip.abs() < cuts.contested_tip,
        }
    };
    let hit_of = |i: usize, k: usize| tracks[i].hits[k] as usize;
    let keep = |i: usize| {
        kept.push(i as u32);
    };
    auction(acc, tracks.len(), claim_of, hit_of, &mut ranks, bids, keep);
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
    seeder: &Seeder,
    Hits { hits, .. }: &Hits<B>,
    candidates: &List<Track, B>,
) -> Result<List<Track, B>, Cause> {
    let queue = step.queue();
    let mut ranks = Buffer::zeroed_on(queue, candidates.len())?;
    let mut bids = Buffer::zeroed_on(queue, hits.len())?;
    let mut kept = List::unfilled(queue, candidates.len())?;
    let task = clean::task(seeder.cuts.selection, candidates, &mut ranks, &mut bids, &mut kept);
    queue.enqueue(WorkDiv::groups(1, 1024), task)?;
    let mut tracks = List::unfilled(queue, candidates.len())?;
    let task = collect::task(&kept, candidates, hits, &mut tracks);
    queue.enqueue(WorkDiv::up_to(candidates.len()), task)?;
    Ok(tracks)
}
