//! Tracks and vertices in a whole detector of planar sensors. The pixel chain's automaton makes seeds, and a
//! combinatorial Kalman filter follows them. `docs/trackfind.md` describes the stages.
//!
//! Units are mm, GeV, tesla and radians. The beam runs along the z axis.
#![forbid(unsafe_code)]

pub mod app;
pub mod arrays;
pub mod cuts;
pub mod detector;
pub mod events;
mod finder;
mod magnet;
mod stages;
mod track;
mod validation;

pub use finder::{Counts, Finder, Reconstruction};
pub use magnet::Magnet;
pub use stages::measurements::Measurement;
pub use track::{MAX_SITES, Perigee, Track};
