//! The short lists that one thread keeps while it follows a seed.

use vicugna::prelude::*;

use super::candidate::{Estimate, Sites};
use crate::cuts::{MAX_BRANCHES, Search};
use crate::detector::Encounter;

/// The most sensors of one layer that a branch visits. Those that it is furthest outside are left out.
const MOST_SENSORS: usize = 8;

/// One way in which a seed may go on.
#[device]
#[derive(Clone, Copy, Default)]
pub struct Branch {
    /// On its last sensor, before it scatters there.
    pub estimate: Estimate,
    pub sensor: u32,
    pub score: f32,
    pub holes: u32,
    pub sites: Sites,
}

/// The branches that are going through a layer, those that have come out, and the best that has ended.
#[device]
pub struct Beam {
    pub branches: [[Branch; MAX_BRANCHES]; 2],
    /// Which half has those that have come out.
    pub side: usize,
    pub len: usize,
    /// The highest score among those.
    pub top: f32,
    pub best: Branch,
}

#[device]
impl Beam {
    /// Lets a branch go on, if it is among the best.
    pub fn offer(&mut self, branch: &Branch, cuts: &Search) {
        if branch.score < self.top - cuts.score_gap {
            return;
        }
        self.top = self.top.max(branch.score);
        let mut place = self.len;
        if self.len < cuts.branches as usize {
            self.len += 1;
        } else {
            place = 0;
            for k in 1..self.len {
                if self.branches[self.side][k].score < self.branches[self.side][place].score {
                    place = k;
                }
            }
            if self.branches[self.side][place].score >= branch.score {
                return;
            }
        }
        self.branches[self.side][place] = *branch;
    }

    /// Takes a branch for the result, if it is the best so far with this penalty.
    pub fn end(&mut self, branch: &Branch, penalty: f32) {
        if branch.score - penalty > self.best.score {
            self.best = *branch;
            self.best.score -= penalty;
        }
    }
}

/// The sensors of a layer that a branch visits, in the order of its way.
#[device]
#[derive(Clone, Copy, Default)]
pub struct Stops {
    pub all: [Encounter; MOST_SENSORS],
    pub len: usize,
}

#[device]
impl Stops {
    /// `sense` is 1 outward, and −1 inward.
    pub fn insert(&mut self, encounter: Encounter, sense: f32) {
        if self.len == MOST_SENSORS {
            let mut worst = 0;
            for k in 1..MOST_SENSORS {
                if self.all[k].inside_by < self.all[worst].inside_by {
                    worst = k;
                }
            }
            if self.all[worst].inside_by >= encounter.inside_by {
                return;
            }
            for k in worst + 1..MOST_SENSORS {
                self.all[k - 1] = self.all[k];
            }
            self.len -= 1;
        }
        let mut place = self.len;
        while place > 0 && sense * self.all[place - 1].path > sense * encounter.path {
            self.all[place] = self.all[place - 1];
            place -= 1;
        }
        self.all[place] = encounter;
        self.len += 1;
    }
}
