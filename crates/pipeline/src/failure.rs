//! Events that fail.

use std::error::Error;

/// Any error of a module.
pub type Cause = Box<dyn Error + Send + Sync>;

/// An event that a module could not process. Other events are not affected.
#[derive(Debug, thiserror::Error)]
#[error("event {event} failed in module `{module}`: {cause}")]
pub struct Failure {
    /// The event's number.
    pub event: u64,
    /// The module that returned the error, panicked, or enqueued the work that failed.
    pub module: String,
    /// What went wrong.
    pub cause: Cause,
}
