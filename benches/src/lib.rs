//! Vicugna beside hand-written native code: the [`study`] that `vicugna bench` runs, and what it
//! shares with the benchmarks of `cargo bench`.

pub mod baseline;
mod clock;
pub mod study;

pub use baseline::Native;
pub use clock::{Clock, Rate, seconds};
