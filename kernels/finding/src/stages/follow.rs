//! The combinatorial Kalman filter.
//!
//! One thread follows one seed, layer by layer. Each measurement that fits starts a branch, which then takes the best on
//! each further sensor of that layer. Another branch takes none. The best few go on, and the best at the end is the track.

use std::f32::consts::TAU;

use vicugna::prelude::*;
use vicugna_tracking::{SILICON, scattering_variance};

use super::branches::{Beam, Branch, Stops};
use super::candidate::{Candidate, Estimate, Site, Sites, Stage};
use super::scene::{Departure, Scene};
use crate::cuts::{MAX_BRANCHES, Search};
use crate::detector::{Encounter, Helix, Passage};

/// Sensors are tried within so many standard deviations of a branch's way, and within so many mm more.
const SIGMAS: f32 = 4.0;
const SLACK: f32 = 0.5;
/// The most that a track's way between two sensors of a layer is taken to be off a straight line, for each mm.
const OVERLAP_ANGLE: f32 = 0.05;
/// In a field that is not uniform, the part of its bending by which a helix may be off.
const HELIX_ERROR: f32 = 0.25;

/// What a measurement would do to a branch on its sensor.
#[device]
#[derive(Clone, Copy)]
struct Pickup {
    measurement: u32,
    estimate: Estimate,
    chi2: f32,
    gain: f32,
}

#[device]
struct Follower<'a, const UNIFORM: bool> {
    scene: Scene<'a, UNIFORM>,
    cuts: Search,
    /// 1 outward, and −1 inward.
    sense: f32,
}

#[device]
impl<const UNIFORM: bool> Follower<'_, UNIFORM> {
    /// About how far from its helix a branch may cross a layer.
    fn margin(&self, branch: &Branch, passage: &Passage) -> f32 {
        let Branch { estimate, .. } = branch;
        let state = estimate.state();
        let cosine = state.cosine().abs();
        let Helix { position, velocity, curvature } = passage.helix;
        let stretch = vicugna_matrix::dot(velocity, velocity).sqrt();
        let path = passage.path * stretch;
        let sagitta = 0.5 * curvature * passage.path * passage.path;

        let lengths = self.scene.thickness(&self.scene.sensor(branch.sensor), passage.layer)
            / (cosine * SILICON as f32);
        let of_angle = estimate.variance(2).max(estimate.variance(3)) * cosine * cosine
            + scattering_variance(lengths, self.scene.material.mass, state.qop);
        let of_bending =
            estimate.variance(4) * sagitta * sagitta / (state.qop * state.qop).max(1e-12);
        let of_place = estimate.variance(0).max(estimate.variance(1));
        let sigma = (of_place + of_angle * path * path + of_bending).sqrt();

        let layer = &self.scene.navigator.layers[passage.layer as usize];
        let radial = (position[0] * velocity[0] + position[1] * velocity[1])
            / position[0].hypot(position[1]);
        let incidence = if layer.is_disk { velocity[2] } else { radial } / stretch;
        let of_field = if UNIFORM { 0.0 } else { HELIX_ERROR * sagitta.abs() };
        SLACK + (SIGMAS * sigma + of_field) / incidence.abs()
    }

    /// Whether a sensor has a free measurement near an encounter.
    fn has_measurement_near(&self, encounter: &Encounter, margin: f32) -> bool {
        let Scene { measurements, starts, is_taken, .. } = self.scene;
        let sensor = encounter.sensor as usize;
        (starts[sensor] as usize..starts[sensor + 1] as usize).any(|index| {
            let measurement = &measurements[index];
            let is_near = |i: usize| {
                let beyond = ((measurement.local[i] - encounter.local[i]).abs() - margin).max(0.0);
                beyond * beyond <= self.cuts.chi2 * measurement.variances[i]
            };
            is_near(0) & is_near(1) && !is_taken[index]
        })
    }

    /// The sensors of a branch's next layer that may have its hit, or else the one that it is most surely on.
    /// There are none if it leaves the detector.
    fn next_stops(&self, branch: &Branch) -> Stops {
        let navigator = &self.scene.navigator;
        let sensor = self.scene.sensor(branch.sensor);
        let helix = self.scene.helix(&sensor.plane(), &branch.estimate.state());
        // A seed has not yet been through the layer that it starts in.
        let mut is_in_first = self.sense > 0.0 && branch.sites.len == 0;
        let mut beyond = 0.0;
        let mut stops = Stops::default();
        while stops.len == 0 {
            let found = if is_in_first {
                navigator.passage(&helix, sensor.layer)
            } else {
                navigator.next_layer(&helix, sensor.layer, beyond, self.sense)
            };
            let Some(passage) = found else { break };
            is_in_first = false;
            beyond = self.sense * passage.path;

            let margin = self.margin(branch, &passage);
            let mut surest = Encounter { inside_by: f32::NEG_INFINITY, ..Encounter::default() };
            navigator.each_sensor(&passage, margin, |encounter| {
                if self.has_measurement_near(&encounter, margin) {
                    stops.insert(encounter, self.sense);
                }
                if encounter.inside_by > surest.inside_by {
                    surest = encounter;
                }
            });
            let has_surest = (0..stops.len).any(|k| stops.all[k].sensor == surest.sensor);
            if !has_surest && surest.inside_by > -margin {
                stops.insert(surest, self.sense);
            }
        }
        stops
    }

    /// Moves a branch on to a sensor, and tells whether it has got there.
    fn advance(&self, branch: &mut Branch, sensor: u32) -> bool {
        let from = self.scene.sensor(branch.sensor);
        let to = self.scene.sensor(sensor);
        // Nothing lies between a candidate's start and its first site, in either direction.
        let thickness =
            if branch.sites.len == 0 { 0.0 } else { self.scene.thickness(&from, to.layer) };
        let departure = Departure {
            plane: from.plane(),
            thickness: self.sense * thickness,
            qop: branch.estimate.state().qop,
        };
        let Some(leg) = self.scene.leg(&departure, &branch.estimate, &to.plane()) else {
            return false;
        };
        branch.estimate = leg.end;
        branch.sensor = sensor;
        true
    }

    /// What a measurement on its sensor would do to a branch, unless it is taken or is too far even for an outlier.
    fn pickup(&self, branch: &Branch, index: u32) -> Option<Pickup> {
        let measurement = &self.scene.measurements[index as usize];
        let state = branch.estimate.state();
        let residual =
            [measurement.local[0] - state.local[0], measurement.local[1] - state.local[1]];
        let of_u = branch.estimate.variance(0) + measurement.variances[0];
        let of_v = branch.estimate.variance(1) + measurement.variances[1];
        let limit = self.cuts.outlier_chi2.max(self.cuts.chi2);
        let is_near =
            (residual[0] * residual[0] < limit * of_u) & (residual[1] * residual[1] < limit * of_v);
        if !is_near || self.scene.is_taken[index as usize] {
            return None;
        }
        let correction = branch.estimate.root().updated(&measurement.weight(), residual);

        // By chance, this many of the sensor's measurements would lie in the branch's window.
        let sensor = branch.sensor as usize;
        let count = self.scene.starts[sensor + 1] - self.scene.starts[sensor];
        let [width, length] = self.scene.sensor(branch.sensor).extents();
        let part =
            (TAU * of_u / (width * width)).min(1.0) * (TAU * of_v / (length * length)).min(1.0);
        let gain = -0.5 * (correction.chi2 + (part * (count as f32).powi(2)).ln());
        let estimate = Estimate::new(&state.shifted(correction.shift), &correction.root);
        (correction.chi2 < limit).then_some(Pickup {
            measurement: index,
            estimate,
            chi2: correction.chi2,
            gain,
        })
    }

    fn measurements_on(&self, sensor: u32) -> std::ops::Range<u32> {
        self.scene.starts[sensor as usize]..self.scene.starts[sensor as usize + 1]
    }

    /// Whether a straight line leads from a branch's hit to near a measurement on another sensor of its layer.
    fn may_have_overlap(&self, branch: &Branch, sensor: u32) -> bool {
        let estimate = &branch.estimate;
        let track = estimate.state().free(&self.scene.sensor(branch.sensor).plane());
        let encounter = self.scene.navigator.encounter(sensor, track.position, track.direction);
        let of_place = estimate.variance(0).max(estimate.variance(1));
        let margin = SIGMAS * of_place.sqrt() + OVERLAP_ANGLE * encounter.path.abs();
        encounter.inside_by > -margin && self.has_measurement_near(&encounter, margin)
    }

    /// Gives a branch the best measurement on each stop from `first` on, where that raises its score.
    fn take_overlaps(&self, branch: &mut Branch, stops: &Stops, first: usize) {
        for k in first..stops.len {
            let before = branch.estimate;
            let sensor_before = branch.sensor;
            let sensor = stops.all[k].sensor;
            if branch.sites.is_full()
                || !self.may_have_overlap(branch, sensor)
                || !self.advance(branch, sensor)
            {
                continue;
            }
            let mut best = Pickup { measurement: 0, estimate: before, chi2: 0.0, gain: 0.0 };
            for index in self.measurements_on(branch.sensor) {
                if let Some(pickup) = self.pickup(branch, index)
                    && pickup.chi2 < self.cuts.chi2
                    && pickup.gain > best.gain
                {
                    best = pickup;
                }
            }
            branch.estimate = best.estimate;
            if best.gain > 0.0 {
                branch.score += best.gain;
                branch.sites.push(Site::hit(best.measurement));
            } else {
                branch.sensor = sensor_before;
            }
        }
    }

    /// Whether a branch is inside its sensor by two standard deviations.
    fn is_surely_inside(&self, branch: &Branch) -> bool {
        let inside_by = self.scene.sensor(branch.sensor).inside_by(branch.estimate.state().local);
        inside_by > 0.0
            && inside_by * inside_by
                > 4.0 * branch.estimate.variance(0).max(branch.estimate.variance(1))
    }

    /// Takes a branch through a layer, and offers all that it becomes. It is left as the one with no hit there.
    fn cross(&self, branch: &mut Branch, stops: &Stops, beam: &mut Beam) {
        let cuts = &self.cuts;
        let mut has_arrived = false;
        let mut is_inside = false;
        let mut has_outlier = false;
        let mut has_hit = false;
        for k in 0..stops.len {
            // To pass a hit on a sensor that it surely crosses, and take one on the next, would only lose that hit.
            if has_hit && is_inside {
                break;
            }
            if !self.advance(branch, stops.all[k].sensor) {
                continue;
            }
            has_arrived = true;
            for index in self.measurements_on(branch.sensor) {
                let Some(pickup) = self.pickup(branch, index) else { continue };
                if pickup.chi2 >= cuts.chi2 {
                    has_outlier = true;
                    continue;
                }
                has_hit = true;
                let mut taken = *branch;
                taken.estimate = pickup.estimate;
                taken.score += pickup.gain - if is_inside { cuts.hole_penalty } else { 0.0 };
                taken.sites.push(Site::hit(pickup.measurement));
                self.take_overlaps(&mut taken, stops, k + 1);
                beam.offer(&taken, cuts);
            }
            is_inside |= self.is_surely_inside(branch);
        }

        let is_hole = is_inside && !has_outlier;
        branch.holes += u32::from(is_hole);
        branch.score -= cuts.hole_penalty
            * if is_hole {
                1.0
            } else if is_inside {
                0.5
            } else {
                0.25
            };
        if has_arrived {
            branch.sites.push(Site::empty(branch.sensor, is_hole));
        }
        if has_arrived && branch.holes <= cuts.holes {
            beam.offer(branch, cuts);
        } else {
            beam.end(branch, cuts.end_penalty);
        }
    }

    /// The best branch from a candidate's start.
    fn follow(&self, candidate: &Candidate) -> Branch {
        let first =
            Branch { estimate: candidate.start, sensor: candidate.sensor, ..Branch::default() };
        let mut beam = Beam {
            branches: [[Branch::default(); MAX_BRANCHES]; 2],
            side: 0,
            len: 1,
            top: 0.0,
            best: Branch { score: f32::NEG_INFINITY, ..first },
        };
        beam.branches[0][0] = first;
        while beam.len > 0 {
            let side = beam.side;
            let len = beam.len;
            let least = beam.top - self.cuts.score_gap;
            beam.side = 1 - side;
            beam.len = 0;
            beam.top = f32::NEG_INFINITY;
            for k in 0..len {
                if beam.branches[side][k].score < least {
                    continue;
                }
                let mut branch = beam.branches[side][k];
                let stops = self.next_stops(&branch);
                if stops.len == 0 || branch.sites.is_full() {
                    beam.end(&branch, 0.0);
                    continue;
                }
                // A particle can decay or be absorbed, but it cannot start in the middle of the detector.
                if self.sense > 0.0 {
                    beam.end(&branch, self.cuts.end_penalty);
                }
                self.cross(&mut branch, &stops, &mut beam);
            }
        }
        beam.best
    }
}

/// Which way candidates are followed.
#[device]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// From a seed's first hit.
    Outward,
    /// From a fitted track's first site, towards the beam.
    Inward,
}

/// Gives candidates the sites of their best branches. One that has fewer than `least_hits` after the way out is dropped.
#[kernel]
pub fn follow_candidates<A: Acc, const UNIFORM: bool>(
    acc: &A,
    scene: Scene<UNIFORM>,
    cuts: Search,
    way: Way,
    least_hits: u32,
    mut candidates: ViewMut<Candidate>,
) {
    let follower = Follower { scene, cuts, sense: if way == Way::Outward { 1.0 } else { -1.0 } };
    for i in acc.elements(candidates.len()) {
        let candidate = &mut candidates[i];
        if candidate.stage == Stage::Dropped {
            continue;
        }
        let best = follower.follow(candidate);
        candidate.score += best.score;
        if way == Way::Outward {
            candidate.sites = best.sites;
            candidate.sites.trim();
            candidate.qop = best.estimate.state().qop;
            candidate.stage =
                if best.sites.hits() >= least_hits { Stage::Followed } else { Stage::Dropped };
        } else if best.sites.len > 0 {
            let mut sites = Sites::default();
            for site in best.sites.get().iter().rev().chain(candidate.sites.get()) {
                sites.push(*site);
            }
            sites.trim();
            candidate.sites = sites;
            candidate.start = best.estimate;
            candidate.sensor = best.sensor;
            candidate.stage = Stage::Followed;
        }
    }
}
