//! Tracks and vertices from the raw data of a pixel detector, by the algorithms of CMS's Patatrack.
//! `docs/pixeltrack.md` describes the stages.
//!
//! Units are cm, GeV, radians and electrons.
#![forbid(unsafe_code)]

pub mod app;
pub mod arrays;
mod capacity;
mod chain;
pub mod columns;
pub mod cuts;
pub mod detector;
pub mod events;
mod origin;
pub mod patatrack;
pub mod raw;
pub mod seeding;
mod setup;
pub mod shell;
mod stages;
pub mod validation;

pub use capacity::{Capacities, Overflow};
pub use chain::{Counts, Detail, Reconstruction, add_chain};
pub use setup::Setup;
pub use stages::fit::Track;
pub use stages::hits::Hit;
pub use stages::tuples::MAX_HITS;
pub use stages::vertices::Vertex;
