//! The final fit: a filter through a candidate's sites, a smoother that finds outliers, and the way back to the beam.

use vicugna::prelude::*;
use vicugna_matrix::{dot, mapped, vector};
use vicugna_tracking::steps::{Root, Smoothing};
use vicugna_tracking::{Plane, Smoother};

use super::candidate::{Candidate, Estimate, Site, Stage};
use super::scene::{Departure, Scene};
use crate::{MAX_SITES, Perigee};

/// The most outliers that a fit removes.
const MOST_OUTLIERS: u32 = 2;
/// The prior's errors: of the place in mm, of the direction in radians, and of q/p as a part of it and in 1/GeV.
const PRIOR: [f32; 4] = [3.0, 0.05, 0.3, 0.1];

/// What the filter leaves for the smoother at a site.
#[device]
#[derive(Clone, Copy, Default)]
struct Visit {
    filtered: Estimate,
    /// The hit less the prediction, and what that changed.
    residual: [f32; 2],
    shift: [f32; 5],
    /// Those of the leg to here.
    kinks: [[f32; 2]; 2],
    jacobian: [[f32; 5]; 5],
}

/// What the smoother finds.
#[device]
struct Smoothed {
    /// On the first site.
    first: Estimate,
    /// The site whose hit agrees least with the others, and its χ².
    worst: usize,
    worst_chi2: f32,
}

/// A wide estimate around a candidate's start.
#[device]
fn prior(candidate: &Candidate) -> Estimate {
    let mut state = candidate.start.state();
    state.qop = candidate.qop;
    let [place, angle, relative, least] = PRIOR;
    let slope = angle * (1.0 + dot(state.slopes, state.slopes));
    let errors = [place, place, slope, slope, relative * state.qop.abs() + least, 0.0];
    let mut rows = [[0.0; 6]; 6];
    unrolled::<6>(|i| rows[i][i] = errors[i]);
    Estimate::new(&state, &Root(rows))
}

/// Fills a visit for each site, and sets the candidate's χ² and degrees of freedom.
#[device]
fn filter<const UNIFORM: bool>(
    scene: &Scene<UNIFORM>,
    candidate: &mut Candidate,
    visits: &mut [Visit; MAX_SITES],
) -> Option<()> {
    let mut estimate = prior(candidate);
    let mut from = scene.sensor(candidate.sensor);
    let mut chi2 = 0.0;
    let mut measured = 0u32;
    for (k, &site) in candidate.sites.get().iter().enumerate() {
        let to = scene.sensor(scene.sensor_of(site));
        let thickness = if k == 0 { 0.0 } else { scene.thickness(&from, to.layer) };
        let leg = scene.leg(
            &Departure { plane: from.plane(), thickness, qop: candidate.qop },
            &estimate,
            &to.plane(),
        )?;
        estimate = leg.end;
        from = to;

        let visit = &mut visits[k];
        if site.has_hit() {
            let measurement = &scene.measurements[site.index()];
            let state = estimate.state();
            visit.residual = vector(|i| measurement.local[i] - state.local[i]);
            let correction = estimate.root().updated(&measurement.weight(), visit.residual);
            estimate = Estimate::new(&state.shifted(correction.shift), &correction.root);
            visit.shift = vector(|i| correction.shift[i]);
            chi2 += correction.chi2;
            measured += measurement.dimensions();
        }
        visit.filtered = estimate;
        visit.kinks = leg.kinks;
        unrolled::<5>(|i| visit.jacobian[i] = vector(|j| leg.jacobian[i][j]));
    }
    candidate.chi2 = chi2;
    candidate.ndf = measured.saturating_sub(5);
    (candidate.ndf > 0).then_some(())
}

/// The χ² of a hit against all the others. The smoothed track lies nearer to it than they say, by as much as its variance falls short of the hit's.
#[device]
fn chi2_of_hit(visit: &Visit, smoothing: &Smoothing<f32>, variances: [f32; 2]) -> f32 {
    let parts: [f32; 2] = vector(|i| {
        let left = visit.residual[i] - visit.shift[i] - smoothing.shift[i];
        left * left / (variances[i] - smoothing.covariance[(i, i)]).max(1e-3 * variances[i])
    });
    parts[0] + parts[1]
}

#[device]
fn smooth<const UNIFORM: bool>(
    scene: &Scene<UNIFORM>,
    sites: &[Site],
    visits: &[Visit; MAX_SITES],
) -> Smoothed {
    let mut smoothed = Smoothed { first: Estimate::default(), worst: 0, worst_chi2: 0.0 };
    let mut later = Smoother::<f32>::default();
    for k in (0..sites.len()).rev() {
        let visit = &visits[k];
        let smoothing = later.combined_with(&visit.filtered.root());
        if sites[k].has_hit() {
            let measurement = &scene.measurements[sites[k].index()];
            let chi2 = chi2_of_hit(visit, &smoothing, measurement.variances);
            if chi2 > smoothed.worst_chi2 {
                smoothed.worst = k;
                smoothed.worst_chi2 = chi2;
            }
            later =
                later.before_update(&measurement.weight(), visit.residual, with_time(visit.shift));
        }
        if k == 0 {
            let state = visit.filtered.state().shifted(smoothing.shift);
            smoothed.first = Estimate::new(&state, &Root(smoothing.covariance.root()));
            break;
        }
        let mut jacobian = [[0.0; 6]; 6];
        unrolled::<5>(|i| jacobian[i] = with_time(visit.jacobian[i]));
        later = later
            .before_propagation(&jacobian)
            .before_kink(visit.kinks[0])
            .before_kink(visit.kinks[1]);
    }
    smoothed
}

/// Five parameters, and a zero for the time.
#[device]
fn with_time([a, b, c, d, e]: [f32; 5]) -> [f32; 6] {
    [a, b, c, d, e, 0.0]
}

/// The plane along the beam through `origin` that faces the unit vector `heading`. Its coordinates go to the left, and along z.
#[device]
fn upright(origin: [f32; 2], heading: [f32; 2]) -> Plane<f32> {
    Plane {
        origin: [origin[0], origin[1], 0.0],
        axes: [[-heading[1], heading[0], 0.0], [0.0, 0.0, 1.0]],
    }
}

/// Takes a candidate's start back through the beam pipe, and sets its perigee.
#[device]
fn to_beam<const UNIFORM: bool>(scene: &Scene<UNIFORM>, candidate: &mut Candidate) -> Option<()> {
    let mut from = Departure {
        plane: scene.sensor(candidate.sensor).plane(),
        thickness: 0.0,
        qop: candidate.qop,
    };
    let mut estimate = candidate.start;
    for stage in 0..2 {
        let helix = scene.helix(&from.plane, &estimate.state());
        let to_perigee = helix.path_to_perigee();
        let path = if stage == 0 {
            (to_perigee + scene.material.pipe_radius).min(0.0)
        } else {
            to_perigee
        };
        let there = helix.after(path);
        let origin = if stage == 0 { [there.position[0], there.position[1]] } else { [0.0; 2] };
        let plane = upright(origin, [there.velocity[0], there.velocity[1]]);
        estimate = scene.leg(&from, &estimate, &plane)?.end;
        from = Departure { plane, thickness: -scene.material.pipe_thickness, ..from };
    }

    // On that plane the first slope is next to zero, and the second is cot θ.
    let state = estimate.state();
    let [x, y, _] = state.free(&from.plane).direction;
    let cot = state.slopes[1];
    let [d0, z0] = state.local;
    candidate.perigee =
        Perigee { d0, z0, phi: y.atan2(x), theta: 1.0f32.atan2(cot), qop: state.qop };
    let [d0, z0, phi, of_cot, qop] =
        mapped([0, 1, 2, 3, 4], |i: usize| estimate.variance(i).sqrt());
    candidate.errors = Perigee { d0, z0, phi, theta: of_cot / cot.mul_add(cot, 1.0), qop };
    Some(())
}

#[device]
fn fit<const UNIFORM: bool>(
    scene: &Scene<UNIFORM>,
    outlier_chi2: f32,
    candidate: &mut Candidate,
) -> Option<()> {
    let mut visits = [Visit::default(); MAX_SITES];
    let mut outliers = 0;
    loop {
        filter(scene, candidate, &mut visits)?;
        let Smoothed { first, worst, worst_chi2 } = smooth(scene, candidate.sites.get(), &visits);
        candidate.start = first;
        candidate.sensor = scene.sensor_of(candidate.sites.all[0]);
        candidate.qop = first.state().qop;
        if worst_chi2 <= outlier_chi2 || outliers == MOST_OUTLIERS {
            return to_beam(scene, candidate);
        }
        candidate.sites.all[worst] =
            Site::empty(scene.sensor_of(candidate.sites.all[worst]), false);
        candidate.sites.trim();
        outliers += 1;
    }
}

/// Fits the candidates that have new sites.
#[kernel]
pub fn fit_candidates<A: Acc, const UNIFORM: bool>(
    acc: &A,
    scene: Scene<UNIFORM>,
    outlier_chi2: f32,
    mut candidates: ViewMut<Candidate>,
) {
    for i in acc.elements(candidates.len()) {
        let candidate = &mut candidates[i];
        if candidate.stage == Stage::Followed {
            let is_fitted = fit(&scene, outlier_chi2, candidate).is_some();
            candidate.stage = if is_fitted { Stage::Fitted } else { Stage::Dropped };
        }
    }
}
