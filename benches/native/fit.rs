//! The fits of `fit.cu` on bare x86 intrinsics: the same arithmetic, with no bounds checks.
//!
//! It does only the common case. Every track has `layers` hits, and one that fails, or needs more
//! than a series or the short reduction of an angle, gets a status and no result.

use std::f32::consts::{FRAC_2_PI, FRAC_PI_2, TAU};

use super::fit::{FIT, SEED};
use super::registers::{Wide, prefetch};

/// x, y, z, 1/pT, φ and θ.
type State<V> = [V; 6];

/// An array whose elements are written out, since a closure would lose the CPU's features.
macro_rules! each {
    ($i:ident in [$($k:literal)*] => $element:expr) => {
        [$({
            let $i: usize = $k;
            $element
        }),*]
    };
}

const fn at(i: usize, j: usize) -> usize {
    if i < j { j * (j + 1) / 2 + i } else { i * (i + 1) / 2 + j }
}

/// The row and column of each element of a lower triangle.
const ROW: [usize; 21] = [0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 5, 5, 5, 5, 5, 5];
const COLUMN: [usize; 21] = [0, 0, 1, 0, 1, 2, 0, 1, 2, 3, 0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 5];

/// J·C·Jᵀ for a 5×5 result, where the expression multiplies `d` by J.
macro_rules! transform {
    ($c:expr, $n:tt, |$d:ident| $product:expr) => {{
        let half = each!(i in $n => {
            let $d = each!(j in $n => $c[at(i, j)]);
            $product
        });
        let whole = each!(j in [0 1 2 3 4] => {
            let $d = each!(i in $n => half[i][j]);
            $product
        });
        each!(k in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14] => whole[ROW[k]][COLUMN[k]])
    }};
}

#[inline(always)]
fn polynomial<V: Wide, const N: usize>(z: V, highest_first: [f32; N]) -> V {
    let mut sum = V::of(highest_first[0]);
    for coefficient in &highest_first[1..] {
        sum = sum.fma(z, V::of(*coefficient));
    }
    sum
}

#[inline(always)]
fn dot<V: Wide>(a: [V; 2], b: [V; 2]) -> V {
    a[1].fma(b[1], a[0] * b[0])
}

#[inline(always)]
fn sin_cos<V: Wide>(x: V, bad: &mut V::Mask) -> (V, V) {
    *bad = V::either(*bad, V::of(3e4).below(x.abs()));
    let shifted = x.fma(V::of(FRAC_2_PI), V::of(12_582_912.0));
    let quarters = shifted - V::of(12_582_912.0);
    let r = quarters.fma(V::of(4.371_139e-8), quarters.fma(V::of(-FRAC_PI_2), x));
    let r = quarters.fma(V::of(1.715_124_5e-15), r);
    let z = r * r;
    let sin = (r * z).fma(polynomial(z, [2.724962e-6, -1.9840084e-4, 8.333332e-3, -0.16666667]), r);
    let cos = polynomial(z, [2.454769e-5, -1.3888301e-3, 4.1666664e-2, -0.5, 1.0]);
    let (odd, second_half) = (shifted.shl(31), shifted.shl(30).sign());
    let swap = odd.is_negative();
    (
        V::select(swap, cos, sin).xor(second_half),
        V::select(swap, sin, cos).xor(second_half.xor(odd)),
    )
}

#[inline(always)]
fn tan<V: Wide>(x: V, bad: &mut V::Mask) -> V {
    let (sin, cos) = sin_cos(x, bad);
    sin / cos
}

/// A track on a surface, where a unit of the first local parameter moves it by `axis`.
struct Bound<V: Wide> {
    p: State<V>,
    c: [V; 15],
    axis: [V; 2],
    chi2: V,
    bad: V::Mask,
}

/// Two residuals, the scale of the first, and their covariance.
type Measurement<V> = ([V; 2], V, [V; 3]);

impl<V: Wide> Bound<V> {
    #[inline(always)]
    fn new<const DISK: bool>(p: State<V>, c: [V; 21], bending: V) -> Self {
        let (zero, one) = (V::of(0.0), V::of(1.0));
        let mut bad = one.below(zero);
        let ((sin, cos), tan, k) = (sin_cos(p[4], &mut bad), tan(p[5], &mut bad), bending * p[3]);
        let (c, axis) = if DISK {
            let [x, y, phi] = [cos * tan, sin * tan, k * tan];
            let c = transform!(c, [0 1 2 3 4 5], |d| {
                [x.fma(-d[2], d[0]), y.fma(-d[2], d[1]), d[3], phi.fma(-d[2], d[4]), d[5]]
            });
            (c, [one, zero])
        } else {
            let cot = one / tan;
            let c = transform!(c, [0 1 2 3 4 5], |d| {
                let (back, u) = (-dot([cos, sin], [d[0], d[1]]), dot([-sin, cos], [d[0], d[1]]));
                [u, cot.fma(back, d[2]), d[3], k.fma(back, d[4]), d[5]]
            });
            (c, [-sin, cos])
        };
        Self { p, c, axis, chi2: zero, bad }
    }

    #[inline(always)]
    fn unbind<const DISK: bool>(&self, d: [V; 5]) -> State<V> {
        if DISK {
            [d[0], d[1], V::of(0.0), d[2], d[3], d[4]]
        } else {
            [self.axis[0] * d[0], self.axis[1] * d[0], d[1], d[2], d[3], d[4]]
        }
    }

    #[inline(always)]
    fn reach_disk(&mut self, hit: [V; 6], bending: V) -> Measurement<V> {
        let [x, y, z, ipt, phi, theta] = self.p;
        let (tan, (sin, cos)) = (tan(theta, &mut self.bad), sin_cos(phi, &mut self.bad));
        let (dz, k) = (hit[2] - z, bending * ipt);
        let s = dz * tan;
        let half_s = V::of(0.5) * s;
        let h = k * half_s;
        let hh = h * h;
        self.bad = V::either(self.bad, V::of(0.5).below(hh));
        let sinc = polynomial(hh, [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]);
        let slope = h * polynomial(hh, [8.0 / 362_880.0, -6.0 / 5040.0, 4.0 / 120.0, -2.0 / 6.0]);
        let turn = [h.fma(slope, sinc), h * sinc];
        let (cos, sin) = (dot([cos, -sin], turn), dot([sin, cos], turn));
        let (dx, dy) = (s * sinc * cos, s * sinc * sin);
        let (phi_ipt, s_theta) = (bending * s, s.fma(tan, dz));
        let (sag, shape, phi_theta) = (phi_ipt * half_s, [slope, sinc], k * s_theta);
        let (x_ipt, x_theta) = (sag * dot([cos, -sin], shape), dot([cos, -sin], turn) * s_theta);
        let (y_ipt, y_theta) = (sag * dot([sin, cos], shape), dot([sin, cos], turn) * s_theta);
        self.c = transform!(self.c, [0 1 2 3 4], |d| [
            x_theta.fma(d[4], (-dy).fma(d[3], x_ipt.fma(d[2], d[0]))),
            y_theta.fma(d[4], dx.fma(d[3], y_ipt.fma(d[2], d[1]))),
            d[2],
            phi_theta.fma(d[4], phi_ipt.fma(d[2], d[3])),
            d[4],
        ]);
        self.p = [x + dx, y + dy, hit[2], ipt, k.fma(s, phi), theta];
        ([hit[0] - self.p[0], hit[1] - self.p[1]], V::of(1.0), [hit[3], hit[4], hit[5]])
    }

    #[inline(always)]
    fn reach_cylinder(&mut self, hit: [V; 9], bending: V) -> Measurement<V> {
        let ([x, y, z, ipt, phi, theta], half, one) = (self.p, V::of(0.5), V::of(1.0));
        let (tan, (sin, cos)) = (tan(theta, &mut self.bad), sin_cos(phi, &mut self.bad));
        let (k, gap) = (bending * ipt, [hit[0] - x, hit[1] - y]);
        let (half_k, d) = (half * k, dot(gap, [hit[0] + x, hit[1] + y]));
        let (a, b) = (dot([cos, sin], [x, y]), dot([-sin, cos], [x, y]));
        let q = dot([a, (-d * half_k).fma(half_k, b.fma(k, one))], [a, d]);
        let side = V::select((V::of(0.01) * q).below(a * a), a, dot(gap, [cos, sin]));
        let scale = (one / q.sqrt()).xor(side.sign());
        let divisor = q.fma(scale, a);
        let both = one / (divisor * tan);
        let (w, cot) = (d * (both * tan), both * divisor);
        let u = half_k * w;
        self.bad = V::either(self.bad, V::of(0.0625).below(u * u));
        let excess = u * polynomial(u * u, [-1.0 / 11.0, 1.0 / 9.0, -1.0 / 7.0, 0.2, -1.0 / 3.0]);
        let (arc, shrink) = (u.fma(excess, one), one / u.fma(u, one));
        let (s, ahead, chord) = (w * arc, w * shrink, [sin.fma(-u, cos), cos.fma(u, sin)]);
        let (end, twice) = ([ahead.fma(chord[0], x), ahead.fma(chord[1], y)], shrink + shrink);
        let across = [-twice.fma(chord[1], -sin), twice.fma(chord[0], -cos)];

        let (u_phi, turned) = (scale * ahead, u.fma(a, -b));
        let (u_u, u_ipt) = (scale * dot(across, self.axis), half * bending * w * u_phi);
        let (s_u, s_phi) = (-scale * dot(end, self.axis), u_phi * turned);
        let s_ipt = u_ipt * arc.fma(turned, -(excess * u.fma(b, a + w)));
        let (z_theta, phi_ipt) = (-s * cot.fma(cot, one), bending * s);
        self.c = transform!(self.c, [0 1 2 3 4], |d| {
            let path = s_phi.fma(d[3], dot([s_u, s_ipt], [d[0], d[2]]));
            [
                u_phi.fma(d[3], dot([u_u, u_ipt], [d[0], d[2]])),
                z_theta.fma(d[4], cot.fma(path, d[1])),
                d[2],
                phi_ipt.fma(d[2], k.fma(path, d[3])),
                d[4],
            ]
        });
        self.p = [end[0], end[1], s.fma(cot, z), ipt, k.fma(s, phi), theta];
        self.axis = [-end[1], end[0]];
        let m = [-(hit[1] + end[1]), hit[0] + end[0]];
        let vm = [dot([hit[3], hit[4]], m), dot([hit[4], hit[5]], m)];
        (
            [dot(m, [hit[0] - end[0], hit[1] - end[1]]), hit[2] - self.p[2]],
            dot(m, self.axis),
            [dot(m, vm), dot(m, [hit[6], hit[7]]), hit[8]],
        )
    }

    #[inline(always)]
    fn update<const DISK: bool>(&mut self, (r, scale, v): Measurement<V>) {
        let (c, least) = (self.c, V::of(f32::MIN_POSITIVE));
        let h = each!(i in [0 1 2 3 4] => [scale * c[at(i, 0)], c[at(i, 1)]]);
        let s = [scale.fma(h[0][0], v[0]), h[1][0] + v[1], h[1][1] + v[2]];
        let determinant = dot([s[0], -s[1]], [s[2], s[1]]);
        self.bad = V::either(self.bad, V::either(determinant.below(least), s[0].below(least)));
        let inverse = V::of(1.0) / determinant;
        let w = [[s[2] * inverse, -s[1] * inverse], [-s[1] * inverse, s[0] * inverse]];
        let pull = [dot(w[0], r), dot(w[1], r)];
        self.chi2 = r[1].fma(pull[1], r[0].fma(pull[0], self.chi2));
        let change = self.unbind::<DISK>(each!(i in [0 1 2 3 4] => dot(h[i], pull)));
        self.p = each!(i in [0 1 2 3 4 5] => {
            if DISK && i == 2 { self.p[i] } else { self.p[i] + change[i] }
        });
        let gain = each!(i in [0 1 2 3 4] => [dot(w[0], h[i]), dot(w[1], h[i])]);
        self.c = each!(k in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14] => {
            let (gain, h) = (gain[ROW[k]], h[COLUMN[k]]);
            (-gain[1]).fma(h[1], (-gain[0]).fma(h[0], c[k]))
        });
    }
}

/// Fits whole batches of 32 tracks, each stored column by column.
#[inline(always)]
pub fn fit<V: Wide, const DISK: bool>(field: f32, seeds: &[f32], hits: &[f32], fits: &mut [f32]) {
    let (width, batches) = (if DISK { 6 * 32 } else { 9 * 32 }, seeds.len() / (SEED * 32));
    let inputs = seeds.chunks_exact(SEED * 32).zip(hits.chunks_exact(hits.len() / batches));
    for ((seeds, hits), fits) in inputs.zip(fits.chunks_exact_mut(FIT * 32)) {
        for lane in (0..32 / V::LANES).map(|part| part * V::LANES) {
            if lane == 0 {
                prefetch::<SEED>(seeds, 1);
                prefetch::<FIT>(fits, 1);
            }
            let bending = V::load(&seeds[lane..]) * V::of(field) * V::of(-0.002_997_924_6);
            let p = each!(i in [1 2 3 4 5 6] => V::load(&seeds[32 * i + lane..]));
            let c = each!(i in [7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27] => {
                V::load(&seeds[32 * i + lane..])
            });
            let mut track = Bound::new::<DISK>(p, c, bending);
            for hit in hits.chunks_exact(width) {
                if lane == 0 {
                    if DISK { prefetch::<6>(hit, 3) } else { prefetch::<9>(hit, 3) }
                }
                let measurement = if DISK {
                    let hit = each!(i in [0 1 2 3 4 5] => V::load(&hit[32 * i + lane..]));
                    track.reach_disk(hit, bending)
                } else {
                    let hit = each!(i in [0 1 2 3 4 5 6 7 8] => V::load(&hit[32 * i + lane..]));
                    track.reach_cylinder(hit, bending)
                };
                track.update::<DISK>(measurement);
            }

            let half = each!(i in [0 1 2 3 4] => {
                track.unbind::<DISK>(each!(j in [0 1 2 3 4] => track.c[at(i, j)]))
            });
            let whole = each!(j in [0 1 2 3 4 5] => {
                track.unbind::<DISK>(each!(i in [0 1 2 3 4] => half[i][j]))
            });
            let turns = track.p[4].fma(V::of(1.0 / TAU), V::of(12_582_912.0)) - V::of(12_582_912.0);
            track.p[4] = turns.fma(V::of(-TAU), track.p[4]);
            let used = V::of(f32::from_bits((hits.len() / width) as u32));
            let status = V::select(track.bad, V::of(f32::from_bits(2)), V::of(0.0));
            each!(i in [0 1 2 3 4 5] => track.p[i].store(&mut fits[32 * i + lane..]));
            each!(k in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20] => {
                whole[ROW[k]][COLUMN[k]].store(&mut fits[32 * (6 + k) + lane..])
            });
            track.chi2.store(&mut fits[32 * 27 + lane..]);
            used.store(&mut fits[32 * 28 + lane..]);
            status.store(&mut fits[32 * 29 + lane..]);
        }
    }
}
