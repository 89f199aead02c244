//! The checks of physics functions that take a caller's plain arrays, as those of Python and C do.
//!
//! The host checks lengths and settings. Kernels check the values with `assert!`, so that the host need not
//! wait for them. Every such message starts with the name of the argument, in backticks.
#![forbid(unsafe_code)]

mod offsets;

use std::ops::RangeInclusive;

pub use offsets::Spans;
use vicugna::prelude::*;

/// Why a function of arrays gave no result.
#[derive(Debug, thiserror::Error)]
pub enum ArrayError {
    /// An argument is wrong. The message names it.
    #[error("{0}")]
    Argument(String),
    /// Anything else.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl From<vicugna::Error> for ArrayError {
    fn from(error: vicugna::Error) -> Self {
        match error {
            vicugna::Error::Kernel(fault) if fault.message.starts_with('`') => {
                Self::Argument(fault.message)
            }
            other => Self::Other(other.into()),
        }
    }
}

/// Succeeds if each of the named arrays has `rows`, one for each `item`.
pub fn check_rows(rows: usize, item: &str, arrays: &[(&str, usize)]) -> Result<(), ArrayError> {
    match arrays.iter().find(|(_, len)| *len != rows) {
        Some((name, len)) => Err(ArrayError::Argument(format!(
            "`{name}` has {len} rows; it needs {rows}, one for each {item}"
        ))),
        None => Ok(()),
    }
}

/// Succeeds if a setting lies in its range.
pub fn check_range(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), ArrayError> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(ArrayError::Argument(format!(
        "`{name}` is {value:?}; it must be from {least:?} to {most:?}"
    )))
}

/// `value`, or NaN in the lanes in which one of `others` is not finite.
#[device]
pub fn unless_infinite<T: Real, const N: usize>(value: T, others: [T; N]) -> T {
    let mut result = value;
    unrolled::<N>(|i| result = others[i].mul_add(T::of(0.0), result));
    result
}

/// Whether all of these numbers are finite.
#[device]
pub fn are_finite<F: Float, const N: usize>(values: [F; N]) -> bool {
    unless_infinite(F::of(0.0), values).is_finite()
}
