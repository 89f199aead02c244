//! Kalman fits of charged tracks in a uniform field along z: through disks (p2z) and through
//! cylinders (p2r). `docs/track-fit.md` gives the mathematics.
//!
//! Units are cm, GeV, tesla and radians.
#![forbid(unsafe_code)]

pub mod app;
pub mod arrays;
mod cylinder;
mod disk;
mod geometry;
mod kalman;
mod series;
pub mod simulate;
mod surface;
mod track;

pub use cylinder::CylinderHit;
pub use disk::DiskHit;
pub use geometry::{Cylinders, Disks, Geometry};
pub use kalman::{p2r, p2z};
pub use track::{DEFAULT_FIELD, Fit, Hit, State, Status, Track};
