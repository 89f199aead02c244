//! Tracks against the truth.

use std::f32::consts::{PI, TAU};

use vicugna_pixel::validation::{Comparison, Match, Residuals, main_maker};

use crate::events::{Event, Particle, Truth};
use crate::{Reconstruction, Track};

/// The names of a track's parameters, in the order of its residuals and pulls.
pub const PARAMETERS: [&str; 5] = ["d0", "z0", "phi", "theta", "qop"];

/// The particle that has three quarters of a track's hits, if the track has half of that particle's.
fn particle_of(track: &Track, event: &Event, truth: &Truth) -> Option<i64> {
    let labels = track
        .measurements()
        .iter()
        .filter_map(|index| truth.makers.get(&event.ids[*index as usize]));
    let makers: Vec<_> = labels.map(|id| Some(*id).filter(|id| *id != 0)).collect();
    let (id, count) = main_maker(&makers)?;
    (2 * count >= truth.counts[&id]).then_some(id)
}

/// The particle starts so near the beam that a straight line leads to its perigee.
fn residuals(track: &Track, particle: &Particle) -> Residuals {
    let [x, y, z] = particle.vertex;
    let [px, py, pz] = particle.momentum;
    let pt = px.hypot(py);
    let d0 = (y * px - x * py) / pt;
    let z0 = z - (x * px + y * py) * pz / (pt * pt);
    let truth = [d0, z0, py.atan2(px), pt.atan2(pz), particle.charge / pt.hypot(pz)];
    let mut values: [f32; 5] = std::array::from_fn(|i| track.perigee.to_array()[i] - truth[i]);
    values[2] = (values[2] + PI).rem_euclid(TAU) - PI;
    let pulls = std::array::from_fn(|i| values[i] / track.errors.to_array()[i]);
    Residuals { pt: track.perigee.pt() / pt - 1.0, values, pulls }
}

/// `None` if the event has no truth.
pub fn compare(event: &Event, found: &Reconstruction) -> Option<Comparison> {
    let truth = event.truth.as_ref()?;
    let matches = found.tracks.iter().map(|(track, _)| Match {
        track,
        pt: track.perigee.pt(),
        eta: track.perigee.eta(),
        hits: track.len as usize,
        particle: particle_of(track, event, truth),
    });
    Some(Comparison::of(matches.collect(), truth.wanted.iter(), residuals))
}
