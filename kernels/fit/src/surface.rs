//! What the filter needs to know about a kind of surface.
//!
//! A track on a surface has five degrees of freedom, so its 6×6 covariance has rank five. The
//! filter carries the 5×5 *local* one, of (u, v, 1/pT, φ, θ), where u and v lie in the surface. That
//! is the same mathematics in fewer operations and registers.

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric2, Symmetric3};

use crate::State;

/// A change of (u, v, 1/pT, φ, θ).
pub type Local<T> = [T; 5];
/// A change of (x, y, z, 1/pT, φ, θ).
pub type Global<T> = [T; 6];

/// A state on a surface.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Bound<T> {
    pub state: State<T>,
    /// The change of x and y for a unit of u, if the surface needs it to say what u is.
    pub axis: [T; 2],
}

/// The way to the next surface.
#[device]
pub struct Step<T: Real, J> {
    pub end: Bound<T>,
    pub jacobian: J,
    /// The lanes whose track never gets there.
    pub unreachable: T::Mask,
}

/// A hit, compared with a prediction. It measures `scale`·u and v.
#[device]
pub struct Measurement<T> {
    pub residual: [T; 2],
    pub scale: T,
    pub noise: Symmetric2<T>,
}

/// A hit, which also says where its surface is. `bending` is the curvature per unit of 1/pT.
#[device]
pub trait Surface<T: Real>: Copy {
    /// The non-trivial elements of a step's Jacobian.
    type Jacobian;

    /// The hit at a position with this covariance.
    fn at(position: [T; 3], covariance: Symmetric3<T>) -> Self;

    /// A surface of this kind through `state`, and the Jacobian of the move along the track onto it.
    fn bind(state: State<T>, bending: T) -> (Bound<T>, Projection<T>);

    /// Multiplies by the Jacobian that [`Self::bind`] gave.
    fn project(projection: &Projection<T>, change: Global<T>) -> Local<T>;

    /// A local change at `at` in global coordinates.
    fn unbind(at: &Bound<T>, change: Local<T>) -> Global<T>;

    /// The state at `at`, after a local change.
    fn shifted(at: &Bound<T>, change: Local<T>) -> State<T> {
        let (State { x, y, z, ipt, phi, theta }, d) = (at.state, Self::unbind(at, change));
        State {
            x: x + d[0],
            y: y + d[1],
            z: z + d[2],
            ipt: ipt + d[3],
            phi: phi + d[4],
            theta: theta + d[5],
        }
    }

    /// Follows the helix from `from` to this hit's surface.
    fn propagate(&self, from: &Bound<T>, bending: T) -> Step<T, Self::Jacobian>;

    /// Multiplies by the Jacobian that [`Self::propagate`] gave.
    fn transport(jacobian: &Self::Jacobian, change: Local<T>) -> Local<T>;

    /// Compares this hit with a prediction on its surface.
    fn measure(&self, predicted: &Bound<T>) -> Measurement<T>;
}

/// The direction of a track: the change of its state for a unit of the path that a surface chooses.
#[device]
pub struct Projection<T> {
    pub xy: [T; 2],
    pub z: T,
    pub phi: T,
}

#[cfg(test)]
mod tests {
    use vicugna_matrix::Symmetric;

    use super::*;
    use crate::simulate::Helix;
    use crate::track::bending;
    use crate::{CylinderHit, DiskHit};

    /// Checks a step against an independent helix, and its Jacobian against finite differences.
    fn check<H: Surface<f64>>(hit_at: impl Fn([f64; 3]) -> H) {
        // Straight, stiff and soft tracks; the last takes the closed forms instead of the series.
        for (field, ipt, path) in
            [(0.0, 1.0, 20.0), (3.8, 0.0, 20.0), (3.8, 0.1, 8.0), (-3.8, 4.0, 35.0)]
        {
            let start = State { x: 3.0, y: -4.0, z: 10.0, ipt, phi: -0.7, theta: 0.6 };
            let end = Helix::new(start, 1.0, field).at(path);
            let (hit, bending) = (hit_at([end.x, end.y, end.z]), bending(1.0, field));
            let step =
                |state: Global<f64>| hit.propagate(&H::bind(state.into(), bending).0, bending);
            let (nominal, projection) = (step(start.into()), H::bind(start, bending).1);
            for (found, exact) in Global::from(nominal.end.state).into_iter().zip(Global::from(end))
            {
                assert!((found - exact).abs() < 1e-11, "{found} is not {exact}");
            }

            const DELTA: f64 = 1e-6;
            for column in 0..6 {
                let unit: Global<f64> = std::array::from_fn(|i| f64::from(i == column));
                let [above, below] = [DELTA, -DELTA].map(|delta| {
                    Global::from(
                        step(std::array::from_fn(|i| Global::from(start)[i] + delta * unit[i]))
                            .end
                            .state,
                    )
                });
                let local = H::transport(&nominal.jacobian, H::project(&projection, unit));
                for (row, found) in H::unbind(&nominal.end, local).into_iter().enumerate() {
                    let numeric = (above[row] - below[row]) / (2.0 * DELTA);
                    assert!(
                        (found - numeric).abs() < 1e-6,
                        "J[{row}, {column}] is {found}, not {numeric}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_step_to_a_disk_and_its_jacobian_are_right() {
        check(|position| DiskHit { position, covariance: Symmetric([0.0; 3]) });
    }

    #[test]
    fn a_step_to_a_cylinder_and_its_jacobian_are_right() {
        check(|position| CylinderHit { position, covariance: Symmetric([0.0; 6]) });
    }
}
