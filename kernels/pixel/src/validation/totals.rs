//! Sums over many events, in a fixed amount of memory.

use std::collections::BTreeMap;

use vicugna_app::Moments;

use super::{Comparison, Kind};

/// The least pT of the default [`Scope`].
pub const MIN_PT: f32 = 0.9;
/// The hard vertex counts as found within this distance.
const VERTEX: f32 = 0.03;

/// The particles and tracks that figures are for.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// The headline figures, and those against η, are for those above this pT.
    pub min_pt: f32,
    /// The resolutions are for particles within this |η|, unless they are against η.
    pub max_eta: f32,
}

impl Default for Scope {
    fn default() -> Self {
        Self { min_pt: MIN_PT, max_eta: 2.5 }
    }
}

/// The edges of bins.
pub type Binning = [f32; 17];
/// In pT.
pub const PT_BINS: Binning =
    [0.3, 0.4, 0.5, 0.6, 0.75, 0.9, 1.1, 1.35, 1.7, 2.1, 2.7, 3.5, 4.5, 6.0, 8.0, 12.0, 20.0];
/// In η.
pub const ETA_BINS: Binning =
    [-4.0, -3.5, -3.0, -2.5, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0];

/// So many out of so many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rate {
    /// Those that count.
    pub part: u64,
    /// All.
    pub whole: u64,
}

impl Rate {
    fn add(&mut self, counts: bool) {
        *self = Self { part: self.part + u64::from(counts), whole: self.whole + 1 };
    }

    /// NaN for none at all.
    pub fn value(self) -> f64 {
        self.part as f64 / self.whole as f64
    }

    /// Its binomial error.
    pub fn error(self) -> f64 {
        (self.value() * (1.0 - self.value()) / self.whole as f64).sqrt()
    }
}

/// Magnitudes, counted by the upper bits of their floats, which keep them to 0.4%.
#[derive(Clone, Debug, Default)]
pub struct Magnitudes(BTreeMap<u32, u64>);

impl Magnitudes {
    const DROPPED_BITS: u32 = 15;

    fn add(&mut self, value: f32) {
        *self.0.entry(value.abs().to_bits() >> Self::DROPPED_BITS).or_default() += 1;
    }

    /// NaN for none.
    pub fn median(&self) -> f64 {
        let (all, mut below) = (self.0.values().sum::<u64>(), 0);
        let middle = self.0.iter().find(|(_, count)| {
            below += **count;
            2 * below >= all
        });
        middle.map_or(f64::NAN, |(bits, _)| {
            f32::from_bits((2 * bits + 1) << (Self::DROPPED_BITS - 1)).into()
        })
    }
}

/// How well some particles and tracks went.
#[derive(Clone, Debug, Default)]
pub struct Rates {
    /// The particles that a track matches.
    pub efficiency: Rate,
    /// The tracks that match none.
    pub fakes: Rate,
    /// The tracks that are further copies of one.
    pub duplicates: Rate,
    /// |ΔpT|/pT.
    pub pt: Magnitudes,
}

/// All events that had truth.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    /// What the figures are for.
    pub scope: Scope,
    /// Their number.
    pub events: u64,
    /// Above the least pT.
    pub all: Rates,
    /// In [`PT_BINS`].
    pub by_pt: [Rates; 16],
    /// In [`ETA_BINS`].
    pub by_eta: [Rates; 16],
    /// Of each parameter.
    pub residuals: [Magnitudes; 5],
    /// Of each parameter, within ten.
    pub pulls: [Moments; 5],
    /// The events whose first vertex is within 0.3 mm of the hard collision.
    pub hard_vertex: Rate,
}

impl Totals {
    /// The sums that this pT and η belong to, and for each whether it takes the resolution.
    fn rates(&mut self, pt: f32, eta: f32) -> impl Iterator<Item = (&mut Rates, bool)> {
        let bin = |edges: &Binning, value: f32| {
            edges.partition_point(|edge| *edge <= value).wrapping_sub(1)
        };
        let is_hard = pt > self.scope.min_pt;
        let is_central = eta.abs() < self.scope.max_eta;
        let by_pt = self.by_pt.get_mut(bin(&PT_BINS, pt)).map(|rates| (rates, is_central));
        let by_eta =
            self.by_eta.get_mut(bin(&ETA_BINS, eta)).filter(|_| is_hard).map(|rates| (rates, true));
        [is_hard.then_some((&mut self.all, is_central)), by_pt, by_eta].into_iter().flatten()
    }

    /// Takes in an event.
    pub fn add(&mut self, event: &Comparison) {
        self.events += 1;
        event.vertex.into_iter().for_each(|distance| self.hard_vertex.add(distance.abs() < VERTEX));
        for &(pt, eta, kind) in &event.tracks {
            for (rates, _) in self.rates(pt, eta) {
                rates.fakes.add(kind == Kind::Fake);
                rates.duplicates.add(kind == Kind::Duplicate);
            }
        }
        for particle in &event.particles {
            for (rates, resolves) in self.rates(particle.pt, particle.eta) {
                rates.efficiency.add(particle.found.is_some());
                particle.found.iter().filter(|_| resolves).for_each(|found| rates.pt.add(found.pt));
            }
            let Some(found) = particle.found.filter(|_| {
                particle.pt > self.scope.min_pt && particle.eta.abs() < self.scope.max_eta
            }) else {
                continue;
            };
            for i in 0..5 {
                self.residuals[i].add(found.values[i]);
                if found.pulls[i].abs() < 10.0 {
                    self.pulls[i].add(found.pulls[i].into());
                }
            }
        }
    }
}
