//! Collisions in CMS, and their particles' way through its pixels.

use std::f64::consts::PI;

use rand::Rng;
use rand_distr::{Distribution, Poisson, StandardNormal};
use rand_pcg::Pcg64Mcg;
use vicugna_app::random_for;
use vicugna_matrix::dot;

use super::helix::Helix;
use super::response::{Deposit, deposit, lines, read_out};
use super::shells::{Shell, StrayModule};
use super::{Event, Particle, Truth};
use crate::detector::Detector;
use crate::detector::cms::{self, Geometry};

/// The standard deviations of a collision's x, y and z.
const BEAM: [f64; 3] = [12e-4, 12e-4, 3.5];
/// Particles are made up to this |η|.
const ETA: f64 = 3.0;
/// The mean number of particles and their mean pT: in an ordinary collision, and in the hard part of one.
const SOFT: (f64, f64) = (48.0, 0.55);
const HARD: (f64, f64) = (60.0, 2.5);
/// The radiation lengths of a layer that is crossed at right angles.
const MATERIAL: f64 = 0.018;
/// The chance, for each of those, that a particle knocks out a soft one.
const SECONDARIES: f64 = 3.0;
const PION_MASS: f64 = 0.1396;
/// Half of a module's width and length, and a little more.
const REACH: [f32; 2] = [0.9, 3.5];

/// Makes events for [`cms::detector`].
#[derive(Clone, Debug)]
pub struct Simulation {
    geometry: Geometry,
    detector: Detector,
    shells: Vec<Shell>,
    lines: [Vec<u16>; 2],
    pileup: f64,
    seed: u64,
}

/// An event that is being made.
struct Draft {
    random: Pcg64Mcg,
    /// Each at its start, with its charge.
    tracks: Vec<Helix>,
    /// The particle and the layer of each hit.
    hits: Vec<(usize, u32)>,
    deposits: Vec<Deposit>,
}

impl Draft {
    fn normal(&mut self) -> f64 {
        self.random.sample(StandardNormal)
    }

    fn count(&mut self, mean: f64) -> u64 {
        Poisson::new(mean).map_or(0.0, |counts| counts.sample(&mut self.random)) as u64
    }

    /// Adds a particle of either charge. Its pT rises linearly, and falls as the seventh power.
    fn emit(&mut self, position: [f64; 3], [phi, slope]: [f64; 2], mean_pt: f64, field: f64) {
        let mut gamma = |shape: u32| {
            -(0..shape).map(|_| self.random.random_range(1e-12f64..1.0).ln()).sum::<f64>()
        };
        let pt = (2.5 * mean_pt * gamma(2) / gamma(6)).max(0.02);
        let curvature = if self.random.random() { field / pt } else { -field / pt };
        self.tracks.push(Helix { position, phi, slope, curvature });
    }
}

impl Simulation {
    /// One in the idealised geometry, with a mean number of further collisions in each event.
    pub fn new(pileup: f64, seed: u64) -> Self {
        Self::with_shells(Geometry::idealised(), Shell::idealised(), pileup, seed)
    }

    /// One in other modules, with a mean number of further collisions in each event.
    pub fn in_geometry(geometry: Geometry, pileup: f64, seed: u64) -> Result<Self, StrayModule> {
        let shells = Shell::fitted_to(&geometry)?;
        Ok(Self::with_shells(geometry, shells, pileup, seed))
    }

    fn with_shells(geometry: Geometry, shells: Vec<Shell>, pileup: f64, seed: u64) -> Self {
        let detector = cms::detector(&geometry);
        let lines = detector.axes.each_ref().map(lines);
        Self { geometry, detector, shells, lines, pileup, seed }
    }

    /// The standard deviations of a collision's x, y and z.
    pub fn beam_size() -> [f32; 3] {
        BEAM.map(|size| size as f32)
    }

    /// Its modules.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Its detector.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// An event, which depends only on the seed and its number.
    pub fn event(&self, number: u64) -> Event {
        let random = random_for(self.seed, number);
        let mut draft =
            Draft { random, tracks: Vec::new(), hits: Vec::new(), deposits: Vec::new() };
        let (field, beam_spot, mut hard_vertex) =
            (f64::from(self.detector.field), self.detector.beam_spot, None);
        for _ in 0..=draft.count(self.pileup) {
            let vertex = [0, 1, 2].map(|i| f64::from(beam_spot[i]) + BEAM[i] * draft.normal());
            for (count, mean_pt) in
                [SOFT, HARD].into_iter().take(if hard_vertex.is_none() { 2 } else { 1 })
            {
                for _ in 0..draft.count(count) {
                    let angles = [
                        draft.random.random_range(-PI..PI),
                        draft.random.random_range(-ETA..ETA).sinh(),
                    ];
                    draft.emit(vertex, angles, mean_pt, field);
                }
            }
            hard_vertex.get_or_insert(vertex[2] as f32 - beam_spot[2]);
        }
        let mut next = 0;
        while next < draft.tracks.len() {
            self.transport(&mut draft, next);
            next += 1;
        }

        let particle = |(id, track): (usize, &Helix)| {
            let pt = field / track.curvature.abs();
            Particle {
                id: id as i64,
                charge: -track.curvature.signum() as f32,
                vertex: [0, 1, 2].map(|i| track.position[i] as f32 - beam_spot[i]),
                momentum: [track.phi.cos(), track.phi.sin(), track.slope]
                    .map(|part| (pt * part) as f32),
                layers: 0,
            }
        };
        let mut particles: Vec<_> = draft.tracks.iter().enumerate().map(particle).collect();
        let readings = read_out(&self.detector, draft.deposits, &mut draft.random);
        for (particle, layer) in readings
            .iter()
            .filter(|pixel| pixel.is_live)
            .map(|pixel| draft.hits[pixel.hit as usize])
        {
            particles[particle].layers |= 1 << layer;
        }
        let of_hit = (0..).zip(draft.hits.iter().map(|(particle, _)| *particle as i64)).collect();
        let words =
            readings.iter().map(|pixel| (pixel.fed, pixel.word, pixel.hit.into())).collect();
        Event { truth: Some(Truth { particles, of_hit, hard_vertex }), ..Event::pack(words) }
    }

    /// Follows a particle outward from shell to shell.
    fn transport(&self, draft: &mut Draft, particle: usize) {
        let mut track = draft.tracks[particle];
        let mut ahead: Vec<_> = self.shells.iter().collect();
        loop {
            let path_to = |shell: &&Shell| match shell.z {
                Some(z) => track.path_to_z(z.into()),
                None => track.path_to_radius(shell.radius.into()),
            };
            // A secondary does not meet the shell in which it was made.
            let paths = ahead.iter().map(path_to).enumerate().filter(|(_, path)| *path > 1e-6);
            let Some((nearest, path)) = paths.min_by(|a, b| a.1.total_cmp(&b.1)) else { return };
            let shell = ahead.swap_remove(nearest);
            track = track.after(path);

            let mut depth = 0.0;
            for &module in shell.modules_near(track.position) {
                let sensor = &self.detector.sensors[module];
                let is_near = (f64::from(sensor.centre[2]) - track.position[2]).abs() < 7.0;
                let Some(crossing) = is_near.then(|| track.on(sensor, REACH)).flatten() else {
                    continue;
                };
                let hit = draft.hits.len() as u32;
                deposit(
                    (&self.detector, &self.lines),
                    (module, &crossing, hit),
                    &mut draft.random,
                    &mut draft.deposits,
                );
                draft.hits.push((particle, sensor.layer));
                depth = dot(sensor.normal().map(f64::from), crossing.direction())
                    .abs()
                    .max(0.1)
                    .recip();
            }
            if depth > 0.0 {
                self.interact(draft, &mut track, MATERIAL * depth);
            }
        }
    }

    /// Scatters a track by Highland's formula, and now and then makes a secondary.
    fn interact(&self, draft: &mut Draft, track: &mut Helix, lengths: f64) {
        let (field, secant) = (f64::from(self.detector.field), track.slope.hypot(1.0));
        let p = field / track.curvature.abs() * secant;
        let angle =
            0.0136 * p.hypot(PION_MASS) / (p * p) * lengths.sqrt() * (1.0 + 0.038 * lengths.ln());
        if p > 0.3 && draft.random.random_bool((SECONDARIES * lengths).min(1.0)) {
            let angles = [
                track.phi + 0.4 * draft.normal(),
                (track.slope.asinh() + 0.4 * draft.normal()).sinh(),
            ];
            draft.emit(track.position, angles, 0.2, field);
        }
        track.phi += angle * secant * draft.normal();
        track.slope = (track.slope.atan() + angle * draft.normal()).tan();
        track.curvature *= track.slope.hypot(1.0) / secant;
    }
}
