//! Cylinders about the z axis. On them, u runs along the state's axis and v is z.
//!
//! The axis is (−y, x), so u is an angle. Neither it nor the measured direction is normalised: the
//! filter's result does not depend on their lengths.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, Symmetric2, Symmetric3, add_dot, cross, dot, reciprocals};

use crate::State;
use crate::series::atan_excess;
use crate::surface::{Bound, Global, Local, Measurement, Projection, Step, Surface};

/// A hit on a cylinder.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct CylinderHit<T> {
    /// x, y and z.
    pub position: [T; 3],
    /// Their covariance.
    pub covariance: Symmetric3<T>,
}

/// A step's Jacobian. The track moves at a fixed path length, and then along itself to the surface.
#[device]
pub struct CylinderJacobian<T> {
    /// The derivatives of u, and of the path length, by u, 1/pT and φ.
    u: [T; 3],
    path: [T; 3],
    /// The derivatives of z by the path length and θ.
    z: [T; 2],
    /// The derivatives of φ by the path length and 1/pT.
    phi: [T; 2],
}

#[device]
impl<T: Real> Surface<T> for CylinderHit<T> {
    type Jacobian = CylinderJacobian<T>;

    fn at(position: [T; 3], covariance: Symmetric3<T>) -> Self {
        Self { position, covariance }
    }

    /// A seed may lie on the beam line, so it is bound to the plane across its own direction.
    fn bind(state: State<T>, bending: T) -> (Bound<T>, Projection<T>) {
        let (sin, cos) = state.phi.sin_cos();
        let per_path =
            Projection { xy: [cos, sin], z: state.theta.tan().recip(), phi: bending * state.ipt };
        (Bound { state, axis: [-sin, cos] }, per_path)
    }

    fn project(per_path: &Projection<T>, [x, y, z, ipt, phi, theta]: Global<T>) -> Local<T> {
        let back = -dot(per_path.xy, [x, y]);
        let u = cross(per_path.xy, [x, y]);
        [u, per_path.z.mul_add(back, z), ipt, per_path.phi.mul_add(back, phi), theta]
    }

    fn unbind(at: &Bound<T>, [u, z, ipt, phi, theta]: Local<T>) -> Global<T> {
        [at.axis[0] * u, at.axis[1] * u, z, ipt, phi, theta]
    }

    fn propagate(&self, from: &Bound<T>, bending: T) -> Step<T, CylinderJacobian<T>> {
        let State { x, y, z, ipt, phi, theta } = from.state;
        let (zero, half, one) = (T::of(0.0), T::of(0.5), T::of(1.0));
        let ((sin, cos), curvature) = (phi.sin_cos(), bending * ipt);
        let half_curvature = half * curvature;

        // R² − x² − y², factored so that it does not cancel.
        let [hit_x, hit_y, _] = self.position;
        let to_hit = [hit_x - x, hit_y - y];
        let d = dot(to_hit, [hit_x + x, hit_y + y]);
        let (a, b) = (dot([cos, sin], [x, y]), cross([cos, sin], [x, y]));
        let bend = add_dot(one, [b, -d * half_curvature], [curvature, half_curvature]);
        let q = dot([a, bend], [a, d]);
        // Near the closest approach a's sign says nothing, and the hit tells the two roots apart.
        let side = (a * a).at_most(T::of(0.01) * q).select(dot(to_hit, [cos, sin]), a);
        // At the end, the product of position and direction is ±√q.
        let scale = q.rsqrt().copysign(side);
        let [per_d, cot] = reciprocals([q.mul_add(scale, a), theta.tan()]);
        let w = d * per_d;

        // u is the tangent of half the turn. The chord is `ahead`·(1, u) in the frame of the start.
        let u = half_curvature * w;
        let u_excess = u * atan_excess(u);
        let arc = u.mul_add(u_excess, one);
        let s = w * arc;
        let shrink = u.mul_add(u, one).recip();
        let (ahead, chord) = (w * shrink, [sin.mul_add(-u, cos), cos.mul_add(u, sin)]);
        let end = [ahead.mul_add(chord[0], x), ahead.mul_add(chord[1], y)];
        let twice = shrink + shrink;
        let direction = [twice.mul_add(chord[0], -cos), twice.mul_add(chord[1], -sin)];

        // A change of φ turns the chord. One of 1/pT turns it by `sag`·`arc`, and stretches it.
        let (sag, u_by_phi) = (half * bending * w, scale * ahead);
        let (u_by_ipt, turned) = (sag * u_by_phi, u.mul_add(a, -b));
        let stretched = u_excess * u.mul_add(b, a + w);
        let jacobian = CylinderJacobian {
            u: [scale * cross(direction, from.axis), u_by_ipt, u_by_phi],
            path: [
                -scale * dot(end, from.axis),
                u_by_ipt * arc.mul_add(turned, -stretched),
                u_by_phi * turned,
            ],
            z: [cot, -s * cot.mul_add(cot, one)],
            phi: [curvature, bending * s],
        };
        let state = State {
            x: end[0],
            y: end[1],
            z: s.mul_add(cot, z),
            ipt,
            phi: curvature.mul_add(s, phi),
            theta,
        };
        Step {
            end: Bound { state, axis: [-end[1], end[0]] },
            jacobian,
            unreachable: q.at_most(zero),
        }
    }

    fn transport(j: &CylinderJacobian<T>, [u, z, ipt, phi, theta]: Local<T>) -> Local<T> {
        let path = dot(j.path, [u, ipt, phi]);
        [
            dot(j.u, [u, ipt, phi]),
            add_dot(z, j.z, [path, theta]),
            ipt,
            add_dot(phi, j.phi, [path, ipt]),
            theta,
        ]
    }

    fn measure(&self, predicted: &Bound<T>) -> Measurement<T> {
        let ([x, y, z], at, v) = (self.position, predicted.state, self.covariance);
        let tangent = [-(y + at.y), x + at.x];
        let transverse: Symmetric2<T> = Symmetric::from_fn(|i, j| v[(i, j)]);
        Measurement {
            residual: [dot(tangent, [x - at.x, y - at.y]), z - at.z],
            scale: dot(tangent, predicted.axis),
            noise: Symmetric([
                dot(tangent, transverse.times(tangent)),
                dot(tangent, [v[(2, 0)], v[(2, 1)]]),
                v[(2, 2)],
            ]),
        }
    }
}
