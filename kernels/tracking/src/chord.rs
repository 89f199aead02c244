//! The chord of a track, from a least-squares fit of a parabola to its hits.
//!
//! A strip gives no point in space, so the chord cannot simply join the first hit to the last.

use vicugna::JaggedRows;
use vicugna::prelude::*;
use vicugna_matrix::{
    Symmetric, Symmetric5, add_scaled, by_cholesky, cross3, dot, mapped, normalised, scaled, times,
    vector,
};

use crate::hit::Weight;
use crate::parameters::across;
use crate::{CURVATURE, Field, Site, Surface};

/// The most times that the fit is repeated around its last result. Pixels usually need one.
const ITERATIONS: u32 = 12;
/// The fit has converged when it moves the chord by less than this fraction of its length.
const SETTLED: f64 = 0.005;
/// No hit counts as more precise than this fraction of the length, as no track is quite a parabola.
const FINEST: f64 = 1e-4;
/// The first guess does not use a coordinate with more than this variance, in mm².
const VAGUE: f64 = 1e4;
/// Hits that leave the chord's slope more than this variance do not determine a track.
const UNDETERMINED: f64 = 1e4;

/// The straight line from where a track is on its first site to where it is at its last hit.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Chord<T> {
    /// Where it starts.
    pub start: [T; 3],
    /// The unit vector along it.
    pub along: [T; 3],
    /// Its length.
    pub length: T,
    /// The change of the track's direction for each mm, if q/p is 1.
    pub bend: [T; 3],
    /// The q/p with which the track sags from it.
    pub qop: T,
    /// The variance of its start, summed over the two directions across it.
    pub start_variance: T,
    /// The variance of its direction, summed over the two projections.
    pub angle_variance: T,
}

/// A hit as three independent measurements of a point of the track: two in its plane, and one
/// along the normal. All are in units of their errors.
#[device]
#[derive(Clone, Copy)]
struct Constraint<T> {
    /// The change of each measurement as the point moves along x, y and z.
    gradients: [[T; 3]; 3],
    /// What is measured, less its value at the chord's start.
    residuals: [T; 3],
}

#[device]
impl<T: Real> Constraint<T> {
    fn new(site: &Site<T>, chord: &Chord<T>) -> Self {
        let plane = &site.plane;
        let finest = T::of(FINEST) * chord.length;
        let [of_u, mixed, of_v] = site.hit.covariance.0;
        let [of_u, of_v] = mapped([of_u, of_v], |variance| finest.mul_add(finest, variance.abs()));
        let weight = Weight::of(&Symmetric([of_u, mixed, of_v]));
        let [x, y, z] =
            mapped([0, 1, 2], |i| weight.standardised([plane.axes[0][i], plane.axes[1][i]]));
        let normal = scaled(finest.recip(), plane.normal());

        let [u, v] = weight.standardised(site.hit.offset_from(plane, plane.local(chord.start)));
        let height = dot(normal, add_scaled(plane.origin, T::of(-1.0), chord.start));
        Self {
            gradients: [[x[0], y[0], z[0]], [x[1], y[1], z[1]], normal],
            residuals: [u, v, height],
        }
    }

    /// The path along the chord that best explains these changes of the measurements, and what it
    /// leaves of them.
    fn explained(&self, along: [T; 3], changes: [T; 3]) -> (T, [T; 3]) {
        let rates = times(&self.gradients, along);
        let path = dot(rates, changes) * dot(rates, rates).recip();
        (path, add_scaled(changes, -path, rates))
    }
}

/// The normal equations for five parameters: the shifts of the chord's start to each side, those
/// of its end relative to the start, and q/p.
#[device]
#[derive(Clone, Copy, Record)]
struct Equations<T> {
    matrix: Symmetric5<T>,
    right_side: [T; 5],
}

#[device]
impl<T: Real> Equations<T> {
    /// The same with one more hit. `sides` are two unit vectors across the chord.
    fn with_hit(&self, site: &Site<T>, chord: &Chord<T>, sides: &[[T; 3]; 2]) -> Self {
        let hit = Constraint::new(site, chord);
        let (path, residuals) = hit.explained(chord.along, hit.residuals);
        let [first, second] =
            mapped(*sides, |side| hit.explained(chord.along, times(&hit.gradients, side)).1);
        let mixed = dot(first, second);
        let weights = [[dot(first, first), mixed], [mixed, dot(second, second)]];
        let pulls = [dot(first, residuals), dot(second, residuals)];

        // Each of the first four parameters moves the track to one side, by this much.
        let fraction = path / chord.length;
        let levers = [T::of(1.0), T::of(1.0), fraction, fraction];
        let sag = scaled(T::of(0.5) * path * (path - chord.length), times(sides, chord.bend));
        let weighted_sag = times(&weights, sag);
        let term = |i: usize, j: usize| {
            if j == 4 {
                dot(sag, weighted_sag)
            } else if i == 4 {
                levers[j] * weighted_sag[j % 2]
            } else {
                levers[i] * levers[j] * weights[i % 2][j % 2]
            }
        };
        Self {
            matrix: Symmetric::from_fn(|i, j| self.matrix[(i, j)] + term(i, j)),
            right_side: vector(|i| {
                self.right_side[i] + if i == 4 { dot(sag, pulls) } else { levers[i] * pulls[i % 2] }
            }),
        }
    }
}

/// A point near a hit. Along a strip it is at the plane's origin.
#[device]
fn rough_place<T: Real>(site: &Site<T>) -> [T; 3] {
    let hit = &site.hit;
    let is_vague = |i: usize| hit.covariance[(i, i)].greater_than(T::of(VAGUE));
    site.plane.place(vector(|i| is_vague(i).select(T::of(0.0), hit.local[i])))
}

#[device]
impl<T: Real> Chord<T> {
    /// A first guess.
    fn joining(first: &Site<T>, last: &Site<T>) -> Self {
        let zero = T::of(0.0);
        let start = rough_place(first);
        let way = add_scaled(rough_place(last), T::of(-1.0), start);
        Self {
            start,
            along: normalised(way),
            length: dot(way, way).sqrt(),
            bend: [zero; 3],
            qop: zero,
            start_variance: zero,
            angle_variance: zero,
        }
    }

    /// The part of the same line that leads from one hit to another.
    fn cut_between(&self, first: &Site<T>, last: &Site<T>, field: &impl Field<T>) -> Self {
        let path_to = |site: &Site<T>| {
            let hit = Constraint::new(site, self);
            hit.explained(self.along, hit.residuals).0
        };
        let to_first = path_to(first);
        let way = path_to(last) - to_first;
        let start = add_scaled(self.start, to_first, self.along);
        let along = scaled(T::of(1.0).copysign(way), self.along);
        let middle = add_scaled(start, T::of(0.5) * way, self.along);
        let bend = cross3(along, scaled(T::of(CURVATURE), field.at(middle).value));
        Self { start, along, length: way.abs(), bend, ..*self }
    }

    /// The chord that solves the equations. Also gives the lanes in which they determine one, and
    /// those in which it has hardly moved.
    fn solving(&self, equations: &Equations<T>, sides: &[[T; 3]; 2]) -> (Self, T::Mask, T::Mask) {
        let inverse = by_cholesky(&equations.matrix);
        let covariance = inverse.matrix;
        let [start0, start1, end0, end1, qop] = covariance.times(equations.right_side);
        let moved = |point: [T; 3], first: T, second: T| {
            add_scaled(add_scaled(point, first, sides[0]), second, sides[1])
        };
        let square = self.length * self.length;
        let chord = Self {
            start: moved(self.start, start0, start1),
            along: normalised(moved(scaled(self.length, self.along), end0, end1)),
            qop,
            start_variance: covariance[(0, 0)] + covariance[(1, 1)],
            angle_variance: (covariance[(2, 2)] + covariance[(3, 3)]) / square,
            ..*self
        };
        let shifts = [start0, start1, end0, end1];
        let is_settled = !dot(shifts, shifts).greater_than(T::of(SETTLED * SETTLED) * square);
        (chord, inverse.exists, is_settled)
    }
}

/// The chord of each track, and the lanes whose hits determine one. There must be a site. `qop` and
/// `qop_error` are a prior for the sag.
#[device]
pub fn fit_chord<A: Acc, F: Float, B: Field<F::Lanes<A>>>(
    sites: &JaggedRows<Site<F>, A>,
    field: &B,
    qop: F::Lanes<A>,
    qop_error: F::Lanes<A>,
) -> (Chord<F::Lanes<A>>, A::Mask) {
    let zero = <F::Lanes<A>>::of(0.0);
    let first = sites.load(0);
    let mut last = first;
    for k in 1..sites.longest() {
        let site = sites.load(k);
        last = (sites.has(k) & site.has_hit()).select(site, last);
    }
    let prior_weight = (qop_error * qop_error).recip();
    let prior = Equations {
        matrix: Symmetric::diagonal([zero, zero, zero, zero, prior_weight]),
        right_side: [zero, zero, zero, zero, prior_weight * qop],
    };

    let mut chord = Chord::joining(&first, &last);
    let mut exists = sites.has(0) & first.has_hit() & chord.length.greater_than(zero);
    let mut is_open = exists;
    let mut has_moved = exists;
    let mut iterations = 0;
    loop {
        chord = has_moved.select(chord.cut_between(&first, &last, field), chord);
        if !is_open.any() || iterations == ITERATIONS {
            break;
        }
        let sides = across(chord.along);
        let mut equations = prior;
        for k in 0..sites.longest() {
            let site = sites.load(k);
            let with_hit = equations.with_hit(&site, &chord, &sides);
            equations = (sites.has(k) & site.has_hit()).select(with_hit, equations);
        }
        let (better, is_solved, is_settled) = chord.solving(&equations, &sides);
        chord = is_open.select(better, chord);
        exists &= is_solved | !is_open;
        has_moved = is_open;
        is_open &= is_solved & !is_settled;
        iterations += 1;
    }
    let is_vague = chord.angle_variance.greater_than(F::of(UNDETERMINED));
    (chord, exists & !is_open & !is_vague)
}
