//! One suite of cases, generic over the backend. A backend from any crate can run it.
//!
//! ```
//! use vicugna::serial_sync as backend;
//! use vicugna_conformance::{Verdict, cases};
//!
//! let device = backend::Platform::device(0)?;
//! assert_eq!(cases()[0].run(&device), Verdict::Passed);
//! # Ok::<(), vicugna::Error>(())
//! ```
#![forbid(unsafe_code)]

#[macro_use]
mod case;
#[macro_use]
mod compute;
mod algorithms;
mod arguments;
mod device;
mod language;
mod number_methods;
mod runtime;
mod views;

use std::marker::PhantomData;

pub use case::{Case, Stop, Verdict};
pub use device::math::{MathError, math_errors};
pub use runtime::stress::stress;
use vicugna::Backend;

/// Every case, in the order in which a new backend is best brought up.
pub fn cases<B: Backend>() -> Vec<Case<B>> {
    [
        runtime::cases(),
        views::cases(),
        arguments::cases(),
        language::cases(),
        number_methods::cases(),
        device::cases(),
        algorithms::cases(),
    ]
    .into_iter()
    .flatten()
    .map(|bodies| Case { name: bodies.name.replace('_', "-"), bodies, backend: PhantomData })
    .collect()
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/architecture.md")]
struct Manual;
