//! Leaves each hit on at most one track.
//!
//! The result is that of taking tracks one by one, the longest and then the best first, unless they
//! have a hit that is taken. So it does not depend on the order in which threads run.

use vicugna::Buffer;
use vicugna::pipeline::{Cause, Step};
use vicugna::prelude::*;

use super::counted;
use super::fit::{Candidates, Track};
use super::hits::{Hit, Hits};
use crate::Setup;

/// The bid on a hit that a track has won.
const TAKEN: u64 = u64::MAX;

/// In each round, every open track bids for its hits, and one that wins them all is kept.
#[kernel]
fn auction<A: Acc>(
    acc: &A,
    ranks_by_tip: bool,
    tracks: View<Track>,
    len: View<u32>,
    ranks: AtomicView<u64>,
    bids: AtomicView<u64>,
    kept: AtomicView<u32>,
    count: AtomicView<usize>,
) {
    let len = len[0] as usize;
    // A track's rank is 0 once it is settled.
    for i in acc.independent_group_elements(len) {
        let fault = if ranks_by_tip { tracks[i].tip } else { tracks[i].chi2 };
        ranks.set(
            i,
            u64::from(tracks[i].len) << 60 | u64::from(!fault.abs().to_bits()) << 28 | i as u64,
        );
    }
    loop {
        for i in acc.independent_group_elements(len) {
            if ranks.get(i) != 0 {
                for k in 0..tracks[i].len as usize {
                    bids.fetch_max(tracks[i].hits[k] as usize, ranks.get(i));
                }
            }
        }
        acc.sync_block();
        for i in acc.independent_group_elements(len) {
            let rank = ranks.get(i);
            if rank != 0 && on_every_hit(&tracks[i], |hit| bids.load(hit) == rank) {
                offer(&tracks[i], &bids, TAKEN);
                ranks.set(i, 0);
                kept.set(count.fetch_add(0, 1), i as u32);
            }
        }
        acc.sync_block();
        let mut is_open = false;
        for i in acc.independent_group_elements(len) {
            if ranks.get(i) != 0 && on_every_hit(&tracks[i], |hit| bids.load(hit) != TAKEN) {
                offer(&tracks[i], &bids, 0);
                is_open = true;
            } else {
                ranks.set(i, 0);
            }
        }
        if !acc.sync_block_or(is_open) {
            break;
        }
    }
}

#[device]
fn on_every_hit(track: &Track, test: impl Fn(usize) -> bool) -> bool {
    for k in 0..track.len as usize {
        if !test(track.hits[k] as usize) {
            return false;
        }
    }
    true
}

/// Replaces the bids on a track's hits.
#[device]
fn offer(track: &Track, bids: &AtomicView<u64>, bid: u64) {
    for k in 0..track.len as usize {
        bids.store(track.hits[k] as usize, bid);
    }
}

#[kernel]
fn collect<A: Acc>(
    acc: &A,
    kept: View<u32>,
    candidates: View<Track>,
    hits: View<Hit>,
    mut tracks: ViewMut<Track>,
) {
    for i in acc.elements(tracks.len()) {
        let mut track = candidates[kept[i] as usize];
        for (k, hit) in track.hits.iter_mut().enumerate() {
            *hit = if k < track.len as usize { hits[*hit as usize].word } else { 0 };
        }
        tracks[i] = track;
    }
}

pub async fn run<B: Backend>(
    step: &Step<B>,
    setup: &Setup,
    Hits { hits, .. }: &Hits<B>,
    Candidates { tracks: candidates, len }: &Candidates<B>,
) -> Result<Buffer<Track, B>, Cause> {
    let (queue, by_tip) = (step.queue(), setup.cuts.selection.ranks_by_tip != 0);
    let (mut ranks, mut bids) =
        (Buffer::zeroed_on(queue, candidates.len())?, Buffer::zeroed_on(queue, hits.len())?);
    let (mut kept, mut count) =
        (Buffer::zeroed_on(queue, candidates.len())?, Buffer::zeroed_on(queue, 1)?);
    let task = auction::task(by_tip, candidates, len, &mut ranks, &mut bids, &mut kept, &mut count);
    queue.enqueue(WorkDiv::groups(1, 1024), task)?;
    let [count] = counted(step, count).await?;
    let mut tracks = Buffer::zeroed_on(queue, count)?;
    queue.enqueue(WorkDiv::covering(count), collect::task(&kept, candidates, hits, &mut tracks))?;
    Ok(tracks)
}
