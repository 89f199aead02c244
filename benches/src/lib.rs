//! Vicugna beside hand-written native code: the [`study`] that `vicugna bench` runs, and what it
//! shares with the benchmarks of `cargo bench`.

pub mod baseline;
pub mod ordinary;
pub mod study;
mod timer;

pub use baseline::Native;
pub use timer::{Rate, Repeat, Timer, best_rate};
