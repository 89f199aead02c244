//! Room for results whose number is known only afterwards.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

/// The room that the first event gets. A stage that needs more runs again with more, and later
/// events start with that.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names of results")]
pub struct Capacities {
    pub clusters: u32,
    pub doublets: u32,
    pub links: u32,
    pub tuples: u32,
    /// An event that needs more of any fails.
    pub limit: u32,
}

impl Capacities {
    /// The most that `limit` can be, as a track's number must fit in its rank.
    pub const MAX_LIMIT: u32 = 1 << 28;
}

impl Default for Capacities {
    fn default() -> Self {
        Self {
            clusters: 1 << 14,
            doublets: 1 << 17,
            links: 1 << 14,
            tuples: 1 << 13,
            limit: 1 << 25,
        }
    }
}

/// An event that is too large.
#[derive(Debug, thiserror::Error)]
#[error(
    "it has more than the limit of {limit} {what}; tighten the cuts, or raise `capacities.limit`"
)]
pub struct Overflow {
    what: &'static str,
    limit: usize,
}

/// The room for one kind of result, as it has grown.
#[derive(Debug)]
pub struct Capacity {
    what: &'static str,
    room: AtomicUsize,
    pub limit: usize,
}

impl Capacity {
    pub fn new(what: &'static str, room: u32, limit: u32) -> Self {
        Self { what, room: AtomicUsize::new(room.min(limit) as usize), limit: limit as usize }
    }

    pub fn room(&self) -> usize {
        self.room.load(Relaxed)
    }

    /// Whether what was `needed` fitted in the room that it `had`. If not, there is now more.
    pub fn check(&self, needed: usize, had: usize) -> Result<bool, Overflow> {
        if needed > self.limit {
            return Err(Overflow { what: self.what, limit: self.limit });
        }
        if needed > had {
            self.room.fetch_max((needed + needed / 4).min(self.limit), Relaxed);
        }
        Ok(needed <= had)
    }
}
