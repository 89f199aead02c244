//! The fit of each n-tuplet, as two broken lines about a first helix, and the selection of tracks.

use vicugna::List;
use vicugna::pipeline::{Cause, Step};
use vicugna::prelude::*;
use vicugna_matrix::{add_scaled, cross, cross3, dot, scaled, times};

use super::broken_line::{BrokenLine, Point, Solution};
use super::hits::{Hit, Hits};
use super::tuples::{MAX_HITS, Tuple, Tuples};
use crate::cuts::{Material, Selection};
use crate::seeding::Axes;
use crate::seeding::Seeder;

/// A track, where it is closest to the beam.
#[device]
#[derive(Clone, Copy, Debug, Element)]
pub struct Track {
    /// The azimuth of its momentum.
    pub phi: f32,
    /// x·sin φ − y·cos φ.
    pub tip: f32,
    /// q/pT.
    pub qopt: f32,
    /// cot θ.
    pub slope: f32,
    /// z.
    pub zip: f32,
    /// Of those five.
    pub variances: [f32; 5],
    /// χ² for each of its 2·`len` − 5 degrees of freedom.
    pub chi2: f32,
    /// The number of its hits.
    pub len: u32,
    /// The [`Hit::word`] of each, from the inside out. Until it is cleaned, their indices.
    pub hits: [u32; MAX_HITS],
}

#[device]
impl Track {
    /// Its transverse momentum.
    pub fn pt(&self) -> f32 {
        self.qopt.abs().recip()
    }

    /// Its pseudorapidity.
    pub fn eta(&self) -> f32 {
        self.slope.asinh()
    }

    /// Its charge, pT, η, φ, tip, zip and χ².
    pub fn numbers(&self) -> [f32; 7] {
        [self.qopt.signum(), self.pt(), self.eta(), self.phi, self.tip, self.zip, self.chi2]
    }

    /// The [`Hit::word`] of each of its hits. Until it is cleaned, their indices.
    pub fn words(&self) -> &[u32] {
        &self.hits[..self.len as usize]
    }

    /// Its first two hits, as one number. No two cleaned tracks have the same, as they share at most
    /// one hit.
    pub fn identity(&self) -> u64 {
        u64::from(self.hits[0]) << 32 | u64::from(self.hits[1])
    }
}

/// A circle from a point. It turns left if its curvature is positive.
#[device]
#[derive(Clone, Copy)]
struct Circle {
    start: [f64; 2],
    direction: [f64; 2],
    curvature: f64,
}

#[device]
fn left_of([x, y]: [f64; 2]) -> [f64; 2] {
    [-y, x]
}

#[device]
impl Circle {
    /// Too slight to matter, but enough to divide by.
    fn bent(curvature: f64) -> f64 {
        curvature.abs().max(1e-9).copysign(curvature)
    }

    fn through(start: [f64; 2], middle: [f64; 2], end: [f64; 2]) -> Self {
        let (near, chord, far) = (
            add_scaled(middle, -1.0, start),
            add_scaled(end, -1.0, start),
            add_scaled(end, -1.0, middle),
        );
        let length = dot(chord, chord).sqrt();
        let sin = cross(near, chord) / (dot(near, near) * dot(far, far)).sqrt();
        let (along, cos) = (scaled(length.recip(), chord), (1.0 - sin * sin).max(0.0).sqrt());
        let direction = add_scaled(scaled(cos, along), -sin, left_of(along));
        Self { start, direction, curvature: Self::bent(2.0 * sin / length) }
    }

    /// Where it is closest to a point: the path there, the point's offset to the left, and its direction.
    fn closest(&self, point: [f64; 2]) -> (f64, f64, [f64; 2]) {
        let (k, way, left) =
            (self.curvature, add_scaled(point, -1.0, self.start), left_of(self.direction));
        let (sin, cos) = (k * dot(way, self.direction), 1.0 - k * dot(way, left));
        let radius = (sin * sin + cos * cos).sqrt();
        let offset = (2.0 * dot(way, left) - k * dot(way, way)) / (1.0 + radius);
        (
            sin.atan2(cos) / k,
            offset,
            scaled(radius.recip(), add_scaled(scaled(cos, self.direction), sin, left)),
        )
    }
}

/// The helix through the first, middle and last hits.
#[device]
struct Reference {
    arc: Circle,
    z: f64,
    /// Of its angle to the transverse plane.
    cos: f64,
    sin: f64,
}

/// A hit, across that helix in the transverse plane and in the plane of its path and z.
#[device]
#[derive(Clone, Copy)]
struct Projected {
    circle: Point,
    line: Point,
    /// The path through its module, in thicknesses.
    depth: f32,
}

#[device]
impl Reference {
    fn project(&self, hit: &Hit, axes: &Axes) -> Projected {
        let [x, y, z] = hit.position.map(f64::from);
        let ((path, offset, [tx, ty]), z) = (self.arc.closest([x, y]), z - self.z);
        let weight = |across: [f64; 3]| {
            let [u, v] = times(axes, [across[0] as f32, across[1] as f32, across[2] as f32]);
            f64::from(dot([u * u, v * v], hit.variances).recip())
        };
        let (cos, sin) = (self.cos, self.sin);
        Projected {
            circle: Point { path, offset, weight: weight([-ty, tx, 0.0]) },
            line: Point {
                path: cos * path + sin * z,
                offset: cos * z - sin * path,
                weight: weight([-sin * tx, -sin * ty, cos]),
            },
            depth: dot(cross3(axes[0], axes[1]), [cos * tx, cos * ty, sin].map(|part| part as f32))
                .abs()
                .recip(),
        }
    }
}

#[device]
#[derive(Clone, Copy, Element)]
struct Physics {
    field: f32,
    material: Material,
    selection: Selection,
}

#[device]
fn fit(tuple: &Tuple, hits: View<Hit>, axes: View<Axes>, physics: &Physics) -> Option<Track> {
    let (n, field, material) = (tuple.len as usize, f64::from(physics.field), physics.material);
    let hit = |k: usize| &hits[tuple.hits[k] as usize];
    let place = |k: usize| hit(k).position.map(f64::from);
    let (first, middle, last) = (place(0), place(n / 2), place(n - 1));
    let arc = Circle::through([first[0], first[1]], [middle[0], middle[1]], [last[0], last[1]]);
    let slope = (last[2] - first[2]) / arc.closest([last[0], last[1]]).0;
    let cos = (1.0 + slope * slope).sqrt().recip();
    let reference = Reference { arc, z: first[2], cos, sin: slope * cos };
    let project = |k: usize| reference.project(hit(k), &axes[hit(k).module as usize]);

    // Highland's variance on one side of a hit. In the transverse plane it is larger by 1/cos².
    let angle = 0.0136 * cos / (field / arc.curvature.abs()).min(20.0);
    let kink = |at: &Projected, other: &Projected| {
        let lengths = material.per_cm * (other.line.path - at.line.path).abs() as f32
            + material.per_module * at.depth;
        // With no material at all, the logarithm and the stiffness would be infinite.
        let lengths = lengths.max(1e-6);
        let correction = 1.0 + 0.038 * lengths.ln();
        f64::from(material.share * lengths * correction * correction) * angle * angle
    };
    let (mut outer, mut inner) = (project(n - 1), project(n - 2));
    let mut circle = BrokenLine::new(inner.circle, outer.circle, true);
    let mut line = BrokenLine::new(inner.line, outer.line, false);
    for k in (0..n - 2).rev() {
        let next = project(k);
        let variance = kink(&inner, &outer) + kink(&inner, &next);
        circle.extend(next.circle, variance / (cos * cos));
        line.extend(next.line, variance);
        outer = inner;
        inner = next;
    }
    let (circle, line) =
        (circle.solve(kink(&inner, &outer) / (cos * cos))?, line.solve(kink(&inner, &outer))?);

    // Back from the first hit to the beam.
    let ([offset, turn, bend], left) = (circle.values, left_of(arc.direction));
    let direction =
        scaled((1.0 + turn * turn).sqrt().recip(), add_scaled(arc.direction, turn, left));
    let fitted = Circle {
        start: add_scaled(arc.start, offset, left),
        direction,
        curvature: Circle::bent(arc.curvature + bend),
    };
    let (path, tip, [px, py]) = fitted.closest([0.0; 2]);
    let ([height, tilt, _], sin) = (line.values, reference.sin);
    let slope = (sin + tilt * cos) / (cos - tilt * sin);
    let spread =
        |solution: &Solution, change: [f64; 3]| dot(change, solution.covariance.times(change));
    let variances = [
        spread(&circle, [0.0, 1.0, path]),
        spread(&circle, [1.0, path, 0.5 * path * path]),
        spread(&circle, [0.0, 0.0, field.recip()]),
        spread(&line, [0.0, (cos * cos).recip(), 0.0]),
        spread(&line, [cos.recip(), path / (cos * cos), 0.0]),
    ];
    Some(Track {
        phi: py.atan2(px) as f32,
        tip: tip as f32,
        qopt: (-fitted.curvature / field) as f32,
        slope: slope as f32,
        zip: (first[2] + cos * height + slope * (path + sin * height)) as f32,
        variances: variances.map(|variance| variance as f32),
        chi2: ((circle.chi2 + line.chi2) / (2 * n - 5) as f64) as f32,
        len: tuple.len,
        hits: tuple.hits,
    })
}

/// A NaN fails.
#[device]
fn is_selected(track: &Track, cuts: &Selection) -> bool {
    let (p, [a, b, c, d]) = (track.pt().min(10.0), cuts.chi2);
    let (tip, pt) =
        if track.len == 3 { (cuts.tip[0], cuts.pt[0]) } else { (cuts.tip[1], cuts.pt[1]) };
    track.chi2 < a + p * (b + p * (c + p * d))
        && track.zip.abs() < cuts.zip
        && track.tip.abs() < tip
        && track.pt() > pt
}

#[kernel]
fn fit_tuples<A: Acc>(
    acc: &A,
    physics: Physics,
    tuples: ListView<Tuple>,
    hits: View<Hit>,
    axes: View<Axes>,
    tracks: AtomicListView<Track>,
) {
    let tuples = tuples.values();
    for i in acc.elements(tuples.len()) {
        if let Some(track) = fit(&tuples[i], hits, axes, &physics)
            && is_selected(&track, &physics.selection)
        {
            tracks.push(track);
        }
    }
}

/// The tracks that pass the selection.
pub fn run<B: Backend>(
    step: &Step<B>,
    seeder: &Seeder,
    Hits { hits, .. }: &Hits<B>,
    Tuples { tuples, len }: &Tuples<B>,
) -> Result<List<Track, B>, Cause> {
    let queue = step.queue();
    let tables = seeder.tables(queue)?;
    let physics = Physics {
        field: seeder.field,
        material: seeder.cuts.material,
        selection: seeder.cuts.selection,
    };
    let mut tracks = List::unfilled(queue, *len)?;
    let task = fit_tuples::task(physics, tuples, hits, &tables.axes, &mut tracks);
    queue.enqueue(WorkDiv::covering(*len), task)?;
    Ok(tracks)
}
