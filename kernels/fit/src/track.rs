//! Tracks, hits and results.

use std::fmt;

use vicugna::prelude::*;
use vicugna_matrix::{Symmetric3, Symmetric6};

/// The field of the CMS solenoid.
pub const DEFAULT_FIELD: f64 = 3.8112;

/// The curvature, in 1/cm, of a track of unit charge and 1 GeV in a field of 1 T.
const CURVATURE: f64 = 0.00299792458;

/// The curvature per unit of 1/pT.
#[device]
pub fn bending<T: Real>(charge: T, field: T) -> T {
    charge * field * T::of(-CURVATURE)
}

/// A point on a track, and the momentum there.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[expect(missing_docs, reason = "Cartesian coordinates")]
pub struct State<T> {
    pub x: T,
    pub y: T,
    pub z: T,
    /// 1/pT.
    pub ipt: T,
    /// The azimuth of the momentum.
    pub phi: T,
    /// Its polar angle.
    pub theta: T,
}

impl<T> From<[T; 6]> for State<T> {
    fn from([x, y, z, ipt, phi, theta]: [T; 6]) -> Self {
        Self { x, y, z, ipt, phi, theta }
    }
}

impl<T> From<State<T>> for [T; 6] {
    fn from(State { x, y, z, ipt, phi, theta }: State<T>) -> Self {
        [x, y, z, ipt, phi, theta]
    }
}

/// A track's state, with its errors.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Track<T> {
    /// +1 or −1.
    pub charge: T,
    /// The parameters.
    pub state: State<T>,
    /// Their covariance.
    pub covariance: Symmetric6<T>,
}

/// A measured position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit<T> {
    /// x, y and z.
    pub position: [T; 3],
    /// Their covariance.
    pub covariance: Symmetric3<T>,
}

/// A fitted track, at the last hit that it used.
#[device]
#[derive(Clone, Copy, Record)]
pub struct Fit<T: Real> {
    /// The parameters, with φ in [−π, π].
    pub state: State<T>,
    /// Their covariance.
    pub covariance: Symmetric6<T>,
    /// The χ², which has two degrees of freedom for each hit.
    pub chi2: T,
    /// The number of hits used.
    pub hits: T::U32,
    /// A [`Status`], as a number.
    pub status: T::U32,
}

/// How a fit ended.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It used every hit.
    Ok,
    /// The track cannot reach the next hit's surface.
    Unreachable,
    /// The residual's covariance is not positive definite, or a value is not finite.
    Diverged,
}

impl<F: Float> Fit<F> {
    /// How the fit ended.
    pub fn outcome(&self) -> Status {
        let known = [Status::Ok, Status::Unreachable];
        known.into_iter().find(|status| *status as u32 == self.status).unwrap_or(Status::Diverged)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "ok",
            Self::Unreachable => "unreachable",
            Self::Diverged => "diverged",
        })
    }
}
