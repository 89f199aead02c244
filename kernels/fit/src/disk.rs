//! Disks at a fixed z. On them, u is x and v is y.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric, Symmetric2, Symmetric3, add_dot, dot};

use crate::State;
use crate::series::sinc;
use crate::surface::{Bound, Global, Local, Measurement, Projection, Step, Surface};

/// The six numbers of a hit that a disk's fit reads.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct DiskHit<T> {
    /// x, y and z.
    pub position: [T; 3],
    /// The covariance of x and y.
    pub covariance: Symmetric2<T>,
}

/// The derivatives of x and y by 1/pT, φ and θ, and those of φ by 1/pT and θ.
#[device]
pub struct DiskJacobian<T> {
    x: [T; 3],
    y: [T; 3],
    phi: [T; 2],
}

#[device]
impl<T: Real> Surface<T> for DiskHit<T> {
    type Jacobian = DiskJacobian<T>;

    fn at(position: [T; 3], covariance: Symmetric3<T>) -> Self {
        Self { position, covariance: Symmetric::from_fn(|i, j| covariance[(i, j)]) }
    }

    fn bind(state: State<T>, bending: T) -> (Bound<T>, Projection<T>) {
        let ((sin, cos), tan) = (state.phi.sin_cos(), state.theta.tan());
        let per_z = Projection {
            xy: [cos * tan, sin * tan],
            z: T::of(1.0),
            phi: bending * state.ipt * tan,
        };
        (Bound { state, axis: [T::of(1.0), T::of(0.0)] }, per_z)
    }

    fn project(per_z: &Projection<T>, [x, y, z, ipt, phi, theta]: Global<T>) -> Local<T> {
        [
            per_z.xy[0].mul_add(-z, x),
            per_z.xy[1].mul_add(-z, y),
            ipt,
            per_z.phi.mul_add(-z, phi),
            theta,
        ]
    }

    fn unbind(_: &Bound<T>, [x, y, ipt, phi, theta]: Local<T>) -> Global<T> {
        [x, y, T::of(0.0), ipt, phi, theta]
    }

    fn propagate(&self, from: &Bound<T>, bending: T) -> Step<T, DiskJacobian<T>> {
        let State { x, y, z, ipt, phi, theta } = from.state;
        // Taken at the start, the sine and cosine need not wait for the tangent.
        let (tan, (sin, cos)) = (theta.tan(), phi.sin_cos());
        let (dz, curvature) = (self.position[2] - z, bending * ipt);
        let s = dz * tan;
        let half_s = T::of(0.5) * s;
        let h = curvature * half_s;
        let (sinc, sinc_slope) = sinc(h);

        // A turn by h gives the direction of the chord, and another that at the end.
        let half_turn = [h.mul_add(sinc_slope, sinc), h * sinc];
        let turned = |[cos, sin]: [T; 2]| [dot([cos, -sin], half_turn), dot([sin, cos], half_turn)];
        let [cos, sin] = turned([cos, sin]);
        let (dx, dy, direction) = (s * sinc * cos, s * sinc * sin, turned([cos, sin]));
        let (phi_by_ipt, s_by_theta) = (bending * s, s.mul_add(tan, dz));
        let (sag, shape) = (phi_by_ipt * half_s, [sinc_slope, sinc]);
        let jacobian = DiskJacobian {
            x: [sag * dot([cos, -sin], shape), -dy, direction[0] * s_by_theta],
            y: [sag * dot([sin, cos], shape), dx, direction[1] * s_by_theta],
            phi: [phi_by_ipt, curvature * s_by_theta],
        };
        let state = State {
            x: x + dx,
            y: y + dy,
            z: self.position[2],
            ipt,
            phi: curvature.mul_add(s, phi),
            theta,
        };
        Step {
            end: Bound { state, axis: from.axis },
            jacobian,
            unreachable: T::Mask::uniform(false),
        }
    }

    fn transport(j: &DiskJacobian<T>, [x, y, ipt, phi, theta]: Local<T>) -> Local<T> {
        [
            add_dot(x, j.x, [ipt, phi, theta]),
            add_dot(y, j.y, [ipt, phi, theta]),
            ipt,
            add_dot(phi, j.phi, [ipt, theta]),
            theta,
        ]
    }

    fn measure(&self, predicted: &Bound<T>) -> Measurement<T> {
        let residual = [self.position[0] - predicted.state.x, self.position[1] - predicted.state.y];
        Measurement { residual, scale: T::of(1.0), noise: self.covariance }
    }
}
