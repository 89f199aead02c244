//! Charged tracks in real fields and material: a Runge-Kutta-Nyström [`Stepper`], and a Kalman
//! [`Fitter`] with a smoother. Kernels call them with lanes, and the host with plain numbers.
//! `docs/tracking.md` gives the methods.
//!
//! Units are mm, GeV, tesla, ns and radians. A particle has a unit of charge.
//!
//! ```
//! use vicugna_tracking::{Crossing, Cylinder, Direction, Flight, Free, Stepper, Uniform};
//!
//! let start = Free::<f64>::new([0.0; 3], [1.0, 0.0, 1.0], -1.0);
//! let target = Crossing::new(Cylinder { radius: 500.0 }, &start, Direction::Forward);
//! let mut flight = Flight::new(start);
//! Stepper::default().propagate(&Uniform([0.0, 0.0, 2.0]), &target, &mut flight, true);
//! assert!(flight.is_ok() && (flight.state.position[1] - 74.948).abs() < 1e-3);
//! ```
#![forbid(unsafe_code)]

mod anchor;
mod angles;
pub mod app;
pub mod arrays;
mod cartesian;
mod chord;
mod field;
mod fitter;
mod hit;
mod hop;
mod jacobian;
mod lattice;
mod leg;
mod map;
mod material;
mod parameters;
mod reach;
mod root;
mod scheme;
mod seed;
mod slopes;
mod smoother;
mod status;
mod stepper;
mod surface;
mod target;
mod telescope;

pub use cartesian::{CartesianMap, Trilinear};
pub use field::{Axis, Field, Grid, Interpolated, Sample, Trial, Uniform};
pub use fitter::{Fitter, Site, Summary};
pub use hit::{Hit, Update};
pub use jacobian::Jacobian;
pub use lattice::MapError;
pub use map::FieldMap;
pub use material::{MUON_MASS, SILICON, after_energy_loss, scattering_variance};
pub use parameters::{Bound, CURVATURE, Estimate, Free};
pub use seed::Beam;
pub use smoother::Smoother;
pub use status::Status;
pub use stepper::{Arrival, Flight, Stepper};
pub use surface::{Cylinder, Plane, Surface};
pub use target::{Crossing, Direction, Path, Target};

/// The fitter's own steps, in a track's slopes on each plane and the root of their covariance. They serve other filters through planes.
pub mod steps {
    pub use crate::hit::Weight;
    pub use crate::hop::Hop;
    pub use crate::root::{Correction, Root};
    pub use crate::slopes::Sloped;
    pub use crate::smoother::Smoothing;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tracking.md")]
struct Manual;
