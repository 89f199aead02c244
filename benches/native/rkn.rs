//! The stepper of `rkn.cu` in scalar Rust, one track at a time, with fused multiply-adds. All of it
//! is inlined into its caller, and so gets the caller's instruction set.

use std::array::from_fn;

use vicugna::Float;
use vicugna_matrix::Symmetric8;
use vicugna_tracking::{CURVATURE, Flight, Status, Stepper};

type V<F> = [F; 3];

#[derive(Clone, Copy)]
struct Ray<F> {
    r: V<F>,
    t: V<F>,
}

#[inline(always)]
fn axpy<F: Float>(y: V<F>, a: F, x: V<F>) -> V<F> {
    [a.mul_add(x[0], y[0]), a.mul_add(x[1], y[1]), a.mul_add(x[2], y[2])]
}

#[inline(always)]
fn sum<F: Float>(a: V<F>, b: V<F>) -> V<F> {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
fn dot<F: Float>(a: V<F>, b: V<F>) -> F {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
fn cross<F: Float>(a: V<F>, b: V<F>) -> V<F> {
    [
        a[1].mul_add(b[2], -a[2] * b[1]),
        a[2].mul_add(b[0], -a[0] * b[2]),
        a[0].mul_add(b[1], -a[1] * b[0]),
    ]
}

#[inline(always)]
fn stages<F: Float>(t: V<F>, h: F, mut bend: impl FnMut(usize, V<F>) -> V<F>) -> [V<F>; 4] {
    let k1 = bend(0, t);
    let k2 = bend(1, axpy(t, F::of(0.5) * h, k1));
    let k3 = bend(2, axpy(t, F::of(0.5) * h, k2));
    [k1, k2, k3, bend(3, axpy(t, h, k3))]
}

#[inline(always)]
fn advanced<F: Float>(Ray { r, t }: Ray<F>, h: F, k: [V<F>; 4]) -> Ray<F> {
    let (sixth, middle) = (h * F::of(1.0 / 6.0), sum(k[1], k[2]));
    let early = sum(k[0], middle);
    Ray { r: axpy(r, h, axpy(t, sixth, early)), t: axpy(t, sixth, sum(early, sum(middle, k[3]))) }
}

/// Moves a track until its path is `goal`.
#[inline(always)]
pub fn leg<F: Float, const COVARIANCE: bool>(
    (stepper, field, goal): (Stepper<F>, V<F>, F),
    flight: &mut Flight<F>,
    covariance: &mut Symmetric8<F>,
) {
    let (zero, one, qop, start) = (F::of(0.0), F::of(1.0), flight.state.qop, flight.path);
    let per_qop = field.map(|part| part * F::of(CURVATURE));
    let (b, per_tolerance) = (per_qop.map(|part| part * qop), one / stepper.tolerance);
    let mut ray = Ray { r: flight.state.position, t: flight.state.direction };

    let ([x, y, z], sign) = (ray.t, one.copysign(ray.t[2]));
    let scale = -one / (sign + z);
    let sides = [
        [sign * x * x * scale + one, sign * x * y * scale, -sign * x],
        [x * y * scale, y * y * scale + sign, -y],
    ];
    let mut turns = sides.map(|t| Ray { r: [zero; 3], t });
    let mut of_qop = Ray { r: [zero; 3], t: [zero; 3] };

    let least = |a: F, b: F| if a < b { a } else { b };
    let (mut path, mut next_step, mut steps) = (start, flight.next_step, 0);
    while path != goal && steps < stepper.max_steps {
        let trial = least(next_step, stepper.max_step);
        let length = least(trial, (goal - path).abs());
        let (h, mut directions) = (length.copysign(goal - path), [ray.t; 4]);
        let k = stages(
            ray.t,
            h,
            #[inline(always)]
            |i, t| {
                directions[i] = t;
                cross(t, b)
            },
        );
        let excess = from_fn(|i| (k[0][i] - k[1][i]) + (k[3][i] - k[2][i]));
        let size = h * h * per_tolerance;
        let error = least(size * size * dot(excess, excess), F::of(65536.0));
        let next = length * least(one / error.sqrt().sqrt().sqrt(), F::of(4.0));
        if error >= F::of(16.0) {
            next_step = next;
            if length > F::of(1e-6) {
                continue;
            }
            flight.status = Status::Diverged as u32;
            break;
        }
        if length == trial {
            next_step = next;
        }
        if COVARIANCE {
            for turn in &mut turns {
                *turn = advanced(
                    *turn,
                    h,
                    stages(
                        turn.t,
                        h,
                        #[inline(always)]
                        |_, t| cross(t, b),
                    ),
                );
            }
            let k = stages(
                of_qop.t,
                h,
                #[inline(always)]
                |i, t| sum(cross(t, b), cross(directions[i], per_qop)),
            );
            of_qop = advanced(of_qop, h, k);
        }
        ray = advanced(ray, h, k);
        let unit = one / dot(ray.t, ray.t).sqrt();
        ray.t = ray.t.map(|part| part * unit);
        path += h;
        steps += 1;
    }

    let mass = stepper.mass / F::of(299.792458);
    let pace = (stepper.mass * qop * stepper.mass * qop + one).sqrt() / F::of(299.792458);
    (flight.state.position, flight.state.direction) = (ray.r, ray.t);
    flight.state.time += (path - start) * pace;
    (flight.path, flight.next_step, flight.steps) = (path, next_step, flight.steps + steps);
    if COVARIANCE {
        let delay = (path - start) * mass * mass * qop / pace;
        *covariance = covariance.transform(
            #[inline(always)]
            |[x, y, z, time, tx, ty, tz, qop]| {
                let u = dot([tx, ty, tz], sides[0]);
                let v = dot([tx, ty, tz], sides[1]);
                let r = axpy(axpy(axpy([x, y, z], u, turns[0].r), v, turns[1].r), qop, of_qop.r);
                let t = axpy(axpy(turns[0].t.map(|part| u * part), v, turns[1].t), qop, of_qop.t);
                [r[0], r[1], r[2], time + delay * qop, t[0], t[1], t[2], qop]
            },
        );
    }
}
