//! What the command lines of the mini-apps share.
#![forbid(unsafe_code)]

mod clock;
mod files;
mod flags;
mod memory;
mod random;
mod report;
mod timing;

pub use clock::{Clock, Times, stopwatch};
pub use files::{create_output, numbers};
pub use flags::{Format, Language, Placement, Precision, number_in, parse, vector_within};
pub use memory::{check_memory, parts};
pub use random::random_for;
pub use report::{Hardware, Moments, finish, note};
pub use timing::Runs;
